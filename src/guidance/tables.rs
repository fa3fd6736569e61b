//! What reading instruction files takes from the rules.

use indexmap::IndexMap;

use super::sources::{GuidanceSettings, Source};
use crate::rules::typed::{Section, declare};

declare! {
    SOURCES: Section<IndexMap<String, Source>> = "sources";
    GUIDANCE: Section<GuidanceSettings> = "guidance";
}
