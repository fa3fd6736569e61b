//! The registry of guards, in TOML or JSON.

use serde::Deserialize;
use serde_json::{Value, json};

use super::guard::Guard;
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Change, GIT_ENTRY, Root, Source, paths};
use crate::project::TEAM_FOLDER;
use crate::syntax::{DataFile, Part, Schema, json_edit, lenient, toml_edit};
use crate::text::words;

const VERSION: u64 = 1;
const DEFAULT_FILES: [&str; 2] = ["guards.toml", "guards.json"];

#[derive(Default)]
pub struct Registry {
    /// `None` when the project has no guards yet.
    document: Option<DataFile>,
    /// The file's byte-order mark, once it is read for a change.
    mark: &'static str,
    /// Whether findings name only the file. Finding a line parses the file again.
    pub skips_lines: bool,
    pub guards: Vec<Guard>,
    /// The skill folders of guards that could not be read. Such a skill is not reported as unregistered.
    pub unusable: Vec<String>,
    pub problems: Vec<Finding>,
}

impl Registry {
    /// Fails only for a file that cannot be read or parsed at all.
    pub fn read(root: &Root, given: Option<&Source>) -> Result<Self, Finding> {
        let default = DEFAULT_FILES
            .iter()
            .map(|name| paths::join(TEAM_FOLDER, name))
            .find(|path| root.has_entry(path));
        let Some(source) = given.cloned().or(default.map(Source::File)) else {
            return Ok(Self::default());
        };
        let schema = Schema::built_in("guards");
        let mut document = DataFile::read(root, &source)?;
        document.entries()?;
        document.readable_version("version", VERSION)?;
        lenient::conform(&mut document.value, &Value::Null, schema.shape())
            .map_err(|violation| document.violation(violation))?;

        let mut registry = Self::default();
        for (name, value) in document.entries()? {
            if value.is_object() || !["version", "$schema"].contains(&name.as_str()) {
                registry.add(root, &document, name, value);
            }
        }
        if !registry.unusable.is_empty() {
            let mut causes = document.violations(&schema);
            if causes.is_empty() {
                let message = format!(
                    "the guard of {} does not fit its schema",
                    words::quoted(&registry.unusable)
                );
                causes.push(Finding::error(Code::Schema, &document.path, message));
            }
            registry.problems.extend(causes);
        }
        Ok(Self {
            document: Some(document),
            ..registry
        })
    }

    fn add(&mut self, root: &Root, document: &DataFile, name: &str, written: &Value) {
        let skill = written["skill"].as_str().unwrap_or(name);
        match (Guard::deserialize(written), root.confine("", skill)) {
            (Ok(guard), Ok(skill)) => {
                self.guards.push(Guard {
                    name: name.to_owned(),
                    skill,
                    ..guard
                });
            }
            (Ok(_), Err(error)) => {
                let finding = error.finding(&document.path);
                let is_placed = self.problems.len() < document.most_violations();
                self.problems.push(if is_placed {
                    document.place(finding, &[name, "skill"], Part::Value)
                } else {
                    finding
                });
            }
            (Err(_), _) => self.unusable.push(paths::join("", skill)),
        }
    }

    /// As [`read`](Self::read), for a command that cannot work with only some of the guards.
    pub fn read_whole(root: &Root, given: Option<&Source>) -> Result<Self> {
        let registry = Self::read(root, given)?;
        if registry.problems.is_empty() {
            Ok(registry)
        } else {
            Err(Error::Input {
                findings: registry.problems,
            })
        }
    }

    /// For a command that writes the guards back.
    pub fn read_for_change(root: &Root, given: Option<&Source>) -> Result<Self> {
        let mut registry = Self::read_whole(root, given)?;
        if matches!(given, Some(Source::Text(_))) || registry.document.as_ref().is_some_and(is_yaml)
        {
            let message = format!(
                "the guards in {} cannot be changed in place",
                registry.path()
            );
            return Err(Error::request(
                message,
                "give `--guards` a TOML or JSON file",
            ));
        }
        if let Ok(saved) = root.read(&registry.path()) {
            registry.mark = saved.require_utf8(&registry.path())?.mark();
        }
        Ok(registry)
    }

    pub fn path(&self) -> String {
        self.document.as_ref().map_or_else(
            || paths::join(TEAM_FOLDER, DEFAULT_FILES[0]),
            |document| document.path.clone(),
        )
    }

    /// How many guards' findings it can afford to give lines to.
    pub fn most_placed(&self) -> usize {
        self.document.as_ref().map_or(0, DataFile::most_violations)
    }

    pub fn exists(&self) -> bool {
        self.document.is_some()
    }

    /// An error at the value that `keys` lead to in `guard`.
    pub fn breach(&self, code: Code, guard: &Guard, keys: &[&str], message: String) -> Finding {
        let finding = Finding::error(code, &self.path(), message);
        match self.document.as_ref().filter(|_| !self.skips_lines) {
            Some(document) => document.place(
                finding,
                &[&[guard.name.as_str()], keys].concat(),
                Part::Value,
            ),
            None => finding,
        }
    }

    /// Finds a guard by its key or by its skill's folder.
    pub fn find(&self, skill: &str) -> Option<&Guard> {
        let folder = paths::join("", skill);
        self.guards
            .iter()
            .find(|guard| guard.skill == folder)
            .or_else(|| self.guards.iter().find(|guard| guard.name == skill))
    }

    /// The file with `guard` added at its end. Every comment stays.
    pub fn with(&self, guard: &Guard) -> Result<Change, Finding> {
        let mut fields = serde_json::to_value(guard).unwrap_or_default();
        fields["skill"] = paths::shown(&guard.skill).into();
        let text = match &self.document {
            Some(file) if !file.is_toml() => {
                json_edit::add(file, &file.text, &json!({&guard.name: fields}), Value::eq)?
            }
            Some(file) => toml_edit::add(&file.text, &[&guard.name], &fields),
            None => toml_edit::add(&format!("version = {VERSION}\n"), &[&guard.name], &fields),
        };
        Ok(self.saved(&text))
    }

    /// The file without `guard`, or no file if nothing else is left in it.
    pub fn without(&self, guard: &Guard) -> Change {
        let text = self.document.as_ref().map(|file| {
            let remove = if file.is_toml() {
                toml_edit::remove
            } else {
                json_edit::remove
            };
            remove(&file.text, &[&guard.name])
        });
        let rest = text.filter(|text| text.trim() != format!("version = {VERSION}"));
        rest.map_or_else(|| Change::remove(self.path()), |text| self.saved(&text))
    }

    fn saved(&self, text: &str) -> Change {
        Change::write(self.path(), format!("{}{text}", self.mark))
    }
}

fn is_yaml(file: &DataFile) -> bool {
    !file.is_toml() && serde_json::from_str::<serde::de::IgnoredAny>(&file.text).is_err()
}

/// The nearest folder above the root that has a team's folder, unless the root has one itself.
pub fn project_above(root: &Root) -> Option<String> {
    // The search stops at a repository's top, so a stray folder in a home directory has no effect.
    let top = root
        .ancestors()
        .find(|folder| folder.exists(TEAM_FOLDER) || folder.exists(GIT_ENTRY))?;
    (top.dir() != root.dir() && top.is_dir(TEAM_FOLDER)).then(|| root.relative(top.dir()))
}
