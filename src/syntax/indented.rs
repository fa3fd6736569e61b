//! The blocks of a YAML file, or of JSON that is laid out in lines, told by their indentation.
//!
//! A block is quoted as it is written, so the file need not be small enough to parse, or valid.

use std::ops::Range;

use crate::text;

/// A key with all that lies under it.
pub struct KeyBlock<'t> {
    pub key: &'t str,
    /// Whole lines.
    pub span: Range<usize>,
    /// Where the line after the key's starts.
    pub inside: usize,
}

/// The blocks of the outermost keys within `span`.
pub fn blocks(text: &str, span: Range<usize>) -> Vec<KeyBlock<'_>> {
    let mut blocks: Vec<KeyBlock<'_>> = Vec::new();
    let mut margin = None;
    for (at, line) in text::lines(&text[span.clone()]) {
        let content = line.trim();
        let indent = text::indent(line);
        let key = content
            .split_once(": ")
            .map(|(key, _)| key)
            .or(content.strip_suffix(':'));
        let Some(key) = key.filter(|_| {
            !content.starts_with(['#', '-']) && indent <= *margin.get_or_insert(indent)
        }) else {
            continue;
        };
        let start = span.start + at;
        if let Some(last) = blocks.last_mut() {
            last.span.end = start;
        }
        blocks.push(KeyBlock {
            key: key.trim_matches([' ', '"', '\'']),
            span: start..span.end,
            inside: start + line.len(),
        });
    }
    blocks
}
