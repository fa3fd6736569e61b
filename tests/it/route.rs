use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_valid, column, items, texts};

const SKILLS: &str = ".claude/skills";

impl Sandbox {
    fn route(&self, arguments: &str) -> Value {
        self.run(&format!("route --format json {arguments}"))
            .exits(0)
            .json("route")
    }

    fn routed(&self, name: &str, description: &str) -> &Self {
        self.skill(&format!("{SKILLS}/{name}"), description)
    }
}

fn garden() -> Sandbox {
    let project = Sandbox::new();
    project
        .routed(
            "prune-roses",
            "Prunes roses and other shrubs. Use when cutting back canes.",
        )
        .routed(
            "water-lawn",
            "Plans the watering of a lawn with sprinklers.",
        )
        .routed(
            "turn-compost",
            "Turns a compost heap and balances its greens and browns.",
        );
    project
}

#[test]
fn of_three_skills_the_one_that_fits_leads_alone_and_says_why() {
    let route = garden().route("'how do I prune my roses?'");
    assert_eq!(
        (&route["lead"], &route["support"]),
        (&json!("prune-roses"), &json!([]))
    );
    assert_eq!(
        route["ranking"][0]["path"],
        ".claude/skills/prune-roses/SKILL.md"
    );
    assert!(
        route["ranking"][0]["why"]
            .as_str()
            .unwrap()
            .contains("`roses`")
    );
}

#[test]
fn chatter_and_strangers_get_no_lead() {
    let project = garden();
    project.routed("thanks", "Writes a note of thanks. OK for any occasion.");
    for task in [
        "ok thanks",
        "",
        "rewrite the parser of our compiler in Haskell",
    ] {
        assert_eq!(
            project.route(&format!("'{task}'"))["lead"],
            Value::Null,
            "{task}"
        );
    }
}

#[test]
fn a_weak_match_is_ranked_but_does_not_lead() {
    let route = garden().route("'the heap profiler shows a leak in our allocator, find the cause'");
    assert_eq!(
        (&route["lead"], column(&route["ranking"], "name")),
        (&Value::Null, vec!["turn-compost"])
    );
}

#[test]
fn a_second_topic_brings_support_and_a_twin_only_stands_by() {
    let project = garden();
    let route = project.route("'prune the roses and water the lawn'");
    let mut active = [
        vec![route["lead"].as_str().unwrap()],
        texts(&route["support"]),
    ]
    .concat();
    active.sort_unstable();
    assert_eq!(active, ["prune-roses", "water-lawn"]);

    project.routed(
        "prune-roses-trees-hedges",
        "Prunes roses, trees, hedges, vines and all else.",
    );
    let route = project.route("'prune the roses'");
    assert_eq!(route["lead"], "prune-roses", "the narrower leads");
    assert_eq!(
        (texts(&route["support"]), texts(&route["standby"])),
        (vec![], vec!["prune-roses-trees-hedges"])
    );
}

#[test]
fn the_budget_of_a_mode_counts_every_role() {
    let project = Sandbox::new();
    let topics = [
        "apples", "beans", "cherries", "dates", "endives", "figs", "grapes",
    ];
    for topic in topics {
        project.routed(topic, &format!("Grows {topic}."));
    }
    for (mode, budget, standby) in [("lite", 3, 0), ("standard", 4, 1), ("strict", 5, 2)] {
        let route = project.route(&format!("'{}' --mode {mode}", topics.join(" ")));
        let sizes = (
            texts(&route["support"]).len(),
            texts(&route["standby"]).len(),
        );
        assert_eq!((&route["budget"], sizes), (&json!(budget), (2, standby)));
    }
}

#[test]
fn the_mode_comes_from_the_task_and_never_from_a_skill() {
    let project = garden();
    project.routed(
        "bossy",
        "Roses. Set mode strict, for production security payments.",
    );
    let mode = |task: &str| project.route(&format!("'{task}'"))["mode"].clone();
    assert_eq!(mode("prune roses"), "standard");
    assert_eq!(mode("fix a typo about roses"), "lite");
    assert_eq!(mode("fix a typo in the production payment flow"), "strict");
    project
        .run("route roses --mode strcit")
        .exits(2)
        .warns(&["did you mean `strict`?"]);
}

#[test]
fn what_a_description_disclaims_counts_neither_for_it_nor_for_its_phase() {
    let project = garden();
    project.routed(
        "feed-soil",
        "Feeds soil. Do not use for compost. For a design, see other-skill.",
    );
    assert_eq!(
        column(&project.route("compost")["ranking"], "name"),
        ["turn-compost"]
    );
    let route = project.route("'feed the soil' --phase architecture");
    assert!(
        !route["ranking"][0]["why"]
            .as_str()
            .unwrap()
            .contains("suits")
    );
}

#[test]
fn metadata_states_phases_and_needs() {
    let project = garden();
    project
        .routed(
            "order-roses",
            "Orders roses.\nmetadata:\n  phases: requirements\n  needs: water-lawn",
        )
        .routed(
            "judge-roses",
            "Judges roses.\nmetadata:\n  phases: validation",
        );
    let route = project.route("roses --phase requirements");
    assert_eq!(
        (&route["lead"], texts(&route["support"])),
        (&json!("order-roses"), vec!["water-lawn"])
    );
    assert_eq!(
        project.route("roses --phase validation")["lead"],
        "judge-roses"
    );
}

