//! The ten-part report on a task, from its journal.

use serde::Serialize;
use serde_json::Value;

use super::gate::{self, Gate};
use super::journal::{self, Entry, Event, Journal};
use crate::base::findings::Finding;
use crate::base::{tree, words};
use crate::error::Result;
use crate::project::Project;
use crate::route::{Chosen, Route, Settings};

#[derive(Serialize)]
pub struct Report {
    name: String,
    goal: String,
    done: bool,
    phase: String,
    objective: String,
    mode: String,
    budget: usize,
    threshold: Option<Value>,
    architecture: Vec<Stage>,
    constraints: Vec<String>,
    blocked: Vec<String>,
    order: Order,
    active_skills: Vec<Chosen>,
    add_drop: AddDrop,
    handoff: Option<Handoff>,
    /// The last gate, whichever checkpoint it was at.
    score: Option<Gate>,
    kpi: Kpi,
    next_checkpoint: String,
    /// Whether the latest checkpoint's gate failed.
    #[serde(skip)]
    pub failed: bool,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

#[derive(Serialize)]
struct Stage {
    phase: String,
    state: &'static str,
    lead: Option<String>,
}

#[derive(Serialize)]
struct Order {
    lead: Option<String>,
    support: Vec<String>,
    standby: Vec<String>,
}

#[derive(Serialize)]
struct AddDrop {
    added: Vec<String>,
    dropped: Vec<String>,
    why: String,
}

#[derive(Serialize)]
struct Handoff {
    /// False for one that is only expected.
    happened: bool,
    from_skill: Option<String>,
    to_skill: Option<String>,
    why_now: String,
    why_not_others: String,
    drop_after_handoff: Vec<String>,
}

#[derive(Serialize)]
struct Kpi {
    /// In seconds, up to now or to the last gate.
    lead_time: u64,
    rework_pct: Value,
    regression_pct: Value,
    blocked_pct: Value,
}

impl Report {
    pub(super) fn new(
        project: &Project,
        name: &str,
        journal: Journal,
        notes: Vec<Finding>,
    ) -> Result<Self> {
        let (rules, entries) = (project.rules(), &journal.entries);
        let (last, earlier) = entries.split_last().ok_or_else(|| journal::no_task(name))?;
        let (route, before) = (&last.route, earlier.last());
        let objective = rules
            .settings::<Settings>("route")?
            .phases
            .swap_remove(&route.phase)
            .map_or_else(|| format!("finish {}", route.phase), |phase| phase.objective);
        let threshold = gate::threshold(rules, &route.mode)?;
        let current = last.leads.get_index_of(&route.phase).unwrap_or(0);
        let stage = |(position, (phase, lead)): (usize, (&String, &Option<String>))| {
            let state = if position < current || last.done {
                "passed"
            } else if position == current {
                "current"
            } else {
                "ahead"
            };
            Stage { phase: phase.clone(), state, lead: lead.clone() }
        };
        let add_drop = add_drop(last, before);
        Ok(Self {
            name: name.to_owned(),
            goal: last.goal.clone(),
            done: last.done,
            phase: route.phase.clone(),
            mode: route.mode.clone(),
            budget: route.budget,
            architecture: last.leads.iter().enumerate().map(stage).collect(),
            constraints: last.constraints.clone(),
            blocked: last.blocked.clone(),
            order: Order {
                lead: route.lead.clone(),
                support: route.support.clone(),
                standby: route.standby.clone(),
            },
            active_skills: route.active().filter(|_| !last.done).cloned().collect(),
            handoff: before
                .and_then(|before| handoff(last, before, &add_drop))
                .or_else(|| expected_handoff(last, current)),
            score: entries.iter().rev().find_map(|entry| entry.gate.clone()),
            kpi: kpi(entries, last),
            next_checkpoint: next_checkpoint(
                last,
                &objective,
                threshold.map(|_| gate::scores_form(rules)).transpose()?,
            ),
            threshold: threshold.map(tree::number),
            failed: last.gate.as_ref().is_some_and(|gate| !gate.passed),
            notes: [journal.notes.clone(), notes].concat(),
            add_drop,
            objective,
        })
    }
}

fn add_drop(last: &Entry, before: Option<&Entry>) -> AddDrop {
    let active = |entry: &Entry| {
        Vec::from_iter(entry.route.active().filter(|_| !entry.done).map(|skill| skill.name.clone()))
    };
    let (now, then) = (active(last), before.map(active).unwrap_or_default());
    let why = match before {
        None => "the task has started".to_owned(),
        Some(_) if last.done => "the last phase has passed".to_owned(),
        Some(before) if before.route.phase != last.route.phase => {
            format!("{} has passed and {} begins", before.route.phase, last.route.phase)
        }
        Some(_) if !last.blocked.is_empty() => {
            format!("the work is blocked: {}", last.blocked.join("; "))
        }
        Some(before) if before.constraints != last.constraints => format!(
            "there is a new constraint: {}",
            last.constraints.last().map_or("", String::as_str)
        ),
        Some(_) => format!("the task is still in {}", last.route.phase),
    };
    let missing_from = |all: &[String], others: &[String]| {
        all.iter().filter(|name| !others.contains(name)).cloned().collect()
    };
    AddDrop { added: missing_from(&now, &then), dropped: missing_from(&then, &now), why }
}

fn handoff(last: &Entry, before: &Entry, change: &AddDrop) -> Option<Handoff> {
    (before.route.phase != last.route.phase || before.route.lead != last.route.lead).then(|| {
        Handoff {
            happened: true,
            from_skill: before.route.lead.clone(),
            to_skill: last.route.lead.clone(),
            why_now: change.why.clone(),
            why_not_others: why_not_others(&last.route),
            drop_after_handoff: change.dropped.clone(),
        }
    })
}

fn why_not_others(route: &Route) -> String {
    let lead = route.ranking.iter().position(|skill| Some(&skill.name) == route.lead.as_ref());
    let Some(lead) = lead else {
        let reason = if route.lead.is_some() { "it is the one for" } else { "no skill fits" };
        return format!("{reason} {}", route.phase);
    };
    let (above, below) = (&route.ranking[..lead], &route.ranking[lead + 1..]);
    let reasons = (above.iter().map(|skill| format!("{} is not for {}", skill.name, route.phase)))
        .chain(below.iter().map(|skill| {
            format!(
                "{} scores {:.0}% of it",
                skill.name,
                100.0 * skill.score / route.ranking[lead].score
            )
        }));
    Some(words::listed(reasons))
        .filter(|reasons| !reasons.is_empty())
        .unwrap_or_else(|| "no other skill matches the task".to_owned())
}

/// The first change of lead that the phases ahead would bring.
fn expected_handoff(last: &Entry, current: usize) -> Option<Handoff> {
    let (phase, to_skill) = last
        .leads
        .iter()
        .skip(current + 1)
        .find(|(_, lead)| **lead != last.route.lead)
        .filter(|_| !last.done)?;
    Some(Handoff {
        happened: false,
        from_skill: last.route.lead.clone(),
        to_skill: to_skill.clone(),
        why_now: format!("when {phase} begins"),
        why_not_others: to_skill.as_ref().map_or_else(
            || format!("no skill fits {phase}"),
            |name| format!("{name} fits {phase} best"),
        ),
        drop_after_handoff: Vec::new(),
    })
}

fn kpi(entries: &[Entry], last: &Entry) -> Kpi {
    let percent = |marks: Vec<bool>| {
        tree::number(
            (1000.0 * marks.iter().filter(|marked| **marked).count() as f64
                / marks.len().max(1) as f64)
                .round()
                / 10.0,
        )
    };
    let checkpoints = || entries.iter().filter(|entry| entry.event == Event::Checkpoint);
    Kpi {
        lead_time: entries
            .iter()
            .find(|entry| entry.done && last.done)
            .map_or_else(super::now, |entry| entry.at)
            .saturating_sub(last.started_at),
        rework_pct: percent(
            checkpoints().filter_map(|entry| Some(!entry.gate.as_ref()?.passed)).collect(),
        ),
        regression_pct: percent(checkpoints().map(|entry| entry.regression).collect()),
        blocked_pct: percent(checkpoints().map(|entry| !entry.blocked.is_empty()).collect()),
    }
}

fn next_checkpoint(last: &Entry, objective: &str, scores_form: Option<String>) -> String {
    let command = scores_form.map_or_else(
        || "`task checkpoint`".to_owned(),
        |form| format!("`task checkpoint --scores {form}`"),
    );
    match last.gate.as_ref().filter(|gate| !gate.passed) {
        Some(gate) => {
            let faults =
                if gate.weak_criteria.is_empty() { &gate.blockers } else { &gate.weak_criteria };
            format!("after a corrective pass on {}, run {command}", faults.join(", "))
        }
        None if last.done => "none: every phase has passed".to_owned(),
        None if !last.blocked.is_empty() => format!(
            "once \"{}\" is cleared and {} is finished, run {command}",
            last.blocked.join("; "),
            last.route.phase
        ),
        None => format!(
            "when you have met the objective ({objective}), run {command}; sooner with `--constraint` or `--blocked`"
        ),
    }
}
