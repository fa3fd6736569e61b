//! What the hook has said in a session, kept in a small file outside the project.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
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
    #[serde(skip)]
    file: Option<PathBuf>,
}

impl Memory {
    pub fn open(session_id: Option<&str>) -> Self {
        let file = session_id.filter(|id| !id.is_empty()).map(|id| {
            // The id comes from outside, so it is never used as a path.
            let mut hasher = DefaultHasher::new();
            id.hash(&mut hasher);
            folder().join(format!("{:016x}.json", hasher.finish()))
        });
        let text = file
            .as_ref()
            .and_then(|file| text::read(file, &Limits::built_in()).ok());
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

    pub fn save(&self) {
        let _ = self.file.as_deref().map(|file| self.write(file));
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        fs::create_dir_all(folder())?;
        let staged = tempfile::NamedTempFile::new_in(folder())?;
        serde_json::to_writer(&staged, self)?;
        staged.persist(file)?;
        Ok(())
    }
}

fn folder() -> PathBuf {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .find_map(env::var_os)
        .map(PathBuf::from);
    let cache = named
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .filter(|cache| cache.is_absolute());
    cache
        .unwrap_or_else(env::temp_dir)
        .join(crate::NAME)
        .join("sessions")
}
