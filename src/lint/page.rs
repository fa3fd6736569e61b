//! One Markdown file, as the checks see it.

use std::ops::Range;

use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::repo::DocumentKind;
use crate::syntax::{Document, Outline, frontmatter};

/// Placing a finding scans the file, so one kind of fault is reported only this often in each.
pub const MOST_OF_A_KIND: usize = 100;

pub struct Page<'t> {
    pub path: &'t str,
    pub kind: DocumentKind<'t>,
    pub document: &'t Document,
    /// As much of the file as is outlined. The body begins at `start`.
    pub text: &'t str,
    pub start: usize,
}

impl<'t> Page<'t> {
    pub fn new(path: &'t str, kind: DocumentKind<'t>, document: &'t Document) -> Self {
        let text = document.outlined();
        Self {
            path,
            kind,
            document,
            text,
            start: frontmatter::body_start(text),
        }
    }

    pub fn outline(&self) -> &'t Outline {
        self.document.outline()
    }

    pub fn is_skill_file(&self) -> bool {
        self.kind == DocumentKind::Skill
    }

    /// The `SKILL.md` that it belongs to, or is.
    pub fn skill(&self) -> &'t str {
        if let DocumentKind::PageOf(skill) = self.kind {
            skill
        } else {
            self.path
        }
    }

    pub fn skill_folder(&self) -> &'t str {
        paths::parent(self.skill())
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
