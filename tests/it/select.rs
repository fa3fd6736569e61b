//! What `select` decides.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, items, texts};

impl Sandbox {
    /// `fields` are YAML lines split by `;`, after `mandatory`. Every phase loads it unless they say.
    pub fn catalog(&self, key: &str, mandatory: &str, fields: &str) -> &Self {
        let phases = if fields.contains("load_phase") {
            ""
        } else {
            "load_phase: [plan, implement, review]\n"
        };
        let text = format!(
            "---\nartifact: catalog\nmandatory: {mandatory}\n{phases}{}\n---\nAbout {key}.\n",
            fields.replace("; ", "\n")
        );
        self.write(&format!("src/patterns/{key}/catalog.md"), text)
    }

    pub fn pattern(&self, key: &str, fields: &str) -> &Self {
        let text = format!(
            "---\nartifact: sub-pattern\n{}\n---\nAbout {key}.\n",
            fields.replace("; ", "\n")
        );
        self.write(&format!("src/patterns/{key}/pattern.md"), text)
    }

    pub fn select(&self, options: &str) -> Value {
        self.run(&format!("select --phase review --capabilities {options}"))
            .exits(0)
            .json("pack")
    }
}

pub fn keys(paths: &Value) -> Vec<&str> {
    texts(paths)
        .into_iter()
        .map(|path| {
            path.trim_start_matches("src/patterns/")
                .rsplit_once('/')
                .unwrap()
                .0
        })
        .collect()
}

fn scored(most: i32, least: i32, go: i32, reservations: i32) -> String {
    format!(
        "scoring_enabled: true; max_positive_score: {most}; max_negative_score: {least}; go_nogo_threshold_pct: {go}; go_with_reservations_pct: {reservations}"
    )
}

fn worked_example() -> Sandbox {
    let tree = Sandbox::new();
    tree.catalog(
        "shared/architecture",
        "required",
        "sub_patterns: [hexagonal]",
    )
    .pattern("shared/architecture/hexagonal", &scored(40, -30, 80, 70))
    .catalog("shared/security", "required", "sub_patterns: [java]")
    .pattern("shared/security/java", &scored(28, -25, 85, 65))
    .catalog("shared/api", "recommended", "sub_patterns: [rest]")
    .pattern("shared/api/rest", "");
    tree
}

fn java_chain() -> Sandbox {
    let tree = Sandbox::new();
    let question = |id: &str, category: &str| {
        format!(
            "conflict-group: java-version; arch_questions: [{{id: {id}, category: {category}, inheritable: true}}]"
        )
    };
    tree.catalog(
        "p/java25",
        "required",
        "type: language; stack: [java]; depends-on: [p/java21]; conflict-group: java-version",
    )
    .catalog(
        "p/java21",
        "optional",
        &format!(
            "load_phase: [plan]; depends-on: [p/java11]; {}",
            question("JAVA21-P-01", "N")
        ),
    )
    .catalog(
        "p/java11",
        "recommended",
        &format!("stack: [java11]; {}", question("JAVA-P-01", "L")),
    );
    tree
}

#[test]
fn the_worked_example_gives_its_buckets_and_scores() {
    let pack = worked_example().select("java,api,security");
    assert_eq!(pack["capabilities"], json!(["java", "api", "security"]));
    assert_eq!(
        keys(&pack["required"]),
        [
            "shared/architecture",
            "shared/architecture/hexagonal",
            "shared/security",
            "shared/security/java"
        ]
    );
    assert_eq!(
        keys(&pack["recommended"]),
        ["shared/api", "shared/api/rest"]
    );
    let mut scoring = pack["scoring_summary"].clone();
    assert_eq!(
        keys(&scoring["assets_scored"].take()),
        ["shared/architecture/hexagonal", "shared/security/java"]
    );
    assert_eq!(scoring["patterns"].take()[1]["max_positive_score"], 28);
    assert_eq!(
        scoring,
        json!({"assets_scored": null, "patterns": null, "total_max_positive_score": 68, "total_max_negative_score": -55, "go_nogo_threshold_pct": 80, "go_with_reservations_pct": 65})
    );
}

