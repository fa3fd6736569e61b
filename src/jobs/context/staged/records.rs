//! The decision records that bear on a topic, and those that only seem to.

use indexmap::{IndexMap, IndexSet};

use crate::diagnostics::{Finding, Result};
use crate::fs::{Root, paths};
use crate::jobs::context::pack::Forbidden;
use crate::jobs::context::survey::Survey;
use crate::ranking::{Passage, RankedPassages};
use crate::repo::specs::decisions;
use crate::repo::{Record, RecordStatus};
use crate::rules::Rules;
use crate::syntax::frontmatter;
use crate::text::words;

#[derive(Default)]
pub struct Records {
    pub holding: IndexSet<String>,
    pub passed_over: Vec<Forbidden>,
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
        let mut passed_over = IndexMap::new();
        for start in fitting {
            let (holds, passed) = decisions::follow(&records, start);
            holding.extend(
                holds
                    .into_iter()
                    .map(|index| records[index].page.path.clone()),
            );
            passed_over.extend(
                passed
                    .into_iter()
                    .map(|index| (index, forbidden(&records, index))),
            );
        }
        Ok(Self {
            holding,
            passed_over: passed_over.into_values().collect(),
        })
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

fn forbidden(records: &[Record], position: usize) -> Forbidden {
    let Record {
        page,
        status,
        reason,
        ..
    } = &records[position];
    let successors = words::listed(
        decisions::follow(records, position)
            .0
            .into_iter()
            .map(|index| records[index].page.path.clone()),
    );
    let reason = match status {
        RecordStatus::Replaced if !successors.is_empty() => format!("superseded by {successors}"),
        _ if page.is_private => "its status says that it no longer holds".to_owned(),
        _ => words::clipped(reason, 200),
    };
    Forbidden {
        path: page.path.clone(),
        reason,
    }
}
