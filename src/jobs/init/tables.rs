//! What `init` takes from the rules.

use indexmap::IndexMap;

use crate::rules::{Section, declare};

declare! {
    /// For each agent, the files that `init --agent` writes, each with its template.
    AGENTS: Section<IndexMap<String, IndexMap<String, String>>> = "agents";
}
