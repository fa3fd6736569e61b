//! Changing some bytes of a text, and leaving the rest as they are.

use std::ops::Range;

/// A replacement for some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

/// An edit that overlaps an earlier one is left out.
pub fn apply<'e>(text: &str, edits: impl IntoIterator<Item = &'e Edit>) -> String {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| edit.span.start);
    let mut result = String::new();
    let mut done = 0;
    for edit in edits {
        if edit.span.start >= done {
            result.extend([&text[done..edit.span.start], &edit.text]);
            done = edit.span.end;
        }
    }
    result + &text[done..]
}
