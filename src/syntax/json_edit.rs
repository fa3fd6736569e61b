//! Adding to a JSON file and taking from it, without changing its comments or its layout.
//!
//! The parser says where each value lies. The edits are made here, because taking out what was added
//! must give back the same bytes, and the parser's own editor lays a file of one line out anew.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use serde::Serialize;
use serde_json::Value;

use super::{DataFile, Part};
use crate::diagnostics::{Code, Finding};
use crate::text::{self, Edit, edit};

/// The text of `file` with the keys and items of `wanted` that it lacks. A list has an item if one of
/// its own `covers` it. `text` is the file with any comments that it has.
pub fn add(
    file: &DataFile,
    text: &str,
    wanted: &Value,
    covers: fn(&Value, &Value) -> bool,
) -> Result<String, Finding> {
    let mut text = text.to_owned();
    let mut pending = vec![(Vec::new(), &file.value, wanted)];
    while let Some((path, present, wanted)) = pending.pop() {
        let mut additions = Vec::new();
        let refusal = |shape: &str| {
            let finding = Finding::error(Code::Syntax, &file.path, format!("this is not {shape}"));
            file.place(finding.help("correct it, or remove it"), &path, Part::Value)
        };
        match wanted {
            Value::Object(members) => {
                let present = present
                    .as_object()
                    .ok_or_else(|| refusal("a set of keys"))?;
                for (key, wanted) in members {
                    match present.get(key) {
                        // Our own entry may have been adjusted, and is the user's from then on.
                        Some(_) if key == crate::NAME => {}
                        Some(member) => {
                            pending.push(([&path[..], &[key.as_str()]].concat(), member, wanted));
                        }
                        None => additions.push((Some(key.as_str()), wanted)),
                    }
                }
            }
            Value::Array(items) => {
                let present = present.as_array().ok_or_else(|| refusal("a list"))?;
                let lacking = items
                    .iter()
                    .filter(|item| !present.iter().any(|known| covers(known, item)));
                additions.extend(lacking.map(|item| (None, item)));
            }
            _ => {}
        }
        for (key, value) in additions {
            text = Container::at(&text, &path)
                .ok_or_else(|| refusal("plain JSON"))?
                .with(key, value);
        }
    }
    Ok(text)
}

/// `text` with `item` at the end of the list that the keys and positions of `path` lead to.
pub fn append(text: &str, path: &[&str], item: &Value) -> Option<String> {
    Some(Container::at(text, path)?.with(None, item))
}

/// `text` without the member or item that the keys and positions of `path` lead to. It undoes [`add`].
pub fn remove(text: &str, path: &[&str]) -> String {
    let removed = path
        .split_last()
        .and_then(|(step, above)| Container::at(text, above)?.without(step));
    removed.unwrap_or_else(|| text.to_owned())
}

/// An object or a list.
struct Container<'t> {
    text: &'t str,
    span: Range<usize>,
    /// Each with its key or position.
    children: Vec<(String, Range<usize>)>,
    commas: Vec<usize>,
    /// Where each comment that runs to the end of its line ends.
    line_comment_ends: Vec<usize>,
}

impl<'t> Container<'t> {
    fn at(text: &'t str, path: &[&str]) -> Option<Self> {
        let options = CollectOptions {
            comments: CommentCollectionStrategy::AsTokens,
            tokens: true,
        };
        let parsed = jsonc_parser::parse_to_ast(text, &options, &ParseOptions::default()).ok()?;
        let node = path
            .iter()
            .try_fold(parsed.value.as_ref()?, |node, step| match node {
                Node::Object(object) => Some(
                    &object
                        .properties
                        .iter()
                        .rfind(|member| member.name.as_str() == *step)?
                        .value,
                ),
                Node::Array(list) => list.elements.get(step.parse::<usize>().ok()?),
                _ => None,
            })?;
        let children = match node {
            Node::Object(object) => object
                .properties
                .iter()
                .map(|member| {
                    (
                        member.name.as_str().to_owned(),
                        member.start()..member.end(),
                    )
                })
                .collect(),
            Node::Array(list) => list
                .elements
                .iter()
                .enumerate()
                .map(|(index, item)| (index.to_string(), item.start()..item.end()))
                .collect(),
            _ => return None,
        };
        let tokens = parsed.tokens.iter().flatten();
        Some(Self {
            text,
            span: node.start()..node.end(),
            children,
            commas: tokens
                .clone()
                .filter(|token| token.token == Token::Comma)
                .map(Ranged::start)
                .collect(),
            line_comment_ends: tokens
                .filter(|token| matches!(token.token, Token::CommentLine(_)))
                .map(Ranged::end)
                .collect(),
        })
    }

