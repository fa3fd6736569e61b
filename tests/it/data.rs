//! Outside data with known answers. Run with `SKILLRULES_DATA=DIR cargo test -- --ignored`.

use std::fs;
use std::path::PathBuf;

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::support::{Sandbox, files_under, items};

pub fn data(path: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("SKILLRULES_DATA").expect("SKILLRULES_DATA names the data folder"),
    )
    .join(path)
}

pub fn json(path: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(data(path)).unwrap()).unwrap()
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn each_reported_fault_gives_its_one_finding() {
    for (case, expected) in json("skill-cases/expected.json").as_object().unwrap() {
        let report = Sandbox::copy_of(&data(&format!("skill-cases/{case}")))
            .run("check --format json")
            .json("findings");
        let found: Vec<&Value> = items(&report["findings"])
            .filter(|finding| finding["severity"] != "info")
            .collect();
        assert_eq!(
            found.len(),
            usize::from(!expected.is_null()),
            "{case}: {found:?}"
        );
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
    for roadmap in [
        serde_json::json!({"version": 1, "phases": [{"tasks": flat["tasks"]}]}),
        flat,
    ] {
        project.write(".architext/global/roadmap.json", roadmap.to_string());
        for expected in items(&json("architext/shelf-expected.json")) {
            let run = project.run(&format!(
                "context --strict {}",
                crate::support::texts(&expected["args"]).join(" ")
            ));
            let pack = run
                .exits(i32::from(expected["blocked"] == true))
                .json("context");
            for key in ["must_read", "optional_read", "risk_flags"] {
                assert_eq!(pack[key], expected[key]);
            }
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
            (
                items(&pack["must_read"]).count(),
                items(&pack["relevant_facts"]).count()
            ),
            (0, 0)
        );
        assert_eq!(
            items(&project.context("--intent review.project")["relevant_facts"]).count(),
            0
        );
    }
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn the_real_carved_skills_pass() {
    let project = Sandbox::copy_of(&data("gstack"));
    let run =
        project.run("carve check --guards guards.json --baseline baseline.json --format json");
    assert_eq!(
        run.exits(0).json("findings")["sizes"]
            .as_object()
            .unwrap()
            .len(),
        3
    );
}

fn records(path: &str) -> Vec<Value> {
    let text = fs::read_to_string(data(path)).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

const LIBRARIES: [&str; 4] = ["magnus", "marketing", "pm", "skillsbench"];

fn skill_files(library: &str) -> Vec<String> {
    let file = |skill: &Value| {
        let body = skill["body"].as_str().unwrap();
        format!(
            "---\nname: {}\ndescription: {}\n---\n{body}",
            skill["name"], skill["description"]
        )
    };
    records(&format!("routing/{library}/skills.jsonl"))
        .iter()
        .map(file)
        .collect()
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn large_real_skills_split_and_join_to_the_same_bytes_unless_they_are_all_steps() {
    let bulwark = files_under(&data("bulwark-skills"))
        .into_iter()
        .filter(|path| path.ends_with("/SKILL.md"));
    let bulwark =
        bulwark.map(|path| fs::read_to_string(data("bulwark-skills").join(path)).unwrap());
    let all = bulwark.chain(LIBRARIES.into_iter().flat_map(skill_files));
    let large: Vec<String> = all.filter(|text| text.lines().count() > 500).collect();
    assert!(!large.is_empty());
    let mut all_steps = 0;
    for text in large {
        let project = Sandbox::new();
        let trial = project
            .write("demo/SKILL.md", text)
            .run("carve split demo --dry-run");
        if trial.stderr.contains("no section worth moving") {
            all_steps += 1;
        } else {
            crate::carve_split::round_trip(&project, "");
        }
    }
    assert!(all_steps <= 1, "{all_steps} skills have no section to move");
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn the_first_ranked_skill_is_right_for_81_in_a_hundred() {
    let hit_rate = |library: &str| {
        let project = Sandbox::new();
        for (number, text) in skill_files(library).iter().enumerate() {
            project.write(&format!(".claude/skills/{number}/SKILL.md"), text);
        }
        let queries = format!("routing/{library}/queries.jsonl");
        project.write("queries.jsonl", fs::read(data(&queries)).unwrap());
        let answers = project.run("route --batch queries.jsonl").exits(0).stdout;
        let hits: Vec<bool> = (answers.lines().zip(records(&queries)))
            .filter(|(_, query)| items(&query["gold"]).next().is_some())
            .map(|(answer, query)| {
                let answer: Value = serde_json::from_str(answer).unwrap();
                items(&query["gold"]).any(|gold| *gold == answer["ranking"][0]["name"])
            })
            .collect();
        hits.iter().filter(|hit| **hit).count() as f64 / hits.len() as f64
    };
    let rates = LIBRARIES.map(hit_rate);
    assert!(rates.iter().sum::<f64>() / 4.0 >= 0.81, "{rates:?}");
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn nine_in_ten_of_the_hooks_leads_are_right_on_daily_turns() {
    let [
        mut leads,
        mut right,
        mut called_for,
        mut met,
        mut idle,
        mut noise,
    ] = [0; 6];
    for repository in [
        "gemini-cli",
        "langfuse",
        "remix",
        "sentry-javascript",
        "toolhive",
    ] {
        let project = Sandbox::new();
        for skill in records(&format!("daily/{repository}/skills.jsonl")) {
            let [name, body] = ["name", "body"].map(|key| skill[key].as_str().unwrap());
            let text = format!(
                "---\nname: {name}\ndescription: {}\n---\n{body}",
                skill["description"]
            );
            project.write(&format!(".claude/skills/{name}/SKILL.md"), text);
        }
        for turn in records(&format!("daily/{repository}/turns.jsonl")) {
            let event = serde_json::json!({"hook_event_name": "UserPromptSubmit", "prompt": turn["prompt"]});
            let answer = project.feed("hook", &event.to_string()).stdout;
            let lead = answer
                .split_once(" (lead")
                .and_then(|(before, _)| before.rsplit(' ').next());
            let [is_expected, is_allowed] = ["expect", "allowed"]
                .map(|key| items(&turn[key]).any(|name| name.as_str() == lead));
            let needs_nothing = turn["expect"][0].is_null() && turn["allowed"][0].is_null();
            leads += usize::from(lead.is_some());
            right += usize::from(is_expected || is_allowed);
            called_for += usize::from(!turn["expect"][0].is_null());
            met += usize::from(is_expected);
            idle += usize::from(needs_nothing);
            noise += usize::from(needs_nothing && lead.is_some());
        }
    }
    let figures = format!("right {right}/{leads}, recall {met}/{called_for}, noise {noise}/{idle}");

    assert!(
        right * 10 >= leads * 9 && met * 10 >= called_for * 4 && noise * 20 <= idle,
        "{figures}"
    );
}
