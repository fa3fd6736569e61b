//! `context` and `gate work` on spec-kit, OpenSpec, Kiro and decision records.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Run, Sandbox, column, items, texts};

const SPEC: &str = "\
# Feature Specification: Gift wrap

### User Story 1 - Choose a paper (Priority: P1)

A buyer picks a paper.

### US2 (P2) — Add a card

A buyer writes a greeting.

### Functional Requirements

- **FR-001**: Papers are listed.
- **FR-002**: A greeting has at most
  200 letters.
- **FR-003**: A greeting is printed.
- **FR-004**: Ribbons are free.

- [x] No [NEEDS CLARIFICATION] markers remain
- Use [NEEDS CLARIFICATION: specific question] for a guess
";

const PLAN: &str = "\
# Implementation Plan: Gift wrap

**Date**: 2026-01-01

## Summary

Wrapping is a line of the order.

## Printing a greeting

The label printer takes it.

## Stock

Rolls are counted weekly.
";

const TASKS: &str = "\
# Tasks: Gift wrap

- [P] tasks may run together

## Phase 1: Papers

- [X] T001 [P] [US1] List the papers

## Phase 2: Cards

- [ ] **T002** [US2] Print the greeting (FR-002–FR-003),
  in two sizes
- [ ] T002a [US2] Trim the edge

```
- [ ] T003 A sample
```

- [ ] Tidy up
";

fn spec_kit() -> Sandbox {
    Sandbox::with_files(&[
        (".specify/memory/constitution.md", "Test first.\n"),
        ("specs/001-basket/spec.md", "# Basket\n"),
        ("specs/002-gift-wrap/spec.md", SPEC),
        ("specs/002-gift-wrap/plan.md", PLAN),
        ("specs/002-gift-wrap/tasks.md", TASKS),
        ("specs/notes.md", "Loose.\n"),
    ])
}

fn kiro() -> Sandbox {
    Sandbox::with_files(&[
        (".kiro/steering/tech.md", "Use Rust.\n"),
        (
            ".kiro/steering/rare.md",
            "---\ninclusion: manual\n---\nSeldom.\n",
        ),
        (
            ".kiro/specs/login/requirements.md",
            "# 需求\n\n### 需求 1：登录\n\nA user signs in.\n\n1. By mail\n2. By phone\n3. By key\n\n### 需求 2\n\n1. Locks\n\n### 需求 3\n\n1. Logs\n",
        ),
        (
            ".kiro/specs/login/design.md",
            "# Design\n\n## Overview\n\nOne form.\n",
        ),
        (
            ".kiro/specs/login/tasks.md",
            "- [x] 1. Form\n- [x] 1.1 Fields\n  - _需求：1.1-1.2_\n- [ ]* 1.2 Tests\n  - **Validates: Requirements R2, 9.9**\n- [-] 2. Deploy\n",
        ),
    ])
}

pub fn pack(project: &Sandbox, options: &str) -> Value {
    project
        .run(&format!("context --format json {options}"))
        .exits(0)
        .json("context")
}

pub fn blocking(pack: &Value) -> Vec<&str> {
    let gaps = items(&pack["missing_or_stale"]).filter(|gap| gap["blocking"] == true);
    gaps.map(|gap| gap["code"].as_str().unwrap()).collect()
}

pub fn blockers(project: &Sandbox, options: &str) -> Vec<String> {
    let run = project.run(&format!("gate work --format json {options}"));
    let gate = run.json("gate-work");
    assert_eq!(run.code, i32::from(gate["passed"] == false));
    let shown = items(&gate["blockers"])
        .map(|own| format!("{} {}:{}", own["code"], own["path"], own["line"]));
    shown.map(|line| line.replace('"', "")).collect()
}

