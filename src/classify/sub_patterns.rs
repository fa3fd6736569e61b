//! Which of its archetype's sub-patterns a skill has.

use indexmap::IndexMap;

use super::Answers;
use super::archetype::ARCHETYPE;
use crate::base::{lenient, words};
use crate::error::{Error, Result};
use crate::rules::{Evaluation, Rules};

pub const CANDIDATES: &str = "candidate_sub_patterns";
const DEFAULTS: &str = "default_sub_patterns";

/// Each with its definition.
pub struct Candidates(pub IndexMap<String, String>);

impl Candidates {
    pub fn of(evaluation: &Evaluation<'_, '_>) -> Result<Self> {
        let rows = evaluation.collected(CANDIDATES)?.into_iter();
        Ok(Self(rows.map(|(row, definition)| (row.id().to_owned(), definition)).collect()))
    }

    /// The defaults and the `implied`, with those asked for and without those declined.
    pub fn chosen(
        &self,
        rules: &Rules,
        evaluation: &Evaluation<'_, '_>,
        answers: &Answers,
        implied: &[String],
    ) -> Result<Vec<String>> {
        let mut named = answers.with.iter().chain(&answers.without);
        if let Some(stranger) = named.find(|name| !is_among(self.0.keys(), name)) {
            return Err(self.refusal(rules, evaluation.row(ARCHETYPE)?.label(), stranger));
        }
        let defaults = evaluation.rows(DEFAULTS)?;
        let is_wanted = |name: &&String| {
            let is_default = defaults.iter().any(|row| row.label() == *name);
            (is_default || is_among(implied.iter().chain(&answers.with), name))
                && !is_among(&answers.without, name)
        };
        Ok(self.0.keys().filter(is_wanted).cloned().collect())
    }

    fn refusal(&self, rules: &Rules, archetype: &str, stranger: &str) -> Error {
        let message = format!("`{stranger}` is not a sub-pattern of {archetype}");
        let row = rules.table(CANDIDATES).ok().and_then(|table| table.row(stranger));
        match row.map(|row| row.named_values(ARCHETYPE)).filter(|owners| !owners.is_empty()) {
            Some(owners) => Error::request(
                format!("{message}; it belongs to {}", owners.join(" and ")),
                format!("{archetype} has {}", words::quoted(self.0.keys())),
            ),
            None => {
                Error::request(message, words::suggest(stranger, self.0.keys().map(String::as_str)))
            }
        }
    }
}

fn is_among<'a>(names: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    names.into_iter().any(|listed| lenient::same_name(listed, name))
}
