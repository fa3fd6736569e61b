//! Real spec-kit, OpenSpec, Kiro and ADR projects, with known answers.

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::data::{data, json};
use crate::support::{Sandbox, items, texts};

fn pack(case: &Value) -> Value {
    let project = Sandbox::copy_of(&data(&format!(
        "layouts/{}",
        case["repo"].as_str().unwrap()
    )));
    for path in texts(&case["remove"]) {
        project.remove(path);
    }
    let mut line = String::from("context --bundle --format json");
    for (option, key) in [
        ("intent", "stage"),
        ("task", "task"),
        ("step", "step"),
        ("message", "query"),
    ] {
        if let Some(value) = case[key].as_str() {
            line += &format!(" --{option} '{value}'");
        }
    }
    project.run(&line).exits(0).json("context")
}

fn bodies(pack: &Value) -> String {
    items(&pack["bundle"]["files"])
        .map(|file| file["body"].as_str().unwrap())
        .collect()
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn each_case_reads_what_its_tool_reads() {
    for case in items(&json("layouts/cases.json")) {
        let (pack, why) = (pack(case), &case["why"]);
        assert_eq!(pack["layout"], case["layout"], "{why}");
        let is_blocked = items(&pack["missing_or_stale"]).any(|gap| gap["blocking"] == true);
        assert_eq!(is_blocked, case["blocked"], "{why}");
        let (must, optional) = (texts(&pack["must_read"]), texts(&pack["optional_read"]));
        let (wanted, allowed) = (texts(&case["must"]), texts(&case["also"]));
        assert!(
            wanted.iter().all(|path| must.contains(path)),
            "{why}: {must:?}"
        );
        for path in must.iter().chain(&optional) {
            assert!(!texts(&case["never"]).contains(path), "{why}: {path}");
            assert!(
                is_blocked || wanted.contains(path) || allowed.contains(path),
                "{why}: {path}"
            );
        }
        if !case["tasks_total"].is_null() {
            let progress = &pack["progress"];
            assert_eq!(
                [
                    &progress["done"],
                    &progress["total"],
                    &progress["open_marks"]
                ],
                [
                    &case["tasks_done"],
                    &case["tasks_total"],
                    &case["open_marks"]
                ],
                "{why}"
            );
        }
    }
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn a_step_has_what_it_cites_in_a_quarter_of_the_bytes() {
    let mut shares = Vec::new();
    for case in items(&json("layouts/cases.json")).filter(|case| !case["step"].is_null()) {
        let (pack, why) = (pack(case), &case["why"]);
        assert_eq!(
            pack["target"]["step"]["requirements"], case["step_refs"],
            "{why}"
        );
        let text = bodies(&pack);
        for needed in texts(&case["step_needs"]) {
            assert!(text.contains(needed), "{why}: no {needed:?}");
        }
        for skipped in texts(&case["step_skips"]) {
            assert!(!text.contains(skipped), "{why}: {skipped:?}");
        }
        let standing = case["bytes_standing"].as_f64().unwrap();
        shares.push(
            (text.len() as f64 - standing) / (case["bytes_all"].as_f64().unwrap() - standing),
        );
    }
    shares.sort_by(f64::total_cmp);
    assert!(shares[shares.len() / 2] <= 0.25, "{shares:?}");
}
