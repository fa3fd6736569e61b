//! Each limit at its edge and far past it, in a process that has 1 GiB of address space.

use std::fs::File;
use std::process::{Command, Stdio};

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use serde_json::json;

use crate::support::{BINARY, Run, Sandbox, seeded};

const SKILL: &str = ".claude/skills/bad/SKILL.md";
const CATALOG: &str = "src/patterns/shared/bad/catalog.md";
const SELECT: &str = "select --phase review --detect";
const ROUTE: &str = "route 'add a column to the orders table'";
const MIB: usize = 1 << 20;

/// Every command that reads skills or catalogs names the bad ones, and still serves the rest.
#[track_caller]
fn others_are_served(project: &Sandbox, cause: &str) {
    project
        .capped("check")
        .exits(1)
        .prints(&[SKILL, CATALOG, cause]);
    project.capped("list").exits(0).prints(&["change-schema"]);
    project
        .capped(ROUTE)
        .exits(0)
        .prints(&["change-schema"])
        .warns(&[SKILL, cause]);
    project
        .capped(SELECT)
        .exits(0)
        .prints(&["spring/catalog.md"])
        .warns(&[CATALOG, cause]);
}

fn with_frontmatter(yaml: &str) -> Sandbox {
    let project = Sandbox::example();
    let fields =
        "name: bad\ndescription: B.\nartifact: catalog\nmandatory: required\nload_phase: review";
    for path in [SKILL, CATALOG] {
        project.write(path, format!("---\n{fields}\n{yaml}\n---\n"));
    }
    project
}

#[test]
fn frontmatter_is_read_up_to_each_limit_and_refused_past_it() {
    let nested = |levels: usize| format!("a: {}{}", "[".repeat(levels), "]".repeat(levels));
    let repeated = |item: &str, times| format!("a: &a {item}\nb: [{}]", "*a,".repeat(times));
    let thousand = format!("[{}]", "1,".repeat(999));
    for (setting, below, above) in [
        (
            "frontmatter_bytes",
            format!("a: {}", "x".repeat(262_000)),
            format!("a: {}", "x".repeat(5 * MIB)),
        ),
        ("depth", nested(63), nested(100_000)),
        (
            "frontmatter_nodes",
            repeated(&thousand, 98),
            repeated(&thousand, 50_000),
        ),
        (
            "frontmatter_expanded_bytes",
            repeated(&"x".repeat(100_000), 40),
            repeated(&"x".repeat(100_000), 20_000),
        ),
    ] {
        with_frontmatter(&below)
            .capped(SELECT)
            .exits(0)
            .prints(&[CATALOG]);
        others_are_served(
            &with_frontmatter(&above),
            &format!("settings.limits.{setting}"),
        );
    }
}

#[test]
fn a_file_is_read_at_its_limit_and_refused_one_byte_past_it() {
    let project = with_frontmatter("");
    let resize = |bytes: usize| {
        for path in [SKILL, CATALOG] {
            File::options()
                .write(true)
                .open(project.path(path))
                .unwrap()
                .set_len(bytes as u64)
                .unwrap();
        }
    };
    resize(16 * MIB);
    project.capped(SELECT).exits(0).prints(&[CATALOG]);
    for bytes in [16 * MIB + 1, 4096 * MIB] {
        resize(bytes);
        others_are_served(&project, "settings.limits.file_bytes");
    }
    resize(16 * MIB + 1);
    project.rules("[settings.limits]\nfile_bytes = 20_000_000");
    project.capped(SELECT).exits(0).prints(&[CATALOG]);
}

#[test]
fn fifos_and_link_loops_are_named_and_never_waited_for() {
    others_are_served(
        Sandbox::example().fifo(SKILL).fifo(CATALOG),
        "not a regular file",
    );
    others_are_served(
        Sandbox::example()
            .link(SKILL, "SKILL.md")
            .link(CATALOG, "catalog.md"),
        "cannot be read",
    );
    let project = Sandbox::example();
    project.fifo("f");
    for line in [
        "route --batch f",
        "context --card f",
        "classify --doc f",
        "classify --answers f",
        "gate review --pack f --score 1",
        "carve reads release-service --transcript f",
        "carve check --guards f",
        "check --baseline f",
        "--rules f list",
        "--template f list",
    ] {
        project.capped(line).exits(2).warns(&["not a regular file"]);
    }
}

#[test]
fn a_small_file_that_would_be_huge_once_parsed_is_refused() {
    let project = Sandbox::example();
    project.write(
        SKILL,
        format!(
            "---\nname: bad\ndescription: B.\n---\n{}",
            "[".repeat(15 * MIB)
        ),
    );
    project
        .capped("check")
        .prints(&["body-unchecked", "settings.limits.marks"]);
    project
        .capped("carve split .claude/skills/bad")
        .exits(2)
        .warns(&["settings.limits.marks"]);
    project.write("f", format!("a = [{}]", "1,".repeat(7 * MIB)));
    project
        .capped("--rules f list")
        .exits(2)
        .warns(&["settings.limits.marks"]);
    project.write("f", format!("[{}1]", "1,".repeat(7 * MIB)));
    project
        .capped("context --card f")
        .exits(2)
        .warns(&["settings.limits.json_nodes"]);
    project.write("f", "{}\n".repeat(MIB));
    project
        .capped("route --batch f")
        .exits(2)
        .warns(&["settings.limits.json_lines"]);
}

