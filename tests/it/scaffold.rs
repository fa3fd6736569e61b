//! What `new` writes.

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::classify::{PATHS, classify};
use crate::support::{Sandbox, assert_valid, texts};

const SKILL: &str = ".claude/skills/demo/SKILL.md";

#[test]
fn every_scaffold_is_short_and_passes_check() {
    for (answers, ..) in PATHS {
        let candidates = classify(answers)["candidate_sub_patterns"].clone();
        let candidates = texts(&candidates);
        let mut lengths = Vec::new();
        for chosen in candidates
            .iter()
            .map(|one| vec![*one])
            .chain([candidates.clone()])
        {
            for extra in [
                "--scripts no",
                "--scripts yes --history isolated --evals agentskills",
            ] {
                let project = Sandbox::new();
                let written = project.run(&format!("new demo --description Demo. {answers} --sub-pattern {} {extra} --format json", chosen.join(","))).exits(0).json("new");
                let mut files = texts(&written["files"]);
                files.sort_unstable();
                assert_eq!(project.files(), files);
                project.run("check --strict").exits(0);
                let skill = project.read(SKILL);
                let bundles = written["classification"]["bundles_scripts"] == true;
                assert_eq!(
                    ["## Runtime Prerequisites", "## Permissions Setup"]
                        .map(|heading| skill.contains(heading)),
                    [bundles; 2]
                );
                assert!(
                    ["## Limits", "## Dependencies", "## Usage", "## Checklist"]
                        .iter()
                        .all(|heading| skill.contains(heading))
                );
                assert!(
                    !skill.contains("the steps that this adds"),
                    "{chosen:?} has no section of its own"
                );
                lengths.push(skill.lines().count());
            }
        }
        assert!(
            lengths.iter().all(|&lines| lines < 200),
            "{answers}: {lengths:?}"
        );
    }
}

#[test]
fn a_description_reads_back_exactly() {
    let description =
        "- Use when: \"a\" #1 {{ x }} \\n\n--- <b> @c [d](e.md) $5 排序\u{1b}\u{85}\u{2028} ";
    let project = Sandbox::new();
    crate::support::Run::of(
        project
            .command("new demo --action orchestrate --stages parallel --description")
            .arg(description),
        "",
    )
    .exits(0);
    project.run("check --strict").exits(0);
    let frontmatter: Value =
        serde_yaml::from_str(project.read(SKILL).split("---").nth(1).unwrap()).unwrap();
    let evals = |name: &str| {
        let value =
            serde_json::from_str(&project.read(&format!(".claude/skills/demo/evals/{name}.json")))
                .unwrap();
        assert_valid(name, &value);
        value
    };
    assert_eq!(
        [
            &frontmatter["description"],
            &evals("evals")["tests"][0]["description"],
        ],
        [description; 2]
    );
    let query = evals("triggers")["should_trigger"][0]["query"].to_string();
    assert!(query.contains("TODO(author)"), "{query}");
    assert_eq!(evals("compliance")["skill_path"], ".claude/skills/demo");
}

#[test]
fn a_client_gets_its_folder_and_only_its_keys() {
    let project = Sandbox::new();
    project.run("new demo --description Demo. --action orchestrate --stages sequential --history isolated --stage plan,do --client codex").exits(0);
    project.run("check --client spec --strict").exits(0);
    assert!(
        project
            .read(".agents/skills/demo/SKILL.md")
            .contains("| 2 | `demo-do` | `plan.md` |")
    );
    assert!(
        project
            .read(".claude/agents/demo-plan.md")
            .contains("name: \"demo-plan\"")
    );
}

#[test]
fn a_refusal_writes_nothing() {
    let project = Sandbox::new();
    for name in ["../up", "a/b", "Demo", "a--b", "säen"] {
        project
            .run(&format!("new {name} --description Demo. --action audit"))
            .exits(2)
            .warns(&["single inner hyphens"]);
    }
    project
        .run(&format!(
            "new demo --action audit --description {}",
            "x".repeat(1025)
        ))
        .exits(2)
        .warns(&["limit of 1024"]);
    project
        .run("new demo --description Demo. --action audit --dry-run")
        .exits(0)
        .prints(&["Would write", "references/rubric.md"]);
    project.write(
        ".skillrules/templates/new/reviewer/rubric.md.j2",
        "{{ absent }}",
    );
    project
        .run("new demo --description Demo. --action audit")
        .exits(2)
        .warns(&["rubric.md.j2:1"]);
    assert_eq!(
        project.files(),
        [".skillrules/templates/new/reviewer/rubric.md.j2"]
    );
}

#[test]
fn an_existing_folder_or_agent_needs_force() {
    let project = Sandbox::new();
    project
        .write(".claude/agents/demo-verify.md", "mine")
        .run("new demo --description Demo. --action audit,create")
        .exits(2)
        .warns(&["demo-verify.md already exists"]);
    project
        .write(".claude/skills/demo/notes.md", "mine")
        .run("new demo --description Demo. --action audit")
        .exits(2)
        .warns(&["--force"]);
    project
        .run("new demo --description Demo. --action audit --force")
        .exits(0);
    assert!(project.path(SKILL).exists() && project.read(".claude/skills/demo/notes.md") == "mine");
}

