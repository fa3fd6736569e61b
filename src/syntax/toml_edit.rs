//! Adding a table to a TOML file and taking one from it, without losing a comment.

use serde_json::Value;
use toml_edit::DocumentMut;

use super::toml;
use crate::text;

/// `text`, which is valid TOML, with the table at `path` at its end.
pub fn add(text: &str, path: &[&str], fields: &Value) -> String {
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
        &format!(
            "{text}{ending}\n[{}]\n{entries}",
            path.iter()
                .map(|key| toml::key(key))
                .collect::<Vec<_>>()
                .join(".")
        ),
    )
}

/// `text` without the table at `path`. It undoes [`add`]. The table's comments go to the end of the file.
pub fn remove(text: &str, path: &[&str]) -> String {
    let Ok(mut document) = text.parse::<DocumentMut>() else {
        return text.to_owned();
    };
    let mut removed = DocumentMut::new();
    let taken = path.split_last().and_then(|(name, above)| {
        let holder = above
            .iter()
            .try_fold(document.as_item_mut(), |item, key| item.get_mut(key))?;
        Some((name, holder.as_table_like_mut()?.remove(name)?))
    });
    removed.extend(taken.map(|(name, table)| (*name, table)));
    let written = removed.to_string();
    // What stands above the table is the user's, but for the blank line that `add` puts there.
    let (above, table) = written.split_at(
        text::lines(&written)
            .find(|(_, line)| line.starts_with('['))
            .map_or(0, |(at, _)| at),
    );
    let above = above
        .strip_suffix('\n')
        .filter(|rest| rest.is_empty() || rest.ends_with('\n'))
        .unwrap_or(above);
    let comments = table
        .lines()
        .filter(|line| line.trim_start().starts_with('#'))
        .flat_map(|line| [line, "\n"]);
    let trailing: String = [above]
        .into_iter()
        .chain(comments)
        .chain(document.trailing().as_str())
        .collect();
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
