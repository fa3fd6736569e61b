//! Repairing a word that the library has nowhere, and that is a slip away from one that it has.

use std::collections::{BTreeSet, HashMap};

use super::library::RoutedSkill;
use crate::ranking::{TaskTerms, TermIndex};
use crate::text::terms;

/// Shorter words are one edit from too many others.
const SHORTEST: usize = 5;
/// From this length on, a word may be two edits off.
const LONG: usize = 9;

/// The words of the skills' names and descriptions that start with some letters.
pub struct Dictionary(BTreeSet<String>);

/// The words of `query` that might be typos.
pub fn unknown_words<'q>(
    query: &'q TaskTerms,
    index: &'q TermIndex,
) -> impl Iterator<Item = &'q str> {
    let unknown = query
        .features
        .iter()
        .filter(|(feature, _)| index.postings[**feature].is_empty());
    let words = unknown.filter_map(|(_, asked)| asked.word.as_deref());
    words
        .filter(|word| word.len() >= SHORTEST && word.bytes().all(|byte| byte.is_ascii_lowercase()))
}

impl Dictionary {
    /// A typo seldom has the wrong first letter, so only words that start as one of `unknown` does are kept.
    pub fn new(skills: &[RoutedSkill], unknown: &[&str]) -> Self {
        let initials: BTreeSet<u8> = unknown
            .iter()
            .filter_map(|word| word.bytes().next())
            .collect();
        let mut known = foldhash::HashSet::default();
        for text in skills
            .iter()
            .flat_map(|skill| [&skill.own_name, &skill.description])
        {
            terms::each_word(text, |word| {
                if word.len() >= SHORTEST
                    && initials.contains(&word.as_bytes()[0])
                    && !known.contains(word)
                {
                    known.insert(word.to_owned());
                }
            });
        }
        Self(known.into_iter().collect())
    }

    pub fn nearest(&self, typo: &str) -> Option<&str> {
        let initial = &typo[..1];
        let edits = if typo.len() >= LONG { 2 } else { 1 };
        let alike = self
            .0
            .range(initial.to_owned()..)
            .take_while(|word| word.starts_with(initial));
        let near = alike.filter(|word| word.len().abs_diff(typo.len()) <= edits);
        let distances = near.map(|word| (strsim::osa_distance(typo, word), word.as_str()));
        distances
            .filter(|(distance, _)| *distance <= edits)
            .min()
            .map(|(_, word)| word)
    }
}

/// `text` with each of its words that `repairs` has replaced.
pub fn repaired(text: &str, repairs: &HashMap<String, String>) -> String {
    let mut mended = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        mended.extend([
            repairs
                .get(&word.to_lowercase())
                .map_or(word, String::as_str),
            &piece[word.len()..],
        ]);
    }
    mended
}
