//! `relevant_facts`: what the listed documents say that bears on the card, each with its source.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::layout::{Layout, TECH_STACK, VISION};
use super::reads::ReadList;
use super::roadmap::{Task, any_text, mentions};
use super::situation::Situation;
use crate::base::markdown::{self, Outline};
use crate::base::{paths, text, tree, words};

const LONGEST_FACT: usize = 300;

#[derive(Serialize)]
pub struct Fact {
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    fact: String,
    confidence: f64,
}

fn stated(source: &str, fact: &str) -> Fact {
    Fact {
        source: source.to_owned(),
        section: None,
        fact: words::clipped(fact, LONGEST_FACT),
        confidence: 1.0,
    }
}

pub fn extract(situation: &Situation<'_>, list: &ReadList<'_>) -> Vec<Fact> {
    let layout = situation.layout;
    let words = &layout.settings.words;
    let says = |line: &str, phrases: &[String]| {
        phrases.iter().any(|phrase| words::has_phrase(line, phrase))
    };
    let [tech_stack, vision] = [TECH_STACK, VISION].map(|name| Prose::read(layout, list, name));
    let kinds = [
        situation.task().map_or_else(|| overview(situation), |task| of_task(situation, task)),
        of_plan(situation, list),
        of_map(situation),
        of_lessons(situation),
        of_prose(situation, &tech_stack, |_, line| {
            line.contains('`') && says(line, &words.command)
        }),
        of_prose(situation, &tech_stack, |heading, line| {
            (says(line, &words.constraint) || says(heading, &words.constraint))
                && !(line.contains('`') && says(line, &words.command))
        }),
        of_prose(situation, &vision, |heading, _| says(heading, &words.boundary)),
    ];
    kinds
        .into_iter()
        .flat_map(|facts| {
            facts.into_iter().filter(|fact| list.has(&fact.source)).take(layout.settings.most_facts)
        })
        .collect()
}

fn overview(situation: &Situation<'_>) -> Vec<Fact> {
    let (path, roadmap) = (&situation.roadmap.path, &situation.roadmap.content);
    let mut by_status: IndexMap<String, Vec<String>> = IndexMap::new();
    roadmap
        .tasks()
        .for_each(|task| by_status.entry(task.status()).or_default().push(task.id.clone()));
    by_status
        .into_iter()
        .map(|(status, ids)| {
            stated(path, &format!("Tasks that are {status}: {}", words::listed(ids)))
        })
        .collect()
}

fn of_task(situation: &Situation<'_>, task: &Task) -> Vec<Fact> {
    let (roadmap, id) = (&situation.roadmap.content, &task.id);
    let dependencies = words::listed(
        roadmap.dependencies(task).into_iter().map(|(id, status)| format!("{id} ({status})")),
    );
    let dependents = words::listed(
        roadmap.dependents(id).map(|task| format!("{} ({})", task.id, task.status())),
    );
    let constraints =
        roadmap.nfr.iter().filter(|entry| any_text(entry, &|text| mentions(text, id)));
    let facts = [
        Some(format!("{id} \"{}\" is {}", task.title, task.status())),
        Some(if dependencies.is_empty() {
            format!("{id} depends on no other task")
        } else {
            format!("{id} depends on {dependencies}")
        }),
        (!dependents.is_empty()).then(|| format!("Tasks that depend on {id}: {dependents}")),
    ];
    let constraints = constraints.map(|entry| {
        format!("Constraint on {id}: {}", tree::plain(entry.get("constraint").unwrap_or(entry)))
    });
    facts
        .into_iter()
        .flatten()
        .chain(constraints)
        .map(|fact| stated(&situation.roadmap.path, &fact))
        .collect()
}

