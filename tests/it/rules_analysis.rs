//! Ties, the cost of a search, and what loading leaves for later.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, items};

const RIVALS: &str = "[facts]\nwet = 'boolean'\ndark = 'boolean'\ncold = 'boolean'\n[choose.t]\nfern.when.wet = true\nmoss.when.dark = true\notherwise = 'grass'\n";

fn values(count: usize) -> String {
    format!("{:?}", Vec::from_iter((0..count).map(|n| format!("v{n}"))))
}

#[test]
fn a_tie_that_higher_rows_settle_is_no_tie() {
    for higher in [
        "both = { when = { wet = true, dark = true }, priority = 1 }",
        "both = { when.cold = true, priority = 1 }\nwarm = { when = { cold = false, wet = true }, priority = 2 }",
    ] {
        let project = Sandbox::with_rules(&format!("{RIVALS}{higher}"));
        project.run("rules check").exits(0);
        project
            .run("rules eval t --fact wet=true dark=true cold=true")
            .exits(0)
            .prints(&["t = both"]);
    }
}

#[test]
fn a_tie_that_a_higher_row_settles_only_in_part_is_refused_with_the_rest() {
    let project = Sandbox::with_rules(&format!(
        "{RIVALS}ice = {{ when.cold = true, priority = 1 }}"
    ));
    project
        .run("rules eval t")
        .exits(2)
        .warns(&["rules-overlap", "wet=true dark=true cold=false"]);
}

#[test]
fn a_ladder_of_priorities_is_analysed_whichever_way_up_it_is_written() {
    let facts = String::from_iter((0..30).map(|n| format!("f{n} = 'boolean'\n")));
    let rows = String::from_iter(
        (0..30).map(|n| format!("r{n} = {{ when.f{n} = true, priority = {n} }}\n")),
    );
    Sandbox::with_rules(&format!(
        "[facts]\n{facts}[choose.t]\n{rows}otherwise = 'none'"
    ))
    .run("rules check --strict")
    .exits(0);
}

#[test]
fn a_long_list_is_one_case_to_a_diff() {
    let project = Sandbox::with_rules(&format!(
        "[collect.capability]\nweb.when.stack = {}",
        values(99)
    ));
    let diff = project
        .run("rules diff --format json")
        .exits(0)
        .json("rules-diff");
    let table = items(&diff["tables"])
        .find(|table| table["table"] == "capability")
        .unwrap();
    assert_eq!(
        (
            items(&table["caveats"]).count(),
            items(&table["changes"][0]["inputs"]).count()
        ),
        (0, 1)
    );
    assert!(
        table["changes"][0]["inputs"][0]
            .as_str()
            .unwrap()
            .starts_with("stack has v0 or v1 or ")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_list_is_analysed_or_refused_within_the_memory() {
    let row = format!(
        "[choose.t]\notherwise = 'no'\nr.when.stack = {}",
        values(8000)
    );
    Sandbox::with_rules(&row)
        .capped("rules check --strict")
        .exits(0);
    Sandbox::with_rules(&format!("{row}\nr.if = 'stack | length > 1'"))
        .capped("rules check")
        .prints(&["rules-too-large"]);
}

#[test]
fn one_overlap_is_found_among_thousands_of_ranges() {
    let rows = String::from_iter(
        (0..4000)
            .map(|n| format!("r{n}.when.lines = {{ min = {n}0, max = {n}9 }}\n"))
            .skip(1),
    );
    let project = Sandbox::with_rules(&format!(
        "[choose.t]\n{rows}late.when.lines = {{ min = 39999 }}"
    ));
    project
        .run("rules eval size_tier --fact lines=1")
        .exits(2)
        .warns(&["`t.late` overlaps `r3999`"]);
}

#[test]
fn a_regex_is_compiled_only_for_a_command_that_reads_its_table() {
    let project = Sandbox::with_rules(
        "[choose.t]\nhuge.when.path.regex = '\\w{900}'\nplain.when.path = 'a'\notherwise = 'no'",
    );
    project.run("rules eval size_tier --fact lines=1").exits(0);
    project
        .run("rules eval t --fact path=a")
        .exits(2)
        .warns(&["rules.toml:3", "size limit"]);
    project.run("rules check").exits(1).prints(&["size limit"]);
    project
        .rules("[choose.t]\nopen.when.path.regex = '(a'")
        .run("rules eval size_tier")
        .exits(2)
        .warns(&["unclosed group"]);
}

#[test]
fn shown_rules_load_again_after_a_later_layer_removed_a_teams_row() {
    let project = Sandbox::with_rules("[collect.capability]\nqueue.when.type = 'queue'");
    let shown = project
        .write(
            "more.toml",
            "[collect.capability]\nqueue = false\naws = false",
        )
        .run("--rules more.toml rules show --format toml");
    let flat = Sandbox::with_files(&[(
        ".skillrules/rules.toml",
        &shown.prints(&["aws = false"]).stdout,
    )]);
    flat.run("rules check").exits(0);
}

#[test]
fn a_number_that_is_not_finite_is_refused_where_it_stands() {
    for row in [
        "otherwise.cap = inf",
        "r = { when.lines.max = -inf }",
        "otherwise = [nan]",
    ] {
        Sandbox::with_rules(&format!("[choose.t]\n{row}"))
            .run("rules eval t")
            .exits(2)
            .warns(&["rules.toml:3", "not a finite number"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_template_cannot_grow_a_value_for_free() {
    for template in [
        "{% set n = namespace(l=[1]) %}{% for _ in range(60) %}{% set n.l = n.l + n.l %}{% endfor %}",
        "{% macro f(l) %}{{ f((l)+l[:]) }}{% endmacro %}{{ f([1]) }}",
        "{{ [[1]] | tojson(indent=3000000000) }}",
        "{{ [[1]] | tojson(3000000000) }}",
    ] {
        let project = Sandbox::with_files(&[("t.j2", template)]);
        project
            .capped("rules eval size_tier --fact lines=1 --template t.j2")
            .exits(2)
            .warns(&["t.j2:1", "limit"]);
    }
    let sums = Sandbox::with_files(&[(
        "t.j2",
        "{% set a = [1] %}{{ (a + a) | tojson }} {{ a[0] + 1 }} a + b",
    )]);
    assert_eq!(
        sums.run("rules eval size_tier --fact lines=1 --template t.j2")
            .stdout,
        "[1, 1] 2 a + b"
    );
}
