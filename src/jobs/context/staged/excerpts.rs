//! Parts of documents, gathered into one piece for each file.

use std::ops::Range;

use indexmap::IndexMap;

use crate::project::{Lines, Piece};
use crate::repo::SpecPage;

/// Stands where lines were left out.
const ELLIPSIS: &str = "\n\n[…]\n\n";

#[derive(Default)]
pub struct Excerpts<'w>(IndexMap<&'w str, PageExcerpt<'w>>);

struct PageExcerpt<'w> {
    page: &'w SpecPage,
    spans: Vec<Range<usize>>,
    names: Vec<String>,
}

impl<'w> Excerpts<'w> {
    pub fn add(&mut self, page: &'w SpecPage, span: Range<usize>, name: Option<&str>) {
        let excerpt = self.0.entry(&page.path).or_insert_with(|| PageExcerpt {
            page,
            spans: Vec::new(),
            names: Vec::new(),
        });
        excerpt
            .spans
            .push(span.start..span.start + page.text[span].trim_end().len());
        excerpt.names.extend(name.map(str::to_owned));
    }

    /// Adds to the names of what is taken from a page.
    pub fn name(&mut self, page: &SpecPage, name: &str) {
        if let Some(excerpt) = self.0.get_mut(page.path.as_str()) {
            excerpt.names.push(name.to_owned());
        }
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
        let spans = self.merged();
        Piece {
            path: self.page.path.clone(),
            parts: self.names.clone(),
            lines: spans
                .iter()
                .filter_map(|span| Lines::of(&self.page.text, span.clone()))
                .collect(),
            body: spans
                .iter()
                .map(|span| self.closed(span))
                .collect::<Vec<_>>()
                .join(ELLIPSIS),
            ..Piece::default()
        }
    }

    /// The text of `span`. A fence that it cuts through is closed, lest it swallow the rest of the bundle.
    fn closed(&self, span: &Range<usize>) -> String {
        let cut = self
            .page
            .outline
            .code_block_at(span.end)
            .filter(|block| block.start >= span.start);
        let opening = cut.map_or("", |block| &self.page.text[block.clone()]);
        let fence = &opening[..opening.len() - opening.trim_start_matches(['`', '~']).len()];
        format!("{}\n{fence}", &self.page.text[span.clone()])
            .trim_end()
            .to_owned()
    }
}
