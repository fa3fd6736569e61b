//! What a validator would let pass in a team's schema: runaway references, and keywords that assert nothing.

use jsonschema::Draft;
use serde_json::{Value, json};

use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};
use crate::fs::Limits;
use crate::syntax::{DataFile, Part, tree};
use crate::text::words;

const HOLD_SCHEMAS: &str = "additionalItems additionalProperties allOf anyOf contains contentSchema \
    else if items not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties";
const HOLD_NAMED_SCHEMAS: &str =
    "$defs definitions dependencies dependentSchemas patternProperties properties";
const ASSERT_VALUES: &str = "const dependentRequired enum exclusiveMaximum exclusiveMinimum format maxContains \
    maxItems maxLength maxProperties maximum minContains minItems minLength minProperties minimum multipleOf pattern \
    required type uniqueItems";

/// These are meant to assert nothing.
const DESCRIBE: &str = "$anchor $comment $defs $id $ref $schema contentEncoding contentMediaType default definitions \
    deprecated description errorMessage examples markdownDescription readOnly title writeOnly";

/// Each type with the keywords that apply to it alone.
const OF_TYPE: [(&str, &str); 4] = [
    ("string", "format maxLength minLength pattern"),
    (
        "number integer",
        "exclusiveMaximum exclusiveMinimum maximum minimum multipleOf",
    ),
    (
        "array",
        "contains items maxItems minItems prefixItems uniqueItems",
    ),
    (
        "object",
        "additionalProperties maxProperties minProperties patternProperties properties required",
    ),
];

const FORMATS: &str = "date date-time duration email hostname ipv4 ipv6 json-pointer regex time uri uri-reference uuid";

fn among(keywords: &str, word: &str) -> bool {
    keywords.split(' ').any(|keyword| keyword == word)
}

/// The schemas directly inside `schema`, each with the steps that lead to it.
fn children(schema: &Value) -> Vec<(Vec<String>, &Value)> {
    let mut found = Vec::new();
    for (word, value) in schema.as_object().into_iter().flatten() {
        match value {
            Value::Object(named) if among(HOLD_NAMED_SCHEMAS, word) => {
                found.extend(
                    named
                        .iter()
                        .map(|(name, child)| (vec![word.clone(), name.clone()], child)),
                );
            }
            Value::Array(listed) if among(HOLD_SCHEMAS, word) => {
                found.extend(
                    listed
                        .iter()
                        .enumerate()
                        .map(|(index, child)| (vec![word.clone(), index.to_string()], child)),
                );
            }
            _ if among(HOLD_SCHEMAS, word) => found.push((vec![word.clone()], value)),
            _ => {}
        }
    }
    found
}

/// The part of the file `top` that a `$ref` leads to: by a pointer, which may be percent-encoded, or by an anchor.
pub fn referred<'s>(top: &'s Value, reference: &str) -> Option<&'s Value> {
    let own_id = top["$id"]
        .as_str()
        .unwrap_or_default()
        .trim_end_matches('#');
    let fragment = reference
        .strip_prefix(own_id)
        .unwrap_or(reference)
        .strip_prefix('#')?;
    let fragment = percent_encoding::percent_decode_str(fragment)
        .decode_utf8()
        .ok()?;
    if fragment.is_empty() || fragment.starts_with('/') {
        return top.pointer(&fragment);
    }
    let mut pending = vec![top];
    while let Some(schema) = pending.pop() {
        if schema["$anchor"] == *fragment || schema["$id"] == format!("#{fragment}") {
            return Some(schema);
        }
        pending.extend(children(schema).into_iter().map(|(_, child)| child));
    }
    None
}

