//! The map from folders to modules. Its entries vary, so they stay as written.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::layout::DocumentLayout;
use super::roadmap::{any_text, mentions};
use crate::fs::paths;
use crate::syntax::lenient;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Map {
    directory_mapping: Vec<Value>,
    pub feature_relations: Vec<Value>,
}

/// What the map ties to one task.
#[derive(Default)]
pub struct MappedTask<'m> {
    pub modules: IndexSet<&'m str>,
    /// Relative to the root, as the map writes them.
    pub source_paths: IndexSet<&'m str>,
    pub mapped: bool,
}

impl Map {
    /// Nothing ties a path to a task but the task's own folder, and mentions of its id.
    pub fn placement(&self, layout: &DocumentLayout<'_>, id: &str) -> MappedTask<'_> {
        let of_task: Vec<&Value> = self
            .directory_mapping
            .iter()
            .filter(|entry| any_text(entry, &|text| mentions(text, id)))
            .collect();
        // Unrelated folders share a layer, so only a shared module makes another entry related.
        let in_modules = self.directory_mapping.iter().filter(|entry| {
            of_task.iter().any(|tied| {
                tied["module"]
                    .as_str()
                    .zip(entry["module"].as_str())
                    .is_some_and(|(a, b)| lenient::same_name(a, b))
            })
        });
        let related = of_task.iter().copied().chain(in_modules);
        MappedTask {
            modules: of_task
                .iter()
                .filter_map(|entry| entry["module"].as_str().or(entry["layer"].as_str()))
                .collect(),
            source_paths: related
                .filter_map(|entry| entry["path"].as_str())
                .filter(|path| is_source(layout, path))
                .collect(),
            mapped: !of_task.is_empty(),
        }
    }

    /// Mapped paths that are absent, and whose entries do not say that they are reserved.
    pub fn stale_paths(&self, layout: &DocumentLayout<'_>) -> Vec<&str> {
        let entries = self
            .directory_mapping
            .iter()
            .filter_map(|entry| Some((entry, entry["path"].as_str()?)));
        entries
            .filter(|(entry, path)| !exists(layout, path) && !is_reserved(layout, entry))
            .map(|(_, path)| path)
            .collect()
    }
}

fn is_source(layout: &DocumentLayout<'_>, path: &str) -> bool {
    layout.doc_dir.is_empty() || paths::below(&paths::join("", path), &layout.doc_dir).is_none()
}

/// For a glob, only the folders before the first wildcard can be looked for.
fn exists(layout: &DocumentLayout<'_>, path: &str) -> bool {
    let literal = path
        .find(['*', '{', '<'])
        .map_or(path, |at| paths::parent(&path[..at]));
    layout
        .root
        .holds("", literal.trim_start_matches('/'))
        .unwrap_or(false)
}

fn is_reserved(layout: &DocumentLayout<'_>, entry: &Value) -> bool {
    let markers = &layout.settings.markers.reserved;
    entry["reserved"] == true
        || any_text(entry, &|text| {
            markers
                .iter()
                .any(|word| text.to_lowercase().contains(word))
        })
}
