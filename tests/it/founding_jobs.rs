//! From an empty folder: catalogs that work, scaffolds that pass, read lists and gated tasks.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Sandbox, column, skill_with, texts};

const NEW_SKILL: &str =
    "new judge --action audit --description 'Reviews a change. Use when asked.'";
const SCORES: &str = "--scores intent=19,architecture=19,risk=19,verification=19,execution=19";

#[test]
fn every_scaffolded_catalog_is_selected_and_passes() {
    let project = Sandbox::with_files(&[(
        "environment.yml",
        "dependencies:\n- python=3.12\n- pip:\n  - asyncpg\n  - PyJWT",
    )]);
    for key in [
        "backend/security",
        "data/postgres",
        "python/typing",
        "shared/naming",
        "team/billing",
    ] {
        project.run(&format!("new --catalog {key}")).exits(0);
    }
    assert_eq!(
        texts(&project.run("select --phase review").json("pack")["recommended"]).len(),
        5
    );
    let report = project
        .run("check --strict --format json")
        .exits(0)
        .json("findings");
    assert_eq!(column(&report["findings"], "code"), ["mark-left"; 5]);
}

#[test]
fn a_catalog_that_cannot_work_is_reported() {
    let catalog = "src/patterns/a/b/catalog.md";
    let pattern = "src/patterns/a/b/c/pattern.md";
    for (of_catalog, of_pattern, expected) in [
        (
            "type: queue",
            "",
            format!("catalog-unreachable {catalog}:1"),
        ),
        ("stack: [golang]", "", format!("stack-unknown {catalog}:2")),
        (
            "questions: []\nstack: [rest]",
            "",
            format!("key-ignored {catalog}:2"),
        ),
        (
            "paths: src/**",
            "paths: a",
            format!("key-ignored {pattern}:2"),
        ),
        (
            "scope: shared",
            "max_positive_score: 3",
            format!("key-ignored {pattern}:2"),
        ),
        (
            "type: api",
            "scoring_enabled: true",
            format!("score-missing {pattern}:2"),
        ),
    ] {
        let project = Sandbox::with_files(&[
            (
                catalog,
                &format!(
                    "---\n{of_catalog}\nartifact: catalog\nmandatory: required\nload_phase: [plan]\nsub_patterns: [c]\n---\n"
                ),
            ),
            (
                pattern,
                &format!("---\n{of_pattern}\nartifact: sub-pattern\n---\n"),
            ),
        ]);
        assert_eq!(project.run("check --format json").findings(), [expected]);
    }
}

#[test]
fn a_scaffold_meets_the_teams_schema_or_names_the_option() {
    let schema = json!({"required": ["tier", "metadata"], "properties": {"tier": {"type": "integer"}, "metadata": {"required": ["owner"]}}});
    let project =
        Sandbox::with_files(&[(".skillrules/schemas/skill.schema.json", &schema.to_string())]);
    project
        .run(&format!("{NEW_SKILL} --set tier=1"))
        .exits(2)
        .warns(&["--set metadata.owner=VALUE"]);
    project
        .run(&format!(
            "{NEW_SKILL} --set tier=high --set metadata.owner=a"
        ))
        .exits(2)
        .warns(&["--set tier=VALUE"]);
    assert_eq!(project.files().len(), 1);
    project
        .run(&format!(
            "{NEW_SKILL} --set tier=1 --set 'metadata.owner=no: #1' --set allowed-tools=Read"
        ))
        .exits(0);
    project.run("check --strict").exits(0);
    let skill = project.read(".claude/skills/judge/SKILL.md");
    assert!(
        skill.contains("\ntier: 1\n")
            && skill.contains("\"no: #1\"")
            && skill.matches("allowed-tools").count() == 1,
        "{skill}"
    );
}

