//! Why an answer is what it is.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::evaluate::{Answer, Evaluation, RowOutcome};
use super::names::bare;
use super::table::TableKind;
use super::{LayerRole, Origin, Row, Rules};
use crate::diagnostics::Result;
use crate::text::words;

/// One table's answer and its trace. It serialises as `schemas/decision.schema.json` describes.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Decision {
    table: String,
    kind: TableKind,
    answer: Value,
    rows: Vec<String>,
    needs: Vec<String>,
    trace: Vec<Step>,
    /// The facts that were computed on the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    computed: Vec<ComputedFact>,
    /// The tables that this one read.
    read: Vec<Decision>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct ComputedFact {
    name: String,
    value: Value,
    /// Its expression.
    is: String,
}

/// How one row fared.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    #[serde(flatten)]
    citation: Citation,
    /// Whether the row gave the answer.
    pub outcome: StepOutcome,
    /// Why, in words.
    pub reason: String,
}

/// What became of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StepOutcome {
    /// It gave the answer, or part of it.
    Won,
    /// It matches, but another row comes first.
    Beaten,
    /// It matches, but a higher row still needs a fact.
    Waits,
    /// It cannot be tested without another fact.
    Needs,
    /// It does not match.
    Failed,
}

impl Step {
    /// The row's id.
    pub fn row(&self) -> &str {
        &self.citation.row
    }

    /// The file and line where the row was last changed.
    pub fn place(&self) -> (&str, usize) {
        (&self.citation.place.file, self.citation.place.line)
    }
}

/// A row, and where it is written.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Citation {
    table: String,
    row: String,
    #[serde(flatten)]
    place: Place,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Place {
    pub(super) layer: LayerRole,
    pub(super) file: String,
    pub(super) line: usize,
}

impl Decision {
    /// The winning row's `then` or name, or a list of them for a `collect` table.
    /// `null` when no row of a `choose` table matched, or while it [needs](Self::needs) a fact.
    pub fn answer(&self) -> &Value {
        &self.answer
    }

    /// The ids of the rows that gave the answer.
    pub fn rows(&self) -> &[String] {
        &self.rows
    }

    /// Each row of the table, with why it won or lost.
    pub fn trace(&self) -> &[Step] {
        &self.trace
    }

    /// The facts without which the table cannot answer.
    pub fn needs(&self) -> &[String] {
        &self.needs
    }

    /// Keeps only the rows that won or wait for a fact, and those that `is_wanted`.
    pub(super) fn narrowed(mut self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let is_open = !self.needs.is_empty();
        let matters = |step: &Step| {
            step.outcome == StepOutcome::Won || (is_open && step.outcome == StepOutcome::Needs)
        };
        self.trace
            .retain(|step| matters(step) || is_wanted(step.row()));
        for read in &mut self.read {
            read.trace.retain(matters);
        }
        self
    }
}

impl Rules {
    pub(crate) fn cite(&self, table: &str, row: &Row) -> Citation {
        Citation {
            table: table.to_owned(),
            row: row.id.clone(),
            place: self.place(&row.origin),
        }
    }

    pub(super) fn place(&self, origin: &Origin) -> Place {
        let layer = &self.layers[origin.layer];
        let (file, line) = layer.locate(origin.span.start);
        Place {
            layer: layer.role,
            file: file.to_owned(),
            line,
        }
    }
}

