//! Structured data from a file, able to say on which line any part of it stands.

use std::ops::Range;
use std::sync::OnceLock;

use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::Value;

use super::spans::SpanTree;
use super::tree::Budget;
use super::{Schema, Violation, frontmatter, json_text, lenient, toml, tree, yaml};
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Fault, Finding};
use crate::fs::{Limits, Root, Source};
use crate::text;

/// Which half of `key: value` a problem is with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Key,
    Value,
}

#[derive(Clone, Debug)]
enum DataSyntax {
    /// In these bytes of the text.
    Yaml(Range<usize>),
    Json(Range<usize>),
    Toml,
}

#[derive(Clone, Debug)]
pub struct DataFile {
    pub path: String,
    pub text: String,
    pub value: Value,
    syntax: DataSyntax,
    /// Worked out when the first finding is placed.
    spans: OnceLock<SpanTree>,
}

const JSON_ADVICE: &str =
    "JSON takes straight double quotes, each key once, and no comments or trailing commas";

/// A file full of violations gets only this many, since nobody reads more.
pub const MOST_VIOLATIONS: usize = 50;
/// In a larger text, placing takes far more memory than parsing did. A message names its key anyway.
const MOST_PLACED_BYTES: usize = 2 << 20;

impl DataFile {
    pub fn frontmatter(path: &str, text: String, limits: &Limits) -> Result<Self, Finding> {
        let (value, fences) = frontmatter::parse(path, &text, limits)?;
        Ok(Self::from_yaml(path, text, value, fences.yaml))
    }

    /// For a `value` that was already parsed from the bytes `span` of `text`.
    pub fn from_yaml(path: &str, text: String, value: Value, span: Range<usize>) -> Self {
        Self::new(path, text, value, DataSyntax::Yaml(span))
    }

    fn new(path: &str, text: String, value: Value, syntax: DataSyntax) -> Self {
        Self {
            path: path.to_owned(),
            text,
            value,
            syntax,
            spans: OnceLock::new(),
        }
    }

    /// JSON, bare or inside a Markdown code fence as a model writes it.
    pub fn json(path: &str, text: String, limits: &Limits) -> Result<Self, Finding> {
        let span = unfenced(&text);
        let value = parse_json(&text, span.clone(), limits)
            .map_err(|fault| fault.finding(Code::Syntax, path, &text))?;
        Ok(Self::new(path, text, value, DataSyntax::Json(span)))
    }

    pub fn toml(path: &str, text: String, limits: &Limits) -> Result<Self, Finding> {
        let table = toml::check_size(&text, limits).and_then(|()| toml::parse(&text));
        let table = table.map_err(|fault| fault.finding(Code::Syntax, path, &text))?;
        let value = toml::table_to_json(&table);
        Ok(Self::new(path, text, value, DataSyntax::Toml))
    }

    pub fn read_json(root: &Root, source: &Source) -> Result<Self, Finding> {
        let (path, text) = root.read_source(source)?;
        Self::json(&path, text, &root.limits)
    }

