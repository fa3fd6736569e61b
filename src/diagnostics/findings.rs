//! The one shape in which every job reports a problem.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Code;
use crate::text::{Edit, secrets};

/// How much a finding matters.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Probably a mistake.
    Warning,
    /// Something will not work.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A problem at a place in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of problem, in kebab case.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// The file, relative to the root. Empty when the problem is in the request.
    pub path: String,
    /// Counted from 1. A problem with a whole file is on line 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
    /// The line on which the problem ends.
    pub end_line: u32,
    /// The column just past its end. It equals `column` for a problem at one point.
    pub end_column: u32,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    #[serde(skip)]
    pub(crate) remedy: Option<Box<Remedy>>,
    #[serde(skip)]
    pub(crate) excerpt: Option<Box<Excerpt>>,
    #[serde(skip)]
    pub(crate) subject: Option<Box<str>>,
}

/// What `check --fix` does about a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    Edit(Edit),
    /// Saving the file as plain UTF-8.
    Reencode,
    Rename(&'static str),
    /// Adding a line to another file, which need not exist.
    Append {
        path: String,
        line: String,
    },
}

/// The source line of a finding, and the bytes of it to underline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

/// How much of a very long line an excerpt keeps on each side of the problem.
const EXCERPT_REACH: usize = 400;

impl Finding {
    pub(crate) fn error(code: Code, path: &str, message: impl Into<String>) -> Self {
        Self::of_team(code.name(), path, message)
    }

    /// An error under a code that a team's rules define.
    pub(crate) fn of_team(code: &str, path: &str, message: impl Into<String>) -> Self {
        Self {
            code: code.to_owned(),
            severity: Severity::Error,
            path: path.to_owned(),
            line: 1,
            column: 1,
            end_line: 1,
            end_column: 1,
            remedy: None,
            message: secrets::masked(&message.into()).into_owned(),
            help: String::new(),
            excerpt: None,
            subject: None,
        }
    }

    pub(crate) fn warning(code: Code, path: &str, message: impl Into<String>) -> Self {
        Self::error(code, path, message).with_severity(Severity::Warning)
    }

    pub(crate) fn info(code: Code, path: &str, message: impl Into<String>) -> Self {
        Self::error(code, path, message).with_severity(Severity::Info)
    }

    /// For something stored by a later release. `subject` is such as "this file is".
    pub(crate) fn too_new(
        code: Code,
        path: &str,
        subject: &str,
        version: u64,
        newest: u64,
    ) -> Self {
        let message = format!(
            "{subject} version {version}, and this skillrules reads up to version {newest}"
        );
        Self::error(code, path, message).help("upgrade skillrules")
    }

    pub(crate) fn is(&self, code: Code) -> bool {
        self.code == code.name()
    }

    /// Says what in the file the finding is about, such as a key or a path that is named.
    pub(crate) fn about(self, subject: impl Into<Box<str>>) -> Self {
        Self {
            subject: Some(subject.into()),
            ..self
        }
    }

    /// The text that it points at, as far as that is on its first line.
    pub(crate) fn marked(&self) -> Option<&str> {
        let excerpt = self.excerpt.as_ref()?;
        Some(&excerpt.text[excerpt.marked.clone()])
    }

    /// What tells the finding from others of its code in its file, whatever its wording and line:
    /// what it was said to be [about](Self::about), or else the text that it points at or first names.
    pub(crate) fn subject(&self) -> &str {
        // One character only marks a position.
        let marked = self
            .marked()
            .filter(|marked| marked.chars().nth(1).is_some());
        self.subject
            .as_deref()
            .or(marked)
            .or(self.message.split('`').nth(1))
            .unwrap_or_default()
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Turns an error into the warning with which a run goes on.
    pub(crate) fn worked_around(self, consequence: &str) -> Self {
        Self {
            message: format!("{consequence}: {}", self.message),
            severity: Severity::Warning,
            ..self
        }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    pub(crate) fn fixed_by(self, remedy: Option<Remedy>) -> Self {
        Self {
            remedy: remedy.map(Box::new),
            ..self
        }
    }

    pub(crate) fn fixed_by_edit(self, edit: Option<Edit>) -> Self {
        self.fixed_by(edit.map(Remedy::Edit))
    }

    pub(crate) fn on_line(self, line: u32) -> Self {
        Self {
            line,
            end_line: line,
            ..self
        }
    }

    /// Places the finding at the bytes `span` of its file's `text`.
    pub(crate) fn at(self, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = memchr::memchr2(b'\r', b'\n', &text.as_bytes()[start..])
            .map_or(text.len(), |end| start + end);
        let from = text
            .floor_char_boundary(start.saturating_sub(EXCERPT_REACH))
            .max(line_start);
        let to = text
            .floor_char_boundary(start + EXCERPT_REACH)
            .min(line_end);
        let end = text.floor_char_boundary(span.end).clamp(start, to);
        let excerpt = Excerpt {
            text: secrets::masked(&text[from..to]).into_owned(),
            marked: start - from..end - from,
        };
        let line = line_at(text, start);
        let through = &text[line_start..text.floor_char_boundary(span.end).max(start)];
        let last_line = through.rsplit('\n').next().unwrap_or_default();
        Self {
            line,
            end_line: line + line_at(through, through.len()) - 1,
            end_column: counted(last_line.chars().count()),
            column: counted(text[line_start..start].chars().count()),
            excerpt: Some(Box::new(excerpt)),
            ..self
        }
    }

    /// Places the finding where `other` is, for a caller that no longer has the file's text.
    pub(crate) fn at_place_of(self, other: &Self) -> Self {
        Self {
            line: other.line,
            column: other.column,
            end_line: other.end_line,
            end_column: other.end_column,
            excerpt: other.excerpt.clone(),
            ..self
        }
    }

    pub(crate) fn is_of_whole_file(&self) -> bool {
        self.excerpt.is_none() && self.line == 1
    }

    /// `FILE:LINE`, or the file alone for a problem with all of it.
    pub(crate) fn place(&self) -> String {
        if self.is_of_whole_file() {
            self.path.clone()
        } else {
            format!("{}:{}", self.path, self.line)
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.severity)?;
        if !self.path.is_empty() {
            write!(f, "{}: ", self.place())?;
        }
        f.write_str(&self.message)?;
        if !self.help.is_empty() {
            write!(f, " ({})", self.help)?;
        }
        Ok(())
    }
}

/// The advice that goes with every refusal of an input that is past a limit.
pub fn raise_limit(setting: &str) -> String {
    format!("raise `settings.limits.{setting}` in .skillrules/rules.toml if this input is sound")
}

/// The 1-based line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    counted(memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count())
}

fn counted(before: usize) -> u32 {
    u32::try_from(before + 1).unwrap_or(u32::MAX)
}

/// What a parser knows of a problem: all but the file's name and the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub span: Range<usize>,
    pub message: String,
    pub help: String,
    /// Whether the input is too costly, and perhaps not wrong at all.
    pub is_limit: bool,
}

