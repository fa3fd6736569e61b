//! What only trying every input shows: inputs with no answer, and rows that never give one.

use std::collections::HashSet;

use super::evaluate::{Evaluation, RowOutcome, Tries};
use super::facts::Fact;
use super::index::RowIndex;
use super::space::{Probe, Region, Space, TooLarge};
use super::table::{CompiledTable, TableKind};
use super::{Row, Rules, migration, names};
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Error, Finding, Severity};
use crate::text::words;

/// The most gaps reported for a table. More than this call for an `otherwise`, not a row for each.
const MOST_GAPS: usize = 10;

/// Looks at the tables that a team's layers can have changed.
pub fn analyse(rules: &Rules) -> Vec<Finding> {
    let affected = rules
        .tables
        .values()
        .filter(|table| rules.is_affected(table));
    let in_tables = affected.flat_map(|table| analyse_table(rules, table));
    in_tables
        .chain(inputs_of_no_table(rules))
        .chain(lost_values(rules))
        .chain(rules.migration.findings.iter().cloned())
        .collect()
}

fn inputs_of_no_table(rules: &Rules) -> impl Iterator<Item = Finding> {
    rules
        .facts
        .iter()
        .filter(|(_, fact)| !fact.is_built_in)
        .filter_map(|(key, fact)| {
            let table = names::owner(key).filter(|table| rules.tables.get(table).is_none())?;
            let finding = rules.finding(
                Code::RulesUnknown,
                &fact.origin,
                format!("there is no table `{table}`"),
            );
            Some(finding.help(words::suggest(table, rules.tables.names())))
        })
}

pub(super) fn analyse_table(rules: &Rules, table: &CompiledTable) -> Vec<Finding> {
    let mut budget = rules.limits.analysis_steps;
    let analysed = match table.kind {
        TableKind::Choose => analyse_choose(rules, table, &mut budget),
        TableKind::Collect => table
            .rows()
            .filter_map(|row| never_matches(rules, table, row, &mut budget).transpose())
            .collect(),
    };
    let mut findings = analysed.unwrap_or_else(|TooLarge| {
        let message = format!(
            "`{}` is too large to enumerate, so it was not analysed",
            table.name
        );
        vec![
            rules
                .finding(Code::RulesTooLarge, &table.origin, message)
                .with_severity(Severity::Warning)
                .help(raise_limit("analysis_steps")),
        ]
    });
    findings.extend(
        table
            .rows()
            .flat_map(|row| &row.when)
            .filter_map(|cell| rules.uncompilable(cell)),
    );
    findings.extend(misspelt(rules, table));
    findings.extend(overtaking(rules, table));
    findings
}

fn analyse_choose(
    rules: &Rules,
    table: &CompiledTable,
    budget: &mut usize,
) -> Result<Vec<Finding>, TooLarge> {
    let space = Space::around(table.rows().map(|row| (rules, row)));
    let mut findings = Vec::new();
    let mut winners = HashSet::new();
    let index = RowIndex::of(rules, table);
    let gaps = space.search(budget, table.rows.len(), |facts| {
        let answer = match Evaluation::without_defaults(rules, facts).indexed_answer(
            table,
            &index,
            Tries::All,
        ) {
            Ok(answer) => answer,
            Err(Error::Rules { findings: failures }) if findings.is_empty() => {
                findings = failures;
                return Probe::Nothing;
            }
            Err(_) => return Probe::Nothing,
        };
        match (answer.decisive_need(), answer.winners.first()) {
            (Some(fact), _) => Probe::Needs(fact.to_owned()),
            (None, None) => Probe::Found(()),
            (None, Some(winner)) => {
                // A row that would give the same answer at the same rank has not lost.
                let standing = answer.outcomes.iter().filter(|(_, outcome)| {
                    matches!(outcome, RowOutcome::Matched | RowOutcome::Needs(_))
                });
                winners.extend(
                    standing
                        .filter(|(row, _)| row.rank() == winner.rank())
                        .map(|(row, _)| row.id()),
                );
                Probe::Nothing
            }
        }
    })?;
    if space.caveats.is_empty() && findings.is_empty() {
        let losers = table
            .rows()
            .filter(|row| !winners.contains(row.id()) && !row.is_otherwise());
        let why = "can never win: no input matches it that a higher row does not";
        findings.extend(losers.filter_map(|row| dead_row(rules, table, row, why)));
    } else {
        for row in table.rows().filter(|row| !winners.contains(row.id())) {
            findings.extend(never_matches(rules, table, row, budget)?);
        }
    }
    let mut gaps = space.merged(
        gaps.into_iter().map(|(region, ())| region).collect(),
        budget,
    )?;
    gaps.sort_by_key(|region| space.is_open_ended(region));
    findings.extend(
        gaps.iter()
            .take(MOST_GAPS)
            .map(|gap| unanswered(rules, table, &space, gap)),
    );
    Ok(findings)
}

