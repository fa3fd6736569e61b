//! The project as it bears on one card, and that as facts for the rules.

use std::collections::HashMap;

use super::Card;
use super::documents::{Lessons, Loaded};
use super::layout::{self, LESSONS, Layout, MAP, REFS_INDEX, ROADMAP};
use super::map::{Map, Placement};
use super::pack::Gap;
use super::reads::{ReadList, Tier};
use super::refs::Index;
use super::roadmap::{Roadmap, Task};
use super::seeds;
use crate::base::{paths, words};
use crate::error::Result;
use crate::rules::{Facts, Rules};

/// Past this many, stale paths are counted and not listed.
const MOST_STALE: usize = 20;

pub struct Situation<'a> {
    pub layout: &'a Layout<'a>,
    pub card: &'a Card,
    /// The card's intent as the rules know it.
    pub intent: String,
    /// Advice for an intent that they do not.
    pub unknown_intent: Option<String>,
    pub roadmap: Loaded<Roadmap>,
    pub map: Loaded<Map>,
    pub lessons: Loaded<Lessons>,
    pub refs: Loaded<Index>,
    /// Each task's folder, by its id.
    pub task_dirs: HashMap<String, String>,
    pub task_dir: Option<String>,
    pub task_files: Vec<String>,
    pub vision_is_template: bool,
    stale_paths: Vec<String>,
}

impl<'a> Situation<'a> {
    pub fn gather(rules: &Rules, layout: &'a Layout<'a>, card: &'a Card) -> Result<Self> {
        let known = super::known_intents(rules)?;
        // `init.inherit` is an `init`, but `change` alone is none of the kinds of change.
        let intent = [card.intent.as_str(), card.intent.split('.').next().unwrap_or_default()]
            .into_iter()
            .find_map(|name| known.iter().find(|known| known.eq_ignore_ascii_case(name)));
        let kinds: Vec<&str> = known
            .iter()
            .copied()
            .filter(|known| known.split('.').next() == Some(&card.intent))
            .collect();
        let tasks_dir = &layout.settings.tasks_dir;
        let folders = layout.names(tasks_dir).into_iter().rev().map(|name| {
            (name.split('_').next().unwrap_or_default().to_owned(), paths::join(tasks_dir, &name))
        });
        let mut situation = Self {
            unknown_intent: intent.is_none().then(|| {
                if kinds.is_empty() {
                    words::suggest(&card.intent, known.iter().copied())
                } else {
                    format!("use one of {}", words::quoted(kinds))
                }
            }),
            intent: intent.map_or(card.intent.as_str(), |known| known).to_owned(),
            roadmap: Loaded::read(layout, ROADMAP, "roadmap"),
            map: Loaded::read(layout, MAP, "map"),
            lessons: Loaded::read(layout, LESSONS, "lessons"),
            refs: Loaded::read(layout, REFS_INDEX, "refs"),
            task_dirs: folders.collect(),
            task_dir: None,
            task_files: Vec::new(),
            vision_is_template: seeds::vision_is_template(layout),
            stale_paths: Vec::new(),
            layout,
            card,
        };
        let id = situation.task().map(|task| &task.id).or(card.task_id.as_ref());
        let prefix = |id: &String| paths::join(tasks_dir, &format!("{id}_"));
        let by_prefix = |id| {
            situation.task_dirs.values().filter(|folder| folder.starts_with(&prefix(id))).min()
        };
        situation.task_dir =
            id.and_then(|id| situation.task_dirs.get(id).or_else(|| by_prefix(id))).cloned();
        situation.task_files =
            situation.task_dir.iter().flat_map(|folder| layout.files(folder, usize::MAX)).collect();
        Ok(situation)
    }

    pub fn task(&self) -> Option<&Task> {
        self.roadmap.content.find(self.card.task_id.as_ref()?)
    }

