//! The frontmatter of an instruction file, read line by line.
//!
//! Most of it is not YAML: `globs: **/*.ts` is a YAML error, and is how Cursor writes a rule.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::fs::glob;
use crate::syntax::Fences;
use crate::text;

const QUOTES: [char; 2] = ['"', '\''];

/// A way of writing globs.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// One glob as text.
    Single,
    /// Several globs in one text, with commas between them.
    Commas,
    /// Several texts, each in its own quotes, with no brackets around them.
    QuotedItems,
    /// `["a", "b"]`.
    InlineList,
    /// One `- item` on each line.
    BlockList,
}

impl Form {
    pub fn description(self) -> &'static str {
        match self {
            Self::Single => "as text",
            Self::Commas => "with commas between them",
            Self::QuotedItems => "in separate quotes",
            Self::InlineList => "as a list in brackets",
            Self::BlockList => "as a list",
        }
    }
}

/// A top-level key, with its value and the lines that continue it.
pub struct Field<'t> {
    pub key: &'t str,
    pub raw: &'t str,
    /// From the key to the end of the value.
    pub span: Range<usize>,
}

pub fn of<'t>(text: &'t str, fences: &Fences) -> Vec<Field<'t>> {
    let mut fields: Vec<Field<'t>> = Vec::new();
    let mut value_start = 0;
    let mut margin = None;
    for (start, line) in text::lines(&text[fences.yaml.clone()]) {
        let content = line.trim();
        let end = fences.yaml.start + start + line.trim_end().len();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = text::indent(line);
        let is_top_level = indent <= *margin.get_or_insert(indent);
        match (
            content
                .split_once(':')
                .filter(|(key, _)| is_top_level && is_key(key)),
            fields.last_mut(),
        ) {
            (Some((key, rest)), _) => {
                value_start = end - rest.len();
                let key = key.trim_end().trim_matches(QUOTES);
                fields.push(Field {
                    key,
                    raw: rest.trim(),
                    span: end - content.len()..end,
                });
            }
            (None, Some(field)) => {
                field.raw = text[value_start..end].trim();
                field.span.end = end;
            }
            (None, None) => {}
        }
    }
    fields
}

fn is_key(text: &str) -> bool {
    let key = text.trim_end().trim_matches(QUOTES);
    key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

impl Field<'_> {
    /// The lines of the value, without comments or the `|` or `>` that opens a block.
    fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.raw.lines().map(|line| without_comment(line.trim()));
        lines
            .skip_while(|line| line.starts_with(['|', '>']) && line.len() <= 2)
            .filter(|line| !line.is_empty())
    }

    /// The value as one line of text. YAML's `null` and `~` give an empty string.
    pub fn text(&self) -> String {
        let joined = self.lines().collect::<Vec<_>>().join(" ");
        if ["null", "~"].contains(&joined.as_str()) {
            String::new()
        } else {
            unquoted(&joined)
        }
    }

    /// As [`text`](Self::text), for a sentence. Its author means the ` #` in `issue #12` as text.
    pub fn prose(&self) -> String {
        let has_hash_in_word = self
            .raw
            .match_indices(" #")
            .any(|(at, hash)| self.raw[at + hash.len()..].starts_with(char::is_alphanumeric));
        if !has_hash_in_word || self.is_quoted() {
            return self.text();
        }
        let lines = self
            .raw
            .lines()
            .map(str::trim)
            .skip_while(|line| line.starts_with(['|', '>']) && line.len() <= 2);
        let lines = lines
            .filter(|line| !line.starts_with("# "))
            .map(|line| line.split(" # ").next().unwrap_or(line).trim_end());
        lines.collect::<Vec<_>>().join(" ")
    }

    pub fn is_quoted(&self) -> bool {
        self.raw.starts_with(QUOTES)
    }

    /// The quote or bracket that the value opens and never closes.
    pub fn unclosed(&self) -> Option<char> {
        let opener = self.raw.chars().next().filter(|c| "\"'[".contains(*c))?;
        let closer = if opener == '[' { ']' } else { opener };
        (!self.raw[1..].contains(closer)).then_some(opener)
    }

    /// The globs that the value holds, and how they are written.
    pub fn globs(&self) -> (Form, Vec<String>) {
        let lines: Vec<&str> = self.lines().collect();
        if lines.first().is_some_and(|first| first.starts_with("- ")) {
            let items = lines
                .iter()
                .map(|line| unquoted(line.trim_start_matches('-').trim()));
            return (Form::BlockList, split_all(items));
        }
        let joined = lines.join(",");
        // A glob may start with a character class, as in `[a-z]*.md`.
        let list = joined.strip_prefix('[').and_then(|rest| {
            rest.strip_suffix(']')
                .filter(|inner| {
                    inner
                        .find(']')
                        .is_none_or(|close| inner[..close].contains('['))
                })
                .or_else(|| self.unclosed().map(|_| rest))
        });
        let items = split_outside_quotes(list.unwrap_or(&joined));
        let globs = split_all(items.iter().map(|item| unquoted(item)));
        match list {
            Some(_) => (Form::InlineList, globs),
            None if self.text().is_empty() => (Form::Single, Vec::new()),
            None if items.len() > 1 && self.is_quoted() => (Form::QuotedItems, globs),
            None if globs.len() > 1 => (Form::Commas, globs),
            None => (Form::Single, globs),
        }
    }
}

