//! One policy for many repositories: `extends`, `locked`, and reviewing a change.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, items, texts};

const POLICY: &str = r#"version = 3
locked = ["choose.limits.strict", "collect.blockers.red-flag", "settings.gate", "collect.audits", "choose.tier.gold"]

[facts]
coverage = { one = "number", default = 100 }
spend = "number"

[collect.blockers]
low-coverage.when = { coverage.max = 79 }

[choose.risk]
high.when = { coverage.max = 49 }
otherwise = "low"

[collect.audits]
full.when = { risk = "high" }
long.if = "settings.acme.days > 3"

[choose.tier]
gold.when = { spend.min = 100 }
otherwise = "basic"

[settings.acme]
days = 5
"#;

fn catalog(more: &str) -> String {
    format!(
        "---\nartifact: catalog\ntype: api\nload_phase: [plan]\nmandatory: required\n{more}---\n"
    )
}

fn vendor(project: &Sandbox, folder: &str) {
    project
        .write(&format!("{folder}/rules.toml"), POLICY)
        .write(
            &format!("{folder}/schemas/skill.schema.json"),
            r#"{"required": ["owner"]}"#,
        )
        .write(
            &format!("{folder}/templates/gate-phase.text.j2"),
            "acme: {{ blockers | join }}\n",
        )
        .write(
            &format!("{folder}/src/patterns/acme/rest/catalog.md"),
            catalog(""),
        );
}

/// The team's own rules start on line 3.
fn extending(rules: &str) -> Sandbox {
    let project = Sandbox::new();
    vendor(&project, "vendor/acme");
    project.rules(&format!("extends = ['vendor/acme']\n{rules}"));
    project
}

#[test]
fn one_policy_travels_into_two_repositories_and_a_nested_package() {
    let (first, second) = (extending(""), Sandbox::new());
    vendor(&second, "node_modules/@acme/policy");
    second
        .git("init --quiet")
        .rules("extends = ['node_modules/@acme/policy']")
        .write(
            "web/.skillrules/rules.toml",
            "version = 3\nextends = ['..', '../node_modules/@acme/policy']\n",
        )
        .write(
            "web/.skillrules/schemas/skill.schema.json",
            r#"{"properties": {"reviewed": {"format": "date"}}}"#,
        );
    for (project, folder, home) in [
        (&first, ".", "vendor/acme"),
        (&second, ".", "node_modules/@acme/policy"),
        (&second, "web", "../node_modules/@acme/policy"),
    ] {
        let run = |line: &str| project.run(&format!("-C {folder} {line}"));
        assert_eq!(
            run("gate phase --mode lite --fact coverage=71")
                .exits(1)
                .stdout,
            "acme: low-coverage\n"
        );
        run("gate phase --mode lite").exits(0);
        let pack = run("select --phase plan --capabilities api").json("pack");
        assert_eq!(
            texts(&pack["required"]),
            [format!("{home}/src/patterns/acme/rest/catalog.md")]
        );
        run("rules show blockers").prints(&[&format!("{home}/rules.toml:9")]);
        project.write(
            &format!("{folder}/a/SKILL.md"),
            "---\nname: a\ndescription: Sorts plants. Use when asked.\nreviewed: soon\n---\n",
        );
        let checked = run("check a").exits(1).prints(&["has no `owner`"]);
        assert_eq!(
            checked.stdout.contains("date"),
            folder == "web",
            "{}",
            checked.stdout
        );
    }
}

#[test]
fn a_later_template_or_catalog_wins_and_a_catalog_may_depend_on_an_extended_one() {
    let project = extending("");
    project
        .write(".skillrules/templates/gate-phase.text.j2", "ours\n")
        .write(
            "src/patterns/shop/cart/catalog.md",
            catalog("depends-on: [acme/rest]\n"),
        );
    assert_eq!(project.run("gate phase --mode lite").stdout, "ours\n");
    assert!(
        !project
            .run("check src")
            .stdout
            .contains("dependency-missing")
    );
    project.write("src/patterns/acme/rest/catalog.md", catalog(""));
    let pack = project
        .run("select --phase plan --capabilities api")
        .json("pack");
    assert_eq!(
        texts(&pack["required"]),
        [
            "src/patterns/acme/rest/catalog.md",
            "src/patterns/shop/cart/catalog.md"
        ]
    );
}

#[test]
fn a_bad_entry_of_extends_is_refused_at_its_line() {
    for (entry, why) in [
        ("vendor/gone", "there is no folder vendor/gone"),
        ("empty", "has no rules.toml, schemas or templates"),
        ("../outside", "leads outside the root"),
        ("https://example.invalid/policy", "nothing is downloaded"),
        (".", "loop: .skillrules/rules.toml → .skillrules/rules.toml"),
    ] {
        let project = Sandbox::with_files(&[("empty/a.txt", ""), ("../outside/rules.toml", "")]);
        project.rules(&format!("extends = ['{entry}']"));
        project.run("rules show").exits(2).warns(&[
            "rules-extends",
            ".skillrules/rules.toml:2",
            why,
        ]);
        project.run("rules check").exits(1).prints(&[why]);
    }
    let looping = Sandbox::with_files(&[
        ("a/rules.toml", "version = 3\nextends = ['../b']"),
        ("b/rules.toml", "version = 3\nextends = ['../a']"),
    ]);
    looping
        .rules("extends = ['a']")
        .run("rules show")
        .exits(2)
        .warns(&["a/rules.toml → b/rules.toml → a/rules.toml"]);
    Sandbox::with_files(&[("a/rules.toml", "")])
        .rules_of_version(1, "extends = ['a']")
        .run("rules show")
        .exits(2)
        .warns(&["version = 3"]);
}

