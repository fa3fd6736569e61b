//! Plugins: which ones a repository, a command line or a home folder has, and where their parts lie.

pub mod index;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::clients::profile::PluginRules;
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{ReadError, Root, paths, walk};
use crate::syntax::{DataFile, tree};

/// Where plugins and marketplaces keep their files.
#[derive(Deserialize, JsonSchema)]
pub struct PluginLayout {
    /// A repository's marketplace. The first that exists counts.
    pub marketplaces: Vec<String>,
    /// A plugin's manifest, from its folder. The first that exists counts.
    pub manifests: Vec<String>,
    /// Manifests for other clients, of which only the paths are checked.
    pub other_manifests: Vec<String>,
    /// The name of the manifest of Agent Plugins, at a plugin's top.
    pub portable_manifest: String,
    /// Text by which such a manifest is known.
    pub portable_mark: String,
    /// The default folder of skills.
    pub skills: String,
    /// The default folder of commands.
    pub commands: String,
    /// The default folder of subagents.
    pub agents: String,
    /// The default file of hooks.
    pub hooks: String,
    /// The variable that stands for the plugin's folder.
    pub root_variable: String,
    /// The keys of a manifest that hold paths, with what each must lead to.
    pub path_keys: BTreeMap<String, PathKind>,
    /// The events that a plugin's hooks may handle.
    pub hook_events: Vec<String>,
    /// Keys that a plugin loads without, and that its users will miss.
    pub advised_keys: Vec<String>,
    /// What manifests and marketplaces call their keys.
    pub keys: PluginKeys,
}

#[derive(Deserialize, JsonSchema)]
pub struct PluginKeys {
    /// In a manifest or an entry, the paths of skills.
    pub skills: String,
    /// The same for commands.
    pub commands: String,
    /// The same for subagents.
    pub agents: String,
    /// In a manifest, the hooks or the paths of their files.
    pub hooks: String,
    /// The same for MCP servers.
    pub servers: String,
    /// In a marketplace, the list of entries.
    pub entries: String,
    /// In an entry, where its plugin lies.
    pub source: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PathKind {
    File,
    Folder,
    Either,
}

#[derive(Clone)]
pub struct Plugin {
    pub name: String,
    /// From the root.
    pub folder: String,
    /// `PLUGIN@MARKETPLACE`, by which settings turn it on.
    pub id: Option<String>,
    /// Whether it was named with `--plugin-dir`.
    pub is_given: bool,
    /// Why it does not load at all.
    pub fault: Option<String>,
    /// True when `source` is `./`. The entry's `skills` list then selects the skills.
    shares_root: bool,
    manifest: Arc<Value>,
    /// Its entry in the marketplace, or null.
    pub entry: Arc<Value>,
}

/// A JSON file that may be absent.
pub fn read_json(root: &Root, path: &str) -> Result<Option<DataFile>, Finding> {
    match root.read_unless_fenced_off(path) {
        Err(ReadError::Missing) => Ok(None),
        Err(error) => Err(error.finding(path)),
        Ok(text) => DataFile::json(path, text.content, &root.limits).map(Some),
    }
}

impl PluginLayout {
    /// The entries of the root's marketplace that lie in the repository, and the root itself if it is a plugin.
    pub fn in_repository(&self, root: &Root) -> Vec<Plugin> {
        let marketplace = self.marketplace(root, "");
        let entries = marketplace[&self.keys.entries]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let listed = walk::map_all(entries, |entry| self.of_entry(root, &marketplace, entry));
        let mut plugins: Vec<Plugin> = listed.into_iter().flatten().collect();
        if self.has_manifest(root, "") {
            let itself = self.plugin(root, "", Value::Null);
            if !plugins
                .iter()
                .any(|plugin| plugin.folder.is_empty() && plugin.name == itself.name)
            {
                plugins.push(itself);
            }
        }
        plugins
    }

    /// `plugins` and, where there is no marketplace, one for each manifest among `files`.
    pub fn among(&self, root: &Root, files: &[String], mut plugins: Vec<Plugin>) -> Vec<Plugin> {
        if !self.has_marketplace(root) {
            let folders = files.iter().filter_map(|file| {
                self.manifests
                    .iter()
                    .find_map(|name| paths::before(file, name))
            });
            let folders: IndexSet<&str> = folders.filter(|folder| !folder.is_empty()).collect();
            plugins.extend(
                folders
                    .into_iter()
                    .map(|folder| self.plugin(root, folder, Value::Null)),
            );
        }
        plugins
    }

