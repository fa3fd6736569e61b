//! `classify`, from options, files, documents and a terminal.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, texts};

/// Each path through the tree, its archetype, its grading mode and how many sub-patterns it has.
pub const PATHS: [(&str, &str, &str, usize); 7] = [
    ("--action audit", "reviewer", "objective", 3),
    ("--action document", "tool-wrapper", "objective", 5),
    ("--action wrap-script", "script-driven", "objective", 1),
    ("--action create --inputs cli", "generator", "objective", 3),
    (
        "--action create --inputs interview",
        "inversion",
        "subjective",
        1,
    ),
    (
        "--action orchestrate --stages sequential",
        "pipeline",
        "objective",
        3,
    ),
    (
        "--action orchestrate --stages parallel",
        "research",
        "subjective",
        2,
    ),
];

pub fn classify(options: &str) -> Value {
    Sandbox::new()
        .run(&format!("classify --format json {options}"))
        .exits(0)
        .json("classification")
}

#[test]
fn every_path_gives_its_five_outputs() {
    for (answers, archetype, grading, candidates) in PATHS {
        for history in ["", "--history needed", "--history isolated"] {
            let got = classify(&format!("{answers} {history}"));
            let forks = history.ends_with("isolated") && answers.contains("orchestrate");
            assert_eq!(
                (&got["archetype"], &got["grading_mode"], &got["context"]),
                (
                    &json!(archetype),
                    &json!(grading),
                    &json!(if forks { "fork" } else { "inline" })
                )
            );
            assert_eq!(
                (&got["template"], &got["bundles_scripts"]),
                (
                    &json!(format!("template-{archetype}.md")),
                    &json!(archetype == "script-driven")
                )
            );
            assert_eq!(
                (
                    texts(&got["candidate_sub_patterns"]).len(),
                    &got["diagnostics"]
                ),
                (candidates, &json!([]))
            );
            assert_eq!(
                texts(&got["files"]).contains(&"evals/compliance.json"),
                grading == "subjective"
            );
        }
    }
}

#[test]
fn defaults_can_be_added_to_and_declined_but_not_borrowed() {
    let research = |options: &str| {
        classify(&format!("--action orchestrate --stages parallel {options}"))["sub_patterns"]
            .clone()
    };
    assert_eq!(research(""), json!(["reviewer-validated"]));
    assert_eq!(
        research("--sub-pattern Source_Tier_Disciplined --without reviewer-validated"),
        json!(["source-tier-disciplined"])
    );
    Sandbox::new()
        .run("classify --action audit --sub-pattern methodology")
        .exits(2)
        .warns(&["it belongs to tool-wrapper"]);
}

#[test]
fn an_answer_on_scripts_beats_the_signals_in_the_examples() {
    let bundles =
        |options: &str| classify(&format!("--action audit {options}"))["bundles_scripts"].clone();
    assert_eq!(
        [
            "--examples 'It Runs a check'",
            "--examples 'runs a checksum'",
            "--examples binary --scripts no",
            "--scripts yes"
        ]
        .map(bundles),
        [true, false, false, true]
    );
}

#[test]
fn each_edge_case_is_allowed_with_its_diagnostic() {
    for (options, archetype, said) in [
        (
            "--action audit --context fork",
            "reviewer",
            "inline is recommended",
        ),
        (
            "--action audit --scripts yes",
            "reviewer",
            "non-canonical scripts bundling",
        ),
        (
            "--action create --action audit",
            "pipeline",
            "Several actions",
        ),
        (
            "--action orchestrate,document",
            "tool-wrapper",
            "Several actions",
        ),
        (
            "--action audit --stages parallel",
            "reviewer",
            "conservative",
        ),
        (
            "--action create --examples 'interview me about the launch'",
            "inversion",
            "questioning",
        ),
    ] {
        let got = classify(options);
        assert!(
            got["archetype"] == archetype && texts(&got["diagnostics"]).concat().contains(said),
            "{options}: {got}"
        );
    }
    assert_eq!(
        classify("--action audit --action create")["sub_patterns"],
        json!(["reviewer-orchestrating", "generator-orchestrating"])
    );
    assert_eq!(
        classify("--action audit --grading subjective")["grading_mode"],
        "subjective"
    );
}

#[test]
fn off_a_terminal_a_missing_answer_names_its_question_and_options() {
    let project = Sandbox::new();
    project
        .run("classify")
        .exits(2)
        .warns(&["primary action", "--action", "wrap-script"]);
    project
        .run("classify --action create")
        .exits(2)
        .warns(&["--inputs", "cli", "interview"]);
    project
        .run("classify --action audti")
        .exits(2)
        .warns(&["did you mean `audit`?"]);
}

#[test]
fn an_answers_file_may_be_hurried_and_yields_to_options() {
    let project = Sandbox::new();
    let expected = classify(
        "--action orchestrate --stages parallel --scripts yes --sub-pattern source-tier-disciplined",
    );
    for (name, text) in [
        (
            "a.json",
            r#"{"Action": ["Orchestrate"], "STAGES": "sequential", "scripts": true, "sub-patterns": "source-tier-disciplined"}"#,
        ),
        (
            "a.toml",
            "action = 'orchestrate'\nscripts = 'Yes'\nsub_pattern = ['source-tier-disciplined']",
        ),
        (
            "a.txt",
            "action: orchestrate\nscripts: yes\nsub_patterns: source-tier-disciplined",
        ),
    ] {
        assert_eq!(
            project
                .write(name, text)
                .run(&format!(
                    "classify --stages parallel --answers {name} --format json"
                ))
                .json("classification"),
            expected
        );
    }
    project
        .write("a.yaml", "action: audit\nhistroy: needed")
        .run("classify --answers a.yaml")
        .exits(2)
        .warns(&["a.yaml:2", "did you mean `history`?"]);
}

