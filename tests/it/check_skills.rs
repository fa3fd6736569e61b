//! Each fault that `check` finds in skills, beside the nearest thing that is not one.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, column, items};

pub const DEMO: &str = ".claude/skills/demo/SKILL.md";
pub const SOUND: &str = "name: demo\ndescription: Labels seed trays. Use when sowing.";

impl Sandbox {
    /// With a frontmatter of two lines, the body starts on line 5.
    pub fn demo(frontmatter: &str, body: &str) -> Self {
        let project = Self::new();
        project.write(DEMO, format!("---\n{frontmatter}\n---\n{body}\n"));
        project
    }

    pub fn skill(&self, folder: &str, description: &str) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        self.write(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\n"),
        )
    }

    /// Errors and warnings as `code line`.
    #[track_caller]
    pub fn faults(&self, options: &str) -> Vec<String> {
        let findings = self
            .run(&format!("check --format json {options}"))
            .findings();
        findings
            .iter()
            .map(|finding| {
                format!(
                    "{} {}",
                    finding.split(' ').next().unwrap(),
                    finding.rsplit(':').next().unwrap()
                )
            })
            .collect()
    }
}

#[track_caller]
fn with_field(field: &str, expected: &[&str]) {
    assert_eq!(
        Sandbox::demo(&format!("{SOUND}\n{field}"), "").faults(""),
        expected,
        "{field}"
    );
}

#[track_caller]
fn with_body(body: &str, expected: &[&str]) {
    let project = Sandbox::demo(SOUND, body);
    project
        .write(".claude/skills/demo/references/sowing.md", "")
        .write("scripts/build.sh", "")
        .skill(".claude/skills/water", "Waters beds.");
    assert_eq!(
        project
            .write(".claude/skills/water/references/rain.md", "")
            .faults(""),
        expected,
        "{body}"
    );
}

#[test]
fn the_example_project_is_clean() {
    Sandbox::example().run("check --strict").exits(0);
}

#[test]
fn fields_that_clients_accept_are_not_findings() {
    for field in [
        "allowed-tools: [Read, Grep]",
        "user-invocable: No",
        "context: fork\nagent: Explore",
        "license:",
        "own: 1",
        "mode: x",
        "metadata:\n  tags: [a]",
        "when_to_use: \"a #1\" # why",
        "when_to_use: C# --- F#",
    ] {
        with_field(field, &[]);
    }
}

#[test]
fn each_fault_in_a_field_has_its_code_and_line() {
    with_field("when_to_use: Use when: asked", &["yaml-syntax 4"]);
    with_field(
        "when_to_use: \"never closed\nmodel: x\nshell: bash",
        &["yaml-syntax 4"],
    );
    with_field(
        "argument-hint: [a] [b]\neffort: huge",
        &["yaml-syntax 4", "schema 5"],
    );
    with_field("name: again", &["yaml-syntax 4"]);
    with_field("when_to_use: Sows\n  tray #4 too", &["yaml-comment-cut 5"]);
    with_field("argument-hint: [tray]", &["hint-not-text 4"]);
    with_field("Allowed_Tools: Read", &["key-misspelt 4"]);
    with_field("licence: MIT", &["key-misspelt 4"]);
    with_field("agent: Explore", &["schema 4"]);
    with_field("metadata:\n  version: 1.0", &[]);
}

#[test]
fn limits_count_characters_and_hold_at_equality() {
    let described = |length: usize| {
        Sandbox::demo(
            &format!("name: demo\ndescription: {}", "种".repeat(length)),
            "",
        )
        .faults("")
    };
    assert_eq!(
        (described(1024), described(1025)),
        (vec![], vec!["schema 3".to_owned()])
    );
}

