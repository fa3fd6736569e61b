//! What each client loads under its own settings.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, items, texts};

fn loaded(project: &Sandbox, line: &str) -> Vec<String> {
    let pack = project.run(line).exits(0).json("pack");
    let mut files: Vec<String> = texts(&pack["required"])
        .into_iter()
        .map(str::to_owned)
        .collect();
    files.sort();
    files
}

/// A project in which each of `paths` has a text of its own.
fn with_guidance(paths: &[&str]) -> Sandbox {
    let project = Sandbox::new();
    for path in paths {
        project.write(path, format!("Mind {path} closely."));
    }
    project.commit();
    project
}

#[test]
fn settings_change_which_instruction_files_are_loaded() {
    let files = [
        "AGENTS.md",
        "CLAUDE.md",
        "GEMINI.md",
        "docs/a.md",
        "pkg/TEAM.md",
        "pkg/CONTEXT.md",
    ];
    let both = r#"{"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}}"#;
    for (client, file, settings, expected) in [
        (
            "claude-code",
            ".claude/settings.json",
            r#"{"claudeMdExcludes": ["CLAUDE.md"]}"#,
            &["CLAUDE.md"][..],
        ),
        (
            "claude-code",
            ".claude/settings.local.json",
            r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#,
            &["AGENTS.md"],
        ),
        ("claude-code", ".claude/settings.json", both, &["CLAUDE.md"]),
        (
            "codex",
            ".codex/config.toml",
            "project_doc_fallback_filenames = ['CLAUDE.md']",
            &["AGENTS.md"],
        ),
        (
            "gemini",
            ".gemini/settings.json",
            "{\"context\": {\"fileName\": \"TEAM.md\"}, // ours\n}",
            &["GEMINI.md", "pkg/TEAM.md"],
        ),
        (
            "opencode",
            "opencode.jsonc",
            r#"{"instructions": ["./docs/*.md", "../a.md", "https://a/b.md"]}"#,
            &["AGENTS.md", "docs/a.md", "pkg/CONTEXT.md"],
        ),
    ] {
        let project = with_guidance(&files);
        project.write(file, settings);
        assert_eq!(
            loaded(&project, &format!("select pkg/x --client {client}")),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn a_start_in_a_package_changes_what_is_loaded() {
    let project = with_guidance(&[
        "AGENTS.md",
        "pkg/CLAUDE.md",
        "pkg/TEAM.md",
        "outer.md",
        "pkg/inner.md",
    ]);
    project.write("CLAUDE.md", "@outer.md @pkg/inner.md").write(
        ".codex/config.toml",
        "project_doc_fallback_filenames = ['TEAM.md', 'CLAUDE.md']",
    );
    assert_eq!(
        loaded(&project, "-C pkg select x --client opencode"),
        ["../AGENTS.md"]
    );
    assert_eq!(
        loaded(&project, "-C pkg select x --client codex"),
        ["../AGENTS.md", "TEAM.md"]
    );
    assert_eq!(
        loaded(&project, "-C pkg select x --client claude-code"),
        ["../CLAUDE.md", "CLAUDE.md", "inner.md"]
    );
}

#[test]
fn copilots_command_line_and_vs_code_read_one_rule_differently() {
    const RULE: &str = ".github/instructions/a.instructions.md";
    for (header, command_line, editor) in [
        ("description: Tables", true, false),
        ("applyTo: app/**", false, true),
        ("applyTo: SRC/**", false, true),
        ("applyTo: ['src/**']", true, false),
        ("applyTo: ./src/**", true, false),
        ("applyTo: '*.ts'", true, true),
        ("applyTo: '**'\nexcludeAgent: code-review", true, true),
        ("applyTo: '**'\nexcludeAgent: [cloud-agent]", false, false),
    ] {
        let project = Sandbox::with_files(&[
            (RULE, &format!("---\n{header}\n---\nName it.")),
            ("src/app/a.ts", ""),
        ]);
        let loads = |client| {
            !loaded(&project, &format!("select src/app/a.ts --client {client}")).is_empty()
        };
        assert_eq!(
            [loads("copilot"), loads("vscode")],
            [command_line, editor],
            "{header}"
        );
        project
            .run("check --strict")
            .exits(i32::from(command_line != editor));
    }
}

#[test]
fn vs_code_adds_folders_of_rules_and_switches_them_off() {
    let rule = |text: &str| format!("---\napplyTo: '**'\n---\n{text}");
    let project = Sandbox::with_files(&[
        (".github/instructions/a.instructions.md", &rule("A.")),
        ("team/b.instructions.md", &rule("B.")),
        (
            ".vscode/settings.json",
            r#"{"chat.instructionsFilesLocations": {"team": true, ".github/instructions": false}}"#,
        ),
    ]);
    assert_eq!(
        loaded(&project, "select x --client vscode"),
        ["team/b.instructions.md"]
    );
}

#[test]
fn a_switch_counts_only_in_the_files_where_its_client_heeds_it() {
    let by_name = "[[skills.config]]\nname = 'a'\nenabled = false";
    for (client, file, settings, is_offered) in [
        ("codex", "../home/.codex/config.toml", by_name, false),
        ("codex", ".codex/config.toml", by_name, true),
        (
            "copilot",
            "../home/.copilot/settings.json",
            r#"{"disabledSkills": ["a"]}"#,
            false,
        ),
        (
            "copilot",
            ".github/copilot/settings.json",
            r#"{"disabledSkills": ["a"]}"#,
            true,
        ),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"skills": {"disabled": ["A"]}}"#,
            false,
        ),
    ] {
        let project = Sandbox::new();
        project
            .skill(".agents/skills/a", "Sorts.")
            .write(file, settings);
        let listing = project
            .run(&format!("list --client {client} --format json"))
            .json("list");
        assert_eq!(
            items(&listing["skills"]).any(|skill| skill["offered"] == true),
            is_offered,
            "{file}"
        );
    }
}

#[test]
fn settings_that_do_not_parse_are_named_by_every_command_that_reads_them() {
    let project = with_guidance(&["GEMINI.md"]);
    project.write(".gemini/settings.json", "{\n\"skills\": oops}");
    for line in [
        "select x --client gemini",
        "list --client gemini",
        "route --client gemini sort",
    ] {
        project
            .run(line)
            .exits(0)
            .warns(&[".gemini/settings.json:2"]);
    }
    let event = r#"{"hook_event_name": "AfterTool", "tool_input": {"file_path": "x"}}"#;
    project
        .feed("hook --client gemini", event)
        .exits(0)
        .warns(&[".gemini/settings.json:2"]);
}
