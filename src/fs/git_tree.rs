//! The files of a git commit, read with no checkout: one `ls-tree -r`, and one `cat-file --batch`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::git::Blobs;
use super::{EntryKind, Files, FolderEntry, GIT_ENTRY, ReadError, Root, git, paths};
use crate::diagnostics::Result;

/// What git cannot have a version of is read from the work tree: what lies outside it, what git
/// ignores, and a submodule whose commit is not here.
pub struct GitTree {
    work_tree: Root,
    /// By path from the top, which is itself `""`.
    nodes: BTreeMap<String, GitNode>,
    blobs: Mutex<Blobs>,
    read_from_work_tree: Mutex<BTreeSet<PathBuf>>,
}

enum GitNode {
    Folder(Vec<FolderEntry>),
    File(String),
    Link(String),
    Submodule(String, OnceLock<Option<Box<GitTree>>>),
}

/// Who can answer for a path.
enum Holder<'t> {
    Commit(&'t GitTree, &'t GitNode),
    WorkTree,
    Nobody,
}

impl GitTree {
    /// `work_tree` is the top of the checkout that has `commit`.
    pub fn open(work_tree: Root, commit: &str) -> Result<Self> {
        let mut nodes = BTreeMap::from([(String::new(), GitNode::Folder(Vec::new()))]);
        // A folder is listed before what it holds.
        for line in git::records(work_tree.dir(), &["ls-tree", "-r", "-t", "-z", commit])? {
            let Some((fields, path)) = line.split_once('\t') else {
                continue;
            };
            let id = fields.rsplit(' ').next().unwrap_or_default().to_owned();
            let node = match fields.split(' ').next() {
                Some(git::FOLDER_MODE) => GitNode::Folder(Vec::new()),
                Some(git::SYMLINK_MODE) => GitNode::Link(id),
                Some(git::SUBMODULE_MODE) => GitNode::Submodule(id, OnceLock::new()),
                _ => GitNode::File(id),
            };
            if let Some(GitNode::Folder(entries)) = nodes.get_mut(paths::parent(path)) {
                entries.push(FolderEntry {
                    name: paths::file_name(path).to_owned(),
                    kind: node.kind(),
                });
            }
            nodes.insert(path.to_owned(), node);
        }
        Ok(Self {
            blobs: Mutex::new(Blobs::open(work_tree.dir())?),
            work_tree,
            nodes,
            read_from_work_tree: Mutex::default(),
        })
    }

    /// The files read so far of which the commit has no version.
    pub fn read_from_work_tree(&self) -> BTreeSet<PathBuf> {
        self.read_from_work_tree
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    fn holder(&self, absolute: &Path) -> Holder<'_> {
        let path = self.work_tree.relative(absolute);
        if paths::climbs(&path) || paths::is_within(&path, GIT_ENTRY) {
            return Holder::WorkTree;
        }
        let mut nearest = [path.as_str()]
            .into_iter()
            .chain(paths::folders_above(&path));
        match nearest.find_map(|known| self.nodes.get_key_value(known)) {
            Some((folder, GitNode::Submodule(commit, tree))) => {
                let top = self.work_tree.moved_to(&self.work_tree.path(folder));
                let is_cloned = top.has_entry(GIT_ENTRY);
                let tree = tree.get_or_init(|| {
                    is_cloned
                        .then(|| Self::open(top, commit).ok())
                        .flatten()
                        .map(Box::new)
                });
                tree.as_ref()
                    .map_or(Holder::WorkTree, |tree| tree.holder(absolute))
            }
            Some((known, node)) if *known == path => Holder::Commit(self, node),
            _ if self.work_tree.is_ignored_by_repository(&path) => Holder::WorkTree,
            _ => Holder::Nobody,
        }
    }

    fn blob(&self, id: &str, most: usize, limit: usize) -> Result<Vec<u8>, ReadError> {
        self.blobs
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .read(id, most, limit)
    }
}

impl GitNode {
    fn kind(&self) -> EntryKind {
        match self {
            Self::Folder(_) | Self::Submodule(..) => EntryKind::Folder,
            Self::File(_) => EntryKind::File,
            Self::Link(_) => EntryKind::Link,
        }
    }
}

impl Files for GitTree {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        match self.holder(path) {
            Holder::Commit(_, node) => Ok(node.kind()),
            Holder::WorkTree => self.work_tree.files().kind(path),
            Holder::Nobody => Err(ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        match self.holder(folder) {
            Holder::Commit(tree, GitNode::Folder(entries)) => {
                let mut entries = entries.clone();
                // A walk knows a checkout by this entry.
                if folder == tree.work_tree.dir() {
                    entries.push(FolderEntry {
                        name: GIT_ENTRY.to_owned(),
                        kind: self.kind(&folder.join(GIT_ENTRY))?,
                    });
                }
                Ok(entries)
            }
            Holder::WorkTree => self.work_tree.files().list(folder),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }

    fn read(&self, path: &Path, most: usize, limit: usize) -> Result<Vec<u8>, ReadError> {
        match self.holder(path) {
            Holder::Commit(tree, GitNode::File(id)) => tree.blob(id, most, limit),
            Holder::WorkTree => {
                let mut noted = self
                    .read_from_work_tree
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner);
                noted.insert(path.to_owned());
                self.work_tree.files().read(path, most, limit)
            }
            _ => Err(ReadError::Missing),
        }
    }

    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        const LONGEST_TARGET: usize = 4096;
        match self.holder(link) {
            Holder::Commit(tree, GitNode::Link(id)) => {
                let target = tree
                    .blob(id, LONGEST_TARGET, LONGEST_TARGET)
                    .map_err(io::Error::other)?;
                Ok(String::from_utf8_lossy(&target).into_owned().into())
            }
            Holder::WorkTree => self.work_tree.files().link_target(link),
            _ => Err(ErrorKind::InvalidInput.into()),
        }
    }

    /// What git ignores is read from the work tree, and is in no listing of the commit.
    fn hides_entries(&self) -> bool {
        true
    }

    fn is_committed(&self, path: &Path) -> bool {
        matches!(self.holder(path), Holder::Commit(..))
    }
}
