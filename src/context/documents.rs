//! Reading the JSON documents that facts come from.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::layout::{self, Layout};
use super::seeds;
use crate::base::findings::Finding;
use crate::base::words;

/// A document that may be absent, only a seed, or broken. In each of those cases it is empty.
pub struct Loaded<T> {
    pub path: String,
    pub content: T,
    pub present: bool,
    pub problem: Option<Finding>,
}

impl<T: DeserializeOwned + Default> Loaded<T> {
    /// `name` is the document's in the layout.
    pub fn read(layout: &Layout<'_>, name: &str, schema: &str) -> Self {
        let path = layout.file(name);
        let real = layout.json(path).map(|document| {
            document.filter(|document| !seeds::is_empty_seed(layout, &document.value))
        });
        let (content, problem) = match real.and_then(|document| {
            document.map(|document| layout::typed(document, schema)).transpose()
        }) {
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
        let matched = self.lessons.iter().chain(&self.error_patterns).filter_map(|lesson| {
            let phrases = lesson.match_when.iter().chain(&lesson.watch_for);
            let phrase = phrases
                .filter(|phrase| !phrase.trim().is_empty())
                .find(|phrase| message.contains(&words::folded(phrase)))?;
            Some((lesson, phrase.as_str()))
        });
        matched.collect()
    }
}
