//! Taking a table's facts out of a document of any shape.

use serde_json::Value;

use super::facts::{Fact, FactSource, Scalar, Type};
use super::{Decision, Facts, Row, Rules, names};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::syntax::{DataFile, Part, tree};

const WILDCARD: &str = "*";

/// The `from` of a fact: keys and positions, where `*` stands for every member of a list or object.
#[derive(Clone, Debug)]
pub struct DocumentPath(Vec<String>);

/// A value that is not of the type that its fact has.
pub struct WrongType {
    /// The fact's name.
    pub fact: String,
    /// The keys that lead to it.
    pub path: Vec<String>,
    pub message: String,
    pub help: String,
}

impl DocumentPath {
    /// From a dotted text, or from a list of steps.
    pub fn parse(written: &Value) -> Option<Self> {
        let steps: Vec<String> = match written {
            Value::String(dotted) => dotted.split('.').map(str::to_owned).collect(),
            Value::Array(steps) => steps.iter().map(tree::plain).collect(),
            _ => return None,
        };
        (!steps.is_empty() && steps.iter().all(|step| !step.is_empty())).then_some(Self(steps))
    }

    pub fn has_wildcard(&self) -> bool {
        self.0.iter().any(|step| step == WILDCARD)
    }

    pub fn to_json(&self) -> Value {
        if self.0.iter().any(|step| step.contains('.')) {
            self.0.clone().into()
        } else {
            self.0.join(".").into()
        }
    }
}

/// The facts of one table that a document may give.
pub struct DocumentReader<'r> {
    facts: Vec<DocumentFact<'r>>,
}

struct DocumentFact<'r> {
    key: &'r str,
    fact: &'r Fact,
    steps: Vec<String>,
}

impl<'r> DocumentReader<'r> {
    /// For the facts that `table` reads.
    pub fn of_table(rules: &'r Rules, table: &str) -> Self {
        Self::of(
            rules,
            rules.keys_behind(rules.rows(table).flat_map(Row::inputs)),
        )
    }

    pub(super) fn of(rules: &'r Rules, keys: impl IntoIterator<Item = &'r str>) -> Self {
        let facts = keys.into_iter().filter_map(|key| {
            let fact = rules.fact(key)?;
            let steps = match &fact.source {
                FactSource::OwnName => vec![rules.written_name(key).to_owned()],
                FactSource::Path(path) => path.0.clone(),
                FactSource::Computed(_) | FactSource::Caller => return None,
            };
            Some(DocumentFact { key, fact, steps })
        });
        Self {
            facts: facts.collect(),
        }
    }

    /// Whether any fact has a `from`.
    pub(super) fn has_paths(&self) -> bool {
        self.facts
            .iter()
            .any(|read| matches!(read.fact.source, FactSource::Path(_)))
    }

    /// The keys that lead to the fact `name`, as far as its first `*`.
    pub fn path_of(&self, name: &str) -> Option<&[String]> {
        let read = self
            .facts
            .iter()
            .find(|read| names::bare(read.key) == name)?;
        read.steps.split(|step| step == WILDCARD).next()
    }

    /// Adds what `document` has to `facts`. A fact that is there already stays, and one of the wrong type is left out.
    pub(super) fn read(&self, document: &Value, facts: &mut Facts) -> Vec<WrongType> {
        let mut faults = Vec::new();
        for read in &self.facts {
            if facts.has(read.key) {
                continue;
            }
            let mut values = Vec::new();
            match read.gather(document, &read.steps, &mut values) {
                Ok(true) => facts.put(read.key, values),
                Ok(false) => {}
                Err(misfit) => faults.push(read.wrong_type(misfit)),
            }
        }
        faults
    }
}

struct Misfit<'d> {
    /// From the value up to the top of the document.
    path_upwards: Vec<String>,
    found: &'d Value,
    wanted: String,
}

impl<'d> Misfit<'d> {
    fn new(found: &'d Value, wanted: impl Into<String>) -> Self {
        Self {
            path_upwards: Vec::new(),
            found,
            wanted: wanted.into(),
        }
    }

    fn under(mut self, step: &impl ToString) -> Self {
        self.path_upwards.push(step.to_string());
        self
    }
}