    pub fn placement(&self) -> Placement<'_> {
        self.task()
            .map(|task| self.map.content.placement(self.layout, &task.id))
            .unwrap_or_default()
    }

    /// The documents that the card names, as opposed to its source files.
    pub fn briefs(&self) -> Vec<String> {
        let named = self
            .card
            .files
            .iter()
            .filter(|file| layout::has_extension(file, &self.layout.settings.brief_extensions));
        named.map(|file| self.layout.at_root_or_here(file)).collect()
    }

    pub fn open_dependencies(&self) -> Vec<String> {
        let all =
            self.task().map(|task| self.roadmap.content.dependencies(task)).unwrap_or_default();
        all.into_iter()
            .filter(|(_, status)| !self.layout.settings.done_statuses.contains(status))
            .map(|(id, status)| format!("{id} ({status})"))
            .collect()
    }

    pub fn live_dependents(&self) -> Vec<String> {
        let all =
            self.task().into_iter().flat_map(|task| self.roadmap.content.dependents(&task.id));
        all.filter(|task| self.layout.settings.live_statuses.contains(&task.status()))
            .map(|task| format!("{} ({})", task.id, task.status()))
            .collect()
    }

    pub fn named_refs(&self, indexed: bool) -> Vec<String> {
        self.card
            .refs
            .iter()
            .filter(|id| {
                self.refs.problem.is_none() && self.refs.content.find(id).is_some() == indexed
            })
            .cloned()
            .collect()
    }

    /// All that is known before any read list is.
    pub fn request_facts(&self) -> Facts {
        let lookup = match (&self.card.task_id, self.task(), &self.roadmap.problem) {
            (None, ..) => "not-named",
            (_, Some(_), _) => "found",
            (_, None, Some(_)) => "unreadable",
            (_, None, None) => "unknown",
        };
        let folder = self.task_dir.as_deref().unwrap_or_default();
        let spec = self.task_dir.as_ref().and_then(|folder| {
            self.layout.read(&paths::join(folder, &self.layout.settings.spec_file)).ok()
        });
        let marker = self.layout.settings.markers.stub.to_lowercase();
        let is_stub = |line: &str| {
            line.replace(['*', '"', '\''], "")
                .to_lowercase()
                .trim_start_matches(['>', ' ', '-'])
                .starts_with(&marker)
        };
        Facts::new()
            .with("intent", self.intent.as_str())
            .with("intent_known", self.unknown_intent.is_none())
            .with("features", self.layout.features.as_slice())
            .with("message", self.card.message.as_str())
            .with("confidence", self.card.confidence)
            .with("ambiguities", self.card.ambiguities.len())
            .with("briefs_named", self.briefs().len())
            .with("docs_exist", self.layout.root.path(&self.layout.doc_dir).is_dir())
            .with("vision_is_template", self.vision_is_template)
            .with("task_lookup", lookup)
            .with("task_status", self.task().map(Task::status))
            .with(
                "task_files",
                self.task_files
                    .iter()
                    .filter_map(|path| paths::below(path, folder))
                    .collect::<Vec<_>>(),
            )
            .with("task_is_mapped", !self.map.present || self.placement().mapped)
            .with("spec_is_stub", spec.is_some_and(|text| text.lines().any(is_stub)))
            .with("open_dependencies", self.open_dependencies().len())
            .with("live_dependents", self.live_dependents().len())
            .with("refs_named", self.card.refs.len())
            .with("refs_indexed", self.named_refs(true).len())
            .with("refs_unindexed", self.named_refs(false).len())
    }

    /// A document says something only to an intent that lists it.
    pub fn facts(&self, asked: Facts, list: &ReadList<'_>) -> Facts {
        let lessons = if list.has(&self.lessons.path) {
            self.lessons.content.matching(&self.card.message).len()
        } else {
            0
        };
        asked.with("lessons_matched", lessons).with("stale_paths", self.stale_paths.len())
    }

    /// Listed documents that are broken or stale. One that must be read and is broken blocks.
    pub fn problems(&mut self, list: &ReadList<'_>) -> Vec<Gap> {
        let broken =
            [&self.roadmap.problem, &self.map.problem, &self.lessons.problem, &self.refs.problem]
                .into_iter()
                .flatten();
        let mut gaps: Vec<Gap> = broken
            .filter(|problem| list.has(&problem.path))
            .map(|problem| {
                Gap::unreadable(problem, list.tier(&problem.path) != Some(Tier::Optional))
            })
            .collect();
        if list.has(&self.map.path) {
            self.stale_paths =
                self.map.content.stale_paths(self.layout).into_iter().map(str::to_owned).collect();
        }
        let stale = |message: String| Gap::note("map_stale", &self.map.path, message);
        gaps.extend(self.stale_paths.iter().take(MOST_STALE).map(|path| {
            stale(format!(
                "the map lists {}, which is not in the project",
                words::clipped(path, 200)
            ))
        }));
        gaps.extend(
            self.stale_paths
                .len()
                .checked_sub(MOST_STALE)
                .filter(|&more| more > 0)
                .map(|more| stale(format!("{more} more mapped paths are not in the project"))),
        );
        gaps
    }
}
