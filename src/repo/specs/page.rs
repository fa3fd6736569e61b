//! One Markdown document, as lines and blocks.

use std::ops::Range;

use crate::diagnostics::findings::line_at;
use crate::diagnostics::{Code, Fault, Finding};
use crate::fs::{Access, Root};
use crate::repo::SettingRegex;
use crate::syntax::{Heading, Outline, markdown};
use crate::text::{self, indent};

const FENCES: [&str; 2] = ["```", "~~~"];

pub struct SpecPage {
    /// From the project's top.
    pub path: String,
    /// With `\n` for every line ending.
    pub text: String,
    pub outline: Outline,
    /// A private page counts as evidence, and is never quoted.
    pub is_private: bool,
}

impl SpecPage {
    pub fn read(top: &Root, path: &str, access: Access) -> Result<Self, Finding> {
        let text = top
            .read_confined("", path)
            .map_err(|error| error.finding(path))?;
        let text = text.content.replace("\r\n", "\n").replace('\r', "\n");
        markdown::check_size(&text, &top.limits)
            .map_err(|fault| fault.finding(Code::Unreadable, path, &text))?;
        Ok(Self {
            path: path.to_owned(),
            outline: Outline::of(&without_tag_lines(&text)),
            is_private: top.privacy(path, access).is_some(),
            text,
        })
    }

    /// Each line without its ending, and where it starts.
    pub fn lines_in(&self, span: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        text::lines(&self.text[span.clone()])
            .map(move |(at, line)| (span.start + at, line.trim_end()))
    }

    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.lines_in(0..self.text.len())
    }

    /// The lines outside code fences and comments.
    pub fn prose_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.prose_lines_in(0..self.text.len())
    }

    pub fn prose_lines_in(&self, span: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        self.lines_in(span)
            .filter(|(at, line)| !self.is_inert(at + indent(line)))
    }

    /// An indented block is no code here, since people indent subtasks under nothing.
    pub fn is_inert(&self, offset: usize) -> bool {
        let block = self.outline.code_block_at(offset);
        block.is_some_and(|block| self.is_fenced(block)) || self.outline.in_comment(offset)
    }

    fn is_fenced(&self, block: &Range<usize>) -> bool {
        FENCES
            .iter()
            .any(|fence| self.text[block.clone()].starts_with(fence))
    }

    pub fn line_number(&self, offset: usize) -> u32 {
        line_at(&self.text, offset)
    }

    pub fn title(&self) -> Option<&Heading> {
        self.outline.headings.first()
    }

    /// The whole line that `offset` is in, with its ending.
    pub fn line_span(&self, offset: usize) -> Range<usize> {
        let start = self.text[..offset]
            .rfind('\n')
            .map_or(0, |newline| newline + 1);
        start
            ..self.text[offset..]
                .find('\n')
                .map_or(self.text.len(), |end| offset + end + 1)
    }

    /// The heading that is written on the line that starts at `start`.
    pub fn heading_at(&self, start: usize) -> Option<usize> {
        let headings = &self.outline.headings;
        let index = headings.partition_point(|heading| heading.span.start < start);
        (headings.get(index)?.span.start < self.line_span(start).end).then_some(index)
    }

    /// The headings below the title that `offset` lies under, outermost first.
    pub fn headings_above(&self, offset: usize) -> Vec<&Heading> {
        let headings = &self.outline.headings;
        let mut above: Vec<&Heading> = Vec::new();
        for heading in headings[..headings.partition_point(|heading| heading.span.start < offset)]
            .iter()
            .rev()
        {
            if heading.level > 1 && above.last().is_none_or(|inner| heading.level < inner.level) {
                above.push(heading);
            }
            if heading.level <= 2 {
                break;
            }
        }
        above.reverse();
        above
    }

    /// Whether `offset` lies under a heading that `pattern` matches, if there is a pattern.
    pub fn is_under(&self, offset: usize, pattern: Option<&SettingRegex>) -> bool {
        pattern.is_none_or(|pattern| {
            self.headings_above(offset)
                .iter()
                .any(|heading| pattern.is_match(&heading.text))
        })
    }

    /// What belongs to the line at `start`, as far as `limit`: a heading's section, or a list item with its details.
    pub fn block(&self, start: usize, limit: usize) -> Range<usize> {
        if let Some(index) = self.heading_at(start) {
            let headings = &self.outline.headings[index..];
            let next = headings[1..]
                .iter()
                .find(|next| next.level <= headings[0].level);
            return start..next.map_or(limit, |next| {
                self.line_span(next.span.start).start.min(limit)
            });
        }
        let first = self.line_span(start);
        let margin = indent(&self.text[first.clone()]);
        let mut end = first.end;
        for (at, line) in self
            .lines_in(first.end..limit.max(first.end))
            .filter(|(_, line)| !line.is_empty())
        {
            let is_wrapped = at == end && !starts_block(line);
            if indent(line) <= margin && !is_wrapped {
                break;
            }
            end = self.line_span(at).end;
        }
        start..end
    }

    /// What makes the rest of the document mean something else than its author saw.
    pub fn damage(&self) -> Option<Finding> {
        let conflict = self
            .prose_lines()
            .find(|(_, line)| line.starts_with("<<<<<<< "))
            .map(|(at, _)| {
                Fault::new(
                    at..at,
                    "it has the markers of a merge conflict",
                    "resolve the conflict",
                )
            });
        let fence = self
            .outline
            .code_blocks
            .last()
            .filter(|block| self.is_unclosed(block))
            .map(|block| {
                Fault::new(
                    block.start..block.start,
                    "this code fence is never closed",
                    "close it, or what follows is not read",
                )
            });
        let comment = self
            .outline
            .comments
            .last()
            .filter(|span| !self.text[(*span).clone()].ends_with("-->"))
            .map(|span| {
                Fault::new(
                    span.start..span.start,
                    "this comment is never closed",
                    "end it with `-->`, or what follows is not read",
                )
            });
        let binary = self
            .text
            .find('\0')
            .map(|at| Fault::new(at..at, "it is not text", "save it as UTF-8"));
        Some(binary.or(conflict).or(fence).or(comment)?.finding(
            Code::Unreadable,
            &self.path,
            &self.text,
        ))
    }

    fn is_unclosed(&self, block: &Range<usize>) -> bool {
        let last = self.text[block.clone()].trim_end().lines().skip(1).last();
        self.is_fenced(block)
            && self.text[block.end..].trim().is_empty()
            && last.is_some_and(|last| !FENCES.iter().any(|fence| last.ends_with(fence)))
    }
}

/// `text` with spaces in place of each line of tags, such as `<verification>`. Prompts are structured with such tags,
/// and Markdown would read a fence or a heading that follows one as HTML.
fn without_tag_lines(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| {
        let content = line.trim();
        let is_tag = content.starts_with('<') && content.ends_with('>') && !content.contains("--");
        if is_tag {
            format!("{}\n", " ".repeat(line.len() - 1)).into()
        } else {
            std::borrow::Cow::from(line)
        }
    });
    lines.collect()
}

/// Whether the line opens a list item, heading, row or rule, and so does not continue a sentence.
pub fn starts_block(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    line.starts_with(['-', '+', '#', '|', '>'])
        || line.starts_with("* ")
        || line.starts_with("**")
        || (after_number.len() < line.len() && after_number.starts_with([' ', ')']))
}
