//! Features that are files or headings, tasks that are files, statuses, groups, and a project's own workflow.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::layouts::{blockers, blocking, pack};
use crate::support::{Sandbox, column, texts};

const STORY: &str = "_bmad-output/implementation-artifacts/5-1-wrap.md";
const SPRINT: &str = "_bmad-output/implementation-artifacts/sprint-status.yaml";
const EPICS: &str = "_bmad-output/planning-artifacts/epics.md";
const PHASE: &str = ".planning/phases/04-wrap";

fn bmad() -> Sandbox {
    Sandbox::with_files(&[
        ("_bmad/bmm/config.yaml", ""),
        (
            EPICS,
            "# Epics\n\n### Story 5.1: Wrap\n\n### Story 5.2: Add a card\n",
        ),
        (
            "_bmad-output/implementation-artifacts/5-10-ribbon.md",
            "# Ribbon\n",
        ),
        (
            "_bmad-output/implementation-artifacts/epic-5-retro.md",
            "# Retrospective\n",
        ),
        (
            STORY,
            "# Story 5.1\n\nStatus: review\n\n## Acceptance Criteria\n\n1. Paper is listed.\n2. Paper is priced.\n\n\
             ## Tasks / Subtasks\n\n- [x] Task 1: List it (AC: #2)\n  - [x] Sort it\n\n## Dev Notes\n\n1. A note.\n- [ ] An idea\n",
        ),
    ])
}

fn gsd() -> Sandbox {
    let project = Sandbox::with_files(&[
        (
            ".planning/ROADMAP.md",
            "# Roadmap\n\n### Phase 4: Wrap\n\n### Phase 4.1: Cards\n",
        ),
        (".planning/STATE.md", "# State\n"),
        (
            ".planning/REQUIREMENTS.md",
            "- [ ] **WRAP-01**: Paper\n- [ ] **WRAP-02**: Ribbon\n",
        ),
    ]);
    let plan = "---\nrequirements:\n  - WRAP-02\n---\n<verification>\n```\nmake\n\nmake test\n```\n</verification>\n";
    for (name, text) in [
        ("04-01-PLAN.md", plan),
        ("04-01-SUMMARY.md", "Done.\n"),
        ("04-02-ribbon-PLAN.md", plan),
    ] {
        project.write(&format!("{PHASE}/{name}"), text);
    }
    project
}

#[test]
fn a_story_is_a_file_that_is_named_by_its_whole_number() {
    let project = bmad();
    for typed in ["5.1", "5-1", "'Story 5.1'", "5-1-wrap.md", "wrap", STORY] {
        let pack = pack(
            &project,
            &format!("--intent implement --task {typed} --step 'task 1'"),
        );
        assert_eq!(texts(&pack["must_read"]), [STORY], "{typed}");
        assert_eq!(
            pack["progress"],
            json!({"done": 2, "total": 2, "next": null, "open_marks": 0})
        );
        assert_eq!(texts(&pack["target"]["step"]["requirements"]), ["AC 2"]);
    }
    project.remove(STORY).remove(EPICS);
    assert_eq!(
        blocking(&pack(&project, "--intent implement --task 5-1")),
        ["task_not_found"]
    );
}

#[test]
fn a_feature_that_is_only_a_heading_can_be_planned_and_no_more() {
    for (project, task, place) in [
        (bmad(), "5.2", EPICS),
        (gsd(), "4.1", ".planning/ROADMAP.md"),
    ] {
        let planning = pack(&project, &format!("--intent plan --task {task}"));
        assert!(texts(&planning["must_read"]).contains(&place) && blocking(&planning).is_empty());
        assert_eq!(
            blockers(&project, &format!("--task {task} --before plan")),
            [""; 0]
        );
        assert_eq!(
            blockers(&project, &format!("--task {task} --before merge")),
            [format!("unwritten {place}:5")]
        );
    }
}

#[test]
fn either_status_saying_done_is_enough_and_open_tasks_still_block() {
    let project = bmad();
    let merge = || blockers(&project, "--task 5.1 --before merge");
    assert_eq!(merge(), [format!("unfinished {STORY}:3")]);
    project.write(
        SPRINT,
        "at: {root}/a\ndevelopment_status:\n  5-10-ribbon: review\n  5-1-wrapping: done\n",
    );
    assert_eq!(merge(), [""; 0]);
    project.edit(STORY, "[x] Sort", "[ ] Sort");
    assert_eq!(merge(), [format!("tasks_open {STORY}:13")]);

    project.edit(SPRINT, "  5-10-ribbon: review", "  5-1-wrapping: review");
    assert_eq!(merge().len(), 2);
    let gap = &pack(&project, "--intent review --task 5.1")["missing_or_stale"][0];
    assert_eq!(
        (&gap["code"], &gap["line"]),
        (&json!("status_unread"), &json!(4))
    );
}

#[test]
fn a_team_gates_on_the_status() {
    let project = bmad();
    project.rules("collect.work_blockers.reviewed = { when = { before = 'implement', feature_status = 'review' }, then = {} }");
    assert_eq!(
        blockers(&project, "--task 5.1 --before implement"),
        [format!("reviewed {STORY}:1")]
    );
}

