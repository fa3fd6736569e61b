//! Which layouts a project has, and where its top is.

use std::env;

use indexmap::IndexSet;

use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{Access, Glob, ReadError, Root, Walk, glob, paths};
use crate::repo::{Layout, LayoutReader, RecordFolder};
use crate::syntax::DataFile;

/// A layout in use.
pub struct LayoutInUse<'l> {
    pub layout: &'l Layout,
    /// The folder that has its marker.
    pub top: Root,
}

/// The root and the folders above it, as far as the top of its checkout.
pub fn folders_to_search(root: &Root) -> Vec<Root> {
    let last = root.checkout_top().or(root.sealed.then_some(root.dir()));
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
) -> Vec<LayoutInUse<'l>> {
    let mut found: Vec<LayoutInUse<'l>> = Vec::new();
    for top in folders {
        for layout in layouts {
            let is_marked = layout
                .markers
                .iter()
                .any(|marker| top.holds("", marker).unwrap_or(false));
            if is_marked && found.iter().all(|known| known.layout.name != layout.name) {
                found.push(LayoutInUse {
                    layout,
                    top: top.clone(),
                });
            }
        }
    }
    let of_records = layouts
        .iter()
        .find(|layout| layout.reader == LayoutReader::Decisions);
    found.extend(
        of_records
            .zip(records.first())
            .map(|(layout, nearest)| LayoutInUse {
                layout,
                top: nearest.top.clone(),
            }),
    );
    found
}

/// The project that a layout's variable names, such as a member of a monorepo. It counts from `root`.
pub fn named_project(root: &Root, layouts: &[Layout]) -> Result<Option<Root>> {
    let mut set = layouts.iter().filter_map(|layout| {
        let variable = layout.project_variable.as_ref()?;
        Some((
            layout,
            variable,
            env::var(variable)
                .ok()
                .filter(|value| !value.trim().is_empty())?,
        ))
    });
    let Some((layout, variable, value)) = set.next() else {
        return Ok(None);
    };
    // A relative path is set for the top of the repository, and the root may be further down.
    let folders = folders_to_search(root).into_iter().filter_map(|start| {
        root.canonical(&root.argument(&start.path(&value).to_string_lossy()).ok()?)
    });
    let repo = folders
        .map(|dir| root.moved_to(&dir))
        .find(|top| layout.markers.iter().any(|marker| top.exists(marker)));
    repo.map(Some).ok_or_else(|| {
        let message = format!(
            "{variable} names {value}, which is no project of {}",
            layout.name
        );
        Error::request(message, "correct the variable, or unset it")
    })
}

impl LayoutInUse<'_> {
    /// The project's top, as a path from `root`.
    pub fn top_from(&self, root: &Root) -> String {
        paths::between(root.dir(), self.top.dir())
    }

    /// The text of one of the tool's files, if it is there. Its values are quoted, so a link to a private file is refused.
    pub fn optional_text(&self, path: &str) -> Result<Option<String>, Finding> {
        let read = self
            .top
            .read_confined("", path)
            .and_then(|text| self.top.require(path, Access::ByName).map(|()| text));
        match read {
            Err(ReadError::Missing) => Ok(None),
            Err(error) => Err(error.finding(path)),
            Ok(text) => Ok(Some(text.content)),
        }
    }

    pub fn yaml(&self, path: &str) -> Result<Option<DataFile>, Finding> {
        self.optional_text(path)?
            .map(|text| DataFile::yaml(path, text, &self.top.limits))
            .transpose()
    }

    /// The documents of the whole project that are of this `kind`.
    pub fn project_files(&self, kind: &str) -> Vec<String> {
        self.layout
            .project_documents
            .get(kind)
            .map(|globs| self.files_matching("", globs))
            .unwrap_or_default()
    }

    /// The files that `globs` match from `base`, in the order of the globs. Hidden files and backups are passed over.
    pub fn files_matching(&self, base: &str, globs: &[String]) -> Vec<String> {
        let mut found = IndexSet::new();
        for written in globs {
            let Some(folder) = glob::literal_folder(written) else {
                let path = paths::join(base, written);
                found
                    .extend((self.top.has_entry(&path) && !self.top.is_dir(&path)).then_some(path));
                continue;
            };
            let Ok(start) = self.top.confine(base, folder) else {
                continue;
            };
            let walk = Walk {
                keep: &|name| !name.starts_with('.') && !name.ends_with('~'),
                max_depth: if written.contains("**") {
                    usize::MAX
                } else {
                    paths::depth(written) - paths::depth(folder)
                },
                ..Walk::all(&self.top)
            };
            let glob = Glob::any_of(std::slice::from_ref(written), &self.top.limits);
            let files = walk.list(&start).files.into_iter();
            found.extend(
                files.filter(|path| {
                    paths::below(path, base).is_some_and(|rest| glob.is_match(rest))
                }),
            );
        }
        found.into_iter().collect()
    }
}
