//! What a validator would let pass in a team's schema: runaway references and misspelt keywords.

use serde_json::Value;

use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};
use crate::fs::Limits;
use crate::syntax::{DataFile, Part};
use crate::text::words;

const HOLD_SCHEMAS: &str = "additionalItems additionalProperties allOf anyOf contains contentSchema \
    else if items not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties";
const HOLD_NAMED_SCHEMAS: &str =
    "$defs definitions dependencies dependentSchemas patternProperties properties";
const HOLD_VALUES: &str = "$anchor $comment $id $ref $schema const contentEncoding contentMediaType \
    default dependentRequired deprecated description enum errorMessage examples exclusiveMaximum \
    exclusiveMinimum format markdownDescription maxContains maxItems maxLength maxProperties maximum \
    minContains minItems minLength minProperties minimum multipleOf pattern readOnly required title \
    type uniqueItems writeOnly";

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
    [HOLD_SCHEMAS, HOLD_NAMED_SCHEMAS, HOLD_VALUES]
        .into_iter()
        .flat_map(|group| group.split(' '))
}

/// A validator ignores a keyword that it does not know, so `requird` would check nothing.
pub fn unknown_keywords(document: &DataFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut pending = vec![(Vec::new(), &document.value)];
    while let Some((path, schema)) = pending.pop() {
        for word in schema
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys())
        {
            if findings.len() < document.most_violations()
                && !word.starts_with("x-")
                && !keywords().any(|keyword| keyword == word)
            {
                let help = words::nearest(word, keywords()).map_or_else(
                    || "start a keyword of your own with `x-`".to_owned(),
                    words::did_you_mean,
                );
                let message =
                    format!("`{word}` is not a JSON Schema keyword, so it checks nothing");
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
