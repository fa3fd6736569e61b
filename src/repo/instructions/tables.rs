//! What reading instruction files takes from the rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::repo::{Bucket, GuidanceSettings, Mode, SourceKind};
use crate::rules::{Section, Table, declare};

declare! {
    BUCKET: Table<InstructionFacts<'static>, Bucket> = "guidance_bucket";
    SOURCES: Section<IndexMap<String, SourceKind>> = "sources";
    GUIDANCE: Section<GuidanceSettings> = "guidance";
}

#[derive(Serialize, JsonSchema)]
pub struct InstructionFacts<'a> {
    /// When the instruction file applies, by its own frontmatter.
    pub mode: Mode,
    /// Its kind: a name under `[settings.sources]`.
    pub source: &'a str,
    /// The file, from the root.
    pub path: &'a str,
    /// Whether its description fits `--task`.
    pub fits_task: bool,
}
