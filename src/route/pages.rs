//! The ranking, for documents that are no skills.

use super::index::Index;
use super::ranking;
use super::tables::ROUTE;
use super::vocabulary::Vocabulary;
use crate::error::Result;
use crate::policy::tables::TEXT;
use crate::prose::terms::Analyser;
use crate::rules::Rules;

/// A document that a task may call for.
pub struct Page<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub body: &'a str,
}

/// The positions of the pages that fit `task`, best first. There are none unless the best would lead.
pub fn fitting_pages(rules: &Rules, task: &str, pages: &[Page<'_>]) -> Result<Vec<usize>> {
    let settings = ROUTE.read(rules)?;
    let mut vocabulary = Vocabulary::new(Analyser::new(TEXT.read(rules)?));
    let query = vocabulary.query(task, &settings.filler);
    let index = Index::of_pages(&settings, pages, &vocabulary);
    let ranking::Ranking {
        mut matches,
        confidence,
    } = ranking::rank(&index, &query, &settings.weights, |_| false);
    if query.is_filler || confidence < settings.min_confidence {
        return Ok(Vec::new());
    }
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    let floor = settings.roles.standby_share * matches.first().map_or(0.0, |best| best.score);
    Ok(matches
        .iter()
        .take_while(|found| found.score >= floor)
        .map(|found| found.skill)
        .collect())
}