#[test]
fn a_feature_is_named_as_people_type_it_from_any_folder() {
    let project = spec_kit();
    project.write("src/deep/a.rs", "");
    for typed in [
        "2",
        "002",
        "002-gift-wrap",
        "002-G",
        "gift",
        "specs/002-gift-wrap/plan.md",
    ] {
        let pack = pack(
            &project,
            &format!("-C src/deep --intent implement --task {typed}"),
        );
        assert_eq!(pack["target"]["task_dir"], "specs/002-gift-wrap", "{typed}");
        assert_eq!(
            (&pack["layout"], &pack["doc_dir"]),
            (&json!("spec-kit"), &json!("../.."))
        );
        assert_eq!(
            pack["progress"],
            json!({"done": 1, "total": 3, "next": "T002", "open_marks": 0})
        );
    }
}

#[test]
fn the_current_feature_comes_from_a_variable_then_the_branch_then_the_pointer() {
    let project = spec_kit();
    assert_eq!(
        blocking(&pack(&project, "--intent plan")),
        ["task_not_named"]
    );
    let source = |pack: Value| {
        format!(
            "{} {}",
            pack["target"]["task_id"], pack["target"]["task_source"]
        )
        .replace('"', "")
    };
    project.write(
        ".specify/feature.json",
        r#"{"feature_directory": "/elsewhere/specs/001-basket"}"#,
    );
    assert_eq!(
        source(pack(&project, "--intent plan")),
        "001-basket .specify/feature.json"
    );
    project.git("init --quiet --initial-branch feat/002-anything");
    assert_eq!(
        source(pack(&project, "--intent plan")),
        "002-gift-wrap branch"
    );
    let run = Run::of(
        project
            .command("context --intent plan")
            .env("SPECIFY_FEATURE", "001-x"),
        "",
    );
    assert_eq!(source(run.json("context")), "001-basket SPECIFY_FEATURE");
}

#[test]
fn an_unknown_or_ambiguous_name_blocks_and_names_the_nearest() {
    let project = spec_kit();
    let text = |options: &str| {
        project
            .run(&format!(
                "context --intent code --strict --format text {options}"
            ))
            .exits(1)
    };
    text("--task 002-gfit").prints(&["task_not_found", "did you mean `002-gift-wrap`?"]);
    text("--task 002 --step T009").prints(&["step_not_found", "the nearest: `T002a`"]);
    project.write("specs/002-gift-card/spec.md", "# Card\n");
    text("--task 2").prints(&["task_ambiguous", "`002-gift-card`, `002-gift-wrap`"]);
}

#[test]
fn a_step_takes_what_it_cites_and_says_what_it_left_out() {
    let pack = pack(
        &spec_kit(),
        "--intent implement --task 2 --step next --bundle",
    );
    assert_eq!(
        texts(&pack["target"]["step"]["requirements"]),
        ["US2", "FR-002", "FR-003"]
    );
    let files = &pack["bundle"]["files"];
    assert_eq!(
        column(files, "body"),
        [
            "## Phase 2: Cards\n\n- [ ] **T002** [US2] Print the greeting (FR-002–FR-003),\n  in two sizes",
            "### US2 (P2) — Add a card\n\nA buyer writes a greeting.\n\n[…]\n\n\
             - **FR-002**: A greeting has at most\n  200 letters.\n- **FR-003**: A greeting is printed.",
            "## Summary\n\nWrapping is a line of the order.\n\n## Printing a greeting\n\nThe label printer takes it.",
            "Test first.",
        ]
    );
    assert_eq!(
        files[1]["lines"],
        json!([{"first": 7, "last": 9}, {"first": 14, "last": 16}])
    );
    assert_eq!(
        pack["bundle"]["left_out"][1]["lines"],
        json!([{"first": 1, "last": 3}, {"first": 13, "last": 15}])
    );
}

#[test]
fn a_template_blocks_and_its_marks_count() {
    let project = spec_kit();
    project.write(
        "specs/002-gift-wrap/plan.md",
        "# Implementation Plan: [FEATURE]\n\n**Testing**: NEEDS CLARIFICATION\n",
    );
    let unfilled = pack(&project, "--intent tasks --task 2");
    assert_eq!(
        (blocking(&unfilled), &unfilled["progress"]["open_marks"]),
        (vec!["plan_unfilled"], &json!(1))
    );
    project.edit("specs/002-gift-wrap/plan.md", "[FEATURE]", "Wrap");
    assert_eq!(
        pack(&project, "--intent tasks --task 2")["progress"]["open_marks"],
        1
    );
}

