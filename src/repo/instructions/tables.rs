//! What reading instruction files takes from the rules.

use indexmap::IndexMap;

use crate::repo::{GuidanceSettings, SourceKind};
use crate::rules::{Section, declare};

declare! {
    SOURCES: Section<IndexMap<String, SourceKind>> = "sources";
    GUIDANCE: Section<GuidanceSettings> = "guidance";
}
