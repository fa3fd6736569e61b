//! Files that a scaffold put there, which say nothing of the project.

use serde_json::Value;

use super::layout::{DocumentLayout, VISION};
use crate::syntax::data_file;

pub fn vision_is_template(layout: &DocumentLayout<'_>) -> bool {
    layout
        .read(layout.file(VISION))
        .is_ok_and(|text| is_marked(layout, &text))
}

fn is_marked(layout: &DocumentLayout<'_>, text: &str) -> bool {
    // Bold marks would hide `**Status:** Template`.
    let text = text.replace("**", "").replace("__", "");
    let mut present = layout
        .settings
        .markers
        .text
        .iter()
        .filter(|marker| text.contains(*marker));
    present.any(|marker| text.lines().any(|line| marks(line, marker)))
}

/// A marker that is an ordinary word, like "Uninitialized", does not count inside a sentence.
fn marks(line: &str, marker: &str) -> bool {
    let Some((before, after)) = line.split_once(marker) else {
        return false;
    };
    let is_word = marker.chars().all(char::is_alphanumeric);
    let has_other_words = [before, after]
        .iter()
        .any(|text| text.contains(char::is_alphanumeric));
    let is_label = line.starts_with(['#', '>', '|']) || before.contains([':', '：']);
    !is_word || !has_other_words || is_label
}

fn is_marked_json(layout: &DocumentLayout<'_>, value: &Value) -> bool {
    layout
        .settings
        .markers
        .json
        .iter()
        .any(|(key, marker)| value[key] == *marker)
}

/// A seed that someone has filled in counts as data, even if its marker is still there.
pub fn is_empty_seed(layout: &DocumentLayout<'_>, value: &Value) -> bool {
    fn has_content(value: &Value) -> bool {
        match value {
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => fields.values().any(has_content),
            scalar => !scalar.is_null() && scalar != "",
        }
    }
    let mut collections = value
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| !key.starts_with('_') && (value.is_array() || value.is_object()));
    is_marked_json(layout, value) && !collections.any(|(_, value)| has_content(value))
}

/// Whether the global file at `path` is a seed. With `by_marker_alone`, a filled-in seed still counts.
pub fn is_seed(layout: &DocumentLayout<'_>, path: &str, by_marker_alone: bool) -> bool {
    let Ok(text) = layout.read(path) else {
        return false;
    };
    if path == layout.file(VISION) {
        return is_marked(layout, &text);
    }
    if !path.ends_with(".json") {
        // Elsewhere the markers are ordinary words, so only the title and frontmatter count.
        let title_end = text
            .find("\n#")
            .filter(|_| !text.starts_with('#'))
            .map_or(0, |at| at + 1);
        return is_marked(
            layout,
            &text[..text[title_end..]
                .find('\n')
                .map_or(text.len(), |end| title_end + end)],
        );
    }
    let may_be_marked = layout
        .settings
        .markers
        .json
        .iter()
        .any(|(key, marker)| text.contains(marker.as_str().unwrap_or(key)));
    let value = may_be_marked
        .then(|| data_file::parse_json(&text, 0..text.len(), &layout.root.limits).ok())
        .flatten();
    value.is_some_and(|value| {
        if by_marker_alone {
            is_marked_json(layout, &value)
        } else {
            is_empty_seed(layout, &value)
        }
    })
}