#[test]
fn a_malformed_document_is_a_gap_with_its_line() {
    for (damage, line) in [
        ("```\n- [ ] T004 Hidden\n", 20),
        ("<<<<<<< HEAD\n", 20),
        ("\n<!-- open\n", 21),
    ] {
        let project = spec_kit();
        project.write("specs/002-gift-wrap/tasks.md", format!("{TASKS}{damage}"));
        let pack = pack(&project, "--intent implement --task 2");
        let gap = &pack["missing_or_stale"][0];
        assert_eq!(
            (&gap["code"], &gap["line"]),
            (&json!("file_malformed"), &json!(line)),
            "{damage}"
        );
    }
}

#[test]
fn kiro_cites_in_any_language_and_a_parent_brings_its_subtasks() {
    let project = kiro();
    let cites = |step: &str| {
        pack(&project, &format!("--intent code --step {step}"))["target"]["step"]["requirements"]
            .clone()
    };
    assert_eq!(cites("1.1"), json!(["1.1", "1.2"]));
    assert_eq!(cites("1"), json!(["1.1", "1.2", "Requirement 2"]));
    let review = pack(&project, "--intent review");
    assert_eq!(texts(&review["optional_read"]), [".kiro/steering/tech.md"]);
    assert_eq!(
        column(&review["missing_or_stale"], "code"),
        ["uncited", "dangling"]
    );
}

#[test]
fn openspec_gives_its_context_and_never_an_archived_change() {
    let project = Sandbox::with_files(&[
        (
            "openspec/config.yaml",
            "schema: spec-driven\ncontext: |\n  We use Go.\nrules:\n  tasks: [Be brief]\n",
        ),
        (
            "openspec/changes/archive/2026-01-01-old/tasks.md",
            "- [ ] 1.1 Old\n",
        ),
        (
            "openspec/changes/add-retry/proposal.md",
            "## Why\n\nCalls fail.\n",
        ),
        (
            "openspec/changes/add-retry/specs/net/spec.md",
            "## ADDED Requirements\n\n### Requirement: Backoff doubles\nIt SHALL.\n\n### Requirement: Errors are logged\nThey SHALL.\n",
        ),
        (
            "openspec/changes/add-retry/tasks.md",
            "## 1. Core\n\n* [x] 1.1 Log errors\n1. [ ] Double the backoff\n- [a](b)\n",
        ),
    ]);
    let pack = pack(&project, "--intent apply --step next --bundle");
    assert_eq!(
        pack["progress"],
        json!({"done": 1, "total": 2, "next": "#2", "open_marks": 0})
    );
    assert_eq!(
        texts(&pack["target"]["step"]["requirements"]),
        ["Requirement: Backoff doubles"]
    );
    assert_eq!(
        column(&pack["bundle"]["files"], "body").last(),
        Some(&"````yaml\ncontext: |\n  We use Go.\n````")
    );
    assert_eq!(blockers(&project, "--before implement"), [""; 0]);
}

#[test]
fn a_superseded_record_gives_way_to_its_last_successor() {
    let project = Sandbox::with_files(&[
        (".adr-dir", "notes/adr\n"),
        (
            "notes/adr/0001-secrets-in-env.md",
            "# Store secrets in env\n\n## Status\n\nSuperceded by [2](0002-files.md)\n",
        ),
        (
            "notes/adr/0002-files.md",
            "---\nstatus: superseded by ADR-0003\n---\n# Files\n",
        ),
        (
            "notes/adr/0003-vault.md",
            "# Vault\n\n**Status:** Accepted. Supersedes ADR-0002\n\n**Superseded by:** none\n",
        ),
        (
            "notes/adr/0004-queue.md",
            "# Kafka queue\n\n- Status: partly superseded\n\n## Decision\n\nRetention is superseded by ADR 5.\n",
        ),
        ("notes/adr/0005-retention.md", "# Retention\n"),
        (
            "notes/adr/0006-soap.md",
            "# SOAP gateway\n\n| Status | Rejected |\n",
        ),
    ]);
    let ask = |message: &str| pack(&project, &format!("--intent plan --message '{message}'"));
    let secrets = ask("where do we store secrets?");
    assert_eq!(texts(&secrets["must_read"]), ["notes/adr/0003-vault.md"]);
    assert_eq!(
        column(&secrets["do_not_read"], "reason"),
        ["superseded by notes/adr/0003-vault.md"; 2]
    );
    assert_eq!(
        texts(&ask("add a kafka queue")["must_read"]),
        ["notes/adr/0004-queue.md", "notes/adr/0005-retention.md"]
    );
    assert_eq!(
        column(&ask("soap gateway")["do_not_read"], "reason"),
        ["Rejected"]
    );
    assert_eq!(ask("pick a colour")["must_read"], json!([]));
}

