//! `gate review`: the verdict on a review, pattern by pattern or by its total.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::sheet::{Sheet, SheetEntry, SheetRequest};
use super::tables::{GO_PERCENT, RESERVATIONS_PERCENT, ReviewFacts, VERDICT};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Source, paths};
use crate::repo::Repo;
use crate::repo::catalogs::catalog;
use crate::rules::{Decision, Rules};
use crate::syntax::{DataFile, Part, lenient, tree};

#[derive(Clone, Copy)]
pub enum ReviewScore {
    Points(f64),
    /// A percentage of the most that the pack allows.
    Percent(f64),
}

#[derive(Serialize, JsonSchema)]
pub struct Review {
    verdict: String,
    /// Always `total`: no pattern was held to its own thresholds.
    judged: &'static str,
    pub passed: bool,
    #[schemars(with = "f64")]
    score: Value,
    #[schemars(with = "f64")]
    total_max_positive_score: Value,
    #[schemars(with = "f64")]
    percent: Value,
    #[schemars(with = "f64")]
    go_nogo_threshold_pct: Value,
    #[schemars(with = "f64")]
    go_with_reservations_pct: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Decision>,
}

/// The verdict on a filled sheet.
#[derive(Serialize, JsonSchema)]
pub struct SheetReview {
    /// The worst of the patterns' verdicts.
    verdict: String,
    pub passed: bool,
    /// The worst first.
    patterns: Vec<PatternVerdict>,
    /// What was reviewed.
    request: SheetRequest,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
struct PatternVerdict {
    /// `GROUPER/NAME/PATTERN`.
    key: String,
    #[serde(flatten)]
    entry: SheetEntry,
    /// The score as a share of the most points.
    #[serde(serialize_with = "tree::serialize_number")]
    percent: f64,
    verdict: String,
    passed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Decision>,
}

impl PatternVerdict {
    fn of(rules: &Rules, entry: SheetEntry, explain: bool) -> Result<Self> {
        let pattern = &entry.pattern;
        let score = entry.score.as_f64().unwrap_or(pattern.max_negative_score);
        let percent = match pattern.max_positive_score {
            most if most > 0.0 => tree::decimal(score / most * 100.0),
            // A pattern that can only take points away is met when it takes none.
            _ => 100.0 * f64::from(score >= 0.0),
        };
        let facts = ReviewFacts {
            review_pct: percent,
            go_pct: Some(pattern.go_nogo_threshold_pct),
            reservations_pct: Some(pattern.go_with_reservations_pct),
        };
        let reply = VERDICT.ask(rules, &facts)?;
        let folder = paths::parent(&pattern.path);
        Ok(Self {
            key: paths::join(&catalog::key_of(folder), paths::file_name(folder)),
            percent: rounded_down(percent),
            verdict: reply.row()?.id().to_owned(),
            passed: reply.choice()?.passed,
            explain: explain.then(|| reply.decision()).transpose()?,
            entry,
        })
    }

    /// By how much it clears its own threshold for a go.
    fn margin(&self) -> f64 {
        self.percent - self.entry.pattern.go_nogo_threshold_pct
    }
}

pub fn of_sheet(repo: &Repo<'_>, sheet: &Source, explain: bool) -> Result<SheetReview> {
    let sheet = Sheet::filled(repo, sheet)?;
    let verdicts = sheet
        .patterns
        .into_iter()
        .map(|entry| PatternVerdict::of(repo.rules(), entry, explain));
    let mut patterns: Vec<PatternVerdict> = verdicts.collect::<Result<_>>()?;
    patterns.sort_by(|a, b| {
        a.passed
            .cmp(&b.passed)
            .then(a.margin().total_cmp(&b.margin()))
    });
    Ok(SheetReview {
        verdict: patterns
            .first()
            .map(|worst| worst.verdict.clone())
            .unwrap_or_default(),
        passed: patterns.first().is_some_and(|worst| worst.passed),
        patterns,
        request: sheet.request,
        notes: sheet.notes,
    })
}

/// To two places, and never up to a threshold that it missed.
fn rounded_down(percent: f64) -> f64 {
    (percent * 100.0 + 1e-6).floor() / 100.0
}

pub fn of_total(
    repo: &Repo<'_>,
    pack: &Source,
    score: ReviewScore,
    explain: bool,
) -> Result<Review> {
    let pack = DataFile::read_json(repo.root(), pack)?;
    let Some(total) =
        summary_number(&pack, "total_max_positive_score")?.filter(|&total| total > 0.0)
    else {
        let help = "select without `--no-metadata`, for a phase whose sub-patterns have `scoring_enabled: true`";
        return Err(Error::request(
            format!("nothing in {} is scored", pack.path),
            help,
        ));
    };
    let score = match score {
        ReviewScore::Points(points) => points,
        ReviewScore::Percent(percent) => tree::decimal(total * percent / 100.0),
    };
    if score > total {
        let message = format!("the score is {score}, and the most that the pack allows is {total}");
        return Err(Error::request(
            message,
            "give the points earned, or a share such as `80%`",
        ));
    }
    let percent = tree::decimal(score / total * 100.0);
    let rules = repo.rules();
    let facts = ReviewFacts {
        review_pct: percent,
        go_pct: summary_number(&pack, "go_nogo_threshold_pct")?,
        reservations_pct: summary_number(&pack, "go_with_reservations_pct")?,
    };
    let reply = VERDICT.ask(rules, &facts)?;
    Ok(Review {
        judged: "total",
        verdict: reply.row()?.id().to_owned(),
        passed: reply.choice()?.passed,
        score: tree::number(score),
        total_max_positive_score: tree::number(total),
        percent: tree::number(rounded_down(percent)),
        go_nogo_threshold_pct: facts
            .go_pct
            .map(tree::number)
            .or(GO_PERCENT.default_value(rules))
            .into(),
        go_with_reservations_pct: facts
            .reservations_pct
            .map(tree::number)
            .or(RESERVATIONS_PERCENT.default_value(rules))
            .into(),
        explain: explain.then(|| reply.decision()).transpose()?,
    })
}

fn summary_number(pack: &DataFile, key: &str) -> Result<Option<f64>, Finding> {
    let value = &pack.value["scoring_summary"][key];
    if value.is_null() {
        return Ok(None);
    }
    lenient::number(&tree::plain(value))
        .map(Some)
        .ok_or_else(|| {
            let finding = Finding::error(
                Code::Schema,
                &pack.path,
                format!("`{key}` must be a number"),
            )
            .help("make the pack with `skillrules select`");
            pack.place(finding, &["scoring_summary", key], Part::Value)
        })
}
