//! What the rules make of findings: their severities, and findings of a team's own.

use std::iter;

use indexmap::IndexMap;
use serde_json::Value;

use super::tables::{FileFacts, FileKind, FindingFacts, SEVERITY, TEAM_FINDINGS};
use crate::error::Result;
use crate::files::text::line_count;
use crate::parse::document::DataFile;
use crate::parse::{frontmatter, tree};
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::{self, Finding, Severity};
use crate::rules::Rules;

/// Gives each finding the severity that the rules set for it, and drops those turned off.
pub fn grade(rules: &Rules, client: &str, findings: Vec<Finding>) -> Result<Vec<Finding>> {
    let mut grades = Vec::new();
    // A file often has a run of one kind of finding, for which the rules need asking only once.
    for run in findings.chunk_by(|a, b| (&a.code, &a.path) == (&b.code, &b.path)) {
        let facts = FindingFacts {
            code: &run[0].code,
            path: &run[0].path,
            client,
        };
        grades.extend(iter::repeat_n(
            SEVERITY.ask(rules, &facts)?.choice()?,
            run.len(),
        ));
    }
    let graded = findings
        .into_iter()
        .zip(grades)
        .filter_map(|(finding, grade)| {
            grade
                .applied_to(finding.severity)
                .map(|severity| finding.with_severity(severity))
        });
    Ok(graded.collect())
}

/// The rows of `[collect.findings]` that match a file. Each row's name is its code.
pub fn team_findings(
    rules: &Rules,
    file_kind: FileKind,
    client: &str,
    document: &DataFile,
) -> Result<Vec<Finding>> {
    if TEAM_FINDINGS.rows(rules).next().is_none() {
        return Ok(Vec::new());
    }
    let fields = &document.value;
    let facts = FileFacts {
        file_kind,
        path: &document.path,
        client,
        name: text_of(fields, "name"),
        description: text_of(fields, "description"),
        r#type: text_of(fields, "type"),
        stack: tree::texts(&fields["stack"]),
        scope: tree::texts(&fields["scope"]),
        grouper: text_of(fields, "grouper"),
        keys: fields
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str())
            .collect(),
        lines: line_count(&document.text),
        content: frontmatter::body(&document.text),
    };
    let matched = TEAM_FINDINGS.ask(rules, &facts)?.collected()?;
    let findings = matched.into_iter().map(|(row, own)| {
        Finding::of_team(row.id(), &document.path, own.message)
            .with_severity(own.severity.unwrap_or(Severity::Warning))
            .help(own.help)
    });
    Ok(findings.collect())
}

fn text_of(fields: &Value, key: &str) -> String {
    fields.get(key).map(tree::plain).unwrap_or_default()
}

/// Repeats of a warning in one file become the first of them, listing the rest.
pub fn fold_repeats(mut all: Vec<Finding>) -> Vec<Finding> {
    findings::sort(&mut all);
    let (warnings, mut folded): (Vec<Finding>, Vec<Finding>) =
        all.into_iter().partition(|finding| {
            finding.severity == Severity::Warning
                && finding.excerpt.is_some()
                && !Code::named(&finding.code).is_some_and(Code::is_about_rules)
        });
    let mut repeats: IndexMap<(String, String), Vec<Finding>> = IndexMap::new();
    for finding in warnings {
        repeats
            .entry((finding.path.clone(), finding.code.clone()))
            .or_default()
            .push(finding);
    }
    for mut alike in repeats.into_values() {
        let mut first = alike.remove(0);
        let mention = |other: Finding| {
            let marked = other
                .excerpt
                .as_ref()
                .map_or("", |excerpt| &excerpt.text[excerpt.marked.clone()]);
            format!("`{}` (line {})", words::clipped(marked, 80), other.line)
        };
        if !alike.is_empty() {
            first.message = format!(
                "{}; also {}",
                first.message,
                words::listed(alike.into_iter().map(mention))
            );
        }
        folded.push(first);
    }
    folded
}
