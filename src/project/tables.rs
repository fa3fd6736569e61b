//! The settings that every job shares.

use schemars::JsonSchema;
use serde::Deserialize;

use super::BundleSettings;
use crate::fs::Limits;
use crate::rules::{Section, declare};
use crate::text::TextSettings;

declare! {
    LIMITS: Section<Limits> = "limits";
    WALK: Section<WalkSettings> = "walk";
    TEXT: Section<TextSettings> = "text";
    BUNDLE: Section<BundleSettings> = "bundle";
}

/// What a search of the project leaves out.
#[derive(Deserialize, JsonSchema)]
pub struct WalkSettings {
    /// Names of folders that are never searched.
    pub skip: Vec<String>,
}

/// The one key of `[settings.export]` that every job obeys.
pub const PRIVATE_FILES: Section<PrivateFiles> = Section::new("export");

#[derive(Deserialize)]
pub struct PrivateFiles {
    pub private: Vec<String>,
}
