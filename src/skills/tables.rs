//! What the model of skills and its checks take from the rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use indexmap::IndexMap;

use super::check::CheckSettings;
use super::client::Client;
use super::listing::Listing;
use crate::report::findings::Severity;
use crate::rules::typed::{Section, Table, declare};

declare! {
    SIZE_TIER: Table<SizeFacts<'static>, Tier> = "size_tier";
    SKILLS: Section<SkillSettings> = "skills";
    CLIENTS: Section<IndexMap<String, Client>> = "clients";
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

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Error,
    Warning,
    Info,
    Off,
}

impl Tier {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Info => Some(Severity::Info),
            Self::Off => None,
        }
    }
}

/// What holds for a skill in any client.
#[derive(Deserialize, JsonSchema)]
pub struct SkillSettings {
    /// The frontmatter keys of the specification.
    pub keys: Vec<String>,
    /// The client for a skill in a folder that no client owns.
    pub default_client: String,
    #[serde(flatten)]
    pub listing: Listing,
}
