//! The plugin that a new skill belongs to, if any.

use super::Destination;
use crate::diagnostics::Result;
use crate::fs::{Root, paths};
use crate::repo::{PLUGINS, Plugin, PluginLayout, Repo};

/// An installed plugin is a copy, so only this variable leads to the skill's own files.
pub const SKILL_DIR: &str = "${CLAUDE_SKILL_DIR}";

/// Where a plugin keeps what `new` writes. Each folder counts from the root.
pub struct Host {
    pub name: String,
    pub skills: String,
    folder: String,
    agents: String,
    root_variable: String,
    /// The folders in which a project, unlike a plugin, keeps its subagents.
    project_agents: Vec<String>,
}

impl Host {
    /// The innermost plugin whose skills folder holds `--into`, or else the one whose folder is the root.
    /// A skill for a client that is not the plugins' own goes to that client's folder instead.
    pub fn find(
        repo: &Repo<'_>,
        destination: &Destination,
        client: Option<&str>,
    ) -> Result<Option<Self>> {
        let root = repo.root();
        let layout = PLUGINS.read(repo.rules())?;
        let clients = repo.clients()?;
        let Some(reader) = clients.plugin_host() else {
            return Ok(None);
        };
        if let Some(name) = client {
            let client = clients.named(name)?;
            if client.name != reader.name && !client.is_validator() && destination.into.is_none() {
                return Ok(None);
            }
        }
        let into = destination
            .into
            .as_ref()
            .map(|given| root.argument(given))
            .transpose()?;
        // A plugin that no marketplace lists is known by its manifest, in a folder above `--into`.
        let manifests: Vec<String> = into
            .iter()
            .flat_map(|into| paths::folders_above(into))
            .flat_map(|folder| {
                layout
                    .manifests
                    .iter()
                    .map(move |name| paths::join(folder, name))
            })
            .filter(|manifest| root.holds("", manifest).unwrap_or(false))
            .collect();
        let plugins = layout
            .among(root, &manifests)
            .into_iter()
            .chain(listed_above(root, &layout));
        let innermost = plugins
            .filter(|plugin| match &into {
                Some(into) => paths::is_within(into, &paths::join(&plugin.folder, &layout.skills)),
                None => plugin.folder.is_empty(),
            })
            .min_by_key(|plugin| std::cmp::Reverse(plugin.folder.len()));
        Ok(innermost.map(|plugin| Self {
            skills: paths::join(&plugin.folder, &layout.skills),
            agents: paths::join(&plugin.folder, &layout.agents),
            name: plugin.name,
            folder: plugin.folder,
            root_variable: layout.root_variable.clone(),
            project_agents: reader.agent_folders.clone(),
        }))
    }

    /// Moves a project's subagent into the plugin. Any other path from the root is unchanged.
    pub fn relocate(&self, path: &str) -> String {
        let mut folders = self.project_agents.iter();
        let agent = folders.find_map(|folder| paths::below(path, folder));
        agent.map_or_else(|| path.to_owned(), |file| paths::join(&self.agents, file))
    }

    /// How one of the plugin's hooks names `folder`.
    pub fn in_hook(&self, folder: &str) -> String {
        let inside = paths::below(folder, &self.folder).unwrap_or(folder);
        format!(
            "${{{}}}/{inside}",
            self.root_variable.trim_matches(['$', '{', '}'])
        )
    }
}

/// The root as a plugin, if a marketplace above it in the same repository lists it. Many have no manifest to go by.
fn listed_above(root: &Root, layout: &PluginLayout) -> Option<Plugin> {
    if root.sealed {
        return None;
    }
    let last = root.checkout_top();
    let mut above = root
        .ancestors()
        .skip(1)
        .take_while(|folder| last.is_none_or(|last| folder.dir().starts_with(last)));
    let top = above.find(|top| layout.has_marketplace(top))?;
    let folder = paths::between(top.dir(), root.dir());
    let mut plugin = layout
        .in_repository(&top)
        .into_iter()
        .find(|plugin| plugin.folder == folder)?;
    plugin.folder.clear();
    Some(plugin)
}
