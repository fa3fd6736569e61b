//! `check` on what published libraries hold: pages, manifests, subagents, commands, hooks and samples.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::check_skills::{DEMO, SOUND};
use crate::support::{Sandbox, column, items};

const FOLDER: &str = ".claude/skills/demo";
const PLUGIN: &str = ".claude-plugin/plugin.json";
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const QUIET: [&str; 0] = [];

/// Every finding, info included, as `severity code`.
fn graded(project: &Sandbox, options: &str) -> Vec<String> {
    let report = project
        .run(&format!("check --format json {options}"))
        .json("findings");
    items(&report["findings"])
        .map(|f| {
            format!(
                "{} {}",
                f["severity"].as_str().unwrap(),
                f["code"].as_str().unwrap()
            )
        })
        .collect()
}

fn plugin(extra: &Value) -> Sandbox {
    let mut manifest = json!({"name": "shed", "version": "2.0.0", "description": "Tools.", "author": {"name": "Shed"}});
    manifest
        .as_object_mut()
        .unwrap()
        .extend(extra.as_object().unwrap().clone());
    let project = Sandbox::new();
    project
        .write(PLUGIN, manifest.to_string())
        .skill("skills/oil", "Use when tools rust.");
    project
}

#[test]
fn each_fault_in_a_body_is_told_from_its_harmless_twin() {
    for (code, faulty, harmless) in [
        (
            "warning fence-unclosed",
            "```md\n```sh\nls\n```\n```\n## More",
            "<Bad>\n```\nls\n\npwd\n```\n</Bad>",
        ),
        (
            "warning conflict-markers",
            "<<<<<<< a\nx\n\n=======\ny\n>>>>>>> b",
            "```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n```",
        ),
        (
            "warning hidden-character",
            "Sow.\u{e0041}",
            "\u{1f3f4}\u{e0067}\u{e0062}\u{e007f} a\u{200d}b",
        ),
        (
            "warning hidden-character",
            "a\u{2067}b",
            "\u{2067}سلام\u{2069}",
        ),
        ("info hidden-character", "a \u{1a} b", "a \t b"),
        (
            "warning home-path",
            "Run /home/kit/w/skills/demo/a.sh",
            "Run /home/user/w/skills/demo/a.sh",
        ),
        (
            "info home-path",
            "Open /Users/kit/a.csv",
            "Open https://a.example/home/kit/a.csv",
        ),
        (
            "warning heading-missing",
            "[a](#trays)\n# Pots",
            "[a](#pots--pans-1) [b](#b)\n# Pots & pans\n# Pots & pans\n<a id=\"b\"></a>",
        ),
        (
            "warning command-in-example",
            "For example:\n\n```\nNow: !`date`\n```",
            "Now: !`date`",
        ),
        (
            "warning reference-missing",
            "For examples, see `references/a.md`.",
            "A helper (e.g. `scripts/a.py`) is fine.",
        ),
        (
            "warning reference-missing",
            "Create a label with `scripts/a.py`.",
            "Then create `assets/a.png`. Read `references/stepN.md`.",
        ),
        (
            "warning reference-missing",
            "```sh\nbash ${CLAUDE_SKILL_DIR}/a.sh\n```",
            "```sh\nnode scripts/build.js\n```",
        ),
        (
            "warning argument-placeholder",
            "A tray is $2.50.",
            "A shed is $750.",
        ),
        (
            "info argument-placeholder",
            "A rake is $30.",
            "```sh\n# It once took $1.\n```",
        ),
        ("info fence-unclosed", "```sh\nls", "```sh\nls\n```"),
        ("info mark-left", "TODO(author): steps", "TODO: steps"),
    ] {
        assert_eq!(
            graded(&Sandbox::demo(SOUND, faulty), ""),
            [code],
            "{faulty}"
        );
        assert_eq!(
            graded(&Sandbox::demo(SOUND, harmless), ""),
            QUIET,
            "{harmless}"
        );
    }
}

#[test]
fn pages_are_checked_and_a_link_to_a_moved_file_is_mended() {
    let (project, page) = (
        Sandbox::demo(
            SOUND,
            "Read `references/a.md` and fill in `templates/t.md`.",
        ),
        format!("{FOLDER}/references/a.md"),
    );
    project
        .write(&page, "[b](b.md#depth) [c](references/deep/b.md)")
        .write(&format!("{FOLDER}/references/deep/b.md"), "# Depth")
        .write(&format!("{FOLDER}/references/lonely.md"), "")
        .write(&format!("{FOLDER}/templates/t.md"), "![](photo.png)");
    assert_eq!(
        graded(&project, ""),
        ["warning reference-missing", "info file-unused"]
    );
    project.run("check --fix --strict").exits(0);
    assert_eq!(
        project.read(&page),
        "[b](deep/b.md#depth) [c](references/deep/b.md)"
    );
}

