use std::process::Stdio;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, texts};

const JOURNAL: &str = ".skillrules/tasks/default.jsonl";

/// Four criteria of 18, and `risk` making up the total.
fn scores(total: i32) -> String {
    format!(
        "--scores intent=18,architecture=18,risk={},verification=18,execution=18",
        total - 72
    )
}

impl Sandbox {
    fn task(&self, arguments: &str, code: i32) -> Value {
        self.run(&format!("task {arguments} --format json"))
            .exits(code)
            .json("task")
    }
}

fn workshop() -> Sandbox {
    let project = Sandbox::new();
    for (name, phase) in [
        ("ask", "requirements"),
        ("draw", "architecture"),
        ("saw", "implementation"),
        ("sit", "validation"),
    ] {
        project.skill(
            &format!(".claude/skills/{name}"),
            &format!("For an oak bench.\nmetadata:\n  phases: {phase}"),
        );
    }
    project.skill(".claude/skills/sharpen-blade", "Sharpens a blunt blade.");
    project
}

#[test]
fn gates_hold_at_their_edges() {
    let project = Sandbox::new();
    for (mode, threshold) in [("standard", 90), ("strict", 92)] {
        for (total, code) in [(threshold - 1, 1), (threshold, 0)] {
            let line = format!("gate phase --mode {mode} {} --format json", scores(total));
            let gate = project.run(&line).exits(code).json("gate-phase");
            assert_eq!(
                (&gate["score"], &gate["threshold"]),
                (&json!(total), &json!(threshold))
            );
            assert_eq!(gate["passed"], code == 0);
        }
    }
    let gate = project.run(&format!(
        "gate phase --mode standard {} --format json",
        scores(80)
    ));
    assert_eq!(texts(&gate.json("gate-phase")["weak_criteria"]), ["risk"]);
    project.run("gate phase --mode lite").exits(0);
}

#[test]
fn a_red_flag_blocks_in_every_mode() {
    for mode in ["lite", "standard", "strict"] {
        let line = format!(
            "gate phase --mode {mode} {} --red-flag 'loses data'",
            scores(92)
        );
        Sandbox::new().run(&line).exits(1).prints(&["loses data"]);
    }
}

#[test]
fn a_bad_score_names_its_criterion() {
    let gate = |scores: &str| {
        Sandbox::new()
            .run(&format!("gate phase --mode standard {scores}"))
            .exits(2)
    };
    gate(&scores(93)).warns(&["`risk`", "0 to 20"]);
    gate(&scores(71)).warns(&["`risk`"]);
    gate("--scores intent=18,architecture=18,risk=18,verification=18").warns(&["`execution`"]);
    gate("--scores intnet=18").warns(&["did you mean `intent`?"]);
    gate("").warns(&["`intent`"]);
}

#[test]
fn a_task_walks_all_four_phases_past_a_failed_gate() {
    let project = workshop();
    let report = project.task("start 'an oak bench'", 0);
    assert_eq!(
        column(&report["architecture"], "lead"),
        ["ask", "draw", "saw", "sit"]
    );
    assert_eq!(
        (&report["phase"], &report["order"]["lead"]),
        (&json!("requirements"), &json!("ask"))
    );

    let report = project.task(&format!("checkpoint {}", scores(89)), 1);
    assert_eq!(report["phase"], "requirements");
    assert!(
        report["next_checkpoint"]
            .as_str()
            .unwrap()
            .contains("corrective pass on risk")
    );

    let handoff = &project.task(&format!("checkpoint {}", scores(90)), 0)["handoff"];
    assert_eq!(
        (&handoff["from_skill"], &handoff["to_skill"]),
        (&json!("ask"), &json!("draw"))
    );
    assert_eq!(texts(&handoff["drop_after_handoff"]), ["ask"]);

    for (phase, done) in [
        ("implementation", false),
        ("validation", false),
        ("validation", true),
    ] {
        let report = project.task(&format!("checkpoint {}", scores(90)), 0);
        assert_eq!(
            (&report["phase"], &report["done"]),
            (&json!(phase), &json!(done))
        );
    }
    assert_eq!(
        project.task("status", 0)["kpi"]["rework_pct"],
        20,
        "one of five gates failed"
    );
    assert_eq!(project.read(JOURNAL).lines().count(), 6);
}

