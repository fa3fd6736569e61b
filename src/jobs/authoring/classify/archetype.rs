//! The one archetype for one action, or for several.

use super::answers::Answers;
use super::tables::{ARCHETYPE, COMBINED, ClassifySettings, Combination, Replies};
use crate::diagnostics::Result;
use crate::rules::{Decision, Row, Rules};

pub struct ArchetypeChoice<'r> {
    pub archetype: String,
    action: Option<String>,
    /// The sub-patterns that come with a combination of actions.
    pub sub_patterns: Vec<String>,
    pub table: &'static str,
    pub row: &'r Row,
    pub decision: Decision,
}

/// The fact without which there is no choice.
pub struct Open(pub String);

pub fn choose<'r>(
    rules: &'r Rules,
    settings: &ClassifySettings,
    answers: &Answers,
    facts: &Replies,
) -> Result<Result<ArchetypeChoice<'r>, Open>> {
    let combined = COMBINED.ask(rules, facts)?;
    if let Combination {
        archetype: Some(archetype),
        sub_patterns,
    } = combined.choice()?
    {
        let action = answers.actions.first().cloned();
        let row = combined.row()?;
        let decision = combined.decision()?;
        return Ok(Ok(ArchetypeChoice {
            archetype,
            action,
            sub_patterns,
            table: COMBINED.name,
            row,
            decision,
        }));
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
    /// An undecided contender gets the best rank that it could reach, so a question is asked only
    /// if its answer could still win.
    precedence: usize,
    outcome: Result<ArchetypeChoice<'r>, Open>,
}

fn for_action<'r>(
    rules: &'r Rules,
    settings: &ClassifySettings,
    facts: &Replies,
    action: Option<&String>,
) -> Result<Contender<'r>> {
    let reply = ARCHETYPE.ask(
        rules,
        &Replies {
            action: action.cloned(),
            ..facts.clone()
        },
    )?;
    let answer = reply.partial()?;
    if let Some(&fact) = answer.needs.first() {
        let precedence = answer
            .waiting()
            .map(|row| precedence(settings, row))
            .min()
            .unwrap_or(0);
        return Ok(Contender {
            precedence,
            outcome: Err(Open(fact.to_owned())),
        });
    }
    let row = reply.row()?;
    let choice = ArchetypeChoice {
        archetype: row.label().to_owned(),
        action: action.cloned(),
        sub_patterns: Vec::new(),
        table: ARCHETYPE.name,
        row,
        decision: reply.decision()?,
    };
    Ok(Contender {
        precedence: precedence(settings, row),
        outcome: Ok(choice),
    })
}

fn precedence(settings: &ClassifySettings, row: &Row) -> usize {
    settings
        .precedence
        .iter()
        .position(|name| name == row.label())
        .unwrap_or(usize::MAX)
}

impl ArchetypeChoice<'_> {
    /// Makes the choice the answer that every other table reads.
    pub fn fix(&self, facts: &mut Replies) {
        facts
            .others
            .insert(ARCHETYPE.name.to_owned(), self.archetype.as_str().into());
        facts.action.clone_from(&self.action);
    }
}
