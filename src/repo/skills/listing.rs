//! What a model sees of a skill before choosing it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::repo::Client;
use crate::syntax::{lenient, tree};

/// Part of `[settings.skills]`.
#[derive(Deserialize, JsonSchema)]
pub struct ListingKeys {
    /// What a model sees of a skill before choosing it.
    pub prose_keys: Vec<String>,
    /// When this key is true, a model sees none of the skill.
    pub hiding_key: String,
    /// Holds globs, of which a file must be read before the skill is offered.
    pub paths_key: String,
}

impl ListingKeys {
    /// The texts that describe a skill with these fields to the model of `client`.
    pub fn prose(&self, fields: &Value, client: &Client) -> Vec<String> {
        let keys = self
            .prose_keys
            .iter()
            .filter(|key| *key == "description" || client.reads_key(key));
        keys.filter_map(|key| lenient::field(fields, key))
            .map(tree::plain)
            .collect()
    }

    pub fn hides(&self, fields: &Value, client: &Client) -> bool {
        client.reads_key(&self.hiding_key) && self.is_hidden(fields)
    }

    pub fn is_hidden(&self, fields: &Value) -> bool {
        lenient::field(fields, &self.hiding_key)
            .and_then(|value| lenient::boolean(&tree::plain(value)))
            == Some(true)
    }

    /// The globs that the skill waits for. Empty if they leave out no file, or if `client` does not read them.
    pub fn paths(&self, fields: &Value, client: &Client) -> Vec<String> {
        let globs = lenient::comma_list(&fields[&self.paths_key]).unwrap_or_default();
        if !client.reads_key(&self.paths_key) || globs.iter().any(|glob| glob == "**") {
            Vec::new()
        } else {
            globs
        }
    }
}
