//! What an author has said, from options, a file, a document or the interview.

use serde::Deserialize;

use super::GRADING;
use super::document::Evidence;
use crate::base::document::{Document, Part};
use crate::base::findings::Finding;
use crate::base::root::{Root, Source};
use crate::base::{lenient, tree, words};
use crate::error::{Error, Result};
use crate::rules::{Facts, Rules};

pub const ACTION: &str = "action";
pub const EXAMPLES: &str = "examples";
pub const SUB_PATTERN: &str = "sub_pattern";
pub const WITHOUT: &str = "without";

#[derive(Clone, Default)]
pub struct Answers {
    facts: Facts,
    /// The key of everything that was answered.
    given: Vec<String>,
    pub(super) actions: Vec<String>,
    pub(super) with: Vec<String>,
    pub(super) without: Vec<String>,
    pub examples: Vec<String>,
    pub evidence: Vec<Evidence>,
}

/// An answer that a row takes from other answers, or from a document's words.
#[derive(Deserialize)]
pub(super) struct Implied {
    pub fact: String,
    pub value: String,
}

impl Answers {
    /// The one name for `key`, which may be a fact, a table, or an option of the command.
    pub(super) fn key<'r>(rules: &'r Rules, key: &str) -> Result<&'r str> {
        let options = [
            ("actions", ACTION),
            ("sub_patterns", SUB_PATTERN),
            (SUB_PATTERN, SUB_PATTERN),
            (WITHOUT, WITHOUT),
            ("grading", GRADING),
        ];
        let option = options.into_iter().find(|(name, _)| lenient::same_name(name, key));
        option.map_or_else(|| rules.known_name(key), |(_, name)| Ok(name))
    }

    pub fn has(&self, key: &str) -> bool {
        self.given.iter().any(|given| given == key)
    }

    /// Actions, examples and sub-patterns gather; any other answer replaces an earlier one.
    pub fn set(&mut self, rules: &Rules, key: &str, typed: &str) -> Result<()> {
        let key = Self::key(rules, key)?;
        let items = lenient::list(typed).map(str::to_owned);
        match key {
            ACTION => {
                for item in items {
                    self.add_action(rules, &item)?;
                }
            }
            EXAMPLES => self.examples.extend(
                typed.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned),
            ),
            SUB_PATTERN => self.with.extend(items),
            WITHOUT => self.without.extend(items),
            _ => self.facts.set_typed(rules, key, typed)?,
        }
        self.given.push(key.to_owned());
        Ok(())
    }

    fn add_action(&mut self, rules: &Rules, typed: &str) -> Result<()> {
        let mut checked = Facts::new();
        checked.set_typed(rules, ACTION, typed)?;
        let action = checked.text(ACTION).unwrap_or(typed).to_owned();
        if !self.actions.contains(&action) {
            self.actions.push(action);
        }
        Ok(())
    }

    /// Takes the place of every earlier choice of sub-patterns.
    pub fn choose_sub_patterns(&mut self, chosen: Vec<String>, offered: &[String]) {
        self.with.retain(|name| !offered.contains(name));
        self.without = offered.iter().filter(|name| !chosen.contains(name)).cloned().collect();
        self.with.extend(chosen);
    }

    /// Adds a value from a file, unless its key was answered before. Returns whether it did.
    pub(super) fn fill(&mut self, rules: &Rules, document: &Document, key: &str) -> Result<bool> {
        let placed = |error: Error, part| match error {
            Error::Request { message, help } => document
                .place(Finding::error("schema", &document.path, message).help(help), &[key], part)
                .into(),
            other => other,
        };
        let name = Self::key(rules, key).map_err(|error| placed(error, Part::Key))?;
        let value = &document.value[key];
        if self.has(name) || value.is_null() {
            return Ok(false);
        }
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let takes_one = rules.fact(name).is_some_and(|fact| !fact.is_many())
            && ![ACTION, EXAMPLES].contains(&name);
        if takes_one && items.len() > 1 {
            let help = format!("keep one of {}", words::quoted(items.iter().map(tree::plain)));
            return Err(placed(
                Error::request(format!("`{key}` takes one value"), help),
                Part::Value,
            ));
        }
        for item in items {
            self.set(rules, name, &tree::plain(item))
                .map_err(|error| placed(error, Part::Value))?;
        }
        Ok(true)
    }

    pub fn read(&mut self, rules: &Rules, root: &Root, source: &Source) -> Result<()> {
        let document = Document::read(root, source)?;
        for key in document.entries()?.keys() {
            self.fill(rules, &document, key)?;
        }
        Ok(())
    }

    /// The answers as facts, with those that `[collect.implied_answers]` adds.
    pub(super) fn facts(&self, rules: &Rules) -> Result<Facts> {
        let mut facts = (self.facts.clone())
            .with("actions", self.actions.as_slice())
            .with("answers_given", self.given.as_slice())
            .with(EXAMPLES, self.examples.join("\n"));
        for (_, Implied { fact, value }) in
            rules.evaluate(&facts.clone())?.collected("implied_answers")?
        {
            if !facts.has(&fact) {
                facts.set_typed(rules, &fact, &value)?;
            }
        }
        Ok(facts)
    }
}
