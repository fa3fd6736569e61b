//! Agent clients, as `[settings.clients]` describes them.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::header::Departure;
use super::tables::{CLIENTS, SKILLS, SkillSettings};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::parse::lenient;
use crate::prose::words;
use crate::rules::Rules;

/// The name of the folder that holds skills, whatever is above it.
const SKILLS_FOLDER: &str = "skills";

/// Where a client looks for skills, and what it reads of them.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Client {
    #[serde(skip)]
    pub name: String,
    /// Where it looks in a project; an earlier folder shadows a later one.
    pub folders: Vec<String>,
    /// The version at which this profile was observed, or else that it was not.
    pub observed: Option<String>,
    /// Where it looks under the home folder.
    pub personal_folders: Vec<String>,
    /// Whether a project's skill shadows a personal one. Otherwise the personal skill wins.
    pub project_first: bool,
    /// Which folders above the start it also looks in.
    pub parents: Parents,
    /// Whether it takes in a package's skills once the agent reads a file there.
    pub enters_packages: bool,
    /// Without `--client`, a skill under one of these folders is checked for this client.
    owns: Vec<String>,
    /// Whether it looks more than one folder down.
    pub recursive: bool,
    /// The most folders down that a recursive client looks.
    pub max_depth: Option<usize>,
    /// Whether it takes a `SKILL.md` that lies directly in the skills folder.
    pub takes_loose_file: bool,
    /// Whether it takes a skill that lies inside another skill's folder.
    pub takes_nested_skills: bool,
    /// Whether it passes over folders whose names start with a dot.
    pub skips_dot_folders: bool,
    /// Whether it ignores a `SKILL.md` that is itself a symlink.
    pub skips_linked_file: bool,
    /// Keys without which it drops a skill.
    pub required: Vec<String>,
    /// Keys that it reads beyond the specification's.
    keys: Vec<String>,
    /// Whether every client's keys count as known.
    pub knows_all_keys: bool,
    /// A schema that applies on top of `skill`.
    pub schema: Option<String>,
    /// Characters of descriptions that it shows the model.
    #[schemars(range(min = 1))]
    pub listing_budget: Option<usize>,
    /// Characters of one description that it shows.
    #[schemars(range(min = 1))]
    pub listing_cut: Option<usize>,
    /// Whether it replaces `$1` and the like.
    pub substitutes_arguments: bool,
    /// Codes of the findings that keep it from loading a skill, beyond those that stop any client.
    pub drops: Vec<String>,
    /// Faults with which it still loads a skill.
    pub tolerates: Vec<Departure>,
    /// The faults in `tolerates` that make the client ignore every key.
    pub loses_keys_on: Vec<Departure>,
    /// It drops a skill whose name has more characters.
    pub max_name: Option<usize>,
    /// It drops a skill whose description has more characters.
    pub max_description: Option<usize>,
    /// What it calls a skill.
    pub naming: Naming,
    /// Whether it offers all the skills of one name, and not only the first.
    pub keeps_namesakes: bool,
    /// Folders of commands, which are skills in one file. They count from the project and from home.
    pub command_folders: Vec<String>,
    /// Whether `A/B.md` in such a folder is the command `A:B`.
    pub nested_commands: bool,
    /// Folders of subagents.
    pub agent_folders: Vec<String>,
    /// The names of its own commands, which a project's skill should not take.
    pub own_commands: Vec<String>,
    /// Its settings, from the folder where it starts or from `~/`. An earlier file overrides a later one.
    pub settings_files: Vec<String>,
    /// Whether those files may have comments and trailing commas.
    pub settings_comments: bool,
    /// The setting that switches skills off: a list of names, or a value for each name.
    pub switch: Option<Switch>,
    /// A file in a skill's folder that hides the skill from the model.
    pub hiding_file: Option<HidingFile>,
    /// How it loads plugins, if it does.
    pub plugins: Option<PluginRules>,
    /// How it calls `hook`.
    pub hook: HookRules,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Parents {
    #[default]
    None,
    /// Up to the top of the git work tree.
    InRepository,
    /// The same, or every parent when there is no repository.
    Always,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Naming {
    /// Its `name`, or else its folder's.
    #[default]
    Name,
    /// The same, with a hyphen for each space.
    HyphenatedName,
    Folder,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Switch {
    /// A dotted path into the settings.
    pub key: String,
    /// The values that hide a skill.
    #[serde(default)]
    pub off: Vec<String>,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct HidingFile {
    /// A YAML file, from the skill's folder.
    pub file: String,
    /// A dotted path to the value that hides the skill when it is false.
    pub key: String,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PluginRules {
    /// Whether every skill is called `PLUGIN:NAME`. Otherwise only those are whose names clash.
    pub always_prefixed: bool,
    /// Whether a manifest's `skills` replaces the default folder, and does not add to it.
    pub list_replaces: bool,
    /// Whether a marketplace entry's `skills` counts.
    pub reads_entry_list: bool,
    /// The setting that turns a plugin on.
    pub enabled_key: Option<String>,
    /// The file under the home folder that records which copy of each plugin is installed.
    pub installs: Option<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HookRules {
    /// Its own names for events, beyond those under `[settings.hook.events]`.
    pub events: IndexMap<String, Moment>,
    /// The shape of the answer that it takes: a name under `[settings.hook.answers]`. By default, the first.
    pub answer: Option<String>,
    /// A variable that it sets when it runs another client's hooks.
    pub known_by: Option<String>,
    /// Its own hook file. When that exists, it gets no answer through another client's hooks.
    pub file: Option<String>,
}

/// The point in a session at which a client calls the hook.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    /// The session starts, or resumes.
    Start,
    /// The user has sent a prompt.
    Prompt,
    /// A tool has read or changed a file.
    Tool,
}

pub struct Clients {
    all: IndexMap<String, Client>,
    pub settings: SkillSettings,
}

/// Where a skill lies, in one client's eyes.
pub enum Placement<'c> {
    Found {
        /// Of the client's folder that holds it.
        rank: usize,
        /// The folder that the client's folder is in.
        project: String,
    },
    /// It is under this folder of the client's, where the client does not reach.
    OutOfReach {
        folder: &'c str,
        why: String,
    },
    Outside,
}

impl Clients {
    pub fn load(rules: &Rules) -> Result<Self> {
        let mut all = CLIENTS.read(rules)?;
        all.iter_mut()
            .for_each(|(name, client)| client.name.clone_from(name));
        Ok(Self {
            all,
            settings: SKILLS.read(rules)?,
        })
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
            ..self.default_client()?.clone()
        })
    }

    /// The client whose plugins a marketplace is written for.
    pub fn plugin_host(&self) -> Option<&Client> {
        self.iter()
            .find(|client| client.plugins.is_some() && !client.folders.is_empty())
    }

    /// Every folder in which some client looks for skills.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.iter()
            .flat_map(|client| &client.folders)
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

impl Client {
    pub fn reads_key(&self, key: &str) -> bool {
        self.knows_all_keys || self.keys.iter().any(|own| own == key)
    }

    /// The most folders down that it looks.
    pub fn depth(&self) -> usize {
        if self.recursive {
            self.max_depth.unwrap_or(usize::MAX)
        } else {
            1
        }
    }

    /// Why it does not find the skill file at the path `below` its skills folder `folder`.
    pub fn out_of_reach(&self, folder: &str, below: &str) -> Option<String> {
        let depth = below.matches('/').count();
        if depth > self.depth() || (depth == 0 && !self.takes_loose_file) {
            let reach = match self.depth() {
                1 => "exactly one folder".to_owned(),
                usize::MAX => "in the folders".to_owned(),
                most => format!("at most {most} folders"),
            };
            return Some(format!(
                "it looks {reach} below {folder}, and this is {depth} down"
            ));
        }
        let is_skipped =
            self.skips_dot_folders && below.split('/').any(|step| step.starts_with('.'));
        is_skipped.then(|| "it skips a folder whose name starts with a dot".to_owned())
    }

    /// A package of a larger project has skills folders of its own, so these may be at any depth.
    pub fn placement(&self, absolute: &str) -> Placement<'_> {
        let path = format!("/{absolute}");
        let holders = self
            .folders
            .iter()
            .enumerate()
            .filter_map(|(rank, folder)| {
                let (project, below) = path.rsplit_once(&format!("/{folder}/"))?;
                Some((below.len(), below, rank, folder, project))
            });
        match holders.min() {
            Some((_, below, rank, folder, project)) => match self.out_of_reach(folder, below) {
                None => Placement::Found {
                    rank,
                    project: project.to_owned(),
                },
                Some(why) => Placement::OutOfReach { folder, why },
            },
            None => Placement::Outside,
        }
    }
}

/// The folder among whose skills this one competes: the nearest named `skills`, or else its parent.
pub fn skills_folder(absolute: &str) -> &str {
    let own = paths::parent(absolute);
    let named = paths::folders_above(own).find(|folder| paths::file_name(folder) == SKILLS_FOLDER);
    named.unwrap_or(paths::parent(own))
}