impl<'r: 'f, 'f> Evaluation<'r, 'f> {
    pub fn decision(&self, table: &str) -> Result<Decision> {
        let mut decision = self.decision_alone(table)?;
        let mut pending = vec![self.answer(table)?];
        while let Some(answer) = pending.pop() {
            let inputs = answer.outcomes.iter().flat_map(|(row, _)| row.inputs());
            for name in inputs.filter(|name| self.rules.tables.get(name).is_some()) {
                if !decision
                    .read
                    .iter()
                    .any(|read| read.table == self.rules.written_name(name))
                {
                    decision.read.push(self.decision_alone(name)?);
                    pending.push(self.answer(name)?);
                }
            }
        }
        for (key, values) in self.computed.borrow().iter() {
            let fact = &self.rules.facts[*key];
            decision
                .computed
                .extend(fact.formula().map(|formula| ComputedFact {
                    name: bare(key).to_owned(),
                    value: fact.of.to_json(values),
                    is: formula.text.clone(),
                }));
        }
        Ok(decision)
    }

    fn decision_alone(&self, table: &str) -> Result<Decision> {
        let answer = self.answer(table)?;
        let steps = answer.outcomes.iter().map(|(row, outcome)| {
            let (outcome, reason) = self.account(&answer, row, *outcome)?;
            Ok(Step {
                citation: self.rules.cite(table, row),
                outcome,
                reason,
            })
        });
        Ok(Decision {
            table: self.rules.written_name(table).to_owned(),
            kind: answer.table.kind,
            answer: answer.value(),
            rows: answer.winners.iter().map(|row| row.id.clone()).collect(),
            needs: answer
                .needs
                .iter()
                .map(|fact| self.rules.written_name(fact).to_owned())
                .collect(),
            trace: steps.collect::<Result<_>>()?,
            computed: Vec::new(),
            read: Vec::new(),
        })
    }

    fn account(
        &self,
        answer: &Answer<'r>,
        row: &'r Row,
        outcome: RowOutcome<'r>,
    ) -> Result<(StepOutcome, String)> {
        Ok(match (outcome, answer.table.kind, answer.winners.first()) {
            (RowOutcome::Matched, TableKind::Choose, None) => (
                StepOutcome::Waits,
                "it matches, but a row above it is still open".to_owned(),
            ),
            (RowOutcome::Matched, TableKind::Choose, Some(winner)) if winner.id != row.id => (
                StepOutcome::Beaten,
                format!("`{}` comes before it", winner.id),
            ),
            (RowOutcome::Matched, ..) => (StepOutcome::Won, row.condition()),
            (RowOutcome::Needs(fact), ..) => {
                (StepOutcome::Needs, format!("needs `{}`", bare(fact)))
            }
            (RowOutcome::NeverGiven(fact), ..) => (
                StepOutcome::Failed,
                format!("this command never gives `{}`", bare(fact)),
            ),
            (RowOutcome::Absent(fact), ..) => {
                (StepOutcome::Failed, format!("there is no `{}`", bare(fact)))
            }
            (RowOutcome::FailedExpression, ..) => (
                StepOutcome::Failed,
                format!("`{}` is false", row.if_text().unwrap_or_default()),
            ),
            (RowOutcome::FailedCell(index), ..) => {
                let cell = row
                    .implied
                    .as_ref()
                    .filter(|_| index == row.when.len())
                    .unwrap_or_else(|| &row.when[index]);
                let values = self.values(&cell.key)?.unwrap_or_default();
                let given = words::listed(
                    values
                        .iter()
                        .map(|value| words::clipped(&value.to_string(), 60)),
                );
                let given = if given.is_empty() { "empty" } else { &given };
                (
                    StepOutcome::Failed,
                    format!("wants: {} {}; it is {given}", cell.name(), cell.test),
                )
            }
        })
    }
}

/// The answers of several tables.
#[derive(Serialize, JsonSchema)]
pub struct Decisions<'d> {
    /// Each table's answer, by its name.
    answers: IndexMap<&'d str, &'d Value>,
    /// The same with their traces, in the order in which the tables were named.
    decisions: &'d [Decision],
}

impl<'d> Decisions<'d> {
    pub fn of(decisions: &'d [Decision]) -> Self {
        let answers = decisions
            .iter()
            .map(|decision| (decision.table.as_str(), &decision.answer));
        Self {
            answers: answers.collect(),
            decisions,
        }
    }
}
