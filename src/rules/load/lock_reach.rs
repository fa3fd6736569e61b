//! What a lock holds beyond its rows: the settings behind their facts, and the severity of their findings.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::rules::table::CompiledTable;
use crate::rules::{Row, names};

#[derive(Default, Deserialize)]
pub struct LockReach {
    pub severity: SeverityTable,
    tables: HashMap<String, TableReach>,
}

/// The table that grades findings, and its fact that holds a finding's code.
#[derive(Default, Deserialize)]
pub struct SeverityTable {
    pub table: String,
    pub fact: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TableReach {
    settings: Vec<String>,
    facts: HashMap<String, Vec<String>>,
    codes: Vec<String>,
    rows_are_codes: bool,
}

pub static LOCK_REACH: LazyLock<LockReach> =
    LazyLock::new(|| toml::from_str(include_str!("lock_reach.toml")).unwrap_or_default());

impl LockReach {
    /// The dotted paths of the settings that decide what `row` is asked about.
    pub fn settings<'s>(
        &'s self,
        table: &CompiledTable,
        row: &'s Row,
    ) -> impl Iterator<Item = &'s str> + use<'s> {
        self.tables.get(&table.name).into_iter().flat_map(|reach| {
            let behind_facts = row
                .inputs()
                .filter_map(|key| reach.facts.get(names::bare(key)))
                .flatten();
            reach
                .settings
                .iter()
                .chain(behind_facts)
                .map(String::as_str)
        })
    }

    /// The codes of the findings that `row` gives.
    pub fn codes<'s>(
        &'s self,
        table: &CompiledTable,
        row: &'s Row,
    ) -> impl Iterator<Item = &'s str> + use<'s> {
        self.tables.get(&table.name).into_iter().flat_map(|reach| {
            reach
                .codes
                .iter()
                .map(String::as_str)
                .chain(reach.rows_are_codes.then_some(row.id()))
        })
    }
}
