//! What each finding code means. The page `docs/codes.md` is the one source.

use serde::Serialize;

use super::grading::{SEVERITY, TEAM_FINDINGS, TeamFinding};
use crate::base::findings::Finding;
use crate::base::markdown::Outline;
use crate::base::{lenient, words};
use crate::error::{Error, Result};
use crate::rules::Rules;

const PAGE: &str = include_str!("../../docs/codes.md");

#[derive(Serialize)]
pub struct Explanation {
    code: String,
    text: String,
}

/// The built-in codes, then those of the team's own findings.
fn all(rules: &Rules) -> Vec<Explanation> {
    let outline = Outline::of(PAGE);
    let sections = outline.sections().into_iter().filter(|(heading, _)| heading.level == 3);
    let built_in = sections.map(|(heading, span)| Explanation {
        code: heading.text.clone(),
        text: PAGE[heading.span.end..span.end].trim().to_owned(),
    });
    let own = rules.rows(TEAM_FINDINGS).filter_map(|row| {
        let finding: TeamFinding = serde_json::from_value(row.answer()).ok()?;
        let place = rules.place_of(row);
        let text = format!(
            "This project's own finding ({place}): {}\n\nIt is reported when {}.\n{}",
            finding.message,
            row.condition(),
            finding.help
        );
        Some(Explanation { code: row.id().to_owned(), text: text.trim_end().to_owned() })
    });
    built_in.chain(own).collect()
}

pub fn explain(rules: &Rules, code: &str) -> Result<Explanation> {
    let mut all = all(rules);
    match all.iter().position(|known| lenient::same_name(&known.code, code)) {
        Some(index) => Ok(all.swap_remove(index)),
        None => Err(Error::request(
            format!("there is no finding code `{code}`"),
            words::suggest(code, all.iter().map(|known| known.code.as_str())),
        )),
    }
}

/// Severity rows for a code that nothing reports. `code` is free text, since teams add their own.
pub fn unknown_in(rules: &Rules) -> Vec<Finding> {
    let all = all(rules);
    let known = || all.iter().map(|known| known.code.as_str());
    let rows = rules.rows(SEVERITY);
    let named =
        rows.flat_map(|row| row.named_values("code").into_iter().map(move |code| (row, code)));
    let finding = |(row, code)| {
        let message = format!("there is no finding code `{code}`");
        rules.unknown_in(row, message, words::suggest(code, known()))
    };
    named
        .filter(|(_, code)| !known().any(|known| known.eq_ignore_ascii_case(code)))
        .map(finding)
        .collect()
}
