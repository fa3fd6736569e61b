//! `table_traits.toml`: what the engine must know of a built-in table, beyond its rows.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::rules::condition::Test;
use crate::rules::facts::Scalar;
use crate::rules::table::{Cell, CompiledTable};
use crate::rules::{Row, names};

#[derive(Default, Deserialize)]
pub struct TableTraits {
    pub severity: SeverityTable,
    tables: HashMap<String, Traits>,
}

/// The table that grades findings, and its fact that holds a finding's code.
#[derive(Default, Deserialize)]
pub struct SeverityTable {
    pub table: String,
    pub fact: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Traits {
    settings: Vec<String>,
    facts: HashMap<String, Vec<String>>,
    codes: Vec<String>,
    rows_are_codes: bool,
    optional_inputs: bool,
    named_only: Option<(String, Vec<String>)>,
}

pub static TABLE_TRAITS: LazyLock<TableTraits> =
    LazyLock::new(|| toml::from_str(include_str!("table_traits.toml")).unwrap_or_default());

impl TableTraits {
    pub fn has_optional_inputs(&self, table: &str) -> bool {
        self.tables
            .get(table)
            .is_some_and(|traits| traits.optional_inputs)
    }

    /// The cell that keeps `row` from the values that it would have to name, and does not.
    pub fn implied_cell(&self, table: &str, row: &Row) -> Option<Cell> {
        let (fact, values) = self.tables.get(table)?.named_only.as_ref()?;
        let named = row.named_values(fact);
        let unnamed = values
            .iter()
            .filter(|value| !named.contains(&value.as_str()));
        let unnamed = unnamed
            .map(|value| Test::Is(Scalar::Text(value.clone())))
            .collect();
        Some(Cell {
            key: fact.clone(),
            test: Test::Not(Box::new(Test::AnyOf(unnamed))),
            has_regex: false,
            origin: row.origin.clone(),
        })
    }
    /// The dotted paths of the settings that decide what a row that reads these `facts` is asked about.
    pub fn settings<'s>(
        &'s self,
        table: &CompiledTable,
        facts: Vec<&'s str>,
    ) -> impl Iterator<Item = &'s str> + use<'s> {
        let traits = self.tables.get(&table.name);
        let behind_facts = facts
            .into_iter()
            .filter_map(move |key| traits?.facts.get(names::bare(key)));
        traits
            .map(|traits| &traits.settings)
            .into_iter()
            .chain(behind_facts)
            .flatten()
            .map(String::as_str)
    }

    /// The codes of the findings that `row` gives.
    pub fn codes<'s>(
        &'s self,
        table: &CompiledTable,
        row: &'s Row,
    ) -> impl Iterator<Item = &'s str> + use<'s> {
        self.tables.get(&table.name).into_iter().flat_map(|traits| {
            traits
                .codes
                .iter()
                .map(String::as_str)
                .chain(traits.rows_are_codes.then_some(row.id()))
        })
    }
}
