//! Bounds on what one input may cost. The numbers are `[settings.limits]`.

use serde::Deserialize;

use super::embedded;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Limits {
    pub file_bytes: usize,
    pub frontmatter_bytes: usize,
    pub depth: usize,
    pub frontmatter_nodes: usize,
    pub frontmatter_expanded_bytes: usize,
    pub expression_bytes: usize,
    pub template_bytes: usize,
    pub fuel: u64,
    pub output_bytes: usize,
    pub schema_nodes: usize,
    pub analysis_steps: usize,
}

/// The advice that goes with every refusal.
pub fn raise(setting: &str) -> String {
    format!("raise `settings.limits.{setting}` in .skillrules/rules.toml if this input is sound")
}

impl Limits {
    /// The limits under which the rules themselves are read. Parsing only their section of the
    /// built-in rules spares every run a second parse of the whole.
    pub fn built_in() -> Self {
        let section = embedded::RULES
            .split("\n[settings.limits]")
            .nth(1)
            .and_then(|rest| rest.split("\n[").next());
        section.and_then(|section| toml::from_str(section).ok()).unwrap_or_default()
    }
}
