//! One instruction file, read.

use super::Reader;
use super::activation::{Activation, HeaderReader};
use super::copies::Marker;
use super::dialect::Reading;
use super::discovery::Location;
use crate::files::paths;
use crate::parse::frontmatter;
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};

pub struct InstructionFile<'s> {
    pub location: Location<'s>,
    /// Its path as users see it.
    pub shown: String,
    pub text: String,
    pub activation: Activation,
}

impl<'s> Reader<'s> {
    /// `Err` is a note that the file was skipped.
    pub fn read(&self, location: Location<'s>) -> Result<InstructionFile<'s>, Finding> {
        let text = self.tree.top.read(&location.path);
        let text = text
            .map_err(|error| self.skipped(error.finding(&location.path)))?
            .content;
        let reading = if self.client.is_some() {
            Reading::Client
        } else {
            Reading::Author
        };
        let activation = self.activation(&location, &text, reading);
        Ok(InstructionFile {
            shown: self.tree.shown(&location.path),
            location,
            text,
            activation,
        })
    }

    pub fn activation(&self, location: &Location<'_>, text: &str, reading: Reading) -> Activation {
        let (source, limits) = (location.source, &self.tree.top.limits);
        HeaderReader {
            text,
            source,
            sources: self.sources,
            reading,
            limits,
        }
        .read()
    }

    /// The folder that holds the file's text, which for a symlink is its target's.
    pub fn real_folder(&self, file: &InstructionFile<'_>) -> String {
        paths::parent(&self.tree.top.real(&file.location.path)).to_owned()
    }
}

impl InstructionFile<'_> {
    pub fn body(&self) -> &str {
        frontmatter::body(&self.text).trim()
    }

    /// Whether `export` wrote it.
    pub fn is_copy(&self) -> bool {
        Marker::of(&self.text).is_some()
    }

    /// The glob by which this file applies to `path`.
    pub fn matching_glob(&self, path: &str) -> Option<&str> {
        self.activation
            .globs
            .matching(paths::below(path, &self.location.base)?)
    }

    /// What keeps the file from working as its author meant.
    pub fn faults(&self) -> impl Iterator<Item = Finding> {
        self.findings_of(&self.activation)
    }

    pub(super) fn findings_of(&self, activation: &Activation) -> impl Iterator<Item = Finding> {
        activation.faults.iter().map(|fault| {
            let finding = fault
                .clone()
                .finding(Code::InstructionsIgnored, &self.shown, &self.text);
            finding.with_severity(Severity::Warning)
        })
    }

    pub fn comparable_body(&self) -> String {
        comparable(self.body())
    }
}

/// A body without what differs between a team's copies of it for several clients: white space at
/// the ends of lines, no-break spaces, and the paths in links and imports. A URL stays.
pub fn comparable(body: &str) -> String {
    let mut kept = String::with_capacity(body.len());
    for line in body.lines() {
        push_without_paths(&mut kept, line.trim_end());
        kept.push('\n');
    }
    kept.pop();
    kept.replace('\u{a0}', " ")
}

fn push_without_paths(kept: &mut String, mut rest: &str) {
    while let Some(at) = memchr::memchr2(b'(', b'@', rest.as_bytes()) {
        let (before, after) = (&rest[..at], &rest[at + 1..]);
        let (mark, target) = match &rest[at..=at] {
            "(" if before.ends_with(']') => ("(", after.split(')').next().unwrap_or_default()),
            "@" => (
                "@",
                after
                    .split(char::is_whitespace)
                    .next()
                    .filter(|word| names_a_file(word))
                    .unwrap_or_default(),
            ),
            other => (other, ""),
        };
        kept.extend([
            before,
            mark,
            if target.contains("://") { target } else { "" },
        ]);
        rest = &after[target.len()..];
    }
    kept.push_str(rest);
}

/// True for `docs/style.md`, and false for `Override` or `types/node`.
fn names_a_file(word: &str) -> bool {
    let extension = paths::extension(word.trim_end_matches(['.', ',', ';', ':', ')']));
    extension.is_some_and(|own| !own.is_empty() && own.chars().all(|c| c.is_ascii_lowercase()))
}
