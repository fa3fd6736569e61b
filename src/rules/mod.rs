//! The rules engine: typed facts, `choose` and `collect` tables, settings, and layers of them.
//!
//! It knows nothing of skills or catalogs. `docs/rules.md` describes the language.

pub(crate) mod analysis;
pub(crate) mod batch;
mod condition;
pub(crate) mod diff;
mod documents;
mod evaluate;
mod expression;
pub mod facts;
mod index;
mod interval;
mod lazy;
mod load;
pub mod migration;
mod names;
mod number;
mod overlap;
mod patterns;
mod regex_cost;
pub(crate) mod show;
mod space;
mod table;
pub(crate) mod testing;
pub mod trace;
pub(crate) mod typed;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::batch::Batch;
pub use self::documents::DocumentReader;
use self::evaluate::Evaluation;
use self::facts::Fact;
pub use self::facts::Facts;
use self::lazy::LazyMap;
use self::load::Shapes;
pub use self::migration::VERSION;
use self::table::CompiledTable;
pub use self::table::Row;
pub use self::trace::{Citation, Decision, Decisions};
pub(crate) use self::typed::declare;
pub use self::typed::{Contract, Describe, FactName, Section, Shape, Table};
use crate::diagnostics::{Code, Error, Finding, Result, Severity};
use crate::fs::{INPUT, Limits, embedded};
use crate::syntax::{Part, Schema, toml};
use crate::text::words;

/// Rules that have been merged and checked.
#[derive(Debug)]
pub struct Rules {
    layers: Vec<Arc<Layer>>,
    /// What became of the names in older layers.
    migration: migration::Migration,
    /// By [key](names).
    facts: IndexMap<String, Fact>,
    tables: LazyMap<CompiledTable>,
    settings: LazyMap<Value>,
    /// Gathered on first use, since an `if` may read them for each of thousands of files.
    all_settings: OnceLock<Value>,
    /// Paths of the settings that a layer removed with `false`.
    removed_settings: Vec<Vec<String>>,
    locks: Vec<load::locks::Lock>,
    limits: Limits,
    /// Worked out when a regex is first used.
    regex_excess: OnceLock<Option<Finding>>,
}

/// One file of rules.
#[derive(Debug)]
pub(crate) struct Layer {
    pub role: LayerRole,
    pub path: String,
    pub text: Cow<'static, str>,
    line_starts: OnceLock<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LayerRole {
    BuiltIn,
    /// Reached through `extends`.
    Extended,
    Project,
    /// Given with `--rules`.
    Extra,
}

impl Layer {
    pub fn new(role: LayerRole, path: &str, text: impl Into<Cow<'static, str>>) -> Arc<Self> {
        Arc::new(Self {
            role,
            path: path.to_owned(),
            text: text.into(),
            line_starts: OnceLock::new(),
        })
    }

    pub fn built_in() -> Arc<Self> {
        Self::new(LayerRole::BuiltIn, "built-in/rules.toml", embedded::RULES)
    }

    /// The file that holds the byte at `offset`, and where in the layer's text that file starts.
    fn file_at(&self, offset: usize) -> (&str, usize) {
        match self.role {
            LayerRole::BuiltIn => embedded::rules_file_at(offset),
            LayerRole::Extended | LayerRole::Project | LayerRole::Extra => (&self.path, 0),
        }
    }

    /// The file and line of the byte at `offset`.
    fn locate(&self, offset: usize) -> (&str, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter().chain(ends.map(|end| end + 1)).collect()
        });
        let (file, file_start) = self.file_at(offset);
        let earlier_lines = starts.partition_point(|&start| start < file_start);
        (
            file,
            starts.partition_point(|&start| start <= offset) - earlier_lines,
        )
    }
}

/// Where something was written.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    layer: usize,
    span: Range<usize>,
}

impl Rules {
    /// The rules that ship with skillrules, with no team's changes.
    pub fn built_in() -> Self {
        load::merged(vec![Layer::built_in()], &[toml::Table::default()]).0
    }

    /// The built-in rules with `text` laid over them, as a project's `rules.toml` would be.
    pub fn parse(text: &str) -> Result<Self> {
        let layers = vec![
            Layer::built_in(),
            Layer::new(LayerRole::Extra, INPUT, text.to_owned()),
        ];
        Self::load(layers, &|name| Ok(Schema::built_in(name)))
    }

    /// One table's answer for `facts`, with the reason that each row won or lost.
    pub fn decide(&self, table: &str, facts: &Facts) -> Result<Decision> {
        let table = self.current_name(table);
        self.evaluate(&self.scoped_to(table, facts))?
            .decision(table)
    }

    /// Later layers patch earlier ones. Every mistake in all of them is reported together.
    pub(crate) fn load(layers: Vec<Arc<Layer>>, shapes: Shapes<'_>) -> Result<Self> {
        load::load(layers, shapes).map_err(|findings| Error::Rules { findings })
    }

