//! Words and text in memory: near names, stems, placeholders and edits. It reads no file.

pub mod edit;
pub mod placeholders;
pub mod sentence;
pub mod terms;
pub mod words;
