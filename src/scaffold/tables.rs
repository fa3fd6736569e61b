//! What `new` takes from the rules.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::rules::typed::{Section, declare};

declare! {
    NEW: Section<NewSettings> = "new";
}

/// The defaults of `new`.
#[derive(Deserialize, JsonSchema)]
pub struct NewSettings {
    /// The client when `--client` is not given.
    pub client: String,
    /// The stages of a pipeline when `--stage` is not given.
    #[schemars(length(min = 1))]
    pub stages: Vec<String>,
    /// Marks what the author has to fill in.
    #[schemars(length(min = 1))]
    pub marker: String,
}
