//! Decision records: where they lie, whether each still holds, and what took its place.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::succession::{self, Predecessor, SuccessionReader};
use crate::diagnostics::{Finding, Result};
use crate::fs::{Access, Root, Walk, paths, walk};
use crate::repo::{DECISIONS, SettingRegex, SpecPage};
use crate::rules::Rules;

/// Where decision records lie, and how they state their status.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DecisionSettings {
    /// Folders of records, from a project's top.
    pub folders: Vec<String>,
    /// Files that name such folders, each with a regex whose group `path` finds them.
    pointers: IndexMap<String, SettingRegex>,
    /// Matches a record's file name, with the group `number`.
    record: SettingRegex,
    /// Matches the name of a file that is no record.
    not_record: SettingRegex,
    /// Matches the heading above a status, or the label before one.
    pub(super) status: SettingRegex,
    /// Matches a line of a status that says nothing, such as `Superseded by: none`.
    pub(super) empty: SettingRegex,
    /// Match a line of a status by which the record holds.
    pub(super) accepted: Vec<SettingRegex>,
    /// Match a line of a status by which the record is replaced.
    pub(super) replaced: Vec<SettingRegex>,
    /// Match a line of a status by which the record holds, but only together with another.
    pub(super) amended: Vec<SettingRegex>,
    /// Match a line of a status by which the record does not hold, though nothing replaces it.
    pub(super) retired: Vec<SettingRegex>,
    /// Matches the words before a mention of a later record.
    pub(super) successor: SettingRegex,
    /// Matches the words before a mention of an earlier record.
    pub(super) predecessor: SettingRegex,
    /// Matches a line of a status by which an earlier record is replaced as a whole.
    pub(super) replaces: SettingRegex,
    /// Matches a line of a status by which the record is not decided yet, and so replaces nothing.
    pub(super) undecided: SettingRegex,
    /// Finds a record that is mentioned with no link. The digits in the group `number` are its number.
    pub(super) mention: SettingRegex,
    /// The most records that are chosen by their words.
    pub most: usize,
    /// The share of the best score that a further record needs.
    #[schemars(range(min = 0, max = 1))]
    pub share: f64,
    /// Under this confidence, no record fits.
    pub min_confidence: f64,
}

pub struct RecordFolder {
    /// The project that the folder belongs to.
    pub top: Root,
    /// Its records, those in subfolders too, from `top`.
    paths: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecordStatus {
    Holds,
    Replaced,
    Retired,
}

pub struct Record {
    pub page: SpecPage,
    pub status: RecordStatus,
    /// The line of its status that says why it does not hold.
    pub reason: String,
    /// The offset of its status.
    pub(super) status_at: usize,
    pub doubts: Vec<Doubt>,
    /// The positions of the records that replace or amend it.
    pub(super) successors: IndexSet<usize>,
}

impl Record {
    pub fn only_successor(&self) -> Option<usize> {
        self.successors
            .first()
            .copied()
            .filter(|_| self.successors.len() == 1)
    }
}

/// Something in a record's status that a person must settle.
pub struct Doubt {
    pub kind: DoubtKind,
    /// The offset and the words of the statement.
    pub at: usize,
    pub words: String,
}

#[derive(Clone, Copy)]
pub enum DoubtKind {
    UnknownStatus,
    TwoStatuses,
    NoSuccessor,
    SharedNumber,
    Cycle,
}

/// How many folders deep records are looked for, the folder of records included.
const MOST_DEPTH: usize = 3;

impl DecisionSettings {
    pub fn load(rules: &Rules) -> Result<Self> {
        let settings = DECISIONS.read(rules)?;
        if DECISIONS.is_changed(rules) {
            settings.vet(rules)?;
        }
        Ok(settings)
    }

    pub(super) fn vet(&self, rules: &Rules) -> Result<()> {
        let mut patterns = vec![
            ("record", &self.record, Some("number")),
            ("not_record", &self.not_record, None),
            ("status", &self.status, None),
            ("empty", &self.empty, None),
            ("successor", &self.successor, None),
            ("predecessor", &self.predecessor, None),
            ("replaces", &self.replaces, None),
            ("undecided", &self.undecided, None),
            ("mention", &self.mention, Some("number")),
        ];
        patterns.extend(
            self.pointers
                .values()
                .map(|pattern| ("pointers", pattern, Some("path"))),
        );
        for (key, list) in [
            ("accepted", &self.accepted),
            ("replaced", &self.replaced),
            ("amended", &self.amended),
            ("retired", &self.retired),
        ] {
            patterns.extend(list.iter().map(|pattern| (key, pattern, None)));
        }
        patterns
            .into_iter()
            .try_for_each(|(key, pattern, group)| pattern.vet(rules, &[DECISIONS.name, key], group))
    }

