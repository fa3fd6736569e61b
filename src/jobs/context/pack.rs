//! The answer of `context`. Its paths count from the doc dir.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::architext::facts::RelevantFact;
use crate::diagnostics::Finding;
use crate::project::{Bundle, FileLines};
use crate::repo::Progress;
use crate::rules::{Citation, Decision};

pub const VERSION: u32 = 1;

/// What an agent should read for an intent. Paths count from `doc_dir`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Pack {
    pub(super) context_pack_version: u32,
    /// The intent.
    pub for_intent: String,
    /// The layout of the documents. `null` when the project has none.
    pub layout: Option<String>,
    /// The folder of documents, from the root.
    pub doc_dir: String,
    pub(super) target: Target,
    /// How far the feature is, in a layout with task lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    /// Every feature, for an intent that is about the whole project.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) features: Vec<FeatureSummary>,
    /// Documents that the work rests on.
    pub must_read: Vec<String>,
    /// Documents that may help.
    pub optional_read: Vec<String>,
    /// Documents that need no reading again.
    pub already_read: Vec<String>,
    pub(super) relevant_facts: Vec<RelevantFact>,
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
    /// What named the feature: the option, a variable, the branch, a file, or its being the only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_source: Option<String>,
    /// The tool's stage for the intent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<StepSummary>,
}

/// The one task that was asked for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StepSummary {
    pub id: String,
    pub path: String,
    pub line: u32,
    /// `null` for a task with no box.
    pub done: Option<bool>,
    /// The stories, requirements and criteria that it serves.
    pub requirements: Vec<String>,
    /// False when the task cites none, and they were chosen by its words.
    pub is_cited: bool,
    /// The lines to read for it, which are those that its bundle has.
    pub read: Vec<FileLines>,
    /// The endpoints, identifiers and files that it names, and that no other part of the feature's documents does.
    pub names_not_found: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FeatureSummary {
    pub name: String,
    pub path: String,
    pub progress: Progress,
    /// The first word of its status, in a layout that has statuses.
    pub status: Option<String>,
    /// Whether it is only a heading in a document of the whole project.
    pub unwritten: bool,
}

/// Something that is absent or wrong in the documents.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Gap {
    /// The kind of gap.
    pub code: String,
    /// The document.
    pub path: String,
    /// The line, when the gap is at one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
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
            line: Some(finding.line),
            message,
            blocking,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Forbidden {
    pub path: String,
    pub reason: String,
}

/// A file in two tiers takes the later.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Optional,
    Must,
    AlreadyRead,
    Seed,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Explanation {
    pub paths: Vec<Reason>,
    pub decisions: Vec<Decision>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reason {
    pub path: String,
    pub tier: Tier,
    pub rule: Option<Citation>,
}
