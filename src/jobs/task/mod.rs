//! `task`: a goal carried through the phases, with a gate and a fresh route at each.

pub mod gate;
mod journal;
mod kpi;
mod plan;
mod report;
pub mod tables;

use std::time::{SystemTime, UNIX_EPOCH};

use indexmap::IndexMap;

use self::gate::PhaseEvidence;
use self::journal::{EntryCause, Journal, JournalEntry};
use self::plan::TaskState;
use self::tables::GATE;
use super::context::work_gate;
use super::route::Request;
use super::route::tables::{MODE, TASK_PHASE};
use crate::diagnostics::{Error, Result};
use crate::fs::OpenMode;
use crate::repo::Repo;
use crate::rules::Rules;
use crate::text::words;
pub use report::TaskReport;

pub struct NewTask {
    pub goal: String,
    pub feature: Option<String>,
    pub mode: Option<String>,
    pub skills: Vec<String>,
    pub explain: bool,
}

pub struct Checkpoint {
    pub evidence: PhaseEvidence,
    /// Gates one block of the phase's work, and stays in the phase.
    pub is_block: bool,
    pub blocked: Vec<String>,
    pub constraints: Vec<String>,
    /// A stricter mode, from here on.
    pub mode: Option<String>,
    pub regression: bool,
    pub note: Option<String>,
    pub explain: bool,
}

impl Checkpoint {
    /// Whether the checkpoint keeps the task in its phase, to be routed again.
    fn holds_back(&self) -> bool {
        !self.blocked.is_empty() || !self.constraints.is_empty()
    }

    /// A checkpoint with no other content asks for the gate. So does a note, if the gate takes no scores.
    fn asks_for_gate(&self, takes_scores: bool) -> bool {
        let only_records = self.holds_back()
            || self.regression
            || self.mode.is_some()
            || (self.note.is_some() && takes_scores);
        self.is_block
            || !self.evidence.scores.is_empty()
            || !self.evidence.red_flags.is_empty()
            || !only_records
    }
}

pub fn start(repo: &Repo<'_>, name: &str, start: NewTask) -> Result<TaskReport> {
    let NewTask {
        goal,
        feature,
        mode,
        skills,
        explain,
    } = start;
    if goal.trim().is_empty() {
        return Err(Error::request(
            "the goal is empty",
            "say what the task is to achieve",
        ));
    }
    let phase = TASK_PHASE.values(repo.rules()).first().cloned();
    let request = Request {
        skills: skills.clone(),
        mode,
        phase,
        explain,
        ..Request::default()
    };
    let mut leads = IndexMap::new();
    let work = TaskState {
        goal: &goal,
        constraints: &[],
        blocked: &[],
    };
    let (mut route, notes) = work.plan(repo, &request, &mut leads)?;
    let decisions = route.explain.take();
    let mut journal = Journal::open(repo.root(), name, OpenMode::Create)?;
    if !journal.entries.is_empty() {
        return Err(Error::request(
            format!("the task `{name}` exists, in {}", journal.path),
            "give the new one a `--name`, or delete that file",
        ));
    }
    let at = now();
    journal.append(JournalEntry {
        version: journal::VERSION,
        event: EntryCause::Start,
        started_at: at,
        constraints: Vec::new(),
        blocked: Vec::new(),
        regression: false,
        note: None,
        gate: None,
        done: false,
        block: false,
        feature,
        goal,
        at,
        skills,
        route,
        leads,
    })?;
    Ok(TaskReport::new(repo, name, journal)?.with(notes, decisions))
}

