use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::Sandbox;

const INIT: &str = "init --agent claude-code";
const SETTINGS: &str = ".claude/settings.json";

fn parsed(project: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

#[test]
fn a_new_project_gets_a_hook_a_server_and_a_skill_that_passes_check() {
    let project = Sandbox::new();
    project.run(INIT).exits(0);
    for event in ["UserPromptSubmit", "SessionStart"] {
        assert_eq!(
            parsed(&project, SETTINGS)["hooks"][event][0]["hooks"][0]["command"],
            "skillrules hook"
        );
    }
    assert_eq!(
        parsed(&project, ".mcp.json")["mcpServers"]["skillrules"]["args"],
        json!(["mcp"])
    );
    project.run("check --strict .claude").exits(0);
    assert_eq!(
        project
            .run(&format!("{INIT} --format json"))
            .exits(0)
            .json("init")["written"],
        json!([])
    );
}

#[test]
fn merging_keeps_every_byte_that_was_there() {
    let project = Sandbox::with_rules("# ours");
    let start = "{\r\n\t\"z\": 1.10,\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"date\"}]}";
    let end = "\r\n\t},\r\n\t\"a\": \"\\u00e9\"\r\n}";
    project
        .write(SETTINGS, format!("{start}]{end}"))
        .write(".mcp.json", "{\"mcpServers\": {}}");
    project.run(&format!("{INIT} --force")).exits(0);

    let merged = project.read(SETTINGS);
    assert!(
        merged.starts_with(start) && merged.ends_with(end),
        "{merged}"
    );
    assert!(
        merged.contains("\r\n\t\t\"UserPromptSubmit\": [\r\n\t\t\t{"),
        "{merged}"
    );
    assert_eq!(
        parsed(&project, SETTINGS)["hooks"]["SessionStart"][1]["hooks"][0]["command"],
        "skillrules hook"
    );
    assert_eq!(
        parsed(&project, ".mcp.json")["mcpServers"]["skillrules"]["command"],
        "skillrules"
    );
    assert_eq!(
        project.read(".skillrules/rules.toml"),
        "version = 3\n# ours\n"
    );
}

#[test]
fn entries_that_the_user_adjusted_are_left_alone() {
    let project = Sandbox::new();
    project.run(INIT).exits(0);
    project
        .edit(
            SETTINGS,
            "skillrules hook",
            "/opt/bin/skillrules hook --skills ours",
        )
        .edit(".mcp.json", "\"mcp\"", "\"-C\", \"app\", \"mcp\"")
        .edit(
            ".claude/skills/skillrules/SKILL.md",
            "do not guess",
            "never guess",
        );
    project.run(INIT).exits(0).prints(&["Nothing to do"]);
}

#[test]
fn a_file_that_cannot_be_merged_is_untouched_and_named() {
    for (text, cause) in [
        ("{\n// ours\n}", "not valid JSON"),
        ("{\n\"hooks\": []}", "not a set of keys"),
        ("{\"a\": 1,\n\"a\": 2}", "duplicate"),
    ] {
        let project = Sandbox::new();
        project
            .write(SETTINGS, text)
            .run(INIT)
            .exits(2)
            .warns(&["settings.json:2", cause]);
        assert_eq!(
            (project.files(), project.read(SETTINGS)),
            (vec![SETTINGS.to_owned()], text.to_owned())
        );
    }
    Sandbox::new()
        .run("init --agent claude-cod")
        .exits(2)
        .warns(&["did you mean `claude-code`?"]);
}
