//! `check --fix`.

use pretty_assertions::assert_eq;
use proptest::prelude::*;

use crate::check_skills::{DEMO, SOUND};
use crate::support::{Sandbox, seeded};

#[test]
fn every_fix_changes_only_what_it_must_and_nothing_the_second_time() {
    let broken = "\u{feff}---\nname: 2048\ndescription: Use when: \"asked\"\nwhen_to_use: tray #4\nargument_hint: [x] # note\nmetadata: {v: 1.10, w: x}\n---\nBody: #1\n";
    let mended = "---\nname: \"2048\"\ndescription: \"Use when: \\\"asked\\\"\"\nwhen_to_use: \"tray #4\"\nargument-hint: \"[x]\" # note\nmetadata: {v: 1.10, w: x}\n---\nBody: #1\n";
    let project = Sandbox::new();
    project.write(".claude/skills/2048/skill.md", broken.replace('\n', "\r\n"));

    project.run("check --fix --dry-run").exits(1).prints(&[
        "+++ b/.claude/skills/2048/SKILL.md",
        "-name: 2048",
        "+name: \"2048\"",
    ]);
    assert_eq!(project.files(), [".claude/skills/2048/skill.md"]);
    project
        .run("check --fix --strict")
        .exits(0)
        .prints(&["fixed .claude/skills/2048/skill.md"]);
    assert_eq!(
        project.read(".claude/skills/2048/SKILL.md"),
        mended.replace('\n', "\r\n")
    );
    assert_eq!(
        project.run("check --fix --format json").json("findings")["fixes"],
        serde_json::json!([])
    );
}

