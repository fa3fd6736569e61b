//! Names that have gone stale: missing now, and there in the commit that wrote their line.
//!
//! "Missing" alone proves little, since most such names are examples or files yet to be made. Only a
//! link, an entry of a tree that is mostly true and a plain call of a script need no history.

mod identifiers;
pub mod names;
mod places;
mod present;
mod proof;
mod scripts;
pub mod settings;
mod trees;
mod wording;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use self::places::Places;
use self::present::Present;
use self::proof::Prover;
use super::tables::STALE;
use super::{Linter, Name, Page};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{History, git, paths, walk};
use crate::repo::{DocumentKind, DocumentKinds, InstructionReader};

/// A page, and what its names count from. Its paths count from the top of the work tree.
struct StalePage {
    real: String,
    /// The folders that its paths may count from, its own first.
    folders: Vec<String>,
}

/// A name that stands for nothing now.
pub struct Missing {
    page: Arc<StalePage>,
    name: Name,
    /// A finding with no words yet. It is placed at once, since the page's text is not kept.
    place: Finding,
    /// For a path.
    places: Option<Places>,
    /// Whether it is a finding whatever the history.
    is_plain: bool,
}

impl Missing {
    /// What a file had, if the name is not itself a file.
    fn text_sought(&self) -> Option<&str> {
        self.places.is_none().then_some(&self.name.text)
    }
}

/// The search for stale names: [`missing_in`](Self::missing_in) each page, and then [`findings`](Self::findings).
pub struct StaleSearch<'a> {
    linter: &'a Linter<'a>,
    reader: InstructionReader<'a>,
    present: Present<'a>,
    has_git: bool,
    /// Whether a skill has a missing name that only the history could have judged.
    needs_history: AtomicBool,
}

impl<'a> StaleSearch<'a> {
    pub fn new(linter: &'a Linter<'a>, documents: &DocumentKinds<'_>) -> Result<Self> {
        let repo = linter.repo;
        let search = Self {
            linter,
            reader: repo.instructions()?,
            present: Present::new(linter, STALE.read(repo.rules())?),
            has_git: repo.tree.top.checkout_top().is_some(),
            needs_history: AtomicBool::new(false),
        };
        // Pages that are read side by side would each start this walk.
        if documents.len() >= walk::WORTH_THREADS
            && documents
                .iter()
                .any(|(path, kind)| search.covers(path, *kind))
        {
            linter.work_tree_files();
        }
        Ok(search)
    }

    /// Without history, nothing is called stale in a skill, or in a page for another project's agents.
    fn covers(&self, path: &str, kind: DocumentKind<'_>) -> bool {
        self.linter.reads_history
            || (!kind.is_of_skill() && self.linter.is_about_this_project(path, kind))
    }

    pub fn missing_in(&self, page: &Page<'_>) -> Vec<Missing> {
        let missing = || match self.place(page) {
            Some(source) => self.present.missing_in(page, &Arc::new(source)),
            None => Vec::new(),
        };
        if !self.covers(page.path, page.kind) {
            return Vec::new();
        }
        if self.has_git || !page.kind.is_of_skill() {
            return missing();
        }
        if !self.needs_history.load(Ordering::Relaxed) && !missing().is_empty() {
            self.needs_history.store(true, Ordering::Relaxed);
        }
        Vec::new()
    }

    /// `None` for a page outside the work tree, or in a folder whose pages are meant to grow old.
    fn place(&self, page: &Page<'_>) -> Option<StalePage> {
        let tree = &self.linter.repo.tree;
        let frozen = &self.present.settings.frozen_folders;
        let path = tree.locate(page.path)?;
        let real = tree.top.real(&path);
        if paths::climbs(&real)
            || path
                .split('/')
                .any(|step| frozen.iter().any(|name| name == step))
        {
            return None;
        }
        let skill = match page.kind {
            DocumentKind::PageOf(skill) => tree.locate(paths::parent(skill)),
            _ => None,
        };
        let base = self
            .reader
            .classify(&path)
            .map_or_else(|| paths::parent(&path).to_owned(), |location| location.base)
            + "/";
        let folders = [paths::parent(&real).to_owned()]
            .into_iter()
            .chain(skill)
            .chain(paths::folders_above(&base).map(str::to_owned))
            .collect();
        Some(StalePage { real, folders })
    }

    /// The findings for `missing`, and for the instruction files that no client loads, which no other check reads.
    pub fn findings(&self, mut missing: Vec<Missing>) -> Vec<Finding> {
        let Linter {
            repo,
            reads_history,
            ..
        } = *self.linter;
        let top = &repo.tree.top;
        let settings = &self.present.settings;
        for location in &self.linter.instructions.misplaced {
            let path = repo.tree.shown(&location.path);
            if let Ok(document) = repo.document(&path) {
                missing.extend(self.missing_in(&Page::new(
                    &path,
                    DocumentKind::Instructions,
                    &document,
                )));
            }
        }
        let mut fates = HashMap::new();
        let mut is_complete = self.has_git;
        if reads_history && self.has_git && !missing.is_empty() {
            self.present.drop_known_identifiers(&mut missing);
            let history = History::of(top.dir(), repo.commit.as_deref());
            (fates, is_complete) = Prover {
                top,
                history,
                settings,
            }
            .fates(&missing);
        }
        let reported = missing.iter().enumerate().filter_map(|(position, name)| {
            let fate = fates.get(&position);
            (name.is_plain || fate.is_some()).then(|| wording::finding(name, fate, settings))
        });
        let mut found: Vec<Finding> = reported.collect();
        if reads_history
            && (self.needs_history.load(Ordering::Relaxed)
                || missing.iter().any(|name| !name.is_plain))
        {
            let is_shallow = self.has_git && git::is_shallow(top.dir());
            found.extend(unknown_history(self.has_git, is_shallow, is_complete));
        }
        found
    }
}

fn unknown_history(has_git: bool, is_shallow: bool, is_complete: bool) -> Option<Finding> {
    let help = match (has_git, is_shallow, is_complete) {
        (false, ..) => "this is no git work tree",
        (_, true, _) => git::FETCH_HISTORY,
        (.., false) => "git is not installed, or this clone lacks the old versions of files",
        _ => return None,
    };
    Some(
        Finding::info(
            Code::HistoryUnknown,
            "",
            "without the whole history, some names that have gone stale cannot be found",
        )
        .help(help),
    )
}
