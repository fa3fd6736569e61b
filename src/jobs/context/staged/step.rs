//! One task, with the parts of the feature's documents that bear on it.

use std::collections::BTreeSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use super::excerpts::Excerpts;
use crate::diagnostics::Result;
use crate::fs::paths;
use crate::jobs::context::pack::StepSummary;
use crate::jobs::context::tables::STEP;
use crate::ranking::{Passage, RankedPassages};
use crate::repo::{PLAN, Requirements, SPEC, SpecPage, Task, Work};
use crate::rules::Rules;

/// How much of the design comes with one step.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepSettings {
    /// The most bytes of the plan's opening, and of each section of the design.
    section_bytes: usize,
    /// The most sections of the design.
    sections: usize,
    /// The share of the stage's files past which no second section is added.
    #[schemars(range(min = 0, max = 1))]
    size_share: f64,
    /// The share of the best score that a second requirement needs, when a task cites none.
    #[schemars(range(min = 0, max = 1))]
    requirement_share: f64,
    /// The share of the best score that a further section needs.
    #[schemars(range(min = 0, max = 1))]
    section_share: f64,
}

pub struct StepContext<'w> {
    pub summary: StepSummary,
    /// The task with its details, for ranking other documents.
    pub text: String,
    pub excerpts: Excerpts<'w>,
}

impl<'w> StepContext<'w> {
    /// The task at `position` in `list`. `stage_bytes` is the size of the files that it stands in for.
    pub fn take(
        rules: &Rules,
        work: &'w Work<'w>,
        list: &'w SpecPage,
        position: usize,
        stage_bytes: usize,
    ) -> Result<Self> {
        let settings = STEP.read(rules)?;
        let task = &work.tasks[position];
        let mut excerpts = Excerpts::default();
        let parents: Vec<_> = ancestors(&work.tasks, position)
            .map(|parent| &work.tasks[parent])
            .collect();
        let family = (position..work.tasks.len()).take_while(|&index| {
            index == position || ancestors(&work.tasks, index).any(|above| above == position)
        });
        let family: Vec<_> = family.map(|index| &work.tasks[index]).collect();
        for member in family.iter().chain(&parents) {
            excerpts.add(list, member.span.clone(), None);
        }
        excerpts.name(list, &task.id);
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
        add_design(rules, work, &topic, &settings, stage_bytes, &mut excerpts)?;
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
        };
        Ok(Self {
            summary,
            text,
            excerpts,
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
    Ok(ranked
        .within(settings.requirement_share)
        .take(2)
        .map(|index| whole[index].0)
        .collect())
}

/// A heading with the text before the next heading.
struct DesignSection<'w> {
    page: &'w SpecPage,
    title: &'w str,
    span: Range<usize>,
}

fn add_design<'w>(
    rules: &Rules,
    work: &'w Work<'w>,
    topic: &str,
    settings: &StepSettings,
    stage_bytes: usize,
    excerpts: &mut Excerpts<'w>,
) -> Result<()> {
    let plan = work.pages(PLAN).chain(work.pages(SPEC)).next();
    let opening = plan.and_then(|plan| {
        let mut parts = sections(plan);
        let first = parts.next()?;
        // What stands under the title is mostly dates and links.
        let is_title = plan
            .title()
            .is_some_and(|title| title.level == 1 && title.span.start == first.span.start);
        Some(parts.next().filter(|_| is_title).unwrap_or(first))
    });
    let mut rest: Vec<_> = work
        .layout
        .design_in
        .iter()
        .flat_map(|kind| work.quotable_pages(kind))
        .flat_map(sections)
        .collect();
    if let Some(opening) = opening {
        rest.retain(|other| (&other.page.path, &other.span) != (&opening.page.path, &opening.span));
        excerpts.add(
            opening.page,
            opening.start(settings.section_bytes),
            Some(opening.title),
        );
    }
    let pages: Vec<_> = rest
        .iter()
        .map(|part| Passage {
            name: part.title,
            description: "",
            body: &part.page.text[part.span.clone()],
        })
        .collect();
    let ranked = RankedPassages::of(rules, topic, &pages)?;
    for (rank, section) in ranked
        .within(settings.section_share)
        .take(settings.sections)
        .map(|index| &rest[index])
        .enumerate()
    {
        let span = section.start(settings.section_bytes);
        if rank == 0
            || (excerpts.bytes() + span.len()) as f64 <= settings.size_share * stage_bytes as f64
        {
            excerpts.add(section.page, span, Some(section.title));
        }
    }
    Ok(())
}

/// The sections that have text of their own.
fn sections(page: &SpecPage) -> impl Iterator<Item = DesignSection<'_>> {
    let headings = &page.outline.headings;
    let ends = headings
        .iter()
        .skip(1)
        .map(|next| next.span.start)
        .chain([page.text.len()]);
    let filled = headings
        .iter()
        .zip(ends)
        .filter(|(heading, end)| page.text[heading.span.end..*end].contains(char::is_alphanumeric));
    filled.map(|(heading, end)| DesignSection {
        page,
        title: &heading.text,
        span: heading.span.start..end,
    })
}

impl DesignSection<'_> {
    /// Its whole lines within `most` bytes, and at least the first after the heading.
    fn start(&self, most: usize) -> Range<usize> {
        let lines = self
            .page
            .lines_in(self.span.clone())
            .filter(|(_, line)| !line.is_empty())
            .enumerate();
        let ends = lines.map(|(index, (at, line))| (index, at + line.len()));
        let last = ends
            .take_while(|&(index, end)| index < 2 || end - self.span.start <= most)
            .last();
        self.span.start..last.map_or(self.span.end, |(_, end)| end)
    }
}
