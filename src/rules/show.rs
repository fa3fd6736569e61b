//! The merged rules, for reading and for loading again.

use std::collections::BTreeSet;
use std::fmt::Write;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::evaluate::SETTINGS;
use super::table::{CompiledTable, TableKind};
use super::trace::Place;
use super::{Row, Rules, VERSION, names};
use crate::diagnostics::{Error, Result};
use crate::syntax::toml;
use crate::text::words;

const FACTS: &str = "facts";

#[derive(Debug, Serialize, JsonSchema)]
pub struct RulesListing {
    version: u64,
    facts: Vec<FactListing>,
    tables: Vec<TableListing>,
    settings: Value,
}

#[derive(Debug, Serialize, JsonSchema)]
struct FactListing {
    name: String,
    /// The table whose input it is, unless every table may read it.
    table: Option<String>,
    declaration: Value,
    #[serde(flatten)]
    place: Place,
}

#[derive(Debug, Serialize, JsonSchema)]
struct TableListing {
    name: String,
    kind: TableKind,
    /// The facts that its command gives it, each with what it means. Empty for a team's own table.
    inputs: IndexMap<String, String>,
    rows: Vec<RowListing>,
    removed: Vec<String>,
    /// Those of `removed` that the built-in rules have, and a file of its own must remove again.
    #[serde(skip)]
    removed_built_in: Vec<String>,
    #[serde(skip)]
    is_built_in: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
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
pub fn listing(rules: &Rules, only: Option<&str>) -> Result<RulesListing> {
    let only = only.map(|name| rules.current_name(name));
    let known: Vec<&str> = rules.tables.names().chain([FACTS, SETTINGS]).collect();
    if let Some(name) = only.filter(|only| !known.contains(only)) {
        return Err(Error::request(
            format!("there is no table `{name}`"),
            words::suggest(name, known),
        ));
    }
    let tables: Vec<&CompiledTable> = rules
        .tables
        .values()
        .filter(|table| is_wanted(only, &table.name))
        .collect();
    let read = rules.keys_behind(
        tables
            .iter()
            .flat_map(|table| table.rows())
            .flat_map(Row::inputs),
    );
    let facts = rules.facts.iter().filter(|(name, _)| {
        is_wanted(only, FACTS)
            || names::owner(name).is_some_and(|table| is_wanted(only, table))
            || read.contains(&name.as_str())
    });
    let built_in = Rules::built_in();
    Ok(RulesListing {
        version: VERSION,
        facts: facts
            .map(|(name, fact)| FactListing {
                name: names::bare(name).to_owned(),
                table: names::owner(name).map(str::to_owned),
                declaration: fact.to_json(),
                place: rules.place(&fact.origin),
            })
            .collect(),
        tables: tables
            .iter()
            .map(|table| table_listing(rules, &built_in, table))
            .collect(),
        settings: if is_wanted(only, SETTINGS) {
            settings_with_removals(rules, &built_in)
        } else {
            Map::new().into()
        },
    })
}

fn is_wanted(only: Option<&str>, name: &str) -> bool {
    only.is_none_or(|only| only == name)
}

fn table_listing(rules: &Rules, built_in: &Rules, table: &CompiledTable) -> TableListing {
    // In one file all of a team's rows share a layer, so priorities must keep their order.
    let team_ranks: BTreeSet<_> = table
        .rows()
        .filter(|row| row.layer > 0 && !row.is_otherwise())
        .map(Row::rank)
        .collect();
    let flatten = table.kind == TableKind::Choose && team_ranks.iter().any(|rank| rank.1 > 1);
    let mut rows: Vec<&Row> = table.rows().collect();
    rows.sort_by_key(|row| row.is_otherwise());
    let rows = rows.into_iter().map(|row| RowListing {
        id: row.id.clone(),
        condition: row.condition(),
        when: row.when_json(),
        r#if: row.if_text().map(str::to_owned),
        then: row.then.clone(),
        priority: match team_ranks.iter().position(|rank| *rank == row.rank()) {
            Some(order) if flatten => i64::try_from(order + 1).unwrap_or(i64::MAX),
            _ => row.priority,
        },
        patched: table.origin.is_built_in() && row.layer > 0 && !row.is_otherwise(),
        place: rules.place(&row.origin),
    });
    TableListing {
        name: table.name.clone(),
        kind: table.kind,
        inputs: IndexMap::new(),
        rows: rows.collect(),
        removed: table.removed.clone(),
        removed_built_in: table
            .removed
            .iter()
            .filter(|id| {
                table.origin.is_built_in() && built_in.rows(&table.name).any(|row| row.id == **id)
            })
            .cloned()
            .collect(),
        is_built_in: table.origin.is_built_in(),
    }
}

fn settings_with_removals(rules: &Rules, built_in: &Rules) -> Value {
    let mut settings = rules.all_settings().clone();
    for (last, parents) in rules
        .removed_settings
        .iter()
        .filter(|path| {
            path.iter()
                .try_fold(built_in.all_settings(), |value, key| value.get(key))
                .is_some()
        })
        .filter_map(|path| path.split_last())
    {
        if let Some(Value::Object(parent)) = parents
            .iter()
            .try_fold(&mut settings, |value, key| value.get_mut(key))
        {
            parent.insert(last.clone(), false.into());
        }
    }
    settings
}

impl RulesListing {
    /// The engine does not know what the jobs give their tables, so the caller says.
    pub fn with_inputs(
        mut self,
        inputs_of: impl Fn(&str) -> Option<IndexMap<String, String>>,
    ) -> Self {
        for table in self.tables.iter_mut().filter(|table| table.is_built_in) {
            table.inputs = inputs_of(&table.name).unwrap_or_default();
        }
        self
    }