#[test]
fn a_document_gives_answers_with_evidence_and_is_not_guessed_at() {
    let project = Sandbox::new();
    project.write("a.md", "---\ntitle: x\nhistory: isolated\n---\nIt orchestrates three agents.\nIt never generates code. They run in parallel.");
    let got = project
        .run("classify --doc a.md --format json")
        .exits(0)
        .json("classification");
    assert_eq!(
        (
            &got["archetype"],
            &got["context"],
            column(&got["evidence"], "fact")
        ),
        (
            &json!("research"),
            &json!("fork"),
            vec!["history", "action", "stages"]
        )
    );
    assert_eq!(
        (&got["evidence"][2]["line"], &got["evidence"][2]["text"]),
        (&json!(6), &json!("They run in parallel."))
    );
    project
        .write("b.md", "It audits pages.\nIt generates pages.")
        .run("classify --doc b.md")
        .exits(2)
        .warns(&["b.md:2", "disagree", "primary action"]);
}

#[cfg(unix)]
#[test]
fn a_terminal_is_asked_only_what_matters_and_may_adjust_the_result() {
    let project = Sandbox::new();
    let converse = |line: &str, exchanges: &[(&str, &str)], result: &[&str]| {
        let mut terminal =
            rexpect::session::spawn_command(project.command(line), Some(30_000)).unwrap();
        for (question, answer) in exchanges {
            terminal.exp_string(question).unwrap();
            terminal.exp_string("> ").unwrap();
            terminal.send_line(answer).unwrap();
        }
        let output = terminal.exp_eof().unwrap();
        for part in result {
            assert!(output.contains(part), "{output}");
        }
    };
    let unsure = [
        ("Give an example", ""),
        ("primary action", "not-sure"),
        ("invoke it directly", "y"),
        ("comes out of it", "2"),
        ("scripts?", ""),
        ("Who invokes", "nonsense"),
        ("number or name", "multi"),
    ];
    let adjusted = [
        ("Go on with this?", "grading"),
        ("Which grading_mode?", "subjective"),
        ("Go on with this?", ""),
    ];
    converse(
        "classify",
        &[&unsure[..], &adjusted].concat(),
        &[
            "archetype: reviewer",
            "grading_mode: subjective",
            "[x] multi-source",
            "closest match",
        ],
    );

    let research = [
        ("stages relate", "parallel"),
        ("conversation so far", "isolated"),
        ("scripts?", "no"),
        ("critical gate", "no"),
        ("Go on with this?", "yes"),
    ];
    converse(
        "new study --description Studies. --action orchestrate",
        &research,
        &["Wrote .claude/skills/study"],
    );
    let skill = project.read(".claude/skills/study/SKILL.md");
    assert!(skill.contains("context: fork") && !skill.contains("Critical evaluation gate"));
}

#[test]
fn a_wrapped_sentence_of_a_document_is_read_whole() {
    let project = Sandbox::new();
    project.write(
        "doc.md",
        "# Not a draft\nIt must never\ngenerate files. It wraps a\nscript.\n",
    );
    let answer = project
        .run("classify --doc doc.md --format json")
        .exits(0)
        .json("classification");
    assert_eq!(answer["archetype"], "script-driven");
}

#[test]
fn answers_may_be_fenced_like_frontmatter() {
    let project = Sandbox::new();
    project.write("a.yml", "---\naction: audit\n---\n");
    project
        .run("classify --answers a.yml")
        .exits(0)
        .prints(&["reviewer"]);
}

#[test]
fn a_skill_that_exists_is_classified_with_evidence_and_what_it_lacks() {
    let project = Sandbox::new();
    project.write("demo/SKILL.md", "---\nname: demo\ndescription: Reviews menus.\n---\nNever spawn agents.\nGive each fault a severity.\n");
    project.run("classify --skill demo").exits(0).prints(&[
        "archetype: reviewer",
        "demo/SKILL.md:6",
        "A verdict, and the rule",
    ]);
    let overruled = project.run("classify --skill demo/SKILL.md --action create --format json");
    assert_eq!(overruled.json("classification")["archetype"], "generator");
    project
        .run("classify --skill absent")
        .exits(2)
        .warns(&["absent/SKILL.md"]);
}

#[test]
fn each_scaffold_is_classified_as_the_archetype_that_it_was_written_for() {
    for (answers, archetype, ..) in PATHS {
        let project = Sandbox::new();
        project
            .run(&format!("new demo --description Demo. {answers}"))
            .exits(0);
        let got = project
            .run("classify --skill .claude/skills/demo --format json")
            .json("classification");
        assert_eq!(
            (&got["archetype"], &got["lacks"]),
            (&json!(archetype), &json!([])),
            "{got}"
        );
    }
}
