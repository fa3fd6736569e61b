//! `route`: the few skills that should lead, support and stand by for a task.

pub(crate) mod batch;
mod eval_files;
mod fit;
pub(crate) mod library;
mod phases;
mod prompt;
mod reasons;
mod refusals;
mod roles;
pub(crate) mod router;
pub(crate) mod tables;
pub(crate) mod triggers;
mod typos;

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::tables::{MODE, TASK_PHASE};
use crate::diagnostics::{Finding, Result};
use crate::project::Project;
use crate::ranking::RankingSettings;
use crate::repo::Repo;
use crate::rules::{Decision, Rules};
pub use refusals::Excluded;
pub use roles::Role;
pub(crate) use router::Router;

/// How skills are ranked, and given roles.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct RouteSettings {
    #[serde(flatten)]
    ranking: RankingSettings,
    prompt: prompt::PromptCues,
    refusals: refusals::RefusalCues,
    roles: roles::RoleSettings,
    fit: fit::FitSettings,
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
    /// Take only what this client can call, under the names that it calls them by.
    pub client: Option<String>,
    /// With a client, the home folder that holds the user's own skills and installed plugins.
    pub home: Option<PathBuf>,
    /// Folders that count as enabled plugins.
    pub plugin_dirs: Vec<String>,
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
    /// A prompt that the hook has overheard. Nobody has asked, so a lead must be surer, and comes alone.
    Overheard,
    /// A phase of a task that is under way.
    Phase,
    /// Something in a task's way, so that the skill that fits it leads whatever the phase.
    Blocker,
}

impl Occasion {
    fn is_prompt(self) -> bool {
        matches!(self, Self::Prompt | Self::Overheard)
    }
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
    /// The skills that the task rules out. They have no role and no rank.
    #[serde(default)]
    pub excluded: Vec<Excluded>,
    /// Why no skill was chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub silence: Option<String>,
    /// How well the best match fits.
    pub confidence: f64,
    /// How sure that is, by the words of its name and description and by its lead over the next. The hook needs 0.25.
    #[serde(default)]
    pub fit: f64,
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

impl Request {
    /// The phase and the mode that were given, spelt as the rules list them.
    fn phase_and_mode(&self, rules: &Rules) -> Result<(Option<String>, Option<String>)> {
        Ok((
            self.phase
                .as_ref()
                .map(|typed| TASK_PHASE.parse(rules, typed))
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
    answer(&project.repo()?, task, request)
}

pub(crate) fn answer(repo: &Repo<'_>, task: &str, request: &Request) -> Result<Route> {
    let router = Router::new(repo, request, &[task])?;
    Ok(Route {
        notes: router.notes.clone(),
        ..router.route(0, request)?
    })
}

fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
