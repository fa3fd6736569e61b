//! `export`.

use std::collections::BTreeSet;
use std::fs;

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use skillrules::{Project, select};

use crate::data::json;
use crate::data_guidance::{entries, laid_out};
use crate::support::{Sandbox, column, seeded};

const TARGETS: [&str; 5] = ["claude-code", "cursor", "copilot", "kiro", "windsurf"];
const ORIGIN: &str = ".cursor/rules/api.mdc";
const COPY: &str = ".claude/rules/cursor-api.md";

fn cursor_rule(globs: &str) -> Sandbox {
    Sandbox::with_files(&[(
        ORIGIN,
        &format!("---\nglobs: {globs}\n---\nSee [the guide](../../docs/guide.md#top).\n"),
    )])
}

/// A copy's lines, without its marker.
fn unmarked(project: &Sandbox, path: &str) -> String {
    let text = project.read(path);
    String::from_iter(
        text.split_inclusive('\n')
            .filter(|line| !line.starts_with("# Copied by")),
    )
}

/// The bodies that apply to `path`, without the targets of their links and imports.
fn bodies(project: &Sandbox, path: &str, client: Option<&str>) -> BTreeSet<String> {
    let mut request = select::Request::for_paths([path]);
    (request.client, request.bundle) = (client.map(str::to_owned), true);
    let pack = serde_json::to_value(
        select::run(&Project::open(project.path("")).unwrap(), &request).unwrap(),
    )
    .unwrap();
    let targets =
        regex::Regex::new(r"\]\([^)\n]*\)|@\S*\.[a-z]+|file:[^\]]*|(?:src|href)=\S*").unwrap();
    // A file that is only an import says nothing itself, and has no copy.
    let all = column(&pack["bundle"]["files"], "body")
        .into_iter()
        .map(|body| targets.replace_all(body.trim(), "").into_owned());
    all.filter(|body| !body.is_empty()).collect()
}

#[test]
fn each_target_gets_its_safest_spelling_and_links_that_still_lead_there() {
    let project = Sandbox::with_files(&[(
        "web/.cursor/rules/ui.mdc",
        "---\nglobs: *.{ts,tsx}\n---\nSee [it](../../a.md).\n",
    )]);
    project
        .run("export --to kiro,windsurf,copilot")
        .exits(0)
        .warns(&["copilot matches a glob from any folder"]);
    project.run("export --to claude-code").exits(0);
    for (path, head) in [
        (
            ".claude/rules/cursor-web-ui.md",
            "paths:\n  - \"web/*.ts\"\n  - \"web/*.tsx\"",
        ),
        (
            ".github/instructions/cursor-web-ui.instructions.md",
            "applyTo: \"web/*.ts,web/*.tsx\"",
        ),
        (
            ".kiro/steering/cursor-web-ui.md",
            "inclusion: fileMatch\nfileMatchPattern: [\"web/*.ts\", \"web/*.tsx\"]",
        ),
        (
            ".windsurf/rules/cursor-web-ui.md",
            "trigger: glob\nglobs: web/*.ts,web/*.tsx",
        ),
    ] {
        assert_eq!(
            unmarked(&project, path),
            format!("---\n{head}\n---\n\nSee [it](../../web/a.md).\n")
        );
    }
    let rooted = cursor_rule("*.ts,docs/**");
    rooted.run("export --to claude-code").exits(0);
    assert!(
        rooted
            .read(COPY)
            .contains("  - \"/*.ts\"\n  - \"docs/**/*\"\n")
    );
}

#[test]
fn check_finds_a_copy_that_is_missing_stale_edited_or_left_over() {
    let project = cursor_rule("src/*.ts");
    let state = || {
        column(
            &project
                .run("export --to claude-code --check --format json")
                .json("export")["changes"],
            "state",
        )
        .join(",")
    };
    project
        .run("export --to claude-code --dry-run")
        .exits(0)
        .prints(&["missing"]);
    project.run("export --to claude-code --check").exits(1);
    assert_eq!((state().as_str(), project.files().len()), ("missing", 1));
    project.run("export --to claude-code").exits(0);
    project.write(COPY, project.read(COPY).replace('\n', "\r\n"));
    project
        .run("export --to claude-code --check")
        .exits(0)
        .prints(&["Nothing to do"]);
    project.edit(ORIGIN, "See", "Read");
    assert_eq!(state(), "stale");
    project.remove(ORIGIN);
    assert_eq!(state(), "left-over");
    project.run("export --to claude-code").exits(0);
    assert_eq!(project.files(), [""; 0]);
}

