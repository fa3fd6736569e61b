//! Instruction files and stacks with known answers. These need `SKILLRULES_DATA`.

use std::collections::BTreeSet;

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::data::json;
use crate::support::{Sandbox, items, texts};

pub fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

/// A `null` in place of a file's text removes the file.
pub fn write_all(project: &Sandbox, files: &Value) {
    for (path, text) in entries(files) {
        match text.as_str() {
            Some(text) => project.write(path, text),
            None => project.remove(path),
        };
    }
}

pub fn laid_out(case: &Value) -> Sandbox {
    let project = Sandbox::new();
    for path in case["empty_files"].as_array().into_iter().flatten() {
        project.write(path.as_str().unwrap(), "");
    }
    write_all(&project, &case["files"]);
    for (link, target) in entries(&case["symlinks"]) {
        project.link(link, target.as_str().unwrap());
    }
    project
}

/// The selected instruction files, with their copies.
fn applying(pack: &Value) -> BTreeSet<&str> {
    let files = items(&pack["guidance"]);
    files
        .flat_map(|file| [vec![file["path"].as_str().unwrap()], texts(&file["copies"])].concat())
        .collect()
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn each_path_of_three_real_projects_gets_its_known_guidance() {
    let mut tried = 0;
    for name in ["gpt-rag-orchestrator", "trigger-dev", "platformplatform"] {
        let case = json(&format!("guidance/{name}.json"));
        let project = laid_out(&case);
        for (path, expected) in entries(&case["truth"]["applies"]) {
            let pack = project
                .run(&format!("select '{path}'"))
                .exits(0)
                .json("pack");
            let either = case["truth"]["either"]
                .get(path)
                .map(texts)
                .unwrap_or_default();
            let found: BTreeSet<&str> = applying(&pack)
                .into_iter()
                .filter(|own| !either.contains(own))
                .collect();
            assert_eq!(
                found,
                BTreeSet::from_iter(texts(expected)),
                "{name}: {path}"
            );
            tried += 1;
        }
        let findings = project.run("check --format json").findings();
        assert!(
            !findings.iter().any(|finding| finding.starts_with("glob-")),
            "{name}: {findings:?}"
        );
    }
    assert_eq!(tried, 75);
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn each_client_gets_the_files_that_it_was_seen_to_load() {
    let cases = json("clients/cases.json");
    for case in items(&cases["cases"]).filter(|case| case["kind"] == "instructions") {
        let project = laid_out(case);
        project.git("init --quiet");
        let start = case["cwd"]
            .as_str()
            .map_or(String::new(), |cwd| format!("{cwd}/"));
        let read = case["read"][0]
            .as_str()
            .map(|path| path.strip_prefix(&start).unwrap());
        for (client, truth) in entries(&case["truth"]) {
            let mut expected = BTreeSet::new();
            for (key, paths) in [
                ("at_start", "--files -"),
                ("after_read", read.unwrap_or("x")),
            ] {
                expected.extend(truth.get(key).map(texts).unwrap_or_default());
                expected.retain(|path| !path.starts_with('~'));
                let pack = project
                    .run(&format!("-C ./{start} select {paths} --client {client}"))
                    .json("pack");
                let from_top = |path: &str| {
                    path.strip_prefix("../")
                        .map_or(format!("{start}{path}"), str::to_owned)
                };
                let found: BTreeSet<String> = applying(&pack).into_iter().map(from_top).collect();
                assert_eq!(
                    Vec::from_iter(found),
                    Vec::from_iter(expected.clone()),
                    "{} {client} {key}",
                    case["id"]
                );
                if key == "at_start" && start.is_empty() {
                    let audit = project
                        .run(&format!("audit --clients {client} --format json"))
                        .json("audit");
                    let audited =
                        BTreeSet::from_iter(texts(&audit["clients"][0]["start"]["files"]));
                    assert_eq!(audited, expected, "audit: {} {client}", case["id"]);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn detection_finds_what_each_stack_has_and_nothing_that_it_lacks() {
    for case in items(&json("guidance/stacks.json")) {
        let pack = laid_out(case).run(&format!(
            "select {} --detect",
            case["scope"].as_str().unwrap()
        ));
        let pack = pack.exits(0).json("pack");
        let found = texts(&pack["capabilities"]);
        let missed = texts(&case["has"])
            .into_iter()
            .filter(|name| !found.contains(name));
        let claimed = texts(&case["lacks"])
            .into_iter()
            .filter(|name| found.contains(name));
        assert_eq!(
            Vec::from_iter(missed.chain(claimed)),
            [""; 0],
            "{} {}",
            case["repo"],
            case["scope"]
        );
    }
}
