//! Adding a table to a TOML file and taking one from it, without losing a comment.

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::toml;
use crate::text;

/// `text`, which is valid TOML, with the table `name` at its end.
pub fn add(text: &str, name: &str, fields: &Value) -> String {
    let entries = toml::dotted(fields).into_iter();
    let entries: String = entries
        .map(|(key, value)| format!("{key} = {}\n", toml::inline(&value)))
        .collect();
    let ending = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    ending_as(
        text,
        &format!("{text}{ending}\n[{}]\n{entries}", toml::key(name)),
    )
}

/// `text` without the table `name`. It undoes [`add`]. The table's comments go to the end of the file.
pub fn remove(text: &str, name: &str) -> String {
    let Ok(mut document) = text.parse::<DocumentMut>() else {
        return text.to_owned();
    };
    let mut removed = DocumentMut::new();
    let (key, table) = document
        .remove_entry(name)
        .unwrap_or((name.into(), Item::None));
    removed.insert_formatted(&key, table);
    let written = removed.to_string();
    let comments = written
        .lines()
        .filter(|line| line.trim_start().starts_with('#'))
        .flat_map(|line| [line, "\n"]);
    let trailing: String = comments.chain(document.trailing().as_str()).collect();
    document.set_trailing(trailing);
    ending_as(text, &document.to_string())
}

/// `edited` with the line endings of `original`, and with a last one only if that had one.
fn ending_as(original: &str, edited: &str) -> String {
    let edited = if original.is_empty() || original.ends_with('\n') {
        edited
    } else {
        edited.trim_end()
    };
    edited
        .replace("\r\n", "\n")
        .replace('\n', text::line_ending(original))
}
