//! How a frontmatter departs from YAML. Each client forgives some of these, and drops a skill for others.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{fields, values};
use crate::diagnostics::{Code, Fault};
use crate::fs::{Encoding, Limits, Text};
use crate::syntax::{Field, yaml};
use crate::text::words;

/// Something in a skill's file that some clients repair, and for which others drop the skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Departure {
    NotUtf8,
    ByteOrderMark,
    BlankLineFirst,
    NoFrontmatter,
    UnquotedColon,
    TwoBrackets,
    UnclosedQuote,
    TabIndent,
    RepeatedKey,
    RepeatedDescription,
    InvalidYaml,
    ListedHint,
    ListedDescription,
    EmptyDescription,
    NameNotAscii,
}

impl Departure {
    /// The code under which `check` reports it.
    pub fn code(self) -> Code {
        match self {
            Self::NotUtf8 | Self::ByteOrderMark => Code::Encoding,
            Self::BlankLineFirst | Self::NoFrontmatter => Code::FrontmatterMissing,
            Self::UnquotedColon
            | Self::TwoBrackets
            | Self::UnclosedQuote
            | Self::TabIndent
            | Self::RepeatedKey
            | Self::RepeatedDescription
            | Self::InvalidYaml => Code::YamlSyntax,
            Self::ListedHint => Code::HintNotText,
            Self::ListedDescription | Self::EmptyDescription => Code::Schema,
            Self::NameNotAscii => Code::NamePortability,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::NotUtf8 => "the file is not UTF-8",
            Self::ByteOrderMark => "the file starts with a byte-order mark",
            Self::BlankLineFirst => "a blank line stands above the opening `---`",
            Self::NoFrontmatter => "the file does not start with frontmatter",
            Self::UnquotedColon => "the frontmatter is not valid YAML: a bare value holds `: `",
            Self::TwoBrackets => {
                "the frontmatter is not valid YAML: a value starts with a bracket, and is no list"
            }
            Self::UnclosedQuote => "the frontmatter is not valid YAML: a quote is never closed",
            Self::TabIndent => "the frontmatter is not valid YAML: it is indented with a tab",
            Self::RepeatedKey => "the frontmatter is not valid YAML: a key is given twice",
            Self::RepeatedDescription => {
                "the frontmatter is not valid YAML: `description` is given twice"
            }
            Self::InvalidYaml => "the frontmatter is not valid YAML",
            Self::ListedHint => "the argument hint is read as a list, not as text",
            Self::ListedDescription => "`description` is not text",
            Self::EmptyDescription => "`description` is empty",
            Self::NameNotAscii => "`name` is not ASCII",
        }
    }
}

/// A file's frontmatter, however it is written.
#[derive(Default)]
pub struct Frontmatter {
    /// The keys as the most forgiving client reads them. Null if the file has no frontmatter.
    pub values: Value,
    /// Why it is not valid YAML, if it is not.
    pub fault: Option<Fault>,
    departures: Vec<Departure>,
    /// The offset at which the body starts.
    pub body: usize,
    /// The body's first line that is not blank, which a client shows in place of a description that is absent.
    pub first_line: String,
}

impl Frontmatter {
    pub(in crate::syntax) fn read(text: &Text, limits: &Limits) -> Self {
        let read = Self::read_keys(text, limits);
        let mut lines = text.content[read.body..]
            .lines()
            .map(|line| line.trim_start_matches('#').trim());
        Self {
            first_line: lines
                .find(|line| !line.is_empty())
                .unwrap_or_default()
                .to_owned(),
            ..read
        }
    }

    fn read_keys(text: &Text, limits: &Limits) -> Self {
        let mut read = Self::default();
        read.departures.extend(match text.encoding {
            Encoding::Utf8 => None,
            Encoding::Utf8WithMark => Some(Departure::ByteOrderMark),
            Encoding::Utf16 | Encoding::Invalid => Some(Departure::NotUtf8),
        });
        let text = &text.content;
        let Ok(fences) = super::fences(text) else {
            read.departures.push(Departure::NoFrontmatter);
            return read;
        };
        if super::blank_start(text) > 0 {
            read.departures.push(Departure::BlankLineFirst);
        }
        read.body = fences.body;
        match super::values(text, &fences, limits) {
            Ok(values) => read.values = values,
            Err(fault) => {
                let fields = (!fault.is_limit).then(|| fields::of(text, &fences));
                read.salvage(text, &fields.unwrap_or_default(), limits);
                read.fault = Some(fault);
            }
        }
        read
    }

    /// Reads invalid YAML a key at a time. A value that does not parse is taken for the text that it looks like.
    fn salvage(&mut self, text: &str, fields: &[Field<'_>], limits: &Limits) {
        let mut values = serde_json::Map::new();
        let mut found = Vec::new();
        for field in fields {
            let entry = &text[field.span.clone()];
            let value = match yaml::parse(entry, limits) {
                Ok(parsed) => parsed[field.key].clone(),
                Err(_) => {
                    found.push(departure_in(entry, field.raw));
                    words::one_line(values::without_comment(field.raw)).into()
                }
            };
            found.extend(
                values
                    .insert(field.key.to_owned(), value)
                    .map(|_| match field.key {
                        "description" => Departure::RepeatedDescription,
                        _ => Departure::RepeatedKey,
                    }),
            );
        }
        found.extend(found.is_empty().then_some(Departure::InvalidYaml));
        self.departures.extend(found);
        self.values = values.into();
    }

    /// `hint_key` is the key whose value must be text, though people often write it in brackets.
    pub fn departures(&self, hint_key: &str) -> Vec<Departure> {
        let is_nested = |key: &str| self.values[key].is_array() || self.values[key].is_object();
        let text = |key: &str| self.values[key].as_str();
        let odd_values = [
            is_nested(hint_key).then_some(Departure::ListedHint),
            is_nested("description").then_some(Departure::ListedDescription),
            text("description")
                .filter(|text| text.trim().is_empty())
                .and(Some(Departure::EmptyDescription)),
            text("name")
                .filter(|name| !name.is_ascii())
                .and(Some(Departure::NameNotAscii)),
        ];
        self.departures
            .iter()
            .copied()
            .chain(odd_values.into_iter().flatten())
            .collect()
    }
}

fn departure_in(entry: &str, value: &str) -> Departure {
    match value.chars().next() {
        _ if entry.contains("\n\t") => Departure::TabIndent,
        Some(quote @ ('"' | '\'')) if value.matches(quote).count() == 1 => Departure::UnclosedQuote,
        Some('[') if value.contains(']') => Departure::TwoBrackets,
        Some('"' | '\'') => Departure::InvalidYaml,
        _ if value.contains(": ") || value.ends_with(':') => Departure::UnquotedColon,
        _ => Departure::InvalidYaml,
    }
}
