//! Values that parse, but not as the text that they look like.

use crate::inspect::entries::without_real_comment;
use crate::inspect::entries::{entries, without_comment};
use crate::inspect::inspection::{Inspection, Remedy};
use crate::inspect::repair;
use crate::parse::document::{DataFile, Part};
use crate::parse::frontmatter::Fences;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;

impl Inspection {
    pub(super) fn cut_by_comment(&mut self, document: &DataFile, layout: &Fences, keys: &[String]) {
        let DataFile { path, text, .. } = document;
        if !text[layout.yaml.clone()].contains('#') {
            return;
        }
        let entries = entries(text, layout).into_iter();
        for entry in entries.filter(|entry| entry.top_level && keys.iter().any(|k| k == entry.key))
        {
            let value = before_comment_lines(&text[entry.value.clone()]);
            let lost = value[without_comment(value).len()..].trim_start();
            if lost.is_empty() || value.starts_with(['"', '\'', '[', '{', '&']) {
                continue;
            }
            let span = entry.value.start..entry.value.start + value.len();
            let shown = words::clipped(lost, 200);
            let message = format!(
                "` #` starts a comment, so `{}` loses \"{shown}\"",
                entry.key
            );
            let finding = Finding::warning(Code::YamlCommentCut, path, message)
                .help("put the whole value in double quotes; `check --fix` does that")
                .at(text, span.end - lost.len()..span.end);
            // A real comment may follow the text that was cut.
            let meant = span.start..span.start + without_real_comment(value).len();
            let is_sure = meant.len() > without_comment(value).len();
            let finding = if is_sure {
                finding
            } else {
                finding.help("if that is no comment, put the whole value in double quotes")
            };
            self.report_with(
                finding,
                is_sure.then(|| Remedy::Edit(repair::quoting(text, meant))),
            );
        }
    }

    /// Text on the lines under its key, with a `: ` in it. It is then taken as the text it was meant as.
    pub(super) fn read_as_keys(
        &mut self,
        document: &mut DataFile,
        layout: &Fences,
        keys: &[String],
    ) {
        let DataFile {
            path,
            text,
            value: fields,
            ..
        } = document;
        for key in keys {
            let Some(value) = fields.get_mut(key).filter(|value| value.is_object()) else {
                continue;
            };
            let mut entries = entries(text, layout).into_iter();
            let Some(entry) = entries.find(|entry| entry.top_level && entry.key == key) else {
                continue;
            };
            let message =
                format!("`{key}` is not read as text: `: ` inside a bare value starts another key");
            let finding = Finding::error(Code::Schema, path, message)
                .help("put the whole value in double quotes; `check --fix` does that")
                .at(text, entry.value.clone());
            *value = words::one_line(&text[entry.value.clone()]).into();
            self.report_with(
                finding,
                Some(Remedy::Edit(repair::quoting(text, entry.value))),
            );
        }
    }

    pub(super) fn listed_hint(&mut self, document: &DataFile, layout: &Fences, key: &str) {
        let DataFile {
            path,
            text,
            value: fields,
            ..
        } = document;
        if !fields[key].is_array() && !fields[key].is_object() {
            return;
        }
        let mut entries = entries(text, layout).into_iter();
        let edit = entries
            .find(|entry| entry.top_level && entry.key == key)
            .map(|entry| {
                let start = entry.value.start;
                repair::quoting(
                    text,
                    start..start + without_comment(&text[entry.value]).len(),
                )
            });
        let message =
            format!("`{key}` is read as a list, not as text, and some clients then drop the skill");
        let finding = Finding::warning(Code::HintNotText, path, message)
            .help("put it in quotes, on one line; `check --fix` does that for `[x]`");
        self.report_with(
            document.place(finding, &[key], Part::Value),
            edit.map(Remedy::Edit),
        );
    }
}

/// A comment on a line of its own cuts nothing.
fn before_comment_lines(value: &str) -> &str {
    let mut later_lines = value.match_indices('\n').map(|(newline, _)| newline);
    let comment = later_lines.find(|&newline| value[newline..].trim_start().starts_with('#'));
    value[..comment.unwrap_or(value.len())].trim_end()
}
