//! Rows of a `choose` table that would both win, with different answers.

use std::collections::{BTreeMap, BTreeSet};

use super::Rules;
use super::condition::Test;
use super::evaluate::{Evaluation, Outcome};
use super::space::{Probe, Space};
use super::table::{Cell, Row, Table, TableKind};
use crate::report::codes::Code;
use crate::report::findings::Finding;

/// The most overlaps reported for a table. Any more are likely to repeat the same mistake.
const MOST_REPORTED: usize = 20;

impl Rules {
    /// The overlaps in the tables that a team has touched, each with an example input.
    pub(super) fn overlaps(&self) -> Vec<Finding> {
        let tables = self
            .tables
            .parsed()
            .filter(|table| table.kind == TableKind::Choose && table.customised);
        tables.flat_map(|table| self.overlaps_in(table)).collect()
    }

    pub(super) fn overlaps_in(&self, table: &Table) -> Vec<Finding> {
        let mut budget = self.limits.analysis_steps;
        let (mut findings, mut tried) = (Vec::new(), BTreeSet::new());
        for group in self.rivals(table) {
            for (index, a) in group.iter().enumerate() {
                let suspects = group[index + 1..]
                    .iter()
                    .filter(|b| a.rank() == b.rank() && !self.exclusive(a, b) && !a.agrees_with(b));
                for b in suspects.filter(|b| tried.insert((&a.id, &b.id))) {
                    findings.extend(
                        self.shared_input(a, b, &mut budget)
                            .map(|input| self.overlap(table, a, b, &input)),
                    );
                    if findings.len() == MOST_REPORTED || budget == 0 {
                        return findings;
                    }
                }
            }
        }
        findings
    }

    pub(super) fn overlap(&self, table: &Table, a: &Row, b: &Row, input: &str) -> Finding {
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

    /// Groups that between them hold every pair that may overlap. A long table is mostly one fact's
    /// values, so grouping by that fact spares it the comparison of every row with every other.
    fn rivals<'t>(&self, table: &'t Table) -> Vec<Vec<&'t Row>> {
        let keys = table
            .rows()
            .take(4)
            .flat_map(|row| &row.when)
            .filter(|cell| self.is_single(cell) && cell.test.choices().is_some());
        let groupings = keys
            .map(|cell| grouped_by(table, &cell.key))
            .chain([vec![table.rows().collect()]]);
        groupings
            .min_by_key(|groups| groups.iter().map(|rows| rows.len().pow(2)).sum::<usize>())
            .unwrap_or_default()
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
        a.when.iter().any(|own| {
            b.when.iter().any(|other| {
                own.key == other.key && are_disjoint(&own.test, &other.test) && self.is_single(own)
            })
        })
    }

    /// An input that matches both rows. If the search is too large to find the overlap, evaluation
    /// still refuses it when such an input occurs.
    fn shared_input(&self, a: &Row, b: &Row, budget: &mut usize) -> Option<String> {
        let space = Space::around([(self, a), (self, b)]);
        let mut found = false;
        // Laying out the space is work too, and a long table does it for many pairs.
        *budget = budget.saturating_sub(1000);
        let regions = space.search(budget, 2, |facts| {
            let evaluation = Evaluation::without_defaults(self, facts);
            match (evaluation.outcome(a), evaluation.outcome(b)) {
                _ if found => Probe::Nothing,
                (Ok(Outcome::Matched), Ok(Outcome::Matched)) => {
                    found = true;
                    Probe::Found(())
                }
                (Ok(Outcome::Needs(fact)), Ok(Outcome::Matched | Outcome::Needs(_)))
                | (Ok(Outcome::Matched), Ok(Outcome::Needs(fact))) => Probe::Needs(fact.to_owned()),
                _ => Probe::Nothing,
            }
        });
        regions
            .ok()?
            .first()
            .map(|(region, ())| space.example(region))
    }
}

/// Groups rows by the values that they list for `key`. A row that lists none joins every group.
fn grouped_by<'t>(table: &'t Table, key: &str) -> Vec<Vec<&'t Row>> {
    let mut groups: BTreeMap<String, Vec<&Row>> = BTreeMap::new();
    let mut unbound = Vec::new();
    for row in table.rows() {
        let cell = row.when.iter().find(|cell| cell.key == key);
        let Some(values) = cell.and_then(|cell| cell.test.choices()) else {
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
    groups
        .into_values()
        .map(|rows| [rows, unbound.clone()].concat())
        .collect()
}

fn are_disjoint(a: &Test, b: &Test) -> bool {
    match (a, b) {
        (
            Test::Between {
                min: a_min,
                max: a_max,
            },
            Test::Between {
                min: b_min,
                max: b_max,
            },
        ) => {
            a_max.zip(*b_min).is_some_and(|(max, min)| max < min)
                || b_max.zip(*a_min).is_some_and(|(max, min)| max < min)
        }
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
