//! What the rules make of findings: their severities, and findings of a team's own.

use std::iter;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::base::document::Document;
use crate::base::findings::{self, Finding, Severity};
use crate::base::{frontmatter, tree, words};
use crate::error::Result;
use crate::rules::{Facts, Row, Rules};
use crate::skills::size;

pub const SEVERITY: &str = "finding_severity";
pub const TEAM_FINDINGS: &str = "findings";

#[derive(Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Grade {
    Off,
    AsReported,
    #[serde(untagged)]
    Set(Severity),
}

/// Gives each finding the severity that the rules set for it, and drops those turned off.
pub fn grade(rules: &Rules, client: &str, findings: Vec<Finding>) -> Result<Vec<Finding>> {
    let mut graded = Vec::new();
    // A file often has a run of one kind of finding, for which the rules need asking only once.
    for run in findings.chunk_by(|a, b| (&a.code, &a.path) == (&b.code, &b.path)) {
        let facts = Facts::new()
            .with("code", run[0].code.as_str())
            .with("path", run[0].path.as_str())
            .with("client", client);
        graded
            .extend(iter::repeat_n(rules.evaluate(&facts)?.choice::<Grade>(SEVERITY)?, run.len()));
    }
    let apply = |(finding, grade): (Finding, Grade)| match grade {
        Grade::Off => None,
        Grade::AsReported => Some(finding),
        Grade::Set(severity) => Some(finding.with_severity(severity)),
    };
    Ok(findings.into_iter().zip(graded).filter_map(apply).collect())
}

#[derive(Deserialize)]
pub struct TeamFinding {
    pub message: String,
    pub severity: Option<Severity>,
    #[serde(default)]
    pub help: String,
}

/// The rows of `[collect.findings]` that match a file. Each row's name is its code.
pub fn team_findings(
    rules: &Rules,
    kind: &str,
    client: &str,
    document: &Document,
) -> Result<Vec<Finding>> {
    if rules.table(TEAM_FINDINGS)?.rows().next().is_none() {
        return Ok(Vec::new());
    }
    let field = |key: &str| document.value.get(key).map(tree::plain).unwrap_or_default();
    let keys: Vec<&str> = document
        .value
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys().map(String::as_str))
        .collect();
    let facts = Facts::new()
        .with("file_kind", kind)
        .with("path", document.path.as_str())
        .with("client", client)
        .with("name", field("name"))
        .with("description", field("description"))
        .with("type", field("type"))
        .with("stack", tree::texts(&document.value["stack"]))
        .with("scope", tree::texts(&document.value["scope"]))
        .with("grouper", field("grouper"))
        .with("keys", keys)
        .with("lines", size::lines(&document.text))
        .with("content", frontmatter::body(&document.text));
    let matched = rules.evaluate(&facts)?.collected::<TeamFinding>(TEAM_FINDINGS)?;
    let finding = |(row, own): (&Row, TeamFinding)| {
        Finding::error(row.id(), &document.path, own.message)
            .with_severity(own.severity.unwrap_or(Severity::Warning))
            .help(own.help)
    };
    Ok(matched.into_iter().map(finding).collect())
}

/// Repeats of a warning in one file become the first of them, listing the rest.
pub fn fold_repeats(mut all: Vec<Finding>) -> Vec<Finding> {
    findings::sort(&mut all);
    let (warnings, mut folded): (Vec<Finding>, Vec<Finding>) =
        all.into_iter().partition(|finding| {
            finding.severity == Severity::Warning
                && finding.excerpt.is_some()
                && !finding.code.starts_with("rules-")
        });
    let mut repeats: IndexMap<(String, String), Vec<Finding>> = IndexMap::new();
    for finding in warnings {
        repeats.entry((finding.path.clone(), finding.code.clone())).or_default().push(finding);
    }
    for mut alike in repeats.into_values() {
        let mut first = alike.remove(0);
        let mention = |other: Finding| {
            let marked =
                other.excerpt.as_ref().map_or("", |excerpt| &excerpt.text[excerpt.marked.clone()]);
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
