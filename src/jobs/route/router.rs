//! A library, counted once for all the tasks that will be put to it.

use std::collections::HashMap;

use super::library::{RoutedSkill, SkillLibrary};
use super::phases::Phases;
use super::prompt::Prompt;
use super::refusals::{Excluded, Refusals};
use super::roles::{Role, RoleAssigner};
use super::tables::{
    LIKELY_MODE, LIKELY_PHASE, LIMITS, LimitFacts, ModeFacts, OFFER, OVERRIDES, OfferFacts,
    Offered, PhaseFacts, ROUTE, RouteFacts, TASK_PHASE,
};
use super::typos::Dictionary;
use super::{
    Chosen, Occasion, Ranked, Request, Route, RouteSettings, fit, phases, roles, rounded, typos,
};
use crate::diagnostics::{Finding, Result};
use crate::project::TEXT;
use crate::ranking::{Match, Ranking, TaskTerms, TermIndex, Vocabulary, scores};
use crate::repo::Repo;
use crate::rules::Decision;
use crate::text::{Analyser, words};

pub struct Router<'p> {
    pub(super) repo: &'p Repo<'p>,
    pub(super) settings: RouteSettings,
    pub(super) skills: Vec<RoutedSkill>,
    pub(super) index: TermIndex,
    vocabulary: Vocabulary,
    tasks: Vec<ParsedTask>,
    /// The skills whose descriptions say that they are only for use by name.
    explicit_only: Vec<usize>,
    /// Whether the client holds a skill with `paths` back until a file calls for it.
    waits_for_files: bool,
    pub notes: Vec<Finding>,
}

struct ParsedTask {
    prompt: Prompt,
    refusals: Refusals,
    whole: TaskTerms,
    /// Without the clauses that refuse something, for when they turn out to name a skill.
    rest: TaskTerms,
}

impl ParsedTask {
    fn new(prompt: Prompt, settings: &RouteSettings, vocabulary: &mut Vocabulary) -> Self {
        let refusals = Refusals::find(
            &prompt.words,
            &settings.refusals,
            &settings.prompt,
            &vocabulary.analyser,
        );
        Self {
            whole: vocabulary.query(&prompt.words, &settings.ranking.filler),
            rest: vocabulary.query(&refusals.rest, &settings.ranking.filler),
            refusals,
            prompt,
        }
    }
}

impl<'p> Router<'p> {
    /// Counts only the terms of `tasks`, so one task costs one pass over the skills and no index.
    pub fn new(repo: &'p Repo<'p>, request: &Request, tasks: &[&str]) -> Result<Self> {
        let rules = repo.rules();
        request.phase_and_mode(rules)?;
        let settings = ROUTE.read(rules)?;
        let mut notes = Vec::new();
        let library = SkillLibrary::find(repo, request, &mut notes)?;
        let mut vocabulary = Vocabulary::new(Analyser::new(TEXT.read(rules)?));
        let prompts = tasks
            .iter()
            .map(|task| Prompt::read(task, &settings.prompt));
        let tasks = prompts
            .map(|prompt| ParsedTask::new(prompt, &settings, &mut vocabulary))
            .collect();
        let (skills, index) = library.index(&settings.ranking, &vocabulary, &mut notes);
        notes.extend(
            skills
                .iter()
                .flat_map(|skill| phases::slips(skill, TASK_PHASE.values(rules))),
        );
        notes.extend(roles::misspelt_names(rules, &skills));

        let waits_for_files = !library.view.client.knows_all_keys;
        let is_explicit = |position: &usize| {
            words::has_any(
                &skills[*position].description,
                &settings.refusals.explicit_only,
            )
        };
        let mut router = Self {
            explicit_only: (0..skills.len()).filter(is_explicit).collect(),
            repo,
            settings,
            skills,
            index,
            vocabulary,
            tasks,
            waits_for_files,
            notes,
        };
        if router.repair_typos() {
            (_, router.index) = library.index(
                &router.settings.ranking,
                &router.vocabulary,
                &mut Vec::new(),
            );
        }
        Ok(router)
    }

