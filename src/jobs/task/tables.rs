//! What `task` and `gate phase` take from the rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rules::{FactName, Section, Table, declare};

declare! {
    BLOCKERS: Table<GateFacts<'static>, String> = "blockers";
    GATE: Section<GateSettings> = "gate";
    SCORE: FactName = "score";
    RED_FLAGS: FactName = "red_flags";
}

#[derive(Serialize, JsonSchema)]
pub struct GateFacts<'a> {
    /// The task's mode.
    pub mode: &'a str,
    /// The sum of the criteria's scores. A mode with no numeric gate may have none.
    pub score: Option<f64>,
    /// The number of critical problems that were reported.
    pub red_flags: usize,
    /// The task's goal. `gate phase` does not know it.
    pub task: Option<&'a str>,
}

/// The rubric of a phase's gate.
#[derive(Deserialize, JsonSchema)]
pub struct GateSettings {
    /// Each criterion with its highest score.
    #[schemars(extend("additionalProperties" = {"type": "number", "exclusiveMinimum": 0}))]
    pub criteria: IndexMap<String, f64>,
    /// For a task with `--feature`: the `--before` of the `gate work` that leaving each phase also needs.
    pub work: IndexMap<String, String>,
    /// The phases whose work may be gated block by block, with `--block`.
    pub in_blocks: Vec<String>,
    /// A criterion is weak under this share of its highest score, or under the threshold's share.
    #[schemars(range(min = 0, max = 1))]
    pub weak_share: f64,
}
