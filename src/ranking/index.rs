//! For each term of the tasks, the passages that have it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::scores::Weights;
use super::vocabulary::{Counts, TermId};
use super::{Counter, Cues, PageField, Vocabulary};

/// The keys of `[settings.route]` that every ranking obeys.
#[derive(Deserialize, JsonSchema)]
pub struct RankingSettings {
    pub weights: Weights,
    pub cues: Cues,
    /// Heuristic. A task of only these words gets nothing.
    #[serde(deserialize_with = "crate::syntax::lenient::lower_case")]
    pub filler: Vec<String>,
    /// The bytes of each body that count.
    #[schemars(range(max = 1_073_741_824))]
    pub body_bytes: usize,
    /// Under this, nothing leads.
    #[schemars(range(min = 0))]
    pub min_confidence: f64,
}

/// A text that a task may call for: a skill, a rule, a decision record or a section.
pub struct Passage<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub body: &'a str,
}

#[derive(Clone, Copy, Default)]
pub struct Lengths {
    /// In terms.
    pub name: f64,
    pub description: f64,
    /// In bytes, which needs no second look at each word.
    pub body: f64,
}

/// All that the index keeps of one passage.
pub type Counted = (Lengths, Vec<(TermId, Counts)>);

pub struct TermIndex {
    /// By the passage's position.
    pub lengths: Vec<Lengths>,
    pub mean: Lengths,
    /// By term, in the passages' order.
    pub postings: Vec<Vec<(usize, Counts)>>,
}

impl TermIndex {
    pub fn new(passages: impl IntoIterator<Item = Counted>, vocabulary: &Vocabulary) -> Self {
        let mut lengths = Vec::new();
        let mut postings = vec![Vec::new(); vocabulary.len()];
        for (length, terms) in passages {
            for (term, counts) in terms {
                postings[term].push((lengths.len(), counts));
            }
            lengths.push(length);
        }
        let mean = |field: fn(&Lengths) -> f64| {
            (lengths.iter().map(field).sum::<f64>() / lengths.len() as f64).max(1.0)
        };
        let mean = Lengths {
            name: mean(|of| of.name),
            description: mean(|of| of.description),
            body: mean(|of| of.body),
        };
        Self {
            lengths,
            mean,
            postings,
        }
    }
}

impl Passage<'_> {
    pub fn count(&self, counter: &mut Counter<'_>, settings: &RankingSettings) -> Counted {
        let mut lengths = Lengths {
            name: counter.length(self.name) as f64,
            ..Lengths::default()
        };
        counter.count(PageField::Name, self.name);
        let description = self.description.to_lowercase();
        let body = &self.body[..self.body.floor_char_boundary(settings.body_bytes)];
        for (field, text) in settings
            .cues
            .description(&description)
            .chain(settings.cues.body(body))
        {
            counter.count(field, text);
            match field {
                PageField::Description => lengths.description += counter.length(text) as f64,
                PageField::Body | PageField::WhenToUse => lengths.body += text.len() as f64,
                PageField::Name | PageField::Disclaimer => {}
            }
        }
        (lengths, counter.take())
    }
}
