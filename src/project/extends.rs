//! Following `extends`, from a file of rules to all the policy that it rests on.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::{RULES_FILE, TEAM_FOLDER};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Limits, ReadError, Root, paths};
use crate::rules::{Layer, LayerRole};
use crate::syntax::toml;
use crate::text::words;

/// Rules are read before any limit of theirs is known, so this one is no setting.
const MOST_FOLDERS: usize = 100;

/// Layers in the order in which they apply, with the folders that they came from.
pub struct Stack<'s> {
    root: &'s Root,
    /// The folder that `extends` may not leave.
    boundary: Root,
    pub layers: Vec<Arc<Layer>>,
    /// Each holds `rules.toml`, `schemas` or `templates`.
    pub folders: Vec<PolicyFolder>,
    loaded: HashSet<String>,
    /// The real paths of the folders that `--rules` names. Their `extends` may stay inside them.
    imposed: Vec<String>,
    /// The real and the shown path of each folder that is being followed, outermost first.
    trail: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct PolicyFolder {
    /// From the root.
    pub path: String,
    /// Where its catalogs are, if its rules say.
    pub patterns_dir: Option<String>,
    pub role: LayerRole,
}

/// The folder that paths in the policy `folder` count from.
pub fn home_of(folder: &str) -> &str {
    if paths::file_name(folder) == TEAM_FOLDER {
        paths::parent(folder)
    } else {
        folder
    }
}

pub const POLICY_PARTS: [&str; 3] = [RULES_FILE, "schemas", "templates"];

fn holds_policy(root: &Root, folder: &str) -> bool {
    POLICY_PARTS
        .iter()
        .any(|name| root.has_entry(&paths::join(folder, name)))
}

/// The nearest `.skillrules` at or above the root that holds policy. A broken symlink in its place
/// counts, so that it is reported.
pub fn nearest_team_folder(root: &Root) -> Option<String> {
    let mut folders = root
        .dir()
        .ancestors()
        .map(|dir| root.relative(dir.join(TEAM_FOLDER)));
    folders.find(|folder| holds_policy(root, folder) || is_broken_link(root, folder))
}

fn is_broken_link(root: &Root, path: &str) -> bool {
    root.has_entry(path) && !root.exists(path)
}

/// Files in the nearest `.skillrules` that were probably meant as its `rules.toml`, where there is none.
pub fn misnamed_rules(root: &Root) -> Vec<Finding> {
    let mut folders = root
        .dir()
        .ancestors()
        .map(|dir| root.relative(dir.join(TEAM_FOLDER)));
    let folder = folders
        .find(|folder| root.is_dir(folder))
        .unwrap_or_default();
    let names = if folder.is_empty() {
        Vec::new()
    } else {
        root.names(&folder)
    };
    if names.iter().any(|name| name == RULES_FILE) {
        return Vec::new();
    }
    let is_near = |name: &&String| {
        let name = name.trim_start_matches('.').to_lowercase();
        let is_other_format = [
            "rules",
            "rules.yaml",
            "rules.yml",
            "rules.json",
            "rules.txt",
            "skillrules.toml",
        ]
        .contains(&name.as_str());
        is_other_format
            || name.starts_with(RULES_FILE)
            || words::within(2, &name, [RULES_FILE]).is_some()
    };
    let findings = names.iter().filter(is_near).map(|name| {
        let message = format!("this file is not read, since rules are read from {RULES_FILE}");
        Finding::warning(Code::RulesMisnamed, &paths::join(&folder, name), message)
            .help("rename it")
    });
    findings.collect()
}

impl<'s> Stack<'s> {
    /// `extends` stays inside the git work tree. With no git, it stays inside the project whose
    /// rules are in `team_folder`.
    pub fn new(root: &'s Root, team_folder: Option<&str>) -> Self {
        let depth = paths::depth(team_folder.map_or("", home_of));
        let project = root.ancestors().nth(depth).unwrap_or_else(|| root.clone());
        let top = project
            .checkout_top()
            .or(root.checkout_top())
            .unwrap_or(project.dir());
        Self {
            boundary: root.moved_to(top),
            root,
            layers: vec![Layer::built_in()],
            folders: Vec::new(),
            loaded: HashSet::new(),
            imposed: Vec::new(),
            trail: Vec::new(),
        }
    }

