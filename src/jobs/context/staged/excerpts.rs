//! Parts of documents, gathered into one piece for each file.

use std::ops::Range;

use indexmap::IndexMap;
use indexmap::IndexSet;

use super::sections::PageSection;
use crate::project::{Lines, Piece};
use crate::repo::SpecPage;
use crate::syntax::markdown;

/// Stands where lines were left out.
const ELLIPSIS: &str = "[…]";

#[derive(Default)]
pub struct Excerpts<'w>(IndexMap<&'w str, PageExcerpt<'w>>);

struct PageExcerpt<'w> {
    page: &'w SpecPage,
    spans: Vec<Range<usize>>,
    /// The ends of the spans after which their section goes on.
    cuts: Vec<usize>,
    names: IndexSet<String>,
}

impl<'w> Excerpts<'w> {
    pub fn add(&mut self, page: &'w SpecPage, span: Range<usize>, name: Option<&str>) {
        let excerpt = self.0.entry(&page.path).or_insert_with(|| PageExcerpt {
            page,
            spans: Vec::new(),
            cuts: Vec::new(),
            names: IndexSet::new(),
        });
        excerpt
            .spans
            .push(span.start..span.start + page.text[span].trim_end().len());
        excerpt.names.extend(name.map(str::to_owned));
    }

    pub fn add_section(&mut self, section: &PageSection<'w>) {
        for heading in &section.headings {
            self.add(section.page, heading.clone(), None);
        }
        self.add(
            section.page,
            section.span.clone(),
            Some(section.title).filter(|title| !title.is_empty()),
        );
        if let Some(excerpt) = self
            .0
            .get_mut(section.page.path.as_str())
            .filter(|_| section.is_cut)
        {
            excerpt
                .cuts
                .extend(excerpt.spans.last().map(|span| span.end));
        }
    }

    /// How many bytes of the section are not taken yet.
    pub fn lacks(&self, section: &PageSection<'_>) -> usize {
        let Range { start, end } = section.span;
        let end = start + section.page.text[start..end].trim_end().len();
        let taken = self
            .0
            .get(section.page.path.as_str())
            .map(PageExcerpt::merged)
            .unwrap_or_default();
        end - start
            - taken
                .iter()
                .map(|span| span.end.min(end).saturating_sub(span.start.max(start)))
                .sum::<usize>()
    }

    pub fn bytes(&self) -> usize {
        self.0
            .values()
            .flat_map(PageExcerpt::merged)
            .map(|span| span.len())
            .sum()
    }

    /// In the order in which the files were first added.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.0.values().map(PageExcerpt::piece)
    }

    /// The lines of the file that are not taken, or `None` if none of it is.
    pub fn rest_of(&self, path: &str) -> Option<Vec<Lines>> {
        let excerpt = self.0.get(path)?;
        let taken = excerpt.merged();
        let starts = [0].into_iter().chain(taken.iter().map(|span| span.end));
        let ends = taken
            .iter()
            .map(|span| span.start)
            .chain([excerpt.page.text.len()]);
        Some(
            starts
                .zip(ends)
                .filter_map(|(start, end)| Lines::of(&excerpt.page.text, start..end))
                .collect(),
        )
    }
}

impl PageExcerpt<'_> {
    /// In order, and joined where only white space lies between two.
    fn merged(&self) -> Vec<Range<usize>> {
        let mut spans = self.spans.clone();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let touches =
                next.start <= kept.end || self.page.text[kept.end..next.start].trim().is_empty();
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        spans
    }

    fn piece(&self) -> Piece {
        let SpecPage { path, text, .. } = self.page;
        let spans = self.merged();
        let mut parts: Vec<String> = spans.iter().map(|span| self.closed(span)).collect();
        if spans
            .last()
            .is_some_and(|last| self.cuts.contains(&last.end))
        {
            parts.push(String::new());
        }
        Piece {
            path: path.clone(),
            parts: self.names.iter().cloned().collect(),
            lines: spans
                .iter()
                .filter_map(|span| Lines::of(text, span.clone()))
                .collect(),
            body: parts.join(&format!("\n\n{ELLIPSIS}\n\n")),
            ..Piece::default()
        }
    }

    /// The text of `span`, in a fence if it is data. A fence that it leaves open is closed, lest it swallow what follows.
    fn closed(&self, span: &Range<usize>) -> String {
        let SpecPage {
            path,
            text,
            outline,
            ..
        } = self.page;
        if !markdown::has_extension(path) {
            return markdown::fenced(path, &text[span.clone()]);
        }
        let cut = outline
            .code_block_at(span.end)
            .filter(|block| block.start >= span.start);
        let opening = cut.map_or("", |block| &text[block.clone()]);
        let fence = &opening[..opening.len() - opening.trim_start_matches(['`', '~']).len()];
        format!("{}\n{fence}", &text[span.clone()])
            .trim_end()
            .to_owned()
    }
}
