//! What the model of skills and its checks take from the rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::ListingKeys;
use crate::diagnostics::Severity;
use crate::fs::paths;
use crate::repo::{Client, PluginLayout};
use crate::rules::{Section, Table, declare};
use crate::syntax::lenient;

declare! {
    SIZE_TIER: Table<SizeFacts<'static>, SizeTier> = "size_tier";
    TOKEN_TIER: Table<TokenFacts<'static>, SizeTier> = "token_tier";
    PROJECT: Section<ProjectSettings> = "project";
    SKILLS: Section<SkillSettings> = "skills";
    CLIENTS: Section<IndexMap<String, Client>> = "clients";
    PLUGINS: Section<PluginLayout> = "plugins";
    NEW: Section<NewSettings> = "new";
}

/// The keys of `[settings.check]` that bear on which files are skills, and on whether they load.
pub const LOADING: Section<LoadingSettings> = Section::new("check");

#[derive(Deserialize, JsonSchema)]
pub struct LoadingSettings {
    /// A backticked path under one of these folders must exist.
    pub reference_folders: Vec<String>,
    /// In a repository that is one skill, a `SKILL.md` under one of these folders is its sample.
    pub sample_folders: Vec<String>,
    /// In a repository of plugins, a skill under one of these that no plugin ships is a draft.
    pub draft_folders: Vec<String>,
    /// The key whose value must be text, though it is often written in brackets.
    pub hint_key: String,
    /// Codes that keep any client from loading a skill.
    pub stops_loading: Vec<String>,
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
    /// Those that `audit`, `diff` and `start-cost` answer for in a repository that shows none.
    pub usual_clients: Vec<String>,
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
    /// How a skill's `paths` are read: a name under `[settings.guidance.dialects]`.
    pub paths_dialect: String,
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
