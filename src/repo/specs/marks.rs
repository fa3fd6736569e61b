//! Open questions that a tool marks in a document, and boxes that nobody has ticked.

use super::{page, pattern};
use crate::repo::{Layout, SettingRegex, SpecPage};
use crate::text;

/// The offsets of the lines that have marks.
#[derive(Default)]
pub struct Marks {
    pub open: Vec<usize>,
    /// Lines whose marks are all quoted, struck out, settled, or in no form that the layout counts.
    pub passed_over: Vec<usize>,
}

/// `counts` is false for a kind of document that holds no open questions.
pub fn find(page: &SpecPage, layout: &Layout, counts: bool) -> Marks {
    let mut marks = Marks::default();
    let mut lines = page.lines().peekable();
    while let Some((at, line)) = lines.next() {
        // A mark may wrap, so each line is read together with the one that continues it.
        let next = lines
            .peek()
            .map_or("", |(_, next)| next.trim_start_matches([' ', '\t', '>']));
        let joined = format!(
            "{line} {}",
            if page::starts_block(next) { "" } else { next }
        );
        let starts_in = |patterns: &[SettingRegex]| -> Vec<usize> {
            let spans = patterns.iter().flat_map(|pattern| pattern.spans(&joined));
            let starts = spans.map(|span| {
                joined[span.clone()]
                    .rfind('[')
                    .map_or(span.start, |bracket| span.start + bracket)
            });
            starts.filter(|&start| start < line.len()).collect()
        };
        let starts = starts_in(&layout.mark);
        let is_open = |&start: &usize| {
            !is_quoted(page, at + start + text::indent(&line[start..]))
                && !is_struck_out(line, start)
                && !pattern::any_match(&layout.not_mark, own_text(&joined, line.len(), start))
        };
        if counts && starts.iter().any(is_open) {
            marks.open.push(at);
        } else if !starts.is_empty() || !starts_in(layout.mark_words.as_slice()).is_empty() {
            marks.passed_over.push(at);
        }
    }
    marks
}

/// The text from the mark at `start` to the end of its line, or of the next line if the mark wraps.
fn own_text(joined: &str, line_end: usize, start: usize) -> &str {
    let on_line = &joined[start..line_end];
    let is_whole = if on_line.starts_with('[') {
        on_line.contains(']')
    } else {
        on_line.ends_with(['.', '?'])
    };
    if is_whole {
        on_line
    } else {
        joined[start..].trim_end()
    }
}

fn is_quoted(page: &SpecPage, offset: usize) -> bool {
    page.is_inert(offset) || (page.outline.in_code(offset) && !page.outline.in_code_block(offset))
}

fn is_struck_out(line: &str, offset: usize) -> bool {
    line[..offset].matches("~~").count() % 2 == 1 && line[offset..].contains("~~")
}

/// Whether the line has a box that is not ticked, at its start or in a cell of a table.
pub fn has_open_box(line: &str) -> bool {
    line.split('|').any(|cell| {
        let rest = cell.trim_start_matches(|c: char| {
            c.is_whitespace() || c.is_ascii_digit() || "-*+>#.)".contains(c)
        });
        let is_item = rest.len() < cell.trim_start().len();
        let Some((inside, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        else {
            return false;
        };
        let is_open =
            inside == " " || (is_item && ["", "-", "~", "/", "?"].contains(&inside.trim()));
        is_open && !after.starts_with(['(', '['])
    })
}
