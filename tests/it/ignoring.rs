//! What every walk leaves out.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

const BROKEN: &str = "---\nname: a\ndescription: Use when: never\n---\n";

fn project() -> Sandbox {
    Sandbox::with_files(&[
        (".git/info/exclude", "local/\n"),
        (".gitignore", "\u{feff}dist/*\r\n.claude/\r\n"),
        ("web/.gitignore", "*\n!kept/\n!kept/**\n"),
        (".claude/skills/a/SKILL.md", BROKEN),
        (".claude/worktrees/w/.claude/skills/a/SKILL.md", BROKEN),
        ("clone/.git", "gitdir: elsewhere"),
        ("clone/a/SKILL.md", BROKEN),
        ("dist/a/SKILL.md", BROKEN),
        ("local/a/SKILL.md", BROKEN),
        ("web/gone/a/SKILL.md", BROKEN),
        ("web/kept/a/SKILL.md", BROKEN),
    ])
}

#[track_caller]
fn reported(project: &Sandbox, arguments: &str) -> Vec<String> {
    let findings = project
        .run(&format!("check --format json {arguments}"))
        .findings();
    let broken = findings
        .iter()
        .filter_map(|finding| finding.strip_prefix("yaml-syntax "));
    broken
        .map(|place| place.replace("/a/SKILL.md:3", ""))
        .collect()
}

#[test]
fn what_git_ignores_and_other_checkouts_are_left_out_but_a_loaded_skill_is_not() {
    assert_eq!(reported(&project(), ""), [".claude/skills", "web/kept"]);
    assert_eq!(reported(&project(), "-C web"), ["kept"]);
}

#[test]
fn a_named_path_is_read_and_options_widen_or_narrow_the_walk() {
    let project = project();
    assert_eq!(reported(&project, "dist clone"), ["clone", "dist"]);
    assert_eq!(reported(&project, "--no-ignore").len(), 7);
    assert_eq!(reported(&project, "--exclude kept"), [".claude/skills"]);
}

#[test]
fn a_private_instruction_file_applies_although_git_ignores_it() {
    let project = Sandbox::with_files(&[
        (".gitignore", "CLAUDE.local.md\n.cursor\n"),
        ("CLAUDE.local.md", "Mine."),
    ]);
    project.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nA.");
    assert_eq!(
        project.required(""),
        ["CLAUDE.local.md", ".cursor/rules/a.mdc"]
    );
    assert_eq!(project.required("--exclude .cursor"), ["CLAUDE.local.md"]);
}
