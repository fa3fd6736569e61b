//! What each client offers, and how the hook and `init --agent` reach it.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, column, items};

pub fn skill(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nFollow the steps.\n")
}

const TUNING: &str = "Tunes a piano string by string. Use when a piano sounds flat.";
const TASK: &str = "tune the flat piano";

fn marketplace() -> Sandbox {
    let entries =
        json!([{"name": "keys", "source": "./keys"}, {"name": "stage", "source": "./stage"}]);
    Sandbox::with_files(&[
        (
            ".claude-plugin/marketplace.json",
            &json!({"name": "band", "owner": {"name": "Band"}, "plugins": entries}).to_string(),
        ),
        ("keys/skills/tune/SKILL.md", &skill("tune", TUNING)),
        (
            "stage/skills/tune/SKILL.md",
            &skill("tune", "Sets the stage lights. Use before a show."),
        ),
        ("spare/.claude-plugin/plugin.json", r#"{"name": "spare"}"#),
        (
            "spare/skills/pack/SKILL.md",
            &skill("pack", "Packs the van. Use after a show."),
        ),
    ])
}

fn states(project: &Sandbox, options: &str) -> Vec<String> {
    let listing = project
        .run(&format!("list {options} --format json"))
        .exits(0)
        .json("list");
    let state = |skill: &Value| {
        if skill["offered"] == true {
            "offered"
        } else if skill["loaded"] == true {
            "loaded"
        } else {
            "dropped"
        }
    };
    items(&listing["skills"])
        .map(|skill| format!("{} {}", skill["name"].as_str().unwrap(), state(skill)))
        .collect()
}

pub fn prompt(project: &Sandbox, options: &str, text: &str) -> Run {
    let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": text});
    project
        .feed(&format!("hook {options}"), &event.to_string())
        .exits(0)
}

#[test]
fn a_plugins_skills_are_loaded_and_offered_once_it_is_enabled() {
    let project = marketplace();
    assert_eq!(
        states(&project, "--client claude-code"),
        ["keys:tune loaded", "pack dropped", "stage:tune loaded"]
    );
    project.write(
        ".claude/settings.json",
        r#"{"enabledPlugins": {"keys@band": true}}"#,
    );
    let expected = [
        "keys:tune offered",
        "spare:pack offered",
        "stage:tune loaded",
    ];
    assert_eq!(
        states(&project, "--client claude-code --plugin-dir spare"),
        expected
    );
}

#[test]
fn route_takes_the_repositorys_plugins_and_the_hook_only_those_that_are_enabled() {
    let project = marketplace();
    project
        .run(&format!("route '{TASK}'"))
        .exits(0)
        .prints(&["lead     keys:tune"]);
    assert_eq!(prompt(&project, "", TASK).stdout, "");
    prompt(&project, "--plugin-dir keys", TASK).prints(&["- keys:tune (lead"]);
}

#[test]
fn the_hook_takes_the_installed_version_of_a_plugin_and_never_a_stale_one() {
    let project = Sandbox::new();
    let cache = "../home/.claude/plugins/cache/band/keys";
    project.write(
        &format!("{cache}/1.0.0/skills/tune-old/SKILL.md"),
        skill("tune-old", TUNING),
    );
    project.write(
        &format!("{cache}/2.0.0/skills/tune/SKILL.md"),
        skill("tune", TUNING),
    );
    let path = project
        .path(&format!("{cache}/2.0.0"))
        .canonicalize()
        .unwrap();
    let record =
        json!({"version": 2, "plugins": {"keys@band": [{"scope": "user", "installPath": path}]}});
    project.write(
        "../home/.claude/plugins/installed_plugins.json",
        record.to_string(),
    );
    project.write(
        "../home/.claude/settings.json",
        r#"{"enabledPlugins": {"keys@band": true}}"#,
    );
    let run = prompt(&project, "", TASK)
        .prints(&["keys:tune (lead, ~/.claude/plugins/cache/band/keys/2.0.0/"]);
    assert!(!run.stdout.contains("tune-old"));
    project.write(
        ".claude/settings.local.json",
        r#"{"enabledPlugins": {"keys@band": false}}"#,
    );
    assert_eq!(prompt(&project, "", TASK).stdout, "");
}

#[test]
fn each_client_repairs_its_own_faults() {
    let broken = skill("tune", "Use when: flat");
    let project = Sandbox::with_files(&[(".agents/skills/tune/SKILL.md", &broken)]);
    assert_eq!(states(&project, "--client codex"), ["tune offered"]);
    assert_eq!(states(&project, "--client copilot"), ["tune dropped"]);
    project.write(
        ".agents/skills/tune/SKILL.md",
        format!("\n{}", skill("tune", TUNING)),
    );
    assert_eq!(states(&project, "--client codex"), ["tune dropped"]);
    project
        .run("check")
        .exits(1)
        .prints(&["a blank line stands above"]);
    project.run("check --fix").exits(0);
    assert_eq!(
        project.read(".agents/skills/tune/SKILL.md"),
        skill("tune", TUNING)
    );
}

#[test]
fn each_client_is_answered_in_its_own_shape_from_a_package_too() {
    let project = Sandbox::with_files(&[
        (".agents/skills/tune/SKILL.md", &skill("tune", TUNING)),
        ("web/index.js", ""),
    ]);
    project.git("init --quiet");
    let keys = |options: &str| {
        Vec::from_iter(
            prompt(&project, options, TASK)
                .json("hook")
                .as_object()
                .unwrap()
                .keys()
                .cloned(),
        )
    };
    assert_eq!(keys("--client codex -C web"), ["hookSpecificOutput"]);
    assert_eq!(
        keys("--client copilot"),
        ["additionalContext", "hookSpecificOutput"]
    );
    let event = json!({"hook_event_name": "BeforeAgent", "prompt": format!("<hook_context>{TASK}</hook_context> thanks")});
    assert_eq!(
        project
            .feed("hook --client gemini", &event.to_string())
            .stdout,
        ""
    );
}

#[test]
fn copilot_is_not_answered_twice() {
    let project = Sandbox::with_files(&[(".claude/skills/tune/SKILL.md", &skill("tune", TUNING))]);
    let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": TASK}).to_string();
    let through_claudes_hooks = || {
        Run::of(
            project
                .command("hook")
                .env("COPILOT_PROJECT_DIR", project.path("")),
            &event,
        )
    };
    assert!(through_claudes_hooks().json("hook")["additionalContext"].is_string());
    project.run("init --agent copilot").exits(0);
    assert_eq!(through_claudes_hooks().stdout, "");
}

#[test]
fn the_user_is_told_of_broken_rules_once_in_a_session() {
    let project = Sandbox::with_rules("[choose");
    let event =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "../one", "prompt": TASK})
            .to_string();
    project
        .feed("hook", &event)
        .exits(0)
        .prints(&["systemMessage", "rules.toml:2"]);
    assert_eq!(project.feed("hook", &event).exits(0).stdout, "");
}

#[test]
fn init_adds_to_codexs_config_and_leaves_trust_to_the_user() {
    let project = Sandbox::with_files(&[(".codex/config.toml", "model = \"big\" # ours")]);
    project
        .run("init --agent codex")
        .exits(0)
        .prints(&["until you trust it"]);
    let expected = "model = \"big\" # ours\n\n[mcp_servers.skillrules]\ncommand = \"skillrules\"\nargs = [\"mcp\"]";
    assert_eq!(project.read(".codex/config.toml"), expected);
    for agent in ["codex", "gemini", "copilot", "opencode", "cursor"] {
        project.run(&format!("init --agent {agent}")).exits(0);
        project
            .run(&format!("init --agent {agent}"))
            .exits(0)
            .prints(&["Nothing to do"]);
    }
}

#[test]
fn costs_are_listed_largest_first_and_summed_by_plugin() {
    let listing = marketplace().run("list --cost --format json").json("list");
    assert_eq!(column(&listing["plugins"], "name"), ["keys", "stage"]);
    // "keys:tune: " and the description are 72 bytes, and the body is 18.
    assert_eq!(
        listing["skills"][0]["cost"],
        json!({"listing": 17, "on_use": 5})
    );
}
