//! The files on the disk.

use std::fs::{self, File, FileType, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{EntryKind, Files, FolderEntry, ReadError};

pub struct Disk;

impl Files for Disk {
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        Ok(kind_of(fs::symlink_metadata(path)?.file_type()))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let entries = fs::read_dir(folder)?.map(|entry| {
            let entry = entry?;
            Ok(FolderEntry {
                name: entry.file_name().to_string_lossy().into_owned(),
                kind: kind_of(entry.file_type()?),
            })
        });
        entries.collect()
    }

    fn read(&self, path: &Path, most: usize, limit: usize) -> Result<Vec<u8>, ReadError> {
        let (file, size) = open(path)?;
        let size = usize::try_from(size).ok().filter(|&size| size <= limit);
        let size = size.ok_or(ReadError::TooLarge(limit))?;
        // Stopping at the known size spares the system call that would find the end.
        let wanted = size.min(most);
        let mut bytes = Vec::with_capacity(wanted);
        file.take(wanted as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        fs::read_link(link)
    }
}

fn kind_of(file_type: FileType) -> EntryKind {
    if file_type.is_symlink() {
        EntryKind::Link
    } else if file_type.is_dir() {
        EntryKind::Folder
    } else if file_type.is_file() {
        EntryKind::File
    } else {
        EntryKind::Special
    }
}

/// The canonical path of a folder that a user or a client names, if it is one.
pub fn real_folder(dir: &Path) -> Option<PathBuf> {
    dir.canonicalize().ok().filter(|dir| dir.is_dir())
}

static FILES_OPENED: AtomicUsize = AtomicUsize::new(0);

/// How many files this process has opened so far, as a sign of progress.
pub fn files_opened() -> usize {
    FILES_OPENED.load(Ordering::Relaxed)
}

/// Opens a regular file, and gives its size.
pub fn open(path: &Path) -> Result<(File, u64), ReadError> {
    let mut options = OpenOptions::new();
    options.read(true);
    // Opening a FIFO would otherwise wait for a writer.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.open(path)?;
    FILES_OPENED.fetch_add(1, Ordering::Relaxed);
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata.len()))
    } else {
        Err(ReadError::NotRegular)
    }
}

/// Opens a file or a pipe that is to be read once, from start to end.
pub fn open_stream(path: &Path) -> Result<File, ReadError> {
    if path.is_dir() {
        return Err(ReadError::NotRegular);
    }
    Ok(File::open(path)?)
}

/// Whether `path` names a stream that the shell has opened for us, as `<(…)` does. A named pipe is not one: with no
/// writer, opening it would wait for ever.
pub fn is_inherited_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") || path == "/dev/stdin"
}

/// Whether the file's owner may run it, which is the one permission that git records.
#[cfg(unix)]
pub fn is_executable(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o100 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(_: &Path) -> bool {
    false
}
