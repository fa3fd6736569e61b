//! `select --sheet` and `gate review --scores`, and the buckets of catalogs.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, texts};

const ACCESS: &str = "src/patterns/shared/security/access/pattern.md";

fn project() -> Sandbox {
    let catalog = |more: &str| {
        format!(
            "---\nartifact: catalog\nmandatory: recommended\nload_phase: [plan, review]\n{more}\n---\nRules."
        )
    };
    let pattern = |more: &str| {
        format!("---\nartifact: sub-pattern\nscoring_enabled: true\n{more}\n---\nA pattern.")
    };
    let questions = "arch_questions: [{id: Q1, category: C, question: Which style?, phase: plan}]";
    Sandbox::with_files(&[
        (
            "src/patterns/shared/security/catalog.md",
            &catalog("sub_patterns: [access]"),
        ),
        (
            ACCESS,
            &pattern(
                "max_positive_score: 20\nmax_negative_score: 5\ngo_nogo_threshold_pct: 90\ngo_with_reservations_pct: 75",
            ),
        ),
        (
            "src/patterns/backend/api/catalog.md",
            &catalog(&format!("type: api\nsub_patterns: [a-paging]\n{questions}")),
        ),
        (
            "src/patterns/backend/api/a-paging/pattern.md",
            &pattern("max_positive_score: 1000"),
        ),
    ])
}

/// The sheet, with a score for paging and one for access.
fn sheet(project: &Sandbox, scores: [i32; 2]) -> Value {
    let mut sheet = project
        .run("select --phase review --capabilities api --sheet")
        .exits(0)
        .json("sheet");
    for (index, score) in scores.into_iter().enumerate() {
        assert_eq!(sheet["patterns"][index]["score"], Value::Null);
        sheet["patterns"][index]["score"] = score.into();
    }
    sheet
}

#[test]
fn the_verdict_is_the_worst_patterns_by_its_own_thresholds() {
    let project = project();
    for (scores, verdict, code) in [
        ([800, 18], "go", 0),
        ([1000, 17], "go-with-reservations", 0),
        ([799, 20], "go-with-reservations", 0),
        ([1000, 14], "no-go", 1),
        ([1000, -5], "no-go", 1),
    ] {
        let review = project.feed(
            "gate review --scores - --format json",
            &sheet(&project, scores).to_string(),
        );
        assert_eq!(
            review.exits(code).json("gate-sheet")["verdict"],
            verdict,
            "{scores:?}"
        );
    }
}

#[test]
fn a_sheet_that_is_incomplete_out_of_range_or_edited_gives_no_go() {
    type Edit = fn(&mut Value);
    let project = project();
    let edits: [(Edit, &str); 10] = [
        (
            |sheet| sheet["request"]["checksum"] = Value::Null,
            "has been edited",
        ),
        (
            |sheet| sheet["patterns"][1]["max_positive_score"] = 100.into(),
            "not those of its file",
        ),
        (
            |sheet| sheet["patterns"][1]["score"] = Value::Null,
            "has no score",
        ),
        (
            |sheet| sheet["patterns"][1]["score"] = 21.into(),
            "from -5 to 20",
        ),
        (
            |sheet| sheet["patterns"][1]["score"] = "20%".into(),
            "no number of points",
        ),
        (
            |sheet| sheet["patterns"] = json!([sheet["patterns"][0]]),
            "the sheet lacks",
        ),
        (
            |sheet| sheet["patterns"][1] = sheet["patterns"][0].clone(),
            "scored twice",
        ),
        (
            |sheet| sheet["patterns"][1]["path"] = "x/pattern.md".into(),
            "does not select",
        ),
        (
            |sheet| sheet["request"]["grouper"] = "backend".into(),
            "has been edited",
        ),
        (|sheet| sheet["version"] = 2.into(), "upgrade skillrules"),
    ];
    for (edit, message) in edits {
        let mut sheet = sheet(&project, [1000, 20]);
        edit(&mut sheet);
        project
            .feed("gate review --scores -", &sheet.to_string())
            .exits(2)
            .warns(&[message]);
    }
}