    pub fn has_marketplace(&self, root: &Root) -> bool {
        self.marketplaces.iter().any(|file| root.is_file(file))
    }

    /// Marks the plugins that `--plugin-dir` names, adding those that are not among `plugins`.
    pub fn add_given(
        &self,
        root: &Root,
        given: &[String],
        plugins: &mut Vec<Plugin>,
    ) -> Result<()> {
        for argument in given {
            let folder = root.argument(argument)?;
            if !root.is_dir(&folder) {
                return Err(Error::request(
                    format!("there is no folder {argument}"),
                    "give `--plugin-dir` a plugin's folder",
                ));
            }
            let plugin = Plugin {
                is_given: true,
                ..self.plugin(root, &folder, Value::Null)
            };
            plugins.retain(|other| (&other.folder, &other.name) != (&plugin.folder, &plugin.name));
            plugins.push(plugin);
        }
        Ok(())
    }

    /// The live copy of each plugin in the record at `path`. The cache beside it keeps old versions too.
    pub fn installed(&self, root: &Root, path: &str) -> Vec<Plugin> {
        let record = read_json(root, path)
            .ok()
            .flatten()
            .map(|record| record.value)
            .unwrap_or_default();
        let mut plugins = Vec::new();
        for (id, installs) in record["plugins"].as_object().into_iter().flatten() {
            let installs = tree::items(installs).iter();
            let here = installs.filter(|install| {
                install["projectPath"]
                    .as_str()
                    .is_none_or(|project| root.dir().starts_with(project))
            });
            let Some(install) = here.max_by_key(|install| install["projectPath"].is_string())
            else {
                continue;
            };
            let Some(folder) = install["installPath"].as_str() else {
                continue;
            };
            let (name, marketplace) = id.split_once('@').unwrap_or((id, ""));
            let clone = paths::join(paths::parent(path), &format!("marketplaces/{marketplace}"));
            let entry = self.installed_entry(root, install, name, &clone);
            let source = entry
                .get("relativeSource")
                .unwrap_or(&entry[&self.keys.source])
                .as_str();
            let shares_root = source.is_some_and(|source| paths::join("", source).is_empty());
            let plugin = self.plugin(root, &paths::between(root.dir(), folder), entry);
            plugins.push(Plugin {
                id: Some(id.clone()),
                shares_root,
                ..plugin
            });
        }
        plugins
    }

    /// A record of an install may restate its marketplace entry. Otherwise the marketplace's `clone` has it.
    fn installed_entry(&self, root: &Root, install: &Value, name: &str, clone: &str) -> Value {
        if let Value::Object(mut entry) = install["entryDeclarations"].clone() {
            entry.insert("name".to_owned(), name.into());
            return entry.into();
        }
        let marketplace = self.marketplace(root, clone);
        let mut entries = marketplace[&self.keys.entries]
            .as_array()
            .into_iter()
            .flatten();
        entries
            .find(|entry| entry["name"] == name)
            .cloned()
            .unwrap_or_else(|| json!({"name": name}))
    }

    fn marketplace(&self, root: &Root, folder: &str) -> Value {
        let mut found = self
            .marketplaces
            .iter()
            .filter_map(|file| read_json(root, &paths::join(folder, file)).ok()?);
        found
            .next()
            .map(|document| document.value)
            .unwrap_or_default()
    }

    fn has_manifest(&self, root: &Root, folder: &str) -> bool {
        self.manifests
            .iter()
            .any(|file| root.is_file(&paths::join(folder, file)))
    }

    fn of_entry(&self, root: &Root, marketplace: &Value, entry: &Value) -> Option<Plugin> {
        let folder = root
            .confine("", &self.source_folder(marketplace, entry)?)
            .ok()?;
        let id = format!(
            "{}@{}",
            entry["name"].as_str()?,
            marketplace["name"].as_str().unwrap_or_default()
        );
        Some(Plugin {
            id: Some(id),
            shares_root: folder.is_empty(),
            ..self.plugin(root, &folder, entry.clone())
        })
    }

