//! `context`: from an intent to the few documents that an agent must read.
//!
//! The code here gathers facts about the project and expands paths. What each intent reads, needs
//! and risks is in the rules.

mod bundle;
mod card;
mod documents;
mod expand;
mod facts;
mod intent;
mod layout;
mod map;
mod pack;
mod reads;
mod refs;
mod roadmap;
mod seeds;
mod situation;
mod wording;

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::base::bundle::Bundle;
use crate::base::findings::Finding;
use crate::base::{paths, words};
use crate::error::Result;
use crate::project::Project;
use crate::rules::{Facts, Row, Rules};
pub use card::{Card, Request};
pub use intent::misspelt_intents;
use layout::Layout;
pub use pack::Pack;
use pack::{Gap, Target};
pub use reads::READS;
use reads::{ReadList, Tier};
use situation::Situation;

const GAPS: &str = "gaps";
const RISKS: &str = "risk_flags";
const NEXT: &str = "next_context_action";

/// The tables whose answers hold `{placeholders}`, each with those beside the documents' names.
pub const PLACEHOLDERS: [(&str, &[&str]); 3] = [
    (READS, &expand::PLACEHOLDERS),
    (GAPS, &wording::PLACEHOLDERS),
    (NEXT, &wording::PLACEHOLDERS),
];

/// A row of `[collect.gaps]`.
#[derive(Deserialize)]
struct GapRule {
    code: Option<String>,
    path: String,
    message: String,
    blocking: bool,
}

pub fn run(project: &Project, request: &Request) -> Result<Pack> {
    let rules = project.rules();
    let mut gaps = Vec::new();
    let layout = Layout::find(project, request.features.as_deref(), &mut gaps)?;
    let known = intent::known(rules)?;
    let card = Card::assemble(&layout, &known, request)?;
    let mut situation = Situation::gather(&layout, &card, &known);
    let asked = situation.request_facts();
    let list = ReadList::build(rules, &situation, &asked, &request.already_read, &mut gaps)?;
    gaps.extend(situation.problems(&list));

    let mut facts = situation.facts(asked, &list);
    gaps.extend(unmet_preconditions(rules, &situation, &facts)?);
    gaps.sort_by_key(|gap| !gap.blocking);
    facts.set("blocked", gaps.iter().any(|gap| gap.blocking));
    let risk_flags = risk_flags(rules, &facts)?;
    facts.set("risks", risk_flags.as_slice());
    let evaluation = rules.evaluate(&facts)?;
    let first_gap = gaps.first().map_or("", |gap| &gap.message);

    let relevant_facts = facts::extract(&situation, &list);
    let bundle = request
        .bundle
        .then(|| bundle::build(rules, &situation, &list, &relevant_facts, request.budget))
        .transpose()?;
    let decisions = request.explain.then(|| evaluation.decisions([GAPS, RISKS, NEXT]));
    Ok(Pack {
        context_pack_version: pack::VERSION,
        for_intent: card.intent.clone(),
        doc_dir: paths::shown(&layout.doc_dir).to_owned(),
        target: Target {
            task_id: situation.task_id().map(str::to_owned),
            task_dir: situation.task_dir.clone(),
            files: card.files.clone(),
            refs: card.refs.clone(),
        },
        must_read: list.paths(Tier::Must),
        optional_read: list.paths(Tier::Optional),
        already_read: list.paths(Tier::AlreadyRead),
        do_not_read: list.forbidden(),
        next_context_action: situation
            .fill(&evaluation.choice::<String>(NEXT)?)
            .replace("{gap}", first_gap),
        explain: decisions.transpose()?.map(|decisions| list.explain(rules, decisions)),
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

fn unmet_preconditions(
    rules: &Rules,
    situation: &Situation<'_>,
    facts: &Facts,
) -> Result<Vec<Gap>> {
    let gap = |(row, rule): (&Row, GapRule)| Gap {
        code: rule.code.unwrap_or_else(|| row.id().to_owned()),
        path: situation.fill(&rule.path),
        message: situation.fill(&rule.message),
        blocking: rule.blocking,
    };
    Ok(rules.evaluate(facts)?.collected(GAPS)?.into_iter().map(gap).collect())
}

/// Sorted, and each once though several rows raise it.
fn risk_flags(rules: &Rules, facts: &Facts) -> Result<Vec<String>> {
    let raised =
        BTreeSet::from_iter(rules.evaluate(facts)?.rows(RISKS)?.into_iter().map(Row::label));
    Ok(raised.into_iter().map(str::to_owned).collect())
}

/// A project may have features that no rule tests, so only a near miss of one is noted.
fn misspelt_features(rules: &Rules, layout: &Layout<'_>) -> Vec<Finding> {
    let known = Vec::from_iter(rules.rows(READS).flat_map(|row| row.named_values("features")));
    let note = |feature: &String| {
        // Most names of three letters are one slip from another.
        let near = words::within(usize::from(feature.len() > 3), feature, known.iter().copied())?;
        let finding = Finding::warning(
            "feature-unknown",
            "",
            format!("no rule knows the feature `{feature}`"),
        );
        Some(finding.help(format!("did you mean `{near}`?")))
    };
    layout
        .features
        .iter()
        .filter(|feature| !known.contains(&feature.as_str()))
        .filter_map(note)
        .collect()
}
