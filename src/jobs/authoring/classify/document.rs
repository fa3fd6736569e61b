//! `--doc`: answers taken from a requirements document, each with the words that gave it.

use std::ops::Range;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::answers::{Answers, SUB_PATTERN, WITHOUT};
use super::tables::{CLASSIFY, ClassifySettings, DocumentFacts, Implied, SIGNALS};
use crate::diagnostics::{Code, Finding, Result, findings};
use crate::fs::{Root, Source};
use crate::rules::{Row, Rules};
use crate::syntax::{DataFile, Part, frontmatter, markdown, tree};
use crate::text::{self, words};

pub(super) const LONGEST_QUOTE: usize = 100;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Quotation {
    pub(super) fact: String,
    pub(super) value: String,
    pub(super) path: String,
    pub(super) line: u32,
    pub(super) text: String,
    /// False where the document speaks for two values, so that the question stays open.
    pub(super) used: bool,
}

impl Quotation {
    pub fn note(&self) -> Finding {
        let verdict = if self.used {
            "gives"
        } else {
            "would give, but other words disagree,"
        };
        let message = format!("\"{}\" {verdict} {} = {}", self.text, self.fact, self.value);
        Finding::info(Code::Evidence, &self.path, message).on_line(self.line)
    }
}

/// Answers only what is still open: from the frontmatter, then from keyword rules over the text.
pub fn read(rules: &Rules, root: &Root, source: &Source, answers: &mut Answers) -> Result<()> {
    let settings = CLASSIFY.read(rules)?;
    let (path, text) = root.read_source(source)?;
    markdown::check_size(&text, &root.limits)
        .map_err(|fault| fault.finding(Code::Unreadable, &path, &text))?;
    if frontmatter::fences(&text).is_ok() {
        let document = DataFile::frontmatter(&path, text.clone(), &root.limits)?;
        read_frontmatter(rules, &settings, &document, answers)?;
    }
    let mut found = signals(rules, &settings, &path, &text)?;
    found.retain(|fact, _| !answers.has(fact));
    for (fact, by_value) in found {
        let used = by_value.len() == 1;
        for (value, evidence) in by_value {
            if used {
                answers.set(rules, &fact, &value)?;
            }
            answers.evidence.push(Quotation { used, ..evidence });
        }
    }
    Ok(())
}

fn read_frontmatter(
    rules: &Rules,
    settings: &ClassifySettings,
    document: &DataFile,
    answers: &mut Answers,
) -> Result<()> {
    for (key, value) in document.entries()? {
        let Some(name) = Answers::key(rules, key)
            .ok()
            .filter(|name| is_answer(rules, settings, name))
        else {
            continue;
        };
        if answers.fill(rules, document, key)? {
            let at = document
                .span(std::slice::from_ref(key), Part::Key)
                .map_or(0, |span| span.start);
            let value = words::clipped(&tree::plain(value), LONGEST_QUOTE);
            answers.evidence.push(Quotation {
                fact: name.to_owned(),
                text: format!("{key}: {value}"),
                value,
                path: document.path.clone(),
                line: findings::line_at(&document.text, at),
                used: true,
            });
        }
    }
    Ok(())
}

/// A document's other keys, such as its title, are ignored.
fn is_answer(rules: &Rules, settings: &ClassifySettings, name: &str) -> bool {
    settings.questions.contains_key(name)
        || super::OUTPUTS.iter().any(|table| table.name == name)
        || [SUB_PATTERN, WITHOUT].contains(&name)
        || rules.fact(name).is_some_and(|fact| !fact.is_built_in)
}

/// By fact and then by value, the first words of the body that speak for it.
type Signals = IndexMap<String, IndexMap<String, Quotation>>;

fn signals(rules: &Rules, settings: &ClassifySettings, path: &str, text: &str) -> Result<Signals> {
    let body = frontmatter::body(text);
    let mut found = Signals::new();
    for (row, Implied { fact, value }) in SIGNALS
        .ask(rules, &DocumentFacts { content: body })?
        .collected()?
    {
        let Some((offset, sentence)) = affirming(row, body, &settings.negations) else {
            continue;
        };
        let evidence = Quotation {
            fact: fact.clone(),
            value: value.clone(),
            path: path.to_owned(),
            line: findings::line_at(text, text.len() - body.len() + offset),
            text: words::clipped(sentence, LONGEST_QUOTE),
            used: false,
        };
        found
            .entry(fact)
            .or_default()
            .entry(value)
            .or_insert(evidence);
    }
    Ok(found)
}

/// The first sentence that has one of the row's phrases with no negation before it.
pub(super) fn affirming<'t>(
    row: &Row,
    body: &'t str,
    negations: &[String],
) -> Option<(usize, &'t str)> {
    let mut sentences = sentences(body).map(|span| (span.start, &body[span]));
    sentences.find(|(_, sentence)| {
        row.evidence(sentence).is_some_and(|phrase| {
            let sentence = words::folded(sentence);
            let before = sentence
                .split(&words::folded(phrase))
                .next()
                .unwrap_or_default();
            !negations
                .iter()
                .any(|negation| words::has_phrase(before, negation))
        })
    })
}

/// A line break ends a sentence only before a new block or a capital, since prose is often wrapped.
fn sentences(body: &str) -> impl Iterator<Item = Range<usize>> {
    let mut after_heading = false;
    let ends = text::lines(body).flat_map(move |(start, line)| {
        let is_break =
            std::mem::replace(&mut after_heading, line.starts_with('#')) || starts_block(line);
        let stops = line
            .match_indices(['.', ';', '!', '?'])
            .map(move |(at, _)| start + at + 1);
        is_break.then_some(start).into_iter().chain(stops)
    });
    ends.chain([body.len()]).scan(0, |start, end| {
        let sentence = body[std::mem::replace(start, end)..end].trim_start();
        Some(end - sentence.len()..end)
    })
}

fn starts_block(line: &str) -> bool {
    let marked = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit());
    line.trim().is_empty()
        || marked.starts_with(|c: char| c.is_uppercase() || "#-+*|>.)`".contains(c))
}
