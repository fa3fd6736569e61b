//! Moving an older layer's settings to their new names.

use serde_json::Value;

use super::history::{ListPart, Rename};
use super::nodes::{keys_at, table_at};
use super::{OlderLayer, nodes};
use crate::rules::Rules;
use crate::syntax::{toml, tree};

impl OlderLayer<'_, '_> {
    pub(super) fn migrate_settings(&mut self) {
        for dropped in self.later.iter().flat_map(|version| &version.dropped) {
            self.take(
                &["settings"]
                    .into_iter()
                    .chain(dropped.split('.'))
                    .collect::<Vec<_>>(),
            );
        }
        for rename in self.later.iter().flat_map(|version| &version.renamed) {
            let parent = rename.from.split_once(".*").map(|(parent, _)| parent);
            let keys = parent.map_or_else(
                || vec![String::new()],
                |parent| keys_at(self.document, &["settings", parent]),
            );
            for key in keys {
                let [from, to] = [&rename.from, &rename.to].map(|path| {
                    let steps = path
                        .split('.')
                        .map(|step| if step == "*" { &key } else { step });
                    ["settings"].into_iter().chain(steps).collect::<Vec<&str>>()
                });
                self.rename(rename, &from, &to);
            }
            self.rename_locks(|steps, _| {
                let from: Vec<&str> = rename.from.split('.').collect();
                let is_it = steps.len() == from.len() + 1
                    && from
                        .iter()
                        .zip(&steps[1..])
                        .all(|(old, step)| [*step, "*"].contains(old));
                is_it.then(|| format!("settings.{}", rename.to.replace('*', steps[2])))
            });
        }
    }

    fn rename(&mut self, rename: &Rename, from: &[&str], to: &[&str]) {
        let span = self.span_of(from);
        let Some(old) = self.take(from) else { return };
        let value = toml::to_json(&old);
        let stated = self.take(to).map(|item| toml::to_json(&item));
        let items = tree::items(&value)
            .iter()
            .filter(|item| rename.except.iter().all(|known| *item != known));
        let item = match (rename.gives, rename.values.get(&tree::plain(&value))) {
            (_, Some(renamed)) => nodes::text(renamed),
            (None, None) if rename.except.is_empty() => old,
            (part, None) => {
                let current = stated.unwrap_or_else(|| built_in_setting(&to[1..]));
                let current = current.as_array().map_or(&[][..], Vec::as_slice);
                let list: Vec<&Value> = match part {
                    Some(ListPart::First) => items.chain(current.iter().skip(1)).collect(),
                    Some(ListPart::Rest) => current.iter().take(1).chain(items).collect(),
                    None => current.iter().chain(items).collect(),
                };
                if part.is_none() && list.is_empty() {
                    return;
                }
                nodes::list_of_texts(&list)
            }
        };
        nodes::add(self.document, to, item, &span);
    }
}

impl<'t> OlderLayer<'_, 't> {
    fn take(&mut self, path: &[&str]) -> Option<toml::Item<'t>> {
        let (key, parent) = path.split_last()?;
        Some(table_at(self.document, parent)?.remove(*key)?.into_inner())
    }
}

fn built_in_setting(path: &[&str]) -> Value {
    let rules = Rules::built_in();
    let section = rules.settings.get(path[0]).unwrap_or_default();
    path[1..]
        .iter()
        .fold(section, |value, step| &value[step])
        .clone()
}
