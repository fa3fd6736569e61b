//! What a decision record's status means: whether it holds, and which records it names.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::status::{StatusLine, StatusLines};
use super::{pattern, status};
use crate::fs::paths;
use crate::repo::{
    DecisionSettings, Doubt, DoubtKind, Record, RecordStatus, SettingRegex, SpecPage,
};
use crate::text::words;

/// An earlier record that a later one names.
pub struct Predecessor {
    pub position: usize,
    /// False if it is only amended.
    pub is_replaced: bool,
}

/// Reads the statuses of one folder's records, which name each other.
pub struct SuccessionReader<'s> {
    settings: &'s DecisionSettings,
    /// The path and the position of the records with each number.
    by_number: HashMap<u64, Vec<(String, usize)>>,
}

impl<'s> SuccessionReader<'s> {
    /// The positions of `pages` count from `offset`.
    pub fn new(settings: &'s DecisionSettings, pages: &[SpecPage], offset: usize) -> Self {
        let mut by_number: HashMap<u64, Vec<_>> = HashMap::new();
        for (page, position) in pages.iter().zip(offset..) {
            if let Some(number) = settings.number_of(paths::file_name(&page.path)) {
                by_number
                    .entry(number)
                    .or_default()
                    .push((page.path.clone(), position));
            }
        }
        Self {
            settings,
            by_number,
        }
    }

    pub fn record(&self, page: SpecPage) -> (Record, Vec<Predecessor>) {
        let settings = self.settings;
        let StatusLines { of_status, beside } = StatusLines::of(&page, &settings.status);
        let mut of_status = self.rejoined(&page, of_status);
        of_status.extend(
            self.rejoined(&page, beside)
                .into_iter()
                .filter(|line| self.names_relation(&page, line)),
        );
        of_status.retain(|statement| !settings.empty.is_match(statement.words()));

        let mut record = Record {
            page,
            status: RecordStatus::Holds,
            reason: String::new(),
            status_at: of_status.first().map_or(0, |statement| statement.at),
            doubts: Vec::new(),
            successors: IndexSet::new(),
        };
        for statement in &of_status {
            self.add_successors(&mut record, statement);
        }
        self.settle(&mut record, &of_status);

        let is_decided = of_status
            .iter()
            .all(|statement| !settings.undecided.is_match(statement.words()));
        let mut earlier = Vec::new();
        let clauses = of_status
            .iter()
            .flat_map(|statement| self.clauses(&statement.text));
        for clause in clauses.filter(|_| record.status != RecordStatus::Retired) {
            let is_replaced =
                is_decided && settings.replaces.is_match(status::from_first_word(clause));
            for named in self.named(&record.page, clause, &settings.predecessor) {
                // A number that two records share retires neither.
                let is_replaced = is_replaced && named.len() == 1;
                earlier.extend(named.into_iter().map(|position| Predecessor {
                    position,
                    is_replaced,
                }));
            }
        }
        (record, earlier)
    }

    /// Joins a line that ends in `Superseded by` with the next, if that names a record.
    fn rejoined(&self, page: &SpecPage, lines: Vec<StatusLine>) -> Vec<StatusLine> {
        let openers = [&self.settings.successor, &self.settings.predecessor];
        let mut joined = lines;
        joined.dedup_by(|next, kept| {
            let ends_open = |opener: &&SettingRegex| {
                opener
                    .end_in(&kept.text)
                    .is_some_and(|end| !kept.text[end..].contains(char::is_alphanumeric))
            };
            let continues = openers.iter().any(ends_open)
                && openers.iter().all(|opener| !opener.is_match(&next.text))
                && !self
                    .records_in(page, next.text.trim_start_matches(['-', ' ']))
                    .is_empty();
            if continues {
                kept.text = format!("{} {}", kept.text, next.text.trim_start_matches(['-', ' ']));
            }
            continues
        });
        joined
    }

    /// Whether a line outside the status is a field such as `superseded-by`, or names a record as a status would.
    fn names_relation(&self, page: &SpecPage, line: &StatusLine) -> bool {
        let key = line.words().split_once(':').map(|(key, _)| key);
        [&self.settings.successor, &self.settings.predecessor]
            .into_iter()
            .any(|opener| {
                key.is_some_and(|key| opener.spans(key).any(|span| span == (0..key.len())))
                    || !self.named(page, &line.text, opener).is_empty()
            })
    }

    fn add_successors(&self, record: &mut Record, statement: &StatusLine) {
        let clauses = self.clauses(&statement.text).into_iter();
        let all: Vec<_> = clauses
            .flat_map(|clause| self.named(&record.page, clause, &self.settings.successor))
            .collect();
        for named in all {
            if named.len() > 1 {
                record.doubt(DoubtKind::SharedNumber, statement);
            }
            record.successors.extend(named);
        }
    }

