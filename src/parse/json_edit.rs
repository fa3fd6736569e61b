//! Adding to a JSON file and taking from it, without changing a byte of the rest.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::files::text;
use crate::prose::edit::{self, Edit};
use crate::report::findings::Fault;

/// `text`, which is valid JSON, with the keys and items of `wanted` that it lacks. A list has an item
/// if one of its own `covers` it.
pub fn add(
    text: &str,
    wanted: &Value,
    covers: fn(&Value, &Value) -> bool,
) -> Result<String, Fault> {
    let mut edits = Vec::new();
    Merge { text, covers }.value(text.trim(), wanted, 0, &mut edits)?;
    Ok(edit::apply(text, &edits))
}

/// `text`, which is a valid JSON object, without its member `key`. It undoes [`add`].
pub fn remove(text: &str, key: &str) -> String {
    let members: IndexMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    let (Some(index), Some(open)) = (members.get_index_of(key), text.find('{')) else {
        return text.to_owned();
    };
    let ends = Vec::from_iter(members.values().map(|value| span_in(text, value.get()).end));
    let span = match (index, members.len()) {
        (0, 1) => open + 1..text.rfind('}').unwrap_or(ends[0]),
        (0, _) => {
            open + 1
                ..text[ends[0]..]
                    .find(',')
                    .map_or(ends[0], |comma| ends[0] + comma + 1)
        }
        _ => ends[index - 1]..ends[index],
    };
    [&text[..span.start], &text[span.end..]].concat()
}

struct Merge<'t> {
    text: &'t str,
    covers: fn(&Value, &Value) -> bool,
}

impl Merge<'_> {
    /// `own` is a slice of the text.
    fn value(
        &self,
        own: &str,
        wanted: &Value,
        depth: usize,
        edits: &mut Vec<Edit>,
    ) -> Result<(), Fault> {
        let mut added = Vec::new();
        match wanted {
            Value::Object(wanted) => {
                let entries: IndexMap<String, &RawValue> = serde_json::from_str(own)
                    .map_err(|_| misshapen(self.text, own, "a set of keys"))?;
                for (key, wanted) in wanted {
                    match entries.get(key) {
                        // Our own entry may have been adjusted, and is the user's from then on.
                        Some(_) if key == crate::NAME => {}
                        Some(inner) => self.value(inner.get(), wanted, depth + 1, edits)?,
                        None => added.push(format!("{}: {wanted:#}", Value::from(key.as_str()))),
                    }
                }
            }
            Value::Array(wanted) => {
                let items: Vec<Value> =
                    serde_json::from_str(own).map_err(|_| misshapen(self.text, own, "a list"))?;
                let absent = wanted
                    .iter()
                    .filter(|item| !items.iter().any(|own| (self.covers)(own, item)));
                added.extend(absent.map(|item| format!("{item:#}")));
            }
            _ => {}
        }
        edits.extend((!added.is_empty()).then(|| self.append(own, &added, depth)));
        Ok(())
    }

    /// Puts `members` last in the object or list `own`, indented as the file is.
    fn append(&self, own: &str, members: &[String], depth: usize) -> Edit {
        let mut indents = self
            .text
            .lines()
            .map(|line| &line[..line.len() - line.trim_start().len()]);
        let step = indents.find(|indent| !indent.is_empty()).unwrap_or("  ");
        let line =
            |levels: usize| format!("{}{}", text::line_ending(self.text), step.repeat(levels));
        let indented = members.join(",\n");
        let indented = indented.lines().map(|written| {
            let levels = (written.len() - written.trim_start().len()) / 2;
            line(depth + 1 + levels) + written.trim_start()
        });
        let (span, filled) = (
            span_in(self.text, own),
            own[..own.len() - 1].trim_end().len(),
        );
        let (end, members) = (span.start + filled, String::from_iter(indented));
        if filled > 1 {
            Edit {
                span: end..end,
                text: format!(",{members}"),
            }
        } else {
            Edit {
                span: end..span.end - 1,
                text: members + &line(depth),
            }
        }
    }
}

fn span_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

fn misshapen(text: &str, slice: &str, kind: &str) -> Fault {
    Fault::new(
        span_in(text, slice),
        format!("this is not {kind}"),
        "correct it, or remove it",
    )
}
