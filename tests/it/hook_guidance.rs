//! The guidance that `hook` gives when an agent opens a file.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn project() -> Sandbox {
    Sandbox::with_files(&[
        (
            ".github/instructions/api.instructions.md",
            "---\napplyTo: \"src/api/**\"\n---\nVersion every route.\n",
        ),
        (
            ".claude/rules/ts.md",
            "---\npaths: [\"**/*.ts\"]\n---\nNo any.\n",
        ),
        (
            ".cursor/rules/tone.mdc",
            "---\nalwaysApply: true\n---\nBe brief.\n",
        ),
    ])
}

fn told(project: &Sandbox, options: &str, mut event: Value) -> String {
    event["session_id"] = "one".into();
    event["cwd"] = project.path("").to_str().unwrap().into();
    let run = project
        .feed(&format!("hook {options}"), &event.to_string())
        .exits(0);
    if run.stdout.is_empty() {
        return String::new();
    }
    run.json("hook")["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn read(project: &Sandbox, path: &str) -> String {
    told(
        project,
        "",
        json!({"hook_event_name": "PostToolUse", "tool_input": {"file_path": project.path(path)}}),
    )
}

fn start(project: &Sandbox, source: &str) -> String {
    told(
        project,
        "",
        json!({"hook_event_name": "SessionStart", "source": source}),
    )
}

#[test]
fn a_client_gets_what_it_does_not_load_once_in_a_session() {
    let project = project();
    let first = start(&project, "startup");
    assert!(
        first.contains("Be brief.") && !first.contains("Version"),
        "{first}"
    );
    assert_eq!(read(&project, "src/web/cart.ts"), "");
    let opened = read(&project, "src/api/orders.ts");
    assert!(
        opened.contains("Version every route.")
            && !opened.contains("No any")
            && !opened.contains("brief"),
        "{opened}"
    );
    assert_eq!(read(&project, "src/api/users.ts"), "");
    assert_eq!(start(&project, "resume"), "");
    assert!(start(&project, "compact").contains("Be brief."));
    assert!(read(&project, "src/api/users.ts").contains("Version every route."));
}

#[test]
fn a_body_that_does_not_fit_is_named_and_counts_as_given() {
    let project = project();
    project.edit(
        ".github/instructions/api.instructions.md",
        "Version",
        &"Long. ".repeat(2000),
    );
    let opened = read(&project, "src/api/orders.ts");
    assert!(
        opened.contains("Be brief.")
            && opened.ends_with("- .github/instructions/api.instructions.md"),
        "{opened}"
    );
    assert_eq!(read(&project, "src/api/orders.ts"), "");
}

#[test]
fn codex_names_its_files_in_a_patch_and_gemini_has_its_own_event() {
    let patch = "*** Begin Patch\n*** Update File: src/api/orders.ts\n@@\n*** End Patch";
    let by_codex = told(
        &project(),
        "--client codex",
        json!({"hook_event_name": "PostToolUse", "tool_input": {"command": patch}}),
    );
    assert!(
        by_codex.contains("Version every route.") && by_codex.contains("No any."),
        "{by_codex}"
    );
    let by_gemini = told(
        &project(),
        "--client gemini",
        json!({"hook_event_name": "AfterTool", "tool_input": {"file_path": "a.ts"}}),
    );
    assert!(by_gemini.contains("No any."), "{by_gemini}");
}

#[test]
fn it_is_silent_outside_the_root_and_about_what_was_exported() {
    let project = project();
    assert_eq!(read(&project, "../src/api/orders.ts"), "");
    project.run("export --to claude-code").exits(0);
    assert_eq!(read(&project, "src/api/orders.ts"), "");
}

#[test]
fn with_nowhere_to_remember_it_gives_the_guidance_anyway() {
    let project = project();
    project.write("../home", "a file, where a folder should be");
    for _ in 0..2 {
        assert!(read(&project, "src/api/orders.ts").contains("Version every route."));
    }
}

#[test]
fn init_adds_the_event_to_an_older_set_up() {
    let old = json!([{"hooks": [{"type": "command", "command": "skillrules hook"}]}]);
    let project = Sandbox::new();
    project.write(
        ".claude/settings.json",
        json!({"hooks": {"UserPromptSubmit": old, "SessionStart": old}}).to_string(),
    );
    project.run("init --agent claude-code").exits(0);
    let hooks =
        &serde_json::from_str::<Value>(&project.read(".claude/settings.json")).unwrap()["hooks"];
    assert_eq!(
        (&hooks["SessionStart"], &hooks["PostToolUse"][0]["hooks"]),
        (&old, &old[0]["hooks"])
    );
}
