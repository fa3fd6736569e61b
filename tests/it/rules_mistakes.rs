//! What the author of a mistake in rules, schemas or templates is told.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

/// The mistake is on the last line of `rules`.
#[track_caller]
fn refused(rules: &str, said: &[&str]) {
    let place = format!(".skillrules/rules.toml:{}", rules.lines().count() + 1);
    let project = Sandbox::with_rules(rules);
    project
        .run("select --phase plan --capabilities api")
        .exits(2)
        .warns(said)
        .warns(&[&place]);
    project
        .run("rules check")
        .exits(1)
        .prints(said)
        .prints(&[&place]);
}

#[test]
fn a_misspelt_name_gets_the_nearest_valid_one() {
    refused(
        "[collect.capability]\nx.when = { tpye = \"a\" }",
        &["tpye", "did you mean `type`?"],
    );
    refused(
        "[collect.capability]\nx.when = { phase = [\"plan\", \"reveiw\"] }",
        &["did you mean `review`?"],
    );
    refused(
        "[collect.capability]\nawz = false",
        &["did you mean `aws`?"],
    );
    refused(
        "[collect.capability]\napi.wehn = { type = \"a\" }",
        &["did you mean `when`?"],
    );
    refused(
        "[collect.capability]\nx.when.type.contians = \"a\"",
        &["did you mean `contains`?"],
    );
    refused(
        "[choose.review_verdict]\ngo.then.pased = true",
        &["did you mean `passed`?"],
    );
    refused(
        "[settings.select]\npattern_dir = \"a\"",
        &["did you mean `patterns_dir`?"],
    );
    refused("[settings.selct]", &["did you mean `select`?"]);
    refused("[colect.capability]", &["did you mean `collect`?"]);
    refused("[facts]\nx = \"numbr\"", &["did you mean `number`?"]);
    refused(
        "[facts]\nx = { one = [\"left\"], default = \"lfet\" }",
        &["did you mean `left`?"],
    );
    refused(
        "[collect.t]\nx.when = { question_action = \"skp\" }",
        &["did you mean `skip`?"],
    );
}

#[test]
fn an_expression_is_checked_before_any_input_reaches_it() {
    refused(
        "[collect.t]\nx.if = \"reveiw_pct > 1\"",
        &["did you mean `review_pct`?"],
    );
    refused(
        "[collect.t]\nx.if = \"review_verdict.pased\"",
        &["did you mean `passed`?"],
    );
    refused(
        "[collect.t]\nx.if = \"phase == 'paln'\"",
        &["did you mean `plan`?"],
    );
    refused("[collect.t]\nx.if = \"type >= 90\"", &["it is text"]);
    refused(
        "[collect.t]\nx.if = \"review_pct + 1\"",
        &["not true or false"],
    );
    refused("[collect.t]\nx.if = \"review_pct >\"", &["this `if` fails"]);
    refused(
        &format!("[collect.t]\nx.if = \"true{}\"", " or true".repeat(30_000)),
        &["settings.limits.expression_bytes"],
    );
}

#[test]
fn a_row_or_table_that_cannot_work_is_refused() {
    refused(
        "[collect.capability]\nx.then = \"a\"",
        &["has no condition"],
    );
    refused(
        "[collect.t]\nx.when = { review_pct = \"50\" }",
        &["it is a number"],
    );
    refused(
        "[collect.t]\nx.when = { type = { min = 1 } }",
        &["`type` is not a number"],
    );
    refused(
        "[collect.t]\nx.when = { type = { regex = \"(\" } }",
        &["this regex is not valid"],
    );
    refused("[choose.capability]", &["write [collect.capability]"]);
    refused(
        "[settings.select]\nbucket_precedence = [\"required\"]",
        &["at least 3"],
    );
    refused(
        "[collect.t]\nx.when = { type = \"a\" }\nx.when = { type = \"b\" }",
        &["duplicate key `when`"],
    );
    refused(
        "[facts]\nmode = [\"lite\", \"standard\"]",
        &["built-in row `limits.strict`"],
    );
    refused(
        "[choose.t]\na.when = { phase = [\"plan\", \"review\"] }\nb.when = { phase = \"review\", go_pct.min = 3 }",
        &["overlaps `a`", "phase=review go_pct=3"],
    );
}

#[test]
fn tables_may_not_read_each_other() {
    let project =
        Sandbox::with_rules("[choose.a]\nx.when = { b = \"y\" }\n[choose.b]\ny.if = \"a == 'x'\"");
    project
        .run("rules eval a")
        .exits(2)
        .warns(&["a → b → a", "rules.toml:3"]);
}

