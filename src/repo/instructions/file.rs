//! One instruction file, read.

use std::sync::Arc;

use super::activation::HeaderReader;
use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::paths;
use crate::project::BundleSettings;
use crate::repo::{Activation, InstructionReader, Location, Mode, Reading};
use crate::syntax::{Document, frontmatter, markdown};
use crate::text::{Edit, edit};

pub struct InstructionFile<'s> {
    pub location: Location<'s>,
    /// Its path as users see it.
    pub shown: String,
    pub document: Arc<Document>,
    pub activation: Activation,
    /// False for an imported file of code or data, which has no frontmatter and no links.
    pub is_markdown: bool,
}

impl<'s> InstructionReader<'s> {
    /// `Err` is a note that the file was skipped.
    pub fn read(&self, location: Location<'s>) -> Result<InstructionFile<'s>, Finding> {
        let document = self.documents.get(&self.tree.top, &location.path);
        Ok(self.parse(location, document.map_err(|problem| self.skipped(problem))?))
    }

    /// Reads `document` as if it were the file at `location`.
    pub fn parse(&self, location: Location<'s>, document: Arc<Document>) -> InstructionFile<'s> {
        let reading = self.client.map_or(Reading::Author, |_| Reading::Client);
        let activation = self.activation(&location, document.content(), reading);
        InstructionFile {
            shown: self.tree.shown(&location.path),
            is_markdown: markdown::has_extension(&location.path)
                || self.classify(&location.path).is_some(),
            location,
            document,
            activation,
        }
    }

    pub fn activation(&self, location: &Location<'_>, text: &str, reading: Reading) -> Activation {
        let source = location.source;
        let limits = &self.tree.top.limits;
        HeaderReader {
            text,
            source,
            sources: self.sources,
            reading,
            limits,
        }
        .read()
    }

    /// An estimate of what the file costs the model that is given it.
    pub fn tokens(&self, file: &InstructionFile<'_>, estimate: BundleSettings) -> usize {
        if !(file.is_markdown
            && self.client.is_some_and(|client| client.strips_comments)
            && file.text().contains("<!--"))
        {
            return estimate.tokens(file.body());
        }
        let comments = file.document.outline().comments.iter().map(|span| Edit {
            span: span.clone(),
            text: String::new(),
        });
        estimate.tokens(
            frontmatter::body(&edit::apply(file.text(), &comments.collect::<Vec<_>>())).trim(),
        )
    }

    /// The folder that holds the file's text, which for a symlink is its target's.
    pub fn real_folder(&self, file: &InstructionFile<'_>) -> String {
        paths::parent(&self.tree.top.real(&file.location.path)).to_owned()
    }
}

impl InstructionFile<'_> {
    pub fn text(&self) -> &str {
        self.document.content()
    }

    pub fn body(&self) -> &str {
        self.text()[self.body_start()..].trim()
    }

    pub fn body_start(&self) -> usize {
        let body = if self.is_markdown {
            self.document.body()
        } else {
            self.text()
        };
        self.text().len() - body.trim_start().len()
    }

    /// The glob by which this file applies to `path`.
    pub fn matching_glob(&self, path: &str) -> Option<&str> {
        self.activation
            .globs
            .matching(paths::below(path, &self.location.base)?)
    }

    /// The first of the `sorted` paths that this file applies to.
    pub fn first_governed<'p>(&self, sorted: &'p [String]) -> Option<&'p String> {
        match self.activation.mode {
            Mode::Path => self
                .activation
                .globs
                .first_match(sorted, &self.location.base),
            _ => paths::all_below(sorted, &self.location.base).first(),
        }
    }

    /// What keeps the file from working as its author meant.
    pub fn faults(&self) -> impl Iterator<Item = Finding> {
        let garbled = self.document.text.invalid_bytes(&self.shown);
        self.findings_of(&self.activation)
            .chain(garbled.map(|finding| finding.with_severity(Severity::Warning)))
    }

    pub fn findings_of(&self, activation: &Activation) -> impl Iterator<Item = Finding> {
        activation.faults.iter().map(|fault| {
            let finding =
                fault
                    .clone()
                    .finding(Code::InstructionsIgnored, &self.shown, self.text());
            finding.with_severity(Severity::Warning)
        })
    }
}
