//! What the rules make of findings: their severities, and findings of a team's own.

use std::iter;

use serde_json::Value;

use super::tables::{FileFacts, FileKind, FindingFacts};
use super::{Page, SEVERITY, TEAM_FINDINGS};
use crate::diagnostics::{Finding, Result, Severity};
use crate::fs::walk;
use crate::repo::DocumentKind;
use crate::repo::catalogs::catalog;
use crate::rules::Rules;
use crate::syntax::tree;
use crate::text;

/// Gives each finding the severity that the rules set for it, and drops those turned off.
pub fn grade(rules: &Rules, findings: Vec<Finding>) -> Result<Vec<Finding>> {
    grade_for(rules, findings, |_| Ok(""))
}

/// As [`grade`]. `client_of` names the client that the file at a path is checked for.
pub fn grade_for<'c>(
    rules: &Rules,
    findings: Vec<Finding>,
    client_of: impl Fn(&str) -> Result<&'c str> + Sync,
) -> Result<Vec<Finding>> {
    // A file often has a run of one kind of finding, for which the rules need asking only once.
    let runs: Vec<&[Finding]> = findings
        .chunk_by(|a, b| (&a.code, &a.path) == (&b.code, &b.path))
        .collect();
    let grades = walk::map_all(&runs, |run| {
        let Finding { code, path, .. } = &run[0];
        let facts = FindingFacts {
            code,
            path,
            client: client_of(path)?,
        };
        Ok(iter::repeat_n(
            SEVERITY.ask(rules, &facts)?.choice()?,
            run.len(),
        ))
    });
    let grades = grades.into_iter().collect::<Result<Vec<_>>>()?;
    let graded = findings
        .into_iter()
        .zip(grades.into_iter().flatten())
        .filter_map(|(finding, grade)| {
            let severity = grade.applied_to(finding.severity)?;
            Some(finding.with_severity(severity))
        });
    Ok(graded.collect())
}

/// The rows of `[collect.findings]` that match a file. Each row's name is its code.
pub fn team_findings(
    rules: &Rules,
    page: &Page<'_>,
    client: &str,
    fields: &Value,
) -> Result<Vec<Finding>> {
    if TEAM_FINDINGS.rows(rules).next().is_none() {
        return Ok(Vec::new());
    }
    let file_kind = match page.kind {
        DocumentKind::Skill => FileKind::Skill,
        _ if catalog::is_catalog(page.path) => FileKind::Catalog,
        _ => FileKind::Pattern,
    };
    let facts = FileFacts {
        file_kind,
        path: page.path,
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
        lines: text::line_count(page.document.content()),
        content: page.document.body(),
    };
    let matched = TEAM_FINDINGS.ask(rules, &facts)?.collected()?;
    let findings = matched.into_iter().map(|(row, answer)| {
        Finding::of_team(row.id(), page.path, answer.message)
            .with_severity(answer.severity.unwrap_or(Severity::Warning))
            .help(answer.help)
    });
    Ok(findings.collect())
}

fn text_of(fields: &Value, key: &str) -> String {
    fields.get(key).map(tree::plain).unwrap_or_default()
}
