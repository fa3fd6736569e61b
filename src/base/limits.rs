//! Bounds on what one input may cost. The numbers are `[settings.limits]`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::findings::Fault;
use super::{embedded, text};

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Limits {
    pub file_bytes: usize,
    pub frontmatter_bytes: usize,
    pub json_nodes: usize,
    pub json_lines: usize,
    pub marks: usize,
    pub depth: usize,
    pub frontmatter_nodes: usize,
    pub frontmatter_expanded_bytes: usize,
    pub expression_bytes: usize,
    pub template_bytes: usize,
    pub fuel: u64,
    pub output_bytes: usize,
    pub schema_nodes: usize,
    pub analysis_steps: usize,
    pub glob_patterns: usize,
    pub imports: usize,
    pub request_paths: usize,
}

/// The advice that goes with every refusal.
pub fn raise(setting: &str) -> String {
    format!("raise `settings.limits.{setting}` in .skillrules/rules.toml if this input is sound")
}

impl Limits {
    /// The limits under which the rules themselves are read. Parsing only their section of the
    /// built-in rules spares every run a second parse of the whole.
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Limits> = LazyLock::new(|| {
            let rest = embedded::RULES.rsplit_once("\n[settings.limits]").map(|(_, rest)| rest);
            let section = rest.and_then(|rest| rest.split("\n[").next());
            section.and_then(|section| toml::from_str(section).ok()).unwrap_or_default()
        });
        *BUILT_IN
    }

    /// Refuses Markdown or TOML from the line on which it passes the limit of marks. A parser keeps
    /// a hundred bytes and more for each, so the size of the file does not bound its memory.
    pub fn count_marks(&self, text: &str, is_comment: impl Fn(&str) -> bool) -> Result<(), Fault> {
        if text.len() <= self.marks {
            return Ok(());
        }
        let mut marks = 0;
        let passing = text::lines(text).find(|(_, line)| {
            let is_mark = |byte: &u8| byte.is_ascii_punctuation() || *byte == b'\n';
            marks += if is_comment(line) { 1 } else { line.bytes().filter(is_mark).count() };
            marks > self.marks
        });
        passing.map_or(Ok(()), |(start, _)| {
            let message = format!(
                "it has more than the limit of {} punctuation marks and line breaks",
                self.marks
            );
            Err(Fault::over_limit(start..start, message, "marks"))
        })
    }
}
