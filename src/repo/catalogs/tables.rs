//! What reading a catalog takes from the rules.

use crate::rules::{FactName, Section, declare};

declare! {
    /// Its values are the phases that a catalog may be loaded in.
    PHASE: FactName = "phase";
}

/// The one key of `[settings.select]` that every job obeys.
pub const PATTERNS_DIR: Section<PatternsDir> = Section::new("select");

#[derive(serde::Deserialize)]
pub struct PatternsDir {
    pub patterns_dir: String,
}
