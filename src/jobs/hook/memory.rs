//! What the hook has said in a session, kept in a small file outside the project.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::io::{Seek, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::fs::{Limits, locked, reading};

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
        let file = session_id.and_then(|id| locked::open_session(id).ok());
        let text = file
            .as_ref()
            .and_then(|file| reading::read_stream(file, &Limits::built_in()).ok());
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
        locked::remove_sessions_older_than(LIFETIME);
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