#[test]
fn a_plan_is_a_task_that_its_summary_ticks() {
    let project = gsd();
    let building = pack(&project, "--intent implement --task 'phase 4' --step 2");
    assert_eq!(
        texts(&building["must_read"]),
        [
            ".planning/STATE.md",
            &format!("{PHASE}/04-02-ribbon-PLAN.md")
        ]
    );
    assert_eq!(
        building["progress"],
        json!({"done": 1, "total": 2, "next": "04-02", "open_marks": 0})
    );
    assert_eq!(
        texts(&building["target"]["step"]["requirements"]),
        ["WRAP-02"]
    );
    assert_eq!(building["missing_or_stale"], json!([]));

    let merge = || blockers(&project, "--task 4 --before merge");
    project.write(&format!("{PHASE}/04-02-SUMMARY.md"), "Done.\n");
    assert_eq!(merge(), [format!("unfinished {PHASE}/*VERIFICATION.md:1")]);
    let verification = format!("{PHASE}/04-VERIFICATION.md");
    project.write(
        &verification,
        "---\nprevious_status: passed\nstatus: human_needed\n---\n",
    );
    assert_eq!(merge(), [format!("unfinished {verification}:3")]);
    project.edit(&verification, "human_needed", "passed");
    assert_eq!(merge(), [""; 0]);
}

#[test]
fn a_workflow_of_the_projects_own_says_which_documents_count() {
    let project = Sandbox::with_files(&[
        ("openspec/config.yaml", "schema: ours\n"),
        (
            "openspec/schemas/ours/schema.yaml",
            "artifacts:\n- {id: brief, generates: brief.md}\n- {id: risks, generates: risks.md}\n\
             - {id: work, generates: '**/work.md'}\napply: {requires: [work, risks], tracks: '**/work.md'}\n",
        ),
        ("openspec/changes/wrap/brief.md", "Wrap it.\n"),
        ("openspec/changes/wrap/work.md", "- [x] 1.1 Paper\n"),
        ("openspec/changes/wrap/web/work.md", "\n- [ ] 1.1 Page\n"),
    ]);
    assert_eq!(
        blockers(&project, "--before merge"),
        [
            "required_missing openspec/changes/wrap/risks.md:1",
            "tasks_open openspec/changes/wrap/web/work.md:2"
        ]
    );
    project.write(
        "openspec/changes/wrap/.openspec.yaml",
        "created: today\nschema: elsewhere\n",
    );
    let unknown = "file_malformed openspec/changes/wrap/.openspec.yaml:2".to_owned();
    assert!(blockers(&project, "--before merge").contains(&unknown));
}

#[test]
fn features_may_lie_in_groups_and_subtasks_be_numbered_with_a_hyphen() {
    let tasks = "- [x] 1. Form\n- [x] 1-1. Fields\n- [ ] 1-2. Tests\n";
    let project = Sandbox::new();
    for group in ["shop", "desk"] {
        project.write(
            &format!(".kiro/specs/{group}/login/requirements.md"),
            "# Login\n",
        );
        project.write(&format!(".kiro/specs/{group}/login/tasks.md"), tasks);
    }
    project
        .run("gate work --task login --before plan")
        .exits(1)
        .prints(&["`.kiro/specs/desk/login`"]);
    let pack = pack(
        &project,
        "--intent implement --task shop/login --step 1 --bundle",
    );
    assert_eq!(
        pack["progress"],
        json!({"done": 2, "total": 3, "next": "1-2", "open_marks": 0})
    );
    assert_eq!(
        column(&pack["bundle"]["files"], "body")[0],
        tasks.trim_end()
    );
}

#[test]
fn only_a_status_that_plainly_says_done_passes() {
    for (status, passes) in [
        ("**Done** (2026-05-01)", true),
        ("✅ Complete", true),
        ("0% complete", false),
        ("Complete rewrite needed", false),
        ("❌ Done", false),
        ("done | in-progress | review", false),
    ] {
        let project = bmad();
        project
            .edit(STORY, "review", status)
            .write(SPRINT, "development_status:\n  5-1-an-older-story: done\n");
        assert_eq!(
            blockers(&project, "--task 5.1 --before merge").is_empty(),
            passes,
            "{status}"
        );
    }
}

#[test]
fn a_pass_notes_the_status_that_disagrees() {
    let project = bmad();
    project.write(SPRINT, "development_status:\n  5-1-wrap: done\n");
    project
        .run("gate work --task 5.1 --before merge")
        .exits(0)
        .prints(&[&format!(
            "{STORY}:3  it is done elsewhere, and `review` here"
        )]);
}

#[test]
fn a_summary_ticks_only_one_of_two_plans_with_its_number() {
    let project = gsd();
    project
        .write(&format!("{PHASE}/04-02-card-PLAN.md"), "Plan.\n")
        .write(&format!("{PHASE}/04-02-card-SUMMARY.md"), "Done.\n");
    assert_eq!(
        pack(&project, "--intent review --task 4")["progress"]["done"],
        2
    );
}

#[cfg(unix)]
#[test]
fn a_list_of_statuses_that_links_to_a_private_file_is_not_quoted() {
    let project = bmad();
    project
        .edit(STORY, "Status: review", "")
        .write(".gitignore", ".env\n");
    project
        .write(".env", "development_status:\n  5-1-wrap: hunter\n")
        .link(SPRINT, "../../.env");
    project
        .run("gate work --task 5.1 --before merge")
        .exits(1)
        .omits(&["hunter"]);
}
