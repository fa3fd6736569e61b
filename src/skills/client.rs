//! Agent clients, as `[settings.clients]` describes them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::tables::{CLIENTS, SKILLS, SkillSettings};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::parse::lenient;
use crate::prose::words;
use crate::rules::Rules;

/// The name of the folder that holds skills, whatever is above it.
const SKILLS_FOLDER: &str = "skills";

/// Where a client looks for skills, and what it reads of them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Client {
    #[serde(skip)]
    pub name: String,
    /// Where it looks in a project; an earlier folder shadows a later one.
    pub folders: Vec<String>,
    /// Under the home folder; shadows the project's.
    pub personal_folder: Option<String>,
    /// Without `--client`, a skill under one of these folders is checked for this client.
    owns: Vec<String>,
    /// Whether it looks more than one folder down.
    recursive: bool,
    /// Whether it ignores a `SKILL.md` that is itself a symlink.
    pub skips_linked_file: bool,
    /// Keys without which it drops a skill.
    pub required: Vec<String>,
    /// Keys that it reads beyond the specification's.
    keys: Vec<String>,
    /// Whether every client's keys count as known.
    knows_all_keys: bool,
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
}

pub struct Clients {
    all: IndexMap<String, Client>,
    settings: SkillSettings,
}

/// Where a skill lies, in one client's eyes.
pub enum Placement<'c> {
    Found {
        /// Of the client's folder that holds it.
        rank: usize,
        /// The folder that the client's folder is in.
        project: String,
    },
    WrongDepth {
        folder: &'c str,
        depth: usize,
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
    /// A package of a larger project has skills folders of its own, so these may be at any depth.
    pub fn placement(&self, absolute: &str) -> Placement<'_> {
        let path = format!("/{absolute}");
        let holders = self
            .folders
            .iter()
            .enumerate()
            .filter_map(|(rank, folder)| {
                let (project, below) = path.rsplit_once(&format!("/{folder}/"))?;
                Some((below.matches('/').count(), rank, folder, project))
            });
        match holders.min() {
            Some((depth, rank, _, project)) if depth == 1 || (depth > 1 && self.recursive) => {
                Placement::Found {
                    rank,
                    project: project.to_owned(),
                }
            }
            Some((depth, _, folder, _)) => Placement::WrongDepth { folder, depth },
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
