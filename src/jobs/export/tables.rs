//! What `export` takes from the rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::repo::Mode;
use crate::rules::{Section, declare};

declare! {
    EXPORT: Section<ExportSettings> = "export";
}

/// For which clients `export` writes, and how.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportSettings {
    /// The targets, when `--to` is not given.
    pub to: Vec<String>,
    /// Names of files that are one person's own. Their text is never copied, bundled or given to another client.
    #[expect(
        dead_code,
        reason = "every job obeys it, so it is read as the project is opened"
    )]
    pub private: Vec<String>,
    /// Each target, by its client's name.
    pub targets: IndexMap<String, TargetSettings>,
    /// The clients that have no files for rules, by name.
    pub skills_only: IndexMap<String, SkillsOnly>,
}

/// A client that gets the project's skills, and no copy of a rule.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillsOnly {
    /// Where the skills that it does not see are put.
    pub skills_dir: String,
    /// How it can get the rules.
    pub advice: String,
}

/// How copies are written for one client.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetSettings {
    /// The kind of instruction file that a copy is, by its name under `[settings.sources]`.
    pub source: String,
    /// A copy's path, with `{name}` in it.
    #[schemars(pattern(r"\{name\}[^/]*$"))]
    #[schemars(extend("errorMessage" = "must have `{name}` in its last step"))]
    pub file: String,
    /// It gets `marker`, `name`, `mode`, `globs` and `description`, and gives what stands above the body.
    pub template: String,
    /// The modes that the client has.
    pub modes: Vec<Mode>,
    /// Whether the client is known to take a glob that starts with `!`.
    #[serde(default)]
    pub negation: bool,
    /// Where `--skills` puts the skills that the client does not see.
    pub skills_dir: Option<String>,
}
