//! How much a breach of the skill schema matters, by what clients do with it.

use serde_json::Value;

use crate::diagnostics::Severity;
use crate::lint::{CheckedSkill, Linter};
use crate::repo::{Client, Placement};
use crate::syntax::Violation;

/// A severity, and what the client does if the message does not say so already.
pub type Weight = (Severity, Option<String>);

pub fn weigh(
    linter: &Linter<'_>,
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
            return too_long(linter, skill, key, &fields[key]);
        }
        ("name" | "description", _) if is_blank && !client.required.contains(key) => {
            Severity::Warning
        }
        ("name", "pattern") if client.is_validator() => Severity::Warning,
        ("name", "pattern") | ("license" | "compatibility" | "metadata", _) => Severity::Info,
        (_, "not" | "enum") => Severity::Warning,
        _ => Severity::Error,
    };
    (severity, None)
}

fn too_long(linter: &Linter<'_>, skill: &CheckedSkill<'_>, key: &str, value: &Value) -> Weight {
    let client = skill.client;
    let length = value.as_str().map_or(0, |text| text.chars().count());
    if client.limit_passed(key, length).is_some() {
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
    let mut others = linter
        .clients
        .iter()
        .filter(|other| linter.chosen.is_none() && also_reads(other, skill));
    match others.find(|other| other.limit_passed(key, length).is_some()) {
        Some(other) => (
            Severity::Warning,
            Some(format!("{} drops such a skill", other.name)),
        ),
        None => (Severity::Info, None),
    }
}

/// A skill that is in no client's folder may be installed for any of them.
fn also_reads(other: &Client, skill: &CheckedSkill<'_>) -> bool {
    skill.client.is_validator()
        || (skill.plugin.is_some() && other.plugins.is_some())
        || matches!(other.placement(&skill.absolute), Placement::Found { .. })
}
