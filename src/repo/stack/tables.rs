//! What detection takes from the rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::DetectSettings;
use super::manifests::ManifestKind;
use crate::rules::{FactName, Section, Table, declare};

declare! {
    SIGNALS: Table<SignalFacts<'static>, String> = "capability_signals";
    IMPLIED: Table<Detected<'static>, String> = "implied_capabilities";
    DETECT: Section<DetectSettings> = "detect";
    MANIFESTS: Section<IndexMap<String, ManifestKind>> = "manifests";
    EXTENSIONS: FactName = "extensions";
}

#[derive(Serialize, JsonSchema)]
pub struct SignalFacts<'a> {
    /// One file of the project, from the root.
    pub path: &'a str,
    /// The file's text. It is read only when a row cannot tell without it.
    pub content: Option<&'a str>,
    /// The direct dependencies that the file declares, if it is a manifest.
    pub dependencies: &'a [String],
    /// The extensions of the project's own files.
    pub extensions: &'a [&'a str],
}

#[derive(Serialize, JsonSchema)]
pub struct Detected<'a> {
    /// One capability that a file has shown.
    pub detected: &'a str,
}
