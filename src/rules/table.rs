//! Tables and rows, as they stand after all layers are merged.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::condition::Test;
use super::expression::Expression;
use super::facts::{Scalar, ValueKind};
use super::patterns::Syntax;
use super::{Origin, names};

/// The id of the row that answers when no other does.
pub const OTHERWISE: &str = "otherwise";

/// Whether a row has a condition, then its layer, then its priority.
pub type Rank = (bool, usize, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TableKind {
    Choose,
    Collect,
}

impl TableKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Choose => "choose",
            Self::Collect => "collect",
        }
    }
}

#[derive(Debug)]
pub struct CompiledTable {
    pub(super) name: String,
    pub(super) kind: TableKind,
    pub(super) rows: IndexMap<String, Row>,
    pub(super) removed: Vec<String>,
    pub(super) origin: Origin,
    /// The table's heading in the last layer that mentions the table.
    pub(super) last_origin: Origin,
    /// Whether a team's layer has changed the table.
    pub(super) customised: bool,
}

#[derive(Debug)]
pub struct Row {
    pub(super) id: String,
    pub(super) when: Vec<Cell>,
    /// A cell that its table adds, to keep it from the values that a row must name.
    pub(super) implied: Option<Cell>,
    pub(super) expression: Option<Expression>,
    pub(super) then: Option<Value>,
    /// What other tables see: a `then` that is a single value, or else the id.
    pub(super) label: Scalar,
    pub(super) priority: i64,
    /// The layer that last changed the condition. A new `then` alone does not raise a row.
    pub(super) layer: usize,
    /// The layer that added it.
    pub(super) first_layer: usize,
    /// The last place that changed anything in it.
    pub(super) origin: Origin,
}

#[derive(Debug)]
pub struct Cell {
    /// The [key](names) of the fact or table that it tests.
    pub key: String,
    pub test: Test,
    pub has_regex: bool,
    /// From the key to the end of the test.
    pub origin: Origin,
}

impl Cell {
    pub fn name(&self) -> &str {
        names::bare(&self.key)
    }
}

impl Row {
    pub(super) fn new(id: &str, origin: Origin) -> Self {
        let label = Scalar::Text(id.to_owned());
        let layer = origin.layer;
        Self {
            id: id.to_owned(),
            when: Vec::new(),
            implied: None,
            expression: None,
            then: None,
            label,
            priority: 0,
            layer,
            first_layer: layer,
            origin,
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The answer as one word.
    pub fn label(&self) -> &str {
        self.label.as_text().unwrap_or(&self.id)
    }

    pub fn answer(&self) -> Value {
        self.then.clone().unwrap_or_else(|| self.id.as_str().into())
    }

    /// The phrase or pattern by which this row matches `text`.
    pub fn evidence(&self, text: &str) -> Option<&str> {
        self.when.iter().find_map(|cell| cell.test.evidence(text))
    }

    /// The values that its condition on `name` spells out.
    pub fn named_values(&self, name: &str) -> Vec<&str> {
        let leaves = self
            .when
            .iter()
            .filter(|cell| cell.name() == name)
            .flat_map(|cell| cell.test.leaves());
        leaves
            .filter_map(|leaf| {
                if let Test::Is(value) = leaf {
                    value.as_text()
                } else {
                    None
                }
            })
            .collect()
    }

    /// The values and globs that its condition on `name` spells out and lets through.
    pub fn wanted_texts(&self, name: &str) -> Vec<&str> {
        let globs = self
            .tests_of(name)
            .flat_map(Test::leaves)
            .flat_map(|leaf| match leaf {
                Test::Matches(patterns) if patterns.syntax == Syntax::Glob => &patterns.written[..],
                _ => &[],
            });
        let named = self
            .named_values(name)
            .into_iter()
            .chain(globs.map(String::as_str));
        named.filter(|text| self.admits(name, text)).collect()
    }

    /// Whether its `when` lets the fact `name` have this value.
    pub fn admits(&self, name: &str, value: &str) -> bool {
        let value = [Scalar::Text(value.to_owned())];
        self.tests_of(name).all(|test| test.holds(&value))
    }

    /// The parts of `text`, a value of the fact `name`, that its `when` asks for.
    pub fn locate(&self, name: &str, text: &str) -> Vec<Range<usize>> {
        self.tests_of(name)
            .flat_map(|test| test.locate(text))
            .collect()
    }

    /// The names that its `when` tests, as they are written.
    pub fn tested_names(&self) -> impl Iterator<Item = &str> {
        self.when.iter().map(Cell::name)
    }

    fn tests_of<'s>(&'s self, name: &str) -> impl Iterator<Item = &'s Test> {
        self.cells()
            .filter(move |cell| cell.name() == name)
            .map(|cell| &cell.test)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.when.iter().chain(&self.implied)
    }

