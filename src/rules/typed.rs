//! How a job names what it takes from the rules. Each job lists these in its `tables.rs`.
//!
//! A table's input is a struct: its fields are the facts that the table is given, and their doc
//! comments are what `rules show` says of them. A field that is `None` is a fact not known yet.

use std::collections::HashSet;
use std::marker::PhantomData;
use std::rc::Rc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::documents::WrongType;
use super::evaluate::{Answer, Evaluation};
use super::facts::Fact;
use super::{Citation, Decision, DocumentReader, Facts, Row, Rules, names};
use crate::diagnostics::Result;
use crate::text::words;

/// Declares a job's [`Table`]s, [`Section`]s and [`FactName`]s, and `ALL`, the list of them.
macro_rules! declare {
    ($($(#[$doc:meta])* $constant:ident: $type:ty = $name:literal;)+) => {
        $($(#[$doc])* pub const $constant: $type = <$type>::new($name);)+

        pub const ALL: &[&dyn $crate::rules::typed::Contract] = &[$(&$constant),+];
    };
}
pub(crate) use declare;

/// A declaration with its types erased, for the code that looks at all of them.
pub trait Contract {
    fn name(&self) -> &'static str;
    fn shape(&self) -> Shape;
}

pub type Describe = fn(&mut SchemaGenerator) -> Schema;

/// Only the tests write out the schemas of answers and settings, so no other build compiles them.
pub enum Shape {
    Table {
        input: Describe,
        #[cfg(test)]
        answer: Describe,
    },
    Section {
        #[cfg(test)]
        settings: Describe,
    },
    Fact,
}

/// A built-in table that is given the facts `Input`, and whose rows answer with an `Output`.
pub struct Table<Input, Output> {
    pub name: &'static str,
    types: PhantomData<fn() -> (Input, Output)>,
}

impl<Input: Serialize, Output> Table<Input, Output> {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            types: PhantomData,
        }
    }

    pub fn ask<'r>(&self, rules: &'r Rules, input: &Input) -> Result<Reply<'r, Output>> {
        let (facts, pending) = given_facts(rules, self.name, fields(input))?;
        Ok(Reply {
            evaluation: Evaluation::for_job(rules, facts, pending),
            key: self.name,
            output: PhantomData,
        })
    }

    /// As [`ask`](Self::ask), and `reader` takes the team's own inputs out of `document`.
    pub fn ask_with<'r>(
        &self,
        rules: &'r Rules,
        input: &Input,
        reader: &DocumentReader<'_>,
        document: &Value,
    ) -> Result<(Reply<'r, Output>, Vec<WrongType>)> {
        let (mut facts, pending) = given_facts(rules, self.name, fields(input))?;
        let faults = reader.read(document, &mut facts);
        Ok((
            Reply {
                evaluation: Evaluation::for_job(rules, facts, pending),
                key: self.name,
                output: PhantomData,
            },
            faults,
        ))
    }

    /// The names of the facts that its rows read or that are among `also`, and a reader for those that a team has declared as inputs.
    pub fn wanted_facts<'r>(
        &self,
        rules: &'r Rules,
        also: &[&str],
    ) -> (HashSet<&'r str>, DocumentReader<'r>) {
        let named = also.iter().filter_map(|name| rules.key_in(self.name, name));
        let keys = rules.keys_behind(
            rules
                .team_rows(self.name)
                .flat_map(Row::inputs)
                .chain(named),
        );
        let of_team = keys
            .iter()
            .copied()
            .filter(|key| names::owner(key) == Some(self.name) && !rules.facts[*key].is_built_in);
        (
            keys.iter().map(|key| names::bare(key)).collect(),
            DocumentReader::of(rules, of_team),
        )
    }

    pub fn rows<'r>(
        &self,
        rules: &'r Rules,
    ) -> impl Iterator<Item = &'r Row> + use<'r, Input, Output> {
        rules.rows(self.name)
    }

    /// Whether a team has changed or removed any row.
    pub fn is_patched(&self, rules: &Rules) -> bool {
        rules
            .tables
            .parsed_one(self.name)
            .is_some_and(|table| table.customised)
    }

    pub fn cite(&self, rules: &Rules, row: &Row) -> Citation {
        rules.cite(self.name, row)
    }
}

impl<Input: JsonSchema, Output: JsonSchema> Contract for Table<Input, Output> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn shape(&self) -> Shape {
        Shape::Table {
            input: Input::json_schema,
            #[cfg(test)]
            answer: Output::json_schema,
        }
    }
}

/// The facts of a job's `input`, and the keys of those that it does not know yet.
fn given_facts(
    rules: &Rules,
    table: &str,
    input: serde_json::Map<String, Value>,
) -> Result<(Facts, Vec<String>)> {
    let mut facts = Facts::new();
    let mut pending = Vec::new();
    for (name, value) in input {
        let key = rules.input_key(table, &name).unwrap_or(name);
        if value.is_null() {
            pending.push(key);
        } else {
            facts.set(&key, value);
        }
    }
    facts.check(rules)?;
    rules.fill_restated_inputs(table, &mut facts);
    Ok((facts, pending))
}

