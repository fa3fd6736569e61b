//! Where each key and value of a YAML or JSON text is written.

use std::collections::HashMap;
use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use saphyr_parser::{Event, Parser};
use serde_json::Value;

use super::{Part, lenient};

/// A value, and what it holds. A text that does not parse gives as much as was read.
#[derive(Clone, Debug, Default)]
pub struct SpanTree {
    start: usize,
    /// A scalar as it is written, so `3.10` is not yet `3.1`.
    spelling: String,
    children: Vec<Child>,
}

#[derive(Clone, Debug)]
struct Child {
    /// `None` for an item of a list.
    key: Option<(String, usize)>,
    value: SpanTree,
}

impl SpanTree {
    pub fn of_json(text: &str) -> Self {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        parsed
            .ok()
            .and_then(|parsed| parsed.value)
            .map(|value| Self::of_json_value(&value))
            .unwrap_or_default()
    }

    fn of_json_value(value: &ast::Value<'_>) -> Self {
        let child = |key, value| Child {
            key,
            value: Self::of_json_value(value),
        };
        let children = match value {
            ast::Value::Array(list) => list.elements.iter().map(|item| child(None, item)).collect(),
            ast::Value::Object(map) => {
                let members = map.properties.iter();
                members
                    .map(|member| {
                        child(
                            Some((member.name.as_str().to_owned(), member.start())),
                            &member.value,
                        )
                    })
                    .collect()
            }
            _ => Vec::new(),
        };
        let spelling = value
            .as_number_lit()
            .map_or("", |number| number.value)
            .to_owned();
        Self {
            start: value.start(),
            spelling,
            children,
        }
    }

    pub fn of_yaml(text: &str) -> Self {
        let mut reader = YamlReader {
            parser: Parser::new_from_str(text),
            offsets: text
                .char_indices()
                .map(|(at, _)| at)
                .chain([text.len()])
                .collect(),
            anchors: HashMap::new(),
        };
        reader.value().unwrap_or_default()
    }

    /// The key or value at `path` in `text`, or as near to it as there is one. A value ends with its line.
    pub fn locate(&self, text: &str, path: &[String], part: Part) -> Range<usize> {
        let start = self.start_of(path, part);
        let line = text[start..].lines().next().unwrap_or_default();
        let length = match part {
            Part::Key => line.find(':').unwrap_or(line.len()),
            Part::Value => line.trim_end().len(),
        };
        start..start + length
    }

    fn start_of(&self, path: &[String], part: Part) -> usize {
        let Some((child, rest)) = path
            .split_first()
            .and_then(|(step, rest)| Some((self.child(step)?, rest)))
        else {
            return self.start;
        };
        match &child.key {
            Some((_, start)) if rest.is_empty() && part == Part::Key => *start,
            _ => child.value.start_of(rest, part),
        }
    }

    fn child(&self, step: &str) -> Option<&Child> {
        let with_key = |is_it: fn(&str, &str) -> bool| {
            self.children
                .iter()
                .find(|child| child.key.as_ref().is_some_and(|(key, _)| is_it(key, step)))
        };
        let item = || {
            self.children
                .get(step.parse().unwrap_or(0))
                .filter(|child| child.key.is_none())
        };
        with_key(str::eq)
            .or_else(|| with_key(lenient::same_name))
            .or_else(item)
    }

    /// The same shape as the parsed value, with each number as it is written.
    pub fn spellings(&self) -> Value {
        match self.children.first().map(|first| first.key.is_some()) {
            None => Some(self.spelling.as_str())
                .filter(|spelling| {
                    spelling.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
                })
                .into(),
            Some(false) => self
                .children
                .iter()
                .map(|child| child.value.spellings())
                .collect(),
            Some(true) => self
                .children
                .iter()
                .filter_map(|child| Some((child.key.as_ref()?.0.as_str(), child.value.spellings())))
                .collect(),
        }
    }
}

struct YamlReader<'t> {
    parser: Parser<'t, saphyr_parser::StrInput<'t>>,
    /// The parser counts characters. This has the offset in bytes of each.
    offsets: Vec<usize>,
    anchors: HashMap<usize, SpanTree>,
}

impl YamlReader<'_> {
    /// The next value. `None` at the end of a list or map.
    fn value(&mut self) -> Option<SpanTree> {
        let (event, span) = self.parser.next_event()?.ok()?;
        let mut tree = SpanTree {
            start: *self.offsets.get(span.start.index())?,
            ..SpanTree::default()
        };
        let anchor = match event {
            Event::StreamStart | Event::DocumentStart(_) => return self.value(),
            Event::Alias(anchor) => {
                return Some(SpanTree {
                    start: tree.start,
                    ..self.anchors.get(&anchor)?.clone()
                });
            }
            Event::Scalar(spelling, _, anchor, _) => {
                tree.spelling = spelling.into_owned();
                anchor
            }
            Event::SequenceStart(anchor, _) => {
                while let Some(value) = self.value() {
                    tree.children.push(Child { key: None, value });
                }
                anchor
            }
            Event::MappingStart(anchor, _) => {
                while let Some(key) = self.value() {
                    tree.start = tree.start.min(key.start);
                    let value = self.value().unwrap_or_default();
                    tree.children.push(Child {
                        key: Some((key.spelling, key.start)),
                        value,
                    });
                }
                anchor
            }
            _ => return None,
        };
        if anchor != 0 {
            self.anchors.insert(anchor, tree.clone());
        }
        Some(tree)
    }
}
