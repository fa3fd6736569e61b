//! From layers of TOML to checked rules, gathering every mistake on the way.

mod built_in;
mod expressions;
mod facts;
pub(super) mod locks;
mod references;
mod rows;
mod settings;
mod shapes;
pub mod table_traits;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use self::locks::Lock;
use super::facts::Fact;
use super::lazy::LazyMap;
use super::migration::Migration;
use super::table::{CompiledTable, TableKind};
use super::{Layer, LayerRole, Origin, Rules};
use crate::diagnostics::{Code, Finding, Severity, findings};
use crate::fs::Limits;
use crate::syntax::toml::Node;
use crate::syntax::{Schema, toml};
use crate::text::words;

/// Gives the schema of a name, with the team's own on top.
pub type Shapes<'a> = &'a dyn Fn(&str) -> Result<Schema, Finding>;

const SECTIONS: [&str; 9] = [
    "version", "extends", "locked", "facts", "inputs", "choose", "collect", "settings", "tests",
];

/// The rules while layers are being merged into them.
struct Draft<'a> {
    layers: &'a [Arc<Layer>],
    /// The index of the layer being read.
    layer: usize,
    /// Where in that layer the text being read starts.
    offset: usize,
    facts: IndexMap<String, Fact>,
    tables: LazyMap<CompiledTable>,
    settings: LazyMap<Value>,
    removed_settings: Vec<Vec<String>>,
    locks: Vec<Lock>,
    findings: Vec<Finding>,
}

pub fn load(layers: Vec<Arc<Layer>>, shapes: Shapes<'_>) -> Result<Rules, Vec<Finding>> {
    let (documents, migration) = parse_all(&layers);
    // These are reported alone, since a layer that cannot be read would cause false errors in later layers.
    let mut refusals = migration.findings.clone();
    refusals.retain(|finding| finding.severity == Severity::Error);
    if !refusals.is_empty() {
        return Err(refusals);
    }
    let (mut rules, mut findings) = merged(layers.clone(), &documents);
    rules.migration = migration;
    // The built-in layer alone is checked by the tests, which keeps that work out of every run.
    if layers.len() > 1 {
        findings.extend(shapes::check(&rules, &documents, shapes));
        let broken = references::check(&rules);
        // Finding overlaps runs the tables, which takes sound references.
        if broken.is_empty() {
            findings.extend(locks::check(&rules, &documents));
            findings.extend(rules.overlaps());
        }
        findings.extend(broken);
    }
    findings::sort(&mut findings);
    if findings.is_empty() {
        Ok(rules)
    } else {
        Err(findings)
    }
}

