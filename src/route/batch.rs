//! `route --batch`: many tasks, one to a line, against one pass over the library.

use serde::Serialize;
use serde_json::Value;

use super::{Request, Route, Router};
use crate::base::findings::Finding;
use crate::base::root::Source;
use crate::base::{document, walk};
use crate::error::Result;
use crate::project::Project;

#[derive(Serialize)]
pub struct Line {
    id: Value,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Routed(Box<Route>),
    Refused { line: usize, error: String },
}

/// One answer for each line that is not blank, in order.
pub fn run(
    project: &Project,
    source: &Source,
    request: &Request,
) -> Result<(Vec<Line>, Vec<Finding>)> {
    let root = project.root();
    let (_, text) = root.read_source(source)?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let parsed: Vec<(usize, usize, _)> = lines
        .enumerate()
        .map(|(position, (line, number))| {
            (position, number, document::parse_json(line, 0..line.len(), &root.limits))
        })
        .collect();
    let tasks: Vec<&str> = parsed
        .iter()
        .map(|(.., value)| {
            value.as_ref().ok().and_then(|value| value["query"].as_str()).unwrap_or_default()
        })
        .collect();
    let router = Router::new(project, request, &tasks)?;
    let answers = walk::map_all(&parsed, |&(position, line, ref value)| {
        let outcome = match value {
            Err(fault) => Outcome::Refused { line, error: fault.message.clone() },
            Ok(value) if !value["query"].is_string() => {
                Outcome::Refused { line, error: "the line needs a `query` that is text".to_owned() }
            }
            Ok(_) => Outcome::Routed(router.route(position, request)?.into()),
        };
        Ok(Line {
            id: value.as_ref().map(|value| value["id"].clone()).unwrap_or_default(),
            outcome,
        })
    });
    Ok((answers.into_iter().collect::<Result<_>>()?, router.notes))
}
