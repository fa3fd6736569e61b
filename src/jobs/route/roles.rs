//! From a ranking to roles: one lead, the least support that covers the task, and a standby.

use std::cmp::Reverse;
use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::library::RoutedSkill;
use super::phases::{Fit, Phases};
use super::router::Router;
use super::tables::{OVERRIDES, Override, TASK_PHASE};
use super::{Chosen, Occasion, fit, reasons};
use crate::diagnostics::Finding;
use crate::ranking::{Match, PageField, TaskTerms};
use crate::rules::{Row, Rules};
use crate::text::words;

/// How many skills get a role, and which.
#[derive(Deserialize, JsonSchema)]
pub struct RoleSettings {
    /// The number of skills that the ranking lists.
    pub ranking: usize,
    /// The lead and its support together.
    max_active: usize,
    max_standby: usize,
    /// The share of the lead's score that support needs.
    #[schemars(range(min = 0))]
    support_share: f64,
    /// The share of the best score that a standby needs.
    #[schemars(range(min = 0))]
    pub standby_share: f64,
    /// The factor for a skill whose metadata has the given phase.
    #[schemars(range(min = 0))]
    stated_phase_boost: f64,
    /// The factor for a skill whose name or description has one of the phase's affinities.
    #[schemars(range(min = 0))]
    affinity_boost: f64,
    /// When more skills are named for a phase, none leads it for that alone.
    max_specialists: usize,
}

/// What a skill is to do for a task.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// It is followed.
    Lead,
    /// It covers what the lead does not.
    Support,
    /// It may be needed next.
    Standby,
}

pub struct RoleAssigner<'a> {
    pub router: &'a Router<'a>,
    pub phases: Phases<'a>,
    pub query: &'a TaskTerms,
    /// `None` unless it was given. One guessed from the task's words says nothing that they did not.
    pub phase: Option<&'a str>,
    pub occasion: Occasion,
    pub overrides: &'a [(&'a Row, Override)],
    /// The skills that the task rules out, each with the reason.
    pub refused: &'a [(usize, String)],
    /// The skills that are only for use by name, and that the task does not name.
    pub unnamed: Vec<usize>,
    /// The skills whose `paths` cover a file that the task names, each with that file.
    pub by_file: Vec<(usize, &'a str)>,
    /// Whether any other skill with `paths` is out of the model's reach.
    pub waits_for_files: bool,
}