    pub fn is_built_in(&self) -> bool {
        self.origin.is_built_in()
    }

    pub fn reads(&self, name: &str) -> bool {
        self.inputs().any(|input| input == name)
    }

    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        match (&self.then, &other.then) {
            (Some(answer), Some(others)) => answer == others,
            _ => self.answer() == other.answer(),
        }
    }

    /// Whether the two have the same condition, answer and priority.
    pub(super) fn is_written_like(&self, other: &Self) -> bool {
        self.has_cells(&other.when)
            && self.if_text() == other.if_text()
            && self.priority == other.priority
            && self.agrees_with(other)
    }

    /// The order of a condition's keys means nothing.
    pub(super) fn has_cells(&self, cells: &[Cell]) -> bool {
        cells.len() == self.when.len()
            && cells.iter().all(|cell| {
                self.when
                    .iter()
                    .any(|ours| ours.key == cell.key && ours.test == cell.test)
            })
    }

    /// Whether it has a pattern or an `if`, whose inputs cannot be listed.
    pub(super) fn is_open_ended(&self) -> bool {
        self.expression.is_some() || self.when.iter().any(|cell| cell.test.has_pattern())
    }

    /// When two rows of a `choose` table match, the row with the higher rank wins.
    pub(super) fn rank(&self) -> Rank {
        (!self.is_otherwise(), self.layer, self.priority)
    }

    pub fn is_otherwise(&self) -> bool {
        self.id == OTHERWISE
    }

    /// The facts and tables that its condition reads.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &str> {
        let cells = self.when.iter().map(|cell| cell.key.as_str());
        cells.chain(self.expression.iter().flat_map(Expression::variables))
    }

    pub(super) fn when_json(&self) -> Value {
        self.when
            .iter()
            .map(|cell| (cell.name(), cell.test.to_json()))
            .collect()
    }

    pub(super) fn if_text(&self) -> Option<&str> {
        self.expression
            .as_ref()
            .map(|expression| expression.text.as_str())
    }

    /// The whole condition in words.
    pub fn condition(&self) -> String {
        let cells = self
            .when
            .iter()
            .map(|cell| format!("{} {}", cell.name(), cell.test));
        let parts: Vec<String> = cells.chain(self.if_text().map(str::to_owned)).collect();
        if parts.is_empty() {
            "no other row matches".to_owned()
        } else {
            parts.join(", and ")
        }
    }
}

impl CompiledTable {
    pub(super) fn new(name: &str, kind: TableKind, origin: Origin) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            rows: IndexMap::new(),
            removed: Vec::new(),
            last_origin: origin.clone(),
            origin,
            customised: false,
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.rows.values()
    }

    pub fn row(&self, id: &str) -> Option<&Row> {
        self.rows.get(id)
    }

    /// The type of its answers, as another table's condition sees them.
    pub(super) fn answer_kind(&self) -> ValueKind {
        if self.all_labels(|label| matches!(label, Scalar::Number(_))) {
            return ValueKind::Number;
        }
        if self.all_labels(|label| matches!(label, Scalar::Boolean(_))) {
            return ValueKind::Boolean;
        }
        // A removed row's name stays valid, so that removing it does not break the tables that read it.
        let labels = self
            .rows()
            .map(|row| row.label.to_string())
            .chain(self.removed.iter().cloned());
        let mut seen = HashSet::new();
        ValueKind::Listed(labels.filter(|label| seen.insert(label.clone())).collect())
    }

    /// False for a table with no rows.
    fn all_labels(&self, test: fn(&Scalar) -> bool) -> bool {
        !self.rows.is_empty() && self.rows().all(|row| test(&row.label))
    }
}
