//! `carve`: a large skill as a skeleton and sections that are read on demand, with guards that
//! prove nothing was lost.

mod anchors;
mod assembly;
pub mod baseline;
mod carved;
pub mod check;
mod choice;
mod cut;
pub mod guard;
mod inbound;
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
mod transcript;

use serde::{Deserialize, Serialize};

use crate::base::findings::Finding;
use crate::base::paths;
use crate::base::root::Root;
use crate::base::write::{self, Change};
use crate::error::Result;
use crate::skills::SKILL_FILE;

const SECTIONS: &str = "sections";
const MANIFEST: &str = "sections/manifest.json";

/// `[settings.carve]`.
#[derive(Deserialize)]
pub struct Settings {
    stop_marker: String,
    index_heading: String,
    template_suffix: String,
    generated_marker: String,
    generated_marker_within: usize,
    max_size_ratio: f64,
    headroom: f64,
    expanded_on_load: Vec<String>,
}

impl Settings {
    /// The first thing in `text` that a client fills in only when it loads `SKILL.md` itself.
    fn expanded_in(&self, text: &str) -> Option<&str> {
        self.expanded_on_load
            .iter()
            .find(|mark| text.contains(mark.as_str()))
            .map(|mark| mark.trim_start_matches([':', '-', ' ', '\n']))
    }
}

/// The answer of `split`, `join` and `baseline`.
#[derive(Default, Serialize)]
pub struct Changes {
    skill: Option<String>,
    written: Vec<String>,
    removed: Vec<String>,
    /// False for a dry run.
    applied: bool,
    /// Of `SKILL.md`, before and after.
    lines: Option<[usize; 2]>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

impl Changes {
    fn apply(root: &Root, changes: Vec<Change>, dry_run: bool) -> Result<Self> {
        if !dry_run {
            write::apply(root, &changes)?;
        }
        let paths = |written: bool| {
            changes
                .iter()
                .filter(|change| change.content.is_some() == written)
                .map(|change| change.path.clone())
                .collect()
        };
        Ok(Self {
            written: paths(true),
            removed: paths(false),
            applied: !dry_run,
            ..Self::default()
        })
    }
}

/// The folder that an argument names, by itself or by its `SKILL.md`. A guard must be able to name it.
fn skill_folder(root: &Root, given: &str) -> Result<String> {
    let path = root.argument(given)?;
    let folder = if paths::file_name(&path) == SKILL_FILE { paths::parent(&path) } else { &path };
    Ok(root.confine("", folder).map_err(|error| error.finding(given))?)
}
