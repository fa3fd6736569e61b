//! The severities that the rules give to findings.

use std::iter;

use super::tables::FindingFacts;
use super::{SEVERITY, TEAM_FINDINGS};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::walk;
use crate::rules::{Row, Rules};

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

/// The built-in codes, then those of the team's own findings.
pub fn known_codes(rules: &Rules) -> impl Iterator<Item = &str> {
    Code::ALL
        .iter()
        .map(|code| code.name())
        .chain(TEAM_FINDINGS.rows(rules).map(Row::id))
}
