//! The answer of `context`. Its paths count from the doc dir.

use serde::Serialize;

use super::facts::Fact;
use super::reads::Explanation;
use crate::base::bundle::Bundle;
use crate::base::findings::Finding;

pub const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Pack {
    pub(super) context_pack_version: u32,
    pub(super) for_intent: String,
    pub(super) doc_dir: String,
    pub(super) target: Target,
    pub(super) must_read: Vec<String>,
    pub(super) optional_read: Vec<String>,
    pub(super) already_read: Vec<String>,
    pub(super) relevant_facts: Vec<Fact>,
    pub(super) missing_or_stale: Vec<Gap>,
    pub(super) risk_flags: Vec<String>,
    pub(super) do_not_read: Vec<Forbidden>,
    pub(super) next_context_action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) explain: Option<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) bundle: Option<Bundle>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

impl Pack {
    pub fn is_blocked(&self) -> bool {
        self.missing_or_stale.iter().any(|gap| gap.blocking)
    }
}

#[derive(Serialize)]
pub struct Target {
    pub task_id: Option<String>,
    pub task_dir: Option<String>,
    pub files: Vec<String>,
    pub refs: Vec<String>,
}

#[derive(Serialize)]
pub struct Gap {
    pub code: String,
    pub path: String,
    pub message: String,
    pub blocking: bool,
}

impl Gap {
    pub fn unreadable(finding: &Finding, blocking: bool) -> Self {
        let message = format!("{}: {} ({})", finding.place(), finding.message, finding.help);
        Self { code: "file_unreadable".to_owned(), path: finding.path.clone(), message, blocking }
    }
}

#[derive(Serialize)]
pub struct Forbidden {
    pub path: String,
    pub reason: &'static str,
}