#[test]
fn a_blocker_routes_again_without_advancing() {
    let project = workshop();
    project.task("start 'an oak bench'", 0);
    let report = project.task("checkpoint --blocked 'the blade is blunt'", 0);
    assert_eq!(
        (&report["phase"], &report["order"]["lead"]),
        (&json!("requirements"), &json!("sharpen-blade"))
    );
    project.task("checkpoint --constraint 'no nails'", 0);
    project.task("checkpoint --regression", 0);
    let kpi = &project.task("checkpoint --note 'tea'", 0)["kpi"];
    assert_eq!(
        [
            &kpi["blocked_pct"],
            &kpi["regression_pct"],
            &kpi["rework_pct"]
        ],
        [25, 25, 0]
    );
}

#[test]
fn a_name_stays_in_its_folder_and_start_wipes_nothing() {
    let project = workshop();
    for name in ["../out", "a/b", ".hidden", "a\\\\b", "''"] {
        project
            .run(&format!("task start bench --name {name}"))
            .exits(2)
            .warns(&["cannot name a task"]);
    }
    project.run("task status").exits(2).warns(&["task start"]);
    project.task("start bench", 0);
    let before = project.read(JOURNAL);
    project.run("task start stool").exits(2).warns(&["exists"]);
    assert_eq!(project.read(JOURNAL), before);
}

