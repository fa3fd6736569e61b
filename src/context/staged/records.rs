//! The decision records that bear on a topic, and those that only seem to.

use indexmap::{IndexMap, IndexSet};

use crate::context::pack::Forbidden;
use crate::context::survey::Survey;
use crate::error::Result;
use crate::files::paths;
use crate::files::root::Root;
use crate::parse::frontmatter;
use crate::prose::words;
use crate::report::findings::Finding;
use crate::route::{self, RankedPages};
use crate::rules::Rules;
use crate::specs::decisions::{self, Record, RecordStatus};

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
        let (settings, mut records) = (&survey.decisions, Vec::new());
        for folder in &survey.records {
            records.extend(settings.read(folder, top, records.len(), problems));
        }
        let ranked = RankedPages::of(rules, topic, &Vec::from_iter(records.iter().map(page)))?;
        let fitting = ranked
            .within(settings.share)
            .take(settings.most)
            .filter(|_| ranked.confidence >= settings.min_confidence);
        let (mut holding, mut passed_over) = (IndexSet::new(), IndexMap::new());
        for start in fitting {
            let (holds, passed) = decisions::follow(&records, start);
            holding.extend(holds.into_iter().map(|own| records[own].page.path.clone()));
            passed_over.extend(
                passed
                    .into_iter()
                    .map(|own| (own, forbidden(&records, own))),
            );
        }
        Ok(Self {
            holding,
            passed_over: passed_over.into_values().collect(),
        })
    }
}

/// The file's name counts beside the title, which is sometimes copied from another record.
fn page(Record { page, .. }: &Record) -> route::Passage<'_> {
    route::Passage {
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
            .map(|own| records[own].page.path.clone()),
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
