//! `explain`: what a finding's code means.

use schemars::JsonSchema;
use serde::Serialize;

use crate::contracts;
use crate::error::{Error, Result};
use crate::inspect::tables::{TEAM_FINDINGS, TeamFinding};
use crate::parse::lenient;
use crate::prose::words;
use crate::report::codes::Code;
use crate::rules::{Row, Rules};

/// What a code means, and what to do.
#[derive(Serialize, JsonSchema)]
pub struct CodeExplanation {
    code: String,
    /// Markdown.
    text: String,
}

/// A team's own code comes first, since a later release may give a built-in finding the same name.
pub fn explain(rules: &Rules, typed: &str) -> Result<CodeExplanation> {
    let own = TEAM_FINDINGS
        .rows(rules)
        .find(|row| lenient::same_name(row.id(), typed));
    let built_in = Code::ALL
        .iter()
        .find(|code| lenient::same_name(code.name(), typed));
    let built_in = built_in.map(|code| CodeExplanation {
        code: code.name().to_owned(),
        text: code.explanation(),
    });
    own.and_then(|row| of_team(rules, row))
        .or(built_in)
        .ok_or_else(|| {
            let help = words::suggest(typed, contracts::known_codes(rules));
            Error::request(format!("there is no finding code `{typed}`"), help)
        })
}

fn of_team(rules: &Rules, row: &Row) -> Option<CodeExplanation> {
    let TeamFinding { message, help, .. } = serde_json::from_value(row.answer()).ok()?;
    let (place, condition) = (rules.place_of(row), row.condition());
    let text = format!(
        "This project's own finding ({place}): {message}\n\nIt is reported when {condition}.\n{help}"
    );
    Some(CodeExplanation {
        code: row.id().to_owned(),
        text: text.trim_end().to_owned(),
    })
}
