//! `route --test`: every skill's evals, against the whole library.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::eval_files::TriggerCase;
use super::library::SkillLibrary;
use super::router::Router;
use super::tables::EVALS;
use super::{Request, reasons, rounded};
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{paths, walk};
use crate::ranking::PageField;
use crate::repo::skills::evals;
use crate::repo::{NEW, Repo};

const MOST_THEFTS: usize = 10;
const MOST_WORDS: usize = 5;

/// How well the skills' own evals are routed.
#[derive(Serialize, JsonSchema)]
pub struct TriggerReport {
    pub passed: bool,
    /// The trigger tests, or the prompts of output evals in a library that has no trigger tests.
    total: usize,
    pass_rate: f64,
    min_pass: f64,
    /// Queries that should trigger their skill.
    positives: PassCount,
    /// Queries that should not. A router that never speaks passes all of these.
    negatives: PassCount,
    /// The prompts of output evals, each taken as a query that should trigger its skill.
    output_prompts: PassCount,
    /// The pairs of skills that steal most from each other.
    thefts: Vec<Theft>,
    /// Of those that `total` counts.
    failures: Vec<TriggerFailure>,
}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
struct PassCount {
    total: usize,
    passed: usize,
}

#[derive(Serialize, JsonSchema)]
struct Theft {
    skill: String,
    stolen_by: String,
    /// The number of queries.
    count: usize,
    /// Their words that the thief has, the commonest first.
    words: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct TriggerFailure {
    skill: String,
    query: String,
    should_trigger: bool,
    /// The skill that led in its place.
    stolen_by: Option<String>,
}

/// One case, and the skill that led for it.
struct Trial<'a> {
    position: usize,
    case: &'a TriggerCase,
    skill: &'a str,
    lead: Option<String>,
}

impl Trial<'_> {
    fn should_trigger(&self) -> bool {
        self.case.should_trigger != Some(false)
    }

    fn passed(&self) -> bool {
        (self.lead.as_deref() == Some(self.skill)) == self.should_trigger()
    }

    fn thief(&self) -> Option<&String> {
        self.lead
            .as_ref()
            .filter(|_| self.should_trigger() && !self.passed())
    }
}

/// A query should trigger a skill when that skill leads. Only `SKILL.md` is ever counted, so the
/// queries cannot vouch for themselves.
pub fn run(
    repo: &Repo<'_>,
    request: &Request,
    min_pass: Option<f64>,
) -> Result<(TriggerReport, Vec<Finding>)> {
    let mut notes = Vec::new();
    let cases = cases(repo, request, &mut notes)?;
    let router = Router::new(
        repo,
        request,
        &cases
            .iter()
            .map(|(_, case)| case.query.as_str())
            .collect::<Vec<_>>(),
    )?;
    let names: HashMap<&str, &str> = router
        .skills
        .iter()
        .map(|skill| (&*skill.path, &*skill.name))
        .collect();
    // A skill that is broken or hidden from the model is not routed, and so has nothing to test.
    let routable = cases
        .iter()
        .enumerate()
        .filter_map(|(position, (path, case))| Some((position, case, *names.get(&**path)?)));
    let routable: Vec<_> = routable.collect();
    let trials = walk::map_all(&routable, |&(position, case, skill)| {
        Ok(Trial {
            position,
            case,
            skill,
            lead: router.route(position, request)?.lead,
        })
    });
    let trials: Vec<Trial<'_>> = trials.into_iter().collect::<Result<_>>()?;
    if trials.is_empty() {
        return Err(nothing_to_run(notes.first()));
    }

    // With no query that should trigger, the prompts of output evals stand in for those.
    let has_positives = trials
        .iter()
        .any(|trial| trial.case.should_trigger == Some(true));
    let counted: Vec<_> = trials
        .iter()
        .filter(|trial| trial.case.should_trigger.is_some() || !has_positives)
        .collect();
    let failures = counted
        .iter()
        .filter(|trial| !trial.passed())
        .map(|trial| TriggerFailure {
            skill: trial.skill.to_owned(),
            query: trial.case.query.clone(),
            should_trigger: trial.should_trigger(),
            stolen_by: trial.thief().cloned(),
        });
    let failures: Vec<TriggerFailure> = failures.collect();
    let share = (counted.len() - failures.len()) as f64 / counted.len() as f64;
    let min_pass = min_pass.unwrap_or(router.settings.min_pass);
    let report = TriggerReport {
        passed: share >= min_pass,
        total: counted.len(),
        pass_rate: rounded(share),
        min_pass,
        positives: tally(&trials, Some(true)),
        negatives: tally(&trials, Some(false)),
        output_prompts: tally(&trials, None),
        thefts: thefts(&router, &trials),
        failures,
    };
    notes.extend(router.notes.iter().cloned());
    Ok((report, notes))
}

