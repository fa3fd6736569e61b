//! `audit`, `diff`, `check --base`, and the findings of guidance that does not arrive.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, items, texts};

fn monorepo() -> Sandbox {
    Sandbox::with_files(&[
        ("AGENTS.md", "Run the tests before a commit."),
        ("CLAUDE.md", "@AGENTS.md"),
        (".codex/config.toml", ""),
        (
            ".cursor/rules/sql.mdc",
            "---\nglobs: **/*.sql\n---\nName each constraint.",
        ),
        ("packages/auth/AGENTS.md", "Never log a token."),
        ("packages/auth/package.json", "{}"),
        ("packages/cli/package.json", "{}"),
        ("packages/cli/a.sql", ""),
    ])
}

fn area<'a>(audit: &'a Value, path: &str) -> &'a Value {
    &items(&audit["areas"])
        .find(|area| area["path"] == path)
        .unwrap()["clients"]
}

#[test]
fn every_figure_of_an_audit_is_one_that_select_gives() {
    let project = monorepo();
    let audit = project.run("audit --format json").exits(0).json("audit");
    assert_eq!(
        column(&audit["clients"], "name"),
        ["claude-code", "codex", "cursor"]
    );
    assert_eq!(
        column(&audit["areas"], "path"),
        [".", "**/*.sql", "packages/auth", "packages/cli"]
    );
    for (path, request) in [
        (".", "x"),
        ("**/*.sql", "a.sql"),
        ("packages/auth", "packages/auth"),
        ("packages/cli", "packages/cli"),
    ] {
        for (client, reach) in area(&audit, path).as_object().unwrap() {
            let pack = project
                .run(&format!("select {request} --client {client}"))
                .json("pack");
            assert_eq!(
                [&reach["files"], &reach["tokens"]],
                [&pack["required"], &pack["tokens"]["selected"]],
                "{path} {client}"
            );
        }
    }
    let misses = |client: &str| area(&audit, "packages/auth")[client]["misses"].clone();
    assert_eq!(
        ["claude-code", "codex", "cursor"].map(misses),
        [
            json!(["packages/auth/AGENTS.md"]),
            json!(["packages/auth/AGENTS.md"]),
            json!([])
        ]
    );
    project.run("audit").prints(&[
        "1 of 2 packages has no guidance",
        "Do first: claude-code never loads 1 file",
    ]);
}

#[test]
fn the_hook_or_an_import_mends_a_hidden_file() {
    let project = monorepo();
    assert_eq!(
        project.run("check --format json").findings(),
        ["not-reached packages/auth/AGENTS.md:1"]
    );
    project
        .run("init --agent claude-code --only guidance")
        .exits(0);
    project.run("check --strict").exits(0);
    project.run("audit").prints(&["by hook"]);
    project.run("init --agent claude-code --remove").exits(0);
    project
        .write("CLAUDE.md", "Be brief.\r\nBe kind.")
        .run("check --fix --strict")
        .exits(0);
    assert_eq!(
        [
            project.read("CLAUDE.md"),
            project.read("packages/auth/CLAUDE.md")
        ],
        [
            "Be brief.\r\nBe kind.\r\n\r\n@AGENTS.md\r\n",
            "@AGENTS.md\n"
        ]
    );
}

#[test]
fn what_is_hidden_on_purpose_is_no_warning() {
    let document = |word: &str| format!("Keep each {word} in its place, and say so.\n").repeat(50);
    for (file, text) in [
        ("CLAUDE.md", document("jar")),
        ("AGENTS.override.md", "Never deploy.".to_owned()),
        (
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["**/AGENTS.md"]}"#.to_owned(),
        ),
    ] {
        Sandbox::with_files(&[
            ("AGENTS.md", &document("book")),
            (".codex/config.toml", ""),
            (file, &text),
        ])
        .run("check --strict")
        .exits(0);
    }
}

#[test]
fn a_client_in_use_with_no_skills_is_named_unless_a_script_fills_its_folder() {
    let project = Sandbox::with_files(&[("CLAUDE.md", "Be brief.")]);
    project
        .skill(".agents/skills/a", "Sorts. Use when asked.")
        .run("check --strict")
        .exits(1)
        .prints(&["claude-code finds no skill"]);
    let listing = project
        .write(".codex/config.toml", "")
        .run("list --format json")
        .json("list");
    assert_eq!(texts(&listing["skills"][0]["clients"]), ["codex"]);
    project
        .write(".gitignore", ".claude/skills/")
        .run("check --strict")
        .exits(0);
}

#[test]
fn the_start_has_a_budget_in_the_rules() {
    let project = Sandbox::with_files(&[("AGENTS.md", &"word ".repeat(100))]);
    project.run("check --strict").exits(0);
    project.rules("[settings.check]\nstart_tokens = 50");
    assert_eq!(
        project.run("check --format json").findings(),
        ["start-cost AGENTS.md:1"]
    );
}

