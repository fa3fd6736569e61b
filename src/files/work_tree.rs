//! The git work tree that a root lies in, which for a package of a monorepo is more than the root.

use std::path::Path;

use super::paths;
use super::root::Root;

/// The entry that marks the top of a checkout: a folder in a clone, a file in a worktree or submodule.
pub const GIT_ENTRY: &str = ".git";

pub struct WorkTree {
    /// The top of the work tree, or the root itself when it is in none.
    pub top: Root,
    /// The root, as a path from the top.
    pub root: String,
}

/// The nearest folder at or above `dir` that is the top of a checkout.
pub fn top_of(dir: &Path) -> Option<&Path> {
    dir.ancestors()
        .find(|folder| folder.join(GIT_ENTRY).symlink_metadata().is_ok())
}

impl WorkTree {
    pub fn around(root: &Root) -> Self {
        let top = top_of(root.dir()).unwrap_or(root.dir());
        Self {
            root: paths::between(top, root.dir()),
            top: root.moved_to(top),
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

/// The branch that is checked out around `root`, read without starting git.
pub fn branch(root: &Root) -> Option<String> {
    let top = root.moved_to(top_of(root.dir())?);
    // In a worktree or submodule the entry is a file that names the real folder.
    let pointer = top.read(GIT_ENTRY).ok();
    let named = pointer
        .as_ref()
        .and_then(|text| text.content.trim().strip_prefix("gitdir: "));
    let head = top
        .read(&format!("{}/HEAD", named.unwrap_or(GIT_ENTRY)))
        .ok()?;
    Some(
        head.content
            .trim()
            .strip_prefix("ref: refs/heads/")?
            .to_owned(),
    )
}
