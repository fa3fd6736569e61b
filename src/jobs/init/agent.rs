//! The files that put skillrules inside an agent, as `[settings.agents]` lists them.

use serde_json::Value;

use super::tables::AGENTS;
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{Change, ReadError, Text, paths};
use crate::repo::Repo;
use crate::syntax::{DataFile, json_edit, json_text};
use crate::text::{self, words};

/// Each file as it should be. JSON and TOML are only added to; other files that exist are kept unless `force`.
pub fn files(repo: &Repo<'_>, name: &str, force: bool) -> Result<Vec<Change>> {
    let agents = AGENTS.read(repo.rules())?;
    let clients = repo.clients()?;
    let name = &clients.named(name)?.name;
    let files = agents.get(name).ok_or_else(|| {
        let help = format!(
            "list its files under `[settings.agents.{name}]`, or use one of {}",
            words::quoted(agents.keys())
        );
        Error::request(format!("the rules do not say how to connect {name}"), help)
    })?;
    let has_comments = |named: &String| {
        clients
            .iter()
            .any(|client| client.settings_comments && client.settings_files.contains(named))
    };
    files
        .iter()
        .map(|(named, template)| file(repo, named, template, has_comments(named), force))
        .collect()
}

fn file(
    repo: &Repo<'_>,
    named: &str,
    template: &str,
    has_comments: bool,
    force: bool,
) -> Result<Change> {
    let root = repo.root();
    let path = root
        .confine("", named)
        .map_err(|error| error.finding(named))?;
    let wanted = repo.render(template, &())?;
    let existing = match root.read(&path) {
        Err(ReadError::Missing) => None,
        read => Some(read.map_err(|error| error.finding(&path))?),
    };
    let content = match (
        paths::extension(&path),
        existing.filter(|text| !text.content.trim().is_empty()),
    ) {
        (Some("json"), existing) => merged(
            repo,
            &path,
            existing,
            has_comments,
            &DataFile::json(template, wanted, &root.limits)?,
        ),
        (Some("toml"), Some(text)) => appended(repo, &path, &text, &wanted),
        (_, Some(text)) if !force => Ok(text.saved_with(&text.content)),
        _ => Ok(wanted),
    };
    let content = content.map_err(|finding| Finding {
        message: format!("nothing was written: {}", finding.message),
        ..finding
    });
    Ok(Change::write(path, content?))
}

/// The TOML file with the table `wanted` at its end, unless it has our entry already.
fn appended(repo: &Repo<'_>, path: &str, text: &Text, wanted: &str) -> Result<String, Finding> {
    text.require_utf8(path)?;
    let limits = &repo.root().limits;
    let existing = DataFile::toml(path, text.content.clone(), limits)?.value;
    if existing
        .as_object()
        .into_iter()
        .flatten()
        .any(|(_, table)| table.get(crate::NAME).is_some())
    {
        return Ok(text.saved_with(&text.content));
    }
    let gap = if text.content.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let added = format!("{gap}{wanted}").replace('\n', text::line_ending(&text.content));
    let whole =
        DataFile::toml(path, format!("{}{added}", text.content), limits).map_err(|finding| {
            finding.help(format!("add this by hand: {}", words::one_line(wanted)))
        })?;
    Ok(text.saved_with(&whole.text))
}

fn merged(
    repo: &Repo<'_>,
    path: &str,
    existing: Option<Text>,
    has_comments: bool,
    wanted: &DataFile,
) -> Result<String, Finding> {
    let Some(text) = existing else {
        return Ok(format!("{:#}\n", wanted.value));
    };
    text.require_utf8(path)?;
    let content = &text.content;
    let plain = if has_comments {
        json_text::without_comments(content)
    } else {
        content.clone()
    };
    let file = DataFile::json(path, plain, &repo.root().limits)?;
    let merged = json_edit::add(&file, content, &wanted.value, covers)?;
    Ok(text.saved_with(&merged))
}

/// Whether `own` says all that `wanted` does. A command may have gained a path or options.
fn covers(present: &Value, wanted: &Value) -> bool {
    match (present, wanted) {
        (Value::Object(_), Value::Object(wanted)) => wanted
            .iter()
            .all(|(key, wanted)| covers(&present[key], wanted)),
        (Value::Array(present), Value::Array(wanted)) => wanted
            .iter()
            .all(|wanted| present.iter().any(|present| covers(present, wanted))),
        (Value::String(present), Value::String(wanted)) => wanted
            .split(' ')
            .all(|word| words::has_phrase(present, word)),
        _ => present == wanted,
    }
}
