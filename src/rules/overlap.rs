//! Rows of a `choose` table that would both win, with different answers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::condition::Test;
use super::evaluate::{Evaluation, RowOutcome};
use super::number::Number;
use super::space::{Probe, Space};
use super::table::{Cell, CompiledTable, Rank, TableKind};
use super::{Row, Rules};
use crate::diagnostics::{Code, Finding};

/// The most overlaps reported for a table. Any more are likely to repeat the same mistake.
const MOST_REPORTED: usize = 20;
/// In the steps of `analysis_steps`: comparing two rows, laying out a search, and each further row in it.
const PAIR_COST: usize = 4;
const SPACE_COST: usize = 1000;
const SURVEYED_ROW_COST: usize = 16;
/// The facts of this many rows are tried as the one to group by.
const SAMPLED_ROWS: usize = 4;

impl Rules {
    /// The overlaps in the tables that a team has touched, each with an example input.
    pub(super) fn overlaps(&self) -> Vec<Finding> {
        let tables = self
            .tables
            .parsed()
            .filter(|table| table.kind == TableKind::Choose && table.customised);
        tables.flat_map(|table| self.overlaps_in(table)).collect()
    }

    /// A row with a regex is left to evaluation and to `rules check`, so that loading compiles none.
    pub(super) fn overlaps_in(&self, table: &CompiledTable) -> Vec<Finding> {
        let mut budget = self.limits.analysis_steps;
        let mut findings = Vec::new();
        let mut tried = BTreeSet::new();
        let mut by_rank: BTreeMap<Rank, Vec<&Row>> = BTreeMap::new();
        for row in table
            .rows()
            .filter(|row| row.when.iter().all(|cell| !cell.has_regex))
        {
            by_rank.entry(row.rank()).or_default().push(row);
        }
        let groupings: Vec<_> = by_rank.values().map(|rows| self.rivals(rows)).collect();
        for (a, b) in groupings.iter().flat_map(Grouping::pairs) {
            budget = budget.saturating_sub(PAIR_COST);
            if !a.agrees_with(b) && !self.exclusive(a, b) && tried.insert((&a.id, &b.id)) {
                findings.extend(
                    self.tied_input(table, a, b, &mut budget)
                        .map(|input| self.overlap(table, a, b, &input)),
                );
            }
            if findings.len() == MOST_REPORTED || budget == 0 {
                break;
            }
        }
        findings
    }

    pub(super) fn overlap(&self, table: &CompiledTable, a: &Row, b: &Row, input: &str) -> Finding {
        let (earlier, later) = if a.origin.layer <= b.origin.layer {
            (a, b)
        } else {
            (b, a)
        };
        let place = self.place(&earlier.origin);
        let message = format!(
            "`{}.{}` overlaps `{}` ({}:{}): both match {input}, with different answers",
            table.name, later.id, earlier.id, place.file, place.line
        );
        self.finding(Code::RulesOverlap, &later.origin, message)
            .help("narrow one of them, or give the one that should win `priority = 1`")
    }

    /// A long table is mostly one fact's values or ranges, so grouping by that fact spares it the
    /// comparison of every row with every other.
    fn rivals<'t>(&self, rows: &[&'t Row]) -> Grouping<'t> {
        let cells = rows
            .iter()
            .take(SAMPLED_ROWS)
            .flat_map(|row| &row.when)
            .filter(|cell| self.is_single(cell));
        let groupings = cells.map(|cell| match cell.test {
            Test::Between(_) => Grouping::by_range(rows, &cell.key),
            _ => Grouping::by_value(rows, &cell.key),
        });
        groupings
            .min_by_key(Grouping::cost)
            .unwrap_or_else(|| Grouping::by_value(rows, ""))
    }

    fn is_single(&self, cell: &Cell) -> bool {
        match self.facts.get(&cell.key) {
            Some(fact) => !fact.of.many,
            None => self
                .tables
                .get(&cell.key)
                .is_some_and(|table| table.kind == TableKind::Choose),
        }
    }

    /// A quick proof that no input matches both rows. `false` only means that a search must say.
    pub(super) fn exclusive(&self, a: &Row, b: &Row) -> bool {
        a.when.iter().any(|cell| {
            b.when.iter().any(|other| {
                cell.key == other.key
                    && are_disjoint(&cell.test, &other.test)
                    && self.is_single(cell)
            })
        })
    }

    /// An input that matches both rows and no higher one. If the search is too large to find it,
    /// evaluation still refuses it when it occurs.
    fn tied_input(
        &self,
        table: &CompiledTable,
        a: &Row,
        b: &Row,
        budget: &mut usize,
    ) -> Option<String> {
        let mut higher: Vec<_> = table.rows().filter(|row| row.rank() > a.rank()).collect();
        higher.sort_by_key(|row| Reverse(row.rank()));
        let space = Space::around(
            [a, b]
                .into_iter()
                .chain(higher.iter().copied())
                .map(|row| (self, row)),
        );
        *budget =
            budget.saturating_sub(SPACE_COST + table.rows.len() + SURVEYED_ROW_COST * higher.len());
        let found = space.first_example(budget, 2 + higher.len(), |facts| {
            tie(&Evaluation::without_defaults(self, facts), [a, b], &higher)
        });
        found.ok()?
    }
}