#[test]
fn a_newer_version_says_to_upgrade_and_nothing_else() {
    let project = Sandbox::new();
    project.write(".skillrules/rules.toml", "version = 4\n[future]");
    assert_eq!(
        project.run("rules check --format json").exits(1).findings(),
        ["rules-version .skillrules/rules.toml:1"]
    );
    project.run("rules show").exits(2).warns(&["upgrade"]);
}

#[test]
fn all_mistakes_come_in_one_report() {
    let project = Sandbox::with_rules(
        "[collect.capability]\nawz = false\nx.when.tpye = 1\n[settings.select]\nthresholds = \"max\"",
    );
    let lines = [
        "rules-unknown .skillrules/rules.toml:3",
        "rules-unknown .skillrules/rules.toml:4",
        "rules-shape .skillrules/rules.toml:6",
    ];
    assert_eq!(project.run("rules check --format json").findings(), lines);
}

#[test]
fn rows_that_overlap_only_on_free_text_are_refused_when_an_input_meets_both() {
    let project =
        Sandbox::with_rules("[choose.t]\na.when.type.regex = 'a'\nb.when.type.regex = 'b'");
    project.run("rules eval t --fact type=a").exits(0);
    project
        .run("rules eval t --fact type=c")
        .exits(1)
        .prints(&["no row matches"]);
    project
        .run("rules eval t --fact type=ab")
        .exits(2)
        .warns(&["overlaps"]);
}

#[test]
fn analysis_finds_gaps_and_dead_rows() {
    let project = Sandbox::with_rules(
        "[choose.t]\na.when = { phase = \"plan\" }\nb.when = { phase = \"review\", go_pct = { min = 9, max = 1 } }",
    );
    let run = project.run("rules check").exits(1);
    run.prints(&[
        "`t` has no answer when phase is implement or review; for example `phase=implement`",
        "`t.b` can never win",
    ]);
}

#[test]
fn a_table_too_large_to_enumerate_says_so() {
    let facts: String = (0..40).map(|n| format!("f{n} = \"boolean\"\n")).collect();
    let rows: String = (0..20)
        .map(|n| {
            format!(
                "r{n} = {{ when = {{ f{n} = true, f{} = true }}, then = \"x\" }}\n",
                n + 20
            )
        })
        .collect();
    let project = Sandbox::with_rules(&format!(
        "settings.limits.analysis_steps = 100000\n[facts]\n{facts}[choose.t]\n{rows}"
    ));
    project
        .run("rules check")
        .exits(0)
        .prints(&["too large to enumerate"]);
    project
        .run("rules diff")
        .exits(0)
        .prints(&["too large to enumerate"]);
}

#[test]
fn a_test_that_could_not_fail_is_a_mistake() {
    let project =
        Sandbox::with_rules("[tests.a]\nexpect.capabilty = []\n[tests.b]\ngiven.type = \"api\"");
    project
        .run("rules test")
        .exits(2)
        .warns(&["did you mean `capability`?", "expects nothing"]);
    assert_eq!(project.run("rules check --format json").findings().len(), 2);
}

#[test]
fn a_teams_templates_and_schemas_are_checked() {
    let project = Sandbox::new();
    project
        .write(".skillrules/templates/select.text.j2", "ok\n{% if %}")
        .write(".skillrules/templates/selct.markdown.j2", "")
        .write(
            ".skillrules/schemas/catalog.schema.json",
            "{\n\"requird\": [\"owner\"]}",
        )
        .write(".skillrules/schemas/pattern.schema.json", "{\"type\": 3}")
        .write(
            ".skillrules/schemas/overlay.schema.json",
            "{\"$ref\": \"other.json\"}",
        );
    assert_eq!(
        project.run("rules check --format json").exits(1).findings(),
        [
            "schema-keyword .skillrules/schemas/catalog.schema.json:2",
            "schema-invalid .skillrules/schemas/overlay.schema.json:1",
            "schema-invalid .skillrules/schemas/pattern.schema.json:1",
            "template-unused .skillrules/templates/selct.markdown.j2:1",
            "template-invalid .skillrules/templates/select.text.j2:2",
        ]
    );
}

