//! Reading the JSON documents that facts come from.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::layout::DocumentLayout;
use super::seeds;
use crate::diagnostics::{Code, Finding};
use crate::syntax::{DataFile, Part, Schema};
use crate::text::words;

/// A document that may be absent, only a seed, or broken. In each of those cases it is empty.
pub struct Loaded<T> {
    pub path: String,
    pub content: T,
    pub present: bool,
    pub problem: Option<Finding>,
}

impl<T: DeserializeOwned + Default> Loaded<T> {
    /// `name` is the document's name in the layout.
    pub fn read(layout: &DocumentLayout<'_>, name: &str, schema: &str) -> Self {
        let path = layout.file(name);
        let (content, problem) = match Self::content(layout, path, schema) {
            Ok(content) => (content, None),
            Err(problem) => (None, Some(problem)),
        };
        Self {
            path: path.to_owned(),
            present: content.is_some(),
            content: content.unwrap_or_default(),
            problem,
        }
    }

    fn content(
        layout: &DocumentLayout<'_>,
        path: &str,
        schema: &str,
    ) -> Result<Option<T>, Finding> {
        let document = layout.json(path)?;
        let Some(document) =
            document.filter(|document| !seeds::is_empty_seed(layout, &document.value))
        else {
            return Ok(None);
        };
        let schema = Schema::built_in(schema);
        let document = document.conformed(&schema)?;
        match misspelt_list(&document, &schema) {
            Some(finding) => Err(finding),
            None => document.typed(&schema).map(Some),
        }
    }
}

/// Every list is optional, so a document whose list has a misspelt key would pass for empty.
fn misspelt_list(document: &DataFile, schema: &Schema) -> Option<Finding> {
    let fields = document.value.as_object()?;
    let lists = fields
        .iter()
        .filter(|(_, value)| value.as_array().is_some_and(|list| !list.is_empty()));
    let keys: Vec<&str> = lists.map(|(key, _)| key.as_str()).collect();
    if schema.built_in_keys().any(|known| keys.contains(&known)) {
        return None;
    }
    keys.into_iter().find_map(|key| {
        let absent = schema
            .built_in_keys()
            .filter(|known| !fields.contains_key(*known));
        let help = format!("did you mean `{}`?", words::within(1, key, absent)?);
        let finding = Finding::error(Code::Schema, &document.path, format!("unknown key `{key}`"));
        Some(document.place(finding.help(help), &[key], Part::Key))
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lessons {
    lessons: Vec<Lesson>,
    error_patterns: Vec<Lesson>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lesson {
    pub id: String,
    watch_for: Vec<String>,
    match_when: Vec<String>,
    pub cause: String,
    pub solution: String,
    pub lesson: String,
}

impl Lessons {
    /// Each lesson with its phrase that occurs in `message`.
    pub fn matching(&self, message: &str) -> Vec<(&Lesson, &str)> {
        let message = words::folded(message);
        let matched = self
            .lessons
            .iter()
            .chain(&self.error_patterns)
            .filter_map(|lesson| {
                let phrases = lesson.match_when.iter().chain(&lesson.watch_for);
                let phrase = phrases
                    .filter(|phrase| !phrase.trim().is_empty())
                    .find(|phrase| message.contains(&words::folded(phrase)))?;
                Some((lesson, phrase.as_str()))
            });
        matched.collect()
    }
}
