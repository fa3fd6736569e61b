//! What a client offers in a session that starts in the root. Every job asks here.
//!
//! [`ClientView::locate`] lists the files in order of precedence, [`ClientView::read`] says what the
//! client makes of one, and [`ClientView::settle`] decides between those of one name.

mod places;
pub mod switches;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use serde_json::Value;

use super::client::{Client, Clients, Naming};
use super::header::{Departure, Header};
use super::plugins::{Plugin, PluginLayout};
use super::tables::{CHECK, PLUGINS};
use crate::error::Result;
use crate::files::disk;
use crate::files::exclusions::Exclusions;
use crate::files::root::Root;
use crate::files::text::Text;
use crate::files::{paths, walk};
use crate::parse::{frontmatter, lenient, tree};
use crate::policy::project::Project;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use switches::ClientSettings;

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
    client: &'a Client,
    clients: &'a Clients,
    exclusions: Exclusions,
    layout: PluginLayout,
    plugins: Vec<Plugin>,
    settings: ClientSettings,
    /// From the root.
    home: Option<String>,
    /// Folders below the root that have skills folders of their own.
    packages: Vec<String>,
    hint_key: String,
    stops_loading: Vec<String>,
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

    pub fn is_offered(&self) -> bool {
        self.is_callable() && self.waits_for.is_empty()
    }
}