fn of_plan(situation: &Situation<'_>, list: &ReadList<'_>) -> Vec<Fact> {
    let path = situation
        .task_dir
        .as_ref()
        .map(|folder| paths::join(folder, &situation.layout.settings.plan_file))
        .filter(|path| list.has(path));
    let Some(plan) = path.and_then(|path| situation.layout.json(&path).ok()?) else {
        return Vec::new();
    };
    let steps: Vec<&Value> = plan.value["phases"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|phase| phase["tasks"].as_array())
        .flatten()
        .collect();
    let open: Vec<&&Value> = steps.iter().filter(|step| step["done"] != true).collect();
    let next = open
        .first()
        .map(|step| format!("; the next is \"{}\"", tree::plain(&step["title"])))
        .unwrap_or_default();
    Vec::from_iter((!steps.is_empty()).then(|| {
        stated(
            &plan.path,
            &format!(
                "{} of {} planned steps are done{next}",
                steps.len() - open.len(),
                steps.len()
            ),
        )
    }))
}

fn of_map(situation: &Situation<'_>) -> Vec<Fact> {
    let Some(Task { id, .. }) = situation.task() else { return Vec::new() };
    let (path, placement) = (&situation.map.path, situation.placement());
    let named = |lead: String, items: indexmap::IndexSet<&str>| {
        (!items.is_empty()).then(|| {
            stated(
                path,
                &format!("{lead}: {}", words::listed(items.into_iter().map(str::to_owned))),
            )
        })
    };
    let candidates =
        named(format!("Source path candidates for {id}, from the root"), placement.source_paths)
            .map(|fact| Fact { confidence: situation.layout.settings.inferred_confidence, ..fact });
    let relations = situation
        .map
        .content
        .feature_relations
        .iter()
        .filter(|entry| any_text(entry, &|text| mentions(text, id)));
    let relations = relations.map(|entry| stated(path, &format!("Feature relation: {entry}")));
    named(format!("Modules of {id}"), placement.modules)
        .into_iter()
        .chain(candidates)
        .chain(relations)
        .collect()
}

fn of_lessons(situation: &Situation<'_>) -> Vec<Fact> {
    let matched = situation.lessons.content.matching(&situation.card.message).into_iter().map(
        |(lesson, phrase)| {
            let parts = [
                ("", &lesson.lesson),
                ("Cause: ", &lesson.cause),
                ("Solution: ", &lesson.solution),
            ];
            let said: Vec<String> = parts
                .into_iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(label, text)| format!("{label}{}", text.trim_end_matches('.')))
                .collect();
            stated(
                &situation.lessons.path,
                &format!("Lesson {}, matched by \"{phrase}\": {}", lesson.id, said.join(". ")),
            )
        },
    );
    matched.collect()
}

/// A Markdown document that the intent lists. One that it does not is empty.
struct Prose<'a> {
    path: &'a str,
    content: String,
    outline: Outline,
}

impl<'a> Prose<'a> {
    fn read(layout: &'a Layout<'_>, list: &ReadList<'_>, name: &str) -> Self {
        let path = layout.file(name);
        let mut content =
            list.has(path).then(|| layout.read(path).ok()).flatten().unwrap_or_default();
        content.truncate(markdown::affordable_start(&content, &layout.root.limits).len());
        Self { path, outline: Outline::of(&content), content }
    }
}

/// The lines that `wanted` accepts. It gets the heading and the line, folded.
fn of_prose(
    situation: &Situation<'_>,
    Prose { path, content, outline }: &Prose<'_>,
    wanted: impl Fn(&str, &str) -> bool,
) -> Vec<Fact> {
    let fact = |(start, line): (usize, &str)| {
        let heading = outline.headings
            [..outline.headings.partition_point(|heading| heading.span.start <= start)]
            .last()?;
        let line = line.trim().trim_start_matches(['-', '*', '>', '|', ' ']).replace("**", "");
        // A command in a code block is offered as one in backticks is.
        let line = if outline.in_code_block(start) { format!("`{line}`") } else { line };
        let is_content = !heading.span.contains(&start)
            && !outline.in_comment(start)
            && !line.contains("```")
            && line.contains(char::is_alphanumeric);
        (is_content && wanted(&words::folded(&heading.text), &words::folded(&line)))
            .then(|| Fact { section: Some(heading.text.clone()), ..stated(path, &line) })
    };
    text::lines(content).filter_map(fact).take(situation.layout.settings.most_facts).collect()
}