#[test]
fn an_expression_is_compiled_up_to_its_limit() {
    let with = |text: String| {
        Sandbox::with_rules(&format!("[collect.capability]\nx.if = \"{text}\""))
            .capped("rules test")
    };
    with(format!(
        "{:1024}",
        format!("{}false", "false or ".repeat(110))
    ))
    .exits(0);
    with(format!("{}true", "true or ".repeat(30_000)))
        .exits(2)
        .warns(&["settings.limits.expression_bytes"]);
}

#[test]
fn no_template_exhausts_memory_or_the_stack() {
    let grown = |times, step: &str, end: &str| {
        format!(
            "{{% set n = namespace(s='x') %}}{{% for _ in range({times}) %}}{{% set n.s = {step} %}}{{% endfor %}}{end}"
        )
    };
    let render = |template: &str| {
        Sandbox::new()
            .write("t", template)
            .capped("--template t gate phase --mode lite")
    };
    assert_eq!(render(&"x".repeat(65_536)).exits(0).stdout.len(), 65_536);
    assert_eq!(
        render(&format!("{{{{ {}1 }}}}", "1+".repeat(8_000)))
            .exits(0)
            .stdout,
        "8001"
    );
    assert_eq!(
        render(&grown(99_999, "[n.s]", "done")).exits(0).stdout,
        "done"
    );
    for (setting, template) in [
        ("template_bytes", "x".repeat(65_537)),
        ("fuel", grown(64, "n.s ~ n.s", "")),
        (
            "fuel",
            "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"
                .to_owned(),
        ),
        ("output_bytes", grown(60, "[n.s, n.s]", "{{ n.s }}")),
        ("output_bytes", grown(60, "[n.s, n.s]", "{{ n.s | json }}")),
    ] {
        render(&template)
            .exits(2)
            .warns(&[&format!("settings.limits.{setting}")]);
    }
}

