//! Facts as the rules declare them, and as a caller gives them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::Value;

use super::documents::DocumentPath;
use super::expression::Expression;
use super::load::table_traits::TABLE_TRAITS;
use super::number::Number;
use super::table::TableKind;
use super::{Origin, Row, Rules, names};
use crate::diagnostics::{Error, Result};
use crate::syntax::{lenient, tree};
use crate::text::words;

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Text(String),
    Number(Number),
    Boolean(bool),
}

impl Scalar {
    pub fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Some(Self::Text(text.clone())),
            Value::Number(_) => Number::from_json(value).map(Self::Number),
            Value::Bool(truth) => Some(Self::Boolean(*truth)),
            _ => None,
        }
    }

    /// Like `from_json`, but a value that is not a scalar becomes its JSON text.
    fn from_json_lossy(value: Value) -> Self {
        match value {
            Value::String(text) => Self::Text(text),
            other => Self::from_json(&other).unwrap_or_else(|| Self::Text(other.to_string())),
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Number(number) => number.to_json(),
            Self::Boolean(truth) => (*truth).into(),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_number(&self) -> Option<Number> {
        if let Self::Number(number) = self {
            Some(*number)
        } else {
            None
        }
    }

    /// Equality as a condition means it: letter case is not a difference.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.eq_ignore_ascii_case(b),
            _ => self == other,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&tree::plain(&self.to_json()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    Listed(Vec<String>),
    Text,
    Number,
    Boolean,
}

impl ValueKind {
    pub const NAMED: [(&str, Self); 3] = [
        ("text", Self::Text),
        ("number", Self::Number),
        ("boolean", Self::Boolean),
    ];

    pub fn to_json(&self) -> Value {
        match self {
            Self::Listed(values) => values.as_slice().into(),
            named => Self::NAMED
                .into_iter()
                .find(|(_, kind)| kind == named)
                .map(|(name, _)| name)
                .into(),
        }
    }

    pub fn description(&self) -> String {
        match self {
            Self::Listed(values) => format!("one of {}", words::quoted(values)),
            Self::Text => "text".to_owned(),
            Self::Number => "a number".to_owned(),
            Self::Boolean => "true or false".to_owned(),
        }
    }

    pub fn is_textual(&self) -> bool {
        matches!(self, Self::Listed(_) | Self::Text)
    }

    /// `Err` holds advice on what would be accepted.
    pub fn accepts(&self, value: &Scalar) -> Result<(), String> {
        match (self, value) {
            (Self::Listed(values), Scalar::Text(text)) if values.contains(text) => Ok(()),
            (Self::Listed(values), _) => Err(words::suggest(
                &value.to_string(),
                values.iter().map(String::as_str),
            )),
            (Self::Text, Scalar::Text(_))
            | (Self::Number, Scalar::Number(_))
            | (Self::Boolean, Scalar::Boolean(_)) => Ok(()),
            (Self::Text, _) => Err("it is text, so put the value in quotes".to_owned()),
            (Self::Number, _) => Err("it is a number, written without quotes".to_owned()),
            (Self::Boolean, _) => Err("it is `true` or `false`, written without quotes".to_owned()),
        }
    }

    /// Text is read as a person's typing is, so `"71"` is a number where one is meant.
    pub(super) fn read_json(&self, value: &Value) -> Option<Scalar> {
        value
            .as_str()
            .map(|text| self.read(text))
            .or_else(|| Scalar::from_json(value))
    }

    /// Reads a value as a person types it. What does not fit stays text, for `accepts` to refuse.
    pub(super) fn read(&self, typed: &str) -> Scalar {
        let read = match self {
            Self::Number => Number::parse(typed).map(Scalar::Number),
            Self::Boolean => lenient::boolean(typed).map(Scalar::Boolean),
            Self::Listed(values) if !values.iter().any(|value| value == typed) => {
                // A file's `true` is the listed value `yes`.
                let truth = lenient::boolean(typed);
                values
                    .iter()
                    .find(|value| {
                        lenient::same_name(value, typed)
                            || (truth.is_some() && lenient::boolean(value) == truth)
                    })
                    .cloned()
                    .map(Scalar::Text)
            }
            _ => None,
        };
        read.unwrap_or_else(|| Scalar::Text(typed.to_owned()))
    }
}

/// The type of a fact, or of a table's answer when a condition reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: ValueKind,
    pub many: bool,
}

impl Type {
    /// `Err` holds what is wrong with giving the fact `key` these values, and what to do.
    fn admits(&self, key: &str, values: &[Scalar]) -> Result<(), (String, String)> {
        if !self.many && values.len() != 1 {
            return Err((
                format!("`{}` takes one value", names::bare(key)),
                "give exactly one".to_owned(),
            ));
        }
        values.iter().try_for_each(|value| {
            self.kind.accepts(value).map_err(|help| {
                (
                    format!(
                        "`{}` cannot be `{}`",
                        names::bare(key),
                        words::clipped(&value.to_string(), 200)
                    ),
                    help,
                )
            })
        })
    }

    /// The values of an expression's result. `Err` says why it is not of this type.
    pub(super) fn computed(&self, result: &Value) -> Result<Vec<Scalar>, String> {
        let members = if self.many {
            tree::items(result)
        } else {
            std::slice::from_ref(result)
        };
        let read = members.iter().map(|member| {
            Scalar::from_json(member)
                .filter(|value| self.kind.accepts(value).is_ok())
                .ok_or_else(|| match member {
                    Value::Null => "it gives no value, or divides by zero".to_owned(),
                    other => format!(
                        "it gives {}, which is not {}",
                        words::clipped(&other.to_string(), 60),
                        self.kind.description()
                    ),
                })
        });
        read.collect()
    }

    /// Text may be narrowed to a list of values, and a list may change.
    pub fn may_replace(&self, earlier: &Self) -> bool {
        let lists_text = matches!(self.kind, ValueKind::Listed(_)) && earlier.kind.is_textual();
        self.many == earlier.many && (self.kind == earlier.kind || lists_text)
    }

    pub fn to_json(&self, values: &[Scalar]) -> Value {
        match values {
            [single] if !self.many => single.to_json(),
            _ => values.iter().map(Scalar::to_json).collect(),
        }
    }
}

/// Where a fact's value comes from, when no caller gives it by name.
#[derive(Clone, Debug, Default)]
pub enum FactSource {
    /// A document's key of the fact's own name.
    #[default]
    OwnName,
    Path(DocumentPath),
    Computed(Arc<Expression>),
    /// `from = false`: no document sets it.
    Caller,
}

impl FactSource {
    /// The key and value that declare it.
    fn declaration(&self) -> Option<(&'static str, Value)> {
        match self {
            Self::OwnName => None,
            Self::Path(path) => Some(("from", path.to_json())),
            Self::Computed(formula) => Some(("is", formula.text.as_str().into())),
            Self::Caller => Some(("from", false.into())),
        }
    }
}

impl PartialEq for FactSource {
    fn eq(&self, other: &Self) -> bool {
        self.declaration() == other.declaration()
    }
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub(super) of: Type,
    pub(super) default: Option<Vec<Scalar>>,
    pub(super) source: FactSource,
    /// Whether the built-in rules declare it, whoever restated it last.
    pub is_built_in: bool,
    /// Where it was last changed.
    pub(super) origin: Origin,
}

impl Fact {
    pub fn listed(&self) -> &[String] {
        if let ValueKind::Listed(values) = &self.of.kind {
            values
        } else {
            &[]
        }
    }

    /// Whether a table that reads this fact cannot answer unless the fact is given.
    pub fn is_needed(&self) -> bool {
        self.default.is_none() && !self.of.many
    }

    pub(super) fn formula(&self) -> Option<&Expression> {
        if let FactSource::Computed(formula) = &self.source {
            Some(formula)
        } else {
            None
        }
    }

    pub fn is_many(&self) -> bool {
        self.of.many
    }

    pub fn default_value(&self) -> Option<Value> {
        self.default.as_ref().map(|values| self.of.to_json(values))
    }

    pub fn is_boolean(&self) -> bool {
        self.of.kind == ValueKind::Boolean
    }

    /// The declaration in its full form.
    pub(super) fn to_json(&self) -> Value {
        let quantity = (
            if self.of.many { "many" } else { "one" },
            self.of.kind.to_json(),
        );
        let default = self.default_value().map(|value| ("default", value));
        [quantity]
            .into_iter()
            .chain(default)
            .chain(self.source.declaration())
            .collect()
    }
}

/// What is known, by name. A table's name may be given too, which fixes that table's answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts(BTreeMap<String, Vec<Scalar>>);

impl Facts {
    /// No facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a fact: text, a number, a boolean, or a list of them for a many-valued fact.
    /// `None` leaves the fact unknown. Types are checked when the facts are used.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Null => self.0.remove(name),
            Value::Array(items) => self.0.insert(
                name.to_owned(),
                items.into_iter().map(Scalar::from_json_lossy).collect(),
            ),
            single => self
                .0
                .insert(name.to_owned(), vec![Scalar::from_json_lossy(single)]),
        };
    }

    /// Adds a fact as a person typed it. A many-valued fact takes commas, and gathers repeats.
    pub(crate) fn set_typed(&mut self, rules: &Rules, name: &str, typed: &str) -> Result<()> {
        self.set_typed_by_key(rules, rules.known_name(name)?, typed)
    }

    /// Adds a fact that a person typed for a question to `table`, which may be one of its own inputs.
    pub(super) fn set_typed_for(
        &mut self,
        rules: &Rules,
        table: &str,
        name: &str,
        typed: &str,
    ) -> Result<()> {
        let name = rules.name_for(table, name)?;
        for key in rules.keys_for(table, name) {
            if self.has(&key) && rules.fact(&key).is_some_and(|fact| !fact.is_many()) {
                return Err(Error::request(
                    format!("`{name}` is given twice"),
                    "it takes one value",
                ));
            }
            self.set_typed_by_key(rules, &key, typed)?;
        }
        Ok(())
    }

    fn set_typed_by_key(&mut self, rules: &Rules, name: &str, typed: &str) -> Result<()> {
        let Some(Type { kind, many }) = rules.type_of(name) else {
            return Ok(());
        };
        let values = self.0.entry(name.to_owned()).or_default();
        if many {
            values.extend(lenient::list(typed).map(|item| kind.read(item)));
        } else {
            *values = vec![kind.read(typed.trim())];
        }
        self.check(rules)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.first()?.as_text()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// A many-valued fact is a list, however few values it has.
    pub(crate) fn to_json(&self, rules: &Rules) -> Value {
        self.0
            .iter()
            .filter_map(|(name, values)| {
                Some((names::bare(name), rules.type_of(name)?.to_json(values)))
            })
            .collect()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &[Scalar])> {
        self.0
            .iter()
            .map(|(name, values)| (name.as_str(), values.as_slice()))
    }

    pub(super) fn get(&self, name: &str) -> Option<&[Scalar]> {
        self.0.get(name).map(Vec::as_slice)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&str, &[Scalar]) -> bool) {
        self.0.retain(|key, values| keep(key, values));
    }

    pub(super) fn put(&mut self, name: &str, values: Vec<Scalar>) {
        self.0.insert(name.to_owned(), values);
    }

    /// Replaces the values of `key` in place, and refuses those that its type does not take.
    pub(super) fn refill(
        &mut self,
        key: &str,
        of: &Type,
        values: impl IntoIterator<Item = Scalar>,
    ) -> Result<()> {
        let held = match self.0.get_mut(key) {
            Some(held) => held,
            None => self.0.entry(key.to_owned()).or_default(),
        };
        held.clear();
        held.extend(values);
        of.admits(key, held)
            .map_err(|(message, help)| Error::request(message, help))
    }

    /// Makes `key` what it is in `earlier`.
    pub(super) fn restore(&mut self, key: &str, earlier: &Self) {
        match earlier.get(key) {
            Some(values) => self.put(key, values.to_vec()),
            None => drop(self.0.remove(key)),
        }
    }

    pub(super) fn check(&self, rules: &Rules) -> Result<()> {
        self.0.iter().try_for_each(|(name, values)| {
            rules
                .admits(name, values)
                .map_err(|(message, help)| Error::request(message, help))
        })
    }
}

