//! The other skills that a skill may name. Few do, so these are looked for only when one does.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::CheckSettings;
use crate::files::paths;
use crate::files::walk::Walk;
use crate::inspect::scope::Scope;
use crate::parse::frontmatter;
use crate::policy::project::Project;
use crate::skills::{self, SKILL_FILE};

pub struct Neighbours<'p> {
    project: &'p Project,
    scope: &'p Scope,
    /// For each folder that holds skills in scope, the names in it.
    siblings: HashMap<&'p str, OnceLock<HashSet<String>>>,
    /// Of every skill and command under the root.
    names: OnceLock<HashSet<String>>,
}

/// The folder that holds the folder of the skill file at `path`.
fn holder(path: &str) -> &str {
    match paths::parent(path) {
        "" => "..",
        folder => paths::parent(folder),
    }
}

impl<'p> Neighbours<'p> {
    pub fn new(project: &'p Project, scope: &'p Scope) -> Self {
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
        }
    }

    /// Whether a folder beside that of the skill at `caller` has one of `names`, and holds `file`.
    pub fn sibling_has<'n>(
        &self,
        caller: &str,
        names: impl IntoIterator<Item = &'n str>,
        file: &str,
    ) -> bool {
        let (root, folder) = (self.project.root(), holder(caller));
        let is_fenced_off = root.sealed && paths::climbs(folder);
        let Some(siblings) = self.siblings.get(folder).filter(|_| !is_fenced_off) else {
            return false;
        };
        let siblings = siblings.get_or_init(|| root.names(folder).into_iter().collect());
        let holds_it = |name: &str| {
            root.holds(folder, &format!("{name}/{file}"))
                .unwrap_or(false)
        };
        names
            .into_iter()
            .filter(|name| siblings.contains(*name))
            .any(holds_it)
    }

    /// Whether any skill or command goes by `name`.
    pub fn knows(&self, name: &str, caller: &str, settings: &CheckSettings) -> bool {
        if self.sibling_has(caller, [name], SKILL_FILE) {
            return true;
        }
        // Gathering uses the thread pool, so waiting on it from inside the pool could deadlock.
        if self.names.get().is_none() {
            let _ = self.names.set(self.gather(settings));
        }
        self.names.get().is_some_and(|names| names.contains(name))
    }

    fn gather(&self, settings: &CheckSettings) -> HashSet<String> {
        let root = self.project.root();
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
        let declared = |path: &str| {
            let text = frontmatter::read(root, path).ok()?.content;
            let (fields, _) = frontmatter::parse(path, &text, &root.limits).ok()?;
            fields["name"].as_str().map(str::to_owned)
        };
        let skills = files.iter().flat_map(|path| {
            declared(path)
                .into_iter()
                .chain([skills::folder_name(root, path)])
        });
        let commands = settings
            .command_folders
            .iter()
            .flat_map(|folder| Walk::all(root).list(folder).files);
        let commands =
            commands.map(|path| paths::file_name(&path).trim_end_matches(".md").to_owned());
        skills
            .chain(commands)
            .chain(settings.known_skills.iter().cloned())
            .collect()
    }
}
