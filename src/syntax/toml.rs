//! TOML with the place of every key kept.

use std::ops::Range;

use serde_json::Value;
use toml::Spanned;
pub use toml::de::{DeTable as Table, DeValue as Item};

use super::{Part, lenient};
use crate::diagnostics::Fault;
use crate::fs::Limits;
use crate::text::words;

pub type Node<'a> = Spanned<Item<'a>>;

/// Checks untrusted text against the limit of marks, before it is [parsed](parse).
pub fn check_size(text: &str, limits: &Limits) -> Result<(), Fault> {
    limits.count_marks(text, |line| line.starts_with('#'))
}

pub fn parse(text: &str) -> Result<Table<'_>, Fault> {
    Table::parse(text)
        .map(Spanned::into_inner)
        .map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let written = text.get(span.clone()).unwrap_or_default();
            let fault = match error.message() {
                "duplicate key" => Fault::new(
                    span,
                    format!("duplicate key `{written}`"),
                    "keep one of the two",
                ),
                message => Fault::new(
                    span,
                    format!("not valid TOML: {message}"),
                    "text needs straight quotes, and each `key = value` a line of its own",
                ),
            };
            fault.with_hidden_cause(text)
        })
}

/// An `inf` or `nan`, for which JSON has no value.
pub fn non_finite(table: &Table<'_>) -> Option<Fault> {
    let mut pending: Vec<_> = table.values().collect();
    while let Some(node) = pending.pop() {
        match node.get_ref() {
            Item::Table(inner) => pending.extend(inner.values()),
            Item::Array(items) => pending.extend(items.iter()),
            float @ Item::Float(_) if to_json(float).is_null() => {
                return Some(Fault::new(
                    node.span(),
                    "this is not a finite number",
                    "write a plain number; for no bound, leave the key out",
                ));
            }
            _ => {}
        }
    }
    None
}

/// Each entry as its key, the key's place, and its value.
pub fn entries<'a, 't>(
    table: &'a Table<'t>,
) -> impl Iterator<Item = (&'a str, Range<usize>, &'a Node<'t>)> {
    table
        .iter()
        .map(|(key, node)| (key.get_ref().as_ref(), key.span(), node))
}

pub fn to_json(item: &Item<'_>) -> Value {
    match item {
        Item::String(text) => text.as_ref().into(),
        Item::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
            .map_or_else(|_| integer.as_str().parse::<f64>().ok().into(), Value::from),
        Item::Float(float) => float.as_str().parse::<f64>().ok().into(),
        Item::Boolean(truth) => (*truth).into(),
        Item::Datetime(moment) => moment.to_string().into(),
        Item::Array(items) => items.iter().map(|node| to_json(node.get_ref())).collect(),
        Item::Table(table) => table_to_json(table),
    }
}

pub fn table_to_json(table: &Table<'_>) -> Value {
    entries(table)
        .map(|(key, _, node)| (key, to_json(node.get_ref())))
        .collect()
}

/// One text or a list of them, each with its place. `None` for anything else.
pub fn texts<'a>(node: &'a Node<'_>) -> Option<Vec<(&'a str, Range<usize>)>> {
    let items = node
        .get_ref()
        .as_array()
        .map_or(std::slice::from_ref(node), |items| items);
    items
        .iter()
        .map(|item| Some((item.get_ref().as_str()?, item.span())))
        .collect()
}

/// How many steps of `path` the table has, and the place of the last of them.
pub fn locate(table: &Table<'_>, path: &[String], part: Part) -> Option<(usize, Range<usize>)> {
    let (step, rest) = path.split_first()?;
    let exact = entries(table).find(|(key, ..)| key == step);
    let (_, key, node) =
        exact.or_else(|| entries(table).find(|(key, ..)| lenient::same_name(key, step)))?;
    let place = if rest.is_empty() && part == Part::Value && !node.get_ref().is_table() {
        node.span()
    } else {
        key
    };
    Some(locate_in(node, rest, part).map_or((1, place), |(steps, span)| (steps + 1, span)))
}

fn locate_in(node: &Node<'_>, path: &[String], part: Part) -> Option<(usize, Range<usize>)> {
    match node.get_ref() {
        Item::Table(table) => locate(table, path, part),
        Item::Array(items) => {
            let (step, rest) = path.split_first()?;
            let item = items.get(step.parse::<usize>().ok()?)?;
            Some(
                locate_in(item, rest, part)
                    .map_or((1, item.span()), |(steps, span)| (steps + 1, span)),
            )
        }
        _ => None,
    }
}

/// A value written on one line.
pub fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!(
                "[{}]",
                items.iter().map(inline).collect::<Vec<_>>().join(", ")
            )
        }
        Value::Object(entries) if entries.is_empty() => "{}".to_owned(),
        Value::Object(entries) => {
            let pairs = entries
                .iter()
                .map(|(name, value)| format!("{} = {}", key(name), inline(value)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
        // JSON's escapes are TOML's too. JSON leaves some control characters raw, which a terminal would obey.
        scalar => scalar
            .to_string()
            .chars()
            .map(escaped_if_invisible)
            .collect(),
    }
}

fn escaped_if_invisible(c: char) -> String {
    match u32::from(c) {
        _ if !words::is_invisible(c) => c.to_string(),
        code @ ..=0xffff => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}

pub fn key(name: &str) -> String {
    let is_bare = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    if !name.is_empty() && is_bare {
        name.to_owned()
    } else {
        inline(&name.into())
    }
}

/// Each value of a table and of the tables in it, under its dotted key.
pub fn dotted(table: &Value) -> Vec<(String, Value)> {
    let mut entries = Vec::new();
    for (name, value) in table.as_object().into_iter().flatten() {
        if value.as_object().is_some_and(|inner| !inner.is_empty()) {
            for (rest, value) in dotted(value) {
                entries.push((format!("{}.{rest}", key(name)), value));
            }
        } else {
            entries.push((key(name), value.clone()));
        }
    }
    entries
}
