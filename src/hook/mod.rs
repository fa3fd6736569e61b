//! `hook`: an agent's event in, and context for its model out.

mod delivery;
pub mod memory;
pub mod tables;

use std::env;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::files::disk;
use crate::files::limits::Limits;
use crate::files::{paths, text};
use crate::parse::document::Document;
use crate::parse::schema::Schema;
use crate::parse::tree;
use crate::policy::project::Project;
use crate::prose::words;
use crate::report::findings::Finding;
use crate::route;
use crate::select;
use crate::skills::client::{Client, Clients};

use delivery::Delivery;
use memory::Memory;
use tables::HOOK;

/// What a client sends.
#[derive(Deserialize)]
pub struct Event {
    hook_event_name: Moment,
    pub cwd: Option<PathBuf>,
    session_id: Option<String>,
    /// A subagent shares the session, but not what the model has been told.
    agent_id: Option<String>,
    /// Why a session starts.
    source: Option<String>,
    #[serde(default)]
    prompt: String,
    #[serde(default)]
    tool_input: Value,
}

/// The point in a session at which the client calls.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
enum Moment {
    UserPromptSubmit,
    /// Gemini's name for the same.
    BeforeAgent,
    SessionStart,
    PostToolUse,
    /// Gemini's name for the same.
    AfterTool,
    #[serde(other)]
    Other,
}

/// What there is to tell the model, before it is put in words.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Advice {
    Skills(Box<route::Route>),
    Guidance(Box<select::Pack>),
}

/// The answer of `hook`, with one of these fields.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// Text for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<AddedContext>,
    /// The same, for a client that takes it bare.
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    /// Text for the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddedContext {
    hook_event_name: Moment,
    additional_context: String,
}

impl Answer {
    /// Tells the user that the rules are broken, unless this session has been told of that fault.
    pub fn for_broken_rules(error: &Error, memory: &mut Memory) -> Option<Self> {
        let Error::Rules { findings } = error else {
            return None;
        };
        let first = findings.first()?;
        let fault = format!("{}: {}", first.place(), first.message);
        let message = format!(
            "skillrules is silent, because its rules are broken: {fault}. Run `skillrules rules check`."
        );
        (memory.reported_fault.replace(fault.clone()) != Some(fault)).then(|| Self {
            system_message: Some(message),
            ..Self::default()
        })
    }
}

/// The client that is calling. `None` if it calls through another client's hooks and also through its own.
pub fn caller(project: &Project, named: Option<&str>) -> Result<Option<Client>> {
    let clients = Clients::load(project.rules())?;
    if let Some(name) = named {
        return Ok(Some(clients.named(name)?.clone()));
    }
    let borrower = clients
        .iter()
        .find_map(|client| Some((client, env::var_os(client.hook.known_by.as_ref()?)?)));
    let Some((client, top)) = borrower else {
        return Ok(Some(
            clients.named(&HOOK.read(project.rules())?.client)?.clone(),
        ));
    };
    let root = project.root();
    let folders = [root.real(top), String::new()];
    let has_own_hooks = client.hook.file.iter().any(|file| {
        folders
            .iter()
            .any(|folder| root.is_file(&paths::join(folder, file)))
    });
    Ok((!has_own_hooks).then(|| client.clone()))
}

impl Event {
    pub fn parse(text: String) -> Result<Self> {
        Ok(Document::json(text::INPUT, text, &Limits::built_in())?
            .typed(&Schema::built_in("hook-event"))?)
    }

    pub fn is_handled(&self) -> bool {
        self.hook_event_name != Moment::Other
    }

    pub fn memory(&self) -> Memory {
        let session = self.session_id.as_ref().filter(|id| !id.is_empty());
        Memory::open(
            session
                .map(|id| format!("{id}{}", self.agent_id.as_deref().unwrap_or_default()))
                .as_deref(),
        )
    }

    fn is_about_a_tool(&self) -> bool {
        matches!(
            self.hook_event_name,
            Moment::PostToolUse | Moment::AfterTool
        )
    }

    /// The guidance that the event calls for, if it calls for any.
    pub fn delivery(
        &self,
        project: &Project,
        client: &Client,
        memory: &mut Memory,
    ) -> Result<Option<Delivery>> {
        let paths = if self.is_about_a_tool() {
            self.opened_files(project)?
        } else {
            Vec::new()
        };
        let is_due = !paths.is_empty() || self.hook_event_name == Moment::SessionStart;
        is_due
            .then(|| Delivery::of(project, &client.name, paths, memory))
            .transpose()
    }

