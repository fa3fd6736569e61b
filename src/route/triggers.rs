//! `route --test`: every skill's trigger evals, against the whole library.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Request, Router, library, rounded};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::root::Root;
use crate::files::text::ReadError;
use crate::parse::document::Document;
use crate::policy::project::Project;
use crate::report::findings::Finding;
use crate::skills::evals::{self, Trigger};

#[derive(Serialize, JsonSchema)]
pub struct TestReport {
    pub passed: bool,
    total: usize,
    pass_rate: f64,
    min_pass: f64,
    failures: Vec<Failure>,
}

#[derive(Serialize, JsonSchema)]
struct Failure {
    skill: String,
    query: String,
    should_trigger: bool,
    /// The skill that led in its place.
    stolen_by: Option<String>,
}

/// A query should trigger a skill when that skill leads. Only `SKILL.md` is ever counted, so the
/// queries cannot vouch for themselves.
pub fn run(
    project: &Project,
    request: &Request,
    min_pass: Option<f64>,
) -> Result<(TestReport, Vec<Finding>)> {
    let (mut notes, mut cases) = (Vec::new(), Vec::new());
    for skill in library::find(project, &request.skills, &mut Vec::new())? {
        for file in evals::TRIGGER_FILES {
            match read(project.root(), paths::parent(&skill), file) {
                Ok(triggers) => cases.extend(triggers.into_iter().map(|own| (skill.clone(), own))),
                Err(finding) => notes.push(finding.worked_around("skipped")),
            }
        }
    }
    let queries = Vec::from_iter(cases.iter().map(|(_, trigger)| trigger.query.as_str()));
    let router = Router::new(project, request, &queries)?;
    let names: HashMap<&String, &String> = router
        .index
        .skills
        .iter()
        .map(|skill| (&skill.path, &skill.name))
        .collect();
    let (mut total, mut failures) = (0, Vec::new());
    for (
        position,
        (
            path,
            Trigger {
                query,
                should_trigger,
            },
        ),
    ) in cases.into_iter().enumerate()
    {
        // A skill that is broken or hidden from the model is not routed, and so has nothing to test.
        let Some(&skill) = names.get(&path) else {
            continue;
        };
        let lead = router.route(position, request)?.lead;
        total += 1;
        if (lead.as_ref() == Some(skill)) != should_trigger {
            let stolen_by = lead.filter(|_| should_trigger);
            failures.push(Failure {
                skill: skill.clone(),
                query,
                should_trigger,
                stolen_by,
            });
        }
    }
    if total == 0 {
        return Err(nothing_to_run(notes.first()));
    }
    let share = (total - failures.len()) as f64 / total as f64;
    let min_pass = min_pass.unwrap_or(router.settings.min_pass);
    let report = TestReport {
        passed: share >= min_pass,
        total,
        pass_rate: rounded(share),
        min_pass,
        failures,
    };
    Ok((report, [notes, router.notes].concat()))
}

/// A file that is absent has none.
fn read(root: &Root, skill_folder: &str, name: &str) -> Result<Vec<Trigger>, Finding> {
    let file = paths::join(evals::FOLDER, name);
    let path = paths::join(skill_folder, &file);
    match root.read_confined(skill_folder, &file) {
        Err(ReadError::Missing) => Ok(Vec::new()),
        Err(error) => Err(error.finding(&path)),
        Ok(text) => evals::triggers(&Document::json(&path, text.content, &root.limits)?),
    }
}

fn nothing_to_run(cause: Option<&Finding>) -> Error {
    let usual = paths::join(evals::FOLDER, evals::TRIGGER_FILES[0]);
    let advice = format!("give a skill an {usual}; `skillrules new` writes one");
    Error::request(
        "no skill has trigger evals that can be run",
        cause.map_or(advice, Finding::to_string),
    )
}
