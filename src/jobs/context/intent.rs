//! Which intent a request has, of those that the rules know.

use indexmap::IndexSet;

use super::card::says_something;
use super::tables::{GAPS, INTENT, READS, RISKS};
use crate::diagnostics::{Finding, Result};
use crate::rules::Rules;
use crate::text::words;

/// The intent of a card that states none.
const UNKNOWN: &str = "unknown";

/// What one option, or one field of a card, says of the intent.
#[derive(Clone, Default)]
pub struct Claim {
    pub kind: Option<String>,
    pub subprotocol: Option<String>,
}

impl Claim {
    /// From `change.fix`, `change/fix`, or a command such as `/archi.change`.
    pub fn parse(text: &str) -> Self {
        let word = text
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let word = match word.strip_prefix('/') {
            Some(command) => command
                .split_once(['.', ':'])
                .map_or(command, |(_, rest)| rest),
            None => &word,
        };
        let steps = word.trim_end_matches(".md").split(['.', '/']);
        let mut steps = steps.filter(|step| says_something(step)).map(str::to_owned);
        Self {
            kind: steps.next(),
            subprotocol: steps.next(),
        }
    }

    /// In `/archi.change fix`, the word after the command is a subprotocol if that makes a `known` intent.
    pub fn parse_command(text: &str, known: &IndexSet<&str>) -> Self {
        let claim = Self::parse(text);
        let argument = text.split_whitespace().nth(1).map(str::to_lowercase);
        let argument = argument.filter(|word| {
            claim
                .kind
                .as_ref()
                .is_some_and(|kind| known.contains(&*format!("{kind}.{word}")))
        });
        Self {
            subprotocol: claim.subprotocol.clone().or(argument),
            ..claim
        }
    }

    /// A card's two fields, either of which a model may fill with the whole intent.
    pub fn of_card(intent_type: &str, subprotocol: &str) -> Self {
        let first = Self::parse(intent_type);
        let second = Self::parse(subprotocol);
        let last_step = second.subprotocol.or(second.kind);
        Self {
            subprotocol: first.subprotocol.or(last_step),
            kind: first.kind,
        }
    }
}

/// The first claim that has a kind decides the kind. The first agreeing claim gives the subprotocol.
pub fn settle(claims: &[Claim]) -> String {
    let Some(kind) = claims.iter().find_map(|claim| claim.kind.as_ref()) else {
        return UNKNOWN.to_owned();
    };
    let agreeing = claims
        .iter()
        .filter(|claim| claim.kind.as_ref().is_none_or(|claimed| claimed == kind));
    match agreeing
        .filter_map(|claim| claim.subprotocol.as_ref())
        .find(|step| *step != kind)
    {
        Some(subprotocol) => format!("{kind}.{subprotocol}"),
        None => kind.clone(),
    }
}

/// Every intent that a read list names. `intent` is free text, so that a row is enough to add one.
pub fn known(rules: &Rules) -> Result<IndexSet<&str>> {
    Ok(READS
        .rows(rules)
        .flat_map(|row| row.named_values(INTENT.name))
        .collect())
}

/// `intent` as the rules have it, or else advice. `init.inherit` is an `init`, but `change` alone is
/// none of the kinds of change.
pub fn recognise<'r>(intent: &str, known: &IndexSet<&'r str>) -> Result<&'r str, String> {
    fn kind(intent: &str) -> &str {
        intent.split('.').next().unwrap_or_default()
    }
    let found = [intent, kind(intent)]
        .into_iter()
        .find_map(|name| known.iter().find(|known| known.eq_ignore_ascii_case(name)));
    found.copied().ok_or_else(|| {
        let kinds: Vec<_> = known.iter().filter(|known| kind(known) == intent).collect();
        if kinds.is_empty() {
            words::suggest(intent, known.iter().copied())
        } else {
            format!("use one of {}", words::quoted(kinds))
        }
    })
}

/// Finds intents that look like typos. An intent is free text, so a typo would pass for a new intent.
pub fn misspelt_intents(rules: &Rules) -> Vec<Finding> {
    let rows: Vec<_> = READS
        .rows(rules)
        .chain(GAPS.rows(rules))
        .chain(RISKS.rows(rules))
        .collect();
    let built_in: Vec<&str> = rows
        .iter()
        .filter(|row| row.is_built_in())
        .flat_map(|row| row.named_values(INTENT.name))
        .collect();
    let mut findings = Vec::new();
    for row in rows {
        for intent in row.named_values(INTENT.name) {
            if !built_in.contains(&intent)
                && let Some(near) =
                    words::within(1 + intent.len() / 10, intent, built_in.iter().copied())
            {
                let message = format!("this makes `{intent}` a new intent");
                findings.push(rules.unknown_in(row, message, words::did_you_mean(near)));
            }
        }
    }
    findings
}
