//! What shows only across the skills of one folder, or in where a skill lies.

use std::collections::{BTreeMap, HashMap};

use super::skill::{Checker, Summary};
use super::{grading, overlap};
use crate::base::findings::Finding;
use crate::base::terms::Analyser;
use crate::base::{paths, words};
use crate::error::Result;
use crate::skills::client::{self, Placement};
use crate::skills::{self, SKILL_FILE};

/// Graded findings.
pub fn check(checker: &Checker<'_>, skills: &[Summary<'_>]) -> Result<Vec<Finding>> {
    let rules = checker.project.rules();
    let mut found: Vec<(&Summary<'_>, Finding)> = Vec::new();
    let mut folders: BTreeMap<&str, Vec<&Summary<'_>>> = BTreeMap::new();
    for (skill, obstacle) in skills.iter().zip(obstacles(checker, skills)) {
        // A source tree named on the command line is meant to be installed somewhere else.
        let is_source = !checker.scope.is_whole_root()
            && checker.clients.owner(&skill.absolute, skill.path).is_none();
        if let Some(finding) = obstacle.filter(|_| !is_source) {
            found.push((skill, finding));
        }
        if !is_stray_copy(checker, skill) {
            folders.entry(client::skills_folder(&skill.absolute)).or_default().push(skill);
        }
    }
    folders.retain(|_, members| members.len() > 1 || members[0].client.listing_budget.is_some());
    let analyser = Analyser::new(rules.settings("text")?);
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
fn is_stray_copy(checker: &Checker<'_>, skill: &Summary<'_>) -> bool {
    let proper = paths::join(paths::parent(skill.path), SKILL_FILE);
    skill.path != proper && checker.scope.skills.binary_search(&proper).is_ok()
}

/// For each skill, why its client will not come to it.
pub fn obstacles(checker: &Checker<'_>, skills: &[Summary<'_>]) -> Vec<Option<Finding>> {
    let root = checker.project.root();
    let mut links: HashMap<&str, Vec<&str>> = HashMap::new();
    checker
        .scope
        .aliases
        .iter()
        .for_each(|(link, target)| links.entry(target).or_default().push(link));
    let placement = |skill: &Summary<'_>| {
        let folders = std::iter::successors(Some(paths::parent(skill.path)), |folder| {
            (!folder.is_empty()).then(|| paths::parent(folder))
        });
        let by_link = folders.flat_map(|folder| {
            links.get(folder).into_iter().flatten().map(move |link| {
                paths::join(link, paths::below(skill.path, folder).unwrap_or_default())
            })
        });
        let ways = std::iter::once(skill.absolute.clone())
            .chain(by_link.map(|path| skills::absolute(root, &path)));
        let mut found = ways.filter_map(|way| match skill.client.placement(&way) {
            Placement::Found { rank, depth } => {
                let steps = depth + 2 + skill.client.folders[rank].matches('/').count();
                Some((way.rsplitn(steps + 1, '/').nth(steps).unwrap_or_default().to_owned(), rank))
            }
            _ => None,
        });
        found.next()
    };
    let placed: Vec<Option<(String, usize)>> = skills.iter().map(placement).collect();

    let mut first: HashMap<(&str, &str, &str), (usize, &str)> = HashMap::new();
    for (skill, (project, rank)) in
        skills.iter().zip(&placed).filter_map(|(skill, placed)| Some((skill, placed.as_ref()?)))
    {
        let best =
            first.entry((&skill.client.name, project, &skill.name)).or_insert((*rank, skill.path));
        *best = (*best).min((*rank, skill.path));
    }
    let obstacle = |(skill, placed): (&Summary<'_>, &Option<(String, usize)>)| {
        let client = skill.client;
        let (why, help) = match (placed, client.placement(&skill.absolute)) {
            _ if client.folders.is_empty() => return None,
            (Some(_), _) if client.skips_linked_file && root.path(skill.path).is_symlink() => (
                "it skips a SKILL.md that is itself a link".to_owned(),
                "link the skill's folder instead".to_owned(),
            ),
            (Some((project, rank)), _) => {
                let (_, winner) = first
                    .get(&(&client.name, project, &skill.name))
                    .filter(|(best, _)| best < rank)?;
                (
                    format!("{winner} has the same name and shadows it"),
                    "rename or remove one of the two".to_owned(),
                )
            }
            (None, Placement::WrongDepth { folder, depth }) => (
                format!("it looks exactly one folder below {folder}, and this is {depth} down"),
                format!("move it to {folder}/{}/, or link it there", skill.name),
            ),
            (None, _) => (
                format!("it looks only in {}", client.folders.join(", ")),
                format!("move it to {}/{}/, or link it there", client.folders[0], skill.name),
            ),
        };
        Some(
            Finding::warning(
                "skill-not-loaded",
                skill.path,
                format!("{} will not load this skill: {why}", client.name),
            )
            .help(help),
        )
    };
    skills.iter().zip(&placed).map(obstacle).collect()
}

fn duplicates<'s, 'c>(members: &[&'s Summary<'c>]) -> Vec<(&'s Summary<'c>, Finding)> {
    let mut first: HashMap<&str, &str> = HashMap::new();
    let repeated = members.iter().filter_map(|&skill| {
        let earlier = *first.entry(&skill.name).or_insert(skill.path);
        let message = || {
            format!(
                "{earlier} and {} are both named `{}`",
                skill.path,
                words::clipped(&skill.name, 80)
            )
        };
        (earlier != skill.path).then(|| {
            (
                skill,
                Finding::error("duplicate-name", skill.path, message())
                    .help("only one of them can be invoked; rename the other"),
            )
        })
    });
    repeated.collect()
}

fn over_budget<'s, 'c>(members: &[&'s Summary<'c>]) -> Option<(&'s Summary<'c>, Finding)> {
    let client = members.first()?.client;
    let budget = client.listing_budget?;
    let listed = members
        .iter()
        .filter(|skill| !matches!(client.placement(&skill.absolute), Placement::WrongDepth { .. }));
    let mut sizes: Vec<(usize, &Summary<'_>)> = listed
        .map(|&skill| {
            (skill.listing.chars().count().min(client.listing_cut.unwrap_or(usize::MAX)), skill)
        })
        .collect();
    sizes.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    let total: usize = sizes.iter().map(|(size, _)| size).sum();
    let &(_, largest) = sizes.first().filter(|_| total > budget)?;
    let named = words::listed(
        sizes.iter().take(5).map(|(size, skill)| format!("`{}` ({size})", skill.name)),
    );
    let message = format!(
        "the {} descriptions in this skills folder take {total} characters, over {}'s budget of {budget}; the largest are {named}",
        sizes.len(),
        client.name
    );
    Some((
        largest,
        Finding::warning("listing-budget", largest.path, message)
            .help("past the budget, the model does not see some of them; shorten the largest"),
    ))
}
