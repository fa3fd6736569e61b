//! What reading a catalog takes from the rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::repo::Bucket;
use crate::rules::{FactName, Section, Table, declare};

declare! {
    CAPABILITY: Table<CatalogFacts<'static>, String> = "capability";
    SHARED: Table<CatalogFacts<'static>, serde_json::Value> = "shared_catalogs";
    CATALOG_BUCKET: Table<BucketFacts<'static>, CatalogBucket> = "catalog_bucket";
    /// Its values are the phases that a catalog may be loaded in.
    PHASE: FactName = "phase";
}

/// The one key of `[settings.select]` that every job obeys.
pub const PATTERNS_DIR: Section<PatternsDir> = Section::new("select");

#[derive(serde::Deserialize)]
pub struct PatternsDir {
    pub patterns_dir: String,
}

#[derive(Serialize, JsonSchema)]
pub struct CatalogFacts<'a> {
    /// The phase that the pack is for.
    pub phase: &'a str,
    /// The catalog's `type`.
    pub r#type: &'a str,
    /// The catalog's `stack`.
    pub stack: &'a [String],
    /// The catalog's `scope`.
    pub scope: &'a [String],
    /// The folder that groups the catalog with others.
    pub grouper: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct BucketFacts<'a> {
    #[serde(flatten)]
    pub catalog: CatalogFacts<'a>,
    /// The catalog's `GROUPER/NAME`.
    pub key: &'a str,
    /// The bucket that its frontmatter states.
    pub mandatory: Bucket,
    /// The capabilities that were asked for or detected.
    pub capabilities: &'a [String],
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CatalogBucket {
    Required,
    Recommended,
    Optional,
    Off,
}
