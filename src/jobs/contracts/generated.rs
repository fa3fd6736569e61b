//! Keeps the files that are made from types current, and holds the built-in rules to those types.
//!
//! `UPDATE_GENERATED=1 cargo test --lib generated` writes the files anew.

use std::fmt::Write;
use std::path::Path;

use pretty_assertions::assert_eq;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use super::{Inputs, all};
use crate::diagnostics::Code;
use crate::fs::embedded;
use crate::jobs::authoring::{carve, classify, scaffold};
use crate::jobs::{check, context, init, route, select, task};
use crate::repo::{catalogs, stack};
use crate::rules::{self, Describe, Rules, Shape};
use crate::text::words;

#[expect(clippy::disallowed_methods, reason = "it writes the source tree")]
fn assert_current(path: &str, expected: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, expected).unwrap();
    }
    let found = std::fs::read_to_string(file).unwrap().replace("\r\n", "\n");
    assert!(
        found == expected,
        "{path} is stale: run `UPDATE_GENERATED=1 cargo test --lib generated`"
    );
}

fn assert_schema(name: &str, title: &str, body: Value) {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Generated from the Rust types. Do not edit.",
        "title": title,
    });
    for (keyword, value) in body.as_object().unwrap() {
        schema
            .as_object_mut()
            .unwrap()
            .entry(keyword)
            .or_insert(value.clone());
    }
    assert_current(
        &format!("schemas/{name}.schema.json"),
        &format!("{schema:#}\n"),
    );
}

/// Rewrites what schemars emits into the forms that give the best error messages.
fn simplify(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = words::one_line(description);
    }
    let variants = schema
        .get("oneOf")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let values: Option<Vec<Vec<Value>>> = variants
        .map(|variant| {
            variant
                .get("const")
                .map(|one| vec![one.clone()])
                .or(variant["enum"].as_array().cloned())
        })
        .collect();
    if let Some(values) = values.filter(|values| !values.is_empty()) {
        schema.remove("oneOf");
        schema.insert("enum".to_owned(), values.concat().into());
    }
}

/// TOML has no null, and an unknown key in the rules is a mistake.
fn tighten(schema: &mut Schema) {
    if let Some(Value::Array(mut forms)) = schema.remove("anyOf") {
        assert_eq!(forms.pop(), Some(json!({"type": "null"})));
        schema
            .ensure_object()
            .extend(forms[0].as_object().unwrap().clone());
    }
    simplify(schema);
    schema.remove("default");
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
        schema.remove("type");
    }
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.insert("type".to_owned(), types[0].clone());
    }
    if schema.get("properties").is_some() && schema.get("additionalProperties").is_none() {
        schema.insert("additionalProperties".to_owned(), false.into());
    }
}

fn of_rules(describe: Describe) -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = describe(&mut settings.into_generator());
    schemars::transform::Transform::transform(&mut RecursiveTransform(tighten), &mut schema);
    schema.to_value()
}

fn assert_answer<T: JsonSchema>(name: &str, command: &str) {
    let settings = SchemaSettings::draft07()
        .for_serialize()
        .with(|settings| settings.inline_subschemas = true);
    let generator = settings
        .with_transform(RecursiveTransform(simplify))
        .into_generator();
    assert_schema(
        name,
        &format!("The answer of {command}"),
        generator.into_root_schema_for::<T>().to_value(),
    );
}