#[cfg(unix)]
#[test]
fn extends_does_not_follow_a_link_out_of_the_work_tree() {
    let project = Sandbox::with_files(&[("../outside/rules.toml", "")]);
    project
        .git("init --quiet")
        .link("policy", "../outside")
        .rules("extends = ['policy']");
    project
        .run("rules show")
        .exits(2)
        .warns(&["leads outside the git work tree"]);
}

#[test]
fn every_way_round_a_lock_is_refused_with_both_places() {
    for (change, what) in [
        (
            "choose.limits.strict.then.min_score = 50",
            "changes `limits.strict`",
        ),
        ("choose.limits.strict = false", "removes `limits.strict`"),
        (
            "choose.limits.easy = { when.task.contains = 'x', then = { budget = 1, min_score = 0 } }",
            "lets `limits.easy`",
        ),
        (
            "choose.limits.lite.when.mode = ['lite', 'strict']",
            "take `mode=strict`",
        ),
        (
            "choose.tier.silver.when.spend = { min = 50, max = 100 }",
            "take `spend=100`",
        ),
        ("choose.tier.odd.if = 'spend * 2 == 700'", "lets `tier.odd`"),
        (
            "collect.blockers.red-flag.when.red_flags.min = 9",
            "changes `blockers.red-flag`",
        ),
        (
            "collect.blockers.red-flag.if = 'false'",
            "changes `blockers.red-flag`",
        ),
        (
            "facts.red_flags = { one = 'number', default = 1 }",
            "default, type or source of `red_flags`",
        ),
        (
            "facts.coverage = { one = 'number', default = 0 }",
            "`coverage`, which `risk.high` reads",
        ),
        (
            "choose.risk.high.when.coverage.max = 0",
            "`risk.high`, which `audits.full` reads",
        ),
        (
            "collect.audits.more.when.spend.min = 1",
            "adds a row to `audits`",
        ),
        (
            "settings.acme.days = 1",
            "`settings.acme.days`, which `audits.long` reads",
        ),
        (
            "settings.gate.weak_share = 0.1",
            "changes `settings.gate.weak_share`",
        ),
    ] {
        let places = [".skillrules/rules.toml:3", "vendor/acme/rules.toml:2 locks"];
        extending(change)
            .run("classify --action audit")
            .exits(2)
            .warns(&["rules-locked", what])
            .warns(&places);
        let project = extending("");
        project
            .write("more.toml", change)
            .run("--rules more.toml rules show")
            .exits(2)
            .warns(&[what, "more.toml:1"]);
    }
}

#[test]
fn what_leaves_a_locked_answer_alone_is_allowed() {
    for change in [
        "choose.limits.strict = { when.mode = 'strict', then.min_score = 92 }",
        "choose.limits.lite.then.min_score = 10",
        "choose.tier.silver.when.spend = { min = 50, max = 99 }",
        "collect.blockers.costly.when.coverage.max = 1",
        "settings.gate.weak_share = 0.7",
        "settings.acme.hours = 1",
        "locked = []",
    ] {
        extending(change).run("rules show").exits(0);
    }
}

#[test]
fn a_lock_on_nothing_is_an_error() {
    for (entry, advice) in [
        ("choose.limits.strikt", "`strict`"),
        ("collect.limits", "`choose.limits`"),
        ("settings.gait", "`gate`"),
    ] {
        let project = Sandbox::new();
        project
            .rules(&format!("locked = ['{entry}']"))
            .run("rules show")
            .exits(2)
            .warns(&["names nothing", advice]);
    }
}

fn diff(project: &Sandbox, options: &str) -> Value {
    let run = project.run(&format!("rules diff --format json --exit-code {options}"));
    let diff = run.json("rules-diff");
    assert_eq!(run.code, i32::from(diff["changed"] == true));
    diff
}

#[test]
fn a_diff_against_a_revision_includes_what_is_extended() {
    let project = extending("");
    project
        .git("init --quiet")
        .git("add .")
        .git("commit --quiet -m one");
    assert_eq!(diff(&project, "--base HEAD")["changed"], false);
    project.edit("vendor/acme/rules.toml", "max = 79", "max = 69");
    assert_eq!(
        diff(&project, "--base HEAD")["tables"][0]["changes"][0]["inputs"],
        json!(["69 < coverage ≤ 79"])
    );
    project
        .edit("vendor/acme/rules.toml", "max = 69", "max = 79")
        .edit("vendor/acme/rules.toml", "\"settings.gate\", ", "");
    assert_eq!(
        column(&diff(&project, "--base HEAD")["locks"], "name"),
        ["settings.gate"]
    );
    project
        .run("rules diff --base nowhere")
        .exits(2)
        .warns(&["git has no revision `nowhere`"]);
}