#[test]
fn what_a_person_wrote_or_edited_is_never_lost() {
    let project = cursor_rule("src/*.ts");
    project.write(
        ".kiro/steering/cursor-api.md",
        "---\ninclusion: manual\n---\nMine.\n",
    );
    project.run("export --to claude-code,kiro").exits(0);
    assert!(
        project
            .read(".kiro/steering/cursor-api.md")
            .ends_with("Mine.\n")
    );
    project
        .edit(COPY, "See", "Always see")
        .write("GEMINI.md", "New.\n");
    let before = project.files();
    project
        .run("export --to claude-code,kiro")
        .exits(1)
        .prints(&["edited", "Move each edit to its origin"]);
    assert!(project.files() == before && project.read(COPY).contains("Always"));
    project.run("export --to claude-code,kiro --force").exits(0);
    assert!(!project.read(COPY).contains("Always"));
}

#[test]
fn a_run_that_cannot_write_one_copy_writes_none() {
    let project = cursor_rule("src/*.ts");
    project.write(".kiro", "a file");
    project.run("export --to claude-code,kiro").exits(2);
    assert_eq!(project.files(), [ORIGIN, ".kiro"]);
}

#[test]
fn a_private_file_is_never_copied_and_a_copy_is_never_a_source() {
    let project = Sandbox::with_files(&[
        ("CLAUDE.md", "Ours. @secret.md @docs/style.md\n"),
        ("CLAUDE.local.md", "Mine.\n"),
        (".claude/rules/mine.md", "Mine too.\n"),
        ("secret.md", "Hidden.\n"),
        ("docs/style.md", "Tabs.\n"),
        (".gitignore", "secret.md\nmine.md\n"),
    ]);
    project.git("init --quiet");
    let before = project.run("select a.ts").stdout;
    let outcome = project
        .run("export --to cursor,windsurf --format json")
        .json("export");
    assert_eq!(
        column(&outcome["changes"], "path"),
        [
            ".cursor/rules/claude-md.mdc",
            ".windsurf/rules/claude-md.md",
            ".windsurf/rules/import-docs-style.md"
        ]
    );
    assert!(
        project
            .read(".cursor/rules/claude-md.mdc")
            .contains("@../../docs/style.md")
    );
    assert_eq!(project.run("select a.ts").stdout, before);
}

#[test]
fn a_client_that_reads_anothers_folder_gets_a_rule_once_or_a_warning() {
    let project = cursor_rule("src/*.ts");
    project.write(
        ".github/instructions/go.instructions.md",
        "---\napplyTo: \"**/*.go\"\n---\nGo.\n",
    );
    let run = project
        .run("export --to copilot,claude-code --format json")
        .warns(&["go.instructions.md", "copilot also reads the copies"]);
    assert_eq!(
        column(&run.json("export")["changes"], "path"),
        [".claude/rules/copilot-go.md", COPY]
    );
    project.run("export --to copilot --check").exits(0);
}

#[test]
fn what_a_target_cannot_express_is_named() {
    let project = cursor_rule("src/**,!src/gen/**");
    project.write(
        ".cursor/rules/ask.mdc",
        "---\ndescription: For releases\n---\nTag it.\n",
    );
    project.run("export --to claude-code,kiro").warns(&[
        "kiro has no safe way to leave paths out",
        "claude-code has no rules of the mode `description`",
    ]);
    assert!(
        project
            .read(".kiro/steering/cursor-ask.md")
            .contains("inclusion: auto\nname: cursor-ask\ndescription: \"For releases\"")
    );
}

#[test]
fn a_catalog_with_paths_is_exported_with_what_it_brings() {
    let catalog = "---\nartifact: catalog\nload_phase: [plan]\nmandatory: required\npaths: ['*.sql']\nsub_patterns: [keys]\n---\nSQL.\n";
    let project = Sandbox::with_files(&[
        ("src/patterns/db/sql/catalog.md", catalog),
        (
            "src/patterns/db/sql/keys/pattern.md",
            "---\nname: keys\n---\nKeys.\n",
        ),
    ]);
    project.run("export --to cursor").exits(0);
    assert_eq!(
        bodies(&project, "a/b.sql", Some("cursor")),
        BTreeSet::from(["Keys.".to_owned(), "SQL.".to_owned()])
    );
}