    fn evaluate<'r: 'f, 'f>(&'r self, facts: &'f Facts) -> Result<Evaluation<'r, 'f>> {
        facts.check(self)?;
        Ok(Evaluation::new(self, facts))
    }

    pub(crate) fn layers(&self) -> &[Arc<Layer>] {
        &self.layers
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn fact(&self, name: &str) -> Option<&Fact> {
        self.facts.get(name)
    }

    /// The values that the fact `name` lists, in their order.
    pub(crate) fn listed(&self, name: &str) -> &[String] {
        self.fact(name).map_or(&[], Fact::listed)
    }

    /// The rows of a table that a team has written or changed. It parses no built-in table.
    pub(crate) fn team_rows<'r>(&'r self, table: &str) -> impl Iterator<Item = &'r Row> + use<'r> {
        let table = self
            .tables
            .parsed_one(table)
            .filter(|table| table.customised);
        table
            .into_iter()
            .flat_map(CompiledTable::rows)
            .filter(|row| !row.is_built_in())
    }

    /// A table that is not there has no rows.
    pub(crate) fn rows<'r>(&'r self, table: &str) -> impl Iterator<Item = &'r Row> + use<'r> {
        self.tables
            .get(table)
            .into_iter()
            .flat_map(CompiledTable::rows)
    }

    fn table(&self, name: &str) -> Result<&CompiledTable> {
        self.tables.get(name).ok_or_else(|| {
            Error::request(
                format!("there is no table `{name}`"),
                words::suggest(name, self.tables.names()),
            )
        })
    }

    /// The section `[settings.NAME]`.
    fn settings<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let section = self.settings.get(name);
        T::deserialize(section.unwrap_or_default()).map_err(|error| {
            let path = self.layers.last().map_or("", |layer| &layer.path);
            let finding = Finding::error(
                Code::RulesShape,
                path,
                format!("`settings.{name}`: {error}"),
            );
            Error::rules(
                finding.help("`skillrules rules show settings` prints the settings in force"),
            )
        })
    }

    /// The sections of `[settings]` that are `wanted`, as one value.
    fn settings_value(&self, wanted: impl Fn(&str) -> bool) -> Value {
        let names = self.settings.names().filter(|name| wanted(name));
        names
            .filter_map(|name| Some((name, self.settings.get(name)?.clone())))
            .collect()
    }

    fn all_settings(&self) -> &Value {
        self.all_settings
            .get_or_init(|| self.settings_value(|_| true))
    }

    /// An error in the rules at the place of `row`.
    pub(crate) fn blame(
        &self,
        row: &Row,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Error {
        Error::rules(
            self.finding(Code::RulesShape, &row.origin, message)
                .help(help),
        )
    }

    /// A warning at the setting that `path` leads to, if a team has written it.
    pub(crate) fn at_setting(&self, code: Code, path: &[&str], message: String) -> Option<Finding> {
        let path: Vec<_> = ["settings"]
            .iter()
            .chain(path)
            .map(|step| (*step).to_owned())
            .collect();
        let (documents, _) = load::parse_all(&self.layers);
        let origin = documents
            .iter()
            .enumerate()
            .rev()
            .find_map(|(layer, document)| {
                let (steps, span) = toml::locate(document, &path, Part::Value)?;
                (steps == path.len()).then_some(Origin { layer, span })
            });
        Some(
            self.finding(code, &origin?, message)
                .with_severity(Severity::Warning),
        )
    }

    /// An error at the setting that `path` leads to, with which a job cannot go on.
    pub(crate) fn refuse_setting(&self, path: &[&str], message: String, help: String) -> Error {
        let placed = self.at_setting(Code::RulesUnknown, path, message.clone());
        let finding = placed.unwrap_or_else(|| Finding::error(Code::RulesUnknown, "", message));
        Error::rules(finding.with_severity(Severity::Error).help(help))
    }

    /// A warning that `row` uses a name which is legal, but refers to nothing.
    pub(crate) fn unknown_in(&self, row: &Row, message: String, help: String) -> Finding {
        self.finding(Code::RulesUnknown, &row.origin, message)
            .with_severity(Severity::Warning)
            .help(help)
    }

    /// `finding`, moved to where `row` is written.
    pub(crate) fn at_row(&self, row: &Row, finding: Finding) -> Finding {
        row.origin.place(&self.layers, finding)
    }

    /// `FILE:LINE`.
    pub(crate) fn place_of(&self, row: &Row) -> String {
        let place = self.place(&row.origin);
        format!("{}:{}", place.file, place.line)
    }

    fn finding(&self, code: Code, origin: &Origin, message: impl Into<String>) -> Finding {
        origin.finding(&self.layers, code, message)
    }

    /// The names that any row may test.
    fn names(&self) -> impl Iterator<Item = &str> {
        let keys = self
            .facts
            .keys()
            .map(String::as_str)
            .chain(self.tables.names());
        keys.filter(|key| names::owner(key).is_none())
    }
}

impl Origin {
    fn finding(&self, layers: &[Arc<Layer>], code: Code, message: impl Into<String>) -> Finding {
        self.place(layers, Finding::error(code, "", message))
    }

    fn place(&self, layers: &[Arc<Layer>], finding: Finding) -> Finding {
        let layer = &layers[self.layer];
        let (file, start) = layer.file_at(self.span.start);
        let span = self.span.start - start..self.span.end - start;
        Finding {
            path: file.to_owned(),
            ..finding
        }
        .at(&layer.text[start..], span)
    }

    fn is_built_in(&self) -> bool {
        self.layer == 0
    }
}

#[cfg(test)]
mod tests;
