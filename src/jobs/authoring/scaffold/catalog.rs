//! The scaffold of a catalog and its sub-patterns.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::fields::{GivenFields, Takes};
use super::{Destination, Outcome, TEMPLATES, check_name};
use crate::diagnostics::{Error, Result};
use crate::fs::{Change, paths};
use crate::jobs::select::tables::{GO_PERCENT, RESERVATIONS_PERCENT};
use crate::repo::{CATALOG_FILE, NEW, PATTERN_FILE, PHASE, Repo, stack};

const SHARED_GROUPER: &str = "shared";

pub fn write(
    repo: &Repo<'_>,
    key: &str,
    patterns: &[String],
    description: Option<&str>,
    destination: &Destination,
    fields: &mut GivenFields<'_>,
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
    // A catalog that names nothing detectable is shared, so that it is selected until its author narrows it.
    let detected = stack::detected_as(rules, name)?.or(stack::detected_as(rules, grouper)?);
    let stack = (grouper != SHARED_GROUPER).then(|| detected.unwrap_or(name));
    let is_shared = stack.is_none() || detected.is_none();
    let mut context = json!({ "stack": stack, "is_shared": is_shared, "grouper": grouper,
        "name": name,
        "description": description,
        "patterns": patterns,
        "phases": PHASE.values(rules),
        "todo": NEW.read(rules)?.marker,
        "go_pct": GO_PERCENT.default_value(rules),
        "reservations_pct": RESERVATIONS_PERCENT.default_value(rules),
    });
    let mut rendered = |folder: &str, file: &str, context: &Value| -> Result<Change> {
        let (schema, takes) = if file == CATALOG_FILE {
            ("catalog", Takes::All)
        } else {
            ("pattern", Takes::Declared)
        };
        let path = paths::join(folder, file);
        let text = fields.complete(
            repo,
            schema,
            takes,
            &path,
            repo.render(&format!("{TEMPLATES}/{file}.j2"), context)?,
        )?;
        Ok(Change::write(path, text))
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
    let selected_by = stack.filter(|_| !is_shared).map(str::to_owned);
    Ok(Outcome {
        selected_by,
        ..destination.write(repo, folder, changes, |_| Ok(None))?
    })
}
