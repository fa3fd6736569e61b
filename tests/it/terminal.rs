//! What a person at a terminal sees, and a pipe does not.

use crate::support::{BINARY, Sandbox, skill_with};

fn at_terminal(project: &Sandbox, line: &str) -> String {
    rexpect::session::spawn_command(project.command(line), Some(60_000))
        .unwrap()
        .exp_eof()
        .unwrap()
}

#[test]
fn each_size_has_a_bar_in_proportion_to_the_largest() {
    let (long, half) = ("x".repeat(860), "y".repeat(430));
    let project = Sandbox::with_files(&[
        ("AGENTS.md", &long),
        ("GEMINI.md", &half),
        (".claude/skills/a/SKILL.md", &skill_with(&long)),
        (
            ".claude/skills/b/SKILL.md",
            &skill_with(&half).replace("name: a", "name: b"),
        ),
    ]);
    // The terminal's reader takes each byte for a character.
    let block = String::from_iter("█".bytes().map(char::from));
    for (line, expected) in [
        ("select x --format text", [20, 10]),
        ("list --cost", [40, 30]),
    ] {
        let shown = at_terminal(&project, line).replace(&block, "█");
        let bars = shown
            .lines()
            .map(|line| line.matches('█').count())
            .filter(|&length| length > 0);
        assert_eq!(Vec::from_iter(bars), expected, "{shown}");
        assert!(!project.run(line).stdout.contains('█'));
    }
}

#[test]
fn long_work_shows_progress_and_wipes_it() {
    let project = Sandbox::with_files(&[("AGENTS.md", "Be kind.\n")]);
    project.fifo("paths");
    // The command cannot end before the test has seen its progress and sends the paths.
    let mut command = std::process::Command::new("sh");
    command.current_dir(project.path("")).env("TERM", "xterm");
    command.args([
        "-c",
        "cat paths | \"$0\" select --files - --format text",
        BINARY,
    ]);
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    terminal.exp_string("\rworking: ").unwrap();
    project.write("paths", "a.txt\n");
    assert!(terminal.exp_eof().unwrap().contains("    \rRequired"));
}
