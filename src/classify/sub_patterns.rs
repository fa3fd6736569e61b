//! Which of its archetype's sub-patterns a skill has.

use indexmap::IndexMap;

use super::Answers;
use super::tables::{ARCHETYPE, CANDIDATES, DEFAULTS, Replies};

use crate::error::{Error, Result};
use crate::parse::lenient;
use crate::prose::words;
use crate::rules::Rules;

/// Each with its definition.
pub struct Candidates(pub IndexMap<String, String>);

impl Candidates {
    pub fn of(rules: &Rules, facts: &Replies) -> Result<Self> {
        let rows = CANDIDATES.ask(rules, facts)?.collected()?.into_iter();
        Ok(Self(
            rows.map(|(row, definition)| (row.id().to_owned(), definition))
                .collect(),
        ))
    }

    /// The defaults and the `implied`, with those asked for and without those declined.
    pub fn chosen(
        &self,
        rules: &Rules,
        facts: &Replies,
        answers: &Answers,
        implied: &[String],
    ) -> Result<Vec<String>> {
        let mut named = answers.with.iter().chain(&answers.without);
        if let Some(stranger) = named.find(|name| !is_among(self.0.keys(), name)) {
            return Err(self.refusal(rules, ARCHETYPE.ask(rules, facts)?.row()?.label(), stranger));
        }
        let defaults = DEFAULTS.ask(rules, facts)?.rows()?;
        let is_wanted = |name: &&String| {
            let is_default = defaults.iter().any(|row| row.label() == *name);
            (is_default || is_among(implied.iter().chain(&answers.with), name))
                && !is_among(&answers.without, name)
        };
        Ok(self.0.keys().filter(is_wanted).cloned().collect())
    }

    fn refusal(&self, rules: &Rules, archetype: &str, stranger: &str) -> Error {
        let message = format!("`{stranger}` is not a sub-pattern of {archetype}");
        let row = CANDIDATES.rows(rules).find(|row| row.id() == stranger);
        match row
            .map(|row| row.named_values(ARCHETYPE.name))
            .filter(|owners| !owners.is_empty())
        {
            Some(owners) => Error::request(
                format!("{message}; it belongs to {}", owners.join(" and ")),
                format!("{archetype} has {}", words::quoted(self.0.keys())),
            ),
            None => Error::request(
                message,
                words::suggest(stranger, self.0.keys().map(String::as_str)),
            ),
        }
    }
}

fn is_among<'a>(names: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    names
        .into_iter()
        .any(|listed| lenient::same_name(listed, name))
}
