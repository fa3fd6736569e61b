//! The scaffold of a catalog and its sub-patterns.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::fields::{GivenFields, Takes};
use super::{Destination, Outcome, TEMPLATES, check_name};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Change, paths};
use crate::jobs::select::tables::{GO_PERCENT, RESERVATIONS_PERCENT};
use crate::repo::{CATALOG_FILE, NEW, PATTERN_FILE, PHASE, Repo, stack};
use crate::syntax::frontmatter;
use crate::text::{self, Edit, edit};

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
    let folder = destination.place(repo, &repo.patterns_dir()?, key)?;
    let catalog_file = paths::join(&folder, CATALOG_FILE);
    let is_extended = !patterns.is_empty() && repo.root().is_file(&catalog_file);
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
    let mut changes = Vec::new();
    if !is_extended {
        changes.push(rendered(&folder, CATALOG_FILE, &context)?);
    }
    for &pattern in &patterns {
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
        ..destination.write(repo, folder, changes, |_| {
            is_extended
                .then(|| listing(repo, &catalog_file, &patterns))
                .transpose()
        })?
    })
}

/// The catalog at `path`, with `patterns` among its sub-patterns.
fn listing(repo: &Repo<'_>, path: &str, patterns: &IndexSet<&str>) -> Result<Change> {
    const KEY: &str = "sub_patterns";
    let text = repo
        .root()
        .read(path)
        .map_err(|error| error.finding(path))?;
    let content = &text.require_utf8(path)?.content;
    let fences = frontmatter::fences(content).map_err(|_| {
        Finding::error(
            Code::FrontmatterMissing,
            path,
            "the catalog has no frontmatter",
        )
        .help("run `skillrules check` on it")
    })?;
    let fields = frontmatter::fields::of(content, &fences);
    let field = fields.iter().rfind(|field| field.key == KEY);
    let listed = field.map(|field| field.globs().1).unwrap_or_default();
    let names: IndexSet<&str> = listed
        .iter()
        .map(String::as_str)
        .chain(patterns.iter().copied())
        .collect();
    let quoted: Vec<String> = names
        .into_iter()
        .map(|name| Value::from(name).to_string())
        .collect();
    let line = format!("{KEY}: [{}]", quoted.join(", "));
    let edit = match field {
        Some(field) => Edit {
            span: field.span.clone(),
            text: line,
        },
        None => Edit {
            span: fences.yaml.end..fences.yaml.end,
            text: line + text::line_ending(content),
        },
    };
    Ok(Change::write(
        path,
        text.saved_with(&edit::apply(content, [&edit])),
    ))
}