#[test]
fn a_team_adds_a_target_with_a_row_and_a_template() {
    let project = cursor_rule("src/*.ts");
    project.write(".skillrules/templates/cline.j2", "---\n# {{ marker }}\npaths: {{ globs | json }}\n---\n").rules(
        "[settings.export]\nto = ['cline']\n\
         targets.cline = { source = 'cline', file = '.clinerules/{name}.md', template = 'cline.j2', modes = ['path'] }",
    );
    project.run("export").exits(0);
    assert_eq!(
        bodies(&project, "src/a.ts", Some("cline")),
        bodies(&project, "src/a.ts", None)
    );
}

#[test]
fn skills_are_shared_by_links_or_by_copies() {
    let project = Sandbox::with_files(&[(
        ".agents/skills/a/SKILL.md",
        "---\nname: a\ndescription: Sorts plants.\n---\n",
    )]);
    project.write(".agents/skills/a/logo.png", [0xff, 0, 0xfe]);
    project
        .run("export --to claude-code,cursor --skills")
        .exits(0)
        .prints(&["1 changed"]);
    assert_eq!(
        fs::read_link(project.path(".claude/skills/a"))
            .unwrap()
            .to_str(),
        Some("./../../.agents/skills/a")
    );
    project.run("export --to kiro --skills --copy").exits(0);
    assert_eq!(
        fs::read(project.path(".kiro/skills/a/logo.png")).unwrap(),
        [0xff, 0, 0xfe]
    );
    project
        .run("export --to claude-code,kiro --skills --check")
        .exits(0);
    project
        .edit(".agents/skills/a/SKILL.md", "plants", "seeds")
        .run("export --to kiro --skills")
        .exits(0)
        .prints(&["updated"]);
    project
        .edit(".kiro/skills/a/SKILL.md", "seeds", "bulbs")
        .run("export --to kiro --skills")
        .exits(1);
    project
        .remove(".agents")
        .run("export --to claude-code,kiro --skills --force")
        .exits(0);
    assert_eq!(project.files(), [""; 0]);
}

#[test]
#[ignore = "needs SKILLRULES_DATA"]
fn each_path_of_three_real_projects_has_the_same_bodies_in_each_target() {
    for name in ["gpt-rag-orchestrator", "trigger-dev", "platformplatform"] {
        let case = json(&format!("guidance/{name}.json"));
        let project = laid_out(&case);
        let before = Vec::from_iter(
            entries(&case["truth"]["applies"])
                .map(|(path, _)| (path, bodies(&project, path, None))),
        );
        let line = format!("export --to {}", TARGETS.join(","));
        project.run(&line).exits(0);
        project.run(&format!("{line} --check")).exits(0);
        for (path, expected) in before {
            for client in TARGETS {
                let found = bodies(&project, path, Some(client));
                let differing = Vec::from_iter(
                    found
                        .symmetric_difference(&expected)
                        .map(|body| (found.contains(body), body.lines().next())),
                );
                assert_eq!(differing, [], "{name}: {path} in {client}");
            }
        }
    }
}

