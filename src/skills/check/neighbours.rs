//! The other skills that a skill may name. Few do, so these are looked for only when one does.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Linter;
use crate::files::paths;
use crate::files::walk::Walk;
use crate::inspect::scope::Inventory;
use crate::parse::frontmatter;
use crate::policy::project::Project;
use crate::skills::header::Header;
use crate::skills::{self, SKILL_FILE};

pub struct Neighbours<'p> {
    project: &'p Project,
    scope: &'p Inventory,
    /// For each folder that holds skills in scope, the names in it.
    siblings: HashMap<&'p str, OnceLock<HashSet<String>>>,
    /// The name of every skill and command under the root, and whether the model may call it.
    names: OnceLock<HashMap<String, bool>>,
    /// The files of all skills, each from its skill's folder.
    files: OnceLock<HashSet<String>>,
}

pub enum Callability {
    Callable,
    Hidden,
    Missing,
}

/// The folder that holds the folder of the skill file at `path`.
fn holder(path: &str) -> &str {
    match paths::parent(path) {
        "" => "..",
        folder => paths::parent(folder),
    }
}

impl<'p> Neighbours<'p> {
    pub fn new(project: &'p Project, scope: &'p Inventory) -> Self {
        let siblings = scope
            .skills
            .iter()
            .map(|path| (holder(path), OnceLock::new()))
            .collect();
        Self {
            project,
            scope,
            siblings,
            names: OnceLock::new(),
            files: OnceLock::new(),
        }
    }

    /// Whether a folder beside that of the skill at `caller` has one of `names`, and holds `file`.
    pub fn sibling_has<'n>(
        &self,
        caller: &str,
        names: impl IntoIterator<Item = &'n str>,
        file: &str,
    ) -> bool {
        let Some(siblings) = self.siblings_of(caller) else {
            return false;
        };
        let mut named = names.into_iter().filter(|name| siblings.contains(*name));
        named.any(|name| {
            self.project
                .root()
                .holds(holder(caller), &format!("{name}/{file}"))
                .unwrap_or(false)
        })
    }

    /// Whether any skill has a file at this path from its own folder.
    pub fn any_has(&self, file: &str) -> bool {
        let files = self.files.get_or_init(|| {
            let skills = self.scope.skills.iter();
            skills
                .flat_map(|skill| self.scope.files_under(paths::parent(skill)))
                .map(str::to_owned)
                .collect()
        });
        files.contains(file)
    }

    fn siblings_of(&self, caller: &str) -> Option<&HashSet<String>> {
        let (root, folder) = (self.project.root(), holder(caller));
        let is_fenced_off = root.sealed && paths::climbs(folder);
        let siblings = self.siblings.get(folder).filter(|_| !is_fenced_off)?;
        Some(siblings.get_or_init(|| root.names(folder).into_iter().collect()))
    }

    /// Whether the model can call the skill or command `name`.
    pub fn reach(&self, checker: &Linter<'_>, name: &str, caller: &str) -> Callability {
        // Gathering uses the thread pool, so waiting on it from inside the pool could deadlock.
        if self.names.get().is_none() {
            let _ = self.names.set(self.gather(checker));
        }
        match self.names.get().and_then(|names| names.get(name)) {
            Some(true) => Callability::Callable,
            Some(false) => Callability::Hidden,
            None if self.sibling_has(caller, [name], SKILL_FILE) => Callability::Callable,
            None => Callability::Missing,
        }
    }

    fn gather(&self, checker: &Linter<'_>) -> HashMap<String, bool> {
        let (root, settings) = (self.project.root(), &checker.settings);
        let mut files = self.scope.skills.clone();
        if !self.scope.is_whole_root() {
            let walk = Walk::without(root, &self.scope.exclusions);
            files.extend(
                Walk {
                    leaves_root: true,
                    keep: &skills::is_skill_file,
                    ..walk
                }
                .list("")
                .files,
            );
        }
        let mut names = HashMap::default();
        for path in &files {
            let header = frontmatter::read(root, path)
                .map(|text| Header::read(&text, &settings.hint_key, &root.limits));
            let fields = header.map(|header| header.fields).unwrap_or_default();
            for name in fields["name"]
                .as_str()
                .map(str::to_owned)
                .into_iter()
                .chain([skills::folder_name(root, path)])
            {
                *names.entry(name).or_default() |=
                    !checker.clients.settings.listing.is_hidden(&fields);
            }
        }
        let of_plugins = checker
            .shipping
            .plugins
            .iter()
            .flat_map(|plugin| plugin.places(root, "commands", &checker.layout.commands));
        let folders = || {
            checker
                .clients
                .iter()
                .flat_map(|client| &client.command_folders)
        };
        let commands = folders()
            .cloned()
            .chain(of_plugins)
            .flat_map(|folder| Walk::all(root).list(&folder).files);
        let nested = self
            .scope
            .files
            .iter()
            .filter(|path| folders().any(|folder| path.contains(&format!("/{folder}/"))));
        let commands = commands
            .chain(nested.cloned())
            .map(|path| paths::file_name(&path).trim_end_matches(".md").to_owned());
        names.extend(
            commands
                .chain(settings.known_skills.iter().cloned())
                .map(|name| (name, true)),
        );
        names
    }
}
