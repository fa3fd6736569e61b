//! Users' text in Markdown, SARIF, JSON, a terminal and a shell, and what clients send.

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser};
use serde_json::json;

use crate::misreads::with_catalog;
use crate::support::{Sandbox, seeded, skill_with};

fn rendered(markdown: &str) -> String {
    let events = Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
    );
    let texts = events.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        _ => None,
    });
    texts.collect()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_cell_renders_as_it_was_written(text in r"(\*|\*\*|_|__|a|é|/|\\|\||<b>|&amp;|\[a\]\(b\)|~~|\$){1,12}") {
        let project = skillrules::Project::open(crate::support::repository("examples")).unwrap();
        let template = "| x |\n|---|\n| {{ text | cell }} |\n| {{ (text ~ '`') | code | cell }} |\n";
        let table = project.render_text(template, &json!({"text": text})).unwrap();
        prop_assert_eq!(rendered(&table), format!("x{text}{text}`"));
    }
}

#[test]
fn rules_read_as_written_in_markdown() {
    let project = Sandbox::with_rules(
        "[collect.g]\nr.when.path.glob = ['**/*.rs', '**/__init__.py']\n[choose.t]\notherwise = 'Vec<T>'",
    );
    assert!(
        rendered(&project.run("rules show g --format markdown").stdout)
            .contains(r#""**/*.rs" or "**/__init__.py""#)
    );
    assert!(rendered(&project.run("rules diff --format markdown").stdout).contains("Vec<T>"));
}

#[test]
fn braces_in_sarif_are_no_placeholder() {
    let project = Sandbox::with_files(&[(
        "a/SKILL.md",
        &skill_with("").replace("name: a", "name: '{1}'"),
    )]);
    project.run("check --format sarif").prints(&["{{1}}"]);
}

#[test]
fn a_command_to_run_next_is_quoted_for_the_shell() {
    let run = Sandbox::new().run("new n --action audit --description 'Audits prices. Use when asked.' --into \"Ann's $kills\"");
    let line = run.stdout.rsplit_once("then run: ").unwrap().1;
    assert_eq!(
        shlex::split(line).unwrap(),
        ["skillrules", "check", "Ann's $kills/n"]
    );
}

#[test]
fn json_escapes_what_a_terminal_would_obey_and_reads_back_the_same() {
    let project =
        with_catalog(r#"arch_questions: [{id: Q, category: L, question: "a\u009b\u202eé"}]"#);
    let pack = project
        .run("select --phase plan --capabilities api")
        .prints(&[r"a\u009b\u202eé"])
        .json("pack");
    assert_eq!(
        pack["arch_questions_by_category"]["L"][0]["question"],
        "a\u{9b}\u{202e}é"
    );
    project
        .feed("route --batch -", r#"{"id": "\u202e", "query": "a"}"#)
        .prints(&[r#""id":"\u202e""#]);
}

#[test]
fn a_line_break_in_a_field_starts_no_line_of_text_output() {
    let project = with_catalog(r#"arch_questions: [{id: "Q\nRequired", category: "L\nOptional"}]"#);
    project
        .run("select --phase plan --capabilities api --format text")
        .prints(&["  L Optional  Q Required"]);
}

#[test]
fn half_an_emoji_does_not_stop_the_hook() {
    let project = Sandbox::with_files(&[(".claude/skills/a/SKILL.md", &skill_with(""))]);
    project
        .feed(
            "hook",
            r#"{"hook_event_name": "UserPromptSubmit", "prompt": "waters ferns \ud83c"}"#,
        )
        .prints(&["additionalContext"]);
}

#[cfg(feature = "mcp")]
#[test]
fn every_request_with_an_id_gets_an_answer() {
    let about = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let mut lines =
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": about}).to_string();
    let deep = "[".repeat(300) + &"]".repeat(300);
    for (id, task) in (1..).zip([r#""waters ferns \ud83c""#, "1e999", &deep]) {
        lines += &format!(
            "\n{{\"jsonrpc\": \"2.0\", \"id\": {id}, \"method\": \"tools/call\", \"params\": {{\"name\": \"route\", \"arguments\": {{\"task\": {task}}}}}}}"
        );
    }
    lines +=
        "\n{\"id\": 4, \"method\": \"ping\"}\n{\"jsonrpc\": \"2.0\", \"id\": 5, \"method\": 7}";
    let project = Sandbox::with_files(&[(".claude/skills/a/SKILL.md", &skill_with(""))]);
    let run = project.feed("mcp", &lines);
    let answers = run
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let mut outcomes = Vec::from_iter(answers.map(|answer| {
        (
            answer["id"].as_u64().unwrap(),
            answer.get("result").is_some(),
        )
    }));
    outcomes.sort_unstable();
    assert_eq!(
        outcomes,
        [
            (0, true),
            (1, true),
            (2, false),
            (3, false),
            (4, false),
            (5, false)
        ]
    );
}
