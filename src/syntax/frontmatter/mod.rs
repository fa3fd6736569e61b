//! The block of keys at the top of a Markdown file.
//!
//! This file finds the block and reads it as YAML. Much real frontmatter is not YAML, so `fields`
//! splits it by its lines, and `departures` reads it as a forgiving client does.

pub mod departures;
pub mod fields;
pub mod values;

use std::ops::Range;

use serde_json::{Map, Value};

use super::yaml;
use crate::diagnostics::{Code, Fault, Finding};
use crate::fs::{Limits, ReadError, Root, Text};
use crate::text;

/// Enough for nearly every frontmatter in one read.
const FIRST_READ: usize = 2048;

/// Where the parts of a file lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fences {
    pub yaml: Range<usize>,
    pub body: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Absence {
    NoOpeningFence,
    NoClosingFence { opened: usize },
}

pub fn fences(text: &str) -> Result<Fences, Absence> {
    let mut lines = text::lines(text);
    let first = lines.find(|(_, line)| !line.trim().is_empty());
    let (opened, fence) = first
        .filter(|(_, line)| is_fence(line.trim_start_matches(text::BYTE_ORDER_MARK)))
        .ok_or(Absence::NoOpeningFence)?;
    let (closed, closing) = lines
        .find(|(_, line)| is_fence(line))
        .ok_or(Absence::NoClosingFence { opened })?;
    Ok(Fences {
        yaml: opened + fence.len()..closed,
        body: closed + closing.len(),
    })
}

/// The bytes of blank lines at the top of a file.
pub fn blank_start(text: &str) -> usize {
    let blank = &text[..text.len() - text.trim_start().len()];
    blank.rfind('\n').map_or(0, |newline| newline + 1)
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

/// What follows the frontmatter, or all of a file that has none. Prose between two horizontal
/// rules is no frontmatter.
pub fn body(text: &str) -> &str {
    let header = fences(text)
        .ok()
        .filter(|fences| is_block_of_keys(&text[fences.yaml.clone()]));
    header.map_or(text, |fences| &text[fences.body..])
}

/// The offset at which the [`body`] starts.
pub fn body_start(text: &str) -> usize {
    text.len() - body(text).len()
}

/// A block that starts with a lower-case key counts however broken the rest is.
fn is_block_of_keys(block: &str) -> bool {
    let key_of = |line: &str| {
        let key = line.split_once(':')?.0.trim().trim_matches(['"', '\'']);
        key.chars().next().filter(|_| {
            key.chars()
                .all(|c| c.is_alphanumeric() || "-_.$<".contains(c))
        })
    };
    let mut lines = block
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    match lines.next().map(key_of) {
        None => true,
        Some(None) => false,
        Some(Some(initial)) => {
            !initial.is_uppercase()
                || lines.all(|line| line.starts_with([' ', '\t', '-']) || key_of(line).is_some())
        }
    }
}

/// Reads a file at least as far as its closing fence.
pub fn read(root: &Root, path: &str) -> Result<Text, ReadError> {
    root.read_start(path, FIRST_READ, |start| fences(start).is_ok())
}

/// The fields of the file at `path`, and where they are in its `text`.
pub fn parse(path: &str, text: &str, limits: &Limits) -> Result<(Value, Fences), Finding> {
    let fences = fences(text).map_err(|absence| absence.finding(path, text))?;
    let fields = values(text, &fences, limits)
        .map_err(|fault| fault.finding(Code::YamlSyntax, path, text))?;
    Ok((fields, fences))
}

/// The fields, always as a map. A fault's span counts from the top of the file.
pub fn values(text: &str, fences: &Fences, limits: &Limits) -> Result<Value, Fault> {
    let start = fences.yaml.start;
    if fences.yaml.len() > limits.frontmatter_bytes {
        let message = format!(
            "the frontmatter is over the limit of {} bytes",
            limits.frontmatter_bytes
        );
        return Err(Fault::over_limit(
            start..start,
            message,
            "frontmatter_bytes",
        ));
    }
    match yaml::parse(&text[fences.yaml.clone()], limits) {
        Ok(Value::Null) => Ok(Value::Object(Map::new())),
        Ok(fields @ Value::Object(_)) => Ok(fields),
        Ok(_) => Err(Fault::new(
            start..start,
            "the frontmatter is not a set of keys",
            "write one `key: value` on each line",
        )),
        Err(fault) => Err(Fault {
            span: start + fault.span.start..start + fault.span.end,
            ..fault
        }),
    }
}

impl Absence {
    pub fn finding(&self, path: &str, text: &str) -> Finding {
        let fault = match *self {
            Self::NoOpeningFence => Fault::new(
                0..0,
                "the file does not start with frontmatter",
                "begin it with `---`, its keys, and `---` again, each on a line of its own",
            ),
            Self::NoClosingFence { opened } => Fault::new(
                opened..opened + 3,
                "the frontmatter is never closed",
                "add a line of `---` after the last key",
            ),
        };
        fault
            .with_hidden_cause(text)
            .finding(Code::FrontmatterMissing, path, text)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn untidy_fences_read_like_clean_ones() {
        for text in [
            "---\nname: a --- b\n---\nbody",
            "\r\n  \r\n--- \r\nname: a --- b\r\n---\t\r\nbody",
            "---\nname: >-\n  a\n  ---\n  b\n---\nbody",
        ] {
            let (fields, fences) = parse("f", text, &Limits::built_in()).unwrap();
            assert_eq!(
                (fields, &text[fences.body..]),
                (json!({"name": "a --- b"}), "body")
            );
        }
    }

    #[test]
    fn a_fault_is_placed_from_the_top_of_the_file() {
        let finding = parse("f", "\n---\né: 1\nb: c: d\n---\n", &Limits::built_in()).unwrap_err();
        assert_eq!(
            (finding.code.as_str(), finding.line, finding.column),
            ("yaml-syntax", 4, 5)
        );
    }

    #[test]
    fn a_missing_fence_is_told_apart_from_an_unclosed_one() {
        assert_eq!(fences("# Title\n---\n"), Err(Absence::NoOpeningFence));
        assert_eq!(
            fences("\n---\na: 1\n"),
            Err(Absence::NoClosingFence { opened: 1 })
        );
    }
}