#[test]
fn check_applies_the_eval_schemas() {
    let project = Sandbox::new();
    project
        .run("new demo --description Demo. --action audit")
        .exits(0);
    project
        .edit(
            ".claude/skills/demo/evals/evals.json",
            "\"min_count\": 0",
            "\"min_count\": 1",
        )
        .write(
            ".claude/skills/demo/evals/triggers.json",
            "[{\"query\": \"x\"}]",
        );
    project.run("check").exits(1).prints(&[
        "`min_count` cannot be `1`",
        "has no `should_trigger`",
        "2 errors",
    ]);
    project
        .edit(
            ".claude/skills/demo/evals/evals.json",
            "\"min_count\": 1",
            "\"min_count\": 0",
        )
        .edit(
            ".claude/skills/demo/evals/evals.json",
            "assertions",
            "expectations",
        );
    project
        .run("check .claude/skills/demo/evals/evals.json")
        .exits(0);
}

#[test]
fn a_new_catalog_passes_check_and_is_selected() {
    let project = Sandbox::new();
    project
        .run("new --catalog web/forms --pattern labels --pattern errors")
        .exits(0);
    project
        .run("check --strict")
        .exits(0)
        .prints(&["3 files checked"]);
    assert_eq!(
        crate::select::keys(&project.select("forms")["recommended"]),
        ["web/forms", "web/forms/errors", "web/forms/labels"]
    );
    project.run("new --catalog ../forms").exits(2);
}

#[test]
fn force_names_the_files_that_an_earlier_scaffold_leaves_behind() {
    let project = Sandbox::new();
    project
        .run("new demo --description Sorts. --action document")
        .exits(0);
    let again = project.run("new demo --description Sorts. --action audit --force --format json");
    assert_eq!(
        again.json("new")["kept"],
        serde_json::json!([".claude/skills/demo/references/domain.md"])
    );
}

#[test]
fn the_default_is_portable_and_a_clients_key_is_announced() {
    for (answers, ..) in PATHS {
        let project = Sandbox::new();
        project
            .run(&format!("new demo --description Demo. {answers}"))
            .exits(0);
        project.run("check --client spec --strict").exits(0);
    }
    for (options, key) in [
        ("--action audit --client claude-code", "argument-hint"),
        (
            "--action orchestrate --stages parallel --history isolated",
            "context",
        ),
    ] {
        Sandbox::new()
            .run(&format!("new demo --description Demo. {options}"))
            .exits(0)
            .prints(&[&format!("the frontmatter has {key},")]);
    }
}

#[test]
#[cfg(unix)]
fn the_script_runs_as_the_skill_says() {
    for (options, interpreter) in [
        ("", "python3 "),
        ("--examples bash", "sh "),
        ("--examples bash --language python", "python3 "),
    ] {
        let project = Sandbox::new();
        project
            .run(&format!(
                "new demo --description Demo. --action wrap-script {options}"
            ))
            .exits(0);
        let skill = project.read(SKILL);
        let command = skill
            .lines()
            .find(|line| line.starts_with(interpreter))
            .unwrap();
        let output = std::process::Command::new("sh")
            .args(["-c", command])
            .current_dir(project.path("."))
            .output()
            .unwrap();
        assert!(output.status.success());
        assert!(
            serde_json::from_slice::<Value>(&output.stdout)
                .unwrap()
                .is_object()
        );
    }
    Sandbox::new()
        .run("new demo --description Demo. --action wrap-script --language pyton")
        .exits(2)
        .warns(&["`python`"]);
}

#[test]
fn in_a_plugin_the_skill_and_its_agents_are_the_plugins() {
    let project = Sandbox::new();
    project
        .write(".claude-plugin/plugin.json", r#"{"name": "garden"}"#)
        .run("new demo --description Demo. --action audit,create")
        .exits(0);
    assert!(project.path("agents/demo-verify.md").exists() && !project.path(".claude").exists());
    project
        .run("new tool --description Tool. --action wrap-script --language typescript --client claude-code")
        .exits(0);
    let skill = project.read("skills/tool/SKILL.md");
    assert!(
        skill.contains("tsx \"${CLAUDE_SKILL_DIR}/scripts/main.ts\""),
        "{skill}"
    );
    assert!(
        project
            .read("skills/demo/SKILL.md")
            .contains("`garden:demo-verify`")
    );
    project.run("check --strict").exits(0);
}

#[test]
fn a_plugin_is_known_by_its_marketplace_entry_or_by_its_manifest() {
    let marketplace = r#"{"name": "m", "plugins": [{"name": "garden", "source": "./garden"}]}"#;
    let known_by = [
        (".claude-plugin/marketplace.json", marketplace),
        ("garden/.claude-plugin/plugin.json", r#"{"name": "garden"}"#),
    ];
    for (file, content) in known_by {
        for place in ["-C garden", "--into garden/skills"] {
            let project = Sandbox::new();
            project
                .write(file, content)
                .write("garden/README.md", "")
                .run(&format!(
                    "new demo --description Demo. --action audit,create {place}"
                ))
                .exits(0);
            assert!(
                project.path("garden/skills/demo/SKILL.md").exists()
                    && project.path("garden/agents/demo-verify.md").exists(),
                "{file} {place}"
            );
        }
    }
}
