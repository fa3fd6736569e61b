//! Ordinary files that a parser would quietly take for something else.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Sandbox, column, skill_with};

const SELECT: &str = "select --phase plan --capabilities api";

pub fn with_catalog(fields: &str) -> Sandbox {
    let text = format!(
        "---\nartifact: catalog\ntype: api\nload_phase: plan\nmandatory: required\n{fields}\n---\n"
    );
    Sandbox::with_files(&[("src/patterns/g/c/catalog.md", &text)])
}

#[test]
fn a_bare_number_is_taken_as_written_where_text_is_meant() {
    let project = with_catalog(
        "arch_questions:\n  - {id: 1.1, category: L, choices: [3.9, 3.10, 4]}\n  - {id: 1.10, category: L}",
    );
    let pack = project.run(SELECT).json("pack");
    let questions = &pack["arch_questions_by_category"]["L"];
    assert_eq!(column(questions, "id"), ["1.1", "1.10"]);
    assert_eq!(questions[0]["choices"], json!([3.9, "3.10", 4]));
    project.run("check --strict").exits(0);
}

#[test]
fn a_merge_key_is_merged() {
    let project = with_catalog(
        "arch_questions:\n  - &first {id: A, category: 2.0}\n  - <<: *first\n    id: B",
    );
    assert_eq!(
        column(
            &project.run(SELECT).json("pack")["arch_questions_by_category"]["2.0"],
            "id"
        ),
        ["A", "B"]
    );
    project.run("check --strict").exits(0);
}

#[test]
fn a_threshold_written_as_a_fraction_is_named_by_check_and_by_select() {
    let project = with_catalog("sub_patterns: [p]");
    project.write(
        "src/patterns/g/c/p/pattern.md",
        "---\nscoring_enabled: true\nmax_positive_score: 10\ngo_nogo_threshold_pct: 0.7\n---\n",
    );
    project
        .run("check")
        .prints(&["warning[threshold-fraction]", "pattern.md:4", "write `70`"]);
    project.run(SELECT).warns(&["this is 0.7%"]);
}

#[test]
fn utf16_added_to_a_utf8_file_is_named_in_every_kind_of_file() {
    let added = "M\0o\0r\0e\0\r\0\n\0";
    let project = Sandbox::with_files(&[
        (
            "a/SKILL.md",
            &skill_with(&format!("See [more](more.md).\n{added}")),
        ),
        ("a/more.md", &format!("Some.\n{added}")),
        ("AGENTS.md", &format!("Be kind.\n{added}")),
    ]);
    assert_eq!(
        project.run("check --format json").findings(),
        [
            "encoding AGENTS.md:2",
            "encoding a/SKILL.md:6",
            "encoding a/more.md:2"
        ]
    );
}

#[test]
fn a_schema_is_followed_through_every_kind_of_reference() {
    let owner = json!({"$anchor": "owned", "properties": {"owner": {"type": "string"}}});
    for reference in [
        "#/$defs/List%3CT%3E",
        "#owned",
        "https://example.com/s#owned",
    ] {
        let schema =
            json!({"$id": "https://example.com/s", "$ref": reference, "$defs": {"List<T>": owner}});
        let project =
            Sandbox::with_files(&[(".skillrules/schemas/skill.schema.json", &schema.to_string())]);
        project.write(
            "a/SKILL.md",
            skill_with("Text.\n").replace("name: a", "name: a\nowner: gardeners"),
        );
        assert!(
            !project
                .run("check --verbose")
                .exits(0)
                .stdout
                .contains("key-unknown")
        );
        project
            .edit("a/SKILL.md", "gardeners", "[a]")
            .run("check")
            .exits(1)
            .prints(&["`owner` must be text"]);
    }
}

#[test]
fn a_batch_may_be_an_array_and_says_when_a_task_is_not_routed() {
    let project = Sandbox::with_files(&[(".claude/skills/a/SKILL.md", &skill_with(""))]);
    let run = project.feed(
        "route --batch -",
        "[\n {\"id\": 1, \"query\": \"waters ferns\"},\n {\"id\": 2}\n]",
    );
    run.prints(&["\"lead\":\"a\""])
        .warns(&["1 of 2 tasks were not routed"]);
}

#[test]
fn a_module_of_the_map_is_one_in_any_spelling() {
    let map = json!({"directoryMapping": [{"path": "src/beds", "module": "flower-beds"}, {"path": ".architext/tasks/F-1_x", "module": "Flower Beds"}]});
    let project = Sandbox::with_files(&[
        ("architext.json", "{}"),
        ("src/beds/x", ""),
        (".architext/tasks/F-1_x/spec.md", "Dig."),
        (
            ".architext/global/roadmap.json",
            r#"{"tasks": [{"id": "F-1", "title": "Dig", "status": "active"}]}"#,
        ),
        (".architext/global/map.json", &map.to_string()),
    ]);
    project
        .run("context --intent code --task F-1 --format text")
        .prints(&["src/beds"]);
}

#[test]
fn the_first_broken_guards_of_many_get_their_lines() {
    let guards = String::from_iter((0..200).map(|n| {
        format!("[g{n:03}]\nexpectedSections = ['a.md']\nmaxSkeletonBytes = 9\nminUnionBytes = 1\n")
    }));
    let project = Sandbox::with_files(&[(".skillrules/guards.toml", &guards)]);
    let findings = project.run("carve check --format json").exits(1).findings();
    assert!(
        findings.contains(&"not-carved .skillrules/guards.toml:197".to_owned()),
        "{findings:?}"
    );
}
