//! Moving aside an older layer's facts, tables and settings whose names the built-in rules have taken since.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::nodes::{keys_at, rename_keys, table_at};
use super::{OlderLayer, TABLE_KINDS};
use crate::diagnostics::Severity;
use crate::syntax::toml::Item;
use crate::text::words;

/// In an `if`: a string, a section of the settings, or a name with the dot or bar that may precede it.
static WORD: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<before>\bsettings\.|[.|]\s*)?(?<name>\w+)"#,
    )
    .ok()
});

impl OlderLayer<'_, '_> {
    pub(super) fn move_names_aside(&mut self) {
        let tables: Vec<String> = TABLE_KINDS
            .iter()
            .flat_map(|kind| keys_at(self.document, &[kind]))
            .collect();
        // A later input hides a team's name only from the rows of that input's table.
        let inputs = self.later.iter().flat_map(|version| &version.inputs);
        let hiding: Vec<&String> = inputs
            .filter(|(table, _)| tables.contains(table) && self.knows_table(table))
            .flat_map(|(_, names)| names)
            .collect();
        for name in keys_at(self.document, &["facts"]).iter().chain(&tables) {
            let is_later_table = !self.knows_table(name)
                && self
                    .later
                    .iter()
                    .any(|version| version.rows.contains_key(name));
            if is_later_table || (hiding.contains(&name) && !self.knows_table(name)) {
                let aside = self.aside(name);
                self.migration.aliases.entry(name.clone()).or_insert(aside);
            }
        }
        for (table, later) in self.later.iter().flat_map(|version| &version.inputs) {
            let taken = keys_at(self.document, &["inputs", table])
                .into_iter()
                .filter(|name| later.contains(name));
            for name in taken {
                let aside = self.aside(&name);
                self.migration.aliases.entry(name).or_insert(aside);
            }
        }
        for section in keys_at(self.document, &["settings"]) {
            self.move_section_aside(section);
        }
        self.apply_aliases();
    }

    pub(super) fn knows_table(&self, name: &str) -> bool {
        self.known
            .iter()
            .any(|version| version.rows.contains_key(name))
    }

    /// A near miss of a later section's name moves too, or it would be refused as a misspelling.
    fn move_section_aside(&mut self, section: String) {
        let later = self
            .later
            .iter()
            .flat_map(|version| &version.settings)
            .map(String::as_str);
        let is_known = self
            .known
            .iter()
            .any(|version| version.settings.contains(&section));
        let Some(near) = words::within(2, &section, later).filter(|_| !is_known) else {
            return;
        };
        if near == section {
            let message = format!(
                "no command reads `settings.{section}` from a file of version {}",
                self.version
            );
            self.report(Severity::Info, &["settings", &section], message);
        }
        let aside = self.aside(&section);
        self.migration.sections.entry(section).or_insert(aside);
    }

    /// Renames each mention of what this layer or an earlier one has moved aside.
    pub(super) fn apply_aliases(&mut self) {
        let document = &mut *self.document;
        let aliases = &self.migration.aliases;
        let sections = &self.migration.sections;
        let alias = |name: &str| aliases.get(name).cloned();
        rename_keys(document, &["settings"], |section| {
            sections.get(section).cloned()
        });
        for part in ["facts", "inputs", "choose", "collect"] {
            rename_keys(document, &[part], alias);
        }
        let known = self.known;
        let is_built_in_input = |table: &str, name: &str| {
            known
                .iter()
                .filter_map(|version| version.inputs.get(table))
                .flatten()
                .any(|input| input == name)
        };
        for table in keys_at(document, &["inputs"]) {
            rename_keys(document, &["inputs", &table], |name| {
                alias(name).filter(|_| !is_built_in_input(&table, name))
            });
        }
        for test in keys_at(document, &["tests"]) {
            rename_keys(document, &["tests", &test, "given"], alias);
            rename_keys(document, &["tests", &test, "expect"], alias);
        }
        for kind in TABLE_KINDS {
            for table in keys_at(document, &[kind]) {
                // A built-in table's inputs hide any other fact of their names.
                let alias = |name: &str| alias(name).filter(|_| !is_built_in_input(&table, name));
                for row in keys_at(document, &[kind, &table]) {
                    rename_keys(document, &[kind, &table, &row, "when"], alias);
                    let written =
                        table_at(document, &[kind, &table, &row]).and_then(|row| row.get_mut("if"));
                    if let (Some(Item::String(expression)), Some(word)) =
                        (written.map(|node| node.get_mut()), WORD.as_ref())
                    {
                        let renamed = word.replace_all(expression, |found: &Captures<'_>| {
                            let name = found.name("name").map_or("", |name| name.as_str());
                            let renamed = match found.name("before").map(|before| before.as_str()) {
                                None => alias(name),
                                Some("settings.") => sections
                                    .get(name)
                                    .map(|section| format!("settings.{section}")),
                                Some(_) => None,
                            };
                            renamed.unwrap_or_else(|| found[0].to_owned())
                        });
                        *expression = renamed.into_owned().into();
                    }
                }
            }
        }
        self.rename_locks(|steps, migration| {
            let moved = if steps.first() == Some(&"settings") {
                &migration.sections
            } else {
                &migration.aliases
            };
            Some(
                [&[steps[0], moved.get(*steps.get(1)?)?], &steps[2..]]
                    .concat()
                    .join("."),
            )
        });
    }

    /// `rename` is given the steps of each entry of `locked`.
    pub(super) fn rename_locks(
        &mut self,
        rename: impl Fn(&[&str], &super::Migration) -> Option<String>,
    ) {
        let Some(locked) = self.document.get_mut("locked") else {
            return;
        };
        let entries = match locked.get_mut() {
            Item::Array(entries) => entries.iter_mut().map(|entry| entry.get_mut()).collect(),
            single => vec![single],
        };
        for entry in entries {
            let steps: Vec<&str> = entry
                .as_str()
                .unwrap_or_default()
                .trim()
                .split('.')
                .collect();
            if let Some(renamed) = rename(&steps, self.migration) {
                *entry = super::nodes::text(&renamed);
            }
        }
    }
}
