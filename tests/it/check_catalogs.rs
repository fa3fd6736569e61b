//! What `check` finds in a tree of catalogs.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

#[track_caller]
fn finds(catalog: &str, pattern: &str, expected: &[&str]) {
    let tree = Sandbox::new();
    tree.catalog("g/a", "required", &format!("{catalog}; type: api"))
        .pattern("g/a/p", pattern)
        .catalog("g/b", "required", "depends-on: [g/a]; type: api");
    assert_eq!(tree.faults(""), expected, "{catalog} / {pattern}");
}

#[test]
fn each_fault_has_its_code_and_line() {
    finds(
        "Sub-Patterns: p",
        "depends-on: g/b; go_nogo_threshold_pct: 80%",
        &[],
    );
    finds("", "", &["sub-pattern-unlisted 1"]);
    finds("sub_patterns:\n- p\n- q", "", &["sub-pattern-missing 7"]);
    finds(
        "sub_patterns: p; depends-on: [g/c]; conflicts-with: [../x]",
        "depends-on: [g/a/q]",
        &[
            "dependency-missing 6",
            "dependency-missing 7",
            "dependency-missing 3",
        ],
    );
    finds(
        "sub_patterns: p; depends-on: [g/b]",
        "depends-on: [g/a/p]",
        &["dependency-cycle 3", "dependency-cycle 5"],
    );
    finds(
        "sub_patterns: p; arch_questions:\n- {id: Q, category: C}\n- {id: Q, category: D}",
        "",
        &["question-duplicate 8"],
    );
    finds(
        "sub_patterns: p",
        "go_nogo_threshold_pct: 60; go_with_reservations_pct: 61",
        &["scoring-order 4"],
    );
    finds(
        "sub_patterns: p",
        "arch_questions: [{id: Q}]",
        &["schema 3"],
    );
    finds(
        "load_phase: [reveiw]; sub_patterns: p; depnds-on: []",
        "status: retired",
        &["schema 4", "key-misspelt 6", "schema 3"],
    );
}

#[test]
fn one_file_is_checked_against_its_whole_tree() {
    let tree = Sandbox::new();
    tree.catalog("g/a", "required", "depends-on: [g/b]; type: api")
        .catalog("g/b", "required", "depends-on: [g/gone]");
    assert_eq!(tree.faults("src/patterns/g/a/catalog.md"), [""; 0]);
    assert_eq!(tree.faults("src/patterns/g/b"), ["dependency-missing 5"]);
}

#[test]
fn a_file_that_only_shares_the_name_is_left_alone() {
    Sandbox::new()
        .skill("skills/a", "A.")
        .write("skills/a/references/catalog.md", "# Seeds")
        .run("check --strict")
        .exits(0)
        .prints(&["1 file checked"]);
}

#[test]
fn a_catalog_at_a_depth_that_select_does_not_search_is_named() {
    for key in ["shallow", "too/deep/down"] {
        let tree = Sandbox::new();
        tree.catalog(key, "required", "type: api");
        assert_eq!(tree.faults(""), ["catalog-misplaced 1"], "{key}");
    }
}
