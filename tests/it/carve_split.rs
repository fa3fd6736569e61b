use std::fs;

use pretty_assertions::assert_eq;
use proptest::prelude::*;

use crate::support::{Sandbox, seeded};

const SKILL: &str = "demo/SKILL.md";
const GUARDS: &str = ".skillrules/guards.toml";
const HEADER: &str = "---\nname: demo\ndescription: Shows things.\n---\n# Demo\n\n";

fn demo(body: &str) -> Sandbox {
    let project = Sandbox::new();
    project.write(SKILL, format!("{HEADER}{body}"));
    project
}

fn filler(lines: usize) -> String {
    "A line.\n".repeat(lines)
}

/// Splits `demo`, checks it, joins it, and finds the project as it was.
#[track_caller]
pub fn round_trip(project: &Sandbox, options: &str) {
    let before = (project.files(), fs::read(project.path(SKILL)).unwrap());
    project.run(&format!("carve split demo {options}")).exits(0);
    project.run("carve check --strict").exits(0);
    project.run("carve join demo").exits(0);
    assert!((project.files(), fs::read(project.path(SKILL)).unwrap()) == before);
}

#[test]
fn the_largest_sections_move_until_the_skeleton_is_under_the_tier() {
    let project = demo(&format!(
        "## A\n{}## B\n{}## C\n{}## D\n{}",
        filler(200),
        filler(300),
        filler(250),
        filler(20)
    ));
    project
        .run("carve split demo --dry-run")
        .exits(0)
        .prints(&["sections/b.md"]);
    assert_eq!(project.files(), [SKILL]);
    project.run("carve split demo").exits(0);
    assert_eq!(
        project.files(),
        [
            GUARDS,
            SKILL,
            "demo/sections/b.md",
            "demo/sections/manifest.json"
        ]
    );
    let skeleton = project.read(SKILL);
    let places = ["## Section index", "## A", "> **STOP.**", "## C"]
        .map(|mark| skeleton.find(mark).unwrap());
    assert!(places.is_sorted() && skeleton.lines().count() < 500);
    project.run("check --strict").exits(0);
}

#[test]
fn links_and_anchors_keep_working() {
    let project = demo(
        "[to](#setup)\n\n## Setup\n\n[doc](references/a.md) [back](#use) [web](https://a.test/b) [ref][r]\n\n## Use\n\n[r]: references/a.md\n",
    );
    project.write("demo/references/a.md", "A");
    project.run("carve split demo --section Setup").exits(0);
    assert!(
        project
            .read(SKILL)
            .contains("[to](sections/setup.md#setup)")
    );
    let section = project.read("demo/sections/setup.md");
    for link in [
        "[doc](../references/a.md)",
        "[back](../SKILL.md#use)",
        "(https://a.test/b)",
        "[r]: ../references/a.md",
    ] {
        assert!(section.contains(link), "{link} in {section}");
    }
}

#[test]
fn join_keeps_edits_and_the_guards_keep_their_comments() {
    let project = demo("## A\n\nOld.\n\n## B\n\nKept.\n");
    let guards = "# Ask the release team first.\nversion = 1 # so far\n";
    project.write(GUARDS, guards);
    project.run("carve split demo --section A").exits(0);
    assert!(project.read(GUARDS).starts_with(guards));
    project
        .edit("demo/sections/a.md", "Old.", "New, see [b](../b.md).")
        .edit(SKILL, "Kept.", "Changed.");
    project.run("carve join demo").exits(0);
    assert_eq!(
        project.read(SKILL),
        format!("{HEADER}## A\n\nNew, see [b](b.md).\n\n## B\n\nChanged.\n")
    );
    assert_eq!(project.read(GUARDS), guards);
}

#[test]
fn split_refuses_with_the_reason_and_changes_nothing() {
    let project = demo("## Setup\n\nA.\n\n## Notes\n\nB.\n\n## Notes\n\nC.\n");
    let refuses = |options: &str, reason: &str| {
        let before = (project.files(), project.read(SKILL));
        project
            .run(&format!("carve split demo {options}"))
            .exits(2)
            .warns(&[reason]);
        assert_eq!((project.files(), project.read(SKILL)), before);
    };
    refuses("--section Stup", "did you mean `Setup`?");
    refuses("--section Notes", "lines 11, 15");
    refuses("", "needs no split");
    project.write("demo/SKILL.md.tmpl", "");
    refuses("--section Setup", "generated");
    project
        .remove("demo/SKILL.md.tmpl")
        .write(".skillrules", "a file, where the guard must go");
    refuses("--section Setup", "cannot write");
    project
        .remove(".skillrules")
        .run("carve split demo --section Setup")
        .exits(0);
    refuses("--section Notes", "already carved");
}

#[test]
fn join_refuses_rather_than_lose_a_section() {
    let project = demo("## A\n\nA.\n\n## B\n\nB.\n");
    project.run("carve split demo --section A").exits(0);
    project.write("demo/sections/extra.md", "Written since.");
    let before = project.files();
    project
        .run("carve join demo")
        .exits(2)
        .warns(&["sections/extra.md"]);
    assert_eq!(project.files(), before);
}

