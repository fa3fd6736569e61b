//! JSON Schemas: the built-in one of a name, with a team's own on top.

mod vetting;
mod wording;

use std::sync::OnceLock;

use jsonschema::{PatternOptions, Validator};
use serde_json::Value;

use super::{DataFile, Part};
use crate::diagnostics::{Code, Finding};
use crate::fs::{ReadError, Root, embedded, paths};
pub use vetting::idle_keywords;

pub const SUFFIX: &str = ".schema.json";

/// A breach of a schema, in plain words.
#[derive(Debug)]
pub struct Violation {
    pub path: Vec<String>,
    pub part: Part,
    /// The keyword that is broken, and for `required` the key that is absent.
    pub rule: String,
    pub message: String,
    pub help: String,
    /// Whether it is a number or boolean where text is meant, which quotes would mend.
    pub lacks_quotes: bool,
    /// Whether the schema that it breaks is the team's own.
    pub is_teams: bool,
}

impl Violation {
    /// At the key that `path` ends in.
    pub fn of_key(path: Vec<String>, message: String, help: impl Into<String>) -> Self {
        Self {
            path,
            part: Part::Key,
            rule: String::new(),
            message,
            help: help.into(),
            lacks_quotes: false,
            is_teams: false,
        }
    }

    pub fn under(mut self, step: &str) -> Self {
        self.path.insert(0, step.to_owned());
        self
    }
}

pub struct Schema {
    built_in: Value,
    /// Building a validator costs as much as the rest of a run, so it waits until one is used.
    validator: OnceLock<Result<Validator, String>>,
    /// The schemas of this name in each folder of policy. All of them apply.
    team: Vec<(DataFile, Validator)>,
}

impl Schema {
    /// An unknown `name` gives a schema that allows anything.
    pub fn built_in(name: &str) -> Self {
        let text = embedded::text(&embedded::SCHEMAS, &format!("{name}{SUFFIX}"));
        let built_in = text
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or(Value::Bool(true));
        Self {
            built_in,
            validator: OnceLock::new(),
            team: Vec::new(),
        }
    }

    /// The built-in schema, and the one of that name in each of `policies` that has one.
    pub fn load<'p>(
        root: &Root,
        policies: impl Iterator<Item = &'p str>,
        name: &str,
    ) -> Result<Self, Finding> {
        let mut schema = Self::built_in(name);
        for folder in policies {
            schema.team.extend(Self::read(root, folder, name)?);
        }
        Ok(schema)
    }

    fn read(
        root: &Root,
        folder: &str,
        name: &str,
    ) -> Result<Option<(DataFile, Validator)>, Finding> {
        let file = format!("schemas/{name}{SUFFIX}");
        let path = paths::join(folder, &file);
        let text = match root.read_confined(folder, &file) {
            Err(ReadError::Missing) => return Ok(None),
            read => read.map_err(|error| error.finding(&path))?,
        };
        let document = DataFile::json(&path, text.content, &root.limits)?;
        vetting::bounded(&document, &root.limits)?;
        let validator = compile(&document.value).map_err(|error| {
            let finding = Finding::error(
                Code::SchemaInvalid,
                &path,
                format!("not a valid JSON Schema: {error}"),
            );
            document.place(
                finding.help("correct this keyword"),
                &wording::steps(&error),
                Part::Value,
            )
        })?;
        Ok(Some((document, validator)))
    }

    /// Drops the built-in top-level properties that will not be validated, to build less.
    pub fn keeping(mut self, wanted: impl Fn(&str) -> bool) -> Self {
        if let Some(Value::Object(properties)) = self.built_in.get_mut("properties") {
            properties.retain(|name, _| wanted(name));
        }
        self
    }

    pub fn shape(&self) -> &Value {
        &self.built_in
    }

    pub fn is_extended(&self) -> bool {
        !self.team.is_empty()
    }

    pub fn team_documents(&self) -> impl Iterator<Item = &DataFile> {
        self.team.iter().map(|(document, _)| document)
    }

    pub fn built_in_keys(&self) -> impl Iterator<Item = &str> {
        property_names(&self.built_in, &self.built_in).into_iter()
    }

    pub fn team_keys(&self) -> impl Iterator<Item = &str> {
        self.team_documents()
            .flat_map(|document| property_names(&document.value, &document.value))
    }

    /// Builds the validator now, for a caller that has a thread to spare.
    pub fn prepare(&self) {
        self.validator();
    }

    fn validator(&self) -> &Result<Validator, String> {
        self.validator
            .get_or_init(|| compile(&self.built_in).map_err(|error| error.to_string()))
    }

    pub fn violations(&self, value: &Value) -> Vec<Violation> {
        let mut violations = match self.validator() {
            Ok(validator) => wording::violations(validator, &self.built_in, value),
            Err(error) => {
                let message = format!("a built-in schema is broken: {error}");
                vec![Violation::of_key(
                    Vec::new(),
                    message,
                    "this is a bug in skillrules",
                )]
            }
        };
        for (document, validator) in &self.team {
            violations.extend(
                wording::violations(validator, &document.value, value)
                    .into_iter()
                    .map(|violation| Violation {
                        is_teams: true,
                        ..violation
                    })
                    .map(|violation| Violation {
                        help: format!("{}; {} asks for this", violation.help, document.path),
                        ..violation
                    }),
            );
        }
        violations
    }
}

/// The keys that a schema describes, those of the schemas that it is composed of included.
fn property_names<'s>(schema: &'s Value, top: &'s Value) -> Vec<&'s str> {
    let declared = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|keys| keys.keys().map(String::as_str));
    let required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let parts = ["allOf", "anyOf", "oneOf"]
        .into_iter()
        .filter_map(|word| schema[word].as_array())
        .flatten();
    let branches = ["then", "else"]
        .into_iter()
        .filter_map(|word| schema.get(word));
    let referred = schema["$ref"]
        .as_str()
        .and_then(|to| vetting::referred(top, to));
    declared
        .chain(required)
        .chain(
            parts
                .chain(branches)
                .chain(referred)
                .flat_map(|part| property_names(part, top)),
        )
        .collect()
}

fn compile(schema: &Value) -> Result<Validator, jsonschema::ValidationError<'static>> {
    jsonschema::options()
        .offline()
        .should_validate_formats(true)
        .with_pattern_options(PatternOptions::fancy_regex())
        .build(schema)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fs::limits::Limits;

    #[test]
    fn every_built_in_schema_compiles_and_uses_known_keywords() {
        for (name, text) in embedded::files(&embedded::SCHEMAS) {
            let document = DataFile::json(name, text.to_owned(), &Limits::built_in()).unwrap();
            assert!(compile(&document.value).is_ok(), "{name}");
            assert_eq!(idle_keywords(&document), [], "{name}");
        }
    }
}
