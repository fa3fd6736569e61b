//! All use of `serde_yaml`, which is archived upstream and so is confined to this module.

use serde::de::DeserializeSeed;
use serde_json::Value;

use super::tree::Budget;
use crate::diagnostics::Fault;
use crate::fs::Limits;
use crate::text;

pub fn parse(text: &str, limits: &Limits) -> Result<Value, Fault> {
    // The scanner's time is quadratic in the nesting, so the depth is checked before parsing.
    if let Some(at) = too_deep(text, limits.depth) {
        let message = format!("it nests past the limit of {} levels", limits.depth);
        return Err(Fault::over_limit(at..at + 1, message, "depth"));
    }
    let budget = Budget::for_yaml(limits);
    budget
        .seed()
        .deserialize(serde_yaml::Deserializer::from_str(text))
        .map_err(|error| {
            let at = offset(text, &error).unwrap_or(0);
            let message = bare_message(&error);
            // The library has its own alias limit, which a small alias bomb reaches before our budget.
            let repeats = message
                .contains("repetition limit")
                .then_some("frontmatter_nodes");
            if let Some(setting) = budget.exceeded.get().or(repeats) {
                return Fault::over_limit(at..at + 1, message, setting);
            }
            if message.starts_with("duplicate key") {
                return Fault::new(at..at + 1, message, "keep one of the two");
            }
            let help = "check the quotes, brackets and indentation here";
            misshapen_line(text, at)
                .unwrap_or_else(|| Fault::new(at..at + 1, message, help))
                .with_hidden_cause(text)
        })
}

/// Finds common mistakes that the parser reports only a line or more later, and in unhelpful words.
fn misshapen_line(text: &str, gave_up: usize) -> Option<Fault> {
    text::lines(text).take_while(|(start, _)| *start <= gave_up).find_map(|(start, line)| {
        let line = line.trim_end();
        let (column, message, help) = if line.starts_with('\t') {
            (0, "this line is indented with a tab", "indent with spaces")
        } else if !line.starts_with(char::is_alphanumeric) || line.ends_with(':') {
            return None;
        } else if let Some(colon) = unspaced_colon(line) {
            (colon, "the key's `:` has no space after it", "write `key: value`")
        } else if line.contains(": ") || line.contains(":\t") {
            return None;
        } else {
            let help =
                "indent it if it continues the value above; if it is the body, put `---` before it";
            (0, "this line is neither indented nor a `key: value`", help)
        };
        Some(Fault::new(start + column..start + column + 1, message, help))
    })
}

/// The offset of a `:` with no space after it, if the word before could be a key and is no URL scheme.
fn unspaced_colon(line: &str) -> Option<usize> {
    let (key, rest) = line.split_once(':')?;
    (!key.contains(' ') && !rest.starts_with([' ', '\t', '/'])).then_some(key.len())
}

fn offset(text: &str, error: &serde_yaml::Error) -> Option<usize> {
    Some(text.floor_char_boundary(error.location()?.index()))
}

/// The message without the position, which the finding carries, or the path to the value.
fn bare_message(error: &serde_yaml::Error) -> String {
    let full = error.to_string();
    let message = full.split(" at line ").next().unwrap_or(&full);
    let ours = ["duplicate key", "it expands past"]
        .iter()
        .find_map(|start| message.find(start));
    message[ours.unwrap_or(0)..].to_owned()
}

/// Where brackets nest deeper than `most`. Brackets inside a bare sentence or quotes are text.
fn too_deep(text: &str, most: usize) -> Option<usize> {
    if memchr::memchr2_iter(b'[', b'{', text.as_bytes()).count() <= most {
        return None;
    }
    let mut depth = 0_usize;
    let mut skip_to = None;
    let mut escaped = false;
    let mut value_may_start = true;
    let mut previous = b'\n';
    for (at, byte) in text.bytes().enumerate() {
        let after_space = previous.is_ascii_whitespace();
        let is_escaped = std::mem::take(&mut escaped);
        match (skip_to, byte) {
            (Some(b'"'), b'\\') if !is_escaped => escaped = true,
            (Some(end), _) => skip_to = (byte != end || is_escaped).then_some(end),
            (None, b'#') if after_space => skip_to = Some(b'\n'),
            (None, b'"' | b'\'') if value_may_start && depth > 0 => skip_to = Some(byte),
            (None, b'&' | b'!') if value_may_start => skip_to = Some(b' '),
            (None, b'[' | b'{') if value_may_start || depth > 0 => {
                (depth, value_may_start) = (depth + 1, true);
            }
            (None, b']' | b'}') => depth = depth.saturating_sub(1),
            (None, b' ' | b'\t' | b'\r') => {}
            (None, b'-' | b'?') if value_may_start => {}
            (None, _) => {
                value_may_start = matches!(byte, b':' | b'\n') || (byte == b',' && depth > 0);
            }
        }
        previous = byte;
        if depth > most {
            return Some(at);
        }
    }
    None
}

/// Replaces each `<<` with the keys of the maps that it names. A map's own keys win, and then the earlier map's.
pub fn merge_keys(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(merge_keys),
        Value::Object(entries) => {
            entries.values_mut().for_each(merge_keys);
            let merged = match entries.shift_remove("<<") {
                Some(Value::Array(maps)) => maps,
                single => single.into_iter().collect(),
            };
            for (key, value) in merged.iter().filter_map(Value::as_object).flatten() {
                entries.entry(key).or_insert_with(|| value.clone());
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::data_file::Part;
    use crate::syntax::spans::SpanTree;

    fn fault(text: &str) -> Fault {
        parse(text, &Limits::built_in()).unwrap_err()
    }

    fn located<'t>(text: &'t str, path: &[&str], part: Part) -> &'t str {
        let path: Vec<String> = path.iter().map(|step| step.to_string()).collect();
        &text[SpanTree::of_yaml(text).locate(text, &path, part)]
    }

    #[test]
    fn a_duplicate_key_is_named_at_its_second_use() {
        let fault = fault("a: é\nb:\n  c: 1\n  c: 2\n");
        assert_eq!(
            (fault.message.as_str(), fault.span.start),
            ("duplicate key `c`", 18)
        );
    }

    #[test]
    fn an_alias_bomb_is_refused_by_name() {
        let mut text = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
        for n in 1..12 {
            text += &format!(
                "a{n}: &a{n} [{}]\n",
                vec![format!("*a{}", n - 1); 9].join(", ")
            );
        }
        assert!(
            fault(&text)
                .help
                .contains("settings.limits.frontmatter_nodes")
        );
    }

    #[test]
    fn deep_brackets_are_refused_however_they_are_dressed() {
        for text in [
            format!("a: {}", "[".repeat(100_000)),
            format!("a: &x {}", "[".repeat(100_000)),
            format!("a: {}", "[\"]\\\\\", ".repeat(30_000)),
            format!("a: {}", "[ # ]\n".repeat(30_000)),
        ] {
            assert!(too_deep(&text, 64).is_some(), "{}", &text[..20]);
        }
        assert!(too_deep(&format!("a: b {}", "[".repeat(100)), 64).is_none());
    }

    #[test]
    fn keys_and_values_are_located() {
        let text = "name: é\nLoad-Phase:\n  - plan\n  - ship\n";
        assert_eq!(located(text, &["load_phase", "1"], Part::Value), "ship");
        assert_eq!(located(text, &["load_phase"], Part::Key), "Load-Phase");
    }
}
