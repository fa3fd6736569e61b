//! What the hook has said in a session, kept in a small file outside the project.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use crate::files::limits::Limits;
use crate::files::text;

/// A session that has been quiet for this long is over.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Where the file cannot be kept, the hook remembers nothing and so says everything.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The lead of the last proposal.
    pub last_lead: Option<String>,
    /// The instruction files that were given or named.
    pub given: BTreeSet<String>,
    /// The fault in the rules that the user was last told of.
    pub reported_fault: Option<String>,
    /// Locked while this lives, since a client runs the hooks of parallel tool calls at once.
    #[serde(skip)]
    file: Option<File>,
}

impl Memory {
    pub fn open(session_id: Option<&str>) -> Self {
        let file = session_id.and_then(|id| {
            // The id comes from outside, so it is never used as a path.
            let mut hasher = DefaultHasher::new();
            id.hash(&mut hasher);
            lock(&format!("{:016x}.json", hasher.finish())).ok()
        });
        let text = file
            .as_ref()
            .and_then(|file| text::read_stream(file, &Limits::built_in()).ok());
        Self {
            file,
            ..text
                .and_then(|text| serde_json::from_str(&text.content).ok())
                .unwrap_or_default()
        }
    }

    /// Starts afresh, since the model no longer has what it was told. Also deletes the files of old sessions.
    pub fn forget(&mut self) {
        (self.last_lead, self.given) = Default::default();
        for entry in fs::read_dir(folder()).into_iter().flatten().flatten() {
            let age = entry
                .metadata()
                .and_then(|file| file.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age > Some(LIFETIME) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    pub fn has_any(&self, keys: &[String]) -> bool {
        keys.iter().any(|key| self.given.contains(key))
    }

    pub fn save(&self) {
        let _ = self.file.as_ref().map(|file| self.write(file));
    }

    fn write(&self, mut file: &File) -> io::Result<()> {
        file.set_len(0)?;
        file.rewind()?;
        file.write_all(&serde_json::to_vec(self)?)
    }
}

fn lock(name: &str) -> io::Result<File> {
    let path = folder().join(name);
    fs::create_dir_all(folder())?;
    // In a shared temporary folder, a link could be another user's.
    if path.symlink_metadata().is_ok_and(|entry| !entry.is_file()) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.lock()?;
    Ok(file)
}

fn folder() -> PathBuf {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(env::var_os)
        .map(PathBuf::from)
        .find(|cache| cache.is_absolute());
    let cache = named
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .filter(|cache| cache.is_absolute());
    cache
        .unwrap_or_else(env::temp_dir)
        .join(crate::NAME)
        .join("sessions")
}