/// Each layer's document laid over those before it, and the mistakes that show on the way.
pub fn merged(layers: Vec<Arc<Layer>>, documents: &[toml::Table<'_>]) -> (Rules, Vec<Finding>) {
    let mut draft = Draft::new(&layers);
    let mut limits = Limits::built_in();

    for (layer, document) in documents.iter().enumerate() {
        draft.layer = layer;
        if layers[layer].role == LayerRole::BuiltIn {
            draft.read_built_in();
            continue;
        }

        draft.read_layer(document);
        // Invalid limits are reported with the layer's other settings; the last valid limits still apply.
        let written = draft.settings.parsed_one("limits");
        limits = written
            .and_then(|written| Limits::deserialize(written).ok())
            .unwrap_or(limits);
    }
    let Draft {
        facts,
        tables,
        settings,
        removed_settings,
        locks,
        findings,
        ..
    } = draft;
    let all_settings = OnceLock::new();
    (
        Rules {
            layers,
            migration: Migration::default(),
            facts,
            tables,
            settings,
            all_settings,
            removed_settings,
            locks,
            limits,
            regex_excess: OnceLock::new(),
        },
        findings,
    )
}

/// Each layer as a document of the newest version. The migration has all the mistakes that show on the way.
pub fn parse_all(layers: &[Arc<Layer>]) -> (Vec<toml::Table<'_>>, Migration) {
    let mut documents = Vec::new();
    let mut migration = Migration::default();
    for layer in layers {
        // The built-in layer is parsed a section at a time, when one is wanted.
        if layer.role == LayerRole::BuiltIn {
            documents.push(toml::Table::new());
            continue;
        }
        let parsed = toml::check_size(&layer.text, &Limits::built_in())
            .and_then(|()| toml::parse(&layer.text));
        let fault = match &parsed {
            Ok(document) => toml::non_finite(document).map(|fault| (fault, Code::RulesShape)),
            Err(fault) => Some((fault.clone(), Code::RulesSyntax)),
        };
        migration
            .findings
            .extend(fault.map(|(fault, code)| fault.finding(code, &layer.path, &layer.text)));
        let mut document = parsed.unwrap_or_default();
        migration.migrate(layer, &mut document);
        documents.push(document);
    }
    (documents, migration)
}

impl<'a> Draft<'a> {
    fn new(layers: &'a [Arc<Layer>]) -> Self {
        Self {
            layers,
            layer: 0,
            offset: 0,
            facts: IndexMap::new(),
            tables: LazyMap::default(),
            settings: LazyMap::default(),
            removed_settings: Vec::new(),
            locks: Vec::new(),
            findings: Vec::new(),
        }
    }

    fn read_layer(&mut self, document: &toml::Table<'_>) {
        // A row's names are looked up as the row is read, so the inputs must be known by then.
        let (inputs, rest): (Vec<_>, Vec<_>) =
            toml::entries(document).partition(|(section, ..)| *section == "inputs");
        for (section, span, node) in inputs.into_iter().chain(rest) {
            match section {
                "version" => {}

                // What a layer extends has been laid before it.
                "extends" => drop(self.texts(section, node)),
                "locked" => self.read_locks(node),
                "inputs" => self.each_entry(section, node, Self::read_inputs),
                "facts" => self.each_entry(section, node, Self::read_fact),
                "choose" => self.each_entry(section, node, |draft, name, span, node| {
                    draft.read_table(TableKind::Choose, name, span, node);
                }),
                "collect" => self.each_entry(section, node, |draft, name, span, node| {
                    draft.read_table(TableKind::Collect, name, span, node);
                }),
                "settings" => self.each_entry(section, node, Self::read_settings),
                // Tests are read when they are run.
                "tests" => self.each_entry(section, node, |_, _, _, _| ()),
                _ => self.unknown("section", section, span, SECTIONS),
            }
        }
    }

    /// Calls `read` with each key of `node`, which must be a table.
    fn each_entry(
        &mut self,
        name: &str,
        node: &Node<'_>,
        mut read: impl FnMut(&mut Self, &str, Range<usize>, &Node<'_>),
    ) {
        match node.get_ref().as_table() {
            Some(table) => {
                toml::entries(table).for_each(|(key, span, node)| read(self, key, span, node));
            }
            None => self.refuse(
                node.span(),
                format!("`{name}` must be a table"),
                "write it as `{ key = value }`, or under a [heading]",
            ),
        }
    }

    /// The texts of `node`, which must be a list of them.
    fn texts<'n>(&mut self, name: &str, node: &'n Node<'_>) -> Vec<(&'n str, Range<usize>)> {
        toml::texts(node).unwrap_or_else(|| {
            self.refuse(
                node.span(),
                format!("`{name}` must be a list of texts"),
                format!("write `{name} = [\"…\"]`"),
            );
            Vec::new()
        })
    }

    fn origin(&self, span: Range<usize>) -> Origin {
        Origin {
            layer: self.layer,
            span: self.offset + span.start..self.offset + span.end,
        }
    }

    fn report(
        &mut self,
        code: Code,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        let finding = self
            .origin(span)
            .finding(self.layers, code, message)
            .help(help);
        self.findings.push(finding);
    }

    fn refuse(&mut self, span: Range<usize>, message: impl Into<String>, help: impl Into<String>) {
        self.report(Code::RulesShape, span, message, help);
    }

    fn unknown<'n>(
        &mut self,
        what: &str,
        name: &str,
        span: Range<usize>,
        known: impl IntoIterator<Item = &'n str>,
    ) {
        self.report(
            Code::RulesUnknown,
            span,
            format!("unknown {what} `{name}`"),
            words::suggest(name, known),
        );
    }
}

impl Origin {
    /// The first `word` within this place, or all of it if the word was written another way.
    pub(super) fn narrowed(&self, layers: &[Arc<Layer>], word: &str) -> Self {
        let written = layers[self.layer]
            .text
            .get(self.span.clone())
            .unwrap_or_default();
        let found = written
            .find(&format!("\"{word}\""))
            .map(|at| at + 1)
            .or_else(|| written.find(word));
        let span = found.map_or(self.span.clone(), |at| {
            self.span.start + at..self.span.start + at + word.len()
        });
        Self {
            layer: self.layer,
            span,
        }
    }
}

/// Tables merge by key; anything else is replaced.
fn merge(base: &mut Value, patch: Value) {
    match (base, patch) {
        (Value::Object(base), Value::Object(patch)) => {
            for (key, value) in patch {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, patch) => *base = patch,
    }
}
