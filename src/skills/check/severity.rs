//! How much a breach of the skill schema matters, by what clients do with it.

use serde_json::Value;

use super::{CheckedSkill, Linter};
use crate::parse::schema::Violation;
use crate::report::findings::Severity;
use crate::skills::client::{Client, Placement};

/// A severity, and what the client does if the message does not say so already.
pub type Weight = (Severity, Option<String>);

pub fn weigh(
    checker: &Linter<'_>,
    skill: &CheckedSkill<'_>,
    fields: &Value,
    violation: &Violation,
) -> Weight {
    let client = skill.client;
    let Some(key) = violation
        .path
        .first()
        .filter(|_| client.schema.is_none() && !violation.is_teams)
    else {
        return (Severity::Error, None);
    };
    let is_blank = fields[key].is_null()
        || fields[key]
            .as_str()
            .is_some_and(|text| text.trim().is_empty());
    let severity = match (key.as_str(), violation.rule.as_str()) {
        ("name" | "description", "maxLength") => {
            return too_long(checker, skill, key, &fields[key]);
        }
        ("name" | "description", _) if is_blank && !client.required.contains(key) => {
            Severity::Warning
        }
        ("name", "pattern") if client.folders.is_empty() => Severity::Warning,
        ("name", "pattern") | ("license" | "compatibility" | "metadata", _) => Severity::Info,
        (_, "not" | "enum") => Severity::Warning,
        _ => Severity::Error,
    };
    (severity, None)
}

fn too_long(checker: &Linter<'_>, skill: &CheckedSkill<'_>, key: &str, value: &Value) -> Weight {
    let (client, length) = (
        skill.client,
        value.as_str().map_or(0, |text| text.chars().count()),
    );
    if drops(client, key, length) {
        return (Severity::Error, None);
    }
    if let Some(cut) = client
        .listing_cut
        .filter(|&cut| key == "description" && length > cut)
    {
        return (
            Severity::Warning,
            Some(format!("{} cuts it at {cut}", client.name)),
        );
    }
    let mut others = checker
        .clients
        .iter()
        .filter(|other| checker.chosen.is_none() && also_reads(other, skill));
    match others.find(|other| drops(other, key, length)) {
        Some(other) => (
            Severity::Warning,
            Some(format!("{} drops such a skill", other.name)),
        ),
        None => (Severity::Info, None),
    }
}

fn drops(client: &Client, key: &str, length: usize) -> bool {
    let limit = if key == "name" {
        client.max_name
    } else {
        client.max_description
    };
    limit.is_some_and(|limit| length > limit)
}

/// A skill that is in no client's folder may be installed for any of them.
fn also_reads(other: &Client, skill: &CheckedSkill<'_>) -> bool {
    skill.client.folders.is_empty()
        || (skill.plugin.is_some() && other.plugins.is_some())
        || matches!(other.placement(&skill.absolute), Placement::Found { .. })
}
