//! `route`: the few skills that should lead, support and stand by for a task.

pub mod batch;
mod fields;
mod index;
mod library;
mod pages;
mod phases;
mod ranking;
mod reasons;
mod roles;
pub mod triggers;
mod vocabulary;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::findings::Finding;
use crate::base::lenient;
use crate::base::terms::Analyser;
use crate::error::Result;
use crate::project::Project;
use crate::rules::{Decision, Facts};
use crate::skills::listing::Listing;
use index::Index;
pub use pages::{Page, fitting_pages};
use vocabulary::{Query, Vocabulary};

pub const MODE: &str = "mode";
pub const PHASE: &str = "task_phase";
const LIMITS: &str = "limits";
const OVERRIDES: &str = "route_overrides";

/// `[settings.route]`.
#[derive(Deserialize)]
pub struct Settings {
    weights: ranking::Weights,
    cues: fields::Cues,
    roles: roles::Settings,
    #[serde(deserialize_with = "lenient::lower_case")]
    filler: Vec<String>,
    body_bytes: usize,
    min_confidence: f64,
    min_pass: f64,
    pub phases: IndexMap<String, phases::Phase>,
}

/// A row of `[choose.limits]`.
#[derive(Deserialize)]
pub struct ModeLimits {
    pub max_skills: usize,
    pub min_score: f64,
}

#[derive(Clone, Default)]
pub struct Request {
    /// Empty for the project's client folders.
    pub skills: Vec<String>,
    pub phase: Option<String>,
    pub mode: Option<String>,
    pub occasion: Occasion,
    pub explain: bool,
}

/// What calls for a route.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Occasion {
    /// Anything that a user may type, which need not be work at all.
    #[default]
    Prompt,
    /// A phase of a task that is under way.
    Phase,
    /// Something in a task's way, so that the skill that fits it leads whatever the phase.
    Blocker,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Route {
    pub phase: String,
    pub mode: String,
    pub budget: usize,
    pub lead: Option<String>,
    pub support: Vec<String>,
    pub standby: Vec<String>,
    /// The skills above, in that order, each with the reason for its role.
    pub chosen: Vec<Chosen>,
    pub ranking: Vec<Ranked>,
    confidence: f64,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub explain: Option<Vec<Decision>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Chosen {
    pub name: String,
    pub role: roles::Role,
    path: String,
    pub why: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ranked {
    pub name: String,
    pub score: f64,
    path: String,
    why: String,
}

/// A library, counted once for all the tasks that will be put to it.
pub struct Router<'p> {
    project: &'p Project,
    pub settings: Settings,
    queries: Vec<Query>,
    index: Index,
    pub notes: Vec<Finding>,
}

impl<'p> Router<'p> {
    /// Counts only the terms of `tasks`, so one task costs one pass over the skills and no index.
    pub fn new(project: &'p Project, request: &Request, tasks: &[&str]) -> Result<Self> {
        let rules = project.rules();
        request.facts(project)?;
        let settings: Settings = rules.settings("route")?;
        let mut vocabulary = Vocabulary::new(Analyser::new(rules.settings("text")?));
        let queries = tasks.iter().map(|task| vocabulary.query(task, &settings.filler)).collect();
        let mut notes = Vec::new();
        let files = library::find(project, &request.skills, &mut notes)?;
        let listing = Listing::load(rules)?;
        let reader = library::Reader { root: project.root(), settings: &settings, listing };
        let index = Index::build(&reader, &files, &vocabulary, &mut notes);
        notes.extend(
            index.skills.iter().flat_map(|skill| phases::slips(skill, rules.listed(PHASE))),
        );
        notes.extend(roles::misspelt_names(rules, &index));
        Ok(Self { project, settings, queries, index, notes })
    }

    /// Routes the task at `position` among those that it was made for.
    pub fn route(&self, position: usize, request: &Request) -> Result<Route> {
        let (rules, query) = (self.project.rules(), &self.queries[position]);
        let mut facts = request.facts(self.project)?.with("task", query.text.as_str());
        let mut consulted = Vec::new();
        for (fact, table) in [(PHASE, "likely_phase"), (MODE, "likely_mode")] {
            if !facts.has(fact) {
                let answer = rules.evaluate(&facts)?.row(table)?.label();
                facts.set(fact, answer);
                consulted.push(table);
            }
        }
        consulted.extend([LIMITS, OVERRIDES]);
        let evaluation = rules.evaluate(&facts)?;
        let named = |fact: &str| facts.text(fact).unwrap_or_default().to_owned();
        let (phase, budget) = (named(PHASE), evaluation.choice::<ModeLimits>(LIMITS)?.max_skills);
        let overrides = evaluation.collected(OVERRIDES)?;
        let Settings { phases, cues, weights, min_confidence, .. } = &self.settings;
        let casting = roles::Casting {
            router: self,
            phases: phases::Phases { order: rules.listed(PHASE), settings: phases, cues },
            query,
            phase: request.phase.is_some().then_some(phase.as_str()),
            occasion: request.occasion,
            overrides: &overrides,
        };
        let ranking::Ranking { mut matches, confidence } =
            ranking::rank(&self.index, query, weights, |skill| casting.is_excluded(skill));
        casting.adjust(&mut matches);
        let confident = !query.is_filler && confidence >= *min_confidence;
        let chosen = casting.assign(&matches, confident, budget);
        let in_role = |role| {
            chosen.iter().filter(move |skill| skill.role == role).map(|skill| skill.name.clone())
        };
        let ranked = matches.iter().take(self.settings.roles.ranking).map(|found| {
            let skill = &self.index.skills[found.skill];
            Ranked {
                name: skill.name.clone(),
                score: rounded(found.score),
                path: skill.path.clone(),
                why: casting.why(found.skill),
            }
        });
        Ok(Route {
            lead: in_role(roles::Role::Lead).next(),
            support: in_role(roles::Role::Support).collect(),
            standby: in_role(roles::Role::Standby).collect(),
            ranking: ranked.collect(),
            confidence: rounded(confidence),
            explain: request.explain.then(|| evaluation.decisions(consulted)).transpose()?,
            mode: named(MODE),
            chosen,
            phase,
            budget,
        })
    }
}

impl Request {
    fn facts(&self, project: &Project) -> Result<Facts> {
        let mut facts = Facts::new();
        for (fact, given) in [(PHASE, &self.phase), (MODE, &self.mode)] {
            given.iter().try_for_each(|value| facts.set_typed(project.rules(), fact, value))?;
        }
        Ok(facts)
    }
}

impl Route {
    /// The lead and its support.
    pub fn active(&self) -> impl Iterator<Item = &Chosen> {
        self.chosen.iter().filter(|skill| skill.role != roles::Role::Standby)
    }
}

/// One task, and what was noticed on the way.
pub fn run(project: &Project, task: &str, request: &Request) -> Result<(Route, Vec<Finding>)> {
    let router = Router::new(project, request, &[task])?;
    Ok((router.route(0, request)?, router.notes))
}

fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
