//! Facts from documents, computed facts, and conditions on many values.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::Sandbox;

const APPROVAL: &str = r#"[inputs.approval]
size    = { one = "number", is = "added + removed" }
added   = { one = "number", from = "pr.additions" }
removed = { one = "number", from = "pr.deletions", default = 0 }
files   = { many = "text", from = "files.*.name" }
[choose.approval]
docs  = { when.files.all.glob = "**/*.md", then = 0, priority = 1 }
large = { when.size.over = 400, then = 2 }
otherwise = 1
[collect.notify]
lead.when.approval = 2
wide.when.labels.count.over = 1
[facts]
labels = { many = "text" }"#;

#[test]
fn a_document_in_any_syntax_gives_the_same_answer() {
    let project = Sandbox::with_rules(APPROVAL);
    for document in [
        r#"{"pr": {"additions": 400, "deletions": 1}, "size": 3, "files": [{"name": "a.rs"}]}"#,
        "pr: {additions: 400, deletions: 1}\nfiles:\n  - name: a.rs\n",
        "[pr]\nadditions = 401\n[[files]]\nname = 'a.rs'\n",
    ] {
        let decision = project
            .feed("rules eval approval --input - --format json", document)
            .exits(0)
            .json("decision");
        assert_eq!(
            [&decision["answer"], &decision["computed"][0]["value"]],
            [2, 401]
        );
    }
}

#[test]
fn bounds_are_strict_and_all_needs_a_member() {
    let lines = [
        json!({"pr": {"additions": 400}}),
        json!({"pr": {"additions": 900}, "files": []}),
        json!({"pr": {"additions": 900}, "files": [{"name": "a.md"}, {"name": "b/c.md"}]}),
        json!({"pr": {"additions": 900}, "files": [{"name": "a.md"}, {"name": "c.rs"}]}),
    ];
    let input: String = lines.iter().map(|line| line.to_string() + "\n").collect();
    let run = Sandbox::with_rules(APPROVAL)
        .feed("rules eval approval --batch -", &input)
        .exits(0);
    let answers: Vec<&str> = run.stdout.lines().map(|line| &line[10..11]).collect();
    assert_eq!(answers, ["1", "2", "0", "2"]);
}