fn unanswered(rules: &Rules, table: &CompiledTable, space: &Space, gap: &Region) -> Finding {
    let when = space.describe(gap);
    let example = space.example(gap);
    let message = format!(
        "`{}` has no answer when {when}; for example {example}",
        table.name
    );
    // A gap between numbers or outside known texts may be one that no real input falls into.
    let severity = if space.is_open_ended(gap) {
        Severity::Warning
    } else {
        Severity::Error
    };
    let finding = rules.finding(Code::RulesUnanswered, rules.cause(table), message);
    finding
        .with_severity(severity)
        .help("add a row for it, or an `otherwise`")
}

fn never_matches(
    rules: &Rules,
    table: &CompiledTable,
    row: &Row,
    budget: &mut usize,
) -> Result<Option<Finding>, TooLarge> {
    let space = Space::around([(rules, row)]);
    // Samples of a pattern prove nothing, but the plain cells beside it may still rule the row out.
    if !space.caveats.is_empty() {
        let is_ruled_out = row
            .cells()
            .any(|cell| Space::rules_out(rules, cell, budget));
        return Ok(dead_row(rules, table, row, "can never match").filter(|_| is_ruled_out));
    }
    let mut matched = false;
    space.search(budget, 1, |facts| {
        match Evaluation::without_defaults(rules, facts).outcome(row) {
            Ok(RowOutcome::Needs(fact)) if !matched => return Probe::<()>::Needs(fact.to_owned()),
            outcome => matched |= matches!(outcome, Ok(RowOutcome::Matched)),
        }
        Probe::Nothing
    })?;
    Ok(dead_row(rules, table, row, "can never match").filter(|_| !matched))
}

/// `None` for a built-in row that waits for an answer which a team has mapped to another.
fn dead_row(rules: &Rules, table: &CompiledTable, row: &Row, why: &str) -> Option<Finding> {
    let mut read = row
        .inputs()
        .filter_map(|name| rules.tables.get(name))
        .flat_map(|table| rules.reach(table));
    if row.is_built_in() && read.any(|table| table.customised) {
        return None;
    }
    let origin = if row.origin.is_built_in() {
        rules.cause(table)
    } else {
        &row.origin
    };
    let finding = rules.finding(
        Code::RulesUnreachable,
        origin,
        format!("`{}.{}` {why}", table.name, row.id),
    );
    Some(finding.with_severity(Severity::Warning).help(format!(
        "correct its condition, or remove it with `{} = false` under [{}.{}]",
        row.id,
        table.kind.keyword(),
        table.name
    )))
}

/// A patched condition lifts its row into the later layer, past rows that `priority` had put first.
fn overtaking(rules: &Rules, table: &CompiledTable) -> Vec<Finding> {
    if table.kind != TableKind::Choose {
        return Vec::new();
    }
    let lifted = table.rows().filter(|row| row.layer > row.first_layer);
    lifted
        .filter_map(|row| overtaking_warning(rules, table, row))
        .collect()
}

fn overtaking_warning(rules: &Rules, table: &CompiledTable, row: &Row) -> Option<Finding> {
    let passed = table.rows().find(|other| {
        (row.first_layer..row.layer).contains(&other.layer)
            && other.priority > row.priority
            && !other.is_otherwise()
            && !other.agrees_with(row)
            && !rules.exclusive(row, other)
    })?;
    let (name, id, passed, priority) = (&table.name, &row.id, &passed.id, passed.priority);
    let message = format!(
        "`{name}.{id}` now beats `{passed}`, because a later layer counts for more than `priority`"
    );
    let help = format!(
        "to keep `{passed}` first, write `{passed}.priority = {}` beside it; \
            to mean this, give `{id}` that priority",
        priority.saturating_add(1)
    );
    let finding = rules.finding(Code::RulesOvertaken, &row.origin, message);
    Some(finding.with_severity(Severity::Warning).help(help))
}

