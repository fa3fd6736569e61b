//! What shows only across the skills of one folder or plugin.

use std::collections::{BTreeMap, HashMap};

use super::copies::drifted_copies;
use super::globs::dead_paths;
use super::loading::{taken_name, unlisted};
use super::{CheckedSkill, Linter, loading, overlap};
use crate::error::Result;
use crate::files::paths;
use crate::inspect::grading;
use crate::policy::tables::TEXT;
use crate::prose::terms::Analyser;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::skills::SKILL_FILE;
use crate::skills::client::{self, Placement};

/// Graded findings.
pub fn check(checker: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Result<Vec<Finding>> {
    let rules = checker.project.rules();
    let mut found: Vec<(&CheckedSkill<'_>, Finding)> = Vec::new();
    let mut folders: BTreeMap<(&str, &str), Vec<&CheckedSkill<'_>>> = BTreeMap::new();
    for (skill, failure) in skills.iter().zip(loading::load_failures(checker, skills)) {
        // A source tree named on the command line is meant to be installed somewhere else.
        let is_source = !checker.scope.is_whole_root()
            && checker.clients.owner(&skill.absolute, skill.path).is_none();
        if let Some(finding) = failure.filter(|_| !is_source) {
            found.push((skill, finding));
        }
        if !is_stray_copy(checker, skill) {
            folders
                .entry(
                    skill
                        .plugin
                        .map_or((client::skills_folder(&skill.absolute), ""), |plugin| {
                            (&plugin.folder, &plugin.name)
                        }),
                )
                .or_default()
                .push(skill);
        }
    }
    for skill in skills {
        found.extend(
            [taken_name(skill), dead_paths(checker, skill)]
                .into_iter()
                .flatten()
                .map(|finding| (skill, finding)),
        );
    }
    found.extend(unlisted(checker, skills));
    found.extend(drifted_copies(checker, skills));
    folders.retain(|_, members| members.len() > 1 || members[0].client.listing_budget.is_some());
    let analyser = Analyser::new(TEXT.read(rules)?);
    for members in folders.values() {
        found.extend(duplicates(members));
        found.extend(over_budget(members));
        found.extend(overlap::find(members, &analyser, checker.settings.overlap));
    }
    let graded = found
        .into_iter()
        .map(|(skill, finding)| grading::grade(rules, &skill.client.name, vec![finding]));
    Ok(graded.collect::<Result<Vec<_>>>()?.concat())
}

/// A `skill.md` beside a `SKILL.md` has its `file-name` finding, and is no second skill.
fn is_stray_copy(checker: &Linter<'_>, skill: &CheckedSkill<'_>) -> bool {
    let proper = paths::join(paths::parent(skill.path), SKILL_FILE);
    skill.path != proper && checker.scope.skills.binary_search(&proper).is_ok()
}

fn duplicates<'s, 'c>(members: &[&'s CheckedSkill<'c>]) -> Vec<(&'s CheckedSkill<'c>, Finding)> {
    let mut first: HashMap<&str, &str> = HashMap::new();
    let repeated = members.iter().filter_map(|&skill| {
        let earlier = *first.entry(&skill.name).or_insert(skill.path);
        (earlier != skill.path).then(|| {
            let message = format!(
                "{earlier} and {} are both named `{}`",
                skill.path,
                words::clipped(&skill.name, 80)
            );
            (
                skill,
                Finding::error(Code::DuplicateName, skill.path, message)
                    .help("a call by that name reaches only one of them; rename the other"),
            )
        })
    });
    repeated.collect()
}

fn over_budget<'s, 'c>(
    members: &[&'s CheckedSkill<'c>],
) -> Option<(&'s CheckedSkill<'c>, Finding)> {
    let client = members.first()?.client;
    let budget = client.listing_budget?;
    let listed = members.iter().filter(|skill| {
        !matches!(
            client.placement(&skill.absolute),
            Placement::OutOfReach { .. }
        )
    });
    let mut sizes: Vec<(usize, &CheckedSkill<'_>)> = listed
        .map(|&skill| {
            (
                skill
                    .listing
                    .chars()
                    .count()
                    .min(client.listing_cut.unwrap_or(usize::MAX)),
                skill,
            )
        })
        .collect();
    sizes.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    let total: usize = sizes.iter().map(|(size, _)| size).sum();
    let &(_, largest) = sizes.first().filter(|_| total > budget)?;
    let holder = if largest.plugin.is_some() {
        "plugin"
    } else {
        "skills folder"
    };
    let named = words::listed(
        sizes
            .iter()
            .take(5)
            .map(|(size, skill)| format!("`{}` ({size})", skill.name)),
    );
    let message = format!(
        "the {} descriptions in this {holder} take {total} characters, over {}'s budget of {budget}; the largest are {named}",
        sizes.len(),
        client.name
    );
    Some((
        largest,
        Finding::warning(Code::ListingBudget, largest.path, message)
            .help("past the budget, the model does not see some of them; shorten the largest")
            .about(client.name.as_str()),
    ))
}
