//! What `context` takes from the rules. Each step knows more than the one before it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::architext::layout::ContextSettings;
use super::staged::evidence::{Evidence, EvidenceFacts};
use super::staged::settings::StepSettings;
use crate::repo::Lookup;
use crate::rules::{FactName, Section, Table, declare};

declare! {
    READS: Table<RequestFacts, Reads> = "reads";
    USES_SNAPSHOTS: Table<RequestFacts, bool> = "uses_snapshots";
    GUIDE_TIER: Table<GuideFacts<'static>, GuideTier> = "guide_tier";
    GAPS: Table<GapFacts<'static>, GapRule> = "gaps";
    RISKS: Table<RiskFacts<'static>, String> = "risk_flags";
    NEXT: Table<NextFacts<'static>, String> = "next_context_action";
    STAGE: Table<StageFacts<'static>, String> = "stage";
    STAGE_READS: Table<StageReadFacts<'static>, StageReads> = "stage_reads";
    STAGE_GAPS: Table<StageGapFacts<'static>, EvidenceRule> = "stage_gaps";
    STAGE_NEXT: Table<StageNextFacts<'static>, String> = "stage_action";
    WORK_BLOCKERS: Table<WorkFacts<'static>, EvidenceRule> = "work_blockers";
    STEP: Section<StepSettings> = "step";
    CONTEXT: Section<ContextSettings> = "context";
    INTENT: FactName = "intent";
    FEATURES: FactName = "features";
}

#[derive(Default, Serialize, JsonSchema)]
pub struct RequestFacts {
    /// What the agent is about to do. A row of `reads` that names an intent makes it known.
    pub intent: String,
    /// Whether a row of `reads` names the intent.
    pub intent_known: bool,
    /// The project's features that are on.
    pub features: Vec<String>,
    /// What the user said, and the goal.
    pub message: String,
    /// How sure the card is of the intent, from 0 to 1.
    pub confidence: Option<f64>,
    /// The number of open questions on the card.
    pub ambiguities: usize,
    /// The number of briefs that the card names.
    pub briefs_named: usize,
    /// Whether the folder of documents exists.
    pub docs_exist: bool,
    /// Whether the vision is still the scaffold's template.
    pub vision_is_template: bool,
    /// What came of looking for the named task.
    pub task_lookup: TaskLookup,
    /// The task's status in the roadmap.
    pub task_status: Option<String>,
    /// The files in the task's folder.
    pub task_files: Vec<String>,
    /// Whether the map ties a module to the task.
    pub task_is_mapped: bool,
    /// Whether the task's spec is marked as a stub.
    pub spec_is_stub: bool,
    /// The number of tasks that it waits for.
    pub open_dependencies: usize,
    /// The number of started tasks that depend on it.
    pub live_dependents: usize,
    /// The number of refs that the card names.
    pub refs_named: usize,
    /// How many of those refs the index has.
    pub refs_indexed: usize,
    /// How many of those refs the index lacks.
    pub refs_unindexed: usize,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TaskLookup {
    #[default]
    NotNamed,
    Found,
    Unknown,
    Unreadable,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reads {
    /// Files that must be read.
    pub must: Vec<String>,
    /// Files that may help.
    pub optional: Vec<String>,
    /// Forbid every seed among the global files, listed or not.
    pub exclude_seeds: bool,
    /// Look for the file of every ref in the index.
    pub verify_refs: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct GuideFacts<'a> {
    #[serde(flatten)]
    pub request: &'a RequestFacts,
    /// The global JSON file that the guide explains, without `.json`.
    pub document: &'a str,
    /// Whether that file must be read.
    pub must_be_read: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GuideTier {
    Must,
    Optional,
}

#[derive(Serialize, JsonSchema)]
pub struct GapFacts<'a> {
    #[serde(flatten)]
    pub request: &'a RequestFacts,
    /// The number of recorded lessons that the message brings up.
    pub lessons_matched: usize,
    /// The number of paths in the map that the project does not have.
    pub stale_paths: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct GapRule {
    /// The row's name when absent.
    pub code: Option<String>,
    /// The file that the gap is in.
    pub path: String,
    /// What is missing, and what to do.
    pub message: String,
    /// Whether the work must wait for it.
    pub blocking: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct RiskFacts<'a> {
    #[serde(flatten)]
    pub found: &'a GapFacts<'a>,
    /// Whether any gap is blocking.
    pub blocked: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct NextFacts<'a> {
    #[serde(flatten)]
    pub assessed: &'a RiskFacts<'a>,
    /// The answer of `risk_flags`.
    pub risks: &'a [String],
}

#[derive(Serialize, JsonSchema)]
pub struct StageFacts<'a> {
    /// The layout's name.
    pub layout: &'a str,
    /// What the agent is about to do. A row of `stage` that names an intent makes it known.
    pub intent: &'a str,
    /// Whether a feature was named, or is the current one.
    pub has_feature: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct StageReadFacts<'a> {
    /// The layout's name.
    pub layout: &'a str,
    /// The answer of `stage`.
    pub stage: &'a str,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StageReads {
    /// What must be read: `{KIND}` of document, `{standing}`, `{changed}`, or a path, which may start with `{root}` or `{task}`.
    pub must: Vec<String>,
    /// What may help.
    pub optional: Vec<String>,
    /// List every feature with its progress.
    pub overview: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct StageGapFacts<'a> {
    /// The answer of `stage`.
    pub stage: &'a str,
    /// What came of looking for the step.
    pub step_lookup: Lookup,
    /// Whether there is a message or a step to choose decision records by.
    pub has_topic: bool,
    /// Whether the first open task is optional.
    pub next_is_optional: bool,
    #[serde(flatten)]
    pub evidence: &'a EvidenceFacts<'a>,
}

#[derive(Serialize, JsonSchema)]
pub struct StageNextFacts<'a> {
    /// The answer of `stage`.
    pub stage: &'a str,
    /// The codes of the gaps.
    pub codes: Vec<&'a str>,
    /// Whether any gap is blocking.
    pub blocked: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct WorkFacts<'a> {
    /// What is about to begin.
    pub before: &'a str,
    #[serde(flatten)]
    pub evidence: &'a EvidenceFacts<'a>,
}

#[derive(Deserialize, JsonSchema)]
pub struct EvidenceRule {
    /// The row's name when absent.
    pub code: Option<String>,
    /// What is wrong, and what to do. docs/context.md lists the placeholders.
    pub message: Option<String>,
    /// The evidence that it is reported at, once for each file. Without it, the place is the feature's folder.
    pub at: Option<Evidence>,
    /// The kinds of document that count. By default all do.
    pub documents: Option<Vec<String>>,
    /// Whether the work must wait for it, as it must by default.
    pub blocking: Option<bool>,
}
