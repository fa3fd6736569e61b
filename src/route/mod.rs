//! `route`: the few skills that should lead, support and stand by for a task.

pub(crate) mod batch;
mod fields;
mod index;
mod library;
mod pages;
mod phases;
mod ranking;
mod reasons;
mod roles;
pub(crate) mod tables;
pub(crate) mod triggers;
mod vocabulary;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::parse::lenient;
use crate::policy::project::Project;
use crate::policy::tables::TEXT;
use crate::prose::terms::Analyser;
use crate::report::findings::Finding;
use crate::rules::{Decision, Rules};
use crate::skills::listing::Listing;
use index::Index;
pub(crate) use pages::{Page, fitting_pages};
pub use roles::Role;
use tables::{
    LIKELY_MODE, LIKELY_PHASE, LIMITS, LimitFacts, MODE, ModeFacts, OVERRIDES, PHASE, PhaseFacts,
    ROUTE, RouteFacts,
};
use vocabulary::{Query, Vocabulary};

/// How skills are ranked, and given roles.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct RouteSettings {
    weights: ranking::Weights,
    cues: fields::Cues,
    roles: roles::RoleSettings,
    /// A task of only these words gets nothing.
    #[serde(deserialize_with = "lenient::lower_case")]
    filler: Vec<String>,
    /// The bytes of each body that count.
    #[schemars(range(max = 1_073_741_824))]
    body_bytes: usize,
    /// Under this, nothing leads.
    #[schemars(range(min = 0))]
    min_confidence: f64,
    /// The share of trigger tests that must pass.
    #[schemars(range(min = 0, max = 1))]
    min_pass: f64,
    /// Each phase's objective, and the words that suit it.
    pub phases: IndexMap<String, phases::Phase>,
}

/// What to route among, and how. The fields are the options of `skillrules route`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// Folders of skills. Empty for those that the project's clients read.
    pub skills: Vec<String>,
    /// The phase of the work, which favours the skills that suit it.
    pub phase: Option<String>,
    /// Such as `lite` or `strict`. By default it follows from the task's words.
    pub mode: Option<String>,
    pub(crate) occasion: Occasion,
    /// Include the trace of each table.
    pub explain: bool,
}

/// What calls for a route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// Anything that a user may type, which need not be work at all.
    #[default]
    Prompt,
    /// A phase of a task that is under way.
    Phase,
    /// Something in a task's way, so that the skill that fits it leads whatever the phase.
    Blocker,
}

/// The skills for a task.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Route {
    /// The phase that was given, or else the likely one.
    pub phase: String,
    /// The mode that was given, or else the likely one.
    pub mode: String,
    /// The most skills that the mode allows.
    pub budget: usize,
    /// The skill to follow, if any fits well enough.
    pub lead: Option<String>,
    /// Skills that cover what the lead does not.
    pub support: Vec<String>,
    /// Skills that may be needed next.
    pub standby: Vec<String>,
    /// The skills above, in that order, each with the reason for its role.
    pub chosen: Vec<Chosen>,
    /// The best matches, whether they have a role or not.
    pub ranking: Vec<Ranked>,
    /// How well the best match fits.
    pub confidence: f64,
    /// The trace of each table, when it was asked for.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub explain: Option<Vec<Decision>>,
    /// What was skipped or looked wrong on the way.
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

/// A skill with a role.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Chosen {
    /// The name to call it by.
    pub name: String,
    /// Its role.
    pub role: roles::Role,
    /// Its `SKILL.md`.
    pub path: String,
    /// The reason, in words.
    pub why: String,
}

/// A skill that matches the task.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ranked {
    /// The name to call it by.
    pub name: String,
    /// Comparable only within one ranking.
    pub score: f64,
    /// Its `SKILL.md`.
    pub path: String,
    /// The words that match.
    pub why: String,
}

/// A library, counted once for all the tasks that will be put to it.
pub(crate) struct Router<'p> {
    project: &'p Project,
    pub settings: RouteSettings,
    queries: Vec<Query>,
    index: Index,
    pub notes: Vec<Finding>,
}

impl<'p> Router<'p> {
    /// Counts only the terms of `tasks`, so one task costs one pass over the skills and no index.
    pub fn new(project: &'p Project, request: &Request, tasks: &[&str]) -> Result<Self> {
        let rules = project.rules();
        request.phase_and_mode(rules)?;
        let settings = ROUTE.read(rules)?;
        let mut vocabulary = Vocabulary::new(Analyser::new(TEXT.read(rules)?));
        let queries = tasks
            .iter()
            .map(|task| vocabulary.query(task, &settings.filler))
            .collect();
        let mut notes = Vec::new();
        let files = library::find(project, &request.skills, &mut notes)?;
        let listing = Listing::load(rules)?;
        let reader = library::Reader {
            root: project.root(),
            settings: &settings,
            listing,
        };
        let index = Index::build(&reader, &files, &vocabulary, &mut notes);
        notes.extend(
            index
                .skills
                .iter()
                .flat_map(|skill| phases::slips(skill, PHASE.values(rules))),
        );
        notes.extend(roles::misspelt_names(rules, &index));
        Ok(Self {
            project,
            settings,
            queries,
            index,
            notes,
        })
    }

