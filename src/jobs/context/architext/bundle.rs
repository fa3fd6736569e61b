//! The listed documents' contents, with a large one cut down to what bears on the card.

use serde_json::{Map, Value};

use super::facts::RelevantFact;
use super::roadmap::{any_text, mentions};
use super::situation::Situation;
use crate::diagnostics::Result;
use crate::fs::Limits;
use crate::jobs::context::pack::Tier;
use crate::jobs::context::read_list::ReadList;
use crate::project::{BUNDLE, Bundle, Piece, bundle};
use crate::rules::Rules;
use crate::syntax::{Outline, data_file, markdown, tree};
use crate::text::words;

/// The keys by which a JSON entry is named, in order of preference.
const NAMING_KEYS: [&str; 6] = ["id", "code", "name", "term", "path", "module"];

/// What makes an entry or a section relevant.
struct Topic {
    ids: Vec<String>,
    /// Case-folded, as `words::has_phrase` needs.
    phrases: Vec<String>,
    message: String,
}

pub fn build(
    rules: &Rules,
    situation: &Situation<'_>,
    list: &ReadList,
    facts: &[RelevantFact],
    budget: Option<usize>,
) -> Result<Bundle> {
    let settings = BUNDLE.read(rules)?;
    let layout = situation.layout;
    let topic = Topic::of(situation);
    let mut pieces = Vec::new();
    for (tier, name) in [(Tier::Must, "must"), (Tier::Optional, "optional")] {
        for path in list.paths(tier) {
            let text = layout
                .read(&path)
                .unwrap_or_else(|error| format!("(not included: {error})"));
            // A task's own documents, a ref and a guide are relevant as a whole.
            let is_shared = layout.is_global(&path) || path == situation.refs.path;
            let is_cut = is_shared && text.len() > settings.large_file_bytes && !topic.is_empty();
            let topic = is_cut.then_some(&topic);
            let limits = &layout.root.limits;
            let RelevantText { parts, body } = if path.ends_with(".json") {
                of_json(text, topic, limits)
            } else {
                let of_file = facts.iter().filter(|fact| fact.source == path);
                let cited: Vec<_> = of_file.filter_map(|fact| fact.section.as_deref()).collect();
                let sections = topic.and_then(|topic| topic.sections(&text, &cited, limits));
                let is_prose = markdown::has_extension(&path) || path.ends_with(".txt");
                sections.unwrap_or_else(|| {
                    RelevantText::whole(bundle::presented(&path, &text, is_prose))
                })
            };
            let (tier, droppable) = (name.to_owned(), tier != Tier::Must);
            pieces.push(Piece {
                access: layout.access(&path),
                path,
                tier,
                droppable,
                parts,
                body,
                ..Piece::default()
            });
        }
    }
    Ok(Bundle::new(
        layout.root,
        &layout.doc_dir,
        pieces,
        budget,
        settings,
    ))
}

/// What is taken of a file.
struct RelevantText {
    /// The names of its sections or entries. Empty when all of it is taken.
    parts: Vec<String>,
    body: String,
}

impl RelevantText {
    fn whole(body: String) -> Self {
        Self {
            parts: Vec::new(),
            body,
        }
    }
}

fn of_json(text: String, topic: Option<&Topic>, limits: &Limits) -> RelevantText {
    let entries = topic.and_then(|topic| {
        topic.entries(&data_file::parse_json(&text, 0..text.len(), limits).ok()?)
    });
    let RelevantText { parts, body } = entries.unwrap_or(RelevantText::whole(text));
    RelevantText {
        parts,
        body: markdown::fenced(".json", &body),
    }
}

