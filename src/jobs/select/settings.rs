//! `[settings.select]`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::repo::Bucket;

/// How catalogs are found and weighed.
#[derive(Deserialize, JsonSchema)]
pub struct SelectSettings {
    /// The folder of catalogs.
    pub patterns_dir: String,
    /// List required, recommended and optional, each once. An asset in two takes the earlier.
    #[schemars(length(min = 3), extend("uniqueItems" = true))]
    bucket_precedence: Vec<Bucket>,
    /// The buckets whose questions and scores count.
    pub metadata_buckets: Vec<Bucket>,
    /// The severity of a conflict that states none.
    #[schemars(with = "crate::Severity")]
    pub conflict_severity: String,
    /// Which of the scored patterns' thresholds counts; `maximum` is the stricter.
    pub thresholds: Extreme,
    /// How to tell the question that asks for a version.
    pub version_question: VersionQuestion,
    /// Asked by `--interview` in each category that the selected catalogs leave without a question.
    #[schemars(extend("additionalProperties" = {"type": "object", "required": ["category", "question"], "additionalProperties": true, "properties": {"category": {"type": "string"}, "question": {"type": "string"}}}))]
    pub essential_questions: IndexMap<String, Map<String, Value>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Extreme {
    Minimum,
    Maximum,
}

#[derive(Deserialize, JsonSchema)]
pub struct VersionQuestion {
    pub id_suffix: String,
    pub category: String,
}

impl SelectSettings {
    /// Highest first.
    pub fn buckets(&self) -> impl Iterator<Item = Bucket> {
        self.bucket_precedence.iter().copied()
    }

    pub fn outranks(&self, a: Bucket, b: Bucket) -> bool {
        a != b && self.buckets().find(|&bucket| bucket == a || bucket == b) == Some(a)
    }
}
