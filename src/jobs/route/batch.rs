//! `route --batch`: many tasks, one to a line, against one pass over the library.

use serde::Serialize;
use serde_json::Value;

use super::router::Router;
use super::{Request, Route};
use crate::diagnostics::{Code, Fault, Finding, Result};
use crate::fs::{Limits, Source, walk};
use crate::repo::Repo;
use crate::syntax::data_file;

#[derive(Serialize)]
pub struct Line {
    id: Value,
    #[serde(flatten)]
    outcome: LineOutcome,
}

#[derive(Serialize)]
#[serde(untagged)]
enum LineOutcome {
    Routed(Box<Route>),
    Refused { line: u32, error: String },
}

/// One answer for each line that is not blank, in order.
pub fn run(
    repo: &Repo<'_>,
    source: &Source,
    request: &Request,
) -> Result<(Vec<Line>, Vec<Finding>)> {
    let root = repo.root();
    let (path, text) = root.read_source(source)?;
    let asked = records(&path, &text, &root.limits)?
        .into_iter()
        .map(|(line, parsed)| {
            let id = parsed
                .as_ref()
                .map(|value| value["id"].clone())
                .unwrap_or_default();
            let query = parsed.map_err(|fault| fault.message).and_then(|value| {
                let query = value["query"].as_str().map(str::to_owned);
                query.ok_or_else(|| "the line needs a `query` that is text".to_owned())
            });
            (line, id, query)
        });
    let asked: Vec<_> = asked.enumerate().collect();
    let mut refused = asked
        .iter()
        .filter_map(|(_, (line, _, query))| Some((*line, query.as_ref().err()?)));
    let note = refused.next().map(|(line, why)| {
        let message = format!(
            "{} of {} tasks were not routed; the first because {why}",
            refused.count() + 1,
            asked.len()
        );
        Finding::warning(Code::Syntax, &path, message).on_line(line)
    });
    let tasks: Vec<_> = asked
        .iter()
        .map(|(_, (.., query))| query.as_deref().unwrap_or(""))
        .collect();
    let router = Router::new(repo, request, &tasks)?;
    let answers = walk::map_all(&asked, |(position, (line, id, query))| {
        let outcome = match query {
            Ok(_) => LineOutcome::Routed(router.route(*position, request)?.into()),
            Err(error) => LineOutcome::Refused {
                line: *line,
                error: error.clone(),
            },
        };
        Ok(Line {
            id: id.clone(),
            outcome,
        })
    });
    Ok((
        answers.into_iter().collect::<Result<_>>()?,
        router.notes.into_iter().chain(note).collect(),
    ))
}

/// The lines of a batch, or the items of one that was saved as a JSON array, each with its number.
fn records(path: &str, text: &str, limits: &Limits) -> Result<Vec<(u32, Result<Value, Fault>)>> {
    if text.trim_start().starts_with('[')
        && let Ok(Value::Array(items)) = data_file::parse_json(text, 0..text.len(), limits)
    {
        if items.len() > limits.json_lines {
            let message = format!("it has more than the limit of {} tasks", limits.json_lines);
            return Err(Fault::over_limit(0..0, message, "json_lines")
                .finding(Code::Unreadable, path, text)
                .into());
        }
        return Ok((1..).zip(items.into_iter().map(Ok)).collect());
    }
    Ok(data_file::json_lines(path, text, limits)?.collect())
}