    /// The comma that follows the child at `index`.
    fn comma_after(&self, index: usize) -> Option<usize> {
        let next = self
            .children
            .get(index + 1)
            .map_or(self.span.end, |(_, span)| span.start);
        self.commas
            .iter()
            .copied()
            .find(|comma| (self.children[index].1.end..next).contains(comma))
    }

    /// Where the white space before `offset` starts.
    fn gap_before(&self, offset: usize) -> usize {
        let start = self.text[..offset].trim_end().len();
        self.line_comment_ends
            .iter()
            .copied()
            .find(|end| (start..offset).contains(end))
            .unwrap_or(start)
    }

    fn indent_at(&self, offset: usize) -> &'t str {
        let line = &self.text[self.text[..offset]
            .rfind('\n')
            .map_or(0, |newline| newline + 1)..offset];
        &line[..line.len() - line.trim_start().len()]
    }

    /// The text with one more child, laid out as the others are.
    fn with(&self, key: Option<&str>, value: &Value) -> String {
        let key = key
            .map(|key| format!("{}: ", Value::from(key)))
            .unwrap_or_default();
        let at = self.gap_before(self.span.end - 1);
        let last = self.children.last().map(|(_, span)| span);
        let is_one_line = |text: &str| !text.trim().contains('\n');
        let mut added = if is_one_line(if last.is_some() {
            &self.text[self.span.clone()]
        } else {
            self.text
        }) && self.text.trim() != "{}"
        {
            format!("{}{key}{value}", if last.is_some() { " " } else { "" })
        } else {
            let mut lines = self
                .text
                .lines()
                .map(|line| &line[..line.len() - line.trim_start().len()]);
            let step = lines.find(|indent| !indent.is_empty()).unwrap_or("  ");
            let outer = self.indent_at(self.span.start);
            let indent = last.map_or_else(
                || format!("{outer}{step}"),
                |last| self.indent_at(last.start).to_owned(),
            );
            let is_open = last.is_some() || self.text[at..self.span.end].contains('\n');
            let closing = if is_open {
                String::new()
            } else {
                format!("\n{outer}")
            };
            let child =
                format!("\n{key}{}", indented(value, step)).replace('\n', &format!("\n{indent}"));
            let comma = if self.has_trailing_comma() { "," } else { "" };
            format!("{child}{comma}{closing}").replace('\n', text::line_ending(self.text))
        };
        if self.has_trailing_comma() && !added.ends_with(',') {
            added.push(',');
        }
        let comma = last
            .filter(|_| !self.has_trailing_comma())
            .map(|last| Edit {
                span: last.end..last.end,
                text: ",".to_owned(),
            });
        edit::apply(
            self.text,
            comma.iter().chain([&Edit {
                span: at..at,
                text: added,
            }]),
        )
    }

    fn has_trailing_comma(&self) -> bool {
        self.children
            .len()
            .checked_sub(1)
            .is_some_and(|last| self.comma_after(last).is_some())
    }

    fn without(&self, step: &str) -> Option<String> {
        let index = self.children.iter().rposition(|(name, _)| name == step)?;
        let child = &self.children[index].1;
        let inside = self.span.start + 1..self.span.end - 1;
        if self.text[inside.clone()].trim() == &self.text[child.clone()] {
            return Some(edit::apply(
                self.text,
                [&Edit {
                    span: inside,
                    text: String::new(),
                }],
            ));
        }
        let comma = self
            .comma_after(index)
            .or_else(|| self.comma_after(index.checked_sub(1)?));
        // The line break after a comment has to stay, unless another follows.
        let follows = self.text[child.end..].trim_start_matches([',', ' ', '\t']);
        let gap = self.gap_before(child.start);
        let ends_comment =
            self.line_comment_ends.contains(&gap) && !follows.starts_with(['\r', '\n']);
        let spans = [
            Some(if ends_comment { child.start } else { gap }..child.end),
            comma.map(|comma| comma..comma + 1),
        ];
        let edits: Vec<Edit> = spans
            .into_iter()
            .flatten()
            .map(|span| Edit {
                span,
                text: String::new(),
            })
            .collect();
        Some(edit::apply(self.text, &edits))
    }
}

fn indented(value: &Value, step: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut bytes, formatter,
    ));
    String::from_utf8_lossy(&bytes).into_owned()
}
