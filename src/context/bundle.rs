//! The listed documents' contents, with a large one cut down to what bears on the card.

use serde_json::{Map, Value};

use super::facts::Fact;
use super::reads::{ReadList, Tier};
use super::roadmap::{any_text, mentions};
use super::situation::Situation;
use crate::base::bundle::{Bundle, Piece, Settings};
use crate::base::limits::Limits;
use crate::base::markdown::{self, Outline};
use crate::base::{document, frontmatter, tree, words};
use crate::error::Result;
use crate::rules::Rules;

/// The keys by which a JSON entry is named, in order of preference.
const NAMING_KEYS: [&str; 6] = ["id", "code", "name", "term", "path", "module"];

/// What makes an entry or a section relevant.
struct Topic {
    ids: Vec<String>,
    /// Folded.
    phrases: Vec<String>,
    message: String,
}

pub fn build(
    rules: &Rules,
    situation: &Situation<'_>,
    list: &ReadList<'_>,
    facts: &[Fact],
    budget: Option<usize>,
) -> Result<Bundle> {
    let settings: Settings = rules.settings("bundle")?;
    let (layout, topic) = (situation.layout, Topic::of(situation));
    let piece = |(tier, path): (Tier, String)| {
        let text = layout.read(&path).unwrap_or_else(|error| format!("(not included: {error})"));
        // A task's own documents, a ref and a guide are relevant as a whole.
        let is_shared = layout.is_global(&path) || path == situation.refs.path;
        let cut = is_shared && text.len() > settings.large_file_bytes && !topic.is_empty();
        let (parts, body) = if path.ends_with(".json") {
            let value = cut
                .then(|| document::parse_json(&text, 0..text.len(), &layout.root.limits).ok())
                .flatten();
            let (parts, json) =
                value.and_then(|value| topic.entries(&value)).unwrap_or((Vec::new(), text));
            (parts, format!("````json\n{}\n````", json.trim_end()))
        } else {
            let cited: Vec<&str> = facts
                .iter()
                .filter(|fact| fact.source == path)
                .filter_map(|fact| fact.section.as_deref())
                .collect();
            cut.then(|| topic.sections(&text, &cited, &layout.root.limits))
                .flatten()
                .unwrap_or_else(|| (Vec::new(), frontmatter::body(&text).to_owned()))
        };
        Piece {
            path,
            tier: if tier == Tier::Must { "must" } else { "optional" }.to_owned(),
            droppable: tier != Tier::Must,
            parts,
            body,
            ..Piece::default()
        }
    };
    let listed = [Tier::Must, Tier::Optional]
        .into_iter()
        .flat_map(|tier| list.paths(tier).into_iter().map(move |path| (tier, path)));
    Ok(Bundle::new(listed.map(piece).collect(), budget, settings))
}

impl Topic {
    fn of(situation: &Situation<'_>) -> Self {
        let task = situation.task();
        let modules = situation.placement().modules.into_iter().map(str::to_owned);
        let lessons = situation
            .lessons
            .content
            .matching(&situation.card.message)
            .into_iter()
            .map(|(lesson, _)| lesson.id.clone());
        let phrases = task
            .into_iter()
            .flat_map(|task| task.tag.clone())
            .chain(modules)
            .chain(lessons)
            .chain([situation.card.feature_area.clone()]);
        Self {
            ids: task
                .into_iter()
                .flat_map(|task| [&task.id].into_iter().chain(&task.deps))
                .cloned()
                .collect(),
            phrases: phrases
                .map(|phrase| words::folded(&phrase))
                .filter(|phrase| !phrase.is_empty())
                .collect(),
            message: words::folded(&format!(
                "{} {}",
                situation.card.message,
                task.map_or("", |task| &task.title)
            )),
        }
    }

    fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.phrases.is_empty()
    }

    fn covers(&self, text: &str) -> bool {
        let folded = words::folded(text);
        self.ids.iter().any(|id| mentions(text, id))
            || self.phrases.iter().any(|phrase| words::has_phrase(&folded, phrase))
    }

    /// The relevant entries of each list, named. `None` for a document that is not made of lists.
    fn entries(&self, value: &Value) -> Option<(Vec<String>, String)> {
        let mut parts = Vec::new();
        let fields = value.as_object().filter(|fields| fields.values().any(Value::is_array))?;
        let kept = self.filter(fields, &mut parts);
        if parts.is_empty() {
            parts.push("no entry bears on this".to_owned());
        }
        Some((parts, serde_json::to_string_pretty(&kept).ok()?))
    }

    fn filter(&self, fields: &Map<String, Value>, parts: &mut Vec<String>) -> Map<String, Value> {
        let mut kept = Map::new();
        for (key, value) in fields.iter().filter(|(key, _)| !key.starts_with('_')) {
            let mut entry = |entry: &Value| {
                // A phase holds tasks, and is kept for those alone.
                if let Some(group) = entry
                    .as_object()
                    .filter(|group| group.get("tasks").is_some_and(Value::is_array))
                {
                    let before = parts.len();
                    return Some(self.filter(group, parts).into()).filter(|_| parts.len() > before);
                }
                let name = NAMING_KEYS
                    .iter()
                    .find_map(|key| entry.get(key))
                    .map(tree::plain)
                    .unwrap_or_default();
                // A task is relevant for its place in the chain; half the roadmap may share its tag.
                let relevant = if key == "tasks" && !self.ids.is_empty() {
                    self.ids.contains(&name) || any_text(&entry["deps"], &|id| id == self.ids[0])
                } else {
                    any_text(entry, &|text| self.covers(text))
                        || words::has_phrase(&self.message, &words::folded(&name))
                };
                parts.extend(relevant.then(|| format!("{key}[{name}]")));
                relevant.then(|| entry.clone())
            };
            kept.insert(
                key.clone(),
                value.as_array().map_or_else(
                    || value.clone(),
                    |entries| entries.iter().filter_map(&mut entry).collect(),
                ),
            );
        }
        kept
    }

    /// The sections that speak of the topic or that a fact came from. `None` if there are none.
    fn sections(
        &self,
        text: &str,
        cited: &[&str],
        limits: &Limits,
    ) -> Option<(Vec<String>, String)> {
        markdown::affordable(text, limits).ok()?;
        let outline = Outline::of(text);
        let is_cited = |span: &std::ops::Range<usize>| {
            outline.headings.iter().any(|heading| {
                span.contains(&heading.span.start) && cited.contains(&heading.text.as_str())
            })
        };
        let relevant = outline
            .main_sections()
            .into_iter()
            .filter(|(_, span)| self.covers(&text[span.clone()]) || is_cited(span));
        let (parts, body): (Vec<String>, String) =
            relevant.map(|(heading, span)| (heading.text.clone(), &text[span])).unzip();
        (!parts.is_empty()).then_some((parts, body))
    }
}
