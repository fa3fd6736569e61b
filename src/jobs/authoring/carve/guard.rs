//! A guard: what must stay true of one carved skill.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Guard {
    /// Its key in the registry.
    #[serde(skip)]
    pub name: String,
    /// The skill's folder, from the root. Its name when absent.
    #[serde(default)]
    pub skill: String,
    pub expected_sections: Vec<String>,
    #[serde(default)]
    pub required_reads: Vec<String>,
    /// No section is read by every run, so `required_reads` may be empty.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all_on_demand: bool,
    #[serde(default)]
    pub scenario: String,
    #[serde(default)]
    pub behavioral: Behavioral,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_test: Option<String>,
    pub max_skeleton_bytes: usize,
    pub min_union_bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size_ratio: Option<f64>,
    #[serde(default)]
    pub must_contain: Vec<String>,
    #[serde(default)]
    pub static_invariants: Invariants,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Behavioral {
    Plan,
    #[default]
    Prompt,
    External,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Invariants {
    pub must_stay_in_skeleton: Vec<String>,
    pub must_precede_stop: Vec<String>,
    pub must_move_to_section: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate_after_stop: Option<String>,
}
