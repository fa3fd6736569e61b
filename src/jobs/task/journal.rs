//! A task's state: one line of JSON for its start and for each checkpoint, only ever appended to.

use std::fs::File;
use std::io::ErrorKind;
use std::io::Write;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::gate::PhaseGate;
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Encoding, OpenMode, ReadError, Root, locked, reading};
use crate::jobs::route::Route;
use crate::project::TEAM_FOLDER;
use crate::syntax::data_file;
use crate::text;

pub const VERSION: u64 = 1;
const LONGEST_NAME: usize = 100;

/// Each line holds the whole state, so losing a line loses nothing else.
#[derive(Clone, Serialize, Deserialize)]
pub struct JournalEntry {
    pub version: u64,
    pub event: EntryCause,
    /// Seconds since 1970. `at` is when this line was written, and `started_at` when the task began.
    pub at: u64,
    pub started_at: u64,
    pub goal: String,
    /// The feature whose files each gate also needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feature: Option<String>,
    /// Whether the gate was of one block, and not of the whole phase.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub block: bool,
    pub skills: Vec<String>,
    /// Every constraint given so far.
    pub constraints: Vec<String>,
    pub blocked: Vec<String>,
    pub regression: bool,
    pub note: Option<String>,
    pub gate: Option<PhaseGate>,
    /// Whether the last phase has passed.
    pub done: bool,
    /// For the phase that the task is now in.
    pub route: Route,
    /// The lead skill of each phase: the actual lead of a past phase, the expected lead of a later one.
    pub leads: IndexMap<String, Option<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryCause {
    Start,
    Checkpoint,
}

/// The file stays locked while this lives, so a checkpoint is decided on the state that it extends.
pub struct Journal {
    pub path: String,
    file: File,
    ends_whole: bool,
    /// How many more bytes and lines its reader would take.
    room: (usize, usize),
    pub entries: Vec<JournalEntry>,
    pub notes: Vec<Finding>,
}

impl Journal {
    pub fn open(root: &Root, name: &str, access: OpenMode) -> Result<Self> {
        let path = path_of(root, name)?;
        let file = locked::open(&root.path(&path), access).map_err(|error| match error.kind() {
            ErrorKind::NotFound if access != OpenMode::Create => no_task(name),
            ErrorKind::InvalidInput => ReadError::NotRegular.finding(&path).into(),
            _ => Error::writing(&path)(error),
        })?;
        let read =
            reading::read_stream(&file, &root.limits).map_err(|error| error.finding(&path))?;
        if read.encoding == Encoding::Utf16 && access != OpenMode::Read {
            let message = "the journal is UTF-16, and cannot be added to";
            return Err(Finding::error(Code::Encoding, &path, message)
                .help("save it as UTF-8")
                .into());
        }
        let limits = &root.limits;
        let size = read.mark().len() + read.content.len();
        let mut journal = Self {
            room: (
                limits.file_bytes.saturating_sub(size),
                limits
                    .json_lines
                    .saturating_sub(text::line_count(&read.content)),
            ),
            ends_whole: read.content.is_empty() || read.content.ends_with('\n'),
            path,
            file,
            entries: Vec::new(),
            notes: Vec::new(),
        };
        journal.parse(root, &read.content)?;
        Ok(journal)
    }

    fn parse(&mut self, root: &Root, content: &str) -> Result<()> {
        let path = self.path.clone();
        for (number, parsed) in data_file::json_lines(&path, content, &root.limits)? {
            let value = parsed.unwrap_or_default();
            if let Some(newer) = value["version"]
                .as_u64()
                .filter(|&version| version > VERSION)
            {
                let finding = Finding::too_new(Code::Schema, &path, "this line is", newer, VERSION);
                return Err(finding.on_line(number).into());
            }
            match JournalEntry::deserialize(value) {
                Ok(entry) => self.entries.push(entry),
                Err(_) => {
                    let message = "skipped a line that is not a whole entry";
                    self.notes
                        .push(Finding::warning(Code::JournalTorn, &path, message).on_line(number));
                }
            }
        }
        Ok(())
    }

    pub fn append(&mut self, entry: JournalEntry) -> Result<()> {
        // A partly written last line is ended first, so that it does not corrupt the new entry.
        let line = format!(
            "{}{}\n",
            if self.ends_whole { "" } else { "\n" },
            serde_json::to_string(&entry).unwrap_or_default()
        );
        self.refuse_past_room(&line)?;
        self.file
            .write_all(line.as_bytes())
            .and_then(|()| self.file.sync_data())
            .map_err(Error::writing(&self.path))?;
        self.entries.push(entry);
        Ok(())
    }

    fn refuse_past_room(&self, line: &str) -> Result<(), Finding> {
        let setting = match self.room {
            (bytes, _) if bytes < line.len() => "file_bytes",
            (_, 0) => "json_lines",
            _ => return Ok(()),
        };
        let help = format!("start a task of another name, or {}", raise_limit(setting));
        Err(Finding::error(
            Code::Unwritable,
            &self.path,
            "nothing was recorded: one more entry would take the journal past its limit",
        )
        .help(help))
    }
}

fn path_of(root: &Root, name: &str) -> Result<String> {
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_plain || name.starts_with('.') || !(1..=LONGEST_NAME).contains(&name.len()) {
        let help = "use letters, digits, `-`, `_` and inner dots";
        return Err(Error::request(format!("`{name}` cannot name a task"), help));
    }
    let path = format!("{TEAM_FOLDER}/tasks/{name}.jsonl");
    Ok(root
        .confine("", &path)
        .map_err(|error| error.finding(&path))?)
}

pub fn no_task(name: &str) -> Error {
    Error::request(
        format!("there is no task `{name}`"),
        "start one with `skillrules task start GOAL`",
    )
}

/// A blocker stays open until a gate passes, or a later blocker replaces it.
pub fn open_blockers<'e>(
    entries: impl DoubleEndedIterator<Item = &'e JournalEntry>,
) -> &'e [String] {
    let latest = entries.rev().find(|entry| {
        !entry.blocked.is_empty() || entry.gate.as_ref().is_some_and(|gate| gate.passed)
    });
    latest.map_or(&[], |entry| &entry.blocked)
}
