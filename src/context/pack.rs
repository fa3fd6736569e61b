//! The answer of `context`. Its paths count from the doc dir.

use schemars::JsonSchema;
use serde::Serialize;

use super::facts::Fact;
use super::reads::Explanation;
use crate::render::bundle::Bundle;
use crate::report::findings::Finding;

pub const VERSION: u32 = 1;

/// What an agent should read for an intent. Paths count from `doc_dir`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Pack {
    pub(super) context_pack_version: u32,
    /// The intent.
    pub for_intent: String,
    /// The folder of documents, from the root.
    pub doc_dir: String,
    pub(super) target: Target,
    /// Documents that the work rests on.
    pub must_read: Vec<String>,
    /// Documents that may help.
    pub optional_read: Vec<String>,
    /// Documents that need no reading again.
    pub already_read: Vec<String>,
    pub(super) relevant_facts: Vec<Fact>,
    /// What is absent or wrong, the blocking gaps first.
    pub missing_or_stale: Vec<Gap>,
    /// What a later gate should confirm or know.
    pub risk_flags: Vec<String>,
    pub(super) do_not_read: Vec<Forbidden>,
    /// What to do next, in words.
    pub next_context_action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) explain: Option<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) bundle: Option<Bundle>,
    /// What looked wrong on the way.
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

impl Pack {
    /// Whether any gap is blocking.
    pub fn is_blocked(&self) -> bool {
        self.missing_or_stale.iter().any(|gap| gap.blocking)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Target {
    pub task_id: Option<String>,
    pub task_dir: Option<String>,
    pub files: Vec<String>,
    pub refs: Vec<String>,
}

/// Something that is absent or wrong in the documents.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Gap {
    /// The kind of gap.
    pub code: String,
    /// The document.
    pub path: String,
    /// What is wrong, and what to do.
    pub message: String,
    /// Whether the work must wait for it.
    pub blocking: bool,
}

impl Gap {
    pub(super) fn unreadable(finding: &Finding, blocking: bool) -> Self {
        let message = format!(
            "{}: {} ({})",
            finding.place(),
            finding.message,
            finding.help
        );
        Self {
            code: "file_unreadable".to_owned(),
            path: finding.path.clone(),
            message,
            blocking,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Forbidden {
    pub path: String,
    pub reason: &'static str,
}
