//! The git work tree that a root lies in, which for a package of a monorepo is more than the root.

use super::{Root, paths};

pub struct WorkTree {
    /// The top of the work tree, or the root itself when it is in none.
    pub top: Root,
    /// The root, as a path from the top.
    pub root: String,
}

impl WorkTree {
    pub fn around(root: &Root) -> Self {
        let top = root.work_tree_top();
        Self {
            root: top.relative(root.dir()),
            top,
        }
    }

    /// For a job that looks no higher than `top`.
    pub fn at(top: &Root) -> Self {
        Self {
            top: top.clone(),
            root: String::new(),
        }
    }

    /// A path from the root as a path from the top, unless it lies outside the work tree.
    pub fn locate(&self, from_root: &str) -> Option<String> {
        Some(paths::join(&self.root, from_root)).filter(|path| !paths::climbs(path))
    }

    /// A path from the top as users see it, which is from the root.
    pub fn shown(&self, from_top: &str) -> String {
        match paths::below(from_top, &self.root) {
            Some(rest) => rest.to_owned(),
            None => paths::between(&self.root, from_top),
        }
    }

    /// Whether `folder` is the root or lies above it.
    pub fn encloses_root(&self, folder: &str) -> bool {
        paths::is_within(&self.root, folder)
    }
}
