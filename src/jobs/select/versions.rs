//! Answers that name another version than the one that the pack holds.

use schemars::JsonSchema;
use serde::Serialize;

use super::interview::GivenAnswers;
use super::questions::CatalogQuestion;
use super::selection::Selection;
use super::settings::SelectSettings;
use crate::repo::Catalog;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct VersionWarning {
    pub question_id: String,
    answered_value: String,
    chain_context: String,
    recommendation: String,
}

pub fn warnings(
    asked: &[(&Catalog, CatalogQuestion)],
    answers: &GivenAnswers,
    selection: &Selection<'_>,
    settings: &SelectSettings,
) -> Vec<VersionWarning> {
    let marks = &settings.version_question;
    let about_versions = asked.iter().filter(|(_, question)| {
        question.id().ends_with(&marks.id_suffix) && question.category() == marks.category
    });
    about_versions
        .filter_map(|(catalog, question)| warning(catalog, question, answers, selection))
        .collect()
}

fn warning(
    catalog: &Catalog,
    question: &CatalogQuestion,
    answers: &GivenAnswers,
    selection: &Selection<'_>,
) -> Option<VersionWarning> {
    let id = question.id();
    let answer = answers.text(question.id())?;
    let answered = first_number(&answer)?;
    let active = selection.assets.values().filter_map(|asset| asset.catalog);
    let family = active.filter(|relative| stem(&relative.key) == stem(&catalog.key));
    let (highest, newest) = family
        .filter_map(|relative| {
            Some((
                first_number(&relative.key[stem(&relative.key).len()..])?,
                &relative.key,
            ))
        })
        .max()?;
    (answered != highest).then(|| VersionWarning {
        question_id: id.to_owned(),
        chain_context: format!(
            "{newest} is active but the answer to {id} indicates version {answered}"
        ),
        recommendation: format!(
            "Confirm the version again: the pack holds guidance up to version {highest}"
        ),
        answered_value: answer,
    })
}

/// What the members of a family share: the grouper, and the name without its trailing digits.
fn stem(key: &str) -> &str {
    key.trim_end_matches(|c: char| c.is_ascii_digit())
}

fn first_number(text: &str) -> Option<u64> {
    text.split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}
