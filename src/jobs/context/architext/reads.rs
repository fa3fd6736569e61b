//! The read lists that apply, as one list of existing files.

use std::collections::HashSet;

use super::expand::PLACEHOLDERS;
use super::layout::{DocumentLayout, GapKind};
use super::seeds;
use super::situation::Situation;
use crate::diagnostics::{Error, Result};
use crate::fs::{ReadError, paths};
use crate::jobs::context::pack::{Forbidden, Gap, Tier};
use crate::jobs::context::read_list::{ListedRead, ReadList};
use crate::jobs::context::tables::{GUIDE_TIER, GuideFacts, GuideTier, READS, RequestFacts};
use crate::rules::{Citation, Row, Rules};
use crate::text::words;

const SEED: &str = "scaffold_seed_not_project_fact";

/// Sorted by path.
pub fn list(
    rules: &Rules,
    situation: &Situation<'_>,
    facts: &RequestFacts,
    already_read: &[String],
    gaps: &mut Vec<Gap>,
) -> Result<ReadList> {
    let layout = situation.layout;
    let rows = READS.ask(rules, facts)?.collected()?;
    let mut list = ReadList::default();
    let mut absent = HashSet::new();
    for (row, reads) in &rows {
        let must = reads.must.iter().map(|entry| (Tier::Must, entry));
        for (tier, entry) in must.chain(reads.optional.iter().map(|entry| (Tier::Optional, entry)))
        {
            let expanded = situation.expand(entry);
            for path in expanded.ok_or_else(|| unknown_placeholder(rules, row, entry, layout))? {
                if layout.is_file(&path) {
                    add(&mut list, path, tier, Some(rules.cite(READS.name, row)));
                } else if absent.insert(path.clone()) {
                    gaps.extend(absence(situation, entry, &path));
                }
            }
        }
        if reads.verify_refs {
            let indexed = situation
                .refs
                .content
                .refs
                .iter()
                .map(|entry| entry.path(layout));
            let lost = indexed.filter(|path| !layout.is_file(path));
            gaps.extend(lost.filter_map(|path| absence(situation, "", &path)));
        }
    }
    list.sort_by_path();
    add_guides(&mut list, rules, situation, facts)?;
    for path in already_read
        .iter()
        .map(|given| layout.here_or_at_root(given))
    {
        if layout.is_file(&path) {
            add(&mut list, path, Tier::AlreadyRead, None);
        }
    }
    let excluding = rows.iter().find(|(_, reads)| reads.exclude_seeds);
    forbid_seeds(
        &mut list,
        situation,
        excluding
            .map(|(row, _)| rules.cite(READS.name, row))
            .as_ref(),
    );
    list.sort_by_path();
    Ok(list)
}

/// With no `rule`, the file keeps the one that listed it.
fn add(list: &mut ReadList, path: String, tier: Tier, rule: Option<Citation>) {
    let read = ListedRead {
        tier,
        rule: rule.or_else(|| list.get(&path)?.rule.clone()),
        is_of_feature: false,
    };
    list.add(path, read);
}

fn add_guides(
    list: &mut ReadList,
    rules: &Rules,
    situation: &Situation<'_>,
    facts: &RequestFacts,
) -> Result<()> {
    let layout = situation.layout;
    let mut guides = Vec::new();
    for (path, entry) in list.iter().filter(|(path, _)| path.ends_with(".json")) {
        let globals = layout
            .aliases(path)
            .into_iter()
            .filter(|path| paths::parent(path) == layout.settings.global_dir);
        let mut candidates = globals.map(|path| {
            let stem = paths::file_name(path).trim_end_matches(".json");
            (
                stem,
                paths::join(&layout.settings.guides_dir, &format!("{stem}.md")),
            )
        });
        if let Some((stem, guide)) = candidates.find(|(_, guide)| layout.is_file(guide)) {
            let must_be_read = entry.tier == Tier::Must;
            let reply = GUIDE_TIER.ask(
                rules,
                &GuideFacts {
                    request: facts,
                    document: stem,
                    must_be_read,
                },
            )?;
            let tier = match reply.choice()? {
                GuideTier::Must => Tier::Must,
                GuideTier::Optional => Tier::Optional,
            };
            guides.push((guide, tier, reply.row()?));
        }
    }
    for (path, tier, row) in guides {
        add(list, path, tier, Some(rules.cite(GUIDE_TIER.name, row)));
    }
    Ok(())
}

/// While the vision is a template, even an unmarked global file holds only example data.
fn forbid_seeds(list: &mut ReadList, situation: &Situation<'_>, all_by: Option<&Citation>) {
    let layout = situation.layout;
    let globals = if all_by.is_some() {
        layout.files(&layout.settings.global_dir, 1)
    } else {
        list.iter().map(|(path, _)| path.clone()).collect()
    };
    for path in globals.into_iter().filter(|path| layout.is_global(path)) {
        if (all_by.is_some() && situation.vision_is_template)
            || seeds::is_seed(layout, &path, all_by.is_some())
        {
            add(list, path, Tier::Seed, all_by.cloned());
        }
    }
}

pub fn forbidden(list: &ReadList) -> Vec<Forbidden> {
    let seeds = list.paths(Tier::Seed).into_iter();
    seeds
        .map(|path| Forbidden {
            path,
            reason: SEED.to_owned(),
        })
        .collect()
}

fn unknown_placeholder(
    rules: &Rules,
    row: &Row,
    entry: &str,
    layout: &DocumentLayout<'_>,
) -> Error {
    let name = entry
        .trim_start_matches('{')
        .split('}')
        .next()
        .unwrap_or_default();
    let help = words::suggest(name, PLACEHOLDERS.into_iter().chain(layout.file_names()));
    rules.blame(
        row,
        format!("`{entry}` starts with an unknown placeholder"),
        help,
    )
}

/// The note for a listed `path` that is not there, unless its `entry` is one that may be absent.
fn absence(situation: &Situation<'_>, entry: &str, path: &str) -> Option<Gap> {
    let layout = situation.layout;
    if let Err(ReadError::Outside) = layout.locate(path) {
        return layout.gap(GapKind::PathOutsideRoot, path, path);
    }
    if layout
        .settings
        .may_be_absent
        .iter()
        .any(|start| entry.starts_with(start.as_str()))
        || !layout.root.is_dir(&layout.doc_dir)
    {
        return None;
    }
    let is_ref = paths::below(path, paths::parent(&situation.refs.path)).is_some();
    layout.gap(
        if is_ref {
            GapKind::RefFileMissing
        } else {
            GapKind::FileMissing
        },
        path,
        path,
    )
}
