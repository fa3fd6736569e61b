//! Names that git's history proves stale, and the exact checks of hooks and MCP entries.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, items};

/// The code of each error and warning, and the name that it quotes.
fn reported(project: &Sandbox, options: &str) -> Vec<String> {
    let report = project
        .run(&format!("check {options} --format json"))
        .json("findings");
    let loud = items(&report["findings"]).filter(|finding| finding["severity"] != "info");
    loud.map(|finding| {
        format!(
            "{} {}",
            finding["code"].as_str().unwrap(),
            finding["message"]
                .as_str()
                .unwrap()
                .split('`')
                .nth(1)
                .unwrap_or_default()
        )
    })
    .collect()
}

fn shop(guide: &str) -> Sandbox {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", guide),
        (
            "app/billing/prices.py",
            "class PriceList:\n    rate = load_rate()\n",
        ),
        ("app/billing/größe.py", "SIZE = 2\n"),
        ("app/main.py", "print(1)\n"),
        (
            "package.json",
            r#"{"scripts": {"seed": "true", "dev": "true"}}"#,
        ),
        (
            "justfile",
            "import 'more.just'\nsmoke target='all':\n  true\n",
        ),
    ]);
    project.commit();
    project
}

fn tear_down(project: &Sandbox) -> &Sandbox {
    project
        .git("rm -rq app/billing")
        .edit("package.json", "seed", "fill")
        .edit("justfile", "smoke", "quick")
}

#[test]
fn a_name_is_stale_only_if_it_was_there_when_its_line_was_written() {
    for (line, expected) in [
        (
            "See `app/billing/prices.py:12`.",
            Some("reference-missing app/billing/prices.py"),
        ),
        (
            "See billing/größe.py, then stop.",
            Some("reference-missing billing/größe.py"),
        ),
        ("It is in `billing/`.", Some("reference-missing billing/")),
        (
            "```\nshop/\n└── app/\n    └── billing/  # prices\n```",
            Some("reference-missing shop/app/billing/"),
        ),
        (
            "```sh\nCI=1 pnpm --filter web seed\n```",
            Some("command-missing seed"),
        ),
        ("Run `just smoke`.", Some("command-missing smoke")),
        ("Use `PriceList`.", Some("identifier-missing PriceList")),
        ("Call `load_rate()`, which a library has.", None),
        ("Reports go to `app/reports/weekly.py`.", None),
        ("Name it by its topic, e.g. `prices.py`.", None),
        ("```python\n# app/billing/prices.py\n```", None),
    ] {
        let project = shop(line);
        assert_eq!(reported(&project, ""), [""; 0], "{line}");
        assert_eq!(
            reported(tear_down(&project), ""),
            Vec::from_iter(expected),
            "not committed: {line}"
        );
        assert_eq!(
            reported(project.git("commit -qam later"), ""),
            Vec::from_iter(expected),
            "{line}"
        );
        assert_eq!(reported(&project, "--no-history"), [""; 0], "{line}");
        project
            .write("AGENTS.md", "")
            .git("commit -qam blank")
            .write("AGENTS.md", line);
        assert_eq!(reported(&project, ""), [""; 0], "written now: {line}");
    }
}

