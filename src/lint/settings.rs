//! `[settings.check]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::repo::LoadingSettings;
use crate::syntax::lenient;

/// How `check` reads a skill.
#[derive(Deserialize, JsonSchema)]
pub struct CheckSettings {
    #[serde(flatten)]
    pub loading: LoadingSettings,
    /// Alone, each of these names means the user's file, and not a namesake in one of the skill's folders.
    pub project_files: Vec<String>,
    /// In a plugin's skill, a path under one of these is in the user's project.
    pub project_folders: Vec<String>,
    /// Heuristic. A line that opens with one of these and a colon illustrates a rule.
    pub example_labels: Vec<String>,
    /// Prefixes that stand for the skill's own folder.
    pub skill_dir_variables: Vec<String>,
    /// Heuristic. A path or name with one of these is an example.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub placeholder_words: Vec<String>,
    /// Skills that are installed outside the project, and so are not missing.
    pub known_skills: Vec<String>,
    /// A skill with one of these takes arguments.
    pub argument_keys: Vec<String>,
    /// Heuristic. After `$5`, these show a price.
    pub price_words: Vec<String>,
    /// The estimated tokens that a client may load before the first prompt.
    pub start_tokens: usize,
    /// Two documents of this many tokens each, that are not alike, are taken to be kept apart on purpose.
    pub substantial_tokens: usize,
    /// A skill with one of these under `metadata` was generated for its client, and may differ from the other copies.
    pub generated_keys: Vec<String>,
    /// Shared terms over all terms, from which two descriptions are alike.
    #[schemars(range(min = 0.3, max = 1))]
    pub overlap: f64,
    /// Heuristic. A page with one of these in its path is a template, whose links need not lead anywhere.
    pub template_words: Vec<String>,
    /// Heuristic. After one of these, a path is an example.
    pub example_words: Vec<String>,
    /// Heuristic. Just after one of these, a path is a file to be made.
    pub creation_words: Vec<String>,
    /// Heuristic. In a sentence with one of these, a file may be absent.
    pub optional_words: Vec<String>,
    /// Heuristic. After one of these, a path must exist, whatever came earlier in its sentence.
    pub use_words: Vec<String>,
    /// The languages of the code blocks whose commands are read. The empty one is a plain fence.
    pub shell_languages: Vec<String>,
    /// The words that may stand before a script in a command.
    pub runners: Vec<String>,
    /// The extensions by which a hook's or a server's word is known for a script.
    pub script_extensions: Vec<String>,
    /// What stands for the project's folder in a hook's or a server's command.
    pub project_variables: Vec<String>,
    /// An MCP server needs one of these.
    pub server_keys: Vec<String>,
    /// Heuristic. Placeholder user names: `/home/user/…` is not reported.
    pub stand_in_users: Vec<String>,
    /// Heuristic. A description with one of these says when to use its skill.
    pub trigger_words: Vec<String>,
    /// Heuristic. A file with one of these in its path is not there for an agent to read.
    pub housekeeping_words: Vec<String>,
    /// For each kind of file: each key that does nothing there, with what to do.
    pub ignored_keys: IgnoredKeys,
}

impl CheckSettings {
    /// Whether a code block in this language holds commands.
    pub(super) fn is_shell(&self, language: &str) -> bool {
        self.shell_languages.iter().any(|shell| shell == language)
    }
}

/// Keys that are real elsewhere. Each has the advice to give.
#[derive(Deserialize, JsonSchema)]
pub struct IgnoredKeys {
    /// In a `SKILL.md`.
    pub skill: BTreeMap<String, String>,
    /// In a command.
    pub command: BTreeMap<String, String>,
    /// In any subagent.
    pub subagent: BTreeMap<String, String>,
    /// In a plugin's subagent.
    pub plugin_subagent: BTreeMap<String, String>,
    /// In a `catalog.md`.
    pub catalog: BTreeMap<String, String>,
    /// In a `pattern.md`.
    pub pattern: BTreeMap<String, String>,
}
