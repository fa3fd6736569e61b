//! Policy fails closed.

use serde_json::json;

use crate::support::{Sandbox, skill_with};

const FINDING: &str = "[collect.findings.no-licence]\nwhen.keys.not = 'license'\nthen = { severity = 'error', message = 'no licence' }\n";

fn under_policy(locked: &str, own: &str) -> Sandbox {
    let project = Sandbox::with_files(&[
        (
            "org/rules.toml",
            &format!("version = 3\nlocked = ['{locked}']\n{FINDING}"),
        ),
        ("skills/a/SKILL.md", &skill_with("")),
    ]);
    project.rules(&format!("extends = ['org']\n{own}"));
    project
}

#[test]
fn a_broken_link_in_the_place_of_policy_stops_every_command() {
    for link in [
        ".skillrules/rules.toml",
        ".skillrules/schemas",
        ".skillrules",
    ] {
        Sandbox::new()
            .link(link, "gone")
            .run("select")
            .exits(2)
            .warns(&["leads nowhere", link]);
    }
}

#[test]
fn a_near_miss_of_the_rules_file_is_named() {
    for name in ["rules.toml.txt", "Rules.toml", "rule.toml", "rules.yaml"] {
        let project = Sandbox::with_files(&[(&format!(".skillrules/{name}"), "version = 3\n")]);
        assert_eq!(
            project.run("rules check --format json").findings(),
            [format!("rules-misnamed .skillrules/{name}:1")]
        );
        project.run("select").warns(&[name]);
    }
}

#[test]
fn a_lock_holds_all_that_decides_its_outcome() {
    for (locked, change) in [
        (
            "collect.findings.no-licence",
            "[choose.finding_severity]\nmine = { when.code = 'no-licence', then = 'off' }",
        ),
        (
            "collect.findings",
            "[choose.finding_severity]\nmine = { when.path.glob = 'skills/**', then = 'info' }",
        ),
        (
            "collect.findings.no-licence",
            "[settings.walk]\nskip = ['skills']",
        ),
        (
            "collect.findings.no-licence",
            "[settings.skills]\nsample_places = ['a']",
        ),
        (
            "collect.work_blockers.marks_open",
            "[settings.layouts.spec-kit]\nmarks_in = []",
        ),
    ] {
        under_policy(locked, change)
            .run("rules check")
            .exits(1)
            .prints(&["rules-locked", "rules.toml:4"]);
    }
}

#[test]
fn a_lock_leaves_other_findings_to_the_team() {
    let own = "[choose.finding_severity]\nmine = { when = { code = 'size', path.glob = 'skills/**' }, then = 'off' }";
    under_policy("collect.findings.no-licence", own)
        .run("rules check")
        .exits(0);
}

#[test]
fn a_changed_schema_template_or_catalog_is_a_change() {
    for file in [
        "org/schemas/skill.schema.json",
        ".skillrules/templates/list.text.j2",
        "org/patterns/a/b/catalog.md",
    ] {
        let project = under_policy(
            "collect.findings",
            "[settings.select]\npatterns_dir = 'patterns'",
        );
        project
            .write(file, "{}")
            .commit()
            .run("rules diff --base main --exit-code")
            .exits(0);
        let diff = project
            .write(file, "{ }")
            .run("rules diff --base main --exit-code --format json")
            .exits(1);
        assert_eq!(diff.json("rules-diff")["files"], json!([file]));
    }
}

#[test]
fn renaming_a_finding_is_a_change() {
    let project = Sandbox::new();
    project
        .rules(FINDING)
        .commit()
        .rules(&FINDING.replace("no-licence", "licence"));
    project
        .run("rules diff --base main --exit-code")
        .exits(1)
        .prints(&["no-licence"]);
}

#[test]
fn what_the_base_gained_since_the_branch_began_is_no_change() {
    let project = Sandbox::new();
    project
        .rules("")
        .commit()
        .git("branch work")
        .rules(FINDING)
        .commit()
        .git("checkout -q work");
    project.run("rules diff --base main --exit-code").exits(0);
}
