//! `explain`: what a finding's code means.

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostics::{Code, Error, Result};
use crate::lint::{TEAM_FINDINGS, TeamFinding, grading};
use crate::rules::{Row, Rules};
use crate::syntax::lenient;
use crate::text::words;

/// What a code means, and what to do.
#[derive(Serialize, JsonSchema)]
pub struct CodeExplanation {
    code: String,
    /// Markdown.
    text: String,
}

/// A team's own code comes first, since a later release may give a built-in finding the same name.
pub fn explain(rules: &Rules, typed: &str) -> Result<CodeExplanation> {
    let of_rules = TEAM_FINDINGS
        .rows(rules)
        .find(|row| lenient::same_name(row.id(), typed));
    let built_in = Code::ALL
        .iter()
        .find(|code| lenient::same_name(code.name(), typed));
    let built_in = built_in.map(|code| CodeExplanation {
        code: code.name().to_owned(),
        text: code.explanation(),
    });
    of_rules
        .and_then(|row| of_team(rules, row))
        .or(built_in)
        .ok_or_else(|| {
            let help = words::suggest(typed, grading::known_codes(rules));
            Error::request(format!("there is no finding code `{typed}`"), help)
        })
}

fn of_team(rules: &Rules, row: &Row) -> Option<CodeExplanation> {
    let TeamFinding { message, help, .. } = serde_json::from_value(row.answer()).ok()?;
    let place = rules.place_of(row);
    let condition = row.condition();
    let text = format!(
        "This project's own finding ({place}): {message}\n\nIt is reported when {condition}.\n{help}"
    );
    Some(CodeExplanation {
        code: row.id().to_owned(),
        text: text.trim_end().to_owned(),
    })
}
