//! The state of the project that bears on one card, and the facts that the rules get from it.

use indexmap::IndexSet;

use super::documents::{Lessons, Loaded};
use super::layout::{DocumentLayout, GapKind, LESSONS, MAP, REFS_INDEX, ROADMAP};
use super::map::{Map, MappedTask};
use super::refs::RefIndex;
use super::roadmap::{Roadmap, RoadmapTask};
use super::{layout, seeds};
use crate::fs::paths;
use crate::jobs::context::card::Card;
use crate::jobs::context::intent;
use crate::jobs::context::pack::{Gap, Tier};
use crate::jobs::context::read_list::ReadList;
use crate::jobs::context::tables::{GapFacts, RequestFacts, TaskLookup};
use crate::text::words;

/// Past this many, stale paths are counted and not listed.
const MOST_STALE: usize = 20;

pub struct Situation<'a> {
    pub layout: &'a DocumentLayout<'a>,
    pub card: &'a Card,
    /// The card's intent as the rules know it.
    pub intent: String,
    /// Advice, if the rules do not know the intent.
    pub unknown_intent: Option<String>,
    pub roadmap: Loaded<Roadmap>,
    pub map: Loaded<Map>,
    pub lessons: Loaded<Lessons>,
    pub refs: Loaded<RefIndex>,
    /// The names of all task folders, sorted.
    task_folders: Vec<String>,
    pub task_dir: Option<String>,
    pub task_files: Vec<String>,
    pub vision_is_template: bool,
    stale_paths: Vec<String>,
    /// The layouts that were looked for, in words.
    pub looked_for: &'a str,
}

impl<'a> Situation<'a> {
    pub fn gather(
        layout: &'a DocumentLayout<'a>,
        card: &'a Card,
        known: &IndexSet<&str>,
        looked_for: &'a str,
    ) -> Self {
        let recognised = intent::recognise(&card.intent, known);
        let mut situation = Self {
            intent: recognised
                .as_ref()
                .map_or(card.intent.as_str(), |known| known)
                .to_owned(),
            unknown_intent: recognised.err(),
            roadmap: Loaded::read(layout, ROADMAP, "roadmap"),
            map: Loaded::read(layout, MAP, "map"),
            lessons: Loaded::read(layout, LESSONS, "lessons"),
            refs: Loaded::read(layout, REFS_INDEX, "refs"),
            task_folders: layout.names(&layout.settings.tasks_dir),
            task_dir: None,
            task_files: Vec::new(),
            vision_is_template: seeds::vision_is_template(layout),
            stale_paths: Vec::new(),
            looked_for,
            layout,
            card,
        };
        let slug = situation.task().and_then(|task| task.slug.as_deref());
        situation.task_dir = situation
            .task_id()
            .and_then(|id| situation.folder_of(id, slug));
        situation.task_files = situation
            .task_dir
            .iter()
            .flat_map(|folder| layout.files(folder, usize::MAX))
            .collect();
        situation
    }

    /// The task's folder: `ID_Slug`, or else the first whose name is `ID` or starts with `ID_`.
    pub fn folder_of(&self, id: &str, slug: Option<&str>) -> Option<String> {
        let prefix = format!("{id}_");
        let name = slug
            .and_then(|slug| self.folder_named(&format!("{prefix}{slug}")))
            .or_else(|| self.folder_named(id))
            .or_else(|| {
                self.first_folder_from(&prefix)
                    .filter(|name| name.starts_with(&prefix))
            })?;
        Some(paths::join(&self.layout.settings.tasks_dir, name))
    }

    fn folder_named(&self, wanted: &str) -> Option<&String> {
        self.first_folder_from(wanted)
            .filter(|name| *name == wanted)
    }

    /// The first task folder that does not sort before `start`.
    fn first_folder_from(&self, start: &str) -> Option<&String> {
        let index = self
            .task_folders
            .partition_point(|name| name.as_str() < start);
        self.task_folders.get(index)
    }

    /// The task's id as the roadmap spells it, or else as the card does.
    pub fn task_id(&self) -> Option<&str> {
        self.task()
            .map(|task| task.id.as_str())
            .or(self.card.task_id.as_deref())
    }

    /// The task that the card names, by its id or by its folder.
    pub fn task(&self) -> Option<&RoadmapTask> {
        let roadmap = &self.roadmap.content;
        let named = self.card.task_id.as_ref()?;
        let folder = self
            .task_folders
            .binary_search(named)
            .ok()
            .and(named.split_once('_'));
        roadmap.find(named).or_else(|| roadmap.find(folder?.0))
    }

