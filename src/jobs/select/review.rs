//! `gate review`: the verdict on a review's score, by the thresholds of its pack.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::tables::{GO_PERCENT, RESERVATIONS_PERCENT, ReviewFacts, VERDICT};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::Source;
use crate::repo::Repo;
use crate::rules::Decision;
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

pub fn run(repo: &Repo<'_>, pack: &Source, score: ReviewScore, explain: bool) -> Result<Review> {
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
        verdict: reply.row()?.id().to_owned(),
        passed: reply.choice()?.passed,
        score: tree::number(score),
        total_max_positive_score: tree::number(total),
        percent: tree::number((percent * 100.0 + 1e-6).floor() / 100.0),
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
