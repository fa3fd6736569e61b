//! One task, with the parts of the feature's documents that bear on it.

use std::collections::BTreeSet;

use super::excerpts::Excerpts;
use super::names::Sightings;
use super::sections::Section;
use super::{names, sections};
use crate::diagnostics::Result;
use crate::fs::paths;
use crate::jobs::context::pack::StepSummary;
use crate::jobs::context::tables::STEP;
use crate::project::TEXT;
use crate::ranking::{Passage, RankedPassages};
use crate::repo::{PLAN, Requirements, SPEC, SettingRegex, SpecPage, Task, Work};
use crate::rules::Rules;
use crate::text::{Analyser, Numbering};
use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

/// How much of the design comes with one step.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepSettings {
    /// Find the endpoints, identifiers and files in a task, with the group `name`. An earlier pattern wins.
    pub(super) names: Vec<SettingRegex>,
    /// Matches all that stands before a name on a line that defines it.
    pub(super) defining: SettingRegex,
    /// Finds the `name` of a section that another refers to, and is not whole without.
    reference: SettingRegex,
    /// The extensions of the data files in which each key is a section.
    keyed_extensions: Vec<String>,
    /// The keys of such a file that only group others, each of which is then a section.
    pub(super) group_keys: Vec<String>,
    /// The most sections that are taken for one name.
    definitions: usize,
    /// A name that no section defines brings those that mention it, if there are at most this many.
    mentions: usize,
    /// A section of more bytes than this is cut, outside code.
    #[schemars(range(min = 1))]
    pub(super) section_bytes: usize,
    /// The most sections that are added for being nearest in words.
    sections: usize,
    /// The share of the stage's files past which only the nearest section is added.
    #[schemars(range(min = 0, max = 1))]
    size_share: f64,
    /// The share of the best score that a further requirement needs, when a task cites none and does not name it.
    #[schemars(range(min = 0, max = 1))]
    requirement_share: f64,
    /// The share of the best score that a further section needs.
    #[schemars(range(min = 0, max = 1))]
    section_share: f64,
}

impl StepSettings {
    pub fn load(rules: &Rules) -> Result<Self> {
        let settings = STEP.read(rules)?;
        if STEP.is_changed(rules) {
            settings
                .defining
                .vet(rules, &[STEP.name, "defining"], None)?;
            settings
                .reference
                .vet(rules, &[STEP.name, "reference"], Some("name"))?;
            settings
                .names
                .iter()
                .try_for_each(|pattern| pattern.vet(rules, &[STEP.name, "names"], Some("name")))?;
        }
        Ok(settings)
    }

    pub(super) fn is_keyed(&self, path: &str) -> bool {
        paths::extension(path)
            .is_some_and(|extension| self.keyed_extensions.iter().any(|known| known == extension))
    }
}

pub struct StepContext<'w> {
    pub summary: StepSummary,
    /// The task with its details, for ranking other documents.
    pub text: String,
    pub excerpts: Excerpts<'w>,
}