#[test]
fn a_fix_never_changes_what_a_value_means() {
    for (field, mended) in [
        (
            "when_to_use: \"Sow\" or \"plant\"",
            "when_to_use: \"\\\"Sow\\\" or \\\"plant\\\"\"",
        ),
        (
            "allowed-tools: Bash(a: *), Read # safe",
            "allowed-tools: \"Bash(a: *), Read\" # safe",
        ),
        (
            "allowed-tools: \"Read\", \"Grep\"",
            "allowed-tools: \"Read\", \"Grep\"",
        ),
        ("agents: one, two", "agents: one, two"),
        ("user_invocable: maybe", "user_invocable: maybe"),
        ("metadata:\n  internal: true", "metadata:\n  internal: true"),
    ] {
        let project = Sandbox::demo(&format!("{SOUND}\n{field}"), "A tray is $2.50.");
        project.run("check --fix");
        project.run("check --fix --client spec");
        let text = project.read(DEMO);
        assert!(text.contains(&format!("{mended}\n---\n")), "{text}");
    }
    let project = Sandbox::demo(SOUND, "A tray is $2.50.");
    project.run("check --fix --strict").exits(0);
    assert!(project.read(DEMO).contains("is \\$2.50."));
}

#[cfg(unix)]
#[test]
fn a_file_with_hard_links_is_not_replaced() {
    let project = Sandbox::demo("description: Use when: sowing", "");
    std::fs::hard_link(project.path(DEMO), project.path("twin")).unwrap();
    project.run("check --fix").exits(1).prints(&["hard links"]);
    assert_eq!(project.read(DEMO), project.read("twin"));
}

#[test]
fn a_limit_is_an_error_only_for_a_client_that_drops_the_skill() {
    let project = Sandbox::demo(
        &format!("name: demo\ndescription: Use when {}", "x".repeat(1100)),
        "",
    );
    assert_eq!(graded(&project, "--client spec"), ["error schema"]);
    assert_eq!(graded(&project, "--client copilot"), ["error schema"]);
    assert_eq!(graded(&project, "--client claude-code"), ["info schema"]);
    project
        .run("check")
        .exits(0)
        .prints(&["warning[schema]", "copilot drops"]);
}

#[test]
fn a_sound_skill_can_be_let_down_by_its_surroundings() {
    let with = |field: &str| Sandbox::demo(&format!("{SOUND}\n{field}"), "");
    assert_eq!(graded(&with("tools: Read"), ""), ["warning key-ignored"]);
    assert_eq!(
        graded(&with("paths: '*.tf'"), ""),
        ["warning glob-matches-nothing"]
    );
    assert_eq!(
        graded(with("paths: '*.tf'").write("infra/a.tf", ""), ""),
        QUIET
    );
    assert_eq!(
        graded(
            Sandbox::new().skill(".claude/skills/init", "Use when new."),
            ""
        ),
        ["warning name-taken"]
    );
    assert_eq!(
        graded(Sandbox::new().skill(".claude/skills/hoe", "Hoe notes"), ""),
        ["info trigger-missing"]
    );
    let manual = "Use when told.\ndisable-model-invocation: true";
    assert_eq!(
        graded(Sandbox::new().skill(".agents/skills/burn", manual), ""),
        ["warning key-ignored"]
    );
    assert_eq!(
        graded(
            Sandbox::demo(SOUND, "Skill(skill: \"burn\")").skill(".claude/skills/burn", manual),
            ""
        ),
        ["warning skill-hidden"]
    );
    let copy = format!("---\n{SOUND}\n---\nSow deep.\n");
    assert_eq!(
        graded(
            Sandbox::demo(SOUND, "Sow thinly.").write(".agents/skills/demo/SKILL.md", &copy),
            ""
        ),
        ["warning copies-differ"]
    );
    assert_eq!(
        graded(
            Sandbox::demo(SOUND, "Sow\ndeep.").write(".agents/skills/demo/SKILL.md", &copy),
            ""
        ),
        QUIET
    );
    assert_eq!(
        graded(with("").write(".claude/skills/hoe", "../../skills/hoe"), ""),
        ["warning skill-not-loaded"]
    );
}

