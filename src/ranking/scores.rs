//! BM25F over a skill's fields, for terms and for adjacent pairs. `docs/route.md` has the method.

use schemars::JsonSchema;
use serde::Deserialize;

use super::vocabulary::{Asked, Counts, TermId};
use super::{PageField, TaskTerms, TermIndex};
use crate::text::words;

/// What each part of a skill counts for. docs/route.md has the formula.
#[derive(Deserialize, JsonSchema)]
pub struct Weights {
    name: f64,
    description: f64,
    disclaimer: f64,
    body: f64,
    when_to_use: f64,
    /// How far the name's and the description's counts are evened out for their length.
    #[schemars(range(min = 0, max = 1))]
    length_normalisation: f64,
    #[schemars(range(min = 0))]
    term_saturation: f64,
    #[schemars(range(min = 0))]
    pair_saturation: f64,
    #[schemars(range(min = 0))]
    pair: f64,
    #[schemars(range(min = 0))]
    name_coverage: f64,
    #[schemars(range(min = 0))]
    repeat_saturation: f64,
    /// How much more a pair counts towards a lead than towards the order.
    #[schemars(range(min = 0))]
    pair_confidence: f64,
    /// How fast the score that a lead needs grows with the task, and with the library.
    #[schemars(range(min = 0))]
    task_size_exponent: f64,
    #[schemars(range(min = 0))]
    library_size_exponent: f64,
}

#[derive(Clone, Copy)]
pub struct Match {
    /// Its position in the index.
    pub skill: usize,
    pub score: f64,
}

impl Weights {
    /// The weighted count of a feature in a skill. It matches when this is above zero.
    fn strength(&self, index: &TermIndex, skill: usize, counts: &Counts) -> f64 {
        let lengths = index.lengths[skill];
        let mean = index.mean;
        let count = |field: PageField| f64::from(counts[field as usize]);
        let evened = |field: PageField, actual: f64, mean: f64| {
            let length =
                1.0 - self.length_normalisation + self.length_normalisation * actual / mean;
            count(field) / length.max(f64::EPSILON)
        };
        let in_body = (count(PageField::Body) + count(PageField::WhenToUse)) * mean.body
            / lengths.body.max(1.0);
        self.name * evened(PageField::Name, lengths.name, mean.name)
            + self.description
                * evened(
                    PageField::Description,
                    lengths.description,
                    mean.description,
                )
            + self.disclaimer * count(PageField::Disclaimer)
            + self.body * in_body
            + self.when_to_use * count(PageField::WhenToUse)
    }

    /// Each skill that has the feature, with its score before rarity is counted.
    fn holders(&self, index: &TermIndex, feature: TermId, asked: &Asked) -> Vec<Match> {
        let holder = |&(skill, counts): &(usize, Counts)| {
            let strength =
                Some(self.strength(index, skill, &counts)).filter(|&weighted| weighted > 0.0)?;
            let of_name =
                f64::from(counts[PageField::Name as usize]) / index.lengths[skill].name.max(1.0);
            let score = match asked.word {
                Some(_) => {
                    strength / (strength + self.term_saturation) + self.name_coverage * of_name
                }
                None => self.pair * strength / (strength + self.pair_saturation),
            };
            Some(Match { skill, score })
        };
        index.postings[feature].iter().filter_map(holder).collect()
    }

    /// 1 for a feature that the task has once, and somewhat more for each repeat.
    fn emphasis(&self, asked: &Asked) -> f64 {
        let times = f64::from(asked.times);
        times * (1.0 + self.repeat_saturation) / (times + self.repeat_saturation)
    }

    /// `best` and `task_size` are in units of the rarest term, so that one threshold serves a
    /// library of three skills or of hundreds.
    fn confidence(&self, best: f64, task_size: f64, skills: f64) -> f64 {
        best / (task_size + 2.0).powf(self.task_size_exponent)
            / (skills + 2.0).log2().powf(self.library_size_exponent)
    }
}

pub struct Ranking {
    /// The skills that match at all and are not excluded, the best first.
    pub matches: Vec<Match>,
    /// How well the best of those that may lead fits.
    pub confidence: f64,
}

/// The inverse document frequency of a term that so many passages have.
pub fn rarity(index: &TermIndex, holders: usize) -> f64 {
    let size = index.lengths.len().max(1) as f64;
    (1.0 + (size - holders as f64 + 0.5) / (holders as f64 + 0.5)).ln()
}

pub fn rank(
    index: &TermIndex,
    query: &TaskTerms,
    weights: &Weights,
    is_excluded: impl Fn(usize) -> bool,
    may_lead: impl Fn(usize) -> bool,
) -> Ranking {
    let size = index.lengths.len().max(1) as f64;
    let rarity = |holders| rarity(index, holders);
    let mut matches: Vec<_> = (0..index.lengths.len())
        .map(|skill| Match { skill, score: 0.0 })
        .collect();
    let mut task_size = 0.0;
    let mut from_pairs = vec![0.0; matches.len()];
    for (&feature, asked) in &query.features {
        let holders = weights.holders(index, feature, asked);
        let weight = rarity(holders.len().max(1)) * weights.emphasis(asked);
        task_size += weight * words_in(asked);
        for Match { skill, score } in holders {
            matches[skill].score += weight * score;
            if asked.word.is_none() {
                from_pairs[skill] += weight * score;
            }
        }
    }
    matches.retain(|found| found.score > 0.0 && !is_excluded(found.skill));
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = matches.iter().find(|found| may_lead(found.skill));
    let best = best.map_or(0.0, |best| {
        best.score + weights.pair_confidence * from_pairs[best.skill]
    });
    Ranking {
        matches,
        confidence: weights.confidence(best / rarity(1), task_size / rarity(1), size),
    }
}

/// How many of the task's words a feature stands for.
fn words_in(asked: &Asked) -> f64 {
    match &asked.word {
        None => 0.0,
        // Unspaced text is read as overlapping pairs, of which only every second is a word.
        Some(word) if word.starts_with(words::is_unspaced) => 0.5,
        Some(_) => 1.0,
    }
}
