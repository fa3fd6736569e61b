//! A skill's frontmatter as clients read it, which for most of them is more forgiving than YAML.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::files::limits::Limits;
use crate::files::text::{self, Encoding, Text};
use crate::inspect::entries::{split_key, without_comment};
use crate::inspect::inspection;
use crate::parse::{frontmatter, yaml};
use crate::prose::words;
use crate::report::codes::Code;

/// Something in a skill's file that some clients repair, and for which others drop the skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Departure {
    NotUtf8,
    ByteOrderMark,
    BlankLineFirst,
    NoFrontmatter,
    UnquotedColon,
    TwoBrackets,
    UnclosedQuote,
    TabIndent,
    RepeatedKey,
    RepeatedDescription,
    InvalidYaml,
    ListedHint,
    ListedDescription,
    EmptyDescription,
    NameNotAscii,
}

impl Departure {
    /// The code under which `check` reports it.
    pub fn code(self) -> Code {
        match self {
            Self::NotUtf8 | Self::ByteOrderMark => Code::Encoding,
            Self::BlankLineFirst | Self::NoFrontmatter => Code::FrontmatterMissing,
            Self::UnquotedColon
            | Self::TwoBrackets
            | Self::UnclosedQuote
            | Self::TabIndent
            | Self::RepeatedKey
            | Self::RepeatedDescription
            | Self::InvalidYaml => Code::YamlSyntax,
            Self::ListedHint => Code::HintNotText,
            Self::ListedDescription | Self::EmptyDescription => Code::Schema,
            Self::NameNotAscii => Code::NamePortability,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::NotUtf8 => "the file is not UTF-8",
            Self::ByteOrderMark => "the file starts with a byte-order mark",
            Self::BlankLineFirst => "a blank line stands above the opening `---`",
            Self::NoFrontmatter => "the file does not start with frontmatter",
            Self::UnquotedColon => "the frontmatter is not valid YAML: a bare value holds `: `",
            Self::TwoBrackets => {
                "the frontmatter is not valid YAML: a value starts with a bracket, and is no list"
            }
            Self::UnclosedQuote => "the frontmatter is not valid YAML: a quote is never closed",
            Self::TabIndent => "the frontmatter is not valid YAML: it is indented with a tab",
            Self::RepeatedKey => "the frontmatter is not valid YAML: a key is given twice",
            Self::RepeatedDescription => {
                "the frontmatter is not valid YAML: `description` is given twice"
            }
            Self::InvalidYaml => "the frontmatter is not valid YAML",
            Self::ListedHint => "the argument hint is read as a list, not as text",
            Self::ListedDescription => "`description` is not text",
            Self::EmptyDescription => "`description` is empty",
            Self::NameNotAscii => "`name` is not ASCII",
        }
    }
}

#[derive(Default)]
pub struct Header {
    /// The keys as the most forgiving client reads them.
    pub fields: Value,
    pub faults: Vec<Departure>,
    /// The offset at which the body starts.
    pub body: usize,
}

impl Header {
    pub fn read(text: &Text, hint_key: &str, limits: &Limits) -> Self {
        let parsed = frontmatter::layout(&text.content).ok();
        let fields =
            parsed.and_then(|layout| frontmatter::fields(&text.content, &layout, limits).ok());
        Self::with_fields(text, fields, hint_key, limits)
    }

    /// For a caller that has parsed the frontmatter already. `fields` is `None` if that failed.
    pub fn with_fields(
        text: &Text,
        fields: Option<Value>,
        hint_key: &str,
        limits: &Limits,
    ) -> Self {
        let mut header = Self::default();
        header.faults.extend(match text.encoding {
            Encoding::Utf8 => None,
            Encoding::Utf8WithMark => Some(Departure::ByteOrderMark),
            Encoding::Utf16 | Encoding::Invalid => Some(Departure::NotUtf8),
        });
        let Ok(layout) = frontmatter::layout(&text.content) else {
            header.faults.push(Departure::NoFrontmatter);
            return header;
        };
        if inspection::blank_start(&text.content) > 0 {
            header.faults.push(Departure::BlankLineFirst);
        }
        header.body = layout.body;
        header.fields = fields
            .unwrap_or_else(|| salvage(&text.content[layout.yaml], &mut header.faults, limits));
        header.note_odd_values(hint_key);
        header
    }

    fn note_odd_values(&mut self, hint_key: &str) {
        let (description, hint) = (&self.fields["description"], &self.fields[hint_key]);
        let found = [
            (Departure::ListedHint, hint.is_array() || hint.is_object()),
            (
                Departure::ListedDescription,
                description.is_array() || description.is_object(),
            ),
            (
                Departure::EmptyDescription,
                description
                    .as_str()
                    .is_some_and(|text| text.trim().is_empty()),
            ),
            (
                Departure::NameNotAscii,
                self.fields["name"]
                    .as_str()
                    .is_some_and(|name| !name.is_ascii()),
            ),
        ];
        self.faults.extend(
            found
                .into_iter()
                .filter(|(_, is_found)| *is_found)
                .map(|(fault, _)| fault),
        );
    }
}

/// Reads invalid YAML a key at a time, taking a value that does not parse as the text it looks like.
fn salvage(yaml: &str, faults: &mut Vec<Departure>, limits: &Limits) -> Value {
    let (mut fields, earlier_faults) = (serde_json::Map::new(), faults.len());
    let is_too_costly = yaml.len() > limits.frontmatter_bytes
        || yaml::parse(yaml, limits).is_err_and(|fault| fault.is_limit);
    let affordable = if is_too_costly { "" } else { yaml };
    let key_lines =
        text::lines(affordable).filter(|(_, line)| split_key(line.trim_end()).is_some());
    let starts: Vec<usize> = key_lines
        .map(|(start, _)| start)
        .chain([affordable.len()])
        .collect();
    for entry in starts.windows(2).map(|bounds| &yaml[bounds[0]..bounds[1]]) {
        let Some((key, written)) = entry.split_once(':') else {
            continue;
        };
        let (key, written) = (key.trim_end(), written.trim());
        let value = match yaml::parse(entry, limits) {
            Ok(parsed) => parsed[key].clone(),
            Err(_) => {
                faults.push(fault_in(entry, written));
                words::one_line(without_comment(written)).into()
            }
        };
        if fields.insert(key.to_owned(), value).is_some() {
            faults.push(if key == "description" {
                Departure::RepeatedDescription
            } else {
                Departure::RepeatedKey
            });
        }
    }
    if faults.len() == earlier_faults {
        faults.push(Departure::InvalidYaml);
    }
    fields.into()
}

fn fault_in(entry: &str, value: &str) -> Departure {
    match value.chars().next() {
        _ if entry.contains("\n\t") => Departure::TabIndent,
        Some(quote @ ('"' | '\'')) if value.matches(quote).count() == 1 => Departure::UnclosedQuote,
        Some('[') if value.contains(']') => Departure::TwoBrackets,
        Some('"' | '\'') => Departure::InvalidYaml,
        _ if value.contains(": ") || value.ends_with(':') => Departure::UnquotedColon,
        _ => Departure::InvalidYaml,
    }
}
