//! A sound skill that is let down by its surroundings: the client's commands, the project's files, a manifest or a copy.

use std::collections::{HashMap, HashSet};

use super::{Checker, Summary};
use crate::files::glob::Glob;
use crate::files::paths;
use crate::parse::frontmatter;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::client::Placement;

/// The absolute folder whose own skill this is, if it lies where its client finds it.
fn project_of(skill: &Summary<'_>) -> Option<String> {
    match skill.client.placement(&skill.absolute) {
        Placement::Found { project, .. } => Some(project),
        _ => None,
    }
}

pub fn taken_name(skill: &Summary<'_>) -> Option<Finding> {
    let name = paths::file_name(paths::parent(&skill.absolute));
    skill
        .client
        .own_commands
        .iter()
        .find(|command| *command == name)?;
    project_of(skill)?;
    let message = format!(
        "`{name}` is also one of {}'s own commands, so one of the two cannot be reached",
        skill.client.name
    );
    Some(
        Finding::warning(Code::NameTaken, skill.path, message)
            .help("rename the skill and its folder"),
    )
}

/// A plugin's globs are for its users' files, and part of a project shows too few of them.
pub fn dead_paths(checker: &Checker<'_>, skill: &Summary<'_>) -> Option<Finding> {
    if skill.waits_for.is_empty() || !checker.scope.is_whole_root() {
        return None;
    }
    let root = checker.project.root();
    let project = project_of(skill)?;
    let base = paths::between(
        paths::join("", &root.absolute("")),
        paths::join("", &project),
    );
    // The client reads these as lines of a .gitignore, which match at any depth and take in a folder's files.
    let written = skill
        .waits_for
        .iter()
        .map(|glob| glob.trim_start_matches("./").trim_matches('/'));
    let forms = written.flat_map(|glob| {
        let anchored = if glob.contains('/') {
            glob.to_owned()
        } else {
            format!("**/{glob}")
        };
        [format!("{anchored}/**"), anchored]
    });
    let globs = Glob::any_of(&forms.collect::<Vec<_>>(), &root.limits);
    (!paths::climbs(&base)
        && !checker
            .scope
            .files_under(&base)
            .any(|file| globs.is_match(file)))
    .then(|| {
        let message = format!(
            "no file matches {}, so this skill is never offered",
            words::quoted(&skill.waits_for)
        );
        Finding::warning(Code::GlobMatchesNothing, skill.path, message).help(format!(
            "correct its `{}`, or remove the key",
            checker.clients.settings.listing.paths_key
        ))
    })
}

/// Skills that lie beside those that manifests list one by one.
pub fn unlisted<'s, 'c>(
    checker: &Checker<'_>,
    skills: &'s [Summary<'c>],
) -> Vec<(&'s Summary<'c>, Finding)> {
    let folders = skills.iter().map(|skill| paths::parent(skill.path));
    let picked_from: HashSet<&str> = folders
        .filter(|folder| !folder.is_empty() && checker.shipping.lists(folder))
        .map(paths::parent)
        .collect();
    let left_out = skills.iter().filter(|skill| {
        skill.plugin.is_none()
            && picked_from.contains(paths::parent(paths::parent(skill.path)))
            && project_of(skill).is_none()
    });
    let findings = left_out.map(|skill| {
        let message = format!("no plugin lists `{}`, so nobody can install it", skill.name);
        let help = format!(
            "add `./{}` to the `skills` of a plugin in the marketplace",
            paths::parent(skill.path)
        );
        (
            skill,
            Finding::warning(Code::SkillUnlisted, skill.path, message).help(help),
        )
    });
    findings.collect()
}

pub fn drifted_copies<'s, 'c>(
    checker: &Checker<'_>,
    skills: &'s [Summary<'c>],
) -> Vec<(&'s Summary<'c>, Finding)> {
    let (mut first, mut findings) = (HashMap::new(), Vec::new());
    for skill in skills {
        let Some(project) = project_of(skill) else {
            continue;
        };
        let original: &Summary<'_> = first.entry((project, &skill.name)).or_insert(skill);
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
fn wording(checker: &Checker<'_>, skill: &Summary<'_>) -> String {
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
