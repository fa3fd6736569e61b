//! The decision records that bear on a topic, and those that only seem to.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::diagnostics::{Finding, Result};
use crate::fs::{Root, paths};
use crate::jobs::context::pack::{Forbidden, Gap};
use crate::jobs::context::survey::Survey;
use crate::ranking::{Passage, RankedPassages};
use crate::repo::specs::decisions;
use crate::repo::{Doubt, DoubtKind, Record, RecordStatus, SpecPage};
use crate::rules::Rules;
use crate::syntax::frontmatter;
use crate::text::words;

#[derive(Default)]
pub struct Records {
    pub holding: IndexSet<String>,
    pub passed_over: Vec<Forbidden>,
    /// What is unclear in the statuses of those records.
    pub gaps: Vec<Gap>,
}

impl Records {
    /// Paths count from `top`. A record that cannot be read adds to `problems`.
    pub fn fitting(
        rules: &Rules,
        survey: &Survey<'_>,
        top: &Root,
        topic: &str,
        problems: &mut Vec<Finding>,
    ) -> Result<Self> {
        if topic.trim().is_empty() || survey.records.is_empty() {
            return Ok(Self::default());
        }
        let settings = &survey.decisions;
        let mut records = Vec::new();
        for folder in &survey.records {
            records.extend(settings.read(folder, top, records.len(), problems));
        }
        let ranked =
            RankedPassages::of(rules, topic, &records.iter().map(page).collect::<Vec<_>>())?;
        let fitting = ranked
            .within(settings.share)
            .take(settings.most)
            .filter(|_| ranked.confidence >= settings.min_confidence);
        let mut holding = IndexSet::new();
        let mut passed_over = IndexSet::new();
        for start in fitting {
            let (holds, passed) = decisions::follow(&records, start);
            holding.extend(holds);
            passed_over.extend(passed);
        }
        let reached = passed_over
            .iter()
            .chain(&holding)
            .map(|&index| &records[index]);
        Ok(Self {
            gaps: reached
                .flat_map(|record| record.doubts.iter().map(|doubt| gap(&record.page, doubt)))
                .collect(),
            holding: holding
                .iter()
                .map(|&index| records[index].page.path.clone())
                .collect(),
            passed_over: forbidden(&records, &passed_over),
        })
    }
}

fn gap(page: &SpecPage, doubt: &Doubt) -> Gap {
    let said = if page.is_private {
        "the status".to_owned()
    } else {
        format!("\"{}\"", doubt.words)
    };
    let (code, message) = match doubt.kind {
        DoubtKind::UnknownStatus => (
            "status_unclear",
            format!("{said} is no known status; check that the record still holds"),
        ),
        DoubtKind::TwoStatuses => (
            "status_unclear",
            format!("{said} leaves the record with two statuses; keep one"),
        ),
        DoubtKind::NoSuccessor => (
            "successor_unclear",
            format!("{said} names no record here; link to the one that replaces it"),
        ),
        DoubtKind::SharedNumber => (
            "successor_unclear",
            format!("{said} fits more than one record; link to the one that is meant"),
        ),
        DoubtKind::Cycle => (
            "successor_unclear",
            "this record and others supersede each other; correct the status of the last"
                .to_owned(),
        ),
    };
    Gap {
        code: code.to_owned(),
        path: page.path.clone(),
        line: Some(page.line_number(doubt.at)),
        message,
        blocking: false,
    }
}

/// The file's name counts beside the title, which is sometimes copied from another record.
fn page(Record { page, .. }: &Record) -> Passage<'_> {
    Passage {
        name: paths::file_name(&page.path).trim_end_matches(".md"),
        description: page.title().map_or("", |title| &title.text),
        body: frontmatter::body(&page.text),
    }
}

fn forbidden(records: &[Record], positions: &IndexSet<usize>) -> Vec<Forbidden> {
    // A chain is followed from its end, so that each link takes the answer of the next.
    let mut successors: HashMap<usize, String> = HashMap::new();
    for &position in positions.iter().rev() {
        let known = records[position]
            .only_successor()
            .and_then(|next| successors.get(&next))
            .cloned();
        let followed = || {
            words::listed(
                decisions::follow(records, position)
                    .0
                    .into_iter()
                    .map(|index| records[index].page.path.clone()),
            )
        };
        successors.insert(position, known.unwrap_or_else(followed));
    }
    let each = positions.iter().map(|position| {
        let Record {
            page,
            status,
            reason,
            ..
        } = &records[*position];
        let successors = &successors[position];
        let reason = match status {
            RecordStatus::Replaced if !successors.is_empty() => {
                format!("superseded by {successors}")
            }
            _ if page.is_private => "its status says that it no longer holds".to_owned(),
            _ => words::clipped(reason, 200),
        };
        Forbidden {
            path: page.path.clone(),
            reason,
        }
    });
    each.collect()
}
