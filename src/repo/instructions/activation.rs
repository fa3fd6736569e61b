//! When an instruction file applies, by what its frontmatter says.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::dialect;
use super::sources::InvalidYaml;
use crate::diagnostics::Fault;
use crate::diagnostics::findings::raise_limit;
use crate::fs::Limits;
use crate::repo::{PathGlobs, Reading, SourceKind, Sources};
use crate::syntax::frontmatter::fields;
use crate::syntax::{Absence, Fences, Field, Form, frontmatter, lenient, yaml};
use crate::text::{edit, words};

/// The glob that a client takes for "always".
const EVERYTHING: &str = "**";

/// When an instruction file applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// To every path in the folder that it governs.
    #[default]
    Always,
    /// To the paths that its globs match.
    Path,
    /// When its description fits the task.
    Description,
    /// When someone asks for it.
    Manual,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Default)]
pub struct Activation {
    pub mode: Mode,
    pub globs: PathGlobs,
    /// Where the globs are written.
    pub globs_span: Range<usize>,
    pub description: String,
    /// Whether the client does not load the file at all.
    pub is_dropped: bool,
    /// Whether its author keeps it from coding agents, as a rule for reviews alone.
    pub is_not_for_coding: bool,
    /// What is broken, and in the client's reading also what it misunderstands.
    pub faults: Vec<Fault>,
}

impl Activation {
    fn report(&mut self, field: &Field<'_>, message: String, help: &str) {
        self.faults
            .push(Fault::new(field.span.clone(), message, help));
    }
}

pub struct HeaderReader<'a> {
    pub text: &'a str,
    pub source: &'a SourceKind,
    pub sources: &'a Sources,
    pub reading: Reading,
    pub limits: &'a Limits,
}

impl<'a> HeaderReader<'a> {
    pub fn read(&self) -> Activation {
        let mut activation = Activation::default();
        let fields = self.fields(&mut activation);
        if let Some(field) = find(&fields, &self.source.description_key) {
            activation.description = field.prose();
        }
        let form = find(&fields, &self.source.globs_key)
            .and_then(|field| self.read_globs(field, &mut activation));
        activation.is_not_for_coding = fields.iter().any(|field| {
            let excluding = self.source.not_for_coding.get(field.key);
            excluding
                .is_some_and(|values| field.globs().1.iter().any(|stated| values.contains(stated)))
        });
        activation.mode = self.mode(&fields, form, &mut activation);
        if self.reading == Reading::Client && activation.globs.written().next().is_none() {
            activation.faults.extend(self.foreign_globs(&fields));
        }
        activation
    }

    fn client(&self) -> &str {
        self.source.main_reader()
    }

    fn reads_frontmatter(&self) -> bool {
        let SourceKind {
            globs_key,
            always_key,
            description_key,
            mode_key,
            ..
        } = self.source;
        [globs_key, always_key, description_key, mode_key]
            .iter()
            .any(|key| key.is_some())
    }

