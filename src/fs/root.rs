//! The folder that a run works in. Every question about a file is put to it, with a relative path.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::{Cache, FileBytes, FolderEntries, Resolved};
use super::disk::Disk;
use super::{
    Access, EntryKind, Files, INPUT, Limits, PrivateNames, ReadError, Text, disk, paths, reading,
};
use crate::diagnostics::{Error, Finding, Result};

/// A document that a request names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A file, relative to the root.
    File(String),
    /// The document itself.
    Text(String),
}

#[derive(Clone)]
pub struct Root {
    /// Canonical, so that a symlink's target can be compared with it.
    dir: PathBuf,
    /// `dir` with `/` between its steps, and none before the first.
    dir_as_text: String,
    pub limits: Limits,
    /// True for an MCP client, whose own paths and linked skill folders must also stay inside.
    pub sealed: bool,
    pub private_names: Arc<PrivateNames>,
    /// Shared by clones, and by roots that were [moved](Self::moved_to).
    pub(super) cache: Arc<Cache>,
}

impl Root {
    pub fn open(dir: &Path, limits: Limits) -> Result<Self> {
        let dir = disk::real_folder(dir).ok_or_else(|| {
            let message = format!("the root {} is not a folder", dir.display());
            Error::request(message, "give `--root` a folder that exists")
        })?;
        Ok(Self {
            dir_as_text: as_text(&dir),
            dir,
            limits,
            sealed: false,
            private_names: Arc::default(),
            cache: Arc::new(Cache::new(Arc::new(Disk))),
        })
    }

    /// The same folder in other `files`, of which nothing is known yet.
    pub fn over(&self, files: Arc<dyn Files>) -> Self {
        Self {
            cache: Arc::new(Cache::new(files)),
            ..self.clone()
        }
    }

    pub fn files(&self) -> Arc<dyn Files> {
        self.cache.files.clone()
    }

    /// A root at `dir`, which must be canonical, in the same files.
    pub fn moved_to(&self, dir: &Path) -> Self {
        if dir.as_os_str() == self.dir.as_os_str() {
            return self.clone();
        }
        Self {
            dir: dir.to_owned(),
            dir_as_text: as_text(dir),
            ..self.clone()
        }
    }