impl Topic {
    fn of(situation: &Situation<'_>) -> Self {
        let Situation { card, lessons, .. } = situation;
        let mut ids = Vec::new();
        let mut phrases = vec![&*card.feature_area];
        let mut message = card.message.clone();
        if let Some(task) = situation.task() {
            ids.extend([&task.id].into_iter().chain(&task.deps).cloned());
            phrases.extend(task.tag.iter().map(String::as_str));
            message = format!("{message} {}", task.title);
        }
        phrases.extend(situation.placement().modules);
        phrases.extend(
            lessons
                .content
                .matching(&card.message)
                .iter()
                .map(|(lesson, _)| &*lesson.id),
        );
        let phrases = phrases
            .into_iter()
            .map(words::folded)
            .filter(|phrase| !phrase.is_empty());
        Self {
            ids,
            phrases: phrases.collect(),
            message: words::folded(&message),
        }
    }

    fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.phrases.is_empty()
    }

    fn covers(&self, text: &str) -> bool {
        let folded = words::folded(text);
        self.ids.iter().any(|id| mentions(text, id))
            || self
                .phrases
                .iter()
                .any(|phrase| words::has_phrase(&folded, phrase))
    }

    /// The relevant entries of each list, named. `None` for a document that is not made of lists.
    fn entries(&self, value: &Value) -> Option<RelevantText> {
        let mut parts = Vec::new();
        let fields = value
            .as_object()
            .filter(|fields| fields.values().any(Value::is_array))?;
        let kept = self.filter(fields, &mut parts);
        if parts.is_empty() {
            parts.push("no entry bears on this".to_owned());
        }
        Some(RelevantText {
            parts,
            body: serde_json::to_string_pretty(&kept).ok()?,
        })
    }

    /// `fields` with only the relevant entries in each list, whose names are added to `parts`.
    fn filter(&self, fields: &Map<String, Value>, parts: &mut Vec<String>) -> Map<String, Value> {
        let mut kept = Map::new();
        for (key, value) in fields.iter().filter(|(key, _)| !key.starts_with('_')) {
            let value = match value.as_array() {
                Some(list) => list
                    .iter()
                    .filter_map(|entry| self.keep(key, entry, parts))
                    .collect(),
                None => value.clone(),
            };
            kept.insert(key.clone(), value);
        }
        kept
    }

    fn keep(&self, list: &str, entry: &Value, parts: &mut Vec<String>) -> Option<Value> {
        // A phase holds tasks, and is kept only if one of its tasks is.
        if let Some(phase) = entry.as_object().filter(|_| entry["tasks"].is_array()) {
            let before = parts.len();
            let kept = self.filter(phase, parts);
            return (parts.len() > before).then(|| kept.into());
        }
        let name = NAMING_KEYS
            .iter()
            .find_map(|key| entry.get(key))
            .map(tree::plain)
            .unwrap_or_default();
        let is_relevant = match self.ids.first() {
            // A task is relevant for its place in the chain; half the roadmap may share its tag.
            Some(task_id) if list == "tasks" => {
                self.ids.contains(&name) || any_text(&entry["deps"], &|id| id == task_id)
            }
            _ => {
                any_text(entry, &|text| self.covers(text))
                    || words::has_phrase(&self.message, &words::folded(&name))
            }
        };
        is_relevant.then(|| {
            parts.push(format!("{list}[{name}]"));
            entry.clone()
        })
    }

    /// The sections that speak of the topic or that a fact came from. `None` if there are none.
    fn sections(&self, text: &str, cited: &[&str], limits: &Limits) -> Option<RelevantText> {
        markdown::check_size(text, limits).ok()?;
        let outline = Outline::of(text);
        let relevant = outline.main_sections().into_iter().filter(|(_, span)| {
            self.covers(&text[span.clone()]) || has_cited_heading(&outline, span, cited)
        });
        let (parts, body): (Vec<String>, String) = relevant
            .map(|(heading, span)| (heading.text.clone(), &text[span]))
            .unzip();
        (!parts.is_empty()).then_some(RelevantText { parts, body })
    }
}

fn has_cited_heading(outline: &Outline, span: &std::ops::Range<usize>, cited: &[&str]) -> bool {
    outline
        .headings
        .iter()
        .any(|heading| span.contains(&heading.span.start) && cited.contains(&heading.text.as_str()))
}
