//! Files in memory, laid over other files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::{EntryKind, Files, FolderEntry, ReadError, Root};

/// It reads what lies under it through that root's cache, so nothing is read from the disk again.
#[derive(Clone)]
pub struct MemoryFiles {
    base: Root,
    /// By real path.
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl MemoryFiles {
    pub fn over(base: &Root) -> Self {
        Self {
            base: base.clone(),
            files: BTreeMap::new(),
        }
    }

    /// Adds or replaces the file at `path`, which counts from the base.
    pub fn write(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        let real = self.base.canonical(path);
        self.files
            .insert(real.unwrap_or_else(|| self.base.path(path)), bytes.into());
    }

    /// The files at or under `path`, each as a path from it.
    fn under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let later = self.files.range(path.to_owned()..);
        later.map_while(move |(file, _)| file.strip_prefix(path).ok())
    }
}

impl Files for MemoryFiles {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        match self.under(path).next() {
            Some(rest) if rest.as_os_str().is_empty() => Ok(EntryKind::File),
            Some(_) => Ok(EntryKind::Folder),
            None => Ok(self.base.cache.kind(path)?),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let listed = self.base.cache.list(folder);
        let mut kinds: BTreeMap<String, EntryKind> = listed
            .iter()
            .flat_map(|entries| entries.iter())
            .map(|entry| (entry.name.clone(), entry.kind))
            .collect();
        for name in self.under(folder).filter_map(|rest| rest.iter().next()) {
            kinds.insert(
                name.to_string_lossy().into(),
                self.kind(&folder.join(name))?,
            );
        }
        if kinds.is_empty() {
            listed?;
        }
        Ok(kinds
            .into_iter()
            .map(|(name, kind)| FolderEntry { name, kind })
            .collect())
    }

    fn read(&self, path: &Path, most: usize, limit: usize) -> Result<Vec<u8>, ReadError> {
        match self.files.get(path) {
            Some(bytes) if bytes.len() > limit => Err(ReadError::TooLarge(limit)),
            Some(bytes) => Ok(bytes[..bytes.len().min(most)].to_vec()),
            None => Ok(self.base.cache.read(path, most, limit, true)?.to_vec()),
        }
    }

    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        self.base.cache.files.link_target(link)
    }

    fn hides_entries(&self) -> bool {
        self.base.cache.files.hides_entries()
    }

    fn is_committed(&self, path: &Path) -> bool {
        self.base.cache.files.is_committed(path)
    }
}