#[test]
fn a_schema_that_doubles_is_refused() {
    let with = |levels: usize| {
        let level = |n: usize| {
            (
                n.to_string(),
                json!({"anyOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); 2]}),
            )
        };
        let parts: serde_json::Map<_, _> = (0..levels)
            .map(level)
            .chain([(levels.to_string(), json!({}))])
            .collect();
        let schema = json!({"$defs": parts, "$ref": "#/$defs/0"}).to_string();
        Sandbox::example()
            .write(".skillrules/schemas/skill.schema.json", schema)
            .capped("check")
    };
    with(8).exits(0);
    with(30).exits(2).warns(&["settings.limits.schema_nodes"]);
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is_one() {
    let project = Sandbox::example();
    for line in [
        SELECT,
        ROUTE,
        "check",
        "rules show",
        "completions bash",
        "context --intent help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let closed = project
            .command(line)
            .stdout(writer)
            .stderr(Stdio::null())
            .status()
            .unwrap();
        assert_eq!(closed.code(), Some(0), "{line}");
        project
            .capped(&format!("{line} >/dev/full"))
            .exits(2)
            .warns(&["cannot write standard output"]);
    }
}

#[test]
fn a_write_that_runs_out_of_room_leaves_nothing_behind() {
    let project = Sandbox::example();
    let before = project.files();
    for line in [
        "new demo --action audit --description Demo.",
        "init --agent claude-code",
        "carve join .claude/skills/release-service",
    ] {
        let mut command = Command::new("sh");
        command.current_dir(project.path("")).args([
            "-c",
            &format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {line}"),
            BINARY,
        ]);
        Run::of(&mut command, "").exits(2).warns(&["cannot write"]);
        assert_eq!(project.files(), before);
    }
}

/// Each file that people or programs write, with a command that reads it.
const READERS: [(&str, &str); 9] = [
    (".claude/skills/plan-feature/SKILL.md", "check --fix"),
    (
        ".claude/skills/release-service/SKILL.md",
        "carve join .claude/skills/release-service",
    ),
    (".claude/skills/write-endpoint/SKILL.md", ROUTE),
    (
        "src/patterns/backend/api/catalog.md",
        "select --phase review --detect --interview --bundle",
    ),
    (".skillrules/rules.toml", "rules check"),
    (".skillrules/guards.toml", "carve check"),
    (
        ".skillrules/tasks/default.jsonl",
        "task checkpoint --note n",
    ),
    (
        ".architext/global/roadmap.json",
        "context --intent code --task FEAT-02 --bundle",
    ),
    ("card.json", "context --card card.json"),
];

const SPLINTERS: [&str; 20] = [
    "", "\n", "\r", "---\n", "é", "\u{feff}", "\0", "\"", "'", ": ", " #", "[", "{", "}", "*a ",
    "```", "\t", "-1e999", "null", "\\",
];

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_mangled_file_never_panics(
        (path, line) in prop::sample::select(&READERS[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, prop::sample::select(&SPLINTERS[..])), 1..6),
    ) {
        let project = Sandbox::example();
        project
            .write("card.json", r#"{"intent_type": "change", "subprotocol": "fix", "target": {"task_id": "FEAT-02"}, "confidence": 0.9}"#)
            .write(".skillrules/tasks/default.jsonl", include_str!("../formats/1/journal.jsonl"));
        let mut bytes = project.read(path).into_bytes();
        for (at, length, splinter) in edits {
            let start = at.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), splinter.bytes());
        }
        let run = project.write(path, bytes).run(line);
        prop_assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    }
}

#[test]
fn globs_are_expanded_up_to_their_limit_and_the_other_rules_still_served() {
    let project = Sandbox::with_files(&[("AGENTS.md", "Be kind.\n")]);
    let select = "select 999 --format text";
    let digits = "{0,1,2,3,4,5,6,7,8,9}";
    project.write(
        ".cursor/rules/r.mdc",
        format!("---\nglobs: {}\n---\nText.\n", digits.repeat(3)),
    );
    project.capped(select).exits(0).prints(&["r.mdc"]);
    for globs in [digits.repeat(40), "{".repeat(100_000), "a,".repeat(100_000)] {
        project.write(
            ".cursor/rules/r.mdc",
            format!("---\nglobs: {globs}\n---\nText.\n"),
        );
        project
            .capped(select)
            .exits(0)
            .prints(&["AGENTS.md"])
            .warns(&["r.mdc:2"]);
        project
            .capped("export --to kiro --dry-run")
            .exits(0)
            .warns(&["r.mdc:2"]);
    }
}

#[test]
fn imports_stop_at_their_limit_however_they_branch() {
    let project = Sandbox::with_files(&[(
        "CLAUDE.md",
        &String::from_iter((0..600).map(|n| format!("@a{n}.md\n"))),
    )]);
    for n in 0..600 {
        project
            .write(&format!("a{n}.md"), format!("A{n} @b{n}.md @CLAUDE.md\n"))
            .write(&format!("b{n}.md"), format!("B{n}\n"));
    }
    let run = project
        .capped("select x")
        .exits(0)
        .warns(&["settings.limits.imports"]);
    assert_eq!(
        run.json("pack")["required"].as_array().unwrap().len(),
        1 + 1000
    );
}

#[test]
fn a_request_takes_paths_up_to_its_limit() {
    let project = Sandbox::with_files(&[("AGENTS.md", "Be kind.\n")]);
    let paths = String::from_iter((0..200_000).map(|n| format!("f{n}\n")));
    project
        .write("paths", &paths)
        .capped("select --files paths")
        .exits(0)
        .prints(&["AGENTS.md"]);
    project
        .write("paths", paths + "one-more\n")
        .capped("select --files paths")
        .exits(2)
        .warns(&["settings.limits.request_paths"]);
}

#[test]
fn extends_reaches_a_hundred_folders_and_no_more() {
    for (folders, code) in [(99, 0), (150, 2)] {
        let project = Sandbox::new();
        project
            .rules("extends = ['p1']")
            .write(&format!("p{folders}/rules.toml"), "version = 3");
        for n in 1..folders {
            project.write(
                &format!("p{n}/rules.toml"),
                format!("version = 3\nextends = ['../p{}']", n + 1),
            );
        }
        let run = project
            .capped("rules eval size_tier --fact lines=1")
            .exits(code);
        assert_eq!(run.stderr.contains("100"), code == 2, "{}", run.stderr);
    }
}

#[test]
fn a_huge_task_list_or_manifest_is_answered_or_refused_within_the_memory() {
    let project = Sandbox::example();
    let tasks = "specs/001-gift-wrap/tasks.md";
    project.write(
        tasks,
        String::from_iter((1..=20_000).map(|n| format!("- [ ] T{n} [US1] Wrap\n"))),
    );
    project
        .capped("gate work --task 1 --before merge")
        .exits(1)
        .prints(&["20000 of 20000"]);
    project.write(tasks, "- [x] T1\n".repeat(1_000_000));
    project
        .capped("gate work --task 1 --before merge")
        .exits(1)
        .prints(&["limit"]);
    project.write("web/package.json", format!("[{}0]", "0,".repeat(4_000_000)));
    project
        .capped(SELECT)
        .exits(0)
        .prints(&["spring/catalog.md"])
        .warns(&["web/package.json", "json_nodes"]);
}
