//! Reading `[choose]` and `[collect]`: new rows, patches and removals.

use std::ops::Range;

use serde_json::Value;

use super::table_traits::TABLE_TRAITS;
use super::{Draft, merge};
use crate::diagnostics::Code;
use crate::rules::condition::Test;
use crate::rules::expression::Expression;
use crate::rules::facts::Scalar;
use crate::rules::table::{Cell, CompiledTable, OTHERWISE, TableKind};
use crate::rules::{Row, names};
use crate::syntax::toml::{self, Node};
use crate::text::words;

/// What one layer says of one row.
#[derive(Default)]
struct Patch {
    when: Option<Vec<Cell>>,
    /// `Some(None)` is `if = false`, which removes the expression.
    expression: Option<Option<Expression>>,
    then: Option<Value>,
    priority: Option<i64>,
}

impl Draft<'_> {
    pub(super) fn read_table(
        &mut self,
        kind: TableKind,
        name: &str,
        span: Range<usize>,
        node: &Node<'_>,
    ) {
        let inputs = self.inputs_of(name);
        let origin = self.origin(span.clone());
        let mut table = self
            .tables
            .take(name)
            .unwrap_or_else(|| CompiledTable::new(name, kind, origin.clone()));
        table.last_origin = origin;
        if table.kind == kind {
            self.each_entry(name, node, |draft, id, span, node| {
                draft.read_row(&mut table, &inputs, id, span, node);
            });
        } else {
            let keyword = table.kind.keyword();
            self.refuse(
                span,
                format!("`{name}` is a `{keyword}` table"),
                format!("write [{keyword}.{name}]"),
            );
        }
        self.tables.put(name, table);
    }

    fn read_row(
        &mut self,
        table: &mut CompiledTable,
        inputs: &[String],
        id: &str,
        span: Range<usize>,
        node: &Node<'_>,
    ) {
        let mistakes = self.findings.len();

        let patch = match node.get_ref().as_bool() {
            Some(false) if id != OTHERWISE || !self.false_is_an_answer(table) => {
                return self.remove_row(table, id, span);
            }
            _ if id == OTHERWISE => self.read_otherwise(table.kind, span.clone(), node),
            _ => self.read_patch(id, inputs, node),
        };

        let origin = self.origin(span.clone());
        let is_new = !table.rows.contains_key(id);
        let row = table
            .rows
            .entry(id.to_owned())
            .or_insert_with(|| Row::new(id, origin.clone()));
        if apply(patch, row, self.layer) || is_new {
            row.origin = origin;
            table.customised |= self.layer > 0;
        }
        if table.origin.is_built_in() && self.layer > 0 {
            row.implied = TABLE_TRAITS.implied_cell(&table.name, row);
        }
        if row.when.is_empty() && row.expression.is_none() && !row.is_otherwise()
            || self.findings.len() > mistakes
        {
            // A row that lacks part of its condition would match too much, and overlap valid rows.
            row.expression = Some(Expression::new(
                "if",
                "false",
                self.origin(span.clone()),
                Vec::new(),
            ));
            if self.findings.len() == mistakes {
                let others = table
                    .rows
                    .keys()
                    .map(String::as_str)
                    .filter(|other| *other != id);
                let help = match words::nearest(id, others) {
                    Some(near) => {
                        format!("did you mean `{near}`? A new row needs a `when` or an `if`")
                    }
                    None => "give it a `when` or an `if`".to_owned(),
                };
                self.refuse(span, format!("the row `{id}` has no condition"), help);
            }
        }
        table.removed.retain(|removed| removed != id);
    }

    /// In a new table, or a table of booleans, `otherwise = false` is an answer and not a removal.
    fn false_is_an_answer(&self, table: &CompiledTable) -> bool {
        table.origin.layer == self.layer
            || table
                .rows()
                .any(|row| matches!(row.label, Scalar::Boolean(_)))
    }

    fn remove_row(&mut self, table: &mut CompiledTable, id: &str, span: Range<usize>) {
        if table.rows.shift_remove(id).is_some() {
            table.removed.push(id.to_owned());
            table.customised = true;
        } else if !table.removed.iter().any(|removed| removed == id) {
            let help = match words::nearest(
                &table.name,
                self.tables.names().filter(|name| *name != table.name),
            ) {
                Some(near) if table.rows.is_empty() => format!("did you mean the table `{near}`?"),
                _ => words::suggest(id, table.rows.keys().map(String::as_str)),
            };
            self.report(
                Code::RulesUnknown,
                span,
                format!("`{}` has no row `{id}` to remove", table.name),
                help,
            );
        }
    }

    /// `otherwise = ANSWER`, or `otherwise.then = ANSWER` like any other row.
    fn read_otherwise(&mut self, kind: TableKind, span: Range<usize>, node: &Node<'_>) -> Patch {
        let mut answer = toml::to_json(node.get_ref());
        if kind == TableKind::Collect {
            self.refuse(
                span,
                "a `collect` table has no `otherwise`",
                "for a row that always contributes, write `if = \"true\"`",
            );
        } else if answer.get("when").or(answer.get("if")).is_some() {
            self.refuse(
                span,
                "`otherwise` takes no condition",
                "give the row another name",
            );
        }
        Patch {
            then: Some(answer.get_mut("then").map(Value::take).unwrap_or(answer)),
            ..Patch::default()
        }
    }

    fn read_patch(&mut self, id: &str, inputs: &[String], node: &Node<'_>) -> Patch {
        let mut patch = Patch::default();
        self.each_entry(id, node, |draft, key, span, node| {
            if key == "when" {
                return patch.when = Some(draft.read_when(inputs, node));
            }
            match (key, toml::to_json(node.get_ref())) {
                ("then", answer) => patch.then = Some(answer),
                ("if", Value::String(text)) => {
                    patch.expression = Some(Some(Expression::new(
                        "if",
                        &text,
                        draft.origin(node.span()),
                        inputs.to_vec(),
                    )));
                }
                ("if", Value::Bool(false)) => patch.expression = Some(None),
                ("if", _) => draft.refuse(
                    node.span(),
                    "`if` takes an expression in quotes",
                    "write it as `if = \"score < 90\"`",
                ),
                ("priority", number) if number.is_i64() => patch.priority = number.as_i64(),
                ("priority", _) => draft.refuse(
                    node.span(),
                    "`priority` takes a whole number",
                    "the higher one wins",
                ),
                _ => draft.unknown("key", key, span, ["when", "if", "then", "priority"]),
            }
        });
        patch
    }

    fn read_when(&mut self, inputs: &[String], node: &Node<'_>) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.each_entry("when", node, |draft, name, span, node| {
            let key = inputs
                .iter()
                .find(|key| names::bare(key) == name)
                .map_or(name, String::as_str);
            let origin = draft.origin(span.start..node.span().end.max(span.end));
            match Test::parse(&toml::to_json(node.get_ref())) {
                Ok(test) => cells.push(Cell {
                    key: key.to_owned(),
                    has_regex: !test.regexes().is_empty(),
                    test,
                    origin,
                }),
                Err(mistake) => draft.refuse(
                    origin.narrowed(draft.layers, &mistake.word).span,
                    mistake.message,
                    mistake.help,
                ),
            }
        });
        cells
    }
}

fn same_expression(expression: Option<&Expression>, row: &Row) -> bool {
    expression.map(|expression| expression.text.as_str()) == row.if_text()
}

/// Whether anything changed. Restating a row as it is leaves it in its own layer.
fn apply(patch: Patch, row: &mut Row, layer: usize) -> bool {
    let when = patch.when.filter(|new| !row.has_cells(new));
    let expression = patch
        .expression
        .filter(|new| !same_expression(new.as_ref(), row));
    let priority = patch.priority.filter(|&new| new != row.priority);
    let mut changed = when.is_some() || expression.is_some() || priority.is_some();
    if changed {
        row.layer = layer;
        row.priority = priority.unwrap_or(row.priority);
        row.when = when.unwrap_or_else(|| std::mem::take(&mut row.when));
        row.expression = expression.unwrap_or_else(|| row.expression.take());
    }
    if let Some(answer) = patch.then {
        let mut merged = row.then.clone().unwrap_or_default();
        merge(&mut merged, answer);
        changed |= row.then.as_ref() != Some(&merged);
        row.label = Scalar::from_json(&merged).unwrap_or_else(|| Scalar::Text(row.id.clone()));
        row.then = Some(merged);
    }
    changed
}