    /// A file that, laid over the built-in rules, gives these rules again, in the newest version.
    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {}\n", self.version);
        let mut declared: IndexMap<Option<&str>, Vec<(String, Value)>> = IndexMap::new();
        for fact in &self.facts {
            let entry = (toml::key(&fact.name), fact.declaration.clone());
            declared
                .entry(fact.table.as_deref())
                .or_default()
                .push(entry);
        }
        for (table, entries) in declared {
            let inputs = table.map(|table| format!("inputs.{}", toml::key(table)));
            section(&mut text, inputs.as_deref().unwrap_or(FACTS), entries);
        }
        // A parser groups tables by kind, so only this order comes back as it was written.
        let (choose, collect): (Vec<_>, Vec<_>) = self
            .tables
            .iter()
            .partition(|table| table.kind == TableKind::Choose);
        for table in choose.into_iter().chain(collect) {
            let heading = format!("{}.{}", table.kind.keyword(), toml::key(&table.name));
            let removals = table
                .removed_built_in
                .iter()
                .map(|id| (toml::key(id), false.into()));
            section(
                &mut text,
                &heading,
                removals.chain(table.rows.iter().flat_map(RowListing::entries)),
            );
        }
        for (name, settings) in self.settings.as_object().into_iter().flatten() {
            section(
                &mut text,
                &format!("{SETTINGS}.{}", toml::key(name)),
                toml::dotted(settings),
            );
        }
        text
    }
}

impl RowListing {
    fn entries(&self) -> Vec<(String, Value)> {
        let has_cells = self.when.as_object().is_some_and(|cells| !cells.is_empty());
        // A patched row states even what it lacks, since the built-in row under it may have that.
        let parts = [
            (
                "when",
                (has_cells || self.patched).then(|| self.when.clone()),
            ),
            (
                "if",
                self.r#if
                    .clone()
                    .map(Value::from)
                    .or(self.patched.then_some(false.into())),
            ),
            ("then", self.then.clone()),
            (
                "priority",
                (self.priority != 0 || self.patched).then(|| self.priority.into()),
            ),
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
