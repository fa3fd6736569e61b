//! `route --test`: every skill's trigger evals, against the whole library.

use serde::Serialize;

use super::{Request, Router, library, rounded};
use crate::base::document::Document;
use crate::base::findings::Finding;
use crate::base::paths;
use crate::base::text::ReadError;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::skills::evals;

#[derive(Serialize)]
pub struct TestReport {
    pub passed: bool,
    total: usize,
    pass_rate: f64,
    min_pass: f64,
    failures: Vec<Failure>,
}

#[derive(Serialize)]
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
    let (root, mut notes, mut cases) = (project.root(), Vec::new(), Vec::new());
    for skill in library::find(project, &request.skills, &mut Vec::new())? {
        for file in evals::TRIGGER_FILES.map(|name| paths::join(evals::FOLDER, name)) {
            let path = paths::join(paths::parent(&skill), &file);
            let document = match root.read_confined(paths::parent(&skill), &file) {
                Err(ReadError::Missing) => continue,
                read => read
                    .map_err(|error| error.finding(&path))
                    .and_then(|text| Document::json(&path, text.content, &root.limits)),
            };
            match document.and_then(|document| evals::triggers(&document)) {
                Ok(triggers) => {
                    cases.extend(triggers.into_iter().map(|trigger| (skill.clone(), trigger)))
                }
                Err(finding) => notes.push(finding.worked_around("skipped")),
            }
        }
    }
    let router = Router::new(
        project,
        request,
        &cases.iter().map(|(_, trigger)| trigger.query.as_str()).collect::<Vec<_>>(),
    )?;
    let (mut total, mut failures) = (0, Vec::new());
    for (position, (path, trigger)) in cases.into_iter().enumerate() {
        // A skill that is broken or hidden from the model is not routed, and so has nothing to test.
        let Some(skill) = router.index.skills.iter().find(|skill| skill.path == path) else {
            continue;
        };
        let lead = router.route(position, request)?.lead;
        total += 1;
        if (lead.as_ref() == Some(&skill.name)) != trigger.should_trigger {
            failures.push(Failure {
                skill: skill.name.clone(),
                query: trigger.query,
                should_trigger: trigger.should_trigger,
                stolen_by: lead.filter(|_| trigger.should_trigger),
            });
        }
    }
    if total == 0 {
        let help = notes.first().map_or_else(
            || {
                format!(
                    "give a skill an {}/{}; `skillrules new` writes one",
                    evals::FOLDER,
                    evals::TRIGGER_FILES[0]
                )
            },
            Finding::to_string,
        );
        return Err(Error::request("no skill has trigger evals that can be run", help));
    }
    let (pass_rate, min_pass) = (
        (total - failures.len()) as f64 / total as f64,
        min_pass.unwrap_or(router.settings.min_pass),
    );
    notes.extend(router.notes);
    Ok((
        TestReport {
            passed: pass_rate >= min_pass,
            total,
            pass_rate: rounded(pass_rate),
            min_pass,
            failures,
        },
        notes,
    ))
}
