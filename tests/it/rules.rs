//! The rules language, and the commands that work on it.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_valid, column, items, repository};

const SHIPPING: &str = r#"
[facts]
region = ["home", "abroad"]
weight = "number"
labels = { many = "text" }
note   = { one = "text", default = "" }

[choose.carrier]
post    = { when = { region = "home", weight = { max = 2 } }, then = { days = 2, cost = 3 } }
freight = { when = { weight = { min = 30 } }, then = { days = 9, cost = 40 } }
otherwise = { days = 4, cost = 9 }

[collect.handling]
fragile.when = { labels = ["glass", "china"] }
plain.when   = { labels = { not = "gift" } }
urgent.when  = { note = { contains = "rush order" } }
coded.when   = { note = { regex = '^[A-Z]\d+$' } }
filed.when   = { note = { glob = "docs/*.pdf" } }
pallet.when  = { carrier = "freight" }
slow.if      = "carrier.days > 3 and weight < 30"
"#;

impl Sandbox {
    pub fn eval(&self, line: &str) -> Value {
        self.run(&format!("rules eval {line} --format json"))
            .json("decision")
    }
}

#[test]
fn every_kind_of_condition_works_on_a_teams_own_table() {
    let project = Sandbox::with_rules(SHIPPING);
    let handling = |facts: &str| {
        project.eval(&format!("handling --fact region=home {facts}"))["answer"].clone()
    };
    assert_eq!(handling("--fact weight=2"), json!(["plain"]));
    assert_eq!(
        handling("--fact weight=2.5 --fact labels=gift,china"),
        json!(["fragile", "slow"])
    );
    assert_eq!(
        handling("--fact weight=30 --fact 'note=A RUSH  order!'"),
        json!(["plain", "urgent", "pallet"])
    );
    assert_eq!(
        handling("--fact weight=1 --fact 'note=brush orders'"),
        json!(["plain"])
    );
    assert_eq!(
        handling("--fact weight=1 --fact note=B12"),
        json!(["plain", "coded"])
    );
    assert_eq!(
        handling("--fact weight=1 --fact note=docs/a.pdf"),
        json!(["plain", "filed"])
    );
    assert_eq!(
        handling("--fact weight=1 --fact note=docs/a/b.pdf"),
        json!(["plain"])
    );
}

#[test]
fn a_missing_fact_is_needed_only_when_it_could_change_the_answer() {
    let project = Sandbox::with_rules(SHIPPING);
    assert_eq!(
        project.eval("carrier --fact weight=1")["needs"],
        json!(["region"])
    );
    assert_eq!(
        project.eval("handling --fact weight=1")["needs"],
        json!(["region"])
    );
    assert_eq!(
        project.eval("carrier --fact weight=31")["rows"],
        json!(["freight"])
    );
    project
        .run("rules eval carrier --fact weight=1")
        .exits(2)
        .prints(&["needs `region`"])
        .warns(&["`home`, `abroad`"]);
}

#[test]
fn the_trace_gives_the_failing_cell_and_the_line() {
    let run = Sandbox::with_rules(SHIPPING)
        .run("rules eval carrier --fact region=abroad --fact weight=1")
        .exits(0);
    run.prints(&[
        "wants: region is home; it is abroad  (.skillrules/rules.toml:10)",
        "wants: weight is at least 30; it is 1",
        "won     otherwise",
    ]);
}

#[test]
fn a_later_layer_patches_removes_and_outranks() {
    let project = Sandbox::with_rules(SHIPPING);
    project.write("more.toml", "[choose.carrier]\npost.then.cost = 4\nfreight = false\ncourier.when = { weight = { max = 1 } }\ncourier.then.days = 1");
    let carrier = |weight: u8| {
        project.eval(&format!(
            "carrier --rules more.toml --fact region=home --fact weight={weight}"
        ))["answer"]
            .clone()
    };
    assert_eq!(
        [1, 2, 50].map(carrier),
        [
            json!({"days": 1}),
            json!({"days": 2, "cost": 4}),
            json!({"days": 4, "cost": 9})
        ]
    );
}

#[test]
fn the_nearest_team_folder_above_the_root_applies() {
    let project = Sandbox::with_rules(SHIPPING);
    project.write("a/b/.skillrules/tasks/default.jsonl", "");
    assert_eq!(
        project.eval("carrier -C a/b --fact weight=40")["trace"][0]["file"],
        "../../.skillrules/rules.toml"
    );
}

#[test]
fn rules_shown_as_toml_load_again_to_the_same_rules() {
    let project = Sandbox::with_rules(&format!(
        "{SHIPPING}\n[collect.capability]\naws = false\njava = {{ when = {{}}, if = \"type == 'jvm'\" }}\n[settings.select.essential_questions]\nESSENTIAL-C-01 = false"
    ));
    project.write(
        "more.toml",
        "[choose.carrier]\ncourier = { when = { weight = { max = 1 } }, then = { days = 1 } }",
    );
    let shown = project
        .run("rules show --format toml --rules more.toml")
        .exits(0)
        .stdout;
    assert_valid("rules", &toml::from_str(&shown).unwrap());

    let fresh = Sandbox::new();
    fresh.write(".skillrules/rules.toml", &shown);
    assert_eq!(fresh.run("rules show --format toml").exits(0).stdout, shown);
    project
        .write("shown.toml", &shown)
        .run("rules diff --rules more.toml shown.toml")
        .exits(0)
        .prints(&["No answer changes"]);
}

