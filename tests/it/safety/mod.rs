//! What holds under default settings, whatever a repository contains. One module for each rule.

mod copies;
mod cost;
mod gate;
mod git;
mod policy;
mod private;

use crate::support::{Run, Sandbox};

const ALWAYS: &str = "---\nalwaysApply: true\n---\n";

fn session_start(project: &Sandbox, client: &str) -> Run {
    project.feed(
        &format!("hook --client {client}"),
        r#"{"hook_event_name": "SessionStart"}"#,
    )
}

fn opened(project: &Sandbox, client: &str, path: &str) -> Run {
    let event = serde_json::json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_input": {"file_path": path}});
    project.feed(&format!("hook --client {client}"), &event.to_string())
}
