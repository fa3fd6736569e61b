//! The index of outside references.

use serde::Deserialize;

use super::layout::{DocumentLayout, REFS_INDEX};
use crate::fs::paths;
use crate::text::words;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RefIndex {
    pub refs: Vec<Ref>,
}

#[derive(Deserialize)]
pub struct Ref {
    pub id: String,
    #[serde(default)]
    tags: Vec<String>,
    format: Option<String>,
    file: Option<String>,
}

impl RefIndex {
    pub fn find(&self, id: &str) -> Option<&Ref> {
        self.refs
            .iter()
            .find(|entry| entry.id.eq_ignore_ascii_case(id))
    }

    /// The refs with a tag that occurs, as whole words, in one of `topics`.
    pub fn tagged<'i>(&'i self, topics: &[&str]) -> impl Iterator<Item = &'i Ref> {
        let topics: Vec<String> = topics.iter().map(|topic| words::folded(topic)).collect();
        self.refs.iter().filter(move |entry| {
            entry
                .tags
                .iter()
                .map(|tag| words::folded(tag))
                .any(|tag| topics.iter().any(|topic| words::has_phrase(topic, &tag)))
        })
    }
}

impl Ref {
    /// The path of the ref's file, or else the path where that file should be.
    pub fn path(&self, layout: &DocumentLayout<'_>) -> String {
        let folder = paths::parent(layout.file(REFS_INDEX));
        let by_id = format!("{}.{}", self.id, self.format.as_deref().unwrap_or("md"));
        let named = self
            .file
            .iter()
            .filter(|file| !paths::is_absolute(file))
            .map(|file| paths::below(file, folder).unwrap_or(file));
        let candidates: Vec<String> = named
            .chain([by_id.as_str()])
            .map(|file| paths::join(folder, file))
            .collect();
        candidates
            .iter()
            .find(|path| layout.is_file(path))
            .unwrap_or(&candidates[0])
            .clone()
    }
}
