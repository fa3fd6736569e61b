//! A skill's eval files, in the two shapes that are in use.

use serde::Deserialize;
use serde_json::Value;

use crate::files::paths;
use crate::parse::document::Document;
use crate::parse::schema::Schema;
use crate::report::findings::Finding;

pub const FOLDER: &str = "evals";
pub const TRIGGER_FILES: [&str; 3] = ["triggers.json", "eval_queries.json", "trigger_queries.json"];
const OTHER_FILES: [&str; 2] = ["evals.json", "compliance.json"];

pub fn is_eval_file(path: &str) -> bool {
    paths::file_name(paths::parent(path)) == FOLDER
        && TRIGGER_FILES
            .iter()
            .chain(&OTHER_FILES)
            .any(|name| *name == paths::file_name(path))
}

#[derive(Deserialize)]
pub struct Trigger {
    pub query: String,
    pub should_trigger: bool,
}

/// The queries of a trigger file of either shape.
pub fn triggers(document: &Document) -> Result<Vec<Trigger>, Finding> {
    #[derive(Deserialize)]
    struct Query {
        query: String,
    }
    #[derive(Deserialize)]
    struct Sorted {
        should_trigger: Vec<Query>,
        #[serde(default)]
        should_not_trigger: Vec<Query>,
    }
    if document.value.is_array() {
        return document.typed(&Schema::built_in("agentskills-triggers"));
    }
    let Sorted {
        should_trigger,
        should_not_trigger,
    } = document.typed(&Schema::built_in("triggers"))?;
    let labelled = |queries: Vec<Query>, should_trigger| {
        queries.into_iter().map(move |Query { query }| Trigger {
            query,
            should_trigger,
        })
    };
    Ok(labelled(should_trigger, true)
        .chain(labelled(should_not_trigger, false))
        .collect())
}

/// The schema that an eval file answers to. One in a shape of its team's own has none.
pub fn schema_for<'p>(path: &'p str, value: &Value) -> Option<&'p str> {
    let name = paths::file_name(path).trim_end_matches(".json");
    let declared = value["$schema"]
        .as_str()
        .is_some_and(|shape| shape.starts_with("eval-shape"));
    match name {
        "evals" | "triggers" | "compliance" if declared => Some(name),
        "evals" if value.get("evals").is_some() => Some("agentskills-evals"),
        "evals" | "compliance" => None,
        _ => value.is_array().then_some("agentskills-triggers"),
    }
}