#[test]
fn fixtures_templates_drafts_and_nested_pages_are_no_skills() {
    let project = plugin(&json!({}));
    for folder in [
        "tests/fixtures/a/.claude/skills/x",
        "template",
        "docs/old/x",
        "skills/oil/chain",
    ] {
        project.write(&format!("{folder}/SKILL.md"), "---\nname: a: b\n---\n");
    }
    assert_eq!(project.faults(""), QUIET);
    assert!(
        project
            .faults("template/SKILL.md")
            .contains(&"yaml-syntax 2".to_owned())
    );
    assert_eq!(
        graded(
            Sandbox::new().write("SKILL.md", format!("---\n{SOUND}\n---\n")),
            ""
        ),
        QUIET
    );
}

#[test]
fn a_manifest_is_held_to_its_shape_and_its_paths() {
    assert_eq!(graded(&plugin(&json!({"skills": "./skills"})), ""), QUIET);
    assert_eq!(
        graded(&plugin(&json!({"keywords": "tools"})), ""),
        ["error schema"]
    );
    for path in ["./gone", "skills", "./../skills", "./skills/oil/SKILL.md"] {
        assert_eq!(
            graded(&plugin(&json!({"skills": [path]})), ""),
            ["error plugin-path"],
            "{path}"
        );
    }
    let other = plugin(&json!({}));
    other.write(".codex-plugin/plugin.json", r#"{"skills": "./gone"}"#);
    assert_eq!(graded(&other, ""), ["warning plugin-path"]);
}

#[test]
fn a_marketplace_must_agree_with_what_is_on_disk() {
    let project = plugin(&json!({}));
    let entry =
        json!({"name": "shed", "source": "./", "version": "1.0.0", "skills": ["./skills/oil"]});
    let marketplace = json!({"name": "yard", "owner": {"name": "Yard"}, "plugins": [entry]});
    project
        .write(MARKETPLACE, marketplace.to_string())
        .skill("skills/hone", "Use when blades are dull.");
    assert_eq!(
        graded(&project, ""),
        ["warning version-differs", "warning skill-unlisted"]
    );
    assert_eq!(
        graded(project.remove(PLUGIN), ""),
        ["warning skill-unlisted"]
    );
}

#[test]
fn subagents_commands_and_hooks_are_checked() {
    let agent = |field: &str| format!("---\nname: aide\ndescription: Helps.\n{field}\n---\n");
    let hook = |event: &str, command: &str| {
        json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})
            .to_string()
    };
    for (path, text, expected) in [
        (
            "agents/aide.md",
            agent("skills: [oil, 'other:x']\nmodel: haiku"),
            "",
        ),
        ("agents/aide.md", agent("memory: always"), "warning schema"),
        (
            "agents/aide.md",
            agent("maxTurn: 3"),
            "warning key-misspelt",
        ),
        (
            "agents/aide.md",
            agent("permissionMode: plan"),
            "warning key-ignored",
        ),
        (".claude/agents/aide.md", agent("permissionMode: plan"), ""),
        (
            ".claude/agents/aide.md",
            agent("skills: hone"),
            "warning skill-missing",
        ),
        (
            ".claude/agents/aide.md",
            "---\nname: aide\n---\n".to_owned(),
            "error schema",
        ),
        ("commands/go.md", "Go.".to_owned(), ""),
        (
            "commands/go.md",
            "---\ndescription: a: b\n---\n".to_owned(),
            "error yaml-syntax",
        ),
        (
            "hooks/hooks.json",
            hook("Stop", "ls \"${CLAUDE_PLUGIN_ROOT}/skills\""),
            "",
        ),
        (
            "hooks/hooks.json",
            hook("Stop", "ls ${CLAUDE_PLUGIN_ROOT}/skills"),
            "info hook-unquoted",
        ),
        (
            "hooks/hooks.json",
            hook("Stop", "\"${CLAUDE_PLUGIN_ROOT}/a.sh\""),
            "warning plugin-path",
        ),
        (
            "hooks/hooks.json",
            hook("PreToolUsed", "ls"),
            "warning key-misspelt",
        ),
    ] {
        assert_eq!(
            graded(plugin(&json!({})).write(path, &text), "").join(", "),
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_summary_counts_by_code_and_sarif_counts_paths_from_the_repository() {
    let project = Sandbox::new();
    project
        .git("init --quiet")
        .skill("app/.claude/skills/init", "Notes");
    let summary = project.run("-C app check --summary").exits(0).stdout;
    assert!(
        summary.starts_with("    1  warning  name-taken\n    1  info     trigger-missing\n"),
        "{summary}"
    );
    let sarif: Value =
        serde_json::from_str(&project.run("-C app check --format sarif").stdout).unwrap();
    let results = &sarif["runs"][0]["results"];
    assert_eq!(column(results, "ruleId"), ["name-taken"]);
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "app/.claude/skills/init/SKILL.md"
    );
}
