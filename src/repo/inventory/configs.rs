//! The files of an inventory that are data: manifests, and clients' settings, hooks and MCP servers.

use std::collections::HashSet;

use serde_json::Value;

use crate::diagnostics::{Finding, Result};
use crate::fs::{Glob, Limits, Root, paths};
use crate::repo::plugins::PluginKeys;
use crate::repo::{Client, Clients, Inventory, PluginLayout, Repo, plugins};
use crate::syntax::{DataFile, tree};

/// The manifest of a plugin or of a marketplace.
pub struct ManifestFile<'i> {
    pub path: &'i str,
    /// The folder that its paths count from.
    pub folder: &'i str,
    pub is_marketplace: bool,
    /// Whether it is for another client than the one whose rules for plugins were observed.
    pub is_foreign: bool,
}

/// A file that configures a client, for a project or for a plugin.
pub struct ConfigFile<'r> {
    pub data: DataFile,
    pub client: &'r Client,
    pub is_manifest: bool,
    /// The keys that lead to its MCP servers, if it may have any.
    servers_at: Option<Vec<String>>,
    hooks_at: Option<Vec<String>>,
}

/// One MCP server, or one handler of a hook.
pub struct ConfigEntry {
    /// The server's key, or the hook's event.
    pub name: String,
    /// The keys that lead to it.
    pub at: Vec<String>,
    /// A handler also has the `matcher` of its group.
    pub fields: Value,
}

#[derive(Default)]
pub struct ConfigFiles<'r> {
    pub read: Vec<ConfigFile<'r>>,
    pub unreadable: Vec<Finding>,
}

impl Inventory {
    pub fn manifests(&self, clients: &Clients) -> Vec<ManifestFile<'_>> {
        let layout = &self.layout;
        let shipped: HashSet<&str> = self
            .shipped
            .plugins
            .iter()
            .map(|plugin| &*plugin.folder)
            .collect();
        let files = self
            .files
            .iter()
            .filter(|path| path.ends_with(".json") && self.touches_file(path));
        let manifests = files.filter_map(|path| {
            let mut names = layout
                .marketplaces
                .iter()
                .chain(&layout.manifests)
                .chain(&layout.other_manifests);
            let (name, folder) = names.find_map(|name| Some((name, paths::before(path, name)?)))?;
            let is_sample = !shipped.contains(folder)
                && clients.settings.is_sample_folder(self.below_start(folder));
            (!is_sample).then(|| ManifestFile {
                path,
                folder,
                is_marketplace: layout.marketplaces.contains(name),
                is_foreign: !layout.manifests.contains(name)
                    && layout.marketplaces.first() != Some(name),
            })
        });
        manifests.collect()
    }

    /// Each file is listed once, for the first client that reads it.
    pub fn configs<'r>(&self, repo: &'r Repo<'_>) -> Result<ConfigFiles<'r>> {
        let clients = repo.clients()?;
        let mut found = ConfigFiles::default();
        if let Some(host) = clients.plugin_host() {
            for manifest in self
                .manifests(clients)
                .iter()
                .filter(|manifest| !manifest.is_marketplace)
            {
                found.add_manifest(repo.root(), host, manifest, &self.layout);
            }
            for plugin in &self.shipped.plugins {
                let path = paths::join(&plugin.folder, &self.layout.hooks);
                if self.touches_file(&path) {
                    found.add(
                        repo.root(),
                        host,
                        &path,
                        [None, Some(&self.layout.keys.hooks)],
                    );
                }
            }
        }
        for client in clients.iter() {
            let names = client
                .settings_files
                .iter()
                .chain(client.mcp_files.keys())
                .chain(client.hook_files.keys());
            for name in names.filter(|name| !name.starts_with('~')) {
                let keys = [client.mcp_files.get(name), client.hook_files.get(name)];
                for (path, project) in self.files_named(name, &repo.root().limits) {
                    if self.touches_file(path)
                        && !clients.settings.is_sample_folder(self.below_start(project))
                    {
                        found.add(repo.root(), client, path, keys);
                    }
                }
            }
        }
        Ok(found)
    }

    /// The files whose last steps match `glob`, each with the folder that is above those steps.
    fn files_named<'s>(
        &'s self,
        glob: &'s str,
        limits: &Limits,
    ) -> impl Iterator<Item = (&'s str, &'s str)> {
        let pattern = glob
            .contains('*')
            .then(|| Glob::any_of(&[glob.to_owned()], limits));
        let ending = glob.rsplit('*').next().unwrap_or(glob);
        self.files
            .iter()
            .filter(move |path| path.ends_with(ending))
            .filter_map(move |path| {
                let matches = |rest: &str| {
                    pattern
                        .as_ref()
                        .map_or(rest == glob, |pattern| pattern.is_match(rest))
                };
                Some((
                    path.as_str(),
                    paths::steps(path).find(|(_, rest)| matches(rest))?.0,
                ))
            })
    }
}

