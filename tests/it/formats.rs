//! Files as each released format stored them. Never edit one: add a folder for the next version.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Sandbox, column, repository, texts};

fn stored() -> Sandbox {
    Sandbox::copy_of(&repository("tests/formats/1"))
}

#[test]
fn rules_of_version_one_load_whole() {
    let project = stored();
    project
        .run("--rules rules.toml rules check --strict")
        .exits(0);
    project.run("--rules rules.toml rules test").exits(0);
    let tier = project
        .run("--rules rules.toml rules eval approval --fact area=billing changed=10 --format json");
    assert_eq!(
        tier.exits(0).json("decision")["answer"],
        json!({"people": 2, "roles": ["finance"]})
    );
}

#[test]
fn rules_of_version_two_load_whole() {
    let project = Sandbox::copy_of(&repository("tests/formats/2"));
    project
        .write("docs/handbook/a.md", "---\ncovers: src/*\n---\nA.")
        .write("deps.lst", "use stripe\nuse react");
    project
        .run("--rules rules.toml rules check --strict")
        .exits(0);
    project.run("--rules rules.toml rules test").exits(0);
    let pack = project
        .run("--rules rules.toml select src/a --client in-house --detect")
        .json("pack");
    assert_eq!(
        [&pack["recommended"], &pack["capabilities"]],
        [&json!(["docs/handbook/a.md"]), &json!(["billing"])]
    );
}

#[test]
fn rules_of_version_three_load_whole() {
    let project = Sandbox::copy_of(&repository("tests/formats/3"));
    project
        .run("--rules rules.toml rules check --strict")
        .exits(0);
    project.run("--rules rules.toml rules test").exits(0);
    let change = r#"{"change": {"plus": 1, "lines.removed": 1000, "files": [{"path": "a"}, {"path": "b"}]}}"#;
    project
        .feed("--rules rules.toml rules eval reviewers --input -", change)
        .prints(&["reviewers = 3"]);
    project
        .write("AGENTS.md", "`make test`")
        .write(".mcp.json", r#"{"mcpServers": {"a": {"url": "http://a"}}}"#);
    assert_eq!(
        project
            .run("--rules rules.toml check --format json")
            .findings(),
        ["plain-http .mcp.json:1", "no-make AGENTS.md:1"]
    );
}

#[test]
fn guards_and_a_carve_baseline_of_version_one_hold() {
    let project = stored();
    for guards in ["guards.toml", "guards.json"] {
        let line =
            format!("carve check --guards {guards} --baseline carve-baseline.json --format json");
        let sizes = &project.run(&line).exits(0).json("findings")["sizes"]["brew"];
        assert_eq!(
            [
                &sizes["max_skeleton"],
                &sizes["min_union"],
                &sizes["max_union"]
            ],
            [900, 100, 1200]
        );
    }
    project
        .edit("brew/SKILL.md", "Taste", "Sip")
        .run("carve check --guards guards.toml")
        .exits(1);
}

#[test]
fn a_baseline_of_version_one_hides_its_findings() {
    let project = stored();
    project.skill("old", "Use when: never");
    project.run("check old").exits(1);
    assert_eq!(
        project
            .run("check old --baseline baseline.json --format json")
            .exits(0)
            .json("findings")["baselined"],
        1
    );
}

#[test]
fn a_journal_of_version_one_opens_and_goes_on() {
    let project = stored();
    project.write(
        ".skillrules/tasks/default.jsonl",
        project.read("journal.jsonl"),
    );
    let run = project.run("task status --format json").exits(0);
    let report = run.json("task");
    assert_eq!(
        (run.stderr.as_str(), texts(&report["constraints"])),
        ("", vec!["no downtime"])
    );
    assert_eq!(
        column(&report["architecture"], "state"),
        ["passed", "current", "ahead", "ahead"]
    );
    assert_eq!(report["kpi"]["rework_pct"], 50);
    project.run("task checkpoint --note later").exits(0);
}

#[test]
fn a_file_from_a_later_release_asks_for_an_upgrade() {
    let project = stored();
    project.write(
        ".skillrules/tasks/default.jsonl",
        project.read("journal.jsonl"),
    );
    for (file, from, to, line) in [
        (
            "rules.toml",
            "version = 1",
            "version = 4",
            "--rules rules.toml list",
        ),
        (
            "guards.toml",
            "version = 1",
            "version = 3",
            "carve baseline --guards guards.toml",
        ),
        (
            "carve-baseline.json",
            "Version\": 1",
            "Version\": 2",
            "carve check --baseline carve-baseline.json",
        ),
        (
            "baseline.json",
            "version\": 1",
            "version\": 2",
            "check --baseline baseline.json",
        ),
        (
            ".skillrules/tasks/default.jsonl",
            "version\":1",
            "version\":2",
            "task status",
        ),
    ] {
        project
            .edit(file, from, to)
            .run(line)
            .exits(2)
            .warns(&["upgrade skillrules"]);
    }
}

#[test]
fn exported_copies_are_still_known_as_intact_and_current() {
    let sample = std::fs::read_to_string(repository("tests/formats/2/exported.json")).unwrap();
    let files: std::collections::BTreeMap<String, String> = serde_json::from_str(&sample).unwrap();
    let project = Sandbox::new();
    for (path, text) in files {
        project.write(&path, text);
    }
    project
        .write("a.sql", "")
        .run("export --to kiro --copy --check")
        .exits(0)
        .prints(&["3 current"]);
    project.run("check --strict").exits(0);
}

#[test]
fn a_review_sheet_of_version_one_is_still_judged() {
    let review = Sandbox::copy_of(&repository("tests/formats/1/review"))
        .run("gate review --scores sheet.json --format json");
    assert_eq!(review.json("gate-sheet")["verdict"], "go-with-reservations");
}
