//! One table, asked for line after line of JSON.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::de::{self, DeserializeSeed, MapAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::evaluate::{Answer, Evaluation, Tries};
use super::facts::Type;
use super::index::RowIndex;
use super::table::{CompiledTable, TableKind};
use super::{DocumentReader, Facts, Row, Rules};
use crate::diagnostics::{Error, Result};
use crate::syntax::{lenient, tree};

pub struct Batch<'r> {
    rules: &'r Rules,
    table: &'r CompiledTable,
    index: RowIndex<'r>,
    /// For a table with a `from`, whose lines are documents and not sets of facts.
    documents: Option<DocumentReader<'r>>,
    /// The facts of every line, unless the line has its own.
    shared: Facts,
    /// What each name stands for, worked out when the name is first met.
    inputs: Vec<Input>,
    by_name: HashMap<String, usize>,
    /// The last line's facts. The next line overwrites them, which spares building the map again.
    facts: Facts,
    lines: usize,
}

struct Input {
    keys: Vec<(String, Type)>,
    /// The last line that gave it.
    line: usize,
}

/// One line's answer. It serialises as `{"answer", "rows", "needs"}`.
pub struct BatchAnswer<'r>(Answer<'r>, &'r Rules);

impl<'r> Batch<'r> {
    /// `typed` are facts for every line, as a person typed them.
    pub fn new(rules: &'r Rules, table: &str, typed: &[(&str, &str)]) -> Result<Self> {
        let table = rules.current_name(table);
        let shared = rules.typed_facts(table, typed)?;
        let table = rules.table(table)?;
        Ok(Self {
            index: RowIndex::of(rules, table),
            documents: Some(DocumentReader::of_table(rules, &table.name))
                .filter(DocumentReader::has_paths),
            facts: shared.clone(),
            inputs: Vec::new(),
            by_name: HashMap::default(),
            lines: 0,
            rules,
            table,
            shared,
        })
    }

    /// `Err` says what is wrong with the line.
    pub fn decide(&mut self, line: &str) -> Result<BatchAnswer<'r>, String> {
        let mut reader = serde_json::Deserializer::from_str(line);
        if let Some(documents) = &self.documents {
            let budget = tree::Budget::for_json(self.rules.limits());
            let document = budget
                .seed()
                .deserialize(&mut reader)
                .and_then(|document| reader.end().map(|()| document));
            self.facts.clone_from(&self.shared);
            if let Some(fault) = documents
                .read(
                    &document.map_err(|error| in_words(&error))?,
                    &mut self.facts,
                )
                .first()
            {
                return Err(format!("{}; {}", fault.message, fault.help));
            }
        } else {
            self.lines += 1;
            (&mut *self)
                .deserialize(&mut reader)
                .and_then(|()| reader.end())
                .map_err(|error| in_words(&error))?;
            for (key, _) in self
                .inputs
                .iter()
                .filter(|input| input.line != self.lines)
                .flat_map(|input| &input.keys)
            {
                self.facts.restore(key, &self.shared);
            }
        }
        let answer = Evaluation::new(self.rules, &self.facts).indexed_answer(
            self.table,
            &self.index,
            Tries::UntilBeaten,
        );
        answer
            .map(|answer| BatchAnswer(answer, self.rules))
            .map_err(|error| error.in_one_line())
    }

    fn input_named(&mut self, name: &str) -> Result<usize> {
        if let Some(&known) = self.by_name.get(name) {
            return Ok(known);
        }
        let proper = self.rules.name_for(&self.table.name, name)?;
        // Only the canonical name is cached, so the input cannot grow the map without bound.
        let position = *self
            .by_name
            .entry(proper.to_owned())
            .or_insert(self.inputs.len());
        if position == self.inputs.len() {
            let keys = self.rules.keys_for(&self.table.name, proper).into_iter();
            let keys = keys.filter_map(|key| self.rules.type_of(&key).map(|of| (key, of)));
            self.inputs.push(Input {
                keys: keys.collect(),
                line: 0,
            });
        }
        Ok(position)
    }

    fn give(&mut self, name: &str, value: &Value) -> Result<()> {
        let position = self.input_named(name)?;
        let input = &mut self.inputs[position];
        if std::mem::replace(&mut input.line, self.lines) == self.lines {
            return Err(Error::request(
                format!("`{name}` is given twice"),
                "keep one",
            ));
        }
        for (key, of) in &input.keys {
            match value {
                Value::Null => self.facts.restore(key, &self.shared),
                Value::Array(items) if items.iter().all(is_scalar) => {
                    self.facts.refill(
                        key,
                        of,
                        items.iter().filter_map(|item| of.kind.read_json(item)),
                    )?;
                }
                Value::Array(_) | Value::Object(_) => {
                    return Err(Error::request(
                        format!("`{name}` cannot hold an object, a list of lists or a null"),
                        "give a value, or a list of values",
                    ));
                }
                Value::String(text) if of.many => self.facts.refill(
                    key,
                    of,
                    lenient::list(text).map(|item| of.kind.read(item)),
                )?,
                single => self.facts.refill(key, of, of.kind.read_json(single))?,
            }
        }
        Ok(())
    }
}

fn is_scalar(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Array(_) | Value::Object(_))
}

/// The reader counts lines within the one line, which would mislead.
fn in_words(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let message = text
        .rsplit_once(" at line ")
        .map_or(text.as_str(), |(message, _)| message);
    if error.is_data() {
        message.to_owned()
    } else {
        format!(
            "not valid JSON: {message} at column {}; write one object on each line",
            error.column()
        )
    }
}

#[derive(Deserialize)]
struct BorrowedKey<'t>(#[serde(borrow)] Cow<'t, str>);

impl<'de> DeserializeSeed<'de> for &mut Batch<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for &mut Batch<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of facts")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let budget = tree::Budget::for_json(self.rules.limits());
        while let Some(BorrowedKey(name)) = access.next_key()? {
            let value = access.next_value_seed(budget.seed())?;
            self.give(&name, &value)
                .map_err(|error| de::Error::custom(error.in_one_line()))?;
        }
        Ok(())
    }
}

impl Serialize for BatchAnswer<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Answer {
            table,
            winners,
            needs,
            ..
        } = &self.0;
        let mut fields = serializer.serialize_struct("Verdict", 3)?;
        let mut answers = winners.iter().map(|row| Then(row));
        match table.kind {
            TableKind::Choose => fields.serialize_field("answer", &answers.next())?,
            TableKind::Collect => fields.serialize_field("answer", &TypedList(answers))?,
        }
        fields.serialize_field("rows", &TypedList(winners.iter().map(|row| row.id())))?;
        fields.serialize_field(
            "needs",
            &TypedList(needs.iter().map(|key| self.1.written_name(key))),
        )?;
        fields.end()
    }
}

/// A row's answer, serialised without a copy.
struct Then<'r>(&'r Row);

impl Serialize for Then<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0.then {
            Some(then) => then.serialize(serializer),
            None => self.0.id.serialize(serializer),
        }
    }
}

struct TypedList<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for TypedList<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
