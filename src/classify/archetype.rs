//! The one archetype for one action, or for several.

use serde::Deserialize;

use super::Settings;
use super::answers::{ACTION, Answers};
use crate::error::Result;
use crate::rules::{Decision, Facts, Row, Rules};

pub const ARCHETYPE: &str = "archetype";
const COMBINED: &str = "combined_actions";

pub struct Choice<'r> {
    pub archetype: String,
    action: Option<String>,
    /// Those that come with a combination of actions.
    pub sub_patterns: Vec<String>,
    pub table: &'static str,
    pub row: &'r Row,
    pub decision: Decision,
}

/// The fact without which there is no choice.
pub struct Open(pub String);

#[derive(Deserialize)]
struct Combination {
    archetype: Option<String>,
    #[serde(default)]
    sub_patterns: Vec<String>,
}

pub fn choose<'r>(
    rules: &'r Rules,
    settings: &Settings,
    answers: &Answers,
    facts: &Facts,
) -> Result<Result<Choice<'r>, Open>> {
    let evaluation = rules.evaluate(facts)?;
    if let Combination { archetype: Some(archetype), sub_patterns } = evaluation.choice(COMBINED)? {
        let action = answers.actions.first().cloned();
        let (row, decision) = (evaluation.row(COMBINED)?, evaluation.decision(COMBINED)?);
        return Ok(Ok(Choice { archetype, action, sub_patterns, table: COMBINED, row, decision }));
    }
    let mut best = for_action(rules, settings, facts, answers.actions.first())?;
    for action in answers.actions.iter().skip(1) {
        let other = for_action(rules, settings, facts, Some(action))?;
        if other.precedence < best.precedence {
            best = other;
        }
    }
    Ok(best.outcome)
}

struct Contender<'r> {
    /// An open one is ranked by the best that it could be, so a question is asked only if its
    /// answer could still win.
    precedence: usize,
    outcome: Result<Choice<'r>, Open>,
}

fn for_action<'r>(
    rules: &'r Rules,
    settings: &Settings,
    facts: &Facts,
    action: Option<&String>,
) -> Result<Contender<'r>> {
    let precedence = |row: &Row| {
        settings.precedence.iter().position(|name| name == row.label()).unwrap_or(usize::MAX)
    };
    let facts = facts.clone().with(ACTION, action.cloned());
    let evaluation = rules.evaluate(&facts)?;
    let answer = evaluation.answer(ARCHETYPE)?;
    if let Some(&fact) = answer.needs.first() {
        let precedence = answer.waiting().map(precedence).min().unwrap_or(0);
        return Ok(Contender { precedence, outcome: Err(Open(fact.to_owned())) });
    }
    let row = evaluation.row(ARCHETYPE)?;
    let choice = Choice {
        archetype: row.label().to_owned(),
        action: action.cloned(),
        sub_patterns: Vec::new(),
        table: ARCHETYPE,
        row,
        decision: evaluation.decision(ARCHETYPE)?,
    };
    Ok(Contender { precedence: precedence(row), outcome: Ok(choice) })
}

impl Choice<'_> {
    /// Makes the choice the answer that every other table reads.
    pub fn fix(&self, facts: &mut Facts) {
        facts.set(ARCHETYPE, self.archetype.as_str());
        facts.set(ACTION, self.action.clone());
    }
}
