//! The skills that a prompt rules out, as in "don't use the copywriting skill".

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::library::RoutedSkill;
use super::prompt::PromptCues;
use crate::syntax::lenient;
use crate::text::{Analyser, terms, words};

/// What is refused stands within this many content words of the cue.
const REACH: usize = 3;
/// A word that no more skills' names have is enough to tell which is meant.
const RARE: usize = 2;

/// How a prompt rules a skill out. Every cue is general English, and in lower case.
#[derive(Deserialize, JsonSchema)]
pub struct RefusalCues {
    /// Heuristic. A skill whose description has one of these is chosen only for a task that names it.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub explicit_only: Vec<String>,
    /// Heuristic. A clause that opens with one of these refuses what follows.
    #[serde(deserialize_with = "lenient::lower_case")]
    openers: Vec<String>,
    /// Heuristic. These refuse what follows wherever they stand.
    #[serde(deserialize_with = "lenient::lower_case")]
    anywhere: Vec<String>,
    /// Heuristic. These start like a refusal, and are none.
    #[serde(deserialize_with = "lenient::lower_case")]
    false_friends: Vec<String>,
    /// Heuristic. Words that may stand between a cue and what it refuses.
    #[serde(deserialize_with = "lenient::lower_case")]
    linking_words: Vec<String>,
    /// Heuristic. Words for a skill. In a long prompt, only a clause with one of these refuses anything.
    #[serde(deserialize_with = "lenient::lower_case")]
    skill_words: Vec<String>,
    /// The characters from which a prompt is long.
    long_prompt: usize,
}

/// A skill that the task rules out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Excluded {
    /// The skill.
    pub name: String,
    /// The words or the rule that exclude it.
    pub reason: String,
}

struct Refusal {
    clause: String,
    terms: Vec<String>,
    names_a_skill: bool,
}

#[derive(Default)]
pub struct Refusals {
    all: Vec<Refusal>,
    /// The prompt without them, in lower case.
    pub rest: String,
}

impl Refusals {
    pub fn find(
        prompt: &str,
        cues: &RefusalCues,
        prompt_cues: &PromptCues,
        analyser: &Analyser,
    ) -> Self {
        let text = prompt
            .to_lowercase()
            .replace('’', "'")
            .replace(" and not ", ", not ")
            .replace(" but not ", ", not ");
        let is_long = prompt.chars().count() > cues.long_prompt;
        let mut rest = String::new();
        let mut clauses = Vec::new();
        for clause in text.split_inclusive([',', '.', ';', '!', '?', '\n', '—', '(', ')']) {
            let names_a_skill = cues
                .skill_words
                .iter()
                .any(|word| words::has_phrase(clause, word));
            let refusing = (names_a_skill || !is_long)
                .then(|| cues.split(clause, prompt_cues))
                .flatten();
            rest.push_str(&clause[..refusing.map_or(clause.len(), |(start, _)| start)]);
            clauses.extend(
                refusing.map(|(start, refused)| (&clause[start..], refused, names_a_skill)),
            );
        }
        if clauses.is_empty() {
            return Self::default();
        }
        let wanted = cues.content_terms(&rest, analyser);
        let all = clauses.into_iter().map(|(clause, refused, names_a_skill)| {
            let mut terms = cues.content_terms(refused, analyser);
            terms.truncate(if names_a_skill { REACH * 3 } else { REACH });
            terms.retain(|term| names_a_skill || !wanted.contains(term));
            let clause =
                words::clipped(clause.trim_end_matches(|c: char| !c.is_alphanumeric()), 80);
            Refusal {
                clause,
                terms,
                names_a_skill,
            }
        });
        Self {
            all: all.collect(),
            rest,
        }
    }

    /// Each refused skill's position in the index, with the words that refuse it.
    pub fn skills(
        &self,
        skills: &[RoutedSkill],
        cues: &RefusalCues,
        analyser: &Analyser,
    ) -> Vec<(usize, String)> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let names: Vec<Vec<String>> = skills
            .iter()
            .map(|skill| cues.content_terms(&skill.own_name, analyser))
            .collect();
        let mut refused = Vec::new();
        for refusal in &self.all {
            let named = refusal.meant(&names).into_iter();
            refused.extend(
                named.map(|skill| (skill, format!("the task says \"{}\"", refusal.clause))),
            );
        }
        refused.sort_by_key(|(skill, _)| *skill);
        refused.dedup_by_key(|(skill, _)| *skill);
        refused
    }
}

impl Refusal {
    /// The positions of the `names` that it means.
    fn meant(&self, names: &[Vec<String>]) -> Vec<usize> {
        let rare: Vec<&String> = self
            .terms
            .iter()
            .filter(|term| names.iter().filter(|name| name.contains(term)).count() <= RARE)
            .collect();
        let whole: Vec<usize> = (0..names.len())
            .filter(|&skill| self.shared(&names[skill]) == names[skill].len().max(1))
            .collect();
        if self.names_a_skill && !whole.is_empty() {
            return whole;
        }
        let partly = (0..names.len()).filter(|&skill| {
            let name = &names[skill];
            let shared = self.shared(&names[skill]);
            let is_told_apart = shared > 1 || rare.iter().any(|term| name.contains(term));
            // "The gemini skills" are all those with that word in their names.
            let is_in_family =
                shared > 0 && shared == self.terms.len() && (self.names_a_skill || is_told_apart);
            is_in_family || (is_told_apart && shared * 2 >= name.len())
        });
        partly.chain(whole).collect()
    }

    fn shared(&self, name: &[String]) -> usize {
        name.iter().filter(|term| self.terms.contains(term)).count()
    }
}

impl RefusalCues {
    /// Where the refusal in `clause` starts, and its words after the cue.
    fn split<'c>(&self, clause: &'c str, prompt_cues: &PromptCues) -> Option<(usize, &'c str)> {
        if self
            .false_friends
            .iter()
            .any(|phrase| words::has_phrase(clause, phrase))
        {
            return None;
        }
        let opening = prompt_cues.without_lead_ins(clause);
        if let Some(cue) = self
            .openers
            .iter()
            .find(|cue| words::starts_with_phrase(opening, cue))
        {
            return Some((clause.len() - opening.len(), &opening[cue.len()..]));
        }
        let present = self
            .anywhere
            .iter()
            .filter(|cue| words::has_phrase(clause, cue));
        present
            .filter_map(|cue| {
                clause
                    .find(cue.as_str())
                    .map(|at| (at, &clause[at + cue.len()..]))
            })
            .min()
    }

    fn content_terms(&self, text: &str, analyser: &Analyser) -> Vec<String> {
        let mut found = Vec::new();
        terms::each_word(text, |word| {
            if !self
                .linking_words
                .iter()
                .chain(&self.skill_words)
                .any(|other| other == word)
            {
                found.extend(analyser.term(word).map(Cow::into_owned));
            }
        });
        found
    }
}
