//! `locked`: what no later layer may change.
//!
//! The rules as far as the locking layer are compared with the rules in force, so it does not matter
//! by which way a change was made.

use std::collections::HashSet;

use serde_json::Value;

use super::Draft;
use super::table_traits::{SeverityTable, TABLE_TRAITS};
use crate::diagnostics::{Code, Finding};
use crate::rules::evaluate::{Evaluation, RowOutcome, SETTINGS};
use crate::rules::expression::Expression;
use crate::rules::facts::Fact;
use crate::rules::space::{Probe, Space};
use crate::rules::table::{CompiledTable, TableKind};
use crate::rules::{Facts, Origin, Row, Rules, names};
use crate::syntax::toml::Node;
use crate::syntax::{Part, toml};
use crate::text::words;

#[derive(Debug)]
pub struct Lock {
    /// Such as `choose.limits.strict`.
    pub name: String,
    origin: Origin,
}

impl Draft<'_> {
    pub(super) fn read_locks(&mut self, node: &Node<'_>) {
        for (name, span) in self.texts("locked", node) {
            self.locks.push(Lock {
                name: name.trim().to_owned(),
                origin: self.origin(span),
            });
        }
    }
}

pub fn check(rules: &Rules, documents: &[toml::Table<'_>]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for locks in rules
        .locks
        .chunk_by(|a, b| a.origin.layer == b.origin.layer)
    {
        let count = locks[0].origin.layer + 1;
        let earlier = (count < documents.len())
            .then(|| super::merged(rules.layers[..count].to_vec(), &documents[..count]).0);
        let check = LockCheck {
            before: earlier.as_ref().unwrap_or(rules),
            after: rules,
            documents,
            first_later: count,
        };
        for lock in locks {
            findings.extend(match check.resolve(&lock.name) {
                Err(help) => Some(
                    rules
                        .finding(
                            Code::RulesUnknown,
                            &lock.origin,
                            format!("`{}` names nothing to lock", lock.name),
                        )
                        .help(help),
                ),
                Ok(locked) => earlier
                    .as_ref()
                    .and_then(|_| check.breach(&locked))
                    .map(|breach| breach.finding(rules, lock)),
            });
        }
    }
    findings
}

impl Rules {
    /// `FILE:LINE` of a lock that holds the finding `code` or its severity.
    pub(crate) fn lock_on_finding(&self, code: &str) -> Option<String> {
        let check = LockCheck {
            before: self,
            after: self,
            documents: &[],
            first_later: 0,
        };
        let SeverityTable {
            table: grading,
            fact,
        } = &TABLE_TRAITS.severity;
        let lock = self.locks.iter().find(|lock| {
            let holds = |table: &CompiledTable, row: &Row| {
                let is_grade = table.name == *grading && row.admits(fact, code);
                row.first_layer <= lock.origin.layer
                    && (is_grade || TABLE_TRAITS.codes(table, row).any(|held| held == code))
            };
            match check.resolve(&lock.name) {
                Ok(Locked::Table(table)) => table.rows().any(|row| holds(table, row)),
                Ok(Locked::Row(table, row)) => holds(table, row),
                _ => false,
            }
        })?;
        let place = self.place(&lock.origin);
        Some(format!("{}:{}", place.file, place.line))
    }
}

/// What an entry names, in the rules as far as its layer.
enum Locked<'r> {
    Table(&'r CompiledTable),
    Row(&'r CompiledTable, &'r Row),
    Setting(Vec<&'r str>),
}

/// A change, and where it is written.
struct Breach {
    what: String,
    origin: Origin,
}

impl Breach {
    fn adding(self, words: &str) -> Self {
        Self {
            what: self.what + words,
            ..self
        }
    }
    fn finding(self, rules: &Rules, lock: &Lock) -> Finding {
        let place = rules.place(&lock.origin);
        let message = format!(
            "{}, but {}:{} locks `{}`",
            self.what, place.file, place.line, lock.name
        );
        rules
            .finding(Code::RulesLocked, &self.origin, message)
            .help(format!(
                "take this change out, or ask the owners of {} for it",
                place.file
            ))
    }
}

struct LockCheck<'r> {
    before: &'r Rules,
    after: &'r Rules,
    documents: &'r [toml::Table<'r>],
    first_later: usize,
}

