//! `gate review`: the verdict on a review's score, by the thresholds of its pack.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::document::{Document, Part};
use crate::base::findings::Finding;
use crate::base::root::Source;
use crate::base::{lenient, tree};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::rules::{Decision, Facts};

const VERDICT: &str = "review_verdict";

#[derive(Clone, Copy)]
pub enum Score {
    Points(f64),
    /// Of the most that the pack allows.
    Percent(f64),
}

#[derive(Serialize)]
pub struct Review {
    verdict: String,
    pub passed: bool,
    score: Value,
    total_max_positive_score: Value,
    percent: Value,
    go_nogo_threshold_pct: Value,
    go_with_reservations_pct: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Decision>,
}

#[derive(Deserialize)]
struct Answer {
    passed: bool,
}

pub fn run(project: &Project, pack: &Source, score: Score, explain: bool) -> Result<Review> {
    let pack = Document::read_json(project.root(), pack)?;
    let number = |key: &str| match &pack.value["scoring_summary"][key] {
        Value::Null => Ok(None),
        value => lenient::number(&tree::plain(value)).map(Some).ok_or_else(|| {
            let finding = Finding::error("schema", &pack.path, format!("`{key}` must be a number"))
                .help("make the pack with `skillrules select`");
            pack.place(finding, &["scoring_summary", key], Part::Value)
        }),
    };
    let Some(total) = number("total_max_positive_score")?.filter(|&total| total > 0.0) else {
        let help = "select without `--no-metadata`, for a phase whose sub-patterns have `scoring_enabled: true`";
        return Err(Error::request(format!("nothing in {} is scored", pack.path), help));
    };
    let score = match score {
        Score::Points(points) => points,
        Score::Percent(percent) => tree::decimal(total * percent / 100.0),
    };
    if score > total {
        let message = format!("the score is {score}, and the most that the pack allows is {total}");
        return Err(Error::request(message, "give the points earned, or a share such as `80%`"));
    }
    let percent = tree::decimal(score / total * 100.0);
    let facts = Facts::new()
        .with("review_pct", percent)
        .with("go_pct", number("go_nogo_threshold_pct")?)
        .with("reservations_pct", number("go_with_reservations_pct")?);
    let evaluation = project.rules().evaluate(&facts)?;
    Ok(Review {
        verdict: evaluation.row(VERDICT)?.id().to_owned(),
        passed: evaluation.choice::<Answer>(VERDICT)?.passed,
        score: tree::number(score),
        total_max_positive_score: tree::number(total),
        percent: tree::number((percent * 100.0 + 1e-6).floor() / 100.0),
        go_nogo_threshold_pct: evaluation.fact("go_pct"),
        go_with_reservations_pct: evaluation.fact("reservations_pct"),
        explain: explain.then(|| evaluation.decision(VERDICT)).transpose()?,
    })
}
