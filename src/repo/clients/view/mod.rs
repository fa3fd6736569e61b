//! The skills and commands that a client offers in a session that starts in the root.
//!
//! [`ClientView::locate`] lists the files in order of precedence, [`ClientView::read`] says what the
//! client makes of one, and [`ClientView::settle`] decides between those of one name.

mod places;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::settings::{self, Home};
use crate::diagnostics::{Code, Result};
use crate::fs::{Exclusions, Root, paths, walk};
use crate::project::BundleSettings;
use crate::repo::{Client, ClientSettings, Clients, PLUGINS, Plugin, PluginLayout, Repo};
use crate::syntax::{Departure, Frontmatter};
use crate::text::words;

/// What a session has beside the project's own folders.
#[derive(Clone, Debug, Default)]
pub struct UserScope {
    /// The user's home folder, for personal skills, settings and installed plugins.
    pub home: Option<PathBuf>,
    /// The folders that `--plugin-dir` names.
    pub plugin_dirs: Vec<String>,
}

pub struct ClientView<'a> {
    root: &'a Root,
    repo: &'a Repo<'a>,
    pub client: Client,
    clients: &'a Clients,
    exclusions: Exclusions,
    layout: PluginLayout,
    plugins: Vec<Plugin>,
    pub settings: ClientSettings,
    home: Option<Home>,
    /// Folders below the root that have skills folders of their own.
    packages: Vec<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum SkillOrigin {
    /// The folder where the session starts, or one above it.
    Project,
    Personal,
    /// A folder below the start.
    Package(String),
    Plugin {
        name: String,
        is_on: bool,
    },
}

/// A skill or command that the client comes across.
#[derive(Clone)]
pub struct SkillEntry {
    /// From the root, by the way that the client takes to it.
    pub path: String,
    pub origin: SkillOrigin,
    pub is_command: bool,
    /// What the client calls it.
    pub name: String,
    /// What the model is shown of it.
    pub description: String,
    /// Globs of which a file must be read before it is offered.
    pub waits_for: Vec<String>,
    /// Why the client does not load it.
    pub refusals: Vec<String>,
    /// Why the model cannot call it although it is loaded.
    pub hidden_by: Vec<String>,
    /// Whether its author has kept it for people to invoke.
    pub is_manual: bool,
}

impl SkillEntry {
    /// `name` is the folder's or the file's, until the entry is read.
    pub fn new(path: String, name: String, origin: SkillOrigin) -> Self {
        Self {
            path,
            origin,
            is_command: false,
            name,
            description: String::new(),
            waits_for: Vec::new(),
            refusals: Vec::new(),
            hidden_by: Vec::new(),
            is_manual: false,
        }
    }

    pub fn plugin(&self) -> Option<&str> {
        if let SkillOrigin::Plugin { name, .. } = &self.origin {
            Some(name)
        } else {
            None
        }
    }

    /// Whether the model can call it, now or once a file that it waits for is read.
    pub fn is_callable(&self) -> bool {
        self.refusals.is_empty() && self.hidden_by.is_empty()
    }

    /// What its name and description cost each session in which it is offered.
    pub fn listing_tokens(&self, client: &Client, estimate: BundleSettings) -> usize {
        let description =
            words::clipped(&self.description, client.listing_cut.unwrap_or(usize::MAX));
        if self.is_manual {
            0
        } else {
            estimate.tokens(&format!("{}: {description}", self.name))
        }
    }

    pub fn is_offered(&self) -> bool {
        self.is_callable() && self.waits_for.is_empty()
    }
}

