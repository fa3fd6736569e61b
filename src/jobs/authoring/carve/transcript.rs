//! The files that a recorded run of an agent read, gathered a line at a time.

use std::collections::HashMap;
use std::io::{self, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::fs::stream;

/// How many broken lines are named. All are counted.
const MOST_NAMED: usize = 20;

#[derive(Default)]
pub struct Transcript {
    /// The reads that did not fail, by their ids.
    pub calls: HashMap<String, Call>,
    pub broken_lines: usize,
    pub first_broken_lines: Vec<usize>,
}

pub struct Call {
    pub file: String,
    /// Whether the file was read with no offset and no limit.
    pub is_whole: bool,
}

#[derive(Deserialize)]
struct Speaker {
    r#type: Option<String>,
}

#[derive(Deserialize)]
struct TranscriptLine {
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
    input: ToolInput,
    tool_use_id: String,
    is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    file_path: serde_json::Value,
    offset: serde_json::Value,
    limit: Option<IgnoredAny>,
}

impl Transcript {
    /// `wanted` gives the name under which a path's reads are kept, if they are.
    pub fn read(
        stream: impl Read,
        longest_line: usize,
        wanted: impl Fn(&str) -> Option<String>,
    ) -> io::Result<Self> {
        let mut lines = stream::decoded(stream);
        let mut transcript = Self::default();
        let mut line = Vec::new();
        let mut number = 0;
        while let Some(fits) = stream::next_line(&mut lines, &mut line, longest_line)? {
            number += 1;
            match serde_json::from_slice::<Speaker>(&line)
                .ok()
                .filter(|_| fits)
            {
                None if line.trim_ascii().is_empty() => {}
                None => transcript.count_broken(number),
                Some(Speaker { r#type: None }) => {}
                Some(Speaker {
                    r#type: Some(speaker),
                }) => {
                    for block in tool_blocks(&line) {
                        transcript.note(&speaker, block, number, &wanted);
                    }
                }
            }
        }
        Ok(transcript)
    }

    fn count_broken(&mut self, number: usize) {
        self.broken_lines += 1;
        if self.broken_lines <= MOST_NAMED {
            self.first_broken_lines.push(number);
        }
    }

    fn note(
        &mut self,
        speaker: &str,
        block: Block,
        number: usize,
        wanted: impl Fn(&str) -> Option<String>,
    ) {
        match (speaker, block.r#type.as_str()) {
            ("assistant", "tool_use") if block.name == "Read" => {
                let ToolInput {
                    file_path,
                    offset,
                    limit,
                } = block.input;
                let Some(file) = file_path.as_str().and_then(wanted) else {
                    return;
                };
                let is_whole = limit.is_none() && offset.as_u64().is_none_or(|offset| offset <= 1);
                let id = if block.id.is_empty() {
                    format!("line {number}")
                } else {
                    block.id
                };
                self.calls.insert(id, Call { file, is_whole });
            }
            ("user", "tool_result") if block.is_error == Some(true) => {
                self.calls.remove(&block.tool_use_id);
            }
            _ => {}
        }
    }
}

/// Most lines say nothing of tools, and are not parsed a second time.
fn tool_blocks(line: &[u8]) -> Vec<Block> {
    let parsed = memchr::memmem::find(line, b"tool_use")
        .and_then(|_| serde_json::from_slice::<TranscriptLine>(line).ok());
    parsed.map(|line| line.message.content).unwrap_or_default()
}