#[test]
fn no_metadata_omits_its_fields_and_keeps_the_warnings() {
    let pack = worked_example().select("api --no-metadata");
    assert_eq!(
        (
            pack.get("scoring_summary"),
            pack.get("arch_questions_by_category")
        ),
        (None, None)
    );
    assert_eq!(pack["version_chain_warnings"], json!([]));
}

#[test]
fn a_stack_condition_binds_both_types() {
    let tree = Sandbox::new();
    tree.catalog("g/jdk", "required", "type: language; stack: [java]")
        .catalog("g/python", "required", "type: language; stack: [python]");
    assert_eq!(keys(&tree.select("java")["required"]), ["g/jdk"]);
    assert_eq!(keys(&tree.select("python")["required"]), ["g/python"]);
}

#[test]
fn explain_names_the_filter_that_left_each_catalog_out() {
    let tree = Sandbox::new();
    tree.catalog("g/a", "required", "type: api; status: removed")
        .catalog("g/b", "required", "type: api; load_phase: [plan]")
        .catalog("g/c", "required", "type: cache")
        .catalog("g/d", "required", "type: api; grouper: h")
        .catalog("g/e", "optional", "type: api")
        .catalog("g/f", "required", "type: api");
    let explained = &tree.select("api --grouper g --explain")["explain"];
    assert_eq!(
        column(&explained["excluded"], "filter"),
        ["status", "phase", "capability", "grouper", "optional"]
    );
    assert_eq!(explained["assets"][0]["rule"]["row"], "api");
}

#[test]
fn a_chain_inherits_the_bucket_and_names_its_source() {
    let pack = java_chain().select("java");
    assert_eq!(
        keys(&pack["required"]),
        ["p/java11", "p/java21", "p/java25"]
    );
    assert_eq!(
        pack["arch_questions_by_category"]["N"],
        json!([{
            "id": "JAVA21-P-01", "category": "N", "inheritable": true, "inherited": true,
            "source_asset": "src/patterns/p/java21/catalog.md", "chain_source": "src/patterns/p/java25/catalog.md",
        }])
    );
    assert_eq!(pack["conflict_warnings"], json!([]));
}

#[test]
fn the_chain_source_is_the_first_to_pull_it_in_depth_first() {
    let tree = Sandbox::new();
    tree.catalog("g/a", "recommended", "type: api; depends-on: [g/m, g/z]")
        .catalog("g/b", "required", "type: api; depends-on: [g/z]")
        .catalog("g/m", "optional", "depends-on: [g/z]")
        .catalog("g/z", "optional", "arch_questions: [{id: Z, category: C}]");
    let run = tree.run("select --phase review --capabilities api");
    let pack = run.json("pack");
    assert_eq!(
        pack["arch_questions_by_category"]["C"][0]["chain_source"],
        "src/patterns/g/m/catalog.md"
    );
    assert_eq!(
        (keys(&pack["required"]), keys(&pack["recommended"])),
        (vec!["g/b", "g/z"], vec!["g/a", "g/m"])
    );
    assert_eq!(run.stderr, "", "a diamond is not a cycle");
}

#[test]
fn a_direct_question_beats_an_inherited_one_of_the_same_id() {
    let tree = Sandbox::new();
    tree.catalog("g/a", "required", "arch_questions: [{id: Q, category: C}]")
        .catalog(
            "g/b",
            "required",
            "type: api; depends-on: [g/a]; arch_questions: [{id: Q, category: D}]",
        );
    assert_eq!(
        tree.select("api")["arch_questions_by_category"],
        json!({"D": [{"id": "Q", "category": "D", "source_asset": "src/patterns/g/b/catalog.md", "inherited": false}]})
    );
}

#[test]
fn deprecated_assets_are_listed_and_bring_nothing() {
    let tree = Sandbox::new();
    tree.catalog(
        "g/live",
        "required",
        "type: api; depends-on: [g/needed, g/gone]; sub_patterns: [old]",
    )
    .pattern("g/live/old", "status: deprecated")
    .catalog(
        "g/needed",
        "required",
        "status: deprecated; depends-on: [g/behind]",
    )
    .catalog("g/behind", "required", "")
    .catalog("g/gone", "required", "status: removed")
    .catalog("g/matched", "required", "type: api; status: deprecated");
    assert_eq!(
        keys(&tree.select("api")["deprecated"]),
        ["g/live/old", "g/needed"]
    );
    let pack = tree.select("api --include-optional");
    assert_eq!(
        (keys(&pack["required"]), keys(&pack["deprecated"])),
        (vec!["g/live"], vec!["g/live/old", "g/matched", "g/needed"])
    );
}

