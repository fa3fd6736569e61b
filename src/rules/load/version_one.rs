//! Reading a layer of version 1, to which newer built-in names mean nothing.

use super::Draft;
use crate::rules::table::{Row, Table};
use crate::rules::versions::{self, VERSION_ONE};

impl Draft<'_> {
    pub(super) fn is_version_one(&self) -> bool {
        self.version == 1
    }

    /// Moves a newer built-in table out of the way of this layer's own fact or table `name`.
    pub(super) fn free_table_name(&mut self, name: &str) {
        if self.is_version_one() && self.tables.is_built_in(name) && !VERSION_ONE.has_table(name) {
            let key = versions::set_aside(name);
            if let Some(table) = self.tables.rename(name, &key) {
                table.name = key;
            }
        }
    }

    pub(super) fn free_settings_name(&mut self, section: &str) {
        if self.is_version_one()
            && self.settings.is_built_in(section)
            && !VERSION_ONE.has_settings(section)
        {
            self.settings.rename(section, &versions::set_aside(section));
        }
    }

    /// Whether `id` names a built-in row that this layer is too old to see.
    pub(super) fn is_hidden_row(&self, table: &Table, id: &str) -> bool {
        self.is_version_one()
            && table
                .row(id)
                .or_else(|| self.tables.get(&versions::set_aside(&table.name))?.row(id))
                .is_some_and(|row| is_newer(table, row))
    }

    /// A version 1 file that removes or rewrites a row overrides that row's answer. Newer
    /// built-in rows with the same answer would undo its change, so they go too.
    pub(super) fn drop_newer_twins(&self, table: &mut Table, id: &str) {
        let Some(row) = table
            .row(id)
            .filter(|row| self.is_version_one() && row.first_layer == 0)
        else {
            return;
        };
        let twins = table
            .rows()
            .filter(|other| is_newer(table, other) && other.agrees_with(row));
        for twin in twins.map(|twin| twin.id.clone()).collect::<Vec<_>>() {
            table.rows.shift_remove(&twin);
            table.removed.push(twin);
        }
    }
}

fn is_newer(table: &Table, row: &Row) -> bool {
    row.first_layer == 0 && !VERSION_ONE.has_row(&table.name, &row.id)
}
