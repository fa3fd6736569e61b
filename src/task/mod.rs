//! `task`: a goal carried through the phases, with a gate and a fresh route at each.

pub mod gate;
mod journal;
mod report;

use std::time::{SystemTime, UNIX_EPOCH};

use indexmap::IndexMap;

use crate::base::findings::Finding;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::route::{Occasion, PHASE, Request, Route, Router};
use gate::Evidence;
use journal::{Access, Entry, Event, Journal};
pub use report::Report;

#[derive(Default)]
pub struct Checkpoint {
    pub evidence: Evidence,
    pub blocked: Vec<String>,
    pub constraints: Vec<String>,
    pub regression: bool,
    pub note: Option<String>,
}

pub fn start(
    project: &Project,
    name: &str,
    goal: &str,
    mode: Option<String>,
    skills: Vec<String>,
) -> Result<Report> {
    if goal.trim().is_empty() {
        return Err(Error::request("the goal is empty", "say what the task is to achieve"));
    }
    let request = Request {
        skills: skills.clone(),
        mode,
        phase: project.rules().listed(PHASE).first().cloned(),
        ..Request::default()
    };
    let mut leads = IndexMap::new();
    let (route, notes) =
        plan(project, Work { goal, constraints: &[], blocked: &[] }, request, &mut leads)?;
    let mut journal = Journal::open(project.root(), name, Access::Create)?;
    if !journal.entries.is_empty() {
        return Err(Error::request(
            format!("the task `{name}` exists, in {}", journal.path),
            "give the new one a `--name`, or delete that file",
        ));
    }
    let at = now();
    journal.append(Entry {
        version: journal::VERSION,
        event: Event::Start,
        started_at: at,
        goal: goal.to_owned(),
        constraints: Vec::new(),
        blocked: Vec::new(),
        regression: false,
        note: None,
        gate: None,
        done: false,
        at,
        skills,
        route,
        leads,
    })?;
    Report::new(project, name, journal, notes)
}

pub fn checkpoint(project: &Project, name: &str, checkpoint: Checkpoint) -> Result<Report> {
    let rules = project.rules();
    let mut journal = Journal::open(project.root(), name, Access::Append)?;
    let mut entry = journal.entries.last().ok_or_else(|| journal::no_task(name))?.clone();
    let Checkpoint { evidence, blocked, constraints, regression, note } = checkpoint;

    let held = !blocked.is_empty() || !constraints.is_empty();
    let only_records = held
        || regression
        || (note.is_some() && gate::threshold(rules, &entry.route.mode)?.is_some());
    let gated = !evidence.scores.is_empty() || !evidence.red_flags.is_empty() || !only_records;
    let gate = gated.then(|| gate::run(rules, &entry.route.mode, &evidence, false)).transpose()?;
    let advances = !held && gate.as_ref().is_some_and(|gate| gate.passed);
    let next = rules.listed(PHASE).iter().skip_while(|phase| **phase != entry.route.phase).nth(1);

    entry.constraints.extend(constraints);
    let mut notes = Vec::new();
    if held || (advances && next.is_some()) {
        let phase = next.filter(|_| advances).unwrap_or(&entry.route.phase).clone();
        let request = Request {
            skills: entry.skills.clone(),
            phase: Some(phase),
            mode: Some(entry.route.mode.clone()),
            ..Request::default()
        };
        (entry.route, notes) = plan(
            project,
            Work { goal: &entry.goal, constraints: &entry.constraints, blocked: &blocked },
            request,
            &mut entry.leads,
        )?;
    }
    // A finished task is open again once something is found wrong with it.
    let is_sound = blocked.is_empty() && gate.as_ref().is_none_or(|gate| gate.passed);
    let done = (entry.done && is_sound) || (advances && next.is_none());
    journal.append(Entry {
        version: journal::VERSION,
        event: Event::Checkpoint,
        at: now(),
        blocked,
        regression,
        note,
        gate,
        done,
        ..entry
    })?;
    Report::new(project, name, journal, notes)
}

pub fn status(project: &Project, name: &str) -> Result<Report> {
    Report::new(project, name, Journal::open(project.root(), name, Access::Read)?, Vec::new())
}

struct Work<'a> {
    goal: &'a str,
    constraints: &'a [String],
    blocked: &'a [String],
}

/// Routes the request's phase, and notes in `leads` who would lead it and each later one.
fn plan(
    project: &Project,
    work: Work<'_>,
    request: Request,
    leads: &mut IndexMap<String, Option<String>>,
) -> Result<(Route, Vec<Finding>)> {
    let constrained = format!("{}\n{}", work.goal, work.constraints.join("\n"));
    // What blocks the work is said twice, so that a skill that can clear it may take the lead.
    let blocked = format!("{constrained}\n{0}\n{0}", work.blocked.join("\n"));
    let router = Router::new(project, &request, &[work.goal, &constrained, &blocked])?;
    // More words that no skill has make a match less sure, which must not cost the goal its lead.
    let route_in = |phase: &String, is_blocked: bool| {
        let ask = |position, occasion| {
            router.route(
                position,
                &Request { phase: Some(phase.clone()), occasion, ..request.clone() },
            )
        };
        let wordings =
            [is_blocked.then(|| ask(2, Occasion::Blocker)), Some(ask(1, Occasion::Phase))];
        let has_lead =
            |route: &Result<Route>| route.as_ref().is_ok_and(|route| route.lead.is_some());
        wordings.into_iter().flatten().find(has_lead).unwrap_or_else(|| ask(0, Occasion::Phase))
    };
    let current = request.phase.clone().unwrap_or_default();
    let mut route = route_in(&current, !work.blocked.is_empty())?;
    leads.insert(current.clone(), route.lead.clone());
    for phase in project.rules().listed(PHASE).iter().skip_while(|phase| **phase != current).skip(1)
    {
        leads.insert(phase.clone(), route_in(phase, false)?.lead);
    }
    // The journal keeps enough of the ranking to say why the others did not lead.
    route.ranking.truncate(route.budget);
    Ok((route, router.notes))
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}
