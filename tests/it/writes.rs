//! What every job that writes promises: turns, symlinks, formatting, and a way on after a kill.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, skill_with};

const BODY: &str = "# Ferns\n\nSee [how](#water).\n\n## Soil\n\nLoose, as [the list](soils.md) has it.\n\n## Water\n\nOften.\n\n## Light\n\nLittle.\n";
const SPLIT: &str = "carve split a --section Soil --section Water";

fn garden() -> Sandbox {
    Sandbox::with_files(&[
        ("a/SKILL.md", &skill_with(BODY)),
        ("a/soils.md", "Back to [soil](SKILL.md#soil).\n"),
    ])
}

fn contents(project: &Sandbox) -> BTreeMap<String, String> {
    project
        .files()
        .into_iter()
        .map(|file| (file.clone(), project.read(&file)))
        .collect()
}

#[test]
fn parallel_splits_each_keep_their_guard() {
    let project = Sandbox::new();
    let runs = Vec::from_iter((0..8).map(|n| {
        project.write(&format!("s{n}/SKILL.md"), skill_with(BODY));
        project.command(&format!("carve split s{n} --section Light"))
    }));
    for mut child in Vec::from_iter(
        runs.into_iter()
            .map(|mut run| run.stdout(Stdio::null()).spawn().unwrap()),
    ) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(
        project
            .read(".skillrules/guards.toml")
            .matches("\nskill = ")
            .count(),
        8
    );
}

#[test]
fn a_split_through_a_linked_folder_guards_the_real_one() {
    let project = garden();
    project
        .link(".claude/skills/a", "../../a")
        .run("carve split .claude/skills/a --section Soil")
        .exits(0);
    assert!(
        project
            .read(".skillrules/guards.toml")
            .contains("skill = \"a\"")
    );
    project.run("check").exits(0);
    project.run("carve join .claude/skills/a").exits(0);
    assert_eq!(project.read("a/SKILL.md"), skill_with(BODY));
}

#[test]
fn a_skill_whose_file_is_linked_is_not_split_from_either_end() {
    let project = garden();
    project.link(".claude/skills/a/SKILL.md", "../../../a/SKILL.md");
    for folder in [".claude/skills/a", "a"] {
        project
            .run(&format!("carve split {folder} --section Soil"))
            .exits(2)
            .warns(&["is a symlink to a/SKILL.md"]);
    }
    assert_eq!(project.read("a/SKILL.md"), skill_with(BODY));
}

#[test]
fn a_file_with_hard_links_is_not_replaced() {
    let project = garden();
    fs::hard_link(project.path("a/SKILL.md"), project.path("twin")).unwrap();
    let before = contents(&project);
    project
        .run(SPLIT)
        .exits(2)
        .warns(&["a/SKILL.md", "hard links"]);
    assert_eq!(contents(&project), before);
}

#[test]
fn a_replaced_file_keeps_its_owner() {
    let project = garden();
    // Only root can give it away. For anyone else it stays their own.
    let _ = std::os::unix::fs::chown(project.path("a/SKILL.md"), Some(1234), Some(1234));
    let before = project.path("a/SKILL.md").metadata().unwrap();
    project.run(SPLIT).exits(0);
    let after = project.path("a/SKILL.md").metadata().unwrap();
    assert_eq!((after.uid(), after.gid()), (before.uid(), before.gid()));
}

#[test]
fn the_guards_come_back_byte_for_byte() {
    for (name, saved) in [
        ("json", "{\r\n\t\"version\": 1\r\n}\r\n"),
        ("json", "\u{feff}{\n  \"version\":1\n}"),
        ("json", "{}\n"),
        ("toml", "\u{feff}# Ours.\r\nversion = 1"),
    ] {
        let (project, path) = (garden(), format!(".skillrules/guards.{name}"));
        project.write(&path, saved).run(SPLIT).exits(0);
        project.run("carve check").exits(0);
        project.run("carve join a").exits(0);
        assert_eq!(project.read(&path), saved);
    }
    let wide = Vec::from_iter(
        "\u{feff}version = 1\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    garden()
        .write(".skillrules/guards.toml", wide)
        .run(SPLIT)
        .exits(2)
        .warns(&["not UTF-8"]);
}

#[test]
fn either_command_goes_on_from_wherever_a_run_was_killed() {
    let project = garden();
    let whole = contents(&project);
    project.run(SPLIT).exits(0);
    let carved = contents(&project);
    let (manifest, guards, inbound) = (
        "a/sections/manifest.json",
        ".skillrules/guards.toml",
        "a/soils.md",
    );
    let (soil, water) = ("a/sections/soil.md", "a/sections/water.md");
    // Each is the files that are as the split has them, while SKILL.md is whole.
    let states: [&[&str]; 6] = [
        &[manifest, soil, water],
        &[manifest, soil, water, inbound],
        &[manifest, soil, water, inbound, guards],
        &[manifest, water, guards],
        &[manifest, guards],
        &[manifest],
    ];
    for state in states {
        for (command, expected) in [(SPLIT, &carved), ("carve join a", &whole)] {
            let project = garden();
            for file in state {
                project.write(file, &carved[*file]);
            }
            project.write("a/sections/.skillrules-staged-abcdef", "a backup");
            project.run(command).exits(0);
            assert_eq!(&contents(&project), expected, "{command} after {state:?}");
        }
    }
}

#[test]
fn a_section_with_text_or_a_link_of_its_own_is_never_taken_for_a_leftover() {
    for (file, old, new) in [
        ("water", "Often.", "Daily."),
        ("soil", "soils.md", "peat.md"),
    ] {
        let project = garden();
        project.run(SPLIT).exits(0);
        project.write("a/SKILL.md", skill_with(BODY)).edit(
            &format!("a/sections/{file}.md"),
            old,
            new,
        );
        let before = contents(&project);
        project.run(SPLIT).exits(2);
        project.run("carve join a").exits(2);
        assert_eq!(contents(&project), before);
    }
}

#[test]
fn a_killed_scaffold_shows_no_skill_and_is_swept_by_the_next() {
    let (project, line) = (
        Sandbox::new(),
        "new n --action audit --description 'Audits prices. Use when asked.'",
    );
    project.write(
        ".claude/skills/.skillrules-backup/notes.txt",
        "a person's own",
    );
    let limited = format!("ulimit -f 1; \"$0\" {line}");
    let mut shell = std::process::Command::new("sh");
    let killed = shell
        .current_dir(project.path(""))
        .args(["-c", &limited, crate::support::BINARY])
        .output()
        .unwrap();
    assert!(!killed.status.success());
    assert!(
        project.files().iter().all(|file| !file.ends_with(".md")),
        "{:?}",
        project.files()
    );

    project.run(line).exits(0);
    let hidden = Vec::from_iter(
        project
            .files()
            .into_iter()
            .filter(|file| file.contains("/.skillrules-")),
    );
    assert_eq!(hidden, [".claude/skills/.skillrules-backup/notes.txt"]);
}

#[test]
fn a_journal_never_outgrows_its_reader() {
    for limit in ["file_bytes = 4000", "json_lines = 3"] {
        let project = Sandbox::with_rules(&format!("[settings.limits]\n{limit}"));
        project.run("task start 'water the ferns'").exits(0);
        let refused = (0..20)
            .map(|_| project.run("task checkpoint --note more"))
            .find(|run| run.code != 0);
        refused
            .unwrap()
            .exits(2)
            .warns(&["nothing was recorded", limit.split(' ').next().unwrap()]);
        project.run("task status").exits(0);
    }
}