    /// Returns whether any task changed. A brief has enough other words, so it is left alone.
    fn repair_typos(&mut self) -> bool {
        let longest = self.settings.prompt.short_prompt;
        let short = self
            .tasks
            .iter()
            .filter(|task| task.prompt.words.len() < longest);
        let unknown = short.flat_map(|task| typos::unknown_words(&task.whole, &self.index));
        let unknown: Vec<&str> = unknown
            .filter(|word| fit::commonness(&self.vocabulary.analyser, word).is_none())
            .collect();
        if unknown.is_empty() {
            return false;
        }
        let dictionary = Dictionary::new(&self.skills, &unknown);
        let repairs = unknown
            .iter()
            .filter_map(|typo| Some(((*typo).to_owned(), dictionary.nearest(typo)?.to_owned())));
        let repairs: HashMap<String, String> = repairs.collect();
        if repairs.is_empty() {
            return false;
        }
        for ParsedTask { mut prompt, .. } in std::mem::take(&mut self.tasks) {
            if prompt.words.len() < longest {
                prompt.words = typos::repaired(&prompt.words, &repairs);
            }
            self.tasks.push(ParsedTask::new(
                prompt,
                &self.settings,
                &mut self.vocabulary,
            ));
        }
        true
    }

    /// The task at `position`, as it was ranked.
    pub(super) fn query(&self, position: usize) -> &TaskTerms {
        &self.tasks[position].whole
    }

    /// Routes the task at `position` among those that it was made for.
    pub fn route(&self, position: usize, request: &Request) -> Result<Route> {
        let rules = self.repo.rules();
        let settings = &self.settings;
        let ParsedTask {
            prompt,
            refusals,
            whole,
            rest,
        } = &self.tasks[position];
        let task = prompt.typed.as_str();
        let mut decisions = Vec::new();
        let (phase, mode) = self.phase_and_mode(task, request, &mut decisions)?;
        let limits = LIMITS.ask(
            rules,
            &LimitFacts {
                mode: &mode,
                task: Some(task),
                task_phase: Some(&phase),
            },
        )?;
        let overridden = OVERRIDES.ask(
            rules,
            &RouteFacts {
                task,
                task_phase: &phase,
                mode: &mode,
            },
        )?;
        let budget = limits.choice()?.max_skills;
        let overrides = overridden.collected()?;

        let refused = refusals.skills(&self.skills, &settings.refusals, &self.vocabulary.analyser);
        let query = if refused.is_empty() { whole } else { rest };
        let assigner = RoleAssigner {
            router: self,
            phases: Phases {
                order: TASK_PHASE.values(rules),
                settings: &settings.phases,
                cues: &settings.ranking.cues,
            },
            query,
            phase: request.phase.is_some().then_some(phase.as_str()),
            occasion: request.occasion,
            overrides: &overrides,
            refused: &refused,
            unnamed: self.unnamed(&prompt.words),
            by_file: self.covering(&prompt.files)?,
            waits_for_files: self.waits_for_files,
        };
        let Ranking {
            mut matches,
            confidence,
        } = scores::rank(
            &self.index,
            query,
            &settings.ranking.weights,
            |skill| assigner.is_excluded(skill),
            |skill| assigner.has_evidence(skill),
        );
        assigner.adjust(&mut matches);

        let best = matches
            .iter()
            .find(|found| assigner.has_evidence(found.skill));
        let analyser = &self.vocabulary.analyser;
        let fit = best.map_or(0.0, |best| {
            confidence
                * settings
                    .fit
                    .factor(&self.index, query, analyser, best, &matches)
        });
        let facts = OfferFacts {
            fit: rounded_down(fit),
            is_unasked: request.occasion == Occasion::Overheard,
            is_command: prompt.is_command,
            is_filler: query.is_filler,
            chore_cues: if request.occasion.is_prompt() {
                prompt.chore_cues
            } else {
                0
            },
            margin: rounded_down(confidence / settings.ranking.min_confidence.max(f64::EPSILON)),
        };
        let offered = OFFER.ask(rules, &facts)?;
        let offer = offered.choice()?;
        let chosen = match offer.skills {
            Offered::None => Vec::new(),
            kind => assigner.assign(&matches, kind == Offered::Matching, budget),
        };
        if request.explain {
            decisions.extend([
                limits.decision()?,
                overridden.decision()?,
                offered.decision()?,
            ]);
        }
        let excluded = refused.iter().map(|(skill, reason)| Excluded {
            name: self.skills[*skill].name.clone(),
            reason: reason.clone(),
        });
        let lead = in_role(&chosen, Role::Lead).next();
        Ok(Route {
            lead,
            support: in_role(&chosen, Role::Support).collect(),
            standby: in_role(&chosen, Role::Standby).collect(),
            ranking: self.ranked(&matches, &assigner),
            excluded: excluded.collect(),
            silence: offer.reason.filter(|_| chosen.is_empty()),
            confidence: rounded(confidence),
            fit: rounded(fit),
            explain: request.explain.then_some(decisions),
            notes: Vec::new(),
            chosen,
            mode,
            phase: phase.clone(),
            budget,
        })
    }

