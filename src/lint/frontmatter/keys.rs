//! Frontmatter keys that nothing reads.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::diagnostics::{Code, Finding};
use crate::syntax::{DataFile, Part, Schema, lenient, tree};
use crate::text::{Edit, words};

/// Placing a key parses the file again, so only this many misspelt ones are placed.
const MOST_MISSPELT: usize = 20;

/// Reports near misses of the `known` keys, and returns the other unknown keys.
pub fn misspelt<'d>(
    document: &'d DataFile,
    known: &[&str],
    schema: &Schema,
    findings: &mut Vec<Finding>,
) -> Vec<&'d str> {
    let entries = document.value.as_object().into_iter().flatten();
    let mut strangers = entries
        .filter(|(key, _)| !known.contains(&key.as_str()))
        .peekable();
    if strangers.peek().is_none() {
        return Vec::new();
    }
    // A key that is already there was not the one meant, and renaming onto it would duplicate it.
    let mut free: Vec<&str> = known
        .iter()
        .copied()
        .filter(|key| document.value.get(key).is_none())
        .collect();
    let mut unknown = Vec::new();
    let mut reported = 0;
    for (key, value) in strangers {
        let slip_for = |meant: &&str| {
            is_slip(key, meant)
                && could_take(schema, meant, value)
                && !needs_other_key(document, schema, meant, value)
        };
        let respelt = free.iter().position(|meant| lenient::same_name(meant, key));
        match respelt.or_else(|| free.iter().position(slip_for)) {
            Some(position) if reported < MOST_MISSPELT => {
                reported += 1;
                let meant = free.remove(position);
                report(
                    document,
                    key,
                    meant,
                    is_safe_to_rename(document, schema, meant, value),
                    findings,
                );
            }
            _ => unknown.push(key.as_str()),
        }
    }
    unknown
}

fn report(document: &DataFile, key: &str, meant: &str, is_safe: bool, findings: &mut Vec<Finding>) {
    let message = format!("`{key}` is not read; the key is `{meant}`");
    let finding = Finding::warning(Code::KeyMisspelt, &document.path, message).help(if is_safe {
        "rename it; `check --fix` does that"
    } else {
        "rename it, and give it a value that it takes"
    });
    let written = document
        .span(&[key.to_owned()], Part::Key)
        .filter(|_| is_safe);
    let edit = written
        .filter(|span| {
            document.text[span.clone()]
                .trim_end()
                .trim_matches(['"', '\''])
                == key
        })
        .map(|span| Edit {
            span,
            text: meant.to_owned(),
        });
    findings.push(
        document
            .place(finding, &[key], Part::Key)
            .fixed_by_edit(edit),
    );
}

/// Each of the `ignored` keys that the document has. `place` is such as "a skill".
pub fn ignored(
    document: &DataFile,
    ignored: &BTreeMap<String, String>,
    place: &str,
) -> Vec<Finding> {
    let present = ignored
        .iter()
        .filter(|(key, _)| document.value.get(key).is_some());
    let findings = present.map(|(key, advice)| {
        let finding = Finding::warning(
            Code::KeyIgnored,
            &document.path,
            format!("`{key}` does nothing in {place}"),
        );
        document.place(finding.help(advice), &[key], Part::Key)
    });
    findings.collect()
}

/// The schema's keywords that `value` would break under the key `meant`.
fn breaches(document: &DataFile, schema: &Schema, meant: &str, value: &Value) -> Vec<String> {
    let mut renamed = document.value.clone();
    renamed[meant] = value.clone();
    let of_key = schema
        .violations(&renamed)
        .into_iter()
        .filter(|violation| violation.path.first().is_some_and(|key| key == meant));
    of_key.map(|violation| violation.rule).collect()
}

/// `agents: claude, codex` is the author's own, since `agent` means nothing without `context`.
fn needs_other_key(document: &DataFile, schema: &Schema, meant: &str, value: &Value) -> bool {
    breaches(document, schema, meant, value)
        .iter()
        .any(|rule| rule == "not")
}

/// A fix must not add an error. Clients take `yes` for true, and a later round quotes `[file]`.
fn is_safe_to_rename(document: &DataFile, schema: &Schema, meant: &str, value: &Value) -> bool {
    let wanted = &schema.shape()["properties"][meant]["type"];
    (*wanted == "boolean" && lenient::boolean(&tree::plain(value)).is_some())
        || (meant.ends_with("hint") && value.is_array())
        || breaches(document, schema, meant, value).is_empty()
}

/// `content: guide` and `models: [a, b]` are the author's own, since `context` and `model` take no such value.
fn could_take(schema: &Schema, key: &str, value: &Value) -> bool {
    let shape = &schema.shape()["properties"][key];
    let listed = tree::texts(&shape["enum"]);
    let has_several = value.as_array().is_some_and(|items| items.len() > 1);
    !(has_several && shape["type"] == "string")
        && (listed.is_empty() || words::nearest(&tree::plain(value), listed).is_some())
}

/// Short words are one letter from other real words (`mode` is no slip for `model`), so of those
/// only swapped letters, a lost plural and a stump such as `nam` count.
fn is_slip(key: &str, meant: &str) -> bool {
    let sorted = |word: &str| word.chars().collect::<std::collections::BTreeSet<char>>();
    match key.len() {
        ..5 if meant
            .strip_prefix(key)
            .is_some_and(|lost| lost == "s" || meant.len() == 4 && lost.len() == 1) =>
        {
            true
        }
        ..5 => sorted(key) == sorted(meant) && words::within(1, key, [meant]).is_some(),
        length => words::within(if length < 10 { 1 } else { 2 }, key, [meant]).is_some(),
    }
}
