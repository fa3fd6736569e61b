//! Where policy is read from: the disk, or a git revision. Paths count from the root.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::project::RULES_FILE;
use crate::files::git::{Entry, Revision};
use crate::files::root::Root;
use crate::files::text::{self, ReadError};
use crate::files::{paths, work_tree};

const POLICY_PARTS: [&str; 3] = [RULES_FILE, "schemas", "templates"];

pub struct Store<'a> {
    root: &'a Root,
    /// The folder that `extends` may not leave.
    boundary: PathBuf,
    revision: Option<&'a Revision>,
    /// Folders that git does not track at this revision, which were read from the work tree.
    pub read_from_disk: RefCell<BTreeSet<String>>,
}

pub fn holds_policy(folder: &Path) -> bool {
    POLICY_PARTS
        .iter()
        .any(|name| folder.join(name).symlink_metadata().is_ok())
}

impl<'a> Store<'a> {
    /// With no git, the boundary is the root, or the project above it whose rules are at `home`.
    pub fn on_disk(root: &'a Root, home: &str) -> Self {
        let project = root
            .dir()
            .ancestors()
            .nth(paths::depth(home))
            .unwrap_or(root.dir());
        let boundary = work_tree::top_of(project)
            .or(work_tree::top_of(root.dir()))
            .unwrap_or(project);
        Self {
            root,
            boundary: boundary.to_owned(),
            revision: None,
            read_from_disk: RefCell::default(),
        }
    }

    #[must_use]
    pub fn at(self, revision: &'a Revision) -> Self {
        Self {
            revision: Some(revision),
            ..self
        }
    }

    pub fn boundary_in_words(&self) -> &'static str {
        if work_tree::top_of(&self.boundary).is_some() {
            "the git work tree"
        } else {
            "the root"
        }
    }

    /// The absolute path, with symlinks resolved if it exists on the disk.
    fn resolved(&self, path: &str) -> PathBuf {
        let steps = path.split('/');
        let plain = steps.fold(self.root.dir().to_owned(), |reached, step| match step {
            ".." => reached
                .parent()
                .map_or_else(|| reached.clone(), Path::to_owned),
            _ => reached.join(step),
        });
        plain.canonicalize().unwrap_or(plain)
    }

    /// The same for every path to one folder.
    pub fn real_path(&self, path: &str) -> String {
        paths::between(self.root.dir(), self.resolved(path))
    }

    pub fn is_inside(&self, path: &str) -> bool {
        self.resolved(path).starts_with(&self.boundary)
    }

    /// What the revision has at `path`. `None` if the disk is to be asked.
    fn stored(&self, path: &str) -> Option<Entry> {
        match self.revision?.entry(self.root, path) {
            Entry::Untracked => None,
            entry => Some(entry),
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.stored(path).map_or_else(
            || self.root.path(path).exists(),
            |entry| !matches!(entry, Entry::Absent),
        )
    }

    pub fn holds_policy(&self, folder: &str) -> bool {
        match self.revision {
            None => holds_policy(&self.root.path(folder)),
            Some(_) => POLICY_PARTS
                .iter()
                .any(|name| self.exists(&paths::join(folder, name))),
        }
    }

    pub fn read(&self, folder: &str, name: &str) -> Result<String, ReadError> {
        match self.stored(&paths::join(folder, name)) {
            Some(Entry::File(bytes)) => {
                Ok(text::read_stream(bytes.as_slice(), &self.root.limits)?.content)
            }
            Some(_) => Err(ReadError::Missing),
            None => {
                let text = self.root.read_confined(folder, name)?;
                self.read_from_disk
                    .borrow_mut()
                    .extend(self.revision.map(|_| folder.to_owned()));
                Ok(text.content)
            }
        }
    }
}
