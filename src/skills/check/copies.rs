//! Copies of one skill for several clients, which have drifted apart.

use std::collections::HashMap;

use super::{CheckedSkill, Linter};
use crate::parse::frontmatter;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;

pub fn drifted_copies<'s, 'c>(
    checker: &Linter<'_>,
    skills: &'s [CheckedSkill<'c>],
) -> Vec<(&'s CheckedSkill<'c>, Finding)> {
    let (mut first, mut findings) = (HashMap::new(), Vec::new());
    for skill in skills {
        let Some(project) = skill.project() else {
            continue;
        };
        let original: &CheckedSkill<'_> = first.entry((project, &skill.name)).or_insert(skill);
        if original.client.name != skill.client.name
            && wording(checker, original) != wording(checker, skill)
        {
            let message = format!(
                "this copy of `{}` differs from {}",
                skill.name, original.path
            );
            let help = "keep the right one, and make the other folder a symlink to it";
            findings.push((
                skill,
                Finding::warning(Code::CopiesDiffer, skill.path, message).help(help),
            ));
        }
    }
    findings
}

/// The body without what a faithful copy may change: white space, and the client's folder in paths.
fn wording(checker: &Linter<'_>, skill: &CheckedSkill<'_>) -> String {
    let text = checker
        .project
        .root()
        .read(skill.path)
        .map(|text| text.content)
        .unwrap_or_default();
    checker
        .clients
        .folders()
        .fold(words::one_line(frontmatter::body(&text)), |body, folder| {
            body.replace(folder, "")
        })
}
