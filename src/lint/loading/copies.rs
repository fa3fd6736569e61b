//! Copies of one skill for several clients, which have drifted apart.

use std::collections::HashMap;

use crate::diagnostics::{Code, Finding};
use crate::lint::{CheckedSkill, Linter};
use crate::text::words;

pub fn drifted(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Vec<Finding> {
    let mut first = HashMap::new();
    let findings = skills.iter().filter_map(|skill| {
        let CheckedSkill { path, name, .. } = skill;
        let original: &CheckedSkill<'_> = first.entry((skill.project()?, name)).or_insert(skill);
        let differs = original.client.name != skill.client.name
            && wording(linter, original) != wording(linter, skill);
        let message =
            differs.then(|| format!("this copy of `{name}` differs from {}", original.path))?;
        let help = "keep the right one, and make the other folder a symlink to it";
        Some(Finding::warning(Code::CopiesDiffer, path, message).help(help))
    });
    findings.collect()
}

/// The body without what a faithful copy may change: white space, and the client's folder in paths.
fn wording(linter: &Linter<'_>, skill: &CheckedSkill<'_>) -> Option<String> {
    let body = words::one_line(linter.repo.document(&skill.path).ok()?.body());
    let folders = linter.clients.folders();
    Some(folders.fold(body, |body, folder| body.replace(folder, "")))
}