    /// Sets the one status of `record`. It holds, with a doubt, where the `statements` are unknown or disagree.
    fn settle(&self, record: &mut Record, statements: &[StatusLine]) {
        let settings = self.settings;
        let first = |patterns: &[SettingRegex]| {
            statements
                .iter()
                .find(|statement| pattern::any_match(patterns, statement.words()))
        };
        let holding =
            first(&settings.accepted).or(first(std::slice::from_ref(&settings.undecided)));
        let replaced = first(&settings.replaced);
        let retired = first(&settings.retired);
        let amended = first(&settings.amended);
        if record.successors.is_empty() && replaced.or(retired).or(amended).is_some() {
            // The status often says only that it is superseded, and the text says by what.
            let lines = record
                .page
                .prose_lines()
                .filter(|(_, line)| settings.successor.is_match(line));
            let lines: Vec<_> = lines
                .map(|(at, line)| StatusLine {
                    at,
                    text: line.to_owned(),
                })
                .collect();
            for line in &lines {
                self.add_successors(record, line);
            }
        }

        let has_successor = !record.successors.is_empty();
        let ended = match (replaced, retired) {
            (Some(statement), _) => Some((RecordStatus::Replaced, statement)),
            (None, retired) => retired.map(|statement| (RecordStatus::Retired, statement)),
        };
        match (ended, holding) {
            // `Accepted` often stays above a later `Superseded by`.
            (Some((status, statement)), Some(_))
                if status == RecordStatus::Retired || !has_successor =>
            {
                record.doubt(DoubtKind::TwoStatuses, statement);
            }
            (Some((status, statement)), _) => {
                record.status = status;
                statement.words().clone_into(&mut record.reason);
                if status == RecordStatus::Replaced && !has_successor {
                    record.doubt(DoubtKind::NoSuccessor, statement);
                }
            }
            (None, Some(statement)) if self.ends_in_a_later_clause(statement) => {
                record.doubt(DoubtKind::TwoStatuses, statement);
            }
            (None, Some(_)) => {}
            (None, None) => {
                let mut unknown = statements
                    .iter()
                    .filter(|statement| !settings.predecessor.is_match(&statement.text));
                if let Some(statement) = unknown
                    .next()
                    .filter(|_| amended.is_none() && !has_successor)
                {
                    record.doubt(DoubtKind::UnknownStatus, statement);
                }
            }
        }
    }

    /// As in `Accepted, later deprecated`, or in a template's `Proposed | Accepted | Rejected`.
    fn ends_in_a_later_clause(&self, statement: &StatusLine) -> bool {
        let mut clauses = statement
            .words()
            .split([',', ';', '(', '|', '/', '>', '→'])
            .skip(1);
        clauses.any(|clause| {
            pattern::any_match(
                &self.settings.retired,
                status::from_first_word(clause).trim_end(),
            )
        })
    }

    /// `text` split at the ends of its sentences, and at a comma before a verb such as `supersedes`. A link's label stays whole.
    fn clauses<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let mut clauses = Vec::new();
        let mut start = 0;
        let mut in_label = false;
        for (at, mark) in text.match_indices(['[', ']', '.', ';', ',']) {
            let rest = &text[at + 1..];
            let opens_with_verb = || {
                rest.split_whitespace()
                    .next()
                    .is_some_and(|word| self.settings.predecessor.is_match(word))
            };
            match mark {
                "[" | "]" => in_label = mark == "[",
                _ if in_label || !rest.starts_with(' ') || (mark == "," && !opens_with_verb()) => {}
                _ => clauses.push(&text[std::mem::replace(&mut start, at + 1)..at]),
            }
        }
        clauses.push(&text[start..]);
        clauses
    }

    /// The records that `text` names after the words that `opener` matches, as [`Self::records_in`] gives them.
    fn named(&self, page: &SpecPage, text: &str, opener: &SettingRegex) -> Vec<Vec<usize>> {
        let Some(rest) = opener.end_in(text).map(|end| &text[end..]) else {
            return Vec::new();
        };
        let stops =
            [&self.settings.successor, &self.settings.predecessor].map(|next| next.end_in(rest));
        self.records_in(
            page,
            &rest[..stops.into_iter().flatten().min().unwrap_or(rest.len())],
        )
    }

    /// For each file that `text` links to, or else each number in it, the records that may be meant.
    fn records_in(&self, page: &SpecPage, text: &str) -> Vec<Vec<usize>> {
        let targets = text.split(['(', ')', '[', ']', ' ', '"', '\'', '`', '<', '>', ',', '#']);
        let linked: Vec<_> = targets
            .filter_map(|target| {
                self.with_number(
                    page,
                    self.settings.number_of(paths::file_name(target))?,
                    target,
                )
            })
            .collect();
        if !linked.is_empty() {
            return linked;
        }
        let mentions = self.settings.mention.each(text, "number");
        mentions
            .filter_map(|mention| self.with_number(page, digits(mention)?, text))
            .collect()
    }

    /// Of several records with the number: the one that `written` spells out, or else those beside `page`.
    fn with_number(&self, page: &SpecPage, number: u64, written: &str) -> Option<Vec<usize>> {
        let folder = paths::parent(&page.path);
        let written = written.replace("%20", " ");
        let fits = |path: &str| {
            let name = paths::file_name(path);
            let prefix = name
                .split(|c: char| c.is_ascii_digit())
                .next()
                .unwrap_or_default();
            [
                paths::join(folder, &written) == path,
                written.contains(name),
                !prefix.is_empty() && written.contains(prefix),
                paths::parent(path) == folder,
            ]
        };
        let others: Vec<_> = self
            .by_number
            .get(&number)?
            .iter()
            .filter(|(path, _)| *path != page.path)
            .collect();
        let best = others.iter().map(|(path, _)| fits(path)).max()?;
        Some(
            others
                .iter()
                .filter(|(path, _)| fits(path) == best)
                .map(|(_, position)| *position)
                .collect(),
        )
    }
}

impl Record {
    fn doubt(&mut self, kind: DoubtKind, statement: &StatusLine) {
        self.doubts.push(Doubt {
            kind,
            at: statement.at,
            words: words::clipped(statement.words(), 80),
        });
    }
}

/// The first number in `text`.
pub fn digits(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_digit())
        .find(|run| !run.is_empty())?
        .parse()
        .ok()
}