#[test]
fn three_rules_need_no_history() {
    let guide = "[A](gone.md) `npm run watch` `npm run dev` `yarn watch`\n\n```\nsrc/\n├── a.py\n├── b.py\n├── c.py\n└── d.py\n```\n";
    let project = Sandbox::with_files(&[
        ("AGENTS.md", guide),
        ("package.json", r#"{"scripts": {"dev": ""}}"#),
        ("src/a.py", ""),
        ("src/b.py", ""),
        ("src/c.py", ""),
    ]);
    assert_eq!(
        reported(&project, ""),
        [
            "reference-missing gone.md",
            "command-missing watch",
            "reference-missing src/d.py"
        ]
    );
    project.run("check").warns(&["no git work tree"]);
    assert_eq!(reported(project.remove("src/c.py"), "").len(), 2);
}

#[test]
fn a_fix_follows_renames_and_counts_from_where_the_name_did() {
    let project = shop("");
    project
        .write(
            "docs/AGENTS.md",
            "[A](../app/billing/prices.py#L1), `billing/prices.py` and `app/billing/`.\n",
        )
        .git("add -A")
        .git("commit -qm guide");
    project
        .git("mv app/billing app/money")
        .git("commit -qm one")
        .git("mv app/money app/invoices")
        .git("commit -qm two");
    project.run("check --fix --strict").exits(0);
    assert_eq!(
        project.read("docs/AGENTS.md"),
        "[A](../app/invoices/prices.py#L1), `invoices/prices.py` and `app/invoices/`.\n"
    );
}

#[test]
fn a_clone_that_lacks_history_answers_and_says_so() {
    let project = shop("Use `PriceList`.");
    tear_down(&project)
        .git("commit -qam later")
        .git("config uploadpack.allowFilter true");
    for (option, remark) in [
        ("--depth=1", "shallow"),
        ("--filter=blob:none", "lacks the old versions"),
    ] {
        project.git(&format!(
            "clone -q {option} file://{} ../{}",
            project.path("").display(),
            &option[2..7]
        ));
        project
            .run(&format!("-C ../{} check --strict", &option[2..7]))
            .exits(0)
            .warns(&[remark]);
    }
}

#[test]
fn a_name_that_was_stale_at_the_base_is_not_new() {
    let project = shop("See `app/billing/prices.py` and `app/main.py`.");
    tear_down(&project)
        .git("commit -qam later")
        .remove("app/main.py");
    assert_eq!(
        reported(&project, "--base HEAD"),
        ["reference-missing app/main.py"]
    );
}

#[test]
fn hooks_and_servers_are_checked_in_every_clients_files() {
    for (file, text, expected) in [
        (
            ".cursor/hooks.json",
            r#"{"hooks": {"afterFileEdit": [{"command": "./hooks/gone.sh"}]}}"#,
            Some("script-missing ./hooks/gone.sh"),
        ),
        (
            ".cursor/hooks.json",
            r#"{"hooks": {"afterFileEdti": [{"command": "true"}]}}"#,
            Some("key-misspelt afterFileEdti"),
        ),
        (
            ".gemini/settings.json",
            r#"{"hooks": {"BeforeTool": [{"hooks": [{"command": "npx @a/b tools/here.py"}]}]}}"#,
            None,
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.a]\nargs = ['x']",
            Some("server-unusable a"),
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"a": {"command": "python3", "args": ["tools/gone.py"]}}}"#,
            Some("script-missing tools/gone.py"),
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"a": {"command": "node", "args": ["dist/built.js"]}}}"#,
            None,
        ),
        (
            "opencode.json",
            r#"{"mcp": {"a": {"enabled": false}}}"#,
            None,
        ),
    ] {
        let project =
            Sandbox::with_files(&[(file, text), (".gitignore", "dist/"), ("tools/here.py", "")]);
        assert_eq!(reported(&project, ""), Vec::from_iter(expected), "{text}");
    }
}

#[test]
fn no_output_shows_a_key() {
    let key = ["gh", "p_0a1B2c3D4e5F6g7H8i9J0k"].concat();
    for (ending, code) in [("}}}", "server-unusable"), ("", "syntax")] {
        let project = Sandbox::with_files(&[(
            ".mcp.json",
            &format!(r#"{{"mcpServers": {{"a": {{"token": "{key}"{ending}"#),
        )]);
        for line in [
            "check",
            "check --format sarif",
            "audit",
            "init --agent claude-code --dry-run",
            "check --write-baseline b.json",
        ] {
            project.run(line).omits(&[&key]);
        }
        assert!(!project.read("b.json").contains(&key));
        project.run("check").prints(&[code]);
    }
}

#[test]
fn many_pages_from_a_branch_name_a_file_that_was_deleted_before_they_were_written() {
    let project = Sandbox::with_files(&[("src/old.rs", ""), ("src/kept.rs", "")]);
    let commit_on = |day: u32, line: &str| {
        let date = format!("GIT_COMMITTER_DATE=2026-01-0{day}T12:00:00Z");
        crate::manual::shell(
            &project,
            &format!("git add -A && {date} git {line} --quiet --message work"),
        )
        .exits(0);
    };
    project.git("init --quiet --initial-branch main");
    commit_on(1, "commit");
    project.git("branch pages").remove("src/old.rs");
    commit_on(2, "commit");
    project.git("checkout --quiet pages");
    for number in 0..20 {
        project.write(
            &format!("p{number}/AGENTS.md"),
            format!("Part {number} starts in `src/old.rs`.\n"),
        );
    }
    commit_on(3, "commit");
    project.git("checkout --quiet main");
    commit_on(4, "merge pages");
    assert_eq!(project.run("check --format json").findings().len(), 20);
}
