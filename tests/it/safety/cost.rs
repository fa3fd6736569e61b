//! Cost has a bound, a passed limit is said, and a slip gets a hint.

use crate::support::Sandbox;

#[test]
fn regexes_are_charged_together() {
    let rows: String = (0..60)
        .map(|row| format!("r{row}.when.path.regex = '^\\w{{1,64}}/{row}$'\n"))
        .collect();
    let project = Sandbox::new();
    project.rules(&format!("[collect.mine]\n{rows}"));
    project
        .run("rules eval mine --fact path=a/1")
        .exits(2)
        .warns(&["rules-limit", "settings.limits.regex_size"]);
}

#[test]
fn an_if_is_charged_as_a_template_is() {
    let project = Sandbox::new();
    project.rules("[choose.mine]\na.if = '[[1]] | tojson(indent=99999) == 1'");
    project
        .run("rules eval mine")
        .exits(2)
        .warns(&["the indent is over the limit"]);
}

#[test]
fn passing_the_limit_of_imports_is_said() {
    let project = Sandbox::with_files(&[
        ("CLAUDE.md", "@a.md @b.md @c.md\n"),
        ("a.md", "A"),
        ("b.md", "B"),
        ("c.md", "C"),
    ]);
    project.rules("[settings.limits]\nimports = 2");
    for command in ["select a.ts", "export --to kiro --dry-run"] {
        project
            .run(command)
            .warns(&["CLAUDE.md", "settings.limits.imports"]);
    }
}

#[test]
fn toml_that_is_printed_has_no_raw_control_character() {
    let project = Sandbox::new();
    project.rules("[choose.mine]\notherwise = \"a\\u009bb\"");
    project
        .run("rules show mine --format toml")
        .prints(&[r"a\u009bb"]);
}

#[test]
fn a_slip_in_a_path_gets_a_hint_and_a_new_file_gets_none() {
    let project = Sandbox::with_files(&[
        ("AGENTS.md", "Be brief.\n"),
        ("web/cart.ts", ""),
        ("web/a.ts", ""),
        ("web/page1.ts", ""),
    ]);
    for slip in [
        "wbe/cart.ts",
        "Web/cart.ts",
        "web/crat.ts",
        "web/cart.ts:12:3",
        "@web/cart.ts",
        "M web/cart.ts",
        "b/web/cart.ts",
    ] {
        project
            .run(&format!("select '{slip}'"))
            .exits(0)
            .warns(&["did you mean `web/cart.ts`?"]);
    }
    assert_eq!(
        project
            .run("select web/b.ts web/page2.ts web/new/cart.ts")
            .stderr,
        ""
    );
}
