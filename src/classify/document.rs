//! `--doc`: answers taken from a requirements document, each with the words that gave it.

use std::ops::Range;

use indexmap::IndexMap;
use serde::Serialize;

use super::Settings;
use super::answers::{Answers, Implied, SUB_PATTERN, WITHOUT};
use crate::base::document::{Document, Part};
use crate::base::root::{Root, Source};
use crate::base::{findings, frontmatter, markdown, text, tree, words};
use crate::error::Result;
use crate::rules::{Facts, Row, Rules};
use findings::Finding;

#[derive(Clone, Serialize)]
pub struct Evidence {
    fact: String,
    value: String,
    path: String,
    line: u32,
    text: String,
    /// False where the document speaks for two values, so that the question stays open.
    used: bool,
}

impl Evidence {
    pub fn note(&self) -> Finding {
        let verdict = if self.used { "gives" } else { "would give, but other words disagree," };
        Finding {
            line: self.line,
            ..Finding::info(
                "evidence",
                &self.path,
                format!("\"{}\" {verdict} {} = {}", self.text, self.fact, self.value),
            )
        }
    }
}

/// Answers only what is still open: from the frontmatter, then from keyword rules over the text.
pub fn read(rules: &Rules, root: &Root, source: &Source, answers: &mut Answers) -> Result<()> {
    let settings: Settings = rules.settings("classify")?;
    let (path, text) = root.read_source(source)?;
    markdown::affordable(&text, &root.limits)
        .map_err(|fault| fault.finding("unreadable", &path, &text))?;
    if frontmatter::layout(&text).is_ok() {
        let document = Document::frontmatter(&path, text.clone(), &root.limits)?;
        // A document's other keys, such as its title, are its own business.
        let is_answer = |name: &str| {
            settings.questions.contains_key(name)
                || super::OUTPUTS.contains(&name)
                || [SUB_PATTERN, WITHOUT].contains(&name)
                || rules.fact(name).is_some_and(|fact| !fact.is_built_in)
        };
        for (key, value) in document.clone().into_entries()? {
            if let Some(name) = Answers::key(rules, &key).ok().filter(|name| is_answer(name))
                && answers.fill(rules, &document, &key)?
            {
                let line = document.place(Finding::info("", &path, ""), &[&key], Part::Key).line;
                let value = words::clipped(&tree::plain(&value), 100);
                answers.evidence.push(Evidence {
                    fact: name.to_owned(),
                    text: format!("{key}: {value}"),
                    value,
                    path: path.clone(),
                    line,
                    used: true,
                });
            }
        }
    }

    let body = frontmatter::body(&text);
    let mut found: IndexMap<String, IndexMap<String, Evidence>> = IndexMap::new();
    for (row, Implied { fact, value }) in
        rules.evaluate(&Facts::new().with("content", body))?.collected("document_signals")?
    {
        if let Some((offset, sentence)) =
            affirming(row, body, &settings.negations).filter(|_| !answers.has(&fact))
        {
            let line = findings::line_at(&text, text.len() - body.len() + offset);
            let evidence = Evidence {
                fact: fact.clone(),
                value: value.clone(),
                path: path.clone(),
                line,
                text: words::clipped(sentence, 100),
                used: false,
            };
            found.entry(fact).or_default().entry(value).or_insert(evidence);
        }
    }
    for (fact, values) in found {
        let used = values.len() == 1;
        for (value, evidence) in values {
            used.then(|| answers.set(rules, &fact, &value)).transpose()?;
            answers.evidence.push(Evidence { used, ..evidence });
        }
    }
    Ok(())
}

/// The first sentence that has one of the row's phrases with no negation before it.
fn affirming<'t>(row: &Row, body: &'t str, negations: &[String]) -> Option<(usize, &'t str)> {
    let mut sentences = sentences(body).map(|span| (span.start, &body[span]));
    sentences.find(|(_, sentence)| {
        row.evidence(sentence).is_some_and(|phrase| {
            let sentence = words::folded(sentence);
            let before = sentence.split(&words::folded(phrase)).next().unwrap_or_default();
            !negations.iter().any(|negation| words::has_phrase(before, negation))
        })
    })
}

/// A line break ends one only before a new block, since prose is often wrapped.
fn sentences(body: &str) -> impl Iterator<Item = Range<usize>> {
    let starts_block = |line: &str| {
        let marked = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        line.trim().is_empty() || marked.starts_with(['#', '-', '*', '|', '>', '.', '`'])
    };
    let mut after_heading = false;
    let ends = text::lines(body).flat_map(move |(start, line)| {
        let is_break =
            std::mem::replace(&mut after_heading, line.starts_with('#')) || starts_block(line);
        let stops = line.match_indices(['.', ';', '!', '?']).map(move |(at, _)| start + at + 1);
        is_break.then_some(start).into_iter().chain(stops)
    });
    ends.chain([body.len()]).scan(0, |start, end| {
        let sentence = body[std::mem::replace(start, end)..end].trim_start();
        Some(end - sentence.len()..end)
    })
}
