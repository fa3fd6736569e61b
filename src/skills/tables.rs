//! What the model of skills and its checks take from the rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use indexmap::IndexMap;

use super::check::CheckSettings;
use super::client::Client;
use super::listing::ListingKeys;
use super::plugins::PluginLayout;
use crate::files::paths;
use crate::parse::lenient;
use crate::report::findings::Severity;
use crate::rules::typed::{Section, Table, declare};

declare! {
    SIZE_TIER: Table<SizeFacts<'static>, SizeTier> = "size_tier";
    TOKEN_TIER: Table<TokenFacts<'static>, SizeTier> = "token_tier";
    PROJECT: Section<ProjectSettings> = "project";
    SKILLS: Section<SkillSettings> = "skills";
    CLIENTS: Section<IndexMap<String, Client>> = "clients";
    PLUGINS: Section<PluginLayout> = "plugins";
    NEW: Section<NewSettings> = "new";
    CHECK: Section<CheckSettings> = "check";
}

#[derive(Serialize, JsonSchema)]
pub struct SizeFacts<'a> {
    /// The number of lines in the skill's file.
    pub lines: usize,
    /// The file, from the root.
    pub path: &'a str,
    /// The client that the skill is checked for, if one is known.
    pub client: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct TokenFacts<'a> {
    /// The estimated tokens of the skill's body.
    pub tokens: usize,
    /// The file, from the root.
    pub path: &'a str,
    /// The client that the skill is checked for, if one is known.
    pub client: &'a str,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SizeTier {
    Error,
    Warning,
    Info,
    Off,
}

impl SizeTier {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Info => Some(Severity::Info),
            Self::Off => None,
        }
    }
}

/// What holds for the project as a whole.
#[derive(Deserialize, JsonSchema)]
pub struct ProjectSettings {
    /// The clients that the team uses. If empty, those that have a file or folder of their own in the repository.
    pub clients: Vec<String>,
}

/// What holds for a skill in any client.
#[derive(Deserialize, JsonSchema)]
pub struct SkillSettings {
    /// The frontmatter keys of the specification.
    pub keys: Vec<String>,
    /// The client for a skill in a folder that no client owns.
    pub default_client: String,
    /// A skill under a folder of one of these names is a sample, unless a client or a plugin takes it.
    pub sample_places: Vec<String>,
    #[serde(flatten)]
    pub listing: ListingKeys,
}

impl SkillSettings {
    /// A skill may itself be named like such a folder, so its own folder does not count.
    pub fn is_sample(&self, skill_file: &str) -> bool {
        self.is_sample_folder(paths::parent(paths::parent(skill_file)))
    }

    pub fn is_sample_folder(&self, folder: &str) -> bool {
        folder.split('/').any(|step| {
            self.sample_places
                .iter()
                .any(|name| lenient::same_name(name, step))
        })
    }
}

/// The defaults of `new`.
#[derive(Deserialize, JsonSchema)]
pub struct NewSettings {
    /// The client when `--client` is not given.
    pub client: String,
    /// The stages of a pipeline when `--stage` is not given.
    #[schemars(length(min = 1))]
    pub stages: Vec<String>,
    /// Marks what the author has to fill in.
    #[schemars(length(min = 1))]
    pub marker: String,
}
