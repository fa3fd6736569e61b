//! Which of its archetype's sub-patterns a skill has.

use indexmap::IndexMap;

use super::answers::Answers;
use super::tables::{ARCHETYPE, CANDIDATES, DEFAULTS, Replies};
use crate::diagnostics::{Error, Result};
use crate::rules::Rules;
use crate::syntax::lenient;
use crate::text::words;

/// The sub-patterns that an archetype offers, each with its definition.
pub struct Candidates(pub IndexMap<String, String>);

impl Candidates {
    pub fn of(rules: &Rules, facts: &Replies) -> Result<Self> {
        let rows = CANDIDATES.ask(rules, facts)?.collected()?.into_iter();
        Ok(Self(
            rows.map(|(row, definition)| (row.id().to_owned(), definition))
                .collect(),
        ))
    }

    /// The default, `implied` and requested sub-patterns, except any that the author declined.
    pub fn chosen(
        &self,
        rules: &Rules,
        facts: &Replies,
        answers: &Answers,
        implied: &[String],
    ) -> Result<Vec<String>> {
        let mut named = answers.with.iter().chain(&answers.without);
        if let Some(unknown) = named.find(|name| !is_among(self.0.keys(), name)) {
            return Err(self.refusal(rules, ARCHETYPE.ask(rules, facts)?.row()?.label(), unknown));
        }
        let defaults = DEFAULTS.ask(rules, facts)?.rows()?;
        let mut chosen = Vec::new();
        for name in self.0.keys() {
            let is_default = defaults.iter().any(|row| row.label() == name);
            let is_requested = is_among(implied.iter().chain(&answers.with), name);
            if (is_default || is_requested) && !is_among(&answers.without, name) {
                chosen.push(name.clone());
            }
        }
        Ok(chosen)
    }

    fn refusal(&self, rules: &Rules, archetype: &str, unknown: &str) -> Error {
        let message = format!("`{unknown}` is not a sub-pattern of {archetype}");
        let row = CANDIDATES.rows(rules).find(|row| row.id() == unknown);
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
                words::suggest(unknown, self.0.keys().map(String::as_str)),
            ),
        }
    }
}

fn is_among<'a>(names: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    names
        .into_iter()
        .any(|listed| lenient::same_name(listed, name))
}
