//! The ten-part report on a task, from its journal.

use std::cmp::Ordering;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::gate::PhaseGate;
use super::journal::{Journal, JournalEntry};
use super::kpi::Kpi;
use super::{gate, journal};
use crate::diagnostics::{Finding, Result};
use crate::jobs::route::tables::{LIKELY_MODE, MODE, ModeFacts, ROUTE};
use crate::jobs::route::{Chosen, Route};
use crate::repo::Repo;
use crate::rules::{Decision, Rules};
use crate::syntax::tree;
use crate::text::words;

#[derive(Serialize, JsonSchema)]
pub struct TaskReport {
    name: String,
    goal: String,
    /// The feature whose files each gate also needs.
    feature: Option<String>,
    done: bool,
    phase: String,
    objective: String,
    mode: String,
    /// A stricter mode that the constraints call for.
    suggested_mode: Option<String>,
    budget: usize,
    #[schemars(with = "Option<f64>")]
    threshold: Option<Value>,
    architecture: Vec<Stage>,
    constraints: Vec<String>,
    /// Those that still stand.
    blocked: Vec<String>,
    /// The latest.
    note: Option<String>,
    order: Order,
    active_skills: Vec<Chosen>,
    add_drop: AddDrop,
    handoff: Option<Handoff>,
    /// The last gate, whichever checkpoint it was at.
    score: Option<PhaseGate>,
    kpi: Kpi,
    next_checkpoint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Vec<Decision>>,
    /// Whether the latest checkpoint's gate failed.
    #[serde(skip)]
    pub failed: bool,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
struct Stage {
    phase: String,
    state: &'static str,
    lead: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Order {
    lead: Option<String>,
    support: Vec<String>,
    standby: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct AddDrop {
    added: Vec<String>,
    dropped: Vec<String>,
    why: String,
}

#[derive(Serialize, JsonSchema)]
struct Handoff {
    /// False for one that is only expected.
    happened: bool,
    from_skill: Option<String>,
    to_skill: Option<String>,
    why_now: String,
    why_not_others: String,
    drop_after_handoff: Vec<String>,
}

/// What the parts of a report are drawn from. Its sentences are the templates under `task/`.
struct RecentEntries<'a> {
    repo: &'a Repo<'a>,
    last: &'a JournalEntry,
    before: Option<&'a JournalEntry>,
}

impl TaskReport {
    pub(super) fn new(repo: &Repo<'_>, name: &str, journal: Journal) -> Result<Self> {
        let rules = repo.rules();
        let entries = &journal.entries;
        let (last, earlier) = entries.split_last().ok_or_else(|| journal::no_task(name))?;
        let route = &last.route;
        let history = RecentEntries {
            repo,
            last,
            before: earlier.last(),
        };
        let phase = ROUTE.read(rules)?.phases.swap_remove(&route.phase);
        let objective = phase.map_or_else(
            || format!("{} is finished", route.phase),
            |phase| phase.objective,
        );
        let threshold = gate::threshold(rules, &route.mode)?;
        let blocked = journal::open_blockers(entries.iter());
        let add_drop = history.add_drop()?;
        let next = json!({
            "phase": route.phase,
            "objective": objective,
            "done": last.done,
            "blocked": blocked,
            "gate": last.gate, "block": last.block,
            "advanced": history.passed_phase().is_some(),
            "scores_form": threshold.map(|_| gate::scores_form(rules)).transpose()?,
        });
        Ok(Self {
            name: name.to_owned(),
            goal: last.goal.clone(),
            feature: last.feature.clone(),
            done: last.done,
            phase: route.phase.clone(),
            mode: route.mode.clone(),
            suggested_mode: stricter_mode(rules, last)?,
            budget: route.budget,
            threshold: threshold.map(tree::number),
            architecture: history.stages(),
            constraints: last.constraints.clone(),
            blocked: blocked.to_vec(),
            note: entries.iter().rev().find_map(|entry| entry.note.clone()),
            order: Order {
                lead: route.lead.clone(),
                support: route.support.clone(),
                standby: route.standby.clone(),
            },
            active_skills: active(last).cloned().collect(),
            handoff: history.handoff(&add_drop)?,
            score: entries.iter().rev().find_map(|entry| entry.gate.clone()),
            kpi: Kpi::of(entries, last.started_at),
            next_checkpoint: history.say("next_checkpoint", &next)?,
            explain: None,
            failed: last.gate.as_ref().is_some_and(|gate| !gate.passed),
            notes: journal.notes.clone(),
            add_drop,
            objective,
        })
    }

