//! Skills whose descriptions a router cannot tell apart.
//!
//! Two sets that are nearly the same must share one of their few rarest members. So only those
//! are indexed, and the work grows with the number of skills and not with the number of pairs.

use std::collections::{BTreeSet, HashMap};

use super::skill::Summary;
use crate::base::findings::Finding;
use crate::base::terms::Analyser;
use crate::base::walk;

/// Bounds the work on a folder of generated skills, in which no term is rare.
const MOST_CANDIDATES: usize = 32;

struct Terms {
    described: BTreeSet<String>,
    named: Vec<String>,
}

/// Each skill that repeats an earlier one, at a Jaccard similarity of `threshold` or more.
pub fn find<'s, 'c>(
    skills: &[&'s Summary<'c>],
    analyser: &Analyser,
    threshold: f64,
) -> Vec<(&'s Summary<'c>, Finding)> {
    let terms = walk::map_all(skills, |skill| Terms {
        described: analyser.terms(&skill.listing).into_iter().collect(),
        named: analyser.terms(&skill.name),
    });
    let mut frequency: HashMap<&str, usize> = HashMap::new();
    terms
        .iter()
        .flat_map(|terms| &terms.described)
        .for_each(|term| *frequency.entry(term).or_default() += 1);

    let (mut index, mut findings): (HashMap<&str, Vec<usize>>, _) = (HashMap::new(), Vec::new());
    for (position, (&skill, own)) in skills.iter().zip(&terms).enumerate() {
        let mut rarest: Vec<&str> = own.described.iter().map(String::as_str).collect();
        rarest.sort_by_key(|term| frequency[term]);
        rarest
            .truncate(rarest.len() + 1 - (threshold * rarest.len() as f64 - 1e-9).ceil() as usize);
        let candidates: BTreeSet<usize> = rarest
            .iter()
            .filter_map(|term| index.get(term))
            .flat_map(|holders| holders.iter().rev().take(MOST_CANDIDATES))
            .copied()
            .collect();
        match candidates.into_iter().find(|&other| {
            skills[other].name != skill.name && own.resembles(&terms[other], threshold)
        }) {
            Some(other) => {
                let message = format!(
                    "`{}` is described in nearly the same words as `{}` ({})",
                    skill.name, skills[other].name, skills[other].path
                );
                findings.push((
                    skill,
                    Finding::warning("description-overlap", skill.path, message)
                        .help("say in each description when to use it and not the other"),
                ));
            }
            None => {
                rarest.into_iter().for_each(|term| index.entry(term).or_default().push(position))
            }
        }
    }
    findings
}

impl Terms {
    fn resembles(&self, other: &Self, threshold: f64) -> bool {
        let shared = self.described.intersection(&other.described).count();
        let all = self.described.len() + other.described.len() - shared;
        shared as f64 >= threshold * all as f64
            && !(self.stands_out_from(other) && other.stands_out_from(self))
    }

    /// "Automate Jira" and "Automate Slack" differ in one word, but it is the one that is asked for.
    fn stands_out_from(&self, other: &Self) -> bool {
        self.named
            .iter()
            .any(|term| self.described.contains(term) && !other.described.contains(term))
    }
}
