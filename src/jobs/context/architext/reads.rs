//! The read lists that apply, as one list of existing files.

use std::collections::{BTreeMap, HashSet};

use super::expand::PLACEHOLDERS;
use super::layout::{DocumentLayout, GapKind};
use super::seeds;
use super::situation::Situation;
use crate::diagnostics::{Error, Result};
use crate::fs::{ReadError, paths};
use crate::jobs::context::pack::{Explanation, Forbidden, Gap, Reason, Tier};
use crate::jobs::context::tables::{GUIDE_TIER, GuideFacts, GuideTier, READS, RequestFacts};
use crate::rules::{Decision, Row, Rules};
use crate::text::words;

const SEED: &str = "scaffold_seed_not_project_fact";

struct ListedRead<'r> {
    tier: Tier,
    rule: Option<(&'static str, &'r Row)>,
}

#[derive(Default)]
pub struct ReadList<'r> {
    entries: BTreeMap<String, ListedRead<'r>>,
}

impl<'r> ReadList<'r> {
    pub fn build(
        rules: &'r Rules,
        situation: &Situation<'_>,
        facts: &RequestFacts,
        already_read: &[String],
        gaps: &mut Vec<Gap>,
    ) -> Result<Self> {
        let layout = situation.layout;
        let rows = READS.ask(rules, facts)?.collected()?;
        let mut list = Self::default();
        let mut absent = HashSet::new();
        for (row, reads) in &rows {
            let must = reads.must.iter().map(|entry| (Tier::Must, entry));
            for (tier, entry) in
                must.chain(reads.optional.iter().map(|entry| (Tier::Optional, entry)))
            {
                let expanded = situation.expand(entry);
                for path in
                    expanded.ok_or_else(|| unknown_placeholder(rules, row, entry, layout))?
                {
                    if layout.is_file(&path) {
                        list.add(path, tier, Some((READS.name, row)));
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
        list.add_guides(rules, situation, facts)?;
        for path in already_read
            .iter()
            .map(|given| layout.here_or_at_root(given))
        {
            if layout.is_file(&path) {
                list.add(path, Tier::AlreadyRead, None);
            }
        }
        list.forbid_seeds(
            situation,
            rows.iter()
                .find(|(_, reads)| reads.exclude_seeds)
                .map(|(row, _)| *row),
        );
        Ok(list)
    }

    fn add(&mut self, path: String, tier: Tier, rule: Option<(&'static str, &'r Row)>) {
        let entry = self
            .entries
            .entry(path)
            .or_insert(ListedRead { tier, rule });
        if tier > entry.tier {
            *entry = ListedRead {
                tier,
                rule: rule.or(entry.rule),
            };
        }
    }

    fn add_guides(
        &mut self,
        rules: &'r Rules,
        situation: &Situation<'_>,
        facts: &RequestFacts,
    ) -> Result<()> {
        let layout = situation.layout;
        let mut guides = Vec::new();
        for (path, entry) in self
            .entries
            .iter()
            .filter(|(path, _)| path.ends_with(".json"))
        {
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
            self.add(path, tier, Some((GUIDE_TIER.name, row)));
        }
        Ok(())
    }

    /// While the vision is a template, even an unmarked global file holds only example data.
    fn forbid_seeds(&mut self, situation: &Situation<'_>, all_by: Option<&'r Row>) {
        let layout = situation.layout;
        let globals = if all_by.is_some() {
            layout.files(&layout.settings.global_dir, 1)
        } else {
            self.entries.keys().cloned().collect()
        };
        for path in globals.into_iter().filter(|path| layout.is_global(path)) {
            if (all_by.is_some() && situation.vision_is_template)
                || seeds::is_seed(layout, &path, all_by.is_some())
            {
                self.add(path, Tier::Seed, all_by.map(|row| (READS.name, row)));
            }
        }
    }

    pub fn tier(&self, path: &str) -> Option<Tier> {
        self.entries.get(path).map(|entry| entry.tier)
    }

    /// Whether a rule lists `path`, and the file is not a seed.
    pub fn has(&self, path: &str) -> bool {
        self.entries
            .get(path)
            .is_some_and(|entry| entry.tier != Tier::Seed && entry.rule.is_some())
    }

    pub fn paths(&self, tier: Tier) -> Vec<String> {
        self.entries
            .iter()
            .filter(|(_, entry)| entry.tier == tier)
            .map(|(path, _)| path.clone())
            .collect()
    }

    pub fn forbidden(&self) -> Vec<Forbidden> {
        self.paths(Tier::Seed)
            .into_iter()
            .map(|path| Forbidden {
                path,
                reason: SEED.to_owned(),
            })
            .collect()
    }

    pub fn explain(&self, rules: &Rules, decisions: Vec<Decision>) -> Explanation {
        let paths = self.entries.iter().map(|(path, entry)| Reason {
            path: path.clone(),
            tier: entry.tier,
            rule: entry.rule.map(|(table, row)| rules.cite(table, row)),
        });
        Explanation {
            paths: paths.collect(),
            decisions,
        }
    }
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
