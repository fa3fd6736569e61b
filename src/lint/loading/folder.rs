//! What shows only across the skills of one folder or plugin.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{copies, overlap};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{paths, walk};
use crate::lint::{CheckedSkill, Findings, Linter};
use crate::project::TEXT;
use crate::repo::{Placement, SKILL_FILE, clients};
use crate::text::{Analyser, words};

pub fn check(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Result<Findings> {
    let mut found = Vec::new();
    let mut folders: BTreeMap<(&str, &str), Vec<&CheckedSkill<'_>>> = BTreeMap::new();
    for (skill, failure) in skills.iter().zip(super::load_failures(linter, skills)) {
        // A source tree named on the command line is meant to be installed somewhere else.
        let is_source = !linter.inventory.is_whole_root()
            && linter.clients.owner(&skill.absolute, &skill.path).is_none();
        found.extend(failure.filter(|_| !is_source));
        found.extend(super::taken_name(skill));
        // A `skill.md` beside a `SKILL.md` has its `file-name` finding, and is no second skill.
        let proper = paths::join(paths::parent(&skill.path), SKILL_FILE);
        if skill.path == proper || !linter.inventory.has_skill(&proper) {
            let of_plugin = skill.plugin.map(|plugin| (&*plugin.folder, &*plugin.name));
            let holder = of_plugin.unwrap_or((clients::skills_folder(&skill.absolute), ""));
            folders.entry(holder).or_default().push(skill);
        }
    }
    found.extend(super::unlisted(linter, skills));
    found.extend(copies::drifted(linter, skills));
    let analyser = Analyser::new(TEXT.read(linter.repo.rules())?);
    let folders: Vec<_> = folders.into_values().collect();
    let in_folders = walk::map_all(&folders, |members| {
        let overlaps = overlap::find(members, &analyser, linter.settings.overlap);
        duplicates(members)
            .into_iter()
            .chain(over_budget(members))
            .chain(overlaps)
            .collect::<Vec<_>>()
    });
    found.extend(in_folders.into_iter().flatten());
    Ok(found.into())
}

/// Skills that their client calls by one name.
fn duplicates(members: &[&CheckedSkill<'_>]) -> Vec<Finding> {
    let named = members
        .iter()
        .map(|skill| ("", skill.called.clone(), skill.path.as_str()));
    super::namesakes(
        named,
        "a call by that name reaches only one of them; rename the other",
    )
}

fn over_budget(members: &[&CheckedSkill<'_>]) -> Option<Finding> {
    let client = members.first()?.client;
    let budget = client.listing_budget?;
    let cut = client.listing_cut.unwrap_or(usize::MAX);
    let listed = members.iter().filter(|skill| {
        !matches!(
            client.placement(&skill.absolute),
            Placement::OutOfReach { .. }
        )
    });
    let mut sizes: Vec<_> = listed
        .map(|&skill| (skill.listing.chars().count().min(cut), skill))
        .collect();
    sizes.sort_by_key(|&(size, _)| Reverse(size));
    let total: usize = sizes.iter().map(|(size, _)| size).sum();
    let &(_, largest) = sizes.first().filter(|_| total > budget)?;
    let holder = largest.plugin.map_or("skills folder", |_| "plugin");
    let named = sizes
        .iter()
        .take(5)
        .map(|(size, skill)| format!("`{}` ({size})", skill.name));
    let message = format!(
        "the {} descriptions in this {holder} take {total} characters, over {}'s budget of {budget}; the largest are {}",
        sizes.len(),
        client.name,
        words::listed(named)
    );
    let help = "past the budget, the model does not see some of them; shorten the largest";
    Some(
        Finding::warning(Code::ListingBudget, &largest.path, message)
            .help(help)
            .about(client.name.as_str()),
    )
}
