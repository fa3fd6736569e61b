//! Where a document states its status: in frontmatter, a line or section, a table, or a ticked box.
//!
//! This finds the statements. What their words mean is for the caller to say.

use std::ops::Range;

use crate::repo::{SettingRegex, SpecPage};
use crate::syntax::frontmatter::{self, fields};
use crate::text::words;

/// A field, a line with those that it wraps onto, or a cell of a table.
#[derive(Clone)]
pub struct StatusLine {
    /// The offset of its first line.
    pub at: usize,
    /// On one line, and without what is struck out.
    pub text: String,
}

#[derive(Default)]
pub struct StatusLines {
    /// What stands after the label or under the heading, frontmatter first.
    pub of_status: Vec<StatusLine>,
    /// The other fields, and the other lines below the title.
    pub beside: Vec<StatusLine>,
}

impl StatusLine {
    fn new(at: usize, written: &str) -> Self {
        let kept: String = written.split("~~").step_by(2).collect();
        Self {
            at,
            text: words::one_line(&kept.replace('*', "")),
        }
    }

    /// The text without the marks or the date before its first word.
    pub fn words(&self) -> &str {
        from_first_word(&self.text).trim_end_matches(['"', '\'', '`', '|', ' '])
    }

    fn with(&self, text: &str) -> Self {
        Self {
            at: self.at,
            text: text.trim().to_owned(),
        }
    }

    /// In a choice of boxes only the ticked ones count. Any other statement is itself.
    fn ticked(self) -> Vec<Self> {
        let text = self
            .text
            .replace("[X]", "[x]")
            .replace('☑', "[x]")
            .replace('☐', "[ ]");
        if !text.contains("[x]") && !text.contains("[ ]") {
            return vec![self];
        }
        let ticked = text
            .split("[x]")
            .skip(1)
            .filter_map(|rest| rest.split("[ ]").next());
        ticked.map(|choice| self.with(choice)).collect()
    }

    fn cells(&self) -> Option<Vec<&str>> {
        Some(
            self.text
                .strip_prefix('|')?
                .split('|')
                .map(str::trim)
                .collect(),
        )
    }
}

pub fn from_first_word(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphabetic())
}

impl StatusLines {
    /// `label` matches the key, the start of the line, or the heading that announces a status.
    pub fn of(page: &SpecPage, label: &SettingRegex) -> Self {
        let mut found = Self::default();
        let body = frontmatter::body_start(&page.text);
        for fences in frontmatter::fences(&page.text).iter().filter(|_| body > 0) {
            for field in fields::of(&page.text, fences) {
                let value = StatusLine::new(field.span.start, &field.text());
                if label.is_match(field.key) {
                    found.of_status.push(value);
                } else {
                    found
                        .beside
                        .push(value.with(&format!("{}: {}", field.key, value.text)));
                }
            }
        }

        let headings = &page.outline.headings;
        let under = |index: usize| {
            let end = headings
                .get(index + 1)
                .map_or(page.text.len(), |next| next.span.start);
            statements(page, headings[index].span.end..end)
        };
        let mut header = statements(
            page,
            body..page
                .title()
                .map_or(page.text.len(), |title| title.span.start),
        );
        let section = headings
            .iter()
            .enumerate()
            .find_map(|(index, heading)| Some((index, after_label(label, &heading.text)?)));
        // A first section of nothing but fields, such as `## Metadata`, is part of the header.
        for index in (0..headings.len().min(2))
            .filter(|&index| section.is_none_or(|(of_status, _)| of_status != index))
        {
            let lines = under(index);
            if index == 0 || lines.iter().all(|line| line.text.contains([':', '|'])) {
                header.extend(lines);
            }
        }
        found.add_header(&header, label);

        if let Some((index, rest)) = section {
            found
                .of_status
                .push(StatusLine::new(headings[index].span.start, rest));
            for line in under(index) {
                let parts = line.cells().unwrap_or_else(|| vec![&line.text]);
                let values = parts
                    .into_iter()
                    .map(|part| after_label(label, part).unwrap_or(part));
                found.of_status.extend(values.map(|value| line.with(value)));
            }
        }
        found.of_status = found
            .of_status
            .into_iter()
            .flat_map(StatusLine::ticked)
            .collect();
        found
            .of_status
            .retain(|statement| statement.text.contains(char::is_alphanumeric));
        found
    }

    fn add_header(&mut self, lines: &[StatusLine], label: &SettingRegex) {
        for (index, line) in lines.iter().enumerate() {
            let below = &lines[index + 1..];
            let values = match line.cells() {
                Some(cells) => in_table(line, &cells, below, label),
                None => in_line(line, below, label),
            };
            if values.is_empty() {
                self.beside.push(line.clone());
            }
            self.of_status.extend(values);
        }
    }
}

fn after_label<'t>(label: &SettingRegex, text: &'t str) -> Option<&'t str> {
    let text = from_first_word(text);
    Some(&text[label.end_in(text)?..])
}

/// A line may hold several fields, as in `Date: May | Status: Accepted`. A bare label announces the lines below.
fn in_line(line: &StatusLine, below: &[StatusLine], label: &SettingRegex) -> Vec<StatusLine> {
    let separators = line.text.match_indices(['|', '·']).map(|(at, _)| at);
    let mut rests = [0]
        .into_iter()
        .chain(separators)
        .filter_map(|at| after_label(label, &line.text[at..]));
    match rests.next() {
        Some(rest) if rest.trim().is_empty() => {
            let boxes = below
                .iter()
                .take_while(|next| next.text.starts_with("- ["))
                .count();
            let values = below.iter().take(boxes.max(1));
            values
                .filter(|next| !next.text.contains(": "))
                .cloned()
                .collect()
        }
        rest => rest.map(|rest| line.with(rest)).into_iter().collect(),
    }
}

/// The cell beside the label. In the head of a table with one row, also the cell below it.
fn in_table(
    row: &StatusLine,
    cells: &[&str],
    below: &[StatusLine],
    label: &SettingRegex,
) -> Vec<StatusLine> {
    let Some(column) = cells
        .iter()
        .position(|cell| after_label(label, cell).is_some_and(str::is_empty))
    else {
        return Vec::new();
    };
    let rows: Vec<_> = below
        .iter()
        .map_while(|row| Some((row, row.cells()?)))
        .take(3)
        .collect();
    let under = match rows.as_slice() {
        [(rule, _), (only, cells)] if !rule.text.contains(char::is_alphanumeric) => {
            cells.get(column).map(|cell| only.with(cell))
        }
        _ => None,
    };
    let beside = cells
        .get(1)
        .filter(|_| column == 0)
        .map(|cell| row.with(cell));
    under.into_iter().chain(beside).collect()
}

/// The lines of `span`. One that starts in lower case continues the sentence of the line above.
fn statements(page: &SpecPage, span: Range<usize>) -> Vec<StatusLine> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, line) in page
        .prose_lines_in(span)
        .filter(|(_, line)| !line.is_empty())
    {
        let is_field = line
            .split_whitespace()
            .next()
            .is_some_and(|first| first.ends_with(':'));
        let is_wrapped = line.trim_start().starts_with(char::is_lowercase) && !is_field;
        match spans.last_mut() {
            Some(last) if is_wrapped && page.line_span(last.end).end == at => {
                last.end = at + line.len();
            }
            _ => spans.push(at..at + line.len()),
        }
    }
    spans
        .into_iter()
        .map(|span| StatusLine::new(span.start, &page.text[span]))
        .collect()
}