#[test]
fn what_has_no_one_remedy_is_left_as_it_is() {
    for frontmatter in [
        "name: demo\n  description: x",
        "description: \"open",
        "allowed-tools: [Read, Grep",
        "description: a: b\ndescription: c",
    ] {
        let project = Sandbox::demo(frontmatter, "");
        let before = project.read(DEMO);
        project.run("check --fix").exits(1);
        assert_eq!(project.read(DEMO), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_fix_keeps_permissions_and_never_renames_over_another_file() {
    use std::os::unix::fs::PermissionsExt;

    let project = Sandbox::demo(&format!("{SOUND}\nlicence: MIT"), "");
    project.write(
        ".claude/skills/demo/skill.md",
        "---\nname: demo\n---\nolder",
    );
    std::fs::set_permissions(project.path(DEMO), PermissionsExt::from_mode(0o640)).unwrap();
    assert_eq!(project.faults("--fix"), ["file-name 1"]);
    assert!(
        project.read(DEMO).contains("license: MIT")
            && project
                .read(".claude/skills/demo/skill.md")
                .ends_with("older")
    );
    assert_eq!(
        project.path(DEMO).metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_fix_gives_the_text_as_written_and_leaves_the_rest_its_meaning(
        description in r#"[a-z]{3}(: | #)([a-zé种"'\\\[\]{}&*,]|: | #| ){0,12}[a-z]"#
            .prop_filter("that is a real comment", |text| ["  #", "# ", "##"].iter().all(|comment| !text.contains(comment))),
        before in proptest::sample::subsequence(vec!["license: &l MIT", "own: |\n  a: b: c #d", "# note: x: y"], 0..=3),
        after in proptest::sample::subsequence(vec!["metadata:\n  k: 'v: #w'", "paths:\n- a\n- b", "model: x # why"], 0..=3),
        crlf in any::<bool>(),
    ) {
        let file = |description: &str| {
            let lines = [&["name: demo"], &before[..], &[&format!("description: {description}")], &after[..]].concat().join("\n");
            format!("---\n{lines}\n---\nBody: #1\n").replace('\n', if crlf { "\r\n" } else { "\n" })
        };
        let project = Sandbox::new();
        project.write("a", "").write(DEMO, file(&description)).run("check --fix --strict").exits(0);
        prop_assert_eq!(project.read(DEMO), file(&serde_json::to_string(&description).unwrap()));
    }
}

#[test]
fn a_rename_that_would_repeat_a_key_is_not_made() {
    let project = Sandbox::new();
    project.catalog("g/a", "required", "stack:; stacks: [java]; type: api");
    let before = project.read("src/patterns/g/a/catalog.md");
    assert_eq!(project.faults("--fix"), ["key-misspelt 6"]);
    assert_eq!(project.read("src/patterns/g/a/catalog.md"), before);
}

#[test]
fn a_key_whose_value_the_near_one_would_refuse_is_the_authors_own() {
    let project = Sandbox::new();
    project.write(DEMO, "---\ndescription: Sorts.\ncontent: guide\n---\n");
    assert_eq!(project.faults(""), [""; 0]);
    project.edit(DEMO, "guide", "fork");
    assert_eq!(project.faults(""), ["key-misspelt 3"]);
}

#[test]
fn a_file_in_a_code_page_is_never_rewritten() {
    for description in [&b"Przegl\xb9d kodu"[..], b"Use when: at the caf\xe9"] {
        let project = Sandbox::new();
        let bytes = [b"---\ndescription: ", description, b"\n---\n"].concat();
        project
            .write(DEMO, &bytes)
            .run("check --fix")
            .exits(1)
            .prints(&["SKILL.md:2", "save the file as UTF-8"]);
        assert_eq!(std::fs::read(project.path(DEMO)).unwrap(), bytes);
    }
}

#[cfg(unix)]
#[test]
fn a_file_outside_the_root_is_fixed_only_when_its_link_is_named() {
    let (project, broken) = (Sandbox::new(), "---\ndescription: Use when: asked\n---\n");
    project
        .write("../theirs/SKILL.md", broken)
        .link(".claude/skills/demo", "../../../theirs");
    assert_eq!(project.faults("--fix"), ["unwritable 1", "yaml-syntax 2"]);
    assert_eq!(project.read(DEMO), broken);
    project.run("check --fix .claude/skills/demo").exits(0);
}

#[test]
fn a_dry_run_cannot_write_a_baseline() {
    let project = Sandbox::example();
    project
        .run("check --fix --dry-run --write-baseline b.json")
        .exits(2);
    assert!(!project.path("b.json").exists());
}

#[test]
fn a_list_stays_a_list_and_text_becomes_text() {
    for (broken, mended) in [
        (
            "paths: [*.ts, *.{js,jsx}] # web",
            "paths: [\"*.ts\", \"*.{js,jsx}\"] # web",
        ),
        ("paths:\n  - *.ts\n  - src", "paths:\n  - \"*.ts\"\n  - src"),
        ("paths: [*.ts, 'a, b, c']", "paths: [\"*.ts\", 'a, b, c']"),
        ("paths:\n- *.ts # web", "paths:\n- \"*.ts\" # web"),
        ("metadata:\n  owner: [@us]", "metadata:\n  owner: \"[@us]\""),
        (
            "license: a: b\npaths:\n  - >\n    - *bold* text\n  - \"a\n    b\"",
            "license: \"a: b\"\npaths:\n  - >\n    - *bold* text\n  - \"a\n    b\"",
        ),
        ("argument-hint: [*.ts]", "argument-hint: \"[*.ts]\""),
        (
            "when_to_use:\n  Sorting. Use when: asked",
            "when_to_use:\n  \"Sorting. Use when: asked\"",
        ),
        ("'user_invocable': true", "user-invocable: true"),
    ] {
        let project = Sandbox::demo(&format!("{SOUND}\n{broken}"), "");
        project
            .write("a.ts", "")
            .write("a b", "")
            .run("check --fix --strict")
            .exits(0);
        assert_eq!(
            project.read(DEMO),
            format!("---\n{SOUND}\n{mended}\n---\n\n")
        );
    }
}

#[test]
fn two_byte_order_marks_go_in_one_fix_and_utf32_is_left_alone() {
    let (project, clean) = (Sandbox::new(), format!("---\n{SOUND}\n---\n"));
    project
        .write(DEMO, format!("\u{feff}\u{feff}{clean}"))
        .run("check --fix --strict")
        .exits(0);
    assert_eq!(project.read(DEMO), clean);
    let wide = Vec::from_iter(
        format!("\u{feff}{clean}")
            .chars()
            .flat_map(|c| u32::from(c).to_le_bytes()),
    );
    project.write(DEMO, &wide).run("check --fix").exits(1);
    assert_eq!(std::fs::read(project.path(DEMO)).unwrap(), wide);
}
