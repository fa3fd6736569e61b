//! What any file with frontmatter can get wrong: its name, its encoding and its YAML.

use super::Settings;
use crate::base::document::{Document, Part};
use crate::base::edit::Edit;
use crate::base::findings::Finding;
use crate::base::frontmatter::{self, Layout};
use crate::base::limits::Limits;
use crate::base::schema::{QUOTE_IT, Violation};
use crate::base::text::{Encoding, Text};
use crate::base::{paths, words};
use crate::skills::repair::{self, Repair};

/// The findings of one file, and the edits that would mend some of them.
#[derive(Default)]
pub struct Inspection {
    pub findings: Vec<Finding>,
    pub remedies: Vec<(Finding, Remedy)>,
    /// Once set, further findings are in a mended copy of the text, where edits would not fit.
    on_copy: bool,
}

pub enum Remedy {
    Edit(Edit),
    Reencode,
    Rename(&'static str),
}

impl Inspection {
    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn report_with(&mut self, finding: Finding, remedy: Option<Remedy>) {
        let fits = |remedy: &Remedy| !self.on_copy || !matches!(remedy, Remedy::Edit(_));
        self.remedies.extend(remedy.filter(fits).map(|remedy| (finding.clone(), remedy)));
        self.findings.push(finding);
    }

    /// The file's frontmatter, or its text back when there is none to read.
    pub(super) fn open(
        &mut self,
        path: &str,
        proper_name: &'static str,
        text: Text,
        limits: &Limits,
    ) -> Result<(Document, Layout), String> {
        if paths::file_name(path) != proper_name {
            let message = format!(
                "the file is named `{}`, and only `{proper_name}` is looked for",
                paths::file_name(path)
            );
            let finding = Finding::error("file-name", path, message)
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
        let (text, fields, layout) = match frontmatter::fields(&text, &layout, limits) {
            Ok(fields) => (text, fields, layout),
            Err(fault) => {
                let Repair { culprits, mended } = repair::repair(&text, &layout, fault, limits);
                for culprit in culprits {
                    self.report_with(
                        culprit.fault.finding("yaml-syntax", path, &text),
                        culprit.edit.map(Remedy::Edit),
                    );
                }
                self.on_copy = true;
                mended.ok_or(text)?
            }
        };
        Ok((Document::from_yaml(path, text, fields, layout.yaml.clone()), layout))
    }

    fn encoding(&mut self, path: &str, text: &Text) {
        let help = "save it as UTF-8 without a mark; `check --fix` does that";
        let (finding, sure) = match text.encoding {
            Encoding::Utf8 => return,
            Encoding::Utf8WithMark => (
                Finding::warning(
                    "encoding",
                    path,
                    "the file starts with a UTF-8 byte-order mark, which hides its frontmatter from some clients",
                ),
                true,
            ),
            Encoding::Utf16 => (
                Finding::error("encoding", path, "the file is UTF-16, and clients read only UTF-8"),
                !text.content.contains('\u{fffd}'),
            ),
            Encoding::Legacy { first } => {
                // Western text has its accents one or two at a time. A longer run is another
                // code page, which rewriting would turn to nonsense.
                let western = !text
                    .content
                    .split(|c: char| c.is_ascii() || c > '\u{2122}')
                    .any(|run| run.chars().count() > 3);
                let named =
                    if western { "Windows-1252 or Latin-1" } else { "in a legacy code page" };
                (
                    Finding::error(
                        "encoding",
                        path,
                        format!("the file is {named}, and clients read only UTF-8"),
                    )
                    .at(&text.content, first..first + 1),
                    western,
                )
            }
        };
        self.report_with(
            finding.help(if sure { help } else { "convert it to UTF-8 with your editor" }),
            sure.then_some(Remedy::Reencode),
        );
    }

    /// Values that parse, but not as the text that they look like.
    pub(super) fn misread_values(
        &mut self,
        document: &Document,
        layout: &Layout,
        settings: &Settings,
    ) {
        let (path, text) = (&document.path, &document.text);
        let hint = &document.value[&settings.hint_key];
        if !text[layout.yaml.clone()].contains('#') && (hint.is_string() || hint.is_null()) {
            return;
        }
        let entries = repair::entries(text, layout);
        for entry in entries.iter().filter(|entry| {
            entry.top_level && settings.prose_keys.iter().any(|key| key == entry.key)
        }) {
            let value = &text[entry.value.clone()];
            // A comment on a line of its own cuts nothing.
            let prose = value
                .split_inclusive('\n')
                .enumerate()
                .take_while(|(index, line)| *index == 0 || !line.trim_start().starts_with('#'));
            let value = value[..prose.map(|(_, line)| line.len()).sum()].trim_end();
            let kept = repair::without_comment(value).len();
            if kept < value.len() && !value.starts_with(['"', '\'', '[', '{', '&']) {
                let (lost, span) = (
                    value[kept..].trim_start(),
                    entry.value.start..entry.value.start + value.len(),
                );
                let message = format!(
                    "` #` starts a comment, so `{}` loses \"{}\"",
                    entry.key,
                    words::clipped(lost, 200)
                );
                let finding = Finding::warning("yaml-comment-cut", path, message)
                    .help("put the whole value in double quotes; `check --fix` does that");
                self.report_with(
                    finding.at(text, span.end - lost.len()..span.end),
                    Some(Remedy::Edit(repair::quoting(text, span))),
                );
            }
        }
        if hint.is_array() || hint.is_object() {
            let key = &settings.hint_key;
            let written = entries
                .iter()
                .find(|entry| entry.top_level && entry.key == key)
                .map(|entry| entry.value.clone());
            let edit = written.map(|span| {
                repair::quoting(
                    text,
                    span.start..span.start + repair::without_comment(&text[span]).len(),
                )
            });
            let finding = Finding::warning(
                "hint-not-text",
                path,
                format!(
                    "`{key}` is read as a list, not as text, and some clients then drop the skill"
                ),
            );
            let finding = document.place(
                finding.help("put it in quotes, on one line; `check --fix` does that for `[x]`"),
                &[key],
                Part::Value,
            );
            self.report_with(finding, edit.map(Remedy::Edit));
        }
    }

    pub fn violation(&mut self, document: &Document, violation: Violation) {
        let span = violation
            .help
            .starts_with(QUOTE_IT)
            .then(|| document.span(&violation.path, Part::Value))
            .flatten();
        let edit = span.and_then(|span| {
            let token = document.text[span.clone()].split([' ', '\t', ',', ']', '}']).next()?;
            token
                .starts_with(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c))
                .then(|| repair::quoting(&document.text, span.start..span.start + token.len()))
        });
        self.report_with(document.violation(violation), edit.map(Remedy::Edit));
    }
}
