//! Skills whose descriptions a router cannot tell apart.
//!
//! Two sets that are nearly the same must share one of their few rarest members. So only those
//! are indexed, and the work grows with the number of skills and not with the number of pairs.

use std::collections::BTreeSet;

use crate::diagnostics::{Code, Finding};
use crate::lint::CheckedSkill;
use crate::text::{Analyser, Numbering, terms, words};

/// Bounds the work on a folder of generated skills, in which no term is rare.
const MOST_CANDIDATES: usize = 32;

/// Up to this many skills, comparing every pair by the openings of their words costs less than stemming those.
const MOST_SCREENED: usize = 16;

/// Each in ascending order.
struct Terms {
    described: Vec<usize>,
    named: Vec<usize>,
}

/// Each skill that repeats an earlier one, at a Jaccard similarity of `threshold` or more.
pub fn find(skills: &[&CheckedSkill<'_>], analyser: &Analyser, threshold: f64) -> Vec<Finding> {
    if skills.len() <= MOST_SCREENED && !may_have_pair(skills, analyser, threshold) {
        return Vec::new();
    }
    let mut numbering = Numbering::new(analyser);
    let terms_of = |skill: &&CheckedSkill<'_>| Terms {
        described: numbering.of(&skill.listing),
        named: numbering.of(&skill.name),
    };
    let terms: Vec<Terms> = skills.iter().map(terms_of).collect();
    let mut frequency = vec![0_usize; numbering.terms.len()];
    terms
        .iter()
        .flat_map(|terms| &terms.described)
        .for_each(|&term| frequency[term] += 1);

    let mut index = vec![Vec::new(); frequency.len()];
    let mut findings = Vec::new();
    for (position, (&skill, its_terms)) in skills.iter().zip(&terms).enumerate() {
        let mut rarest = its_terms.described.clone();
        rarest.sort_by_key(|&term| frequency[term]);
        rarest
            .truncate(rarest.len() + 1 - (threshold * rarest.len() as f64 - 1e-9).ceil() as usize);
        let candidates: BTreeSet<usize> = rarest
            .iter()
            .flat_map(|&term| index[term].iter().rev().take(MOST_CANDIDATES))
            .copied()
            .collect();
        match candidates.into_iter().find(|&other| {
            skills[other].name != skill.name
                && its_terms.resembles(&terms[other], threshold)
                && !are_told_apart(skill, skills[other])
        }) {
            Some(other) => {
                let message = format!(
                    "`{}` is described in nearly the same words as `{}` ({})",
                    skill.name, skills[other].name, skills[other].path
                );
                let help = "say in each description when to use it and not the other";
                findings.push(
                    Finding::warning(Code::DescriptionOverlap, &skill.path, message).help(help),
                );
            }
            None => rarest
                .into_iter()
                .for_each(|term| index[term].push(position)),
        }
    }
    findings
}

/// False only if no two descriptions can be alike. Terms whose first two letters differ are not the same.
fn may_have_pair(skills: &[&CheckedSkill<'_>], analyser: &Analyser, threshold: f64) -> bool {
    let openings_of = |skill: &&CheckedSkill<'_>| {
        let mut openings = Vec::new();
        terms::each_word(&skill.listing, |word| {
            openings.extend(analyser.opening_of_term(word));
        });
        let words = openings.len();
        openings.sort_unstable();
        openings.dedup();
        (words, openings)
    };
    let all: Vec<_> = skills.iter().map(openings_of).collect();
    all.iter().enumerate().any(|(position, (words, openings))| {
        all[..position].iter().any(|(_, others)| {
            let unshared = openings
                .iter()
                .filter(|opening| others.binary_search(opening).is_err());
            (words - unshared.count()) as f64 >= threshold * *words as f64
        })
    })
}

/// A description that names the other skill says how the two relate.
fn are_told_apart(one: &CheckedSkill<'_>, other: &CheckedSkill<'_>) -> bool {
    (names(one, other) && names(other, one))
        || (has_own_subject(one, other) && has_own_subject(other, one))
}

fn names(skill: &CheckedSkill<'_>, other: &CheckedSkill<'_>) -> bool {
    words::has_phrase(&skill.listing, &other.name)
}

/// Whether a word of the skill's name is in its description alone, which may write it as two words.
fn has_own_subject(skill: &CheckedSkill<'_>, other: &CheckedSkill<'_>) -> bool {
    let [its_terms, others] =
        [skill, other].map(|skill| skill.listing.to_lowercase().replace([' ', '-'], ""));
    skill
        .name
        .split('-')
        .any(|word| word.len() > 3 && its_terms.contains(word) && !others.contains(word))
}

impl Terms {
    fn resembles(&self, other: &Self, threshold: f64) -> bool {
        let shared = self
            .described
            .iter()
            .filter(|term| other.describes(term))
            .count();
        let all = self.described.len() + other.described.len() - shared;
        shared as f64 >= threshold * all as f64
            && !(self.stands_out_from(other) && other.stands_out_from(self))
    }

    /// "Automate Jira" and "Automate Slack" differ in one word, but it is the one that is asked for.
    fn stands_out_from(&self, other: &Self) -> bool {
        self.named
            .iter()
            .any(|term| self.describes(term) && !other.describes(term))
    }

    fn describes(&self, term: &usize) -> bool {
        self.described.binary_search(term).is_ok()
    }
}
