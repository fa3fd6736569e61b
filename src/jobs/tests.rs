//! The jobs give the same answers wherever a repository's files are kept.

#![expect(
    clippy::disallowed_methods,
    reason = "it lays a repository out on the disk"
)]

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::{check, list, select};
use crate::fs::{GitTree, MemoryFiles};
use crate::project::Project;
use crate::repo::Repo;

const FILES: [(&str, &str); 8] = [
    (".gitignore", "build/\n"),
    (
        "AGENTS.md",
        "See [the guide](gone.md), and @docs/style.md\n",
    ),
    (
        "docs/style.md",
        "<<<<<<< a\nTabs.\n=======\nSpaces.\n>>>>>>> b\n",
    ),
    (
        ".cursor/rules/web.mdc",
        "---\nglobs: web/**\n---\nBe brief.\n",
    ),
    (
        ".claude/skills/a/SKILL.md",
        "---\nname: b\ndescription: Use: now\n---\n`scripts/x.sh`\n",
    ),
    (
        ".claude-plugin/plugin.json",
        "{\"name\": \"p\", \"skills\": \"./gone\"}",
    ),
    (
        "skills/c/SKILL.md",
        "---\nname: c\ndescription: Bakes. Use when asked.\n---\n",
    ),
    ("web/a.ts", ""),
];

fn answers(repo: &Repo<'_>) -> Value {
    json!({
        "check": check::answer(repo, &check::Request::default()).unwrap(),
        "list": list::run(repo, &list::Request::default()).unwrap(),
        "select": select::answer(repo, &select::Request::for_paths(["web"])).unwrap(),
    })
}

fn git(dir: &Path, line: &str) {
    let identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ];
    let mut git = Command::new("git");
    git.args(identity)
        .args(line.split(' '))
        .env("GIT_CONFIG_GLOBAL", "/dev/null");
    assert!(git.current_dir(dir).status().unwrap().success());
}

#[test]
fn the_disk_a_commit_and_memory_give_the_same_answers() {
    let dir = tempfile::tempdir().unwrap();
    for (path, text) in FILES {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    for line in ["init -q", "add -A", "commit -qm all"] {
        git(dir.path(), line);
    }
    let project = Project::open(dir.path()).unwrap();
    let on_disk = answers(&project.repo().unwrap());
    assert_eq!(
        on_disk["select"]["required"],
        json!(["AGENTS.md", "docs/style.md", ".cursor/rules/web.mdc"])
    );
    assert_eq!(on_disk["check"]["summary"]["errors"], 2);
    assert_eq!(on_disk["list"]["skills"].as_array().unwrap().len(), 2);

    // With the work tree emptied, no answer can come from it.
    git(dir.path(), "rm -qr .");
    let emptied = project.repo().unwrap();
    let commit = GitTree::open(emptied.root().clone(), "HEAD").unwrap();
    assert_eq!(
        answers(&project.repo_in(Arc::new(commit)).unwrap()),
        on_disk
    );
    let mut memory = MemoryFiles::over(emptied.root());
    for (path, text) in FILES {
        memory.write(path, text);
    }
    assert_eq!(
        answers(&project.repo_in(Arc::new(memory)).unwrap()),
        on_disk
    );
}