/// A team may add tables, so a misspelt name of a built-in table is not an error at load.
fn misspelt(rules: &Rules, table: &CompiledTable) -> Option<Finding> {
    let built_in = rules
        .tables
        .values()
        .filter(|known| known.origin.is_built_in() && known.kind == table.kind);
    let near = words::within(
        3.min(table.name.len() / 4),
        &table.name,
        built_in.map(|known| known.name.as_str()),
    )
    .filter(|near| *near != table.name && !migration::is_moved_aside(&table.name))?;
    let finding = rules.finding(
        Code::RulesUnknown,
        &table.origin,
        format!("no command reads the table `{}`", table.name),
    );
    Some(
        finding
            .with_severity(Severity::Warning)
            .help(words::did_you_mean(near)),
    )
}

impl Rules {
    /// The table itself and every table that it reads, however indirectly.
    pub(super) fn reach<'r>(&'r self, table: &'r CompiledTable) -> Vec<&'r CompiledTable> {
        let mut reached = vec![table];
        let mut next = 0;
        while let Some(&table) = reached.get(next) {
            next += 1;
            for read in table
                .rows()
                .flat_map(Row::inputs)
                .filter_map(|name| self.tables.get(name))
            {
                if !reached.iter().any(|known| known.name == read.name) {
                    reached.push(read);
                }
            }
        }
        reached
    }

    /// The facts that `row` reads, itself or through tables and computed facts.
    pub(crate) fn facts_behind<'r>(
        &'r self,
        row: &'r Row,
    ) -> impl Iterator<Item = (&'r str, &'r Fact)> {
        self.keys_behind(row.inputs())
            .into_iter()
            .map(|key| (names::bare(key), &self.facts[key]))
    }

    fn restated_inputs<'r>(
        &'r self,
        table: &'r CompiledTable,
    ) -> impl Iterator<Item = &'r super::Origin> {
        let inputs = self
            .reach(table)
            .into_iter()
            .flat_map(CompiledTable::rows)
            .flat_map(Row::inputs);
        inputs
            .filter_map(|name| Some(&self.facts.get(name)?.origin))
            .filter(|origin| !origin.is_built_in())
    }

    fn is_affected(&self, table: &CompiledTable) -> bool {
        self.reach(table).iter().any(|table| table.customised)
            || self.restated_inputs(table).next().is_some()
    }

    /// Where a team would look for the change behind a problem in `table`.
    fn cause<'r>(&'r self, table: &'r CompiledTable) -> &'r super::Origin {
        if !table.origin.is_built_in() {
            return &table.origin;
        }
        let changed = self
            .reach(table)
            .into_iter()
            .find(|table| !table.origin.is_built_in() || table.customised);
        changed
            .map(|table| &table.last_origin)
            .or_else(|| self.restated_inputs(table).next())
            .unwrap_or(&table.origin)
    }
}

/// Reports the values that a team drops by restating a built-in fact. The team may have wanted only
/// the name, for its own table.
fn lost_values(rules: &Rules) -> Vec<Finding> {
    let built_in = Rules::built_in();
    let mut findings = Vec::new();
    for (key, fact) in rules
        .facts
        .iter()
        .filter(|(_, fact)| !fact.origin.is_built_in())
    {
        let before = built_in.listed(key);
        let lost: Vec<_> = before
            .iter()
            .filter(|value| !fact.listed().contains(value))
            .collect();
        if lost.is_empty() {
            continue;
        }
        let own_tables = rules
            .tables
            .parsed()
            .filter(|table| !table.origin.is_built_in());
        let reader = own_tables
            .into_iter()
            .find(|table| table.rows().any(|row| row.reads(key)));
        let message = format!(
            "`{}` is a built-in fact, so the built-in tables and their commands lose {}",
            names::bare(key),
            words::quoted(&lost)
        );
        let help = format!(
            "for a fact of your own table alone, write `version = 3` and declare it under [inputs.{}]",
            reader.map_or("TABLE", |table| &table.name)
        );
        let is_accident = reader.is_some() || lost.len() == before.len();
        let severity = if is_accident {
            Severity::Warning
        } else {
            Severity::Info
        };
        findings.push(
            rules
                .finding(Code::RulesUnknown, &fact.origin, message)
                .with_severity(severity)
                .help(help),
        );
    }
    findings
}
