//! The merged rules, for reading and for loading again.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;
use serde_json::{Map, Value};

use super::evaluate::SETTINGS;
use super::table::{Row, Table, TableKind};
use super::trace::Place;
use super::{Rules, VERSION};
use crate::base::{toml, words};
use crate::error::{Error, Result};

const FACTS: &str = "facts";

#[derive(Debug, Serialize)]
pub struct Listing {
    version: u64,
    facts: Vec<FactListing>,
    tables: Vec<TableListing>,
    settings: Value,
}

#[derive(Debug, Serialize)]
struct FactListing {
    name: String,
    declaration: Value,
    #[serde(flatten)]
    place: Place,
}

#[derive(Debug, Serialize)]
struct TableListing {
    name: String,
    kind: TableKind,
    rows: Vec<RowListing>,
    removed: Vec<String>,
}

#[derive(Debug, Serialize)]
struct RowListing {
    id: String,
    /// `when` and `if` in words.
    condition: String,
    when: Value,
    r#if: Option<String>,
    then: Option<Value>,
    priority: i64,
    /// Whether a team changed the condition of a built-in table's row.
    #[serde(skip)]
    patched: bool,
    #[serde(flatten)]
    place: Place,
}

/// Everything, or with `only` one table and the facts that it reads, or `facts` or `settings`.
pub fn listing(rules: &Rules, only: Option<&str>) -> Result<Listing> {
    let names = || rules.tables.names().chain([FACTS, SETTINGS]);
    if let Some(name) = only.filter(|only| !names().any(|name| name == *only)) {
        return Err(Error::request(
            format!("there is no table `{name}`"),
            words::suggest(name, names()),
        ));
    }
    let wanted = |name: &str| only.is_none_or(|only| only == name);
    let tables = || rules.tables.values().filter(|table| wanted(&table.name));
    let facts = rules.facts.iter().filter(|(name, _)| {
        wanted(FACTS) || tables().flat_map(Table::rows).any(|row| row.reads(name))
    });
    Ok(Listing {
        version: VERSION,
        facts: facts
            .map(|(name, fact)| FactListing {
                name: name.clone(),
                declaration: fact.to_json(),
                place: rules.place(&fact.origin),
            })
            .collect(),
        tables: tables().map(|table| table_listing(rules, table)).collect(),
        settings: if wanted(SETTINGS) { settings_with_removals(rules) } else { Map::new().into() },
    })
}

fn table_listing(rules: &Rules, table: &Table) -> TableListing {
    // In one file all of a team's rows share a layer, so priorities must keep their order.
    let team_ranks: BTreeSet<_> =
        table.rows().filter(|row| row.layer > 0 && !row.is_otherwise()).map(Row::rank).collect();
    let flatten = table.kind == TableKind::Choose && team_ranks.iter().any(|rank| rank.1 > 1);
    let priority = |row: &Row| match team_ranks.iter().position(|rank| *rank == row.rank()) {
        Some(order) if flatten => i64::try_from(order + 1).unwrap_or(i64::MAX),
        _ => row.priority,
    };
    let mut rows: Vec<&Row> = table.rows().collect();
    rows.sort_by_key(|row| row.is_otherwise());
    let rows = rows.into_iter().map(|row| RowListing {
        id: row.id.clone(),
        condition: row.condition(),
        when: row.when_json(),
        r#if: row.if_text().map(str::to_owned),
        then: row.then.clone(),
        priority: priority(row),
        patched: table.origin.is_built_in() && row.layer > 0 && !row.is_otherwise(),
        place: rules.place(&row.origin),
    });
    TableListing {
        name: table.name.clone(),
        kind: table.kind,
        rows: rows.collect(),
        removed: table.removed.clone(),
    }
}

fn settings_with_removals(rules: &Rules) -> Value {
    let mut settings = rules.all_settings().clone();
    for (last, parents) in rules.removed_settings.iter().filter_map(|path| path.split_last()) {
        if let Some(Value::Object(parent)) =
            parents.iter().try_fold(&mut settings, |value, key| value.get_mut(key))
        {
            parent.insert(last.clone(), false.into());
        }
    }
    settings
}

impl Listing {
    /// A file that, laid over the built-in rules, gives these rules again.
    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {}\n", self.version);
        if !self.facts.is_empty() {
            section(
                &mut text,
                FACTS,
                self.facts.iter().map(|fact| (toml::key(&fact.name), fact.declaration.clone())),
            );
        }
        // A parser groups tables by kind, so only this order comes back as it was written.
        let of_kind = |kind| self.tables.iter().filter(move |table| table.kind == kind);
        for table in of_kind(TableKind::Choose).chain(of_kind(TableKind::Collect)) {
            let removals = table.removed.iter().map(|id| (toml::key(id), false.into()));
            let heading = format!("{}.{}", table.kind.keyword(), toml::key(&table.name));
            section(
                &mut text,
                &heading,
                removals.chain(table.rows.iter().flat_map(RowListing::entries)),
            );
        }
        for (name, settings) in self.settings.as_object().into_iter().flatten() {
            let entries = toml::dotted(settings);
            section(&mut text, &format!("{SETTINGS}.{}", toml::key(name)), entries);
        }
        text
    }
}

impl RowListing {
    fn entries(&self) -> Vec<(String, Value)> {
        let has_cells = self.when.as_object().is_some_and(|cells| !cells.is_empty());
        // A patched row states even what it lacks, since the built-in row under it may have that.
        let parts = [
            ("when", (has_cells || self.patched).then(|| self.when.clone())),
            ("if", self.r#if.clone().map(Value::from).or(self.patched.then_some(false.into()))),
            ("then", self.then.clone()),
            ("priority", (self.priority != 0 || self.patched).then(|| self.priority.into())),
        ];
        parts
            .into_iter()
            .filter_map(|(part, value)| Some((format!("{}.{part}", toml::key(&self.id)), value?)))
            .collect()
    }
}

fn section(text: &mut String, heading: &str, entries: impl IntoIterator<Item = (String, Value)>) {
    let _ = writeln!(text, "\n[{heading}]");
    for (key, value) in entries {
        let _ = writeln!(text, "{key} = {}", toml::inline(&value));
    }
}
