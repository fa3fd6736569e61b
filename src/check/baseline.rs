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
        let mut allowed: HashMap<Identity, usize> = HashMap::new();
        for Entry { path, code, severity, message, count } in &self.findings {
            let left = allowed.entry(Identity::new(path, code, *severity, message)).or_default();
            *left = left.saturating_add(*count);
        }
        let before = findings.len();
        findings.retain(|Finding { path, code, severity, message, .. }| {
            match allowed.get_mut(&Identity::new(path, code, *severity, message)) {
                None | Some(0) => true,
                Some(left) => {
                    *left -= 1;
                    false
                }
            }
        });
        before - findings.len()
    }
}

/// What a finding is known by from one run to the next.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    path: String,
    code: String,
    severity: Severity,
    /// What its message quotes. That outlasts a change in its counts, and in a later release's wording.
    quoted: Vec<String>,
}

impl Identity {
    fn new(path: &str, code: &str, severity: Severity, message: &str) -> Self {
        // This one quotes whichever skills are largest today.
        let quoted = message.split('`').skip(1).step_by(2).filter(|_| code != "listing-budget");
        let quoted = quoted.map(str::to_owned).collect();
        Self { path: path.to_owned(), code: code.to_owned(), severity, quoted }
    }
}
