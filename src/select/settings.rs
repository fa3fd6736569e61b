//! `[settings.select]`, and the buckets that it orders.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// How much a file of a pack matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

#[derive(Deserialize)]
pub struct Settings {
    pub patterns_dir: String,
    bucket_precedence: Vec<Bucket>,
    pub metadata_buckets: Vec<Bucket>,
    pub conflict_severity: String,
    pub thresholds: Extreme,
    pub version_question: VersionQuestion,
    pub essential_questions: IndexMap<String, Map<String, Value>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extreme {
    Minimum,
    Maximum,
}

#[derive(Deserialize)]
pub struct VersionQuestion {
    pub id_suffix: String,
    pub category: String,
}

impl Settings {
    /// Highest first.
    pub fn buckets(&self) -> impl Iterator<Item = Bucket> {
        self.bucket_precedence.iter().copied()
    }

    pub fn outranks(&self, a: Bucket, b: Bucket) -> bool {
        a != b && self.buckets().find(|&bucket| bucket == a || bucket == b) == Some(a)
    }
}
