//! `gate phase`: whether a phase may pass, by its scores, its red flags and the mode.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tables::{BLOCKERS, GATE, GateFacts, GateSettings, RED_FLAGS, SCORE};
use crate::diagnostics::{Error, Result};
use crate::jobs::route::tables::{LIMITS, LimitFacts, MODE};
use crate::rules::{Decision, Row, Rules};
use crate::syntax::{lenient, tree};
use crate::text::words;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct PhaseGate {
    pub passed: bool,
    mode: String,
    /// `null` when no scores were given.
    #[schemars(with = "Option<f64>")]
    score: Value,
    /// `null` in a mode with no numeric gate.
    #[schemars(with = "Option<f64>")]
    threshold: Value,
    pub weak_criteria: Vec<String>,
    pub blockers: Vec<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub explain: Option<Decision>,
}

#[derive(Clone, Default)]
pub struct PhaseEvidence {
    /// Each a list of `criterion=score`.
    pub scores: Vec<String>,
    pub red_flags: Vec<String>,
    /// What the work is, where that is known.
    pub task: Option<String>,
    /// What `gate work` holds against the task's feature.
    pub work_blockers: Vec<String>,
}

/// The mode as the rules spell it, and the score that it asks for.
fn min_score(rules: &Rules, typed_mode: &str) -> Result<(String, f64)> {
    let mode = MODE.parse(rules, typed_mode)?;
    let limits = LIMITS
        .ask(
            rules,
            &LimitFacts {
                mode: &mode,
                task: None,
                task_phase: None,
            },
        )?
        .choice()?;
    Ok((mode, limits.min_score))
}

/// The score that `mode` asks for, unless it has no numeric gate.
pub fn threshold(rules: &Rules, mode: &str) -> Result<Option<f64>> {
    Ok(Some(min_score(rules, mode)?.1).filter(|&score| score > 0.0))
}

/// The form that `--scores` takes, with the rules' criteria.
pub fn scores_form(rules: &Rules) -> Result<String> {
    Ok(criteria(rules)?
        .iter()
        .map(|name| format!("{name}=N"))
        .collect::<Vec<_>>()
        .join(","))
}

pub fn criteria(rules: &Rules) -> Result<Vec<String>> {
    Ok(GATE.read(rules)?.criteria.into_keys().collect())
}

/// A red flag fails the gate whatever the scores are, so with one they may be left out.
pub fn run(
    rules: &Rules,
    mode: &str,
    evidence: &PhaseEvidence,
    explain: bool,
) -> Result<PhaseGate> {
    let settings = GATE.read(rules)?;
    let (mode, threshold) = min_score(rules, mode)?;
    let scored = !evidence.scores.is_empty() || (threshold > 0.0 && evidence.red_flags.is_empty());
    let scores = scored
        .then(|| read_scores(rules, &settings, &evidence.scores))
        .transpose()?;
    let total = scores
        .as_ref()
        .map(|scores| tree::decimal(scores.values().sum()));

    let facts = GateFacts {
        mode: &mode,
        score: total,
        red_flags: evidence.red_flags.len(),
        task: evidence.task.as_deref(),
    };
    let reply = BLOCKERS.ask(rules, &facts)?;
    // Where no score is wanted, a row that waits for one blocks nothing.
    let answer = reply.partial()?;
    let rows = if answer.needs == [SCORE.name] {
        answer.winners.clone()
    } else {
        reply.rows()?
    };
    let blockers: Vec<String> = rows
        .into_iter()
        .map(|row| blocker_text(row, evidence))
        .chain(evidence.work_blockers.iter().cloned())
        .collect();
    let share = settings
        .weak_share
        .max(threshold / settings.criteria.values().sum::<f64>());
    let weak = scores
        .iter()
        .flatten()
        .filter(|(name, score)| **score < share * settings.criteria[**name] - 1e-9);
    Ok(PhaseGate {
        passed: blockers.is_empty(),
        mode,
        score: total.map(tree::number).into(),
        threshold: (threshold > 0.0).then(|| tree::number(threshold)).into(),
        weak_criteria: weak.map(|(name, _)| (*name).to_owned()).collect(),
        explain: explain.then(|| reply.decision()).transpose()?,
        blockers,
    })
}

fn blocker_text(row: &Row, evidence: &PhaseEvidence) -> String {
    if row.reads(RED_FLAGS.name) {
        format!("{}: {}", row.label(), evidence.red_flags.join("; "))
    } else {
        row.label().to_owned()
    }
}

/// Every criterion with its score, in the rules' order.
fn read_scores<'s>(
    rules: &Rules,
    settings: &'s GateSettings,
    given: &[String],
) -> Result<IndexMap<&'s str, f64>> {
    let form = format!("write `--scores {}`", scores_form(rules)?);
    let names: Vec<&str> = settings.criteria.keys().map(String::as_str).collect();
    let mut scores = IndexMap::new();
    for pair in given.iter().flat_map(|list| lenient::list(list)) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let name = names
            .iter()
            .copied()
            .find(|name| lenient::same_name(name, key))
            .ok_or_else(|| {
                Error::request(
                    format!("`{key}` is not a criterion"),
                    words::suggest(key, names.iter().copied()),
                )
            })?;
        let most = settings.criteria[name];
        let score = lenient::number(value).filter(|score| (0.0..=most).contains(score));
        let score = score.ok_or_else(|| {
            Error::request(
                format!("the score for `{name}` is `{value}`"),
                format!("give a number from 0 to {most}"),
            )
        })?;
        if scores.insert(name, score).is_some() {
            return Err(Error::request(format!("`{name}` is scored twice"), form));
        }
    }
    let missing: Vec<&str> = names
        .iter()
        .copied()
        .filter(|name| !scores.contains_key(name))
        .collect();
    if missing.is_empty() {
        Ok(names.into_iter().map(|name| (name, scores[name])).collect())
    } else {
        Err(Error::request(
            format!("there is no score for {}", words::quoted(missing)),
            form,
        ))
    }
}