    /// Lays what the policy in `folder` extends, and then that policy.
    pub fn add_folder(&mut self, folder: &str, role: LayerRole) -> Result<()> {
        let path = paths::join(folder, RULES_FILE);
        let parts = POLICY_PARTS.iter().map(|name| paths::join(folder, name));
        if let Some(link) = parts
            .chain([folder.to_owned()])
            .find(|part| is_broken_link(self.root, part))
        {
            let finding = Finding::error(
                Code::Unreadable,
                &link,
                "this link leads nowhere, so the policy cannot be read",
            );
            return Err(Error::rules(finding.help(
                "correct the link; an empty submodule needs `git submodule update --init`",
            )));
        }
        self.loaded.insert(self.root.real(folder));
        let patterns_dir = match self.root.read_confined(folder, RULES_FILE) {
            Ok(text) => self.add_layer(Layer::new(role, &path, text.content))?,
            Err(ReadError::Missing) => None,
            Err(error) => return Err(Error::rules(error.finding(&path))),
        };
        self.folders.push(PolicyFolder {
            path: folder.to_owned(),
            patterns_dir,
            role,
        });
        Ok(())
    }

    /// Lays the policy in a folder that `--rules` names, unless it is in force already.
    pub fn add_given_folder(&mut self, named: &str) -> Result<()> {
        let folder = [paths::join(named, TEAM_FOLDER), named.to_owned()]
            .into_iter()
            .find(|folder| holds_policy(self.root, folder));
        let folder = folder.ok_or_else(|| Error::rules(self.no_policy(named, named)))?;
        if self.loaded.contains(&self.root.real(&folder)) {
            return Ok(());
        }
        let policy_top = self
            .root
            .moved_to(&self.root.canonical(named).unwrap_or_default());
        self.imposed.push(
            self.root
                .relative(policy_top.checkout_top().unwrap_or(policy_top.dir())),
        );
        self.add_folder(&folder, LayerRole::Extra)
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
            self.root
                .real(if is_folders_own { folder } else { &layer.path }),
            layer.path.clone(),
        ));
        for (entry, span) in extends {
            let next = self
                .locate(&layer.path, &entry)
                .map_err(|finding| Error::rules(finding.at(&layer.text, span)))?;
            if !self.loaded.contains(&self.root.real(&next)) {
                self.add_folder(&next, LayerRole::Extended)?;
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
            .filter(|_| self.is_inside(&named))
            .find(|folder| holds_policy(self.root, folder));
        if paths::is_absolute(entry) || !self.is_inside(folder.as_ref().unwrap_or(&named)) {
            let boundary = self
                .boundary
                .checkout_top()
                .map_or("the root", |_| "the git work tree");
            let message = format!("`{entry}` leads outside {boundary}");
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

    fn is_inside(&self, path: &str) -> bool {
        let real = self.root.absolute(&self.root.real(path));
        let mut tops = self
            .imposed
            .iter()
            .map(|top| self.root.absolute(top))
            .chain([self.boundary.absolute("")]);
        tops.any(|top| paths::is_within(&real, &top))
    }

    fn no_policy(&self, file: &str, folder: &str) -> Finding {
        let shown = paths::shown(folder);
        if !self.root.exists(folder) {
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
        let real = self.root.real(folder);
        let start = self
            .trail
            .iter()
            .position(|(followed, _)| *followed == real)?;
        let files = self.trail[start..]
            .iter()
            .chain([&self.trail[start]])
            .map(|(_, file)| file.as_str());
        Some(files.collect::<Vec<_>>().join(" → "))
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
        let is_relevant = layer.text.contains("extends") || layer.role != LayerRole::Project;
        let small = Some(&*layer.text)
            .filter(|text| is_relevant && toml::check_size(text, &Limits::built_in()).is_ok());
        let Some(document) = small.and_then(|text| toml::parse(text).ok()) else {
            return Self::default();
        };
        let value = toml::table_to_json(&document);
        let entries = document
            .get("extends")
            .and_then(toml::texts)
            .unwrap_or_default();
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
