//! `--skill`: answers taken from a skill that exists, and what it lacks for its archetype.

use std::cmp::Reverse;
use std::ops::Range;

use indexmap::IndexMap;

use super::answers::Answers;
use super::document::{LONGEST_QUOTE, Quotation, affirming};
use super::tables::{
    ACTION, CLASSIFY, ClassifySettings, ExistingFacts, PartFacts, SKILL_SIGNALS, SkillSignal,
    USUAL_PARTS,
};
use crate::diagnostics::{Code, Result, findings};
use crate::fs::{Walk, paths};
use crate::repo::{Repo, SKILL_FILE};
use crate::rules::{Row, Rules};
use crate::syntax::{frontmatter, markdown};
use crate::text::{self, words};

pub struct Existing {
    folder: String,
    path: String,
    text: String,
    description: String,
    /// Its other files, one to a line, from its folder.
    listing: String,
}

#[derive(Clone, Copy)]
enum SkillPart {
    Opening,
    Description,
    Frontmatter,
    Body,
    Code,
    Files,
    Default,
}

impl Existing {
    /// `given` names the skill's folder or its `SKILL.md`.
    pub fn read(repo: &Repo<'_>, given: &str) -> Result<Self> {
        let root = repo.root();
        let mut folder = root.argument(given)?;
        if paths::file_name(&folder) == SKILL_FILE {
            folder = paths::parent(&folder).to_owned();
        }
        let path = paths::join(&folder, SKILL_FILE);
        let text = root
            .confine(&folder, SKILL_FILE)
            .and_then(|path| root.read_argument(&path))
            .map_err(|error| error.finding(&path))?
            .content;
        markdown::check_size(&text, &root.limits)
            .map_err(|fault| fault.finding(Code::Unreadable, &path, &text))?;
        let (fields, _) = frontmatter::parse(&path, &text, &root.limits)?;
        let exclusions = repo.exclusions.clone().without_git();
        let files = Walk::without(root, &exclusions).list(&folder).files;
        let others = files
            .iter()
            .filter_map(|file| paths::below(file, &folder))
            .filter(|file| *file != SKILL_FILE);
        Ok(Self {
            listing: others.collect::<Vec<_>>().join("\n"),
            description: fields["description"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            folder,
            path,
            text,
        })
    }

    /// Answers what is still open. The action comes first, since other signs depend on it.
    /// Says whether the action rests on thin or divided evidence.
    pub fn answer(&self, rules: &Rules, answers: &mut Answers) -> Result<bool> {
        let settings = CLASSIFY.read(rules)?;
        let mut is_unsure = false;
        let mut by_fact = IndexMap::from([(ACTION.name.to_owned(), Vec::new())]);
        for sign in self.signs(rules, &settings)? {
            by_fact.entry(sign.0.fact.clone()).or_default().push(sign);
        }
        for (fact, mut signs) in by_fact {
            signs.retain(|(signal, _)| {
                signal
                    .action
                    .as_ref()
                    .is_none_or(|action| answers.actions.contains(action))
            });
            let ranked = by_weight(&signs);
            let Some((value, weight)) = ranked.first().cloned().filter(|_| !answers.has(&fact))
            else {
                continue;
            };
            let rival = ranked.get(1).map_or(0, |(_, weight)| *weight);
            is_unsure |= fact == ACTION.name
                && (weight < settings.sure_weight || weight - rival < settings.sure_margin);
            answers.set(rules, &fact, &value)?;
            // A default weighs nothing, and is shown only when it was taken for want of a sign.
            let has_sign = signs
                .iter()
                .any(|(signal, _)| signal.value == value && signal.weight > 0);
            for (signal, evidence) in signs {
                if signal.weight > 0 || !has_sign {
                    answers.evidence.push(Quotation {
                        used: signal.value == value,
                        ..evidence
                    });
                }
            }
        }
        Ok(is_unsure)
    }

    pub fn lacks(&self, rules: &Rules, archetype: &str) -> Result<Vec<String>> {
        let facts = ExistingFacts {
            kind: archetype,
            content: &self.text,
            listing: &self.listing,
        };
        let rows = USUAL_PARTS.ask(rules, &facts)?.collected()?;
        Ok(rows.into_iter().map(|(_, part)| part).collect())
    }

    fn signs(
        &self,
        rules: &Rules,
        settings: &ClassifySettings,
    ) -> Result<Vec<(SkillSignal, Quotation)>> {
        let outline = markdown::Outline::of(&self.text);
        let body_start = frontmatter::body_start(&self.text);
        let prose = only(&self.text, &outline.prose(body_start));
        let code = only(&self.text, &outline.code_blocks);
        let mut words = self
            .description
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|word| !word.is_empty());
        let opening = words.find(|word| !settings.lead_ins.contains(&word.to_lowercase()));
        let parts = [
            (SkillPart::Opening, "opening", opening.unwrap_or_default()),
            (
                SkillPart::Description,
                "description",
                self.description.as_str(),
            ),
            (
                SkillPart::Frontmatter,
                "frontmatter",
                &self.text[..body_start],
            ),
            (SkillPart::Body, "body", &prose),
            (SkillPart::Code, "code", &code),
            (SkillPart::Files, "files", &self.listing),
            (SkillPart::Default, "default", ""),
        ];
        let mut signs = Vec::new();
        for (part, name, content) in parts {
            let facts = PartFacts {
                part: name,
                content,
            };
            for (row, signal) in SKILL_SIGNALS.ask(rules, &facts)?.collected()? {
                let Some((offset, quote)) = quote(part, row, content, &settings.negations) else {
                    continue;
                };
                let (path, line) = self.place(part, offset, quote);
                let evidence = Quotation {
                    fact: signal.fact.clone(),
                    value: signal.value.clone(),
                    path,
                    line,
                    text: words::clipped(quote.trim(), LONGEST_QUOTE),
                    used: false,
                };
                signs.push((signal, evidence));
            }
        }
        Ok(signs)
    }