impl<'a> ClientView<'a> {
    pub fn new(repo: &'a Repo<'a>, mut client: Client, user: &UserScope) -> Result<Self> {
        let root = repo.root();
        let home = Home::of(root, &client, user.home.as_deref());
        let settings = ClientSettings::read(root, &client, home.as_ref());
        client.configure(&settings);
        let layout = PLUGINS.read(repo.rules())?;
        let mut plugins = repo.plugins()?.to_vec();
        layout.add_given(root, &user.plugin_dirs, &mut plugins)?;
        let installs = client
            .plugins
            .as_ref()
            .and_then(|rules| rules.installs.as_ref());
        let record = home
            .as_ref()
            .zip(installs)
            .map(|(home, file)| home.place(file));
        for installed in record
            .iter()
            .flat_map(|record| layout.installed(root, record))
        {
            let replaces = |known: &Plugin| {
                known.id == installed.id || (known.is_given && known.name == installed.name)
            };
            if !plugins.iter().any(replaces) {
                plugins.push(installed);
            }
        }
        Ok(Self {
            root,
            repo,
            clients: repo.clients()?,
            // Installed skills are often ignored by git, and every client loads them all the same.
            exclusions: repo.exclusions.clone().without_git(),
            layout,
            plugins,
            settings,
            client,
            home,
            packages: Vec::new(),
        })
    }

    /// Also takes in the packages and plugins among `files`, which are all those under the root.
    pub fn with_whole_tree(mut self, files: &[String]) -> Self {
        let mut packages = BTreeSet::new();
        for folder in self
            .client
            .folders
            .iter()
            .chain(&self.client.command_folders)
        {
            let marker = format!("/{folder}/");
            packages.extend(
                files
                    .iter()
                    .filter_map(|file| Some(file.split_once(&marker)?.0.to_owned())),
            );
        }
        self.packages = packages.into_iter().collect();
        let known: HashSet<String> = self
            .plugins
            .iter()
            .map(|plugin| plugin.folder.clone())
            .collect();
        let found = self.layout.among(self.root, files, Vec::new()).into_iter();
        self.plugins
            .extend(found.filter(|plugin| !known.contains(&plugin.folder)));
        self
    }

    /// Every entry, read and settled.
    pub fn entries(&self) -> Vec<SkillEntry> {
        self.read_all(&self.locate(&mut Vec::new()))
    }

    pub fn read_all(&self, located: &[SkillEntry]) -> Vec<SkillEntry> {
        let mut entries = walk::map_all(located, |located| {
            let mut entry = located.clone();
            match self.repo.frontmatter(&entry.path) {
                Ok(frontmatter) => drop(self.read(&mut entry, &frontmatter)),
                Err(problem) => entry.refusals.push(problem.message),
            }
            entry
        });
        self.settle(&mut entries.iter_mut().collect::<Vec<_>>());
        entries
    }

