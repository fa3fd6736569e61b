//! [`Files`], the only way in which a job reads a repository.

use std::io;
use std::path::{Path, PathBuf};

use super::ReadError;

/// A tree of files: the disk, a git commit, or changes in memory laid over either.
///
/// Every path is absolute, and no folder on the way to it is a symlink. [`Root`](super::root::Root)
/// follows symlinks, in the same way for every implementation.
pub trait Files: Send + Sync {
    /// What is at `path`. A symlink is not followed.
    fn kind(&self, path: &Path) -> io::Result<EntryKind>;

    /// The entries of a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>>;

    /// The first `most` bytes of a regular file. One of more than `limit` bytes is refused unread.
    fn read(&self, path: &Path, most: usize, limit: usize) -> Result<Vec<u8>, ReadError>;

    /// The target of a symlink, as it is written.
    fn link_target(&self, link: &Path) -> io::Result<PathBuf>;

    /// Whether a folder may have entries that [`list`](Self::list) does not give.
    fn hides_entries(&self) -> bool {
        false
    }

    /// True if `path` is known to be in git without asking the index, as the files of a commit are.
    fn is_committed(&self, _path: &Path) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device.
    Special,
}

#[derive(Clone, Debug)]
pub struct FolderEntry {
    pub name: String,
    pub kind: EntryKind,
}
