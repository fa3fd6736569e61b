//! Editing parsed TOML. What is added takes the place in the file of the key that called for it.

use std::ops::Range;

use ::toml::Spanned;
use serde_json::Value;

use crate::syntax::toml::{Item, Node, Table};

/// The table at `path`, if there is one.
pub fn table_at<'a, 't>(table: &'a mut Table<'t>, path: &[&str]) -> Option<&'a mut Table<'t>> {
    path.iter()
        .try_fold(table, |table, step| match table.get_mut(*step)?.get_mut() {
            Item::Table(inner) => Some(inner),
            _ => None,
        })
}

pub fn keys_at(table: &mut Table<'_>, path: &[&str]) -> Vec<String> {
    let keys = table_at(table, path)
        .into_iter()
        .flat_map(|table| table.keys());
    keys.map(|key| key.get_ref().to_string()).collect()
}

/// Gives each key of the table at `path` the name that `rename` has for it, and keeps their order.
pub fn rename_keys(
    table: &mut Table<'_>,
    path: &[&str],
    mut rename: impl FnMut(&str) -> Option<String>,
) {
    let Some(table) = table_at(table, path) else {
        return;
    };
    for (mut key, node) in std::mem::take(table) {
        if let Some(name) = rename(key.get_ref()) {
            *key.get_mut() = name.into();
        }
        table.insert(key, node);
    }
}

/// Puts `item` at `path`, making the tables on the way. What is there already stays.
pub fn add<'t>(table: &mut Table<'t>, path: &[&str], item: Item<'t>, span: &Range<usize>) {
    let Some((step, rest)) = path.split_first() else {
        return;
    };
    let entry = table.entry(Spanned::new(span.clone(), (*step).to_owned().into()));
    if rest.is_empty() {
        entry.or_insert(placed(item, span));
    } else if let Item::Table(inner) = entry
        .or_insert(placed(Item::Table(Table::new()), span))
        .get_mut()
    {
        add(inner, rest, item, span);
    }
}

fn placed<'t>(item: Item<'t>, span: &Range<usize>) -> Node<'t> {
    let item = match item {
        Item::Array(items) => Item::Array(
            items
                .into_iter()
                .map(|node| placed(node.into_inner(), span))
                .collect(),
        ),
        Item::Table(entries) => {
            let entries = entries.into_iter().map(|(key, node)| {
                (
                    Spanned::new(span.clone(), key.into_inner()),
                    placed(node.into_inner(), span),
                )
            });
            Item::Table(entries.collect())
        }
        scalar => scalar,
    };
    Spanned::new(span.clone(), item)
}

pub fn text(text: &str) -> Item<'static> {
    Item::String(text.to_owned().into())
}

pub fn list_of_texts(texts: &[&Value]) -> Item<'static> {
    Item::Array(
        texts
            .iter()
            .filter_map(|item| item.as_str())
            .map(|item| Spanned::new(0..0, text(item)))
            .collect(),
    )
}