/// Refuses a schema that reaches outside itself, or that is too large with each `$ref` written out.
pub fn bounded(document: &DataFile, limits: &Limits) -> Result<(), Finding> {
    let mut pending = vec![(&document.value, 0)];
    let mut seen = 0;
    while let Some((schema, depth)) = pending.pop() {
        seen += 1 + schema["enum"].as_array().map_or(0, Vec::len);
        if seen > limits.schema_nodes {
            let message = format!(
                "with each `$ref` written out, it is over the limit of {} parts",
                limits.schema_nodes
            );
            return Err(refusal(document, message).help(raise_limit("schema_nodes")));
        }
        if depth > limits.depth {
            let message = format!(
                "a `$ref` leads back to itself, or nests past the limit of {} levels",
                limits.depth
            );
            return Err(refusal(document, message).help(raise_limit("depth")));
        }
        for to in ["$ref", "$dynamicRef", "$recursiveRef"]
            .iter()
            .filter_map(|word| schema[word].as_str())
        {
            let target = referred(&document.value, to).ok_or_else(|| {
                let at = document.text.find(to).unwrap_or(0);
                refusal(
                    document,
                    format!("`$ref` `{to}` is not a part of this file"),
                )
                .help("schemas are read offline: point at `#/$defs/NAME` in the same file")
                .at(&document.text, at..at + to.len())
            })?;
            pending.push((target, depth + 1));
        }
        pending.extend(
            children(schema)
                .into_iter()
                .map(|(_, child)| (child, depth + 1)),
        );
    }
    Ok(())
}

fn refusal(document: &DataFile, message: String) -> Finding {
    Finding::error(Code::SchemaInvalid, &document.path, message)
}

fn keywords<'a>() -> impl Iterator<Item = &'a str> {
    [HOLD_SCHEMAS, HOLD_NAMED_SCHEMAS, ASSERT_VALUES, DESCRIBE]
        .into_iter()
        .flat_map(|group| group.split(' '))
}

/// Why the keyword `word` of `schema` asserts nothing, and what to do.
fn idleness(draft: Draft, schema: &Value, word: &str) -> Option<(String, String)> {
    let types = tree::texts(&schema["type"]);
    let is_for_other_type = |(wanted, words): &&(&str, &str)| {
        among(words, word) && !types.is_empty() && !types.iter().any(|stated| among(wanted, stated))
    };
    let (why, help) = if word.starts_with("x-") || among(DESCRIBE, word) {
        return None;
    } else if !keywords().any(|keyword| keyword == word) {
        let help = words::nearest(word, keywords()).map_or_else(
            || "start a keyword of your own with `x-`".to_owned(),
            words::did_you_mean,
        );
        ("is not a JSON Schema keyword".to_owned(), help)
    } else if !draft.is_known_keyword(word) {
        (
            "is not in the draft that `$schema` names".to_owned(),
            "remove `$schema`, which then means the newest draft".to_owned(),
        )
    } else if draft <= Draft::Draft7 && schema["$ref"].is_string() {
        (
            "stands beside `$ref`, where this draft ignores it".to_owned(),
            "put the two in an `allOf`".to_owned(),
        )
    } else if among("then else", word) && schema["if"].is_null() {
        ("has no `if` beside it".to_owned(), "add one".to_owned())
    } else if let Some((wanted, _)) = OF_TYPE.iter().find(is_for_other_type) {
        (
            format!(
                "is for the type {}",
                words::quoted(wanted.split(' ').take(1))
            ),
            "change it, or the `type` beside it".to_owned(),
        )
    } else {
        let format = schema[word].as_str().filter(|_| word == "format")?;
        let strict = jsonschema::options()
            .with_draft(draft)
            .should_validate_formats(true)
            .should_ignore_unknown_formats(false);
        strict.build(&json!({"format": format})).err()?;
        (
            format!("names `{format}`, which this draft does not have"),
            words::suggest(format, FORMATS.split(' ').filter(|known| *known != format)),
        )
    };
    Some((format!("`{word}` {why}, so it checks nothing"), help))
}

/// A validator passes over what it does not understand, so `requird` would check nothing.
pub fn idle_keywords(document: &DataFile) -> Vec<Finding> {
    let draft = Draft::default().detect(&document.value);
    let mut findings = Vec::new();
    let mut pending = vec![(Vec::new(), &document.value)];
    while let Some((path, schema)) = pending.pop() {
        for word in schema
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys())
        {
            if findings.len() < document.most_violations()
                && let Some((message, help)) = idleness(draft, schema, word)
            {
                let finding =
                    Finding::warning(Code::SchemaKeyword, &document.path, message).help(help);
                findings.push(document.place(
                    finding,
                    &[path.clone(), vec![word.clone()]].concat(),
                    Part::Key,
                ));
            }
        }
        pending.extend(
            children(schema)
                .into_iter()
                .map(|(steps, child)| ([path.clone(), steps].concat(), child)),
        );
    }
    findings
}
