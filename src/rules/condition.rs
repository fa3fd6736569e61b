//! The test in one cell of a `when`.

use std::fmt;
use std::sync::OnceLock;

use regex::RegexSet;
use serde_json::{Map, Value, json};

use super::facts::Scalar;
use super::number::Number;
use crate::fs::{Glob, Limits};
use crate::syntax::tree;
use crate::text::words;

const OPERATORS: [&str; 6] = ["not", "min", "max", "contains", "glob", "regex"];

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Is(Scalar),
    AnyOf(Vec<Test>),
    AllOf(Vec<Test>),
    Not(Box<Test>),
    Between {
        min: Option<Number>,
        max: Option<Number>,
    },
    Matches(Patterns),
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
        let mut tests = Vec::new();
        let min = bound(operators, "min")?;
        let max = bound(operators, "max")?;
        if min.is_some() || max.is_some() {
            tests.push(Self::Between { min, max });
        }
        for (name, operand) in operators {
            let syntax = match name.as_str() {
                "min" | "max" => continue,
                "not" => {
                    tests.push(Self::Not(Box::new(Self::parse(operand)?)));
                    continue;
                }
                "contains" => Syntax::Contains,
                "glob" => Syntax::Glob,
                "regex" => Syntax::Regex,
                _ => {
                    return Err(Mistake::new(
                        name,
                        format!("`{name}` is not a kind of condition"),
                        words::suggest(name, OPERATORS),
                    ));
                }
            };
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
            tests.push(Self::Matches(Patterns {
                syntax,
                written,
                compiled: OnceLock::new(),
            }));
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

    /// A single-valued fact is a list of one, so `not` means "no member does" for both.
    pub fn holds(&self, values: &[Scalar]) -> bool {
        match self {
            Self::Is(wanted) => values.iter().any(|value| value.is(wanted)),
            Self::AnyOf(tests) => tests.iter().any(|test| test.holds(values)),
            Self::AllOf(tests) => tests.iter().all(|test| test.holds(values)),
            Self::Not(test) => !test.holds(values),
            Self::Between { min, max } => values.iter().any(|value| {
                matches!(value, Scalar::Number(n) if min.is_none_or(|min| min <= *n) && max.is_none_or(|max| *n <= max))
            }),
            Self::Matches(patterns) => values
                .iter()
                .filter_map(Scalar::as_text)
                .any(|text| patterns.find(text).is_some()),
        }
    }

    /// The tests that are not made of others.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::AnyOf(tests) | Self::AllOf(tests) => {
                tests.iter().flat_map(Self::leaves).collect()
            }
            Self::Not(test) => test.leaves(),
            leaf => vec![leaf],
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
            Self::Between { min, max } => [("min", min), ("max", max)]
                .into_iter()
                .filter_map(|(name, bound)| Some((name, (*bound)?.to_json())))
                .collect(),
            Self::Matches(patterns) => json!({patterns.syntax.name(): patterns.written}),
        }
    }
}

fn bound(operators: &Map<String, Value>, name: &str) -> Result<Option<Number>, Mistake> {
    match operators.get(name).map(Number::from_json) {
        Some(None) => Err(Mistake::new(
            name,
            format!("`{name}` takes a number"),
            "write it without quotes",
        )),
        number => Ok(number.flatten()),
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
            Self::Between {
                min: Some(min),
                max: Some(max),
            } => write!(f, "is from {min} to {max}"),
            Self::Between { min: Some(min), .. } => write!(f, "is at least {min}"),
            Self::Between { max, .. } => {
                write!(f, "is at most {}", max.unwrap_or(f64::INFINITY.into()))
            }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Contains,
    Glob,
    Regex,
}

impl Syntax {
    pub fn name(self) -> &'static str {
        match self {
            Self::Contains => "contains",
            Self::Glob => "glob",
            Self::Regex => "regex",
        }
    }
}

/// Compiled on first use, since most runs use few of the rules' patterns.
#[derive(Clone, Debug)]
pub struct Patterns {
    pub syntax: Syntax,
    pub written: Vec<String>,
    compiled: OnceLock<Result<Compiled, String>>,
}

#[derive(Clone, Debug)]
enum Compiled {
    Phrases(Vec<String>),
    Globs(Vec<Glob>),
    Regexes(RegexSet),
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        (self.syntax, &self.written) == (other.syntax, &other.written)
    }
}

impl Patterns {
    /// A regex is only parsed here, because compiling one can take megabytes and its table may never be read.
    pub fn mistake(&self) -> Option<Mistake> {
        if self.syntax != Syntax::Regex {
            return self.compile_failure();
        }
        let error = self
            .written
            .iter()
            .find_map(|regex| regex_syntax::parse(regex).err())?;
        Some(self.refusal(&error.to_string()))
    }

    pub fn compile_failure(&self) -> Option<Mistake> {
        Some(self.refusal(self.compiled().as_ref().err()?))
    }

    fn refusal(&self, error: &str) -> Mistake {
        let (reason, help) = words::regex_mistake(error);
        let name = self.syntax.name();
        Mistake::new(name, format!("this {name} is not valid: {reason}"), help)
    }

    fn compiled(&self) -> &Result<Compiled, String> {
        self.compiled.get_or_init(|| match self.syntax {
            Syntax::Contains => Ok(Compiled::Phrases(
                self.written
                    .iter()
                    .map(|phrase| words::folded(phrase))
                    .collect(),
            )),
            Syntax::Regex => RegexSet::new(&self.written)
                .map(Compiled::Regexes)
                .map_err(|error| error.to_string()),
            Syntax::Glob => self
                .written
                .iter()
                .map(|glob| Glob::new(glob, &Limits::built_in()))
                .collect::<Result<_, _>>()
                .map(Compiled::Globs)
                .map_err(|error| error.to_string()),
        })
    }

    /// The first of the patterns that matches.
    fn find(&self, text: &str) -> Option<&str> {
        let index = match self.compiled().as_ref().ok()? {
            Compiled::Phrases(phrases) => {
                let text = words::folded(text);
                phrases
                    .iter()
                    .position(|phrase| words::has_phrase(&text, phrase))
            }
            Compiled::Globs(globs) => globs.iter().position(|glob| glob.is_match(text)),
            Compiled::Regexes(regexes) => regexes
                .is_match(text)
                .then(|| regexes.matches(text).iter().next())?,
        };
        self.written.get(index?).map(String::as_str)
    }
}