#[test]
fn a_new_skill_joins_the_entry_that_lists_its_neighbours() {
    let marketplace = ".claude-plugin/marketplace.json";
    let entry =
        |name: &str| format!(r#"{{"name": "{name}", "source": "./", "skills": ["./skills/a"]}}"#);
    let before = format!(
        r#"{{"name": "m", "plugins": [{}, {}]}}"#,
        entry("one"),
        entry("two")
    );
    let project = Sandbox::with_files(&[
        (marketplace, &before),
        ("skills/a/SKILL.md", &skill_with("")),
    ]);
    project
        .run(&format!("{NEW_SKILL} --dry-run"))
        .warns(&["pass `--plugin`"]);
    project.run(&format!("{NEW_SKILL} --plugin two")).exits(0);
    assert_eq!(
        project.read(marketplace),
        before.replace(r#"a"]}]"#, r#"a", "./skills/judge"]}]"#)
    );
    assert!(!project.read("skills/judge/SKILL.md").contains("CLAUDE_"));
}

#[test]
fn a_scaffold_with_no_template_is_named_by_rules_check() {
    let project =
        Sandbox::with_rules("[collect.scaffold_files]\nowners = { if = 'true', then.OWNERS = '' }");
    project
        .run("rules check")
        .exits(1)
        .prints(&["templates/new/owners/OWNERS.j2"]);
    project
        .write(".skillrules/templates/new/owners/OWNERS.j2", "us")
        .run("rules check")
        .exits(0);
}

#[test]
fn classifying_a_plain_procedure_is_unsure() {
    for (description, archetype, is_unsure) in [
        (
            "Use when drafting a guide to our conventions.",
            "generator",
            false,
        ),
        ("Rotates the keys.", "tool-wrapper", true),
    ] {
        let project = Sandbox::with_files(&[(
            "a/SKILL.md",
            &format!("---\nname: a\ndescription: {description}\n---\nRun `x --severity verdict`."),
        )]);
        let answer = project
            .run("classify --skill a --format json")
            .json("classification");
        assert_eq!(
            [&answer["archetype"], &answer["unsure"]],
            [&json!(archetype), &json!(is_unsure)]
        );
    }
}

#[test]
fn a_split_leaves_a_workflow_of_numbered_subheadings() {
    let filler = "Some words to make it long enough.\n".repeat(200);
    let steps: String = ["1. Fetch", "2. API errors", "3. Ship"]
        .map(|step| format!("### {step}\n\n{filler}\n"))
        .concat();
    let project = Sandbox::with_files(&[(
        "a/SKILL.md",
        &skill_with(&format!("## Examples of a run\n\n{steps}## Last\n")),
    )]);
    project
        .run("carve split a")
        .exits(2)
        .warns(&["no section worth moving"]);
}

fn feature() -> Sandbox {
    Sandbox::with_files(&[
        (".specify/memory/constitution.md", "Be kind."),
        (
            "specs/001-tea/spec.md",
            "# Tea\n\nBrew it. [NEEDS CLARIFICATION: how hot?]\n",
        ),
        ("specs/001-tea/plan.md", "# Plan\n\nA kettle.\n"),
        ("specs/001-tea/tasks.md", "- [ ] T001 Boil\n"),
        ("specs/001-tea/notes/a.md", "Notes."),
        ("docs/style.md", "Be brief."),
    ])
}

#[test]
fn a_teams_read_list_counts_for_the_stage_of_its_intent() {
    let project = feature();
    project.rules("[collect.reads]\nstyle = { when.intent = 'code', then.must = ['{root}/docs/style.md', '{task}/notes/*.md', '{vision}'] }\nship = { when.intent = 'release', then.must = ['{root}/gone.md'] }");
    for (intent, is_read) in [("code", true), ("implement", true), ("plan", false)] {
        let pack = project
            .run(&format!("context --intent {intent} --task 001"))
            .json("context");
        assert_eq!(
            texts(&pack["must_read"]).ends_with(&["docs/style.md", "specs/001-tea/notes/a.md"]),
            is_read,
            "{intent}"
        );
    }
    let release = project
        .run("context --intent release --task 001")
        .json("context");
    assert_eq!(column(&release["missing_or_stale"], "path"), ["gone.md"]);
}

#[test]
fn a_task_tied_to_a_feature_passes_only_with_its_files_and_a_block_stays_in_the_phase() {
    let project = feature();
    let checkpoint =
        |more: &str| project.run(&format!("task checkpoint {SCORES} {more} --format json"));
    project
        .run("task start 'brew the tea for guests' --feature 001 --mode standard")
        .exits(0);
    checkpoint("").exits(1).prints(&["marks_open"]);
    checkpoint("--block").exits(2);
    project.write("specs/001-tea/spec.md", "# Tea\n\nBrew it hot.\n");
    for (options, phase) in [
        ("", "architecture"),
        ("", "implementation"),
        ("--block", "implementation"),
        ("", "validation"),
    ] {
        assert_eq!(checkpoint(options).exits(0).json("task")["phase"], phase);
    }
    checkpoint("").exits(1).prints(&["tasks_open"]);
    project.edit("specs/001-tea/tasks.md", "[ ]", "[x]");
    assert_eq!(checkpoint("").exits(0).json("task")["done"], true);
}