impl DocumentFact<'_> {
    /// Adds the values that `steps` lead to from `value`, and says whether the fact is present.
    fn gather<'d>(
        &self,
        value: &'d Value,
        steps: &[String],
        values: &mut Vec<Scalar>,
    ) -> Result<bool, Misfit<'d>> {
        let Type { kind, many } = &self.fact.of;
        let (step, rest) = steps
            .split_first()
            .map_or((None, steps), |(step, rest)| (Some(step.as_str()), rest));
        match (value, step) {
            (Value::Null, _) => return Ok(false),
            (Value::Array(items), None | Some(WILDCARD)) if *many => {
                for (index, item) in items.iter().enumerate() {
                    self.gather(item, rest, values)
                        .map_err(|misfit| misfit.under(&index))?;
                }
            }
            (Value::Object(members), Some(WILDCARD)) => {
                for (key, member) in members {
                    self.gather(member, rest, values)
                        .map_err(|misfit| misfit.under(key))?;
                }
            }
            (_, None) => {
                let read = kind
                    .read_json(value)
                    .filter(|read| kind.accepts(read).is_ok());
                values.push(read.ok_or_else(|| Misfit::new(value, kind.description()))?);
            }
            (_, Some(WILDCARD)) => return self.gather(value, rest, values),
            (_, Some(step)) => {
                let inner = match (value, step.parse::<usize>()) {
                    (Value::Object(members), _) => members.get(step),
                    (Value::Array(items), Ok(position)) => items.get(position),
                    _ => return Err(Misfit::new(value, format!("a set of keys with `{step}`"))),
                };
                return self
                    .gather(inner.unwrap_or_default(), rest, values)
                    .map_err(|misfit| misfit.under(&step));
            }
        }
        Ok(true)
    }

    fn wrong_type(
        &self,
        Misfit {
            mut path_upwards,
            found,
            wanted,
        }: Misfit<'_>,
    ) -> WrongType {
        path_upwards.reverse();
        let place = if path_upwards.is_empty() {
            "the document".to_owned()
        } else {
            format!("`{}`", path_upwards.join("."))
        };
        // The value itself may be a secret, and the finding points at it anyway.
        let found = match found {
            Value::Array(_) => "a list",
            Value::Object(_) => "a set of keys",
            Value::String(_)
                if self.fact.of.kind.is_textual() && self.steps.len() <= path_upwards.len() =>
            {
                "another text"
            }
            Value::String(_) => "text",
            Value::Number(_) => "a number",
            _ => "true or false",
        };
        WrongType {
            message: format!("{place} must be {wanted}, and is {found}"),
            help: format!(
                "correct it, or change how the fact `{}` is declared",
                names::bare(self.key)
            ),
            fact: names::bare(self.key).to_owned(),
            path: path_upwards,
        }
    }
}

impl WrongType {
    /// `file` has the document under the keys `at`.
    pub fn finding(self, file: &DataFile, at: &[String]) -> Finding {
        let finding = Finding::error(Code::FactType, &file.path, self.message)
            .help(self.help)
            .about(self.path.join("."));
        file.place(finding, &[at, &self.path].concat(), Part::Value)
    }
}

impl Rules {
    /// Asks each of `tables` with the facts that a person `typed`, and with those of `document` for the rest.
    pub(crate) fn decide_each(
        &self,
        tables: &[&str],
        typed: &[(&str, &str)],
        document: Option<&DataFile>,
    ) -> Result<Vec<Decision>> {
        let tables: Vec<&str> = tables
            .iter()
            .map(|table| self.current_name(table))
            .collect();
        let decisions = tables.iter().map(|&table| {
            self.table(table)?;
            let is_for_another = |name: &str| {
                self.name_for(table, name).is_err()
                    && tables
                        .iter()
                        .any(|other| self.name_for(other, name).is_ok())
            };
            let typed: Vec<_> = typed
                .iter()
                .copied()
                .filter(|(name, _)| !is_for_another(name))
                .collect();
            let mut facts = self.typed_facts(table, &typed)?;
            if let Some(file) = document {
                let faults = DocumentReader::of_table(self, table).read(&file.value, &mut facts);
                let findings: Vec<Finding> = faults
                    .into_iter()
                    .map(|fault| fault.finding(file, &[]))
                    .collect();
                if !findings.is_empty() {
                    return Err(Error::Input { findings });
                }
            }
            self.evaluate(&facts)?.decision(table)
        });
        decisions.collect()
    }
}
