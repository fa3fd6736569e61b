//! A team's rows of `[collect.reads]`, which count in a layout with stages too.

use indexmap::{IndexMap, IndexSet};

use crate::diagnostics::Result;
use crate::jobs::context::card::Card;
use crate::jobs::context::tables::{
    INTENT, READS, Reads, RequestFacts, STAGE, StageFacts, TaskLookup,
};
use crate::rules::{Row, Rules};

/// The stage of an intent that no row of `stage` names.
pub const UNKNOWN_STAGE: &str = "unknown";

/// The intents that a team's read lists name.
pub fn intents(rules: &Rules) -> impl Iterator<Item = &str> {
    rules
        .team_rows(READS.name)
        .flat_map(|row| row.named_values(INTENT.name))
}

/// The team's rows that match the request's intent, or another intent of the same stage.
pub fn matching<'r>(
    rules: &'r Rules,
    asked: &StageFacts<'_>,
    stage: &str,
    card: &Card,
) -> Result<Vec<(&'r Row, Reads)>> {
    let mut rows: IndexMap<&str, (&Row, Reads)> = IndexMap::new();
    if !READS.is_patched(rules) {
        return Ok(Vec::new());
    }
    for intent in intents(rules)
        .chain([asked.intent])
        .collect::<IndexSet<_>>()
    {
        if intent != asked.intent
            && (stage == UNKNOWN_STAGE
                || STAGE
                    .ask(rules, &StageFacts { intent, ..*asked })?
                    .choice()?
                    != stage)
        {
            continue;
        }
        let facts = RequestFacts {
            intent: intent.to_owned(),
            intent_known: stage != UNKNOWN_STAGE,
            message: card.message.clone(),
            confidence: card.confidence,
            ambiguities: card.ambiguities.len(),
            docs_exist: true,
            task_lookup: if asked.has_feature {
                TaskLookup::Found
            } else {
                TaskLookup::NotNamed
            },
            ..RequestFacts::default()
        };
        // A row that excludes some intent names it too, and must not match through a neighbour of that intent.
        let is_due = |row: &Row| {
            !row.is_built_in()
                && (intent == asked.intent || row.wanted_texts(INTENT.name).contains(&intent))
        };
        let matched = READS
            .ask(rules, &facts)?
            .collected()?
            .into_iter()
            .filter(|(row, _)| is_due(row));
        rows.extend(matched.map(|(row, reads)| (row.id(), (row, reads))));
    }
    Ok(rows.into_values().collect())
}
