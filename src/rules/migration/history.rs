//! `versions.toml`: which version brought each built-in name, and what each renamed or replaced.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

pub const TEXT: &str = include_str!("versions.toml");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Version {
    pub number: u64,
    /// Top-level keys of a rules file.
    pub sections: Vec<String>,
    pub settings: Vec<String>,
    /// The new rows of each table. A table that no earlier version lists is new itself.
    pub rows: HashMap<String, Vec<String>>,
    pub inputs: HashMap<String, Vec<String>>,
    pub follows: Vec<FollowedRemoval>,
    /// The earlier rows of each table that this version rewrote.
    pub replaced: HashMap<String, Map<String, Value>>,
    pub renamed: Vec<Rename>,
    /// The dotted paths of word lists that nothing reads from this version on.
    pub dropped: Vec<String>,
    /// For each table that this version asks about more, a fact and the values that it had until then.
    pub widened: HashMap<String, (String, Vec<Value>)>,
}

/// Removing one row, given as its table and id, also removes a newer row.
#[derive(Deserialize)]
pub struct FollowedRemoval {
    pub removed: [String; 2],
    pub also: [String; 2],
}

/// A setting's old and new dotted path. A `*` stands for any one key.
#[derive(Deserialize)]
pub struct Rename {
    pub from: String,
    pub to: String,
    /// The part of the new list that the old setting held, if it held only a part.
    pub gives: Option<ListPart>,
    /// Items of the old list that need no place in the new one.
    #[serde(default)]
    pub except: Vec<String>,
    /// The new value for each old one, where they differ.
    #[serde(default)]
    pub values: HashMap<String, String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListPart {
    First,
    Rest,
}

#[derive(Default, Deserialize)]
struct VersionHistory {
    versions: Vec<Version>,
}

static HISTORY: LazyLock<VersionHistory> =
    LazyLock::new(|| toml::from_str(TEXT).unwrap_or_default());

/// The versions that a file of version `number` knows, and those that came later.
pub fn split_at(number: u64) -> (&'static [Version], &'static [Version]) {
    let versions = &HISTORY.versions;
    versions.split_at(versions.partition_point(|version| version.number <= number))
}