#[test]
fn gate_work_blocks_on_what_the_files_show() {
    let project = spec_kit();
    assert_eq!(blockers(&project, "--task 2 --before implement"), [""; 0]);
    project
        .run("gate work --task 2 --before merge")
        .exits(1)
        .prints(&["no-go  specs/002-gift-wrap/tasks.md:11  2 of 3 tasks are open: T002, T002a"]);
    project
        .write(
            "specs/002-gift-wrap/checklists/ux.md",
            "- [x] CHK001\n- [ ] CHK002\n",
        )
        .edit("specs/002-gift-wrap/tasks.md", "[US1] ", "")
        .edit(
            "specs/002-gift-wrap/spec.md",
            "are free",
            "cost [NEEDS CLARIFICATION: how\n  much?]",
        );
    let mark = "marks_open specs/002-gift-wrap/spec.md:17";
    assert_eq!(blockers(&project, "--task 2 --before plan"), [mark]);
    assert_eq!(
        blockers(&project, "--task 2 --before implement"),
        [
            mark,
            "checklist_open specs/002-gift-wrap/checklists/ux.md:2",
            "uncited specs/002-gift-wrap/spec.md:3"
        ]
    );
    assert_eq!(
        blockers(&project, "--task 1 --before merge"),
        [
            "plan_missing specs/001-basket/plan.md:1",
            "tasks_missing specs/001-basket/tasks.md:1"
        ]
    );
}

#[test]
fn an_optional_task_does_not_block_a_merge_and_a_team_adds_its_own_blocker() {
    let project = kiro();
    assert_eq!(
        blockers(&project, "--before merge"),
        ["tasks_open .kiro/specs/login/tasks.md:6"]
    );
    project.edit(".kiro/specs/login/tasks.md", "[-]", "[x]").rules(
        "facts.coverage = 'number'\n[collect.work_blockers]\nlow-coverage.when = { before = 'merge', coverage.max = 79 }\n\
         low-coverage.then.message = 'too few tests'",
    );
    assert_eq!(
        blockers(&project, "--before merge --fact coverage=80"),
        [""; 0]
    );
    assert_eq!(
        blockers(&project, "--before merge --fact coverage=71"),
        ["low-coverage .kiro/specs/login:1"]
    );
    project
        .run("gate work --before merge")
        .exits(2)
        .warns(&["pass `--fact coverage=VALUE`"]);
}

