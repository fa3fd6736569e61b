//! What the router makes of the things that people really type.

use serde_json::{Value, json};

use crate::clients::{prompt, skill};
use crate::support::{Sandbox, column};

fn library() -> Sandbox {
    Sandbox::with_files(&[
        (
            ".claude/skills/tune-piano/SKILL.md",
            &skill(
                "tune-piano",
                "Tunes a piano string by string. Use when it sounds flat.",
            ),
        ),
        (
            ".claude/skills/book-venue/SKILL.md",
            &skill(
                "book-venue",
                "Books a venue for a concert. Use to reserve a hall.",
            ),
        ),
        (
            ".claude/skills/print-posters/SKILL.md",
            &skill(
                "print-posters",
                "Designs concert posters. Use for advertising.",
            ),
        ),
        (
            ".claude/skills/scores/SKILL.md",
            &skill("scores", "House style for engraving.\npaths: '**/*.ly'"),
        ),
    ])
}

fn route(task: &str) -> Value {
    library()
        .feed("route - --format json", task)
        .exits(0)
        .json("route")
}

#[test]
fn only_the_users_own_words_choose_a_skill() {
    for task in [
        "<system-reminder>Tune the piano.</system-reminder> thanks",
        "/book-venue tune the piano",
        "what is this?\n\n```\nTune the piano string by string.\n```",
        "looks good?\n@@ -1 +1 @@\n-tune the piano\n+tune the flat piano",
        "$ cat todo\ntune the piano\n\nis that all?",
    ] {
        assert_eq!(route(task)["chosen"], json!([]), "{task}");
    }
    assert_eq!(
        route("```\nError: the piano string is flat\n```\nwhy?")["lead"],
        "tune-piano"
    );
    assert_eq!(
        route("/srv/notes says to tune the piano")["lead"],
        "tune-piano"
    );
}

#[test]
fn a_refused_skill_has_no_role_and_is_reported() {
    for task in [
        "Book the concert venue. Don't use the print-posters skill.",
        "no posters, just book the concert venue",
    ] {
        let answer = route(task);
        assert_eq!(column(&answer["chosen"], "name"), ["book-venue"]);
        assert_eq!(column(&answer["excluded"], "name"), ["print-posters"]);
    }
    assert_eq!(route("no idea how to tune a piano")["lead"], "tune-piano");
}

#[test]
fn a_typo_is_repaired_and_a_chore_is_met_with_silence() {
    assert_eq!(route("design some psoters")["lead"], "print-posters");
    library()
        .run("route 'rename venue to hall in main.py' --explain")
        .prints(&["No skill fits", "it looks like a chore"]);
    library()
        .run("route '/print-posters now'")
        .prints(&["because the user has chosen a command"]);
}

#[test]
fn a_named_file_brings_in_the_skill_that_covers_it() {
    assert_eq!(route("tidy up parts/violin.ly")["lead"], "scores");
    prompt(&library(), "", "tidy up parts/violin.ly").prints(&["- scores (lead"]);
    assert_eq!(
        prompt(&library(), "", "what is our house style for engraving?").stdout,
        ""
    );
}

#[test]
fn the_last_proposal_is_not_repeated_in_a_session() {
    let project = library();
    let speaks = |session: &str, text: &str| {
        let event =
            json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text});
        !project.feed("hook", &event.to_string()).stdout.is_empty()
    };
    let turns = [
        ("a", "tune the piano"),
        ("a", "thanks"),
        ("a", "the piano is flat"),
        ("b", "tune the piano"),
        ("a", "book a venue"),
        ("a", "tune the piano"),
    ];
    assert_eq!(
        turns.map(|(session, text)| speaks(session, text)),
        [true, false, false, true, true, true]
    );
    project.feed(
        "hook",
        r#"{"hook_event_name": "SessionStart", "session_id": "a", "source": "compact"}"#,
    );
    assert!(speaks("a", "tune the piano"));
}

#[test]
fn every_shape_of_eval_file_is_run_and_thefts_are_named() {
    let project = library();
    let (yes, no) = ("tune my piano", "book a venue");
    for (name, content) in [
        (
            "trigger_eval",
            json!([{"query": yes, "should_trigger": true}]),
        ),
        (
            "trigger-fixtures",
            json!({"queries": [{"q": yes, "expect": "trigger"}, {"q": no, "expect": "no-trigger"}]}),
        ),
        (
            "trigger-evals",
            json!({"should_trigger": {"train": [yes], "val": [no]}, "should_not_trigger": [no]}),
        ),
        (
            "triggers",
            json!({"items": [{"query": no, "expected": "no_fire"}]}),
        ),
        (
            "evals",
            json!({"evals": [{"prompt": yes, "expected_output": "A tuned piano"}]}),
        ),
    ] {
        project.write(
            &format!(".claude/skills/tune-piano/evals/{name}.json"),
            content.to_string(),
        );
    }
    project.write(
        "tests/tune-piano/eval.yaml",
        format!("scenarios:\n- prompt: {no}\n  expect_activation: false\n"),
    );
    let report = project.run("route --test --format json").json("route-test");
    assert_eq!(report["positives"], json!({"total": 4, "passed": 3}));
    assert_eq!(report["negatives"], json!({"total": 4, "passed": 4}));
    assert_eq!(report["output_prompts"], json!({"total": 1, "passed": 1}));
    assert_eq!(
        report["thefts"],
        json!([{"skill": "tune-piano", "stolen_by": "book-venue", "count": 1, "words": ["book", "venue"]}])
    );
}
