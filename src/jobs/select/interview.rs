//! What to do with each question, given the answers so far.

use serde_json::{Map, Value};

use super::pack::Pack;
use super::questions::CatalogQuestion;
use super::settings::SelectSettings;
use super::tables::{QUESTION_ACTION, QuestionFacts};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Root, Source};
use crate::rules::Rules;
use crate::syntax::{DataFile, lenient, tree};

/// Answers by question id.
#[derive(Default)]
pub struct GivenAnswers(Map<String, Value>);

impl GivenAnswers {
    pub fn read(root: &Root, source: &Source) -> Result<Self, Finding> {
        DataFile::read(root, source)?.entries().cloned().map(Self)
    }

    /// A blank answer is no answer.
    pub fn text(&self, id: &str) -> Option<String> {
        let answer = self.0.get(id).or_else(|| {
            self.0
                .iter()
                .find(|(key, _)| lenient::same_name(key, id))
                .map(|(_, answer)| answer)
        })?;
        Some(tree::plain(answer)).filter(|text| !answer.is_null() && !text.trim().is_empty())
    }
}

/// The catalogs' questions, then the essential ones of each category that those leave uncovered.
pub fn plan(
    rules: &Rules,
    settings: &SelectSettings,
    answers: &GivenAnswers,
    pack: &mut Pack,
) -> Result<Vec<Map<String, Value>>> {
    let from_catalogs: Vec<&CatalogQuestion> = pack
        .arch_questions_by_category
        .iter()
        .flat_map(|grouped| grouped.values().flatten())
        .collect();
    if from_catalogs.is_empty() {
        pack.notes.push(Finding::warning(
            Code::NoQuestions,
            "",
            "no arch_questions in the selected catalogs; using the essential questions",
        ));
    }
    let essential = settings
        .essential_questions
        .iter()
        .filter_map(|(id, fields)| {
            let answered = [
                ("id".to_owned(), id.as_str().into()),
                ("essential".to_owned(), true.into()),
            ];
            CatalogQuestion::new(answered.into_iter().chain(fields.clone()).collect())
        });
    let uncovered = essential.filter(|essential_question| {
        !from_catalogs.iter().any(|other| {
            other.id() == essential_question.id()
                || other.category() == essential_question.category()
        })
    });
    let questions = from_catalogs
        .iter()
        .filter(|question| question.is_asked_in(&pack.phase))
        .map(|&question| question.clone())
        .chain(uncovered);
    questions
        .map(|question| step(rules, answers, pack, question))
        .collect()
}

/// The question's own fields, with its `action` and any `answer`.
fn step(
    rules: &Rules,
    answers: &GivenAnswers,
    pack: &Pack,
    question: CatalogQuestion,
) -> Result<Map<String, Value>> {
    let answer = answers.text(question.id());
    let mut warnings = pack.version_chain_warnings.iter();
    let facts = QuestionFacts {
        answered: answer.is_some(),
        inherited: question.is("inherited"),
        inheritable: question.is("inheritable"),
        contradicted: warnings.any(|warning| warning.question_id == question.id()),
    };
    let action = QUESTION_ACTION.ask(rules, &facts)?.choice()?;
    let mut fields = question.0;
    fields.insert("action".to_owned(), serde_json::json!(action));
    fields.extend(answer.map(|answer| ("answer".to_owned(), answer.into())));
    Ok(fields)
}
