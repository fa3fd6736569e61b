//! Frontmatter values that their author meant as text, and that YAML reads as something else.

use std::ops::Range;

use serde_json::Value;

use crate::diagnostics::Fault;
use crate::fs::Limits;
use crate::syntax::frontmatter::values::{
    entries, split_key, without_comment, without_real_comment,
};
use crate::syntax::{Fences, Schema, WrittenValue, frontmatter, tree, yaml};
use crate::text::{Edit, edit};

/// Puts the bytes `span` in double quotes. Line breaks stay, and fold as they did.
pub fn quoting(text: &str, span: Range<usize>) -> Edit {
    Edit {
        text: quoted(&text[span.clone()]),
        span,
    }
}

fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""))
}

/// A value that is not valid YAML, and the edit that makes it the text that it looks like.
pub struct Culprit {
    pub fault: Fault,
    pub edit: Option<Edit>,
}

/// What a frontmatter that does not parse says once its faulty values are quoted.
pub struct Repair {
    pub culprits: Vec<Culprit>,
    /// The whole file with its lines in place, and its fields, if that was enough.
    pub mended: Option<(String, Value, Fences)>,
}

/// A parser reports where it gave up, which may be lines later, so each value is tried alone.
pub fn repair(text: &str, fences: &Fences, fault: Fault, limits: &Limits) -> Repair {
    let suspects = if fault.is_limit {
        Vec::new()
    } else {
        entries(text, fences)
    };
    let mut culprits: Vec<Culprit> = suspects
        .iter()
        .filter_map(|entry| culprit(text, entry, limits))
        .collect();
    if culprits.is_empty() {
        return Repair {
            culprits: vec![Culprit { fault, edit: None }],
            mended: None,
        };
    }
    let text = edit::apply(
        text,
        culprits.iter().filter_map(|culprit| culprit.edit.as_ref()),
    );
    let mended = frontmatter::parse("", &text, limits)
        .ok()
        .map(|(fields, fences)| (text, fields, fences));
    if mended.is_none() {
        for culprit in &mut culprits {
            culprit.edit = None;
        }
    }
    Repair { culprits, mended }
}

fn culprit(text: &str, entry: &WrittenValue<'_>, limits: &Limits) -> Option<Culprit> {
    const KEY: &str = "k: ";
    let value = &text[entry.value.clone()];
    let fault = yaml::parse(&format!("{KEY}{value}"), limits).err()?;
    let before = &text[..entry.value.start];
    let is_item = before.ends_with("- ");
    // An item may be a map with keys of any form, which only its own indentation shows.
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    if is_item && yaml::parse(&text[line_start..entry.value.end], limits).is_ok() {
        return None;
    }
    // Only prose is likely to hold a ` #` that is meant as text.
    let value = if (is_item || takes_a_list(entry.key)) && !value.starts_with(['"', '\'']) {
        without_comment(value)
    } else if value.starts_with(['"', '\'']) && value.ends_with(&value[..1]) {
        value
    } else {
        without_real_comment(value)
    };
    let uses_anchor = value.match_indices('*').any(|(at, _)| {
        let name = value[at + 1..]
            .split(|c: char| !c.is_alphanumeric())
            .next()
            .unwrap_or_default();
        !name.is_empty() && text[..entry.value.start].contains(&format!("&{name}"))
    });
    if uses_anchor {
        return None;
    }
    let within = fault
        .span
        .start
        .checked_sub(KEY.len())
        .filter(|&at| at < value.len());
    let (problem, edit) = diagnose(entry, value);
    let at = entry.value.start
        + within
            .filter(|_| edit.is_some() || !value.starts_with(['"', '\'', '[', '{']))
            .unwrap_or(0);
    let help = if edit.is_some() {
        "put it in double quotes; `check --fix` does that"
    } else {
        "check its quotes, brackets and indentation"
    };
    let message = format!(
        "`{}` is not valid YAML: {}",
        entry.key,
        problem.unwrap_or(&fault.message)
    );
    let edit = edit.map(|(length, text)| Edit {
        span: entry.value.start..entry.value.start + length,
        text,
    });
    Some(Culprit {
        fault: Fault::new(at..at + 1, message, help),
        edit,
    })
}

