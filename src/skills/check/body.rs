//! A skill's body: its size, and the skills that it calls.

use std::ops::Range;

use serde_json::Value;

use super::{Checker, Summary, placeholders, references};
use crate::error::Result;
use crate::files::paths;
use crate::files::text::line_count;
use crate::inspect::inspection::Inspection;
use crate::parse::frontmatter;
use crate::parse::markdown::{self, Heading, Outline};
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::size;

pub fn check(
    checker: &Checker<'_>,
    skill: &Summary<'_>,
    text: &str,
    fields: &Value,
    inspection: &mut Inspection,
) -> Result<()> {
    let (lines, mut text) = (line_count(text), text);
    if let Err(fault) = markdown::affordable(text, &checker.project.root().limits) {
        let checked = &text[..fault.span.start];
        let finding = fault.finding(Code::BodyUnchecked, skill.path, text);
        inspection.report(finding.worked_around("not checked from here on"));
        text = checked;
    }
    let body = Body {
        path: skill.path,
        text,
        start: text.len() - frontmatter::body(text).len(),
        outline: Outline::of(text),
    };
    inspection
        .findings
        .extend(references::check(checker, &body));
    inspection.findings.extend(missing_skills(checker, &body));
    if skill.client.substitutes_arguments {
        inspection
            .findings
            .extend(placeholders::accidental(&body, fields, &checker.settings));
    }
    if !checker.guarded.contains(paths::parent(skill.path)) {
        let tier = size::tier(
            checker.project.rules(),
            lines,
            skill.path,
            &skill.client.name,
        )?;
        inspection
            .findings
            .extend(tier.map(|tier| too_large(&body, lines).with_severity(tier)));
    }
    Ok(())
}

fn too_large(body: &Body<'_>, lines: usize) -> Finding {
    let measured = |(heading, span): (&Heading, Range<usize>)| {
        (
            line_count(&body.text[span]),
            words::clipped(&heading.text, 60),
        )
    };
    let mut sections = Vec::from_iter(body.outline.main_sections().into_iter().map(measured));
    sections.sort_by_key(|&(lines, _)| std::cmp::Reverse(lines));
    let largest = sections
        .iter()
        .take(3)
        .map(|(lines, title)| format!("\"{title}\" ({lines} lines)"));
    let help = if sections.is_empty() {
        "move detail into files that are read on demand".to_owned()
    } else {
        format!(
            "`skillrules carve split` can move out the largest sections: {}",
            words::listed(largest)
        )
    };
    Finding::error(
        Code::Size,
        body.path,
        format!("{lines} lines are loaded on every use"),
    )
    .help(help)
}

pub struct Body<'t> {
    pub path: &'t str,
    /// The whole file, of which the body begins at `start`.
    pub text: &'t str,
    pub start: usize,
    pub outline: Outline,
}

/// Placing a finding scans the file, so one kind of fault is reported only this often in each.
pub const MOST_OF_A_KIND: usize = 100;

impl Body<'_> {
    pub fn warning(
        &self,
        code: Code,
        span: Range<usize>,
        message: String,
        help: impl Into<String>,
    ) -> Finding {
        Finding::warning(code, self.path, message)
            .help(help)
            .at(self.text, span)
    }

    /// The part of the line before `offset` and the part from it on, as far as is near.
    pub fn around(&self, offset: usize) -> (&str, &str) {
        let before = &self.text[self.text.floor_char_boundary(offset.saturating_sub(400))..offset];
        let after = &self.text[offset..self.text.floor_char_boundary(offset + 400)];
        (
            before.rsplit('\n').next().unwrap_or_default(),
            after.lines().next().unwrap_or_default(),
        )
    }

    pub fn find<'b>(&'b self, needle: &'b str) -> impl Iterator<Item = usize> {
        memchr::memmem::find_iter(&self.text.as_bytes()[self.start..], needle)
            .map(|at| self.start + at)
    }
}

fn missing_skills(checker: &Checker<'_>, body: &Body<'_>) -> Vec<Finding> {
    let called = |at: usize| {
        if body.text[..at].ends_with(char::is_alphanumeric) {
            return None;
        }
        let arguments = body.text[at + "Skill(".len()..].trim_start_matches([' ', '\r', '\n', '{']);
        // In a program, `Skill("x")` is more likely a constructor.
        let bare = (!body.outline.in_code_block(at)).then_some(arguments);
        let value = arguments.strip_prefix("skill").or(bare)?;
        let quoted = value
            .trim_start_matches([' ', ':', '='])
            .strip_prefix(['"', '\''])?;
        let name = &quoted[..quoted.find(|c: char| !c.is_alphanumeric() && !"-_".contains(c))?];
        // Anything else before the quote is a placeholder, or a plugin's skill that lives elsewhere.
        let start = body.text.len() - quoted.len();
        (quoted[name.len()..].starts_with(['"', '\'']) && !name.is_empty())
            .then_some((name, start..start + name.len()))
    };
    let unknown = body.find("Skill(").filter_map(called).filter(|(name, _)| {
        !references::is_placeholder(checker, name)
            && !checker.neighbours.knows(name, body.path, &checker.settings)
    });
    let finding = |(name, span)| {
        let help = "correct the name, or list a skill that is installed elsewhere in `settings.check.known_skills`";
        body.warning(
            Code::SkillMissing,
            span,
            format!("no skill in this project is named `{name}`"),
            help,
        )
    };
    unknown.take(MOST_OF_A_KIND).map(finding).collect()
}
