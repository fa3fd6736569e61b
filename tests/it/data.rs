//! Outside data with known answers. Run with `SKILLRULES_DATA=DIR cargo test -- --ignored`.

use std::fs;
use std::path::PathBuf;

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::support::{Sandbox, items};

pub fn data(path: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("SKILLRULES_DATA").expect("SKILLRULES_DATA names the data folder"),
    )
    .join(path)
}

fn json(path: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(data(path)).unwrap()).unwrap()
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn each_reported_fault_gives_its_one_finding() {
    for (case, expected) in json("skill-cases/expected.json").as_object().unwrap() {
        let report = Sandbox::copy_of(&data(&format!("skill-cases/{case}")))
            .run("check --format json")
            .json("findings");
        let found: Vec<&Value> =
            items(&report["findings"]).filter(|finding| finding["severity"] != "info").collect();
        assert_eq!(found.len(), usize::from(!expected.is_null()), "{case}: {found:?}");
        expected
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| assert_eq!(&found[0][key], value, "{case}"));
    }
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn of_the_real_skills_only_one_has_invalid_yaml() {
    let project = Sandbox::copy_of(&data("bulwark-skills"));
    let invalid = |options: &str| {
        Vec::from_iter(
            project
                .run(&format!("check --format json {options}"))
                .findings()
                .into_iter()
                .filter(|finding| finding.starts_with("yaml-syntax")),
        )
    };
    assert_eq!(invalid(""), ["yaml-syntax test-audit/SKILL.md:5"]);
    assert_eq!(invalid("--fix"), [""; 0]);
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn the_worked_packs_match_under_either_roadmap_shape() {
    let project = Sandbox::copy_of(&data("architext/shelf"));
    let flat = json("architext/shelf/.architext/global/roadmap.json");
    for roadmap in [serde_json::json!({"version": 1, "phases": [{"tasks": flat["tasks"]}]}), flat] {
        project.write(".architext/global/roadmap.json", roadmap.to_string());
        for expected in items(&json("architext/shelf-expected.json")) {
            let run = project.run(&format!(
                "context --strict {}",
                crate::support::texts(&expected["args"]).join(" ")
            ));
            let pack = run.exits(i32::from(expected["blocked"] == true)).json("context");
            ["must_read", "optional_read", "risk_flags"]
                .iter()
                .for_each(|key| assert_eq!(pack[key], expected[key]));
        }
    }
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn an_untouched_scaffold_is_never_taken_for_facts() {
    for scaffold in ["scaffold-en", "scaffold-zh"] {
        let project = Sandbox::copy_of(&data(&format!("architext/{scaffold}")));
        let pack = project.context("--intent init");
        let seeds: Vec<String> = project
            .files()
            .iter()
            .filter_map(|path| path.strip_prefix(".architext/"))
            .filter(|path| path.matches('/').count() == 1)
            .map(str::to_owned)
            .collect();
        assert_eq!(crate::support::column(&pack["do_not_read"], "path"), seeds);
        assert_eq!(
            (items(&pack["must_read"]).count(), items(&pack["relevant_facts"]).count()),
            (0, 0)
        );
        assert_eq!(items(&project.context("--intent review.project")["relevant_facts"]).count(), 0);
    }
}
