//! Values that parse, but not as the text that they look like.

use std::ops::Range;

use super::repair;
use crate::diagnostics::{Code, Finding};
use crate::syntax::frontmatter::values;
use crate::syntax::{DataFile, Fences, Part};
use crate::text::words;

const QUOTE_IT: &str = "put the whole value in double quotes; `check --fix` does that";

/// Where the value of the top-level `key` is written.
fn written(data: &DataFile, fences: &Fences, key: &str) -> Option<Range<usize>> {
    let mut entries = values::entries(&data.text, fences).into_iter();
    Some(
        entries
            .find(|entry| entry.top_level && entry.key == key)?
            .value,
    )
}

pub fn cut_by_comment(data: &DataFile, fences: &Fences, key: &str) -> Option<Finding> {
    let DataFile { path, text, .. } = data;
    let span = text.contains('#').then(|| written(data, fences, key))??;
    let value = before_comment_lines(&text[span.clone()]);
    let kept = values::without_comment(value).len();
    let lost = value[kept..].trim_start();
    if lost.is_empty() || value.starts_with(['"', '\'', '[', '{', '&']) {
        return None;
    }
    let end = span.start + value.len();
    let message = format!(
        "` #` starts a comment, so `{key}` loses \"{}\"",
        words::clipped(lost, 200)
    );
    let finding =
        Finding::warning(Code::YamlCommentCut, path, message).at(text, end - lost.len()..end);
    // A real comment may follow the text that was cut.
    let meant = values::without_real_comment(value).len();
    if meant <= kept {
        return Some(finding.help("if that is no comment, put the whole value in double quotes"));
    }
    let edit = repair::quoting(text, span.start..span.start + meant);
    Some(finding.help(QUOTE_IT).fixed_by_edit(Some(edit)))
}

/// Finds text on the lines under its key that has a `: ` in it, and puts the text that was meant in `data`.
pub fn read_as_keys(data: &mut DataFile, fences: &Fences, key: &str) -> Option<Finding> {
    let span = data.value[key]
        .is_object()
        .then(|| written(data, fences, key))??;
    data.value[key] = words::one_line(&data.text[span.clone()]).into();
    let message =
        format!("`{key}` is not read as text: `: ` inside a bare value starts another key");
    let finding = Finding::error(Code::Schema, &data.path, message).at(&data.text, span.clone());
    Some(
        finding
            .help(QUOTE_IT)
            .fixed_by_edit(Some(repair::quoting(&data.text, span))),
    )
}

pub fn listed_hint(data: &DataFile, fences: &Fences, key: &str) -> Option<Finding> {
    if !data.value[key].is_array() && !data.value[key].is_object() {
        return None;
    }
    let edit = written(data, fences, key).map(|span| {
        let length = values::without_comment(&data.text[span.clone()]).len();
        repair::quoting(&data.text, span.start..span.start + length)
    });
    let message =
        format!("`{key}` is read as a list, not as text, and some clients then drop the skill");
    let finding = Finding::warning(Code::HintNotText, &data.path, message)
        .help("put it in quotes, on one line; `check --fix` does that for `[x]`");
    Some(data.place(finding, &[key], Part::Value).fixed_by_edit(edit))
}

/// A comment on a line of its own cuts nothing.
fn before_comment_lines(value: &str) -> &str {
    let mut later_lines = value.match_indices('\n').map(|(newline, _)| newline);
    let comment = later_lines.find(|&newline| value[newline..].trim_start().starts_with('#'));
    value[..comment.unwrap_or(value.len())].trim_end()
}
