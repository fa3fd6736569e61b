//! The event that a client sends, and which client that is.

use std::env;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::memory::Memory;
use super::tables::{HOOK, HookSettings};
use crate::diagnostics::Result;
use crate::fs::{INPUT, Limits, Root, disk, paths};
use crate::repo::{Client, Clients, Repo};
use crate::syntax::{DataFile, Schema, tree};

#[derive(Deserialize)]
pub struct Event {
    #[serde(rename = "hook_event_name")]
    pub name: String,
    pub cwd: Option<PathBuf>,
    session_id: Option<String>,
    /// A subagent shares the session, but not what the model has been told.
    agent_id: Option<String>,
    /// Why a session starts.
    source: Option<String>,
    #[serde(default)]
    pub prompt: String,
    #[serde(default)]
    tool_input: Value,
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
        let session = self.session_id.as_ref().filter(|id| !id.is_empty());
        let agent = self.agent_id.as_deref().unwrap_or_default();
        Memory::open(session.map(|id| format!("{id}{agent}")).as_deref())
    }

    /// The files inside the root that the tool has read or changed.
    pub fn opened_files(&self, root: &Root, settings: &HookSettings) -> Vec<String> {
        let input = &self.tool_input;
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
        paths
            .filter(|path| !paths::climbs(path) && !root.is_dir(path))
            .collect()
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
    let exists = |file: &String| {
        folders
            .iter()
            .any(|folder| root.is_file(&paths::join(folder, file)))
    };
    Ok((!client.hook.file.iter().any(exists)).then_some(client))
}

/// The top of the project, when an agent has changed into a subfolder that has nothing of its own.
pub fn enclosing_project(here: &Repo<'_>) -> Result<Option<PathBuf>> {
    let named = env::var_os(HOOK.read(here.rules())?.project_variable);
    let top = named.and_then(|top| disk::real_folder(top.as_ref()));
    let above = here.root().dir().parent();
    let Some(top) = top.filter(|top| above.is_some_and(|above| above.starts_with(top))) else {
        return Ok(None);
    };
    let clients = here.clients()?;
    let patterns = here.patterns_dir()?;
    let mut folders = clients.folders().chain([patterns.as_str()]);
    Ok((!folders.any(|folder| here.root().is_dir(folder))).then_some(top))
}
