//! Adding to a JSON file and taking from it, without changing its comments or its layout.

use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::Value;

use super::{DataFile, Part};
use crate::diagnostics::{Code, Finding};

/// The text of `file` with the keys and items of `wanted` that it lacks. A list has an item if one of
/// its own `covers` it. `text` is the file with any comments that it has.
pub fn add(
    file: &DataFile,
    text: &str,
    wanted: &Value,
    covers: fn(&Value, &Value) -> bool,
) -> Result<String, Finding> {
    let mut path = Vec::new();
    let merged = CstRootNode::parse(text, &Default::default())
        .map_err(|_| "plain JSON")
        .and_then(|root| merge(root.value(), wanted, covers, &mut path).map(|()| root.to_string()));
    merged.map_err(|shape| {
        let finding = Finding::error(Code::Syntax, &file.path, format!("this is not {shape}"));
        file.place(finding.help("correct it, or remove it"), &path, Part::Value)
    })
}

/// `text` with `item` at the end of the list that the keys and positions of `path` lead to.
pub fn append(text: &str, path: &[&str], item: &Value) -> Option<String> {
    let root = CstRootNode::parse(text, &Default::default()).ok()?;
    let list = path
        .iter()
        .try_fold(root.value()?, |node, step| match node.as_array() {
            Some(items) => items.elements().into_iter().nth(step.parse().ok()?),
            None => node.as_object()?.get(step)?.value(),
        })?;
    list.as_array()?.append(input(item));
    Some(root.to_string())
}

/// `text` without its member `key`. It undoes [`add`].
pub fn remove(text: &str, key: &str) -> String {
    let Ok(root) = CstRootNode::parse(text, &Default::default()) else {
        return text.to_owned();
    };
    if let Some(member) = root.object_value().and_then(|object| object.get(key)) {
        member.remove();
    }
    root.to_string()
}

fn merge(
    node: Option<CstNode>,
    wanted: &Value,
    covers: fn(&Value, &Value) -> bool,
    path: &mut Vec<String>,
) -> Result<(), &'static str> {
    match wanted {
        Value::Object(members) => {
            let object = node
                .and_then(|node| node.as_object())
                .ok_or("a set of keys")?;
            for (key, wanted) in members {
                match object.get(key) {
                    // Our own entry may have been adjusted, and is the user's from then on.
                    Some(_) if key == crate::NAME => {}
                    Some(member) => {
                        path.push(key.clone());
                        merge(member.value(), wanted, covers, path)?;
                        path.pop();
                    }
                    None => drop(object.append(key, input(wanted))),
                }
            }
        }
        Value::Array(items) => {
            let list = node.and_then(|node| node.as_array()).ok_or("a list")?;
            let present: Vec<Value> = list
                .elements()
                .iter()
                .filter_map(CstNode::to_serde_value)
                .collect();
            for item in items
                .iter()
                .filter(|item| !present.iter().any(|known| covers(known, item)))
            {
                list.append(input(item));
            }
        }
        _ => {}
    }
    Ok(())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}
