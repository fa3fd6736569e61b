//! A command's options as a JSON Schema, and a call's JSON as a command line.

use std::any::TypeId;
use std::collections::HashMap;

use clap::{Arg, ArgAction};
use serde_json::{Map, Value, json};

use crate::diagnostics::{Error, Result};
use crate::jobs::select::review::ReviewScore;
use crate::syntax::{lenient, tree};
use crate::text::words;

/// An option that names a file of data takes the data itself too, since a model has it at hand.
const DOCUMENTS: [&str; 5] = ["answers", "card", "overlay", "pack", "scores"];
/// Options whose values are `KEY=VALUE`, which an object says better.
const PAIRS: [&str; 2] = ["fact", "scores"];

pub fn name(option: &Arg) -> String {
    option
        .get_long()
        .unwrap_or(option.get_id().as_str())
        .replace('-', "_")
}

/// For a tool that takes the options of any one of `forms`.
pub fn schema<'c>(forms: impl Iterator<Item = Vec<&'c Arg>>) -> Value {
    let forms: Vec<Vec<&Arg>> = forms.collect();
    let properties: Map<String, Value> = forms
        .iter()
        .flatten()
        .map(|option| (name(option), property(option)))
        .collect();
    let required = forms.iter().flatten().filter(|option| is_required(option));
    let required: Vec<_> = required
        .filter(|_| forms.len() == 1)
        .map(|option| name(option))
        .collect();
    json!({"type": "object", "properties": properties, "required": required})
}

/// A lone positional is optional on the command line only beside options that no tool offers.
fn is_required(option: &Arg) -> bool {
    option.is_required_set()
        || (option.is_positional() && matches!(option.get_action(), ArgAction::Set))
}

/// Such an option takes `true` for "given, with no value".
fn value_is_optional(option: &Arg) -> bool {
    option
        .get_num_args()
        .is_some_and(|count| count.min_values() == 0 && count.takes_values())
}

/// Every session pays for each character of this, so it has no description: the tool's own explains those that matter.
fn property(option: &Arg) -> Value {
    let name = name(option);
    let parsed = option.get_value_parser().type_id();
    let list = json!({"type": "array", "items": {"type": "string"}});
    match option.get_action() {
        ArgAction::SetTrue => json!({"type": "boolean"}),
        _ if PAIRS.contains(&name.as_str()) => {
            json!({"anyOf": [{"type": "object"}, {"type": "string"}, list]})
        }
        _ if DOCUMENTS.contains(&name.as_str()) => {
            json!({"anyOf": [{"type": "object"}, {"type": "string"}]})
        }
        _ if value_is_optional(option) => {
            json!({"anyOf": [{"type": "boolean"}, {"type": "string"}]})
        }
        ArgAction::Append => list,
        _ if parsed == TypeId::of::<usize>() => json!({"type": "integer"}),
        _ if parsed == TypeId::of::<ReviewScore>() => json!({"type": "number"}),
        _ => json!({"type": "string"}),
    }
}

pub struct CommandLine {
    pub words: Vec<String>,
    /// The documents that `words` name in place of files.
    pub inline: HashMap<String, String>,
}

impl CommandLine {
    /// No value can pass for an option: each is joined to its own by `=`, or follows `--`.
    pub fn of(command: &[&str], options: &[&Arg], given: Map<String, Value>) -> Result<Self> {
        let words = [crate::NAME]
            .iter()
            .chain(command)
            .map(|word| (*word).to_owned())
            .collect();
        let mut line = Self {
            words,
            inline: HashMap::new(),
        };
        let mut positional = vec!["--".to_owned()];
        let mut absent: Vec<_> = options
            .iter()
            .filter(|option| is_required(option))
            .collect();
        for (key, value) in given {
            let known = options
                .iter()
                .find(|option| lenient::same_name(&name(option), &key));
            let option = known.ok_or_else(|| {
                let names: Vec<String> = options.iter().map(|option| name(option)).collect();
                let help = words::suggest(&key, names.iter().map(String::as_str));
                Error::request(format!("`{}` takes no `{key}`", command.join(" ")), help)
            })?;
            absent.retain(|required| required.get_id() != option.get_id());
            match (option.get_long(), option.get_action()) {
                (Some(long), ArgAction::SetTrue) => {
                    let on = lenient::boolean(&tree::plain(&value));
                    let on = on.ok_or_else(|| misshapen(&key, "true or false"))?;
                    line.words.extend(on.then(|| format!("--{long}")));
                }
                (Some(long), _) if value_is_optional(option) && value.is_boolean() => {
                    line.words
                        .extend((value == true).then(|| format!("--{long}")));
                }
                (Some(long), _) => {
                    let values = line.values(option, value)?;
                    line.words
                        .extend(values.iter().map(|value| format!("--{long}={value}")));
                }
                (None, _) => positional.extend(line.values(option, value)?),
            }
        }
        if let Some(option) = absent.first() {
            let message = format!("`{}` needs `{}`", command.join(" "), name(option));
            return Err(Error::request(
                message,
                "the tool's input schema lists its arguments",
            ));
        }
        line.words.extend(positional);
        Ok(line)
    }

    /// Keeps a document, and gives the name that stands for it on the command line.
    fn hold(&mut self, name: &str, text: String) -> Vec<String> {
        let alias = format!("<{name}>");
        self.inline.insert(alias.clone(), text);
        vec![alias]
    }

    fn values(&mut self, option: &Arg, value: Value) -> Result<Vec<String>> {
        let name = &*name(option);
        // `scores` is one sheet for a review, and a list of pairs for a phase.
        let is_document =
            DOCUMENTS.contains(&name) && matches!(option.get_action(), ArgAction::Set);
        let scalar = |value: &Value| match value {
            Value::Array(_) | Value::Object(_) | Value::Null => Err(misshapen(name, "text")),
            plain => Ok(tree::plain(plain)),
        };
        match value {
            Value::Object(_) if is_document => Ok(self.hold(name, format!("{value:#}"))),
            Value::String(text) if is_document && text.trim_start().starts_with(['{', '`']) => {
                Ok(self.hold(name, text))
            }
            Value::Object(pairs) if PAIRS.contains(&name) => pairs
                .iter()
                .map(|(key, value)| Ok(format!("{key}={}", scalar(value)?)))
                .collect(),
            Value::Array(items) => items.iter().map(scalar).collect(),
            single => Ok(vec![scalar(&single)?]),
        }
    }
}

fn misshapen(name: &str, wanted: &str) -> Error {
    Error::request(
        format!("`{name}` takes {wanted}"),
        "the tool's input schema gives each type",
    )
}
