//! Open questions that a tool marks in a document.

use super::layout::Layout;
use super::page::Page;
use super::pattern;

/// The offset of each line with an open question. Words in code or a comment only speak of one.
pub fn open_marks(page: &Page, layout: &Layout) -> Vec<usize> {
    let marked = page.prose_lines().filter(|&(at, line)| {
        let mut ends = layout.mark.iter().filter_map(|mark| mark.end_in(line));
        ends.any(|end| !is_quoted(page, at + end.saturating_sub(1)))
            && !pattern::any_match(&layout.not_mark, line)
    });
    marked.map(|(at, _)| at).collect()
}

fn is_quoted(page: &Page, offset: usize) -> bool {
    page.outline.in_comment(offset)
        || (page.outline.in_code(offset) && !page.outline.in_code_block(offset))
}
