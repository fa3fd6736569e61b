//! The keys under which facts are kept.
//!
//! A fact of `[facts]` is kept under its name, and one of `[inputs.TABLE]` under `TABLE::NAME`. A
//! row's names become keys when the row is read, so the evaluator knows nothing of scopes.

use super::{Facts, Row, Rules};

const SEPARATOR: &str = "::";

pub fn scoped(table: &str, name: &str) -> String {
    [table, SEPARATOR, name].concat()
}

/// The name as the rules' author writes it.
pub fn bare(key: &str) -> &str {
    split(key).map_or(key, |(_, name)| name)
}

/// The table that the fact is an input of, if it is one table's alone.
pub fn owner(key: &str) -> Option<&str> {
    split(key).map(|(table, _)| table)
}

/// `rsplit_once` would set up a search that a text as short as a key does not repay.
fn split(key: &str) -> Option<(&str, &str)> {
    let at = key
        .as_bytes()
        .windows(2)
        .rposition(|pair| pair == SEPARATOR.as_bytes())?;
    Some((&key[..at], &key[at + SEPARATOR.len()..]))
}

impl Rules {
    /// The name that a team's fact or table has, which differs from the `written` one if it was moved aside.
    pub(super) fn current_name<'n>(&'n self, written: &'n str) -> &'n str {
        self.migration
            .aliases
            .get(written)
            .map_or(written, String::as_str)
    }

    /// The name by which the rules' author knows the fact or table `key`.
    pub(super) fn written_name<'n>(&'n self, key: &'n str) -> &'n str {
        let mut aliases = self.migration.aliases.iter();
        aliases
            .find(|(_, current)| *current == key)
            .map_or(bare(key), |(written, _)| written)
    }
    /// The keys of the facts that `name` stands for in a question to `table`: an input of that table
    /// or of one that it reads, and the shared fact of that name unless such an input hides it.
    pub(super) fn keys_for(&self, table: &str, name: &str) -> Vec<String> {
        let reached = self
            .tables
            .get(table)
            .map(|table| self.reach(table))
            .unwrap_or_default();
        let inputs = reached.iter().map(|table| scoped(&table.name, name));
        let mut keys: Vec<String> = inputs.filter(|key| self.facts.contains_key(key)).collect();
        if keys.is_empty()
            || self
                .keys_behind(self.rows(table).flat_map(Row::inputs))
                .contains(&name)
        {
            keys.push(name.to_owned());
        }
        keys
    }

    /// The `facts` that a caller gave by name, under the keys that they have for `table`.
    pub(super) fn scoped_to(&self, table: &str, facts: &Facts) -> Facts {
        let mut keyed = Facts::new();
        for (name, values) in facts.iter() {
            for key in self.keys_for(table, self.current_name(name)) {
                keyed.put(&key, values.to_vec());
            }
        }
        keyed
    }
}
