//! What the hook has said in a session, kept in a small file outside the project.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::fs::{Limits, locked, reading, stream};
use crate::repo::CompactionMark;

/// A session that has been quiet for this long is over.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Where the file cannot be kept, the hook remembers nothing and so says everything.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub told: Told,
    /// What the agents know that wait for a subagent whose events have their own id, the main agent first.
    waiting: Vec<Told>,
    /// How many bytes of the transcript have been searched for a compaction.
    transcript_searched: u64,
    /// The fault in the rules that the user was last told of.
    pub reported_fault: Option<String>,
    /// Locked while this lives, since a client runs the hooks of parallel tool calls at once.
    #[serde(skip)]
    file: Option<File>,
}

/// What one agent's model has in its context. A text is known by its checksum, so an edited one is new.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    /// The lead of the last proposal.
    pub last_lead: Option<String>,
    /// Whether it has had what is always on. `None` until a start or a compaction is heard of.
    pub is_opened: Option<bool>,
    pub at_start: BTreeSet<String>,
    pub later: BTreeSet<String>,
}

impl Told {
    pub fn has(&self, key: &str) -> bool {
        self.at_start.contains(key) || self.later.contains(key)
    }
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
        self.told = Told {
            is_opened: Some(false),
            ..Told::default()
        };
        locked::remove_sessions_older_than(LIFETIME);
    }

    /// Forgets if `transcript` has gained `mark` since the last event.
    pub fn forget_on(&mut self, mark: &CompactionMark, transcript: &Path) {
        if let Some((is_marked, length)) =
            stream::search_from(transcript, self.transcript_searched, |line| {
                mark.is_in(line)
            })
        {
            self.transcript_searched = length;
            if is_marked {
                self.waiting.clear();
                self.forget();
            }
        }
    }

    pub fn enter_subagent(&mut self) {
        self.waiting.push(std::mem::take(&mut self.told));
    }

    pub fn leave_subagent(&mut self) {
        self.told = self
            .waiting
            .pop()
            .unwrap_or_else(|| std::mem::take(&mut self.told));
    }

    /// A subagent that was cancelled never reports its end.
    pub fn leave_all_subagents(&mut self) {
        self.waiting.truncate(1);
        self.leave_subagent();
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
