//! The hook gives what the model lacks: it forgets when the model does, and repeats nothing else.

use serde_json::{Value, json};

use crate::support::Sandbox;

const ALWAYS: &str = "Sign with quince.";
const BY_PATH: &str = "Prefer walnut.";

struct Session {
    project: Sandbox,
    client: &'static str,
}

impl Session {
    fn of(client: &'static str) -> Self {
        let project = Sandbox::with_files(&[
            (".kiro/steering/sign.md", ALWAYS),
            (
                ".kiro/steering/ts.md",
                &format!("---\ninclusion: fileMatch\nfileMatchPattern: '*.ts'\n---\n{BY_PATH}"),
            ),
            ("src/a b.ts", ""),
            ("src/a.ts", ""),
        ]);
        Self { project, client }
    }

    fn hears(&self, name: &str, mut event: Value) -> String {
        (event["hook_event_name"], event["session_id"]) = (name.into(), "one".into());
        self.project
            .feed(
                &format!("hook --client {}", self.client),
                &event.to_string(),
            )
            .exits(0)
            .stdout
    }

    /// Whether the answer has the rule that is always on, and the one for the path.
    fn gives(&self, name: &str, event: Value) -> [bool; 2] {
        let answer = self.hears(name, event);
        [ALWAYS, BY_PATH].map(|rule| answer.contains(rule))
    }

    fn read(&self) -> [bool; 2] {
        self.gives(
            "PostToolUse",
            json!({"tool_input": {"file_path": "src/a.ts"}}),
        )
    }
}

#[test]
fn a_compaction_or_an_edit_has_a_rule_given_again() {
    let session = Session::of("copilot");
    assert_eq!([session.read(), session.read()], [[true; 2], [false; 2]]);
    session
        .project
        .edit(".kiro/steering/ts.md", "walnut.", "walnut. And oak.");
    assert_eq!(session.read(), [false, true]);
    assert_eq!(session.hears("PreCompact", json!({})), "");
    assert_eq!(
        session.gives("UserPromptSubmit", json!({"prompt": "go on"})),
        [true, false]
    );
    assert_eq!(session.read(), [false, true]);
}

#[test]
fn a_resume_repeats_only_what_that_client_drops() {
    for (client, is_repeated) in [("copilot", true), ("claude-code", false)] {
        let session = Session::of(client);
        assert_eq!(
            [session.gives("SessionStart", json!({})), session.read()],
            [[true, false], [false, true]]
        );
        assert_eq!(
            session.gives("SessionStart", json!({"source": "resume"})),
            [is_repeated, false]
        );
        assert_eq!(session.read(), [false; 2]);
    }
}

#[test]
fn gemini_is_told_with_its_first_prompt_and_again_once_its_transcript_is_patched() {
    let session = Session::of("gemini");
    let log = session
        .project
        .write("../log.jsonl", "")
        .path("../log.jsonl");
    let prompt = || {
        session.gives(
            "BeforeAgent",
            json!({"prompt": "go on", "transcript_path": log}),
        )[0]
    };
    assert_eq!(session.hears("SessionStart", json!({})), "");
    assert_eq!([prompt(), prompt()], [true, false]);
    let resumed = "{\"$patch\": {\"updates\": []}}\n";
    session.project.write("../log.jsonl", resumed);
    assert!(!prompt());
    session.project.write(
        "../log.jsonl",
        format!("{resumed}{{\"$patch\": {{\"removeIds\": [\"a\"]}}}}\n"),
    );
    assert_eq!([prompt(), prompt()], [true, false]);
}

#[test]
fn a_subagent_and_its_parent_are_each_told() {
    let session = Session::of("claude-code");
    assert_eq!(
        session.gives("SubagentStart", json!({"agent_id": "a"})),
        [true, false]
    );
    assert_eq!(session.read(), [true; 2]);

    let session = Session::of("gemini");
    let delegate = |name| session.hears(name, json!({"tool_name": "invoke_agent"}));
    for expected in [[true; 2], [false; 2]] {
        delegate("BeforeTool");
        assert_eq!(session.read(), [true; 2]);
        delegate("AfterTool");
        assert_eq!(session.read(), expected);
    }
}

#[test]
fn a_file_is_heard_of_through_the_shell_or_a_prompt() {
    for (command, is_read) in [
        (json!("cat src/a.ts | wc -l"), true),
        (json!("cd src && sed -n '1,5p;9p' a.ts"), true),
        (json!("/bin/head -n 3 'src/a b.ts'"), true),
        (json!(["bash", "-lc", "ls; nl -ba src/a.ts"]), true),
        (json!(["cat", "src/a.ts"]), true),
        (json!("rm src/a.ts"), false),
        (json!("cat src/absent.ts"), false),
    ] {
        assert_eq!(
            Session::of("codex").gives("PostToolUse", json!({"tool_input": {"command": command}}))
                [1],
            is_read,
            "{command}"
        );
    }
    assert!(
        Session::of("codex").gives(
            "UserPromptSubmit",
            json!({"prompt": "explain @src/a.ts, please"})
        )[1]
    );
}

#[test]
fn a_pointer_or_a_twin_of_what_the_client_loads_adds_only_its_own_words() {
    let shared: String = (0..20)
        .flat_map(|number| {
            [
                "Keep shelf ".to_owned(),
                number.to_string(),
                " in order.\n".to_owned(),
            ]
        })
        .collect();
    for (claude_md, given, repeats) in [
        (
            "# CLAUDE.md\n\nSee [AGENTS.md](AGENTS.md) for instructions.".to_owned(),
            None,
            false,
        ),
        (
            "@AGENTS.md\nNever edit it.".to_owned(),
            Some("Never edit it."),
            false,
        ),
        (format!("# Claude\n{shared}"), None, false),
        (format!("{shared}Use yarn."), Some("Use yarn."), false),
        (
            format!("{shared}See [this](src/a.ts)."),
            Some("src/a.ts"),
            true,
        ),
    ] {
        let session = Session::of("codex");
        session
            .project
            .write("AGENTS.md", format!("# Agents\n{shared}"))
            .write("CLAUDE.md", &claude_md);
        let answer = session.hears("SessionStart", json!({}));
        assert_eq!(answer.contains("CLAUDE.md"), given.is_some(), "{claude_md}");
        assert!(answer.contains(given.unwrap_or(ALWAYS)));
        assert_eq!(answer.contains("shelf"), repeats, "{claude_md}");
    }
}

#[test]
fn what_was_kept_from_a_client_on_purpose_stays_away() {
    for (client, file, text) in [
        ("codex", "AGENTS.override.md", ""),
        (
            "claude-code",
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["**/AGENTS.md"]}"#,
        ),
    ] {
        let session = Session::of(client);
        session
            .project
            .write("AGENTS.md", "Deploy. @more.md")
            .write("more.md", "Deploy twice.")
            .write(file, text);
        let answer = session.hears("SessionStart", json!({}));
        assert!(
            answer.contains(ALWAYS) && !answer.contains("Deploy"),
            "{answer}"
        );
    }
}

#[test]
fn a_rule_that_the_agent_has_read_whole_is_not_given() {
    for (command, is_given) in [
        ("cat RULE", false),
        ("head -1 RULE", true),
        ("x=$(cat RULE)", true),
    ] {
        let session = Session::of("codex");
        session.hears(
            "PostToolUse",
            json!({"tool_input": {"command": command.replace("RULE", ".kiro/steering/ts.md")}}),
        );
        assert_eq!(session.read()[1], is_given);
    }
}