    /// JSON, TOML or YAML, by the file's extension or else by how it starts.
    pub fn read(root: &Root, source: &Source) -> Result<Self, Finding> {
        let (path, text) = root.read_source(source)?;
        let first = text
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with('#'));
        let first = first.unwrap_or_default();
        let assigns =
            first.starts_with('[') || first.split(':').next().is_some_and(|key| key.contains('='));
        match path
            .rsplit('.')
            .next()
            .map(str::to_ascii_lowercase)
            .as_deref()
        {
            Some("json") => Self::json(&path, text, &root.limits),
            Some("toml") => Self::toml(&path, text, &root.limits),
            Some("yaml" | "yml") => Self::yaml(&path, text, &root.limits),
            _ if first.starts_with(['{', '`']) => Self::json(&path, text, &root.limits),
            _ if assigns => Self::toml(&path, text, &root.limits),
            _ => Self::yaml(&path, text, &root.limits),
        }
    }

    pub fn yaml(path: &str, text: String, limits: &Limits) -> Result<Self, Finding> {
        // YAML between `---` fences would otherwise parse as a document followed by an empty document.
        let fenced = frontmatter::fences(&text)
            .ok()
            .filter(|fences| text[fences.body..].trim().is_empty());
        let whole = fenced.unwrap_or(frontmatter::Fences {
            yaml: 0..text.len(),
            body: text.len(),
        });
        let value = frontmatter::values(&text, &whole, limits)
            .map_err(|fault| fault.finding(Code::Syntax, path, &text))?;
        Ok(Self::from_yaml(path, text, value, whole.yaml))
    }

    /// Rewrites what people vary into the one form that `schema` describes.
    pub fn conformed(mut self, schema: &Schema) -> Result<Self, Finding> {
        let mut spellings = self.spellings();
        if self.text.contains("<<") {
            yaml::merge_keys(&mut self.value);
            yaml::merge_keys(&mut spellings);
        }
        match lenient::conform(&mut self.value, &spellings, schema.shape()) {
            Ok(()) => Ok(self),
            Err(violation) => Err(self.violation(violation)),
        }
    }

    /// How its numbers are written, if one may have lost something in parsing, as `3.10` does.
    fn spellings(&self) -> Value {
        let may_differ = tree::has_fraction(&self.value) || self.text.contains("0x");
        let spans = may_differ.then(|| self.spans()).flatten();
        spans
            .map(|(spans, _)| spans.spellings())
            .unwrap_or_default()
    }

    /// With the bytes of the text that they count from. `None` for TOML, whose parser keeps its own.
    fn spans(&self) -> Option<(&SpanTree, Range<usize>)> {
        let (read, within): (fn(&str) -> SpanTree, _) = match &self.syntax {
            DataSyntax::Yaml(within) => (SpanTree::of_yaml, within.clone()),
            DataSyntax::Json(within) => (SpanTree::of_json, within.clone()),
            DataSyntax::Toml => return None,
        };
        let text =
            Some(&self.text[within.clone()]).filter(|text| text.len() <= MOST_PLACED_BYTES)?;
        Some((self.spans.get_or_init(|| read(text)), within))
    }

    /// The top-level keys of a file of answers, where no schema says which there may be.
    pub fn entries(&self) -> Result<&serde_json::Map<String, Value>, Finding> {
        let Some(entries) = self.value.as_object() else {
            return Err(
                Finding::error(Code::Schema, &self.path, "the file is not a set of keys")
                    .help("write each name with its value"),
            );
        };
        let mut seen = std::collections::HashSet::new();
        match entries
            .keys()
            .find(|key| !seen.insert(lenient::letters(key).collect::<Vec<u8>>()))
        {
            Some(key) => Err(self.violation(lenient::duplicate(key))),
            None => Ok(entries),
        }
    }

    /// Refuses a stored file whose version, under `key`, is past the `newest` that this build reads.
    pub fn readable_version(&self, key: &str, newest: u64) -> Result<(), Finding> {
        let Some(newer) = self.value[key].as_u64().filter(|&version| version > newest) else {
            return Ok(());
        };
        let finding = Finding::too_new(Code::Schema, &self.path, "this file is", newer, newest);
        Err(self.place(finding, &[key], Part::Value))
    }

    pub fn is_toml(&self) -> bool {
        matches!(self.syntax, DataSyntax::Toml)
    }

    /// TOML is parsed again for each finding that is placed, so a large file gets fewer.
    pub fn most_violations(&self) -> usize {
        let reparsed = if self.is_toml() { self.text.len() } else { 0 };
        (MOST_PLACED_BYTES / reparsed.max(1)).clamp(1, MOST_VIOLATIONS)
    }

    pub fn violations(&self, schema: &Schema) -> Vec<Finding> {
        let violations = schema
            .violations(&self.value)
            .into_iter()
            .take(self.most_violations());
        violations
            .map(|violation| self.violation(violation))
            .collect()
    }

    /// The value as a `T`. The schema only explains a failure, so a sound file needs no validator.
    pub fn typed<T: DeserializeOwned>(&self, schema: &Schema) -> Result<T, Finding> {
        T::deserialize(&self.value).map_err(|error| {
            let first = self.violations(schema).into_iter().next();
            first.unwrap_or_else(|| Finding::error(Code::Schema, &self.path, error.to_string()))
        })
    }

    pub fn violation(&self, violation: Violation) -> Finding {
        let finding = Finding::error(Code::Schema, &self.path, violation.message)
            .help(violation.help)
            .about(format!("/{} {}", violation.path.join("/"), violation.rule));
        self.place(finding, &violation.path, violation.part)
    }

    /// Puts `finding` at the key or value that `path` leads to, or as near as there is one.
    pub fn place(&self, finding: Finding, path: &[impl ToString], part: Part) -> Finding {
        let path: Vec<String> = path.iter().map(ToString::to_string).collect();
        match self.span(&path, part) {
            Some(span) => finding.at(&self.text, span),
            None => finding,
        }
    }

    pub fn span(&self, path: &[String], part: Part) -> Option<Range<usize>> {
        if self.is_toml() {
            return Some(toml::locate(&toml::parse(&self.text).ok()?, path, part)?.1);
        }
        let (spans, within) = self.spans()?;
        let span = spans.locate(&self.text[within.clone()], path, part);
        Some(within.start + span.start..within.start + span.end)
    }
}

