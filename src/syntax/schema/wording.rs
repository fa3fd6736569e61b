//! A validator's errors, reworded in plain language.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError, Validator};
use serde_json::Value;

use crate::syntax::{Part, Violation, tree};
use crate::text::words;

/// The most errors that are reworded, which is far more than are ever shown.
const MOST_EXPLAINED: usize = 1000;

pub fn violations(validator: &Validator, schema: &Value, value: &Value) -> Vec<Violation> {
    if validator.is_valid(value) {
        return Vec::new();
    }
    validator
        .iter_errors(value)
        .take(MOST_EXPLAINED)
        .flat_map(|error| explain(&error, schema))
        .collect()
}

pub fn steps(error: &ValidationError<'_>) -> Vec<String> {
    let escaped = error.instance_path().as_str().split('/').skip(1);
    escaped
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}

fn explain(error: &ValidationError<'_>, schema: &Value) -> Vec<Violation> {
    let path = steps(error);
    let holder = error
        .schema_path()
        .as_str()
        .rsplit_once('/')
        .and_then(|(holder, _)| schema.pointer(holder));
    let shape = holder.unwrap_or(&Value::Null);
    match error.kind() {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let known = shape["properties"]
                .as_object()
                .into_iter()
                .flat_map(|known| known.keys().map(String::as_str));
            let mut violations = Vec::new();
            for key in unexpected {
                let path = [path.as_slice(), std::slice::from_ref(key)].concat();
                let help = words::suggest(key, known.clone());
                violations.push(Violation::of_key(
                    path,
                    format!("unknown key `{key}`"),
                    help,
                ));
            }
            violations
        }
        kind => {
            let (message, help) = describe(kind, &subject(&path), error.instance(), shape);
            let part = if matches!(
                kind,
                Kind::Required { .. } | Kind::Not { .. } | Kind::FalseSchema
            ) {
                Part::Key
            } else {
                Part::Value
            };
            let lacks_quotes = lacks_quotes(kind, error.instance());
            let rule = match kind {
                Kind::Required { property } => format!("required {}", tree::plain(property)),
                _ => error
                    .schema_path()
                    .as_str()
                    .rsplit('/')
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            };
            vec![Violation {
                is_teams: false,
                path,
                part,
                rule,
                message,
                help,
                lacks_quotes,
            }]
        }
    }
}

/// The innermost key, with any list positions after it.
fn subject(path: &[String]) -> String {
    let Some((last, rest)) = path.split_last() else {
        return "this file".to_owned();
    };
    match last.parse::<usize>() {
        Ok(index) => format!("item {} of {}", index + 1, subject(rest)),
        Err(_) => format!("`{last}`"),
    }
}

