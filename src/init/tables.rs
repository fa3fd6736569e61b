//! What `init` takes from the rules.

use crate::rules::typed::{Section, declare};
use indexmap::IndexMap;

declare! {
    /// For each agent, the files that `init --agent` writes, each with its template.
    AGENTS: Section<IndexMap<String, IndexMap<String, String>>> = "agents";
}
