//! Files named `SKILL.md` that are no skills: fixtures, starter templates, drafts, and pages of another skill.

use std::cell::LazyCell;

use super::discovery::lies_in_skills_folder;
use crate::error::Result;
use crate::files::paths;
use crate::files::root::Root;
use crate::inspect::scope::Inventory;
use crate::policy::project::Project;
use crate::skills::SKILL_FILE;
use crate::skills::check::CheckSettings;
use crate::skills::check::shipping::PluginIndex;
use crate::skills::client::{Client, Clients, Placement};
use crate::skills::tables::{CHECK, PLUGINS};

struct Sorter<'a> {
    root: &'a Root,
    scope: &'a Inventory,
    clients: &'a Clients,
    settings: CheckSettings,
}

/// A file that was named, or that a plugin ships, is always a skill. So are all of them in a
/// repository that has nothing but examples.
pub fn leave_out(project: &Project, clients: &Clients, scope: &mut Inventory) -> Result<()> {
    let (root, layout) = (project.root(), PLUGINS.read(project.rules())?);
    let sorter = Sorter {
        root,
        scope,
        clients,
        settings: CHECK.read(project.rules())?,
    };
    let shipping = LazyCell::new(|| PluginIndex::new(root, &layout, clients, scope));
    let real = scope.skills.iter().filter(|path| {
        let is_sample = sorter.is_nested(path)
            || sorter.is_sample(path)
            || (sorter.is_draft(path) && !shipping.plugins.is_empty());
        !is_sample || scope.starts.contains(path) || shipping.plugin_of(scope, path).is_some()
    });
    let real: Vec<String> = real.cloned().collect();
    drop(shipping);
    if !real.is_empty() {
        scope.skills = real;
    }
    Ok(())
}

impl Sorter<'_> {
    /// The client whose skills folder holds the file, where that client reaches it.
    fn finder(&self, path: &str) -> Option<&Client> {
        let absolute = self.root.absolute(path);
        self.clients
            .owner(&absolute, path)
            .filter(|client| matches!(client.placement(&absolute), Placement::Found { .. }))
    }

    /// A repository that is one skill may hold others, outside that skill's usual folders.
    fn is_nested(&self, path: &str) -> bool {
        let mut holders = paths::folders_above(paths::parent(path)).filter(|folder| {
            self.scope
                .skills
                .binary_search(&paths::join(folder, SKILL_FILE))
                .is_ok()
        });
        let is_inside = holders.any(|folder| {
            !folder.is_empty()
                || self
                    .settings
                    .sample_folders
                    .iter()
                    .any(|own| paths::below(path, own).is_some())
        });
        is_inside
            && !self
                .finder(path)
                .is_some_and(|client| client.takes_nested_skills)
    }

    /// Inside a client's own folder, a name such as `testing` or `examples` is only a category.
    fn is_sample(&self, path: &str) -> bool {
        let (settings, below_start) = (&self.clients.settings, self.scope.below_start(path));
        if !settings.is_sample_folder(paths::parent(below_start)) {
            return false;
        }
        let project = self
            .clients
            .folders()
            .find_map(|folder| below_start.split_once(&format!("{folder}/")));
        match project {
            Some((project, _)) => settings.is_sample_folder(project),
            None => {
                self.finder(path).is_none()
                    && (settings.is_sample(below_start) || !lies_in_skills_folder(self.root, path))
            }
        }
    }

    fn is_draft(&self, path: &str) -> bool {
        let below_start = self.scope.below_start(paths::parent(path));
        self.settings
            .draft_folders
            .iter()
            .any(|folder| paths::below(below_start, folder).is_some())
            && self.finder(path).is_none()
    }
}