fn split_all(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut globs = Vec::new();
    for item in items {
        globs.extend(glob::split_list(&item).map(str::to_owned));
    }
    globs
}

/// The parts of `list` between commas that are in neither quotes nor braces.
fn split_outside_quotes(list: &str) -> Vec<&str> {
    let mut quote = None;
    let mut depth = 0_usize;
    let parts = list.split(|c| {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && quote.is_none() && depth == 0
    });
    parts
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect()
}

/// A `#` inside quotes is text.
fn without_comment(line: &str) -> &str {
    let mut quote = None;
    let mut previous = ' ';
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (Some(open), _) if c == open && previous != '\\' => quote = None,
            (None, '"' | '\'') if " [,'".contains(previous) => quote = Some(c),
            (None, '#') if previous == ' ' => return line[..at].trim_end(),
            _ => {}
        }
        previous = c;
    }
    line
}

fn unquoted(value: &str) -> String {
    let Some(quote) = value.chars().next().filter(|c| QUOTES.contains(c)) else {
        return value.to_owned();
    };
    let inner = value[1..].strip_suffix(quote).unwrap_or(&value[1..]);
    match quote {
        '"' => serde_json::from_str(value).unwrap_or_else(|_| inner.to_owned()),
        _ => inner.replace("''", "'"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::syntax::frontmatter;

    fn globs(value: &str) -> Vec<String> {
        let text = format!("---\nglobs:{value}\nalwaysApply: false\n---\n");
        of(&text, &frontmatter::fences(&text).unwrap())[0].globs().1
    }

    #[test]
    fn every_spelling_gives_the_same_globs() {
        for value in [
            " **/*.{a,b}, c/*",
            "**/*.{a,b},c/*  # both",
            " \"**/*.{a,b},c/*\"",
            " '**/*.{a,b}', 'c/*' # not 'd'",
            " [\"**/*.{a,b}\", c/*]",
            " [\n  \"**/*.{a,b}\", # one\n  \"c/*\",\n]",
            "\r\n  - \"**/*.{a,b}\"\r\n\r\n  # next\r\n  - c/*\r",
            "\n- **/*.{a,b}\n- 'c/*'",
            " >-\n  **/*.{a,b},\n  c/*",
        ] {
            assert_eq!(globs(value), ["**/*.{a,b}", "c/*"], "{value:?}");
        }
    }

    #[test]
    fn an_empty_value_holds_no_glob_and_a_class_is_no_list() {
        for value in ["", " \"\"", " []", " null"] {
            assert_eq!(globs(value), [""; 0], "{value:?}");
        }
        assert_eq!(globs(" [a-z]*.[ch]"), ["[a-z]*.[ch]"]);
    }

    proptest! {
        #![proptest_config(Config { cases: 512, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_field_lies_within_the_file(header in "(a|é|:|: |- |\"|'|\\[|\\]|\\{|,| #|>|\n|\r\n|  |\u{a0}){0,30}") {
            let text = format!("---\nk:{header}\n---\n");
            for field in of(&text, &frontmatter::fences(&text).unwrap()) {
                prop_assert!(text[field.span.clone()].contains(field.key));
                prop_assert!(field.globs().1.iter().all(|glob| !glob.is_empty()));
            }
        }
    }
}
