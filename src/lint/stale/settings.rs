//! `[settings.stale]`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// How names that have gone stale are found.
#[derive(Deserialize, JsonSchema)]
pub struct StaleSettings {
    /// Heuristic. On a line with one of these, a bare file name, a link, a tree's entry or a command may be made up.
    pub example_words: Vec<String>,
    /// Files under a folder of one of these names describe something else than today's project.
    pub frozen_folders: Vec<String>,
    /// The share of a tree's entries that must exist for it to be taken for the project's.
    #[schemars(range(min = 0, max = 1))]
    pub true_tree: f64,
    /// The extensions of documents, which may name an identifier that the code no longer has.
    pub document_extensions: Vec<String>,
    /// The extensions of the files in which an identifier can be declared.
    pub source_extensions: Vec<String>,
    /// The words before a name that declare it.
    pub declaring_words: Vec<String>,
    /// The tools that run a project's scripts, by name.
    pub runners: IndexMap<String, Runner>,
}

/// A tool that runs scripts, and where it finds them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Runner {
    /// Globs for the names of its manifests.
    pub manifests: Vec<String>,
    /// The key of the table of scripts in a JSON or YAML manifest. Without it, a line that is not indented
    /// defines the names before its colon.
    pub table: Option<String>,
    /// The words that open a line by which a manifest takes scripts from elsewhere.
    pub includes: Vec<String>,
    /// Commands whose next word can only be a script.
    pub calls: Vec<String>,
    /// Commands whose next word may be a script.
    pub shortcuts: Vec<String>,
    /// Its options that take a value.
    pub valued_options: Vec<String>,
}
