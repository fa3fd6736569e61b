//! The scaffold of a catalog and its sub-patterns.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{Destination, Outcome, Settings, TEMPLATES, check_name};
use crate::base::paths;
use crate::base::write::Change;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::select;
use crate::select::catalog::{CATALOG_FILE, PATTERN_FILE};

pub fn write(
    project: &Project,
    key: &str,
    patterns: &[String],
    description: Option<&str>,
    destination: &Destination,
) -> Result<Outcome> {
    let (grouper, name) = key.split_once('/').ok_or_else(|| {
        Error::request(format!("`{key}` is not a catalog's key"), "write it as GROUPER/NAME")
    })?;
    let patterns: IndexSet<&str> = patterns.iter().map(String::as_str).collect();
    [grouper, name].into_iter().chain(patterns.iter().copied()).try_for_each(check_name)?;
    let rules = project.rules();
    let folder = destination.folder(project, &select::patterns_dir(project)?, key)?;
    let default = |fact: &str| rules.fact(fact).and_then(|fact| fact.default_value());
    let mut context = json!({
        "grouper": grouper,
        "name": name,
        "description": description,
        "patterns": patterns,
        "phases": rules.listed("phase"),
        "todo": rules.settings::<Settings>("new")?.marker,
        "go_pct": default("go_pct"),
        "reservations_pct": default("reservations_pct"),
    });
    let rendered = |folder: &str, file: &str, context: &Value| {
        let text = project.renderer().render(&format!("{TEMPLATES}/{file}.j2"), context);
        text.map(|text| Change::write(paths::join(folder, file), text))
    };
    let mut changes = vec![rendered(&folder, CATALOG_FILE, &context)?];
    for pattern in patterns {
        context["pattern"] = pattern.into();
        changes.push(rendered(&paths::join(&folder, pattern), PATTERN_FILE, &context)?);
    }
    destination.write(project, folder, changes)
}
