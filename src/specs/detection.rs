//! Which layouts a project has, and where its top is.

use super::decisions::RecordFolder;
use super::layout::{Layout, Reader};
use crate::files::root::Root;
use crate::files::{paths, work_tree};

/// A layout in use.
pub struct Found<'l> {
    pub layout: &'l Layout,
    /// The folder that has its marker.
    pub top: Root,
}

/// The root and the folders above it, as far as the top of its checkout.
pub fn folders_to_search(root: &Root) -> Vec<Root> {
    let last = work_tree::top_of(root.dir()).or(root.sealed.then_some(root.dir()));
    let folders = root
        .dir()
        .ancestors()
        .take_while(|folder| last.is_none_or(|last| folder.starts_with(last)));
    folders.map(|folder| root.moved_to(folder)).collect()
}

/// The nearest come first. Decision records come last, since they join any other layout.
pub fn detect<'l>(
    folders: &[Root],
    layouts: &'l [Layout],
    records: &[RecordFolder],
) -> Vec<Found<'l>> {
    let mut found: Vec<Found<'l>> = Vec::new();
    for top in folders {
        for layout in layouts {
            let is_marked = layout
                .markers
                .iter()
                .any(|marker| top.holds("", marker).unwrap_or(false));
            if is_marked && found.iter().all(|known| known.layout.name != layout.name) {
                found.push(Found {
                    layout,
                    top: top.clone(),
                });
            }
        }
    }
    let of_records = layouts
        .iter()
        .find(|layout| layout.reader == Reader::Decisions);
    found.extend(
        of_records
            .zip(records.first())
            .map(|(layout, nearest)| Found {
                layout,
                top: nearest.top.clone(),
            }),
    );
    found
}

impl Found<'_> {
    /// The project's top, as a path from `root`.
    pub fn top_from(&self, root: &Root) -> String {
        paths::between(root.dir(), self.top.dir())
    }
}
