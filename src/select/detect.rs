//! Capabilities that a project's own files show.

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::walk::Walk;
use crate::base::{paths, walk};
use crate::error::Result;
use crate::project::Project;
use crate::rules::{Citation, Facts, Row};

pub const SIGNALS: &str = "capability_signals";

/// Files are tried a batch at a time, so that a capability once found needs no more reads.
const BATCH: usize = 256;

#[derive(Serialize)]
pub struct Signal {
    pub capability: String,
    file: String,
    rule: Citation,
}

/// For each capability, by name, the shallowest file that shows it.
pub fn signals(project: &Project, patterns_dir: &str) -> Result<Vec<Signal>> {
    let skip = project.skipped_folders()?;
    let mut files = Walk { skip: &skip, ..Walk::all(project.root()) }.list("").files;
    // Guidance about a technology is not a use of it.
    files.retain(|path| patterns_dir.is_empty() || paths::below(path, patterns_dir).is_none());
    files.sort_by_key(|path| path.matches('/').count());

    let mut found: IndexMap<&str, Signal> = IndexMap::new();
    for batch in files.chunks(BATCH) {
        let matched = walk::map_all(batch, |path| {
            matching_rows(project, path, |row| !found.contains_key(row.label()))
        });
        for (path, rows) in batch.iter().zip(matched) {
            for row in rows? {
                let signal = || Signal {
                    capability: row.label().to_owned(),
                    file: path.clone(),
                    rule: project.rules().cite(SIGNALS, row),
                };
                found.entry(row.label()).or_insert_with(signal);
            }
        }
    }
    found.sort_keys();
    Ok(found.into_values().collect())
}

/// Reads the file only if a row that is still `wanted` cannot tell from its path.
fn matching_rows<'p>(
    project: &'p Project,
    path: &str,
    wanted: impl Fn(&Row) -> bool,
) -> Result<Vec<&'p Row>> {
    let facts = Facts::new().with("path", path);
    let by_path = project.rules().evaluate(&facts)?.answer(SIGNALS)?;
    match by_path.waiting().any(wanted).then(|| project.root().read(path)) {
        Some(Ok(text)) => {
            project.rules().evaluate(&facts.clone().with("content", text.content))?.rows(SIGNALS)
        }
        _ => Ok(by_path.winners.clone()),
    }
}
