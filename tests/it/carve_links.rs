//! Links of every spelling still lead where they led, once their text has moved.

use pretty_assertions::assert_eq;

use crate::support::{Run, Sandbox, skill_with};

/// Splits out a section that holds `moved`, and gives that section. `kept` stays in the skeleton.
fn split(moved: &str, kept: &str) -> (String, Run) {
    let whole = skill_with(&format!(
        "# Ferns\n\nIntro.\n\n## Soil\n\n{moved}\n\n## Café\n\n{kept}\n"
    ));
    let project = Sandbox::with_files(&[("a/SKILL.md", &whole)]);
    let run = project.run("carve split a --section Soil").exits(0);
    let section = project.read("a/sections/soil.md");
    project.run("carve join a").exits(0);
    assert_eq!(project.read("a/SKILL.md"), whole);
    (section, run)
}

#[test]
fn a_destination_keeps_its_spelling_and_gains_the_way_up() {
    for (written, expected) in [
        (r"[a](my\_notes.md)", r"[a](../my\_notes.md)"),
        (r"[a](n\(1\).md 'or ](n)')", r"[a](../n\(1\).md 'or ](n)')"),
        ("[a](caf&eacute;&#95;.md)", "[a](../caf&eacute;&#95;.md)"),
        ("[a](<my notes.md>)", "[a](<../my notes.md>)"),
        ("[![a](x.png)](n(1).md)", "[![a](../x.png)](../n(1).md)"),
        ("> [a](\n> n.md)", "> [a](\n> ../n.md)"),
        (
            "[a]\n\n[a]: n\\*.md \"see ](x)\"",
            "[a]: ../n\\*.md \"see ](x)\"",
        ),
        ("a[^n]\n\n[^n]: [a](n.md)", "[^n]: [a](../n.md)"),
        (
            "<IMG SRC = x.png> <source srcset='y.png 1x, z.png 2x'>",
            "<IMG SRC = ../x.png> <source srcset='../y.png 1x, ../z.png 2x'>",
        ),
        (
            "[a](#caf%C3%A9) [b](#Café)",
            "[a](../SKILL.md#caf%C3%A9) [b](../SKILL.md#Café)",
        ),
        (
            "[a](#user-content-menu)",
            "[a](../SKILL.md#user-content-menu)",
        ),
        (
            "[a](https&#58;//example.com/a.md)",
            "[a](https&#58;//example.com/a.md)",
        ),
    ] {
        let (section, _) = split(written, "<a name=\"menu\"></a>Tea.");
        assert!(section.contains(expected), "{written} became {section}");
    }
}

#[test]
fn a_definition_is_found_however_its_label_is_spaced_and_cased() {
    let (section, _) = split(
        "[a][Big\nSTRASSE] and `[unused]`",
        "[big straße]: n.md\n[unused]: u.md",
    );
    assert!(
        section.contains("[big straße]: ../n.md") && !section.contains("u.md"),
        "{section}"
    );
}

#[test]
fn a_footnote_that_is_parted_from_its_text_is_named() {
    let (_, run) = split(
        "Loose.[^1] Dark.[^own]\n\n[^own]: Here.",
        "[^1]: Never packed.",
    );
    assert!(
        !run.warns(&["a/sections/soil.md", "`[^1]`"])
            .stderr
            .contains("[^own]")
    );
    split("[^1]: Never packed.", "Loose.[^1]")
        .1
        .warns(&["a/SKILL.md", "`[^1]`"]);
}
