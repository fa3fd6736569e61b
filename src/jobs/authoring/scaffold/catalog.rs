//! The scaffold of a catalog and its sub-patterns.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{Destination, Outcome, TEMPLATES, check_name};
use crate::diagnostics::{Error, Result};
use crate::fs::{Change, paths};
use crate::jobs::select::tables::{GO_PERCENT, RESERVATIONS_PERCENT};
use crate::repo::{CATALOG_FILE, NEW, PATTERN_FILE, PHASE, Repo};

pub fn write(
    repo: &Repo<'_>,
    key: &str,
    patterns: &[String],
    description: Option<&str>,
    destination: &Destination,
) -> Result<Outcome> {
    let (grouper, name) = key.split_once('/').ok_or_else(|| {
        Error::request(
            format!("`{key}` is not a catalog's key"),
            "write it as GROUPER/NAME",
        )
    })?;
    let patterns: IndexSet<&str> = patterns.iter().map(String::as_str).collect();
    [grouper, name]
        .into_iter()
        .chain(patterns.iter().copied())
        .try_for_each(check_name)?;
    let rules = repo.rules();
    let folder = destination.folder(repo, &repo.patterns_dir()?, key)?;
    let mut context = json!({
        "grouper": grouper,
        "name": name,
        "description": description,
        "patterns": patterns,
        "phases": PHASE.values(rules),
        "todo": NEW.read(rules)?.marker,
        "go_pct": GO_PERCENT.default_value(rules),
        "reservations_pct": RESERVATIONS_PERCENT.default_value(rules),
    });
    let rendered = |folder: &str, file: &str, context: &Value| {
        let text = repo.render(&format!("{TEMPLATES}/{file}.j2"), context);
        text.map(|text| Change::write(paths::join(folder, file), text))
    };
    let mut changes = vec![rendered(&folder, CATALOG_FILE, &context)?];
    for pattern in patterns {
        context["pattern"] = pattern.into();
        changes.push(rendered(
            &paths::join(&folder, pattern),
            PATTERN_FILE,
            &context,
        )?);
    }
    destination.write(repo, folder, changes)
}
