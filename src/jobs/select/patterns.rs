//! The sub-patterns of the active catalogs, and which of them have what they depend on.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde::Deserialize;

use super::chains::Active;
use super::scoring::Score;
use crate::diagnostics::{Code, Finding};
use crate::fs::{Root, paths, walk};
use crate::repo::catalogs::catalog;
use crate::repo::{AssetStatus, CatalogLibrary, PATTERN_FILE};
use crate::syntax::{DataFile, Schema};
use crate::text::words;

#[derive(Deserialize)]
pub struct Pattern {
    #[serde(skip)]
    pub path: String,
    #[serde(skip)]
    pub name: String,
    /// Its catalog's index in the library.
    #[serde(skip)]
    pub catalog: usize,
    #[serde(default)]
    pub status: AssetStatus,
    #[serde(default, rename = "depends-on")]
    depends_on: Vec<String>,
    #[serde(default, rename = "conflict-group")]
    pub conflict_group: String,
    #[serde(rename = "conflict-severity")]
    pub conflict_severity: Option<String>,
    #[serde(skip)]
    pub score: Option<Result<Score, Box<Finding>>>,
    /// The first dependency that is not in the pack.
    #[serde(skip)]
    pub unmet: Option<String>,
}

impl Pattern {
    pub fn from_document(document: &DataFile, schema: &Schema) -> Result<Self, Finding> {
        let pattern: Self = document.typed(schema).map_err(catalog::malformed)?;
        Ok(Self {
            path: document.path.clone(),
            score: Score::of(document, schema),
            ..pattern
        })
    }

    pub fn is_included(&self) -> bool {
        self.status == AssetStatus::Active && self.unmet.is_none()
    }
}

/// The sub-patterns in the order of the active catalogs, then in the order that each catalog lists.
pub fn resolve(
    root: &Root,
    library: &CatalogLibrary,
    active: &Active,
    notes: &mut Vec<Finding>,
) -> Vec<Pattern> {
    let schema = Schema::built_in("pattern");
    let listed = active.members.keys().flat_map(|&catalog| {
        let names: IndexSet<&String> = library.catalogs[catalog].sub_patterns.iter().collect();
        names
            .into_iter()
            .enumerate()
            .map(move |(position, name)| (catalog, position, name))
    });
    let read = walk::map_all(&listed.collect::<Vec<_>>(), |&(catalog, position, name)| {
        let owner = &library.catalogs[catalog].path;
        let path = locate(root, paths::parent(owner), name)
            .map_err(|problem| skipped_note(root, owner, position, name, &problem))?;
        let document = catalog::read_asset(root, &path, &schema).map_err(|note| {
            if root.has_entry(&path) {
                note
            } else {
                skipped_note(root, owner, position, name, &format!("there is no {path}"))
            }
        })?;
        let pattern = Pattern {
            name: name.clone(),
            catalog,
            ..Pattern::from_document(&document, &schema)?
        };
        Ok((
            pattern,
            catalog::unlisted_values(&document, &schema)
                .chain(catalog::fractional_thresholds(&document))
                .collect::<Vec<_>>(),
        ))
    });
    let mut patterns = catalog::keep_valid(read, notes);
    mark_unmet(&mut patterns, library, active);
    patterns
}

/// The note for item `position` of `sub_patterns` in the catalog at `owner`.
fn skipped_note(root: &Root, owner: &str, position: usize, name: &str, problem: &str) -> Finding {
    let message = format!(
        "skipped the sub-pattern `{}`: {problem}",
        words::clipped(name, 200)
    );
    let note = Finding::warning(Code::SubPatternMissing, owner, message)
        .help("add the file, or take the name off `sub_patterns`");
    catalog::at_item(root, note, "sub_patterns", position)
}

/// The file of the sub-pattern `name` of the catalog in `folder`, or why it can have none.
pub fn locate(root: &Root, folder: &str, name: &str) -> Result<String, String> {
    let path = root
        .confine(folder, &format!("{name}/{PATTERN_FILE}"))
        .map_err(|error| error.to_string())?;
    let inside = paths::below(paths::parent(&path), folder).is_some();
    if inside {
        Ok(path)
    } else {
        Err("the name leads out of the catalog's folder".to_owned())
    }
}

/// Includes each pattern once all that it waits for is included, so order does not matter and
/// the members of a cycle are never reached.
fn mark_unmet(patterns: &mut [Pattern], library: &CatalogLibrary, active: &Active) {
    if patterns.iter().all(|pattern| pattern.depends_on.is_empty()) {
        return;
    }
    let live: Vec<usize> = (0..patterns.len())
        .filter(|&index| patterns[index].status == AssetStatus::Active)
        .collect();
    let by_key: HashMap<String, usize> = live
        .iter()
        .map(|&index| (key_of(library, &patterns[index]), index))
        .collect();

    let mut waits_for = vec![0_usize; patterns.len()];
    let mut awaited_by = vec![Vec::new(); patterns.len()];
    for &index in &live {
        for key in patterns[index]
            .depends_on
            .iter()
            .filter(|key| !is_active_catalog(library, active, key))
        {
            waits_for[index] += 1;
            if let Some(&awaited) = by_key.get(&catalog::comparable(key)) {
                awaited_by[awaited].push(index);
            }
        }
    }
    let mut ready: Vec<usize> = live
        .iter()
        .copied()
        .filter(|&index| waits_for[index] == 0)
        .collect();
    while let Some(included) = ready.pop() {
        for &waiting in &awaited_by[included] {
            waits_for[waiting] -= 1;
            if waits_for[waiting] == 0 {
                ready.push(waiting);
            }
        }
    }
    for index in live {
        let unmet = patterns[index].depends_on.iter().find(|key| {
            let awaited = by_key.get(&catalog::comparable(key));
            !is_active_catalog(library, active, key)
                && awaited.is_none_or(|&awaited| waits_for[awaited] > 0)
        });
        patterns[index].unmet = unmet.cloned();
    }
}

fn is_active_catalog(library: &CatalogLibrary, active: &Active, key: &str) -> bool {
    library
        .find(key)
        .is_some_and(|index| active.members.contains_key(&index))
}

fn key_of(library: &CatalogLibrary, pattern: &Pattern) -> String {
    let catalog_key = &library.catalogs[pattern.catalog].key;
    catalog::comparable(&format!("{catalog_key}/{}", pattern.name))
}
