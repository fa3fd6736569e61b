//! How an answer changes, in a few words.

use serde_json::Value;

use super::{ValueChange, value_changes};
use crate::syntax::toml;

/// For a `collect` table, `row` is the id of the row that gives the answers.
pub fn summary(row: Option<&str>, old: &Value, new: &Value) -> String {
    match (row, old, new) {
        (Some(id), Value::Null, _) => format!("gains {}", of_row(id, new)),
        (Some(id), _, Value::Null) => format!("loses {}", of_row(id, old)),
        (_, Value::Object(_), Value::Object(_)) => value_changes("", old, new)
            .iter()
            .map(of_field)
            .collect::<Vec<_>>()
            .join("; "),
        _ => format!("{} → {}", shown(old), shown(new)),
    }
}

fn of_row(id: &str, answer: &Value) -> String {
    if answer == id {
        shown(answer)
    } else {
        format!("`{id}`: {}", shown(answer))
    }
}

fn of_field(ValueChange { name, old, new }: &ValueChange) -> String {
    let members = old.as_array().zip(new.as_array()).map(|(old, new)| {
        let gained = new
            .iter()
            .filter(|item| !old.contains(item))
            .map(|item| format!("gains {}", shown(item)));
        let lost = old
            .iter()
            .filter(|item| !new.contains(item))
            .map(|item| format!("loses {}", shown(item)));
        gained.chain(lost).collect::<Vec<_>>().join(", ")
    });
    match members.filter(|members| !members.is_empty()) {
        Some(members) => format!("{name} {members}"),
        None if old.is_null() => format!("{name} becomes {}", shown(new)),
        None => format!("{name} {} → {}", shown(old), shown(new)),
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => "no answer".to_owned(),
        Value::String(text) => format!("`{text}`"),
        other => format!("`{}`", toml::inline(other)),
    }
}
