//! `route --batch`: many tasks, one to a line, against one pass over the library.

use serde::Serialize;
use serde_json::Value;

use super::{Request, Route, Router};
use crate::error::Result;
use crate::files::root::Source;
use crate::files::walk;
use crate::parse::document;
use crate::policy::project::Project;
use crate::report::findings::Finding;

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
    Refused { line: u32, error: String },
}

/// One answer for each line that is not blank, in order.
pub fn run(
    project: &Project,
    source: &Source,
    request: &Request,
) -> Result<(Vec<Line>, Vec<Finding>)> {
    let root = project.root();
    let (path, text) = root.read_source(source)?;
    let asked = document::json_lines(&path, &text, &root.limits)?.map(|(line, parsed)| {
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
    let asked = Vec::from_iter(asked.enumerate());
    let tasks = Vec::from_iter(
        asked
            .iter()
            .map(|(_, (.., query))| query.as_deref().unwrap_or("")),
    );
    let router = Router::new(project, request, &tasks)?;
    let answers = walk::map_all(&asked, |(position, (line, id, query))| {
        let outcome = match query {
            Ok(_) => Outcome::Routed(router.route(*position, request)?.into()),
            Err(error) => Outcome::Refused {
                line: *line,
                error: error.clone(),
            },
        };
        Ok(Line {
            id: id.clone(),
            outcome,
        })
    });
    Ok((answers.into_iter().collect::<Result<_>>()?, router.notes))
}
