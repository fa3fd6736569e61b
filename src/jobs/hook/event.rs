//! The event that a client sends, and which client that is.

use std::env;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::memory::Memory;
use super::tables::HOOK;
use crate::diagnostics::Result;
use crate::fs::{INPUT, Limits, Root, disk, paths};
use crate::repo::{Client, Clients, Repo};
use crate::syntax::{DataFile, Schema};

#[derive(Deserialize)]
pub struct Event {
    #[serde(rename = "hook_event_name")]
    pub name: String,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    workspace_roots: Vec<PathBuf>,
    session_id: Option<String>,
    conversation_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub tool_name: Option<String>,
    /// A subagent shares the session, but not what the model has been told.
    agent_id: Option<String>,
    /// Why a session starts.
    source: Option<String>,
    #[serde(default)]
    pub prompt: String,
    #[serde(default)]
    pub tool_input: Value,
}

impl Event {
    pub fn parse(text: String) -> Result<Self> {
        let json = DataFile::json(INPUT, text, &Limits::built_in())?;
        Ok(json.typed(&Schema::built_in("hook-event"))?)
    }

    pub fn is_resumed(&self) -> bool {
        self.source.as_deref() == Some("resume")
    }

    pub fn memory(&self) -> Memory {
        let session = self
            .conversation_id
            .iter()
            .chain(&self.session_id)
            .find(|id| !id.is_empty());
        let agent = self.agent_id.as_deref().unwrap_or_default();
        Memory::open(session.map(|id| format!("{id}\n{agent}")).as_deref())
    }

    /// The folder that the client has open, or else the one where the agent is.
    pub fn folder(&self) -> Option<&PathBuf> {
        let holds_agent =
            |root: &&PathBuf| self.cwd.as_ref().is_none_or(|cwd| cwd.starts_with(root));
        self.workspace_roots
            .iter()
            .find(holds_agent)
            .or(self.cwd.as_ref())
    }
}

/// The client that is calling. `None` if it calls through another client's hooks and also through its own.
pub fn caller<'c>(
    root: &Root,
    clients: &'c Clients,
    named: Option<&str>,
    default: &str,
) -> Result<Option<&'c Client>> {
    let mut borrowers = clients.iter().filter(|_| named.is_none());
    let borrower =
        borrowers.find_map(|client| Some((client, env::var_os(client.hook.known_by.as_ref()?)?)));
    let Some((client, top)) = borrower else {
        return clients.named(named.unwrap_or(default)).map(Some);
    };
    let folders = [root.real(top), String::new()];
    let calls_hook = |file: &String| {
        folders.iter().any(|folder| {
            root.read(&paths::join(folder, file))
                .is_ok_and(|text| text.content.contains(crate::NAME))
        })
    };
    Ok((!client.hook.file.iter().any(calls_hook)).then_some(client))
}

/// The folder where the session started, when the agent has changed into a subfolder. What a client loads depends
/// on the former. A prompt stays in a subfolder that has skills of its own, since the client offers those too.
pub fn enclosing_project(here: &Repo<'_>, event: &Event) -> Result<Option<PathBuf>> {
    let named = env::var_os(HOOK.read(here.rules())?.project_variable);
    let top = named.and_then(|top| disk::real_folder(top.as_ref()));
    let above = here.root().dir().parent();
    let Some(top) = top.filter(|top| above.is_some_and(|above| above.starts_with(top))) else {
        return Ok(None);
    };
    let has_skills = here
        .clients()?
        .folders()
        .any(|folder| here.root().is_dir(folder));
    let has_catalogs = here.root().is_dir(&here.patterns_dir()?);
    let stays = has_catalogs || (has_skills && !event.prompt.is_empty());
    Ok((!stays).then_some(top))
}
