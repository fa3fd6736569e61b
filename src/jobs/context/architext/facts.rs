//! `relevant_facts`: what the listed documents say that bears on the card, each with its source.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::documents::Lesson;
use super::layout::{DocumentLayout, TECH_STACK, VISION, Words};
use super::map::MappedTask;
use super::roadmap::{RoadmapTask, any_text, mentions};
use super::situation::Situation;
use crate::diagnostics::Result;
use crate::fs::paths;
use crate::jobs::context::read_list::ReadList;
use crate::repo::Repo;
use crate::syntax::{Outline, markdown, tree};
use crate::text::{self, words};

const LONGEST_FACT: usize = 300;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RelevantFact {
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    fact: String,
    confidence: f64,
}

fn stated(source: &str, fact: &str) -> RelevantFact {
    RelevantFact {
        source: source.to_owned(),
        section: None,
        fact: words::clipped(fact, LONGEST_FACT),
        confidence: 1.0,
    }
}

/// What a JSON document says. `templates/context/fact.txt.j2` has the sentence for each kind.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Statement<'a> {
    TasksWithStatus {
        status: String,
        tasks: String,
    },
    TaskStatus {
        id: &'a str,
        title: &'a str,
        status: String,
    },
    Dependencies {
        id: &'a str,
        tasks: String,
    },
    Dependents {
        id: &'a str,
        tasks: String,
    },
    Constraint {
        id: &'a str,
        text: String,
    },
    Progress {
        done: usize,
        total: usize,
        next: Option<String>,
    },
    Modules {
        id: &'a str,
        names: String,
    },
    SourcePaths {
        id: &'a str,
        names: String,
    },
    Relation {
        entry: String,
    },
    Lesson {
        id: &'a str,
        phrase: &'a str,
        lesson: &'a str,
        cause: &'a str,
        solution: &'a str,
    },
}

pub fn extract(
    repo: &Repo<'_>,
    situation: &Situation<'_>,
    list: &ReadList,
) -> Result<Vec<RelevantFact>> {
    let layout = situation.layout;
    let settings = &layout.settings;
    let plan = situation
        .task_dir
        .as_ref()
        .map(|folder| paths::join(folder, &settings.plan_file));
    let plan = plan.unwrap_or_default();
    let documents = [
        (
            &situation.roadmap.path,
            situation
                .task()
                .map_or_else(|| overview(situation), |task| of_task(situation, task)),
        ),
        (
            &plan,
            list.has(&plan)
                .then(|| progress(layout, &plan))
                .flatten()
                .into_iter()
                .collect::<Vec<_>>(),
        ),
        (&situation.map.path, of_map(situation)),
        (&situation.lessons.path, of_lessons(situation)),
    ];
    let mut facts = Vec::new();
    for (source, statements) in documents.iter().filter(|(source, _)| list.has(source)) {
        for statement in statements.iter().take(settings.most_facts) {
            let mut fact = stated(source, &repo.render("context/fact.txt.j2", statement)?);
            if matches!(statement, Statement::SourcePaths { .. }) {
                fact.confidence = settings.inferred_confidence;
            }
            facts.push(fact);
        }
    }

    let Words {
        command,
        constraint,
        boundary,
    } = &settings.words;
    let [tech_stack, vision] = [TECH_STACK, VISION].map(|name| Prose::read(layout, list, name));
    facts.extend(of_prose(situation, &tech_stack, |_, line| {
        is_command(line, command)
    }));
    facts.extend(of_prose(situation, &tech_stack, |heading, line| {
        (says(line, constraint) || says(heading, constraint)) && !is_command(line, command)
    }));
    facts.extend(of_prose(situation, &vision, |heading, _| {
        says(heading, boundary)
    }));
    Ok(facts)
}

fn says(line: &str, phrases: &[String]) -> bool {
    phrases.iter().any(|phrase| words::has_phrase(line, phrase))
}

fn is_command(line: &str, command_words: &[String]) -> bool {
    line.contains('`') && says(line, command_words)
}

fn overview<'a>(situation: &Situation<'_>) -> Vec<Statement<'a>> {
    let mut by_status: IndexMap<String, Vec<String>> = IndexMap::new();
    for task in situation.roadmap.content.tasks() {
        by_status
            .entry(task.status())
            .or_default()
            .push(task.id.clone());
    }
    let groups = by_status.into_iter();
    groups
        .map(|(status, ids)| Statement::TasksWithStatus {
            status,
            tasks: words::listed(ids),
        })
        .collect()
}