#[test]
fn parallel_checkpoints_all_land() {
    let project = workshop();
    project.task("start bench", 0);
    let spawn = |number| {
        project
            .command(&format!("task checkpoint --constraint c{number}"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in Vec::from_iter((0..12).map(spawn)) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(texts(&project.task("status", 0)["constraints"]).len(), 12);
}

#[test]
fn a_line_torn_at_any_point_loses_only_itself() {
    let project = workshop();
    project.task("start 'a café bench'", 0);
    let whole = project.read(JOURNAL);
    let inside_a_character = whole.find('é').unwrap() + 1;
    for cut in (1..whole.len() - 2).step_by(97).chain([inside_a_character]) {
        project.write(
            JOURNAL,
            [whole.as_bytes(), &whole.as_bytes()[..cut]].concat(),
        );
        project
            .run("task checkpoint --constraint oak")
            .exits(0)
            .warns(&["default.jsonl:2"]);
        let report = project.task("status", 0);
        assert_eq!(
            (&report["goal"], texts(&report["constraints"])),
            (&json!("a café bench"), vec!["oak"])
        );
    }
}

#[test]
fn a_team_adds_a_mode_and_moves_a_threshold() {
    let project = workshop();
    project.rules(
        "[facts]\nmode = ['lite', 'standard', 'strict', 'solo']\n[choose.limits]\n\
         solo = { when.mode = 'solo', then = { max_skills = 1, min_score = 75 } }\n\
         standard.then.min_score = 85",
    );
    project
        .run(&format!("gate phase --mode standard {}", scores(85)))
        .exits(0);
    project
        .run(&format!("gate phase --mode standard {}", scores(84)))
        .exits(1);
    assert_eq!(
        project.task("start 'an oak bench' --mode solo", 0)["budget"],
        1
    );
    project.task(&format!("checkpoint {}", scores(74)), 1);
    project.task(&format!("checkpoint {}", scores(75)), 0);
}

#[test]
fn a_skill_for_a_phase_as_such_leads_it_and_the_subjects_skill_supports() {
    let project = Sandbox::new();
    project
        .skill(".claude/skills/joinery", "Cuts joints for an oak bench.")
        .skill(
            ".claude/skills/elicit",
            "Turns an idea into requirements.\nmetadata:\n  phases: requirements",
        )
        .skill(
            ".claude/skills/code-review",
            "Reviews a change and runs its tests.",
        )
        .skill(
            ".claude/skills/pdf-forms",
            "Fills PDF forms.\nmetadata:\n  phases: architecture",
        );
    let report = project.task("start 'an oak bench'", 0);
    assert_eq!(
        column(&report["architecture"], "lead"),
        ["elicit", "joinery", "joinery", "code-review"]
    );
    assert_eq!(texts(&report["order"]["support"]), ["joinery"]);
    project
        .run("route 'the weather' --phase requirements")
        .prints(&["No skill fits"]);

    for subject in ["seo", "logo", "lease"] {
        project.skill(
            &format!(".claude/skills/{subject}-review"),
            "Reviews and audits one.",
        );
    }
    assert_eq!(
        project.task("start 'an oak bench' --name b", 0)["architecture"][3]["lead"],
        "joinery"
    );
}

#[test]
fn trouble_never_passes_a_lite_gate_and_reopens_a_finished_task() {
    let project = workshop();
    project.task("start 'an oak bench' --mode lite", 0);
    assert_eq!(
        project.task("checkpoint --regression", 0)["phase"],
        "requirements"
    );
    let report = project.task("checkpoint --blocked 'the blade is blunt'", 0);
    assert_eq!(
        column(&report["architecture"], "lead"),
        ["sharpen-blade", "draw", "saw", "sit"]
    );
    let done = Vec::from_iter((0..4).map(|_| project.task("checkpoint", 0)["done"] == true));
    assert_eq!(done, [false, false, false, true]);
    assert_eq!(
        project.task("checkpoint --red-flag wobbles", 1)["done"],
        false
    );
}

#[test]
fn a_blocker_stands_until_a_gate_passes_and_ousts_no_lead_that_nothing_can_better() {
    let project = workshop();
    project.task("start 'an oak bench'", 0);
    let blocked = project.task("checkpoint --blocked 'waiting for timber'", 0);
    assert_eq!(blocked["order"]["lead"], "ask");
    project.task("checkpoint --note 'rang the mill'", 0);
    let status = project.task("status", 0);
    assert_eq!(
        (texts(&status["blocked"]), &status["note"]),
        (vec!["waiting for timber"], &json!("rang the mill"))
    );
    assert_eq!(status["kpi"]["blocked_pct"], 50);
    assert_eq!(
        project.task(&format!("checkpoint {}", scores(90)), 0)["blocked"],
        json!([])
    );
}

#[test]
fn a_phase_that_the_rules_have_dropped_does_not_finish_the_task() {
    let project = workshop();
    project.task("start 'an oak bench' --mode lite", 0);
    project.edit(
        JOURNAL,
        "\"phase\":\"requirements\"",
        "\"phase\":\"sketch\"",
    );
    project
        .run("task checkpoint")
        .exits(2)
        .warns(&["the task is in `sketch`"]);
}

#[test]
fn blockers_see_the_goal_and_no_score_that_was_not_given() {
    let project = workshop();
    project
        .rules("[collect.blockers]\nfloor.when.score.max = 59\noak.when.task.contains = \"oak\"");
    project.run("gate phase --mode lite").exits(0);
    project.task("start 'an oak bench' --mode lite", 0);
    let report = project.task("checkpoint --explain", 1);
    assert_eq!(texts(&report["score"]["blockers"]), ["oak"]);
    assert_eq!(report["explain"][0]["table"], "blockers");
    assert!(!project.read(JOURNAL).contains("explain"));
}

#[test]
fn the_lead_time_of_a_task_that_was_opened_again_runs_to_its_last_finish() {
    let project = workshop();
    project.task("start 'an oak bench' --mode lite", 0);
    let start: Value = serde_json::from_str(&project.read(JOURNAL)).unwrap();
    let line = |(at, done): (u64, bool)| {
        let mut entry = start.clone();
        (entry["started_at"], entry["at"], entry["done"]) = (json!(0), json!(at), json!(done));
        format!("{entry}\n")
    };
    project.write(
        JOURNAL,
        [(10, true), (20, false), (30, true), (40, true)]
            .map(line)
            .concat(),
    );
    assert_eq!(project.task("status", 0)["kpi"]["lead_time"], 30);
}
