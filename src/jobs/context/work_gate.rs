//! `gate work`: whether work may go on, by what a feature's files show.

use schemars::JsonSchema;
use serde::Serialize;

use super::staged;
use super::staged::evidence::Observations;
use super::survey::Survey;
use super::tables::{WORK_BLOCKERS, WorkFacts};
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::paths;
use crate::repo::{FeatureChoice, LayoutReader, Progress, Repo, Work};
use crate::rules::Decision;
use crate::syntax::lenient;
use crate::text::words;

pub struct Request {
    pub before: String,
    pub task: Option<String>,
    pub layout: Option<String>,
    pub explain: bool,
}

/// Whether work may go on. Paths count from the root.
#[derive(Serialize, JsonSchema)]
pub struct WorkGate {
    pub passed: bool,
    blockers: Vec<Blocker>,
    /// What rows that do not block have found.
    warnings: Vec<Blocker>,
    before: String,
    layout: String,
    /// The feature, and what named it.
    task: Option<String>,
    task_source: Option<String>,
    progress: Option<Progress>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Decision>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

impl WorkGate {
    /// Each blocker on one line.
    pub fn blocker_lines(&self) -> Vec<String> {
        self.blockers
            .iter()
            .map(|blocker| format!("{} ({}: {})", blocker.code, blocker.path, blocker.message))
            .collect()
    }
}

#[derive(Serialize, JsonSchema)]
struct Blocker {
    code: String,
    message: String,
    path: String,
    /// 1 for a problem with a whole file or folder.
    line: u32,
}

pub fn run(repo: &Repo<'_>, request: &Request) -> Result<WorkGate> {
    let rules = repo.rules();
    let survey = Survey::of(repo)?;
    let points = rules.listed_for(WORK_BLOCKERS.name, "before");
    let before = points
        .iter()
        .find(|point| lenient::same_name(point, &request.before))
        .ok_or_else(|| {
            let help = words::suggest(&request.before, points.iter().map(String::as_str));
            Error::request(format!("`--before` cannot be `{}`", request.before), help)
        })?;
    let mut layouts = survey.layouts_in_use(request.layout.as_deref(), request.task.as_deref())?;
    layouts.retain(|found| found.layout.reader == LayoutReader::Features);
    let found = layouts.first().ok_or_else(|| {
        let help = format!(
            "it reads task lists in Markdown; the layouts that have them are {}",
            survey.looked_for(Some(LayoutReader::Features))
        );
        Error::request("`gate work` finds no features here", help)
    })?;
    let features = found.features();
    let mut choice = survey.choose(found, &features, request.task.as_deref());
    if found.is_a_guess(&choice, &features) {
        choice = FeatureChoice::not_named(&features);
    }
    let work = choice
        .feature
        .clone()
        .map(|feature| Work::read(found, feature));
    let seen = Observations::of(found, &choice, work.as_ref());
    let reply = WORK_BLOCKERS.ask(
        rules,
        &WorkFacts {
            before,
            evidence: &seen.facts(),
        },
    )?;
    let top = found.top_from(repo.root());
    let mut blockers = Vec::new();
    let mut warnings = Vec::new();
    for gap in reply
        .collected()?
        .iter()
        .flat_map(|(row, rule)| seen.gaps(row, rule, &[("before", before)]))
    {
        let list = if gap.blocking {
            &mut blockers
        } else {
            &mut warnings
        };
        list.push(Blocker {
            code: gap.code,
            message: gap.message,
            path: paths::join(&top, &gap.path),
            line: gap.line.unwrap_or(1),
        });
    }
    let pointer = choice
        .problem
        .clone()
        .map(|problem| problem.worked_around("ignored"));
    Ok(WorkGate {
        passed: blockers.is_empty(),
        blockers,
        warnings,
        before: before.clone(),
        layout: found.layout.name.clone(),
        task: choice.feature.as_ref().map(|feature| feature.name.clone()),
        task_source: choice.feature.as_ref().map(|_| choice.source.clone()),
        progress: work.as_ref().map(Work::progress),
        explain: request.explain.then(|| reply.decision()).transpose()?,
        notes: pointer
            .into_iter()
            .chain(staged::other_layouts(&layouts))
            .collect(),
    })
}
