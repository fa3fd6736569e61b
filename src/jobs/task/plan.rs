//! Routing a task's present phase, and looking ahead to the others.

use indexmap::IndexMap;

use crate::diagnostics::{Finding, Result};
use crate::jobs::route::router::Router;
use crate::jobs::route::tables::TASK_PHASE;
use crate::jobs::route::{Occasion, Request, Route};
use crate::repo::Repo;

pub struct TaskState<'a> {
    pub goal: &'a str,
    pub constraints: &'a [String],
    pub blocked: &'a [String],
}

/// The ways in which the work is put to the router, in the order in which it is given them.
#[derive(Clone, Copy)]
enum Phrasing {
    Goal,
    Constrained,
    Blocked,
    BlockerAlone,
}

impl TaskState<'_> {
    /// Routes the request's phase, and notes in `leads` who would lead it and each later one.
    pub fn plan(
        &self,
        repo: &Repo<'_>,
        request: &Request,
        leads: &mut IndexMap<String, Option<String>>,
    ) -> Result<(Route, Vec<Finding>)> {
        let constrained = format!("{}\n{}", self.goal, self.constraints.join("\n"));
        let blocker = self.blocked.join("\n");
        // What blocks the work is said twice, so that a skill that can clear it may take the lead.
        let blocked = format!("{constrained}\n{blocker}\n{blocker}");
        let router = Router::new(
            repo,
            request,
            &[self.goal, &constrained, &blocked, &blocker],
        )?;
        let planner = PhaseRouter {
            router: &router,
            request,
        };

        let current = request.phase.as_deref().unwrap_or_default();
        let unblocking = if self.blocked.is_empty() {
            None
        } else {
            planner.unblocking(current)?
        };
        let mut route = unblocking.map_or_else(|| planner.ordinary(current), Ok)?;
        leads.insert(current.to_owned(), route.lead.clone());
        for phase in TASK_PHASE
            .values_after(repo.rules(), current)
            .unwrap_or_default()
        {
            leads.insert(phase.clone(), planner.ordinary(phase)?.lead);
        }
        // The journal keeps enough of the ranking to say why the others did not lead.
        route.ranking.truncate(route.budget);
        Ok((route, router.notes))
    }
}

struct PhaseRouter<'a> {
    router: &'a Router<'a>,
    request: &'a Request,
}

impl PhaseRouter<'_> {
    /// Extra words that match no skill lower a match's confidence, which must not cost the goal its lead.
    fn ordinary(&self, phase: &str) -> Result<Route> {
        let route = self.ask(Phrasing::Constrained, phase, Occasion::Phase)?;
        if route.lead.is_some() {
            Ok(route)
        } else {
            self.ask(Phrasing::Goal, phase, Occasion::Phase)
        }
    }

    /// A route whose lead has something to say of the blocker itself, if there is one.
    fn unblocking(&self, phase: &str) -> Result<Option<Route>> {
        let route = self.ask(Phrasing::Blocked, phase, Occasion::Blocker)?;
        let matching = self
            .ask(Phrasing::BlockerAlone, phase, Occasion::Blocker)?
            .ranking;
        let can_clear_it = matching
            .iter()
            .any(|skill| Some(&skill.name) == route.lead.as_ref());
        Ok(can_clear_it.then_some(route))
    }

    fn ask(&self, wording: Phrasing, phase: &str, occasion: Occasion) -> Result<Route> {
        let request = Request {
            phase: Some(phase.to_owned()),
            occasion,
            ..self.request.clone()
        };
        self.router.route(wording as usize, &request)
    }
}