/// Each with its skill's path. A query that a scaffold left for its author to write is no test.
fn cases(
    repo: &Repo<'_>,
    request: &Request,
    notes: &mut Vec<Finding>,
) -> Result<Vec<(String, TriggerCase)>> {
    let rules = repo.rules();
    let shapes = EVALS.read(rules)?;
    let library = SkillLibrary::find(repo, request, &mut Vec::new())?;
    let marker = NEW.read(rules)?.marker;
    let mut cases = Vec::new();
    for skill in library.entries.iter().filter(|entry| !entry.is_command) {
        let written = shapes
            .cases(repo.root(), skill, notes)
            .into_iter()
            .filter(|case| !case.query.contains(&marker));
        cases.extend(written.map(|case| (library.view.shown(&skill.path), case)));
    }
    Ok(cases)
}

fn tally(trials: &[Trial<'_>], kind: Option<bool>) -> PassCount {
    let of_kind = trials
        .iter()
        .filter(|trial| trial.case.should_trigger == kind);
    PassCount {
        total: of_kind.clone().count(),
        passed: of_kind.filter(|trial| trial.passed()).count(),
    }
}

fn thefts(router: &Router<'_>, trials: &[Trial<'_>]) -> Vec<Theft> {
    let mut pairs: IndexMap<(&str, &str), Vec<usize>> = IndexMap::new();
    for (trial, thief) in trials
        .iter()
        .filter_map(|trial| Some((trial, trial.thief()?)))
    {
        pairs
            .entry((trial.skill, thief))
            .or_default()
            .push(trial.position);
    }
    pairs.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
    let worst = pairs
        .into_iter()
        .take(MOST_THEFTS)
        .map(|((skill, thief), stolen)| Theft {
            skill: skill.to_owned(),
            stolen_by: thief.to_owned(),
            count: stolen.len(),
            words: luring_words(router, thief, &stolen),
        });
    worst.collect()
}

/// The words of the tasks at the positions `stolen` that drew them to `thief`.
fn luring_words(router: &Router<'_>, thief: &str, stolen: &[usize]) -> Vec<String> {
    let Some(thief) = router.skills.iter().position(|skill| skill.name == thief) else {
        return Vec::new();
    };
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    for &task in stolen {
        let fields = [
            PageField::Name,
            PageField::Description,
            PageField::WhenToUse,
            PageField::Body,
        ]
        .into_iter();
        let shared = fields.flat_map(|field| {
            reasons::shared_words(&router.index, thief, router.query(task), field)
        });
        for word in shared.collect::<IndexSet<&str>>() {
            *counts.entry(word).or_default() += 1;
        }
    }
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts
        .into_keys()
        .take(MOST_WORDS)
        .map(str::to_owned)
        .collect()
}

fn nothing_to_run(cause: Option<&Finding>) -> Error {
    let usual = paths::join(evals::FOLDER, evals::TRIGGER_FILES[0]);
    let advice = format!("write queries in a skill's {usual}; `skillrules new` starts one");
    Error::request(
        "no skill has trigger evals that can be run",
        cause.map_or(advice, Finding::to_string),
    )
}
