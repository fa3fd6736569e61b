//! `classify`: from a few answers to a skill's archetype, and all that follows from it.

pub(crate) mod answers;
mod archetype;
pub(crate) mod document;
mod existing;
pub(crate) mod questions;
mod sub_patterns;
pub(crate) mod tables;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use self::archetype::Open;
use self::document::Quotation;
use self::existing::Existing;
use self::sub_patterns::Candidates;
use self::tables::{
    ARCHETYPE, BUNDLES_SCRIPTS, CANDIDATES, CLASSIFY, CONTEXT, ClassifySettings, DIAGNOSTICS,
    EVAL_SHAPE, FILES, GRADING, Replies, SCRIPT_LANGUAGE, Script, ScriptFacts,
};
use crate::diagnostics::{Error, Result};
use crate::fs::Source;
use crate::project::Project;
use crate::repo::Repo;
use crate::rules::{Decision, Facts, Row, Rules, Table, typed};
use crate::text::words;
pub(crate) use answers::{Answers, SUB_PATTERN, WITHOUT};
pub use tables::{ContextMode, GradingMode};

/// The tables whose answers make up a classification beside the archetype, and that an author may overrule.
const OUTPUTS: [Table<Replies, Value>; 3] = [
    Table::new(CONTEXT.name),
    Table::new(GRADING.name),
    Table::new(BUNDLES_SCRIPTS.name),
];

/// What an author has said of a skill. Direct answers beat the answers file, which beats the document.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Each answer under the name of its option, such as `("action", "audit")`.
    pub answers: Vec<(String, String)>,
    /// More answers, as JSON, TOML or YAML.
    pub answers_file: Option<Source>,
    /// A requirements document to take answers from.
    pub document: Option<Source>,
    /// The folder of a skill that exists. Its text and files answer whatever is still open.
    pub skill: Option<String>,
    /// Include the trace of each table.
    pub explain: bool,
}

impl Request {
    /// Adds an answer.
    #[must_use]
    pub fn answer(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.answers.push((name.into(), value.into()));
        self
    }

    pub(crate) fn gather(&self, repo: &Repo<'_>) -> Result<Answers> {
        let rules = repo.rules();
        let mut answers = Answers::default();
        for (name, value) in &self.answers {
            answers.set(rules, name, value)?;
        }
        if let Some(source) = &self.answers_file {
            answers.read(rules, repo.root(), source)?;
        }
        if let Some(source) = &self.document {
            document::read(rules, repo.root(), source, &mut answers)?;
        }
        Ok(answers)
    }
}

/// A skill's archetype, and all that follows from it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Classification {
    /// Its basic shape, such as `reviewer`.
    pub archetype: String,
    /// For a skill that exists, whether the archetype is only the best guess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsure: Option<bool>,
    /// The template of its `SKILL.md`.
    pub template: String,
    /// Where it runs.
    pub context: ContextMode,
    /// How its evals are graded.
    pub grading_mode: GradingMode,
    /// Whether it ships scripts.
    pub bundles_scripts: bool,
    /// The variations that its archetype has.
    pub candidate_sub_patterns: Vec<String>,
    /// The variations that it takes.
    pub sub_patterns: Vec<String>,
    /// The files that `new` would write.
    pub files: Vec<String>,
    /// Why each decision came out as it did.
    pub reasons: IndexMap<&'static str, String>,
    /// Choices that deserve a second look.
    pub diagnostics: Vec<String>,
    /// One line on each candidate.
    pub definitions: IndexMap<String, String>,
    /// The words of a document or a skill that gave answers.
    evidence: Vec<Quotation>,
    /// For a skill that exists, what its archetype usually has and it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lacks: Option<Vec<String>>,
    /// The trace of each table, when it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<Vec<Decision>>,
    /// All that was answered and decided, for the tables that `new` reads.
    #[serde(skip)]
    replies: Replies,
}

/// A file of the scaffold, as the rules list it.
pub(crate) struct Blueprint {
    /// From the skill's folder, or with a leading `/` from the root. May hold `{name}` and `{stage}`.
    pub path: String,
    /// When the skill should load it. Empty for a file that it never does.
    pub load: String,
    /// The row that lists it, which names the folder of its template.
    pub row: String,
}

/// Fails, naming the question, when an answer that the tables need is missing.
pub fn run(project: &Project, request: &Request) -> Result<Classification> {
    let repo = &project.repo()?;
    let rules = repo.rules();
    let mut answers = request.gather(repo)?;
    let Some(folder) = &request.skill else {
        return decide(rules, &answers, request.explain);
    };
    let skill = Existing::read(repo, folder)?;
    let is_unsure = skill.answer(rules, &mut answers)?;
    let classification = decide(rules, &answers, request.explain)?;
    Ok(Classification {
        unsure: Some(is_unsure),
        lacks: Some(skill.lacks(rules, &classification.archetype)?),
        ..classification
    })
}

