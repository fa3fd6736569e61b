//! Every file that a client may give to a model, with its kind.

pub mod configs;
pub mod kinds;
mod samples;
mod search;

use std::collections::HashMap;
use std::iter;

use super::plugins::index::PluginIndex;
use super::{Plugin, PluginLayout, Repo};
use crate::diagnostics::Finding;
use crate::fs::{Exclusions, Root, paths};
use crate::project::TEAM_FOLDER;
use crate::syntax::{markdown, tree};

/// What lies under some paths. Every list is sorted.
pub struct Inventory {
    /// What was asked for. The root is `""`.
    pub starts: Vec<String>,
    /// Every file in and around them, of any kind.
    pub files: Vec<String>,
    pub skills: Vec<String>,
    /// The skills of which only some page was asked for.
    enclosing_skills: Vec<String>,
    /// Catalogs and sub-patterns.
    pub assets: Vec<String>,
    pub evals: Vec<String>,
    pub layout: PluginLayout,
    pub shipped: PluginIndex,
    /// For a folder that is listed, the other links to it.
    links: HashMap<String, Vec<String>>,
    /// The folders that could not be read.
    pub problems: Vec<Finding>,
    /// What the search for these files left out.
    pub exclusions: Exclusions,
}

impl Inventory {
    /// `path` itself, then each way to it through a link to a folder above it.
    pub fn aliases_of(&self, path: &str) -> impl Iterator<Item = String> {
        let linked = paths::folders_above(path).flat_map(move |folder| {
            let rest = paths::below(path, folder).unwrap_or_default();
            let links = self.links.get(folder).into_iter().flatten();
            links.map(move |link| paths::join(link, rest))
        });
        iter::once(path.to_owned()).chain(linked)
    }

    /// The first plugin that ships the skill file at `path`, by itself or through a symlink.
    pub fn plugin_of(&self, path: &str) -> Option<&Plugin> {
        self.shipped.plugins.first()?;
        self.aliases_of(path)
            .find_map(|way| self.shipped.shipping(&way))
    }

    /// The Markdown files that were asked for one by one.
    pub fn named_pages(&self) -> impl Iterator<Item = &String> {
        self.starts
            .iter()
            .filter(|start| markdown::has_extension(start) && self.has_file(start))
    }

    pub fn has_file(&self, path: &str) -> bool {
        paths::is_among(&self.files, path)
    }

    pub fn has_skill(&self, path: &str) -> bool {
        paths::is_among(&self.skills, path)
    }

    /// The files under `folder`, as paths from it.
    pub fn files_under<'s>(&'s self, folder: &'s str) -> impl Iterator<Item = &'s str> {
        let files = paths::all_below(&self.files, folder).iter();
        files.filter_map(move |path| paths::below(path, folder))
    }

    /// Whether the team's rules, schemas and templates were asked for.
    pub fn has_policy(&self) -> bool {
        let mut steps = self.starts.iter().flat_map(|start| start.split('/'));
        self.is_whole_root() || steps.any(|step| step == TEAM_FOLDER)
    }

    /// Whether `path`, or something in it, was asked for. Asking for the team's folder asks for
    /// all that its guards cover.
    pub fn touches(&self, path: &str) -> bool {
        let holds_start = |start: &String| paths::is_within(start, path);
        self.has_policy() || self.touches_file(path) || self.starts.iter().any(holds_start)
    }

    /// Whether the file at `path` was asked for, itself or with its folder.
    pub fn touches_file(&self, path: &str) -> bool {
        self.starts_holding(path).next().is_some()
    }

    /// Whether `path` is reached from a start with no link that leaves both it and the root.
    pub fn may_write(&self, root: &Root, path: &str) -> bool {
        self.starts_holding(path)
            .any(|(start, rest)| root.confine(start, rest).is_ok())
    }

    /// The part of `path` below the innermost start that holds it.
    pub fn below_start<'p>(&self, path: &'p str) -> &'p str {
        let rests = self.starts_holding(path).map(|(_, rest)| rest);
        rests.min_by_key(|rest| rest.len()).unwrap_or(path)
    }

    /// Each start that holds `path`, with the rest of the path from there.
    fn starts_holding<'p>(&self, path: &'p str) -> impl Iterator<Item = (&String, &'p str)> {
        self.starts.iter().filter_map(move |start| {
            let itself = (start == path).then_some("");
            Some((start, itself.or(paths::below(path, start))?))
        })
    }

    pub fn is_whole_root(&self) -> bool {
        self.starts.iter().any(String::is_empty)
    }
}

/// The text under `key` in the frontmatter of the file at `path`, in lower case. The YAML need not be valid.
pub fn declared(repo: &Repo<'_>, path: &str, key: &str) -> Option<String> {
    let frontmatter = repo.frontmatter(path).ok()?;
    let mut values = frontmatter.values.as_object()?.iter();
    let (_, value) = values.find(|(written, _)| written.eq_ignore_ascii_case(key))?;
    Some(tree::plain(value).to_lowercase())
}
