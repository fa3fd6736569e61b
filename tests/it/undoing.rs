//! `init --agent` and `export` in part, as a trial, and undone.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

fn contents(project: &Sandbox) -> Vec<(String, String)> {
    project
        .files()
        .into_iter()
        .map(|path| (project.read(&path), path))
        .collect()
}

#[test]
fn removing_a_connection_gives_back_every_byte() {
    let layouts = [
        r#"{"theme":"dark"}"#,
        r#"{ "hooks": { "SessionStart": [ {"hooks": [{"command": "mine"}]} ] } }"#,
        "{\r\n\t\"mcpServers\": {\r\n\t\t\"own\": {}\r\n\t}\r\n}",
        "\u{feff}{\n    \"a\": 1 // ours\n}\n",
        "{\n  /* ours */\n  \"a\": [1,],\n}\n\n",
    ];
    for (agent, file) in [
        ("gemini", ".gemini/settings.json"),
        ("opencode", "opencode.json"),
        ("cursor", ".cursor/hooks.json"),
    ] {
        for layout in layouts {
            let project = Sandbox::with_files(&[(file, layout)]);
            let before = contents(&project);
            project
                .run(&format!("init --agent {agent}"))
                .exits(0)
                .prints(&[file]);
            project
                .run(&format!("init --agent {agent}"))
                .exits(0)
                .prints(&["Nothing to do"]);
            project
                .run(&format!("init --agent {agent} --remove"))
                .exits(0);
            assert_eq!(contents(&project), before, "{agent}");
        }
    }
    for layout in [
        "model = 'a'",
        "# ours\r\n[mcp_servers.own]\r\ncommand = 'a'\r\n",
        "a = 1\n\n# last\n",
    ] {
        let project = Sandbox::with_files(&[(".codex/config.toml", layout)]);
        let before = contents(&project);
        project.run("init --agent codex").exits(0);
        project.run("init --agent codex --remove").exits(0);
        assert_eq!(contents(&project), before);
    }
}

#[test]
fn clients_that_share_a_file_keep_it_until_the_last_is_removed() {
    let project = Sandbox::new();
    let agents = [
        "claude-code",
        "copilot",
        "codex",
        "gemini",
        "opencode",
        "cursor",
    ];
    for agent in agents {
        project.run(&format!("init --agent {agent}")).exits(0);
    }
    project
        .run("init --agent claude-code --remove")
        .warns(&[".mcp.json: kept, since copilot"]);
    for agent in &agents[1..] {
        project
            .run(&format!("init --agent {agent} --remove"))
            .exits(0);
    }
    assert_eq!(project.files(), [""; 0]);
}

#[test]
fn parts_are_added_one_by_one_and_a_users_edits_stay() {
    const SETTINGS: &str = ".claude/settings.json";
    let project = Sandbox::new();
    project
        .run("init --agent claude-code --only prompts --dry-run")
        .prints(&["+++ b/.claude/settings.json", "hook --only prompts"]);
    assert_eq!(project.files(), [""; 0]);
    project
        .run("init --agent claude-code --only prompts")
        .exits(0);
    assert_eq!(project.files(), [SETTINGS]);
    project
        .run("init --agent claude-code --only guidance")
        .exits(0);
    assert!(!project.read(SETTINGS).contains("--only"));
    let edited = project.edit(SETTINGS, "|Bash", "").read(SETTINGS);
    project.run("init --agent claude-code").exits(0);
    assert_eq!(project.read(SETTINGS), edited);
    assert!(
        !project
            .read(".claude/skills/skillrules/SKILL.md")
            .contains("catalog")
    );
    project.edit(
        ".claude/skills/skillrules/SKILL.md",
        "# skillrules",
        "# Ours",
    );
    project
        .run("init --agent claude-code --remove")
        .warns(&["someone has edited it"]);
    assert_eq!(project.files(), [".claude/skills/skillrules/SKILL.md"]);
}

#[test]
fn removing_an_export_leaves_a_persons_own_files_and_links() {
    let project = Sandbox::with_files(&[
        ("GEMINI.md", "Be brief."),
        (".cursor/rules/own.mdc", "---\nalwaysApply: true\n---\nOwn."),
    ]);
    project
        .skill(".gemini/skills/a", "Sorts.")
        .skill(".gemini/skills/b", "Waters.")
        .link(".claude/skills/b", "../../.gemini/skills/b");
    let before = contents(&project);
    project
        .run("export --to codex")
        .exits(0)
        .prints(&[".agents/skills/a", "init --agent codex"]);
    project
        .run("export --to claude-code,cursor --skills")
        .exits(0);
    project.run("export --to kiro --copy").exits(0);
    project.run("export --remove").exits(0);
    assert_eq!(contents(&project), before);
    assert!(project.path(".claude/skills/b").is_symlink() && !project.path(".kiro").exists());
}
