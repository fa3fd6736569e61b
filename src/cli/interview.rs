//! The interview at a terminal. It reads whole lines, so it works in any of them.

use super::session::Session;
use crate::diagnostics::{Error, Result};
use crate::jobs::authoring::classify::answers::Answers;
use crate::jobs::authoring::classify::questions::Question;
use crate::jobs::authoring::classify::tables::QuestionWording;
use crate::jobs::authoring::classify::{self, Classification, questions};
use crate::project::Project;
use crate::rules::Rules;
use crate::syntax::lenient;
use crate::text::words;

/// Asks what is open, then lets the author confirm or adjust the result.
pub fn conduct(
    session: &mut Session<'_>,
    project: &Project,
    mut answers: Answers,
) -> Result<Answers> {
    loop {
        ask_open_questions(session, project.rules(), &mut answers)?;
        if !answers.has(classify::SUB_PATTERN) && !answers.has(classify::WITHOUT) {
            ask_follow_ups(session, project.rules(), &mut answers)?;
        }
        if confirm(session, project, &mut answers)? {
            return Ok(answers);
        }
        answers = Answers::default();
    }
}

/// Asks for a key that the team's schema requires. `None` unless a person is there.
pub fn ask_for_key(session: &mut Session<'_>, key: &str) -> Result<Option<String>> {
    let cue = format!(
        "\nYour team's schema requires `{}`.\n> ",
        words::printable(key)
    );
    session
        .streams
        .interactive
        .then(|| read_line(session, &cue))
        .transpose()
}

fn ask_open_questions(
    session: &mut Session<'_>,
    rules: &Rules,
    answers: &mut Answers,
) -> Result<()> {
    while let Some(question) = questions::next(rules, answers)? {
        let typed = ask(session, &question)?;
        let ask_further = |further: &Question| ask(session, further);
        match questions::record(rules, answers, &question, &typed, ask_further) {
            // Free text that does not fit is asked for again.
            Err(Error::Request { message, help }) if question.wording.options.is_empty() => {
                session.tell(&format!("{message}: {help}\n"));
            }
            recorded => recorded?,
        }
    }
    Ok(())
}

fn ask_follow_ups(session: &mut Session<'_>, rules: &Rules, answers: &mut Answers) -> Result<()> {
    let classification = classify::decide(rules, answers, false)?;
    for question in questions::follow_ups(rules, &classification)? {
        let mut offered = classification.candidate_sub_patterns.clone();
        offered.retain(|name| question.wording.options.contains_key(name));
        let chosen = Some(ask(session, &question)?).filter(|option| offered.contains(option));
        answers.choose_sub_patterns(chosen.into_iter().collect::<Vec<_>>(), &offered);
    }
    Ok(())
}

/// `false` to start again.
fn confirm(session: &mut Session<'_>, project: &Project, answers: &mut Answers) -> Result<bool> {
    let rules = project.rules();
    loop {
        let classification = classify::decide(rules, answers, false)?;
        session.tell(&format!(
            "\n{}",
            project
                .renderer()
                .render("classify.text.j2", &classification)?
        ));
        let adjustment = match ask(session, &questions::confirmation(rules)?)?.as_str() {
            "yes" => return Ok(true),
            "restart" => return Ok(false),
            "sub-patterns" => {
                adjust_sub_patterns(session, &classification, answers)?;
                continue;
            }
            table => questions::adjustment(rules, table, &classification)?,
        };
        answers.set(rules, &adjustment.fact, &ask(session, &adjustment)?)?;
    }
}

fn adjust_sub_patterns(
    session: &mut Session<'_>,
    classification: &Classification,
    answers: &mut Answers,
) -> Result<()> {
    let wording = QuestionWording {
        prompt: "Which sub-patterns apply? Separate them with commas; an empty line is none."
            .to_owned(),
        options: classification.definitions.clone(),
    };
    show(session, &wording);
    loop {
        let line = read_line(session, "> ")?;
        match lenient::list(&line)
            .map(|item| option(&wording, item))
            .collect::<Option<Vec<_>>>()
        {
            Some(chosen) => {
                answers.choose_sub_patterns(chosen, &classification.candidate_sub_patterns);
                return Ok(());
            }
            None => session.tell("Give their numbers or names.\n"),
        }
    }
}

fn ask(
    session: &mut Session<'_>,
    Question {
        wording, default, ..
    }: &Question,
) -> Result<String> {
    show(session, wording);
    let cue = match default.as_deref() {
        None => "> ".to_owned(),
        Some("") => "(Enter to skip) > ".to_owned(),
        Some(default) => format!("[{default}] > "),
    };
    loop {
        let line = read_line(session, &cue)?;
        let answer = match line.as_str() {
            "" => default.clone(),
            _ if wording.options.is_empty() => Some(line),
            typed => option(wording, typed),
        };
        match answer {
            Some(answer) => return Ok(answer),
            None => session.tell("Give an option's number or name.\n"),
        }
    }
}

fn show(session: &mut Session<'_>, wording: &QuestionWording) {
    let width = wording.options.keys().map(String::len).max().unwrap_or(0);
    let options = wording
        .options
        .iter()
        .zip(1..)
        .map(|((value, meaning), number)| {
            format!("  {number}. {value:width$}  {meaning}")
                .trim_end()
                .to_owned()
                + "\n"
        });
    session.tell(&words::printable(&format!(
        "\n{}\n{}",
        wording.prompt,
        options.collect::<String>()
    )));
}

/// By number, by name, or by the start of only one name.
fn option(wording: &QuestionWording, typed: &str) -> Option<String> {
    let names = || wording.options.keys();
    let by_number = typed
        .parse::<usize>()
        .ok()
        .and_then(|number| names().nth(number.checked_sub(1)?));
    let by_start = || {
        let mut starting = names().filter(|name| name.starts_with(&typed.to_lowercase()));
        starting.next().filter(|_| starting.next().is_none())
    };
    by_number
        .or_else(|| names().find(|name| lenient::same_name(name, typed)))
        .or_else(by_start)
        .cloned()
}

fn read_line(session: &mut Session<'_>, cue: &str) -> Result<String> {
    session.tell(cue);
    let mut line = Vec::new();
    let mut byte = [0];
    while line.last() != Some(&b'\n') {
        let ended = |_| {
            Error::request(
                "the interview ended before its last question",
                "nothing was written; run it again, or give the answers as options",
            )
        };
        session.streams.input.read_exact(&mut byte).map_err(ended)?;
        line.extend(byte);
    }
    Ok(String::from_utf8_lossy(&line).trim().to_owned())
}
