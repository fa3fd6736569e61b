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