impl<'w> StepContext<'w> {
    /// The task at `position`. `stage_bytes` is the size of the files that it stands in for.
    pub fn take(
        rules: &Rules,
        work: &'w Work<'w>,
        position: usize,
        stage_bytes: usize,
    ) -> Result<Self> {
        let settings = StepSettings::load(rules)?;
        let task = &work.tasks[position];
        let list = work.list_of(task);
        let mut excerpts = Excerpts::default();
        let parents: Vec<_> = ancestors(&work.tasks, position)
            .map(|parent| &work.tasks[parent])
            .collect();
        let family = (position..work.tasks.len()).take_while(|&index| {
            index == position || ancestors(&work.tasks, index).any(|above| above == position)
        });
        let family: Vec<_> = family.map(|index| &work.tasks[index]).collect();
        for member in family.iter().chain(&parents) {
            excerpts.add(list, member.span.clone(), Some(&task.id));
        }
        let headings = list.headings_above(task.span.start);
        for heading in &headings {
            excerpts.add(list, heading.span.clone(), None);
        }
        let text = texts(list, &family);
        let group: String = headings
            .iter()
            .map(|heading| format!("{}\n", heading.text))
            .collect();
        let requirements = work.requirements();
        let mut served = cited(&requirements, &text, &[&texts(list, &parents), &group]);
        let is_cited = !served.is_empty();
        let topic = format!("{text}\n{group}");
        if !is_cited {
            served = nearest_requirements(rules, &requirements, &topic, &settings)?;
        }
        for requirement in served.iter().map(|&index| &requirements.all[index]) {
            excerpts.add(
                requirement.page,
                requirement.span.clone(),
                Some(&requirement.name),
            );
            if let Some(whole) = requirement.parent.map(|parent| &requirements.all[parent]) {
                excerpts.add(whole.page, whole.span.start..whole.opening_end, None);
            }
        }
        let mut design = Design {
            sections: sections_of(work, &requirements, &settings),
            settings: &settings,
            room: (settings.size_share * stage_bytes as f64) as usize,
            excerpts,
        };
        // Code in a task shows what to write, and its names need no looking up.
        let lines = family
            .iter()
            .flat_map(|member| list.prose_lines_in(member.span.clone()));
        let prose: String = lines.map(|(_, line)| format!("{line}\n")).collect();
        let names_not_found = design.add_named(&prose);
        design.add_opening(work);
        // A task that says which stories it serves has said that it does not serve the others.
        let others: Vec<_> = requirements
            .all
            .iter()
            .filter(|other| is_cited && other.must_be_cited)
            .collect();
        design.sections.retain(|section| {
            others.iter().all(|other| {
                other.page.path != section.page.path || !other.span.contains(&section.span.start)
            })
        });
        design.add_nearest(
            rules,
            &names::as_words(&format!("{prose}{}", texts(list, &parents))),
        )?;
        let summary = StepSummary {
            id: task.id.clone(),
            path: list.path.clone(),
            line: list.line_number(task.span.start),
            done: task.done,
            requirements: served
                .iter()
                .map(|&index| requirements.all[index].name.clone())
                .collect(),
            is_cited,
            read: Vec::new(),
            names_not_found,
        };
        Ok(Self {
            summary,
            text,
            excerpts: design.excerpts,
        })
    }
}

fn ancestors(tasks: &[Task], position: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(tasks[position].parent, |&parent| tasks[parent].parent)
}

fn texts(list: &SpecPage, tasks: &[&Task]) -> String {
    tasks
        .iter()
        .map(|task| &list.text[task.span.clone()])
        .collect()
}

/// What `text` cites, and of each kind that it does not, what the first of its `surroundings` to do so cites.
fn cited(requirements: &Requirements<'_>, text: &str, surroundings: &[&str]) -> BTreeSet<usize> {
    let mut served = requirements.cited_in(text).found;
    for text in surroundings {
        let kinds: Vec<_> = served
            .iter()
            .map(|&index| requirements.all[index].kind)
            .collect();
        let more = requirements.cited_in(text).found.into_iter();
        served.extend(more.filter(|&index| !kinds.contains(&requirements.all[index].kind)));
    }
    served
}

/// The requirement nearest in words, any that is nearly as near, and each whose title has a word of the task that
/// no other title has.
fn nearest_requirements(
    rules: &Rules,
    requirements: &Requirements<'_>,
    topic: &str,
    settings: &StepSettings,
) -> Result<BTreeSet<usize>> {
    let whole: Vec<_> = requirements
        .all
        .iter()
        .enumerate()
        .filter(|(_, whole_one)| whole_one.parent.is_none())
        .collect();
    let pages: Vec<_> = whole
        .iter()
        .map(|(_, whole_one)| {
            let (name, body) = whole_one.page.text[whole_one.span.clone()]
                .split_once('\n')
                .unwrap_or_default();
            // A group of tasks is often named for the folder that has its requirements.
            Passage {
                name,
                description: paths::file_name(paths::parent(&whole_one.page.path)),
                body,
            }
        })
        .collect();
    let ranked = RankedPassages::of(rules, topic, &pages)?;
    let analyser = Analyser::new(TEXT.read(rules)?);
    let mut numbering = Numbering::new(&analyser);
    let asked = numbering.of(topic.lines().next().unwrap_or_default());
    let titles: Vec<_> = pages.iter().map(|page| numbering.of(page.name)).collect();
    let is_named = |&index: &usize| {
        let is_its_own = |term| titles.iter().filter(|title| title.contains(term)).count() == 1;
        titles[index]
            .iter()
            .any(|term| asked.contains(term) && is_its_own(term))
    };
    let nearest = ranked.within(settings.requirement_share).take(2);
    let named = ranked.within(settings.section_share).filter(is_named);
    Ok(nearest.chain(named).map(|index| whole[index].0).collect())
}

