//! What `hook` takes from the rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::repo::Moment;
use crate::rules::{Section, declare};

declare! {
    HOOK: Section<HookSettings> = "hook";
}

/// What the hook says, and how much.
#[derive(Deserialize, JsonSchema)]
pub struct HookSettings {
    /// The client that is calling, when `--client` is not given.
    pub client: String,
    /// The phase of the pack at the start of a session.
    pub phase: String,
    /// From 10,000 characters on, the client shows only a preview.
    #[schemars(range(min = 1, max = 9999))]
    pub max_chars: usize,
    /// The keys of a tool's input that hold a file's path.
    pub path_keys: Vec<String>,
    /// The keys of a tool's input that may hold a patch.
    pub patch_keys: Vec<String>,
    /// The starts of the lines of a patch that name a file.
    pub patch_lines: Vec<String>,
    /// The keys of a tool's input that may hold a shell command.
    pub shell_keys: Vec<String>,
    /// Programs that print the whole of each file that they are given.
    pub whole_readers: Vec<String>,
    /// Programs that print or change a part.
    pub part_readers: Vec<String>,
    /// The variable that names the folder where the session started.
    #[schemars(pattern("^[A-Za-z_][A-Za-z0-9_]*$"))]
    #[schemars(extend("errorMessage" = "must be the name of an environment variable"))]
    pub project_variable: String,
    /// What each event's name means, for every client. Any other event gets no answer.
    pub events: IndexMap<String, Moment>,
    /// The shapes of an answer, by name. `{text}` stands for the context, and `{event}` for the event's name.
    #[schemars(extend("additionalProperties" = {"type": "object"}))]
    pub answers: IndexMap<String, Map<String, Value>>,
}
