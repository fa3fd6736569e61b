//! `select` on untidy, broken and hostile trees.

use pretty_assertions::assert_eq;

use crate::select::keys;
use crate::support::{Run, Sandbox};

fn beside_a_good_catalog(add: impl Fn(&Sandbox)) -> Run {
    let tree = Sandbox::new();
    add(tree.catalog("g/good", "required", "type: api"));
    let run = tree
        .run("select --phase review --capabilities api")
        .exits(0);
    assert!(keys(&run.json("pack")["required"]).contains(&"g/good"));
    run
}

#[test]
fn a_hurried_catalog_gives_the_clean_ones_pack() {
    let pack = |catalog: Vec<u8>, pattern: &str| {
        let tree = Sandbox::new();
        tree.write("src/patterns/g/c/catalog.md", catalog)
            .pattern("g/c/a", pattern)
            .pattern("g/c/b", "")
            .select("API")
    };
    let clean = "---\nartifact: catalog\nmandatory: required\nload_phase: [review]\ntype: api\nsub_patterns: [a, b]\n---\n";
    let hurried = "\u{feff}\r\n--- \r\nArtifact: Catalog\r\nMANDATORY: Required\r\nload-phase: Review\r\ntype: API\r\nsub-patterns: a, b\r\ndepends_on:\r\n---\r\n";
    let expected = pack(
        clean.into(),
        "scoring_enabled: true; max_positive_score: 8; go_nogo_threshold_pct: 80",
    );
    let pattern = "Scoring-Enabled: yes; max_positive_score: \"8\"; go-nogo-threshold-pct: 80%";
    assert_eq!(keys(&expected["required"]), ["g/c/a", "g/c/b", "g/c"]);
    assert_eq!(pack(hurried.into(), pattern), expected);
    assert_eq!(
        pack(
            hurried.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            pattern
        ),
        expected
    );
}

#[test]
fn a_malformed_catalog_is_named_with_its_line() {
    for (fields, expected) in [
        ("type: a: b", "catalog.md:5"),
        (
            "mandatory: optional",
            "catalog.md:5: malformed frontmatter, skipped: duplicate key `mandatory`",
        ),
        ("stack: {a: b}", "catalog.md:5"),
        ("load_phase:", "has no `load_phase`"),
    ] {
        beside_a_good_catalog(|tree| _ = tree.catalog("g/bad", "required", fields))
            .warns(&["g/bad/catalog.md", expected]);
    }
    beside_a_good_catalog(|tree| _ = tree.catalog("g/bad", "requird", ""))
        .warns(&["catalog.md:3", "did you mean `required`?"]);
}

#[test]
fn a_bad_score_or_question_costs_only_itself() {
    let run = beside_a_good_catalog(|tree| {
        tree.catalog(
            "g/c",
            "required",
            "type: api; sub_patterns: [p]; arch_questions: [{id: A}, {id: B, category: c}]",
        )
        .pattern("g/c/p", "scoring_enabled: true; max_positive_score: lots");
    });
    let pack = run
        .warns(&["p/pattern.md:4", "skipped a question"])
        .json("pack");
    assert_eq!(keys(&pack["required"]), ["g/c", "g/c/p", "g/good"]);
    assert_eq!(
        (
            &pack["arch_questions_by_category"]["C"][0]["id"],
            &pack["scoring_summary"]["total_max_positive_score"]
        ),
        (&"B".into(), &0.into())
    );
}

#[test]
fn cycles_and_dangling_names_warn_and_end() {
    let run = beside_a_good_catalog(|tree| {
        tree.catalog(
            "g/a",
            "required",
            "type: api; depends-on: [g/b, g/nope]; sub_patterns: [absent]",
        )
        .catalog("g/b", "required", "depends-on: [g/a]");
    });
    run.warns(&[
        "cycle detected in catalog depends-on: g/a → g/b → g/a",
        "g/a/catalog.md:6: `depends-on` names `g/nope`",
        "sub-pattern `absent`",
    ]);
}

#[test]
fn an_unknown_phase_or_capability_says_what_is_known() {
    let tree = Sandbox::new();
    tree.run("select --phase ship --capabilities api")
        .exits(2)
        .warns(&["ASSET_PHASE_INVALID", "`plan`, `implement`, `review`"]);
    tree.run("select --phase plan --capabilities securty")
        .exits(0)
        .warns(&[
            "did you mean `security`?",
            "no catalog.md files under src/patterns",
        ]);
}

#[test]
fn a_chain_of_twenty_thousand_is_followed_to_its_end() {
    let tree = Sandbox::new();
    for n in 0..20_000 {
        tree.catalog(
            &format!("g/c{n}"),
            "required",
            &format!(
                "depends-on: [g/c{}]; type: {}",
                (n + 1) % 20_000,
                if n == 0 { "api" } else { "x" }
            ),
        );
    }
    assert_eq!(keys(&tree.select("api")["required"]).len(), 20_000);
}

#[cfg(unix)]
#[test]
fn nothing_hangs_it_or_leads_it_out_of_the_root() {
    let run = beside_a_good_catalog(|tree| {
        tree.write("../out/pattern.md", "---\nartifact: sub-pattern\n---\n")
            .write("../out/catalog.md", "---\nartifact: catalog\nmandatory: required\nload_phase: review\ntype: api\n---\n")
            .catalog("g/c", "required", "type: api; depends-on: [../../../out]; sub_patterns: [../../../../../out, linked, /etc]")
            .link("src/patterns/g/c/linked", "../../../../../out")
            .link("src/patterns/g/away", "../../../../out")
            .link("src/patterns/g/file/catalog.md", "../../../../../out/catalog.md")
            .link("src/patterns/g/loop", "..")
            .fifo("src/patterns/g/pipe/catalog.md");
    });
    let run = run.warns(&[
        "g/pipe/catalog.md: skipped: not a regular file",
        "g/away: skipped: the path leads outside the root",
    ]);
    assert_eq!(keys(&run.json("pack")["required"]), ["g/c", "g/good"]);
}

#[cfg(unix)]
#[test]
fn a_new_file_may_be_named_through_a_link_to_the_root() {
    let project = Sandbox::with_files(&[("web/AGENTS.md", "Be kind.\n")]);
    let outside = project
        .link("../alias", "project")
        .path("..")
        .canonicalize()
        .unwrap()
        .join("alias/web/new/file.ts");
    project
        .run(&format!("select {}", outside.display()))
        .exits(0)
        .prints(&["web/AGENTS.md"]);
}
