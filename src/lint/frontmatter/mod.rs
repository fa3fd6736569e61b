//! What can be wrong with a file's frontmatter.

pub mod commands;
pub mod keys;
mod misread;
mod repair;
mod severity;
mod skill;

use self::repair::{Culprit, Repair};
pub use self::skill::check as check_skill;
use super::Page;
use crate::diagnostics::{Code, Finding, Remedy, Result, Severity};
use crate::fs::paths;
use crate::repo::DocumentKind;
use crate::syntax::{DataFile, Document, Fences, Frontmatter, Part, Violation, frontmatter};
use crate::text::Edit;
pub use commands::check as check_command_or_subagent;

/// Reports a file whose name differs from `proper` in letter case.
pub fn misnamed(path: &str, proper: &'static str) -> Option<Finding> {
    let name = Some(paths::file_name(path)).filter(|name| *name != proper)?;
    let message = format!("the file is named `{name}`, and only `{proper}` is looked for");
    let finding =
        Finding::error(Code::FileName, path, message).help("rename it; `check --fix` does that");
    Some(finding.fixed_by(Some(Remedy::Rename(proper))))
}

/// Reports what keeps the frontmatter from parsing, and runs `check_values` on it if it parses or can be mended.
pub fn with_values(
    page: &Page<'_>,
    check_values: impl FnOnce(DataFile, &Fences, &mut Vec<Finding>) -> Result<()>,
) -> Result<Vec<Finding>> {
    let Page { path, document, .. } = *page;
    let text = document.content();
    let fences = match frontmatter::fences(text) {
        Ok(fences) => fences,
        Err(absence) => return Ok(vec![absence.finding(path, text)]),
    };
    let mut findings: Vec<Finding> = blank_line_first(page).into_iter().collect();
    let Frontmatter { values, fault, .. } = document.frontmatter();
    let Some(fault) = fault else {
        let data = DataFile::from_yaml(
            path,
            text[..fences.body].to_owned(),
            values.clone(),
            fences.yaml.clone(),
        );
        check_values(data, &fences, &mut findings)?;
        return Ok(findings);
    };
    let Repair { culprits, mended } =
        repair::repair(text, &fences, fault.clone(), &document.limits);
    for Culprit { fault, edit } in culprits {
        findings.push(
            fault
                .finding(Code::YamlSyntax, path, text)
                .fixed_by_edit(edit),
        );
    }
    if let Some((text, values, fences)) = mended {
        let mut in_copy = Vec::new();
        check_values(
            DataFile::from_yaml(path, text, values, fences.yaml.clone()),
            &fences,
            &mut in_copy,
        )?;
        // An edit of the mended copy would not fit the file.
        findings.extend(in_copy.into_iter().map(|finding| finding.fixed_by(None)));
    }
    Ok(findings)
}

/// Clients take frontmatter only from the very first line. No client reads a catalog.
fn blank_line_first(page: &Page<'_>) -> Option<Finding> {
    let blank = Some(frontmatter::blank_start(page.text))
        .filter(|&blank| blank > 0 && page.kind != DocumentKind::Asset)?;
    let message = "a blank line stands above the opening `---`, so clients see no frontmatter";
    let finding = Finding::error(Code::FrontmatterMissing, page.path, message)
        .help("remove it; `check --fix` does that");
    Some(finding.at(page.text, 0..0).fixed_by_edit(Some(Edit {
        span: 0..blank,
        text: String::new(),
    })))
}

/// The first error that keeps a skill's frontmatter from being read, at the line that is really at fault.
pub fn first_error(path: &str, document: &Document) -> Option<Finding> {
    let page = Page::new(path, DocumentKind::Skill, document);
    let in_syntax = with_values(&page, |_, _, _| Ok(())).ok()?;
    let mut findings = super::damage::encoding(&page).into_iter().chain(in_syntax);
    findings.find(|finding| finding.severity == Severity::Error)
}

/// The finding for a breach of a schema, with quotes as its fix where those would mend it.
/// A boolean never gets quotes: whatever reads `internal: true` would not take `"true"`.
pub fn violation(data: &DataFile, violation: Violation) -> Finding {
    let span = violation
        .lacks_quotes
        .then(|| data.span(&violation.path, Part::Value));
    let edit = span.flatten().and_then(|span| {
        let token = data.text[span.clone()]
            .split([' ', '\t', ',', ']', '}'])
            .next()?;
        let is_bare = token.starts_with(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let is_boolean = ["true", "false"].contains(&token.to_lowercase().as_str());
        (is_bare && !is_boolean)
            .then(|| repair::quoting(&data.text, span.start..span.start + token.len()))
    });
    data.violation(violation).fixed_by_edit(edit)
}
