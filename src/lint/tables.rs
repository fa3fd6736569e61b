//! The tables that grade findings, and that hold a team's own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CheckSettings;
use crate::diagnostics::Severity;
use crate::rules::{FactName, Section, Table, declare};

declare! {
    SEVERITY: Table<FindingFacts<'static>, Grade> = "finding_severity";
    TEAM_FINDINGS: Table<FileFacts<'static>, TeamFinding> = "findings";
    CHECK: Section<CheckSettings> = "check";
    CODE: FactName = "code";
}

#[derive(Serialize, JsonSchema)]
pub struct FindingFacts<'a> {
    /// The finding's code.
    pub code: &'a str,
    /// The file that it is in, from the root.
    pub path: &'a str,
    /// The client that the file is checked for. Empty for a file that is no skill.
    pub client: &'a str,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    Error,
    Warning,
    Info,
    Off,
    AsReported,
}

impl Grade {
    /// `None` for a finding that is turned off.
    pub fn applied_to(self, reported: Severity) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Info => Some(Severity::Info),
            Self::Off => None,
            Self::AsReported => Some(reported),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct FileFacts<'a> {
    /// Whether the file is a skill, a catalog or a sub-pattern.
    pub file_kind: FileKind,
    /// The file, from the root.
    pub path: &'a str,
    /// The client that the file is checked for. Empty for a file that is no skill.
    pub client: &'a str,
    /// The frontmatter's `name`.
    pub name: String,
    /// The frontmatter's `description`.
    pub description: String,
    /// The frontmatter's `type`.
    pub r#type: String,
    /// The frontmatter's `stack`.
    pub stack: Vec<&'a str>,
    /// The frontmatter's `scope`.
    pub scope: Vec<&'a str>,
    /// The frontmatter's `grouper`.
    pub grouper: String,
    /// The keys of the frontmatter.
    pub keys: Vec<&'a str>,
    /// The number of lines in the file.
    pub lines: usize,
    /// The text below the frontmatter.
    pub content: &'a str,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Skill,
    Catalog,
    Pattern,
}

#[derive(Deserialize, JsonSchema)]
pub struct TeamFinding {
    /// What is wrong.
    pub message: String,
    /// Warning when absent.
    pub severity: Option<Severity>,
    /// What to do about it.
    #[serde(default)]
    pub help: String,
}
