//! Findings that a team has accepted for now, so that only new ones fail a run.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::diagnostics::{Code, Error, Finding, Result, Severity};
use crate::fs::{Change, PRIVATE_SUBJECT, Root, Source, Writer};
use crate::syntax::{DataFile, Schema};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: Vec<AcceptedFinding>,
}

/// It has no line, so it survives the text above it changing.
#[derive(Serialize, Deserialize)]
struct AcceptedFinding {
    path: String,
    code: String,
    severity: Severity,
    /// What in the file the finding is about. A baseline from before this field has only the message.
    subject: Option<String>,
    message: String,
    count: usize,
}

impl AcceptedFinding {
    /// True for a team's finding that was about a whole file. Its row may now point at several lines.
    fn accepts_every_match(&self) -> bool {
        let named = self.message.split('`').nth(1).unwrap_or_default();
        Code::named(&self.code).is_none()
            && self
                .subject
                .as_deref()
                .is_none_or(|subject| subject == named)
    }
}

impl Baseline {
    pub fn read(root: &Root, source: &Source) -> Result<Self, Finding> {
        let document = DataFile::read_json(root, source)?;
        document.readable_version("version", VERSION)?;
        document.typed(&Schema::built_in("baseline"))
    }

    /// Replaces an earlier baseline, which is what the option is for, but no other file.
    pub fn write(root: &Root, given: &str, findings: &[Finding]) -> Result<Self> {
        let writer = Writer::lock(root)?;
        let path = root.argument(given)?;
        let occupied =
            root.exists(&path) && !root.read(&path).is_ok_and(|text| text.content.is_empty());
        if occupied && Self::read(root, &Source::File(path.clone())).is_err() {
            return Err(Error::request(
                format!("{path} exists and is not a baseline"),
                "name another file, or delete that one first",
            ));
        }
        let baseline = Self::of(
            root,
            findings
                .iter()
                .filter(|finding| finding.severity > Severity::Info),
        );
        writer.apply(&[Change::json(path, &baseline)])?;
        Ok(baseline)
    }

    /// One that accepts `findings`.
    pub fn of<'f>(root: &Root, findings: impl Iterator<Item = &'f Finding>) -> Self {
        let mut findings: Vec<Finding> = findings.cloned().collect();
        root.redact(&mut findings);
        let mut counts = BTreeMap::new();
        for finding in &findings {
            *counts
                .entry((
                    &finding.path,
                    &finding.code,
                    finding.subject(),
                    finding.severity,
                    &finding.message,
                ))
                .or_insert(0) += 1;
        }
        let entries =
            counts
                .into_iter()
                .map(
                    |((path, code, subject, severity, message), count)| AcceptedFinding {
                        subject: Some(subject.to_owned()),
                        path: path.clone(),
                        code: code.clone(),
                        severity,
                        message: if subject == PRIVATE_SUBJECT {
                            String::new()
                        } else {
                            message.clone()
                        },
                        count,
                    },
                );
        Self {
            version: VERSION,
            findings: entries.collect(),
        }
    }

    /// Takes the accepted findings out, and says how many they were.
    pub fn hide(&self, findings: &mut Vec<Finding>) -> usize {
        let mut allowed: HashMap<FindingIdentity, usize> = HashMap::new();
        for entry in &self.findings {
            let subject = entry.subject.clone().map_or_else(
                || AcceptedSubject::from_message(&entry.code, &entry.message),
                AcceptedSubject::Stated,
            );
            let left = allowed
                .entry(FindingIdentity::new(
                    &entry.path,
                    &entry.code,
                    entry.severity,
                    subject,
                ))
                .or_default();
            *left = left.saturating_add(entry.count);
        }
        let whole_files: HashSet<(&str, &str)> = self
            .findings
            .iter()
            .filter(|entry| entry.accepts_every_match())
            .map(|entry| (&*entry.path, &*entry.code))
            .collect();
        let before = findings.len();
        findings.retain(|finding| {
            !whole_files.contains(&(&*finding.path, &*finding.code))
                && !take_allowance(&mut allowed, finding)
        });
        before - findings.len()
    }
}

fn take_allowance(allowed: &mut HashMap<FindingIdentity, usize>, finding: &Finding) -> bool {
    let Finding {
        path,
        code,
        severity,
        message,
        ..
    } = finding;
    let subjects = [
        AcceptedSubject::Stated(finding.subject().to_owned()),
        AcceptedSubject::from_message(code, message),
        AcceptedSubject::Stated(PRIVATE_SUBJECT.to_owned()),
    ];
    let accepted_as = [Severity::Info, Severity::Warning, Severity::Error]
        .into_iter()
        .filter(|accepted| accepted >= severity);
    let mut identities = accepted_as.flat_map(|accepted| {
        subjects
            .clone()
            .map(|subject| FindingIdentity::new(path, code, accepted, subject))
    });
    identities.any(|identity| {
        allowed
            .get_mut(&identity)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    })
}

/// What a finding is known by from one run to the next.
#[derive(PartialEq, Eq, Hash)]
struct FindingIdentity {
    path: String,
    code: String,
    subject: AcceptedSubject,
    /// A skill that grows from one tier of size to the next has a new fault.
    tier: Option<Severity>,
}

impl FindingIdentity {
    fn new(path: &str, code: &str, severity: Severity, subject: AcceptedSubject) -> Self {
        let tier = (code == Code::Size.name()).then_some(severity);
        Self {
            path: path.to_owned(),
            code: code.to_owned(),
            subject,
            tier,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum AcceptedSubject {
    Stated(String),
    /// For an entry that states none: the parts of its message that say what it is about.
    Worded(Vec<String>),
}

impl AcceptedSubject {
    fn from_message(code: &str, message: &str) -> Self {
        Self::Worded(match Code::named(code) {
            // This message quotes whichever skills are largest today.
            Some(Code::ListingBudget) => Vec::new(),
            // One key can break its schema in several ways, which only the words tell apart.
            // What a client makes of the breach follows a semicolon, and changes with the clients.
            Some(Code::Schema) => message
                .split("; ")
                .take(1)
                .map(|breach| breach.replace(|c: char| c.is_ascii_digit(), ""))
                .collect(),
            _ => message
                .split('`')
                .skip(1)
                .step_by(2)
                .map(str::to_owned)
                .collect(),
        })
    }
}
