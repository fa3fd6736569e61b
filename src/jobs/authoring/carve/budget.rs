//! The size that `split` aims for: no warning from `token_tier`, nor from `size_tier`.

use std::fmt;

use crate::diagnostics::{Result, Severity};
use crate::project::BUNDLE;
use crate::repo::skills::size;
use crate::rules::Rules;
use crate::syntax::frontmatter;
use crate::text;

#[derive(Clone, Copy)]
pub struct Size {
    pub lines: usize,
    pub tokens: usize,
}

impl Size {
    pub fn of(rules: &Rules, text: &str) -> Result<Self> {
        Ok(Self {
            lines: text::line_count(text),
            tokens: BUNDLE.read(rules)?.tokens(text),
        })
    }

    /// As `check` measures a `SKILL.md`: the lines of the file, and the tokens of its body.
    pub fn of_skill(rules: &Rules, text: &str) -> Result<Self> {
        Ok(Self {
            lines: text::line_count(text),
            ..Self::of(rules, frontmatter::body(text))?
        })
    }

    pub fn is_over_budget(self, rules: &Rules, path: &str) -> Result<bool> {
        let by_tokens = size::token_tier(rules, self.tokens, path, "")?;
        let by_lines = size::tier(rules, self.lines, path, "")?;
        // A table of lines that never warns sets the budget by its gravest tier.
        let gravest =
            size::tier(rules, usize::from(u16::MAX), path, "")?.min(Some(Severity::Warning));
        Ok(by_tokens >= Some(Severity::Warning) || (by_lines.is_some() && by_lines >= gravest))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} lines and about {} tokens",
            self.lines, self.tokens
        )
    }
}
