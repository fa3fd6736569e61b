use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

fn event(project: &Sandbox, name: &str, prompt: &str) -> String {
    json!({"session_id": "s", "hook_event_name": name, "cwd": project.path(""), "prompt": prompt})
        .to_string()
}

/// Runs it from another folder, as only `cwd` says where the project is.
fn hook(line: &str, input: &str) -> Run {
    Sandbox::new().feed(line, input).exits(0)
}

#[track_caller]
fn context(project: &Sandbox, name: &str, prompt: &str) -> String {
    let answer: Value = hook("hook", &event(project, name, prompt)).json("hook");
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], name);
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_prompt_gets_its_skills_and_a_session_its_pack() {
    let project = Sandbox::example();
    assert!(
        context(
            &project,
            "UserPromptSubmit",
            "add a column to the orders table"
        )
        .contains("change-schema (lead")
    );
    let start = context(&project, "SessionStart", "");
    assert!(
        start.contains("implement phase") && start.contains("src/patterns/jvm/spring/catalog.md")
    );
    project.rules("[settings.hook]\nphase = 'review'");
    assert!(context(&project, "SessionStart", "").contains("review phase"));
}

#[test]
fn with_nothing_to_say_it_prints_nothing() {
    let (example, empty) = (Sandbox::example(), Sandbox::new());
    for input in [
        event(&example, "UserPromptSubmit", "ok thanks"),
        event(&example, "PreToolUse", "add a column to the orders table"),
        event(&empty, "UserPromptSubmit", "add a column"),
        event(&empty, "SessionStart", ""),
    ] {
        assert_eq!(hook("hook", &input).stdout, "");
    }
}

#[test]
fn every_failure_is_exit_zero_with_its_cause_on_standard_error() {
    let project = Sandbox::example();
    let good = event(
        &project,
        "UserPromptSubmit",
        "add a column to the orders table",
    );
    let broken = Sandbox::with_rules("[choose.limits");
    for (line, input, cause) in [
        ("hook", "{oops", "not valid JSON"),
        ("hook", "", "not valid JSON"),
        ("hook", "[]", "a set of keys"),
        (
            "hook",
            r#"{"hook_event_name": "UserPromptSubmit", "prompt": 1}"#,
            "`prompt`",
        ),
        (
            "hook",
            r#"{"hook_event_name": "SessionStart", "cwd": "absent"}"#,
            "not a folder",
        ),
        ("hook --bogus", &good, "--bogus"),
        ("--bogus hook", &good, "--bogus"),
        ("-C hook", &good, "subcommand"),
        ("-C check hook --format pdf", &good, "pdf"),
        (
            "hook",
            &event(&project, "UserPromptSubmit", &"x".repeat(17 << 20)),
            "file_bytes",
        ),
    ] {
        assert_eq!(hook(line, input).warns(&[cause]).stdout, "");
    }
    hook("hook", &event(&broken, "SessionStart", ""))
        .warns(&["rules.toml:2"])
        .prints(&["systemMessage"]);
    project.run("route hook --bogus").exits(2);
    project.run("-C hook check --bogus").exits(2);
}

#[test]
fn its_text_stays_under_the_clients_limit() {
    let project = Sandbox::new();
    for number in 0..400 {
        project.catalog(
            &format!("shared/😀-catalog-{number}"),
            "required",
            "type: api",
        );
    }
    let text = context(&project, "SessionStart", "");
    assert!(
        (9_000..10_000).contains(&text.encode_utf16().count()) && text.ends_with("catalog.md\n…")
    );
    let prompt = "add a column to the orders table ".repeat(100_000);
    assert!(context(&Sandbox::example(), "UserPromptSubmit", &prompt).len() < 10_000);
}

#[test]
fn from_a_subfolder_with_no_skills_the_clients_project_is_the_root() {
    let project = Sandbox::example();
    let answer = |cwd: &str| {
        let event = json!({"hook_event_name": "UserPromptSubmit", "cwd": project.path(cwd), "prompt": "roll back the release"});
        Run::of(
            project
                .command("hook")
                .env("CLAUDE_PROJECT_DIR", project.path("")),
            &event.to_string(),
        )
        .stdout
    };
    assert!(answer("src").contains("release-service"));
    project.skill("src/.claude/skills/undo-release", "Rolls back a release.");
    assert!(answer("src").contains("undo-release"));
}

#[test]
fn even_a_panic_is_exit_zero_and_no_output() {
    struct Panicking;
    impl std::io::Read for Panicking {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("a bug");
        }
    }
    let (mut input, mut output, mut errors) = (Panicking, Vec::new(), Vec::new());
    let streams = skillrules::cli::Streams::plain(&mut input, &mut output, &mut errors);
    let code = skillrules::cli::run(vec!["skillrules".into(), "hook".into()], streams);
    assert_eq!(
        (code, output),
        (std::process::ExitCode::SUCCESS, Vec::new())
    );
}
