//! Words and text in memory: near names, stems, placeholders and edits. It reads no file.

pub mod edit;
pub mod placeholders;
pub mod secrets;
pub mod sentence;
pub mod shell;
pub mod terms;
pub mod words;

use std::ops::Range;

pub use self::edit::Edit;
pub use self::sentence::Sentence;
pub use self::terms::{Analyser, Numbering, Openings, TextSettings};
pub use self::words::LetterPairs;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Where `part` is written inside the bytes `within`, or else all of them.
pub fn place_of(text: &str, part: &str, within: &Range<usize>) -> Range<usize> {
    match text[within.clone()].rfind(part) {
        Some(at) => within.start + at..within.start + at + part.len(),
        None => within.clone(),
    }
}

/// The line ending of the text's first line.
pub fn line_ending(text: &str) -> &'static str {
    if text
        .split_inclusive('\n')
        .next()
        .is_some_and(|line| line.ends_with("\r\n"))
    {
        "\r\n"
    } else {
        "\n"
    }
}

/// The bytes of white space that a line starts with.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
        + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// Each line with its line ending, and the offset at which it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line))
    })
}
