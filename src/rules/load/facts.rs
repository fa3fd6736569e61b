//! Reading `[facts]`.

use std::ops::Range;

use serde_json::Value;

use super::Draft;
use crate::base::toml::{self, Node};
use crate::base::tree;
use crate::rules::facts::{Fact, Kind, Scalar, Type};

impl Draft<'_> {
    /// The short form restates only the values, and so keeps an earlier `many` and `default`.
    pub(super) fn read_fact(&mut self, name: &str, span: Range<usize>, node: &Node<'_>) {
        let earlier = self.facts.get(name);
        let (mut kind, mut many, mut default) = (None, false, None);
        if node.get_ref().is_table() {
            let mut declared = false;
            self.each_entry(name, node, |draft, key, span, node| match key {
                "one" | "many" if declared => draft.refuse(
                    span,
                    "a fact is `one` or `many`, not both",
                    "remove one of the two",
                ),
                "one" | "many" => {
                    (kind, many, declared) = (draft.read_kind(node), key == "many", true)
                }
                "default" => default = Some(scalars(&toml::to_json(node.get_ref()))),
                _ => draft.unknown("key", key, span, ["one", "many", "default"]),
            });
            if !declared {
                self.refuse(
                    span.clone(),
                    format!("`{name}` has no type"),
                    "add `one = …` or `many = …`",
                );
            }
        } else {
            many = earlier.is_some_and(|fact| fact.of.many);
            default = earlier.and_then(|fact| fact.default.clone());
            kind = self.read_kind(node);
        }
        // A fact with a bad type is still declared, so that its uses are not reported as well.
        let is_typed = kind.is_some();
        let of = Type { kind: kind.unwrap_or(Kind::Text), many };
        for value in default.iter().flatten() {
            if let Err(help) = of.kind.accepts(value) {
                self.report(
                    "rules-unknown",
                    node.span(),
                    format!("the default of `{name}` cannot be `{value}`"),
                    help,
                );
            }
        }
        if !many && default.as_ref().is_some_and(|values| values.len() != 1) {
            self.refuse(
                node.span(),
                format!("the default of `{name}` must be one value"),
                "give one, or declare the fact with `many`",
            );
        }
        // The jobs give the built-in facts their values, and the built-in rows compare them.
        let own = self.facts.get(name).filter(|own| own.is_built_in && is_typed);
        if let Some(own) = own.filter(|own| !of.may_replace(&own.of)) {
            let help = format!(
                "it is {}; only its values and default can change",
                toml::inline(&own.to_json())
            );
            return self.refuse(span, format!("`{name}` is a built-in fact of another type"), help);
        }
        let unchanged =
            self.facts.get(name).is_some_and(|fact| (&fact.of, &fact.default) == (&of, &default));
        if !unchanged {
            let is_built_in = self.facts.get(name).map_or(self.layer == 0, |own| own.is_built_in);
            self.facts.insert(
                name.to_owned(),
                Fact { of, default, is_built_in, origin: self.origin(span) },
            );
        }
    }

    fn read_kind(&mut self, node: &Node<'_>) -> Option<Kind> {
        match toml::to_json(node.get_ref()) {
            Value::String(name) => {
                let named = Kind::NAMED.into_iter().find(|(known, _)| *known == name);
                if named.is_none() {
                    self.unknown("type", &name, node.span(), Kind::NAMED.map(|(known, _)| known));
                }
                named.map(|(_, kind)| kind)
            }
            Value::Array(values) if !values.is_empty() && values.iter().all(Value::is_string) => {
                Some(Kind::Listed(values.iter().map(tree::plain).collect()))
            }
            _ => {
                self.refuse(
                    node.span(),
                    "this is not a type",
                    "write a list of texts, or \"text\", \"number\" or \"boolean\"",
                );
                None
            }
        }
    }
}

fn scalars(value: &Value) -> Vec<Scalar> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Scalar::from_json).collect()
}
