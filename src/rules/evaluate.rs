//! The evaluator. A condition is true, false, or waiting for a fact; waiting is never false.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use minijinja::value::Serde;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::expression::Expression;
use super::facts::{Scalar, Type};
use super::index::RowIndex;
use super::table::{Cell, CompiledTable, Rank, TableKind};
use super::{Facts, Row, Rules, names};
use crate::diagnostics::{Code, Error, Result};
use crate::text::words;

/// The name under which an `if` reads the settings.
pub const SETTINGS: &str = "settings";

pub struct Evaluation<'r, 'f> {
    pub(super) rules: &'r Rules,
    facts: Cow<'f, Facts>,
    /// For a job's question, the facts that the job may still give. It never gives other built-in facts.
    pending: Option<Vec<String>>,
    /// Analysis turns defaults off, so that it is asked for every fact and can try each value.
    defaults: bool,
    /// Facts whose defaults an interview holds back, so that it learns which of them matter.
    withheld: &'f [&'f str],
    answers: RefCell<Vec<Rc<Answer<'r>>>>,
    /// The facts that have been computed so far, by key.
    pub(super) computed: RefCell<Vec<(&'r str, Vec<Scalar>)>>,
}

/// How one row's condition came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowOutcome<'r> {
    Matched,
    /// The index of the first cell that is false.
    FailedCell(usize),
    FailedExpression,
    Needs(&'r str),
    /// The row reads a built-in fact that the asking job never gives.
    NeverGiven(&'r str),
    /// The row reads an optional input that is absent.
    Absent(&'r str),
}

pub struct Answer<'r> {
    pub(super) table: &'r CompiledTable,
    /// Each row that was tried, in the table's order. Empty when the facts fixed the answer.
    pub(super) outcomes: Vec<(&'r Row, RowOutcome<'r>)>,
    /// A `choose` table has at most one winner.
    pub winners: Vec<&'r Row>,
    /// The facts without which the answer is open.
    pub needs: Vec<&'r str>,
}

/// Which of the rows that an index leaves are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tries {
    /// None that ranks below a row that has matched.
    UntilBeaten,
    /// All, so that a failure in any of them shows.
    All,
}

/// A value, or the name of the fact that it waits for.
type Known<'r, T> = std::result::Result<T, &'r str>;

impl<'r> Answer<'r> {
    /// The rows that could still match, given more facts.
    pub fn waiting(&self) -> impl Iterator<Item = &'r Row> {
        let rows = self.outcomes.iter();
        rows.filter(|(_, outcome)| matches!(outcome, RowOutcome::Needs(_)))
            .map(|&(row, _)| row)
    }

    /// The needed fact of the highest row. Asking for it first settles a table in the fewest steps.
    pub(super) fn decisive_need(&self) -> Option<&'r str> {
        let waiting = self
            .outcomes
            .iter()
            .filter_map(|(row, outcome)| match outcome {
                RowOutcome::Needs(fact) if self.needs.contains(fact) => {
                    Some((Reverse(row.rank()), *fact))
                }
                _ => None,
            });
        waiting.min_by_key(|(rank, _)| *rank).map(|(_, fact)| fact)
    }

    pub(super) fn value(&self) -> Value {
        match self.table.kind {
            TableKind::Choose => self.winners.first().map(|row| row.answer()).into(),
            TableKind::Collect => self.winners.iter().map(|row| row.answer()).collect(),
        }
    }
}

