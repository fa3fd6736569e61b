//! How well a skill suits a phase of the work, apart from what the work is about.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::library::RoutedSkill;
use crate::diagnostics::{Code, Finding};
use crate::ranking::{Cues, PageField};
use crate::syntax::lenient;
use crate::text::words;

/// An entry of `[settings.route.phases]`.
#[derive(Deserialize, JsonSchema)]
pub struct Phase {
    pub objective: String,
    #[serde(deserialize_with = "lenient::lower_case")]
    affinities: Vec<String>,
    /// Whether a skill for the phase as such leads before one for the task's subject.
    #[serde(default)]
    pub specialist_leads: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Its metadata states the phase.
    Stated,
    /// Its name or description has one of the phase's affinities.
    Suggested,
    Neutral,
    /// Its metadata states only other phases.
    Elsewhere,
}

impl Fit {
    pub fn suits(self) -> bool {
        matches!(self, Self::Stated | Self::Suggested)
    }
}

pub struct Phases<'a> {
    pub order: &'a [String],
    pub settings: &'a IndexMap<String, Phase>,
    pub cues: &'a Cues,
}

impl Phases<'_> {
    pub fn fit(&self, skill: &RoutedSkill, phase: Option<&str>) -> Fit {
        let Some(phase) = phase else {
            return Fit::Neutral;
        };
        let states = |phase: &str| {
            skill
                .phases
                .iter()
                .any(|stated| lenient::same_name(stated, phase))
        };
        if states(phase) {
            Fit::Stated
        // Other tools use the same key for phases of their own, which say nothing of ours.
        } else if self.order.iter().any(|other| states(other)) {
            Fit::Elsewhere
        } else if self.affinity(skill, phase) > 0 {
            Fit::Suggested
        } else {
            Fit::Neutral
        }
    }

    /// How many of the phase's affinities its name and description have, disclaimers aside.
    pub fn affinity(&self, skill: &RoutedSkill, phase: &str) -> usize {
        let pieces = self.cues.description(&skill.description);
        let described = pieces
            .filter(|(field, _)| *field == PageField::Description)
            .map(|(_, text)| text);
        let described: Vec<&str> = described.chain([skill.own_name.as_str()]).collect();
        let found = |word: &&String| described.iter().any(|text| words::has_phrase(text, word));
        self.affinities(phase).filter(found).count()
    }

    /// Whether it is named for the phase, and its description bears that out.
    pub fn is_named_for(&self, skill: &RoutedSkill, phase: &str) -> bool {
        self.affinities(phase)
            .any(|word| words::has_phrase(&skill.own_name, word))
            && self.fit(skill, Some(phase)) == Fit::Suggested
            && self.affinity(skill, phase) > 1
    }

    fn affinities(&self, phase: &str) -> impl Iterator<Item = &String> {
        self.settings
            .get(phase)
            .into_iter()
            .flat_map(|phase| &phase.affinities)
    }
}

/// Other tools use the same key for phases of their own, so only a near miss of ours is noted.
pub fn slips(skill: &RoutedSkill, known: &[String]) -> impl Iterator<Item = Finding> {
    let is_known = |stated: &String| known.iter().any(|phase| lenient::same_name(phase, stated));
    skill
        .phases
        .iter()
        .filter(move |stated| !is_known(stated))
        .filter_map(|stated| {
            let meant = words::within(2, stated, known.iter().map(String::as_str))?;
            let message = format!("`{stated}` under `metadata` is not a phase");
            Some(
                Finding::warning(Code::Schema, &skill.path, message)
                    .help(words::did_you_mean(meant)),
            )
        })
}
