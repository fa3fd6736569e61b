//! What `check` and `audit` skip to save time changes no answer.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, items, skill_with, texts};

const SKILL: &str = ".claude/skills/a/SKILL.md";

/// Every finding in the skill `a`, info included, as `code file:line`.
fn findings(project: &Sandbox) -> Vec<String> {
    let report = project.run("check --format json").json("findings");
    let in_skill = items(&report["findings"]).filter_map(|finding| {
        let file = finding["path"]
            .as_str()?
            .strip_prefix(".claude/skills/a/")?;
        Some(format!(
            "{} {file}:{}",
            finding["code"].as_str()?,
            finding["line"]
        ))
    });
    in_skill.collect()
}

#[test]
fn a_skill_whose_text_is_too_much_to_keep_gets_the_same_findings() {
    let filler = format!("\n```\n{}\n```\n", "a".repeat(300_000));
    for filler in ["", &filler] {
        let body = "# Ferns\n\nRun `tools/mist.py`. See [one](notes.md#soil), [two](notes.md#sand) and [three](#moss).\n";
        let project = Sandbox::with_files(&[
            (SKILL, &(skill_with(body) + filler)),
            (
                ".claude/skills/a/notes.md",
                &format!("# Soil\n\nRead `more.md`.\n{filler}"),
            ),
            (".claude/skills/a/more.md", "More.\n"),
            (".claude/skills/a/spare.md", "Spare.\n"),
            ("tools/mist.py", "print(1)\n"),
        ]);
        project.commit().remove("tools").commit();
        let mut found = findings(&project);
        found.retain(|finding| !finding.starts_with("size") && !finding.starts_with("start-cost"));
        assert_eq!(
            found,
            [
                "reference-missing SKILL.md:7",
                "heading-missing SKILL.md:7",
                "heading-missing SKILL.md:7",
                "file-unused spare.md:1"
            ]
        );
        project
            .run("list --client claude-code --format json")
            .prints(&["\"loaded\": true"]);
    }
}

#[test]
fn a_local_link_is_found_however_it_stands_among_links_to_the_web() {
    for (link, line) in [
        ("[a](gone.md)", 3),
        ("[a]( gone.md )", 3),
        ("[a](<gone.md>)", 3),
        ("[a]: gone.md", 3),
        ("> 1. [a]: gone.md", 3),
        ("[a]:\n  gone.md", 4),
        ("[a\nb]: gone.md", 4),
        ("[a\\[b]: gone.md", 3),
    ] {
        let page = format!("[Web](https://example.org/a.md) -> list[str]: text\n\n{link}\n");
        let project = Sandbox::with_files(&[
            (SKILL, &skill_with("Read notes.md.\n")),
            (".claude/skills/a/notes.md", &page),
        ]);
        assert_eq!(
            findings(&project),
            [format!("reference-missing notes.md:{line}")],
            "{link}"
        );
    }
}

#[test]
fn descriptions_that_differ_only_in_their_endings_overlap() {
    let project = Sandbox::new();
    project
        .skill(
            ".claude/skills/0",
            "Use for sorting, tying and dying seeds.",
        )
        .skill(".claude/skills/a", "Use when a seed is sorted, tied, dies.");
    assert_eq!(findings(&project), ["description-overlap SKILL.md:1"]);
}

#[test]
fn an_area_gets_the_rules_of_its_folder_in_any_letter_case_and_those_of_any_folder() {
    let rule = |globs: &str| format!("---\npaths: [{globs}]\n---\nFor {globs}.\n");
    let project = Sandbox::with_files(&[
        (".claude/rules/api.md", &rule("'src/api/*.ts'")),
        (".claude/rules/any.md", &rule("'**/*.ts'")),
        (".claude/rules/both.md", &rule("'lib/**', 'src/**'")),
        (".claude/rules/web.md", &rule("'src/web/**'")),
        ("Src/API/a.ts", ""),
        (
            "Src/CLAUDE.md",
            "The first file that the rule matches lies here.\n",
        ),
        ("src/api/b.ts", ""),
        ("Src/web/b.css", ""),
    ]);
    let audit = project
        .run("audit --clients claude-code --format json")
        .json("audit");
    let area = items(&audit["areas"])
        .find(|area| area["path"] == "src/api/*.ts")
        .unwrap();
    assert_eq!(
        texts(&area["clients"]["claude-code"]["files"]),
        [
            "Src/CLAUDE.md",
            ".claude/rules/any.md",
            ".claude/rules/api.md",
            ".claude/rules/both.md"
        ]
    );
}

#[test]
fn a_version_that_differs_is_reported_under_the_manifests_name() {
    let entry = r#"{"name": "listed", "source": "./p", "version": "1.0.0", "strict": false}"#;
    let project = Sandbox::with_files(&[
        (
            ".claude-plugin/marketplace.json",
            &format!(r#"{{"name": "m", "owner": {{"name": "Shed"}}, "plugins": [{entry}]}}"#),
        ),
        (
            "p/.claude-plugin/plugin.json",
            r#"{"name": "stated", "version": "2.0.0"}"#,
        ),
    ]);
    project
        .run("check")
        .prints(&["the entry for `stated` has version 1.0.0, and its manifest has 2.0.0"]);
}
