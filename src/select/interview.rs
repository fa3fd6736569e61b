//! What to do with each question, given the answers so far.

use serde_json::{Map, Value};

use super::Pack;
use super::questions::Question;
use super::settings::Settings;
use crate::base::document::Document;
use crate::base::findings::Finding;
use crate::base::root::{Root, Source};
use crate::base::{lenient, tree};
use crate::error::Result;
use crate::rules::{Facts, Rules};

/// Answers by question id.
#[derive(Default)]
pub struct Answers(Map<String, Value>);

impl Answers {
    pub fn read(root: &Root, source: &Source) -> Result<Self, Finding> {
        Document::read(root, source)?.entries().cloned().map(Self)
    }

    /// A blank answer is no answer.
    pub fn text(&self, id: &str) -> Option<String> {
        let answer = self.0.get(id).or_else(|| {
            self.0.iter().find(|(key, _)| lenient::same_name(key, id)).map(|(_, answer)| answer)
        })?;
        Some(tree::plain(answer)).filter(|text| !answer.is_null() && !text.trim().is_empty())
    }
}

/// The catalogs' questions, then the essential ones of each category that those leave uncovered.
pub fn plan(
    rules: &Rules,
    settings: &Settings,
    answers: &Answers,
    pack: &mut Pack,
) -> Result<Vec<Map<String, Value>>> {
    let from_catalogs: Vec<&Question> = pack
        .arch_questions_by_category
        .iter()
        .flat_map(|grouped| grouped.values().flatten())
        .collect();
    if from_catalogs.is_empty() {
        pack.notes.push(Finding::warning(
            "no-questions",
            "",
            "no arch_questions in the selected catalogs; using the essential questions",
        ));
    }
    let essential = settings.essential_questions.iter().filter_map(|(id, fields)| {
        let own = [("id".to_owned(), id.as_str().into()), ("essential".to_owned(), true.into())];
        Question::new(own.into_iter().chain(fields.clone()).collect())
    });
    let uncovered = essential.filter(|own| {
        !from_catalogs
            .iter()
            .any(|other| other.id() == own.id() || other.category() == own.category())
    });
    let step = |question: Question| {
        let answer = answers.text(question.id());
        let facts = Facts::new()
            .with("answered", answer.is_some())
            .with("inherited", question.is("inherited"))
            .with("inheritable", question.is("inheritable"))
            .with(
                "contradicted",
                pack.version_chain_warnings
                    .iter()
                    .any(|warning| warning.question_id == question.id()),
            );
        let action = rules.evaluate(&facts)?.row("question_action")?.label();
        let mut fields = question.0;
        fields.insert("action".to_owned(), action.into());
        fields.extend(answer.map(|answer| ("answer".to_owned(), answer.into())));
        Ok(fields)
    };
    from_catalogs.iter().map(|&question| question.clone()).chain(uncovered).map(step).collect()
}
