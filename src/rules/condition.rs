//! The test in one cell of a `when`.

use std::fmt;
use std::ops::Range;

use serde_json::{Map, Value, json};

use super::facts::Scalar;
use super::interval::Interval;
use super::patterns::{Patterns, Syntax};
use crate::syntax::tree;
use crate::text::words;

const OPERATORS: [&str; 10] = [
    "not", "min", "max", "over", "under", "contains", "glob", "regex", "all", "count",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Is(Scalar),
    AnyOf(Vec<Test>),
    AllOf(Vec<Test>),
    Not(Box<Test>),
    Between(Interval),
    Matches(Patterns),
    /// There are members, and each passes.
    Every(Box<Test>),
    /// The number of members passes.
    Count(Box<Test>),
}

/// A mistake in a test: the word to underline, what is wrong, and what to do.
pub struct Mistake {
    pub word: String,
    pub message: String,
    pub help: String,
}

impl Mistake {
    pub fn new(word: impl ToString, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            word: word.to_string(),
            message: message.into(),
            help: help.into(),
        }
    }
}

impl Test {
    pub fn parse(written: &Value) -> Result<Self, Mistake> {
        match written {
            Value::Array(items) if items.is_empty() => Err(Mistake::new(
                "[",
                "an empty list matches nothing",
                "list a value, or remove the row",
            )),
            Value::Array(items) => items
                .iter()
                .map(Self::parse)
                .collect::<Result<_, _>>()
                .map(Self::AnyOf),
            Value::Object(operators) => Self::parse_operators(operators),
            scalar => Scalar::from_json(scalar).map(Self::Is).ok_or_else(|| {
                Mistake::new("", "this is not a finite number", "write a plain number")
            }),
        }
    }

    fn parse_operators(operators: &Map<String, Value>) -> Result<Self, Mistake> {
        let mut tests: Vec<Self> = Interval::parse(operators)?
            .map(Self::Between)
            .into_iter()
            .collect();
        for (name, operand) in operators
            .iter()
            .filter(|(name, _)| !Interval::is_operator(name))
        {
            let inner = || Self::parse(operand).map(Box::new);
            tests.push(match name.as_str() {
                "not" => Self::Not(inner()?),
                "all" => Self::Every(inner()?),
                "count" => Self::Count(inner()?),
                "contains" => Self::parse_patterns(Syntax::Contains, operand)?,
                "glob" => Self::parse_patterns(Syntax::Glob, operand)?,
                "regex" => Self::parse_patterns(Syntax::Regex, operand)?,
                _ => {
                    return Err(Mistake::new(
                        name,
                        format!("`{name}` is not a kind of condition"),
                        words::suggest(name, OPERATORS),
                    ));
                }
            });
        }
        match tests.len() {
            0 => Err(Mistake::new(
                "{",
                "this condition is empty",
                format!("use one of {}", words::quoted(OPERATORS)),
            )),
            1 => Ok(tests.remove(0)),
            _ => Ok(Self::AllOf(tests)),
        }
    }

    fn parse_patterns(syntax: Syntax, operand: &Value) -> Result<Self, Mistake> {
        let name = syntax.name();
        let written: Vec<String> = tree::texts(operand)
            .into_iter()
            .map(str::to_owned)
            .collect();
        if written.is_empty() || written.len() != operand.as_array().map_or(1, Vec::len) {
            return Err(Mistake::new(
                name,
                format!("`{name}` takes text, or a list of texts"),
                "put each in quotes",
            ));
        }
        Ok(Self::Matches(Patterns::new(syntax, written)))
    }

    /// A single-valued fact is a list of one, so `not` means "no member does" for both.
    pub fn holds(&self, values: &[Scalar]) -> bool {
        match self {
            Self::Is(wanted) => values.iter().any(|value| value.is(wanted)),
            Self::AnyOf(tests) => tests.iter().any(|test| test.holds(values)),
            Self::AllOf(tests) => tests.iter().all(|test| test.holds(values)),
            Self::Not(test) => !test.holds(values),
            Self::Between(interval) => values
                .iter()
                .filter_map(Scalar::as_number)
                .any(|number| interval.contains(number)),
            Self::Every(test) => {
                !values.is_empty() && values.chunks(1).all(|member| test.holds(member))
            }
            Self::Count(test) => test.holds(&[Scalar::Number(values.len().into())]),
            Self::Matches(patterns) => values
                .iter()
                .filter_map(Scalar::as_text)
                .any(|text| patterns.find(text).is_some()),
        }
    }

