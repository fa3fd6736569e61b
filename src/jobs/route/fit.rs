//! How sure one can be of a lead that nobody has asked for. `docs/route.md` has the formula.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::fs::embedded;
use crate::ranking::{Match, PageField, TaskTerms, TermIndex, scores};
use crate::text::Analyser;

/// What counts as evidence for a lead.
#[derive(Deserialize, JsonSchema)]
pub struct FitSettings {
    /// How many of the commonest words of commit subjects are everyday words.
    everyday_words: usize,
    /// What an everyday word counts for, beside 1 for any other.
    #[schemars(range(min = 0))]
    everyday_weight: f64,
    /// What it counts for that the task has all of the skill's name.
    #[schemars(range(min = 0))]
    name_share: f64,
    /// What it counts for that no other skill comes near.
    #[schemars(range(min = 0))]
    margin: f64,
}

/// A word of the task that a skill's name or description has.
pub struct SharedWord<'q> {
    word: &'q str,
    in_name: u16,
    /// How many skills' names and descriptions have it.
    holders: usize,
}

/// A body mentions much that its skill is not for, and a bare number says nothing, so neither is evidence.
pub fn evidence<'q>(
    index: &TermIndex,
    query: &'q TaskTerms,
    skill: usize,
) -> impl Iterator<Item = SharedWord<'q>> {
    let is_described = |counts: &[u16]| {
        counts[PageField::Name as usize] > 0 || counts[PageField::Description as usize] > 0
    };
    query.features.iter().filter_map(move |(&feature, asked)| {
        let word = asked
            .word
            .as_deref()
            .filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()))?;
        let postings = &index.postings[feature];
        let (_, counts) = &postings[postings
            .binary_search_by_key(&skill, |(holder, _)| *holder)
            .ok()?];
        is_described(counts).then(|| SharedWord {
            word,
            in_name: counts[PageField::Name as usize],
            holders: postings
                .iter()
                .filter(|(_, counts)| is_described(counts))
                .count(),
        })
    })
}

/// The place of a word among those of commit messages, the commonest first.
pub fn commonness(analyser: &Analyser, word: &str) -> Option<usize> {
    let stem = analyser.term(word)?;
    embedded::COMMON_WORDS
        .lines()
        .position(|common| common == stem)
}

impl FitSettings {
    /// The factor by which the `lead` of `matches` is surer than its confidence says.
    pub fn factor(
        &self,
        index: &TermIndex,
        query: &TaskTerms,
        analyser: &Analyser,
        lead: &Match,
        matches: &[Match],
    ) -> f64 {
        let rarity = |holders| scores::rarity(index, holders) / scores::rarity(index, 1);
        let weights = evidence(index, query, lead.skill).map(|found| {
            let is_everyday =
                commonness(analyser, found.word).is_some_and(|place| place < self.everyday_words);
            let of_name = f64::from(found.in_name) / index.lengths[lead.skill].name.max(1.0);
            rarity(found.holders)
                * if is_everyday {
                    self.everyday_weight
                } else {
                    1.0
                }
                + self.name_share * of_name
        });
        let runner_up = matches
            .iter()
            .find(|found| found.skill != lead.skill)
            .map_or(0.0, |found| found.score);
        weights.sum::<f64>() * (1.0 + self.margin * (1.0 - runner_up / lead.score).max(0.0))
    }
}