#[test]
fn sub_patterns_wait_for_each_other_in_any_order() {
    let tree = Sandbox::new();
    tree.catalog(
        "g/c",
        "required",
        "type: api; sub_patterns: [late, early, hen, egg, lone]",
    )
    .pattern("g/c/late", "depends-on: [g/c/early, g/c]")
    .pattern("g/c/early", "")
    .pattern("g/c/hen", "depends-on: [g/c/egg]")
    .pattern("g/c/egg", "depends-on: [g/c/hen]")
    .pattern("g/c/lone", "depends-on: [g/other]");
    let pack = tree.select("api");
    assert_eq!(keys(&pack["required"]), ["g/c", "g/c/early", "g/c/late"]);
    assert_eq!(
        column(&pack["skipped_sub_patterns"], "reason"),
        [
            "depends-on g/c/hen not active",
            "depends-on g/c/egg not active",
            "depends-on g/other not active"
        ]
    );
}

#[test]
fn all_three_kinds_of_conflict_are_found_and_only_errors_fail_strict() {
    let tree = Sandbox::new();
    tree.catalog(
        "g/a",
        "required",
        "type: api; conflict-group: web; conflicts-with: [g/b]; sub_patterns: [x, y]",
    )
    .catalog(
        "g/b",
        "required",
        "type: api; conflict-group: web; conflicts-with: [g/a]; conflict-severity: error",
    )
    .pattern("g/a/x", "conflict-group: style")
    .pattern("g/a/y", "conflict-group: style");
    let conflicts = &tree.select("api --strict")["conflict_warnings"];
    assert_eq!(
        column(conflicts, "type"),
        ["conflict-group", "explicit", "sub-pattern-conflict-group"]
    );
    assert_eq!(column(conflicts, "severity"), ["warning"; 3]);
    assert_eq!(
        (
            &conflicts[0]["directly_selected"],
            &conflicts[2]["sub_patterns"]
        ),
        (&json!(["g/a", "g/b"]), &json!(["x", "y"]))
    );

    tree.pattern("g/a/x", "conflict-group: style; conflict-severity: error");
    tree.run("select --phase review --capabilities api --strict")
        .exits(1)
        .warns(&["style"]);
}

#[test]
fn an_overlay_adds_direct_assets_without_their_chains() {
    let tree = java_chain();
    tree.catalog("p/old", "required", "status: deprecated")
        .write("../secret.md", "x")
        .write("notes.md", "x");
    let assets = [
        "src/patterns/p/java21/catalog.md",
        "src/patterns/p/old/catalog.md",
        "absent.md",
        "../secret.md",
    ];
    tree.write("o.json", json!({"selectedAssets": {"recommended": assets, "optional": ["notes.md"]}, "techProfile": {"a": 1}, "rationale": ["why"]}).to_string());
    let pack = tree.select("cache --overlay o.json");
    assert_eq!(
        (
            keys(&pack["recommended"]),
            keys(&pack["deprecated"]),
            keys(&pack["optional"])
        ),
        (vec!["p/java21"], vec!["p/old"], vec![])
    );
    assert_eq!(
        pack["arch_questions_by_category"]["N"][0]["inherited"],
        false
    );
    assert_eq!(column(&pack["gaps"], "path"), ["absent.md", "../secret.md"]);
    assert_eq!(
        (&pack["techProfile"], &pack["rationale"]),
        (&json!({"a": 1}), &json!(["why"]))
    );
}

#[test]
fn an_unreadable_overlay_is_a_rationale() {
    let pack = java_chain()
        .write("o.json", "{")
        .select("java --overlay o.json");
    assert_eq!(keys(&pack["required"]).len(), 3);
    assert!(texts(&pack["rationale"])[0].contains("o.json"));
}

