//! The checks of a `SKILL.md` below its frontmatter, and of the skill's other pages.

use serde_json::Value;

use super::page::Page;
use super::{CheckedSkill, Linter, calls, damage, links, placeholders, references};
use crate::error::Result;
use crate::files::text::line_count;
use crate::inspect::inspection::Inspection;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::size;

pub fn check(
    checker: &Linter<'_>,
    skill: &CheckedSkill<'_>,
    text: &str,
    fields: &Value,
    inspection: &mut Inspection,
) -> Result<()> {
    let page = Page::new(checker, skill.path, skill.path, text, inspection);
    check_page(checker, &page, inspection);
    references::check(checker, &page, inspection);
    inspection
        .findings
        .extend(calls::unreachable_skills(checker, &page));
    if skill.client.substitutes_arguments {
        placeholders::accidental(&page, fields, &checker.settings, inspection);
        inspection
            .findings
            .extend(calls::commands_in_examples(&page, &checker.settings));
    }
    if !checker.guarded.contains(page.skill_folder()) {
        inspection
            .findings
            .extend(too_large(checker, skill, &page, text)?);
    }
    Ok(())
}

/// What holds for every Markdown file of a skill.
pub fn check_page(checker: &Linter<'_>, page: &Page<'_>, inspection: &mut Inspection) {
    links::check(checker, page, inspection);
    inspection.findings.extend(damage::check(checker, page));
}

/// `text` is the whole file, of which `page` may hold only the start.
fn too_large(
    checker: &Linter<'_>,
    skill: &CheckedSkill<'_>,
    page: &Page<'_>,
    text: &str,
) -> Result<Option<Finding>> {
    let (rules, client) = (checker.project.rules(), &skill.client.name);
    let tokens = checker.estimate.tokens(&text[page.start..]);
    let by_tokens = size::token_tier(rules, tokens, page.path, client)?;
    let by_lines = size::tier(rules, line_count(text), page.path, client)?;
    let Some(severity) = by_tokens.max(by_lines) else {
        return Ok(None);
    };
    let message = if by_lines >= by_tokens {
        format!("{} lines are loaded on every use", line_count(text))
    } else {
        format!("about {tokens} tokens are loaded on every use")
    };
    Ok(Some(
        Finding::error(Code::Size, page.path, message)
            .help(how_to_shrink(checker, page))
            .with_severity(severity),
    ))
}

fn how_to_shrink(checker: &Linter<'_>, page: &Page<'_>) -> String {
    let sections = page.outline.main_sections().into_iter();
    let mut sizes = Vec::from_iter(
        sections.map(|(heading, span)| (checker.estimate.tokens(&page.text[span]), &heading.text)),
    );
    if sizes.is_empty() {
        return "move detail into files that are read on demand".to_owned();
    }
    sizes.sort_by_key(|&(tokens, _)| std::cmp::Reverse(tokens));
    let largest = sizes
        .iter()
        .take(3)
        .map(|(tokens, title)| format!("\"{}\" ({tokens} tokens)", words::clipped(title, 60)));
    format!(
        "`skillrules carve split` can move out what few runs need; the largest sections are {}",
        words::listed(largest)
    )
}