#[test]
fn a_teams_schema_gives_its_own_table_a_shape() {
    let project = Sandbox::with_rules("[choose.t]\notherwise = { dayz = 1 }");
    project.write(
        ".skillrules/schemas/then.schema.json",
        r#"{"properties": {"t": {"properties": {"days": {}}, "additionalProperties": false}}}"#,
    );
    project
        .run("rules eval t")
        .exits(2)
        .warns(&["rules.toml:3", "did you mean `days`?"]);
}

#[test]
fn a_built_in_fact_keeps_its_type() {
    for fact in [
        "score = 'text'",
        "phase = 'text'",
        "type = { many = 'text' }",
    ] {
        refused(
            &format!("[facts]\n{fact}"),
            &["built-in fact of another type"],
        );
    }
}

#[test]
fn removing_a_misspelt_table_of_settings_gets_the_nearest_name() {
    refused(
        "[settings.clients]\ncodx = false",
        &["no `codx` to remove", "did you mean `codex`?"],
    );
}

#[test]
fn a_name_that_only_a_job_looks_up_is_checked_too() {
    for (rules, meant) in [
        (
            "[settings.classify]\nprecedence = ['tool-wraper', 'reviewer']",
            "tool-wrapper",
        ),
        ("[settings.skills]\ndefault_client = 'anny'", "any"),
        ("[settings.new]\nclient = 'codx'", "codex"),
        ("[settings.hook]\nphase = 'implment'", "implement"),
        (
            "[collect.default_sub_patterns]\nstandalon.when = { archetype = 'reviewer' }",
            "standalone",
        ),
        (
            "[collect.reads]\ncode.then.must = ['{tsk}/spec.md']",
            "task",
        ),
        (
            "[collect.gaps]\nspec_stub.then.message = 'see {tsk_id}'",
            "task_id",
        ),
    ] {
        let advice = format!("did you mean `{meant}`?");
        Sandbox::with_rules(rules)
            .run("rules check --strict")
            .exits(1)
            .prints(&["rules.toml:3", &advice]);
    }
}

#[test]
fn a_catalog_outside_a_teams_listed_values_is_named_and_the_rest_served() {
    let project = Sandbox::with_rules("[facts]\nstack = ['java', 'spring']");
    project
        .catalog("a/new", "required", "stack: java")
        .catalog("a/old", "required", "stack: jaav");
    project
        .run("select --phase plan --capabilities java")
        .exits(0)
        .prints(&["a/new"])
        .warns(&["a/old/catalog.md", "`java`"]);
}

#[test]
fn a_patch_that_lifts_a_row_over_a_higher_priority_is_pointed_out() {
    let patch = "[choose.likely_mode]\nlite.when.task.contains = \"tweak\"";
    let (project, ask) = (
        Sandbox::with_rules(patch),
        "rules eval likely_mode --fact 'task=tweak payments'",
    );
    project.run(ask).prints(&["likely_mode = lite"]);
    project
        .run("rules check")
        .exits(0)
        .prints(&["rules-overtaken", "`strict.priority = 2`"]);

    project.rules(&format!("{patch}\nstrict.priority = 2"));
    project.run(ask).prints(&["likely_mode = strict"]);
    project.run("rules check --strict").exits(0);
}

#[test]
fn otherwise_false_is_an_answer_wherever_it_stands_in_a_new_table() {
    let yes = "yes = { when.phase = \"plan\", then = true }";
    for rows in [
        format!("{yes}\notherwise = false"),
        format!("otherwise = false\n{yes}"),
    ] {
        let project = Sandbox::with_rules(&format!("[choose.is_early]\n{rows}"));
        project
            .run("rules eval is_early --fact phase=review")
            .prints(&["is_early = false"]);
    }
}

#[test]
fn a_row_that_asks_for_a_fact_that_its_command_lacks_is_found_before_it_runs() {
    let checked = |rules: &str| Sandbox::with_rules(rules).run("rules check");
    checked("[collect.capability]\nx.when.name = \"api\"")
        .exits(1)
        .prints(&["`capability` is not given `name`", "`stack`"]);
    checked("[collect.capability]\nx.when.archetype = \"reviewer\"")
        .exits(1)
        .prints(&["not given `action`"]);
    checked("[collect.capability]\nx.when.keys = \"owner\"")
        .exits(1)
        .prints(&["always empty"]);
    // A team's own fact can come from `--fact`.
    checked("[facts]\nteam = \"text\"\n[collect.capability]\nx.when.team = \"a\"").exits(0);
    checked(
        "[facts]\nteam = \"text\"\n[collect.diagnostics]\nx = { when.team = \"a\", then = \"A.\" }",
    )
    .exits(0);
}
