//! The terms and adjacent pairs that the tasks ask about, and counting them in a text.

use foldhash::{HashMap, HashMapExt};
use indexmap::IndexMap;

use super::PageField;
use super::fields::FIELDS;
use crate::text::{Analyser, Openings, terms};

/// A pasted log says what it is about well before its end.
pub const LONGEST_TASK: usize = 20_000;

/// A term or a pair, by its number in the vocabulary.
pub type TermId = usize;

pub struct Vocabulary {
    pub analyser: Analyser,
    terms: HashMap<String, TermId>,
    pairs: HashMap<(TermId, TermId), TermId>,
    /// How the terms open. Most words of a body open otherwise, and are never split off or stemmed.
    openings: Openings,
    /// Whether every term is ASCII.
    is_ascii: bool,
}

pub struct TaskTerms {
    pub features: IndexMap<TermId, Asked>,
    /// Only pleasantries, or nothing at all.
    pub is_filler: bool,
}

pub struct Asked {
    /// As the task first has it. `None` for a pair.
    pub word: Option<String>,
    pub times: u32,
}

impl Vocabulary {
    pub fn new(analyser: Analyser) -> Self {
        Self {
            analyser,
            terms: HashMap::new(),
            pairs: HashMap::new(),
            openings: Openings::default(),
            is_ascii: true,
        }
    }

    pub fn len(&self) -> usize {
        self.terms.len() + self.pairs.len()
    }

    pub fn query(&mut self, task: &str, filler: &[String]) -> TaskTerms {
        let text = &task[..task.floor_char_boundary(LONGEST_TASK)];
        let mut query = TaskTerms {
            features: IndexMap::new(),
            is_filler: true,
        };
        let mut previous = None;
        terms::each_word(text, |word| {
            let Some(stem) = self.analyser.term(word) else {
                return;
            };
            query.is_filler &= filler.iter().any(|filler| filler == word);
            self.openings.insert(&stem);
            self.openings.insert(word);
            self.is_ascii &= word.is_ascii();
            let next = self.len();
            let term = *self.terms.entry(stem.into_owned()).or_insert(next);
            query
                .features
                .entry(term)
                .or_insert_with(|| Asked {
                    word: Some(word.to_owned()),
                    times: 0,
                })
                .times += 1;
            if let Some(first) = previous.replace(term) {
                let next = self.len();
                let pair = *self.pairs.entry((first, term)).or_insert(next);
                query
                    .features
                    .entry(pair)
                    .or_insert(Asked {
                        word: None,
                        times: 0,
                    })
                    .times += 1;
            }
        });
        query
    }
}

/// How often a feature occurs in each field of one skill.
pub type Counts = [u16; FIELDS];

/// Counts features in skill after skill, remembering what each word stems to.
pub struct Counter<'v> {
    vocabulary: &'v Vocabulary,
    stems: HashMap<Box<str>, Option<TermId>>,
    counts: HashMap<TermId, Counts>,
}

impl<'v> Counter<'v> {
    pub fn new(vocabulary: &'v Vocabulary) -> Self {
        Self {
            vocabulary,
            stems: HashMap::new(),
            counts: HashMap::new(),
        }
    }

    /// The number of words in `text` that are not stop words.
    pub fn length(&self, text: &str) -> usize {
        let mut length = 0;
        terms::each_word(text, |word| {
            length += usize::from(!self.vocabulary.analyser.is_stop_word(word));
        });
        length
    }

    pub fn count(&mut self, field: PageField, text: &str) {
        let vocabulary = self.vocabulary;
        if !vocabulary.is_ascii {
            self.count_words(field, text, None);
            return;
        }
        let mut counted = 0;
        terms::each_start(text, &vocabulary.openings, |start| {
            // After a term, the words that follow are read too, until they can no longer make a pair with it.
            let mut previous = None;
            while counted <= start || (previous.is_some() && counted < text.len()) {
                let run = terms::run_at(text, counted.max(start));
                counted = run.end;
                previous = self.count_words(field, &text[run], previous);
            }
        });
    }

    /// Gives the term that `text` ends in, stop words aside. `previous` is that of the text before it.
    fn count_words(
        &mut self,
        field: PageField,
        text: &str,
        mut previous: Option<TermId>,
    ) -> Option<TermId> {
        let vocabulary = self.vocabulary;
        terms::each_word(text, |word| match self.term(word) {
            Some(term) => {
                self.add(term, field);
                let pair = previous
                    .replace(term)
                    .and_then(|first| vocabulary.pairs.get(&(first, term)));
                if let Some(&pair) = pair {
                    self.add(pair, field);
                }
            }
            // A stop word does not part a pair.
            None if previous.is_some() && !vocabulary.analyser.is_stop_word(word) => {
                previous = None;
            }
            None => {}
        });
        previous
    }

    /// `None` for a word that no task asks about.
    fn term(&mut self, word: &str) -> Option<TermId> {
        let Vocabulary {
            analyser,
            terms,
            openings,
            ..
        } = self.vocabulary;
        if !openings.has(word.as_bytes()) {
            return None;
        }
        if let Some(&known) = self.stems.get(word) {
            return known;
        }
        let term = analyser
            .term(word)
            .and_then(|stem| terms.get(stem.as_ref()).copied());
        self.stems.insert(word.into(), term);
        term
    }

    fn add(&mut self, feature: TermId, field: PageField) {
        let count = &mut self.counts.entry(feature).or_default()[field as usize];
        *count = count.saturating_add(1);
    }

    /// What was counted since the last call.
    pub fn take(&mut self) -> Vec<(TermId, Counts)> {
        self.counts.drain().collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::project::TEXT;
    use crate::rules::Rules;

    const PIECES: [&str; 16] = [
        "Ship", "shipping", "shift", "the", "of", "R", "c", "++", "#", "orders", "é", "—", "订单",
        " ", " ", "\n",
    ];

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn jumping_to_likely_words_counts_what_reading_every_word_does(
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..120),
        ) {
            let mut vocabulary = Vocabulary::new(Analyser::new(TEXT.read(&Rules::built_in()).unwrap()));
            vocabulary.query("ship the orders R C++ c# ship", &[]);
            let text = pieces.concat();
            let mut counter = Counter::new(&vocabulary);
            counter.count(PageField::Body, &text);
            let jumping = std::mem::take(&mut counter.counts);
            counter.count_words(PageField::Body, &text, None);
            prop_assert_eq!(jumping, counter.counts);
        }
    }
}
