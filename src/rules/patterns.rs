//! The phrases, globs and regexes of a condition.

use std::ops::Range;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

use super::condition::Mistake;
use crate::fs::{Glob, Limits};
use crate::text::words;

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
    /// A set says only whether it matches, so these are compiled to say where.
    locators: OnceLock<Vec<Regex>>,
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
    pub fn new(syntax: Syntax, written: Vec<String>) -> Self {
        Self {
            syntax,
            written,
            compiled: OnceLock::new(),
            locators: OnceLock::new(),
        }
    }

    /// Each part of `text` that one of the patterns matches.
    pub fn locate(&self, text: &str) -> Vec<Range<usize>> {
        if self.find(text).is_none() {
            return Vec::new();
        }
        if self.syntax == Syntax::Glob {
            return std::iter::once(0..text.len()).collect();
        }
        let locators = self.locators.get_or_init(|| {
            self.written
                .iter()
                .filter_map(|pattern| self.locator(pattern))
                .collect()
        });
        let spans = locators
            .iter()
            .flat_map(|regex| regex.find_iter(text))
            .map(|found| found.range());
        spans
            .filter(|span| self.syntax == Syntax::Regex || words::is_whole_words(text, span))
            .collect()
    }

    fn locator(&self, pattern: &str) -> Option<Regex> {
        if self.syntax == Syntax::Regex {
            return RegexBuilder::new(pattern).crlf(true).build().ok();
        }
        let words: Vec<String> = pattern.split_whitespace().map(regex::escape).collect();
        RegexBuilder::new(&words.join(r"\s+"))
            .case_insensitive(true)
            .build()
            .ok()
    }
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
            Syntax::Regex => RegexSetBuilder::new(&self.written)
                .crlf(true)
                .build()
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
    pub fn find(&self, text: &str) -> Option<&str> {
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