    pub fn plugin(&self, root: &Root, folder: &str, entry: Value) -> Plugin {
        let read = self
            .manifests
            .iter()
            .find_map(|file| read_json(root, &paths::join(folder, file)).transpose());
        let (manifest, fault) = match read.transpose() {
            Ok(document) => (
                document.map(|document| document.value).unwrap_or_default(),
                None,
            ),
            Err(finding) => (
                Value::Null,
                Some(format!("{}: {}", finding.place(), finding.message)),
            ),
        };
        let namers = if entry["strict"] == false {
            [&entry, &manifest]
        } else {
            [&manifest, &entry]
        };
        let name = namers.into_iter().find_map(|namer| namer["name"].as_str());
        let name = name.map_or_else(
            || paths::file_name(&root.absolute(folder)).to_owned(),
            str::to_owned,
        );
        let mut listed = [&self.keys.skills, &self.keys.commands, &self.keys.agents]
            .into_iter()
            .flat_map(|key| tree::texts(&manifest[key]));
        let bad_path = listed.find(|path| !is_plugin_path(path));
        let fault = fault.or(bad_path.map(|path| {
            format!("the path `{path}` in its manifest must start with `./` and stay inside")
        }));
        Plugin {
            name,
            folder: folder.to_owned(),
            id: None,
            is_given: false,
            fault,
            shares_root: false,
            manifest: manifest.into(),
            entry: entry.into(),
        }
    }

    /// The folder of a marketplace entry whose source is local, from the marketplace's top.
    pub fn source_folder(&self, marketplace: &Value, entry: &Value) -> Option<String> {
        let source = entry[&self.keys.source].as_str()?;
        let base = marketplace["metadata"]["pluginRoot"]
            .as_str()
            .filter(|_| !source.starts_with('.'));
        Some(paths::join(base.unwrap_or_default(), source))
    }

    /// The files and folders that hold a plugin's commands.
    pub fn command_places(&self, root: &Root, plugin: &Plugin) -> Vec<String> {
        plugin.places(root, &self.keys.commands, &self.commands)
    }

    pub fn subagent_places(&self, root: &Root, plugin: &Plugin) -> Vec<String> {
        plugin.places(root, &self.keys.agents, &self.agents)
    }
}

/// Whether a manifest may name this path.
pub fn is_plugin_path(path: &str) -> bool {
    (path == "." || path.starts_with("./")) && !path.split(['/', '\\']).any(|step| step == "..")
}

impl Plugin {
    pub fn version(&self) -> Option<&str> {
        self.manifest["version"].as_str()
    }

    /// Each is one skill's folder, or a folder of skills.
    pub fn skill_places(
        &self,
        root: &Root,
        layout: &PluginLayout,
        rules: &PluginRules,
    ) -> Vec<String> {
        let default = paths::join(&self.folder, &layout.skills);
        let mut places = self.listed(root, &self.manifest[&layout.keys.skills]);
        let picked = if rules.reads_entry_list {
            self.listed(root, &self.entry[&layout.keys.skills])
        } else {
            Vec::new()
        };
        if self.shares_root && picked.iter().any(|place| root.exists(place)) {
            return picked;
        }
        places.extend(picked);
        if places.is_empty() && !root.is_dir(&default) {
            let is_one_skill = root.is_file(&paths::join(&self.folder, super::skills::SKILL_FILE));
            return is_one_skill
                .then(|| self.folder.clone())
                .into_iter()
                .collect();
        }
        if places.is_empty() || !rules.list_replaces {
            places.insert(0, default);
        }
        places
    }

    /// A list under `key` replaces the `default` folder.
    fn places(&self, root: &Root, key: &str, default: &str) -> Vec<String> {
        let listed = [&self.manifest, &self.entry]
            .map(|source| self.listed(root, &source[key]))
            .concat();
        if listed.is_empty() {
            vec![paths::join(&self.folder, default)]
        } else {
            listed
        }
    }

    fn listed(&self, root: &Root, value: &Value) -> Vec<String> {
        let inside = tree::texts(value)
            .into_iter()
            .filter(|path| !paths::climbs(&paths::join("", path)));
        inside
            .filter_map(|path| root.confine(&self.folder, path).ok())
            .collect()
    }
}