impl<'a> RoleAssigner<'a> {
    /// Favours those that suit the phase, and sorts the best first.
    pub fn adjust(&self, matches: &mut [Match]) {
        for found in matches.iter_mut() {
            found.score *= match self.fit(found.skill) {
                Fit::Stated => self.settings().stated_phase_boost,
                Fit::Suggested => self.settings().affinity_boost,
                Fit::Neutral | Fit::Elsewhere => 1.0,
            };
        }
        let name = |found: &Match| &self.skill(found.skill).name;
        matches.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| name(a).cmp(name(b)))
        });
    }

    pub fn has_evidence(&self, skill: usize) -> bool {
        fit::evidence(&self.router.index, self.query, skill)
            .next()
            .is_some()
    }

    pub fn why(&self, skill: usize) -> String {
        let suited = self.phase.filter(|_| self.fit(skill).suits());
        reasons::why(&self.router.index, skill, self.query, suited)
    }

    /// Unless `confident`, no skill is chosen for its match alone.
    pub fn assign(&self, matches: &[Match], confident: bool, budget: usize) -> Vec<Chosen> {
        let settings = self.settings();
        let floor = settings.standby_share * matches.first().map_or(0.0, |best| best.score);
        let near_best = &matches[..matches.partition_point(|found| found.score >= floor)];
        let mut worthy = if confident {
            near_best.to_vec()
        } else {
            Vec::new()
        };
        worthy.retain(|found| self.has_evidence(found.skill));
        let in_phase: Vec<&Match> = worthy
            .iter()
            .filter(|found| self.fit(found.skill) != Fit::Elsewhere)
            .collect();
        let best = in_phase.first().map(|found| found.skill);

        let mut assignment = Assignment {
            most_active: settings.max_active.min(budget),
            members: Vec::new(),
        };
        for skill in self
            .specialist(matches, near_best, best)
            .into_iter()
            .chain(best)
        {
            assignment.activate(skill, self.why(skill));
        }
        self.add_required(&mut assignment);
        if self.occasion != Occasion::Overheard {
            self.add_support(&mut assignment, &in_phase);
            self.add_standby(&mut assignment, &worthy, budget);
        }
        let chosen = |(skill, role, why)| {
            let RoutedSkill { name, path, .. } = self.skill(skill);
            Chosen {
                name: name.clone(),
                path: path.clone(),
                role,
                why,
            }
        };
        assignment.members.into_iter().map(chosen).collect()
    }

    /// A skill for the phase as such, like one that writes requirements, shares few words with any
    /// task. It leads in place of a `best` match that is not for the phase.
    fn specialist(
        &self,
        matches: &[Match],
        near_best: &[Match],
        best: Option<usize>,
    ) -> Option<usize> {
        let phase = self.phase?;
        let leads = self
            .phases
            .settings
            .get(phase)
            .is_some_and(|phase| phase.specialist_leads);
        let wanted = best.map_or(!self.occasion.is_prompt(), |best| {
            leads && self.occasion != Occasion::Blocker && !self.fit(best).suits()
        });
        if !wanted {
            return None;
        }
        let affinity = |skill: usize| self.phases.affinity(self.skill(skill), phase);
        let skills = || (0..self.router.skills.len()).filter(|&skill| !self.is_excluded(skill));
        let is_relevant =
            |skill| affinity(skill) > 0 || near_best.iter().any(|found| found.skill == skill);
        let mut specialists: Vec<usize> = skills()
            .filter(|&skill| self.fit(skill) == Fit::Stated && is_relevant(skill))
            .collect();
        if specialists.is_empty() {
            specialists.extend(
                skills().filter(|&skill| self.phases.is_named_for(self.skill(skill), phase)),
            );
            // Where many are named for it, each is for some subject of its own.
            if specialists.len() > self.settings().max_specialists {
                return None;
            }
        }
        let rank = |skill| {
            matches
                .iter()
                .position(|found| found.skill == skill)
                .unwrap_or(usize::MAX)
        };
        specialists
            .into_iter()
            .min_by_key(|&skill| (rank(skill), Reverse(affinity(skill))))
    }

    /// The skills that a rule pins, that a named file calls for, and that the chosen say they need.
    fn add_required(&self, assignment: &mut Assignment) {
        for (row, rule) in self.overrides {
            for skill in rule.pin.iter().filter_map(|name| self.allowed(name)) {
                assignment.activate(skill, format!("the rule `{}` pins it", row.id()));
            }
        }
        for (skill, file) in self
            .by_file
            .iter()
            .filter(|(skill, _)| !self.is_excluded(*skill))
        {
            assignment.activate(*skill, format!("its `paths` cover {file}"));
        }
        for needer in assignment
            .skills()
            .map(|skill| self.skill(skill))
            .collect::<Vec<_>>()
        {
            for skill in needer.needs.iter().filter_map(|name| self.allowed(name)) {
                assignment.activate(skill, format!("{} needs it", needer.name));
            }
        }
    }

    /// Of two skills that cover the same words, the ranking has already put the narrower first.
    fn add_support(&self, assignment: &mut Assignment, in_phase: &[&Match]) {
        let Some(best) = in_phase.first() else { return };
        let floor = self.settings().support_share * best.score;
        let covers = |skill: usize| {
            let shared =
                move |field| reasons::shared_words(&self.router.index, skill, self.query, field);
            [PageField::Name, PageField::Description]
                .into_iter()
                .flat_map(shared)
        };
        for found in in_phase.iter().take_while(|found| found.score >= floor) {
            let covered: HashSet<&str> = assignment.skills().flat_map(covers).collect();
            if covers(found.skill).any(|word| !covered.contains(word)) {
                assignment.activate(found.skill, self.why(found.skill));
            }
        }
    }

    /// Those that suit the next phase come first.
    fn add_standby(&self, assignment: &mut Assignment, worthy: &[Match], budget: usize) {
        let later = self
            .phase
            .and_then(|phase| TASK_PHASE.values_after(self.router.repo.rules(), phase));
        let next_phase = later.and_then(<[String]>::first).map(String::as_str);
        let next_fit = |skill| self.phases.fit(self.skill(skill), next_phase);
        let mut waiting: Vec<usize> = worthy.iter().map(|found| found.skill).collect();
        waiting.retain(|&skill| {
            !assignment.has(skill)
                && (self.fit(skill) != Fit::Elsewhere || next_fit(skill) == Fit::Stated)
        });
        waiting.sort_by_cached_key(|&skill| !next_fit(skill).suits());
        waiting.truncate(
            self.settings()
                .max_standby
                .min(budget.saturating_sub(assignment.members.len())),
        );
        assignment.members.extend(
            waiting
                .into_iter()
                .map(|skill| (skill, Role::Standby, self.why(skill))),
        );
    }

    fn settings(&self) -> &RoleSettings {
        &self.router.settings.roles
    }

    fn skill(&self, index: usize) -> &'a RoutedSkill {
        &self.router.skills[index]
    }

    fn fit(&self, skill: usize) -> Fit {
        self.phases.fit(self.skill(skill), self.phase)
    }

    fn allowed(&self, name: &str) -> Option<usize> {
        let position = self
            .router
            .skills
            .iter()
            .position(|skill| skill.name == name || skill.own_name == name);
        position.filter(|&skill| !self.is_excluded(skill))
    }

    pub fn is_excluded(&self, position: usize) -> bool {
        let RoutedSkill {
            name,
            own_name,
            paths,
            ..
        } = self.skill(position);
        let is_waiting = self.waits_for_files
            && !paths.is_empty()
            && self.by_file.iter().all(|(skill, _)| *skill != position);
        is_waiting
            || self.unnamed.contains(&position)
            || self.refused.iter().any(|(skill, _)| *skill == position)
            || self
                .overrides
                .iter()
                .any(|(_, rule)| rule.exclude.contains(name) || rule.exclude.contains(own_name))
    }
}