fn of_task<'a>(situation: &Situation<'_>, task: &'a RoadmapTask) -> Vec<Statement<'a>> {
    let roadmap = &situation.roadmap.content;
    let id = task.id.as_str();
    let mut statements = vec![
        Statement::TaskStatus {
            id,
            title: &task.title,
            status: task.status(),
        },
        Statement::Dependencies {
            id,
            tasks: with_statuses(roadmap.dependencies(task)),
        },
    ];
    let dependents = with_statuses(
        roadmap
            .dependents(id)
            .map(|task| (task.id.as_str(), task.status())),
    );
    if !dependents.is_empty() {
        statements.push(Statement::Dependents {
            id,
            tasks: dependents,
        });
    }
    for entry in roadmap
        .nfr
        .iter()
        .filter(|entry| any_text(entry, &|text| mentions(text, id)))
    {
        let text = tree::plain(entry.get("constraint").unwrap_or(entry));
        statements.push(Statement::Constraint { id, text });
    }
    statements
}

fn with_statuses<'a>(tasks: impl IntoIterator<Item = (&'a str, String)>) -> String {
    words::listed(
        tasks
            .into_iter()
            .map(|(id, status)| format!("{id} ({status})")),
    )
}

fn progress<'a>(layout: &DocumentLayout<'_>, path: &str) -> Option<Statement<'a>> {
    let plan = layout.json(path).ok()??;
    let phases = plan.value["phases"].as_array()?.iter();
    let steps: Vec<&Value> = phases
        .filter_map(|phase| phase["tasks"].as_array())
        .flatten()
        .collect();
    let open: Vec<_> = steps.iter().filter(|step| step["done"] != true).collect();
    (!steps.is_empty()).then(|| Statement::Progress {
        done: steps.len() - open.len(),
        total: steps.len(),
        next: open.first().map(|step| tree::plain(&step["title"])),
    })
}

fn of_map<'a>(situation: &'a Situation<'_>) -> Vec<Statement<'a>> {
    let Some(RoadmapTask { id, .. }) = situation.task() else {
        return Vec::new();
    };
    let MappedTask {
        modules,
        source_paths,
        ..
    } = situation.placement();
    let mut statements = Vec::new();
    if !modules.is_empty() {
        let names = words::listed(modules.into_iter().map(str::to_owned));
        statements.push(Statement::Modules { id, names });
    }
    if !source_paths.is_empty() {
        let names = words::listed(source_paths.into_iter().map(str::to_owned));
        statements.push(Statement::SourcePaths { id, names });
    }
    let relations = situation.map.content.feature_relations.iter();
    let of_task = relations.filter(|entry| any_text(entry, &|text| mentions(text, id)));
    statements.extend(of_task.map(|entry| Statement::Relation {
        entry: entry.to_string(),
    }));
    statements
}

fn of_lessons<'a>(situation: &'a Situation<'_>) -> Vec<Statement<'a>> {
    let matched = situation
        .lessons
        .content
        .matching(&situation.card.message)
        .into_iter();
    let statements = matched.map(
        |(
            Lesson {
                id,
                lesson,
                cause,
                solution,
                ..
            },
            phrase,
        )| {
            let [lesson, cause, solution] =
                [lesson, cause, solution].map(|text| text.trim_end_matches('.'));
            Statement::Lesson {
                id,
                phrase,
                lesson,
                cause,
                solution,
            }
        },
    );
    statements.collect()
}

/// A Markdown document. It is empty unless the intent lists it.
struct Prose<'a> {
    path: &'a str,
    content: String,
    outline: Outline,
}

impl<'a> Prose<'a> {
    fn read(layout: &'a DocumentLayout<'_>, list: &ReadList, name: &str) -> Self {
        let path = layout.file(name);
        let mut content = list
            .has(path)
            .then(|| layout.read(path).ok())
            .flatten()
            .unwrap_or_default();
        content.truncate(markdown::start_within_limits(&content, &layout.root.limits).len());
        Self {
            path,
            outline: Outline::of(&content),
            content,
        }
    }
}

/// The lines that `wanted` accepts. `wanted` gets the heading and the line, both case-folded.
fn of_prose(
    situation: &Situation<'_>,
    prose: &Prose<'_>,
    wanted: impl Fn(&str, &str) -> bool,
) -> Vec<RelevantFact> {
    text::lines(&prose.content)
        .filter_map(|(start, line)| of_line(prose, start, line, &wanted))
        .take(situation.layout.settings.most_facts)
        .collect()
}

fn of_line(
    Prose { path, outline, .. }: &Prose<'_>,
    start: usize,
    line: &str,
    wanted: impl Fn(&str, &str) -> bool,
) -> Option<RelevantFact> {
    let heading = outline.headings[..outline
        .headings
        .partition_point(|heading| heading.span.start <= start)]
        .last()?;
    let line = line
        .trim()
        .trim_start_matches(['-', '*', '>', '|', ' '])
        .replace("**", "");
    // A command in a code block is treated like a command in backticks.
    let line = if outline.in_code_block(start) {
        format!("`{line}`")
    } else {
        line
    };
    let is_content = !heading.span.contains(&start)
        && !outline.in_comment(start)
        && !line.contains("```")
        && line.contains(char::is_alphanumeric);
    (is_content && wanted(&words::folded(&heading.text), &words::folded(&line))).then(|| {
        RelevantFact {
            section: Some(heading.text.clone()),
            ..stated(path, &line)
        }
    })
}
