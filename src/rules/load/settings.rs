//! Reading `[settings]`.

use std::ops::Range;

use serde_json::{Map, Value};

use super::Draft;
use crate::syntax::toml::{self, Node};

impl Draft<'_> {
    pub(super) fn read_settings(&mut self, section: &str, _: Range<usize>, node: &Node<'_>) {
        let patch = toml::to_json(node.get_ref());
        if !patch.is_object() {
            return self.refuse(
                node.span(),
                format!("`settings.{section}` must be a table"),
                "write `[settings.JOB]`, and the setting under it",
            );
        }
        // Written below a heading, a top-level key lands in that heading's table.
        if ["extends", "locked"]
            .iter()
            .any(|key| patch[key].is_array())
            && self.settings.is_built_in(section)
        {
            return self.refuse(
                node.span(),
                "`extends` and `locked` belong at the top of the file",
                "move it above the first [heading]",
            );
        }

        let mut settings = Map::from_iter(
            self.settings
                .take(section)
                .map(|written| (section.to_owned(), written)),
        );
        let removed = &mut self.removed_settings;
        patch_entry(
            &mut settings,
            section.to_owned(),
            patch,
            &mut Vec::new(),
            removed,
        );
        settings
            .into_iter()
            .for_each(|(section, merged)| self.settings.put(&section, merged));
    }
}

/// Tables merge by key, `false` removes a table, and anything else is replaced.
fn patch_entry(
    base: &mut Map<String, Value>,
    key: String,
    patch: Value,
    path: &mut Vec<String>,
    removed: &mut Vec<Vec<String>>,
) {
    path.push(key.clone());
    match (base.get_mut(&key), patch) {
        (Some(Value::Object(inner)), Value::Object(patch)) => {
            for (key, value) in patch {
                patch_entry(inner, key, value, path, removed);
            }
        }
        (Some(Value::Object(_)), Value::Bool(false)) => {
            base.shift_remove(&key);
            removed.push(path.clone());
        }
        (None, Value::Bool(false)) if removed.contains(path) => {}
        (_, patch) => {
            removed.retain(|gone| !gone.starts_with(path));
            base.insert(key, patch);
        }
    }
    path.pop();
}
