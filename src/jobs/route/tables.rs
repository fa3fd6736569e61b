//! What `route` takes from the rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RouteSettings;
use super::eval_files::EvalShapes;
use crate::rules::{FactName, Section, Table, declare};

declare! {
    LIKELY_PHASE: Table<PhaseFacts<'static>, String> = "likely_phase";
    LIKELY_MODE: Table<ModeFacts<'static>, String> = "likely_mode";
    LIMITS: Table<LimitFacts<'static>, ModeLimits> = "limits";
    OVERRIDES: Table<RouteFacts<'static>, Override> = "route_overrides";
    OFFER: Table<OfferFacts, Offer> = "route_offer";
    EVALS: Section<EvalShapes> = "evals";
    ROUTE: Section<RouteSettings> = "route";
    /// Its values are the phases, in the order in which a task goes through them.
    TASK_PHASE: FactName = "task_phase";
    MODE: FactName = "mode";
}

#[derive(Serialize, JsonSchema)]
pub struct PhaseFacts<'a> {
    /// What is to be done, in the user's words.
    pub task: &'a str,
    /// The mode, if `--mode` gave one.
    pub mode: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct ModeFacts<'a> {
    /// What is to be done, in the user's words.
    pub task: &'a str,
    /// The phase that was given, or else the likely one.
    pub task_phase: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct LimitFacts<'a> {
    /// The mode that was given, or else the likely one.
    pub mode: &'a str,
    /// What is to be done. `gate phase` does not know.
    pub task: Option<&'a str>,
    /// The phase of the work. `gate phase` does not know.
    pub task_phase: Option<&'a str>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ModeLimits {
    /// The most skills that may lead, support and stand by.
    #[schemars(range(min = 1))]
    pub max_skills: usize,
    /// The score that the gate takes; 0 for no numeric gate.
    #[schemars(range(min = 0))]
    pub min_score: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct RouteFacts<'a> {
    /// What is to be done, in the user's words.
    pub task: &'a str,
    /// The phase that was given, or else the likely one.
    pub task_phase: &'a str,
    /// The mode that was given, or else the likely one.
    pub mode: &'a str,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Override {
    /// Skills that are active whatever their rank.
    pub pin: Vec<String>,
    /// Skills that get no role.
    pub exclude: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct OfferFacts {
    /// Whether the prompt starts with a slash command.
    pub is_command: bool,
    /// Whether the user's own words are only pleasantries, or there are none.
    pub is_filler: bool,
    /// The number of signs of a chore: a verb such as "rename", a place in the code, and a pasted diff.
    pub chore_cues: usize,
    /// The best match's confidence, as a multiple of `settings.route.min_confidence`.
    pub margin: f64,
    /// How sure the best match is, as `route` gives it under `fit`.
    pub fit: f64,
    /// Whether it is the hook that would propose, and not `route`.
    pub is_unasked: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Offer {
    /// Which skills get a role.
    pub skills: Offered,
    /// What is said when none does.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Offered {
    /// The best matches, and those that are required.
    Matching,
    /// Only those that a rule pins or a named file calls for.
    Required,
    None,
}
