//! Version 2 of the rules, and what keeps a file of version 1 meaning what it meant.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, texts};

#[track_caller]
fn answer(project: &Sandbox, question: &str) -> Value {
    project
        .run(&format!("rules eval {question} --format json"))
        .json("decision")["answer"]
        .take()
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
"#;

#[test]
fn a_version_one_file_keeps_names_that_the_built_in_rules_have_taken_since() {
    let project = Sandbox::with_rules(OWN_NAMES);
    project.write("AGENTS.md", "A.").write(
        "package.json",
        r#"{"dependencies": {"react": "1", "vue": "1"}}"#,
    );
    for _ in 0..2 {
        project.run("rules check --strict").exits(0);
        assert_eq!(answer(&project, "guidance_bucket --fact dependencies=2"), 0);
        assert_eq!(
            answer(
                &project,
                "capability_signals --fact path=ui/a dependencies=7"
            ),
            json!(["react"])
        );
        let pack = project.run("select --detect").exits(0).json("pack");
        assert_eq!(
            (texts(&pack["required"]), texts(&pack["capabilities"])),
            (vec!["AGENTS.md"], vec!["node", "vue"])
        );
        project.write(
            ".skillrules/rules.toml",
            project.run("rules show --format toml").stdout,
        );
    }
}

#[test]
fn a_version_one_file_that_patches_something_newer_is_told_to_raise_its_version() {
    for rules in [
        "[choose.guidance_bucket]\nrequired.then = 'optional'",
        "[collect.capability_signals]\nreact = false",
        "[collect.capability_signals]\nreact.then = 'ui'",
        "[collect.capability_signals]\nown.when.dependencies = 'x'",
        "[inputs.own]\na = 'text'",
    ] {
        Sandbox::with_rules(rules)
            .run("select")
            .exits(2)
            .warns(&["write `version = 2`"]);
        Sandbox::new().rules_v2(rules).run("select").exits(0);
    }
}

#[test]
fn a_signal_that_a_version_one_file_removed_stays_removed() {
    let project = Sandbox::with_rules("[collect.capability_signals]\nspring = false");
    project.write("build.gradle", "api 'org.springframework:spring-core:6'");
    assert_eq!(
        texts(&project.run("select --detect").json("pack")["capabilities"]),
        ["java"]
    );
}

#[test]
fn a_tables_own_inputs_hide_any_other_fact_of_their_names() {
    let project = Sandbox::new();
    project.rules_v2(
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
