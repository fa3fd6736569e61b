//! Skills and rules that wait for files which the project does not have.

use super::{CheckedSkill, Findings, Linter};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Root, glob, paths, walk};
use crate::repo::instructions::dialect;
use crate::repo::{InstructionFile, InstructionReader, Mode, PathGlobs};
use crate::text::words;

/// A plugin's globs are for its users' files, and part of a project shows too few of them.
pub fn check(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Result<Findings> {
    let root = linter.repo.root();
    let mut findings = Vec::new();
    for skill in skills
        .iter()
        .filter(|skill| !skill.waits_for.is_empty() && linter.inventory.is_whole_root())
    {
        let Some(project) = skill.project() else {
            continue;
        };
        let base = paths::between(root.absolute(""), project);
        let globs = linter.repo.skill_globs(&skill.waits_for)?;
        if !paths::climbs(&base) && matches_nothing(root, &globs, &base, &linter.inventory.files) {
            let written = words::quoted(&skill.waits_for);
            let message = format!("no file matches {written}, so this skill is never offered");
            let key = &linter.clients.settings.listing.paths_key;
            findings.push(
                Finding::warning(Code::GlobMatchesNothing, &skill.path, message)
                    .help(format!("correct its `{key}`, or remove the key")),
            );
        }
    }
    Ok(findings.into())
}

/// `files` are all those of the work tree. A glob that cannot be parsed has its own finding.
pub fn dead_rules(
    reader: &InstructionReader<'_>,
    rules: &[InstructionFile<'_>],
    files: &[String],
) -> Vec<Finding> {
    let by_path = rules.iter().filter(|rule| {
        rule.activation.mode == Mode::Path && rule.activation.globs.written().any(dialect::narrows)
    });
    let by_path: Vec<&InstructionFile<'_>> = by_path.collect();
    let findings = walk::map_all(&by_path, |rule| {
        let is_dead = rule.activation.faults.is_empty()
            && matches_nothing(
                &reader.tree.top,
                &rule.activation.globs,
                &rule.location.base,
                files,
            );
        is_dead.then(|| dead_rule(rule, files))
    });
    let findings: Vec<Finding> = findings.into_iter().flatten().collect();
    let is_collection = by_path.len() >= reader.sources.settings.template_collection
        && findings.len() * 2 > by_path.len();
    if is_collection { Vec::new() } else { findings }
}

/// A glob for files that git ignores, or that are not checked out, may match on another machine.
fn matches_nothing(root: &Root, globs: &PathGlobs, base: &str, files: &[String]) -> bool {
    let is_match = |path: &str| globs.matching(path).is_some();
    globs.first_match(files, base).is_none()
        && !root.may_match_elsewhere(base, globs.written(), is_match)
}

fn governed<'f>(files: &'f [String], base: &str) -> impl Iterator<Item = &'f str> {
    paths::all_below(files, base)
        .iter()
        .filter_map(move |path| paths::below(path, base))
}

fn dead_rule(rule: &InstructionFile<'_>, files: &[String]) -> Finding {
    let globs = &rule.activation.globs;
    let deeper = governed(files, &rule.location.base).find_map(|path| {
        paths::steps(path)
            .skip(1)
            .find_map(|(folder, rest)| Some((folder, globs.matching(rest)?)))
    });
    let help = match deeper {
        Some((_, glob)) if glob::literal_folder(glob) == Some("") => {
            format!("for any depth, write `**/{glob}`")
        }
        Some((folder, glob)) => format!("did you mean `{folder}/{glob}`?"),
        None => "correct the globs, or remove the rule".to_owned(),
    };
    let written = words::quoted(globs.written());
    let message = format!("no file matches {written}, so this rule never applies");
    Finding::warning(Code::GlobMatchesNothing, &rule.shown, message)
        .help(help)
        .at(rule.text(), rule.activation.globs_span.clone())
}
