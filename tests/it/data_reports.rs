//! What real clients loaded, and faults that users reported. These need `SKILLRULES_DATA`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::data::json;
use crate::data_guidance::{entries, laid_out, write_all};
use crate::support::{Run, items, texts};

fn cases(file: &str) -> Vec<Value> {
    let document = json(file);
    items(document.get("cases").unwrap_or(&document))
        .cloned()
        .collect()
}

#[track_caller]
fn assert_none(failures: &[String]) {
    assert!(
        failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

/// Each entry as its name and its path from the top of the case.
fn named<'v>(skills: impl Iterator<Item = &'v Value>, start: &str) -> BTreeSet<(String, String)> {
    let entries = skills.map(|skill| {
        let path = skill["path"].as_str().unwrap();
        let mut steps: Vec<&str> = start
            .split('/')
            .filter(|step| !step.is_empty() && !path.starts_with('~'))
            .collect();
        for step in path.split('/') {
            if step == ".." {
                steps.pop();
            } else {
                steps.push(step);
            }
        }
        (skill["name"].as_str().unwrap().to_owned(), steps.join("/"))
    });
    entries.collect()
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn list_offers_what_each_real_client_offered() {
    let (mut failures, mut runs) = (Vec::new(), 0);
    for case in cases("clients/cases.json")
        .iter()
        .filter(|case| case["kind"] == "skills" && case["setup"].is_null())
    {
        let (project, start) = (laid_out(case), case["cwd"].as_str().unwrap_or(""));
        for (path, text) in entries(&case["home"]) {
            project.write(&format!("../home/{path}"), text.as_str().unwrap());
        }
        if let Some(top) = case.get("git").map_or(Some("."), Value::as_str) {
            project.git(&format!("init --quiet {top}"));
        }
        for (client, truth) in entries(&case["truth"]) {
            let options = case["args"]
                .get(client)
                .map(texts)
                .unwrap_or_default()
                .join(" ");
            let listing = project
                .run(&format!(
                    "-C ./{start} list --client {client} {options} --format json"
                ))
                .exits(0)
                .json("list");
            let offered = named(
                items(&listing["skills"]).filter(|skill| skill["offered"] == true),
                start,
            );
            let loaded = named(
                items(&listing["skills"]).filter(|skill| skill["loaded"] == true),
                start,
            );
            let choices = truth
                .get("either")
                .map_or(vec![truth], |either| items(either).collect());
            let later = named(truth["after_read"].as_array().into_iter().flatten(), "");
            if !choices
                .iter()
                .any(|choice| named(items(&choice["at_start"]), "") == offered)
                || !later.is_subset(&loaded)
            {
                failures.push(format!("{} for {client}: {offered:?}", case["id"]));
            }
            runs += 1;
        }
    }
    assert_none(&failures);
    assert!(runs > 200);
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn check_rejects_what_the_real_validator_rejected() {
    let mut failures = Vec::new();
    for case in cases("clients/cases.json")
        .iter()
        .filter(|case| case["kind"] == "validate")
    {
        let (run, truth) = (
            laid_out(case).run("check --format json"),
            &case["truth"]["claude-code"],
        );
        let report = run.json("findings");
        let count = |file: &Value, errors_only: bool| {
            items(&report["findings"])
                .filter(|f| f["path"] == *file && (!errors_only || f["severity"] == "error"))
                .count()
        };
        let has_errors = items(&truth["errors"]).all(|error| {
            count(&error["file"], true)
                >= items(&truth["errors"])
                    .filter(|other| other["file"] == error["file"])
                    .count()
        });
        let has_warnings =
            items(&truth["warnings"]).all(|warning| count(&warning["file"], false) > 0);
        let is_clean = case["id"].as_str().unwrap().ends_with("-clean");
        if !has_errors || !has_warnings || (is_clean && !run.findings().is_empty()) {
            failures.push(format!("{}: {:?}", case["id"], run.findings()));
        }
    }
    assert_none(&failures);
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn check_is_quiet_on_noise_and_loud_on_defects() {
    let mut failures = Vec::new();
    for case in cases("precision-cases.json") {
        let run = laid_out(&case).run("check --format json");
        let places = case.get("also_at").map(texts).unwrap_or_default();
        let is_reported = items(&run.json("findings")["findings"]).any(|finding| {
            let is_there = finding["path"] == case["path"]
                || places
                    .iter()
                    .any(|place| *place == "*" || finding["path"] == *place);
            is_there && (case["at_least"] == "info" || finding["severity"] != "info")
        });
        if if case["want"] == "quiet" {
            !run.findings().is_empty()
        } else {
            !is_reported
        } {
            failures.push(format!("{}: {:?}", case["id"], run.findings()));
        }
    }
    assert_none(&failures);
}

fn is_match(pattern: &str, text: &str) -> bool {
    regex::Regex::new(pattern).unwrap().is_match(text)
}

fn is_loud(run: &Run, expect: &Value) -> bool {
    let report = run.json("findings");
    items(&report["findings"]).any(|finding| {
        let words = format!("{} {}", finding["message"], finding["help"]);
        finding["severity"] != "info"
            && finding["path"]
                .as_str()
                .unwrap()
                .contains(expect["path"].as_str().unwrap_or(""))
            && is_match(expect["mentions"].as_str().unwrap_or(""), &words)
    })
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn reported_faults_are_mended_and_their_controls_are_quiet() {
    let mut failures = Vec::new();
    for case in cases("report-cases.json") {
        let (project, expect) = (laid_out(&case), &case["expect"]);
        if case["git"] == true {
            project
                .git("init --quiet")
                .git("add .")
                .git("commit --quiet -m start");
        }
        let line = shlex::try_join(texts(&case["args"])).unwrap();
        let run = project.feed(&line, case["stdin"].as_str().unwrap_or(""));
        let listed = |key: &str| expect.get(key).map(texts).unwrap_or_default();
        let is_right = expect["exit"]
            .as_array()
            .map_or(run.code < 2, |codes| codes.contains(&run.code.into()))
            && expect
                .get("loud")
                .is_none_or(|loud| *loud == is_loud(&run, expect))
            && listed("stdout_has")
                .iter()
                .all(|pattern| is_match(pattern, &run.stdout))
            && !listed("stdout_lacks")
                .iter()
                .any(|pattern| is_match(pattern, &run.stdout))
            && listed("unchanged")
                .iter()
                .all(|path| case["files"][path] == project.read(path));
        if !is_right {
            failures.push(format!(
                "{}: {}",
                case["id"],
                run.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
            ));
        }
        if let Some(control) = case.get("control") {
            write_all(&project, control);
            let findings = project.run(&line).findings();
            failures.extend(
                (!findings.is_empty()).then(|| format!("{}, control: {findings:?}", case["id"])),
            );
        }
    }
    assert_none(&failures);
}
