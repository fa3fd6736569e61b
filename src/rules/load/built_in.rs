//! Reading the built-in rules a section at a time.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::Draft;
use crate::fs::{Memo, embedded};
use crate::rules::lazy::FromSection;
use crate::rules::table::{CompiledTable, TableKind};
use crate::rules::{Layer, Origin};
use crate::syntax::toml;

/// Each `[KIND.NAME]` with all that stands under it, its own subheadings included.
fn sections() -> Vec<((&'static str, &'static str), Range<usize>)> {
    let text = embedded::RULES;
    let mut sections: Vec<((&str, &str), Range<usize>)> = Vec::new();
    for start in memchr::memmem::find_iter(text.as_bytes(), "\n[").map(|newline| newline + 1) {
        let mut steps = text[start + 1..]
            .split(']')
            .next()
            .unwrap_or_default()
            .split('.');
        let heading = (
            steps.next().unwrap_or_default(),
            steps.next().unwrap_or_default(),
        );
        match sections.last_mut() {
            Some((open, _)) if *open == heading => continue,
            Some((_, span)) => span.end = start,
            None => {}
        }
        sections.push((heading, start..text.len()));
    }
    sections
}

/// The MCP server loads the rules again for every call, so each span is parsed once in a process.
fn parsed(span: Range<usize>) -> Arc<toml::Table<'static>> {
    static PARSED: LazyLock<Memo<Range<usize>, Arc<toml::Table<'static>>>> =
        LazyLock::new(Memo::default);
    PARSED.get_or_insert_with(&span, || {
        Arc::new(toml::parse(&embedded::RULES[span.clone()]).unwrap_or_default())
    })
}

impl Draft<'_> {
    /// Reads the facts, and notes where each table and each section of settings is.
    pub(super) fn read_built_in(&mut self) {
        // A table's inputs stand just above it, and are read with it again when it is used.
        let mut inputs_start = None;
        for ((kind, name), span) in sections() {
            match kind {
                "facts" => self.read_section(span),
                "inputs" => {
                    inputs_start = Some(span.start);
                    self.read_section(span);
                }
                "choose" | "collect" => {
                    self.tables
                        .defer(name, inputs_start.take().unwrap_or(span.start)..span.end);
                }
                "settings" => self.settings.defer(name, span),
                _ => {}
            }
        }
    }

    fn read_section(&mut self, span: Range<usize>) {
        self.offset = span.start;
        self.read_layer(&parsed(span));
        self.offset = 0;
    }
}

impl FromSection for CompiledTable {
    fn from_section(name: &str, span: Range<usize>) -> Self {
        let layers = [Layer::built_in()];
        let mut draft = Draft::new(&layers);
        draft.read_section(span.clone());
        draft
            .tables
            .take(name)
            .unwrap_or_else(|| Self::new(name, TableKind::Choose, Origin { layer: 0, span }))
    }
}

impl FromSection for Value {
    fn from_section(name: &str, span: Range<usize>) -> Self {
        toml::table_to_json(&parsed(span))["settings"][name].take()
    }
}