    /// The folders with records in any of `tops`, in that order.
    pub fn folders_in(&self, tops: &[Root]) -> Vec<RecordFolder> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        for top in tops {
            let mut named = self.folders.clone();
            for (file, pattern) in &self.pointers {
                if let Ok(text) = top.read_confined("", file) {
                    named.extend(pattern.each(&text.content, "path").map(str::to_owned));
                }
            }
            for path in named
                .iter()
                .filter_map(|folder| top.confine("", folder).ok())
            {
                if !top.is_dir(&path) || !seen.insert(top.canonical(&path)) {
                    continue;
                }
                let keep =
                    &|name: &str| self.record.is_match(name) && !self.not_record.is_match(name);
                let paths = Walk {
                    keep,
                    max_depth: MOST_DEPTH,
                    ..Walk::all(top)
                }
                .list(&path)
                .files;
                if !paths.is_empty() {
                    found.push(RecordFolder {
                        top: top.clone(),
                        paths,
                    });
                }
            }
        }
        found
    }

    /// The number of the record that a file of this name is.
    pub(super) fn number_of(&self, name: &str) -> Option<u64> {
        succession::digits(self.record.each(name, "number").next()?)
    }

    /// The records of `folder`, with paths from `top`. Their positions count from `offset`.
    pub fn read(
        &self,
        folder: &RecordFolder,
        top: &Root,
        offset: usize,
        problems: &mut Vec<Finding>,
    ) -> Vec<Record> {
        let way = paths::between(top.dir(), folder.top.dir());
        let mut pages = Vec::new();
        for read in walk::map_all(&folder.paths, |path| {
            SpecPage::read(&folder.top, path, Access::Public)
        }) {
            match read {
                Ok(page) => pages.push(SpecPage {
                    path: paths::join(&way, &page.path),
                    ..page
                }),
                Err(problem) => problems.push(Finding {
                    path: paths::join(&way, &problem.path),
                    ..problem
                }),
            }
        }
        let reader = SuccessionReader::new(self, &pages, offset);
        let (mut records, predecessors): (Vec<_>, Vec<_>) =
            pages.into_iter().map(|page| reader.record(page)).unzip();
        // An old record is often left as it was when a new one replaces it.
        for (new, earlier) in (offset..).zip(predecessors) {
            for Predecessor {
                position,
                is_replaced,
            } in earlier.into_iter().filter(|old| old.position != new)
            {
                let old = &mut records[position - offset];
                old.successors.insert(new);
                if is_replaced && old.status == RecordStatus::Holds {
                    old.status = RecordStatus::Replaced;
                }
            }
        }
        break_cycles(&mut records, offset);
        records
    }
}

/// Records that replace each other in a circle all hold, each with a doubt, since none can be told to be the last.
fn break_cycles(records: &mut [Record], offset: usize) {
    let replaced =
        (0..records.len()).filter(|&index| records[index].status == RecordStatus::Replaced);
    let successors = |index: usize| {
        records[index]
            .successors
            .iter()
            .map(|position| position - offset)
    };
    let mut circling: Vec<usize> = Vec::new();
    // Each walk follows the first successor that is replaced too.
    // A walk that meets itself has gone round, and no record is walked twice.
    let mut walked = HashSet::new();
    for start in replaced {
        let mut walk = IndexSet::new();
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| walked.insert(index)) {
            walk.insert(index);
            next = successors(index).find(|&later| records[later].status == RecordStatus::Replaced);
        }
        circling.extend(
            next.and_then(|index| walk.get_index_of(&index))
                .into_iter()
                .flat_map(|first| &walk[first..]),
        );
    }
    for index in circling {
        let record = &mut records[index];
        record.status = RecordStatus::Holds;
        record.doubts.push(Doubt {
            kind: DoubtKind::Cycle,
            at: record.status_at,
            words: String::new(),
        });
    }
}

/// The records that hold in the place of `start` or together with it, and the records passed on the way.
pub fn follow(records: &[Record], start: usize) -> (Vec<usize>, Vec<usize>) {
    let mut reached = IndexSet::from([start]);
    let mut next = 0;
    while let Some(&position) = reached.get_index(next) {
        reached.extend(&records[position].successors);
        next += 1;
    }
    reached
        .into_iter()
        .partition(|&position| records[position].status == RecordStatus::Holds)
}
