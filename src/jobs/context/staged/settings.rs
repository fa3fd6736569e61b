//! `[settings.step]`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostics::Result;
use crate::fs::paths;
use crate::jobs::context::tables::STEP;
use crate::repo::SettingRegex;
use crate::rules::Rules;

/// How much of the design comes with one step.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepSettings {
    /// Find the endpoints, identifiers and files in a task, with the group `name`. An earlier pattern wins.
    pub(super) names: Vec<SettingRegex>,
    /// Matches all that stands before a name on a line that defines it.
    pub(super) defining: SettingRegex,
    /// Finds the `name` of a section that another refers to, and is not whole without.
    pub(super) reference: SettingRegex,
    /// The extensions of the data files in which each key is a section.
    keyed_extensions: Vec<String>,
    /// The keys of such a file that only group others, each of which is then a section.
    pub(super) group_keys: Vec<String>,
    /// The most sections that are taken for one name.
    pub(super) definitions: usize,
    /// A name that no section defines brings those that mention it, if there are at most this many.
    pub(super) mentions: usize,
    /// A section of more bytes than this is cut, outside code.
    #[schemars(range(min = 1))]
    pub(super) section_bytes: usize,
    /// The most sections that are added for being nearest in words.
    pub(super) sections: usize,
    /// The share of the stage's files past which only the nearest section is added.
    #[schemars(range(min = 0, max = 1))]
    pub(super) size_share: f64,
    /// The share of the best score that a further requirement needs, when a task cites none and does not name it.
    #[schemars(range(min = 0, max = 1))]
    pub(super) requirement_share: f64,
    /// The share of the best score that a further section needs.
    #[schemars(range(min = 0, max = 1))]
    pub(super) section_share: f64,
}

impl StepSettings {
    pub fn load(rules: &Rules) -> Result<Self> {
        let settings = STEP.read(rules)?;
        if STEP.is_changed(rules) {
            settings
                .defining
                .vet(rules, &[STEP.name, "defining"], None)?;
            settings
                .reference
                .vet(rules, &[STEP.name, "reference"], Some("name"))?;
            settings
                .names
                .iter()
                .try_for_each(|pattern| pattern.vet(rules, &[STEP.name, "names"], Some("name")))?;
        }
        Ok(settings)
    }

    pub(super) fn is_keyed(&self, path: &str) -> bool {
        paths::extension(path)
            .is_some_and(|extension| self.keyed_extensions.iter().any(|known| known == extension))
    }
}
