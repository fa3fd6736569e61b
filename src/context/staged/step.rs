//! One task, with the parts of the feature's documents that bear on it.

use std::collections::BTreeSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use super::excerpts::Excerpts;
use crate::context::pack::StepSummary;
use crate::context::tables::STEP;
use crate::error::Result;
use crate::files::paths;
use crate::route::{self, RankedPages};
use crate::rules::Rules;
use crate::specs::layout::{PLAN, SPEC};
use crate::specs::page::SpecPage;
use crate::specs::requirements::Requirements;
use crate::specs::tasks::Task;
use crate::specs::work::Work;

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
        let (settings, task) = (STEP.read(rules)?, &work.tasks[position]);
        let mut excerpts = Excerpts::default();
        let parents =
            Vec::from_iter(ancestors(&work.tasks, position).map(|parent| &work.tasks[parent]));
        let family = (position..work.tasks.len()).take_while(|&own| {
            own == position || ancestors(&work.tasks, own).any(|above| above == position)
        });
        let family = Vec::from_iter(family.map(|own| &work.tasks[own]));
        for own in family.iter().chain(&parents) {
            excerpts.add(list, own.span.clone(), None);
        }
        excerpts.name(list, &task.id);
        let headings = list.headings_above(task.span.start);
        for heading in &headings {
            excerpts.add(list, heading.span.clone(), None);
        }
        let (text, group) = (
            texts(list, &family),
            String::from_iter(headings.iter().map(|own| format!("{}\n", own.text))),
        );
        let requirements = work.requirements();
        let mut served = cited(&requirements, &text, &[&texts(list, &parents), &group]);
        let (is_cited, topic) = (!served.is_empty(), format!("{text}\n{group}"));
        if !is_cited {
            served = nearest_requirements(rules, &requirements, &topic, &settings)?;
        }
        for requirement in served.iter().map(|&own| &requirements.all[own]) {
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
                .map(|&own| requirements.all[own].name.clone())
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
        let kinds = Vec::from_iter(served.iter().map(|&own| requirements.all[own].kind));
        let more = requirements.cited_in(text).found.into_iter();
        served.extend(more.filter(|&own| !kinds.contains(&requirements.all[own].kind)));
    }
    served
}

fn nearest_requirements(
    rules: &Rules,
    requirements: &Requirements<'_>,
    topic: &str,
    settings: &StepSettings,
) -> Result<BTreeSet<usize>> {
    let whole = Vec::from_iter(
        requirements
            .all
            .iter()
            .enumerate()
            .filter(|(_, own)| own.parent.is_none()),
    );
    let pages = Vec::from_iter(whole.iter().map(|(_, own)| {
        let (name, body) = own.page.text[own.span.clone()]
            .split_once('\n')
            .unwrap_or_default();
        // A group of tasks is often named for the folder that has its requirements.
        route::Passage {
            name,
            description: paths::file_name(paths::parent(&own.page.path)),
            body,
        }
    }));
    let ranked = RankedPages::of(rules, topic, &pages)?;
    Ok(ranked
        .within(settings.requirement_share)
        .take(2)
        .map(|own| whole[own].0)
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
        let mut own = sections(plan);
        let first = own.next()?;
        // What stands under the title is mostly dates and links.
        let is_title = plan
            .title()
            .is_some_and(|title| title.level == 1 && title.span.start == first.span.start);
        Some(own.next().filter(|_| is_title).unwrap_or(first))
    });
    let mut rest = Vec::from_iter(
        work.layout
            .design_in
            .iter()
            .flat_map(|kind| work.quotable_pages(kind))
            .flat_map(sections),
    );
    if let Some(opening) = opening {
        rest.retain(|other| (&other.page.path, &other.span) != (&opening.page.path, &opening.span));
        excerpts.add(
            opening.page,
            opening.start(settings.section_bytes),
            Some(opening.title),
        );
    }
    let pages = Vec::from_iter(rest.iter().map(|own| route::Passage {
        name: own.title,
        description: "",
        body: &own.page.text[own.span.clone()],
    }));
    let ranked = RankedPages::of(rules, topic, &pages)?;
    for (rank, section) in ranked
        .within(settings.section_share)
        .take(settings.sections)
        .map(|own| &rest[own])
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
