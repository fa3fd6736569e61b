//! Which of a task's words a skill has, and the one line that says so.

use std::collections::HashSet;

use crate::ranking::{PageField, TaskTerms, TermIndex};
use crate::text::words;

/// How many fields a reason names, and how many of the task's words it quotes for each.
const MOST_FIELDS: usize = 2;
const MOST_QUOTED: usize = 5;

const PLACES: [(PageField, &str); 4] = [
    (PageField::Name, "name"),
    (PageField::Description, "description"),
    (PageField::WhenToUse, "when-to-use section"),
    (PageField::Body, "body"),
];

/// The task's words that the skill has in `field`, the rarest first.
pub fn shared_words<'q>(
    index: &TermIndex,
    skill: usize,
    query: &'q TaskTerms,
    field: PageField,
) -> Vec<&'q str> {
    let shared = query.features.iter().filter_map(|(&feature, asked)| {
        let postings = &index.postings[feature];
        let position = postings
            .binary_search_by_key(&skill, |(holder, _)| *holder)
            .ok()?;
        let (_, counts) = postings[position];
        (counts[field as usize] > 0).then_some((postings.len(), asked.word.as_deref()?))
    });
    let mut shared: Vec<(usize, &str)> = shared.collect();
    shared.sort_by_key(|(holders, _)| *holders);
    shared.into_iter().map(|(_, word)| word).collect()
}

/// `suited` is the phase at hand, if the skill suits it.
pub fn why(index: &TermIndex, skill: usize, query: &TaskTerms, suited: Option<&str>) -> String {
    let mut said = HashSet::new();
    let parts = PLACES.into_iter().filter_map(|(field, place)| {
        let new = shared_words(index, skill, query, field)
            .into_iter()
            .filter(|word| said.insert(*word));
        let new: Vec<&str> = new.take(MOST_QUOTED).collect();
        (!new.is_empty()).then(|| format!("its {place} has {}", words::quoted(new)))
    });
    let suits = suited.map(|phase| format!("it suits {phase}"));
    parts
        .take(MOST_FIELDS)
        .chain(suits)
        .collect::<Vec<_>>()
        .join("; ")
}