    /// The files inside the root that the tool has read or changed.
    fn opened_files(&self, project: &Project) -> Result<Vec<String>> {
        let (root, settings, input) = (
            project.root(),
            HOOK.read(project.rules())?,
            &self.tool_input,
        );
        let named = settings
            .path_keys
            .iter()
            .filter_map(|key| input[key].as_str());
        let patches = settings
            .patch_keys
            .iter()
            .map(|key| &input[key])
            .chain([input])
            .flat_map(tree::texts);
        let patched = patches.flat_map(str::lines).filter_map(|line| {
            settings
                .patch_lines
                .iter()
                .find_map(|start| line.strip_prefix(start))
        });
        let start = self
            .cwd
            .as_deref()
            .filter(|cwd| cwd.is_absolute())
            .unwrap_or(root.dir());
        let given = named
            .chain(patched)
            .map(str::trim)
            .filter(|path| !path.is_empty());
        let paths =
            given.filter_map(|path| root.argument(&start.join(path).to_string_lossy()).ok());
        Ok(paths
            .filter(|path| !paths::climbs(path) && !root.is_dir(path))
            .collect())
    }

    /// `request` says where the skills are. What this session has been told already is left out.
    pub fn advice(
        &self,
        project: &Project,
        request: &route::Request,
        memory: &mut Memory,
    ) -> Result<Option<Advice>> {
        if self.is_about_a_tool() {
            return Ok(None);
        }
        if self.hook_event_name != Moment::SessionStart {
            let route = route::run(project, &self.prompt, request)?;
            let is_repeat = route.lead.is_some()
                && std::mem::replace(&mut memory.last_lead, route.lead.clone()) == route.lead;
            return Ok((!is_repeat).then(|| Advice::Skills(route.into())));
        }
        if self.source.as_deref() != Some("resume") {
            memory.forget();
        }
        // Detection walks the whole project, which one with no catalogs should not wait for.
        if !project.root().exists(&select::patterns_dir(project)?)
            && select::extended_catalogs(project)?.is_empty()
        {
            return Ok(None);
        }
        let phase = HOOK.read(project.rules())?.phase;
        let request = select::Request {
            detect: true,
            phase,
            ..Default::default()
        };
        let pack = select::run(project, &request)?;
        // A catalog with `paths` is given whole when the agent opens such a file.
        let by_path = select::by_path::catalogs(project, &mut Vec::new())?;
        let named = pack
            .required
            .iter()
            .chain(&pack.recommended)
            .filter(|path| by_path.iter().all(|own| !own.files.contains(path)));
        memory
            .given
            .extend(named.map(|path| project.root().absolute(path)));
        Ok(Some(Advice::Guidance(pack.into())))
    }

    /// The `advice` in words, and then as much of the `delivery` as fits. `None` when there is nothing to say.
    pub fn answer(
        &self,
        project: &Project,
        client: &Client,
        advice: &str,
        mut delivery: Option<Delivery>,
        memory: &mut Memory,
    ) -> Result<Option<Answer>> {
        let most = HOOK.read(project.rules())?.max_chars;
        let room = most.saturating_sub(delivery::length(advice) + 1);
        let guidance = delivery
            .as_mut()
            .map(|own| own.text(project, room))
            .transpose()?
            .unwrap_or_default();
        let text = words::whole_lines(format!("{advice}\n{guidance}").trim(), most).into_owned();
        if let Some(delivery) = delivery {
            delivery.remember(project.root(), &text, memory);
        }
        let mut answer = Answer::default();
        if text.is_empty() {
            return Ok(None);
        } else if client.hook.flat_answer {
            answer.additional_context = Some(text);
        } else {
            answer.hook_specific_output = Some(AddedContext {
                hook_event_name: self.hook_event_name,
                additional_context: text,
            });
        }
        Ok(Some(answer))
    }
}

impl Advice {
    pub fn template(&self) -> &'static str {
        match self {
            Self::Skills(_) => "hook-prompt",
            Self::Guidance(_) => "hook-start",
        }
    }

    pub fn notes(&self) -> &[Finding] {
        match self {
            Self::Skills(route) => &route.notes,
            Self::Guidance(pack) => &pack.notes,
        }
    }
}

/// The top of the project, when an agent has changed into a subfolder that has nothing of its own.
pub fn enclosing_project(here: &Project) -> Result<Option<PathBuf>> {
    let named = env::var_os(HOOK.read(here.rules())?.project_variable);
    let top = named.and_then(|top| disk::real_folder(top.as_ref()));
    let Some(top) = top.filter(|top| {
        here.root()
            .dir()
            .parent()
            .is_some_and(|above| above.starts_with(top))
    }) else {
        return Ok(None);
    };
    let (clients, patterns) = (Clients::load(here.rules())?, select::patterns_dir(here)?);
    let mut own_folders = clients.folders().chain([patterns.as_str()]);
    Ok((!own_folders.any(|folder| here.root().is_dir(folder))).then_some(top))
}