    /// The fields that count in this reading.
    fn fields(&self, activation: &mut Activation) -> Vec<Field<'a>> {
        let is_client = self.reading == Reading::Client;
        let fault = match frontmatter::fences(self.text) {
            Ok(fences) => {
                let fields = fields::of(self.text, &fences);
                match self.unread_header(&fences, &fields).filter(|_| is_client) {
                    None => return fields,
                    fault => fault,
                }
            }
            Err(Absence::NoClosingFence { opened }) if self.reads_frontmatter() => {
                Some(Fault::new(
                    opened..opened + 3,
                    "the frontmatter is never closed, so none of its keys is read",
                    "add a line of `---` after the last key",
                ))
            }
            Err(_) if self.reads_frontmatter() && self.text.starts_with("---\r") => {
                let fault = Fault::new(
                    0..3,
                    "the frontmatter is not read",
                    "save it with LF or CRLF",
                );
                Some(fault.with_hidden_cause(self.text))
            }
            Err(_) => (is_client && self.source.needs_frontmatter).then(|| {
                let message = format!("{} drops a rule that has no frontmatter", self.client());
                Fault::new(
                    0..0,
                    message,
                    "begin it with `---`, the keys that say when it applies, and `---`",
                )
            }),
        };
        activation.faults.extend(fault);
        activation.is_dropped = is_client && self.source.needs_frontmatter;
        Vec::new()
    }

    /// Why the client takes no key from a frontmatter that is there.
    fn unread_header(&self, fences: &Fences, fields: &[Field<'_>]) -> Option<Fault> {
        let client = self.client();
        let keys = [
            &self.source.globs_key,
            &self.source.always_key,
            &self.source.mode_key,
        ];
        keys.iter().find_map(|key| find(fields, key))?;
        if !self.text.starts_with("---") {
            let message = format!("{client} reads frontmatter only from the first line");
            return Some(Fault::new(0..0, message, "remove what is above `---`"));
        }
        if self.source.invalid_yaml == InvalidYaml::Tolerated {
            return None;
        }
        let fault = frontmatter::values(self.text, fences, self.limits).err()?;
        if self.source.invalid_yaml == InvalidYaml::Requoted
            && yaml::parse(&requoted(self.text, fences, fields), self.limits).is_ok()
        {
            return None;
        }
        let message = format!(
            "{client} ignores this frontmatter, which is not valid YAML: {}",
            fault.message
        );
        Some(Fault::new(
            fault.span,
            message,
            "put each glob and description in double quotes",
        ))
    }

    /// How the globs are written, unless the client behaves as if there were none.
    fn read_globs(&self, field: &Field<'_>, activation: &mut Activation) -> Option<Form> {
        let client = self.client();
        let key = field.key;
        let dialect = self.source.dialect();
        let (form, written) = field.globs();
        if let Some(opener) = field.unclosed() {
            activation.report(
                field,
                format!("the `{opener}` in `{key}` is never closed"),
                "close it",
            );
        }
        let is_client = self.reading == Reading::Client;
        let is_ignored = is_client && self.source.ignored_forms.contains(&form);
        let is_garbled = is_client && self.source.garbled_forms.contains(&form);
        if (is_ignored || is_garbled) && !written.is_empty() {
            let message = format!(
                "{client} does not read `{key}` written {}",
                form.description()
            );
            activation.report(
                field,
                message,
                &format!("write `{key}: {}`", self.safe_spelling(&written)),
            );
        }
        if is_ignored {
            return None;
        }
        let mut globs = PathGlobs::new(dialect, self.reading);
        for glob in written
            .iter()
            .filter(|_| !is_garbled)
            .take(self.limits.glob_patterns)
        {
            let shown = words::clipped(glob, 80);
            if let Err(error) = globs.push(glob, dialect, self.reading, self.limits) {
                activation.report(
                    field,
                    format!("the glob `{shown}` matches nothing: {error}"),
                    "correct it",
                );
            } else if let Some(why) = dialect.misreading(glob).filter(|_| is_client) {
                activation.report(
                    field,
                    format!("{client} misreads the glob `{shown}`: {why}"),
                    "write it as `src/**/*.ts` is written",
                );
            }
        }
        if written.len() > self.limits.glob_patterns {
            let message = format!(
                "only the first {} globs are read",
                self.limits.glob_patterns
            );
            activation.report(field, message, &raise_limit("glob_patterns"));
        }
        (activation.globs, activation.globs_span) = (globs, field.span.clone());
        // With nothing written, only an empty list says anything.
        (!written.is_empty() || form == Form::InlineList).then_some(form)
    }

    /// The same globs in a form that the client reads.
    fn safe_spelling(&self, globs: &[String]) -> String {
        let mut unread = self
            .source
            .ignored_forms
            .iter()
            .chain(&self.source.garbled_forms);
        if unread.any(|form| *form == Form::Commas) {
            words::clipped(&format!("[\"{}\"]", globs.join("\", \"")), 200)
        } else {
            words::clipped(&format!("\"{}\"", globs.join(",")), 200)
        }
    }

    fn mode(&self, fields: &[Field<'_>], form: Option<Form>, activation: &mut Activation) -> Mode {
        let has_globs = activation.globs.written().next().is_some();
        if let Some(key) = &self.source.mode_key {
            return self.stated_mode(key, fields, has_globs, activation);
        }
        let is_garbled = form.is_some_and(|form| self.source.garbled_forms.contains(&form));
        if self.is_always_on(fields, activation) || activation.globs.written().eq([EVERYTHING]) {
            Mode::Always
        } else if has_globs || (is_garbled && !activation.faults.is_empty()) {
            Mode::Path
        } else if let Some(mode) = form.and(self.source.empty_list_mode) {
            mode
        } else if !activation.description.is_empty() {
            Mode::Description
        } else {
            self.source.default_mode
        }
    }

    fn stated_mode(
        &self,
        key: &str,
        fields: &[Field<'_>],
        has_globs: bool,
        activation: &mut Activation,
    ) -> Mode {
        let modes = &self.source.modes;
        let default = self.source.default_mode;
        let field = find(fields, &self.source.mode_key);
        let stated = field.map(Field::text).unwrap_or_default();
        let mode = modes
            .iter()
            .find(|(value, _)| lenient::same_name(value, &stated))
            .map(|(_, mode)| *mode);
        let globs_key = self.source.globs_key.as_deref().unwrap_or_default();
        let fault = match (field, mode) {
            (Some(field), None) => Some(Fault::new(
                field.span.clone(),
                format!("`{key}` cannot be `{}`", words::clipped(&stated, 60)),
                words::suggest(&stated, modes.keys().map(String::as_str)),
            )),
            _ if self.reading == Reading::Author || !activation.faults.is_empty() => None,
            (Some(field), Some(Mode::Path)) if !has_globs => Some(Fault::new(
                field.span.clone(),
                format!("the rule applies by path, and has no `{globs_key}`"),
                format!("add `{globs_key}`"),
            )),
            (Some(field), Some(_)) => {
                let mut needed = self.source.needs_keys.get(&stated).into_iter().flatten();
                let absent = needed.find(|needed| fields.iter().all(|field| field.key != *needed));
                absent.map(|absent| {
                    Fault::new(
                        field.span.clone(),
                        format!(
                            "{} does not use such a rule without `{absent}`",
                            self.client()
                        ),
                        format!("add `{absent}`"),
                    )
                })
            }
            (None, _) if has_globs => Some(Fault::new(
                activation.globs_span.clone(),
                format!(
                    "{} reads `{globs_key}` only when `{key}` says so",
                    self.client()
                ),
                modes
                    .iter()
                    .filter(|(_, mode)| **mode == Mode::Path)
                    .map(|(value, _)| format!("add `{key}: {value}`"))
                    .collect::<String>(),
            )),
            _ => None,
        };
        activation.faults.extend(fault);
        mode.unwrap_or(default)
    }

    fn is_always_on(&self, fields: &[Field<'_>], activation: &mut Activation) -> bool {
        let Some(field) = find(fields, &self.source.always_key).filter(|field| is_true(field))
        else {
            return false;
        };
        if self.reading == Reading::Client
            && (field.is_quoted() || !field.text().eq_ignore_ascii_case("true"))
        {
            let message = format!(
                "{} takes this `{}` for text, and not for true",
                self.client(),
                field.key
            );
            activation.faults.push(Fault::new(
                field.span.clone(),
                message,
                "write `true`, with no quotes",
            ));
            return false;
        }
        true
    }

    /// Globs under another client's key, or under a misspelling of this client's key.
    fn foreign_globs(&self, fields: &[Field<'_>]) -> Option<Fault> {
        let own_key = self.source.globs_key.as_deref();
        let always_keys = self.sources.iter().map(|source| &source.always_key);
        if always_keys.filter_map(|key| find(fields, key)).any(is_true) {
            return None;
        }
        let globs_keys = self
            .sources
            .iter()
            .filter_map(|source| source.globs_key.as_deref());
        let field = fields
            .iter()
            .filter(|field| Some(field.key) != own_key)
            .find(|field| {
                let narrows = field.globs().1.iter().any(|glob| dialect::narrows(glob));
                words::within(1, field.key, globs_keys.clone()).is_some() && narrows
            })?;
        let help = match own_key {
            Some(key) => format!("rename the key to `{key}`"),
            None => {
                "this file applies to its whole folder; move the text to a rule that takes globs"
                    .to_owned()
            }
        };
        let message = format!(
            "{} does not read `{}` in this file",
            self.client(),
            field.key
        );
        Some(Fault::new(field.span.clone(), message, help))
    }
}

/// Of a key that is written twice, the last counts.
fn find<'f, 't>(fields: &'f [Field<'t>], key: &Option<String>) -> Option<&'f Field<'t>> {
    let key = key.as_deref()?;
    fields.iter().rfind(|field| field.key == key)
}

fn is_true(field: &Field<'_>) -> bool {
    lenient::boolean(&field.text()) == Some(true)
}

/// The frontmatter with each bare value of one line in quotes.
fn requoted(text: &str, fences: &Fences, fields: &[Field<'_>]) -> String {
    let bare = fields
        .iter()
        .filter(|field| !field.is_quoted() && !text[field.span.clone()].contains('\n'));
    let edits = bare.map(|field| {
        let end = field.span.end - fences.yaml.start;
        edit::Edit {
            span: end - field.raw.len()..end,
            text: serde_json::Value::from(field.raw).to_string(),
        }
    });
    edit::apply(&text[fences.yaml.clone()], &edits.collect::<Vec<_>>())
}
