//! Findings that a team has accepted for now, so that only new ones fail a run.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::base::document::Document;
use crate::base::findings::{Finding, Severity};
use crate::base::root::{Root, Source};
use crate::base::schema::Schema;
use crate::base::write::{self, Change};
use crate::error::{Error, Result};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: Vec<Entry>,
}

/// It has no line, so it survives the text above it changing.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    code: String,
    severity: Severity,
    message: String,
    count: usize,
}

impl Baseline {
    pub fn read(root: &Root, source: &Source) -> Result<Self, Finding> {
        let document = Document::read_json(root, source)?;
        document.readable_version("version", VERSION)?;
        document.typed(&Schema::built_in("baseline"))
    }

    /// Replaces an earlier baseline, which is what the option is for, but no other file.
    pub fn write(root: &Root, given: &str, findings: &[Finding]) -> Result<Self> {
        let path = root.argument(given)?;
        let occupied = root.path(&path).metadata().is_ok_and(|file| file.len() > 0);
        if occupied && Self::read(root, &Source::File(path.clone())).is_err() {
            return Err(Error::request(
                format!("{path} exists and is not a baseline"),
                "name another file, or delete that one first",
            ));
        }
        let mut counts = BTreeMap::new();
        for finding in findings.iter().filter(|finding| finding.severity > Severity::Info) {
            *counts
                .entry((&finding.path, &finding.code, finding.severity, &finding.message))
                .or_insert(0) += 1;
        }
        let entries = counts.into_iter().map(|((path, code, severity, message), count)| Entry {
            path: path.clone(),
            code: code.clone(),
            severity,
            message: message.clone(),
            count,
        });
        let baseline = Self { version: VERSION, findings: entries.collect() };
        write::apply(root, &[Change::json(path, &baseline)])?;
        Ok(baseline)
    }

    /// Takes the accepted findings out, and says how many they were.
    pub fn hide(&self, findings: &mut Vec<Finding>) -> usize {
        let mut allowed: HashMap<_, usize> = HashMap::new();
        for entry in &self.findings {
            let count = allowed
                .entry((
                    entry.path.clone(),
                    entry.code.clone(),
                    entry.severity,
                    subject(&entry.code, &entry.message),
                ))
                .or_default();
            *count = count.saturating_add(entry.count);
        }
        let before = findings.len();
        findings.retain(|finding| {
            let left = allowed.get_mut(&(
                finding.path.clone(),
                finding.code.clone(),
                finding.severity,
                subject(&finding.code, &finding.message),
            ));
            left.filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        before - findings.len()
    }
}

/// What a message quotes. That outlasts a change in its counts, and in a later release's wording.
fn subject(code: &str, message: &str) -> Vec<String> {
    // This one quotes whichever skills are largest today.
    let quoted = message.split('`').skip(1).step_by(2).filter(|_| code != "listing-budget");
    quoted.map(str::to_owned).collect()
}
