//! The read lists that apply, as one list of existing files.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::expand::PLACEHOLDERS;
use super::pack::{Forbidden, Gap};
use super::seeds;
use super::situation::Situation;
use crate::base::text::ReadError;
use crate::base::{paths, words};
use crate::error::Result;
use crate::rules::{Citation, Decision, Facts, Row, Rules};

pub const READS: &str = "reads";
const GUIDES: &str = "guide_tier";
const SEED: &str = "scaffold_seed_not_project_fact";

/// A file in two tiers takes the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Optional,
    Must,
    AlreadyRead,
    Seed,
}

/// A row of `[collect.reads]`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Reads {
    must: Vec<String>,
    optional: Vec<String>,
    /// Forbid every seed among the global files, listed or not.
    exclude_seeds: bool,
    /// Look for the file of every ref in the index.
    verify_refs: bool,
}

struct Entry<'r> {
    tier: Tier,
    rule: Option<(&'static str, &'r Row)>,
}

#[derive(Default)]
pub struct ReadList<'r> {
    entries: BTreeMap<String, Entry<'r>>,
}

#[derive(Serialize)]
pub struct Explanation {
    paths: Vec<Reason>,
    decisions: Vec<Decision>,
}

#[derive(Serialize)]
struct Reason {
    path: String,
    tier: Tier,
    rule: Option<Citation>,
}

impl<'r> ReadList<'r> {
    pub fn build(
        rules: &'r Rules,
        situation: &Situation<'_>,
        facts: &Facts,
        already_read: &[String],
        gaps: &mut Vec<Gap>,
    ) -> Result<Self> {
        let layout = situation.layout;
        let rows = rules.evaluate(facts)?.collected::<Reads>(READS)?;
        let (mut list, mut absent) = (Self::default(), HashSet::new());
        for (row, reads) in &rows {
            let tiered = [(Tier::Must, &reads.must), (Tier::Optional, &reads.optional)];
            for (tier, entry) in tiered
                .into_iter()
                .flat_map(|(tier, entries)| entries.iter().map(move |entry| (tier, entry)))
            {
                let unknown = || {
                    let name = entry.trim_start_matches('{').split('}').next().unwrap_or_default();
                    rules.blame(
                        row,
                        format!("`{entry}` starts with an unknown placeholder"),
                        words::suggest(name, PLACEHOLDERS.into_iter().chain(layout.file_names())),
                    )
                };
                for path in situation.expand(entry).ok_or_else(unknown)? {
                    if layout.is_file(&path) {
                        list.add(path, tier, Some((READS, row)));
                    } else if absent.insert(path.clone()) {
                        gaps.extend(absence(situation, entry, &path));
                    }
                }
            }
            let indexed = situation
                .refs
                .content
                .refs
                .iter()
                .filter(|_| reads.verify_refs)
                .map(|entry| entry.path(layout));
            gaps.extend(
                indexed
                    .filter(|path| !layout.is_file(path))
                    .filter_map(|path| absence(situation, "", &path)),
            );
        }
        list.add_guides(rules, situation, facts)?;
        for path in already_read.iter().map(|given| {
            if layout.is_file(given) { paths::join("", given) } else { layout.rebase(given) }
        }) {
            if layout.is_file(&path) {
                list.add(path, Tier::AlreadyRead, None);
            }
        }
        list.forbid_seeds(
            situation,
            rows.iter().find(|(_, reads)| reads.exclude_seeds).map(|(row, _)| *row),
        );
        Ok(list)
    }

    fn add(&mut self, path: String, tier: Tier, rule: Option<(&'static str, &'r Row)>) {
        let entry = self.entries.entry(path).or_insert(Entry { tier, rule });
        if tier > entry.tier {
            *entry = Entry { tier, rule: rule.or(entry.rule) };
        }
    }

    fn add_guides(
        &mut self,
        rules: &'r Rules,
        situation: &Situation<'_>,
        facts: &Facts,
    ) -> Result<()> {
        let layout = situation.layout;
        let (mut facts, mut guides) = (facts.clone(), Vec::new());
        for (path, entry) in self.entries.iter().filter(|(path, _)| path.ends_with(".json")) {
            let globals = layout
                .aliases(path)
                .into_iter()
                .filter(|path| paths::parent(path) == layout.settings.global_dir);
            let mut stems = globals.map(|path| paths::file_name(path).trim_end_matches(".json"));
            let guide =
                |stem: &str| paths::join(&layout.settings.guides_dir, &format!("{stem}.md"));
            if let Some(stem) = stems.find(|stem| layout.is_file(&guide(stem))) {
                facts.set("document", stem);
                facts.set("must_be_read", entry.tier == Tier::Must);
                let evaluation = rules.evaluate(&facts)?;
                guides.push((guide(stem), evaluation.choice(GUIDES)?, evaluation.row(GUIDES)?));
            }
        }
        guides.into_iter().for_each(|(path, tier, row)| self.add(path, tier, Some((GUIDES, row))));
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
                self.add(path, Tier::Seed, all_by.map(|row| (READS, row)));
            }
        }
    }

    pub fn tier(&self, path: &str) -> Option<Tier> {
        self.entries.get(path).map(|entry| entry.tier)
    }

    /// Whether a rule lists it, and it is real.
    pub fn has(&self, path: &str) -> bool {
        self.entries.get(path).is_some_and(|entry| entry.tier != Tier::Seed && entry.rule.is_some())
    }

    pub fn paths(&self, tier: Tier) -> Vec<String> {
        self.entries
            .iter()
            .filter(|(_, entry)| entry.tier == tier)
            .map(|(path, _)| path.clone())
            .collect()
    }

    pub fn forbidden(&self) -> Vec<Forbidden> {
        self.paths(Tier::Seed).into_iter().map(|path| Forbidden { path, reason: SEED }).collect()
    }

    pub fn explain(&self, rules: &Rules, decisions: Vec<Decision>) -> Explanation {
        let reason = |(path, entry): (&String, &Entry<'_>)| Reason {
            path: path.clone(),
            tier: entry.tier,
            rule: entry.rule.map(|(table, row)| rules.cite(table, row)),
        };
        Explanation { paths: self.entries.iter().map(reason).collect(), decisions }
    }
}

/// The note for a listed `path` that is not there, unless its `entry` is one that may be absent.
fn absence(situation: &Situation<'_>, entry: &str, path: &str) -> Option<Gap> {
    let layout = situation.layout;
    if let Err(ReadError::Outside) = layout.locate(path) {
        return Some(Gap::note(
            "path_outside_root",
            path,
            format!("{path} leads outside the root, and was not followed"),
        ));
    }
    if layout.settings.may_be_absent.iter().any(|start| entry.starts_with(start.as_str()))
        || !layout.root.path(&layout.doc_dir).is_dir()
    {
        return None;
    }
    let is_ref = paths::below(path, paths::parent(&situation.refs.path)).is_some();
    Some(if is_ref {
        Gap::note(
            "ref_file_missing",
            path,
            format!("the index lists a ref whose file {path} is absent"),
        )
    } else {
        Gap::note("file_missing", path, format!("{path} is absent"))
    })
}
