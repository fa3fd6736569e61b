//! What `select` and `gate review` take from the rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::settings::SelectSettings;
use crate::rules::{FactName, Section, Table, declare};

declare! {
    QUESTION_ACTION: Table<QuestionFacts, Action> = "question_action";
    VERDICT: Table<ReviewFacts, Verdict> = "review_verdict";
    SELECT: Section<SelectSettings> = "select";
    GO_PERCENT: FactName = "go_pct";
    RESERVATIONS_PERCENT: FactName = "reservations_pct";
}

#[derive(Serialize, JsonSchema)]
pub struct QuestionFacts {
    /// Whether `--answers` has an answer to the question.
    pub answered: bool,
    /// Whether the question comes from an earlier version of its catalog.
    pub inherited: bool,
    /// Whether an answer to it carries over from one version to the next.
    pub inheritable: bool,
    /// Whether the answer names another version than the pack has.
    pub contradicted: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Ask,
    Skip,
    Confirm,
}

#[derive(Serialize, JsonSchema)]
pub struct ReviewFacts {
    /// The review's score, as a percentage of the most that the pack allows.
    pub review_pct: f64,
    /// The pack's threshold for a go. The default applies when it states none.
    pub go_pct: Option<f64>,
    /// The pack's threshold for a go with reservations.
    pub reservations_pct: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Verdict {
    /// Whether the command exits 0.
    pub passed: bool,
}