#[test]
fn an_answer_behind_the_chain_is_warned_of_and_confirmed() {
    let tree = java_chain();
    let interview = |answer: &str| {
        let pack = tree
            .write("a.json", json!({"JAVA-P-01": answer}).to_string())
            .select("java --answers a.json --interview");
        let actions = items(&pack["interview"])
            .filter(|step| step["category"] == "L")
            .map(|step| step["action"].clone());
        (
            items(&pack["version_chain_warnings"]).count(),
            actions.collect::<Vec<_>>(),
        )
    };
    assert_eq!(interview("Java 21 (LTS)"), (1, vec![json!("confirm")]));
    assert_eq!(interview("Java 25, since 2025"), (0, vec![json!("skip")]));
    assert_eq!(interview(""), (0, vec![json!("ask")]));
}

#[test]
fn without_catalog_questions_the_interview_is_the_essential_ones() {
    let run = worked_example()
        .run("select --phase plan --capabilities api --interview")
        .warns(&["essential questions"]);
    let pack = run.json("pack");
    assert!(
        items(&pack["interview"]).count() > 0
            && items(&pack["interview"])
                .all(|step| step["essential"] == true && step["action"] == "ask")
    );
}

#[test]
fn detection_names_the_file_behind_each_capability() {
    let tree = Sandbox::example();
    tree.write("tools/Cargo.toml", "")
        .write("node_modules/x/package.json", "{}");
    let pack = tree
        .run("select --phase review --detect")
        .exits(0)
        .json("pack");
    let signals = &pack["techProfile"]["signals"];
    assert_eq!(
        column(signals, "capability"),
        [
            "api",
            "database",
            "java",
            "kafka",
            "messaging",
            "node",
            "react",
            "rust",
            "spring",
            "typescript"
        ]
    );
    assert_eq!(
        column(signals, "file")[4..8],
        [
            "pom.xml",
            "web/package.json",
            "web/package.json",
            "tools/Cargo.toml"
        ]
    );
}

#[test]
fn a_budget_drops_lower_buckets_and_never_required_ones() {
    let run = worked_example()
        .run("select --phase review --capabilities api --bundle --budget 1")
        .exits(0);
    let run = run
        .prints(&[
            "About shared/security/java.",
            "Dropped",
            "shared/api/rest/pattern.md",
            "estimated",
        ])
        .warns(&["over the budget"]);
    assert!(!run.stdout.contains("About shared/api") && !run.stdout.contains("artifact:"));
    let roomy = worked_example().select("api --budget 1000 --format json");
    assert_eq!(
        (
            items(&roomy["bundle"]["files"]).count(),
            &roomy["bundle"]["over_budget"]
        ),
        (6, &json!(false))
    );
}

#[test]
fn each_format_shows_the_pack() {
    let tree = java_chain();
    let shown = |format: &str| {
        tree.run(&format!(
            "select --phase review --capabilities java --format {format}"
        ))
        .exits(0)
    };
    shown("text").prints(&["Required\n  src/patterns/p/java11/catalog.md"]);
    shown("markdown").prints(&["## Required", "| N | JAVA21-P-01 |"]);
    shown("mermaid").prints(&["flowchart", "java25 --> c_p_2fjava21"]);
    tree.run("select --phase review --capabilities java --format sarif")
        .exits(2)
        .warns(&["mermaid"]);
}

#[test]
fn a_team_changes_mappings_buckets_and_templates_without_a_build() {
    let tree = Sandbox::new();
    tree.catalog("g/sqs", "required", "type: queue; depends-on: [g/base]")
        .catalog("g/s3", "required", "type: cloud")
        .catalog("g/base", "recommended", "type: queue");
    assert_eq!(keys(&tree.select("messaging,aws")["required"]), ["g/s3"]);

    tree.rules("[collect.capability]\nmessaging.when = { type = \"queue\" }\naws = false");
    assert_eq!(
        keys(&tree.select("messaging,aws")["required"]),
        ["g/base", "g/sqs"]
    );

    tree.write(
        "order.toml",
        "settings.select.bucket_precedence = [\"recommended\", \"required\", \"optional\"]",
    );
    assert_eq!(
        keys(&tree.select("messaging --rules order.toml")["recommended"]),
        ["g/base"]
    );

    tree.write(
        ".skillrules/templates/select.text.j2",
        "{{ required | length }} for {{ phase }}",
    );
    assert_eq!(
        tree.run("select --phase plan --capabilities messaging --format text")
            .stdout,
        "2 for plan"
    );
    assert_eq!(
        tree.feed(
            "--template - select --phase plan --capabilities x --format json",
            "{{ capabilities[0] }}"
        )
        .stdout,
        "x"
    );
}

