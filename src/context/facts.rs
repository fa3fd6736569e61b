//! `relevant_facts`: what the listed documents say that bears on the card, each with its source.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use super::documents::Lesson;
use super::layout::{Layout, TECH_STACK, VISION};
use super::map::Placement;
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
        Vec::from_iter(of_plan(situation, list)),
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
    let mut by_status: IndexMap<String, Vec<String>> = IndexMap::new();
    for task in situation.roadmap.content.tasks() {
        by_status.entry(task.status()).or_default().push(task.id.clone());
    }
    let fact = |(status, ids)| format!("Tasks that are {status}: {}", words::listed(ids));
    by_status.into_iter().map(|group| stated(&situation.roadmap.path, &fact(group))).collect()
}

fn of_task(situation: &Situation<'_>, task: &Task) -> Vec<Fact> {
    let (roadmap, id) = (&situation.roadmap.content, &task.id);
    let with_status = |(id, status): (&str, String)| format!("{id} ({status})");
    let dependencies = words::listed(roadmap.dependencies(task).into_iter().map(with_status));
    let dependents =
        words::listed(roadmap.dependents(id).map(|task| with_status((&task.id, task.status()))));
    let dependencies = if dependencies.is_empty() { "no other task" } else { &dependencies };
    let mut facts = vec![
        format!("{id} \"{}\" is {}", task.title, task.status()),
        format!("{id} depends on {dependencies}"),
    ];
    if !dependents.is_empty() {
        facts.push(format!("Tasks that depend on {id}: {dependents}"));
    }
    for entry in roadmap.nfr.iter().filter(|entry| any_text(entry, &|text| mentions(text, id))) {
        let constraint = tree::plain(entry.get("constraint").unwrap_or(entry));
        facts.push(format!("Constraint on {id}: {constraint}"));
    }
    facts.iter().map(|fact| stated(&situation.roadmap.path, fact)).collect()
}

fn of_plan(situation: &Situation<'_>, list: &ReadList<'_>) -> Option<Fact> {
    let path = paths::join(situation.task_dir.as_ref()?, &situation.layout.settings.plan_file);
    let plan = list.has(&path).then(|| situation.layout.json(&path).ok()?)??;
    let phases = plan.value["phases"].as_array()?;
    let steps =
        Vec::from_iter(phases.iter().filter_map(|phase| phase["tasks"].as_array()).flatten());
    let (done, open): (Vec<&Value>, Vec<&Value>) =
        steps.iter().partition(|step| step["done"] == true);
    let mut fact = format!("{} of {} planned steps are done", done.len(), steps.len());
    if let Some(next) = open.first() {
        fact += &format!("; the next is \"{}\"", tree::plain(&next["title"]));
    }
    (!steps.is_empty()).then(|| stated(&path, &fact))
}

fn of_map(situation: &Situation<'_>) -> Vec<Fact> {
    let Some(Task { id, .. }) = situation.task() else { return Vec::new() };
    let (map, Placement { modules, source_paths, .. }) = (&situation.map, situation.placement());
    let listed = |names: IndexSet<&str>| words::listed(names.into_iter().map(str::to_owned));
    let mut facts = Vec::new();
    if !modules.is_empty() {
        facts.push(stated(&map.path, &format!("Modules of {id}: {}", listed(modules))));
    }
    if !source_paths.is_empty() {
        let fact =
            format!("Source path candidates for {id}, from the root: {}", listed(source_paths));
        let confidence = situation.layout.settings.inferred_confidence;
        facts.push(Fact { confidence, ..stated(&map.path, &fact) });
    }
    let relations = map.content.feature_relations.iter();
    let own = relations.filter(|entry| any_text(entry, &|text| mentions(text, id)));
    facts.extend(own.map(|entry| stated(&map.path, &format!("Feature relation: {entry}"))));
    facts
}

fn of_lessons(situation: &Situation<'_>) -> Vec<Fact> {
    let fact = |(Lesson { id, lesson, cause, solution, .. }, phrase): (&Lesson, &str)| {
        let parts = [("", lesson), ("Cause: ", cause), ("Solution: ", solution)];
        let said = parts.into_iter().filter(|(_, text)| !text.is_empty());
        let said = said.map(|(label, text)| format!("{label}{}", text.trim_end_matches('.')));
        let fact =
            format!("Lesson {id}, matched by \"{phrase}\": {}", Vec::from_iter(said).join(". "));
        stated(&situation.lessons.path, &fact)
    };
    situation.lessons.content.matching(&situation.card.message).into_iter().map(fact).collect()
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