fn block() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec![
        "## Stems\n",
        "## Stems\n\n",
        "### Détail\n",
        "Title\n-----\n",
        "Prose.\n",
        "\n",
        "- item\n",
        "> quote\n",
        "```\n## Fenced\n[a](b.md)\n```\n",
        "<!--\n## Hidden\n-->\n",
        "[a](references/a.md)\n",
        "![i](../i.png \"t\")\n",
        "[s](#stems) [t](#stems-1) [u](SKILL.md#stems)\n",
        "[r][def]\n",
        "\n[def]: ./x.md\n\n",
        "| a |\n|---|\n| b |\n\n",
    ])
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn split_then_join_gives_back_every_byte(
        parts in prop::collection::vec(prop::collection::vec(block(), 0..8), 3),
        (crlf, mark, final_newline) in any::<(bool, bool, bool)>(),
    ) {
        let [a, b, c] = [0, 1, 2].map(|part| parts[part].concat());
        let text = format!("{}{HEADER}## Stems\n{a}{}## Stems\n{b}{}## End\n{c}", if mark { "\u{feff}" } else { "" }, filler(520), filler(520));
        let text = if final_newline { &text } else { text.trim_end() };
        let project = Sandbox::new();
        project.write(SKILL, if crlf { text.replace('\n', "\r\n") } else { text.to_owned() });
        round_trip(&project, "");
    }
}

#[test]
fn join_keeps_what_was_written_in_a_stop_or_the_index_and_shows_what_it_cannot() {
    let project = demo("## A\n\nA.\n\n## B\n\nB.\n");
    project.run("carve split demo --section A").exits(0);
    project
        .edit(
            SKILL,
            "from memory.\n",
            "from memory.\n> Never on Fridays.\n",
        )
        .edit(
            SKILL,
            "## Section index\n",
            "## Section index\n\nAsk first.\n",
        )
        .edit(SKILL, "When the task reaches", "At dawn, or at");
    project
        .run("carve join demo")
        .exits(0)
        .warns(&["dropped this line", "At dawn"]);
    assert_eq!(
        project.read(SKILL),
        format!("{HEADER}Ask first.\n\n> Never on Fridays.\n\n## A\n\nA.\n\n## B\n\nB.\n")
    );
}

#[test]
fn links_in_html_and_from_the_skills_other_files_follow_the_move_and_come_back() {
    let project = demo("## Use\n\n## Setup\n\n<img src=\"assets/a.png\"> <a href='#use'>use</a>\n");
    let notes = "[setup](../SKILL.md#setup) [use](../SKILL.md#use) [other](b.md#setup)\n";
    project.write("demo/references/a.md", notes);
    round_trip(&project, "--section Setup");
    assert_eq!(project.read("demo/references/a.md"), notes);

    project.run("carve split demo --section Setup").exits(0);
    assert_eq!(
        project.read("demo/references/a.md"),
        "[setup](../sections/setup.md#setup) [use](../SKILL.md#use) [other](b.md#setup)\n"
    );
    let section = project.read("demo/sections/setup.md");
    assert!(
        section.contains("<img src=\"../assets/a.png\"> <a href='../SKILL.md#use'>"),
        "{section}"
    );
}

#[test]
fn join_keeps_a_link_definition_added_among_the_copies_and_prints_a_changed_one() {
    let project = demo("## A\n\nSee [r] and [new].\n\n## B\n\n[r]: https://a.test/old\n");
    project.run("carve split demo --section A").exits(0);
    project.edit(
        "demo/sections/a.md",
        "/old\n",
        "/moved\n[new]: https://a.test/new\n",
    );
    project
        .run("carve join demo")
        .exits(0)
        .warns(&["[r]: https://a.test/moved"]);
    assert!(
        project
            .read(SKILL)
            .contains("[new].\n\n[new]: https://a.test/new\n")
    );
}

#[test]
fn a_stop_that_was_wrapped_anew_leaves_nothing_behind() {
    let body = "## A\n\nText.\n\n## B\n";
    let project = demo(body);
    project.run("carve split demo --section A").exits(0);
    project
        .edit(SKILL, " in full\n> and", " in full and")
        .edit(SKILL, ", read `", ",\n> read `");
    assert_eq!(project.run("carve join demo").exits(0).stderr, "");
    assert_eq!(project.read(SKILL), format!("{HEADER}{body}"));
}

#[test]
fn a_section_that_the_client_fills_in_moves_last_and_with_a_warning() {
    let project = demo(&format!(
        "## A\n$ARGUMENTS\n{}## B\n{}",
        filler(300),
        filler(250)
    ));
    project
        .run("carve split demo --dry-run")
        .exits(0)
        .prints(&["sections/b.md"]);
    project
        .run("carve split demo --section A")
        .exits(0)
        .warns(&["sections/a.md", "$ARGUMENTS"]);
}