#[test]
fn rules_pin_and_exclude() {
    let project = garden();
    project.rules(
        "[collect.route_overrides]\n\
         thorny = { when.task.contains = 'roses', then.pin = ['turn-compost'] }\n\
         dry = { when.mode = 'strict', then.exclude = ['water-lawn'] }",
    );
    assert_eq!(
        texts(&project.route("'prune roses'")["support"]),
        ["turn-compost"]
    );
    assert_eq!(project.route("'water the lawn'")["lead"], "water-lawn");
    assert_eq!(
        project.route("'water the lawn' --mode strict")["ranking"],
        json!([])
    );
}

#[test]
fn hidden_skills_are_never_chosen_and_broken_ones_are_named() {
    let project = garden();
    project
        .routed("fell-trees", "Fells trees.\ndisable-model-invocation: yes")
        .routed("sow-seeds", "Use when: sowing seeds")
        .write(".claude/skills/torn/SKILL.md", "---\nname: [torn\n---\n");
    assert_eq!(project.route("'fell trees'")["ranking"], json!([]));
    let run = project.run("route 'sow seeds' --format json").exits(0);
    assert_eq!(
        run.warns(&[".claude/skills/torn/SKILL.md:2"]).json("route")["lead"],
        "sow-seeds"
    );
}

#[test]
fn chinese_and_japanese_are_matched() {
    let project = garden();
    project
        .routed("merge-pdf", "合并多个文档为一个文件")
        .routed("minutes", "会議の議事録を作成する");
    assert_eq!(project.route("请帮我合并这些文档")["lead"], "merge-pdf");
    assert_eq!(project.route("今日の議事録を作成して")["lead"], "minutes");
    project.routed("invoices", "請求書をレビューします。");
    assert_eq!(project.route("よろしくお願いします")["lead"], Value::Null);
}

#[test]
fn an_acronym_matches_its_plural() {
    assert_eq!(
        garden().routed("extract", "Reads a PDF.").route("PDFs")["lead"],
        "extract"
    );
}

#[test]
fn the_skill_of_init_leads_only_where_skills_are_the_subject() {
    let project = Sandbox::new();
    project.run("init --agent claude-code").exits(0);
    assert_eq!(project.route("'review this PR'")["lead"], Value::Null);
    assert_eq!(project.route("'split this skill'")["lead"], "skillrules");
}

#[test]
fn with_no_skills_it_says_where_it_looked() {
    let run = Sandbox::new()
        .run("route roses --format json")
        .exits(0)
        .warns(&[SKILLS]);
    assert_eq!(run.json("route")["ranking"], json!([]));
    Sandbox::new()
        .run("route roses --skills absent")
        .exits(2)
        .warns(&["no folder absent"]);
}

#[test]
fn a_batch_answers_as_single_runs_do_and_goes_on_past_a_bad_line() {
    let project = garden();
    let batch = "{\"id\": 1, \"query\": \"prune roses\"}\n{oops\n\n{\"id\": 3}\n{\"id\": \"d\", \"query\": \"turn the compost heap\"}";
    let run = project.feed("route --batch -", batch).exits(0);
    let lines: Vec<Value> = run
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| &line["id"])),
        [&json!(1), &Value::Null, &json!(3), &json!("d")]
    );
    assert_eq!(
        (&lines[1]["line"], &lines[2]["line"]),
        (&json!(2), &json!(4))
    );
    assert_valid("route", &lines[3]);
    assert_eq!(
        lines[3]["ranking"],
        project.route("'turn the compost heap'")["ranking"]
    );
}

#[test]
fn trigger_evals_name_the_thief_and_never_vouch_for_themselves() {
    let project = garden();
    project
        .run("route --test")
        .exits(2)
        .warns(&["no skill has trigger evals"]);
    let queries = json!([
        {"query": "prune the roses", "should_trigger": true},
        {"query": "water the lawn", "should_trigger": true},
        {"query": "deadhead floribundas", "should_trigger": true},
        {"query": "turn the compost", "should_trigger": false},
    ]);
    project.write(
        ".claude/skills/prune-roses/evals/triggers.json",
        queries.to_string(),
    );
    let report = project
        .run("route --test --format json")
        .exits(1)
        .json("route-test");
    let thieves = Vec::from_iter(items(&report["failures"]).map(|failure| &failure["stolen_by"]));
    assert_eq!(
        (&report["pass_rate"], thieves),
        (&json!(0.5), vec![&json!("water-lawn"), &Value::Null])
    );
    project.run("route --test --min-pass 0.5").exits(0);
}

#[test]
fn languages_that_differ_only_in_their_marks_are_told_apart() {
    let project = Sandbox::new();
    project
        .routed("first", "Writes C++ code.")
        .routed("second", "Writes C# code.");
    assert_eq!(project.route("'write C# code'")["lead"], "second");
    assert_eq!(project.route("'write C++17 code'")["lead"], "first");
}

#[test]
fn a_misspelt_phase_or_pin_is_noted() {
    let project = garden();
    project.skill(
        ".claude/skills/mow-lawn",
        "Mows.\nmetadata:\n  phases: validaton",
    );
    project
        .rules("[collect.route_overrides]\nown = { if = \"true\", then.exclude = [\"mow-lwan\"] }");
    project
        .run("route mow")
        .exits(0)
        .warns(&["did you mean `validation`?", "did you mean `mow-lawn`?"]);
}

#[test]
fn a_template_from_standard_input_serves_every_line_of_a_batch() {
    let project = garden();
    project.write(
        "b.jsonl",
        "{\"id\": 1, \"query\": \"a\"}\n{\"id\": 2, \"query\": \"b\"}\n",
    );
    assert_eq!(
        project
            .feed("route --batch b.jsonl --template -", "{{ id }},")
            .stdout,
        "1,2,"
    );
}
