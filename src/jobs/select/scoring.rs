//! What a review against the pack can score.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::selection::Selection;
use super::settings::{Extreme, SelectSettings};
use super::tables::{GO_PERCENT, RESERVATIONS_PERCENT};
use crate::diagnostics::Finding;
use crate::rules::{FactName, Rules};
use crate::syntax::{DataFile, Schema, tree};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Score {
    scoring_enabled: bool,
    max_positive_score: f64,
    max_negative_score: f64,
    go_nogo_threshold_pct: Option<f64>,
    go_with_reservations_pct: Option<f64>,
}

impl Score {
    /// `None` for a pattern that is not scored. A bad score does not cost the pattern its place.
    pub fn of(document: &DataFile, schema: &Schema) -> Option<Result<Self, Box<Finding>>> {
        let enabled = document
            .value
            .get("scoring_enabled")
            .is_some_and(|enabled| enabled != false);
        enabled.then(|| {
            document
                .typed(schema)
                .map_err(|finding| finding.worked_around("its score was not counted").into())
        })
    }
}

/// One scored pattern, under the keys of its frontmatter.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ScoredPattern {
    pub path: String,
    #[serde(serialize_with = "tree::serialize_number")]
    pub max_positive_score: f64,
    /// At most 0, however it was written.
    #[serde(serialize_with = "tree::serialize_number")]
    pub max_negative_score: f64,
    /// The default of the rules, if the pattern states none.
    #[serde(serialize_with = "tree::serialize_number")]
    pub go_nogo_threshold_pct: f64,
    /// Likewise.
    #[serde(serialize_with = "tree::serialize_number")]
    pub go_with_reservations_pct: f64,
}

impl ScoredPattern {
    fn new(rules: &Rules, path: &str, score: &Score) -> Self {
        // With no threshold anywhere, only a full score is safe to pass.
        let default = |fact: FactName| {
            fact.default_value(rules)
                .and_then(|value| value.as_f64())
                .unwrap_or(100.0)
        };
        Self {
            path: path.to_owned(),
            max_positive_score: score.max_positive_score,
            max_negative_score: -score.max_negative_score.abs(),
            go_nogo_threshold_pct: score
                .go_nogo_threshold_pct
                .unwrap_or_else(|| default(GO_PERCENT)),
            go_with_reservations_pct: score
                .go_with_reservations_pct
                .unwrap_or_else(|| default(RESERVATIONS_PERCENT)),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ScoringSummary {
    assets_scored: Vec<String>,
    /// The range and thresholds of each of those.
    pub patterns: Vec<ScoredPattern>,
    #[schemars(with = "f64")]
    total_max_positive_score: Value,
    #[schemars(with = "f64")]
    total_max_negative_score: Value,
    #[schemars(with = "Option<f64>")]
    go_nogo_threshold_pct: Option<Value>,
    #[schemars(with = "Option<f64>")]
    go_with_reservations_pct: Option<Value>,
}

pub fn summary(
    rules: &Rules,
    selection: &Selection<'_>,
    settings: &SelectSettings,
    notes: &mut Vec<Finding>,
) -> ScoringSummary {
    let mut assets_scored = Vec::new();
    let mut scores = Vec::new();
    for (path, asset) in selection.with_metadata() {
        match &asset.score {
            Some(Ok(score)) if score.scoring_enabled => {
                assets_scored.push(path.to_owned());
                scores.push(score);
            }
            Some(Err(note)) => notes.push(Finding::clone(note)),
            _ => {}
        }
    }
    let extreme = match settings.thresholds {
        Extreme::Minimum => f64::min,
        Extreme::Maximum => f64::max,
    };
    ScoringSummary {
        patterns: assets_scored
            .iter()
            .zip(&scores)
            .map(|(path, score)| ScoredPattern::new(rules, path, score))
            .collect(),
        assets_scored,
        total_max_positive_score: total(scores.iter().map(|score| score.max_positive_score)),
        total_max_negative_score: total(scores.iter().map(|score| score.max_negative_score)),
        go_nogo_threshold_pct: scores
            .iter()
            .filter_map(|score| score.go_nogo_threshold_pct)
            .reduce(extreme)
            .map(tree::number),
        go_with_reservations_pct: scores
            .iter()
            .filter_map(|score| score.go_with_reservations_pct)
            .reduce(extreme)
            .map(tree::number),
    }
}

fn total(points: impl Iterator<Item = f64>) -> Value {
    tree::number(tree::decimal(points.sum()))
}