impl Fault {
    pub fn new(span: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: help.into(),
            is_limit: false,
        }
    }

    /// `setting` is the one under `[settings.limits]` that would allow it.
    pub fn over_limit(span: Range<usize>, message: impl Into<String>, setting: &str) -> Self {
        Self {
            is_limit: true,
            ..Self::new(span, message, raise_limit(setting))
        }
    }

    /// For a parser's fault: adds a likely cause that its reader could not see, or would not suspect.
    pub fn with_hidden_cause(self, text: &str) -> Self {
        let start = text.floor_char_boundary(self.span.start);
        // A parser may give up a line after the trouble began.
        let from = text[..start]
            .rmatch_indices('\n')
            .nth(1)
            .map_or(0, |(newline, _)| newline);
        let near = &text[from..text[start..]
            .find('\n')
            .map_or(text.len(), |end| start + end)];
        let cause = match text.trim() {
            "" => "it is empty",
            all if all.contains('\r') && !all.contains('\n') => {
                "its lines end in CR alone, not LF or CRLF"
            }
            all if all.starts_with("```") => "it is wrapped in a Markdown code fence",
            _ if near.contains('\u{a0}') => "there is a no-break space here, which is not a space",
            _ => return self,
        };
        Self {
            message: format!("{} ({cause})", self.message),
            ..self
        }
    }

    pub fn finding(self, code: Code, path: &str, text: &str) -> Finding {
        Finding::error(code, path, self.message)
            .help(self.help)
            .at(text, self.span)
    }
}

/// The answer of every command that checks files.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// In reading order.
    pub findings: Vec<Finding>,
    /// Their counts.
    pub summary: Summary,
}

/// How many files were looked at, and what was found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The files that were checked.
    pub files: usize,
    /// The findings of severity error.
    pub errors: usize,
    /// The findings of severity warning.
    pub warnings: usize,
    /// The findings of severity info.
    pub infos: usize,
}

impl Report {
    pub(crate) fn new(mut findings: Vec<Finding>, files: usize) -> Self {
        sort(&mut findings);
        let count = |severity| findings.iter().filter(|f| f.severity == severity).count();
        let summary = Summary {
            files,
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            infos: count(Severity::Info),
        };
        Self { findings, summary }
    }
}

/// Puts findings in reading order, whatever order the threads found them in, and drops repeats.
pub fn sort(findings: &mut Vec<Finding>) {
    fn key(f: &Finding) -> (&str, u32, u32, &str, &str) {
        (&f.path, f.line, f.column, &f.code, &f.message)
    }
    findings.sort_by(|a, b| key(a).cmp(&key(b)));
    findings.dedup();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_from_one() {
        let text = "one\r\ntwö three\r\n";
        let start = text.find("three").unwrap();
        let finding = Finding::error(Code::Schema, "f", "m").at(text, start..text.len());
        assert_eq!((finding.line, finding.column), (2, 5));
        let excerpt = finding.excerpt.unwrap();
        assert_eq!(&excerpt.text[excerpt.marked], "three");
    }

    #[test]
    fn a_span_past_the_end_is_placed_at_the_end() {
        let finding = Finding::error(Code::Schema, "f", "m").at("a\nb", 90..99);
        assert_eq!((finding.line, finding.column), (2, 2));
    }
}
