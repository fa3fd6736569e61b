//! Findings counted by code.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostics::{Report, Severity};

/// From this many errors and warnings on, a report no longer fits on a few screens.
const LONG_REPORT: usize = 20;

/// How many findings have one code and severity.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CodeCount {
    /// The findings' code.
    pub code: String,
    /// Their severity.
    pub severity: Severity,
    /// How many they are.
    pub count: usize,
}

pub fn is_long(report: &Report) -> bool {
    report.summary.errors + report.summary.warnings >= LONG_REPORT
}

/// The most serious come first, and among those the most frequent.
pub fn by_code(report: &Report) -> Vec<CodeCount> {
    let mut counts = BTreeMap::new();
    for finding in &report.findings {
        *counts.entry((&finding.code, finding.severity)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts
        .into_iter()
        .map(|((code, severity), count)| CodeCount {
            code: code.clone(),
            severity,
            count,
        })
        .collect();
    counts.sort_by_key(|row| Reverse((row.severity, row.count)));
    counts
}
