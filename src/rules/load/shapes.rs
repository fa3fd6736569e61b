//! Checking a team's settings and `then`s against their schemas.

use serde_json::{Value, json};

use super::Shapes;
use crate::diagnostics::{Code, Finding};
use crate::rules::table::CompiledTable;
use crate::rules::{Origin, Row, Rules};
use crate::syntax::{Violation, toml};
use crate::text::words;

pub fn check(rules: &Rules, documents: &[toml::Table<'_>], shapes: Shapes<'_>) -> Vec<Finding> {
    let checker = ShapeChecker {
        rules,
        documents,
        shapes,
    };
    [checker.settings(), checker.answers()]
        .into_iter()
        .flat_map(|found| found.unwrap_or_else(|finding| vec![finding]))
        .collect()
}

struct ShapeChecker<'a> {
    rules: &'a Rules,
    documents: &'a [toml::Table<'a>],
    shapes: Shapes<'a>,
}

impl ShapeChecker<'_> {
    fn settings(&self) -> Result<Vec<Finding>, Finding> {
        let tables = self.documents[1..]
            .iter()
            .filter_map(|document| document.get("settings")?.get_ref().as_table());
        let touched: Vec<&str> = tables
            .flat_map(toml::entries)
            .map(|(section, ..)| section)
            .collect();

        if touched.is_empty() {
            return Ok(Vec::new());
        }
        let schema = (self.shapes)("settings")?;
        let known: Vec<&str> = schema.built_in_keys().chain(schema.team_keys()).collect();
        // A team may add its own sections, but a misspelt built-in section would be silently ignored.
        let misspelt = touched
            .iter()
            .filter(|section| !known.contains(section))
            .filter_map(|section| {
                let near = words::within(2, section, known.iter().copied())?;
                let message = format!("unknown settings section `{section}`");
                let help = words::did_you_mean(near);
                Some(Violation::of_key(
                    vec![(*section).to_owned()],
                    message,
                    help,
                ))
            });
        let mut violations: Vec<Violation> = misspelt.collect();
        // A team's own schema may ask for any section.
        let settings = self
            .rules
            .settings_value(|section| touched.contains(&section) || schema.is_extended());
        let found = schema
            .keeping(|section| touched.contains(&section))
            .violations(&settings);
        violations.extend(
            found
                .into_iter()
                .map(|found| as_removal(&found, &settings).unwrap_or(found)),
        );
        Ok(violations
            .into_iter()
            .map(|violation| self.place(violation.under("settings"), None))
            .collect())
    }

    fn answers(&self) -> Result<Vec<Finding>, Finding> {
        let tables: Vec<&CompiledTable> = self
            .rules
            .tables
            .parsed()
            .filter(|table| table.customised)
            .collect();
        if tables.is_empty() {
            return Ok(Vec::new());
        }
        let schema = (self.shapes)("then")?.keeping(|name| {
            self.rules.tables.is_built_in(name) && tables.iter().any(|table| table.name == name)
        });
        let mut findings = Vec::new();
        for table in &tables {
            let mut shaped = schema.built_in_keys().chain(schema.team_keys());
            if !shaped.any(|name| name == table.name) {
                continue;
            }
            // A new mapping is the commonest change, and its name needs no validator to be built.
            let takes_any_name = !schema.is_extended()
                && schema.shape()["properties"][&table.name] == json!({"type": "string"});
            for row in table.rows() {
                if row.is_built_in() || (takes_any_name && row.answer().is_string()) {
                    continue;
                }
                let violations = schema.violations(&json!({&table.name: row.answer()}));
                findings.extend(
                    violations
                        .into_iter()
                        .map(|violation| self.place_in_row(violation, table, row)),
                );
            }
        }
        Ok(findings)
    }

    fn place_in_row(&self, mut violation: Violation, table: &CompiledTable, row: &Row) -> Finding {
        let to_answer = [table.kind.keyword(), &table.name, &row.id, "then"];
        violation
            .path
            .splice(..violation.path.len().min(1), to_answer.map(str::to_owned));
        if row.then.as_ref().is_none_or(Value::is_null) {
            violation.help = format!(
                "{}; a row with no `then` answers with its own name",
                violation.help
            );
        }
        self.place(violation, Some(&row.origin))
    }

    /// A merged value has no one source, so this takes the last layer that has most of the path.
    fn place(&self, violation: Violation, fallback: Option<&Origin>) -> Finding {
        let located = self
            .documents
            .iter()
            .enumerate()
            .skip(1)
            .filter_map(|(layer, document)| {
                let (steps, span) = toml::locate(document, &violation.path, violation.part)?;
                Some((steps, Origin { layer, span }))
            });
        let origin = located
            .max_by_key(|(steps, _)| *steps)
            .map(|(_, origin)| origin)
            .or(fallback.cloned());
        let origin = origin.unwrap_or(Origin {
            layer: self.documents.len() - 1,
            span: 0..0,
        });
        self.rules
            .finding(Code::RulesShape, &origin, violation.message)
            .help(violation.help)
    }
}

/// Rewords the violation for `codx = false` among tables, which is a misspelt removal of a table.
fn as_removal(violation: &Violation, settings: &Value) -> Option<Violation> {
    let (name, above) = violation.path.split_last()?;
    let siblings = above
        .iter()
        .try_fold(settings, |value, step| value.get(step))?
        .as_object()?;
    let tables = siblings
        .iter()
        .filter(|(_, value)| value.is_object())
        .map(|(name, _)| name.as_str());
    let is_removal = siblings.get(name)? == false
        && siblings
            .values()
            .all(|value| value.is_object() || value == false);
    let message = format!("there is no `{name}` to remove");
    is_removal.then(|| {
        Violation::of_key(
            violation.path.clone(),
            message,
            words::suggest(name, tables),
        )
    })
}
