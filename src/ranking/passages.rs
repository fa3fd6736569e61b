//! Ranking a few passages for one task.

use serde::Deserialize;

use super::{Counter, Match, Passage, RankingSettings, TermIndex, Vocabulary, scores};
use crate::diagnostics::Result;
use crate::project::TEXT;
use crate::rules::{Rules, Section};
use crate::text::Analyser;

const SETTINGS: Section<PassageSettings> = Section::new("route");

#[derive(Deserialize)]
struct PassageSettings {
    #[serde(flatten)]
    ranking: RankingSettings,
    roles: Standby,
}

#[derive(Deserialize)]
struct Standby {
    standby_share: f64,
}

/// How well some passages match a task.
pub struct RankedPassages {
    /// The position and score of each passage that matches at all, best first.
    matches: Vec<Match>,
    /// How well the best of them fits. It is 0 for a task of pleasantries.
    pub confidence: f64,
    settings: PassageSettings,
}

impl RankedPassages {
    pub fn of(rules: &Rules, task: &str, passages: &[Passage<'_>]) -> Result<Self> {
        let settings = SETTINGS.read(rules)?;
        let ranking = &settings.ranking;
        let mut vocabulary = Vocabulary::new(Analyser::new(TEXT.read(rules)?));
        let query = vocabulary.query(task, &ranking.filler);
        let mut counter = Counter::new(&vocabulary);
        let counted = passages
            .iter()
            .map(|passage| passage.count(&mut counter, ranking));
        let index = TermIndex::new(counted, &vocabulary);
        let ranked = scores::rank(&index, &query, &ranking.weights, |_| false, |_| true);
        Ok(Self {
            matches: ranked.matches,
            confidence: if query.is_filler {
                0.0
            } else {
                ranked.confidence
            },
            settings,
        })
    }

    /// The positions of the passages that score at least `share` of the best, best first.
    pub fn within(&self, share: f64) -> impl Iterator<Item = usize> {
        let floor = share * self.matches.first().map_or(0.0, |best| best.score);
        let near_best = self
            .matches
            .iter()
            .take_while(move |found| found.score >= floor);
        near_best.map(|found| found.skill)
    }

    /// Those that fit as well as a skill must to get a role. There are none unless the best would lead.
    pub fn fitting(&self) -> impl Iterator<Item = usize> {
        let PassageSettings { ranking, roles } = &self.settings;
        let fits = self.confidence > 0.0 && self.confidence >= ranking.min_confidence;
        self.within(roles.standby_share).filter(move |_| fits)
    }
}