    /// This root and then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        self.dir.ancestors().map(|dir| self.moved_to(dir))
    }

    /// `path` from the top of the file system, with no leading `/`, for questions about the folders above the root.
    pub fn absolute(&self, path: &str) -> String {
        paths::join(&self.dir_as_text, path)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir.join(relative)
    }

    /// The absolute `path`, counted from the root.
    pub fn relative(&self, path: impl AsRef<Path>) -> String {
        paths::between(&self.dir, path)
    }

    fn resolve(&self, path: impl AsRef<Path>) -> Result<Resolved, io::ErrorKind> {
        self.cache.resolve(&self.dir, path.as_ref())
    }

    fn target_kind(&self, path: &str) -> Option<EntryKind> {
        Some(self.resolve(path).ok()?.kind)
    }

    /// False for a broken symlink.
    pub fn exists(&self, path: &str) -> bool {
        self.target_kind(path).is_some()
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.target_kind(path) == Some(EntryKind::File)
    }

    pub fn is_dir(&self, path: &str) -> bool {
        self.target_kind(path) == Some(EntryKind::Folder)
    }

    /// The entry `path` itself, even if it is a symlink.
    fn entry(&self, path: &str) -> Option<Resolved> {
        let path = Path::new(path);
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return self.resolve(path).ok();
        };
        let real = self.resolve(folder).ok()?.real.join(name);
        Some(Resolved {
            kind: self.cache.kind(&real).ok()?,
            real,
        })
    }

    /// True for a broken symlink too.
    pub fn has_entry(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    pub fn is_link(&self, path: &str) -> bool {
        self.entry(path)
            .is_some_and(|entry| entry.kind == EntryKind::Link)
    }

    pub fn link_target(&self, link: &str) -> Option<PathBuf> {
        self.cache.files.link_target(&self.entry(link)?.real).ok()
    }

    /// What a file says, if that is nothing but the path of something beside it. Git writes a symlink so where it cannot make one.
    pub fn link_checked_out_as_text(&self, path: &str) -> Option<String> {
        /// The longest path that Linux takes.
        const MOST_BYTES: usize = 4096;
        let text =
            reading::decode(&self.first_bytes(path, MOST_BYTES, MOST_BYTES, false).ok()?).content;
        let target = if text.contains('/') {
            text.trim_end()
        } else {
            &text
        };
        let is_path = target.contains(['.', '/']) && !target.contains(char::is_whitespace);
        (is_path
            && (target.starts_with("../")
                || self.holds(paths::parent(path), target).unwrap_or(false)))
        .then(|| target.to_owned())
    }

    /// The absolute path with every symlink resolved, if something is there.
    pub fn canonical(&self, path: &str) -> Option<PathBuf> {
        Some(self.resolve(path).ok()?.real)
    }

    /// `path` with its symlinks resolved as far as it exists.
    pub fn real(&self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        let mut resolved = path.ancestors().filter_map(|above| {
            Some(
                self.resolve(above)
                    .ok()?
                    .real
                    .join(path.strip_prefix(above).ok()?),
            )
        });
        self.relative(resolved.next().unwrap_or_else(|| self.dir.join(path)))
    }

    /// Sorted by name.
    pub fn entries(&self, folder: &str) -> Result<FolderEntries, ReadError> {
        Ok(self.cache.list(&self.resolve(folder)?.real)?)
    }

    /// The names in `folder`, sorted. Empty if the folder cannot be read.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = self.entries(folder).unwrap_or_default();
        entries.iter().map(|entry| entry.name.clone()).collect()
    }

    /// A path that the caller gave, made relative to the root. It may lie outside unless sealed.
    pub fn argument(&self, given: &str) -> Result<String, Finding> {
        let path = Path::new(given);
        let relative = if !path.is_absolute() {
            paths::join("", given)
        } else if path.starts_with(&self.dir) {
            self.relative(path)
        } else {
            // On Windows the folder's canonical path also has the root's form of prefix.
            let mut folders = path.ancestors().filter_map(|above| {
                Some(disk::real_folder(above)?.join(path.strip_prefix(above).ok()?))
            });
            self.real(folders.next().as_deref().unwrap_or(path))
        };
        if self.sealed {
            return self
                .confine("", &relative)
                .map_err(|error| error.finding(given));
        }
        Ok(relative)
    }

    /// A path that a file gave, counted from the trusted folder `base`. Neither `..` nor a symlink
    /// takes it outside the root, other than to somewhere inside `base` itself.
    pub fn confine(&self, base: &str, named: &str) -> Result<String, ReadError> {
        if paths::is_absolute(named) {
            return Err(ReadError::Outside);
        }
        let joined = paths::join(base, named);
        let (start, rest) = match paths::below(&joined, base) {
            Some(rest) => (base, rest),
            None if joined == base => return Ok(joined),
            None if paths::climbs(&joined) => return Err(ReadError::Outside),
            None => ("", joined.as_str()),
        };
        let Some(mut reached) = self.canonical(start) else {
            return Ok(joined);
        };
        for step in rest.split('/') {
            reached.push(step);
            match self.cache.kind(&reached) {
                Ok(EntryKind::Link) => reached = self.target_inside(&reached, base)?,
                Ok(_) => {}
                Err(_) => break,
            }
        }
        Ok(joined)
    }

    fn target_inside(&self, link: &Path, base: &str) -> Result<PathBuf, ReadError> {
        let target = self.resolve(link)?.real;
        if target.starts_with(&self.dir) || target.starts_with(self.resolve(base)?.real) {
            Ok(target)
        } else {
            Err(ReadError::Outside)
        }
    }

    /// Whether something exists at a path that a file gave.
    pub fn holds(&self, base: &str, named: &str) -> Result<bool, ReadError> {
        Ok(self.exists(&self.confine(base, named)?))
    }

    /// At least the first `most` bytes of a file that has no more than `limit`.
    fn first_bytes(
        &self,
        path: &str,
        most: usize,
        limit: usize,
        keeps: bool,
    ) -> Result<FileBytes, ReadError> {
        match self.resolve(path)? {
            Resolved {
                real,
                kind: EntryKind::File,
            } => self.cache.read(&real, most, limit, keeps),
            _ => Err(ReadError::NotRegular),
        }
    }

    /// All of a file of any size, such as an image in a skill that is copied.
    pub fn bytes(&self, path: &str) -> Result<FileBytes, ReadError> {
        self.first_bytes(path, usize::MAX, usize::MAX, true)
    }

    pub fn read(&self, path: &str) -> Result<Text, ReadError> {
        self.read_whole(path, true)
    }

    /// As [`read`](Self::read), but the bytes are not kept for a later reader.
    pub fn read_once(&self, path: &str) -> Result<Text, ReadError> {
        self.read_whole(path, false)
    }

    fn read_whole(&self, path: &str, keeps: bool) -> Result<Text, ReadError> {
        let limit = self.limits.file_bytes;
        Ok(reading::decode(&self.first_bytes(
            path,
            limit.saturating_add(1),
            limit,
            keeps,
        )?))
    }

    /// Reads only the lines in the first `most` bytes when `is_enough` accepts them, and else the whole file.
    pub fn read_start(
        &self,
        path: &str,
        most: usize,
        is_enough: impl Fn(&str) -> bool,
    ) -> Result<Text, ReadError> {
        let bytes = self.first_bytes(path, most, self.limits.file_bytes, false)?;
        if bytes.len() < most {
            return Ok(reading::decode(&bytes));
        }
        let whole_lines = memchr::memrchr(b'\n', &bytes[..most]).map_or(0, |newline| newline + 1);
        if str::from_utf8(&bytes[..whole_lines]).is_ok_and(is_enough) {
            return Ok(reading::decode(&bytes[..whole_lines]));
        }
        self.read(path)
    }

    /// Reads a file that another file named.
    pub fn read_confined(&self, base: &str, named: &str) -> Result<Text, ReadError> {
        self.read(&self.confine(base, named)?)
    }

    /// Whether `path` leads outside a root that is sealed.
    pub fn is_fenced_off(&self, path: &str) -> bool {
        self.sealed && self.confine("", path).is_err()
    }

    /// Reads a file at a client's usual place, which may be outside the root unless that is sealed.
    pub fn read_unless_fenced_off(&self, path: &str) -> Result<Text, ReadError> {
        if self.sealed {
            self.read_confined("", path)
        } else {
            self.read(path)
        }
    }

    /// The name to report `source` under, and its text. An MCP client cannot have a private file read.
    pub fn read_source(&self, source: &Source) -> Result<(String, String), Finding> {
        let path = match source {
            Source::Text(text) => return Ok((INPUT.to_owned(), text.clone())),
            Source::File(given) => self.argument(given)?,
        };
        let text = self
            .read_argument(&path)
            .map_err(|error| error.finding(&path))?;
        Ok((path, text.content))
    }

    /// Reads a file that the caller named.
    pub fn read_argument(&self, path: &str) -> Result<Text, ReadError> {
        if self.sealed {
            self.require(path, Access::Public)?;
        }
        self.read(path)
    }
}

fn as_text(dir: &Path) -> String {
    paths::join("", &dir.to_string_lossy())
}
