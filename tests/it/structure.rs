//! The design, as docs/architecture.md states it.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::support::{Sandbox, column, files_under, repository};

/// A module may import only from those before it.
const ORDER: &str = "text diagnostics fs syntax rules project ranking repo lint jobs cli";

/// Each source file's code, without its tests.
fn sources() -> BTreeMap<String, String> {
    let files = files_under(&repository("src"))
        .into_iter()
        .filter(|file| file.ends_with(".rs"));
    let files = files.filter(|file| {
        ![
            "lib.rs",
            "main.rs",
            "rules/tests.rs",
            "jobs/tests.rs",
            "jobs/contracts/generated.rs",
        ]
        .contains(&&**file)
    });
    files
        .map(|file| {
            let text = std::fs::read_to_string(repository("src").join(&file)).unwrap();
            (
                file,
                text.split("#[cfg(test)]\nmod tests {")
                    .next()
                    .unwrap()
                    .to_owned(),
            )
        })
        .collect()
}

#[test]
fn imports_point_one_way() {
    let rank = |module: &str| ORDER.split(' ').position(|known| known == module);
    let import = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    let mut backwards = BTreeSet::new();
    for (file, text) in sources() {
        let own = rank(file.split(['/', '.']).next().unwrap())
            .unwrap_or_else(|| panic!("{file} has no place"));
        for found in import.captures_iter(&text) {
            let modules = found[1].split(|c: char| !c.is_alphanumeric());
            backwards.extend(
                modules
                    .filter(|module| rank(module) > Some(own))
                    .map(|module| format!("{file} → {module}")),
            );
        }
    }
    assert_eq!(backwards, BTreeSet::new());
}

#[test]
fn a_row_that_tests_a_fact_its_table_never_has_is_refused_and_skipped() {
    for condition in ["risks = 'global_revision'", "document = 'map'"] {
        let project = Sandbox::example();
        project.rules(&format!(
            "[collect.gaps]\nmine = {{ when.{condition}, then = {{ blocking = true, path = '', message = 'm' }} }}"
        ));
        let refused = project.run("rules check --format json").exits(1);
        assert_eq!(
            refused.findings(),
            ["rules-unknown .skillrules/rules.toml:3"]
        );
        let run = project
            .run("context --intent change.revise")
            .exits(0)
            .warns(&["rules.toml:3", "is not given"]);
        assert!(!column(&run.json("context")["missing_or_stale"], "code").contains(&"mine"));
        project
            .run("check")
            .exits(1)
            .prints(&["error[rules-unknown]"]);
    }
}

#[test]
fn a_setting_that_names_no_schema_or_code_is_refused_with_the_nearest() {
    for (rules, nearest) in [
        (
            "[settings.clients.spec]\nschema = 'skill-strcit'",
            "`skill-strict`",
        ),
        (
            "[settings.check]\nstops_loading = ['yaml-sintax']",
            "`yaml-syntax`",
        ),
        (
            "[settings.clients.codex]\ndrops = ['name-foldr']",
            "`name-folder`",
        ),
    ] {
        let project = Sandbox::example();
        project
            .rules(rules)
            .run("rules check")
            .exits(1)
            .prints(&["rules.toml:3", nearest]);
        project.run("list").exits(0).warns(&[nearest]);
    }
}

#[test]
fn a_baseline_does_not_hide_another_fault_of_the_same_key() {
    let skill = |description: &str| format!("---\nname: demo\n{description}---\nText.\n");
    let long = |length| skill(&format!("description: {}\n", "a".repeat(length)));
    for keeps_subjects in [true, false] {
        let project = Sandbox::with_files(&[("skills/demo/SKILL.md", &long(1100))]);
        project
            .run("check --client spec --write-baseline known.json")
            .exits(0);
        if !keeps_subjects {
            project.edit("known.json", "\"subject\"", "\"unread\"");
        }
        let check = "check --client spec --baseline known.json";
        project
            .write("skills/demo/SKILL.md", long(1200))
            .run(check)
            .exits(0);
        project
            .write("skills/demo/SKILL.md", skill(""))
            .run(check)
            .exits(1)
            .prints(&["has no `description`"]);
    }
}

#[test]
fn restating_a_built_in_fact_says_what_is_lost() {
    let rules = "[facts]\nphase = ['dev', 'prod']\n[choose.approval]\ntwo.when = { phase = 'prod' }\notherwise = 'one'";
    let run = Sandbox::with_rules(rules)
        .run("rules check --strict")
        .exits(1);
    run.prints(&["lose `plan`, `implement`, `review`", "[inputs.approval]"]);
}

#[test]
fn rules_check_obeys_the_table_of_severities() {
    let dead = "[collect.mine]\nnever.when = { lines = { min = 2, max = 1 } }\n";
    let project = Sandbox::with_rules(dead);
    project
        .run("rules check --strict")
        .exits(1)
        .prints(&["rules-unreachable"]);
    project.rules(&format!("{dead}[choose.finding_severity]\nfine = {{ when.code = 'rules-unreachable', then = 'info' }}"));
    project.run("rules check --strict").exits(0);
    project.run("check --strict").exits(0);
}

#[test]
fn a_table_is_shown_with_its_inputs() {
    Sandbox::new()
        .run("rules show size_tier")
        .exits(0)
        .prints(&["lines   The number of lines in the skill's file."]);
}
