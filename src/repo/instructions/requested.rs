//! The paths that a request is about.

use crate::fs::{WorkTree, paths};

/// Paths count from the top of the work tree.
#[derive(Default)]
pub struct RequestedPaths {
    /// The paths as the caller gave them, from the root.
    pub typed: Vec<String>,
    /// The files that were named, which need not exist.
    pub named_files: Vec<String>,
    pub folders: Vec<String>,
    /// Those files and the files under those folders, sorted.
    pub files: Vec<String>,
}

impl RequestedPaths {
    pub fn of_files(mut files: Vec<String>) -> Self {
        files.sort_unstable();
        files.dedup();
        Self {
            files,
            ..Self::default()
        }
    }

    /// The folders whose instruction files may govern these paths, outermost first.
    pub fn governing_folders<'s>(&'s self, tree: &'s WorkTree) -> Vec<&'s str> {
        let mut innermost: Vec<&str> = self.files.iter().map(|file| paths::parent(file)).collect();
        innermost.dedup();
        innermost.extend(self.folders.iter().map(String::as_str));
        if innermost.is_empty() {
            innermost.push(&tree.root);
        }
        let mut folders: Vec<&str> = innermost
            .iter()
            .flat_map(|folder| paths::folders_above(folder).chain([*folder]))
            .collect();
        folders.sort_unstable();
        folders.dedup();
        folders.sort_by_cached_key(|folder| paths::depth(folder));
        folders
    }
}
