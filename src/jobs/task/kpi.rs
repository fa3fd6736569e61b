//! How a task has gone so far, in figures.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::journal::{EntryCause, JournalEntry};
use crate::syntax::tree;

#[derive(Serialize, JsonSchema)]
pub struct Kpi {
    /// In seconds, up to now or to the last gate.
    lead_time: u64,
    #[schemars(with = "Option<f64>")]
    rework_pct: Value,
    #[schemars(with = "Option<f64>")]
    regression_pct: Value,
    #[schemars(with = "Option<f64>")]
    blocked_pct: Value,
}

impl Kpi {
    pub fn of(entries: &[JournalEntry], started_at: u64) -> Self {
        let checkpoints: Vec<&JournalEntry> = entries
            .iter()
            .filter(|entry| entry.event == EntryCause::Checkpoint)
            .collect();
        let finish = entries.iter().rev().take_while(|entry| entry.done).last();
        Self {
            lead_time: finish
                .map_or_else(super::now, |entry| entry.at)
                .saturating_sub(started_at),
            rework_pct: percent(
                checkpoints
                    .iter()
                    .filter_map(|entry| Some(!entry.gate.as_ref()?.passed)),
            ),
            regression_pct: percent(checkpoints.iter().map(|entry| entry.regression)),
            blocked_pct: percent(checkpoints.iter().map(|entry| !entry.blocked.is_empty())),
        }
    }
}

/// The percentage of `marks` that are true, to one decimal place. It is 0 if there are none.
fn percent(marks: impl Iterator<Item = bool>) -> Value {
    let (marked, all) = marks.fold((0.0, 0.0), |(marked, all), mark| {
        (marked + f64::from(mark), all + 1.0)
    });
    tree::number((1000.0 * marked / f64::max(all, 1.0)).round() / 10.0)
}
