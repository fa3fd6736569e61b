//! Decision records: where they lie, whether each still holds, and what took its place.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern;
use crate::diagnostics::{Finding, Result};
use crate::fs::{Access, Root, paths, walk};
use crate::repo::{DECISIONS, SettingRegex, SpecPage};
use crate::rules::Rules;
use crate::syntax::{frontmatter, markdown};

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
    status: SettingRegex,
    /// Matches a line of a status that says nothing, such as `Superseded by: none`.
    empty: SettingRegex,
    /// Match a line of a status by which the record is replaced.
    replaced: Vec<SettingRegex>,
    /// Match a line of a status by which the record holds, but only together with another.
    amended: Vec<SettingRegex>,
    /// Match a line of a status by which the record does not hold, though nothing replaces it.
    retired: Vec<SettingRegex>,
    /// Matches the words before a mention of a later record.
    successor: SettingRegex,
    /// Matches the words before a mention of an earlier record.
    predecessor: SettingRegex,
    /// Matches a line of a status by which an earlier record is replaced as a whole.
    replaces: SettingRegex,
    /// Matches a line of a status by which the record is not decided yet, and so replaces nothing.
    undecided: SettingRegex,
    /// Finds the `number` of a record that is mentioned with no link.
    mention: SettingRegex,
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
    path: String,
    names: Vec<String>,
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
    /// The positions of the records that replace or amend it.
    successors: IndexSet<usize>,
}

