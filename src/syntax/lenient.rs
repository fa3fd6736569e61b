//! Input as people write it, brought into the form that a schema describes.
//!
//! The schema says which keys, lists, numbers and listed values are meant, so every format gets
//! the same tolerance from this one place. What cannot be converted is left for the validator.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::{Violation, tree};
use crate::fs::glob;

/// Equal but for letter case and for `-`, `_` and spaces.
pub fn same_name(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

pub fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes()
        .filter(|byte| !b"-_ ".contains(byte))
        .map(|byte| byte.to_ascii_lowercase())
}

/// The value under `key` in any of its spellings, unless it is empty.
pub fn field<'v>(fields: &'v Value, key: &str) -> Option<&'v Value> {
    let mut entries = fields.as_object()?.iter();
    entries
        .find(|(written, value)| same_name(written, key) && !value.is_null())
        .map(|(_, value)| value)
}

/// For `deserialize_with`, on words that are compared with lower-case text.
pub fn lower_case<'de, D: Deserializer<'de>>(written: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<String>::deserialize(written)?
        .iter()
        .map(|word| word.to_lowercase())
        .collect())
}

/// For `deserialize_with`, on a list or a text whose items may have commas inside braces. Anything
/// else is an empty list, since a team may have used the key for data of its own.
pub fn comma_list<'de, D: Deserializer<'de>>(written: D) -> Result<Vec<String>, D::Error> {
    let written = Value::deserialize(written)?;
    Ok(tree::texts(&written)
        .into_iter()
        .flat_map(glob::split_list)
        .map(str::to_owned)
        .collect())
}

pub fn duplicate(name: &str) -> Violation {
    let message = format!("duplicate key `{name}`, in two spellings");
    Violation::of_key(vec![name.to_owned()], message, "keep one of the two")
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub fn number(text: &str) -> Option<f64> {
    let digits = text
        .trim()
        .trim_end_matches('%')
        .trim_end()
        .replace('_', "");
    digits
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

pub fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// Fails only when two keys turn out to be spellings of the same key. `spellings` has the
/// shape of `value` with each number as it was written, or is null.
pub fn conform(value: &mut Value, spellings: &Value, schema: &Value) -> Result<(), Violation> {
    conform_part(value, spellings, schema, schema)
}

fn conform_part(
    value: &mut Value,
    spellings: &Value,
    shape: &Value,
    schema: &Value,
) -> Result<(), Violation> {
    let referred = shape
        .get("$ref")
        .and_then(Value::as_str)
        .and_then(|to| schema.pointer(to.get(1..)?));
    let shape = referred.unwrap_or(shape);
    // Where the schema says `x-as-written`, a number stays one only if it prints as it was written.
    if let Some(written) = spellings.as_str()
        && (shape["type"] == "string"
            || (shape["x-as-written"] == true && written != tree::plain(value)))
    {
        *value = written.into();
    }
    if let Some(converted) = convert(value, shape) {
        *value = converted;
    }
    match value {
        Value::Object(entries) => conform_entries(entries, spellings, shape, schema),
        Value::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
            conform_part(
                item,
                spellings.get(index).unwrap_or(spellings),
                &shape["items"],
                schema,
            )
            .map_err(|inner| inner.under(&index.to_string()))
        }),
        _ => Ok(()),
    }
}

fn convert(value: &Value, shape: &Value) -> Option<Value> {
    if let (Some(text), Some(listed)) =
        (value.as_str(), shape.get("enum").and_then(Value::as_array))
    {
        return listed
            .iter()
            .find(|known| known.as_str().is_some_and(|known| same_name(known, text)))
            .cloned();
    }
    match (shape.get("type")?.as_str()?, value) {
        // A phrase may hold a comma of its own; the schema says so with `x-phrases`.
        ("array", Value::String(text)) if shape.get("x-phrases").is_none() => {
            Some(list(text).collect())
        }
        ("array", single) if !single.is_array() => Some(vec![single.clone()].into()),
        // Where the schema says `x-ratio`, 105% is 1.05. Elsewhere the number is itself a percentage.
        ("number", Value::String(text)) if shape.get("x-ratio").is_some() && text.contains('%') => {
            number(text).map(|percent| tree::number(percent / 100.0))
        }
        ("number" | "integer", Value::String(text)) => number(text).map(tree::number),
        ("integer", Value::Number(written)) if written.is_f64() => {
            written.as_f64().map(tree::number)
        }
        ("boolean", Value::String(_) | Value::Number(_)) => {
            boolean(&tree::plain(value)).map(Value::from)
        }
        ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        _ => None,
    }
}

fn conform_entries(
    entries: &mut Map<String, Value>,
    spellings: &Value,
    shape: &Value,
    schema: &Value,
) -> Result<(), Violation> {
    let known = shape.get("properties").and_then(Value::as_object);
    for (key, mut value) in std::mem::replace(entries, Map::with_capacity(entries.len())) {
        let property = known.and_then(|known| {
            known
                .get_key_value(&key)
                .or_else(|| known.iter().find(|(name, _)| same_name(name, &key)))
        });
        // A known key with an empty value counts as absent.
        if value.is_null() && property.is_some() {
            continue;
        }
        let inner = property.map_or(&shape["additionalProperties"], |(_, inner)| inner);
        conform_part(&mut value, &spellings[&key], inner, schema)
            .map_err(|inner| inner.under(&key))?;
        let name = match property {
            Some((name, _)) if *name != key => name.clone(),
            _ => key,
        };
        if entries.contains_key(&name) {
            return Err(duplicate(&name));
        }
        entries.insert(name, value);
    }
    Ok(())
}

/// Reads `yes` and `off` as booleans, under the keys for which the schema `shape` wants one.
pub fn settle_booleans(fields: &mut Value, shape: &Value) {
    for (key, value) in fields.as_object_mut().into_iter().flatten() {
        if shape["properties"][key]["type"] == "boolean"
            && let Some(truth) = boolean(&super::tree::plain(value))
        {
            *value = truth.into();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema() -> Value {
        json!({"properties": {
            "load_phase": {"type": "array", "items": {"enum": ["plan", "review"]}},
            "anchors": {"type": "array", "x-phrases": true},
            "go-pct": {"type": "number"},
            "scored": {"type": "boolean"},
        }})
    }

    #[test]
    fn hurried_input_takes_the_schemas_form() {
        let mut value = json!({"Load-Phase": "Plan, REVIEW", "anchors": "a, b", "GO_PCT": "80%", "scored": "yes", "Own": null});
        conform(&mut value, &Value::Null, &schema()).unwrap();
        let clean = json!({"load_phase": ["plan", "review"], "anchors": ["a, b"], "go-pct": 80, "scored": true, "Own": null});
        assert_eq!(value, clean);
    }

    #[test]
    fn two_spellings_of_one_key_are_a_duplicate() {
        let violation = conform(
            &mut json!({"go-pct": 1, "go_pct": 2}),
            &Value::Null,
            &schema(),
        )
        .unwrap_err();
        assert!(violation.message.contains("duplicate key `go-pct`"));
    }
}
