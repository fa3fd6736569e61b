//! What an author has said, from options, a file, a document or the interview.

use serde::Deserialize;

use super::document::Quotation;
use super::tables::{ACTION, ACTIONS, EXAMPLES, GRADING, IMPLIED, Implied, Replies, SUB_PATTERNS};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Root, Source};
use crate::rules::{Facts, Rules};
use crate::syntax::{DataFile, Part, lenient, tree};
use crate::text::words;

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
    pub evidence: Vec<Quotation>,
}

impl Answers {
    /// The one name for `key`, which may be a fact, a table, or an option of the command.
    pub(super) fn key<'r>(rules: &'r Rules, key: &str) -> Result<&'r str> {
        let options = [
            (ACTIONS.name, ACTION.name),
            (SUB_PATTERNS.name, SUB_PATTERN),
            (SUB_PATTERN, SUB_PATTERN),
            (WITHOUT, WITHOUT),
            ("grading", GRADING.name),
        ];
        let option = options
            .into_iter()
            .find(|(name, _)| lenient::same_name(name, key));
        option.map_or_else(|| rules.known_name(key), |(_, name)| Ok(name))
    }

    pub fn has(&self, key: &str) -> bool {
        self.given.iter().any(|given| given == key)
    }

    /// Actions, examples and sub-patterns accumulate; any other answer replaces an earlier one.
    pub fn set(&mut self, rules: &Rules, key: &str, typed: &str) -> Result<()> {
        let key = Self::key(rules, key)?;
        let items = lenient::list(typed).map(str::to_owned);
        match key {
            _ if key == ACTION.name => {
                for item in items {
                    self.add_action(rules, &item)?;
                }
            }
            _ if key == EXAMPLES.name => self.examples.extend(
                typed
                    .lines()
                    .map(str::trim)
                    .filter(|line| !line.is_empty())
                    .map(str::to_owned),
            ),
            SUB_PATTERN => self.with.extend(items),
            WITHOUT => self.without.extend(items),
            _ => self.facts.set_typed(rules, key, typed)?,
        }
        self.given.push(key.to_owned());
        Ok(())
    }

    fn add_action(&mut self, rules: &Rules, typed: &str) -> Result<()> {
        let action = ACTION.parse(rules, typed)?;
        if !self.actions.contains(&action) {
            self.actions.push(action);
        }
        Ok(())
    }

    /// Takes the place of every earlier choice of sub-patterns.
    pub fn choose_sub_patterns(&mut self, chosen: Vec<String>, offered: &[String]) {
        self.with.retain(|name| !offered.contains(name));
        self.without = offered
            .iter()
            .filter(|name| !chosen.contains(name))
            .cloned()
            .collect();
        self.with.extend(chosen);
    }

    /// Adds a value from a file, unless its key was answered before. Returns whether it did.
    pub(super) fn fill(&mut self, rules: &Rules, document: &DataFile, key: &str) -> Result<bool> {
        let name =
            Self::key(rules, key).map_err(|error| placed(error, document, key, Part::Key))?;
        let value = &document.value[key];
        if self.has(name) || value.is_null() {
            return Ok(false);
        }
        let items = tree::items(value);
        let takes_one = rules.fact(name).is_some_and(|fact| !fact.is_many())
            && ![ACTION.name, EXAMPLES.name].contains(&name);
        if takes_one && items.len() > 1 {
            let help = format!(
                "keep one of {}",
                words::quoted(items.iter().map(tree::plain))
            );
            return Err(placed(
                Error::request(format!("`{key}` takes one value"), help),
                document,
                key,
                Part::Value,
            ));
        }
        for item in items {
            self.set(rules, name, &tree::plain(item))
                .map_err(|error| placed(error, document, key, Part::Value))?;
        }
        Ok(true)
    }

    pub fn read(&mut self, rules: &Rules, root: &Root, source: &Source) -> Result<()> {
        let document = DataFile::read(root, source)?;
        for key in document.entries()?.keys() {
            self.fill(rules, &document, key)?;
        }
        Ok(())
    }

    /// The answers as facts, with those that `[collect.implied_answers]` adds.
    pub(super) fn replies(&self, rules: &Rules) -> Result<Replies> {
        let mut facts = self.facts.clone();
        let stated = self.with_facts(rules, &facts);
        for (_, Implied { fact, value }) in IMPLIED.ask(rules, &stated)?.collected()? {
            if !facts.has(&fact) {
                facts.set_typed(rules, &fact, &value)?;
            }
        }
        Ok(self.with_facts(rules, &facts))
    }

    fn with_facts(&self, rules: &Rules, facts: &Facts) -> Replies {
        Replies {
            actions: self.actions.clone(),
            answers_given: self.given.clone(),
            examples: self.examples.join("\n"),
            // Each value was checked against its fact's type when it was set.
            ..Replies::deserialize(facts.to_json(rules)).unwrap_or_default()
        }
    }
}

/// Turns an error in a request into a finding at `key` of the file that the request came from.
fn placed(error: Error, document: &DataFile, key: &str, part: Part) -> Error {
    let Error::Request { message, help } = error else {
        return error;
    };
    let finding = Finding::error(Code::Schema, &document.path, message).help(help);
    document.place(finding, &[key], part).into()
}