/// The inside of the first code fence, unless the text starts as JSON.
fn unfenced(text: &str) -> Range<usize> {
    if text.trim_start().starts_with(['{', '[']) {
        return 0..text.len();
    }
    let mut fences = text::lines(text).filter(|(_, line)| {
        ["```", "~~~"]
            .iter()
            .any(|fence| line.trim_start().starts_with(fence))
    });
    match fences.next() {
        Some((start, line)) => start + line.len()..fences.next().map_or(text.len(), |(end, _)| end),
        None => 0..text.len(),
    }
}

/// Each line that is not blank, with its number, as JSON or as what is wrong with it.
pub fn json_lines(
    path: &str,
    text: &str,
    limits: &Limits,
) -> Result<impl Iterator<Item = (u32, Result<Value, Fault>)>, Finding> {
    let lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty());
    if lines.clone().nth(limits.json_lines).is_some() {
        let message = format!("it has more than the limit of {} lines", limits.json_lines);
        return Err(Finding::error(Code::Unreadable, path, message).help(raise_limit("json_lines")));
    }
    Ok(lines.map(|(line, number)| (number, parse_json(line, 0..line.len(), limits))))
}

pub fn parse_json(text: &str, span: Range<usize>, limits: &Limits) -> Result<Value, Fault> {
    let json = &*json_text::without_lone_surrogates(&text[span.clone()]);
    let budget = Budget::for_json(limits);
    let mut reader = serde_json::Deserializer::from_str(json);
    let parsed = budget
        .seed()
        .deserialize(&mut reader)
        .and_then(|value| reader.end().map(|()| value));
    parsed.map_err(|error| {
        let line = text::lines(json).nth(error.line().saturating_sub(1));
        let line_start = line.map_or(json.len(), |(start, _)| start);
        let at = span.start + line_start + error.column().saturating_sub(1);
        let full = error.to_string();
        let message = full
            .rsplit_once(" at line ")
            .map_or(full.as_str(), |(message, _)| message);
        match budget.exceeded.get() {
            Some(setting) => Fault::over_limit(at..at + 1, message, setting),
            None => Fault::new(
                at..at + 1,
                format!("not valid JSON: {message}"),
                JSON_ADVICE,
            )
            .with_hidden_cause(text),
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn json(text: &str) -> Result<DataFile, Finding> {
        DataFile::json("f", text.to_owned(), &Limits::built_in())
    }

    #[test]
    fn json_is_found_inside_a_code_fence() {
        let document = json("The card:\n```json\n{\n\t\"a\": [1,\n2]}\n```\nDone.").unwrap();
        assert_eq!(document.value, json!({"a": [1, 2]}));
        assert_eq!(
            document
                .place(
                    Finding::error(Code::Schema, "f", ""),
                    &["a", "1"],
                    Part::Value
                )
                .line,
            5
        );
    }

    #[test]
    fn a_cause_that_cannot_be_seen_is_named() {
        for (text, cause) in [
            ("a = 1\rb = 2", "CR alone"),
            ("a\u{a0}= 1", "no-break space"),
            ("```\na = 1\n```", "code fence"),
        ] {
            let finding = DataFile::toml("f", text.to_owned(), &Limits::built_in()).unwrap_err();
            assert!(finding.message.contains(cause), "{finding}");
        }
    }

    #[test]
    fn a_duplicate_json_key_is_named_with_its_line() {
        let finding = json("{\"a\": 1,\n\"a\": 2}").unwrap_err();
        assert_eq!(
            (finding.line, finding.message.as_str()),
            (2, "not valid JSON: duplicate key `a`")
        );
    }
}
