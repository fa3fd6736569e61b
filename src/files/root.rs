//! The folder that a run works in, and the checks that keep paths inside it.

use std::fs;
use std::path::{Path, PathBuf};

use super::limits::Limits;
use super::paths;
use super::text::{self, ReadError, Text};
use crate::error::{Error, Result};
use crate::report::findings::Finding;

/// A document that a request names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A file, relative to the root.
    File(String),
    /// The document itself.
    Text(String),
}

#[derive(Clone, Debug)]
pub struct Root {
    /// Canonical, so that a symlink's target can be compared with it.
    dir: PathBuf,
    pub limits: Limits,
    /// Whether even the caller's own paths and linked skill folders must stay inside.
    pub sealed: bool,
}

impl Root {
    pub fn open(dir: &Path, limits: Limits) -> Result<Self> {
        let dir = dir
            .canonicalize()
            .ok()
            .filter(|dir| dir.is_dir())
            .ok_or_else(|| {
                let message = format!("the root {} is not a folder", dir.display());
                Error::request(message, "give `--root` a folder that exists")
            })?;
        Ok(Self {
            dir,
            limits,
            sealed: false,
        })
    }

    /// A root at `dir`, which must be canonical, with the same limits and sealing.
    pub fn moved_to(&self, dir: &Path) -> Self {
        Self {
            dir: dir.to_owned(),
            ..*self
        }
    }

    /// `path` from the top of the file system, for questions about the folders above the root.
    pub fn absolute(&self, path: &str) -> String {
        paths::join(&self.dir.to_string_lossy().replace('\\', "/"), path)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir.join(relative)
    }

    /// A path that the caller gave, made relative to the root. It may lie outside unless sealed.
    pub fn argument(&self, given: &str) -> Result<String, Finding> {
        let path = Path::new(given);
        let relative = if !path.is_absolute() {
            paths::join("", given)
        } else if path.starts_with(&self.dir) {
            paths::between(&self.dir, path)
        } else {
            paths::between(&self.dir, resolved(path))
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
        self.follow(base, named).map(|(path, _)| path)
    }

    /// The confined path, and whether a step on the way to it was seen to be absent.
    fn follow(&self, base: &str, named: &str) -> Result<(String, bool), ReadError> {
        let joined = paths::join(base, named);
        if paths::is_absolute(named) {
            return Err(ReadError::Outside);
        }
        let (mut reached, rest) = match paths::below(&joined, base) {
            Some(rest) => (self.path(base), rest),
            None if joined == base => return Ok((joined, false)),
            None if paths::climbs(&joined) => return Err(ReadError::Outside),
            None => (self.dir.clone(), joined.as_str()),
        };
        for part in rest.split('/') {
            reached.push(part);
            match fs::symlink_metadata(&reached) {
                Ok(entry) if entry.is_symlink() => self.check_link(&reached, base)?,
                Ok(_) => {}
                Err(_) => return Ok((joined, true)),
            }
        }
        Ok((joined, false))
    }

    fn check_link(&self, link: &Path, base: &str) -> Result<(), ReadError> {
        let target = link.canonicalize()?;
        let inside =
            target.starts_with(&self.dir) || target.starts_with(self.path(base).canonicalize()?);
        if inside {
            Ok(())
        } else {
            Err(ReadError::Outside)
        }
    }

    /// `relative` with every symlink resolved, or as it is if nothing is there.
    pub fn real(&self, relative: &str) -> String {
        self.path(relative).canonicalize().map_or_else(
            |_| relative.to_owned(),
            |real| paths::between(&self.dir, real),
        )
    }

    pub fn read(&self, relative: &str) -> Result<Text, ReadError> {
        text::read(&self.path(relative), &self.limits)
    }

    /// Whether something exists at a path that a file gave.
    pub fn holds(&self, base: &str, named: &str) -> Result<bool, ReadError> {
        let (path, is_absent) = self.follow(base, named)?;
        Ok(!is_absent && self.path(&path).exists())
    }

    /// The names in `folder`, sorted. Empty if the folder cannot be read.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .flatten();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.file_name().to_string_lossy().into_owned()));
        names.sort_unstable();
        names
    }

    /// Reads a file that another file named.
    pub fn read_confined(&self, base: &str, named: &str) -> Result<Text, ReadError> {
        self.read(&self.confine(base, named)?)
    }

    /// The name to report `source` under, and its text.
    pub fn read_source(&self, source: &Source) -> Result<(String, String), Finding> {
        match source {
            Source::Text(text) => Ok((text::INPUT.to_owned(), text.clone())),
            Source::File(given) => {
                let path = self.argument(given)?;
                let text = self.read(&path).map_err(|error| error.finding(&path))?;
                Ok((path, text.content))
            }
        }
    }
}

/// `path` with its symlinks resolved as far as it exists. On Windows that also gives it the root's form of prefix.
fn resolved(path: &Path) -> PathBuf {
    let mut existing = path.ancestors().filter_map(|above| {
        Some(
            above
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(above).ok()?),
        )
    });
    existing.next().unwrap_or_else(|| path.to_owned())
}