#[test]
fn a_slip_that_would_take_a_pattern_out_of_the_review_stops_it() {
    for (file, from, to) in [
        (ACCESS, "scoring_enabled", "scoring_enable"),
        (ACCESS, "nogo_threshold", "nogo_treshold"),
        ("src/patterns/shared/security/catalog.md", "[access]", "[]"),
    ] {
        let project = project();
        project
            .edit(file, from, to)
            .run("select --phase review --capabilities api --sheet")
            .exits(2)
            .warns(&["access"]);
    }
}

#[test]
fn a_pattern_joins_a_catalog_that_exists() {
    let project = project();
    let catalog = "src/patterns/shared/security/catalog.md";
    let before = project.read(catalog);
    project
        .run("new --catalog shared/security --pattern secrets")
        .exits(0);
    assert_eq!(
        project.read(catalog),
        before.replace("[access]", r#"["access", "secrets"]"#)
    );
    project
        .run("new --catalog shared/security --pattern secrets")
        .exits(2)
        .warns(&["already exists"]);
}

#[test]
fn a_pattern_that_cannot_be_read_stops_the_review() {
    let project = project();
    project.edit(ACCESS, "score: 20", "score: [20");
    project
        .run("select --phase review --capabilities api --sheet")
        .exits(2)
        .warns(&["access/pattern.md"]);
}

#[test]
fn a_reviewers_note_stays_text_in_markdown() {
    let project = project();
    let mut sheet = sheet(&project, [1000, 20]);
    sheet["patterns"][0]["note"] = "a | b\n<img>".into();
    project
        .feed(
            "gate review --scores - --format markdown",
            &sheet.to_string(),
        )
        .prints(&["a \\| b"])
        .omits(&[" <img>"]);
}

#[test]
fn a_bundle_has_each_catalog_before_its_patterns_with_questions_and_points() {
    let pack = project()
        .run("select --phase review --capabilities api --bundle --format json")
        .json("pack");
    let files = &pack["bundle"]["files"];
    assert_eq!(
        column(files, "path")[..2],
        [
            "src/patterns/backend/api/catalog.md",
            "src/patterns/backend/api/a-paging/pattern.md"
        ]
    );
    let bodies = column(files, "body");
    assert!(
        bodies[0].ends_with("- Q1: Which style?") && bodies[3].contains("from -5 to 20 points"),
        "{bodies:?}"
    );
}

#[test]
fn an_interview_asks_a_question_only_in_its_phase() {
    for (phase, is_asked) in [("plan", true), ("review", false)] {
        let pack = project()
            .run(&format!(
                "select --phase {phase} --capabilities api --interview"
            ))
            .json("pack");
        assert_eq!(column(&pack["interview"], "id").contains(&"Q1"), is_asked);
        assert_eq!(
            column(&pack["arch_questions_by_category"]["C"], "id"),
            ["Q1"]
        );
    }
}

#[test]
fn a_rule_sets_a_catalogs_bucket_or_turns_it_off() {
    let project = project();
    project.rules("[choose.catalog_bucket]\nup = { when = { key = 'backend/api', phase = 'review' }, then = 'required' }\nout = { when = { grouper = 'shared', capabilities = 'api' }, then = 'off', priority = -1 }");
    let review = project
        .run("select --phase review --capabilities api --explain")
        .json("pack");
    assert_eq!(
        (
            texts(&review["required"]).len(),
            texts(&review["recommended"]).len()
        ),
        (2, 0)
    );
    assert_eq!(
        column(&review["explain"]["excluded"], "reason"),
        ["catalog_bucket.out turns it off"]
    );
    assert_eq!(
        project
            .run("select --phase plan --capabilities api")
            .json("pack")["required"],
        json!([])
    );
}
