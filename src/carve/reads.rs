//! `carve reads`: whether a recorded run read the sections that it had to.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::SECTIONS;
use super::guard::Guard;
use super::registry::Registry;
use crate::base::root::{Root, Source};
use crate::base::text::ReadError;
use crate::base::{paths, words};
use crate::error::{Error, Result};
use crate::skills::{self, SKILL_FILE};

/// How many broken lines are named. All are counted.
const MOST_NAMED: usize = 20;

#[derive(Default, Serialize)]
pub struct Reads {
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

#[derive(Deserialize)]
struct Kind {
    r#type: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
}

/// Only these fields are kept, so a result's content costs no memory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    r#type: String,
    id: String,
    name: String,
    input: Input,
    tool_use_id: String,
    is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    file_path: serde_json::Value,
    offset: serde_json::Value,
    limit: Option<IgnoredAny>,
}

pub fn guard(root: &Root, guards: Option<&Source>, skill: &str) -> Result<Guard> {
    let registry = Registry::read_whole(root, guards)?;
    let unknown = || {
        Error::request(
            format!("{} has no guard for `{skill}`", registry.path()),
            words::suggest(skill, registry.guards.iter().map(|guard| guard.name.as_str())),
        )
    };
    registry.find(skill).cloned().ok_or_else(unknown)
}

/// Holds one line at a time. `name` is the transcript's, for errors.
pub fn run(root: &Root, guard: &Guard, name: &str, transcript: impl Read) -> Result<Reads> {
    let folder = skills::folder_name(root, &paths::join(&guard.skill, SKILL_FILE));
    let mut reads = Reads { skill: guard.name.clone(), ..Reads::default() };
    // By the call's id: the section, and whether all of it was asked for.
    let mut calls: BTreeMap<String, (String, bool)> = BTreeMap::new();
    let mut lines = BufReader::with_capacity(
        1 << 16,
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(transcript),
    );
    let mut line = Vec::new();
    for number in 1.. {
        let Some(fits) = next_line(&mut lines, &mut line, root.limits.file_bytes)
            .map_err(|error| ReadError::Io(error).finding(name))?
        else {
            break;
        };
        match serde_json::from_slice::<Kind>(&line).ok().filter(|_| fits) {
            None if line.trim_ascii().is_empty() => {}
            None => {
                reads.broken_lines += 1;
                reads
                    .first_broken_lines
                    .extend((reads.broken_lines <= MOST_NAMED).then_some(number));
            }
            Some(Kind { r#type: Some(speaker) })
                if memchr::memmem::find(&line, b"tool_use").is_some() =>
            {
                for block in serde_json::from_slice::<Line>(&line)
                    .into_iter()
                    .flat_map(|line| line.message.content)
                {
                    match (speaker.as_str(), block.r#type.as_str()) {
                        ("assistant", "tool_use") if block.name == "Read" => {
                            let is_whole = block.input.limit.is_none()
                                && block.input.offset.as_u64().is_none_or(|offset| offset <= 1);
                            let id = if block.id.is_empty() {
                                format!("line {number}")
                            } else {
                                block.id
                            };
                            calls.extend(
                                block
                                    .input
                                    .file_path
                                    .as_str()
                                    .and_then(|path| section(path, &folder))
                                    .map(|file| (id, (file, is_whole))),
                            );
                        }
                        ("user", "tool_result") if block.is_error == Some(true) => {
                            drop(calls.remove(&block.tool_use_id))
                        }
                        _ => {}
                    }
                }
            }
            Some(_) => {}
        }
    }
    reads.read = calls.values().map(|(file, _)| file.clone()).collect();
    reads.missed =
        guard.required_reads.iter().filter(|file| !reads.read.contains(*file)).cloned().collect();
    reads.partial = reads
        .read
        .iter()
        .filter(|file| !calls.values().any(|(read, is_whole)| read == *file && *is_whole))
        .cloned()
        .collect();
    reads.unneeded =
        reads.read.iter().filter(|file| !guard.required_reads.contains(file)).cloned().collect();
    Ok(Reads { passed: reads.missed.is_empty() && !guard.required_reads.is_empty(), ..reads })
}

/// Whether the next line fitted in `most` bytes, or `None` at the end.
fn next_line(
    lines: &mut impl BufRead,
    line: &mut Vec<u8>,
    most: usize,
) -> io::Result<Option<bool>> {
    line.clear();
    let length = lines.take(most as u64).read_until(b'\n', line)?;
    let fits = length < most || line.ends_with(b"\n") || lines.skip_until(b'\n')? == 0;
    Ok((length > 0).then_some(fits))
}

/// The section that `path` names, if it is one of the skill in `folder`.
fn section(path: &str, folder: &str) -> Option<String> {
    let path = format!("/{}", paths::join("", path));
    let own = path.rsplit_once(&format!("/{folder}/{SECTIONS}/")).map(|(_, file)| file);
    own.or_else(|| path.strip_prefix(&format!("/{SECTIONS}/"))).map(str::to_owned)
}
