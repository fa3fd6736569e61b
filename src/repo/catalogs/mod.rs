//! Pattern catalogs: finding them, reading them, and what can be wrong with them.

pub mod catalog;
pub mod graph;
pub mod mapping;
pub mod tables;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::tables::PATTERNS_DIR;
use crate::diagnostics::Result;
use crate::fs::paths;
use crate::project::Site;
use crate::rules::{LayerRole, Rules};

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

pub fn patterns_dir(rules: &Rules) -> Result<String> {
    Ok(paths::join("", &PATTERNS_DIR.read(rules)?.patterns_dir))
}

/// The extended policies' folders of catalogs, and then the project's own if `with_own` is true.
pub fn folders(site: &Site, rules: &Rules, with_own: bool) -> Result<Vec<String>> {
    let is_extended = site
        .policies
        .iter()
        .any(|folder| folder.role != LayerRole::Project);
    if !is_extended && !with_own {
        return Ok(Vec::new());
    }
    // The project's own setting says nothing of where a policy keeps its catalogs.
    let configured = patterns_dir(rules)?;
    let mut folders = site.extended_catalogs(&[&patterns_dir(&Rules::built_in())?, &configured]);
    folders.extend(site.root.confine("", &configured).ok().filter(|_| with_own));
    Ok(folders)
}
