//! The registry of guards, in TOML or JSON.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::document::{Document, Part};
use crate::base::findings::Finding;
use crate::base::root::{Root, Source};
use crate::base::schema::Schema;
use crate::base::write::Change;
use crate::base::{lenient, paths, text, toml, words};
use crate::error::{Error, Result};
use crate::project::TEAM_FOLDER;

const VERSION: u64 = 1;
const DEFAULT_FILES: [&str; 2] = ["guards.toml", "guards.json"];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Guard {
    /// Its key in the registry.
    #[serde(skip)]
    pub name: String,
    /// The skill's folder, from the root. Its name when absent.
    #[serde(default)]
    pub skill: String,
    pub expected_sections: Vec<String>,
    #[serde(default)]
    pub required_reads: Vec<String>,
    #[serde(default)]
    pub scenario: String,
    #[serde(default)]
    pub behavioral: Behavioral,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_test: Option<String>,
    pub max_skeleton_bytes: usize,
    pub min_union_bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size_ratio: Option<f64>,
    #[serde(default)]
    pub must_contain: Vec<String>,
    #[serde(default)]
    pub static_invariants: Invariants,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Behavioral {
    Plan,
    #[default]
    Prompt,
    External,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Invariants {
    pub must_stay_in_skeleton: Vec<String>,
    pub must_precede_stop: Vec<String>,
    pub must_move_to_section: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate_after_stop: Option<String>,
}

#[derive(Default)]
pub struct Registry {
    /// `None` when the project has no guards yet.
    document: Option<Document>,
    pub guards: Vec<Guard>,
    /// The folders of guards that could not be read, which are not unregistered either.
    pub unusable: Vec<String>,
    pub problems: Vec<Finding>,
}

impl Registry {
    /// Fails only for a file that cannot be read or parsed at all.
    pub fn read(root: &Root, given: Option<&Source>) -> Result<Self, Finding> {
        let default = DEFAULT_FILES
            .iter()
            .map(|name| paths::join(TEAM_FOLDER, name))
            .find(|path| root.path(path).symlink_metadata().is_ok());
        let Some(source) = given.cloned().or(default.map(Source::File)) else {
            return Ok(Self::default());
        };
        let schema = Schema::built_in("guards");
        let mut document = Document::read(root, &source)?;
        document.clone().into_entries()?;
        document.readable_version("version", VERSION)?;
        lenient::conform(&mut document.value, schema.shape())
            .map_err(|violation| document.violation(violation))?;

        let mut registry = Self::default();
        let entries = document.value.as_object().into_iter().flatten();
        for (name, value) in entries.filter(|(name, value)| {
            value.is_object() || !["version", "$schema"].contains(&name.as_str())
        }) {
            let skill = value["skill"].as_str().unwrap_or(name);
            match (Guard::deserialize(value), root.confine("", skill)) {
                (Ok(guard), Ok(skill)) => {
                    registry.guards.push(Guard { name: name.clone(), skill, ..guard })
                }
                (Ok(_), Err(error)) => registry.problems.push(document.place(
                    error.finding(&document.path),
                    &[name, "skill"],
                    Part::Value,
                )),
                (Err(_), _) => registry.unusable.push(paths::join("", skill)),
            }
        }
        if !registry.unusable.is_empty() {
            let found = document.violations(&schema);
            let unexplained = found.is_empty().then(|| {
                Finding::error(
                    "schema",
                    &document.path,
                    format!(
                        "the guard of {} does not fit its schema",
                        words::quoted(&registry.unusable)
                    ),
                )
            });
            registry.problems.extend(found.into_iter().chain(unexplained));
        }
        Ok(Self { document: Some(document), ..registry })
    }

    /// As [`read`](Self::read), for a command that cannot work with only some of the guards.
    pub fn read_whole(root: &Root, given: Option<&Source>) -> Result<Self> {
        let registry = Self::read(root, given)?;
        if registry.problems.is_empty() {
            Ok(registry)
        } else {
            Err(Error::Input { findings: registry.problems })
        }
    }

    pub fn path(&self) -> String {
        self.document.as_ref().map_or_else(
            || paths::join(TEAM_FOLDER, DEFAULT_FILES[0]),
            |document| document.path.clone(),
        )
    }

    pub fn exists(&self) -> bool {
        self.document.is_some()
    }

    /// An error at the value that `keys` lead to in `guard`.
    pub fn breach(&self, code: &str, guard: &Guard, keys: &[&str], message: String) -> Finding {
        let finding = Finding::error(code, &self.path(), message);
        match &self.document {
            Some(document) => {
                document.place(finding, &[&[guard.name.as_str()], keys].concat(), Part::Value)
            }
            None => finding,
        }
    }

    /// By its key or its skill's folder.
    pub fn find(&self, skill: &str) -> Option<&Guard> {
        let folder = paths::join("", skill);
        self.guards
            .iter()
            .find(|guard| guard.skill == folder)
            .or_else(|| self.guards.iter().find(|guard| guard.name == skill))
    }

    /// The file with `guard` added. In TOML it goes at the end, so that every comment stays.
    pub fn with(&self, guard: &Guard) -> Change {
        let mut fields = serde_json::to_value(guard).unwrap_or_default();
        fields["skill"] = paths::shown(&guard.skill).into();
        let mut text = match &self.document {
            Some(document) if !document.is_toml() => {
                return self.as_json(|guards| drop(guards.insert(guard.name.clone(), fields)));
            }
            Some(document) => document.text.clone(),
            None => format!("version = {VERSION}\n"),
        };
        let mut added = format!(
            "{}\n[{}]\n",
            if text.is_empty() || text.ends_with('\n') { "" } else { "\n" },
            toml::key(&guard.name)
        );
        toml::dotted(&fields)
            .into_iter()
            .for_each(|(key, value)| added += &format!("{key} = {}\n", toml::inline(&value)));
        text += &added.replace('\n', text::line_ending(&text));
        Change::write(self.path(), text)
    }

    /// The file without the lines of `guard`, or no file if nothing else is left in it.
    pub fn without(&self, guard: &Guard) -> Change {
        let Some(document) = self.document.as_ref().filter(|document| document.is_toml()) else {
            return self.as_json(|guards| drop(guards.shift_remove(&guard.name)));
        };
        let table = toml::parse(&document.text).unwrap_or_default();
        let spans: Vec<Range<usize>> = toml::entries(&table)
            .filter(|(name, ..)| *name == guard.name)
            .flat_map(|(_, key, node)| toml::written_spans(key, node))
            .collect();
        let own = |start: usize, line: &str| {
            spans.iter().any(|span| span.start < start + line.len() && start < span.end)
        };
        let mut kept: Vec<&str> = Vec::new();
        let mut in_guard = false;
        for (start, line) in text::lines(&document.text) {
            if !own(start, line) {
                kept.push(line);
            } else if !std::mem::replace(&mut in_guard, true) {
                kept.pop_if(|above| above.trim().is_empty());
            }
        }
        let text = kept.concat();
        if text.trim() == format!("version = {VERSION}") {
            Change::remove(self.path())
        } else {
            Change::write(self.path(), text)
        }
    }

    fn as_json(&self, change: impl FnOnce(&mut serde_json::Map<String, Value>)) -> Change {
        let mut guards = self
            .document
            .as_ref()
            .and_then(|document| document.value.as_object().cloned())
            .unwrap_or_default();
        change(&mut guards);
        Change::write(self.path(), format!("{:#}\n", Value::Object(guards)))
    }
}
