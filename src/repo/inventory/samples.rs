//! Files that only look like guidance: fixtures, starter templates, drafts, and pages of another skill.

use std::collections::HashSet;

use crate::fs::{Root, paths};
use crate::repo::{Client, Clients, GuidanceSettings, Inventory, SKILL_FILE, clients};
use crate::syntax::lenient;

struct SampleFinder<'a> {
    root: &'a Root,
    inventory: &'a Inventory,
    clients: &'a Clients,
}

/// A file that was named, or that a plugin ships, is always a skill.
pub fn real_skills(root: &Root, clients: &Clients, inventory: &Inventory) -> Vec<String> {
    let finder = SampleFinder {
        root,
        inventory,
        clients,
    };
    let all = inventory.skills.iter();
    let libraries: HashSet<&str> = all
        .clone()
        .filter(|path| !finder.is_sample(path))
        .filter_map(|path| library_of(path))
        .collect();
    let real = all.filter(|path| {
        // A category such as `test` may stand beside categories of real skills.
        let is_category = library_of(path).is_some_and(|library| {
            libraries.contains(library) && !clients.settings.is_sample_folder(library)
        });
        let is_sample = finder.is_nested(path)
            || (finder.is_sample(path) && !is_category)
            || finder.is_draft(path);
        !is_sample || inventory.starts.contains(path) || inventory.plugin_of(path).is_some()
    });
    real.cloned().collect()
}

/// For `skills/core/CATEGORY/NAME/SKILL.md`, the folder that holds the categories.
fn library_of(skill: &str) -> Option<&str> {
    let library = paths::folders_above(skill).nth(2)?;
    library
        .split('/')
        .any(|step| step == clients::SKILLS_FOLDER)
        .then_some(library)
}

impl Inventory {
    /// Whether the instruction file that governs `folder` is a sample, or is part of a skill.
    pub fn holds_samples(&self, folder: &str, settings: &GuidanceSettings) -> bool {
        let is_in_skill = paths::folders_above(&format!("{folder}/"))
            .any(|above| !above.is_empty() && self.has_file(&paths::join(above, SKILL_FILE)));
        is_in_skill
            || folder.split('/').any(|step| {
                settings
                    .sample_folders
                    .iter()
                    .any(|name| lenient::same_name(name, step))
            })
    }
}

impl SampleFinder<'_> {
    /// The client whose skills folder holds the file, where that client reaches it.
    fn loading_client(&self, path: &str) -> Option<&Client> {
        let absolute = self.root.absolute(path);
        let owner = self.clients.owner(&absolute, path);
        owner.filter(|client| client.project_of(&absolute).is_some())
    }

    /// A repository that is one skill may hold others, outside that skill's folders of samples.
    fn is_nested(&self, path: &str) -> bool {
        let usual = &self.clients.loading.sample_folders;
        let is_inside = paths::folders_above(paths::parent(path)).any(|folder| {
            self.inventory.has_skill(&paths::join(folder, SKILL_FILE))
                && (!folder.is_empty() || paths::is_below_any(path, usual))
        });
        is_inside
            && !self
                .loading_client(path)
                .is_some_and(|client| client.takes_nested_skills)
    }

    /// Inside a client's own folder, a name such as `testing` or `examples` is only a category.
    fn is_sample(&self, path: &str) -> bool {
        let settings = &self.clients.settings;
        let below_start = self.inventory.below_start(path);
        if !settings.is_sample_folder(paths::parent(below_start)) {
            return false;
        }
        match self
            .clients
            .folders()
            .find_map(|folder| below_start.split_once(&format!("{folder}/")))
        {
            Some((project, _)) => settings.is_sample_folder(project),
            None => {
                self.loading_client(path).is_none()
                    && (settings.is_sample(below_start)
                        || !clients::lies_in_skills_folder(self.root, path))
            }
        }
    }

    fn is_draft(&self, path: &str) -> bool {
        let below_start = self.inventory.below_start(paths::parent(path));
        !self.inventory.shipped.plugins.is_empty()
            && paths::is_below_any(below_start, &self.clients.loading.draft_folders)
            && self.loading_client(path).is_none()
    }
}
