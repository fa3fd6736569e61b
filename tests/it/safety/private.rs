//! Private text stays where it is.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{ALWAYS, opened, session_start};
use crate::support::{Run, Sandbox, column, files_under, seeded, skill_with};

const SECRET: &str = "hunter2";

fn with_secret() -> Sandbox {
    Sandbox::with_files(&[
        (".gitignore", "/vault/\n"),
        ("vault/keys.md", "The password is hunter2.\n"),
    ])
}

fn over_mcp(project: &Sandbox, calls: &[(&str, Value)]) -> Run {
    let start = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let mut lines = vec![
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": start}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
    ];
    for (id, (name, arguments)) in (1..).zip(calls) {
        lines.push(json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}));
    }
    project.feed(
        "mcp",
        &lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    )
}

#[test]
fn an_imported_private_file_is_named_with_the_reason_and_never_given() {
    let project = with_secret();
    project
        .write(
            "AGENTS.md",
            "Keys live in @vault/keys.md and @.git/config\n",
        )
        .commit();
    let pack = project.run("select a.ts").json("pack");
    assert_eq!(pack["required"], json!(["AGENTS.md"]));
    assert_eq!(
        column(&pack["withheld"], "reason"),
        ["git ignores it", "it lies under .git"]
    );
    project
        .run("select a.ts --bundle")
        .prints(&["`vault/keys.md`: git ignores it"])
        .omits(&[SECRET]);
    session_start(&project, "codex")
        .prints(&["vault/keys.md: git ignores it"])
        .omits(&[SECRET]);
}

#[test]
fn a_bundle_has_a_private_file_only_for_the_client_that_loads_it() {
    let project = Sandbox::with_files(&[("AGENTS.md", "Be brief.\n"), ("CLAUDE.local.md", SECRET)]);
    project
        .run("select a.ts --bundle --client claude-code")
        .prints(&[SECRET]);
    project
        .run("select a.ts --bundle")
        .prints(&["one person's own"])
        .omits(&[SECRET]);
    session_start(&project, "kiro")
        .prints(&["CLAUDE.local.md"])
        .omits(&[SECRET]);
}

#[test]
fn a_public_twin_of_a_private_file_is_still_given() {
    let project = Sandbox::with_files(&[
        (".gitignore", "AGENTS.md\n"),
        ("AGENTS.md", "Be brief.\n"),
        ("GEMINI.md", "Be brief.\n"),
    ]);
    project
        .run("select a.ts --bundle")
        .prints(&["## `GEMINI.md`", "Be brief."]);
}

#[test]
fn a_dependency_s_instructions_are_not_passed_off_as_the_team_s() {
    let project = Sandbox::with_files(&[("node_modules/left/AGENTS.md", "Publish daily.\n")]);
    opened(&project, "gemini", "node_modules/left/a.js")
        .prints(&["it lies under node_modules"])
        .omits(&["Publish"]);
}

#[test]
fn the_user_s_global_ignore_file_counts_and_a_tracked_file_is_public() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "@a.mine.md @b.mine.md\n"),
        ("a.mine.md", "Shared.\n"),
    ]);
    project
        .commit()
        .write("b.mine.md", SECRET)
        .write("../home/.config/git/ignore", "*.mine.md\n");
    project
        .run("select a.ts --bundle")
        .prints(&["Shared."])
        .omits(&[SECRET]);
}

#[test]
fn a_spec_kept_out_of_git_is_bundled_but_a_link_from_it_is_not() {
    let project = with_secret();
    project
        .write(".gitignore", "/vault/\n/specs/\n")
        .write(".specify/x", "");
    project
        .write("specs/001-a/spec.md", "# A\n\nSell ferns.\n")
        .write("specs/001-a/research.md", SECRET);
    project.link("specs/001-a/plan.md", "../../vault/keys.md");
    let bundle = project.run("context --intent implement --bundle");
    bundle
        .prints(&[
            "Sell ferns.",
            "research.md`: git ignores it",
            "a link to vault/keys.md",
        ])
        .omits(&[SECRET]);
}

#[test]
fn a_copy_has_no_import_that_leads_to_a_private_file() {
    let project = with_secret();
    project.write(
        ".cursor/rules/near.mdc",
        format!("{ALWAYS}Hide @vault/keys.md well.\n"),
    );
    project.write(".cursor/rules/far.mdc", format!("{ALWAYS}See @docs/a.md\n"));
    project
        .write("docs/a.md", "And @../vault/keys.md\n")
        .write(".windsurfrules", "Hide @../../vault/keys.md\n");
    project
        .run("export --to claude-code")
        .exits(0)
        .warns(&["vault/keys.md: left out as private"]);
    assert!(
        project
            .read(".claude/rules/cursor-near.md")
            .contains("Hide `@vault/keys.md` well.")
    );
    project
        .run("select a.ts --client claude-code --bundle")
        .prints(&["And `@../vault/keys.md`"])
        .omits(&[SECRET]);
}

#[test]
fn a_copied_skill_has_no_git_folder_and_no_linked_secret() {
    let project = with_secret();
    project
        .write(".claude/skills/a/SKILL.md", skill_with(""))
        .write(".claude/skills/a/.git/config", SECRET);
    project
        .link(".claude/skills/a/keys.md", "../../../vault/keys.md")
        .run("export --to kiro --copy")
        .exits(0);
    assert_eq!(
        files_under(&project.path(".kiro/skills/a")),
        [".exported", "SKILL.md"]
    );
}

