//! One task, with the parts of the feature's documents that bear on it.

use std::collections::BTreeSet;

use super::design::{Design, sections_of};
use super::excerpts::Excerpts;
use super::names;
use super::settings::StepSettings;
use crate::diagnostics::Result;
use crate::fs::paths;
use crate::jobs::context::pack::StepSummary;
use crate::project::TEXT;
use crate::ranking::{Passage, RankedPassages};
use crate::repo::{Requirements, SpecPage, Task, Work};
use crate::rules::Rules;
use crate::text::{Analyser, Numbering};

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
        let mut names_not_found = design.add_named(&prose);
        // A task that is a whole file explains its own names.
        names_not_found.retain(|_| work.layout.task_files.is_none());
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

/// The requirements that a task's `text` cites. For a kind that it omits, those of its parent tasks, or else of its headings.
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
