//! `select` on instruction files.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Sandbox, column, texts};

impl Sandbox {
    #[track_caller]
    pub fn required(&self, arguments: &str) -> Vec<String> {
        let pack = self
            .run(&format!("select {arguments}"))
            .exits(0)
            .json("pack");
        texts(&pack["required"])
            .into_iter()
            .map(str::to_owned)
            .collect()
    }
}

/// Whether a rule at `file` with this `header` is required for `arguments`.
#[track_caller]
fn applies(file: &str, header: &str, arguments: &str) -> bool {
    Sandbox::with_files(&[(file, &format!("---\n{header}\n---\nBody.\n"))]).required(arguments)
        == [file]
}

const CLAUDE: &str = ".claude/rules/a.md";
const COPILOT: &str = ".github/instructions/a.instructions.md";
const CURSOR: &str = ".cursor/rules/a.mdc";
const KIRO: &str = ".kiro/steering/a.md";
const WINDSURF: &str = ".windsurf/rules/a.md";
const CLINE: &str = ".clinerules/a.md";

#[test]
fn always_on_files_come_first_and_outermost_first() {
    let project = Sandbox::with_files(&[
        ("web/AGENTS.md", "Web."),
        ("api/AGENTS.md", "API."),
        (CURSOR, "---\nglobs: *.md, **/*.{ts,tsx}\n---\nTypes."),
        ("AGENTS.md", "Top."),
    ]);
    let pack = project.run("select web/src/new.ts").exits(0).json("pack");
    assert_eq!(
        texts(&pack["required"]),
        ["AGENTS.md", "web/AGENTS.md", CURSOR]
    );
    assert_eq!(
        column(&pack["guidance"], "mode"),
        ["always", "always", "path"]
    );
    assert_eq!(pack["guidance"][2]["matched"], json!(["web/src/new.ts"]));
    assert_eq!(
        (&pack["phase"], &pack["tokens"]),
        (&json!(null), &json!({"selected": 4, "all": 4}))
    );
}

#[test]
fn the_same_glob_means_what_each_client_makes_of_it() {
    for (file, header, path, expected) in [
        (COPILOT, "applyTo: '*.TS'", "a/b.ts", true),
        (COPILOT, "applyTo: 'src/**'", "a/src/b", true),
        (CURSOR, "globs: *.ts", "a/b.ts", false),
        (CURSOR, "globs: src/**", "a/src/b", false),
        (CLAUDE, "paths: docs/**", "a/docs/b", true),
        (CLAUDE, "paths: apps/web/**", "a/apps/web/b", false),
        (
            CLAUDE,
            "paths: ['src/**/*.ts', '!src/gen.ts']",
            "src/gen.ts",
            false,
        ),
        (CLINE, "paths: ['*.ts']", "a/b.ts", false),
        (CLINE, "paths: []", "a", false),
        (
            KIRO,
            "inclusion: fileMatch\nfileMatchPattern: 'a/*'",
            "a/b",
            true,
        ),
        (KIRO, "inclusion: manual", "a/b", false),
        (
            WINDSURF,
            "trigger: glob\nglobs: **/*.cs,**/*.ts",
            "a/b.ts",
            true,
        ),
        (WINDSURF, "description: no trigger", "a/b.ts", false),
    ] {
        assert_eq!(applies(file, header, path), expected, "{file} {header}");
    }
}

#[test]
fn select_follows_the_author_and_with_a_client_that_client() {
    for (client, file, header, path, as_meant) in [
        ("vscode", COPILOT, "applyTo: ['src/**']", "src/a", true),
        ("cursor", CURSOR, "globs: [\"src/**\"]", "src/a", true),
        ("cursor", CURSOR, "alwaysApply: \"true\"", "a", true),
        ("claude-code", CLAUDE, "paths: ./src/**", "src/a", true),
        ("claude-code", CLAUDE, "paths:\n  - **/*.ts", "a.py", false),
        ("cline", CLINE, "paths: src/**", "a.py", false),
        (
            "kiro",
            KIRO,
            "inclusion: fileMatch\nfileMatchPattern: 'a/*,b/*'",
            "a/x",
            true,
        ),
    ] {
        assert_eq!(applies(file, header, path), as_meant, "{header}");
        assert_eq!(
            applies(file, header, &format!("{path} --client {client}")),
            !as_meant,
            "{header}"
        );
        let project = Sandbox::with_files(&[
            (file, &format!("---\n{header}\n---\n")),
            (path, ""),
            ("z/x.ts", ""),
        ]);
        assert!(
            project
                .run("check --format json")
                .findings()
                .iter()
                .any(|finding| finding.starts_with("instructions-ignored")),
            "{header}"
        );
    }
}