#[test]
fn a_name_is_lowercase_portable_and_its_folders() {
    let named = |folder: &str| {
        Sandbox::new()
            .skill(&format!("skills/{folder}"), "Sows.")
            .faults("")
    };
    for bad in ["Demo", "a--b", "a_b", "Éa", "2048", &"a".repeat(65)] {
        assert_eq!(named(bad), ["schema 2"], "{bad}");
    }
    assert_eq!(named("säen"), ["name-portability 2"]);
    assert_eq!(
        Sandbox::demo("name: other", "").faults(""),
        ["name-folder 2"]
    );
    assert_eq!(
        Sandbox::demo(SOUND, "").faults("-C .claude/skills/demo ."),
        [""; 0]
    );
}

#[test]
fn the_client_decides_what_is_required_known_and_found() {
    let project = Sandbox::demo("model: x", "");
    assert_eq!(project.faults(""), [""; 0]);
    assert_eq!(
        project.faults("--client spec"),
        ["schema 1", "schema 1", "key-unknown 2"]
    );
    assert_eq!(
        Sandbox::demo(SOUND, "").faults("--client codex"),
        ["skill-not-loaded 1"]
    );
    assert_eq!(
        Sandbox::demo(&format!("{SOUND}\nallowed-tools: [Read]"), "").faults("--client claude-ai"),
        ["schema 4"]
    );
    assert_eq!(
        Sandbox::new()
            .skill(".claude/skills/garden/demo", "Sows.")
            .faults(""),
        ["skill-not-loaded 1"]
    );
    assert_eq!(
        Sandbox::new()
            .skill(".agents/skills/garden/demo", "Sows.")
            .faults(""),
        [""; 0]
    );
    assert_eq!(
        Sandbox::new()
            .skill(".claude/skill/demo", "Sows.")
            .faults(""),
        ["skill-not-loaded 1"]
    );
    project
        .run("check --client codx")
        .exits(2)
        .warns(&["did you mean `codex`?"]);
}

#[test]
fn a_file_can_be_wrong_as_a_whole() {
    let saved =
        |path: &str, bytes: Vec<u8>| Sandbox::new().write(path, bytes).run("check --format json");
    let text = format!("---\n{SOUND}\nlicence: é\n---\n");
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(
        saved(DEMO, utf16).exits(1).prints(&["UTF-16"]).findings(),
        [
            format!("encoding {DEMO}:1"),
            format!("key-misspelt {DEMO}:4")
        ]
    );
    saved(DEMO, format!("\u{feff}{text}").into())
        .exits(0)
        .prints(&["byte-order mark"]);
    saved(DEMO, text.chars().map(|c| c as u8).collect())
        .exits(1)
        .prints(&["is not UTF-8"]);
    saved(DEMO, "# Demo".into())
        .exits(1)
        .prints(&["frontmatter-missing"]);
    saved(".claude/skills/demo/Skill.md", text.into())
        .exits(1)
        .prints(&["file-name"]);
    saved("docs/skill.md", "# About skills".into())
        .exits(2)
        .warns(&["found nothing to check in the root"]);
}

#[test]
fn references_must_exist_unless_they_are_examples() {
    with_body(
        "See `references/sowing.md`, [it](./references/sowing.md) and `sh scripts/build.sh`.",
        &[],
    );
    with_body(
        "```\nreferences/no.md\n```\n`references/*.md` `scripts/{x}.sh` `src/no.rs` [a](url) [b](https://example.com/no.md)",
        &[],
    );
    with_body("The water skill has `references/rain.md`.", &[]);
    with_body("\nSee [notes](notes.md).", &["reference-missing 6"]);
    with_body(
        "Run `python ${CLAUDE_SKILL_DIR}/scripts/no.py -v`.",
        &["reference-missing 5"],
    );
    with_body("Read SOWING.md first.", &["reference-case 5"]);
    with_body("Read `references/Sowing.md`.", &["reference-case 5"]);
}

#[test]
fn repeats_of_a_warning_are_folded_for_a_person_and_not_for_a_program() {
    let project = Sandbox::demo(SOUND, "`assets/a.png`\n\n`assets/b.png`");
    project
        .run("check")
        .prints(&["also `assets/b.png` (line 7)", "2 warnings"]);
    assert_eq!(
        project
            .run("check --format json")
            .omits(&["also"])
            .findings()
            .len(),
        2
    );
    assert_eq!(
        project.run("check --format github").stdout.lines().count(),
        2
    );
}

