//! `carve reads`: whether a recorded run read the sections that it had to.

use std::collections::BTreeSet;
use std::io::Read;

use schemars::JsonSchema;
use serde::Serialize;

use super::SECTIONS;
use super::guard::Guard;
use super::registry::Registry;
use super::transcript::Transcript;
use crate::diagnostics::{Error, Result};
use crate::fs::{ReadError, Root, Source, paths};
use crate::repo::{SKILL_FILE, skills};
use crate::text::words;

#[derive(Serialize, JsonSchema)]
pub struct ReadsReport {
    skill: String,
    pub passed: bool,
    read: BTreeSet<String>,
    missed: Vec<String>,
    /// Read only with an offset or a limit.
    partial: Vec<String>,
    unneeded: Vec<String>,
    broken_lines: usize,
    first_broken_lines: Vec<usize>,
}

pub fn guard(root: &Root, guards: Option<&Source>, skill: &str) -> Result<Guard> {
    let registry = Registry::read_whole(root, guards)?;
    registry.find(skill).cloned().ok_or_else(|| {
        Error::request(
            format!("{} has no guard for `{skill}`", registry.path()),
            words::suggest(
                skill,
                registry.guards.iter().map(|guard| guard.name.as_str()),
            ),
        )
    })
}

/// `name` is the transcript's name, for error messages.
pub fn run(root: &Root, guard: &Guard, name: &str, stream: impl Read) -> Result<ReadsReport> {
    let folder = skills::folder_name(root, &paths::join(&guard.skill, SKILL_FILE));
    let Transcript {
        calls,
        broken_lines,
        first_broken_lines,
    } = Transcript::read(stream, root.limits.file_bytes, |path| {
        section(path, &folder)
    })
    .map_err(|error| ReadError::from(error).finding(name))?;
    let read: BTreeSet<String> = calls.values().map(|call| call.file.clone()).collect();
    let read_whole: BTreeSet<&String> = calls
        .values()
        .filter(|call| call.is_whole)
        .map(|call| &call.file)
        .collect();
    let required = &guard.required_reads;
    let missed: Vec<_> = required
        .iter()
        .filter(|file| !read.contains(*file))
        .cloned()
        .collect();
    Ok(ReadsReport {
        skill: guard.name.clone(),
        passed: missed.is_empty() && (guard.all_on_demand || !required.is_empty()),
        partial: read
            .iter()
            .filter(|file| !read_whole.contains(file))
            .cloned()
            .collect(),
        unneeded: read
            .iter()
            .filter(|file| !required.contains(file))
            .cloned()
            .collect(),
        read,
        missed,
        broken_lines,
        first_broken_lines,
    })
}

/// The section that `path` names, if it is one of the skill in `folder`.
fn section(path: &str, folder: &str) -> Option<String> {
    let path = format!("/{}", paths::join("", path));
    let in_skill = path
        .rsplit_once(&format!("/{folder}/{SECTIONS}/"))
        .map(|(_, file)| file);
    in_skill
        .or_else(|| path.strip_prefix(&format!("/{SECTIONS}/")))
        .map(str::to_owned)
}