fn tie<'r>(evaluation: &Evaluation<'r, '_>, pair: [&'r Row; 2], higher: &[&'r Row]) -> Probe<()> {
    match pair.map(|row| evaluation.outcome(row)) {
        [Ok(RowOutcome::Matched), Ok(RowOutcome::Matched)] => {}
        [
            Ok(RowOutcome::Needs(fact)),
            Ok(RowOutcome::Matched | RowOutcome::Needs(_)),
        ]
        | [Ok(RowOutcome::Matched), Ok(RowOutcome::Needs(fact))] => {
            return Probe::Needs(fact.to_owned());
        }
        _ => return Probe::Nothing,
    }
    let mut needs = None;
    for row in higher {
        match evaluation.outcome(row) {
            Ok(RowOutcome::Matched) | Err(_) => return Probe::Nothing,
            Ok(RowOutcome::Needs(fact)) => needs = needs.or(Some(fact)),
            Ok(_) => {}
        }
    }
    needs.map_or(Probe::Found(()), |fact| Probe::Needs(fact.to_owned()))
}

/// Rows of one rank, sorted so that two in different groups cannot overlap.
struct Grouping<'t> {
    groups: Vec<Vec<&'t Row>>,
    /// The rows that the grouping says nothing of, which may overlap any other.
    unbound: Vec<&'t Row>,
}

impl<'t> Grouping<'t> {
    /// By the values that the rows list for `key`.
    fn by_value(rows: &[&'t Row], key: &str) -> Self {
        let (mut groups, mut unbound) = (BTreeMap::<String, Vec<&Row>>::new(), Vec::new());
        for &row in rows {
            let Some(values) = test_of(row, key).and_then(Test::choices) else {
                unbound.push(row);
                continue;
            };
            for value in values {
                groups
                    .entry(value.to_string().to_ascii_lowercase())
                    .or_default()
                    .push(row);
            }
        }
        Self {
            groups: groups.into_values().collect(),
            unbound,
        }
    }

    /// By runs of ranges of `key` that touch each other.
    fn by_range(rows: &[&'t Row], key: &str) -> Self {
        let mut ranges = Vec::new();
        let mut unbound = Vec::new();
        for &row in rows {
            match test_of(row, key) {
                Some(Test::Between(interval)) => ranges.push((interval.hull(), row)),
                _ => unbound.push(row),
            }
        }
        ranges.sort_by(|((a, _), _), ((b, _), _)| a.compare(b));
        let mut runs: Vec<(Number, Vec<&Row>)> = Vec::new();
        for ((min, max), row) in ranges {
            match runs.last_mut().filter(|(reach, _)| min <= *reach) {
                Some((reach, run)) => {
                    *reach = std::cmp::max_by(*reach, max, Number::compare);
                    run.push(row);
                }
                None => runs.push((max, vec![row])),
            }
        }
        Self {
            groups: runs.into_iter().map(|(_, run)| run).collect(),
            unbound,
        }
    }

    fn cost(&self) -> usize {
        let grouped: usize = self.groups.iter().map(Vec::len).sum();
        self.groups
            .iter()
            .map(|rows| rows.len().pow(2))
            .sum::<usize>()
            + self.unbound.len() * (self.unbound.len() + 2 * grouped)
    }

    /// Every pair that may overlap, the one written first leading.
    fn pairs(&self) -> impl Iterator<Item = (&'t Row, &'t Row)> {
        let within = self.groups.iter().chain([&self.unbound]).flat_map(|rows| {
            rows.iter()
                .enumerate()
                .flat_map(|(index, a)| rows[index + 1..].iter().map(move |b| (*a, *b)))
        });
        let across = self
            .unbound
            .iter()
            .flat_map(|a| self.groups.iter().flatten().map(move |b| (*a, *b)));
        within.chain(across).map(|(a, b)| {
            if a.origin.span.start <= b.origin.span.start {
                (a, b)
            } else {
                (b, a)
            }
        })
    }
}

fn test_of<'r>(row: &'r Row, key: &str) -> Option<&'r Test> {
    row.when
        .iter()
        .find(|cell| cell.key == key)
        .map(|cell| &cell.test)
}

fn are_disjoint(a: &Test, b: &Test) -> bool {
    match (a, b) {
        (Test::Between(a), Test::Between(b)) => a.is_below(*b) || b.is_below(*a),
        _ => rules_out(a, b) || rules_out(b, a),
    }
}

fn rules_out(listing: &Test, other: &Test) -> bool {
    listing.choices().is_some_and(|values| {
        values
            .iter()
            .all(|value| !other.holds(std::slice::from_ref(value)))
    })
}