/// The fields of an input by name.
pub fn fields(input: &impl Serialize) -> serde_json::Map<String, Value> {
    match serde_json::to_value(input) {
        Ok(Value::Object(fields)) => fields,
        _ => serde_json::Map::new(),
    }
}

/// A table that has been given its facts. The work is done when the first result is asked for.
pub struct Reply<'r, Output> {
    evaluation: Evaluation<'r, 'r>,
    key: &'r str,
    output: PhantomData<Output>,
}

impl<'r, Output: DeserializeOwned> Reply<'r, Output> {
    /// Holds back the defaults of these facts, so that an interview learns which of them matter.
    pub fn asking_for(self, withheld: &'r [&'r str]) -> Self {
        Self {
            evaluation: self.evaluation.asking_for(withheld),
            ..self
        }
    }

    /// The answer so far, which may still need facts.
    pub fn partial(&self) -> Result<Rc<Answer<'r>>> {
        self.evaluation.answer(self.key)
    }

    /// The winning rows.
    pub fn rows(&self) -> Result<Vec<&'r Row>> {
        self.evaluation.rows(self.key)
    }

    /// The winning row of a `choose` table.
    pub fn row(&self) -> Result<&'r Row> {
        self.evaluation.row(self.key)
    }

    /// The answer of a `choose` table.
    pub fn choice(&self) -> Result<Output> {
        self.evaluation.typed(self.row()?)
    }

    /// Each winning row of a `collect` table, with its answer.
    pub fn collected(&self) -> Result<Vec<(&'r Row, Output)>> {
        self.rows()?
            .into_iter()
            .map(|row| Ok((row, self.evaluation.typed(row)?)))
            .collect()
    }

    /// The value of the fact `name` in words, if it has one.
    pub fn fact_text(&self, name: &str) -> Option<String> {
        let key = self.evaluation.rules.key_in(self.key, name)?;
        let values = self.evaluation.values(key).ok()?.ok()?;
        Some(words::listed(
            values
                .iter()
                .map(|value| words::clipped(&value.to_string(), 200)),
        ))
    }

    pub fn decision(&self) -> Result<Decision> {
        self.evaluation.decision(self.key)
    }
}

/// A section of `[settings]`, which is read as a `T`.
pub struct Section<T> {
    pub name: &'static str,
    settings: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Section<T> {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            settings: PhantomData,
        }
    }

    pub fn read(&self, rules: &Rules) -> Result<T> {
        rules.settings(self.name)
    }

    /// Whether a team has written in the section.
    pub fn is_changed(&self, rules: &Rules) -> bool {
        rules.settings.is_changed(self.name)
    }
}

impl<T: JsonSchema> Contract for Section<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn shape(&self) -> Shape {
        Shape::Section {
            #[cfg(test)]
            settings: T::json_schema,
        }
    }
}

/// A fact whose declaration a job reads, or whose value a person types.
pub struct FactName {
    pub name: &'static str,
}

impl FactName {
    pub const fn new(name: &'static str) -> Self {
        Self { name }
    }

    /// The values that the rules list for the fact, in their order.
    pub fn values<'r>(&self, rules: &'r Rules) -> &'r [String] {
        rules.listed(self.name)
    }

    /// The values that follow `value`. `None` if `value` is not listed.
    pub fn values_after<'r>(&self, rules: &'r Rules, value: &str) -> Option<&'r [String]> {
        let values = self.values(rules);
        Some(&values[values.iter().position(|listed| listed == value)? + 1..])
    }

    pub fn default_value(&self, rules: &Rules) -> Option<Value> {
        rules.fact(self.name).and_then(Fact::default_value)
    }

    /// The value that a person means by `typed`, or an error that names the nearest.
    pub fn parse(&self, rules: &Rules, typed: &str) -> Result<String> {
        let mut facts = Facts::new();
        facts.set_typed(rules, self.name, typed)?;
        Ok(facts.text(self.name).unwrap_or(typed).to_owned())
    }
}

impl Contract for FactName {
    fn name(&self) -> &'static str {
        self.name
    }

    fn shape(&self) -> Shape {
        Shape::Fact
    }
}

impl Rules {
    /// The key of the fact that a row of `table` means by `name`.
    pub(crate) fn key_in(&self, table: &str, name: &str) -> Option<&str> {
        let input = self.facts.get_key_value(&names::scoped(table, name));
        Some(input.or_else(|| self.facts.get_key_value(name))?.0)
    }

    /// The key of the built-in input `name` of `table`. `None` if the fact is a shared one.
    pub(crate) fn input_key(&self, table: &str, name: &str) -> Option<String> {
        Some(names::scoped(table, name))
            .filter(|key| self.fact(key).is_some_and(|fact| fact.is_built_in))
    }

    /// A team's `[inputs.TABLE]` may restate a fact that the job gives, and then gets its value too.
    fn fill_restated_inputs(&self, table: &str, facts: &mut Facts) {
        let of_team = self
            .facts
            .iter()
            .rev()
            .take_while(|(_, fact)| !fact.is_built_in);
        for (key, _) in of_team.filter(|(key, _)| names::owner(key) == Some(table)) {
            let given = facts
                .get(names::bare(key))
                .filter(|values| self.admits(key, values).is_ok());
            if let Some(values) = given.map(<[_]>::to_vec) {
                facts.put(key, values);
            }
        }
    }
}
