//! What `classify` takes from the rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::rules::{FactName, Section, Table, declare};

declare! {
    ARCHETYPE: Table<Replies, String> = "archetype";
    COMBINED: Table<Replies, Combination> = "combined_actions";
    LIKELY_ACTION: Table<Replies, String> = "likely_action";
    CONTEXT: Table<Replies, ContextMode> = "context";
    GRADING: Table<Replies, GradingMode> = "grading_mode";
    BUNDLES_SCRIPTS: Table<Replies, bool> = "bundles_scripts";
    /// Each row is a sub-pattern, and answers with its definition.
    CANDIDATES: Table<Replies, String> = "candidate_sub_patterns";
    DEFAULTS: Table<Replies, String> = "default_sub_patterns";
    FOLLOW_UPS: Table<Replies, QuestionWording> = "follow_up_questions";
    IMPLIED: Table<Replies, Implied> = "implied_answers";
    DIAGNOSTICS: Table<Replies, String> = "diagnostics";
    /// Each row answers with paths, and for each when the skill should load it.
    FILES: Table<Replies, IndexMap<String, String>> = "scaffold_files";
    SCRIPT_LANGUAGE: Table<ScriptFacts<'static>, Script> = "script_language";
    SIGNALS: Table<DocumentFacts<'static>, Implied> = "document_signals";
    SKILL_SIGNALS: Table<PartFacts<'static>, SkillSignal> = "skill_signals";
    /// Each row answers with something that the archetype usually has, and this skill lacks.
    USUAL_PARTS: Table<ExistingFacts<'static>, String> = "usual_parts";
    CLASSIFY: Section<ClassifySettings> = "classify";
    ACTION: FactName = "action";
    ACTIONS: FactName = "actions";
    EXAMPLES: FactName = "examples";
    SCRIPTS: FactName = "scripts";
    SUB_PATTERNS: FactName = "sub_patterns";
    EVAL_SHAPE: FactName = "eval_shape";
}

/// All that an author has answered, and what has been decided so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Replies {
    /// What the skill mainly does. Several actions are tried one at a time.
    pub action: Option<String>,
    /// Every action that was given.
    pub actions: Vec<String>,
    /// Where a skill that creates something gets its inputs.
    pub inputs: Option<String>,
    /// How the stages of a skill that orchestrates relate.
    pub stages: Option<String>,
    /// Whether the skill needs the conversation so far.
    pub history: Option<String>,
    /// Whether the author wants to bundle scripts.
    pub scripts: Option<String>,
    /// How someone would invoke the skill.
    pub examples: String,
    /// Whether a person invokes it, for an author who is not sure of the action.
    pub invoked_directly: Option<bool>,
    /// What comes out of it, for an author who is not sure of the action.
    pub output_kind: Option<String>,
    /// The names of the facts that the author answered.
    pub answers_given: Vec<String>,
    /// The sub-patterns that were chosen.
    pub sub_patterns: Option<Vec<String>>,
    /// The context mode, after the author has had their say.
    pub final_context: Option<String>,
    /// The shape of the eval files that `new` writes.
    pub eval_shape: Option<String>,
    /// A team's own facts, and the answers of tables that are settled or overruled.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Combination {
    /// The archetype of these actions together. Without one, `precedence` decides.
    pub archetype: Option<String>,
    /// The sub-patterns that come with it.
    #[serde(default)]
    pub sub_patterns: Vec<String>,
}

/// Where a skill runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ContextMode {
    /// In the conversation.
    Inline,
    /// Apart from the conversation.
    Fork,
}

/// How a skill's evals are graded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GradingMode {
    /// Mechanically.
    Objective,
    /// With judgement.
    Subjective,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct QuestionWording {
    /// The question.
    pub prompt: String,
    /// Each value with what it means.
    #[serde(default)]
    pub options: IndexMap<String, String>,
}

/// An answer that a row takes from other answers, or from a document's words.
#[derive(Deserialize, JsonSchema)]
pub struct Implied {
    /// The fact that is answered.
    pub fact: String,
    /// Its value.
    pub value: String,
}

#[derive(Serialize, JsonSchema)]
pub struct DocumentFacts<'a> {
    /// The text of the document that `--doc` names, below its frontmatter.
    pub content: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct PartFacts<'a> {
    /// The part of the skill: `opening` (the description's first word of substance), `description`, `frontmatter`,
    /// `body` (without its code), `code` (its code blocks), `files`, or `default` for what holds without a sign.
    pub part: &'a str,
    /// The text of that part. For `files`, one path to a line, from the skill's folder.
    pub content: &'a str,
}

/// A sign, in a skill that exists, of one answer.
#[derive(Deserialize, JsonSchema)]
pub struct SkillSignal {
    /// The fact that is answered.
    pub fact: String,
    /// Its value.
    pub value: String,
    /// The value whose signs weigh most in all is taken.
    pub weight: u32,
    /// The sign counts only in a skill with this action.
    pub action: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ExistingFacts<'a> {
    /// The skill's archetype.
    pub kind: &'a str,
    /// The text of its `SKILL.md`.
    pub content: &'a str,
    /// Its other files, one path to a line, from its folder.
    pub listing: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct ScriptFacts<'a> {
    /// How someone would invoke the skill.
    pub examples: &'a str,
}

/// How a scaffold's script is named and run.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Script {
    /// The extension of its file, which also picks its template.
    pub extension: String,
    /// The command that runs it, given its path.
    pub interpreter: String,
    /// What must be installed, in words.
    pub runtime: String,
}

/// The interview's wording, and how its answers are weighed.
#[derive(Deserialize, JsonSchema)]
pub struct ClassifySettings {
    /// Of several actions, the one whose archetype comes first decides.
    pub precedence: Vec<String>,
    /// Heuristic. `--doc` does not count a phrase that follows one of these words.
    #[serde(deserialize_with = "crate::syntax::lenient::lower_case")]
    pub negations: Vec<String>,
    /// Heuristic. `--skill` passes over these words to find the verb that a description opens with.
    #[serde(deserialize_with = "crate::syntax::lenient::lower_case")]
    pub lead_ins: Vec<String>,
    /// `--skill` is unsure unless the signs of its action weigh this much.
    pub sure_weight: u32,
    /// It is also unsure unless they outweigh those of any other action by this much.
    pub sure_margin: u32,
    /// The question for each fact.
    pub questions: IndexMap<String, QuestionWording>,
    /// The interview's last question.
    pub confirmation: QuestionWording,
    /// Why a row won, by table and then by row. A row with no entry is explained by its condition.
    pub reasons: IndexMap<String, IndexMap<String, String>>,
}
