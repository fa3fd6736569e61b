//! The schema of a rules file, with which an editor completes and checks one.

use serde_json::{Map, Value, json};

use crate::rules::VERSION;
use crate::syntax::tree;

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn table_of(members: &Value) -> Value {
    json!({"type": "object", "additionalProperties": members})
}

fn described(description: &str, mut schema: Value) -> Value {
    // In draft 7 nothing counts beside `$ref`.
    if schema.get("$ref").is_some() || schema.is_boolean() {
        schema = json!({"allOf": [schema]});
    }
    schema["description"] = description.into();
    schema
}

/// `listing` is that of the built-in rules, each table with its `purpose`. `settings` and `answers` are schemas by name.
pub fn body(listing: &Value, settings: &Map<String, Value>, answers: &Map<String, Value>) -> Value {
    let mut definitions = language();
    let mut kinds = json!({"choose": {}, "collect": {}});
    let mut expected = Map::new();
    for table in tree::items(&listing["tables"]) {
        let name = table["name"].as_str().unwrap();
        let when = json!({"type": "object", "properties": conditions(listing, table), "additionalProperties": reference("condition")});
        let then = as_patch(answers[name].clone());
        let key = format!("row-of-{name}");
        definitions[&key] = row(&when, &then);
        let mut rows: Map<String, Value> = tree::items(&table["rows"])
            .iter()
            .map(|row| (tree::plain(&row["id"]), reference(&key)))
            .collect();
        if table["kind"] == "choose" {
            rows.insert(
                "otherwise".to_owned(),
                json!({"anyOf": [then, reference(&key)]}),
            );
        }
        let purpose = table["purpose"].as_str().unwrap();
        kinds[table["kind"].as_str().unwrap()][name] = described(
            purpose,
            json!({"type": "object", "properties": rows, "additionalProperties": reference(&key)}),
        );
        expected.insert(name.to_owned(), json!({"description": purpose}));
    }
    let shared = tree::items(&listing["facts"])
        .iter()
        .filter(|fact| fact["table"].is_null());
    let shared: Map<String, Value> = shared
        .map(|fact| (tree::plain(&fact["name"]), reference("fact")))
        .collect();
    let sections: Map<String, Value> = settings
        .iter()
        .map(|(name, schema)| (name.clone(), as_patch(schema.clone())))
        .collect();
    let names = json!({"type": ["array", "string"], "items": {"type": "string"}});
    let test = json!({
        "type": "object",
        "required": ["expect"],
        "properties": {"given": {"type": "object"}, "expect": {"type": "object", "properties": expected}},
        "additionalProperties": false,
    });
    let own_choose = json!({"type": "object", "properties": {"otherwise": {"description": "The answer when no row matches."}}, "additionalProperties": reference("row")});
    json!({
        "type": "object",
        "properties": {
            "version": {"description": "The version of the rules language.", "enum": (1..=VERSION).collect::<Vec<_>>()},
            "extends": described("Folders of policy that are laid before this file.", names.clone()),
            "locked": described("Tables, rows and settings that no later layer may change, such as choose.limits.strict.", names),
            "facts": {"description": "What any table may test.", "type": "object", "properties": shared, "additionalProperties": reference("fact")},
            "inputs": described("Facts of one table alone, which hide any other of their names.", table_of(&table_of(&reference("fact")))),
            "choose": {"description": "Tables in which one row wins.", "type": "object", "properties": kinds["choose"], "additionalProperties": own_choose},
            "collect": {"description": "Tables in which every matching row contributes.", "type": "object", "properties": kinds["collect"], "additionalProperties": table_of(&reference("row"))},
            "settings": {"description": "Parameters of the algorithms, by job.", "type": "object", "properties": sections, "additionalProperties": {"type": "object"}},
            "tests": described("Run by `skillrules rules test`.", table_of(&test)),
        },
        "additionalProperties": false,
        "definitions": definitions,
    })
}

/// Each input of `table`. Listed values are offered and not enforced, since a team may add some.
fn conditions(listing: &Value, table: &Value) -> Map<String, Value> {
    let inputs = table["inputs"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, meaning)| {
            let visible = tree::items(&listing["facts"]).iter().filter(|fact| {
                fact["name"] == **name
                    && (fact["table"].is_null() || fact["table"] == table["name"])
            });
            let declaration = &visible
                .max_by_key(|fact| fact["table"].is_string())
                .unwrap()["declaration"];
            let listed = [&declaration["one"], &declaration["many"]]
                .into_iter()
                .find(|kind| kind.is_array());
            let schema = listed.map_or(
                reference("condition"),
                |values| json!({"anyOf": [{"enum": values}, reference("condition")]}),
            );
            (name.clone(), described(meaning.as_str().unwrap(), schema))
        });
    inputs.collect()
}

/// A layer states only the keys that it changes, and removes a named table with `false`.
fn as_patch(mut schema: Value) -> Value {
    let Some(keywords) = schema.as_object_mut() else {
        return schema;
    };
    keywords.shift_remove("required");
    let or_false = |member: Value| match as_patch(member) {
        mut table if table["type"] == "object" => {
            table["type"] = json!(["object", "boolean"]);
            table
        }
        other => other,
    };
    for member in keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
    {
        *member = or_false(member.take());
    }
    if let Some(member) = keywords.get_mut("additionalProperties") {
        *member = or_false(member.take());
    }
    schema
}

/// `false` removes a row.
fn row(when: &Value, then: &Value) -> Value {
    json!({
        "type": ["object", "boolean"],
        "properties": {
            "when": described("Facts and tables, all of which must hold.", when.clone()),
            "if": {"description": "A Jinja expression; false removes one.", "type": ["string", "boolean"]},
            "then": described("The answer; the row's name when absent.", then.clone()),
            "priority": {"description": "Of two matching rows of one layer, the higher wins.", "type": "integer"},
        },
        "additionalProperties": false,
    })
}

fn language() -> Value {
    let number = |meaning: &str| json!({"description": meaning, "type": "number"});
    let texts = |meaning: &str| json!({"description": meaning, "type": ["string", "array"], "items": {"type": "string"}, "minItems": 1});
    json!({
        "type": {"anyOf": [{"enum": ["text", "number", "boolean"]}, {"type": "array", "items": {"type": "string"}, "minItems": 1}]},
        "fact": {"anyOf": [reference("type"), {
            "type": "object",
            "properties": {
                "one": reference("type"),
                "many": reference("type"),
                "default": {"description": "Its value when none is given."},
                "from": {"description": "Its path in a document, such as files.*.name; false if no document may set it.", "type": ["string", "array", "boolean"]},
                "is": {"description": "A Jinja expression over other facts.", "type": "string"},
            },
            "additionalProperties": false,
        }]},
        "row": row(&table_of(&reference("condition")), &json!({})),
        "condition": {
            "type": ["string", "number", "boolean", "array", "object"],
            "items": reference("condition"),
            "minItems": 1,
            "properties": {
                "not": described("Holds when this does not.", reference("condition")),
                "min": number("At least this."),
                "max": number("At most this."),
                "over": number("More than this."),
                "under": number("Less than this."),
                "contains": texts("Has the phrase as whole words, in any letter case."),
                "glob": texts("Matches the glob."),
                "regex": texts("Matches the regular expression."),
                "all": described("There are members, and each one matches.", reference("condition")),
                "count": described("The number of members matches.", reference("condition")),
            },
            "additionalProperties": false,
            "minProperties": 1,
        },
    })
}