#[test]
fn called_skills_must_exist() {
    with_body(
        "Skill(skill: \"water\") Skill(skill: \"plugin:x\") Skill(skill: \"{name}\")",
        &[],
    );
    with_body("Skill(skill: 'weed', args: \"x\")", &["skill-missing 5"]);
}

#[test]
fn prices_and_shell_parameters_are_told_from_arguments() {
    with_body("Sow tray $1 with $0, for \\$5.", &[]);
    with_body("The tray is in `$1`:\n```\n/sow 7, so $1 = 7\n```", &[]);
    with_body("A tray costs $1.50.", &["argument-placeholder 5"]);
    with_body(
        "Use $ARGUMENTS.\n```\nawk '{print $1}'\n```",
        &["argument-placeholder 7"],
    );
    with_body("Use $ARGUMENTS.\n```\nsow $1\n```", &[]);
}

#[test]
fn size_counts_tokens_and_lines() {
    // 5,000 tokens are 21,500 bytes, of which the last line break is one.
    let of_bytes = |bytes: usize| Sandbox::demo(SOUND, &"x".repeat(bytes - 1)).faults("");
    assert_eq!(
        (of_bytes(21_490), of_bytes(21_510)),
        (vec![], vec!["size 1".to_owned()])
    );

    let long = Sandbox::demo(SOUND, &format!("## Short\n## Long{}", "\nx".repeat(600)));
    assert_eq!(long.faults(""), [""; 0]);
    long.rules("[choose.size_tier]\ninfo.then = 'error'");
    let report = long.run("check --format json").exits(1).json("findings");
    assert_eq!(
        column(&report["findings"], "message"),
        ["606 lines are loaded on every use"]
    );
    assert!(column(&report["findings"], "help")[0].contains("are \"Long\""));
}

#[test]
fn skills_of_one_folder_must_differ_in_name_and_in_words() {
    let pair = |a: (&str, &str), b: (&str, &str)| {
        Sandbox::new().skill(a.0, a.1).skill(b.0, b.1).faults("")
    };
    assert_eq!(
        pair(
            (".agents/skills/a/sow", "Sows."),
            (".agents/skills/b/sow", "Reaps.")
        ),
        ["duplicate-name 1"]
    );
    assert_eq!(
        pair(
            (".agents/skills/sow", "Sows."),
            (".claude/skills/sow", "Sows.")
        ),
        [""; 0]
    );
    assert_eq!(
        pair(
            (".agents/skills/sow", "Sows."),
            (".codex/skills/sow", "Sows.")
        ),
        [""; 0]
    );
    assert_eq!(
        pair(
            ("skills/a", "Sows seeds in trays."),
            ("skills/b", "Sowing a seed tray.")
        ),
        ["description-overlap 1"]
    );
    let templated = |crop: &str| {
        format!(
            "Plans sowing dates, spacing, watering, feeding and harvest times for {crop} in small gardens."
        )
    };
    assert_eq!(
        pair(
            ("skills/leeks", &templated("leeks")),
            ("skills/beans", &templated("beans"))
        ),
        [""; 0]
    );
}

#[test]
fn the_listing_budget_holds_at_equality() {
    let project = Sandbox::new();
    (0..8).for_each(|n| {
        _ = project.skill(
            &format!(".claude/skills/s{n}"),
            &format!("{}{n}", "x".repeat(999)),
        );
    });
    assert_eq!(project.faults(""), [""; 0]);
    project
        .skill(".claude/skills/more", "y")
        .run("check")
        .exits(0)
        .prints(&["listing-budget", "8001 characters", "`s0` (1000)"]);
}

