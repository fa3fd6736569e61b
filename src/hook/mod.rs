//! `hook`: an agent's event in, and context for its model out.

pub mod tables;

use std::env;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files::limits::Limits;
use crate::files::text;
use crate::parse::document::Document;
use crate::parse::schema::Schema;
use crate::policy::project::Project;
use crate::prose::words;
use crate::report::findings::Finding;
use crate::route;
use crate::select;
use crate::skills::client::Clients;

use tables::HOOK;

/// What a client sends.
#[derive(Deserialize)]
pub struct Event {
    hook_event_name: Moment,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    prompt: String,
}

/// The point in a session at which the client calls.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
enum Moment {
    UserPromptSubmit,
    SessionStart,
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

/// The answer of `hook`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    hook_specific_output: AddedContext,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddedContext {
    hook_event_name: Moment,
    additional_context: String,
}

impl Event {
    pub fn parse(text: String) -> Result<Self> {
        Ok(Document::json(text::INPUT, text, &Limits::built_in())?
            .typed(&Schema::built_in("hook-event"))?)
    }

    pub fn is_handled(&self) -> bool {
        self.hook_event_name != Moment::Other
    }

    /// `skills` are folders to search in place of the clients' own.
    pub fn advice(&self, project: &Project, skills: Vec<String>) -> Result<Option<Advice>> {
        if self.hook_event_name == Moment::UserPromptSubmit {
            let request = route::Request {
                skills,
                ..route::Request::default()
            };
            return Ok(Some(Advice::Skills(
                route::run(project, &self.prompt, &request)?.into(),
            )));
        }
        // Detection walks the whole project, which one with no catalogs should not wait for.
        if !project
            .root()
            .path(&select::patterns_dir(project)?)
            .exists()
        {
            return Ok(None);
        }
        let phase = HOOK.read(project.rules())?.phase;
        let request = select::Request {
            detect: true,
            phase,
            ..Default::default()
        };
        Ok(Some(Advice::Guidance(
            select::run(project, &request)?.into(),
        )))
    }

    /// `None` when there is nothing to say.
    pub fn answer(&self, project: &Project, text: &str) -> Result<Option<Answer>> {
        let text = words::whole_lines(text.trim(), HOOK.read(project.rules())?.max_chars);
        let added = AddedContext {
            hook_event_name: self.hook_event_name,
            additional_context: text.into_owned(),
        };
        Ok((!added.additional_context.is_empty()).then_some(Answer {
            hook_specific_output: added,
        }))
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
    let top = named.and_then(|top| Path::new(&top).canonicalize().ok());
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
    Ok((!own_folders.any(|folder| here.root().path(folder).is_dir())).then_some(top))
}
