//! A gate passes only on proof.

use serde_json::Value;

use crate::support::{Run, Sandbox, column};

fn finished() -> Sandbox {
    Sandbox::with_files(&[
        (
            ".specify/feature.json",
            r#"{"feature_directory": "specs/001-ferns"}"#,
        ),
        ("specs/001-ferns/spec.md", "# Ferns\n\nSell ferns.\n"),
        ("specs/001-ferns/plan.md", "# Plan\n\nOpen a stall.\n"),
        ("specs/001-ferns/tasks.md", "- [x] T001 Buy pots\n"),
    ])
}

fn merge(project: &Sandbox) -> Value {
    project
        .run("gate work --before merge --format json")
        .json("gate-work")
}

/// The codes of the blockers and of the warnings, once `text` is added to a finished feature's `file`.
fn after_adding(file: &str, text: &str) -> (String, String) {
    let (project, path) = (finished(), format!("specs/001-ferns/{file}"));
    let before = std::fs::read_to_string(project.path(&path)).unwrap_or_default();
    let gate = merge(project.write(&path, format!("{before}\n{text}\n")));
    (
        column(&gate["blockers"], "code").join(" "),
        column(&gate["warnings"], "code").join(" "),
    )
}

#[test]
fn a_mark_blocks_whatever_else_is_on_its_line() {
    for text in [
        "Sell to [NEEDS CLARIFICATION: all towns?]",
        "Sell to [NEEDS CLARIFICATION: no town is given]",
        "- [x] Sell ~~here~~ ✅ to [NEEDS CLARIFICATION: whom?]",
        "~~[NEEDS CLARIFICATION: when?]~~ and [NEEDS CLARIFICATION: where?]",
        "`[NEEDS CLARIFICATION: x]` as in [NEEDS CLARIFICATION: where?]",
        "Sell to [NEEDS\nCLARIFICATION: whom?]",
        "Sell to [NEEDS CLARIFICATION:\n  whom?]",
    ] {
        assert_eq!(after_adding("spec.md", text).0, "marks_open", "{text}");
    }
}

#[test]
fn what_looks_open_and_does_not_block_is_listed() {
    for (file, text, warning) in [
        (
            "spec.md",
            "~~[NEEDS CLARIFICATION: when?]~~ In May.",
            "marks_passed",
        ),
        ("spec.md", "[NEEDS CLARIFICATION: none]", "marks_passed"),
        (
            "plan.md",
            "```\n[NEEDS CLARIFICATION: when?]\n```",
            "marks_passed",
        ),
        (
            "research.md",
            "[NEEDS CLARIFICATION: when?]",
            "marks_passed",
        ),
        ("tasks.md", "- [ ] Water them", "boxes_passed"),
        (
            "tasks.md",
            "```sh\nmake\n\n- [ ] T002 Water\n\n```sh\nmake\n```",
            "boxes_passed",
        ),
        (
            "checklists/a.md",
            "- [ ] Prices are set",
            "checklist_passed",
        ),
    ] {
        assert_eq!(
            after_adding(file, text),
            (String::new(), warning.to_owned()),
            "{text}"
        );
    }
}

#[test]
fn a_task_behind_a_tag_and_damage_in_any_document_block() {
    assert_eq!(
        after_adding("tasks.md", "- [ ] [TEST] [P] T002 Water").0,
        "tasks_open"
    );
    assert_eq!(
        after_adding("plan.md", "```sh\nmake\n\nMore.").0,
        "file_malformed"
    );
    assert_eq!(
        after_adding("checklists/a.md", "<!-- later\n- [ ] Prices").0,
        "file_malformed"
    );
}

#[test]
fn a_template_s_title_hides_no_question() {
    let project = finished();
    project.write(
        "specs/001-ferns/spec.md",
        "# [FEATURE NAME]\n\nSell [NEEDS CLARIFICATION: what?]\n",
    );
    assert_eq!(column(&merge(&project)["blockers"], "code"), ["marks_open"]);
}

#[test]
fn a_branch_for_other_work_gets_no_pass_from_a_finished_feature() {
    let project = finished();
    project
        .write("openspec/changes/add-moss/proposal.md", "Moss.\n")
        .write("openspec/changes/add-moss/tasks.md", "- [ ] 1.1 Moss\n");
    assert_eq!(merge(project.commit())["passed"], true);
    assert_eq!(
        column(
            &merge(project.git("checkout -qb 002-roses"))["blockers"],
            "code"
        ),
        ["task_not_found"]
    );
    assert_eq!(
        merge(project.git("checkout -qb feat/add-moss"))["task"],
        "add-moss"
    );
    project
        .run("gate work --before merge --layout spec-kit")
        .exits(1)
        .prints(&["--task"]);
}

#[test]
fn with_no_branch_the_pointer_decides_only_while_no_other_work_is_open() {
    let project = finished();
    project
        .write("specs/002-roses/tasks.md", "- [x] T001 Prune\n")
        .commit()
        .git("checkout -q --detach");
    assert_eq!(merge(&project)["passed"], true);
    project.write("specs/002-roses/tasks.md", "- [ ] T001 Prune\n");
    assert_eq!(
        column(&merge(&project)["blockers"], "code"),
        ["task_not_named"]
    );
}

#[test]
fn an_archived_name_is_no_start_of_another() {
    let project = Sandbox::with_files(&[
        (
            "openspec/changes/archive/2026-03-01-add-moss/tasks.md",
            "- [ ] 1.1 Moss\n",
        ),
        ("openspec/changes/add-moss-wall/proposal.md", "A wall.\n"),
        (
            "openspec/changes/add-moss-wall/tasks.md",
            "- [x] 1.1 Wall\n",
        ),
    ]);
    project
        .run("gate work --before merge --task add-mo")
        .exits(0);
    project
        .run("gate work --before merge --task add-moss")
        .exits(1);
}

#[test]
fn a_variable_names_the_project() {
    let project = finished();
    project
        .write("apps/shop/.specify/x", "")
        .write("apps/shop/specs/004-pots/spec.md", "Pots.\n");
    let with = |folder| {
        Run::of(
            project
                .command("gate work --before plan --format json")
                .env("SPECIFY_INIT_DIR", folder),
            "",
        )
    };
    assert_eq!(with("apps/shop").json("gate-work")["task"], "004-pots");
    with("apps/none")
        .exits(2)
        .warns(&["SPECIFY_INIT_DIR names apps/none"]);
}
