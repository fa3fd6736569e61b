//! Why a file is among the guidance for a request, or is left out.

use schemars::JsonSchema;
use serde::Serialize;

use super::Bucket;
use crate::rules::Citation;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Included {
    pub path: String,
    pub bucket: Bucket,
    pub reason: String,
    pub rule: Option<Citation>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ExcludedFile {
    pub path: String,
    pub filter: Filter,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    Status,
    Phase,
    Capability,
    Grouper,
    Optional,
    Paths,
    Requires,
    Stack,
    Client,
    Bucket,
}
