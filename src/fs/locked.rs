//! Files that several runs share, each of which holds a lock while it has one open.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpenMode {
    /// To read and to append, after making the file if need be.
    Create,
    Append,
    Read,
}

/// Opens the regular file at `path`, and waits for its lock.
pub fn open(path: &Path, mode: OpenMode) -> io::Result<File> {
    // Opening a FIFO would wait for a writer.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if let (OpenMode::Create, Some(folder)) = (mode, path.parent()) {
        fs::create_dir_all(folder)?;
    }
    let file = File::options()
        .read(true)
        .write(mode != OpenMode::Read)
        .create(mode == OpenMode::Create)
        .truncate(false)
        .open(path)?;
    match mode {
        OpenMode::Read => file.lock_shared()?,
        OpenMode::Create | OpenMode::Append => file.lock()?,
    }
    Ok(file)
}

/// A name for the file that belongs to `owner`. That comes from outside, so it is never used as a path.
pub fn name_for(owner: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    owner.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Opens the file in which the hook keeps what the session `id` has been told.
pub fn open_session(id: &str) -> io::Result<File> {
    let path = sessions_folder().join(name_for(id) + ".json");
    // In a shared temporary folder, a link could be another user's.
    if path.is_symlink() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    open(&path, OpenMode::Create)
}

pub fn remove_sessions_older_than(lifetime: Duration) {
    for entry in fs::read_dir(sessions_folder())
        .into_iter()
        .flatten()
        .flatten()
    {
        let modified = entry.metadata().and_then(|file| file.modified());
        if modified.ok().and_then(|time| time.elapsed().ok()) > Some(lifetime) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn sessions_folder() -> PathBuf {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].map(|name| env::var_os(name).map(PathBuf::from));
    let in_home = env::home_dir().map(|home| home.join(".cache"));
    let mut caches = named.into_iter().chain([in_home]).flatten();
    let cache = caches
        .find(|cache| cache.is_absolute())
        .unwrap_or_else(env::temp_dir);
    cache.join(crate::NAME).join("sessions")
}