/// An earlier record that a later one names.
struct Predecessor {
    position: usize,
    /// False if it is only amended.
    is_replaced: bool,
}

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
                let mut names = top.names(&path);
                names.retain(|name| self.record.is_match(name) && !self.not_record.is_match(name));
                if !names.is_empty() && seen.insert(top.canonical(&path)) {
                    found.push(RecordFolder {
                        top: top.clone(),
                        path,
                        names,
                    });
                }
            }
        }
        found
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
        for read in walk::map_all(&folder.names, |name| {
            SpecPage::read(
                &folder.top,
                &paths::join(&folder.path, name),
                Access::Public,
            )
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
        let index = RecordIndex::of(self, &pages, offset);
        let (mut records, predecessors): (Vec<_>, Vec<_>) = pages
            .into_iter()
            .map(|page| self.record(page, &index))
            .unzip();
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
        records
    }

    fn record(&self, page: SpecPage, index: &RecordIndex) -> (Record, Vec<Predecessor>) {
        let mut status = RecordStatus::Holds;
        let mut reason = String::new();
        let mut successors = IndexSet::new();
        let mut earlier = Vec::new();
        let mut is_amended = false;
        let mut is_undecided = false;
        for line in self.status_lines(&page) {
            let said = plain_status(&page.text[line.clone()]);
            if self.empty.is_match(&said) {
                continue;
            }
            let is_replaced = self.replaces.is_match(&said);
            is_undecided |= self.undecided.is_match(&said);
            if pattern::any_match(&self.replaced, &said) {
                (status, reason) = (RecordStatus::Replaced, said);
            } else if pattern::any_match(&self.retired, &said) && status == RecordStatus::Holds {
                (status, reason) = (RecordStatus::Retired, said);
            } else {
                is_amended |= pattern::any_match(&self.amended, &said);
            }
            successors.extend(self.mentioned(&page, line.clone(), &self.successor, index));
            let mentioned = self.mentioned(&page, line, &self.predecessor, index);
            earlier.extend(mentioned.into_iter().map(|position| Predecessor {
                position,
                is_replaced,
            }));
        }
        if successors.is_empty() && (is_amended || status != RecordStatus::Holds) {
            for (at, line) in page.prose_lines() {
                successors.extend(self.mentioned(
                    &page,
                    at..at + line.len(),
                    &self.successor,
                    index,
                ));
            }
        }
        earlier.retain(|_| status != RecordStatus::Retired);
        for old in &mut earlier {
            old.is_replaced &= !is_undecided;
        }
        (
            Record {
                page,
                status,
                reason,
                successors,
            },
            earlier,
        )
    }

    /// The section under a heading for the status, and the lines about it in the frontmatter and below the title.
    fn status_lines(&self, page: &SpecPage) -> Vec<Range<usize>> {
        let headings = &page.outline.headings;
        let header_end = headings
            .get(1)
            .map_or(page.text.len(), |heading| heading.span.start);
        let header = page
            .lines_in(0..header_end)
            .filter(|&(at, _)| page.heading_at(at).is_none());
        let body_start = page.text.len() - frontmatter::body(&page.text).len();
        let mut lines: Vec<(usize, &str)> = Vec::new();
        for (at, line) in header {
            let label = line.trim_start_matches(|c: char| !c.is_alphanumeric());
            let speaks = self.successor.is_match(line) || self.predecessor.is_match(line);
            let is_frontmatter = at < body_start;
            match self.status.end_in(label) {
                Some(end) => lines.push((at + line.len() - label.len() + end, &label[end..])),
                None if speaks && !(is_frontmatter && label.starts_with("title")) => {
                    lines.push((at, line));
                }
                None => {}
            }
        }
        for (index, heading) in headings.iter().enumerate().skip(1) {
            let written = page.text[heading.span.clone()].trim_end();
            let label = written.trim_start_matches(|c: char| !c.is_alphabetic());
            if let Some(end) = self.status.end_in(label) {
                let next = headings
                    .get(index + 1)
                    .map_or(page.text.len(), |next| next.span.start);
                lines.extend(
                    page.lines_in(heading.span.start + written.len() - label.len() + end..next),
                );
                break;
            }
        }
        lines
            .into_iter()
            .filter(|&(at, _)| !page.is_inert(at))
            .map(|(at, line)| at..at + line.len())
            .collect()
    }

    /// The records that `line` links to, or else numbers, after the words that `opener` matches.
    fn mentioned(
        &self,
        page: &SpecPage,
        line: Range<usize>,
        opener: &SettingRegex,
        index: &RecordIndex,
    ) -> Vec<usize> {
        let Some(end) = opener.end_in(&page.text[line.clone()]) else {
            return Vec::new();
        };
        let rest = &page.text[line.start + end..line.end];
        let stops = [&self.successor, &self.predecessor].map(|next| next.end_in(rest));
        let rest = &rest[..stops.into_iter().flatten().min().unwrap_or(rest.len())];
        let words = rest.split(['(', ')', '[', ']', ' ', '"', '\'', '<', '>', ',']);
        let files = words.filter_map(markdown::file_target);
        let linked: Vec<_> = files
            .filter_map(|file| index.by_name.get(paths::file_name(&file)).copied())
            .collect();
        if !linked.is_empty() {
            return linked;
        }
        let numbers = self.mention.each(rest, "number");
        numbers
            .filter_map(|number| index.by_number.get(number.trim_start_matches('0')).copied())
            .collect()
    }
}

/// The positions of a folder's records.
struct RecordIndex {
    by_name: HashMap<String, usize>,
    by_number: HashMap<String, usize>,
}

impl RecordIndex {
    fn of(settings: &DecisionSettings, pages: &[SpecPage], offset: usize) -> Self {
        let names = pages
            .iter()
            .map(|page| paths::file_name(&page.path))
            .zip(offset..);
        let numbers = names.clone().filter_map(|(name, position)| {
            Some((
                settings
                    .record
                    .each(name, "number")
                    .next()?
                    .trim_start_matches('0')
                    .to_owned(),
                position,
            ))
        });
        Self {
            by_number: numbers.collect(),
            by_name: names
                .map(|(name, position)| (name.to_owned(), position))
                .collect(),
        }
    }
}

/// A line of a status without what is struck out, and without the marks or the date before its first word.
fn plain_status(line: &str) -> String {
    let kept: String = line.split("~~").step_by(2).collect();
    kept.replace('*', "")
        .trim_start_matches(|c: char| !c.is_alphabetic())
        .trim_end_matches(['"', '\'', '|', ' '])
        .to_owned()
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