/// The usual cause in plain words, and how many bytes to replace with what, if the intent is clear.
fn diagnose(
    entry: &WrittenValue<'_>,
    value: &str,
) -> (Option<&'static str>, Option<(usize, String)>) {
    let whole = |value: &str| Some((value.len(), quoted(value)));
    let count = |c: char| value.matches(c).count();
    let starts_a_key = |line: &str| {
        split_key(line.trim_start()).is_some_and(|(key, _)| key.starts_with(char::is_lowercase))
    };
    if value
        .lines()
        .skip(1)
        .any(|line| starts_a_key(line) || line.trim_start().starts_with("- "))
    {
        return (
            Some("the line under it is indented, so it is read as part of this value"),
            None,
        );
    }
    match value.chars().next() {
        Some(quote @ ('"' | '\'')) if count(quote) == 1 => {
            (Some("its quote is never closed"), None)
        }
        Some('"' | '\'') if takes_a_list(entry.key) && value.contains(',') => {
            (Some("a list of quoted items needs brackets"), None)
        }
        Some(quote @ ('"' | '\'')) if is_one_quotation(value, quote) => {
            let inner = &value[1..value.len() - 1];
            let has_own_escapes = inner.contains("\\\"") || inner.contains("''");
            (
                Some("it holds a quote or backslash that is not escaped"),
                (!has_own_escapes).then(|| (value.len(), quoted(inner))),
            )
        }
        Some('"' | '\'') => (Some("text follows the closing quote"), whole(value)),
        Some('[' | '{') if count('[') + count('{') != count(']') + count('}') => {
            (Some("a bracket is never closed"), None)
        }
        Some('[') if entry.top_level && is_meant_as_list(entry.key, without_comment(value)) => {
            let list = without_comment(value);
            (
                Some("an item of the list needs quotes"),
                Some((list.len(), with_quoted_items(list))),
            )
        }
        Some('[' | '{') => (
            Some("a value that starts with a bracket is read as one list, and this is not one"),
            whole(without_comment(value)),
        ),
        Some('`' | '@' | '*' | '&' | '!' | '%' | '|' | '>' | '-' | '?') => (
            Some("a bare value cannot start with this character"),
            whole(value),
        ),
        _ if value.contains(": ") || value.lines().any(|line| line.ends_with(':')) => (
            Some("`: ` inside a bare value starts another key"),
            whole(value),
        ),
        _ => (None, whole(value)),
    }
}

/// `"Say "hi" now"` and `'It's on'` are one text each. In `"Deploy" or "ship"`, the second quote ends a word.
fn is_one_quotation(value: &str, quote: char) -> bool {
    let Some(inner) = value[1..].strip_suffix(quote) else {
        return false;
    };
    inner.split_once(quote).is_none_or(|(before, after)| {
        before.ends_with([' ', '(', '\\']) || after.starts_with(char::is_alphanumeric)
    })
}

fn takes_a_list(key: &str) -> bool {
    ["skill", "subagent"].into_iter().any(|name| {
        tree::texts(&Schema::built_in(name).shape()["properties"][key]["type"]).contains(&"array")
    })
}

/// `[*.ts, *.tsx]`, under any key that does not take text alone.
fn is_meant_as_list(key: &str, value: &str) -> bool {
    let items = items(value);
    let is_one_list = items.last().is_some_and(|last| last.end + 1 == value.len());
    is_one_list && Schema::built_in("skill").shape()["properties"][key]["type"] != "string"
}

/// The spans between the commas of the list that `value` starts with.
fn items(value: &str) -> Vec<Range<usize>> {
    let mut items = Vec::new();
    let mut start = 1;
    let mut depth = 0;
    let mut quote = None;
    for (at, c) in value.char_indices() {
        if quote.is_some() || "\"'".contains(c) {
            quote = if quote == Some(c) {
                None
            } else {
                quote.or(Some(c))
            };
            continue;
        }
        depth += i32::from("[{(".contains(c)) - i32::from("]})".contains(c));
        if depth == 0 || (depth == 1 && c == ',') {
            items.push(std::mem::replace(&mut start, at + 1)..at);
        }
        if depth == 0 {
            break;
        }
    }
    items
}

fn with_quoted_items(list: &str) -> String {
    let quote = |span: Range<usize>| {
        let item = list[span.clone()].trim();
        let start = span.start + list[span].find(item)?;
        let is_bare = !item.is_empty() && !item.contains(['"', '\'']);
        is_bare.then(|| quoting(list, start..start + item.len()))
    };
    edit::apply(
        list,
        &items(list)
            .into_iter()
            .filter_map(quote)
            .collect::<Vec<_>>(),
    )
}