#[test]
fn the_schemas_of_answers_are_current() {
    assert_answer::<crate::audit::Audit>("audit", "audit");
    assert_answer::<crate::diff::Changes>("diff", "diff");
    assert_answer::<carve::CarvedFiles>("carve-changes", "carve split, join and baseline");
    assert_answer::<carve::reads::ReadsReport>("carve-reads", "carve reads");
    assert_answer::<classify::Classification>("classification", "classify");
    assert_answer::<context::Pack>("context", "context");
    assert_answer::<rules::Decision>("decision", "rules eval");
    assert_answer::<rules::Decisions<'_>>("decisions", "rules eval, for several tables");
    assert_answer::<crate::jobs::explain::CodeExplanation>("explain", "explain");
    assert_answer::<AnyReport>("findings", "check, rules check and carve check");
    assert_answer::<task::gate::PhaseGate>("gate-phase", "gate phase");
    assert_answer::<select::review::Review>("gate-review", "gate review");
    assert_answer::<context::work_gate::WorkGate>("gate-work", "gate work");
    assert_answer::<crate::jobs::export::Outcome>("export", "export");

    assert_answer::<init::Outcome>("init", "init");
    assert_answer::<crate::jobs::list::Listing>("list", "list");
    assert_answer::<scaffold::Outcome>("new", "new");
    assert_answer::<select::sheet::Sheet>("sheet", "select --sheet");
    assert_answer::<select::review::SheetReview>("gate-sheet", "gate review --scores");
    assert_answer::<select::Pack>("pack", "select");
    assert_answer::<route::Route>("route", "route");
    assert_answer::<route::triggers::TriggerReport>("route-test", "route --test");
    assert_answer::<rules::diff::Diff>("rules-diff", "rules diff");
    assert_answer::<rules::show::RulesListing>("rules-show", "rules show");
    assert_answer::<rules::testing::TestReport>("rules-test", "rules test");
    assert_answer::<task::TaskReport>("task", "task");
}

/// Findings, and their counts.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct AnyReport {
    #[serde(flatten)]
    outcome: check::Outcome,
    /// From `carve check`: the sizes of each guarded skill, by its guard's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    sizes: Option<std::collections::BTreeMap<String, carve::sizes::Sizes>>,
}

#[test]
fn the_schemas_of_what_a_team_writes_are_current() {
    let mut sections = Map::new();
    let mut answers = Map::new();
    for contract in all() {
        let name = contract.name().to_owned();
        match contract.shape() {
            Shape::Section { settings } => sections.insert(name, of_rules(settings)),
            Shape::Table { answer, .. } => answers.insert(name, of_rules(answer)),
            Shape::Fact => None,
        };
    }
    let mut listing = built_in();
    for table in listing["tables"].as_array_mut().unwrap() {
        table["purpose"] = purpose(table).into();
        table["inputs"] = json!(Inputs::of(table["name"].as_str().unwrap()).unwrap().facts);
    }
    assert_schema(
        "rules",
        "A skillrules rules file",
        super::editor_schema::body(&listing, &sections, &answers),
    );
    assert_schema(
        "settings",
        "The sections of [settings]",
        json!({"type": "object", "properties": sections}),
    );
    assert_schema(
        "then",
        "The answers of the built-in tables, by table",
        json!({"type": "object", "properties": answers}),
    );
}

#[test]
fn the_page_of_codes_is_current() {
    let mut page = String::from(
        "# Finding codes\n\n<!-- Generated from src/diagnostics/codes.rs. Do not edit. -->\n\n\
         `skillrules explain CODE` prints the entry below. Any severity can be [changed](check.md#severities).\n",
    );
    for (heading, remark, codes) in Code::GROUPS {
        writeln!(page, "\n## {heading}").unwrap();
        if !remark.is_empty() {
            writeln!(page, "\n{remark}").unwrap();
        }
        for code in *codes {
            writeln!(page, "\n### {}\n\n{}", code.name(), code.explanation()).unwrap();
        }
    }
    assert_current("docs/codes.md", &page);
}

