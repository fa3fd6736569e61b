//! Links from a skill's other files, and from the rest of the project, to headings
//! that `split` moves and `join` brings back.

use std::collections::BTreeSet;

use super::carved::CarvedPage;
use super::links::Anchors;
use super::{SECTIONS, links};
use crate::diagnostics::Result;
use crate::fs::{Change, Root, Walk, paths};
use crate::repo::{Repo, SKILL_FILE};

/// `../SKILL.md#setup` becomes `../sections/setup.md#setup`.
pub fn to_sections(repo: &Repo<'_>, folder: &str, anchors: &Anchors) -> Result<Vec<Change>> {
    relink(repo, folder, |target, anchor| {
        let moved = anchors
            .outward(&format!("#{anchor}"), None)
            .filter(|_| target == SKILL_FILE)?;
        Some(if moved.starts_with('#') {
            format!("{SKILL_FILE}{moved}")
        } else {
            moved
        })
    })
}

/// The reverse of [`to_sections`].
pub fn to_whole(repo: &Repo<'_>, folder: &str, anchors: &Anchors) -> Result<Vec<Change>> {
    relink(repo, folder, |target, anchor| {
        let file = if target == SKILL_FILE { "" } else { target };
        Some(format!(
            "{SKILL_FILE}{}",
            anchors.inward(&format!("{file}#{anchor}"), None)?
        ))
    })
}

/// `change` is given each link's file, counted from the skill's folder, and its anchor. What it
/// returns takes their place, and the way to that folder stays as it was written.
fn relink(
    repo: &Repo<'_>,
    folder: &str,
    change: impl Fn(&str, &str) -> Option<String>,
) -> Result<Vec<Change>> {
    let root = repo.root();
    // Installed skills are often ignored by git, and their links matter all the same.
    let tracked = repo.exclusions.clone();
    let installed = repo.exclusions.clone().without_git();
    let walks = [
        (Walk::all(root), folder),
        (Walk::without(root, &installed), paths::parent(folder)),
        (Walk::without(root, &tracked), ""),
    ];
    let mut files = BTreeSet::new();
    for (walk, start) in walks {
        files.extend(
            Walk {
                keep: &|name| name.ends_with(".md"),
                ..walk
            }
            .list(start)
            .files,
        );
    }
    Ok(files
        .iter()
        .filter(|path| may_rewrite(root, folder, path))
        .filter_map(|path| relink_file(root, folder, path, &change))
        .collect())
}

/// The skeleton and its sections are rewritten by the cut itself. A symlink's target is some other
/// file: a file that skills share, or SKILL.md itself.
fn may_rewrite(root: &Root, folder: &str, path: &str) -> bool {
    let (base, file) = match paths::below(path, folder) {
        Some(file) if file == SKILL_FILE || paths::is_within(file, SECTIONS) => return false,
        Some(file) => (folder, file),
        None => ("", path),
    };
    root.canonical(path) == root.canonical(base).map(|base| base.join(file))
}

fn relink_file(
    root: &Root,
    folder: &str,
    path: &str,
    change: impl Fn(&str, &str) -> Option<String>,
) -> Option<Change> {
    let (base, file) = paths::below(path, folder).map_or(("", path), |file| (folder, file));
    let page = CarvedPage::read(root, base, file)
        .ok()
        .filter(|page| page.text.is_utf8() && page.content().contains(".md#"))?;
    let content = links::rewrite(page.content(), |destination| {
        let (written, anchor) = destination
            .split_once('#')
            .filter(|(file, _)| !file.is_empty())?;
        let from_root = paths::join(paths::parent(path), written);
        let target = paths::below(&from_root, folder)?;
        Some(format!(
            "{}{}",
            written.strip_suffix(target)?,
            change(target, anchor)?
        ))
    });
    (content != page.content()).then(|| Change::write(&page.path, page.text.saved_with(&content)))
}
