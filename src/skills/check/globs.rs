//! A skill that waits for files which the project does not have.

use super::{CheckedSkill, Linter};

use crate::files::glob::Glob;
use crate::files::paths;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;

/// A plugin's globs are for its users' files, and part of a project shows too few of them.
pub fn dead_paths(checker: &Linter<'_>, skill: &CheckedSkill<'_>) -> Option<Finding> {
    if skill.waits_for.is_empty() || !checker.scope.is_whole_root() {
        return None;
    }
    let root = checker.project.root();
    let project = skill.project()?;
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
            .any(|file| globs.is_match(file))
        && !root.may_match_elsewhere(&base, skill.waits_for.iter().map(String::as_str), |file| {
            globs.is_match(file)
        }))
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
