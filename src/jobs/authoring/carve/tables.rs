//! What `carve` takes from the rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CarveSettings;
use crate::rules::{Section, Table, declare};

declare! {
    SECTION_ROLE: Table<SectionFacts<'static>, SectionRole> = "section_role";
    CARVE: Section<CarveSettings> = "carve";
}

#[derive(Serialize, JsonSchema)]
pub struct SectionFacts<'a> {
    /// The section's heading, without its `#` marks.
    pub heading: &'a str,
    /// Its estimated tokens, with its subsections.
    pub tokens: usize,
    /// Its lines, with its subsections.
    pub lines: usize,
    /// The percentage of it that is code blocks and tables.
    pub listing_pct: usize,
    /// How many numbered list items it has, outside code.
    pub numbered_items: usize,
    /// Whether it is a subsection of a section that stays.
    pub in_kept_section: bool,
    /// Whether `--section` names it.
    pub is_named: bool,
    /// How many of its subheadings are numbered, as `1. Fetch` and `Step 2` are.
    pub step_headings: usize,
}

/// What `carve split` does with a section.
#[derive(Deserialize, JsonSchema)]
pub struct SectionRole {
    /// Sections with a lower number move first. One with no number moves only when it is named.
    pub order: Option<u32>,
    /// Whether only some runs read it, which keeps it out of `requiredReads`.
    #[serde(default)]
    pub on_demand: bool,
}
