//! `classify`: from a few answers to a skill's archetype, and all that follows from it.

mod answers;
mod archetype;
pub mod document;
pub mod questions;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::{lenient, words};
use crate::error::{Error, Result};
use crate::rules::{Decision, Evaluation, Facts, Row, Rules};
pub use answers::{Answers, SUB_PATTERN, WITHOUT};
use archetype::{ARCHETYPE, Open};
use document::Evidence;
use questions::Wording;

const CONTEXT: &str = "context";
const GRADING: &str = "grading_mode";
const SCRIPTS: &str = "bundles_scripts";
/// The tables whose answers make up a classification, beside the archetype.
const OUTPUTS: [&str; 3] = [CONTEXT, GRADING, SCRIPTS];
const CANDIDATES: &str = "candidate_sub_patterns";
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
    for table in OUTPUTS.into_iter().chain([CANDIDATES]) {
        evaluation.answer(table)?.needs.first().map_or(Ok(()), |fact| Err(unanswered(fact)))?;
    }

    let definitions: IndexMap<String, String> = evaluation
        .collected(CANDIDATES)?
        .into_iter()
        .map(|(row, definition)| (row.id().to_owned(), definition))
        .collect();
    let sub_patterns =
        sub_patterns(rules, &evaluation, answers, &choice.sub_patterns, &definitions)?;
    let mut reasons = IndexMap::from([(ARCHETYPE, reason(&settings, choice.table, choice.row))]);
    for table in OUTPUTS {
        let because = if facts.has(table) {
            "you chose it".to_owned()
        } else {
            reason(&settings, table, evaluation.row(table)?)
        };
        reasons.insert(table, because);
    }
    let explain = explain
        .then(|| {
            [Ok(choice.decision.clone())]
                .into_iter()
                .chain(OUTPUTS.map(|table| evaluation.decision(table)))
                .collect()
        })
        .transpose()?;
    let facts = facts
        .clone()
        .with("sub_patterns", sub_patterns.as_slice())
        .with("final_context", evaluation.row(CONTEXT)?.label());
    let mut classification = Classification {
        template: format!("template-{}.md", choice.archetype),
        archetype: choice.archetype,
        context: evaluation.choice(CONTEXT)?,
        grading_mode: evaluation.choice(GRADING)?,
        bundles_scripts: evaluation.choice(SCRIPTS)?,
        candidate_sub_patterns: definitions.keys().cloned().collect(),
        diagnostics: rules
            .evaluate(&facts)?
            .collected("diagnostics")?
            .into_iter()
            .map(|(_, text)| text)
            .collect(),
        evidence: answers.evidence.clone(),
        files: Vec::new(),
        sub_patterns,
        reasons,
        definitions,
        explain,
        facts,
    };
    classification.files = classification
        .blueprints(rules, None)?
        .into_iter()
        .map(|file| file.path.trim_start_matches('/').to_owned())
        .collect();
    Ok(classification)
}

fn reason(settings: &Settings, table: &str, row: &Row) -> String {
    settings
        .reasons
        .get(table)
        .and_then(|rows| rows.get(row.id()))
        .cloned()
        .unwrap_or_else(|| row.condition())
}

/// The defaults, with those asked for and without those declined, in the candidates' order.
fn sub_patterns(
    rules: &Rules,
    evaluation: &Evaluation<'_, '_>,
    answers: &Answers,
    implied: &[String],
    candidates: &IndexMap<String, String>,
) -> Result<Vec<String>> {
    let names = || candidates.keys().map(String::as_str);
    if let Some(stranger) = answers
        .with
        .iter()
        .chain(&answers.without)
        .find(|name| !names().any(|known| lenient::same_name(known, name)))
    {
        let archetype = evaluation.row(ARCHETYPE)?.label();
        let owners = rules
            .table(CANDIDATES)?
            .row(stranger)
            .map(|row| row.named_values(ARCHETYPE))
            .unwrap_or_default();
        let belongs = if owners.is_empty() {
            String::new()
        } else {
            format!("; it belongs to {}", owners.join(" and "))
        };
        let help = if owners.is_empty() {
            words::suggest(stranger, names())
        } else {
            format!("{archetype} has {}", words::quoted(names()))
        };
        return Err(Error::request(
            format!("`{stranger}` is not a sub-pattern of {archetype}{belongs}"),
            help,
        ));
    }
    let defaults = evaluation.rows("default_sub_patterns")?;
    let among =
        |list: &[String], name: &str| list.iter().any(|listed| lenient::same_name(listed, name));
    let wanted = |name: &&str| {
        (defaults.iter().any(|row| row.label() == *name)
            || among(implied, name)
            || among(&answers.with, name))
            && !among(&answers.without, name)
    };
    Ok(names().filter(wanted).map(str::to_owned).collect())
}

impl Classification {
    pub fn blueprints(&self, rules: &Rules, eval_shape: Option<&str>) -> Result<Vec<Blueprint>> {
        let mut facts = self.facts.clone();
        eval_shape.map(|shape| facts.set_typed(rules, "eval_shape", shape)).transpose()?;
        let listed = rules.evaluate(&facts)?.collected::<IndexMap<String, String>>(FILES)?;
        let files = listed.into_iter().flat_map(|(row, files)| {
            files.into_iter().map(|(path, load)| {
                (path.clone(), Blueprint { path, load, row: row.id().to_owned() })
            })
        });
        Ok(files.collect::<IndexMap<_, _>>().into_values().collect())
    }

    pub fn facts(&self) -> &Facts {
        &self.facts
    }
}
