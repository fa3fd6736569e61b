//! The tables that grade findings, and that hold a team's own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckSettings, StaleSettings};
use crate::diagnostics::Severity;
use crate::repo::Mode;
use crate::rules::{FactName, Section, Table, declare};

declare! {
    SEVERITY: Table<FindingFacts<'static>, Grade> = "finding_severity";
    TEAM_FINDINGS: Table<FileFacts<'static>, TeamFinding> = "findings";
    CHECK: Section<CheckSettings> = "check";
    STALE: Section<StaleSettings> = "stale";
    CODE: FactName = "code";
    FILE_KIND: FactName = "file_kind";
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
    /// The kind of file. A row sees `mcp-server`, `hook`, `repository` and `client-start` only if it names them.
    pub file_kind: FileKind,
    /// The file, from the root.
    pub path: &'a str,
    /// The client that a skill is checked for, whose settings the file holds, or that starts. Otherwise empty.
    pub client: &'a str,
    /// The `name` of the frontmatter or manifest; an MCP server's key; a hook's event.
    pub name: String,
    /// The `description` of the frontmatter or manifest.
    pub description: String,
    /// The frontmatter's `type`.
    pub r#type: String,
    /// The frontmatter's `stack`.
    pub stack: Vec<&'a str>,
    /// The frontmatter's `scope`.
    pub scope: Vec<&'a str>,
    /// The frontmatter's `grouper`.
    pub grouper: String,
    /// The keys of the frontmatter, manifest or entry.
    pub keys: Vec<&'a str>,
    /// The number of lines in the file.
    pub lines: usize,
    /// The text below the frontmatter; all of a file of data; an entry as JSON.
    pub content: Option<&'a str>,
    /// The estimated tokens of a Markdown file's body. For `client-start`, of all that the client loads before the first prompt.
    pub tokens: Option<usize>,
    /// The text of each heading.
    pub headings: Option<Vec<&'a str>>,
    /// Each stretch of the body outside code spans and code blocks.
    pub prose: Option<Vec<&'a str>>,
    /// The text of each code span and code block.
    pub code: Option<Vec<&'a str>>,
    /// When an instruction file applies.
    pub load_mode: Option<Mode>,
    /// The files of a skill, a plugin or the repository, from its own folder.
    pub files: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FileKind {
    Skill,
    Catalog,
    Pattern,
    Instructions,
    SkillPage,
    Subagent,
    Command,
    Plugin,
    Marketplace,
    ClientSettings,
    McpServer,
    Hook,
    Repository,
    ClientStart,
}

impl FileKind {
    pub const ALL: [Self; 14] = [
        Self::Skill,
        Self::Catalog,
        Self::Pattern,
        Self::Instructions,
        Self::SkillPage,
        Self::Subagent,
        Self::Command,
        Self::Plugin,
        Self::Marketplace,
        Self::ClientSettings,
        Self::McpServer,
        Self::Hook,
        Self::Repository,
        Self::ClientStart,
    ];

    fn is_markdown(self) -> bool {
        matches!(
            self,
            Self::Skill
                | Self::Catalog
                | Self::Pattern
                | Self::Instructions
                | Self::SkillPage
                | Self::Subagent
                | Self::Command
        )
    }

    /// Whether things of this kind have the input `fact`.
    pub fn has(self, fact: &str) -> bool {
        match fact {
            "headings" | "prose" | "code" => self.is_markdown(),
            "tokens" => self.is_markdown() || self == Self::ClientStart,
            "load_mode" => self == Self::Instructions,
            "files" => matches!(self, Self::Skill | Self::Plugin | Self::Repository),
            _ => true,
        }
    }
}

impl std::fmt::Display for FileKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct TeamFinding {
    /// What is wrong. `{FACT}` stands for that fact's value.
    pub message: String,
    /// Warning when absent.
    pub severity: Option<Severity>,
    /// What to do about it.
    #[serde(default)]
    pub help: String,
    /// The text that `check --fix` writes in place of what the row matched in a Markdown file's body.
    pub replace: Option<String>,
}
