//! Pattern catalogs: finding them, reading them, and what can be wrong with them.

pub mod catalog;
pub mod check;
pub mod graph;
pub mod tables;
mod tree;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::paths;

/// How much a file of a pack matters.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Bucket {
    /// To be read.
    Required,
    /// To be read where it bears on the work.
    Recommended,
    /// It may help.
    Optional,
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whether the file is named as a catalog or a sub-pattern is.
pub fn is_asset_file(path: &str) -> bool {
    [catalog::CATALOG_FILE, catalog::PATTERN_FILE].contains(&paths::file_name(path))
}