impl<'a> ClientView<'a> {
    pub fn new(
        project: &'a Project,
        clients: &'a Clients,
        client: &'a Client,
        around: &UserScope,
    ) -> Result<Self> {
        let (root, rules) = (project.root(), project.rules());
        let home = around
            .home
            .as_ref()
            .filter(|_| !root.sealed)
            .and_then(|home| disk::real_folder(home));
        let home = home.map(|home| paths::between(root.dir(), home));
        let (layout, check) = (PLUGINS.read(rules)?, CHECK.read(rules)?);
        let mut plugins = layout.in_repository(root);
        layout.add_given(root, &around.plugin_dirs, &mut plugins)?;
        let installs = client
            .plugins
            .as_ref()
            .and_then(|rules| Some(paths::join(home.as_ref()?, rules.installs.as_ref()?)));
        for installed in installs
            .map(|record| layout.installed(root, &record))
            .unwrap_or_default()
        {
            if plugins
                .iter()
                .all(|own| own.id != installed.id && !(own.is_given && own.name == installed.name))
            {
                plugins.push(installed);
            }
        }
        Ok(Self {
            root,
            client,
            clients,
            // Installed skills are often ignored by git, and every client loads them all the same.
            exclusions: project.exclusions()?.without_git(),
            layout,
            plugins,
            settings: ClientSettings::read(root, client, home.as_deref()),
            home,
            packages: Vec::new(),
            hint_key: check.hint_key,
            stops_loading: check.stops_loading,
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
        for found in self.layout.among(self.root, files) {
            if self
                .plugins
                .iter()
                .all(|known| known.folder != found.folder)
            {
                self.plugins.push(found);
            }
        }
        self
    }

    /// Every entry, read and settled.
    pub fn entries(&self, notes: &mut Vec<Finding>) -> Vec<SkillEntry> {
        let mut entries = walk::map_all(&self.locate(notes), |located| {
            let mut entry = located.clone();
            match frontmatter::read(self.root, &entry.path) {
                Ok(text) => drop(self.read(&mut entry, &text)),
                Err(error) => entry.refusals.push(error.to_string()),
            }
            entry
        });
        self.settle(&mut entries.iter_mut().collect::<Vec<_>>());
        entries
    }

    /// Fills `entry` in from the start of its file.
    pub fn read(&self, entry: &mut SkillEntry, text: &Text) -> Header {
        let (client, listing) = (self.client, &self.clients.settings.listing);
        let mut header = Header::read(text, &self.hint_key, &self.root.limits);
        if !entry.is_command {
            entry
                .refusals
                .extend(refusals(client, &self.stops_loading, &header));
        }
        if header
            .faults
            .iter()
            .any(|fault| client.loses_keys_on.contains(fault))
        {
            header.fields = Value::Null;
        }
        let stated = lenient::field(&header.fields, "name")
            .map(tree::plain)
            .filter(|_| !entry.is_command);
        let naming = if entry.plugin().is_some() && self.always_prefixes() {
            Naming::Folder
        } else {
            client.naming
        };
        match (naming, stated) {
            (Naming::Name, Some(name)) => entry.name = words::clipped(&name, 100),
            (Naming::HyphenatedName, Some(name)) => {
                entry.name = words::clipped(&name, 100).replace(' ', "-");
            }
            _ => {}
        }
        entry.description = listing.prose(&header.fields, client).join(". ");
        if entry.description.trim().is_empty() {
            entry.description = first_line(&text.content[header.body..]).to_owned();
        }
        let is_hidden = client.reads_key(&listing.hiding_key) && listing.is_hidden(&header.fields);
        let by_key = is_hidden.then(|| format!("`{}` hides it from the model", listing.hiding_key));
        let by_author =
            by_key.or_else(|| switches::in_skill_folder(self.root, client, &entry.path));
        entry.is_manual = by_author.is_some();
        entry.hidden_by.extend(by_author);
        if client.reads_key(&listing.paths_key) && !entry.is_command {
            entry.waits_for = listing.paths(&header.fields);
        }

        header
    }

    /// Gives plugins' entries their prefixes, applies the client's settings, and refuses each entry
    /// that an earlier one of its name shadows.
    pub fn settle(&self, entries: &mut [&mut SkillEntry]) {
        let mut holders: HashMap<String, Vec<SkillOrigin>> = HashMap::new();
        for entry in entries
            .iter()
            .filter(|entry| !self.always_prefixes() && entry.refusals.is_empty())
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
                .filter(|_| self.always_prefixes() || only_plugins_clash)
            {
                entry.name = format!("{plugin}:{}", entry.name);
            }
            entry
                .hidden_by
                .extend(self.settings.switched_off(self.client, &entry.name));
            if !entry.refusals.is_empty() {
                continue;
            }
            // What is not part of this session competes only with its own kind.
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

    fn always_prefixes(&self) -> bool {
        self.client
            .plugins
            .as_ref()
            .is_some_and(|rules| rules.always_prefixed)
    }

    /// A path as users see it: from `~/` in one of the home folder's dot folders, and else from the root.
    pub fn shown(&self, path: &str) -> String {
        let in_home = self.home.as_ref().and_then(|home| paths::below(path, home));
        in_home
            .filter(|rest| rest.starts_with('.') && !paths::climbs(rest))
            .map_or_else(|| path.to_owned(), |rest| format!("~/{rest}"))
    }
}

/// Why `client` drops a skill with this header.
pub fn refusals(client: &Client, stops_loading: &[String], header: &Header) -> Vec<String> {
    let fatal = header
        .faults
        .iter()
        .filter(|fault| !client.tolerates.contains(fault))
        .filter(|fault| {
            fault.code() == Code::Schema
                || stops_loading
                    .iter()
                    .chain(&client.drops)
                    .any(|code| code == fault.code().name())
        });
    let mut refusals: Vec<String> = fatal.map(|fault| fault.description().to_owned()).collect();
    if header.faults.contains(&Departure::NoFrontmatter) && !refusals.is_empty() {
        return refusals;
    }
    let absent = client
        .required
        .iter()
        .filter(|key| header.fields[key].is_null());
    refusals.extend(absent.map(|key| format!("the frontmatter has no `{key}`")));
    for (key, limit) in [
        ("name", client.max_name),
        ("description", client.max_description),
    ] {
        let length = header.fields[key]
            .as_str()
            .map_or(0, |text| text.chars().count());
        if let Some(limit) = limit.filter(|limit| length > *limit) {
            refusals.push(format!(
                "`{key}` has {length} characters, over the limit of {limit}"
            ));
        }
    }
    refusals
}

fn first_line(body: &str) -> &str {
    body.lines()
        .map(|line| line.trim_start_matches('#').trim())
        .find(|line| !line.is_empty())
        .unwrap_or_default()
}
