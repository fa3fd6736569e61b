//! The sizes that skills had, against which their growth is measured.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::CarvedFiles;
use super::carved::Carved;
use super::guard::Guard;
use super::registry::Registry;
use super::tables::CARVE;
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{Change, Root, Source, Writer, paths};
use crate::project::TEAM_FOLDER;
use crate::repo::Repo;
use crate::syntax::{DataFile, Schema};

const VERSION: u64 = 1;
const DEFAULT_FILE: &str = "carve-baseline.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SizeBaseline {
    #[serde(skip)]
    pub path: String,
    /// Baselines of other tools have a `version` that means something else.
    #[serde(default)]
    format_version: u64,
    skills: BTreeMap<String, RecordedSize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RecordedSize {
    /// The size of the skeleton and the sections together.
    skill_md_bytes: usize,
}

impl SizeBaseline {
    /// Reads the given baseline, or else the default file if it exists.
    pub fn read(root: &Root, given: Option<&Source>) -> Result<Option<Self>, Finding> {
        let default = Some(paths::join(TEAM_FOLDER, DEFAULT_FILE)).filter(|path| root.exists(path));
        let Some(source) = given.cloned().or(default.map(Source::File)) else {
            return Ok(None);
        };
        let schema = Schema::built_in("carve-baseline");
        let document = DataFile::read_json(root, &source)?.conformed(&schema)?;
        document.readable_version("formatVersion", VERSION)?;
        Ok(Some(Self {
            path: document.path.clone(),
            ..document.typed(&schema)?
        }))
    }

    pub fn bytes(&self, guard: &Guard) -> Option<usize> {
        [&guard.name, &guard.skill]
            .into_iter()
            .find_map(|key| self.skills.get(key))
            .map(|size| size.skill_md_bytes)
    }
}

/// Records the size of every guarded skill, in place of the default baseline.
pub fn record(repo: &Repo<'_>, guards: Option<&Source>) -> Result<CarvedFiles> {
    let root = repo.root();
    let settings = CARVE.read(repo.rules())?;
    let writer = Writer::lock(root)?;
    let registry = Registry::read_whole(root, guards)?;
    if registry.guards.is_empty() {
        return Err(Error::request(
            format!("there are no guards in {}", registry.path()),
            "`skillrules carve split SKILL_DIR` carves a skill and guards it",
        ));
    }
    let path = paths::join(TEAM_FOLDER, DEFAULT_FILE);
    // A broken baseline is replaced, but a later release's may hold data that replacing it would lose.
    if let Ok(earlier) = DataFile::read_json(root, &Source::File(path.clone())) {
        earlier.readable_version("formatVersion", VERSION)?;
    }
    let mut skills = BTreeMap::new();
    for guard in &registry.guards {
        let skill_md_bytes = Carved::read(root, &guard.skill, &settings)?.union_bytes();
        skills.insert(guard.name.clone(), RecordedSize { skill_md_bytes });
    }
    let baseline = SizeBaseline {
        path: path.clone(),
        format_version: VERSION,
        skills,
    };
    CarvedFiles::apply(&writer, vec![Change::json(path, &baseline)], false)
}
