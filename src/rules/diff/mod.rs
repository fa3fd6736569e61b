//! Which answers differ between two sets of rules.

mod wording;

use std::collections::{BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::evaluate::{Evaluation, RowOutcome, SETTINGS};
use super::space::{Probe, Region, Space, TooLarge};
use super::table::{CompiledTable, TableKind};
use super::{Facts, Row, Rules};
use crate::diagnostics::findings::raise_limit;
use crate::syntax::toml;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Diff {
    /// False only when it is proved that nothing changes.
    pub changed: bool,
    tables: Vec<TableDiff>,
    facts: Vec<ValueChange>,
    settings: Vec<ValueChange>,
    /// The entries of `locked` that only one side has.
    locks: Vec<ValueChange>,
    /// Schemas, templates and catalogs that differ. What that does to answers is not worked out.
    files: Vec<String>,
    /// Folders of policy that the older side has no copy of, so that nothing is known of their changes.
    uncompared: Vec<String>,
}

impl Diff {
    /// One line for each table, fact, setting, lock and file that differs.
    pub fn summary(&self) -> Vec<String> {
        let tables = self
            .tables
            .iter()
            .map(|table| format!("the table `{}` answers otherwise", table.table));
        let values = [
            ("fact", &self.facts),
            ("setting", &self.settings),
            ("lock on", &self.locks),
        ]
        .into_iter();
        let values = values.flat_map(|(kind, changes)| {
            changes
                .iter()
                .map(move |change| format!("the {kind} `{}` differs", change.name))
        });
        tables
            .chain(values)
            .chain(self.files.iter().map(|file| format!("`{file}` differs")))
            .collect()
    }
    #[must_use]
    pub fn with_files(self, files: Vec<String>, uncompared: Vec<String>) -> Self {
        Self {
            changed: self.changed || !files.is_empty() || !uncompared.is_empty(),
            files,
            uncompared,
            ..self
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
struct TableDiff {
    table: String,
    kind: TableKind,
    changes: Vec<AnswerChange>,
    /// What could not be enumerated.
    caveats: BTreeSet<String>,
}

/// Inputs that change alike. `null` is no answer; in a `collect` table, no contribution.
#[derive(Debug, Serialize, JsonSchema)]
struct AnswerChange {
    old: Value,
    new: Value,
    summary: String,
    inputs: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct ValueChange {
    name: String,
    old: Value,
    new: Value,
}

/// One table as one of the two sets of rules has it.
#[derive(Clone, Copy)]
struct TableVersion<'r> {
    rules: &'r Rules,
    table: Option<&'r CompiledTable>,
}

/// An answer, or the fact that it waits for.
type TableReading = Result<Value, String>;

pub fn diff(old: &Rules, new: &Rules) -> Diff {
    let names: IndexSet<&str> = old.tables.names().chain(new.tables.names()).collect();
    let mut tables: Vec<TableDiff> = names
        .into_iter()
        .filter_map(|name| {
            diff_table([old, new].map(|rules| TableVersion {
                rules,
                table: rules.tables.get(name),
            }))
        })
        .collect();
    let differing: BTreeSet<String> = tables.iter().map(|diff| diff.table.clone()).collect();
    tables.retain(|diff| {
        !diff.changes.is_empty() || !is_unaffected([old, new], &diff.table, &differing)
    });
    let facts = value_changes("", &declarations(old), &declarations(new));
    let settings = value_changes("", old.all_settings(), new.all_settings());
    let locks = value_changes("", &lock_names(old), &lock_names(new));
    Diff {
        changed: !(tables.is_empty()
            && facts.is_empty()
            && settings.is_empty()
            && locks.is_empty()),
        locks,
        files: Vec::new(),
        uncompared: Vec::new(),
        tables,
        facts,
        settings,
    }
}

/// Whether the table is as it was, and each table that it reads has the same rows and is not among the `differing`.
fn is_unaffected(rules: [&Rules; 2], name: &str, differing: &BTreeSet<String>) -> bool {
    let [old, new] = rules.map(|rules| TableVersion {
        rules,
        table: rules.tables.get(name),
    });
    let mut read = new
        .table
        .into_iter()
        .flat_map(|table| new.rules.reach(table))
        .skip(1);
    old.described(&old.rows(None)) == new.described(&new.rows(None))
        && read.all(|table| {
            !differing.contains(&table.name)
                && old
                    .rules
                    .rows(&table.name)
                    .map(Row::id)
                    .eq(table.rows().map(Row::id))
        })
}

fn declarations(rules: &Rules) -> Value {
    rules
        .facts
        .iter()
        .map(|(name, fact)| (name.as_str(), toml::inline(&fact.to_json())))
        .collect()
}

fn lock_names(rules: &Rules) -> Value {
    rules
        .locks
        .iter()
        .map(|lock| (lock.name.as_str(), true))
        .collect()
}

fn value_changes(name: &str, old: &Value, new: &Value) -> Vec<ValueChange> {
    match (old, new) {
        _ if old == new => Vec::new(),
        (Value::Object(olds), Value::Object(news)) => {
            let keys: IndexSet<&String> = olds.keys().chain(news.keys()).collect();
            let mut changes = Vec::new();
            for key in keys {
                let path = if name.is_empty() {
                    key.clone()
                } else {
                    format!("{name}.{key}")
                };
                changes.extend(value_changes(&path, &old[key], &new[key]));
            }
            changes
        }
        _ => vec![ValueChange {
            name: name.to_owned(),
            old: old.clone(),
            new: new.clone(),
        }],
    }
}

fn diff_table(sides: [TableVersion<'_>; 2]) -> Option<TableDiff> {
    let table = sides[1].table.or(sides[0].table)?;
    let mut diff = TableDiff {
        table: table.name.clone(),
        kind: table.kind,
        changes: Vec::new(),
        caveats: BTreeSet::new(),
    };
    let mut budget = sides[1].rules.limits.analysis_steps;
    // The rows of a `collect` table do not affect each other, so each is a small search of its own.
    let by_row = sides
        .iter()
        .filter_map(|side| side.table)
        .all(|table| table.kind == TableKind::Collect);
    let ids = sides
        .iter()
        .flat_map(|side| side.rows(None))
        .map(|row| by_row.then_some(row.id()));
    for id in ids.collect::<IndexSet<_>>() {
        if sides[0].definition(id) == sides[1].definition(id) {
            continue;
        }
        match compare(sides, id, &mut budget) {
            Ok((space, changes)) => {
                let exact = lone_row(sides, id).is_some() && !changes.is_empty();
                let changes = changes
                    .into_iter()
                    .map(|((old, new), regions)| AnswerChange {
                        summary: wording::summary(id, &old, &new),
                        inputs: match lone_row(sides, id).filter(|_| !space.caveats.is_empty()) {
                            Some(row) => vec![row.condition()],
                            None => regions
                                .iter()
                                .map(|region| space.describe(region))
                                .collect(),
                        },
                        old,
                        new,
                    });
                diff.changes.extend(changes);
                diff.caveats
                    .extend(space.caveats.into_iter().filter(|_| !exact));
            }
            Err(TooLarge) => {
                let advice = raise_limit("analysis_steps");
                diff.caveats.insert(format!(
                    "it changed, but is too large to enumerate; {advice}"
                ));
            }
        }
    }
    // A row that was only renamed loses and gains the same answer on the same inputs. But where a
    // built-in table's answers are sets of keys, a job prints the row's name as a code.
    let is_built_in = sides[1].rules.tables.is_built_in(&table.name);
    let shows_name =
        |change: &AnswerChange| is_built_in && (change.old.is_object() || change.new.is_object());
    let inverses: HashSet<_> = diff
        .changes
        .iter()
        .filter(|change| !shows_name(change))
        .map(|change| {
            (
                change.new.clone(),
                change.old.clone(),
                change.inputs.clone(),
            )
        })
        .collect();
    diff.changes.retain(|change| {
        !inverses.contains(&(
            change.old.clone(),
            change.new.clone(),
            change.inputs.clone(),
        ))
    });
    if diff.changes.is_empty() || !diff.caveats.is_empty() {
        diff.caveats.extend(unsearchable_changes(sides, by_row));
    }
    (!diff.changes.is_empty() || !diff.caveats.is_empty()).then_some(diff)
}

/// What differs as written, where trying inputs cannot show that it makes no difference.
fn unsearchable_changes(sides: [TableVersion<'_>; 2], is_ordered: bool) -> Vec<String> {
    let ids =
        sides.map(|side| IndexSet::<&str>::from_iter(side.rows(None).into_iter().map(Row::id)));
    let mut changes = Vec::new();
    for &id in ids[0].union(&ids[1]) {
        let rows = sides.map(|side| side.table.and_then(|table| table.row(id)));
        let how = match rows {
            _ if !rows.iter().flatten().any(|row| row.is_open_ended()) => continue,
            [Some(old), Some(new)] if old.is_written_like(new) => continue,
            [Some(_), Some(new)] => format!("is now for when {}", new.condition()),
            [None, _] => "is new".to_owned(),
            [_, None] => "is gone".to_owned(),
        };
        changes.push(format!("the row `{id}` {how}"));
    }
    if is_ordered
        && !ids[0]
            .intersection(&ids[1])
            .eq(ids[1].intersection(&ids[0]))
    {
        changes.push("its rows answer in another order".to_owned());
    }
    changes
}

/// The row `id` when only one side has it. Its own condition then says more than samples can.
fn lone_row<'r>(sides: [TableVersion<'r>; 2], id: Option<&str>) -> Option<&'r Row> {
    let [old, new] = sides.map(|side| side.table?.row(id?));
    old.xor(new)
}

type RuleChanges = IndexMap<(Value, Value), Vec<Region>>;

/// The regions where the table, or only its row `id`, answers differently.
fn compare(
    sides: [TableVersion<'_>; 2],
    id: Option<&str>,
    budget: &mut usize,
) -> Result<(Space, RuleChanges), TooLarge> {
    let rows: Vec<(&Rules, &Row)> = sides
        .iter()
        .flat_map(|side| side.rows(id).into_iter().map(|row| (side.rules, row)))
        .collect();
    let space = Space::around(rows.iter().copied());
    let found = space.search(budget, rows.len(), |facts| {
        match sides.map(|side| side.read(id, facts)) {
            [Err(fact), _] | [_, Err(fact)] => Probe::Needs(fact),
            [Ok(old), Ok(new)] if old != new => Probe::Found((old, new)),
            _ => Probe::Nothing,
        }
    })?;
    let mut changes = RuleChanges::new();
    for (region, change) in found {
        changes.entry(change).or_default().push(region);
    }
    for regions in changes.values_mut() {
        *regions = space.merged(std::mem::take(regions), budget)?;
    }
    Ok((space, changes))
}

impl<'r> TableVersion<'r> {
    fn rows(&self, id: Option<&str>) -> Vec<&'r Row> {
        match id {
            Some(id) => self
                .table
                .and_then(|table| table.row(id))
                .into_iter()
                .collect(),
            None => self
                .table
                .into_iter()
                .flat_map(CompiledTable::rows)
                .collect(),
        }
    }

    /// Everything that the answer depends on. Where this is equal, no search is needed.
    fn definition(&self, id: Option<&str>) -> Vec<Value> {
        let matching = self.rows(id);
        let read: IndexSet<&str> = matching.iter().flat_map(|row| row.inputs()).collect();
        let tables = read
            .into_iter()
            .filter_map(|name| self.rules.tables.get(name))
            .flat_map(|table| self.rules.reach(table));
        let mut definition = self.described(&matching);
        for table in tables {
            definition.extend(self.described(&table.rows().collect::<Vec<_>>()));
        }
        definition
    }

    /// `rows` are of one table. A layer more or less moves every rank, so only their order counts.
    fn described(&self, rows: &[&Row]) -> Vec<Value> {
        let ranks: Vec<_> = rows
            .iter()
            .map(|row| row.rank())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let described = rows.iter().map(|row| {
            let inputs: Value = row
                .inputs()
                .map(|name| (name, self.input_definition(name)))
                .collect();
            let place = ranks.partition_point(|rank| *rank < row.rank());
            serde_json::json!([
                row.id,
                row.when_json(),
                row.if_text(),
                row.then,
                place,
                inputs
            ])
        });
        described.collect()
    }

    fn input_definition(&self, name: &str) -> Value {
        match self.rules.facts.get(name) {
            Some(fact) => fact.to_json(),
            None if name == SETTINGS => self.rules.all_settings().clone(),
            None => Value::Null,
        }
    }

    fn read(&self, id: Option<&str>, facts: &Facts) -> TableReading {
        let evaluation = Evaluation::without_defaults(self.rules, facts);
        let reading = match (self.table, id) {
            (Some(table), None) => {
                evaluation
                    .answer(&table.name)
                    .map(|answer| match answer.decisive_need() {
                        Some(fact) => Err(fact.to_owned()),
                        None => Ok(answer.value()),
                    })
            }
            _ => {
                let Some(&row) = self.rows(id).first() else {
                    return Ok(Value::Null);
                };
                evaluation.outcome(row).map(|outcome| match outcome {
                    RowOutcome::Needs(fact) => Err(fact.to_owned()),
                    RowOutcome::Matched => Ok(row.answer()),
                    _ => Ok(Value::Null),
                })
            }
        };
        reading.unwrap_or_else(|_| Ok("(an error)".into()))
    }
}

/// The old and new answer that the search found for `facts`, if it found that they differ.
#[cfg(test)]
pub(super) fn change_finder(
    old: &Rules,
    new: &Rules,
    table: &str,
    id: Option<&str>,
) -> impl Fn(&Facts) -> Option<(Value, Value)> + use<> {
    let sides = [old, new].map(|rules| TableVersion {
        rules,
        table: rules.tables.get(table),
    });
    let (space, changes) = compare(sides, id, &mut 1_000_000_000).unwrap();
    move |facts| {
        changes
            .iter()
            .find(|(_, regions)| regions.iter().any(|region| space.contains(region, facts)))
            .map(|(change, _)| change.clone())
    }
}
