//! The `{placeholders}` in the wording of gaps and of the next action.

use super::roadmap::RoadmapTask;
use super::situation::Situation;
use crate::fs::paths;
use crate::text::{placeholders, words};

/// The placeholders that such wording may use, besides the names of documents.
pub const PLACEHOLDERS: [&str; 16] = [
    "layouts",
    "intent",
    "protocol",
    "task_id",
    "task",
    "doc_dir",
    "status",
    "open_dependencies",
    "live_dependents",
    "refs_indexed",
    "refs_unindexed",
    "ambiguities",
    "nearest_intent",
    "nearest_task",
    "nearest_ref",
    "gap",
];

impl Situation<'_> {
    /// `gap` is the first gap's message, once the gaps are known.
    pub fn fill(&self, text: &str, gap: Option<&str>) -> String {
        placeholders::fill(text, |name| {
            self.layout
                .path_of(name)
                .map(str::to_owned)
                .or_else(|| self.placeholder(name, gap))
        })
    }

    fn placeholder(&self, name: &str, gap: Option<&str>) -> Option<String> {
        let id = self.task_id().unwrap_or_default();
        Some(match name {
            "gap" => gap?.to_owned(),
            "intent" => self.card.intent.clone(),
            "protocol" => self.intent.replace('.', "/"),
            "task_id" => id.to_owned(),
            "task" => self.task_dir.clone().unwrap_or_else(|| {
                paths::join(&self.layout.settings.tasks_dir, &format!("{id}_*"))
            }),
            "layouts" => self.looked_for.to_owned(),
            "doc_dir" => self.layout.doc_dir.clone(),
            "status" => self.task().map(RoadmapTask::status)?,
            "open_dependencies" => words::listed(self.open_dependencies()),
            "live_dependents" => words::listed(self.live_dependents()),
            "refs_indexed" => words::quoted(self.named_refs(true)),
            "refs_unindexed" => words::quoted(self.named_refs(false)),
            "ambiguities" => self.card.ambiguities.join("; "),
            "nearest_intent" => self.unknown_intent.clone()?,
            "nearest_task" => words::suggest(
                id,
                self.roadmap.content.tasks().map(|task| task.id.as_str()),
            ),
            "nearest_ref" => words::suggest(
                self.named_refs(false).first()?,
                self.refs.content.refs.iter().map(|entry| entry.id.as_str()),
            ),
            _ => return None,
        })
    }
}
