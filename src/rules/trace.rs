//! Why an answer is what it is.

use serde::Serialize;
use serde_json::Value;

use super::evaluate::{Answer, Evaluation, Outcome};
use super::names::bare;
use super::table::{Row, TableKind};
use super::{Origin, Role, Rules};
use crate::base::words;
use crate::error::Result;

/// One table's answer and its trace. It serialises as `schemas/decision.schema.json` describes.
#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    table: String,
    kind: TableKind,
    answer: Value,
    rows: Vec<String>,
    needs: Vec<String>,
    trace: Vec<Step>,
    /// The tables that this one read.
    read: Vec<Decision>,
}

#[derive(Clone, Debug, Serialize)]
struct Step {
    #[serde(flatten)]
    citation: Citation,
    outcome: &'static str,
    reason: String,
}

/// A row, and where it is written.
#[derive(Clone, Debug, Serialize)]
pub struct Citation {
    table: String,
    row: String,
    #[serde(flatten)]
    place: Place,
}

#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub(super) layer: Role,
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

    /// The facts without which the table cannot answer.
    pub fn needs(&self) -> &[String] {
        &self.needs
    }
}

impl Rules {
    pub(crate) fn cite(&self, table: &str, row: &Row) -> Citation {
        Citation { table: table.to_owned(), row: row.id.clone(), place: self.place(&row.origin) }
    }

    pub(super) fn place(&self, origin: &Origin) -> Place {
        let layer = &self.layers[origin.layer];
        let (file, line) = layer.locate(origin.span.start);
        Place { layer: layer.role, file: file.to_owned(), line }
    }
}

impl<'r: 'f, 'f> Evaluation<'r, 'f> {
    pub fn decision(&self, table: &str) -> Result<Decision> {
        let mut decision = self.decision_alone(table)?;
        let mut pending = vec![self.answer(table)?];
        while let Some(answer) = pending.pop() {
            let inputs = answer.table.rows().take(answer.outcomes.len()).flat_map(Row::inputs);
            for name in inputs.filter(|name| self.rules.tables.get(name).is_some()) {
                if !decision.read.iter().any(|read| read.table == name) {
                    decision.read.push(self.decision_alone(name)?);
                    pending.push(self.answer(name)?);
                }
            }
        }
        Ok(decision)
    }

    pub fn decisions<'t>(
        &self,
        tables: impl IntoIterator<Item = &'t str>,
    ) -> Result<Vec<Decision>> {
        tables.into_iter().map(|table| self.decision(table)).collect()
    }

    fn decision_alone(&self, table: &str) -> Result<Decision> {
        let answer = self.answer(table)?;
        let steps = answer.table.rows().zip(&answer.outcomes).map(|(row, outcome)| {
            let (outcome, reason) = self.account(&answer, row, *outcome)?;
            Ok(Step { citation: self.rules.cite(table, row), outcome, reason })
        });
        Ok(Decision {
            table: table.to_owned(),
            kind: answer.table.kind,
            answer: answer.value(),
            rows: answer.winners.iter().map(|row| row.id.clone()).collect(),
            needs: answer.needs.iter().map(|fact| bare(fact).to_owned()).collect(),
            trace: steps.collect::<Result<_>>()?,
            read: Vec::new(),
        })
    }

    fn account(
        &self,
        answer: &Answer<'r>,
        row: &'r Row,
        outcome: Outcome<'r>,
    ) -> Result<(&'static str, String)> {
        Ok(match (outcome, answer.table.kind, answer.winners.first()) {
            (Outcome::Matched, TableKind::Choose, None) => {
                ("waits", "it matches, but a row above it is still open".to_owned())
            }
            (Outcome::Matched, TableKind::Choose, Some(winner)) if winner.id != row.id => {
                ("beaten", format!("`{}` comes before it", winner.id))
            }
            (Outcome::Matched, ..) => ("won", row.condition()),
            (Outcome::Needs(fact), ..) => ("needs", format!("needs `{}`", bare(fact))),
            (Outcome::FailedExpression, ..) => {
                ("failed", format!("`{}` is false", row.if_text().unwrap_or_default()))
            }
            (Outcome::FailedCell(index), ..) => {
                let cell = &row.when[index];
                let values = self.values(&cell.key)?.unwrap_or_default();
                let given = words::listed(
                    values.iter().map(|value| words::clipped(&value.to_string(), 60)),
                );
                let given = if given.is_empty() { "empty" } else { &given };
                ("failed", format!("wants: {} {}; it is {given}", cell.name(), cell.test))
            }
        })
    }
}