impl<'r: 'f, 'f> Evaluation<'r, 'f> {
    pub(super) fn new(rules: &'r Rules, facts: &'f Facts) -> Self {
        Self::of(rules, Cow::Borrowed(facts), None)
    }

    pub(super) fn for_job(rules: &'r Rules, facts: Facts, pending: Vec<String>) -> Self {
        Self::of(rules, Cow::Owned(facts), Some(pending))
    }

    fn of(rules: &'r Rules, facts: Cow<'f, Facts>, pending: Option<Vec<String>>) -> Self {
        Self {
            rules,
            facts,
            pending,
            defaults: true,
            withheld: &[],
            answers: RefCell::default(),
            computed: RefCell::default(),
        }
    }

    pub(super) fn without_defaults(rules: &'r Rules, facts: &'f Facts) -> Self {
        Self {
            defaults: false,
            ..Self::new(rules, facts)
        }
    }

    pub fn asking_for(self, withheld: &'f [&'f str]) -> Self {
        Self { withheld, ..self }
    }

    /// The table's answer, which may be that it needs more facts.
    pub fn answer(&self, name: &str) -> Result<Rc<Answer<'r>>> {
        if let Some(known) = self
            .answers
            .borrow()
            .iter()
            .find(|answer| answer.table.name == name)
        {
            return Ok(Rc::clone(known));
        }
        let answer = Rc::new(self.work_out(self.rules.table(name)?)?);
        self.answers.borrow_mut().push(Rc::clone(&answer));
        Ok(answer)
    }

    /// The winning rows, for a caller that has given all the facts that it has.
    pub fn rows(&self, table: &str) -> Result<Vec<&'r Row>> {
        let answer = self.answer(table)?;
        match (
            answer.needs.first().map(|key| names::bare(key)),
            answer.waiting().next(),
        ) {
            (Some(fact), Some(row)) => Err(self.rules.blame(
                row,
                format!(
                    "`{table}.{}` needs `{fact}`, which this command does not know",
                    row.id
                ),
                format!("pass `--fact {fact}=VALUE`, or give `{fact}` a `default` under [facts]"),
            )),
            _ => Ok(answer.winners.clone()),
        }
    }

    /// The one winning row of a `choose` table that must have one.
    pub fn row(&self, table: &str) -> Result<&'r Row> {
        if let Some(&row) = self.rows(table)?.first() {
            return Ok(row);
        }
        let given = self.facts.to_json(self.rules).to_string();
        let message = format!(
            "no row of `{table}` answers {}",
            words::clipped(&given, 200)
        );
        let finding = self.rules.finding(
            Code::RulesUnanswered,
            &self.rules.table(table)?.origin,
            message,
        );
        Err(Error::rules(
            finding.help("add a row for it, or an `otherwise`"),
        ))
    }

    pub(super) fn typed<T: DeserializeOwned>(&self, row: &Row) -> Result<T> {
        let typed = row
            .then
            .as_ref()
            .map_or_else(|| T::deserialize(row.answer()), T::deserialize);
        typed.map_err(|error| {
            let message = format!(
                "the answer of `{}` does not fit this table: {error}",
                row.id
            );
            self.rules.blame(
                row,
                message,
                "give it a `then` like those of the other rows",
            )
        })
    }

    fn work_out(&self, table: &'r CompiledTable) -> Result<Answer<'r>> {
        if let Some(fixed) = self.facts.get(&table.name) {
            let winners = fixed
                .iter()
                .filter_map(|label| table.rows().find(|row| row.label.is(label)));
            return Ok(Answer {
                table,
                outcomes: Vec::new(),
                winners: winners.collect(),
                needs: Vec::new(),
            });
        }
        let outcomes = table.rows().map(|row| Ok((row, self.outcome(row)?)));
        self.settle(table, outcomes.collect::<Result<_>>()?)
    }

    /// The answer of a table, trying only the rows that `index` leaves. So its outcomes are too few to trace.
    pub(super) fn indexed_answer(
        &self,
        table: &'r CompiledTable,
        index: &RowIndex<'r>,
        tries: Tries,
    ) -> Result<Answer<'r>> {
        if self.facts.has(&table.name) {
            return self.work_out(table);
        }
        let mut tested = Vec::new();
        let mut best = None;
        for (position, row) in index.candidates(|key| self.values(key).ok()?.ok()) {
            if tries == Tries::UntilBeaten && best.is_some_and(|best| row.rank() < best) {
                break;
            }
            let outcome = self.outcome(row)?;
            if outcome == RowOutcome::Matched && table.kind == TableKind::Choose {
                best = Some(row.rank());
            }
            tested.push((position, (row, outcome)));
        }
        tested.sort_unstable_by_key(|&(position, _)| position);
        self.settle(
            table,
            tested.into_iter().map(|(_, tested)| tested).collect(),
        )
    }

    /// Finds the winners among the rows that were tried, and the facts without which they are not sure.
    fn settle(
        &self,
        table: &'r CompiledTable,
        outcomes: Vec<(&'r Row, RowOutcome<'r>)>,
    ) -> Result<Answer<'r>> {
        let matched = outcomes
            .iter()
            .filter(|(_, outcome)| *outcome == RowOutcome::Matched);
        let mut answer = Answer {
            table,
            winners: matched.map(|&(row, _)| row).collect(),
            outcomes,
            needs: Vec::new(),
        };
        if table.kind == TableKind::Choose {
            // Two matching rows are not reported as a tie while a higher row still waits for a fact.
            let best = self.best(
                table,
                &answer.winners,
                answer.waiting().map(Row::rank).max(),
            )?;
            answer.winners.clear();
            answer.winners.extend(best);
        }
        for &(row, outcome) in &answer.outcomes {
            if let RowOutcome::Needs(fact) = outcome
                && could_change_answer(table.kind, row, &answer.winners)
                && !answer.needs.contains(&fact)
            {
                answer.needs.push(fact);
            }
        }
        if table.kind == TableKind::Choose && !answer.needs.is_empty() {
            answer.winners.clear();
        }
        Ok(answer)
    }

    /// Each row that has won so far, with its table's name. An answer that the facts fixed is no win.
    pub(super) fn wins(&self) -> Vec<(&'r str, &'r Row)> {
        let answers = self.answers.borrow();
        let tested = answers.iter().filter(|answer| !answer.outcomes.is_empty());
        tested
            .flat_map(|answer| {
                answer
                    .winners
                    .iter()
                    .map(|row| (answer.table.name.as_str(), *row))
            })
            .collect()
    }

    /// Loading refuses the ties that it can foresee. Ties through text patterns or `if` show only here.
    fn best(
        &self,
        table: &CompiledTable,
        matched: &[&'r Row],
        highest_waiting: Option<Rank>,
    ) -> Result<Option<&'r Row>> {
        let top = matched.iter().map(|row| row.rank()).max();
        let mut best = matched
            .iter()
            .copied()
            .filter(|row| Some(row.rank()) == top);
        let Some(winner) = best.next() else {
            return Ok(None);
        };
        match best.find(|rival| highest_waiting <= top && !rival.agrees_with(winner)) {
            Some(rival) => Err(Error::rules(self.rules.overlap(
                table,
                winner,
                rival,
                "this input",
            ))),
            None => Ok(Some(winner)),
        }
    }

    pub(super) fn outcome(&self, row: &'r Row) -> Result<RowOutcome<'r>> {
        Ok(match self.test(row)? {
            RowOutcome::Needs(fact) if self.defaults && self.rules.is_optional(fact) => {
                RowOutcome::Absent(fact)
            }
            RowOutcome::Needs(fact) if self.is_never_given(fact) => RowOutcome::NeverGiven(fact),
            outcome => outcome,
        })
    }

    fn is_never_given(&self, fact: &str) -> bool {
        self.pending
            .as_ref()
            .is_some_and(|pending| pending.iter().all(|key| key != fact))
            && self.rules.fact(fact).is_some_and(|fact| fact.is_built_in)
    }

    fn test(&self, row: &'r Row) -> Result<RowOutcome<'r>> {
        let mut needs = None;
        for (index, cell) in row.cells().enumerate() {
            match self.values(&cell.key)? {
                Ok(values) if self.holds(cell, &values)? => {}
                Ok(_) => return Ok(RowOutcome::FailedCell(index)),
                Err(fact) => needs = needs.or(Some(fact)),
            }
        }
        match (needs, &row.expression) {
            (Some(fact), _) => Ok(RowOutcome::Needs(fact)),
            (None, Some(expression)) => self.expression(expression),
            (None, None) => Ok(RowOutcome::Matched),
        }
    }

    fn holds(&self, cell: &Cell, values: &[Scalar]) -> Result<bool> {
        if cell.has_regex
            && let Some(failure) = self.rules.uncompilable(cell)
        {
            return Err(Error::rules(failure));
        }
        Ok(cell.test.holds(values))
    }

    /// What a condition on `name` is tested against.
    pub(super) fn values(&self, name: &'r str) -> Result<Known<'r, Cow<'_, [Scalar]>>> {
        if let Some(given) = self.facts.get(name) {
            return Ok(Ok(given.into()));
        }
        if let Some(fact) = self.rules.facts.get(name) {
            // To analysis, a computed fact is one like any other.
            if let Some(formula) = fact.formula().filter(|_| self.defaults) {
                return Ok(self.compute(name, &fact.of, formula)?.map(Cow::from));
            }
            let is_empty = fact.of.many && !self.rules.is_optional(name);
            let assumed = fact.default.as_deref().or(is_empty.then_some(&[]));
            return Ok(assumed
                .filter(|_| self.defaults && !self.withheld.contains(&name))
                .map(Cow::from)
                .ok_or(name));
        }
        let answer = self.answer(name)?;
        let need = if self.defaults {
            answer.needs.first().copied()
        } else {
            answer.decisive_need()
        };
        Ok(need.map_or_else(
            || Ok(answer.winners.iter().map(|row| row.label.clone()).collect()),
            Err,
        ))
    }

    fn compute(
        &self,
        key: &'r str,
        of: &Type,
        formula: &'r Expression,
    ) -> Result<Known<'r, Vec<Scalar>>> {
        if let Some((_, values)) = self
            .computed
            .borrow()
            .iter()
            .find(|(known, _)| *known == key)
        {
            return Ok(Ok(values.clone()));
        }
        let computed = self.run(formula, |variables| of.computed(&formula.value(variables)?))?;
        self.computed
            .borrow_mut()
            .extend(computed.iter().map(|values| (key, values.clone())));
        Ok(computed)
    }

    fn expression(&self, expression: &'r Expression) -> Result<RowOutcome<'r>> {
        Ok(
            match self.run(expression, |variables| expression.holds(variables))? {
                Ok(true) => RowOutcome::Matched,
                Ok(false) => RowOutcome::FailedExpression,
                Err(fact) => RowOutcome::Needs(fact),
            },
        )
    }

    /// Calls `evaluate` with the variables of `expression`, once they are all known.
    fn run<T>(
        &self,
        expression: &'r Expression,
        evaluate: impl FnOnce(Vec<(&str, minijinja::Value)>) -> Result<T, String>,
    ) -> Result<Known<'r, T>> {
        let mut variables = Vec::new();
        for name in expression.variables() {
            match self.variable(name)? {
                Ok(value) => variables.push((name, value)),
                Err(fact) => return Ok(Err(fact)),
            }
        }
        evaluate(variables)
            .map(Ok)
            .map_err(|reason| Error::rules(self.rules.expression_failure(expression, &reason)))
    }

    fn variable(&self, name: &'r str) -> Result<Known<'r, minijinja::Value>> {
        if name == SETTINGS {
            return Ok(Ok(Serde(self.rules.all_settings()).into()));
        }
        let values = self.values(name)?;
        let value = match self.rules.facts.get(name) {
            Some(fact) => values.map(|values| fact.of.to_json(&values)),
            None => {
                let answer = self.answer(name)?;
                values.map(|_| answer.value())
            }
        };
        Ok(value.map(|value| Serde(&value).into()))
    }
}

/// Whether `row`, which still needs a fact, would change the answer if it matched.
fn could_change_answer(kind: TableKind, row: &Row, winners: &[&Row]) -> bool {
    match (kind, winners.first()) {
        (TableKind::Choose, Some(winner)) => {
            row.rank() >= winner.rank() && (row.rank() > winner.rank() || !row.agrees_with(winner))
        }
        _ => true,
    }
}
