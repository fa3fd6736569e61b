//! What a model sees of a skill before choosing it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::tables::SKILLS;
use crate::error::Result;
use crate::parse::{lenient, tree};
use crate::rules::Rules;

/// Part of `[settings.skills]`.
#[derive(Deserialize, JsonSchema)]
pub struct Listing {
    /// What a model sees of a skill before choosing it.
    pub prose_keys: Vec<String>,
    /// When this key is true, a model sees none of the skill.
    hiding_key: String,
}

impl Listing {
    pub fn load(rules: &Rules) -> Result<Self> {
        Ok(SKILLS.read(rules)?.listing)
    }

    /// The texts that describe a skill with these fields. `None` if a model may not invoke it.
    pub fn prose(&self, fields: &Value) -> Option<Vec<String>> {
        let text = |key: &String| lenient::field(fields, key).map(tree::plain);
        let is_hidden = text(&self.hiding_key).and_then(|text| lenient::boolean(&text));
        (is_hidden != Some(true)).then(|| self.prose_keys.iter().filter_map(text).collect())
    }
}
