//! The ranking, for documents that are no skills.

use super::RouteSettings;
use super::index::TermIndex;
use super::ranking::{self, Match};
use super::tables::ROUTE;
use super::vocabulary::Vocabulary;
use crate::error::Result;
use crate::policy::tables::TEXT;
use crate::prose::terms::Analyser;
use crate::rules::Rules;

/// A document that a task may call for.
pub struct Passage<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub body: &'a str,
}

/// How well some pages match a task.
pub struct RankedPages {
    /// The position and score of each page that matches at all, best first.
    matches: Vec<Match>,
    /// How well the best of them fits. It is 0 for a task of pleasantries.
    pub confidence: f64,
}

impl RankedPages {
    pub fn of(rules: &Rules, task: &str, pages: &[Passage<'_>]) -> Result<Self> {
        Self::with(rules, &ROUTE.read(rules)?, task, pages)
    }

    fn with(
        rules: &Rules,
        settings: &RouteSettings,
        task: &str,
        pages: &[Passage<'_>],
    ) -> Result<Self> {
        let mut vocabulary = Vocabulary::new(Analyser::new(TEXT.read(rules)?));
        let query = vocabulary.query(task, &settings.filler);
        let index = TermIndex::of_pages(settings, pages, &vocabulary);
        let ranking::Ranking {
            mut matches,
            confidence,
        } = ranking::rank(&index, &query, &settings.weights, |_| false);
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self {
            matches,
            confidence: if query.is_filler { 0.0 } else { confidence },
        })
    }

    /// The positions of the pages that score at least `share` of the best, best first.
    pub fn within(&self, share: f64) -> impl Iterator<Item = usize> {
        let floor = share * self.matches.first().map_or(0.0, |best| best.score);
        self.matches
            .iter()
            .take_while(move |found| found.score >= floor)
            .map(|found| found.skill)
    }
}

/// The positions of the pages that fit `task`, best first. There are none unless the best would lead.
pub fn fitting_pages(rules: &Rules, task: &str, pages: &[Passage<'_>]) -> Result<Vec<usize>> {
    let settings = ROUTE.read(rules)?;
    let ranked = RankedPages::with(rules, &settings, task, pages)?;
    let fits = ranked.confidence > 0.0 && ranked.confidence >= settings.min_confidence;
    Ok(ranked
        .within(settings.roles.standby_share)
        .filter(|_| fits)
        .collect())
}
