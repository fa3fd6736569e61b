//! Bounds on what one input may cost. The numbers are `[settings.limits]`.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::embedded;
use crate::diagnostics::Fault;
use crate::text;

/// What one input may cost. docs/limits.md gives the reasons.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct Limits {
    /// The size of one file.
    #[schemars(range(min = 1))]
    pub file_bytes: usize,
    /// The size of one frontmatter.
    #[schemars(range(min = 1))]
    pub frontmatter_bytes: usize,
    /// The values in one JSON or XML file.
    #[schemars(range(min = 1))]
    pub json_nodes: usize,
    /// The lines of one JSON Lines file.
    #[schemars(range(min = 1))]
    pub json_lines: usize,
    /// The punctuation marks and line breaks in one Markdown or TOML file.
    #[schemars(range(min = 1))]
    pub marks: usize,
    /// The nesting of data, and the length of a chain of tables.
    #[schemars(range(min = 1, max = 120))]
    pub depth: usize,
    /// The values in one frontmatter.
    #[schemars(range(min = 1))]
    pub frontmatter_nodes: usize,
    /// The size of a frontmatter with its aliases written out.
    #[schemars(range(min = 1))]
    pub frontmatter_expanded_bytes: usize,
    /// The length of an `if`.
    #[schemars(range(min = 1, max = 8192))]
    pub expression_bytes: usize,
    /// The size of all a team's regexes together, in ranges of characters with each repeat written out.
    #[schemars(range(min = 1))]
    pub regex_size: usize,
    /// The size of one template.
    #[schemars(range(min = 1))]
    pub template_bytes: usize,
    /// The steps of one rendering.
    #[schemars(range(min = 1))]
    pub fuel: u64,
    /// The size of one rendering.
    #[schemars(range(min = 1))]
    pub output_bytes: usize,
    /// The parts of a schema, with each `$ref` written out.
    #[schemars(range(min = 1))]
    pub schema_nodes: usize,
    /// The inputs that are tried for one table.
    #[schemars(range(min = 1))]
    pub analysis_steps: usize,
    /// The patterns that the braces of one glob stand for.
    #[schemars(range(min = 1))]
    pub glob_patterns: usize,
    /// The files that instruction files import in one run.
    #[schemars(range(min = 1))]
    pub imports: usize,
    /// The paths in one request.
    #[schemars(range(min = 1))]
    pub request_paths: usize,
}

impl Limits {
    /// The limits under which the rules themselves are read. Parsing only their section of the
    /// built-in rules spares every run a second parse of the whole.
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Limits> = LazyLock::new(|| {
            let rest = embedded::RULES
                .rsplit_once("\n[settings.limits]")
                .map(|(_, rest)| rest);
            let section = rest.and_then(|rest| rest.split("\n[").next());
            section
                .and_then(|section| toml::from_str(section).ok())
                .unwrap_or_default()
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
            marks += if is_comment(line) {
                1
            } else {
                line.bytes()
                    .filter(|&byte| byte.is_ascii_punctuation() || byte == b'\n')
                    .count()
            };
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
