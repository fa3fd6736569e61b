//! What a run has learnt of its [`Files`], so that it asks each question once.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::checkout::Checkouts;
use super::{EntryKind, Files, FolderEntry, Memo, ReadError};

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;
/// Once this many bytes of files are kept, further files are read each time that they are wanted.
const MOST_KEPT_BYTES: usize = 64 << 20;

/// In a folder with more entries than this, a system call is quicker than comparing a name with each.
const MOST_SCANNED: usize = 200;

pub type FolderEntries = Arc<[FolderEntry]>;
/// An `Arc<[u8]>` would take a copy of every file that is read.
pub type FileBytes = Arc<Vec<u8>>;

/// The keys are real paths. They are `OsString`s because hashing a `Path` parses it.
pub struct Cache {
    pub files: Arc<dyn Files>,
    pub checkouts: Checkouts,
    kinds: Memo<OsString, Result<EntryKind, ErrorKind>>,
    listings: Memo<OsString, Result<FolderEntries, ErrorKind>>,
    contents: Memo<OsString, FileBytes>,
    kept_bytes: AtomicUsize,
}

/// Where a path leads.
pub struct Resolved {
    pub real: PathBuf,
    pub kind: EntryKind,
}

impl Cache {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self {
            files,
            checkouts: Checkouts::default(),
            kinds: Memo::default(),
            listings: Memo::default(),
            contents: Memo::default(),
            kept_bytes: AtomicUsize::new(0),
        }
    }

    /// Forgets what a write may have changed.
    pub fn clear(&self) {
        self.kinds.clear();
        self.listings.clear();
        self.contents.clear();
        self.kept_bytes.store(0, Ordering::Relaxed);
    }

    /// Follows `path` from the real folder `start`, as the operating system would.
    pub fn resolve(&self, start: &Path, path: &Path) -> Result<Resolved, ErrorKind> {
        let mut real = PathBuf::with_capacity(start.as_os_str().len() + path.as_os_str().len() + 1);
        real.extend([start, path]);
        // Only real folders are listed, so a listing of the last folder vouches for all the way to it.
        match self.listed_kind(&real).transpose()? {
            Some(kind) if kind != EntryKind::Link => Ok(Resolved { real, kind }),
            _ => {
                start.clone_into(&mut real);
                let mut links_left = MOST_LINKS;
                self.follow(real, path, &mut links_left)
            }
        }
    }

    fn follow(
        &self,
        mut real: PathBuf,
        path: &Path,
        links_left: &mut usize,
    ) -> Result<Resolved, ErrorKind> {
        let mut kind = EntryKind::Folder;
        for step in path.components() {
            if kind != EntryKind::Folder {
                return Err(ErrorKind::NotADirectory);
            }
            match step {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(step),
                Component::Normal(name) => {
                    real.push(name);
                    kind = self.kind(&real)?;
                }
            }
            if kind == EntryKind::Link {
                *links_left = links_left.checked_sub(1).ok_or(ErrorKind::InvalidInput)?;
                let target = self
                    .files
                    .link_target(&real)
                    .map_err(|error| error.kind())?;
                real.pop();
                Resolved { real, kind } = self.follow(real, &target, links_left)?;
            }
        }
        Ok(Resolved { real, kind })
    }

    /// A walk has often listed the folder already, which spares a system call.
    pub fn kind(&self, path: &Path) -> Result<EntryKind, ErrorKind> {
        self.listed_kind(path).unwrap_or_else(|| {
            self.kinds.get_or_insert_with(path.as_os_str(), || {
                self.files.kind(path).map_err(|error| error.kind())
            })
        })
    }

    /// `None` where no listing can tell. A file system may take a name in another letter case or Unicode form for the same.
    fn listed_kind(&self, path: &Path) -> Option<Result<EntryKind, ErrorKind>> {
        let (folder, name) = path.to_str()?.rsplit_once(MAIN_SEPARATOR)?;
        let entries = self.listings.get(OsStr::new(folder))?.ok()?;
        match entries.binary_search_by(|entry| entry.name.as_str().cmp(name)) {
            Ok(index) => Some(Ok(entries[index].kind)),
            Err(_) => {
                let may_be_alias = !name.is_ascii()
                    || name.ends_with('.')
                    || name.is_empty()
                    || name.contains('/')
                    || self.files.hides_entries()
                    || entries.len() > MOST_SCANNED
                    || entries
                        .iter()
                        .any(|entry| entry.name.eq_ignore_ascii_case(name));
                (!may_be_alias).then_some(Err(ErrorKind::NotFound))
            }
        }
    }

    /// Sorted by name.
    pub fn list(&self, folder: &Path) -> Result<FolderEntries, ErrorKind> {
        self.listings.get_or_insert_with(folder.as_os_str(), || {
            let mut entries = self.files.list(folder).map_err(|error| error.kind())?;
            entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            Ok(entries.into())
        })
    }

    /// At least the first `most` bytes of a file, and all of it if that has been kept.
    pub fn read(
        &self,
        file: &Path,
        most: usize,
        limit: usize,
        keeps: bool,
    ) -> Result<FileBytes, ReadError> {
        let bytes = match self.contents.get(file.as_os_str()) {
            Some(kept) => kept,
            None => {
                let bytes = Arc::new(self.files.read(file, most, limit)?);
                if keeps && bytes.len() < most && self.has_room_for(bytes.len()) {
                    self.contents.insert(file.into(), bytes.clone());
                }
                bytes
            }
        };
        if bytes.len() > limit {
            return Err(ReadError::TooLarge(limit));
        }
        Ok(bytes)
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        self.kept_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes <= MOST_KEPT_BYTES
    }
}
