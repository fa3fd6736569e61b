//! The STOPs and the index of a skeleton, as a Markdown parser sees them.

use std::ops::Range;

use super::carved::CarvedPage;
use super::{CarveSettings, SECTIONS};

/// A block of the skeleton, and the sections that it names.
pub struct Mark<'t> {
    pub span: Range<usize>,
    pub files: Vec<&'t str>,
}

impl<'t> Mark<'t> {
    /// Only the sections that are named from the offset `names_from` on count.
    fn new(skeleton: &'t CarvedPage, span: Range<usize>, names_from: usize) -> Self {
        Self {
            files: named_sections(skeleton, names_from..span.end),
            span,
        }
    }
}

pub struct SkeletonMarks<'t> {
    pub stops: Vec<Mark<'t>>,
    /// From its heading to the end of its table.
    pub index: Option<Mark<'t>>,
}

impl<'t> SkeletonMarks<'t> {
    pub fn of(skeleton: &'t CarvedPage, settings: &CarveSettings) -> Self {
        let text = skeleton.content();
        let outline = skeleton.outline();
        let quotes = outline
            .quotes
            .iter()
            .filter(|quote| text[quote.start..].starts_with(&settings.stop_marker));
        let stops = quotes
            .map(|quote| Mark::new(skeleton, quote.clone(), quote.start))
            .filter(|stop| !stop.files.is_empty());

        let sections = outline
            .sections()
            .into_iter()
            .filter(|(heading, _)| text[heading.span.clone()].starts_with(&settings.index_heading));
        let mut indexes: Vec<Mark<'t>> = sections
            .filter_map(|(_, section)| {
                let table = outline
                    .tables
                    .iter()
                    .find(|table| section.contains(&table.start))?;
                Some(Mark::new(skeleton, section.start..table.end, table.start))
            })
            .collect();
        indexes.sort_by_key(|index| index.files.is_empty());
        Self {
            stops: stops.collect(),
            index: indexes.into_iter().next(),
        }
    }
}

/// The `FILE` of each path that ends `sections/FILE` in these bytes, outside comments.
pub fn named_sections(page: &CarvedPage, within: Range<usize>) -> Vec<&str> {
    let text = page.content();
    let needle = format!("{SECTIONS}/");
    let starts = memchr::memmem::find_iter(&text.as_bytes()[within.clone()], &needle);
    let named = starts.map(|at| within.start + at).filter_map(|at| {
        let after = &text[at + needle.len()..within.end];
        let run = after
            .split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c))
            .next()?;
        let (file, rest) = run.split_at(run.rfind(".md")? + ".md".len());
        let is_whole = !text[..at].ends_with(|c| continues_name(c) || c == '.')
            && !rest
                .trim_start_matches(['.', '/'])
                .starts_with(continues_name);
        (is_whole && !page.outline().in_comment(at)).then_some(file)
    });
    named
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}

/// Only ASCII counts: Chinese and Japanese put no space around a path, though a file's own name may
/// be in those scripts.
fn continues_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_".contains(c)
}
