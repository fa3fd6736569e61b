//! `--skill`: answers taken from a skill that exists, and what it lacks for its archetype.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::answers::Answers;
use super::document::{LONGEST_QUOTE, Quotation, affirming};
use super::tables::{
    ACTION, CLASSIFY, ExistingFacts, PartFacts, SKILL_SIGNALS, SkillSignal, USUAL_PARTS,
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
    pub fn answer(&self, rules: &Rules, answers: &mut Answers) -> Result<()> {
        let mut by_fact = IndexMap::from([(ACTION.name.to_owned(), Vec::new())]);
        for sign in self.signs(rules)? {
            by_fact.entry(sign.0.fact.clone()).or_default().push(sign);
        }
        for (fact, mut signs) in by_fact {
            signs.retain(|(signal, _)| {
                signal
                    .action
                    .as_ref()
                    .is_none_or(|action| answers.actions.contains(action))
            });
            let Some(value) = heaviest(&signs).filter(|_| !answers.has(&fact)) else {
                continue;
            };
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
        Ok(())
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

    fn signs(&self, rules: &Rules) -> Result<Vec<(SkillSignal, Quotation)>> {
        let negations = CLASSIFY.read(rules)?.negations;
        let body = frontmatter::body(&self.text);
        let code = code_only(&self.text);
        let parts = [
            (
                SkillPart::Description,
                "description",
                self.description.as_str(),
            ),
            (
                SkillPart::Frontmatter,
                "frontmatter",
                &self.text[..self.text.len() - body.len()],
            ),
            (SkillPart::Body, "body", body),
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
                let Some((offset, quote)) = quote(part, row, content, &negations) else {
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
            SkillPart::Description => self.text.find("\ndescription").map_or(0, |at| at + 1),
            SkillPart::Body => self.text.len() - frontmatter::body(&self.text).len() + offset,
            SkillPart::Frontmatter | SkillPart::Code | SkillPart::Default => offset,
        };
        (self.path.clone(), findings::line_at(&self.text, at))
    }
}

/// The text with spaces in place of all but its code blocks, so that offsets stay the same.
fn code_only(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    for block in markdown::Outline::of(text).code_blocks {
        code.push_str(&" ".repeat(block.start.saturating_sub(code.len())));
        code.push_str(&text[block]);
    }
    code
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
        SkillPart::Default => Some((0, "")),
    }
}

/// Of values that weigh the same, the one that the description or else the earlier row speaks for.
fn heaviest(signs: &[(SkillSignal, Quotation)]) -> Option<String> {
    let mut weights: IndexMap<&str, u32> = IndexMap::new();
    for (signal, _) in signs {
        let total = weights.entry(&signal.value).or_default();
        *total = total.saturating_add(signal.weight);
    }
    let best = weights
        .into_iter()
        .min_by_key(|(_, weight)| Reverse(*weight));
    best.map(|(value, _)| value.to_owned())
}
