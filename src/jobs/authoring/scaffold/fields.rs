//! `--set`, and holding what a scaffold writes to the team's own schemas.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};

use crate::diagnostics::{Error, Result};
use crate::repo::Repo;
use crate::syntax::{Schema, Violation, frontmatter, json_text, lenient};
use crate::text::{Edit, edit};

/// Asks a person for the value of a key, given its dotted path. `None` where nobody can be asked.
pub type Ask<'a> = &'a mut dyn FnMut(&str) -> Result<Option<String>>;

/// The frontmatter that was given or asked for, each value as it was typed, by its dotted key.
pub struct GivenFields<'a> {
    pub typed: IndexMap<String, String>,
    pub ask: Ask<'a>,
}

/// Which of the given keys a file takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    All,
    /// For a file beside the main one: those that the team's schema for it names.
    Declared,
}

impl GivenFields<'_> {
    /// `text` with the given keys in its frontmatter, once that meets the team's schema of this name.
    pub fn complete(
        &mut self,
        repo: &Repo<'_>,
        schema: &str,
        takes: Takes,
        path: &str,
        text: String,
    ) -> Result<String> {
        let schema = repo.schema(schema)?;
        if self.typed.is_empty() && !schema.is_extended() {
            return Ok(text);
        }
        loop {
            let (text, values) = self.written_into(repo, &schema, takes, path, &text)?;
            let is_ours = |violation: &Violation| {
                violation.is_teams
                    || self.typed.keys().any(|key| {
                        key.split('.').next() == violation.path.first().map(String::as_str)
                    })
            };
            let Some(violation) = schema.violations(&values).into_iter().find(is_ours) else {
                return Ok(text);
            };
            let absent = violation.rule.strip_prefix("required ");
            let key = violation
                .path
                .iter()
                .map(String::as_str)
                .chain(absent)
                .collect::<Vec<_>>()
                .join(".");
            let key = first_required_leaf(&schema, key);
            let answer = if absent.is_some() && !self.typed.contains_key(&key) {
                (self.ask)(&key)?
            } else {
                None
            };
            let Some(answer) = answer else {
                let message = format!("{path} would not pass `check`: {}", violation.message);
                return Err(Error::request(
                    message,
                    format!("pass `--set {key}=VALUE`; {}", violation.help),
                ));
            };
            self.typed.insert(key, answer);
        }
    }

    fn written_into(
        &self,
        repo: &Repo<'_>,
        schema: &Schema,
        takes: Takes,
        path: &str,
        text: &str,
    ) -> Result<(String, Value)> {
        let (mut values, fences) = frontmatter::parse(path, text, &repo.root().limits)?;
        let mut changed = IndexSet::new();
        for (key, typed) in &self.typed {
            let steps: Vec<&str> = key.split('.').collect();
            if takes == Takes::All || schema.team_keys().any(|declared| declared == steps[0]) {
                let slot = steps.iter().fold(&mut values, |value, step| {
                    if !value.is_object() {
                        *value = Map::new().into();
                    }
                    &mut value[step]
                });
                *slot = read(typed, shapes_at(schema, &steps));
                changed.insert(steps[0]);
            }
        }
        // JSON is YAML, and keeps any text a text.
        let line = |key: &str| {
            format!(
                "{}: {}",
                if key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
                    key.to_owned()
                } else {
                    Value::from(key).to_string()
                },
                json_text::printable(values[key].to_string())
            )
        };
        let written = frontmatter::fields::of(text, &fences);
        let edits =
            changed
                .into_iter()
                .map(|key| match written.iter().find(|field| field.key == key) {
                    Some(field) => Edit {
                        span: field.span.clone(),
                        text: line(key),
                    },
                    None => Edit {
                        span: fences.yaml.end..fences.yaml.end,
                        text: line(key) + "\n",
                    },
                });
        Ok((edit::apply(text, &edits.collect::<Vec<_>>()), values))
    }
}

/// What the built-in schema and each of the team's say of the value at `steps`.
fn shapes_at<'s>(schema: &'s Schema, steps: &[&str]) -> Vec<&'s Value> {
    let tops = schema
        .team_documents()
        .map(|document| &document.value)
        .chain([schema.shape()]);
    tops.map(|top| {
        steps
            .iter()
            .fold(top, |shape, step| &shape["properties"][step])
    })
    .collect()
}

/// For an object that is absent, the key inside it that a person can give.
fn first_required_leaf(schema: &Schema, key: String) -> String {
    let steps: Vec<&str> = key.split('.').collect();
    match shapes_at(schema, &steps)
        .into_iter()
        .find_map(|shape| shape["required"][0].as_str())
    {
        Some(inner) => first_required_leaf(schema, format!("{key}.{inner}")),
        None => key,
    }
}

/// Text, unless a schema wants a number, a boolean or a list.
fn read(typed: &str, shapes: Vec<&Value>) -> Value {
    let shape = shapes
        .into_iter()
        .find(|shape| shape["type"].is_string())
        .unwrap_or_default();
    let mut value = Value::from(if shape["type"] == "array" {
        typed.trim_matches(['[', ']'])
    } else {
        typed
    });
    lenient::conform(&mut value, &Value::Null, shape).map_or_else(|_| typed.into(), |()| value)
}