pub fn checkpoint(repo: &Repo<'_>, name: &str, mut checkpoint: Checkpoint) -> Result<TaskReport> {
    let rules = repo.rules();
    let mut journal = Journal::open(repo.root(), name, OpenMode::Append)?;
    let mut entry = journal
        .entries
        .last()
        .ok_or_else(|| journal::no_task(name))?
        .clone();
    let next_phase = phase_after(rules, &entry.route.phase)?;
    let mode = raised_mode(rules, &entry.route.mode, checkpoint.mode.as_deref())?;
    let explain = checkpoint.explain;
    let is_held = checkpoint.holds_back() || checkpoint.is_block;
    let settings = GATE.read(rules)?;
    if checkpoint.is_block && !settings.in_blocks.contains(&entry.route.phase) {
        let message = format!(
            "the task is in `{}`, which has no blocks",
            entry.route.phase
        );
        return Err(Error::request(
            message,
            format!("`--block` is for {}", words::quoted(&settings.in_blocks)),
        ));
    }
    entry.block = checkpoint.is_block;

    checkpoint.evidence.task = Some(entry.goal.clone());
    let is_gated = checkpoint.asks_for_gate(gate::threshold(rules, &mode)?.is_some());
    if let (Some(feature), Some(before)) = (&entry.feature, settings.work.get(&entry.route.phase))
        && is_gated
        && !is_held
    {
        let request = work_gate::Request {
            before: before.clone(),
            task: Some(feature.clone()),
            layout: None,
            explain: false,
        };
        checkpoint.evidence.work_blockers = work_gate::run(repo, &request)?.blocker_lines();
    }
    entry.gate = is_gated
        .then(|| gate::run(rules, &mode, &checkpoint.evidence, explain))
        .transpose()?;
    let passed = entry.gate.as_ref().map(|gate| gate.passed);
    let advances = passed == Some(true) && !is_held;
    // A finished task is open again once something is found wrong with it.
    let stays_done = entry.done && checkpoint.blocked.is_empty() && passed != Some(false);
    entry.done = stays_done || (advances && next_phase.is_none());
    entry.constraints.extend(checkpoint.constraints);
    (entry.blocked, entry.regression, entry.note) =
        (checkpoint.blocked, checkpoint.regression, checkpoint.note);

    let mut notes = Vec::new();
    let phase = if is_held {
        Some(entry.route.phase.clone())
    } else {
        let same_phase = (mode != entry.route.mode).then(|| entry.route.phase.clone());
        next_phase.filter(|_| advances).or(same_phase)
    };
    if phase.is_some() {
        let blocked = journal::open_blockers(journal.entries.iter().chain([&entry])).to_vec();
        let work = TaskState {
            goal: &entry.goal,
            constraints: &entry.constraints,
            blocked: &blocked,
        };
        let request = Request {
            skills: entry.skills.clone(),
            phase,
            mode: Some(mode),
            explain,
            ..Request::default()
        };
        (entry.route, notes) = work.plan(repo, &request, &mut entry.leads)?;
    }
    let of_gate = entry.gate.as_mut().and_then(|gate| gate.explain.take());
    let decisions = of_gate
        .into_iter()
        .chain(entry.route.explain.take().into_iter().flatten())
        .collect();
    journal.append(JournalEntry {
        version: journal::VERSION,
        event: EntryCause::Checkpoint,
        at: now(),
        ..entry
    })?;
    Ok(TaskReport::new(repo, name, journal)?.with(notes, explain.then_some(decisions)))
}

pub fn status(repo: &Repo<'_>, name: &str) -> Result<TaskReport> {
    TaskReport::new(
        repo,
        name,
        Journal::open(repo.root(), name, OpenMode::Read)?,
    )
}

/// The fact lists the modes from the laxest to the strictest.
fn raised_mode(rules: &Rules, current: &str, typed: Option<&str>) -> Result<String> {
    let Some(typed) = typed else {
        return Ok(current.to_owned());
    };
    let mode = MODE.parse(rules, typed)?;
    if MODE
        .values_after(rules, &mode)
        .is_some_and(|stricter| stricter.iter().any(|candidate| candidate == current))
    {
        return Err(Error::request(
            format!("the task is in `{current}`, and a checkpoint only raises the mode"),
            format!("start a new task for `{mode}`"),
        ));
    }
    Ok(mode)
}

/// `None` after the last phase.
fn phase_after(rules: &Rules, phase: &str) -> Result<Option<String>> {
    let later = TASK_PHASE.values_after(rules, phase).ok_or_else(|| {
        let listed = words::quoted(TASK_PHASE.values(rules));
        Error::request(
            format!("the task is in `{phase}`, and the rules now list only {listed}"),
            format!(
                "put it back in the fact `{}`, or start a new task",
                TASK_PHASE.name
            ),
        )
    })?;
    Ok(later.first().cloned())
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs())
}