#[test]
fn the_page_of_capabilities_is_current() {
    let rules = Rules::built_in();
    let mut page = String::from(
        "# Capabilities\n\n<!-- Generated from the rules. Do not edit. -->\n\n\
        A catalog's `stack` and `requires`, and `select --capabilities`, take these names. A name of your own works too, and is\n\
        then selected only when it is asked for. `skillrules rules show capability_signals` prints how each one is detected.\n\n\
        ## Detected\n\n",
    );
    let detected: std::collections::BTreeSet<&str> = stack::detectable(&rules).collect();
    for line in detected.iter().collect::<Vec<_>>().chunks(10) {
        writeln!(
            page,
            "{}",
            line.iter()
                .map(|name| format!("`{name}`"))
                .collect::<Vec<_>>()
                .join(" ")
        )
        .unwrap();
    }
    page += "\n## Mapped to a catalog's `type`\n\n| Capability | Selects a catalog when | Is detected |\n|---|---|---|\n";
    for row in catalogs::tables::CAPABILITY.rows(&rules) {
        let is_detected = if detected.contains(row.label()) {
            "Yes"
        } else {
            "No"
        };
        writeln!(
            page,
            "| `{}` | {} | {is_detected} |",
            row.label(),
            row.condition()
        )
        .unwrap();
    }
    assert_current("docs/capabilities.md", &page);
}

fn built_in() -> Value {
    serde_json::to_value(rules::show::listing(&Rules::built_in(), None).unwrap()).unwrap()
}

/// The comment above a table's heading, without its list of inputs.
fn purpose(table: &Value) -> String {
    let heading = format!(
        "\n[{}.{}]",
        table["kind"].as_str().unwrap(),
        table["name"].as_str().unwrap()
    );
    let above = embedded::RULES
        .split(&heading)
        .next()
        .unwrap()
        .rsplit("\n\n")
        .next()
        .unwrap();
    words::one_line(&above.split("# Inputs:").next().unwrap().replace("# ", ""))
}

#[test]
fn the_page_of_tables_is_current() {
    let mut page = String::from(
        "# The built-in tables\n\n<!-- Generated from the rules and each job's tables.rs. Do not edit. -->\n\n\
         A row may test its table's inputs, and the answer of any table that needs no others.\n\
         `skillrules rules show TABLE` prints the rows, and `skillrules rules schema then` the shape of each answer.\n",
    );
    let mut listed: Vec<(String, Inputs)> = Vec::new();
    for table in built_in()["tables"].as_array().unwrap() {
        let name = table["name"].as_str().unwrap();
        let inputs = Inputs::of(name).unwrap();
        writeln!(
            page,
            "\n## {name}\n\nA `{}` table. {}",
            table["kind"].as_str().unwrap(),
            purpose(table)
        )
        .unwrap();
        let is_included = |earlier: &Inputs| {
            earlier
                .facts
                .iter()
                .all(|(fact, text)| inputs.facts.get(fact) == Some(text))
        };
        let base = listed
            .iter()
            .rev()
            .filter(|(_, earlier)| is_included(earlier))
            .max_by_key(|(_, earlier)| earlier.facts.len());
        if let Some((other, _)) = base {
            writeln!(page, "\nIt has the inputs of [{other}](#{other}).").unwrap();
        }
        let further = inputs
            .facts
            .iter()
            .filter(|(fact, _)| base.is_none_or(|(_, base)| !base.facts.contains_key(*fact)));
        for (index, (fact, meaning)) in further.enumerate() {
            let header = if index == 0 {
                "\n| Input | Meaning |\n|---|---|\n"
            } else {
                ""
            };
            writeln!(page, "{header}| `{fact}` | {meaning} |").unwrap();
        }
        listed.push((name.to_owned(), inputs));
    }
    assert_current("docs/tables.md", &page);
}

#[test]
fn the_built_in_rules_and_the_jobs_have_the_same_tables_and_sections() {
    let listing = built_in();
    let tables = listing["tables"]
        .as_array()
        .unwrap()
        .iter()
        .map(|table| table["name"].as_str().unwrap());
    let mut written: Vec<&str> = tables
        .chain(
            listing["settings"]
                .as_object()
                .unwrap()
                .keys()
                .map(String::as_str),
        )
        .collect();
    let mut declared: Vec<&str> = all()
        .filter(|contract| !matches!(contract.shape(), Shape::Fact))
        .map(|contract| contract.name())
        .collect();
    written.sort_unstable();
    declared.sort_unstable();
    assert_eq!(written, declared);
}

