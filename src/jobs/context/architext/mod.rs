//! The layout of Architext: a roadmap, a map and lessons in JSON, and a folder for each task.
//!
//! The code here gathers facts about the project and expands paths. What each intent reads, needs
//! and risks is in the rules.

mod bundle;
mod documents;
mod expand;
pub mod facts;
pub mod layout;
mod map;
mod reads;
mod refs;
mod roadmap;
mod seeds;
mod situation;
mod wording;

use std::collections::BTreeSet;

use self::layout::DocumentLayout;
use self::situation::Situation;
use super::card::{Card, Request};
use super::pack::{Explanation, Gap, Pack, Target, Tier};
use super::tables::{FEATURES, GAPS, GapRule, NEXT, NextFacts, READS, RISKS, RiskFacts};
use super::{intent, pack};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Root, paths};
use crate::project::Bundle;
use crate::repo::Repo;
use crate::rules::{Row, Rules};
use crate::text::words;

/// The tables whose answers hold `{placeholders}`, each with its placeholders other than document names.
pub(crate) const PLACEHOLDERS: [(&str, &[&str]); 3] = [
    (READS.name, &expand::PLACEHOLDERS),
    (GAPS.name, &wording::PLACEHOLDERS),
    (NEXT.name, &wording::PLACEHOLDERS),
];

/// The pack for the project at `top`. `looked_for` names the layouts, for when there is none.
pub fn run(repo: &Repo<'_>, top: &Root, request: &Request, looked_for: &str) -> Result<Pack> {
    let rules = repo.rules();
    let mut gaps = Vec::new();
    let layout = DocumentLayout::find(rules, top, request.features.as_deref(), &mut gaps)?;
    let known = intent::known(rules)?;
    let card = Card::assemble(repo, &known, request)?;
    let mut situation = Situation::gather(&layout, &card, &known, looked_for);
    let asked = situation.request_facts();
    let list = reads::list(rules, &situation, &asked, &request.already_read, &mut gaps)?;
    gaps.extend(situation.problems(&list));

    let found = situation.gap_facts(&asked, &list);
    let unmet = GAPS.ask(rules, &found)?;
    gaps.extend(
        unmet
            .collected()?
            .into_iter()
            .map(|(row, rule)| gap(&situation, row, rule)),
    );
    gaps.sort_by_key(|gap| !gap.blocking);

    let assessed = RiskFacts {
        found: &found,
        blocked: gaps.iter().any(|gap| gap.blocking),
    };
    let risks = RISKS.ask(rules, &assessed)?;
    // Several rows may raise one flag.
    let raised: BTreeSet<&str> = risks.rows()?.into_iter().map(Row::label).collect();
    let risk_flags: Vec<String> = raised.into_iter().map(str::to_owned).collect();
    let next = NEXT.ask(
        rules,
        &NextFacts {
            assessed: &assessed,
            risks: &risk_flags,
        },
    )?;

    let first_gap = gaps.first().map_or("", |gap| &gap.message);

    let relevant_facts = facts::extract(repo, &situation, &list)?;
    let bundle = request
        .bundle
        .then(|| bundle::build(rules, &situation, &list, &relevant_facts, request.budget))
        .transpose()?;
    let decisions = request.explain.then(|| {
        [unmet.decision(), risks.decision(), next.decision()]
            .into_iter()
            .collect::<Result<Vec<_>>>()
    });
    Ok(Pack {
        context_pack_version: pack::VERSION,
        for_intent: card.intent.clone(),
        doc_dir: paths::shown(&paths::between(
            repo.root().dir(),
            top.path(&layout.doc_dir),
        ))
        .to_owned(),
        layout: None,
        progress: None,
        features: Vec::new(),
        target: Target {
            task_id: situation.task_id().map(str::to_owned),
            task_dir: situation.task_dir.clone(),
            files: card.files.clone(),
            refs: card.refs.clone(),
            task_source: None,
            stage: None,
            step: None,
        },
        must_read: list.paths(Tier::Must),
        optional_read: list.paths(Tier::Optional),
        already_read: list.paths(Tier::AlreadyRead),
        do_not_read: reads::forbidden(&list),
        next_context_action: situation.fill(&next.choice()?, Some(first_gap)),
        explain: decisions.transpose()?.map(|decisions| Explanation {
            paths: list.reasons(),
            decisions,
        }),
        notes: bundle
            .iter()
            .filter_map(Bundle::note)
            .chain(misspelt_features(rules, &layout))
            .collect(),
        missing_or_stale: gaps,
        relevant_facts,
        risk_flags,
        bundle,
    })
}

fn gap(situation: &Situation<'_>, row: &Row, rule: GapRule) -> Gap {
    Gap {
        code: rule.code.unwrap_or_else(|| row.id().to_owned()),
        path: situation.fill(&rule.path, None),
        message: situation.fill(&rule.message, None),
        blocking: rule.blocking,
        line: None,
    }
}

/// A project may have features that no rule tests, so only a near miss of one is noted.
fn misspelt_features(rules: &Rules, layout: &DocumentLayout<'_>) -> Vec<Finding> {
    let known: Vec<_> = READS
        .rows(rules)
        .flat_map(|row| row.named_values(FEATURES.name))
        .collect();
    let mut notes = Vec::new();
    for feature in &layout.features {
        // Most names of three letters are one typo away from another name.
        let distance = usize::from(feature.len() > 3);
        if !known.contains(&feature.as_str())
            && let Some(near) = words::within(distance, feature, known.iter().copied())
        {
            let message = format!("no rule knows the feature `{feature}`");
            let note = Finding::warning(Code::FeatureUnknown, "", message);
            notes.push(note.help(words::did_you_mean(near)));
        }
    }
    notes
}