    /// Adds what only the command that wrote the last entry knows.
    pub(super) fn with(mut self, notes: Vec<Finding>, explain: Option<Vec<Decision>>) -> Self {
        self.notes.extend(notes);
        Self { explain, ..self }
    }
}

impl RecentEntries<'_> {
    fn say(&self, template: &str, context: &Value) -> Result<String> {
        Ok(words::one_line(
            &self
                .repo
                .render(&format!("task/{template}.txt.j2"), context)?,
        ))
    }

    fn position(&self) -> usize {
        self.last
            .leads
            .get_index_of(&self.last.route.phase)
            .unwrap_or(0)
    }

    /// The phase that the last checkpoint left behind, if it did.
    fn passed_phase(&self) -> Option<&String> {
        Some(&self.before?.route.phase).filter(|phase| **phase != self.last.route.phase)
    }

    fn stages(&self) -> Vec<Stage> {
        let mut stages = Vec::new();
        for (position, (phase, lead)) in self.last.leads.iter().enumerate() {
            let state = match position.cmp(&self.position()) {
                _ if self.last.done => "passed",
                Ordering::Less => "passed",
                Ordering::Equal => "current",
                Ordering::Greater => "ahead",
            };
            stages.push(Stage {
                phase: phase.clone(),
                state,
                lead: lead.clone(),
            });
        }
        stages
    }

    fn add_drop(&self) -> Result<AddDrop> {
        let Self { last, before, .. } = *self;
        let now = active_names(last);
        let then = before.map(active_names).unwrap_or_default();
        let constraints_before = before.map_or(0, |before| before.constraints.len());
        let change = json!({
            "started": before.is_none(),
            "done": last.done,
            "phase": last.route.phase,
            "passed_phase": self.passed_phase(),
            "blocked": last.blocked,
            "new_constraints": last.constraints.get(constraints_before..),
            "expected": false,
        });
        Ok(AddDrop {
            added: now.difference(&then).map(ToString::to_string).collect(),
            dropped: then.difference(&now).map(ToString::to_string).collect(),
            why: self.say("why_now", &change)?,
        })
    }

    /// The handoff that has just happened, or else the first that the phases ahead would bring.
    fn handoff(&self, change: &AddDrop) -> Result<Option<Handoff>> {
        let route = &self.last.route;
        if let Some(before) = self.before
            && (self.passed_phase().is_some() || before.route.lead != route.lead)
        {
            return Ok(Some(Handoff {
                happened: true,
                from_skill: before.route.lead.clone(),
                to_skill: route.lead.clone(),
                why_now: change.why.clone(),
                why_not_others: self.say("why_not_others", &rivals(route))?,
                drop_after_handoff: change.dropped.clone(),
            }));
        }
        let mut ahead = self
            .last
            .leads
            .iter()
            .skip(self.position() + 1)
            .filter(|_| !self.last.done);
        let Some((phase, lead)) = ahead.find(|(_, lead)| **lead != route.lead) else {
            return Ok(None);
        };
        let expected = json!({"expected": true, "phase": phase, "lead": lead});
        Ok(Some(Handoff {
            happened: false,
            from_skill: route.lead.clone(),
            to_skill: lead.clone(),
            why_now: self.say("why_now", &expected)?,
            why_not_others: self.say("why_not_others", &expected)?,
            drop_after_handoff: Vec::new(),
        }))
    }
}

/// The mode that the constraints sound like, if a row says so and it is stricter than the task's.
fn stricter_mode(
    rules: &Rules,
    JournalEntry {
        constraints, route, ..
    }: &JournalEntry,
) -> Result<Option<String>> {
    if constraints.is_empty() {
        return Ok(None);
    }
    let reply = LIKELY_MODE.ask(
        rules,
        &ModeFacts {
            task: &constraints.join("\n"),
            task_phase: &route.phase,
        },
    )?;
    let mode = reply.choice()?;
    let stricter = MODE.values_after(rules, &route.mode).unwrap_or_default();
    Ok((!reply.row()?.is_otherwise() && stricter.contains(&mode)).then_some(mode))
}

fn active(entry: &JournalEntry) -> impl Iterator<Item = &Chosen> {
    entry.route.active().filter(|_| !entry.done)
}

fn active_names(entry: &JournalEntry) -> IndexSet<&String> {
    active(entry).map(|skill| &skill.name).collect()
}

/// The ranking on each side of the lead, which is unranked if it leads for its phase alone.
fn rivals(route: &Route) -> Value {
    let position = route
        .ranking
        .iter()
        .position(|skill| Some(&skill.name) == route.lead.as_ref());
    let (above, rest) = position
        .map(|position| route.ranking.split_at(position))
        .unwrap_or_default();
    json!({"expected": false, "phase": route.phase, "lead": route.lead, "above": above, "own": rest.first(), "below": rest.get(1..)})
}