#[test]
fn every_fact_is_given_by_a_job_with_the_type_that_the_rules_declare() {
    let listing = built_in();
    let facts = listing["facts"].as_array().unwrap();
    let mut unused: Vec<&Value> = facts.iter().collect();
    for contract in all() {
        let name = contract.name();
        let Shape::Table { input, .. } = contract.shape() else {
            let is_fact = matches!(contract.shape(), Shape::Fact);
            assert!(
                !is_fact || facts.iter().any(|fact| fact["name"] == name),
                "{name}"
            );
            continue;
        };
        for (field, schema) in of_rules(input)["properties"].as_object().unwrap() {
            let visible = facts.iter().filter(|fact| {
                fact["name"] == **field && (fact["table"] == name || fact["table"].is_null())
            });
            let fact = visible
                .max_by_key(|fact| fact["table"] == name)
                .unwrap_or_else(|| panic!("{name}: `{field}` is not declared"));
            unused.retain(|other| *other != fact);
            let (quantity, item) = if schema["type"] == "array" {
                ("many", &schema["items"])
            } else {
                ("one", schema)
            };
            let declared = &fact["declaration"][quantity];
            let fits = match item["type"].as_str() {
                None => *declared == item["enum"],
                Some("string") => declared == "text" || declared.is_array(),
                Some("integer") => declared == "number",
                Some(other) => declared == other,
            };
            assert!(
                fits && schema["description"].is_string(),
                "{name}: `{field}` is {schema}, and declared {declared}"
            );
        }
    }
    assert_eq!(unused, Vec::<&Value>::new());
}

#[test]
fn every_built_in_row_reads_only_its_inputs_and_answers_in_shape() {
    let rules = Rules::built_in();
    for contract in all() {
        let (table, Shape::Table { input, answer }) = (contract.name(), contract.shape()) else {
            continue;
        };
        let inputs = Inputs::from_type(input);
        let answers = jsonschema::validator_for(&of_rules(answer)).unwrap();
        for row in rules.rows(table) {
            for (fact, _) in rules.facts_behind(row) {
                assert!(
                    inputs.facts.contains_key(fact),
                    "{table}.{} reads `{fact}`",
                    row.id()
                );
            }
            assert!(answers.is_valid(&row.answer()), "{table}.{}", row.id());
        }
    }
}

/// The facts that the comment above `table` lists. "as for TABLE" stands for that table's.
fn commented_inputs(table: &str) -> Vec<String> {
    let heading = ["choose", "collect"]
        .into_iter()
        .find_map(|kind| embedded::RULES.find(&format!("\n[{kind}.{table}]")));
    let above = embedded::RULES[..heading.unwrap()]
        .rsplit("\n\n")
        .next()
        .unwrap();
    let (_, list) = above
        .split_once("# Inputs:")
        .unwrap_or_else(|| panic!("{table} has no list of inputs"));
    let items = list
        .split(',')
        .map(|item| item.trim_matches([' ', '\n', '#']));
    items
        .flat_map(|item| {
            item.strip_prefix("as for ")
                .map_or_else(|| vec![item.to_owned()], commented_inputs)
        })
        .collect()
}

#[test]
fn the_comment_above_each_table_lists_its_inputs() {
    for contract in all().filter(|contract| matches!(contract.shape(), Shape::Table { .. })) {
        let inputs: Vec<String> = Inputs::of(contract.name())
            .unwrap()
            .facts
            .into_keys()
            .collect();
        assert_eq!(
            commented_inputs(contract.name()),
            inputs,
            "{}",
            contract.name()
        );
    }
    let long: Vec<&str> = embedded::RULES
        .lines()
        .filter(|line| line.chars().count() > 120)
        .collect();
    assert_eq!(long, Vec::<&str>::new());
}

#[test]
fn the_severity_rows_name_codes_that_exist() {
    let rules = Rules::built_in();
    for code in crate::lint::tables::SEVERITY
        .rows(&rules)
        .flat_map(|row| row.named_values("code"))
    {
        assert!(Code::named(code).is_some(), "{code}");
    }
}
