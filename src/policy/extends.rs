//! Following `extends`, from a file of rules to all the policy that it rests on.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::project::{RULES_FILE, TEAM_FOLDER};
use super::store::Store;
use crate::error::{Error, Result};
use crate::files::limits::Limits;
use crate::files::paths;
use crate::files::text::ReadError;
use crate::parse::toml;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::rules::{Layer, Role};

/// Rules are read before any limit of theirs is known, so this one is no setting.
const MOST_FOLDERS: usize = 100;

/// Layers in the order in which they apply, with the folders that they came from.
pub struct Stack<'s> {
    store: &'s Store<'s>,
    pub layers: Vec<Arc<Layer>>,
    /// Each holds `rules.toml`, `schemas` or `templates`.
    pub folders: Vec<PolicyFolder>,
    loaded: HashSet<String>,
    /// The real and the shown path of each folder that is being followed, outermost first.
    trail: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct PolicyFolder {
    /// From the root.
    pub path: String,
    /// Where its catalogs are, if its rules say.
    pub patterns_dir: Option<String>,
    pub is_extended: bool,
}

/// The folder that paths in the policy `folder` count from.
pub fn home_of(folder: &str) -> &str {
    if paths::file_name(folder) == TEAM_FOLDER {
        paths::parent(folder)
    } else {
        folder
    }
}

impl<'s> Stack<'s> {
    pub fn new(store: &'s Store<'s>) -> Self {
        Self {
            store,
            layers: vec![Layer::built_in()],
            folders: Vec::new(),
            loaded: HashSet::new(),
            trail: Vec::new(),
        }
    }

    /// Lays what the policy in `folder` extends, and then that policy.
    pub fn add_folder(&mut self, folder: &str, role: Role) -> Result<()> {
        let path = paths::join(folder, RULES_FILE);
        self.loaded.insert(self.store.real_path(folder));
        let patterns_dir = match self.store.read(folder, RULES_FILE) {
            Ok(text) => self.add_layer(Layer::new(role, &path, text))?,
            Err(ReadError::Missing) => None,
            Err(error) => return Err(Error::rules(error.finding(&path))),
        };
        self.folders.push(PolicyFolder {
            path: folder.to_owned(),
            patterns_dir,
            is_extended: role == Role::Extended,
        });
        Ok(())
    }

    /// Lays what `layer` extends, and then `layer`. It gives the layer's own `patterns_dir`.
    pub fn add_layer(&mut self, layer: Arc<Layer>) -> Result<Option<String>> {
        let Preamble {
            extends,
            patterns_dir,
        } = Preamble::of(&layer);
        let folder = paths::parent(&layer.path);
        // A file beside a folder's `rules.toml` may extend that folder.
        let is_folders_own = paths::file_name(&layer.path) == RULES_FILE;
        self.trail.push((
            self.store
                .real_path(if is_folders_own { folder } else { &layer.path }),
            layer.path.clone(),
        ));
        for (entry, span) in extends {
            let next = self
                .locate(&layer.path, &entry)
                .map_err(|finding| Error::rules(finding.at(&layer.text, span)))?;
            if !self.loaded.contains(&self.store.real_path(&next)) {
                self.add_folder(&next, Role::Extended)?;
            }
        }
        self.trail.pop();
        self.layers.push(layer);
        Ok(patterns_dir)
    }

    /// The folder of policy that an `entry` of the rules at `file` names.
    fn locate(&self, file: &str, entry: &str) -> Result<String, Finding> {
        if entry.contains("://") {
            return Err(refusal(
                file,
                format!("`{entry}` is no folder, and nothing is downloaded"),
            )
            .help("vendor the policy, or add it as a submodule"));
        }
        let named = paths::join(home_of(paths::parent(file)), entry);
        let folder = [paths::join(&named, TEAM_FOLDER), named.clone()]
            .into_iter()
            .filter(|_| self.store.is_inside(&named))
            .find(|folder| self.store.holds_policy(folder));
        if paths::is_absolute(entry) || !self.store.is_inside(folder.as_ref().unwrap_or(&named)) {
            let message = format!("`{entry}` leads outside {}", self.store.boundary_in_words());
            return Err(refusal(file, message).help("name a folder inside it, by a relative path"));
        }
        let folder = folder.ok_or_else(|| self.no_policy(file, &named))?;
        if self.loaded.len() > MOST_FOLDERS {
            let message =
                format!("`extends` reaches more than the limit of {MOST_FOLDERS} folders");
            return Err(Finding::error(Code::RulesLimit, file, message).help("merge some of them"));
        }
        match self.loop_through(&folder) {
            Some(files) => Err(
                refusal(file, format!("`extends` goes round in a loop: {files}"))
                    .help("remove one of these entries"),
            ),
            None => Ok(folder),
        }
    }

    fn no_policy(&self, file: &str, folder: &str) -> Finding {
        let shown = paths::shown(folder);
        if !self.store.exists(folder) {
            let home = paths::shown(home_of(paths::parent(file)));
            return refusal(file, format!("there is no folder {shown}"))
                .help(format!("an entry counts from {home}"));
        }
        let help = format!(
            "name the folder that has them, or has a {TEAM_FOLDER} with them; \
                    an empty submodule needs `git submodule update --init`"
        );
        refusal(
            file,
            format!("{shown} has no {RULES_FILE}, schemas or templates"),
        )
        .help(help)
    }

    /// The files that lead from `folder` back to itself, if it is being followed already.
    fn loop_through(&self, folder: &str) -> Option<String> {
        let real = self.store.real_path(folder);
        let start = self.trail.iter().position(|(own, _)| *own == real)?;
        let files = self.trail[start..]
            .iter()
            .chain([&self.trail[start]])
            .map(|(_, file)| file.as_str());
        Some(Vec::from_iter(files).join(" → "))
    }
}

fn refusal(file: &str, message: String) -> Finding {
    Finding::error(Code::RulesExtends, file, message)
}

/// What is needed of a layer before the rules are loaded. Loading reports its mistakes.
#[derive(Default)]
struct Preamble {
    extends: Vec<(String, Range<usize>)>,
    patterns_dir: Option<String>,
}

impl Preamble {
    fn of(layer: &Layer) -> Self {
        let is_relevant = layer.text.contains("extends") || layer.role == Role::Extended;
        let affordable = Some(&*layer.text)
            .filter(|text| is_relevant && toml::affordable(text, &Limits::built_in()).is_ok());
        let Some(document) = affordable.and_then(|text| toml::parse(text).ok()) else {
            return Self::default();
        };
        let value = toml::table_to_json(&document);
        let entries = document
            .get("extends")
            .filter(|_| value["version"].as_u64() > Some(1));
        let entries = entries.and_then(toml::texts).unwrap_or_default();
        Self {
            extends: entries
                .into_iter()
                .map(|(entry, span)| (entry.to_owned(), span))
                .collect(),
            patterns_dir: value["settings"]["select"]["patterns_dir"]
                .as_str()
                .map(str::to_owned),
        }
    }
}
