//! One client, as `[settings.clients]` describes it.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::diagnostics::Finding;
use crate::fs::{ReadError, Root, paths};
use crate::syntax::{DataFile, Departure, json_text, lenient, tree};
use crate::text::words;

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
    pub(super) owns: Vec<String>,
    /// Files and folders that show that a team uses it, beyond those that it alone reads.
    pub(super) signs: Vec<String>,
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
    pub(super) keys: Vec<String>,
    /// Whether every client's keys count as known.
    pub knows_all_keys: bool,
    /// A schema that applies on top of `skill`.
    pub schema: Option<String>,
    /// Characters of descriptions that it shows the model.
    #[schemars(range(min = 1))]
    pub listing_budget: Option<usize>,
    /// Characters of its smallest context window, of which a setting may give the descriptions a share.
    pub window_chars: Option<usize>,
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
    /// Whether it also reads those files at the top of the work tree, when it starts in a package.
    pub settings_from_top: bool,
    /// The settings that count only in the user's own files.
    pub personal_keys: Vec<String>,
    /// The keys of the settings that change what it loads.
    pub setting: SettingKeys,
    /// Folders of the home, each with the variable that moves it.
    pub home_variables: IndexMap<String, String>,
    /// Whether it takes HTML comments out of instruction files.
    pub strips_comments: bool,
    /// Whether it follows no import that has a backslash.
    pub skips_escaped_imports: bool,
    /// Whether it follows no import that leads out of the folder where it starts.
    pub skips_outer_imports: bool,
    /// Whether those files may have comments and trailing commas.
    pub settings_comments: bool,
    /// The files that declare its MCP servers, each with the key that holds them.
    pub mcp_files: IndexMap<String, String>,
    /// Globs for the files that declare its hooks, each with the key that holds them.
    pub hook_files: IndexMap<String, String>,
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

/// Each is a dotted path into the client's settings.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SettingKeys {
    /// Lists more folders of skills.
    pub skill_folders: Option<String>,
    /// Replaces `listing_cut`.
    pub listing_cut: Option<String>,
    /// Gives `listing_budget` as a share of `window_chars`.
    pub listing_share: Option<String>,
    /// Lists globs for the absolute paths of instruction files that it is not to load.
    pub excluded_files: Option<String>,
    /// Lists globs for more files that it always loads.
    pub more_files: Option<String>,
    /// Settings, each with the value at which no instruction file takes another's place.
    pub loads_both: IndexMap<String, String>,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Switch {
    /// Whether a name matches in any letter case.
    #[serde(default)]
    pub ignore_case: bool,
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
    /// The events that its hook files may name, beyond those that a plugin's may.
    pub own_events: Vec<String>,
    /// Whether they may name only those.
    pub has_only_own_events: bool,
    /// The shape of the answer that it takes: a name under `[settings.hook.answers]`. By default, the first.
    pub answer: Option<String>,
    /// A variable that it sets when it runs another client's hooks.
    pub known_by: Option<String>,
    /// Its own hook file. When that calls `hook`, it gets no answer through another client's hooks.
    pub file: Option<String>,
    /// Whether what is always on must come with the first prompt, and not at the start.
    pub opens_at_prompt: bool,
    /// Whether a resumed session has lost what it was told at its start.
    pub resume_drops_start: bool,
    /// The line that the session's transcript gains when the client compacts it, if it sends no event for that.
    pub compaction_mark: Option<CompactionMark>,
    /// The tool that runs a subagent, if the subagent's events have no id of their own.
    pub subagent_tool: Option<String>,
}

/// A line of JSON with one object under `key`.
#[derive(Clone, Deserialize, JsonSchema)]
pub struct CompactionMark {
    pub key: String,
    /// An object with only this member takes nothing from the model.
    pub harmless: String,
}

impl CompactionMark {
    pub fn is_in(&self, line: &str) -> bool {
        let record = line
            .contains(&self.key)
            .then(|| serde_json::from_str::<Value>(line).ok())
            .flatten();
        let mark = record.as_ref().and_then(|record| record.get(&self.key));
        mark.is_some_and(|mark| {
            !mark
                .as_object()
                .is_some_and(|members| members.keys().eq([&self.harmless]))
        })
    }
}

/// The point in a session at which a client calls the hook.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    /// The session starts, or resumes.
    Start,
    /// The user has sent a prompt.
    Prompt,
    /// A tool is about to run.
    #[serde(rename = "before-tool")]
    BeforeTool,
    /// A tool has read or changed a file.
    Tool,
    /// The client is compacting the conversation, and the model is losing what it was told.
    Compaction,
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

impl Client {
    /// True for a profile such as `spec`, which judges a skill wherever it lies and loads none.
    pub fn is_validator(&self) -> bool {
        self.folders.is_empty()
    }

    /// One of its own files of settings, hooks or servers. `None` if the file is absent or blank.
    pub fn read_config(&self, root: &Root, path: &str) -> Result<Option<DataFile>, Finding> {
        let text = match root.read_unless_fenced_off(path) {
            Err(ReadError::Missing) => return Ok(None),
            read => read.map_err(|error| error.finding(path))?.content,
        };
        match paths::extension(path) {
            _ if text.trim().is_empty() => return Ok(None),
            Some("toml") => DataFile::toml(path, text, &root.limits),
            _ if self.settings_comments => {
                DataFile::json(path, json_text::without_comments(&text), &root.limits)
            }
            _ => DataFile::json(path, text, &root.limits),
        }
        .map(Some)
    }

    pub fn reads_key(&self, key: &str) -> bool {
        self.knows_all_keys || self.keys.iter().any(|known| known == key)
    }

    /// What it calls the skill in `folder` that has these frontmatter `values`, without a plugin's prefix.
    pub fn name_of(&self, folder: &str, values: &Value, is_in_plugin: bool) -> String {
        let stated =
            lenient::field(values, "name").map(|name| words::clipped(&tree::plain(name), 100));
        match (self.naming, stated) {
            _ if is_in_plugin && self.always_prefixes() => folder.to_owned(),
            (Naming::Name, Some(name)) => name,
            (Naming::HyphenatedName, Some(name)) => name.replace(' ', "-"),
            _ => folder.to_owned(),
        }
    }

    /// The limit for which it drops a skill whose `name` or `description` has `length` characters.
    pub fn limit_passed(&self, key: &str, length: usize) -> Option<usize> {
        let limit = if key == "name" {
            self.max_name
        } else {
            self.max_description
        };
        limit.filter(|limit| length > *limit)
    }

    pub fn always_prefixes(&self) -> bool {
        self.plugins
            .as_ref()
            .is_some_and(|rules| rules.always_prefixed)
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

    /// The absolute folder whose skill this is, if the file lies where the client finds it.
    pub fn project_of(&self, absolute: &str) -> Option<String> {
        match self.placement(absolute) {
            Placement::Found { project, .. } => Some(project),
            _ => None,
        }
    }

    /// A package of a larger project has skills folders of its own, so these may be at any depth.
    pub fn placement(&self, absolute: &str) -> Placement<'_> {
        let holders = self
            .folders
            .iter()
            .enumerate()
            .filter_map(|(rank, folder)| {
                let (project, below) = paths::around_last(absolute, folder)?;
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
