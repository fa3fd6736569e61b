//! What to ask next. The tables' needs decide that; the rules give the wording.

use super::answers::Answers;
use super::archetype::Open;
use super::tables::{
    ACTION, CLASSIFY, ClassifySettings, EXAMPLES, FOLLOW_UPS, LIKELY_ACTION, QuestionWording,
    SCRIPTS,
};
use super::{Classification, OUTPUTS, archetype};
use crate::diagnostics::{Error, Result};
use crate::rules::Rules;
use crate::syntax::tree;

/// The option of the action's question that leads to the questions of `[choose.likely_action]`.
const NOT_SURE: &str = "not-sure";

pub struct Question {
    pub fact: String,
    pub wording: QuestionWording,
    /// What an empty answer means. With no default, an answer is needed.
    pub default: Option<String>,
}

fn question(rules: &Rules, settings: &ClassifySettings, fact: &str) -> Question {
    let mut wording = settings
        .questions
        .get(fact)
        .cloned()
        .unwrap_or_else(|| QuestionWording {
            prompt: format!("What is the skill's {fact}?"),
            ..QuestionWording::default()
        });
    let declared = rules.fact(fact);
    let default = declared
        .and_then(|fact| fact.default_value())
        .map(|value| tree::plain(&value));
    // A value that a team added is offered even if they gave it no wording.
    let booleans = ["yes", "no"]
        .into_iter()
        .filter(|_| declared.is_some_and(|fact| fact.is_boolean()));
    for value in rules
        .listed(fact)
        .iter()
        .map(String::as_str)
        .chain(booleans)
        .filter(|value| default.as_deref() != Some(value) || !settings.questions.contains_key(fact))
    {
        wording.options.entry(value.to_owned()).or_default();
    }
    wording
        .options
        .sort_by_cached_key(|value, _| value == NOT_SURE);
    Question {
        fact: fact.to_owned(),
        wording,
        default,
    }
}

/// The error for a run that cannot ask.
pub(super) fn unanswered(rules: &Rules, settings: &ClassifySettings, fact: &str) -> Error {
    let Question { wording, .. } = question(rules, settings, fact);
    let options = wording
        .options
        .iter()
        .filter(|(value, _)| *value != NOT_SURE);
    let listed: String = options
        .map(|(value, meaning)| {
            format!("\n         {value:12} {meaning}")
                .trim_end()
                .to_owned()
        })
        .collect();
    let option = if rules.fact(fact).is_some_and(|fact| fact.is_built_in) {
        format!("--{fact} ")
    } else {
        format!("--fact {fact}=")
    };
    Error::request(
        format!("`{fact}` is not answered: {}", wording.prompt),
        format!("pass `{option}VALUE`, or run this in a terminal to be asked{listed}"),
    )
}

/// Whether a classification is impossible without asking.
pub fn any_missing(rules: &Rules, answers: &Answers) -> Result<bool> {
    Ok(first_need(rules, &CLASSIFY.read(rules)?, answers, false)?.is_some())
}

/// The next question whose answer could change the classification, optional ones included.
pub fn next(rules: &Rules, answers: &Answers) -> Result<Option<Question>> {
    let settings = CLASSIFY.read(rules)?;
    if !answers.has(ACTION.name) && !answers.has(EXAMPLES.name) {
        return Ok(Some(question(rules, &settings, EXAMPLES.name)));
    }
    let Some(fact) = first_need(rules, &settings, answers, true)? else {
        return Ok(None);
    };
    let mut next = question(rules, &settings, &fact);
    // Unanswered, this question goes by the examples' signals, so that is the default to offer.
    if fact == SCRIPTS.name {
        let signalled =
            super::decide(rules, answers, false).is_ok_and(|so_far| so_far.bundles_scripts);
        next.default = Some(if signalled { "yes" } else { "no" }.to_owned());
    }
    Ok(Some(next))
}

fn first_need(
    rules: &Rules,
    settings: &ClassifySettings,
    answers: &Answers,
    optional_too: bool,
) -> Result<Option<String>> {
    let mut facts = answers.replies(rules)?;
    match archetype::choose(rules, settings, answers, &facts)? {
        Err(Open(fact)) => return Ok(Some(fact)),
        Ok(choice) => choice.fix(&mut facts),
    }
    let asked: Vec<&str> = settings
        .questions
        .keys()
        .map(String::as_str)
        .filter(|_| optional_too)
        .collect();
    for table in OUTPUTS {
        if let Some(fact) = table
            .ask(rules, &facts)?
            .asking_for(&asked)
            .partial()?
            .needs
            .first()
        {
            return Ok(Some((*fact).to_owned()));
        }
    }
    Ok(None)
}

/// Records the answer to `asked`. When it is "not sure", `ask` is given the questions that settle it.
pub fn record(
    rules: &Rules,
    answers: &mut Answers,
    asked: &Question,
    typed: &str,
    mut ask: impl FnMut(&Question) -> Result<String>,
) -> Result<()> {
    if asked.fact != ACTION.name || typed != NOT_SURE {
        return answers.set(rules, &asked.fact, typed);
    }
    let settings = CLASSIFY.read(rules)?;
    loop {
        let reply = LIKELY_ACTION.ask(rules, &answers.replies(rules)?)?;
        let Some(&fact) = reply.partial()?.needs.first() else {
            return answers.set(rules, ACTION.name, &reply.choice()?);
        };
        answers.set(rules, fact, &ask(&question(rules, &settings, fact))?)?;
    }
}

/// The second round: questions whose options are sub-patterns of the archetype.
pub fn follow_ups(rules: &Rules, classification: &Classification) -> Result<Vec<Question>> {
    let mut questions = Vec::new();
    for (row, wording) in FOLLOW_UPS
        .ask(rules, &classification.replies)?
        .collected()?
    {
        let chosen = wording
            .options
            .keys()
            .find(|option| classification.sub_patterns.contains(option));
        questions.push(Question {
            fact: row.id().to_owned(),
            default: Some(chosen.cloned().unwrap_or_default()),
            wording,
        });
    }
    Ok(questions)
}

/// The last question. Its options are `yes`, `restart`, `sub-patterns`, and the tables to override.
pub fn confirmation(rules: &Rules) -> Result<Question> {
    let ClassifySettings {
        confirmation: wording,
        ..
    } = CLASSIFY.read(rules)?;
    Ok(Question {
        fact: String::new(),
        default: wording.options.keys().next().cloned(),
        wording,
    })
}

/// The answers that `table` can give, as a question for overruling it.
pub fn adjustment(rules: &Rules, table: &str, so_far: &Classification) -> Result<Question> {
    let options = rules
        .rows(table)
        .map(|row| (tree::plain(&row.answer()), String::new()))
        .collect();
    let current = tree::plain(rules.decide(table, &so_far.replies.to_facts())?.answer());
    Ok(Question {
        fact: table.to_owned(),
        wording: QuestionWording {
            prompt: format!("Which {table}?"),
            options,
        },
        default: Some(current),
    })
}
