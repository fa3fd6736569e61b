//! The plugin that a new skill belongs to, if any.

use super::Destination;
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Change, Root, paths};
use crate::repo::{PLUGINS, Plugin, PluginLayout, Repo, SKILL_FILE, plugins};
use crate::syntax::{json_edit, tree};
use crate::text::words;

/// An installed plugin is a copy. For the plugins' own client, this variable leads to a skill's files in it.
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
            .among(root, &manifests, repo.plugins()?.to_vec())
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

/// The marketplace with the skill in `folder` added to the entry that lists its neighbours one by one.
/// Where several do, `wanted` names one, or else a note is left.
pub fn listing(
    repo: &Repo<'_>,
    folder: &str,
    wanted: Option<&str>,
    notes: &mut Vec<Finding>,
) -> Result<Option<Change>> {
    let root = repo.root();
    let layout = PLUGINS.read(repo.rules())?;
    let found = layout
        .marketplaces
        .iter()
        .find_map(|path| plugins::read_json(root, path).ok()?);
    let value = found.as_ref().map(|file| &file.value).unwrap_or_default();
    let entries = value[&layout.keys.entries]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate();
    let lists = entries.filter_map(|(index, entry)| {
        let base = layout.source_folder(value, entry)?;
        let listed: Vec<String> = tree::texts(&entry[&layout.keys.skills])
            .into_iter()
            .map(|path| paths::join(&base, path))
            .collect();
        let is_neighbour = |path: &String| {
            paths::parent(path) == paths::parent(folder)
                && root.is_file(&paths::join(path, SKILL_FILE))
        };
        let name = entry["name"].as_str()?;
        (entry[&layout.keys.skills].is_array() && listed.iter().any(is_neighbour))
            .then(|| (name, index, paths::between(&base, folder), listed))
    });
    let mut lists: Vec<_> = lists.collect();
    let names: Vec<&str> = lists.iter().map(|(name, ..)| *name).collect();
    lists.retain(|(name, ..)| wanted.is_none_or(|wanted| wanted == *name));
    match (&lists[..], &found, wanted) {
        ([], _, Some(wanted)) => Err(Error::request(
            format!("no plugin `{wanted}` lists the skills of that folder one by one"),
            words::suggest(wanted, names),
        )),
        _ if lists
            .iter()
            .any(|(.., listed)| listed.iter().any(|path| path == folder)) =>
        {
            Ok(None)
        }
        ([(_, index, path, _)], Some(file), _) => {
            let text = root
                .read(&file.path)
                .map_err(|error| error.finding(&file.path))?;
            let at = [
                layout.keys.entries.as_str(),
                &index.to_string(),
                &layout.keys.skills,
            ];
            let edited = json_edit::append(
                &text.require_utf8(&file.path)?.content,
                &at,
                &format!("./{path}").into(),
            );
            Ok(edited.map(|edited| Change::write(&file.path, text.saved_with(&edited))))
        }
        ([_, _, ..], Some(file), _) => {
            let note = Finding::warning(
                Code::SkillUnlisted,
                &file.path,
                "several plugins list their skills one by one, and none has the new one",
            );
            notes.push(note.help(format!(
                "pass `--plugin` with one of {}, or add it by hand",
                words::quoted(names)
            )));
            Ok(None)
        }
        _ => Ok(None),
    }
}
