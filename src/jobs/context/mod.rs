//! `context`: from an intent to the few documents that an agent must read.

mod architext;
pub(crate) mod card;
mod intent;
mod pack;
mod read_list;
pub(crate) mod staged;
mod survey;
pub(crate) mod tables;
pub(crate) mod work_gate;

use self::survey::Survey;
use crate::diagnostics::{Error, Result};
use crate::project::Project;
use crate::repo::LayoutReader;
pub use crate::repo::specs::work::Progress;
pub(crate) use architext::PLACEHOLDERS;
pub use card::Request;
pub(crate) use intent::misspelt_intents;
pub use pack::{Gap, Pack};

/// Lists what to read. A missing or broken document does not fail it, but is a gap in the answer.
pub fn run(project: &Project, request: &Request) -> Result<Pack> {
    let repo = &project.repo()?;
    let survey = Survey::of(repo)?;
    let mut found = survey.layouts_in_use(request.layout.as_deref(), request.task.as_deref())?;
    // Decision records alone are no reason not to start a project.
    let has_only_records = found
        .first()
        .is_some_and(|found| found.layout.reader == LayoutReader::Decisions);
    if has_only_records && request.layout.is_none() && staged::is_start(repo, request)? {
        found.clear();
    }
    // Only a layout with task lists has steps.
    if request.step.is_some() {
        found.sort_by_key(|found| found.layout.reader != LayoutReader::Features);
    }
    let first = found.first();
    if first.is_some_and(|found| found.layout.reader != LayoutReader::Roadmap) {
        return staged::run(repo, &survey, &found, request);
    }
    if let (Some(first), Some(_)) = (first, &request.step) {
        let message = format!(
            "the layout `{}` has no task lists to take a step from",
            first.layout.name
        );
        return Err(Error::request(
            message,
            "leave out `--step`, and name the task with `--task`",
        ));
    }
    let top = first.map_or(repo.root(), |found| &found.top);
    let pack = architext::run(repo, top, request, &survey.looked_for(None))?;
    Ok(Pack {
        layout: first.map(|found| found.layout.name.clone()),
        ..pack
    })
}