#[test]
fn a_setting_takes_the_highest_threshold() {
    let pack = worked_example()
        .rules("settings.select.thresholds = \"maximum\"")
        .select("api");
    assert_eq!(
        (
            &pack["scoring_summary"]["go_nogo_threshold_pct"],
            &pack["scoring_summary"]["go_with_reservations_pct"]
        ),
        (&json!(85), &json!(70))
    );
}

#[test]
fn the_review_gate_holds_at_its_edges() {
    let tree = Sandbox::new();
    let verdict = |total: f64, go: Value, score: &str| {
        let pack = json!({"scoring_summary": {"total_max_positive_score": total, "go_nogo_threshold_pct": go, "go_with_reservations_pct": null}});
        let run = tree.feed(
            &format!("gate review --pack - --score {score} --format json"),
            &pack.to_string(),
        );
        (
            run.json("gate-review")["verdict"]
                .as_str()
                .unwrap()
                .to_owned(),
            run.code,
        )
    };
    assert_eq!(verdict(200.0, Value::Null, "160"), ("go".into(), 0));
    assert_eq!(
        verdict(200.0, Value::Null, "159"),
        ("go-with-reservations".into(), 0)
    );
    assert_eq!(
        verdict(200.0, Value::Null, "130"),
        ("go-with-reservations".into(), 0)
    );
    assert_eq!(verdict(200.0, Value::Null, "129"), ("no-go".into(), 1));
    assert_eq!(verdict(200.0, Value::Null, "-5"), ("no-go".into(), 1));
    assert_eq!(verdict(100.0, json!(58), "58"), ("go".into(), 0));
    tree.feed(
        "gate review --pack - --score 1",
        &java_chain().select("java").to_string(),
    )
    .exits(2)
    .warns(&["nothing in <input> is scored"]);
}

#[test]
fn an_overlay_cannot_bring_in_a_malformed_catalog() {
    let project = Sandbox::new();
    project
        .write(
            "src/patterns/g/a/catalog.md",
            "---\nartifact: catalog\nload_phase: plan\n---\n",
        )
        .write(
            "o.json",
            r#"{"selectedAssets": {"required": ["src/patterns/g/a/catalog.md"]}}"#,
        );
    let pack = project
        .run("select --phase plan --capabilities java --overlay o.json")
        .json("pack");
    assert_eq!(
        (texts(&pack["required"]), column(&pack["gaps"], "path")),
        (vec![], vec!["src/patterns/g/a/catalog.md"])
    );
}

#[test]
fn what_would_silently_change_a_pack_is_named() {
    let project = Sandbox::new();
    project.catalog(
        "g/a",
        "required",
        "type: api; status: depreciated; sub_patterns: p",
    );
    project
        .pattern("g/a/p", "conflict-severity: eror")
        .catalog("g/deep/down", "required", "");
    project
        .run("select --phase review --capabilities api")
        .exits(0)
        .warns(&[
            "did you mean `deprecated`?",
            "did you mean `error`?",
            "g/deep/down/catalog.md: skipped",
        ]);
    project
        .run("select --phase review --capabilities api --grouper gg")
        .warns(&["did you mean `g`?"]);
}

#[test]
fn a_review_score_may_be_a_share_and_cannot_pass_the_total() {
    let pack = r#"{"scoring_summary": {"total_max_positive_score": 200}}"#;
    let gate =
        |score: &str| Sandbox::new().feed(&format!("gate review --pack - --score {score}"), pack);
    gate("80%").exits(0).prints(&["160 of 200"]);
    gate("80").exits(1);
    gate("200").exits(0);
    gate("201")
        .exits(2)
        .warns(&["the most that the pack allows is 200"]);
}
