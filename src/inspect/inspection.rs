//! What any file with frontmatter can get wrong: its name, its encoding and its YAML.

use super::repair::{self, Repair};
use crate::files::limits::Limits;
use crate::files::paths;
use crate::files::text::{self, Encoding, Text};
use crate::parse::document::{DataFile, Part};
use crate::parse::frontmatter::{self, Fences};
use crate::parse::schema::Violation;
use crate::prose::edit::Edit;
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};

/// The findings of one file, and the edits that would mend some of them.
#[derive(Default)]
pub struct Inspection {
    pub findings: Vec<Finding>,
    pub remedies: Vec<(Finding, Remedy)>,
    /// Once set, further findings are in a mended copy of the text, where edits would not fit.
    on_copy: bool,
    /// Whether an agent client reads the file. Those take frontmatter only from the very first line.
    is_for_a_client: bool,
}

/// The bytes of blank lines at the top of a file.
pub fn blank_start(text: &str) -> usize {
    text[..text.len() - text.trim_start().len()]
        .rfind('\n')
        .map_or(0, |newline| newline + 1)
}

pub enum Remedy {
    Edit(Edit),
    Reencode,
    Rename(&'static str),
}

impl Inspection {
    pub fn for_a_client() -> Self {
        Self {
            is_for_a_client: true,
            ..Self::default()
        }
    }

    fn blank_line_first(&mut self, path: &str, text: &str) {
        let message = "a blank line stands above the opening `---`, so clients see no frontmatter";
        let finding = Finding::error(Code::FrontmatterMissing, path, message)
            .help("remove it; `check --fix` does that");
        let edit = Edit {
            span: 0..blank_start(text),
            text: String::new(),
        };
        self.report_with(finding.at(text, 0..0), Some(Remedy::Edit(edit)));
    }

    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn report_with(&mut self, finding: Finding, remedy: Option<Remedy>) {
        let fits = |remedy: &Remedy| !self.on_copy || !matches!(remedy, Remedy::Edit(_));
        self.remedies
            .extend(remedy.filter(fits).map(|remedy| (finding.clone(), remedy)));
        self.findings.push(finding);
    }

    /// The file's frontmatter, or its text back when there is none to read.
    pub fn open(
        &mut self,
        path: &str,
        proper_name: Option<&'static str>,
        text: Text,
        limits: &Limits,
    ) -> Result<(DataFile, Fences), String> {
        if let Some(proper_name) = proper_name.filter(|name| *name != paths::file_name(path)) {
            let message = format!(
                "the file is named `{}`, and only `{proper_name}` is looked for",
                paths::file_name(path)
            );
            let finding = Finding::error(Code::FileName, path, message)
                .help("rename it; `check --fix` does that");
            self.report_with(finding, Some(Remedy::Rename(proper_name)));
        }
        self.encoding(path, &text);
        let text = text.content;
        let layout = match frontmatter::layout(&text) {
            Ok(layout) => layout,
            Err(absence) => {
                self.report(absence.finding(path, &text));
                return Err(text);
            }
        };
        if blank_start(&text) > 0 && self.is_for_a_client {
            self.blank_line_first(path, &text);
        }
        let (text, fields, layout) = match frontmatter::fields(&text, &layout, limits) {
            Ok(fields) => (text, fields, layout),
            Err(fault) => {
                let Repair { culprits, mended } = repair::repair(&text, &layout, fault, limits);
                for culprit in culprits {
                    self.report_with(
                        culprit.fault.finding(Code::YamlSyntax, path, &text),
                        culprit.edit.map(Remedy::Edit),
                    );
                }
                self.on_copy = true;
                mended.ok_or(text)?
            }
        };
        Ok((
            DataFile::from_yaml(path, text, fields, layout.yaml.clone()),
            layout,
        ))
    }

    fn encoding(&mut self, path: &str, text: &Text) {
        let help = "save it as UTF-8 without a mark; `check --fix` does that";
        let (finding, sure) = match text.encoding {
            Encoding::Utf8 => {
                return self
                    .findings
                    .extend(text::mixed_encodings(path, &text.content));
            }
            Encoding::Utf8WithMark => (
                Finding::warning(
                    Code::Encoding,
                    path,
                    "the file starts with a UTF-8 byte-order mark, which hides its frontmatter from some clients",
                ),
                true,
            ),
            Encoding::Utf16 => (
                Finding::error(
                    Code::Encoding,
                    path,
                    "the file is UTF-16 or UTF-32, and clients read only UTF-8",
                ),
                !text.content.contains(['\u{fffd}', '\0']),
            ),
            Encoding::Invalid => return self.findings.extend(text.invalid_bytes(path)),
        };
        self.report_with(
            finding.help(if sure {
                help
            } else {
                "convert it to UTF-8 with your editor"
            }),
            sure.then_some(Remedy::Reencode),
        );
    }

    pub fn violation(&mut self, document: &DataFile, violation: Violation) {
        self.violation_as(Severity::Error, document, violation);
    }

    /// A boolean never gets quotes: whatever reads `internal: true` would not take `"true"`.
    pub fn violation_as(&mut self, severity: Severity, document: &DataFile, violation: Violation) {
        let span = violation
            .lacks_quotes
            .then(|| document.span(&violation.path, Part::Value))
            .flatten();
        let edit = span.and_then(|span| {
            let token = document.text[span.clone()]
                .split([' ', '\t', ',', ']', '}'])
                .next()?;
            (token.starts_with(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c))
                && !["true", "false"].contains(&token.to_lowercase().as_str()))
            .then(|| repair::quoting(&document.text, span.start..span.start + token.len()))
        });
        self.report_with(
            document.violation(violation).with_severity(severity),
            edit.map(Remedy::Edit),
        );
    }
}
