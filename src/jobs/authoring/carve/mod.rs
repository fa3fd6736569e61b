//! `carve`: a large skill as a skeleton and sections that are read on demand, with guards that
//! prove nothing was lost.

mod anchors;
mod assembly;
pub mod baseline;
mod budget;
mod carved;
pub mod check;
mod choice;
mod cut;
pub mod guard;
mod inbound;
mod interrupted;
pub mod join;
mod links;
mod marks;
pub mod reads;
pub mod registry;
mod routes;
mod signposts;
pub mod sizes;
pub mod split;
mod structure;
pub mod tables;
mod transcript;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostics::{Finding, Result};
use crate::fs::{Change, Root, Writer, paths};
use crate::repo::SKILL_FILE;

const SECTIONS: &str = "sections";
const MANIFEST: &str = "sections/manifest.json";

/// The marks of a carved skill, and its budgets.
#[derive(Deserialize, JsonSchema)]
pub struct CarveSettings {
    /// Opens a block quote that sends the agent to a section.
    #[schemars(pattern("^>"), extend("errorMessage" = "must start with `>`"))]
    stop_marker: String,
    /// The heading above the table of sections.
    #[schemars(pattern("^#"), extend("errorMessage" = "must start with `#`"))]
    index_heading: String,
    /// A skill that has `SKILL.md` with this suffix is generated.
    #[schemars(length(min = 1))]
    template_suffix: String,
    /// Marks each section of a generated skill.
    generated_marker: String,
    /// That mark is within this many characters of the top.
    #[schemars(range(min = 1))]
    generated_marker_within: usize,
    /// Growth over the baseline, for a guard that states none.
    #[schemars(extend("exclusiveMinimum" = 0))]
    max_size_ratio: f64,
    /// How far from the measured sizes `split` sets the budgets.
    #[schemars(range(min = 0, max = 1))]
    headroom: f64,
    /// What a client fills in in `SKILL.md`, and not in a section.
    #[schemars(inner(length(min = 1)))]
    expanded_on_load: Vec<String>,
}

impl CarveSettings {
    /// The first thing in `text` that a client fills in only when it loads `SKILL.md` itself.
    fn expanded_in(&self, text: &str) -> Option<&str> {
        self.expanded_on_load
            .iter()
            .find(|mark| text.contains(mark.as_str()))
            .map(|mark| mark.trim_start_matches([':', '-', ' ', '\n']))
    }
}

/// The answer of `split`, `join` and `baseline`.
#[derive(Default, Serialize, JsonSchema)]
pub struct CarvedFiles {
    skill: Option<String>,
    written: Vec<String>,
    removed: Vec<String>,
    /// False for a dry run.
    applied: bool,
    /// Of `SKILL.md`, before and after.
    lines: Option<[usize; 2]>,
    /// The estimated tokens of its body, before and after a split.
    tokens: Option<[usize; 2]>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

impl CarvedFiles {
    fn apply(writer: &Writer<'_>, changes: Vec<Change>, dry_run: bool) -> Result<Self> {
        if !dry_run {
            writer.apply(&changes)?;
            writer.remove_emptied_folders(&changes);
        }
        let (written, removed): (Vec<_>, Vec<_>) = changes
            .into_iter()
            .partition(|change| change.text().is_some());
        Ok(Self {
            written: written.into_iter().map(|change| change.path).collect(),
            removed: removed.into_iter().map(|change| change.path).collect(),
            applied: !dry_run,
            ..Self::default()
        })
    }
}

/// The real folder that an argument names, by itself or by its `SKILL.md`. A guard must be able to name it.
fn skill_folder(root: &Root, given: &str) -> Result<String> {
    let path = root.argument(given)?;
    let folder = if paths::file_name(&path) == SKILL_FILE {
        paths::parent(&path)
    } else {
        &path
    };
    Ok(root.real(
        &root
            .confine("", folder)
            .map_err(|error| error.finding(given))?,
    ))
}