    /// The tests that are not made of others. A `count` is one, since its test is not of the fact's values.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::AnyOf(tests) | Self::AllOf(tests) => {
                tests.iter().flat_map(Self::leaves).collect()
            }
            Self::Not(test) | Self::Every(test) => test.leaves(),
            leaf => vec![leaf],
        }
    }

    /// Whether it has an `all` or a `count`, which need a many-valued fact.
    pub fn is_quantified(&self) -> bool {
        match self {
            Self::AnyOf(tests) | Self::AllOf(tests) => tests.iter().any(Self::is_quantified),
            Self::Not(test) => test.is_quantified(),
            other => matches!(other, Self::Every(_) | Self::Count(_)),
        }
    }

    /// The parts of `text` that the test asks for. What it only forbids has no place.
    pub fn locate(&self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::AnyOf(tests) | Self::AllOf(tests) => {
                tests.iter().flat_map(|test| test.locate(text)).collect()
            }
            Self::Every(test) => test.locate(text),
            Self::Matches(patterns) => patterns.locate(text),
            Self::Is(Scalar::Text(wanted)) if wanted.eq_ignore_ascii_case(text) => {
                std::iter::once(0..text.len()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn regexes(&self) -> Vec<&Patterns> {
        let regexes = self.leaves().into_iter().filter_map(|leaf| match leaf {
            Self::Matches(patterns) if patterns.syntax == Syntax::Regex => Some(patterns),
            _ => None,
        });
        regexes.collect()
    }

    pub fn has_pattern(&self) -> bool {
        self.leaves()
            .iter()
            .any(|leaf| matches!(leaf, Self::Matches(_)))
    }

    /// The only values that pass, when the test is a plain value or a list of them.
    pub fn choices(&self) -> Option<Vec<&Scalar>> {
        match self {
            Self::Is(value) => Some(vec![value]),
            Self::AnyOf(tests) => tests
                .iter()
                .map(Self::choices)
                .collect::<Option<Vec<_>>>()
                .map(|all| all.concat()),
            _ => None,
        }
    }

    /// The phrase or pattern that matches `text`, as evidence for a person.
    pub fn evidence(&self, text: &str) -> Option<&str> {
        match self {
            Self::Matches(patterns) => patterns.find(text),
            Self::AnyOf(tests) | Self::AllOf(tests) => {
                tests.iter().find_map(|test| test.evidence(text))
            }
            _ => None,
        }
    }

    /// The test as it would be written.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Is(value) => value.to_json(),
            Self::AnyOf(tests) => tests.iter().map(Self::to_json).collect(),
            Self::AllOf(tests) => tests
                .iter()
                .filter_map(|test| test.to_json().as_object().cloned())
                .flatten()
                .collect(),
            Self::Not(test) => json!({"not": test.to_json()}),
            Self::Between(interval) => interval.to_json(),
            Self::Every(test) => json!({"all": test.to_json()}),
            Self::Count(test) => json!({"count": test.to_json()}),
            Self::Matches(patterns) => json!({patterns.syntax.name(): patterns.written}),
        }
    }
}

/// Reads on from the fact's name: "`type` is api or cloud".
impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn joined<T: ToString>(items: impl IntoIterator<Item = T>, word: &str) -> String {
            items
                .into_iter()
                .map(|item| item.to_string())
                .collect::<Vec<_>>()
                .join(word)
        }
        if let Some(choices) = self.choices() {
            return write!(f, "is {}", joined(choices, " or "));
        }
        match self {
            Self::Is(value) => write!(f, "is {value}"),
            Self::AnyOf(tests) => f.write_str(&joined(tests, " or ")),
            Self::AllOf(tests) => f.write_str(&joined(tests, " and ")),
            Self::Not(test) => match test.choices() {
                Some(choices) => write!(f, "is not {}", joined(choices, " or ")),
                None => write!(f, "not ({test})"),
            },
            Self::Between(interval) => write!(f, "is {interval}"),
            Self::Every(test) => write!(f, "has members, and each {test}"),
            Self::Count(test) => write!(f, "has a count that {test}"),
            Self::Matches(Patterns {
                syntax, written, ..
            }) => {
                let verb = if *syntax == Syntax::Contains {
                    "contains"
                } else {
                    "matches"
                };
                write!(
                    f,
                    "{verb} {}",
                    joined(written.iter().map(|text| format!("\"{text}\"")), " or ")
                )
            }
        }
    }
}
