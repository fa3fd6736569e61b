//! Whether a skill lies where its client will come to it, under a name that it can be called by.

pub mod copies;
pub mod folder;
mod overlap;
pub mod sizes;
pub mod strays;
pub mod unreached;

use std::collections::{HashMap, HashSet};

use super::{CheckedSkill, Linter};
use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::repo::Placement;
use crate::text::words;

/// What a client knows a skill as. Of the skills that share one, it loads the lowest in rank.
#[derive(PartialEq, Eq, Hash)]
struct SkillIdentity<'s> {
    client: &'s str,
    project: String,
    name: &'s str,
}

struct LocatedSkill<'s> {
    identity: SkillIdentity<'s>,
    rank: usize,
    path: &'s str,
}

/// For each skill, why its client will not find it.
pub fn load_failures(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Vec<Option<Finding>> {
    let root = linter.repo.root();
    let located: Vec<_> = skills.iter().map(|skill| locate(linter, skill)).collect();
    let mut winners: HashMap<&SkillIdentity<'_>, &LocatedSkill<'_>> = HashMap::new();
    for found in located.iter().flatten() {
        let winner = winners.entry(&found.identity).or_insert(found);
        if found.rank < winner.rank {
            *winner = found;
        }
    }
    let failures = skills
        .iter()
        .zip(&located)
        .map(|(skill, found)| match found {
            None if skill.plugin.is_some() => None,
            None => wrong_location(skill),
            Some(_) if skill.client.skips_linked_file && root.is_link(&skill.path) => {
                let why = "it skips a SKILL.md that is itself a link";
                Some(not_loaded(skill, why).help("link the skill's folder instead"))
            }
            Some(_) if skill.client.keeps_namesakes => None,
            Some(found) => {
                let winner = winners
                    .get(&found.identity)
                    .filter(|winner| winner.rank < found.rank)?;
                let why = format!("{} has the same name and shadows it", winner.path);
                Some(not_loaded(skill, &why).help("rename or remove one of the two"))
            }
        });
    failures.collect()
}

/// Finds the path by which the client discovers this skill. A symlinked parent folder counts.
fn locate<'s>(linter: &Linter<'_>, skill: &'s CheckedSkill<'_>) -> Option<LocatedSkill<'s>> {
    linter.inventory.aliases_of(&skill.path).find_map(|path| {
        let path = linter.repo.root().absolute(&path);
        let Placement::Found { rank, project } = skill.client.placement(&path) else {
            return None;
        };
        let identity = SkillIdentity {
            client: &skill.client.name,
            project,
            name: &skill.called,
        };
        Some(LocatedSkill {
            identity,
            rank,
            path: &skill.path,
        })
    })
}

/// A client with no folders of its own takes a skill from anywhere.
fn wrong_location(skill: &CheckedSkill<'_>) -> Option<Finding> {
    let folders = &skill.client.folders;
    let (why, folder) = match skill.client.placement(&skill.absolute) {
        Placement::OutOfReach { folder, why } => (why, folder),
        _ => (
            format!("it looks only in {}", folders.join(", ")),
            folders.first()?.as_str(),
        ),
    };
    Some(not_loaded(skill, &why).help(format!(
        "move it to {folder}/{}/, or link it there",
        skill.name
    )))
}

fn not_loaded(skill: &CheckedSkill<'_>, why: &str) -> Finding {
    let message = format!("{} will not load this skill: {why}", skill.client.name);
    Finding::warning(Code::SkillNotLoaded, &skill.path, message)
}

pub fn taken_name(skill: &CheckedSkill<'_>) -> Option<Finding> {
    let name = paths::file_name(paths::parent(&skill.absolute));
    skill
        .client
        .own_commands
        .iter()
        .find(|command| *command == name)?;
    skill.project()?;
    let message = format!(
        "`{name}` is also one of {}'s own commands, so one of the two cannot be reached",
        skill.client.name
    );
    Some(
        Finding::warning(Code::NameTaken, &skill.path, message)
            .help("rename the skill and its folder"),
    )
}

/// Skills that lie beside those that manifests list one by one.
fn unlisted(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Vec<Finding> {
    let folders = skills.iter().map(|skill| paths::parent(&skill.path));
    let picked_from: HashSet<&str> = folders
        .filter(|folder| !folder.is_empty() && linter.inventory.shipped.lists(folder))
        .map(paths::parent)
        .collect();
    let left_out = skills.iter().filter(|skill| {
        skill.plugin.is_none()
            && picked_from.contains(paths::parent(paths::parent(&skill.path)))
            && skill.project().is_none()
    });
    let findings = left_out.map(|skill| {
        let message = format!("no plugin lists `{}`, so nobody can install it", skill.name);
        let help = format!(
            "add `./{}` to the `skills` of a plugin in the marketplace",
            paths::parent(&skill.path)
        );
        Finding::warning(Code::SkillUnlisted, &skill.path, message).help(help)
    });
    findings.collect()
}

/// A finding for each file whose name an earlier file in its folder has. `named` gives the folder, name and path of each.
pub fn namesakes<'p>(
    named: impl Iterator<Item = (&'p str, String, &'p str)>,
    help: &str,
) -> Vec<Finding> {
    let mut first = HashMap::new();
    let repeated = named.filter_map(|(folder, name, path)| {
        let earlier = *first.entry((folder, name.clone())).or_insert(path);
        (earlier != path).then(|| {
            let name = words::clipped(&name, 80);
            let message = format!("{earlier} and {path} are both named `{name}`");
            Finding::error(Code::DuplicateName, path, message).help(help)
        })
    });
    repeated.collect()
}