    /// Routes the task at `position` among those that it was made for.
    pub fn route(&self, position: usize, request: &Request) -> Result<Route> {
        let (rules, query) = (self.project.rules(), &self.queries[position]);
        let (task, mut replies) = (query.text.as_str(), Vec::new());
        let (phase, mode) = request.phase_and_mode(rules)?;
        let phase = match phase {
            Some(given) => given,
            None => {
                let reply = LIKELY_PHASE.ask(
                    rules,
                    &PhaseFacts {
                        task,
                        mode: mode.as_deref(),
                    },
                )?;
                replies.extend(request.explain.then(|| reply.decision()));
                reply.choice()?
            }
        };
        let mode = match mode {
            Some(given) => given,
            None => {
                let reply = LIKELY_MODE.ask(
                    rules,
                    &ModeFacts {
                        task,
                        task_phase: &phase,
                    },
                )?;
                replies.extend(request.explain.then(|| reply.decision()));
                reply.choice()?
            }
        };
        let limits = LIMITS.ask(
            rules,
            &LimitFacts {
                mode: &mode,
                task: Some(task),
                task_phase: Some(&phase),
            },
        )?;
        let overridden = OVERRIDES.ask(
            rules,
            &RouteFacts {
                task,
                task_phase: &phase,
                mode: &mode,
            },
        )?;
        let (budget, overrides) = (limits.choice()?.max_skills, overridden.collected()?);
        if request.explain {
            replies.extend([limits.decision(), overridden.decision()]);
        }

        let RouteSettings {
            phases,
            cues,
            weights,
            min_confidence,
            ..
        } = &self.settings;
        let assigner = roles::RoleAssigner {
            router: self,
            phases: phases::Phases {
                order: PHASE.values(rules),
                settings: phases,
                cues,
            },
            query,
            phase: request.phase.is_some().then_some(phase.as_str()),
            occasion: request.occasion,
            overrides: &overrides,
        };
        let ranking::Ranking {
            mut matches,
            confidence,
        } = ranking::rank(&self.index, query, weights, |skill| {
            assigner.is_excluded(skill)
        });
        assigner.adjust(&mut matches);
        let confident = !query.is_filler && confidence >= *min_confidence;
        let chosen = assigner.assign(&matches, confident, budget);
        let in_role = |role| {
            chosen
                .iter()
                .filter(move |skill| skill.role == role)
                .map(|skill| skill.name.clone())
        };
        let ranked = matches
            .iter()
            .take(self.settings.roles.ranking)
            .map(|found| {
                let skill = &self.index.skills[found.skill];
                Ranked {
                    name: skill.name.clone(),
                    score: rounded(found.score),
                    path: skill.path.clone(),
                    why: assigner.why(found.skill),
                }
            });
        Ok(Route {
            lead: in_role(roles::Role::Lead).next(),
            support: in_role(roles::Role::Support).collect(),
            standby: in_role(roles::Role::Standby).collect(),
            ranking: ranked.collect(),
            confidence: rounded(confidence),
            explain: request
                .explain
                .then(|| replies.into_iter().collect())
                .transpose()?,
            mode,
            notes: Vec::new(),
            chosen,
            phase,
            budget,
        })
    }
}

impl Request {
    /// The phase and the mode that were given, spelt as the rules list them.
    fn phase_and_mode(&self, rules: &Rules) -> Result<(Option<String>, Option<String>)> {
        Ok((
            self.phase
                .as_ref()
                .map(|typed| PHASE.parse(rules, typed))
                .transpose()?,
            self.mode
                .as_ref()
                .map(|typed| MODE.parse(rules, typed))
                .transpose()?,
        ))
    }
}

impl Route {
    /// The lead and its support.
    pub fn active(&self) -> impl Iterator<Item = &Chosen> {
        self.chosen
            .iter()
            .filter(|skill| skill.role != roles::Role::Standby)
    }
}

/// Routes one task. A skill that cannot be read does not fail it; see [`Route::notes`].
pub fn run(project: &Project, task: &str, request: &Request) -> Result<Route> {
    let router = Router::new(project, request, &[task])?;
    Ok(Route {
        notes: router.notes.clone(),
        ..router.route(0, request)?
    })
}

fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
