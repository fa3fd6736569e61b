//! Keeping an older layer's changes to built-in tables meaning what they meant.

use serde_json::{Map, Value};

use super::history::FollowedRemoval;
use super::nodes::{keys_at, rename_keys, table_at};
use super::{OlderLayer, TABLE_KINDS, history, nodes};
use crate::diagnostics::Severity;
use crate::rules::condition::Test;
use crate::rules::facts::Scalar;
use crate::rules::table::OTHERWISE;
use crate::rules::{Row, Rules};
use crate::syntax::toml::{self, Item};
use crate::text::words;

/// Below any priority that a team would write, so that its rows still beat the restored ones.
const RESTORED_PRIORITY: &str = "-1000000";

impl OlderLayer<'_, '_> {
    pub(super) fn migrate_rows(&mut self) {
        let built_in = Rules::built_in();
        for kind in TABLE_KINDS {
            for table in keys_at(self.document, &[kind]) {
                for id in keys_at(self.document, &[kind, &table]) {
                    self.migrate_row(&built_in, [kind, &table, &id]);
                }
            }
        }
        for version in self.later {
            for (table, rows) in &version.replaced {
                self.restore(&built_in, version.number, table, rows);
            }
            for (table, (fact, values)) in &version.widened {
                self.keep_to_values(table, fact, values);
                self.keep_inputs_from_documents(table);
            }
        }
    }

    /// Keeps the layer's rows of the `collect` table `table` to the `values` that `fact` had in its version.
    fn keep_to_values(&mut self, table: &str, fact: &str, values: &[Value]) {
        for id in keys_at(self.document, &["collect", table]) {
            let patch = self.value_at(&["collect", table, &id]);
            let is_new = self
                .migration
                .narrowed
                .insert((table.to_owned(), id.clone()));
            // A patch with no `when` keeps the one that an earlier layer gave the row.
            if patch.get("when").is_none() && !(is_new && patch["if"].is_string()) {
                continue;
            }
            let stated = patch["when"].get(fact).map(Test::parse);
            let kept: Vec<&Value> = values
                .iter()
                .filter(|value| match (&stated, Scalar::from_json(value)) {
                    (Some(Ok(test)), Some(value)) => test.holds(&[value]),
                    _ => true,
                })
                .collect();
            // A list of values says what it means, and a mistake is for the loader to report.
            if stated.is_some_and(|test| {
                test.is_err() || test.is_ok_and(|test| test.choices().is_some())
            }) || kept.is_empty()
            {
                continue;
            }
            let path = ["collect", table, &id, "when", fact];
            let span = self.span_of(&path);
            table_at(self.document, &path[..4]).map(|when| when.remove(fact));
            nodes::add(self.document, &path, nodes::list_of_texts(&kept), &span);
        }
    }

    /// Until `table` was given documents, a team's inputs for it came from `--fact` alone.
    fn keep_inputs_from_documents(&mut self, table: &str) {
        for name in keys_at(self.document, &["inputs", table]) {
            let span = self.span_of(&["inputs", table, &name]);
            let short = table_at(self.document, &["inputs", table])
                .filter(|inputs| {
                    inputs
                        .get(name.as_str())
                        .is_some_and(|node| !node.get_ref().is_table())
                })
                .and_then(|inputs| inputs.remove(name.as_str()));
            if let Some(kind) = short {
                nodes::add(
                    self.document,
                    &["inputs", table, &name, "one"],
                    kind.into_inner(),
                    &span,
                );
            }
            nodes::add(
                self.document,
                &["inputs", table, &name, "from"],
                Item::Boolean(false),
                &span,
            );
        }
    }

    fn value_at(&self, path: &[&str]) -> Value {
        let found = path.split_first().and_then(|(first, rest)| {
            rest.iter()
                .try_fold(self.document.get(*first)?, |node, step| {
                    node.get_ref().get(*step)
                })
        });
        found
            .map(|node| toml::to_json(node.get_ref()))
            .unwrap_or_default()
    }

    fn is_later_row(&self, table: &str, id: &str) -> bool {
        self.later
            .iter()
            .filter_map(|version| version.rows.get(table))
            .flatten()
            .any(|later| later == id)
    }

    fn migrate_row(&mut self, built_in: &Rules, path @ [kind, table, id]: [&str; 3]) {
        let patch = self.value_at(&path);
        let has_condition = patch.get("when").or(patch.get("if")).is_some();
        let written_table = self
            .migration
            .aliases
            .iter()
            .find(|(_, aside)| *aside == table)
            .map_or(table, |(written, _)| written);
        if !self.is_later_row(written_table, id) || id == OTHERWISE {
            let row = built_in.rows(table).find(|row| row.id() == id);
            let is_rewritten =
                |row: &Row| has_condition && !restates(&patch, &row.when_json(), row.if_text());
            if patch == false || row.is_some_and(is_rewritten) {
                self.remove_later_twins(built_in, path, row, patch == false);
            }
            return;
        }
        let key = (table.to_owned(), id.to_owned());
        if !has_condition && !self.migration.rows.contains_key(&key) {
            return self.report(
                Severity::Error,
                &path,
                format!("`{written_table}` has no row `{id}` to change"),
            );
        }
        // In a table that was moved aside, the row is in nobody's way.
        let aside = if written_table == table {
            self.aside(id)
        } else {
            id.to_owned()
        };
        let aside = self.migration.rows.entry(key).or_insert(aside).clone();
        // A row with no `then` answers with its name.
        if has_condition && aside != id {
            let span = self.span_of(&path);
            nodes::add(
                self.document,
                &[kind, table, id, "then"],
                nodes::text(id),
                &span,
            );
        }
        rename_keys(self.document, &[kind, table], |row| {
            (row == id).then(|| aside.clone())
        });
    }

