//! A deserialiser's output as a JSON value, built under a budget and refusing duplicate keys.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

use crate::fs::Limits;

/// What is left for one document, counted after aliases are expanded.
pub struct Budget {
    depth: usize,
    nodes: Quota,
    bytes: Quota,
    /// The name of the limit that was exceeded. It is kept here since a deserialiser passes on only a message.
    pub exceeded: Cell<Option<&'static str>>,
}

struct Quota {
    setting: &'static str,
    limit: usize,
    used: Cell<usize>,
}

impl Quota {
    fn new(setting: &'static str, limit: usize) -> Self {
        Self {
            setting,
            limit,
            used: Cell::new(0),
        }
    }
}

impl Budget {
    pub fn for_yaml(limits: &Limits) -> Self {
        Self {
            depth: limits.depth,
            nodes: Quota::new("frontmatter_nodes", limits.frontmatter_nodes),
            bytes: Quota::new(
                "frontmatter_expanded_bytes",
                limits.frontmatter_expanded_bytes,
            ),
            exceeded: None.into(),
        }
    }

    /// JSON has no aliases, so its text is no longer than the file.
    pub fn for_json(limits: &Limits) -> Self {
        Self {
            nodes: Quota::new("json_nodes", limits.json_nodes),
            bytes: Quota::new("file_bytes", usize::MAX),
            ..Self::for_yaml(limits)
        }
    }

    pub fn seed(&self) -> ValueSeed<'_> {
        ValueSeed {
            budget: self,
            depth: 0,
        }
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        for (allowance, cost, unit) in [(&self.nodes, 1, "values"), (&self.bytes, bytes, "bytes")] {
            allowance.used.update(|used| used + cost);
            if allowance.used.get() > allowance.limit {
                return Err(self.refuse(allowance.setting, allowance.limit, unit));
            }
        }
        Ok(())
    }

    fn refuse<E: de::Error>(&self, setting: &'static str, limit: usize, unit: &str) -> E {
        self.exceeded.set(Some(setting));
        E::custom(format_args!("it expands past the limit of {limit} {unit}"))
    }
}

#[derive(Clone, Copy)]
pub struct ValueSeed<'a> {
    budget: &'a Budget,
    depth: usize,
}

impl ValueSeed<'_> {
    fn leaf<E: de::Error>(self, value: impl Into<Value>) -> Result<Value, E> {
        let value = value.into();
        self.budget.spend(value.as_str().map_or(0, str::len))?;
        Ok(value)
    }

    fn child<E: de::Error>(self) -> Result<Self, E> {
        self.budget.spend(0)?;
        if self.depth >= self.budget.depth {
            return Err(self.budget.refuse("depth", self.budget.depth, "levels"));
        }
        Ok(Self {
            depth: self.depth + 1,
            ..self
        })
    }
}

impl<'de> DeserializeSeed<'de> for ValueSeed<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! leaves {
    ($($method:ident($type:ty) $($convert:ident)?),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Value, E> {
            self.leaf(value $(.$convert())?)
        }
    )*};
}

impl<'de> Visitor<'de> for ValueSeed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    leaves!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_str(&str)
    );
    leaves!(visit_i128(i128) to_string, visit_u128(u128) to_string);

    /// JSON has no infinity, and would make it null.
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        if value.is_finite() {
            self.leaf(value)
        } else {
            self.leaf(value.to_string())
        }
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        self.leaf(())
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        self.leaf(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let child = self.child()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(child)? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let child = self.child()?;
        let mut entries = Map::new();
        while let Some(key) = access.next_key_seed(NewKey {
            node: child,
            taken: &entries,
        })? {
            let value = access.next_value_seed(child)?;
            entries.insert(key, value);
        }
        Ok(Value::Object(entries))
    }

    /// YAML hands over a value that starts with `!` as a tag.
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Value, A::Error> {
        let (tag, content) = access.variant::<String>()?;
        content.newtype_variant_seed(self.child()?)?;
        Err(de::Error::custom(format_args!(
            "`!{tag}` is read as a YAML tag"
        )))
    }
}

/// Refuses a repeated key while the deserialiser is still at that key, so the error has its line.
struct NewKey<'a> {
    node: ValueSeed<'a>,
    taken: &'a Map<String, Value>,
}

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = String;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key that is text")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        self.node.budget.spend(key.len())?;
        if self.taken.contains_key(key) {
            return Err(E::custom(format_args!("duplicate key `{key}`")));
        }
        Ok(key.to_owned())
    }
}

/// A whole number as an integer, so that 80 is not printed as `80.0`.
pub fn number(value: f64) -> Value {
    let whole = value.fract() == 0.0 && value.abs() < 2f64.powi(53);
    if whole {
        Value::from(value as i64)
    } else {
        Value::from(value)
    }
}

/// For `serialize_with`: as [`number`].
#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "serde passes a reference"
)]
pub fn serialize_number<S: serde::Serializer>(
    value: &f64,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&number(*value), serializer)
}

/// Without the error of binary fractions, so that tenths that add up to a threshold meet it.
pub fn decimal(number: f64) -> f64 {
    let rounded = (number * 1e9).round() / 1e9;
    if rounded.is_finite() { rounded } else { number }
}

pub fn has_fraction(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_fraction),
        Value::Object(entries) => entries.values().any(has_fraction),
        scalar => scalar.is_f64(),
    }
}

/// A scalar as a person would write it, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// The items of a list, or any other value as a list of one.
pub fn items(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A value that is one text or a list of them.
pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        single => single.as_str().into_iter().collect(),
    }
}
