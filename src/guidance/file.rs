//! One instruction file, read.

use super::InstructionReader;
use super::activation::{Activation, HeaderReader};
use super::dialect::Reading;
use super::discovery::Location;
use crate::files::paths;
use crate::parse::frontmatter;
use crate::parse::markdown;
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};

pub struct InstructionFile<'s> {
    pub location: Location<'s>,
    /// Its path as users see it.
    pub shown: String,
    pub text: String,
    pub activation: Activation,
    /// False for an imported file of code or data, which has no frontmatter and no links.
    pub is_markdown: bool,
}

impl<'s> InstructionReader<'s> {
    /// `Err` is a note that the file was skipped.
    pub fn read(&self, location: Location<'s>) -> Result<InstructionFile<'s>, Finding> {
        let text = self.tree.top.read(&location.path);
        let text = text
            .map_err(|error| self.skipped(error.finding(&location.path)))?
            .content;
        Ok(self.parse(location, text))
    }

    /// Reads `text` as if it were the file at `location`.
    pub fn parse(&self, location: Location<'s>, text: String) -> InstructionFile<'s> {
        let reading = if self.client.is_some() {
            Reading::Client
        } else {
            Reading::Author
        };
        let activation = self.activation(&location, &text, reading);
        InstructionFile {
            shown: self.tree.shown(&location.path),
            is_markdown: markdown::has_extension(&location.path)
                || self.classify(&location.path).is_some(),
            location,
            text,
            activation,
        }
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
        self.text[self.body_start()..].trim()
    }

    pub fn body_start(&self) -> usize {
        let body = if self.is_markdown {
            frontmatter::body(&self.text)
        } else {
            &self.text
        };
        self.text.len() - body.trim_start().len()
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
}