    /// Removing or rewriting `row` overrides its answer. Later rows with that answer would undo the change.
    fn remove_later_twins(
        &mut self,
        built_in: &Rules,
        path @ [kind, table, id]: [&str; 3],
        row: Option<&Row>,
        is_removal: bool,
    ) {
        let twins = built_in.rows(table).filter(|other| {
            self.is_later_row(table, other.id()) && row.is_some_and(|row| other.agrees_with(row))
        });
        let followers = self
            .later
            .iter()
            .flat_map(|version| &version.follows)
            .filter(|follows| is_removal && follows.removed == [table, id]);
        let followers = followers.map(
            |FollowedRemoval {
                 also: [table, id], ..
             }| (table.as_str(), id.as_str()),
        );
        let removed: Vec<(&str, &str)> = twins
            .map(|twin| (table, twin.id()))
            .chain(followers)
            .collect();
        let span = self.span_of(&path);
        for (table, id) in removed {
            nodes::add(
                self.document,
                &[kind, table, id],
                Item::Boolean(false),
                &span,
            );
        }
    }

    /// Gives a layer that uses the `choose` table `table` the `rows` that it had before `version`.
    fn restore(&mut self, built_in: &Rules, version: u64, table: &str, rows: &Map<String, Value>) {
        self.rename_locks(|steps, _| (steps.get(1) == Some(&table)).then(|| steps[..2].join(".")));
        let patch = self.value_at(&["choose", table]);
        let is_patched =
            patch
                .as_object()
                .into_iter()
                .flatten()
                .any(|(id, row)| match rows.get(id) {
                    Some(old) => {
                        !row.as_object()
                            .is_some_and(|row| row.keys().all(|key| key == "when"))
                            || !restates(row, &old["when"], None)
                    }
                    None => id != OTHERWISE || row.get("then").unwrap_or(row) != "off",
                });
        let span = self.span_of(&["choose", table]);
        let mut target = table.to_owned();
        if !is_patched {
            table_at(self.document, &["choose"]).map(|tables| tables.remove(table));
            // A layer that only reads the table gets the old one for itself, which no command asks.
            let text = toml::inline(&toml::table_to_json(self.document));
            if !words::has_phrase(&text.replace(&format!("choose.{table}"), ""), table)
                || self.migration.restored.iter().any(|known| known == table)
            {
                return;
            }
            target = self.aside(table);
            self.migration
                .aliases
                .insert(table.to_owned(), target.clone());
            self.apply_aliases();
            nodes::add(
                self.document,
                &["choose", &target, OTHERWISE],
                nodes::text("off"),
                &span,
            );
        } else if self.migration.restored.iter().any(|known| known == table) {
            return;
        }
        self.migration.restored.push(table.to_owned());
        let history = toml::parse(history::TEXT).unwrap_or_default();
        let index = usize::try_from(version - 1).unwrap_or_default();
        let written = history.get("versions").and_then(|versions| {
            versions
                .get_ref()
                .get(index)?
                .get_ref()
                .get("replaced")?
                .get_ref()
                .get(table)
        });
        for id in rows.keys() {
            let when =
                written.and_then(|rows| rows.get_ref().get(id.as_str())?.get_ref().get("when"));
            let Some(when) = when.filter(|_| !is_patched || patch[id].get("when").is_none()) else {
                continue;
            };
            // The table may no longer have a row to remove.
            if is_patched && patch[id] == false {
                let is_gone = built_in.rows(table).all(|row| row.id() != id);
                table_at(self.document, &["choose", table])
                    .filter(|_| is_gone)
                    .map(|rows| rows.remove(id.as_str()));
                continue;
            }
            nodes::add(
                self.document,
                &["choose", &target, id, "when"],
                when.get_ref().clone(),
                &span,
            );
            if let Ok(lowest) = Item::parse(RESTORED_PRIORITY) {
                nodes::add(
                    self.document,
                    &["choose", &target, id, "priority"],
                    lowest.into_inner(),
                    &span,
                );
            }
        }
    }
}

/// Whether `patch` leaves this condition as it is.
fn restates(patch: &Value, when: &Value, expression: Option<&str>) -> bool {
    let tests = |when: &Value| -> Option<Map<String, Value>> {
        when.as_object()?
            .iter()
            .map(|(name, test)| Some((name.clone(), Test::parse(test).ok()?.to_json())))
            .collect()
    };
    patch
        .get("when")
        .is_none_or(|stated| tests(stated) == tests(when))
        && patch
            .get("if")
            .is_none_or(|stated| stated.as_str() == expression)
}
