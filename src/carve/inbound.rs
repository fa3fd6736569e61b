//! Links from a skill's other files to headings that `split` moves and `join` brings back.

use super::SECTIONS;
use super::carved::Page;
use super::links::{self, Anchors};
use crate::files::paths;
use crate::files::root::Root;
use crate::files::walk::Walk;
use crate::files::write::Change;
use crate::skills::SKILL_FILE;

/// `../SKILL.md#setup` becomes `../sections/setup.md#setup`.
pub fn to_sections(root: &Root, folder: &str, anchors: &Anchors) -> Vec<Change> {
    relink(root, folder, |target, anchor| {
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
pub fn to_whole(root: &Root, folder: &str, anchors: &Anchors) -> Vec<Change> {
    relink(root, folder, |target, anchor| {
        let file = if target == SKILL_FILE { "" } else { target };
        Some(format!(
            "{SKILL_FILE}{}",
            anchors.inward(&format!("{file}#{anchor}"), None)?
        ))
    })
}

/// `change` is given each link's file, counted from the skill's folder, and its anchor. What it
/// returns takes their place, and the way to that folder stays as it was written.
fn relink(root: &Root, folder: &str, change: impl Fn(&str, &str) -> Option<String>) -> Vec<Change> {
    let listing = Walk {
        keep: &|name| name.ends_with(".md"),
        ..Walk::all(root)
    }
    .list(folder);
    let files = listing
        .files
        .iter()
        .filter_map(|path| paths::below(path, folder));
    let others = files.filter(|file| *file != SKILL_FILE && paths::below(file, SECTIONS).is_none());
    // A symlink's target is some other file: a file that skills share, or SKILL.md itself.
    let real_folder = root.path(folder).canonicalize().unwrap_or_default();
    others
        .filter(|file| {
            real_folder
                .join(file)
                .canonicalize()
                .is_ok_and(|real| real == real_folder.join(file))
        })
        .filter_map(|file| relink_file(root, folder, file, &change))
        .collect()
}

fn relink_file(
    root: &Root,
    folder: &str,
    file: &str,
    change: impl Fn(&str, &str) -> Option<String>,
) -> Option<Change> {
    let page = Page::read(root, folder, file)
        .ok()
        .filter(|page| page.text.is_utf8())?;
    let content = links::rewrite(page.content(), |destination| {
        let (written, anchor) = destination
            .split_once('#')
            .filter(|(file, _)| !file.is_empty())?;
        let target = paths::join(paths::parent(file), written);
        Some(format!(
            "{}{}",
            written.strip_suffix(&target)?,
            change(&target, anchor)?
        ))
    });
    (content != page.content()).then(|| Change::write(&page.path, page.text.saved_with(&content)))
}
