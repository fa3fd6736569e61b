//! BM25F over a skill's fields, for terms and for adjacent pairs. `docs/route.md` has the method.

use serde::Deserialize;

use super::fields::Field;
use super::index::Index;
use super::vocabulary::{Counts, Query};
use crate::base::words;

/// `[settings.route.weights]`.
#[derive(Deserialize)]
pub struct Weights {
    name: f64,
    description: f64,
    disclaimer: f64,
    body: f64,
    when_to_use: f64,
    /// How far the name's and the description's counts are evened out for their length.
    length_normalisation: f64,
    term_saturation: f64,
    pair_saturation: f64,
    pair: f64,
    name_coverage: f64,
    repeat_saturation: f64,
    /// How fast the score that a lead needs grows with the task, and with the library.
    task_size_exponent: f64,
    library_size_exponent: f64,
}

pub struct Match {
    /// Its position in the index.
    pub skill: usize,
    pub score: f64,
}

impl Weights {
    /// The weighted count of a feature in a skill. It matches when this is above zero.
    pub fn strength(&self, index: &Index, skill: usize, counts: &Counts) -> f64 {
        let (own, mean) = (index.lengths[skill], index.mean);
        let count = |field: Field| f64::from(counts[field as usize]);
        let evened = |own: f64, mean: f64| {
            (1.0 - self.length_normalisation + self.length_normalisation * own / mean)
                .max(f64::EPSILON)
        };
        self.name * count(Field::Name) / evened(own.name, mean.name)
            + self.description * count(Field::Description)
                / evened(own.description, mean.description)
            + self.disclaimer * count(Field::Disclaimer)
            + self.body * (count(Field::Body) + count(Field::WhenToUse)) * mean.body
                / own.body.max(1.0)
            + self.when_to_use * count(Field::WhenToUse)
    }
}

/// The skills that match at all and are not excluded, in the index's order, and how well the best of them fits.
pub fn rank(
    index: &Index,
    query: &Query,
    weights: &Weights,
    is_excluded: impl Fn(usize) -> bool,
) -> (Vec<Match>, f64) {
    let size = index.skills.len().max(1) as f64;
    let rarity =
        |holders: usize| (1.0 + (size - holders as f64 + 0.5) / (holders as f64 + 0.5)).ln();
    let (mut scores, mut asked_weight) = (vec![0.0; index.skills.len()], 0.0);
    for (&feature, asked) in &query.features {
        let holders = || {
            index.postings[feature]
                .iter()
                .map(|(skill, counts)| (*skill, counts, weights.strength(index, *skill, counts)))
                .filter(|(.., strength)| *strength > 0.0)
        };
        let times = f64::from(asked.times);
        let weight = rarity(holders().count().max(1)) * times * (1.0 + weights.repeat_saturation)
            / (times + weights.repeat_saturation);
        // Unspaced text is read as overlapping pairs, of which only every second is a word.
        let share = |word: &String| if word.starts_with(words::is_unspaced) { 0.5 } else { 1.0 };
        asked_weight += weight * asked.word.as_ref().map_or(0.0, share);
        for (skill, counts, strength) in holders() {
            let of_name =
                f64::from(counts[Field::Name as usize]) / index.lengths[skill].name.max(1.0);
            scores[skill] += weight
                * match asked.word {
                    Some(_) => {
                        strength / (strength + weights.term_saturation)
                            + weights.name_coverage * of_name
                    }
                    None => weights.pair * strength / (strength + weights.pair_saturation),
                };
        }
    }
    (0..scores.len()).filter(|&skill| is_excluded(skill)).for_each(|skill| scores[skill] = 0.0);
    // In units of the rarest term, so that one threshold serves a library of three or of a thousand.
    let (best, task_size) =
        (scores.iter().copied().fold(0.0, f64::max) / rarity(1), asked_weight / rarity(1));
    let confidence = best
        / (task_size + 2.0).powf(weights.task_size_exponent)
        / (size + 2.0).log2().powf(weights.library_size_exponent);
    (
        scores
            .into_iter()
            .enumerate()
            .filter(|(_, score)| *score > 0.0)
            .map(|(skill, score)| Match { skill, score })
            .collect(),
        confidence,
    )
}
