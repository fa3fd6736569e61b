//! Every command's text and JSON on the example project, byte for byte.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test snapshots` and read the diff.

use regex::Regex;

use crate::manual::shell;
use crate::support::Sandbox;

const SCORES: &str = "--scores intent=19,architecture=18,risk=18,verification=19,execution=18";

/// Each command with its output and exit code. The commands share one copy of the example.
fn transcript(project: &Sandbox, commands: &[&str]) -> String {
    // Lines of the built-in rules move whenever a row is added, and time passes.
    let unstable = [
        (r"built-in/rules[\w/]*\.toml(:\d+)?", "built-in/RULES"),
        (r#"(built-in/RULES",\s*"line": )\d+"#, "${1}0"),
        (r#"("lead_time": |[Ll]ead time:? )\d+"#, "${1}0"),
    ];
    let mut text = String::new();
    for command in commands {
        let run = shell(project, &format!("skillrules {command}"));
        text += &format!(
            "$ skillrules {command}\n{}[exit {}]\n\n",
            run.stdout, run.code
        );
    }
    unstable.into_iter().fold(text, |text, (pattern, stable)| {
        Regex::new(pattern)
            .unwrap()
            .replace_all(&text, stable)
            .into_owned()
    })
}

fn in_both_formats(project: impl Fn() -> Sandbox, commands: &[&str]) -> String {
    let formats = ["text", "json"].map(|format| {
        let commands = Vec::from_iter(
            commands
                .iter()
                .map(|command| format!("--format {format} {command}")),
        );
        transcript(
            &project(),
            &Vec::from_iter(commands.iter().map(String::as_str)),
        )
    });
    formats.concat()
}

fn broken_example() -> Sandbox {
    let project = Sandbox::example();
    project
        .skill("tidy", "Use when: the shelves are a mess")
        .edit(
            ".claude/skills/plan-feature/SKILL.md",
            "name: plan-feature",
            "name: planner",
        )
        .edit(".cursor/rules/typescript.mdc", "**/*.{ts,tsx}", "src/*.ts")
        .edit(
            "src/patterns/jvm/java17/catalog.md",
            "jvm/java11",
            "jvm/java12",
        );
    project
}

fn example_with_a_pack() -> Sandbox {
    let project = Sandbox::example();
    project.write(
        "pack.json",
        project.run("select --phase review --detect").stdout,
    );
    project
}

macro_rules! snapshots {
    ($($name:ident: $text:expr;)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(stringify!($name), $text);
            });
        }
    )*};
}

snapshots! {
    select: in_both_formats(Sandbox::example, &[
        "select web/src/cart.ts --explain",
        "select --phase review --capabilities java,api --interview --answers answers.json",
    ]);
    select_documents: transcript(&Sandbox::example(), &[
        "select web --client cursor --task 'refund a book' --bundle",
        "select --phase plan --detect --format markdown",
        "select --phase plan --detect --format mermaid",
    ]);
    check: in_both_formats(broken_example, &[
        "check", "check --fix --dry-run .claude", "explain name-folder", "list", "list --client codex",
    ]);
    check_for_ci: transcript(&broken_example(), &[
        "check --format github", "check .claude/skills/tidy --format sarif",
    ]);
    classify: in_both_formats(Sandbox::example, &[
        "classify --action audit,create --scripts yes",
        "classify --action create",
        "new sort-books --action document --description 'Sorts books. Use when shelving.'",
        "new --catalog web/react --pattern hooks",
    ]);
    context: in_both_formats(Sandbox::example, &[
        "context --intent code --task FEAT-02 --message 'the courier sent a duplicate event'",
        "context --intent remove --task FEAT-01",
        "context --intent help",
        "context --intent cod --task FEAT-9",
    ]);
    route: in_both_formats(Sandbox::example, &["route 'roll back the release'", "route thanks", "route --test"]);
    task: in_both_formats(Sandbox::example, &[
        "task start 'add gift notes to the orders API'",
        &format!("task checkpoint {SCORES}"),
        "task checkpoint --blocked 'the migration fails'",
        "task status",
    ]);
    gate: in_both_formats(example_with_a_pack, &[
        &format!("gate phase --mode strict {SCORES} --explain"),
        "gate phase --mode lite --red-flag 'no tests'",
        "gate review --pack pack.json --score 70%",
    ]);
    carve: in_both_formats(Sandbox::example, &[
        "carve check",
        "carve reads release-service --scenario",
        "carve reads release-service --transcript - </dev/null",
        "carve split .claude/skills/change-schema --section Steps",
        "carve baseline",
        "carve join .claude/skills/change-schema",
    ]);
    rules: in_both_formats(Sandbox::example, &[
        "rules show limits", "rules check", "rules eval context --fact action=audit", "rules diff",
    ]);
    rules_test: transcript(&Sandbox::example(), &["rules test | tail -n 1", "rules template list.text.j2 | head -n 1"]);
    init: in_both_formats(Sandbox::new, &["init", "init --agent claude-code"]);
    hook: transcript(&Sandbox::example(), &[
        r#"hook <<END
{"hook_event_name": "UserPromptSubmit", "prompt": "roll back the release"}
END"#,
        r#"hook <<END
{"hook_event_name": "SessionStart"}
END"#,
    ]);
}