/// Every section of the feature's documents, but for those that list its tasks.
fn sections_of<'w>(
    work: &'w Work<'w>,
    requirements: &Requirements<'_>,
    settings: &StepSettings,
) -> Vec<Section<'w>> {
    let layout = work.layout;
    let kinds = layout
        .design_in
        .iter()
        .chain(&layout.requirements_in)
        .map(String::as_str)
        .chain([SPEC]);
    let pages: IndexMap<&str, &SpecPage> = kinds
        .flat_map(|kind| work.quotable_files(kind))
        .map(|page| (page.path.as_str(), page))
        .collect();
    let mut all = Vec::new();
    for page in pages.into_values() {
        let of_page = requirements
            .all
            .iter()
            .filter(|requirement| requirement.page.path == page.path);
        let wholes: Vec<_> = of_page
            .map(|requirement| requirement.span.clone())
            .collect();
        let tasks = work
            .tasks
            .iter()
            .filter(|task| work.list_of(task).path == page.path);
        let tasks: BTreeSet<usize> = tasks.map(|task| task.span.start).collect();
        let sections = sections::of(page, &wholes, settings).into_iter();
        all.extend(sections.filter(|section| tasks.range(section.span.clone()).next().is_none()));
    }
    all
}

/// Gathers the sections for one task.
struct Design<'s, 'w> {
    sections: Vec<Section<'w>>,
    settings: &'s StepSettings,
    /// The bytes that the excerpts should stay within.
    room: usize,
    excerpts: Excerpts<'w>,
}

impl<'w> Design<'_, 'w> {
    /// Adds the surest section for each name in the task, and further ones while there is room. Gives the names that
    /// no section has.
    fn add_named(&mut self, task: &str) -> Vec<String> {
        let mut not_found = Vec::new();
        let mut further = Vec::new();
        for name in names::in_text(task, self.settings) {
            let Sightings {
                defining,
                mentioning,
            } = names::find(name, &self.sections, self.settings);
            match defining.split_first() {
                Some((&surest, others)) => {
                    self.add_definition(surest);
                    further.extend(
                        others
                            .iter()
                            .take(self.settings.definitions.saturating_sub(1)),
                    );
                }
                None if mentioning.is_empty() => not_found.push(name.to_owned()),
                None if mentioning.len() <= self.settings.mentions => further.extend(mentioning),
                None => {}
            }
        }
        for position in further {
            if self.has_room_for(position) {
                self.excerpts.add_section(&self.sections[position]);
            }
        }
        not_found
    }

    /// Adds a section with as many of its subsections as one section may hold, and with those that it refers to.
    fn add_definition(&mut self, position: usize) {
        let first = &self.sections[position];
        let end = first
            .family_end
            .min(first.span.start + self.settings.section_bytes)
            .max(first.span.end);
        let family = self.sections[position..]
            .iter()
            .take_while(|next| next.page.path == first.page.path && next.span.end <= end);
        let mut wanted: IndexSet<usize> = (position..position + family.count()).collect();
        let mut next = 0;
        while let Some(section) = wanted
            .get_index(next)
            .map(|&position| &self.sections[position])
        {
            self.excerpts.add_section(section);
            for name in self.settings.reference.each(section.text(), "name") {
                wanted.extend(self.sections.iter().position(|other| other.title == name));
            }
            next += 1;
        }
    }

    /// Adds what the plan, or else the spec, says first. What stands under its title is mostly dates and links.
    fn add_opening(&mut self, work: &Work<'_>) {
        let Some(plan) = work.pages(PLAN).chain(work.pages(SPEC)).next() else {
            return;
        };
        let title = plan
            .title()
            .filter(|title| title.level == 1)
            .map(|title| title.span.start);
        let mut filled = self
            .sections
            .iter()
            .filter(|section| section.page.path == plan.path && section.has_text());
        if let Some(opening) = filled
            .clone()
            .find(|section| Some(section.span.start) > title)
            .or(filled.next())
        {
            self.excerpts.add_section(opening);
        }
    }

    fn add_nearest(&mut self, rules: &Rules, topic: &str) -> Result<()> {
        let passages: Vec<_> = self
            .sections
            .iter()
            .map(|section| Passage {
                name: section.title,
                description: section.parent,
                body: section.text(),
            })
            .collect();
        let ranked = RankedPassages::of(rules, topic, &passages)?;
        let mut added = 0;
        for position in ranked.within(self.settings.section_share) {
            let section = &self.sections[position];
            let is_new = section.has_text() && self.excerpts.lacks(section) > 0;
            if is_new
                && added < self.settings.sections
                && (added == 0 || self.has_room_for(position))
            {
                self.excerpts.add_section(section);
                added += 1;
            }
        }
        Ok(())
    }

    fn has_room_for(&self, position: usize) -> bool {
        self.excerpts.bytes() + self.excerpts.lacks(&self.sections[position]) <= self.room
    }
}
