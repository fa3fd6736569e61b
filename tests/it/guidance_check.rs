//! `check` on instruction files.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

#[track_caller]
fn findings(files: &[(&str, &str)]) -> Vec<String> {
    Sandbox::with_files(files)
        .run("check --format json")
        .exits(0)
        .findings()
}

#[test]
fn a_rule_whose_globs_all_miss_is_dead_unless_git_ignores_its_files() {
    let rule = ".cursor/rules/a.mdc";
    let project =
        Sandbox::with_files(&[(rule, "---\nglobs: src/*.ts\n---\n"), ("web/src/a.ts", "")]);
    project.run("check").prints(&[
        "glob-matches-nothing",
        "a.mdc:2",
        "did you mean `web/src/*.ts`?",
    ]);
    assert_eq!(
        findings(&[(rule, "---\nglobs: gone/*, a/*\n---\n"), ("a/b", "")]),
        [""; 0]
    );
    assert_eq!(
        findings(&[
            (rule, "---\nglobs: dist/**\n---\n"),
            (".gitignore", "dist/")
        ]),
        [""; 0]
    );
}

#[test]
fn a_collection_of_templates_has_no_dead_globs() {
    let project = Sandbox::new();
    for number in 0..9 {
        project.write(
            &format!(".claude/rules/{number}.md"),
            "---\npaths: a/*.go\n---\n",
        );
    }
    assert_eq!(project.run("check --format json").findings().len(), 9);
    project.write(".claude/rules/9.md", "---\npaths: a/*.go\n---\n");
    assert_eq!(project.run("check --format json").findings().len(), 0);
}

#[test]
fn a_file_that_its_client_passes_over_is_reported() {
    for (path, text, line) in [
        (".cursor/rules/a.md", "A.", 1),
        (".cursor/rules/a.mdc", "No frontmatter.", 1),
        (".claude/rules/a.mdc", "A.", 1),
        (".claude/rules/a.md", "---\nglobs: src/**\n---\n", 2),
        (".claude/rules/a.md", "\n---\npaths: '*'\n---\n", 1),
        (".github/a.instructions.md", "A.", 1),
        (".windsurf/rules/a.md", "---\ntrigger: always\n---\n", 2),
        ("claude.md", "A.", 1),
    ] {
        assert_eq!(
            findings(&[(path, text)]),
            [format!("instructions-ignored {path}:{line}")]
        );
    }
    assert_eq!(
        findings(&[
            (".cursor/rules/a.md", "A."),
            ("AGENTS.md", "Read .cursor/rules/a.md")
        ]),
        [""; 0]
    );
}

#[test]
fn an_import_that_leads_nowhere_is_told_from_a_mention() {
    let text = "Ask @alice about @types/node and @~/mine.md.\n@private.md\n@docs/gone.md\n";
    assert_eq!(
        findings(&[("CLAUDE.md", text), (".gitignore", "private.md")]),
        ["import-missing CLAUDE.md:3"]
    );
}

#[test]
fn with_no_history_only_a_broken_link_is_a_missing_path() {
    let missing = |text: &str| {
        findings(&[
            ("AGENTS.md", text),
            ("src/a.ts", ""),
            ("web/src/b.ts", ""),
            (".gitignore", "*.gen.ts"),
        ])
    };
    for quiet in [
        "`src/a.ts:3`",
        "`src/b.ts`",
        "`dist/x.js`",
        "`src/x.gen.ts`",
        "See `src/x.ts`.",
        "`src/<id>.ts`",
    ] {
        assert_eq!(missing(quiet), [""; 0], "{quiet}");
    }
    assert_eq!(
        missing("See [it](docs/x.md)."),
        ["reference-missing AGENTS.md:1"]
    );
}

#[test]
fn a_file_is_too_large_where_its_client_stops_reading() {
    let lines = |count: usize| "123456789\n".repeat(count);
    assert_eq!(findings(&[("AGENTS.md", &lines(3276))]), [""; 0]);
    assert_eq!(
        findings(&[("AGENTS.md", &lines(3277))]),
        ["instructions-too-large AGENTS.md:3277"]
    );
    let nested = findings(&[
        ("AGENTS.md", &lines(3000)),
        ("a/AGENTS.md", &lines(300)),
        ("b/AGENTS.md", &lines(200)),
    ]);
    assert_eq!(nested, ["instructions-too-large a/AGENTS.md:277"]);
}
