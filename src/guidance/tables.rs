//! What reading instruction files takes from the rules.

use indexmap::IndexMap;

use super::sources::{GuidanceSettings, SourceKind};
use crate::rules::typed::{Section, declare};

declare! {
    SOURCES: Section<IndexMap<String, SourceKind>> = "sources";
    GUIDANCE: Section<GuidanceSettings> = "guidance";
}