    /// Those that were given, or else the likely ones.
    fn phase_and_mode(
        &self,
        task: &str,
        request: &Request,
        decisions: &mut Vec<Decision>,
    ) -> Result<(String, String)> {
        let rules = self.repo.rules();
        let (phase, mode) = request.phase_and_mode(rules)?;
        let phase = match phase {
            Some(given) => given,
            None => {
                let reply = LIKELY_PHASE.ask(
                    rules,
                    &PhaseFacts {
                        task,
                        mode: mode.as_deref(),
                    },
                )?;
                decisions.extend(request.explain.then(|| reply.decision()).transpose()?);
                reply.choice()?
            }
        };
        if let Some(given) = mode {
            return Ok((phase, given));
        }
        let reply = LIKELY_MODE.ask(
            rules,
            &ModeFacts {
                task,
                task_phase: &phase,
            },
        )?;
        decisions.extend(request.explain.then(|| reply.decision()).transpose()?);
        Ok((phase, reply.choice()?))
    }

    /// The skills whose descriptions keep them for use by name, less those that `task` names.
    fn unnamed(&self, task: &str) -> Vec<usize> {
        let task = words::folded(&task.replace('-', " "));
        let is_named = |skill: &RoutedSkill| {
            words::has_phrase(&task, &words::folded(&skill.own_name.replace('-', " ")))
        };
        let explicit = self.explicit_only.iter().copied();
        explicit
            .filter(|&position| !is_named(&self.skills[position]))
            .collect()
    }

    /// Each skill whose `paths` cover one of `files`, with that file.
    fn covering<'f>(&self, files: &'f [String]) -> Result<Vec<(usize, &'f str)>> {
        let root = self.repo.root();
        let mut covered = Vec::new();
        for (position, skill) in self.skills.iter().enumerate() {
            if !skill.paths.is_empty() && !files.is_empty() {
                let globs = self.repo.skill_globs(&skill.paths)?;
                let is_covered = |file: &&String| {
                    root.argument(file)
                        .is_ok_and(|path| globs.matching(&path).is_some())
                };
                covered.extend(
                    files
                        .iter()
                        .find(is_covered)
                        .map(|file| (position, file.as_str())),
                );
            }
        }
        Ok(covered)
    }

    fn ranked(&self, matches: &[Match], assigner: &RoleAssigner<'_>) -> Vec<Ranked> {
        let best = matches
            .iter()
            .take(self.settings.roles.ranking)
            .map(|found| {
                let skill = &self.skills[found.skill];
                Ranked {
                    name: skill.name.clone(),
                    score: rounded(found.score),
                    path: skill.path.clone(),
                    why: assigner.why(found.skill),
                }
            });
        best.collect()
    }
}

fn in_role(chosen: &[Chosen], role: Role) -> impl Iterator<Item = String> {
    chosen
        .iter()
        .filter(move |skill| skill.role == role)
        .map(|skill| skill.name.clone())
}

/// To two places, so that a trace is readable and a threshold is never reached by rounding.
fn rounded_down(number: f64) -> f64 {
    (number * 100.0).floor() / 100.0
}
