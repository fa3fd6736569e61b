//! A tracked file is part of the project, and git runs nothing that the repository names.

use serde_json::json;

use crate::support::{Run, Sandbox};

#[test]
fn a_tracked_file_counts_though_gitignore_matches_it() {
    let project = Sandbox::with_files(&[("src/build/CLAUDE.md", "See @gone.md\n")]);
    project
        .commit()
        .write(".gitignore", "build/\n")
        .write("src/build/more/AGENTS.md", "Untracked.\n");
    assert_eq!(
        project.run("select src").json("pack")["required"],
        json!(["src/build/CLAUDE.md"])
    );
    assert_eq!(
        project.run("check --format json").findings(),
        ["import-missing src/build/CLAUDE.md:1"]
    );
    project
        .run("export --to cursor --dry-run")
        .prints(&["from src/build/CLAUDE.md"]);
}

#[test]
fn what_is_not_checked_out_is_not_missing() {
    let project = Sandbox::with_files(&[
        (
            "AGENTS.md",
            "See @shop/a.md and [b](lib/b.md), and @gone.md\n",
        ),
        (
            ".cursor/rules/a.mdc",
            "---\nglobs: shop/**/*.md\n---\nBe brief.\n",
        ),
        (
            ".gitmodules",
            "[submodule \"lib\"]\npath = lib\nurl = ./lib\n",
        ),
        ("shop/a.md", "Shop.\n"),
    ]);
    project.commit().git(&format!(
        "update-index --add --cacheinfo 160000,{},lib",
        "1".repeat(40)
    ));
    project
        .git("commit -qm lib")
        .git("sparse-checkout set .cursor");
    let run = project
        .run("check --format json")
        .prints(&["gone.md"])
        .omits(&["shop/", "lib/b.md"]);
    assert_eq!(run.findings(), ["import-missing AGENTS.md:1"]);
}

#[test]
fn a_linked_worktree_obeys_the_common_exclude_file() {
    let project = Sandbox::with_files(&[("AGENTS.md", "Be brief.\n")]);
    project
        .commit()
        .write(".git/info/exclude", "scratch/\n")
        .git("worktree add -q ../other");
    project
        .write("../other/scratch/AGENTS.md", "@gone.md\n")
        .run("-C ../other check --strict")
        .exits(0);
}

#[test]
fn the_variables_of_a_git_hook_change_nothing() {
    let project = Sandbox::with_files(&[
        ("shop/a.sql", "1\n"),
        (
            "shop/.claude/rules/sql.md",
            "---\npaths: '*.sql'\n---\nSQL.\n",
        ),
    ]);
    let mut command = project.commit().command("-C shop select --changed");
    command
        .env("GIT_DIR", project.path(".git"))
        .env("GIT_INDEX_FILE", "absent");
    assert_eq!(
        Run::of(&mut command, "").json("pack")["required"],
        json!([])
    );
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "Be brief.\n"),
        (".gitattributes", "* filter=a=b diff=mine\n"),
        ("a.txt", "1\n"),
    ]);
    project.commit().write("a.txt", "2\n");
    for key in [
        "filter.a=b.clean",
        "diff.mine.textconv",
        "diff.external",
        "core.fsmonitor",
    ] {
        project.git(&format!("config {key} 'touch ran; cat'"));
    }
    project.run("select --changed").exits(0);
    project.run("rules diff --base main").exits(0);
    assert!(!project.path("ran").exists());
}