impl Rules {
    /// Makes these the values of the team's own facts wherever a job does not give one.
    pub(crate) fn give(&mut self, typed: &[(&str, &str)]) -> Result<()> {
        let mut given = Facts::new();
        for (name, value) in typed {
            for key in self.own_keys(name)? {
                if given.has(key) && !self.facts[key].is_many() {
                    return Err(Error::request(
                        format!("`{name}` is given twice"),
                        "it takes one value",
                    ));
                }
                given.set_typed_by_key(self, key, value)?;
            }
        }
        for (key, values) in given.0 {
            let fact = &mut self.facts[&key];
            fact.default = Some(values);
            fact.source = FactSource::Caller;
        }
        Ok(())
    }

    /// The keys of the team's own facts that a person means by `name`.
    fn own_keys(&self, name: &str) -> Result<Vec<&str>> {
        let name = self.current_name(name);
        let declared = self
            .facts
            .iter()
            .filter(|(_, fact)| !fact.is_built_in)
            .map(|(key, _)| key.as_str());
        let keys: Vec<_> = declared
            .clone()
            .filter(|key| lenient::same_name(names::bare(key), name))
            .collect();
        if !keys.is_empty() {
            return Ok(keys);
        }
        Err(
            if self
                .facts
                .keys()
                .any(|key| lenient::same_name(names::bare(key), name))
            {
                Error::request(
                    format!("`{name}` is a built-in fact, which the command works out"),
                    "`--fact` is for your own facts; `rules eval` takes any",
                )
            } else if declared.clone().next().is_none() {
                Error::request(
                    format!("there is no fact `{name}`"),
                    "declare it under [facts] in .skillrules/rules.toml",
                )
            } else {
                Error::request(
                    format!("there is no fact `{name}`"),
                    words::suggest(name, declared.map(names::bare)),
                )
            },
        )
    }

