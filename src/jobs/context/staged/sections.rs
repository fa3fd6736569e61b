//! A feature's documents as sections, each small enough to be given whole.

use std::collections::HashMap;
use std::ops::Range;

use super::settings::StepSettings;
use crate::repo::SpecPage;
use crate::syntax::{frontmatter, indented, markdown};

/// The text under a heading as far as the next, or under a key of a data file.
pub struct PageSection<'w> {
    pub page: &'w SpecPage,
    pub title: &'w str,
    /// The title of the section that it is part of.
    pub parent: &'w str,
    pub span: Range<usize>,
    /// Where its subsections end.
    pub family_end: usize,
    /// The lines above `span` without which a reader could not place it.
    pub headings: Vec<Range<usize>>,
    /// Whether it is too long, and goes on in the next.
    pub is_cut: bool,
}

impl PageSection<'_> {
    pub fn text(&self) -> &str {
        &self.page.text[self.span.clone()]
    }

    /// False for a heading that only has subsections.
    pub fn has_text(&self) -> bool {
        self.text()
            .lines()
            .skip(usize::from(self.page.heading_at(self.span.start).is_some()))
            .any(|line| line.contains(char::is_alphanumeric))
    }
}

/// The sections of `page` in order. A heading that starts one of `wholes` keeps its subsections.
pub fn of<'w>(
    page: &'w SpecPage,
    wholes: &[Range<usize>],
    settings: &StepSettings,
) -> Vec<PageSection<'w>> {
    let mut sections = Vec::new();
    if markdown::has_extension(&page.path) {
        sections = under_headings(page, wholes);
    } else if settings.is_keyed(&page.path) {
        add_keys(&mut sections, page, 0..page.text.len(), &[], settings);
    }
    if sections.is_empty() {
        sections.push(section(page, "", 0..page.text.len()));
    }
    sections
        .into_iter()
        .flat_map(|section| in_parts(section, settings.section_bytes))
        .collect()
}

fn section<'w>(page: &'w SpecPage, title: &'w str, span: Range<usize>) -> PageSection<'w> {
    PageSection {
        page,
        title,
        parent: "",
        family_end: span.end,
        span,
        headings: Vec::new(),
        is_cut: false,
    }
}

fn under_headings<'w>(page: &'w SpecPage, wholes: &[Range<usize>]) -> Vec<PageSection<'w>> {
    let body = frontmatter::body_start(&page.text);
    let mut sections = vec![section(page, "", body..page.text.len())];
    let ends: HashMap<usize, usize> = wholes
        .iter()
        .map(|whole| (whole.start, whole.end))
        .collect();
    let mut whole_end = 0;
    // The title and the end of each section that is still open.
    let mut open: Vec<(&str, usize)> = Vec::new();
    for (heading, family) in page.outline.sections() {
        let start = heading.span.start;
        if start < whole_end {
            continue;
        }
        whole_end = ends.get(&start).copied().unwrap_or(0);
        if let Some(last) = sections.last_mut() {
            last.span.end = start;
        }
        open.retain(|&(_, end)| end > start);
        let parent = open.last().map_or("", |&(title, _)| title);
        open.push((&heading.text, family.end));
        sections.push(PageSection {
            parent,
            family_end: family.end,
            ..section(page, &heading.text, start..page.text.len())
        });
    }
    sections[0].family_end = sections[0].span.end;
    sections
}

/// A section for each key within `span`, or for each key under it if it only groups others. `above` are such groups.
fn add_keys<'w>(
    sections: &mut Vec<PageSection<'w>>,
    page: &'w SpecPage,
    span: Range<usize>,
    above: &[Range<usize>],
    settings: &StepSettings,
) {
    for block in indented::blocks(&page.text, span) {
        if above.len() < 2 && settings.group_keys.iter().any(|key| key == block.key) {
            let above = [
                above,
                std::slice::from_ref(&(block.span.start..block.inside)),
            ]
            .concat();
            add_keys(
                sections,
                page,
                block.inside..block.span.end,
                &above,
                settings,
            );
        } else {
            sections.push(PageSection {
                headings: above.to_vec(),
                ..section(page, block.key, block.span)
            });
        }
    }
}

/// A section of over `most` bytes as several. They part at blank lines outside code, so one may still be longer.
fn in_parts(whole: PageSection<'_>, most: usize) -> Vec<PageSection<'_>> {
    let page = whole.page;
    let is_prose = markdown::has_extension(&page.path);
    let lines: Vec<_> = page.lines_in(whole.span.clone()).collect();
    let breaks = lines.windows(2).skip(2).filter(|pair| {
        let (at, line) = pair[1];
        let may_start = if is_prose {
            pair[0].1.is_empty() || line.starts_with("- ")
        } else {
            pair[0].1.is_empty()
        };
        may_start
            && line.starts_with(|c: char| !c.is_whitespace())
            && page
                .outline
                .code_block_at(at)
                .is_none_or(|block| !is_prose || block.start == at)
    });
    let breaks: Vec<usize> = breaks
        .map(|pair| pair[1].0)
        .chain([whole.span.end])
        .collect();

    let mut starts = vec![whole.span.start];
    for pair in breaks.windows(2) {
        if starts.last().is_some_and(|start| pair[1] - start > most) {
            starts.push(pair[0]);
        }
    }
    let ends = starts.iter().skip(1).copied().chain([whole.span.end]);
    let parts = starts.iter().zip(ends).map(|(&start, end)| {
        let first_line = (start > whole.span.start && !whole.title.is_empty())
            .then(|| page.line_span(whole.span.start));
        PageSection {
            span: start..end,
            headings: whole.headings.iter().cloned().chain(first_line).collect(),
            is_cut: end < whole.span.end,
            ..whole
        }
    });
    parts.collect()
}
