//! One Markdown file of a skill: its `SKILL.md`, or a page that is read on demand.

use std::cell::LazyCell;
use std::ops::Range;

use super::Linter;
use crate::files::paths;
use crate::inspect::inspection::Inspection;
use crate::parse::frontmatter;
use crate::parse::markdown::{self, Outline};
use crate::report::codes::Code;
use crate::report::findings::Finding;

/// Placing a finding scans the file, so one kind of fault is reported only this often in each.
pub const MOST_OF_A_KIND: usize = 100;

pub struct Page<'t> {
    pub path: &'t str,
    /// The `SKILL.md` that it belongs to, or is.
    pub skill: &'t str,
    /// The whole file, of which the body begins at `start`.
    pub text: &'t str,
    pub start: usize,
    /// Most pages other than `SKILL.md` can be passed without it.
    pub outline: LazyCell<Outline, Box<dyn FnOnce() -> Outline + 't>>,
}

impl<'t> Page<'t> {
    /// Takes as much of `text` as the limits allow, and reports the rest.
    pub fn new(
        checker: &Linter<'_>,
        skill: &'t str,
        path: &'t str,
        mut text: &'t str,
        inspection: &mut Inspection,
    ) -> Self {
        if let Err(fault) = markdown::check_size(text, &checker.project.root().limits) {
            let checked = &text[..fault.span.start];
            let finding = fault.finding(Code::BodyUnchecked, path, text);
            inspection.report(finding.worked_around("not checked from here on"));
            text = checked;
        }
        Self {
            path,
            skill,
            text,
            start: text.len() - frontmatter::body(text).len(),
            outline: LazyCell::new(Box::new(|| Outline::of(text))),
        }
    }

    pub fn is_skill_file(&self) -> bool {
        self.path == self.skill
    }

    pub fn skill_folder(&self) -> &'t str {
        paths::parent(self.skill)
    }

    pub fn warning(
        &self,
        code: Code,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        Finding::warning(code, self.path, message)
            .help(help)
            .at(self.text, span)
    }

    /// The part of the line before `offset` and the part from it on, as far as is near.
    pub fn around(&self, offset: usize) -> (&'t str, &'t str) {
        let before = &self.text[self.text.floor_char_boundary(offset.saturating_sub(400))..offset];
        let after = &self.text[offset..self.text.floor_char_boundary(offset + 400)];
        (
            before.rsplit('\n').next().unwrap_or_default(),
            after.lines().next().unwrap_or_default(),
        )
    }

    /// The offset of each `needle` in the body.
    pub fn find<'b>(&'b self, needle: &'b str) -> impl Iterator<Item = usize> {
        memchr::memmem::find_iter(&self.text.as_bytes()[self.start..], needle)
            .map(|at| self.start + at)
    }

    /// The first word after the opening fence of a code block.
    pub fn language_of(&self, block: &Range<usize>) -> &'t str {
        let first_line = self.text[block.clone()].lines().next().unwrap_or_default();
        first_line
            .trim_start_matches(['`', '~', ' '])
            .split(' ')
            .next()
            .unwrap_or_default()
    }
}
