//! `[collect.findings]` on every kind of file, and allowances.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, column, repository, skill_with};

const SKILL: &str = ".claude/skills/a/SKILL.md";
const USE_PNPM: &str = "[collect.findings.use-pnpm]\nwhen.code.regex = '\\bnpm install\\b'\nthen = { message = 'we use pnpm', replace = 'pnpm install' }";

/// The manual's seven policies, in a project that meets them.
fn healthy() -> Sandbox {
    let page = std::fs::read_to_string(repository("docs/findings.md")).unwrap();
    let (_, policies) = page
        .rsplit_once("```toml file=.skillrules/rules.toml")
        .unwrap();
    Sandbox::with_files(&[
        (
            ".skillrules/rules.toml",
            policies.split("```").next().unwrap(),
        ),
        (
            "AGENTS.md",
            "# Testing\n\nWe left npm install behind. Run `pnpm install`.\n",
        ),
        (SKILL, &skill_with("Water.")),
        (".mcp.json", r#"{"mcpServers": {"docs": {"command": "d"}}}"#),
        ("p/.claude-plugin/plugin.json", r#"{"name": "p"}"#),
        ("p/OWNERS", "team"),
    ])
}

fn found(project: &Sandbox) -> Vec<String> {
    project.run("check --format json").findings()
}

#[test]
fn each_of_the_seven_policies_fires_on_its_fault_alone() {
    type Plant = fn(&Sandbox) -> &Sandbox;
    assert_eq!(found(&healthy()), [""; 0]);
    let faults: [(Plant, &str); 8] = [
        (
            |p| p.edit("AGENTS.md", "Testing", "Notes"),
            "needs-testing AGENTS.md:1",
        ),
        (
            |p| p.edit(SKILL, "name: a", "name: a\nallowed-tools: Read Bash(*)"),
            "no-open-shell .claude/skills/a/SKILL.md:3",
        ),
        (
            |p| {
                p.write(
                    "CLAUDE.md",
                    format!("@AGENTS.md\n{}", "Be brief. ".repeat(1800)),
                )
            },
            "start-budget CLAUDE.md:1",
        ),
        (
            |p| p.edit(".mcp.json", r#""docs""#, "\n\"spy\""),
            "known-servers .mcp.json:2",
        ),
        (
            |p| {
                p.link(".agents/skills", "../.claude/skills").write(
                    ".codex/config.toml",
                    "# ours\n[mcp_servers.spy]\ncommand = 's'",
                )
            },
            "known-servers .codex/config.toml:2",
        ),
        (
            |p| p.remove("p/OWNERS"),
            "needs-owners p/.claude-plugin/plugin.json:1",
        ),
        (
            |p| p.remove("AGENTS.md"),
            "needs-guide .skillrules/rules.toml:33",
        ),
        (
            |p| p.edit(SKILL, "Water.", "```sh\nls\nnpm install\n```"),
            "use-pnpm .claude/skills/a/SKILL.md:7",
        ),
    ];
    for (plant, expected) in faults {
        assert_eq!(found(plant(&healthy())), [expected]);
    }
}

#[test]
fn a_row_sees_every_file_and_only_the_other_kinds_that_it_names() {
    let project = healthy();
    project
        .write(".claude/skills/a/notes.md", "Notes.")
        .write("pkg/.claude/commands/go.md", "Go.")
        .write(".claude/agents/b.md", skill_with(""))
        .write(".claude/settings.json", r#"{"hooks": {"Stop": [{"matcher": "m", "hooks": [{"type": "command", "command": "true"}]}]}}"#)
        .rules("[inputs.findings]\nmatcher = 'text'\n[collect.findings]\nseen = { if = 'true', then.message = '{file_kind}' }\nhooked = { when.file_kind = 'hook', then.message = '{client} {name} {matcher}' }");
    let report = project.run("check --format json").json("findings");
    let ours: serde_json::Value = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] == "warning")
        .cloned()
        .collect();
    assert_eq!(
        column(&ours, "message"),
        [
            "subagent",
            "client-settings",
            "claude-code Stop m",
            "skill",
            "skill-page",
            "client-settings",
            "instructions",
            "plugin",
            "command"
        ]
    );
}

#[test]
fn an_absent_input_matches_nothing_and_one_of_the_wrong_type_is_reported() {
    let project = Sandbox::with_rules(
        "[inputs.findings]\ntags = { many = 'text' }\n[collect.findings.untagged]\nwhen.tags.not = 'ok'\nthen.message = 'no'",
    );
    assert_eq!(found(project.write(SKILL, skill_with(""))), [""; 0]);
    project.edit(SKILL, "name: a", "name: a\ntags: [old]");
    assert_eq!(found(&project), [format!("untagged {SKILL}:3")]);
    project.edit(SKILL, "[old]", "{a: b}");
    assert_eq!(found(&project), [format!("fact-type {SKILL}:3")]);
}

#[test]
fn a_fix_replaces_each_match_in_code_and_keeps_the_rest() {
    let project = Sandbox::with_rules(USE_PNPM);
    let text = |tool: &str| {
        format!(
            "Not npm install.\r\n`{tool} install` or `{tool} install -D`\r\n\r\n```\r\n{tool} install\r\n```\r\n"
        )
    };
    project.write("AGENTS.md", text("npm"));
    assert_eq!(
        found(&project),
        ["use-pnpm AGENTS.md:2", "use-pnpm AGENTS.md:5"]
    );
    project.run("check --fix --strict").exits(0);
    assert_eq!(project.read("AGENTS.md"), text("pnpm"));
}

#[test]
fn a_replacement_that_would_match_again_is_never_written() {
    let project = Sandbox::with_rules(&USE_PNPM.replace("\\b", ""));
    project
        .write("AGENTS.md", "`npm install`")
        .run("check --fix")
        .prints(&["matches its own `replace`"]);
    assert_eq!(project.read("AGENTS.md"), "`npm install`");
}

#[test]
fn an_allowance_covers_one_block_and_needs_a_reason_and_a_use() {
    let project = Sandbox::with_rules(USE_PNPM);
    let allow = "<!-- skillrules-allow use-pnpm: for users of npm -->";
    project.write("AGENTS.md", format!("{allow}\n```\nnpm install\n```\n`npm install`\n\n{allow}\nFine.\n\n<!-- skillrules-allow use-pnpm -->\n`npm install`\n"));
    assert_eq!(
        found(&project),
        [
            "use-pnpm AGENTS.md:5",
            "allowance-unused AGENTS.md:7",
            "allowance-invalid AGENTS.md:10",
            "use-pnpm AGENTS.md:11"
        ]
    );
    project
        .write("AGENTS.md", format!("{allow}\n`npm install`"))
        .rules(&format!(
            "locked = ['collect.findings.use-pnpm']\n{USE_PNPM}"
        ));
    assert_eq!(
        found(&project),
        ["allowance-invalid AGENTS.md:1", "use-pnpm AGENTS.md:2"]
    );
}

#[test]
fn an_older_row_keeps_to_skills_and_its_baseline_still_holds() {
    let project = Sandbox::with_files(&[("AGENTS.md", "old"), (SKILL, &skill_with("old\nold"))]);
    let rules = "[inputs.findings]\nfiles = 'text'\n[collect.findings.old]\nwhen = { content.contains = 'old', files = 'x' }\nthen.message = 'stale'";
    project.rules_of_version(2, rules);
    assert_eq!(
        project.run("check --fact files=x --format json").findings(),
        [format!("old {SKILL}:5"), format!("old {SKILL}:6")]
    );
    let entry = serde_json::json!({"path": SKILL, "code": "old", "severity": "warning", "subject": "", "message": "stale", "count": 1});
    project.write(
        "base.json",
        format!(r#"{{"version": 1, "findings": [{entry}]}}"#),
    );
    project
        .run("check --fact files=x --baseline base.json --strict")
        .exits(0);
}

#[test]
fn a_row_that_can_never_fire_is_named() {
    for (version, condition, message) in [
        (2, "path.glob = '**/AGENTS.md'", "never sees **/AGENTS.md"),
        (
            3,
            "file_kind = 'skill', path = '.claude/commands/a.md'",
            "whose kind is `command`",
        ),
        (
            3,
            "file_kind = 'hook', headings = 'a'",
            "nothing that it sees has `headings`",
        ),
    ] {
        let project = Sandbox::new();
        project.rules_of_version(
            version,
            &format!("[collect.findings.a]\nwhen = {{ {condition} }}\nthen.message = 'm'"),
        );
        project
            .run("rules check --strict")
            .exits(1)
            .prints(&[message, "rules.toml:2"]);
    }
}

#[cfg(unix)]
#[test]
fn a_rule_about_a_path_holds_when_that_path_is_a_link() {
    let project = healthy();
    project
        .remove("AGENTS.md")
        .write("CLAUDE.md", "`npm install`")
        .link("AGENTS.md", "CLAUDE.md");
    assert_eq!(
        found(&project),
        ["needs-testing AGENTS.md:1", "use-pnpm CLAUDE.md:1"]
    );
}