#[test]
fn show_gives_each_row_its_layer_file_and_line() {
    let project = Sandbox::with_rules("[collect.capability]\nqueues.when = { type = \"a|b\" }");
    let listing = project
        .run("rules show capability --format json")
        .json("rules-show");
    let last = items(&listing["tables"][0]["rows"]).last().unwrap();
    assert_eq!(
        (&last["layer"], &last["file"], &last["line"]),
        (
            &json!("project"),
            &json!(".skillrules/rules.toml"),
            &json!(3)
        )
    );
    project.run("rules show").exits(0).prints(&[
        "queues",
        "[project: .skillrules/rules.toml:3]",
        "bucket_precedence",
    ]);
    project
        .run("rules show --format markdown")
        .exits(0)
        .prints(&["| queues | type is a\\|b | queues | project |"]);
    project
        .run("rules show capabilty")
        .exits(2)
        .warns(&["did you mean `capability`?"]);
}

#[test]
fn built_in_templates_and_schemas_can_be_printed() {
    let project = Sandbox::new();
    assert_eq!(
        project.run("rules template select.text").stdout,
        std::fs::read_to_string(repository("templates/select.text.j2")).unwrap()
    );
    project.run("rules schema").prints(&["catalog.schema.json"]);
    project
        .run("rules schema catalogue")
        .exits(2)
        .warns(&["did you mean `catalog.schema.json`?"]);
}

#[test]
fn the_built_in_rules_fit_the_editors_schema() {
    assert_valid(
        "rules",
        &toml::from_str(&std::fs::read_to_string(repository("rules.toml")).unwrap()).unwrap(),
    );
}

#[test]
fn a_deliberate_change_fails_no_built_in_test_and_a_wrong_test_shows_its_trace() {
    let project = Sandbox::with_rules("collect.capability.aws = false");
    assert_eq!(
        project
            .run("rules test --format json")
            .exits(0)
            .json("rules-test")["failed"],
        0
    );
    project
        .rules("[tests.wrong]\ngiven = { type = \"api\" }\nexpect = { capability = [\"cache\"] }");
    project.run("rules test").exits(1).prints(&[
        "FAILED wrong (.skillrules/rules.toml:2)",
        "{ type = \"api\" }",
        "capability = [\"cache\"]",
        "capability = [\"api\"]",
        "wants: type is cache",
    ]);
}

#[test]
fn diff_groups_the_inputs_whose_answers_change() {
    let project = Sandbox::new();
    project.write("old.toml", SHIPPING).write(
        "new.toml",
        SHIPPING
            .replace("max = 2", "max = 5")
            .replace("cost = 40", "cost = 45")
            + "[settings.select]\nthresholds = \"maximum\"",
    );
    let diff = project
        .run("rules diff old.toml new.toml --format json")
        .exits(0)
        .json("rules-diff");
    let carrier = &diff["tables"][0]["changes"];
    assert_eq!(
        column(carrier, "summary"),
        ["days `4` → `2`; cost `9` → `3`", "cost `40` → `45`"]
    );
    assert_eq!(
        (&carrier[0]["inputs"], &carrier[1]["inputs"]),
        (
            &json!(["region is home, and 2 < weight ≤ 5"]),
            &json!(["30 ≤ weight"])
        )
    );
    assert_eq!(
        diff["settings"],
        json!([{"name": "select.thresholds", "old": "minimum", "new": "maximum"}])
    );
    project
        .run("rules diff old.toml new.toml --format markdown")
        .prints(&["### handling", "loses `slow`", "Not enumerated: `if = "]);
}

#[test]
fn diff_ignores_a_rewrite_that_changes_no_answer() {
    let project = Sandbox::with_rules(
        "[collect.capability]\napi.when = { type = { not = { not = \"api\" } } }\naws = false\namazon = { when = { type = \"cloud\" }, then = \"aws\" }",
    );
    project
        .run("rules diff")
        .exits(0)
        .prints(&["No answer changes."]);
}

#[test]
fn init_writes_rules_that_load_and_never_replaces_them_unasked() {
    let project = Sandbox::new();
    project.run("init --format json").exits(0).json("init");
    project.run("init").exits(0).prints(&["Nothing to do"]);
    let starter = project.read(".skillrules/rules.toml");
    assert!(
        starter.starts_with("#:schema ./rules.schema.json")
            && project.path(".skillrules/rules.schema.json").exists()
    );

    let uncomment = |line: &str| {
        line.strip_prefix("# ")
            .filter(|rest| rest.starts_with('[') || rest.contains(" = "))
            .unwrap_or(line)
            .to_owned()
            + "\n"
    };
    project.write(
        ".skillrules/rules.toml",
        starter.lines().map(uncomment).collect::<String>(),
    );
    project
        .run("rules test")
        .exits(0)
        .prints(&[".skillrules/rules.toml: 1 of 1 passed"]);
    project.run("init").exits(2).warns(&["--force"]);
    project.run("init --force").exits(0);
    assert_eq!(project.read(".skillrules/rules.toml"), starter);
}

#[test]
fn init_example_gives_a_project_that_selects() {
    let project = Sandbox::new();
    project.run("init --example").exits(0);
    assert_eq!(
        project.run("select --phase review --detect").stdout,
        Sandbox::example()
            .run("select --phase review --detect")
            .exits(0)
            .stdout
    );
}

#[test]
fn a_table_may_be_named_by_its_heading_and_a_single_fact_only_once() {
    let project = Sandbox::new();
    project
        .run("rules show choose.limits")
        .exits(0)
        .prints(&["min_score"]);
    project
        .run("rules eval choose.limits --fact mode=lite")
        .exits(0);
    project
        .run("rules eval limits --fact mode=lite --fact mode=strict")
        .exits(2)
        .warns(&["twice"]);
}

#[test]
fn init_says_when_it_hides_the_rules_above() {
    let project = Sandbox::with_rules("");
    project
        .write("sub/a", "")
        .run("-C sub init")
        .exits(0)
        .warns(&["those in ../.skillrules"]);
}
