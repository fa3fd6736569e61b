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

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use self::places::Places;
use self::present::Present;
use self::proof::Prover;
use super::tables::STALE;
use super::{Linter, Name};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{History, git, paths, walk};
use crate::repo::DocumentKind;
use crate::syntax::Document;

/// A page, and what its names count from. Its paths count from the top of the work tree.
struct StalePage {
    /// From the root.
    shown: String,
    real: String,
    document: Arc<Document>,
    /// The folders that its paths may count from, its own first.
    folders: Vec<String>,
}

/// A name that stands for nothing now.
struct Missing<'s> {
    page: &'s StalePage,
    name: Name,
    line: u32,
    /// For a path.
    places: Option<Places>,
    /// Whether it is a finding whatever the history.
    is_plain: bool,
}

impl Missing<'_> {
    /// What a file had, if the name is not itself a file.
    fn text_sought(&self) -> Option<&str> {
        self.places.is_none().then_some(&self.name.text)
    }
}

pub fn check<'d>(
    linter: &Linter<'_>,
    documents: &BTreeMap<String, DocumentKind<'d>>,
) -> Result<Vec<Finding>> {
    let (repo, settings) = (linter.repo, &STALE.read(linter.repo.rules())?);
    let reader = repo.instructions()?;
    let misplaced = linter
        .instructions
        .misplaced
        .iter()
        .map(|location| (repo.tree.shown(&location.path), DocumentKind::Instructions));
    let top = &repo.tree.top;
    let has_git = top.checkout_top().is_some();
    let has_history = linter.reads_history && has_git;
    // Nothing in a skill is called stale without history.
    let (of_skills, others): (Vec<_>, Vec<_>) = documents
        .iter()
        .map(|(path, kind)| (path.clone(), *kind))
        .chain(misplaced)
        .partition(|(_, kind)| {
            !has_history && matches!(kind, DocumentKind::Skill | DocumentKind::PageOf(_))
        });
    let open = |(shown, kind): (String, DocumentKind<'d>)| {
        let path = repo.tree.locate(&shown).filter(|path| {
            !path
                .split('/')
                .any(|step| settings.frozen_folders.iter().any(|name| name == step))
        })?;
        let real = Some(repo.tree.top.real(&path)).filter(|real| !paths::climbs(real))?;
        let skill = if let DocumentKind::PageOf(skill) = kind {
            repo.tree.locate(paths::parent(skill))
        } else {
            None
        };
        let base = reader
            .classify(&path)
            .map_or_else(|| paths::parent(&path).to_owned(), |location| location.base)
            + "/";
        let folders = [paths::parent(&real).to_owned()]
            .into_iter()
            .chain(skill)
            .chain(paths::folders_above(&base).map(str::to_owned))
            .collect();
        Some((
            StalePage {
                document: repo.document(&shown).ok()?,
                shown,
                real,
                folders,
            },
            kind,
        ))
    };
    let others = others
        .into_iter()
        .filter(|(path, kind)| linter.reads_history || linter.is_about_this_project(path, *kind));
    let pages: Vec<_> = others.filter_map(open).collect();
    let present = Present::new(linter, settings);
    // Pages that are read side by side would each start this walk.
    if pages.len() >= walk::WORTH_THREADS {
        linter.work_tree_files();
    }
    let mut missing: Vec<Missing<'_>> =
        walk::map_all(&pages, |(source, kind)| present.missing_in(source, *kind))
            .into_iter()
            .flatten()
            .collect();

    let (mut fates, mut is_complete) = (HashMap::new(), has_git);
    if has_history && !missing.is_empty() {
        present.drop_known_identifiers(&mut missing);
        (fates, is_complete) = Prover {
            top,
            history: History::of(top.dir(), repo.commit.as_deref()),
            settings,
        }
        .fates(&missing);
    }
    let reported = missing
        .iter()
        .enumerate()
        .filter(|(position, name)| name.is_plain || fates.contains_key(position));
    let mut found: Vec<Finding> = reported
        .map(|(position, name)| wording::finding(name, fates.get(&position), settings))
        .collect();
    let skills_lack_names = || {
        of_skills
            .into_iter()
            .filter_map(open)
            .any(|(source, kind)| !present.missing_in(&source, kind).is_empty())
    };
    if linter.reads_history && (missing.iter().any(|name| !name.is_plain) || skills_lack_names()) {
        found.extend(unknown_history(
            has_git,
            has_git && git::is_shallow(top.dir()),
            is_complete,
        ));
    }
    Ok(found)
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
