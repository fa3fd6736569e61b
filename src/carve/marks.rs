//! The STOPs and the index of a skeleton, as a Markdown parser sees them.

use std::ops::Range;

use super::carved::Page;
use super::{SECTIONS, Settings};

/// A block of the skeleton, and the sections that it names.
pub struct Mark<'t> {
    pub span: Range<usize>,
    pub files: Vec<&'t str>,
}

pub struct Marks<'t> {
    pub stops: Vec<Mark<'t>>,
    /// From its heading to the end of its table.
    pub index: Option<Mark<'t>>,
}

impl<'t> Marks<'t> {
    pub fn of(skeleton: &'t Page, settings: &Settings) -> Self {
        let (text, outline) = (skeleton.content(), skeleton.outline());
        let mark = |span: Range<usize>, names_from: usize| Mark {
            files: named_sections(skeleton, names_from..span.end),
            span,
        };
        let quotes = outline
            .quotes
            .iter()
            .filter(|quote| text[quote.start..].starts_with(&settings.stop_marker));
        let stops = quotes
            .map(|quote| mark(quote.clone(), quote.start))
            .filter(|stop| !stop.files.is_empty());

        let sections = outline
            .sections()
            .into_iter()
            .filter(|(heading, _)| text[heading.span.clone()].starts_with(&settings.index_heading));
        let mut indexes: Vec<Mark<'t>> = sections
            .filter_map(|(_, section)| {
                let table = outline.tables.iter().find(|table| section.contains(&table.start))?;
                Some(mark(section.start..table.end, table.start))
            })
            .collect();
        indexes.sort_by_key(|index| index.files.is_empty());
        Self { stops: stops.collect(), index: indexes.into_iter().next() }
    }
}

/// The `FILE` of each path that ends `sections/FILE` in these bytes, outside comments.
pub fn named_sections(page: &Page, within: Range<usize>) -> Vec<&str> {
    let text = page.content();
    let needle = format!("{SECTIONS}/");
    let is_name_char = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let named =
        memchr::memmem::find_iter(&text.as_bytes()[within.clone()], &needle).filter_map(|at| {
            let (before, after) =
                (&text[..within.start + at], &text[within.start + at + needle.len()..within.end]);
            let file = after.split(|c| !is_name_char(c) && c != '/').next()?.trim_end_matches('.');
            (file.ends_with(".md")
                && !before.ends_with(is_name_char)
                && !page.outline().in_comment(before.len()))
            .then_some(file)
        });
    named.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
