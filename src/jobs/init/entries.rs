//! Our entries in a client's JSON and TOML files: putting them in, and taking them out.

use serde_json::Value;

use crate::diagnostics::Finding;
use crate::syntax::{DataFile, json_edit, toml_edit};
use crate::text::shell;

/// `text`, which is `file` with its comments, and the entries of `wanted` that it lacks.
pub fn added(file: &DataFile, text: &str, wanted: &Value) -> Result<String, Finding> {
    if !file.is_toml() {
        // A key such as `version` could not be told from the user's own later on.
        let tables = wanted
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| value.is_object());
        let tables = tables
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        return json_edit::add(file, text, &tables, |present, _| calls_hook(present));
    }
    let lacking = servers(wanted).filter(|(table, _)| file.value[table][crate::NAME].is_null());
    Ok(lacking.fold(text.to_owned(), |text, (table, entry)| {
        toml_edit::add(&text, &[table, crate::NAME], entry)
    }))
}

/// `text` without our entries at the places where `wanted` has them, and without the tables that only held those.
/// `None` when nothing of the user's is left.
pub fn removed(file: &DataFile, text: &str, wanted: &Value) -> Option<String> {
    let mut places = Vec::new();
    let is_all_ours = find_ours(&file.value, wanted, &mut Vec::new(), &mut places);
    let has_comments = text != file.text || (file.is_toml() && text.contains('#'));
    if is_all_ours && !has_comments {
        return None;
    }
    let remove = if file.is_toml() {
        toml_edit::remove
    } else {
        json_edit::remove
    };
    // From the last, so that the positions of earlier items still hold.
    Some(places.iter().rev().fold(text.to_owned(), |text, place| {
        remove(&text, &place.iter().map(String::as_str).collect::<Vec<_>>())
    }))
}

/// Whether `value` has our server, or a hook that calls us.
pub fn has_ours(value: &Value) -> bool {
    servers(value).next().is_some() || calls_hook(value)
}

fn servers(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(table, entries)| Some((table, entries.get(crate::NAME)?)))
}

/// A user may have given the command a path or options, or a matcher of their own.
fn calls_hook(value: &Value) -> bool {
    match value {
        Value::String(command) => shell::calls(command, crate::NAME, "hook"),
        Value::Array(items) => items.iter().any(calls_hook),
        Value::Object(members) => members.values().any(calls_hook),
        _ => false,
    }
}

/// Adds to `places` the outermost parts of `present` that are ours, and says whether all of it is.
fn find_ours(
    present: &Value,
    wanted: &Value,
    path: &mut Vec<String>,
    places: &mut Vec<Vec<String>>,
) -> bool {
    let children: Vec<(String, &Value)> = match present {
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| (key.clone(), value))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
        _ => return false,
    };
    let before = places.len();
    let mut is_all_ours = true;
    for (step, child) in children {
        let model = if present.is_array() {
            &wanted[0]
        } else {
            &wanted[&step]
        };
        let is_handler = present.is_array() && child["hooks"].is_null() && calls_hook(child);
        let is_server = step == crate::NAME && !model.is_null();
        // A group's matcher goes with its last handler, and a file's version with its last table.
        let is_trimming = !child.is_object()
            && !child.is_array()
            && (child == model || wanted["hooks"].is_array());
        path.push(step);
        let inner = places.len();
        if is_handler || is_server || (!model.is_null() && find_ours(child, model, path, places)) {
            places.truncate(inner);
            places.push(path.clone());
        } else {
            is_all_ours &= is_trimming;
        }
        path.pop();
    }
    is_all_ours && places.len() > before
}