pub(crate) fn decide(rules: &Rules, answers: &Answers, explain: bool) -> Result<Classification> {
    let settings = CLASSIFY.read(rules)?;
    let mut facts = answers.replies(rules)?;
    let choice = archetype::choose(rules, &settings, answers, &facts)?
        .map_err(|Open(fact)| questions::unanswered(rules, &settings, &fact))?;
    choice.fix(&mut facts);
    for table in OUTPUTS.into_iter().chain([Table::new(CANDIDATES.name)]) {
        if let Some(fact) = table.ask(rules, &facts)?.partial()?.needs.first() {
            return Err(questions::unanswered(rules, &settings, fact));
        }
    }

    let mut reasons = IndexMap::from([(ARCHETYPE.name, settings.reason(choice.table, choice.row))]);
    let mut decisions = vec![choice.decision];
    for table in OUTPUTS {
        let reply = table.ask(rules, &facts)?;
        let because = if facts.others.contains_key(table.name) {
            "you chose it".to_owned()
        } else {
            settings.reason(table.name, reply.row()?)
        };
        reasons.insert(table.name, because);
        if explain {
            decisions.push(reply.decision()?);
        }
    }

    let candidates = Candidates::of(rules, &facts)?;
    let sub_patterns = candidates.chosen(rules, &facts, answers, &choice.sub_patterns)?;
    let context = CONTEXT.ask(rules, &facts)?;
    let settled = Replies {
        sub_patterns: Some(sub_patterns.clone()),
        final_context: Some(context.row()?.label().to_owned()),
        ..facts.clone()
    };
    let diagnostics = DIAGNOSTICS.ask(rules, &settled)?.collected()?;
    let files = blueprints(rules, &settled, &script(rules, &settled, None)?)?;
    Ok(Classification {
        template: format!("template-{}.md", choice.archetype),
        archetype: choice.archetype,
        context: context.choice()?,
        grading_mode: GRADING.ask(rules, &facts)?.choice()?,
        bundles_scripts: BUNDLES_SCRIPTS.ask(rules, &facts)?.choice()?,
        candidate_sub_patterns: candidates.0.keys().cloned().collect(),
        sub_patterns,
        files: files
            .iter()
            .map(|file| file.path.trim_start_matches('/').to_owned())
            .collect(),
        reasons,
        diagnostics: diagnostics.into_iter().map(|(_, text)| text).collect(),
        definitions: candidates.0,
        evidence: answers.evidence.clone(),
        lacks: None,
        unsure: None,
        explain: explain.then_some(decisions),
        replies: settled,
    })
}

impl ClassifySettings {
    fn reason(&self, table: &str, row: &Row) -> String {
        let worded = self.reasons.get(table).and_then(|rows| rows.get(row.id()));
        worded.cloned().unwrap_or_else(|| row.condition())
    }
}

/// The row of `script_language` that `language` names, or else the one that the examples call for.
fn script(rules: &Rules, facts: &Replies, language: Option<&str>) -> Result<Script> {
    let Some(language) = language else {
        let examples = &facts.examples;
        return SCRIPT_LANGUAGE
            .ask(rules, &ScriptFacts { examples })?
            .choice();
    };
    let mut rows = SCRIPT_LANGUAGE.rows(rules);
    let named = rows.find(|row| row.id().eq_ignore_ascii_case(language));
    // A team's row has been checked against this type when its rules were loaded.
    let script = named.and_then(|row| serde_json::from_value(row.answer()).ok());
    script.ok_or_else(|| {
        let known = SCRIPT_LANGUAGE.rows(rules).map(Row::id);
        Error::request(
            format!("there is no script in the language `{language}`"),
            words::suggest(language, known.filter(|id| *id != "otherwise")),
        )
    })
}

/// Of two rows that list one path, the later counts.
fn blueprints(rules: &Rules, facts: &Replies, script: &Script) -> Result<Vec<Blueprint>> {
    let mut by_path = IndexMap::new();
    for (row, files) in FILES.ask(rules, facts)?.collected()? {
        for (path, load) in files {
            let path = path.replace("{extension}", &script.extension);
            by_path.insert(
                path.clone(),
                Blueprint {
                    path,
                    load,
                    row: row.id().to_owned(),
                },
            );
        }
    }
    Ok(by_path.into_values().collect())
}

impl Classification {
    pub(crate) fn blueprints(
        &self,
        rules: &Rules,
        eval_shape: Option<&str>,
        script: &Script,
    ) -> Result<Vec<Blueprint>> {
        let mut facts = self.replies.clone();
        if let Some(shape) = eval_shape {
            facts.eval_shape = Some(EVAL_SHAPE.parse(rules, shape)?);
        }
        blueprints(rules, &facts, script)
    }

    pub(crate) fn script(&self, rules: &Rules, language: Option<&str>) -> Result<Script> {
        script(rules, &self.replies, language)
    }

    /// What is known, by name, for a template.
    pub(crate) fn facts(&self, rules: &Rules) -> Value {
        self.replies.to_facts().to_json(rules)
    }
}

impl Replies {
    fn to_facts(&self) -> Facts {
        let fields = typed::fields(self).into_iter();
        fields.fold(Facts::new(), |facts, (name, value)| {
            facts.with(&name, value)
        })
    }
}