#[test]
fn a_team_adds_a_client_a_finding_a_schema_and_severities() {
    let project = Sandbox::with_rules(
        r#"[settings.clients.hoe]
           folders = [".hoe/skills"]
           owns = [".hoe"]
           required = ["license"]
           [collect.findings]
           no-trigger.when = { file_kind = "skill", description.not.contains = "use when" }
           no-trigger.then = { message = "say when to use it", severity = "error" }
           [choose.finding_severity]
           legacy = { when = { path.glob = "legacy/**" }, then = "off" }"#,
    );
    project.write(
        ".skillrules/schemas/skill.schema.json",
        r#"{"properties": {"owner": {"enum": ["garden"]}}}"#,
    );
    project
        .skill(".hoe/skills/sow", "Sows.\nowner: gardn")
        .skill("legacy/Old", "Old.");
    assert_eq!(project.faults(""), ["schema 1", "no-trigger 3", "schema 4"]);
    project
        .run("check --verbose")
        .prints(&["did you mean `garden`?", "0 warnings,"]);
    project
        .run("explain no-trigger")
        .exits(0)
        .prints(&["say when to use it"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_an_unreadable_file_stops_nothing() {
    let project = Sandbox::demo(SOUND, "");
    project
        .skill("../shared/far", "Far.\nlicence: x")
        .link(".claude/skills/far", "../../../shared/far")
        .link(".claude/skills/loop", "..")
        .fifo(".claude/skills/pipe/SKILL.md");
    project
        .skill("tools/near", "Near.")
        .link(".claude/skills/near", "../../tools/near");
    assert_eq!(
        project.faults("--client claude-code"),
        ["key-misspelt 4", "unreadable 1"]
    );
    assert_eq!(
        Sandbox::new()
            .skill("x/sow", "Sows.")
            .link(".codex/skills/sow/SKILL.md", "../../../x/sow/SKILL.md")
            .faults(""),
        ["skill-not-loaded 1"]
    );
}

#[test]
fn list_says_why_a_skill_is_not_loaded() {
    let project = Sandbox::demo(SOUND, "");
    project
        .skill(".agents/skills/bad", "\"open")
        .skill(".claude/skills/deep/er", "Deep.")
        .skill(".claude/skills/mine", "Mine.")
        .skill("../home/.claude/skills/mine", "Mine.")
        .skill("loose", "Loose.");
    let listing = crate::support::Run::of(
        project
            .command("list --format json")
            .env("HOME", project.path("../home")),
        "",
    )
    .exits(0)
    .json("list");
    let reasons: Vec<String> = items(&listing["skills"])
        .map(|skill| skill["reasons"].to_string())
        .collect();
    for (reason, expected) in reasons.iter().zip([
        "not valid YAML",
        "one folder below",
        "[]",
        "personal skill",
        "no client's",
    ]) {
        assert!(reason.contains(expected), "{reason}");
    }
    project
        .run("list --client codex")
        .exits(0)
        .prints(&["0 of 5 skills would load", "looks only in .agents/skills"]);
}

#[test]
fn a_short_key_is_misspelt_only_where_it_is_no_word_of_its_own() {
    let faults =
        |line: &str| Sandbox::demo(&format!("name: demo\ndescription: D.\n{line}"), "").faults("");
    assert_eq!(faults("hook: x"), ["key-misspelt 4"]);
    assert_eq!(faults("mode: x"), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_skill_linked_from_a_skipped_folder_is_checked() {
    let project = Sandbox::new();
    project.write("node_modules/kit/demo/SKILL.md", "no frontmatter\n");
    project.link(".claude/skills/demo", "../../node_modules/kit/demo");
    project.link(".agents/skills/demo", "../../node_modules/kit/demo");
    assert_eq!(
        project.faults("--client claude-code"),
        ["frontmatter-missing 1"]
    );
}

#[test]
fn a_size_tier_may_depend_on_the_client() {
    let project = Sandbox::with_rules(
        "[choose.size_tier]\nbrief = { when = { client = \"codex\", lines.min = 2 }, then = \"error\" }",
    );
    project.write(DEMO, "---\nname: demo\ndescription: Sorts.\n---\n");
    project.run("check").exits(0);
    project
        .run("check --client codex")
        .exits(1)
        .prints(&["error[size]"]);
}

#[cfg(unix)]
#[test]
fn a_skill_linked_into_a_clients_folder_is_loaded_by_it() {
    for (link, target) in [
        (".claude/skills/demo", "../../shared/demo"),
        (".claude/skills", "../shared"),
    ] {
        let project = Sandbox::new();
        project.skill("shared/demo", "Sorts.").link(link, target);
        project
            .run("list")
            .prints(&["(claude-code)", "1 of 1 skill would load"]);
    }
}

#[cfg(unix)]
#[test]
fn what_was_meant_as_a_skill_and_has_no_skill_file_is_named() {
    let (project, text) = (Sandbox::demo(SOUND, ""), "---\ndescription: Sorts.\n---\n");
    project
        .write(".claude/skills/README.md", "Our skills.")
        .write(".claude/skills/demo/skills.md", "");
    assert_eq!(project.faults(""), [""; 0]);
    project
        .write(".claude/skills/flat.md", text)
        .write(".claude/skills/pad/SKILL.md.txt", text);
    project.link(".claude/skills/gone", "../nowhere");
    assert_eq!(project.faults(""), ["skill-not-loaded 1"; 3]);
    project
        .run("list")
        .prints(&["flat/SKILL.md", "another name", "leads nowhere", "1 of 4"]);
}

#[test]
fn a_skill_file_among_a_skills_templates_is_no_skill_unless_it_is_named() {
    let project = Sandbox::demo(SOUND, "");
    project.write(
        ".claude/skills/demo/templates/SKILL.md",
        "---\nname: {{name}}\n---\n",
    );
    assert_eq!(project.faults(""), [""; 0]);
    project
        .run("check .claude/skills/demo/templates/SKILL.md")
        .exits(1);
    // This client looks at any depth, so it does load the sample.
    project
        .skill(".agents/skills/a", "Sorts.")
        .write(".agents/skills/a/examples/b/SKILL.md", "");
    assert_eq!(project.faults(""), ["frontmatter-missing 1"]);
}

#[test]
fn a_misshapen_line_is_named_at_its_own_place() {
    for (frontmatter, line, said) in [
        (
            "name: demo\ndescription: Sorts\nplants by name.",
            4,
            "neither indented",
        ),
        ("name:demo\ndescription: Sorts.", 2, "no space after it"),
        ("name: demo\ndescription:\u{a0}Sorts.", 3, "no-break space"),
        (
            "description: Sorts.\nmetadata:\n\towner: us",
            4,
            "with a tab",
        ),
    ] {
        let project = Sandbox::demo(frontmatter, "");
        assert_eq!(
            project.faults(""),
            [format!("yaml-syntax {line}")],
            "{frontmatter}"
        );
        project.run("check").prints(&[said]);
    }
}

#[test]
fn names_are_found_however_the_body_writes_them() {
    for (body, code) in [
        ("Call Skill(\"absent\").", "skill-missing 5"),
        ("Read `references\\absent.md`.", "reference-missing 5"),
        ("阅读FORMS.md文件", "reference-case 5"),
    ] {
        let project = Sandbox::demo(SOUND, body);
        project.write(".claude/skills/demo/forms.md", "");
        assert_eq!(project.faults(""), [code]);
    }
}

#[test]
fn from_inside_a_skill_its_siblings_are_known() {
    let project = Sandbox::demo(SOUND, "Call Skill(skill: \"other\").");
    project.skill(".claude/skills/other", "Waters.");
    assert_eq!(project.faults("-C .claude/skills/demo ."), [""; 0]);
}

#[test]
fn a_name_and_its_folder_may_compose_an_accent_differently() {
    let project = Sandbox::new();
    project.write(
        ".claude/skills/de\u{301}mo/SKILL.md",
        "---\nname: d\u{e9}mo\n---\n",
    );
    assert_eq!(project.faults(""), ["name-portability 2"]);
}

#[test]
fn a_name_that_every_project_has_is_no_misspelling_of_a_page() {
    let project = Sandbox::demo(SOUND, "Edit AGENTS.md, as `references/agents.md` says.");
    project.write(".claude/skills/demo/references/agents.md", "");
    assert_eq!(project.faults(""), [""; 0]);
}