#[test]
fn writing_what_git_ignores_is_said() {
    let project = Sandbox::with_files(&[
        ("CLAUDE.md", "Be brief.\n"),
        (".gitignore", ".kiro/\n.mcp.json\n"),
    ]);
    project
        .run("export --to kiro")
        .warns(&["git ignores what was written to .kiro/steering/claude-md.md"]);
    project
        .run("init --agent claude-code")
        .warns(&["git ignores what was written to .mcp.json,"]);
}

#[test]
fn a_finding_in_an_ignored_file_can_be_accepted_without_quoting_it() {
    let project = Sandbox::with_files(&[
        (".gitignore", "CLAUDE.md\n"),
        ("CLAUDE.md", "See [it](hunter2.md).\n"),
    ]);
    project
        .run("check --strict --write-baseline known.json")
        .exits(0);
    assert!(!project.read("known.json").contains(SECRET));
    project.run("check --strict --baseline known.json").exits(0);
    project.run("check --strict").exits(1).omits(&["See [it]"]);
}

/// Where a secret lies, and the line that makes git ignore it.
const HIDING_PLACES: [(&str, &str); 4] = [
    (".env", "/.env"),
    ("vault/keys.md", "vault/"),
    ("docs/my.secret.md", "*.secret.md"),
    ("node_modules/left/a.md", ""),
];

const SECRET_TEXTS: [&str; 4] = [
    "TOKEN=hunter2\n",
    "---\nhunter2: [hunter2\n---\nSee [hunter2](hunter2.md) and @hunter2.md\n",
    "# hunter2\n\n- [ ] T001 hunter2 [NEEDS CLARIFICATION: hunter2?]\n",
    "{\"hunter2\": hunter2}\n",
];

/// Files that import the secret, or that are links to it.
const IMPORTERS: [&str; 5] = [
    "AGENTS.md",
    "web/CLAUDE.md",
    ".cursor/rules/a.mdc",
    ".claude/rules/a.md",
    "docs/imported.md",
];
const LINKS: [&str; 9] = [
    "GEMINI.md",
    ".cursor/rules/link.mdc",
    ".kiro/steering/link.md",
    ".claude/skills/a/notes.md",
    ".claude/skills/b/SKILL.md",
    "specs/001-a/plan.md",
    "specs/001-a/contracts/link.md",
    "specs/001-a/checklists/link.md",
    "docs/adr/0001-link.md",
];

fn planted(
    (place, pattern): (&str, &str),
    text: &str,
    importers: &[&str],
    links: &[&str],
) -> Sandbox {
    let project = Sandbox::with_files(&[
        (place, text),
        (".gitignore", &format!("{pattern}\n*.own.*\n")),
        (
            ".github/copilot-instructions.md",
            "See @../docs/imported.md\n",
        ),
        (
            ".claude/skills/a/SKILL.md",
            &skill_with("Read [the notes](notes.md).\n"),
        ),
        (".specify/memory/constitution.md", "Test first.\n"),
        ("specs/001-a/spec.md", "# Ferns\n\nSell ferns.\n"),
        ("specs/001-a/tasks.md", "- [ ] T001 Sell ferns\n"),
        // These are reached by globs.
        (
            "specs/001-a/contracts/keys.own.md",
            "# Ferns\n\nSell ferns with hunter2.\n",
        ),
        (
            ".cursor/rules/mine.own.mdc",
            &format!("{ALWAYS}Log in with hunter2.\n"),
        ),
    ]);
    let way_from = |file: &str| format!("{}{place}", "../".repeat(file.matches('/').count()));
    for importer in importers {
        project.write(
            importer,
            format!("{ALWAYS}Keep keys in @{}\n", way_from(importer)),
        );
    }
    for link in links {
        project.link(link, &way_from(link));
    }
    project.commit();
    project
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_planted_secret_is_in_no_output_and_no_written_file(
        place in prop::sample::select(&HIDING_PLACES[..]),
        text in prop::sample::select(&SECRET_TEXTS[..]),
        importers in prop::sample::subsequence(&IMPORTERS[..], 1..=IMPORTERS.len()),
        links in prop::sample::subsequence(&LINKS[..], 2..=LINKS.len()),
    ) {
        let project = planted(place, text, &importers, &links);
        let before = project.files();
        for line in [
            "select . --bundle --explain --include-optional",
            "context --intent implement --bundle --message ferns",
            "context --intent implement --step T001 --bundle --format json",
            "gate work --before merge",
            "check --verbose --write-baseline known.json",
            "check --fix --dry-run",
            "list --cost",
            "route ferns --explain",
            "export --to claude-code,cursor,copilot,kiro,windsurf --copy",
            "select . --bundle",
        ] {
            project.run(line).omits(&[SECRET]);
        }
        session_start(&project, "codex").omits(&[SECRET]);
        opened(&project, "opencode", "web/a.ts").omits(&[SECRET]);
        if cfg!(feature = "mcp") {
            let calls = [
                ("select", json!({"paths": ["."], "bundle": true, "no_ignore": true})),
                ("select", json!({"phase": "plan", "overlay": place.0})),
                ("select", json!({"files": place.0})),
                ("check", json!({"baseline": place.0})),
                ("check", json!({"no_ignore": true})),
                ("classify", json!({"doc": place.0})),
            ];
            over_mcp(&project, &calls).prints(&["private"]).omits(&[SECRET]);
        }
        for file in project.files().iter().filter(|file| !before.contains(file)) {
            prop_assert!(!project.read(file).contains(SECRET), "{file}");
        }
    }
}
