//! XML as the same tree that the other formats give.

use serde_json::{Map, Value};

use crate::diagnostics::Fault;
use crate::fs::Limits;
use crate::text;

/// The root element. Each element is a map from the names of its attributes and children to lists of
/// their values, or its text if it has neither.
pub fn parse(xml: &str, limits: &Limits) -> Result<Value, Fault> {
    if let Some(at) = too_deep(xml, limits.depth) {
        let message = format!("it nests past the limit of {} levels", limits.depth);
        return Err(Fault::over_limit(at..at + 1, message, "depth"));
    }
    limits.count_marks(xml, |_| false)?;
    // Build tools accept white space before the declaration, which XML does not.
    let skipped = xml.len() - xml.trim_start().len();
    let document = roxmltree::Document::parse(&xml[skipped..]).map_err(|error| {
        let line = text::lines(&xml[skipped..]).nth(error.pos().row.saturating_sub(1) as usize);
        let at = skipped + line.map_or(0, |(start, _)| start);
        Fault::new(
            at..at + 1,
            format!("not valid XML: {error}"),
            "check the tags and quotes here",
        )
    })?;
    Ok(to_value(document.root_element()))
}

/// The parser recurses once for each level, so the nesting is bounded before it starts.
fn too_deep(xml: &str, most: usize) -> Option<usize> {
    let mut depth = 0_usize;
    xml.match_indices('<').map(|(at, _)| at).find(|&at| {
        let tag = xml[at + 1..].split(['<', '>']).next().unwrap_or_default();
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['?', '!']) && !tag.ends_with('/') {
            depth += 1;
        }
        depth > most
    })
}

fn to_value(element: roxmltree::Node<'_, '_>) -> Value {
    let attributes = element
        .attributes()
        .map(|attribute| (attribute.name(), Value::from(attribute.value())));
    let children = element.children().filter(roxmltree::Node::is_element);
    let mut members = Map::new();
    for (name, value) in
        attributes.chain(children.map(|child| (child.tag_name().name(), to_value(child))))
    {
        if let Value::Array(values) = members.entry(name).or_insert(Value::Array(Vec::new())) {
            values.push(value);
        }
    }
    if members.is_empty() {
        element.text().unwrap_or_default().trim().into()
    } else {
        members.into()
    }
}