    pub(super) fn type_of(&self, name: &str) -> Option<Type> {
        if let Some(fact) = self.facts.get(name) {
            return Some(fact.of.clone());
        }
        let table = self.tables.get(name)?;
        Some(Type {
            kind: table.answer_kind(),
            many: table.kind == TableKind::Collect,
        })
    }

    /// The fact or table that a person means by `name`.
    pub(crate) fn known_name(&self, name: &str) -> Result<&str> {
        let exact = self.names().find(|known| *known == name);
        let found = exact.or_else(|| self.names().find(|known| lenient::same_name(known, name)));
        found.ok_or_else(|| {
            Error::request(
                format!("there is no fact `{name}`"),
                words::suggest(name, self.names()),
            )
        })
    }

    /// The fact or table that a person means by `name` in a question to `table`.
    pub(super) fn name_for(&self, table: &str, name: &str) -> Result<&str> {
        let name = self.current_name(name);
        let keys = self.facts.keys().map(|key| names::bare(key));
        let mut inputs = keys.filter(|known| lenient::same_name(known, name));
        inputs
            .find(|known| self.keys_for(table, known) != [*known])
            .map_or_else(|| self.known_name(name), Ok)
            .map_err(|_| {
                Error::request(
                    format!("there is no fact `{name}`"),
                    self.help_for_unknown_fact(table, name),
                )
            })
    }