#[test]
fn a_users_text_stays_text_in_the_page() {
    let project = Sandbox::with_files(&[
        ("CLAUDE.md", "Be brief."),
        ("<script>\"a/AGENTS.md", "Be kind."),
    ]);
    project
        .run("audit --format html")
        .exits(0)
        .prints(&["&lt;script&gt;&quot;a"])
        .omits(&["<script", "http:"]);
}

#[test]
fn a_diff_says_what_each_client_gains_and_loses() {
    let project = monorepo();
    project
        .skill(".agents/skills/a", "Sorts.")
        .skill(".agents/skills/b", "Waters.")
        .commit();
    project
        .run("diff --base HEAD --exit-code")
        .exits(0)
        .prints(&["Nothing changes"]);
    project
        .write("CLAUDE.md", "Be brief.")
        .edit(".cursor/rules/sql.mdc", "**/*.sql", "packages/**")
        .edit(".agents/skills/a/SKILL.md", "Sorts.", "Sorts jars.")
        .remove(".agents/skills/b/SKILL.md")
        .write(
            ".mcp.json",
            r#"{"mcpServers": {"notes": {"command": "notes"}}}"#,
        )
        .rules("[settings.route]\nmin_pass = 0.5");
    let diff = project
        .run("diff --base HEAD --exit-code --format json")
        .exits(1)
        .json("diff");
    let [claude, _, cursor] = [0, 1, 2].map(|position| &diff["clients"][position]);
    assert_eq!(
        [&claude["loses"], &claude["edited"], &cursor["edited"]],
        [
            &json!(["AGENTS.md"]),
            &json!(["CLAUDE.md"]),
            &json!([".cursor/rules/sql.mdc"])
        ]
    );
    assert!(claude["start_after"].as_u64() < claude["start_before"].as_u64());
    assert_eq!(
        diff["skills"],
        json!({"added": [], "removed": [".agents/skills/b/SKILL.md"], "edited": [".agents/skills/a/SKILL.md"]})
    );
    assert_eq!(
        [
            column(&diff["findings"]["new"], "path"),
            column(&diff["connections"], "name")
        ],
        [["AGENTS.md"], ["notes"]]
    );
    project
        .run("diff --base HEAD --format markdown")
        .prints(&["**Loses** `AGENTS.md` (always)", "`route.min_pass` differs"]);
}

#[test]
fn against_a_base_only_new_findings_are_reported_wherever_they_are() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "See [this](docs/a.md)."),
        ("docs/a.md", "A."),
        ("web/AGENTS.md", "See [that](gone.md)."),
    ]);
    project
        .commit()
        .git("mv web site")
        .run("check --base HEAD --strict")
        .exits(0);
    project.remove("docs/a.md");
    assert_eq!(
        project.run("check --base HEAD --format json").findings(),
        ["reference-missing AGENTS.md:1"]
    );
}

#[test]
fn a_plugin_that_changes_needs_a_new_version() {
    const MANIFEST: &str = ".claude-plugin/plugin.json";
    let project = Sandbox::with_files(&[(MANIFEST, r#"{"name": "kit", "version": "1.0.0"}"#)]);
    project.skill("skills/a", "Sorts. Use when asked.").commit();
    project
        .write("README.md", "Hello.")
        .run("check --base HEAD --strict")
        .exits(0);
    project
        .edit("skills/a/SKILL.md", "Sorts.", "Sorts jars.")
        .run("check --base HEAD --strict")
        .exits(1)
        .prints(&["version-unchanged"]);
    project
        .edit(MANIFEST, "1.0.0", "1.0.1")
        .run("check --base HEAD --strict")
        .exits(0);
}

#[test]
fn a_base_that_git_lacks_gets_an_error_that_says_what_to_do() {
    let project = monorepo();
    project
        .commit()
        .write("a", "")
        .git("add a")
        .git("commit -qm more");
    project
        .run("diff --base nowhere")
        .exits(2)
        .warns(&["no revision `nowhere`", "origin/main"]);
    project.git(&format!(
        "clone -q --depth 1 file://{} ../shallow",
        project.path("").display()
    ));
    project
        .run("-C ../shallow check --base HEAD~1")
        .exits(2)
        .warns(&["git fetch --unshallow"]);
}

#[test]
fn diff_sees_a_removed_hook_and_a_file_that_moves_inside_a_skill() {
    let hooks =
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "guard"}]}]}}"#;
    let project = Sandbox::with_files(&[
        (".claude/settings.json", hooks),
        (".claude/skills/a/one/x.txt", "x"),
    ]);
    project
        .write(".claude/skills/a/SKILL.md", crate::support::skill_with(""))
        .commit();
    project
        .write(".claude/settings.json", "{}")
        .remove(".claude/skills/a/one")
        .write(".claude/skills/a/two/x.txt", "x");
    let changes = project.run("diff --base HEAD --format json").json("diff");
    assert_eq!(changes["connections"][0]["is_removed"], true);
    assert_eq!(changes["skills"]["edited"][0], ".claude/skills/a/SKILL.md");
}
