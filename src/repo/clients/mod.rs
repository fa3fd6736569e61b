//! The agent clients. Every command gets them from here, so a client that is named anywhere is known to all.

pub mod coverage;
pub mod profile;
pub mod settings;
pub mod start;
pub mod view;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::instructions::tables::SOURCES;
use super::skills::tables::{LOADING, PROJECT, SkillSettings};
use super::{
    CLIENTS, Client, ClientSettings, LoadingSettings, Placement, Repo, SKILLS, SourceKind,
};
use crate::diagnostics::{Error, Result};
use crate::fs::{Root, paths};
use crate::rules::{Rules, Section};
use crate::syntax::lenient;
use crate::text::{shell, words};

/// The name of the folder that holds skills, whatever is above it.
pub const SKILLS_FOLDER: &str = "skills";

pub struct Clients {
    all: IndexMap<String, Client>,
    pub settings: SkillSettings,
    pub loading: LoadingSettings,
}

impl Clients {
    pub fn load(rules: &Rules) -> Result<Self> {
        let mut all = CLIENTS.read(rules)?;
        for name in named_elsewhere(rules)? {
            all.entry(name).or_default();
        }
        for (name, client) in &mut all {
            client.name.clone_from(name);
        }
        Ok(Self {
            all,
            settings: SKILLS.read(rules)?,
            loading: LOADING.read(rules)?,
        })
    }

    /// Each as the project's settings for it have it.
    pub fn configured(mut self, root: &Root) -> Self {
        for client in self.all.values_mut() {
            let keys = &client.setting;
            if keys.skill_folders.is_some()
                || keys.listing_cut.is_some()
                || keys.listing_share.is_some()
            {
                client.configure(&ClientSettings::read(root, client, None));
            }
        }
        self
    }

    pub fn named(&self, name: &str) -> Result<&Client> {
        self.all
            .values()
            .find(|client| lenient::same_name(&client.name, name))
            .ok_or_else(|| {
                Error::request(
                    format!("there is no client `{name}`"),
                    words::suggest(name, self.all.keys().map(String::as_str)),
                )
            })
    }

    pub fn default_client(&self) -> Result<&Client> {
        self.named(&self.settings.default_client)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Client> {
        self.all.values()
    }

    /// The default client, looking wherever any client does.
    pub fn union(&self) -> Result<Client> {
        let folders: IndexSet<&str> = self.folders().collect();
        Ok(Client {
            folders: folders.into_iter().map(str::to_owned).collect(),
            required: Vec::new(),
            hiding_file: self.iter().find_map(|client| client.hiding_file.clone()),
            ..self.default_client()?.clone()
        })
    }

    /// The client whose plugins a marketplace is written for.
    pub fn plugin_host(&self) -> Option<&Client> {
        self.iter()
            .find(|client| client.plugins.is_some() && !client.is_validator())
    }

    /// Every folder in which some client looks for skills.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.iter()
            .flat_map(|client| &client.folders)
            .map(String::as_str)
    }

    /// Every folder in which some client looks for commands or subagents.
    pub fn command_and_agent_folders(&self) -> impl Iterator<Item = &str> {
        self.iter()
            .flat_map(|client| client.command_folders.iter().chain(&client.agent_folders))
            .map(String::as_str)
    }

    /// The client that owns the innermost owned folder above a skill. A project may itself lie
    /// under such a folder, as a plugin or a worktree does, so that counts only where the skill
    /// is in the client's skills folder, or in none.
    pub fn owner(&self, absolute: &str, relative: &str) -> Option<&Client> {
        let steps: Vec<&str> = absolute.split('/').collect();
        let first_inside = steps.len().saturating_sub(relative.split('/').count());
        (0..steps.len()).rev().find_map(|index| {
            let owner = self
                .iter()
                .filter(|client| client.owns.iter().any(|owned| owned == steps[index]))
                .last()?;
            let in_its_folder = !matches!(owner.placement(absolute), Placement::Outside);
            (in_its_folder || (index >= first_inside && !steps[index..].contains(&SKILLS_FOLDER)))
                .then_some(owner)
        })
    }

    /// The frontmatter keys that `client` reads.
    pub fn keys<'c>(&'c self, client: &'c Client) -> impl Iterator<Item = &'c str> {
        let readers = self
            .iter()
            .filter(|other| client.knows_all_keys || other.name == client.name);
        self.settings
            .keys
            .iter()
            .chain(readers.flat_map(|reader| &reader.keys))
            .map(String::as_str)
    }
}