#[test]
fn a_diff_reads_a_submodule_at_its_old_commit_and_admits_an_ignored_folder() {
    let project = extending("");
    project
        .git("-C vendor/acme init --quiet")
        .git("-C vendor/acme add .")
        .git("-C vendor/acme commit --quiet -m one");
    project
        .git("init --quiet")
        .git("add .")
        .git("commit --quiet -m one");
    assert_eq!(diff(&project, "--base HEAD")["changed"], false);
    project
        .edit("vendor/acme/rules.toml", "max = 79", "max = 69")
        .git("-C vendor/acme commit --quiet -am two");
    assert_eq!(
        column(&diff(&project, "--base HEAD")["tables"], "table"),
        ["blockers"]
    );

    let ignoring = extending("");
    ignoring
        .write(".gitignore", "vendor\n")
        .git("init --quiet")
        .git("add .")
        .git("commit --quiet -m one");
    let unknown = diff(&ignoring, "--base HEAD");
    assert_eq!(
        (&unknown["changed"], texts(&unknown["uncompared"])),
        (&json!(true), vec!["vendor/acme"])
    );
}

#[test]
fn a_changed_row_with_a_pattern_or_an_if_is_a_change() {
    assert_eq!(
        diff(
            &Sandbox::with_rules("[collect.capability_signals]\nspring = false"),
            ""
        )["changed"],
        true
    );
    for (old, new) in [
        (
            "when.path.glob = '*.{js,ts}'",
            "when.path.glob = '*.{js,tsx}'",
        ),
        ("if = 'answered'", "if = 'not not answered'"),
    ] {
        let project = Sandbox::with_rules(&format!("[collect.t]\nweb.{old}"));
        project.write("new.toml", format!("[collect.t]\nweb.{new}"));
        project
            .run("rules diff new.toml --exit-code")
            .exits(1)
            .prints(&["the row `web` is now for when"]);
    }
}

#[test]
fn coverage_lists_the_rows_that_no_test_makes_win() {
    let project = extending(
        "[tests.t]\ngiven = { coverage = 10, spend = 100 }\nexpect = { audits = ['full', 'long'], tier = 'gold' }",
    );
    let report = project
        .run("rules test --coverage --format json")
        .exits(0)
        .json("rules-test");
    let rows = items(&report["uncovered"])
        .map(|row| format!("{}.{} {}", row["table"], row["row"], row["line"]).replace('"', ""));
    assert_eq!(
        Vec::from_iter(rows),
        [
            "blockers.low-coverage 9",
            "risk.otherwise 13",
            "tier.otherwise 21"
        ]
    );
}

#[test]
fn fact_takes_only_a_teams_own_facts() {
    let project = extending("");
    project
        .run("gate phase --mode lite --fact red_flags=0")
        .exits(2)
        .warns(&["built-in fact"]);
    project
        .run("list --fact coverge=1")
        .exits(2)
        .warns(&["did you mean `coverage`?"]);
    project
        .run("list --fact coverage=most")
        .exits(2)
        .warns(&["it is a number"]);
}

#[test]
fn an_archetype_can_be_mapped_to_another() {
    let project = Sandbox::with_rules("[choose.archetype]\nreviewer.then = 'pipeline'");
    assert_eq!(
        project
            .run("classify --action audit --format json")
            .json("classification")["archetype"],
        "pipeline"
    );
    project
        .run("rules check")
        .exits(0)
        .prints(&["0 errors, 0 warnings"]);
    project
        .run("new a --action audit --description 'Audits prices. Use when asked.'")
        .exits(0);
}

#[test]
fn a_misspelt_type_of_catalog_is_a_warning() {
    let project = Sandbox::new();
    project.write(
        "src/patterns/g/c/catalog.md",
        catalog("").replace("api", "databse"),
    );
    project
        .run("check")
        .prints(&["type-unknown", "did you mean `database`?"]);
    project.rules("collect.capability.own.when.type = 'databse'");
    assert!(!project.run("check").stdout.contains("type-unknown"));
}

#[test]
fn a_constraint_may_call_for_a_stricter_mode_which_a_checkpoint_raises() {
    let project = Sandbox::example();
    project
        .run("task start 'rename a label' --mode lite")
        .exits(0);
    assert!(
        !project
            .run("task checkpoint --constraint 'keep it short'")
            .stdout
            .contains("now sounds")
    );
    project
        .run("task checkpoint --constraint 'this touches production payments'")
        .prints(&["now sounds strict"]);
    let raised = project
        .run("task checkpoint --mode strict --format json")
        .exits(0)
        .json("task");
    assert_eq!(
        [&raised["mode"], &raised["phase"], &raised["suggested_mode"]],
        [&json!("strict"), &json!("requirements"), &Value::Null]
    );
    project
        .run("task checkpoint --mode lite")
        .exits(2)
        .warns(&["only raises"]);
}
