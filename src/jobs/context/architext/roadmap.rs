//! The roadmap's tasks, in either of its shapes.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Roadmap {
    tasks: Vec<RoadmapTask>,
    /// In the flat shape these may be only names.
    phases: Vec<RoadmapPhase>,
    pub nfr: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum RoadmapPhase {
    Named(#[expect(dead_code, reason = "a name is accepted, and says nothing of tasks")] String),
    Nested {
        #[serde(default)]
        tasks: Vec<RoadmapTask>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoadmapTask {
    pub id: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    status: String,
    #[serde(default)]
    pub deps: Vec<String>,
    #[serde(default)]
    pub tag: Vec<String>,
    #[serde(default)]
    pub screens: Vec<String>,
    pub slug: Option<String>,
    pub source_ref: Option<String>,
}

impl RoadmapTask {
    pub fn status(&self) -> String {
        if self.status.is_empty() {
            "without a status".to_owned()
        } else {
            self.status.trim().to_lowercase()
        }
    }
}

impl Roadmap {
    pub fn tasks(&self) -> impl Iterator<Item = &RoadmapTask> {
        let nested = self.phases.iter().flat_map(|phase| {
            if let RoadmapPhase::Nested { tasks } = phase {
                tasks.as_slice()
            } else {
                &[]
            }
        });
        self.tasks.iter().chain(nested)
    }

    pub fn find(&self, id: &str) -> Option<&RoadmapTask> {
        let exact = self.tasks().find(|task| task.id == id);
        exact.or_else(|| self.tasks().find(|task| task.id.eq_ignore_ascii_case(id)))
    }

    /// Each of the task's dependencies with its status.
    pub fn dependencies<'r>(&'r self, task: &'r RoadmapTask) -> Vec<(&'r str, String)> {
        let by_id: HashMap<&str, &RoadmapTask> =
            self.tasks().map(|task| (task.id.as_str(), task)).collect();
        task.deps
            .iter()
            .map(|id| {
                (
                    id.as_str(),
                    by_id
                        .get(id.as_str())
                        .map_or_else(|| "not in the roadmap".to_owned(), |task| task.status()),
                )
            })
            .collect()
    }

    pub fn dependents<'r>(&'r self, id: &'r str) -> impl Iterator<Item = &'r RoadmapTask> {
        self.tasks().filter(move |task| {
            task.id != id && task.deps.iter().any(|dependency| dependency == id)
        })
    }

    /// `ids` and all that depends on them, however indirectly.
    pub fn downstream<'r>(&'r self, mut pending: Vec<&'r str>) -> BTreeSet<&'r str> {
        let mut dependents: HashMap<&str, Vec<&str>> = HashMap::new();
        for task in self.tasks() {
            for id in &task.deps {
                dependents.entry(id).or_default().push(&task.id);
            }
        }
        let mut reached = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(dependents.get(id).into_iter().flatten());
            }
        }
        reached
    }
}

/// Whether `text` names the task `id`, and not one nested under it or with a longer number.
pub fn mentions(text: &str, id: &str) -> bool {
    text.match_indices(id).any(|(at, _)| {
        let after = &text[at + id.len()..];
        let goes_on = after.starts_with(|c: char| c.is_ascii_alphanumeric())
            || after
                .strip_prefix('-')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        !goes_on && !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
    })
}

/// Whether any text in `value` satisfies `test`.
pub fn any_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_text(item, test)),
        Value::Object(fields) => fields.values().any(|field| any_text(field, test)),
        _ => false,
    }
}
