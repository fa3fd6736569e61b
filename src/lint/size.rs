//! A skill that costs too much on every use.

use std::cmp::Reverse;

use super::{Linter, Page};
use crate::diagnostics::{Code, Finding, Result};
use crate::repo::Client;
use crate::repo::skills::size;
use crate::text::{self, words};

pub fn check(linter: &Linter<'_>, page: &Page<'_>, client: &Client) -> Result<Option<Finding>> {
    let whole = page.document.content();

    let tokens = linter.estimate.tokens(&whole[page.start..]);
    let lines = text::line_count(whole);
    let by_tokens = size::token_tier(linter.repo.rules(), tokens, page.path, &client.name)?;
    let by_lines = size::tier(linter.repo.rules(), lines, page.path, &client.name)?;
    let severity = by_tokens
        .max(by_lines)
        .filter(|_| !linter.guarded.contains(page.skill_folder()));
    let too_large = severity.map(|severity| {
        let message = if by_lines >= by_tokens {
            format!("{lines} lines are loaded on every use")
        } else {
            format!("about {tokens} tokens are loaded on every use")
        };
        let finding = Finding::error(Code::Size, page.path, message).with_severity(severity);
        finding.help(how_to_shrink(linter, page))
    });
    Ok(too_large)
}

fn how_to_shrink(linter: &Linter<'_>, page: &Page<'_>) -> String {
    let sections = page.outline().main_sections().into_iter();
    let mut sizes: Vec<_> = sections
        .map(|(heading, span)| (linter.estimate.tokens(&page.text[span]), &heading.text))
        .collect();
    if sizes.is_empty() {
        return "move detail into files that are read on demand".to_owned();
    }
    sizes.sort_by_key(|&(tokens, _)| Reverse(tokens));
    let largest = sizes
        .iter()
        .take(3)
        .map(|(tokens, title)| format!("\"{}\" ({tokens} tokens)", words::clipped(title, 60)));
    let largest = words::listed(largest);
    format!(
        "`skillrules carve split` can move out what few runs need; the largest sections are {largest}"
    )
}

/// For a file that is too large to be outlined to its end.
pub fn unchecked_rest(page: &Page<'_>) -> Option<Finding> {
    let fault = page.document.excess()?.clone();
    Some(
        fault
            .finding(Code::BodyUnchecked, page.path, page.document.content())
            .worked_around("not checked from here on"),
    )
}