    /// Fills `entry` in from its frontmatter. Gives the keys that the client reads there.
    pub fn read<'f>(&self, entry: &mut SkillEntry, frontmatter: &'f Frontmatter) -> &'f Value {
        let client = &self.client;
        let listing = &self.clients.settings.listing;
        let departures = frontmatter.departures(&self.clients.loading.hint_key);
        let loses_keys = departures
            .iter()
            .any(|departure| client.loses_keys_on.contains(departure));
        let values = if loses_keys {
            &Value::Null
        } else {
            &frontmatter.values
        };
        if !entry.is_command {
            entry
                .refusals
                .extend(self.refusals(&frontmatter.values, &departures));
            entry.name = client.name_of(&entry.name, values, entry.plugin().is_some());
        }
        entry.description = listing.prose(values, client).join(". ");
        if entry.description.trim().is_empty() {
            entry.description.clone_from(&frontmatter.first_line);
        }
        let by_key = listing
            .hides(values, client)
            .then(|| format!("`{}` hides it from the model", listing.hiding_key));
        let by_author =
            by_key.or_else(|| settings::in_skill_folder(self.root, client, &entry.path));
        entry.is_manual = by_author.is_some();
        entry.hidden_by.extend(by_author);
        if !entry.is_command {
            entry.waits_for = listing.paths(values, client);
        }
        values
    }

    /// Why the client drops a skill with this frontmatter.
    fn refusals(&self, values: &Value, departures: &[Departure]) -> Vec<String> {
        let client = &self.client;
        let is_fatal = |departure: &&Departure| {
            let mut codes = self
                .clients
                .loading
                .stops_loading
                .iter()
                .chain(&client.drops);
            let code = departure.code();
            !client.tolerates.contains(departure)
                && (code == Code::Schema || codes.any(|fatal| fatal == code.name()))
        };
        let mut refusals: Vec<String> = departures
            .iter()
            .filter(is_fatal)
            .map(|departure| departure.description().to_owned())
            .collect();
        if departures.contains(&Departure::NoFrontmatter) && !refusals.is_empty() {
            return refusals;
        }
        let absent = client.required.iter().filter(|key| values[key].is_null());
        refusals.extend(absent.map(|key| format!("the frontmatter has no `{key}`")));
        for key in ["name", "description"] {
            let length = values[key].as_str().map_or(0, |text| text.chars().count());
            if let Some(limit) = client.limit_passed(key, length) {
                refusals.push(format!(
                    "`{key}` has {length} characters, over the limit of {limit}"
                ));
            }
        }
        refusals
    }

    /// Gives plugins' entries their prefixes, applies the client's settings, and refuses each entry
    /// that an earlier one of its name shadows.
    pub fn settle(&self, entries: &mut [&mut SkillEntry]) {
        let mut holders: HashMap<String, Vec<SkillOrigin>> = HashMap::new();
        for entry in entries
            .iter()
            .filter(|entry| !self.client.always_prefixes() && entry.refusals.is_empty())
        {
            holders
                .entry(entry.name.clone())
                .or_default()
                .push(entry.origin.clone());
        }
        let mut winners: HashMap<(String, String), String> = HashMap::new();
        for entry in entries {
            let rivals = holders.get(&entry.name).map_or(&[][..], Vec::as_slice);
            let only_plugins_clash = rivals.len() > 1
                && rivals
                    .iter()
                    .all(|rival| matches!(rival, SkillOrigin::Plugin { .. }));
            if let Some(plugin) = entry
                .plugin()
                .filter(|_| self.client.always_prefixes() || only_plugins_clash)
            {
                entry.name = format!("{plugin}:{}", entry.name);
            }
            entry.hidden_by.extend(self.settings.switched_off(
                &self.client,
                &entry.name,
                &self.root.absolute(&entry.path),
            ));
            if !entry.refusals.is_empty() {
                continue;
            }
            // A skill of a disabled plugin, or of a package, can shadow only the skills of that plugin or package.
            let session = match &entry.origin {
                SkillOrigin::Package(folder) => folder.clone(),
                SkillOrigin::Plugin { name, is_on: false } => format!("{name}:"),
                _ => String::new(),
            };
            let winner = winners
                .entry((session, entry.name.clone()))
                .or_insert_with(|| entry.path.clone());
            if *winner != entry.path {
                entry.refusals.extend(self.shadowing(winner, &entry.path));
            }
        }
    }

    fn shadowing(&self, winner: &str, loser: &str) -> Option<String> {
        let shown = self.shown(winner);
        if self.root.real(winner) == self.root.real(loser) {
            Some(format!("it is the same file as {shown}"))
        } else if self.client.keeps_namesakes {
            None
        } else if shown.starts_with("~/") {
            Some(format!("your personal skill {shown} shadows it"))
        } else {
            Some(format!("{shown} has the same name and shadows it"))
        }
    }

    /// A path as users see it: from `~/` in one of the home folder's dot folders, and else from the root.
    pub fn shown(&self, path: &str) -> String {
        let in_home = self
            .home
            .as_ref()
            .and_then(|home| paths::below(path, &home.folder));
        in_home
            .filter(|rest| rest.starts_with('.') && !paths::climbs(rest))
            .map_or_else(|| path.to_owned(), |rest| format!("~/{rest}"))
    }
}
