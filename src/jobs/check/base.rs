//! The merge base that `--base` names, read from git with no checkout.

use std::sync::Arc;

use super::{Request, inspect, policy};
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{GitTree, git, paths};
use crate::lint::grading;
use crate::project::Comparison;
use crate::repo::{Inventory, Plugin, Repo};

/// Its files are judged by today's rules, so that only the files make a difference.
pub struct Base<'p> {
    pub repo: Repo<'p>,
    pub inventory: Option<Inventory>,
    /// Both sides' rules. `Err` where the base's own cannot be loaded.
    pub policies: Result<Comparison>,
    revision: String,
    /// The old and the new path of each file that has moved since.
    moved: Vec<(String, String)>,
}

impl<'p> Base<'p> {
    pub fn of(now: &Repo<'p>, revision: &str, paths: &[String]) -> Result<Self> {
        let root = now.root();
        let commit = git::base_commit(root, revision)?;
        let tree = Arc::new(GitTree::open(root.work_tree_top(), &commit)?);
        let mut repo = now.project.repo_in(tree.clone())?;
        let mut present = paths.to_vec();
        present.retain(|given| {
            root.argument(given)
                .is_ok_and(|path| repo.root().has_entry(&path))
        });
        let is_there = repo.root().is_dir("") && (paths.is_empty() || !present.is_empty());
        let moved = git::moved_files(root.dir(), &commit);
        repo.commit = Some(commit);
        Ok(Self {
            inventory: is_there
                .then(|| Inventory::find(&repo, &present))
                .transpose()?,
            policies: now.project.site.compared_with_tree(tree, revision, &[]),
            revision: revision.to_owned(),
            moved,
            repo,
        })
    }

    /// Each under the path that its file has now.
    pub fn findings(&self, request: &Request) -> Result<Vec<Finding>> {
        let Some(inventory) = &self.inventory else {
            return Ok(Vec::new());
        };
        let mut found = inspect(&self.repo, request, inventory)?.found;
        if let (true, Ok(Comparison { old, .. })) = (inventory.has_policy(), &self.policies) {
            found.extend(grading::grade(
                self.repo.rules(),
                policy::inspect(&old.site, &old.rules).0,
            )?);
        }
        for finding in &mut found {
            if let Some((_, now)) = self.moved.iter().find(|(then, _)| *then == finding.path) {
                finding.path.clone_from(now);
            }
        }
        Ok(found)
    }

    /// The plugins of `inventory` whose files have changed since, and whose versions have not.
    pub fn unchanged_versions(
        &self,
        now: &Repo<'_>,
        inventory: &Inventory,
    ) -> Result<Vec<Finding>> {
        let (root, layout) = (now.root(), &inventory.layout);
        let version = |plugin: &Plugin| {
            plugin
                .version()
                .or(plugin.entry["version"].as_str())
                .map(str::to_owned)
        };
        let earlier = self
            .inventory
            .as_ref()
            .map_or(&[][..], |inventory| &inventory.shipped.plugins);
        let mut same = inventory
            .shipped
            .plugins
            .iter()
            .filter(|plugin| {
                version(plugin).is_some()
                    && earlier
                        .iter()
                        .any(|then| then.name == plugin.name && version(then) == version(plugin))
            })
            .peekable();
        let (Some(_), Some(host)) = (
            same.peek(),
            now.clients()?
                .plugin_host()
                .and_then(|host| host.plugins.as_ref()),
        ) else {
            return Ok(Vec::new());
        };
        let changed = git::changed_files(root, &self.revision)?;
        let findings = same.filter_map(|plugin| {
            // A plugin at the root shares its folder with much that its users never get.
            let places = match plugin.folder.as_str() {
                "" => [
                    plugin.skill_places(root, layout, host),
                    layout.command_places(root, plugin),
                    layout.subagent_places(root, plugin),
                    vec![paths::parent(&layout.hooks).to_owned()],
                ]
                .concat(),
                folder => vec![folder.to_owned()],
            };
            let file = changed.iter().find(|file| {
                places.iter().any(|place| paths::is_within(file, place))
                    && inventory.touches_file(file)
            })?;
            let manifests = layout
                .manifests
                .iter()
                .filter(|_| plugin.version().is_some())
                .map(|name| paths::join(&plugin.folder, name));
            let path = manifests
                .chain(layout.marketplaces.clone())
                .find(|path| root.is_file(path))?;
            let message = format!(
                "{file} has changed, and `{}` is still version {}",
                plugin.name,
                version(plugin)?
            );
            Some(
                Finding::warning(Code::VersionUnchanged, &path, message)
                    .help("raise the version, or installed copies will never update"),
            )
        });
        grading::grade(now.rules(), findings.collect())
    }
}