#[test]
fn a_client_gets_only_its_own_files() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "A."),
        ("web/AGENTS.md", "W."),
        ("GEMINI.md", "G."),
    ]);
    assert_eq!(
        project.required("web/a --client claude-code"),
        ["AGENTS.md", "web/AGENTS.md"]
    );
    assert_eq!(project.required("web/a --client codex"), ["AGENTS.md"]);
    project
        .write("CLAUDE.md", "C.")
        .write("AGENTS.override.md", "O.");
    assert_eq!(
        project.required("web/a --client claude-code"),
        ["CLAUDE.md"]
    );
    assert_eq!(
        project.required("web/a --client codex"),
        ["AGENTS.override.md"]
    );
    project
        .run("select a --client cursr")
        .exits(2)
        .warns(&["did you mean `cursor`?"]);
}

#[test]
fn imports_follow_their_importer_and_end_at_a_cycle_or_the_repository() {
    let project = Sandbox::with_files(&[
        (
            "CLAUDE.md",
            "See @docs/a.md, not `@docs/code.md`, me@docs/code.md or @../secret.md.",
        ),
        ("docs/a.md", "A. @b.md"),
        ("docs/b.md", "B. @../CLAUDE.md"),
        ("docs/code.md", "No."),
        ("../secret.md", "No."),
    ]);
    assert_eq!(
        project.required("x"),
        ["CLAUDE.md", "docs/a.md", "docs/b.md"]
    );
}

#[cfg(unix)]
#[test]
fn copies_and_symlinks_are_listed_once_if_all_of_them_apply() {
    let project = Sandbox::with_files(&[
        ("GEMINI.md", "Top."),
        (
            CLAUDE,
            "---\npaths: a/**\n---\n\nSee\u{a0}[it](../../docs/x.md).  \r\nThen act.\r\n",
        ),
        (
            CURSOR,
            "---\nglobs: a/*.ts\n---\nSee [it](mdc:docs/x.md).\nThen act.",
        ),
    ]);
    project.link("AGENTS.md", "GEMINI.md");
    let guidance = &project.run("select a/b.ts").json("pack")["guidance"];
    assert_eq!(column(guidance, "path"), ["GEMINI.md", CLAUDE]);
    assert_eq!(
        [&guidance[0]["copies"], &guidance[1]["copies"]],
        [&json!(["AGENTS.md"]), &json!([CURSOR])]
    );
    assert_eq!(
        project.run("select a/b.py").json("pack")["guidance"][1]["copies"],
        json!([])
    );
}

#[test]
fn a_package_is_subject_to_the_guidance_above_it_as_far_as_the_work_tree() {
    let project = Sandbox::with_files(&[
        ("../AGENTS.md", "Outside."),
        ("AGENTS.md", "Top."),
        (CURSOR, "---\nglobs: apps/web/**\n---\nWeb."),
        ("apps/web/a.ts", ""),
    ]);
    project.git("init --quiet");
    assert_eq!(
        project.required("-C apps/web a.ts"),
        ["../../AGENTS.md", "../../.cursor/rules/a.mdc"]
    );
    project
        .run("-C apps/web select a.ts --bundle")
        .prints(&["Top.", "Web."]);
    project
        .run("select ../x")
        .exits(2)
        .warns(&["outside the repository"]);
}

#[test]
fn paths_come_from_folders_lists_and_git() {
    let project = Sandbox::with_files(&[
        ("a/AGENTS.md", "A."),
        ("b/AGENTS.md", "B."),
        ("é/AGENTS.md", "E."),
        ("a/x", ""),
    ]);
    assert_eq!(project.required("b"), ["b/AGENTS.md"]);
    assert_eq!(project.required("").len(), 3);
    let listed = project
        .feed("select --files -", "a\\x\r\n\n\"\\303\\251/y\"\n")
        .json("pack");
    assert_eq!(texts(&listed["required"]), ["a/AGENTS.md", "é/AGENTS.md"]);

    project
        .run("select --changed")
        .exits(2)
        .warns(&["needs a git work tree"]);
    project
        .git("init --quiet -b main")
        .git("add .")
        .git("commit --quiet -m start");
    assert_eq!(project.required("--changed"), [""; 0]);
    project
        .git("switch --quiet -c work")
        .git("rm --quiet a/x")
        .git("commit --quiet -m gone")
        .write("b/new", "");
    assert_eq!(project.required("--changed"), ["b/AGENTS.md"]);
    assert_eq!(
        project.required("--changed main"),
        ["a/AGENTS.md", "b/AGENTS.md"]
    );
    project
        .run("select --changed nowhere")
        .exits(2)
        .warns(&["no merge base with `nowhere`"]);
}

