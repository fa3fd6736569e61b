//! What keeps a file of an older version meaning what it meant.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, texts};
use crate::support::{items, skill_with};

#[track_caller]
fn answer(project: &Sandbox, question: &str) -> Value {
    project
        .run(&format!("rules eval {question} --format json"))
        .json("decision")["answer"]
        .take()
}

fn of_version(version: u64, rules: &str) -> Sandbox {
    let project = Sandbox::new();
    project.rules_of_version(version, rules);
    project
}

const OWN_NAMES: &str = r#"
[facts]
dependencies = { one = "number", default = 7 }
[choose.guidance_bucket]
required = { when.dependencies.min = 5, then = 1 }
otherwise = 0
[collect.capability_signals]
react.when = { path.glob = "ui/**", dependencies = 7 }
[settings.sources]
mirror = "ours"
[settings.source]
other = true

[tests.few-dependencies]
given  = { dependencies = 1 }
expect = { guidance_bucket = 0 }
"#;

#[test]
fn a_version_one_file_keeps_names_that_the_built_in_rules_have_taken_since() {
    let project = of_version(1, OWN_NAMES);
    project.write("AGENTS.md", "A.").write(
        "package.json",
        r#"{"dependencies": {"react": "1", "vue": "1"}}"#,
    );
    assert_eq!(answer(&project, "guidance_bucket --fact dependencies=2"), 0);
    assert_eq!(
        answer(
            &project,
            "capability_signals --fact path=ui/a dependencies=7"
        ),
        json!(["react"])
    );
    project
        .feed(
            "rules eval guidance_bucket --batch -",
            r#"{"dependencies": 9}"#,
        )
        .prints(&[r#"{"answer":1,"#]);
    project.run("select --fact dependencies=1").exits(0);
    for _ in 0..2 {
        project.run("rules check --strict").exits(0);
        project.run("rules test").exits(0);
        let pack = project.run("select --detect").exits(0).json("pack");
        assert_eq!(
            (texts(&pack["required"]), texts(&pack["capabilities"])),
            (vec!["AGENTS.md"], vec!["node", "react", "vue"])
        );
        project.write(
            ".skillrules/rules.toml",
            project.run("rules show --format toml").stdout,
        );
    }
    assert_eq!(
        answer(&project, "guidance_bucket_v1 --fact dependencies_v1=2"),
        0
    );
}

#[test]
fn a_moved_name_is_renamed_in_an_if_and_reported_as_it_was_written() {
    let rules = "[facts]\nstage = 'number'\n[settings.layouts]\nfloor = 2\n[choose.mine]\nlate.if = \"stage > settings.layouts.floor and 'stage' | length == 5\"";
    let project = of_version(1, rules);
    assert_eq!(answer(&project, "mine --fact stage=3"), "late");
    assert_eq!(
        project
            .run("rules eval mine --format json")
            .json("decision")["needs"],
        json!(["stage"])
    );
}

#[test]
fn lines_are_graded_as_each_version_graded_them() {
    let size = |version, rules: &str, lines: usize| {
        let project = of_version(version, rules);
        project
            .write("a/SKILL.md", skill_with(&"Go.\n".repeat(lines)))
            .run("rules check")
            .exits(0);
        let report = project.run("check --format json").json("findings");
        items(&report["findings"])
            .find(|finding| finding["code"] == "size")
            .map_or(json!("off"), |finding| finding["severity"].clone())
    };
    assert_eq!(size(3, "", 700), "info");
    assert_eq!(size(3, "[choose.size_tier]\ninfo = false", 700), "off");
    assert_eq!(size(2, "[choose.size_tier]\ninfo = false", 700), "error");
    assert_eq!(size(2, "[choose.size_tier]\nerror = false", 300), "info");
    assert_eq!(
        size(2, "[choose.size_tier]\nerror.then = 'warning'", 700),
        "warning"
    );
    assert_eq!(
        size(
            2,
            "[choose.size_tier]\nmine = { when.lines.min = 1, then = 'off' }",
            700
        ),
        "off"
    );
    // Restating a row changed nothing, and neither did reading the table.
    assert_eq!(
        size(
            2,
            "[choose.size_tier]\nerror.when = { lines.min = 600 }",
            700
        ),
        "info"
    );
    let reads = "[collect.mine]\nlong.when.size_tier = 'error'";
    assert_eq!(size(2, reads, 700), "info");
    assert_eq!(
        answer(&of_version(2, reads), "mine --fact lines=700"),
        json!(["long"])
    );
    assert_eq!(
        size(
            1,
            "[choose.size_tier]\ninfo = false\nwarning = false\nerror = false",
            9000
        ),
        "off"
    );
}

#[test]
fn renamed_settings_keep_their_values() {
    let rules = "[settings.bundle]\nchars_per_token = 2\n[settings.check]\ncommand_folders = ['.claude/commands', 'cmd']\n\
        [settings.clients.codex]\npersonal_folder = 'mine'\nhook.flat_answer = true\n[settings.clients.gemini]\nmore_personal_folders = []";
    let settings = &of_version(2, rules)
        .run("rules show settings --format json")
        .exits(0)
        .json("rules-show")["settings"];
    let clients = &settings["clients"];
    assert_eq!(settings["bundle"]["bytes_per_token"], 2);
    assert_eq!(clients["any"]["command_folders"], json!(["cmd"]));
    assert_eq!(
        clients["codex"]["personal_folders"],
        json!(["mine", ".codex/skills"])
    );
    assert_eq!(clients["codex"]["hook"]["answer"], "flat");
    assert_eq!(
        clients["gemini"]["personal_folders"],
        json!([".agents/skills"])
    );
}

#[test]
fn a_version_one_file_that_patches_something_newer_is_told_to_raise_its_version() {
    for rules in [
        "[choose.guidance_bucket]\nrequired.then = 'optional'",
        "[collect.capability_signals]\nreact = false",
        "[collect.capability_signals]\nreact.then = 'ui'",
        "[inputs.own]\na = 'text'",
    ] {
        of_version(1, rules)
            .run("select")
            .exits(2)
            .warns(&["write `version = 3`"]);
        of_version(2, rules).run("select").exits(0);
    }
}

#[test]
fn a_signal_that_a_version_one_file_removed_stays_removed() {
    let project = of_version(1, "[collect.capability_signals]\nspring = false");
    project.write("build.gradle", "api 'org.springframework:spring-core:6'");
    assert_eq!(
        texts(&project.run("select --detect").json("pack")["capabilities"]),
        ["java"]
    );
}

#[test]
fn a_tables_own_inputs_hide_any_other_fact_of_their_names() {
    let project = Sandbox::new();
    project.rules(
        r#"[choose.approval]
two.when = { phase = "prod" }
three = { if = "score == 'high'", priority = 1 }
otherwise = "one"
[inputs.approval]
phase = ["dev", "prod"]
score = "text"
[tests.prod]
given = { phase = "prod", score = "low" }
expect = { approval = "two" }"#,
    );
    for _ in 0..2 {
        project.run("rules check --strict").exits(0);
        project.run("rules test").exits(0);
        assert_eq!(
            answer(&project, "approval --fact phase=prod score=low"),
            "two"
        );
        assert_eq!(
            answer(&project, "approval --fact phase=dev score=high"),
            "three"
        );
        project
            .run("rules eval approval --fact score=low")
            .exits(2)
            .warns(&["needs `phase`", "`dev`, `prod`"]);
        project
            .run("rules eval approval --fact phase=review")
            .exits(2)
            .warns(&["`phase` cannot be `review`"]);
        project.run("select --phase review").exits(0);
        project.write(
            ".skillrules/rules.toml",
            project.run("rules show --format toml").stdout,
        );
    }
}
