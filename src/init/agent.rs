//! The files that put skillrules inside an agent, as `[settings.agents]` lists them.

use serde_json::Value;

use super::tables::AGENTS;
use crate::error::{Error, Result};
use crate::files::text::{ReadError, Text};
use crate::files::write::Change;
use crate::files::{paths, text};
use crate::parse::document::DataFile;
use crate::parse::json_text;
use crate::parse::{json_edit, lenient};
use crate::policy::project::Project;
use crate::prose::words;
use crate::report::findings::Finding;
use crate::skills::client::Clients;

/// Each file as it should be. JSON and TOML are only added to; other files that exist are kept unless `force`.
pub fn files(project: &Project, name: &str, force: bool) -> Result<Vec<Change>> {
    let agents = AGENTS.read(project.rules())?;
    let known = agents
        .iter()
        .find(|(known, _)| lenient::same_name(known, name));
    let (_, files) = known.ok_or_else(|| {
        let help = words::suggest(name, agents.keys().map(String::as_str));
        Error::request(format!("there is no agent `{name}`"), help)
    })?;
    let clients = Clients::load(project.rules())?;
    let has_comments = |named: &String| {
        clients
            .iter()
            .any(|client| client.settings_comments && client.settings_files.contains(named))
    };
    files
        .iter()
        .map(|(named, template)| file(project, named, template, has_comments(named), force))
        .collect()
}

fn file(
    project: &Project,
    named: &str,
    template: &str,
    has_comments: bool,
    force: bool,
) -> Result<Change> {
    let root = project.root();
    let path = root
        .confine("", named)
        .map_err(|error| error.finding(named))?;
    let wanted = project.render(template, &())?;
    let existing = match root.read(&path) {
        Err(ReadError::Missing) => None,
        read => Some(read.map_err(|error| error.finding(&path))?),
    };
    let content = match (
        paths::extension(&path),
        existing.filter(|text| !text.content.trim().is_empty()),
    ) {
        (Some("json"), existing) => merged(
            project,
            &path,
            existing,
            has_comments,
            &DataFile::json(template, wanted, &root.limits)?,
        ),
        (Some("toml"), Some(text)) => appended(project, &path, &text, &wanted),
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
fn appended(project: &Project, path: &str, text: &Text, wanted: &str) -> Result<String, Finding> {
    text.require_utf8(path)?;
    let limits = &project.root().limits;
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
    project: &Project,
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
    let file = DataFile::json(path, plain, &project.root().limits)?;
    let merged = json_edit::add(&file, content, &wanted.value, covers)?;
    Ok(text.saved_with(&merged))
}

/// Whether `own` says all that `wanted` does. A command may have gained a path or options.
fn covers(own: &Value, wanted: &Value) -> bool {
    match (own, wanted) {
        (Value::Object(_), Value::Object(wanted)) => {
            wanted.iter().all(|(key, wanted)| covers(&own[key], wanted))
        }
        (Value::Array(own), Value::Array(wanted)) => wanted
            .iter()
            .all(|wanted| own.iter().any(|own| covers(own, wanted))),
        (Value::String(own), Value::String(wanted)) => {
            wanted.split(' ').all(|word| words::has_phrase(own, word))
        }
        _ => own == wanted,
    }
}