impl<'r> ConfigFiles<'r> {
    /// `keys` are those of the servers and of the hooks.
    fn add(&mut self, root: &Root, client: &'r Client, path: &str, keys: [Option<&String>; 2]) {
        let mut known = self
            .read
            .iter()
            .map(|file| &file.data.path)
            .chain(self.unreadable.iter().map(|finding| &finding.path));
        if known.any(|known| known == path) {
            return;
        }
        match client.read_config(root, path) {
            Ok(None) => {}
            Ok(Some(data)) => {
                let [mut servers_at, hooks_at] = keys.map(|key| Some(vec![key?.clone()]));
                // A file of nothing but servers may leave their key out, as those of plugins often do.
                let is_server =
                    |member: &Value| !member["command"].is_null() || !member["url"].is_null();
                if hooks_at.is_none()
                    && data
                        .value
                        .as_object()
                        .is_some_and(|members| members.values().all(is_server))
                {
                    servers_at.iter_mut().for_each(Vec::clear);
                }
                self.read.push(ConfigFile {
                    data,
                    client,
                    is_manifest: false,
                    servers_at,
                    hooks_at,
                });
            }
            Err(finding) => self.unreadable.push(finding),
        }
    }

    /// A manifest has its hooks and servers in itself, or names their files.
    fn add_manifest(
        &mut self,
        root: &Root,
        host: &'r Client,
        manifest: &ManifestFile<'_>,
        layout: &PluginLayout,
    ) {
        let Ok(Some(data)) = plugins::read_json(root, manifest.path) else {
            return;
        };
        let PluginKeys { servers, hooks, .. } = &layout.keys;
        for (key, keys) in [
            (servers, [Some(servers), None]),
            (hooks, [None, Some(hooks)]),
        ] {
            let named = tree::texts(&data.value[key])
                .into_iter()
                .filter(|path| path.ends_with(".json"));
            for path in named.filter_map(|path| root.confine(manifest.folder, path).ok()) {
                self.add(root, host, &path, keys);
            }
        }
        let nesting = if data.value[hooks][hooks].is_object() {
            2
        } else {
            1
        };
        self.read.push(ConfigFile {
            data,
            client: host,
            is_manifest: true,
            servers_at: Some(vec![servers.clone()]),
            hooks_at: Some(vec![hooks.clone(); nesting]),
        });
    }
}

impl ConfigFile<'_> {
    pub fn servers(&self) -> impl Iterator<Item = ConfigEntry> {
        self.members(self.servers_at.as_deref())
    }

    /// An event lists handlers, or groups of them under `hooks`.
    pub fn hooks(&self) -> Vec<ConfigEntry> {
        let mut handlers = Vec::new();
        for event in self.members(self.hooks_at.as_deref()) {
            for group in event.items(&event.fields, &[]) {
                let grouped = group.items(&group.fields["hooks"], &["hooks".to_owned()]);
                let matcher = group.fields.get("matcher").cloned();
                handlers.extend(grouped.into_iter().map(|mut handler| {
                    if let (Value::Object(fields), Some(matcher)) = (&mut handler.fields, &matcher)
                    {
                        fields.entry("matcher").or_insert(matcher.clone());
                    }
                    handler
                }));
                handlers.extend(group.fields["hooks"].is_null().then_some(group));
            }
        }
        handlers
    }

    fn members<'s>(&'s self, at: Option<&'s [String]>) -> impl Iterator<Item = ConfigEntry> {
        at.into_iter().flat_map(|at| {
            let holder = at.iter().fold(&self.data.value, |value, key| &value[key]);
            holder
                .as_object()
                .into_iter()
                .flatten()
                .map(move |(name, fields)| ConfigEntry {
                    name: name.clone(),
                    at: [at, std::slice::from_ref(name)].concat(),
                    fields: fields.clone(),
                })
        })
    }
}

impl ConfigEntry {
    /// The objects of `list`, which lies `under` these keys of the entry.
    fn items(&self, list: &Value, under: &[String]) -> Vec<Self> {
        let items = list
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .filter(|(_, item)| item.is_object());
        items
            .map(|(index, fields)| Self {
                name: self.name.clone(),
                at: [&self.at, under, &[index.to_string()]].concat(),
                fields: fields.clone(),
            })
            .collect()
    }
}