    /// The file and the line of a quote that starts at `offset` of its part.
    fn place(&self, part: SkillPart, offset: usize, quote: &str) -> (String, u32) {
        let at = match part {
            SkillPart::Files => return (paths::join(&self.folder, quote), 1),
            SkillPart::Opening | SkillPart::Description => {
                self.text.find("\ndescription").map_or(0, |at| at + 1)
            }
            SkillPart::Body | SkillPart::Frontmatter | SkillPart::Code | SkillPart::Default => {
                offset
            }
        };
        (self.path.clone(), findings::line_at(&self.text, at))
    }
}

/// `text` with spaces in place of all but the `kept` spans, so that offsets stay the same.
fn only(text: &str, kept: &[Range<usize>]) -> String {
    let mut blanked = String::with_capacity(text.len());
    for span in kept {
        blanked.push_str(&" ".repeat(span.start.saturating_sub(blanked.len())));
        blanked.push_str(&text[span.clone()]);
    }
    blanked
}

/// The words that made `row` match. Prose counts only where no negation comes before them.
fn quote<'t>(
    part: SkillPart,
    row: &Row,
    content: &'t str,
    negations: &[String],
) -> Option<(usize, &'t str)> {
    match part {
        SkillPart::Description | SkillPart::Body => affirming(row, content, negations),
        SkillPart::Frontmatter | SkillPart::Code | SkillPart::Files => text::lines(content)
            .map(|(start, line)| (start, line.trim_end()))
            .find(|(_, line)| row.evidence(line).is_some()),
        SkillPart::Opening | SkillPart::Default => Some((0, content)),
    }
}

/// Each value with its weight, the heaviest first. A tie goes to the description, and then to the earlier row.
fn by_weight(signs: &[(SkillSignal, Quotation)]) -> Vec<(String, u32)> {
    let mut weights: IndexMap<&str, u32> = IndexMap::new();
    for (signal, _) in signs {
        let total = weights.entry(&signal.value).or_default();
        *total = total.saturating_add(signal.weight);
    }
    weights.sort_by_key(|_, weight| Reverse(*weight));
    weights
        .into_iter()
        .map(|(value, weight)| (value.to_owned(), weight))
        .collect()
}