/// What is wrong, and what to do. A schema's own `errorMessage` says the rule best.
fn describe(kind: &Kind, subject: &str, value: &Value, shape: &Value) -> (String, String) {
    let shown = format!("`{}`", words::clipped(&tree::plain(value), 60));
    let found = type_name(JsonType::from(value));
    let rule = shape["errorMessage"].as_str();
    let length = value.as_str().map_or(0, |text| text.chars().count());
    match kind {
        Kind::Required { property } => {
            let key = tree::plain(property);
            let purpose = shape["properties"][&key]["description"].as_str();
            (
                format!("{subject} has no `{key}`"),
                purpose.map_or_else(
                    || format!("add `{key}`"),
                    |purpose| format!("add it: {purpose}"),
                ),
            )
        }
        Kind::Type { .. } if lacks_quotes(kind, value) => (
            format!("{subject} must be text, but is {found}"),
            "put it in quotes".to_owned(),
        ),
        Kind::Type { .. } => {
            let wanted = wanted_types(kind)
                .into_iter()
                .map(type_name)
                .collect::<Vec<_>>()
                .join(" or ");
            (
                format!("{subject} must be {wanted}, but is {found}"),
                advice(shape, "change the value"),
            )
        }
        Kind::Enum { options } => {
            let options: Vec<String> = options
                .as_array()
                .into_iter()
                .flatten()
                .map(tree::plain)
                .collect();
            (
                format!("{subject} cannot be {shown}"),
                words::suggest(&tree::plain(value), options.iter().map(String::as_str)),
            )
        }
        Kind::Constant { expected_value } => (
            format!("{subject} cannot be {shown}"),
            rule.map_or_else(
                || format!("it must be `{}`", tree::plain(expected_value)),
                str::to_owned,
            ),
        ),
        Kind::MinLength { limit: 1 }
        | Kind::MinItems { limit: 1 }
        | Kind::MinProperties { limit: 1 } => {
            (format!("{subject} is empty"), advice(shape, "fill it in"))
        }
        Kind::MinLength { limit } => (
            format!("{subject} has {length} characters, but needs at least {limit}"),
            advice(shape, "say more"),
        ),
        Kind::MaxLength { limit } => (
            format!("{subject} has {length} characters, over the limit of {limit}"),
            "shorten it".to_owned(),
        ),
        Kind::MinItems { limit } => (
            format!("{subject} needs at least {limit} items"),
            advice(shape, "add to it"),
        ),
        Kind::MaxItems { limit } => (
            format!("{subject} may have at most {limit} items"),
            advice(shape, "shorten it"),
        ),
        Kind::Minimum { limit } => out_of_range(subject, value, "at least", limit, shape),
        Kind::Maximum { limit } => out_of_range(subject, value, "at most", limit, shape),
        Kind::ExclusiveMinimum { limit } => out_of_range(subject, value, "above", limit, shape),
        Kind::ExclusiveMaximum { limit } => out_of_range(subject, value, "below", limit, shape),
        Kind::UniqueItems => (
            format!("{subject} lists something twice"),
            "remove the repeat".to_owned(),
        ),
        _ if rule.is_some() => (
            format!("{subject} {}", rule.unwrap_or_default()),
            advice(shape, "change it"),
        ),
        Kind::Pattern { pattern } => (
            format!("{subject} is {shown}, which does not fit the pattern `{pattern}`"),
            advice(shape, "change the text"),
        ),
        Kind::Not { .. } | Kind::FalseSchema => (
            format!("{subject} is not allowed here"),
            advice(shape, "remove it"),
        ),
        Kind::Format { format } => (
            format!("{subject} is {shown}, which is not a valid {format}"),
            advice(shape, "change the text"),
        ),
        _ => (
            format!("{subject} is {shown}, which is none of the allowed forms"),
            advice(shape, "compare it with the schema"),
        ),
    }
}

fn advice(shape: &Value, fallback: &str) -> String {
    shape["description"].as_str().unwrap_or(fallback).to_owned()
}

fn out_of_range(
    subject: &str,
    value: &Value,
    relation: &str,
    limit: &Value,
    shape: &Value,
) -> (String, String) {
    (
        format!("{subject} is {value}, but must be {relation} {limit}"),
        advice(shape, "change the number"),
    )
}

fn wanted_types(kind: &Kind) -> Vec<JsonType> {
    match kind {
        Kind::Type {
            kind: TypeKind::Single(single),
        } => vec![*single],
        Kind::Type {
            kind: TypeKind::Multiple(several),
        } => several.iter().collect(),
        _ => Vec::new(),
    }
}

fn lacks_quotes(kind: &Kind, value: &Value) -> bool {
    (value.is_number() || value.is_boolean()) && wanted_types(kind).contains(&JsonType::String)
}

fn type_name(kind: JsonType) -> &'static str {
    match kind {
        JsonType::Array => "a list",
        JsonType::Boolean => "true or false",
        JsonType::Integer => "a whole number",
        JsonType::Null => "empty",
        JsonType::Number => "a number",
        JsonType::Object => "a set of keys",
        JsonType::String => "text",
    }
}