#[test]
fn a_typed_fact_beats_the_document_and_several_tables_answer_together() {
    let project = Sandbox::with_rules(APPROVAL);
    let line = "rules eval approval notify --input - --fact added=500 --format json";
    let run = project.feed(line, r#"{"pr": {"additions": "few"}, "labels": "a,b"}"#);
    assert_eq!(
        run.exits(0).json("decisions")["answers"],
        json!({"approval": 2, "notify": ["lead"]})
    );
}

#[test]
fn a_value_of_the_wrong_type_is_named_by_its_path_and_line() {
    let project = Sandbox::with_rules(APPROVAL);
    project.write(
        "e.yaml",
        "pr:\n  additions: 1\nfiles:\n  - name: a\n  - name: {b: c}\n",
    );
    project
        .run("rules eval approval --input e.yaml")
        .exits(2)
        .warns(&["`files.1.name` must be text", "e.yaml:5"]);
    project
        .feed("rules eval approval --input -", "{}")
        .exits(2)
        .warns(&["needs `added`", "no `pr.additions`"]);
}

#[test]
fn a_fact_can_be_kept_from_documents() {
    let project = Sandbox::with_rules(
        "[facts]\ntrusted = { one = 'boolean', from = false, default = false }\n[choose.t]\nyes.when.trusted = true\notherwise = 'no'",
    );
    project
        .feed("rules eval t --input -", r#"{"trusted": true}"#)
        .exits(0)
        .prints(&["t = no"]);
}

#[test]
fn a_test_gives_a_computed_fact_or_its_sources_and_coverage_has_a_floor() {
    let tests = "[tests]\na = { given.size = 401, expect.approval = 2 }\nb = { given.added = 400, expect.approval = 1 }";
    let project = Sandbox::with_rules(&format!("{APPROVAL}\n{tests}"));
    project
        .run("rules test --min 40")
        .exits(0)
        .prints(&["Your tests: 2 passed, 0 failed, 3 rows uncovered"]);
    project
        .run("rules test --coverage --min 41")
        .exits(1)
        .warns(&["cover 40%"]);
}

#[test]
fn each_mistake_in_a_fact_or_condition_is_refused_with_its_line() {
    for (rules, message, line) in [
        (
            "[facts]\na = { one = 'number', is = 'b' }\nb = { one = 'number', is = 'a + 1' }",
            "a cycle: a → b → a",
            3,
        ),
        (
            "[facts]\na = 'text'\nb = { one = 'number', is = 'a' }",
            "which is not a number",
            4,
        ),
        (
            "[facts]\na = { one = 'text', from = 'x.*.y' }",
            "gives many",
            3,
        ),
        (
            "[facts]\na = { one = 'number', is = 'size_tier' }",
            "is a table",
            3,
        ),
        (
            "[facts]\nlines = { one = 'number', is = '1' }",
            "built-in fact",
            3,
        ),
        ("[choose.t]\na.when.lines.count = 1", "has one value", 3),
        (
            "[choose.t]\na.when.keys.count = 'x'",
            "`count` cannot be `x`",
            3,
        ),
        (
            "[choose.t]\na.when.lines = { min = 1, over = 2 }",
            "the same end",
            3,
        ),
        (
            "[choose.t]\na.when.lines.max = 2026-01-01",
            "give a date as",
            3,
        ),
        (
            "[choose.t]\na.when.keys.all = 'x'\nb.when.keys.count = 2",
            "both match `keys=x,x`",
            4,
        ),
    ] {
        Sandbox::with_rules(rules)
            .run("rules check")
            .exits(1)
            .prints(&[message, &format!("rules.toml:{line}:")]);
    }
}

#[test]
fn a_row_is_dead_by_one_cell_whatever_pattern_stands_beside_it() {
    for kind in ["choose", "collect"] {
        let rules = format!(
            "[{kind}.t]\na.when = {{ path.regex = 'x', lines = {{ over = 3, under = 3 }} }}"
        );
        Sandbox::with_rules(&rules)
            .run("rules check")
            .prints(&["`t.a` can never match"]);
    }
}

#[test]
fn a_later_layer_cannot_change_what_a_locked_row_is_computed_from() {
    let project = Sandbox::with_rules(
        "extends = ['org']\n[inputs.approval]\nadded = { one = 'number', from = 'pr.zero' }",
    );
    project.write(
        "org/rules.toml",
        format!("version = 3\nlocked = ['choose.approval.large']\n{APPROVAL}"),
    );
    project
        .run("rules check")
        .exits(1)
        .prints(&["rules-locked", "source of `added`"]);
}

#[test]
fn a_policy_folder_brings_its_schemas_and_its_locks_bind_the_project() {
    let project = Sandbox::new();
    project
        .write("a/SKILL.md", crate::support::skill_with("Water."))
        .write(
            "../org/schemas/skill.schema.json",
            r#"{"required": ["owner"]}"#,
        )
        .write(
            "../org/rules.toml",
            "version = 3\nlocked = ['choose.limits.strict']",
        );
    project
        .run("--rules ../org check")
        .exits(1)
        .prints(&["has no `owner`"]);
    project.rules("choose.limits.strict.then.min_score = 1");
    project
        .run("--rules ../org check")
        .exits(2)
        .prints(&["rules-locked"]);
}

#[test]
fn a_part_of_a_schema_that_asserts_nothing_is_named() {
    let draft_7 = r#""$schema": "http://json-schema.org/draft-07/schema#""#;
    for (schema, message) in [
        (
            r#"{"properties": {"a": {"format": "e-mail"}}}"#.to_owned(),
            "did you mean `email`",
        ),
        (
            r#"{"properties": {"a": {"type": "array", "minLength": 1}}}"#.to_owned(),
            "is for the type `string`",
        ),
        (r#"{"then": {"required": ["a"]}}"#.to_owned(), "has no `if`"),
        (
            format!(r#"{{{draft_7}, "dependentRequired": {{}}}}"#),
            "is not in the draft",
        ),
        (
            format!(
                r##"{{{draft_7}, "definitions": {{"a": {{}}}}, "not": {{"$ref": "#/definitions/a", "type": "null"}}}}"##
            ),
            "beside `$ref`",
        ),
    ] {
        let project = Sandbox::with_files(&[(".skillrules/schemas/skill.schema.json", &schema)]);
        project
            .run("rules check --strict")
            .exits(1)
            .prints(&[message]);
    }
}

#[test]
fn the_editors_schema_marks_a_misspelt_setting_or_answer() {
    let schema = serde_json::from_str(&Sandbox::new().run("rules schema rules").stdout).unwrap();
    for (rules, is_valid) in [
        ("settings.route.min_confidence = 0.5", true),
        ("settings.route.min_confidense = 0.5", false),
        ("settings.clients.codex = false", true),
        ("choose.limits.lite.then.min_score = 1", true),
        ("choose.limits.lite.then.min_scor = 1", false),
        ("collect.findings.a.when.files.al = 'x'", false),
    ] {
        assert_eq!(
            jsonschema::is_valid(&schema, &toml::from_str(rules).unwrap()),
            is_valid,
            "{rules}"
        );
    }
}