struct Assignment {
    most_active: usize,
    members: Vec<(usize, Role, String)>,
}

impl Assignment {
    fn skills(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|(skill, ..)| *skill)
    }

    fn has(&self, skill: usize) -> bool {
        self.skills().any(|member| member == skill)
    }

    /// The first leads, and the rest support while there is room.
    fn activate(&mut self, skill: usize, why: String) {
        if self.members.len() < self.most_active && !self.has(skill) {
            self.members.push((
                skill,
                if self.members.is_empty() {
                    Role::Lead
                } else {
                    Role::Support
                },
                why,
            ));
        }
    }
}

/// A team's rule may name a skill that is not installed here, so only a near miss is noted.
pub fn misspelt_names(rules: &Rules, skills: &[RoutedSkill]) -> Vec<Finding> {
    let names = || skills.iter().map(|skill| skill.name.as_str());
    let mut notes = Vec::new();
    for row in rules.team_rows(OVERRIDES.name) {
        let Override { pin, exclude } = Override::deserialize(row.answer()).unwrap_or_default();
        for name in pin
            .iter()
            .chain(&exclude)
            .filter(|name| names().all(|installed| installed != *name))
        {
            let Some(near) = words::within(2, name, names()) else {
                continue;
            };
            notes.push(rules.unknown_in(
                row,
                format!("there is no skill `{name}`"),
                words::did_you_mean(near),
            ));
        }
    }
    notes
}