/// Whether the client that `kind` of file is for matches `path`, by outside libraries.
fn judge(kind: &str, glob: &str, path: &str) -> bool {
    let plain = |glob: &str| {
        globset::GlobBuilder::new(glob)
            .literal_separator(true)
            .build()
            .unwrap()
            .compile_matcher()
            .is_match(path)
    };
    match kind {
        "cursor" => plain(glob),
        "copilot" => plain(glob) || plain(&format!("**/{glob}")),
        _ => {
            let mut builder = ignore::gitignore::GitignoreBuilder::new("");
            builder
                .add_line(None, glob.strip_suffix("/**").unwrap_or(glob))
                .unwrap();
            builder
                .build()
                .unwrap()
                .matched_path_or_any_parents(path, false)
                .is_ignore()
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_copy_applies_where_its_origin_does_or_says_that_it_does_not(
        kind in "cursor|copilot|claude",
        base in "(web/)?",
        glob in r"((src|docs|\*|\*\*)/){0,2}(\*\.ts|a\.ts|[ab]\.(ts|md)|\*|src/\*\*)",
        target in prop::sample::select(&TARGETS[..]),
        paths in prop::collection::vec(r"(web/)?((src|docs|lib)/){0,3}[ab]\.(ts|md)", 12),
    ) {
        let (file, head) = match kind.as_str() {
            "cursor" => (".cursor/rules/r.mdc", format!("globs: {glob}")),
            "copilot" => (".github/instructions/r.instructions.md", format!("applyTo: \"{glob}\"")),
            _ => (".claude/rules/r.md", format!("paths: [\"{glob}\"]")),
        };
        let project = Sandbox::with_files(&[(&format!("{base}{file}"), &format!("---\n{head}\n---\nRule.\n"))]);
        let is_warned = project.run(&format!("export --to {target}")).exits(0).stderr.contains("so it");
        for path in &paths {
            let is_meant = path.strip_prefix(&base).is_some_and(|rest| judge(&kind, &glob, rest));
            let applies = !bodies(&project, path, Some(target)).is_empty();
            prop_assert!(applies == is_meant || (applies && is_warned), "{path}");
        }
    }
}

#[test]
fn a_copy_outlives_an_origin_that_is_only_unreadable() {
    let project = Sandbox::with_files(&[(
        ".cursor/rules/a.mdc",
        "---\nalwaysApply: true\n---\nBe kind.\n",
    )]);
    project.run("export --to kiro").exits(0);
    project.rules("[settings.limits]\nfile_bytes = 1000").edit(
        ".cursor/rules/a.mdc",
        "kind",
        &"kind ".repeat(300),
    );
    project.run("export --to kiro").warns(&["skipped"]);
    assert!(
        project
            .read(".kiro/steering/cursor-a.md")
            .contains("Be kind.")
    );
}

#[test]
fn rules_that_link_to_different_sites_are_both_copied() {
    let project = Sandbox::new();
    for site in ["a", "b"] {
        project.write(
            &format!(".cursor/rules/{site}.mdc"),
            format!("---\nalwaysApply: true\n---\nFollow [this](https://{site}.example/).\n"),
        );
    }
    project
        .run("export --to kiro")
        .prints(&["cursor-a.md", "cursor-b.md"]);
}

#[test]
fn a_broken_link_is_not_replaced_and_nothing_is_copied_in_from_outside() {
    let skill = crate::support::skill_with("Text.\n");
    let project = Sandbox::with_files(&[
        (".agents/skills/a/SKILL.md", &skill),
        ("../elsewhere/b/SKILL.md", &skill),
    ]);
    project
        .link(".claude/skills/a", "../../../unmounted")
        .link(".agents/skills/b", "../../../elsewhere/b");
    project.run("export --to claude-code --copy").exits(0);
    assert!(
        project.path(".claude/skills/a").is_symlink() && !project.path(".claude/skills/b").exists()
    );
}

#[test]
fn a_link_in_cursors_own_syntax_becomes_a_relative_one() {
    let project = Sandbox::with_files(&[
        (
            "web/.cursor/rules/a.mdc",
            "---\nalwaysApply: true\n---\n[a](mdc:src/a.ts#top) [b](mdc:b.txt) [c](mdc:gone.md)\n",
        ),
        ("web/src/a.ts", ""),
        ("web/.cursor/rules/b.txt", ""),
    ]);
    project.run("export --to kiro").exits(0);
    let links =
        "[a](../../web/src/a.ts#top) [b](../../web/.cursor/rules/b.txt) [c](../../web/gone.md)\n";
    assert!(
        project
            .read(".kiro/steering/cursor-web-a.md")
            .ends_with(links)
    );
}

#[test]
fn a_copy_for_only_the_paths_that_the_target_lacks_says_so() {
    let project = Sandbox::with_files(&[
        (
            ".cursor/rules/a.mdc",
            "---\nglobs: a/*.ts,b/*.ts\n---\nSame.\n",
        ),
        (
            ".windsurf/rules/a.md",
            "---\ntrigger: glob\nglobs: a/*.ts\n---\nSame.\n",
        ),
    ]);
    project
        .run("export --to windsurf")
        .prints(&["for the paths that its own copy of this text misses"]);
    assert!(
        project
            .read(".windsurf/rules/cursor-a.md")
            .contains("globs: b/*.ts\n")
    );
}