    pub(super) fn help_for_unknown_fact(&self, table: &str, name: &str) -> String {
        let known = self.fact_names_of(table);
        match words::nearest(name, known.iter().copied()) {
            Some(near) => words::did_you_mean(near),
            None if known.is_empty() => format!("`{table}` reads no facts"),
            None => format!("`{table}` has {}", words::quoted(known)),
        }
    }

    /// The inputs of `table`, and the other facts that it reads.
    pub(super) fn fact_names_of(&self, table: &str) -> Vec<&str> {
        let inputs = self
            .facts
            .keys()
            .map(String::as_str)
            .filter(|key| names::owner(key) == Some(table));
        let keys = inputs.chain(self.keys_behind(self.rows(table).flat_map(Row::inputs)));
        let names: IndexSet<&str> = keys.map(|key| self.written_name(key)).collect();
        names.into_iter().collect()
    }

    /// The keys of the facts that `read` come down to, through tables and through computed facts, which are included.
    pub(super) fn keys_behind<'r>(
        &'r self,
        read: impl IntoIterator<Item = &'r str>,
    ) -> Vec<&'r str> {
        let mut reached: IndexSet<&str> = read.into_iter().collect();
        let mut next = 0;
        while let Some(&key) = reached.get_index(next) {
            next += 1;
            match self.fact(key) {
                Some(fact) => {
                    reached.extend(fact.formula().into_iter().flat_map(Expression::variables));
                }
                None => reached.extend(self.rows(key).flat_map(Row::inputs)),
            }
        }
        reached
            .into_iter()
            .filter(|key| self.facts.contains_key(*key))
            .collect()
    }

    /// Whether a row that reads the fact `key` does not match when the fact is absent.
    pub(super) fn is_optional(&self, key: &str) -> bool {
        self.fact(key)
            .is_some_and(|fact| fact.source != FactSource::Caller)
            && names::owner(key).is_some_and(|table| TABLE_TRAITS.has_optional_inputs(table))
    }

    /// The facts of a question to `table`, each a name and a value as a person typed it.
    pub(super) fn typed_facts(&self, table: &str, typed: &[(&str, &str)]) -> Result<Facts> {
        let mut facts = Facts::new();
        for (name, value) in typed {
            facts.set_typed_for(self, table, name, value)?;
        }
        Ok(facts)
    }

    /// The values that the fact `name` lists in a question to `table`.
    pub(crate) fn listed_for(&self, table: &str, name: &str) -> &[String] {
        self.keys_for(self.current_name(table), self.current_name(name))
            .first()
            .map_or(&[], |key| self.listed(key))
    }

    /// `Err` holds what is wrong with giving `name` these values, and what to do.
    pub(super) fn admits(&self, name: &str, values: &[Scalar]) -> Result<(), (String, String)> {
        let of_table;
        let of = match self.facts.get(name) {
            Some(fact) => &fact.of,
            None => {
                of_table = self.type_of(name).ok_or_else(|| {
                    let help = words::suggest(name, self.names());
                    (format!("there is no fact `{name}`"), help)
                })?;
                &of_table
            }
        };
        of.admits(name, values)
    }
}