impl<'r> LockCheck<'r> {
    /// Finds what an entry of `locked` names. `Err` holds the help for an unknown name.
    fn resolve(&self, name: &'r str) -> Result<Locked<'r>, String> {
        let (kind, rest) = name.split_once('.').unwrap_or((name, ""));
        if kind == SETTINGS {
            return self.setting_path(rest).map(Locked::Setting);
        }
        let mut tables = self
            .before
            .tables
            .values()
            .filter(|table| table.kind.keyword() == kind);
        let (table_name, id) = rest.split_once('.').map_or((rest, None), |(table, id)| {
            (table, Some(id.trim_matches('"')))
        });
        let table = tables
            .find(|table| table.name == table_name)
            .ok_or_else(|| self.unknown_table_help(kind, table_name))?;
        let Some(id) = id else {
            return Ok(Locked::Table(table));
        };
        table
            .row(id)
            .map(|row| Locked::Row(table, row))
            .ok_or_else(|| words::suggest(id, table.rows().map(Row::id)))
    }

    /// The table may be of the other kind, or be written with no kind.
    fn unknown_table_help(&self, kind: &str, name: &str) -> String {
        let tables = self.before.tables.values().map(|table| {
            (
                table.name.as_str(),
                format!("{}.{}", table.kind.keyword(), table.name),
            )
        });
        let tables: Vec<_> = tables.collect();
        let same = tables
            .iter()
            .find(|(known, _)| [name, kind].contains(known))
            .map(|(_, full)| full.as_str());
        same.or_else(|| {
            words::nearest(
                &format!("{kind}.{name}"),
                tables.iter().map(|(_, full)| full.as_str()),
            )
        })
        .map_or_else(
            || "write `choose.TABLE`, `collect.TABLE.ROW` or `settings.SECTION`".to_owned(),
            words::did_you_mean,
        )
    }

    fn setting_path(&self, dotted: &'r str) -> Result<Vec<&'r str>, String> {
        let path: Vec<_> = dotted.split('.').filter(|step| !step.is_empty()).collect();
        let mut value = self.before.all_settings();
        for step in &path {
            let keys = value
                .as_object()
                .into_iter()
                .flat_map(|keys| keys.keys().map(String::as_str));
            value = value.get(step).ok_or_else(|| words::suggest(step, keys))?;
        }
        Ok(path)
    }

    fn breach(&self, locked: &Locked<'r>) -> Option<Breach> {
        let seen = &mut HashSet::new();
        match *locked {
            Locked::Setting(ref path) => self.change_in_setting(path),
            Locked::Table(table) => self.change_in_table(table, seen),
            Locked::Row(table, row) => self
                .change_in_row(table, row, seen)
                .or_else(|| self.change_by_rival(table, row)),
        }
    }

    fn table_in_force(&self, table: &CompiledTable) -> Option<&'r CompiledTable> {
        self.after.tables.get(&table.name)
    }

    /// `seen` are the tables that have been compared already.
    fn change_in_table(
        &self,
        table: &'r CompiledTable,
        seen: &mut HashSet<&'r str>,
    ) -> Option<Breach> {
        if !seen.insert(&table.name) {
            return None;
        }
        let added = self
            .table_in_force(table)?
            .rows()
            .find(|row| table.row(&row.id).is_none());
        let added = added.map(|row| Breach {
            what: format!("this adds a row to `{}`", table.name),
            origin: row.origin.clone(),
        });
        added.or_else(|| {
            table
                .rows()
                .find_map(|row| self.change_in_row(table, row, seen))
        })
    }

    fn change_in_row(
        &self,
        table: &'r CompiledTable,
        row: &'r Row,
        seen: &mut HashSet<&'r str>,
    ) -> Option<Breach> {
        let name = format!("{}.{}", table.name, row.id);
        let Some(now) = self
            .table_in_force(table)
            .and_then(|table| table.row(&row.id))
        else {
            return Some(Breach {
                what: format!("this removes `{name}`"),
                origin: self.origin_in_later_layers(&[table.kind.keyword(), &table.name, &row.id]),
            });
        };
        if !now.is_written_like(row)
            || (table.kind == TableKind::Choose && now.rank() != row.rank())
        {
            return Some(Breach {
                what: format!("this changes `{name}`"),
                origin: now.origin.clone(),
            });
        }
        if let Some(breach) = self.change_in_inputs(row, seen) {
            return Some(breach.adding(&format!(", which `{name}` reads")));
        }
        let mut settings = TABLE_TRAITS.settings(table, self.before.keys_behind(row.inputs()));
        if let Some(breach) =
            settings.find_map(|path| self.change_in_setting(&path.split('.').collect::<Vec<_>>()))
        {
            return Some(breach.adding(&format!(", which decides what `{name}` sees")));
        }
        TABLE_TRAITS
            .codes(table, row)
            .find_map(|code| self.change_in_severity(code))
    }

    /// A change that may lower the severity of the finding `code` in some file.
    fn change_in_severity(&self, code: &str) -> Option<Breach> {
        let SeverityTable { table: name, fact } = &TABLE_TRAITS.severity;
        let table = self.before.tables.get(name)?;
        let may_match = |rules: &Rules, row: &Row| {
            let facts = Facts::new().with(
                &rules.input_key(name, fact).unwrap_or_else(|| fact.clone()),
                code,
            );
            let outcome = Evaluation::without_defaults(rules, &facts)
                .outcome(row)
                .map(|outcome| matches!(outcome, RowOutcome::Matched | RowOutcome::Needs(_)));
            outcome.unwrap_or(true)
        };
        let mut earlier = table.rows().filter(|row| may_match(self.before, row));
        let changed = earlier.find_map(|row| {
            let now = self
                .table_in_force(table)
                .and_then(|table| table.row(&row.id));
            match now {
                Some(now) if now.is_written_like(row) => {
                    Some(self.change_in_inputs(row, &mut HashSet::new())?.origin)
                }
                Some(now) => Some(now.origin.clone()),
                None => Some(self.origin_in_later_layers(&[table.kind.keyword(), name, &row.id])),
            }
        });
        let origin = changed.or_else(|| {
            let mut later = self.table_in_force(table)?.rows().filter(|row| {
                table
                    .row(&row.id)
                    .is_none_or(|was| !was.is_written_like(row))
            });
            Some(
                later
                    .find(|row| row.answer() != "error" && may_match(self.after, row))?
                    .origin
                    .clone(),
            )
        })?;
        Some(Breach {
            what: format!("this may change the severity of `{code}`"),
            origin,
        })
    }

    /// A change in the tables, defaults and settings that `row` reads.
    fn change_in_inputs(&self, row: &'r Row, seen: &mut HashSet<&'r str>) -> Option<Breach> {
        let in_settings = row
            .expression
            .as_ref()
            .and_then(|expression| self.change_in_settings_of(expression));
        in_settings.or_else(|| row.inputs().find_map(|key| self.change_in_input(key, seen)))
    }

    fn change_in_settings_of(&self, expression: &Expression) -> Option<Breach> {
        let paths = expression
            .compiled()
            .ok()?
            .paths
            .iter()
            .map(|path| path.split('.').collect::<Vec<_>>());
        paths
            .filter(|path| path[0] == SETTINGS)
            .find_map(|path| self.change_in_setting(&path[1..]))
    }

    fn change_in_input(&self, key: &'r str, seen: &mut HashSet<&'r str>) -> Option<Breach> {
        let name = names::bare(key);
        if let Some(fact) = self.before.fact(key) {
            let is_changed = |now: &&Fact| {
                now.default != fact.default
                    || now.source != fact.source
                    || !now.of.may_replace(&fact.of)
            };
            if let Some(now) = self.after.fact(key).filter(is_changed) {
                return Some(Breach {
                    what: format!("this changes the default, type or source of `{name}`"),
                    origin: now.origin.clone(),
                });
            }
            let formula = fact.formula().filter(|_| seen.insert(key))?;
            let in_settings = self.change_in_settings_of(formula);
            return in_settings.or_else(|| {
                formula
                    .variables()
                    .find_map(|source| self.change_in_input(source, seen))
            });
        }
        self.change_in_table(self.before.tables.get(key)?, seen)
    }

    fn change_in_setting(&self, path: &[&str]) -> Option<Breach> {
        let [before, after] = [self.before, self.after].map(|rules| setting(rules, path));
        let changed = [
            path.iter().map(|step| (*step).to_owned()).collect(),
            first_difference(before, after)?,
        ]
        .concat();
        let full: Vec<_> = [SETTINGS]
            .into_iter()
            .chain(changed.iter().map(String::as_str))
            .collect();
        Some(Breach {
            what: format!("this changes `{}`", full.join(".")),
            origin: self.origin_in_later_layers(&full),
        })
    }

    /// A new or changed row that may win where the locked `row` did.
    fn change_by_rival(&self, table: &'r CompiledTable, row: &'r Row) -> Option<Breach> {
        let mut budget = self.before.limits.analysis_steps;
        let rivals = self
            .table_in_force(table)
            .filter(|table| table.kind == TableKind::Choose)?
            .rows();
        rivals
            .filter(|rival| {
                rival.id != row.id
                    && rival.rank() >= row.rank()
                    && !self.after.exclusive(rival, row)
            })
            .find_map(|rival| {
                let origin = match table.row(&rival.id) {
                    Some(was) if was.rank() == rival.rank() => {
                        self.change_in_inputs(was, &mut HashSet::new())?.origin
                    }
                    _ => rival.origin.clone(),
                };
                let taken = self.taken_input(table, row, rival, &mut budget)?;
                Some(Breach {
                    what: format!("this lets `{}.{}` {taken}", table.name, rival.id),
                    origin,
                })
            })
    }

    /// What `rival` takes from `row`, in words. `None` only if it is proved to take nothing.
    fn taken_input(
        &self,
        table: &CompiledTable,
        row: &Row,
        rival: &Row,
        budget: &mut usize,
    ) -> Option<String> {
        let space = Space::around(
            table
                .rows()
                .map(|locked| (self.before, locked))
                .chain([(self.after, rival)]),
        );
        let pair = Space::around([(self.before, row), (self.after, rival)]);
        match space.first_example(budget, table.rows.len(), |facts| {
            self.probe(table, row, rival, facts)
        }) {
            Ok(Some(input)) => Some(format!("take {input} from `{}`", row.id)),
            Ok(None)
                if pair.caveats.is_empty() && (space.caveats.is_empty() || !row.is_otherwise()) =>
            {
                None
            }
            _ => Some(format!("win, perhaps where `{}` does", row.id)),
        }
    }

    fn probe(&self, table: &CompiledTable, row: &Row, rival: &Row, facts: &Facts) -> Probe<()> {
        match Evaluation::without_defaults(self.after, facts).outcome(rival) {
            Ok(RowOutcome::Needs(fact)) => return Probe::Needs(fact.to_owned()),
            Ok(RowOutcome::Matched) | Err(_) => {}
            Ok(_) => return Probe::Nothing,
        }
        let Ok(answer) = Evaluation::without_defaults(self.before, facts).answer(&table.name)
        else {
            return Probe::Nothing;
        };
        match (answer.needs.first(), answer.winners.first()) {
            (Some(fact), _) => Probe::Needs((*fact).to_owned()),
            (None, Some(winner)) if winner.id == row.id => Probe::Found(()),
            _ => Probe::Nothing,
        }
    }

    /// The place in the later layers that has most of `path`.
    fn origin_in_later_layers(&self, path: &[&str]) -> Origin {
        let path: Vec<_> = path.iter().map(|step| (*step).to_owned()).collect();
        let later = self.documents.iter().enumerate().skip(self.first_later);
        let located = later.filter_map(|(layer, document)| {
            toml::locate(document, &path, Part::Key)
                .map(|(steps, span)| (steps, Origin { layer, span }))
        });
        located.max_by_key(|(steps, _)| *steps).map_or(
            Origin {
                layer: self.first_later,
                span: 0..0,
            },
            |(_, origin)| origin,
        )
    }
}

fn setting<'r>(rules: &'r Rules, path: &[&str]) -> &'r Value {
    let Some((section, rest)) = path.split_first() else {
        return rules.all_settings();
    };
    let section = rules.settings.get(section).unwrap_or_default();
    rest.iter().fold(section, |value, step| &value[step])
}

/// The keys that lead to the first value that differs. `20` and `20.0` do not.
fn first_difference(before: &Value, after: &Value) -> Option<Vec<String>> {
    let (Value::Object(olds), Value::Object(news)) = (before, after) else {
        let is_same = before == after
            || (before.is_f64() != after.is_f64() && before.as_f64() == after.as_f64());
        return (!is_same).then(Vec::new);
    };
    olds.keys().chain(news.keys()).find_map(|key| {
        Some(
            [
                vec![key.clone()],
                first_difference(&before[key], &after[key])?,
            ]
            .concat(),
        )
    })
}
