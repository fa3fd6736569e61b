//! From a ranking to roles: one lead, the least support that covers the task, and a standby.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::fields::Field;
use super::library::Skill;
use super::ranking::Match;
use super::vocabulary::Query;
use super::{Chosen, PHASE, Router};
use crate::base::{lenient, words};
use crate::rules::Row;

/// How many of a task's words a reason quotes for each field.
const MOST_QUOTED: usize = 5;

/// `[settings.route.roles]`.
#[derive(Deserialize)]
pub struct Settings {
    pub ranking: usize,
    max_active: usize,
    max_standby: usize,
    support_share: f64,
    standby_share: f64,
    stated_phase_boost: f64,
    affinity_boost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Lead,
    Support,
    Standby,
}

/// A row of `[collect.route_overrides]`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Override {
    pin: Vec<String>,
    exclude: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    /// Its metadata states the phase.
    Stated,
    /// Its name or description has one of the phase's affinities.
    Suggested,
    Neutral,
    /// Its metadata states only other phases.
    Elsewhere,
}

pub struct Casting<'a> {
    router: &'a Router<'a>,
    phase: Option<&'a str>,
    overrides: &'a [(&'a Row, Override)],
}

impl<'a> Casting<'a> {
    pub fn new(
        router: &'a Router<'a>,
        phase: Option<&'a str>,
        overrides: &'a [(&'a Row, Override)],
    ) -> Self {
        Self { router, phase, overrides }
    }

    fn skill(&self, index: usize) -> &'a Skill {
        &self.router.index.skills[index]
    }

    fn allowed(&self, name: &str) -> Option<usize> {
        self.router
            .index
            .skills
            .iter()
            .position(|skill| skill.name == name)
            .filter(|&index| !self.is_excluded(index))
    }

    fn is_excluded(&self, index: usize) -> bool {
        self.overrides.iter().any(|(_, rule)| rule.exclude.contains(&self.skill(index).name))
    }

    fn fit(&self, index: usize, phase: Option<&str>) -> Fit {
        let (skill, Some(phase)) = (self.skill(index), phase) else { return Fit::Neutral };
        let known = self.router.project.rules().listed(PHASE);
        // Other tools use the same key for phases of their own.
        let mut stated = skill
            .phases
            .iter()
            .filter(|own| known.iter().any(|known| lenient::same_name(known, own)))
            .peekable();
        if stated.peek().is_some() {
            return if stated.any(|own| lenient::same_name(own, phase)) {
                Fit::Stated
            } else {
                Fit::Elsewhere
            };
        }
        let mut affinities =
            self.router.settings.phases.get(phase).into_iter().flat_map(|phase| &phase.affinities);
        let pieces = self.router.settings.cues.description(&skill.description);
        let own = pieces.filter(|(field, _)| *field == Field::Description).map(|(_, text)| text);
        let own: Vec<&str> = own.chain([skill.name.as_str()]).collect();
        if affinities.any(|word| own.iter().any(|text| words::has_phrase(text, word))) {
            Fit::Suggested
        } else {
            Fit::Neutral
        }
    }

    /// Drops the excluded, favours those that suit the phase, and sorts the best first.
    pub fn adjust(&self, matches: &mut Vec<Match>) {
        let settings = &self.router.settings.roles;
        matches.retain(|found| !self.is_excluded(found.skill));
        for found in matches.iter_mut() {
            found.score *= match self.fit(found.skill, self.phase) {
                Fit::Stated => settings.stated_phase_boost,
                Fit::Suggested => settings.affinity_boost,
                Fit::Neutral | Fit::Elsewhere => 1.0,
            };
        }
        matches.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| self.skill(a.skill).name.cmp(&self.skill(b.skill).name))
        });
    }

    /// The task's words that the skill has in `field`, the rarest first.
    fn shared_words<'q>(&self, skill: usize, query: &'q Query, field: Field) -> Vec<&'q str> {
        let mut shared: Vec<(usize, &str)> = (query.features.iter())
            .filter_map(|(&feature, asked)| {
                let postings = &self.router.index.postings[feature];
                let (_, counts) =
                    postings[postings.binary_search_by_key(&skill, |(holder, _)| *holder).ok()?];
                (counts[field as usize] > 0).then_some((postings.len(), asked.word.as_deref()?))
            })
            .collect();
        shared.sort_by_key(|(holders, _)| *holders);
        shared.into_iter().map(|(_, word)| word).collect()
    }

    pub fn why(&self, found: &Match, query: &Query) -> String {
        let mut said = HashSet::new();
        let fields = [
            (Field::Name, "name"),
            (Field::Description, "description"),
            (Field::WhenToUse, "when-to-use section"),
            (Field::Body, "body"),
        ];
        let parts = fields.into_iter().filter_map(|(field, place)| {
            let new: Vec<&str> = self
                .shared_words(found.skill, query, field)
                .into_iter()
                .filter(|word| said.insert(*word))
                .take(MOST_QUOTED)
                .collect();
            (!new.is_empty()).then(|| format!("its {place} has {}", words::quoted(new)))
        });
        let suits = matches!(self.fit(found.skill, self.phase), Fit::Stated | Fit::Suggested)
            .then(|| format!("it suits {}", self.phase.unwrap_or_default()));
        parts.take(2).chain(suits).collect::<Vec<_>>().join("; ")
    }

    /// Unless `confident`, only pinned skills are chosen.
    pub fn assign(
        &self,
        matches: &[Match],
        query: &Query,
        confident: bool,
        budget: usize,
    ) -> Vec<Chosen> {
        let settings = &self.router.settings.roles;
        let matches = if confident { matches } else { &[] };
        let best = matches.first().map_or(0.0, |found| found.score);
        let worthy =
            || matches.iter().take_while(|found| found.score >= settings.standby_share * best);
        let in_phase =
            || matches.iter().filter(|found| self.fit(found.skill, self.phase) != Fit::Elsewhere);
        let mut cast = Cast { most_active: settings.max_active.min(budget), members: Vec::new() };

        let lead = in_phase().next().filter(|found| found.score >= settings.standby_share * best);
        lead.iter().for_each(|found| cast.activate(found.skill, self.why(found, query)));
        for (row, rule) in self.overrides {
            rule.pin
                .iter()
                .filter_map(|name| self.allowed(name))
                .for_each(|skill| cast.activate(skill, format!("the rule `{}` pins it", row.id())));
        }
        for needer in cast.members.iter().map(|(skill, ..)| self.skill(*skill)).collect::<Vec<_>>()
        {
            needer
                .needs
                .iter()
                .filter_map(|name| self.allowed(name))
                .for_each(|skill| cast.activate(skill, format!("{} needs it", needer.name)));
        }
        // Of two skills that cover the same words, the ranking has already put the narrower first.
        let covers = |skill: usize| {
            [Field::Name, Field::Description]
                .into_iter()
                .flat_map(move |field| self.shared_words(skill, query, field))
        };
        for found in in_phase().take_while(|found| {
            lead.is_some_and(|lead| found.score >= settings.support_share * lead.score)
        }) {
            let covered: HashSet<&str> =
                cast.members.iter().flat_map(|(skill, ..)| covers(*skill)).collect();
            if covers(found.skill).any(|word| !covered.contains(word)) {
                cast.activate(found.skill, self.why(found, query));
            }
        }

        let phases = self.router.project.rules().listed(PHASE);
        let next = phases
            .iter()
            .skip_while(|phase| Some(phase.as_str()) != self.phase)
            .nth(1)
            .map(String::as_str);
        let mut waiting: Vec<&Match> = worthy().filter(|found| !cast.has(found.skill)).collect();
        waiting.sort_by_key(|found| {
            !matches!(self.fit(found.skill, next), Fit::Stated | Fit::Suggested)
        });
        waiting.retain(|found| {
            self.fit(found.skill, self.phase) != Fit::Elsewhere
                || self.fit(found.skill, next) == Fit::Stated
        });
        let room = settings.max_standby.min(budget.saturating_sub(cast.members.len()));
        cast.members.extend(
            waiting
                .into_iter()
                .take(room)
                .map(|found| (found.skill, Role::Standby, self.why(found, query))),
        );
        cast.members
            .into_iter()
            .map(|(skill, role, why)| Chosen {
                name: self.skill(skill).name.clone(),
                path: self.skill(skill).path.clone(),
                role,
                why,
            })
            .collect()
    }
}

struct Cast {
    most_active: usize,
    members: Vec<(usize, Role, String)>,
}

impl Cast {
    fn has(&self, skill: usize) -> bool {
        self.members.iter().any(|(member, ..)| *member == skill)
    }

    /// The first leads, and the rest support while there is room.
    fn activate(&mut self, skill: usize, why: String) {
        if self.members.len() < self.most_active && !self.has(skill) {
            self.members.push((
                skill,
                if self.members.is_empty() { Role::Lead } else { Role::Support },
                why,
            ));
        }
    }
}