#[test]
fn guards_that_cannot_be_written_back_are_refused() {
    let project = demo("## A\n\nText.\n");
    project.write("guards.yaml", "version: 1 # ours\n");
    for guards in ["-", "guards.yaml"] {
        let line = format!("carve split demo --section A --guards {guards}");
        project
            .feed(&line, "version = 1")
            .exits(2)
            .warns(&["cannot be changed in place"]);
    }
    assert_eq!(project.files(), [SKILL, "guards.yaml"]);
}

#[test]
fn from_inside_a_skill_the_projects_guards_are_neither_doubled_nor_missed() {
    let project = demo("## A\n\nText.\n");
    project.write(GUARDS, "version = 1\n");
    project
        .run("-C demo carve split . --section A")
        .exits(2)
        .warns(&["project at .."]);
    project.run("carve split demo --section A").exits(0);
    project.run("-C demo check . --strict").exits(0);
    project
        .run("-C demo carve check")
        .exits(2)
        .warns(&["`-C ..`"]);
}

#[test]
fn a_later_releases_baseline_is_not_replaced() {
    let project = Sandbox::example();
    project.write(
        ".skillrules/carve-baseline.json",
        r#"{"formatVersion": 2, "skills": {}}"#,
    );
    project.run("carve baseline").exits(2).warns(&["upgrade"]);
}

#[cfg(unix)]
#[test]
fn linked_files_and_another_files_own_anchors_are_left_alone() {
    let project = demo("See [a](#a).\n\n## A\n\nText.\n\n## Usage\n");
    let (own, shared) = ("[usage](#usage)\n", "[a](../SKILL.md#a)\n");
    project
        .link("demo/README.md", "SKILL.md")
        .write("demo/notes.md", own);
    project
        .write("shared/a.md", shared)
        .link("demo/references", "../shared");
    round_trip(&project, "--section A");
    project.run("carve split demo --section A").exits(0);
    assert_eq!(
        [project.read("demo/notes.md"), project.read("shared/a.md")],
        [own, shared]
    );
}

#[test]
fn a_line_added_to_a_stop_stays_though_the_stop_has_its_words() {
    let project = demo("## A\n\nText.\n");
    project.run("carve split demo --section A").exits(0);
    project
        .edit(
            SKILL,
            "memory.\n",
            "memory.\n> Do not\n> push on Fridays.\n",
        )
        .run("carve join demo")
        .exits(0);
    assert!(
        project
            .read(SKILL)
            .contains("> Do not\n> push on Fridays.\n")
    );
}

/// One line of about 260 tokens for each of `paragraphs`.
fn prose(paragraphs: usize) -> String {
    format!("{}\n\n", "word ".repeat(210)).repeat(paragraphs)
}

#[test]
fn examples_move_and_the_steps_stay_and_nothing_on_demand_is_required() {
    let project = demo(&format!(
        "## Core Workflow\n{}### Examples\n{}## Pricing\n{}## FAQ\nNone.\n",
        prose(9),
        prose(8),
        prose(5)
    ));
    round_trip(&project, "");
    let answer = project
        .run("carve split demo --format json")
        .exits(0)
        .json("carve-changes");
    assert!(answer["tokens"][1].as_u64().unwrap() <= 5000);
    assert_eq!(
        project.files(),
        [
            GUARDS,
            SKILL,
            "demo/sections/examples.md",
            "demo/sections/manifest.json"
        ]
    );
    assert!(project.read(GUARDS).contains("requiredReads = []"));
}

#[test]
fn named_steps_are_required_and_named_examples_are_not() {
    let project = demo("## Workflow\n\nA.\n\n## Examples\n\nB.\n");
    project
        .run("carve split demo --section Workflow --section Examples")
        .exits(0);
    assert!(
        project
            .read(GUARDS)
            .contains("requiredReads = [\"workflow.md\"]")
    );
}

#[test]
fn split_says_when_no_good_cut_reaches_the_budget() {
    let steps = format!("## The Task Loop\n{}", prose(30));
    demo(&steps)
        .run("carve split demo")
        .exits(2)
        .warns(&["no section worth moving"]);
    demo(&format!("{steps}## Troubleshooting\n{}", prose(2)))
        .run("carve split demo")
        .exits(0)
        .warns(&["does not reach the budget"]);
}

#[test]
fn a_link_from_another_skill_follows_the_move_and_comes_back() {
    let project = demo("## Soil\n\nA.\n\n## Light\n\nB.\n");
    let links = "[a](../demo/SKILL.md#light) [b](../demo/SKILL.md#soil) [c](SKILL.md#light)\n";
    project
        .write("other/SKILL.md", links)
        .run("carve split demo --section Light")
        .exits(0)
        .prints(&["wrote other/SKILL.md"]);
    assert_eq!(
        project.read("other/SKILL.md"),
        links.replacen("SKILL.md", "sections/light.md", 1)
    );
    project.run("carve join demo").exits(0);
    assert_eq!(project.read("other/SKILL.md"), links);
}
