//! The files that detection reads for some paths: those of the enclosing packages, and never a sibling's.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::fs::{Exclusions, Root, Walk, paths};
use crate::repo::Manifests;

/// Files that count, and the folder that they were looked for in.
pub struct SearchedFolder {
    pub folder: String,
    pub files: Vec<String>,
}

pub struct Packages<'a> {
    top: &'a Root,
    manifests: &'a Manifests,
    exclusions: &'a Exclusions,
    /// The manifests directly in each folder that was asked about.
    found: HashMap<String, Vec<String>>,
}

impl<'a> Packages<'a> {
    pub fn new(top: &'a Root, manifests: &'a Manifests, exclusions: &'a Exclusions) -> Self {
        Self {
            top,
            manifests,
            exclusions,
            found: HashMap::new(),
        }
    }

    /// All that is under `folder`.
    pub fn whole(&self, folder: &str) -> SearchedFolder {
        SearchedFolder {
            folder: folder.to_owned(),
            files: Walk::without(self.top, self.exclusions).list(folder).files,
        }
    }

    /// The areas for some `files` and `folders`, with what their workspaces declare for all.
    pub fn around(&mut self, files: &[String], folders: &[String]) -> Vec<SearchedFolder> {
        let mut nearest: BTreeSet<String> = files.iter().map(|file| self.nearest(file)).collect();
        let mut areas: Vec<SearchedFolder> =
            folders.iter().map(|folder| self.whole(folder)).collect();
        for area in &areas {
            // A folder that mostly holds packages is not part of the package above it.
            if self.own_files(area).len() * 2 >= area.files.len() {
                nearest.insert(self.nearest(&format!("{}/", area.folder)));
            }
        }
        for folder in nearest
            .into_iter()
            .filter(|folder| !folders.contains(folder))
        {
            areas.push(SearchedFolder {
                files: self.own_files(&self.whole(&folder)),
                folder,
            });
        }
        let inherited: Vec<SearchedFolder> =
            areas.iter().flat_map(|area| self.inherited(area)).collect();
        areas.extend(inherited);
        areas
    }

    fn manifests_in(&mut self, folder: &str) -> &[String] {
        let top = self.top;
        let manifests = self.manifests;
        let exclusions = self.exclusions;
        self.found.entry(folder.to_owned()).or_insert_with(|| {
            let keep = &|name: &str| manifests.kind_of(name).is_some();
            Walk {
                max_depth: 1,
                keep,
                ..Walk::without(top, exclusions)
            }
            .list(folder)
            .files
        })
    }

    /// The folder of the package that holds `path`, or the top if none does.
    fn nearest(&mut self, path: &str) -> String {
        let manifests = self.manifests;
        let mut above = paths::folders_above(path);
        let package = above.find(|folder| {
            self.manifests_in(folder)
                .iter()
                .any(|manifest| marks_package(manifests, manifest))
        });
        package.unwrap_or_default().to_owned()
    }

    /// The files of `area` that are in no package below it.
    fn own_files(&self, area: &SearchedFolder) -> Vec<String> {
        let marks = area
            .files
            .iter()
            .filter(|path| marks_package(self.manifests, path));
        let inner: HashSet<&str> = marks
            .map(|path| paths::parent(path))
            .filter(|folder| *folder != area.folder)
            .collect();
        let outer = area
            .files
            .iter()
            .filter(|path| !paths::folders_above(path).any(|folder| inner.contains(folder)));
        outer.cloned().collect()
    }

    /// The manifests above `area` that declare dependencies for its kinds of package.
    fn inherited(&mut self, area: &SearchedFolder) -> Vec<SearchedFolder> {
        let top = self.top;
        let manifests = self.manifests;
        let kinds = area.files.iter().filter_map(|path| manifests.kind_of(path));
        let kinds: Vec<&str> = kinds.map(|kind| kind.name.as_str()).collect();
        let above = paths::folders_above(&area.folder).filter(|_| !area.folder.is_empty());
        let areas = above.map(|folder| {
            let mut files = self.manifests_in(folder).to_vec();
            files.retain(|path| {
                manifests
                    .kind_of(path)
                    .is_some_and(|kind| kind.governs(top, path, &kinds))
            });
            SearchedFolder {
                folder: folder.to_owned(),
                files,
            }
        });
        areas.collect()
    }
}

fn marks_package(manifests: &Manifests, path: &str) -> bool {
    manifests.kind_of(path).is_some_and(|kind| kind.package)
}