    pub fn placement(&self) -> MappedTask<'_> {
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
            .map(String::as_str)
            .chain(self.card.arguments());
        named
            .filter(|file| layout::has_extension(file, &self.layout.settings.brief_extensions))
            .map(|file| self.layout.at_root_or_here(file))
            .collect()
    }

    pub fn open_dependencies(&self) -> Vec<String> {
        let all = self
            .task()
            .map(|task| self.roadmap.content.dependencies(task))
            .unwrap_or_default();
        all.into_iter()
            .filter(|(_, status)| !self.layout.settings.done_statuses.contains(status))
            .map(|(id, status)| format!("{id} ({status})"))
            .collect()
    }

    pub fn live_dependents(&self) -> Vec<String> {
        let all = self
            .task()
            .into_iter()
            .flat_map(|task| self.roadmap.content.dependents(&task.id));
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

    /// The facts that are known before the read list is built.
    pub fn request_facts(&self) -> RequestFacts {
        let lookup = match (&self.card.task_id, self.task(), &self.roadmap.problem) {
            (None, ..) => TaskLookup::NotNamed,
            (_, Some(_), _) => TaskLookup::Found,
            (_, None, Some(_)) => TaskLookup::Unreadable,
            (_, None, None) => TaskLookup::Unknown,
        };
        let folder = self.task_dir.as_deref().unwrap_or_default();
        let spec = self.task_dir.as_ref().and_then(|folder| {
            self.layout
                .read(&paths::join(folder, &self.layout.settings.spec_file))
                .ok()
        });
        let marker = self.layout.settings.markers.stub.to_lowercase();
        let task_files = self
            .task_files
            .iter()
            .filter_map(|path| paths::below(path, folder));
        RequestFacts {
            intent: self.intent.clone(),
            intent_known: self.unknown_intent.is_none(),
            features: self.layout.features.clone(),
            message: self.card.message.clone(),
            confidence: self.card.confidence,
            ambiguities: self.card.ambiguities.len(),
            briefs_named: self.briefs().len(),
            docs_exist: self.layout.root.is_dir(&self.layout.doc_dir),
            vision_is_template: self.vision_is_template,
            task_lookup: lookup,
            task_status: self.task().map(RoadmapTask::status),
            task_files: task_files.map(str::to_owned).collect(),
            task_is_mapped: !self.map.present || self.placement().mapped,
            spec_is_stub: spec
                .is_some_and(|text| text.lines().any(|line| starts_with_marker(line, &marker))),
            open_dependencies: self.open_dependencies().len(),
            live_dependents: self.live_dependents().len(),
            refs_named: self.card.refs.len(),
            refs_indexed: self.named_refs(true).len(),
            refs_unindexed: self.named_refs(false).len(),
        }
    }

    /// A document contributes facts only if the intent's read list has it.
    pub fn gap_facts<'f>(&self, request: &'f RequestFacts, list: &ReadList) -> GapFacts<'f> {
        let lessons = if list.has(&self.lessons.path) {
            self.lessons.content.matching(&self.card.message).len()
        } else {
            0
        };
        GapFacts {
            request,
            lessons_matched: lessons,
            stale_paths: self.stale_paths.len(),
        }
    }

    /// Listed documents that are broken or stale.
    pub fn problems(&mut self, list: &ReadList) -> Vec<Gap> {
        if list.has(&self.map.path) {
            self.stale_paths = self
                .map
                .content
                .stale_paths(self.layout)
                .into_iter()
                .map(str::to_owned)
                .collect();
        }
        let (named, more) = self
            .stale_paths
            .split_at(self.stale_paths.len().min(MOST_STALE));
        let named = named.iter().map(|path| words::clipped(path, 200));
        let stale = named.chain((!more.is_empty()).then(|| format!("{} more paths", more.len())));
        let mut gaps = self.broken_documents(list);
        gaps.extend(
            stale.filter_map(|paths| self.layout.gap(GapKind::MapStale, &self.map.path, &paths)),
        );
        if let Some(RoadmapTask { id, .. }) = self.task()
            && self
                .roadmap
                .content
                .tasks()
                .filter(|task| task.id == *id)
                .count()
                > 1
        {
            gaps.extend(
                self.layout
                    .gap(GapKind::TaskRepeated, &self.roadmap.path, id),
            );
        }
        gaps
    }

    /// A broken document blocks if it must be read and the pack itself is built from it.
    fn broken_documents(&self, list: &ReadList) -> Vec<Gap> {
        let loaded = [
            (&self.roadmap.path, &self.roadmap.problem),
            (&self.map.path, &self.map.problem),
            (&self.lessons.path, &self.lessons.problem),
            (&self.refs.path, &self.refs.problem),
        ];
        let mut gaps = Vec::new();
        for problem in loaded
            .iter()
            .filter(|(path, _)| list.has(path))
            .filter_map(|(_, problem)| problem.as_ref())
        {
            gaps.push(Gap::unreadable(
                problem,
                list.tier(&problem.path) != Some(Tier::Optional),
            ));
        }
        let mut others = list.paths(Tier::Must);
        others.retain(|path| {
            path.ends_with(".json") && loaded.iter().all(|(loaded_path, _)| *loaded_path != path)
        });
        let problems = others
            .iter()
            .filter_map(|path| self.layout.json(path).err());
        gaps.extend(problems.map(|problem| Gap::unreadable(&problem, false)));
        gaps
    }
}

/// Ignores case, emphasis, quotes and list marks. `marker` is in lower case.
fn starts_with_marker(line: &str, marker: &str) -> bool {
    line.replace(['*', '"', '\''], "")
        .to_lowercase()
        .trim_start_matches(['>', ' ', '-'])
        .starts_with(marker)
}