#[test]
fn a_task_recommends_the_rules_whose_descriptions_fit() {
    let project = Sandbox::with_files(&[
        (
            ".cursor/rules/refunds.mdc",
            "---\ndescription: How refunds are paid\n---\nRefunds.",
        ),
        (
            ".cursor/rules/logs.mdc",
            "---\ndescription: Logging and tracing\n---\nLogs.",
        ),
        (
            ".cursor/rules/manual.mdc",
            "---\nalwaysApply: false\n---\nManual.",
        ),
    ]);
    let pack = project
        .run("select a --task 'pay a partial refund' --include-optional")
        .json("pack");
    assert_eq!(texts(&pack["recommended"]), [".cursor/rules/refunds.mdc"]);
    assert_eq!(
        texts(&pack["optional"]),
        [".cursor/rules/logs.mdc", ".cursor/rules/manual.mdc"]
    );
    let bundle =
        project.run("select a --task 'pay a partial refund' --include-optional --budget 10");
    bundle.prints(&["Dropped to fit", "logs.mdc` (optional", "Refunds."]);
}

#[test]
fn the_explanation_names_the_glob_that_matched_or_failed() {
    let project = Sandbox::with_files(&[(CURSOR, "---\nglobs: a/*, b/*\n---\n")]);
    project
        .run("select b/x --explain --format text")
        .prints(&["b/x matches `b/*` on line 2"]);
    project
        .run("select c/x --explain --format text")
        .prints(&["no path matches `a/*`, `b/*` on line 2"]);
}

#[test]
fn a_team_adds_a_source_and_moves_a_bucket_in_its_rules() {
    let project = Sandbox::with_files(&[("docs/handbook/a.md", "---\ncovers: src/**\n---\nA.")]);
    let source =
        "[settings.sources.handbook]\nfiles = ['docs/handbook/*.md']\nglobs_key = 'covers'";
    project.rules(source);
    assert_eq!(project.required("src/a"), ["docs/handbook/a.md"]);
    assert_eq!(project.required("lib/a"), [""; 0]);
    project.rules(&format!(
        "{source}\n[choose.guidance_bucket]\nrecommended.when.source = 'handbook'"
    ));
    assert_eq!(
        texts(&project.run("select src/a").json("pack")["recommended"]),
        ["docs/handbook/a.md"]
    );
    project.rules(&format!("{source}\ndialect = 'vscod'"));
    assert_eq!(
        project.run("rules check --format json").findings(),
        ["rules-unknown .skillrules/rules.toml:5"]
    );
}

#[test]
fn a_broken_file_is_named_with_its_line_and_the_rest_are_served() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "Top."),
        (CURSOR, "---\ndescription: x\nglobs: a/*, src/{a,b\n---\nA."),
        (COPILOT, "---\napplyTo: a/*\nB."),
    ]);
    let run = project
        .run("select a/x")
        .exits(0)
        .warns(&["a.mdc:3: the glob `src/{a,b`", "instructions.md:1"]);
    assert_eq!(texts(&run.json("pack")["required"]), ["AGENTS.md", CURSOR]);
}

#[test]
fn a_repository_with_no_guidance_is_told_what_was_looked_for() {
    let run = Sandbox::new()
        .run("select a.ts")
        .exits(0)
        .warns(&["looked for AGENTS.md", ".cursor/rules"]);
    assert_eq!(run.json("pack")["required"], json!([]));
}

#[test]
fn a_request_with_a_phase_and_no_paths_is_for_catalogs_alone() {
    let required = Sandbox::example().required("--phase review --capabilities java");
    assert!(
        !required.is_empty()
            && required
                .iter()
                .all(|path| path.starts_with("src/patterns/"))
    );
}