#[test]
fn a_team_adds_a_layout_with_rules_alone() {
    let project = Sandbox::with_files(&[
        (
            "tickets/wrap/brief.md",
            "# Wrap\n\n## Need 1\n\nPaper.\n\n## Need 2\n\nRibbon.\n",
        ),
        (
            "tickets/wrap/todo.md",
            "- (x) S1 Buy paper, for need 1\n- ( ) S2 Tie it, for need 2\n",
        ),
    ]);
    project.rules(
        r#"[settings.layouts.tickets]
markers = ["tickets"]
features_dir = "tickets"
documents = { spec = ["brief.md"], tasks = ["todo.md"] }
task = ['^- \((?<box>.)\) (?<id>S\d+)']
requirements_in = ["spec"]
requirements.need = { defined = ['^## Need (?<id>\d+)'], cited = ['need (?<ids>\d+)'], label = "Need " }"#,
    );
    let pack = pack(&project, "--intent implement --step next");
    assert_eq!(pack["layout"], "tickets");
    assert_eq!(
        texts(&pack["must_read"]),
        ["tickets/wrap/brief.md", "tickets/wrap/todo.md"]
    );
    assert_eq!(texts(&pack["target"]["step"]["requirements"]), ["Need 2"]);
    assert_eq!(
        blockers(&project, "--before merge"),
        ["tasks_open tickets/wrap/todo.md:2"]
    );
    project.edit(".skillrules/rules.toml", "(?<ids>", "(");
    project
        .run("rules check")
        .exits(1)
        .prints(&["no group named `ids`", "rules.toml:8"]);
}

#[test]
fn of_several_layouts_the_one_with_the_feature_answers() {
    let project = spec_kit();
    project
        .write(".kiro/specs/login/requirements.md", "# Login\n")
        .write("architext.json", "{}");
    assert_eq!(
        pack(&project, "--intent plan --task login")["layout"],
        "kiro"
    );
    assert_eq!(
        pack(&project, "--intent plan --task FEAT-01")["layout"],
        "architext"
    );
    project.remove("architext.json");
    assert_eq!(
        pack(&project, "--intent plan --layout kiro")["target"]["task_id"],
        "login"
    );
    project
        .run("context --intent help")
        .warns(&["the project also has `kiro`"])
        .prints(&["001-basket"]);
    project
        .run("context --intent plan --layout kirro")
        .exits(2)
        .warns(&["did you mean `kiro`?"]);
}

#[test]
fn with_no_layout_it_says_which_were_looked_for() {
    for intent in ["code", "implement"] {
        let pack = pack(&Sandbox::new(), &format!("--intent {intent}"));
        assert_eq!(pack["layout"], Value::Null);
        assert_eq!(column(&pack["missing_or_stale"], "code"), ["docs_missing"]);
        let message = pack["next_context_action"].as_str().unwrap();
        assert!(
            message
                .contains("spec-kit (.specify), openspec (openspec/changes), kiro (.kiro/specs)")
        );
    }
}

#[test]
fn a_record_is_replaced_by_a_decided_one_that_supersedes_all_of_it() {
    for (status, holds) in [
        ("Accepted\n\nSupersedes [1](0001-postgres.md)", false),
        ("Accepted. Supersedes ADR-0001", false),
        ("Accepted\n\nPartly supersedes [1](0001-postgres.md)", true),
        ("Accepted\n\nSupersedes [1](0001-postgres.md) in part", true),
        ("Accepted\n\nAmends [1](0001-postgres.md)", true),
        ("Proposed\n\nSupersedes [1](0001-postgres.md)", true),
    ] {
        let project = Sandbox::with_files(&[
            (
                "docs/adr/0001-postgres.md",
                "# Store orders in Postgres\n\n## Status\n\nAccepted\n",
            ),
            (
                "docs/adr/0002-files.md",
                &format!("# Use files\n\n## Status\n\n{status}\n"),
            ),
        ]);
        let pack = project
            .run("context --intent plan --message 'orders in postgres'")
            .json("context");
        let read = crate::support::texts(&pack["must_read"]);
        assert!(read.contains(&"docs/adr/0002-files.md"));
        assert_eq!(
            read.contains(&"docs/adr/0001-postgres.md"),
            holds,
            "{status}"
        );
    }
}

#[test]
fn a_note_says_when_the_next_task_is_optional_or_records_have_no_topic() {
    kiro()
        .run("context --intent implement --format text")
        .prints(&["next is 1.2", "the next required: 2"]);
    let records = Sandbox::with_files(&[("docs/adr/0001-queue.md", "# Queue\n")]);
    let gaps = |options| pack(&records, options)["missing_or_stale"].clone();
    assert_eq!(column(&gaps("--intent plan"), "code"), ["topic_missing"]);
    assert_eq!(gaps("--intent plan --message queue"), json!([]));
}
