//! `classify`: from a few answers to a skill's archetype, and all that follows from it.

mod answers;
mod archetype;
pub mod document;
pub mod questions;
mod sub_patterns;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::lenient;
use crate::error::Result;
use crate::rules::{Decision, Facts, Row, Rules};
pub use answers::{Answers, SUB_PATTERN, WITHOUT};
use archetype::{ARCHETYPE, Open};
use document::Evidence;
use questions::Wording;
use sub_patterns::Candidates;

const CONTEXT: &str = "context";
const GRADING: &str = "grading_mode";
const SCRIPTS: &str = "bundles_scripts";
/// The tables whose answers make up a classification, beside the archetype.
const OUTPUTS: [&str; 3] = [CONTEXT, GRADING, SCRIPTS];
const FILES: &str = "scaffold_files";

/// `[settings.classify]`.
#[derive(Deserialize)]
struct Settings {
    precedence: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    negations: Vec<String>,
    questions: IndexMap<String, Wording>,
    confirmation: Wording,
    /// By table, then by row.
    reasons: IndexMap<String, IndexMap<String, String>>,
}

#[derive(Clone, Serialize)]
pub struct Classification {
    pub archetype: String,
    pub template: String,
    pub context: String,
    pub grading_mode: String,
    pub bundles_scripts: bool,
    pub candidate_sub_patterns: Vec<String>,
    pub sub_patterns: Vec<String>,
    files: Vec<String>,
    reasons: IndexMap<&'static str, String>,
    pub diagnostics: Vec<String>,
    /// One line on each candidate.
    pub definitions: IndexMap<String, String>,
    evidence: Vec<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Vec<Decision>>,
    /// All that was answered and decided, for the tables that `new` reads.
    #[serde(skip)]
    facts: Facts,
}

/// A file of the scaffold, as the rules list it.
pub struct Blueprint {
    /// From the skill's folder, or with a leading `/` from the root. May hold `{name}` and `{stage}`.
    pub path: String,
    /// When the skill should load it. Empty for a file that it never does.
    pub load: String,
    /// The row that lists it, which names the folder of its template.
    pub row: String,
}

/// Fails, naming the question, when an answer that the tables need is missing.
pub fn run(rules: &Rules, answers: &Answers, explain: bool) -> Result<Classification> {
    let settings: Settings = rules.settings("classify")?;
    let unanswered = |fact: &str| questions::unanswered(rules, &settings, fact);
    let mut facts = answers.facts(rules)?;
    let choice = archetype::choose(rules, &settings, answers, &facts)?
        .map_err(|Open(fact)| unanswered(&fact))?;
    choice.fix(&mut facts);
    let evaluation = rules.evaluate(&facts)?;
    for table in OUTPUTS.into_iter().chain([sub_patterns::CANDIDATES]) {
        if let Some(fact) = evaluation.answer(table)?.needs.first() {
            return Err(unanswered(fact));
        }
    }

    let mut reasons = IndexMap::from([(ARCHETYPE, settings.reason(choice.table, choice.row))]);
    let mut decisions = vec![choice.decision];
    for table in OUTPUTS {
        let row = evaluation.row(table)?;
        let because =
            if facts.has(table) { "you chose it".to_owned() } else { settings.reason(table, row) };
        reasons.insert(table, because);
        if explain {
            decisions.push(evaluation.decision(table)?);
        }
    }
    let candidates = Candidates::of(&evaluation)?;
    let sub_patterns = candidates.chosen(rules, &evaluation, answers, &choice.sub_patterns)?;
    let settled = (facts.clone())
        .with("sub_patterns", sub_patterns.as_slice())
        .with("final_context", evaluation.row(CONTEXT)?.label());
    let diagnostics = rules.evaluate(&settled)?.collected("diagnostics")?;
    let files = blueprints(rules, &settled)?;
    Ok(Classification {
        template: format!("template-{}.md", choice.archetype),
        archetype: choice.archetype,
        context: evaluation.choice(CONTEXT)?,
        grading_mode: evaluation.choice(GRADING)?,
        bundles_scripts: evaluation.choice(SCRIPTS)?,
        candidate_sub_patterns: candidates.0.keys().cloned().collect(),
        sub_patterns,
        files: files.iter().map(|file| file.path.trim_start_matches('/').to_owned()).collect(),
        reasons,
        diagnostics: diagnostics.into_iter().map(|(_, text)| text).collect(),
        definitions: candidates.0,
        evidence: answers.evidence.clone(),
        explain: explain.then_some(decisions),
        facts: settled,
    })
}

impl Settings {
    fn reason(&self, table: &str, row: &Row) -> String {
        let worded = self.reasons.get(table).and_then(|rows| rows.get(row.id()));
        worded.cloned().unwrap_or_else(|| row.condition())
    }
}

/// Of two rows that list one path, the later counts.
fn blueprints(rules: &Rules, facts: &Facts) -> Result<Vec<Blueprint>> {
    let mut by_path = IndexMap::new();
    for (row, files) in rules.evaluate(facts)?.collected::<IndexMap<String, String>>(FILES)? {
        for (path, load) in files {
            by_path.insert(path.clone(), Blueprint { path, load, row: row.id().to_owned() });
        }
    }
    Ok(by_path.into_values().collect())
}

impl Classification {
    pub fn blueprints(&self, rules: &Rules, eval_shape: Option<&str>) -> Result<Vec<Blueprint>> {
        let mut facts = self.facts.clone();
        if let Some(shape) = eval_shape {
            facts.set_typed(rules, "eval_shape", shape)?;
        }
        blueprints(rules, &facts)
    }

    pub fn facts(&self) -> &Facts {
        &self.facts
    }
}
