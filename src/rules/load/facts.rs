//! Reading `[facts]` and `[inputs]`.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::Draft;
use crate::diagnostics::Code;
use crate::rules::documents::DocumentPath;
use crate::rules::expression::Expression;
use crate::rules::facts::{Fact, FactSource, Scalar, Type, ValueKind};
use crate::rules::names;
use crate::syntax::toml::Node;
use crate::syntax::{toml, tree};

/// What one layer says of one fact.
#[derive(Default)]
struct Declaration {
    /// `None` for a type that could not be read.
    kind: Option<ValueKind>,
    many: bool,
    default: Option<Vec<Scalar>>,
    source: FactSource,
}

impl Draft<'_> {
    pub(super) fn read_inputs(&mut self, table: &str, _: Range<usize>, node: &Node<'_>) {
        // An `is` may read an input that is declared after it.
        let declared = node
            .get_ref()
            .as_table()
            .into_iter()
            .flat_map(toml::entries);
        let mut inputs = self.inputs_of(table);
        inputs.extend(declared.map(|(name, ..)| names::scoped(table, name)));
        self.each_entry(table, node, |draft, name, span, node| {
            draft.read_fact_among(&inputs, &names::scoped(table, name), span, node);
        });
    }

    /// The keys of the inputs that rows of `table` can see.
    pub(super) fn inputs_of(&self, table: &str) -> Vec<String> {
        self.facts
            .keys()
            .filter(|key| names::owner(key) == Some(table))
            .cloned()
            .collect()
    }

    pub(super) fn read_fact(&mut self, key: &str, span: Range<usize>, node: &Node<'_>) {
        self.read_fact_among(&[], key, span, node);
    }

    fn read_fact_among(
        &mut self,
        inputs: &[String],
        key: &str,
        span: Range<usize>,
        node: &Node<'_>,
    ) {
        let name = names::bare(key);
        let Declaration {
            kind,
            many,
            default,
            source,
        } = if node.get_ref().is_table() {
            self.read_full_form(inputs, name, &span, node)
        } else {
            self.read_short_form(key, node)
        };
        // A fact with a bad type is still declared, so that its uses are not reported as well.
        let is_typed = kind.is_some();
        let of = Type {
            kind: kind.unwrap_or(ValueKind::Text),
            many,
        };
        if let Some(values) = &default {
            self.check_default(name, &of, values, node.span());
        }
        let earlier = self.facts.get(key);
        let is_built_in = earlier.map_or(self.layer == 0, |fact| fact.is_built_in);
        match earlier {
            // The jobs give the built-in facts their values, and the built-in rows compare them.
            Some(earlier) if is_built_in && is_typed && !of.may_replace(&earlier.of) => {
                let declared = toml::inline(&earlier.to_json());
                let help = format!("it is {declared}; only its values and default can change");
                self.refuse(
                    span,
                    format!("`{name}` is a built-in fact of another type"),
                    help,
                );
            }
            Some(_) if is_built_in && source != FactSource::OwnName => {
                self.refuse(
                    span,
                    format!("`{name}` is a built-in fact, which its command works out"),
                    "give your own fact another name",
                );
            }
            Some(same) if same.of == of && same.default == default && same.source == source => {}
            _ => {
                let fact = Fact {
                    of,
                    default,
                    source,
                    is_built_in,
                    origin: self.origin(span),
                };
                self.facts.insert(key.to_owned(), fact);
            }
        }
    }

    fn read_full_form(
        &mut self,
        inputs: &[String],
        name: &str,
        span: &Range<usize>,
        node: &Node<'_>,
    ) -> Declaration {
        let mut declaration = Declaration::default();
        let mut has_type = false;
        self.each_entry(name, node, |draft, key, span, node| match key {
            "one" | "many" if has_type => {
                draft.refuse(
                    span,
                    "a fact is `one` or `many`, not both",
                    "remove one of the two",
                );
            }
            "one" | "many" => {
                has_type = true;
                declaration.kind = draft.read_kind(node);
                declaration.many = key == "many";
            }
            "default" => declaration.default = Some(scalars(&toml::to_json(node.get_ref()))),
            "from" | "is" if declaration.source != FactSource::OwnName => {
                draft.refuse(
                    span,
                    "a fact has a `from` or an `is`, not both",
                    "declare a second fact for the value that is read",
                );
            }
            "from" => declaration.source = draft.read_from(node),
            "is" => match node.get_ref().as_str() {
                Some(text) => {
                    declaration.source = FactSource::Computed(Arc::new(Expression::new(
                        "is",
                        text,
                        draft.origin(node.span()),
                        inputs.to_vec(),
                    )));
                }
                None => draft.refuse(
                    node.span(),
                    "`is` takes an expression in quotes",
                    "write it as `is = \"added + removed\"`",
                ),
            },
            _ => draft.unknown("key", key, span, ["one", "many", "default", "from", "is"]),
        });
        match &declaration.source {
            FactSource::Computed(_) if declaration.default.is_some() => {
                self.refuse(
                    span.clone(),
                    format!("`{name}` is computed, so its default would never be used"),
                    "give defaults to the facts that it reads",
                );
            }
            FactSource::Path(path) if path.has_wildcard() && !declaration.many => {
                self.refuse(
                    span.clone(),
                    format!("`{name}` has one value, and the `*` in its path gives many"),
                    "declare it with `many`",
                );
            }
            _ => {}
        }
        if !has_type {
            self.refuse(
                span.clone(),
                format!("`{name}` has no type"),
                "add `one = …` or `many = …`",
            );
        }
        declaration
    }

    fn read_from(&mut self, node: &Node<'_>) -> FactSource {
        let written = toml::to_json(node.get_ref());
        if written == false {
            return FactSource::Caller;
        }
        DocumentPath::parse(&written).map_or_else(
            || {
                self.refuse(
                    node.span(),
                    "`from` takes a path of keys",
                    "write it as `from = \"files.*.name\"`, or as a list if a key has a dot in it",
                );
                FactSource::Caller
            },
            FactSource::Path,
        )
    }

    /// The short form restates only the values, so it keeps all else of an earlier declaration.
    fn read_short_form(&mut self, key: &str, node: &Node<'_>) -> Declaration {
        let earlier = self.facts.get(key);
        let many = earlier.is_some_and(|fact| fact.of.many);
        let default = earlier.and_then(|fact| fact.default.clone());
        let source = earlier.map(|fact| fact.source.clone()).unwrap_or_default();
        Declaration {
            kind: self.read_kind(node),
            many,
            default,
            source,
        }
    }

    fn check_default(&mut self, name: &str, of: &Type, values: &[Scalar], span: Range<usize>) {
        for value in values {
            if let Err(help) = of.kind.accepts(value) {
                let message = format!("the default of `{name}` cannot be `{value}`");
                self.report(Code::RulesUnknown, span.clone(), message, help);
            }
        }
        if !of.many && values.len() != 1 {
            let message = format!("the default of `{name}` must be one value");
            self.refuse(span, message, "give one, or declare the fact with `many`");
        }
    }

    fn read_kind(&mut self, node: &Node<'_>) -> Option<ValueKind> {
        match toml::to_json(node.get_ref()) {
            Value::String(name) => {
                let named = ValueKind::NAMED
                    .into_iter()
                    .find(|(known, _)| *known == name);
                if named.is_none() {
                    self.unknown(
                        "type",
                        &name,
                        node.span(),
                        ValueKind::NAMED.map(|(known, _)| known),
                    );
                }
                named.map(|(_, kind)| kind)
            }
            Value::Array(values) if !values.is_empty() && values.iter().all(Value::is_string) => {
                Some(ValueKind::Listed(values.iter().map(tree::plain).collect()))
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
    let items = tree::items(value);
    items.iter().filter_map(Scalar::from_json).collect()
}
