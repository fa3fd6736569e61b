//! The map from folders to modules. Its entries vary, so they stay as written.

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::layout::Layout;
use super::roadmap::{any_text, mentions};
use crate::files::paths;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Map {
    directory_mapping: Vec<Value>,
    pub feature_relations: Vec<Value>,
}

/// What the map ties to one task.
#[derive(Default)]
pub struct Placement<'m> {
    pub modules: IndexSet<&'m str>,
    /// From the root, as the map has them.
    pub source_paths: IndexSet<&'m str>,
    pub mapped: bool,
}

impl Map {
    /// Nothing ties a path to a task but the task's own folder, and mentions of its id.
    pub fn placement(&self, layout: &Layout<'_>, id: &str) -> Placement<'_> {
        let own: Vec<&Value> = self
            .directory_mapping
            .iter()
            .filter(|entry| any_text(entry, &|text| mentions(text, id)))
            .collect();
        let is_source = |path: &&str| {
            layout.doc_dir.is_empty()
                || paths::below(&paths::join("", path), &layout.doc_dir).is_none()
        };
        // A layer is shared by unrelated folders, so only a module leads on to others.
        let in_modules = |entry: &&Value| {
            entry["module"].is_string() && own.iter().any(|own| own["module"] == entry["module"])
        };
        let related = own
            .iter()
            .copied()
            .chain(self.directory_mapping.iter().filter(in_modules));
        Placement {
            modules: own
                .iter()
                .filter_map(|entry| entry["module"].as_str().or(entry["layer"].as_str()))
                .collect(),
            source_paths: related
                .filter_map(|entry| entry["path"].as_str())
                .filter(is_source)
                .collect(),
            mapped: !own.is_empty(),
        }
    }

    /// Mapped paths that are absent, and whose entries do not say that they are reserved.
    pub fn stale_paths(&self, layout: &Layout<'_>) -> Vec<&str> {
        let reserved = |text: &str| {
            layout
                .settings
                .markers
                .reserved
                .iter()
                .any(|word| text.to_lowercase().contains(word))
        };
        let exists = |path: &str| layout.root.holds("", path).unwrap_or(false);
        let entries = self
            .directory_mapping
            .iter()
            .filter_map(|entry| Some((entry, entry["path"].as_str()?)));
        // Of a pattern, only the folders before its first wildcard can be looked for.
        let fixed = |path: &str| {
            path.find(['*', '{', '<'])
                .map_or(path, |at| paths::parent(&path[..at]))
                .trim_start_matches('/')
                .to_owned()
        };
        entries
            .filter(|(entry, path)| {
                !exists(&fixed(path)) && !any_text(entry, &reserved) && entry["reserved"] != true
            })
            .map(|(_, path)| path)
            .collect()
    }
}