/// The folder among whose skills this one competes: the nearest named `skills`, or else its parent.
pub fn skills_folder(absolute: &str) -> &str {
    let skill_folder = paths::parent(absolute);
    let named =
        paths::folders_above(skill_folder).find(|folder| paths::file_name(folder) == SKILLS_FOLDER);
    named.unwrap_or(paths::parent(skill_folder))
}

/// Whether the skill file at `path` is exactly `skills/NAME/SKILL.md`, in any folder.
pub fn lies_in_skills_folder(root: &Root, path: &str) -> bool {
    paths::file_name(paths::parent(paths::parent(&root.absolute(path)))) == SKILLS_FOLDER
}

/// The clients that a team's sources, export targets and agents name. Each built-in one has a profile.
fn named_elsewhere(rules: &Rules) -> Result<Vec<String>> {
    const AGENTS: Section<Value> = Section::new("agents");
    const EXPORT: Section<Value> = Section::new("export");
    let mut names = Vec::new();
    if SOURCES.is_changed(rules) {
        names.extend(
            SOURCES
                .read(rules)?
                .into_values()
                .flat_map(|source| source.clients),
        );
    }
    for (section, pointer) in [(AGENTS, ""), (EXPORT, "/targets")] {
        if section.is_changed(rules) {
            let settings = section.read(rules)?;
            let table = settings.pointer(pointer).and_then(Value::as_object);
            names.extend(table.into_iter().flatten().map(|(name, _)| name.clone()));
        }
    }
    Ok(names)
}

impl Repo<'_> {
    /// Those that the comma-separated `lists` name, or with none the [audience](Self::audience).
    pub fn named_or_audience(&self, lists: &[String]) -> Result<Vec<&Client>> {
        let clients = self.clients()?;
        let named = lists
            .iter()
            .flat_map(|list| lenient::list(list))
            .map(|name| clients.named(name).map(|client| (&client.name, client)));
        let named: IndexMap<_, _> = named.collect::<Result<_>>()?;
        if named.is_empty() {
            self.audience()
        } else {
            Ok(named.into_values().collect())
        }
    }

    /// Those in use, or where none shows, the usual ones.
    pub fn audience(&self) -> Result<Vec<&Client>> {
        let in_use = self.clients_in_use()?;
        if !in_use.is_empty() {
            return Ok(in_use);
        }
        let clients = self.clients()?;
        PROJECT
            .read(self.rules())?
            .usual_clients
            .iter()
            .map(|name| clients.named(name))
            .collect()
    }

    /// Whether the project has our hook give `client` the guidance that it does not load.
    pub fn is_hooked(&self, client: &Client) -> bool {
        let mut files = client
            .hook_files
            .keys()
            .chain(&client.hook.file)
            .filter(|file| !file.contains('*'));
        let gives_guidance = |line: &str| {
            shell::calls(line, crate::NAME, "hook") && !line.contains("--only prompts")
        };
        files.any(|file| {
            self.root()
                .read_unless_fenced_off(file)
                .is_ok_and(|text| text.content.lines().any(gives_guidance))
        })
    }

    /// Those of `settings.project.clients`, or else those with a file or folder of their own here.
    pub fn clients_in_use(&self) -> Result<Vec<&Client>> {
        let clients = self.clients()?;
        let named = PROJECT.read(self.rules())?.clients;
        if !named.is_empty() {
            return named.iter().map(|name| clients.named(name)).collect();
        }
        let sources = self.sources()?;
        let is_in_use = |client: &&Client| {
            let is_unshared =
                |folder: &&str| clients.folders().filter(|other| other == folder).count() == 1;
            let folders = client
                .folders
                .iter()
                .map(String::as_str)
                .filter(is_unshared);
            let kinds = sources
                .iter()
                .filter(|source| source.clients == [client.name.as_str()]);
            let mut places = client
                .signs
                .iter()
                .map(String::as_str)
                .chain(folders)
                .chain(kinds.flat_map(SourceKind::places));
            places.any(|place| self.root().exists(place) || self.tree.top.exists(place))
        };
        Ok(clients.iter().filter(is_in_use).collect())
    }
}
