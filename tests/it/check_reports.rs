//! How `check` reports: formats, baselines and explanations.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::check_skills::{DEMO, SOUND};
use crate::support::Sandbox;

#[test]
fn text_shows_the_source_and_strict_fails_on_a_warning() {
    let project = Sandbox::demo(&format!("{SOUND}\nlicence: MIT\nown: 1"), "");
    let run = project.run("check").exits(0).prints(&[
        "SKILL.md:4:1",
        "4 | licence: MIT\n  | ^^^^^^^",
        "1 warning, 1 info",
    ]);
    assert!(!run.stdout.contains("key-unknown"));
    project
        .run("check --strict --verbose")
        .exits(1)
        .prints(&["key-unknown"]);
}

#[test]
fn sarif_and_annotations_place_each_finding() {
    let project = Sandbox::new();
    project.skill("my skills/a", "Sows #1");
    let sarif: Value = serde_json::from_str(&project.run("check --format sarif").stdout).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        (&sarif["version"], &result["ruleId"], &result["level"]),
        (
            &json!("2.1.0"),
            &json!("yaml-comment-cut"),
            &json!("warning")
        )
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "my%20skills/a/SKILL.md"}, "region": {"startLine": 3, "startColumn": 19, "endLine": 3, "endColumn": 21}})
    );
    project
        .run("check --format github")
        .prints(&["::warning file=my skills/a/SKILL.md,line=3,col=19,title=yaml-comment-cut::"]);
}

#[test]
fn a_files_text_cannot_forge_an_annotation_or_an_escape() {
    let project = Sandbox::demo(
        "\"x\\n::error::forged\\e[2J\": 1\nname: \"a\\r::error::b\"",
        "`assets/\u{1b}[2J.png` $5 \u{1b}[2J",
    );
    for format in ["text", "github"] {
        let output = project
            .run(&format!("check --verbose --strict --format {format}"))
            .exits(1)
            .stdout;
        assert!(
            !output.contains(['\u{1b}', '\r'])
                && !output
                    .lines()
                    .any(|line| line.trim_start().starts_with("::error::")),
            "{output}"
        );
    }
}

#[test]
fn a_baseline_survives_lines_moving_and_lets_new_findings_through() {
    let project = Sandbox::demo("name: other", "`assets/a.png`");
    project
        .run("check --write-baseline known.json")
        .exits(0)
        .prints(&["2 more from before"]);
    crate::support::assert_valid(
        "baseline",
        &serde_json::from_str(&project.read("known.json")).unwrap(),
    );
    project
        .edit(DEMO, "name:", "model: x\nname:")
        .run("check --strict --baseline known.json")
        .exits(0);
    assert_eq!(
        project
            .edit(DEMO, "a.png`", "a.png` `assets/b.png`")
            .faults("--baseline known.json"),
        ["reference-missing 5"]
    );

    project
        .run(&format!("check --write-baseline {DEMO}"))
        .exits(2)
        .warns(&["is not a baseline"]);
    project
        .edit("known.json", "\"version\": 1", "\"version\": 2")
        .run("check --baseline known.json")
        .exits(2)
        .warns(&["upgrade"]);
}

#[test]
fn broken_rules_are_reported_as_findings() {
    let project = Sandbox::demo(SOUND, "");
    assert_eq!(
        project
            .rules("collect.capability.awz = false")
            .run("check --format json")
            .exits(2)
            .findings(),
        ["rules-unknown .skillrules/rules.toml:2"]
    );
    project
        .rules("[choose.finding_severity]\nx = { when.code = \"sise\", then = \"off\" }")
        .run("check")
        .exits(0)
        .prints(&["did you mean `size`?"]);
}

#[test]
fn a_code_is_explained_and_a_misspelt_one_gets_the_nearest() {
    let project = Sandbox::new();
    assert!(
        project.run("explain size --format json").json("explain")["text"]
            .as_str()
            .unwrap()
            .starts_with("Warning past an estimated 5,000 tokens")
    );
    project
        .run("explain sise")
        .exits(2)
        .warns(&["did you mean `size`?"]);
}
