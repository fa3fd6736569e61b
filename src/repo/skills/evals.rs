//! The eval files whose shapes `check` knows.

use serde_json::Value;

use crate::fs::paths;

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
