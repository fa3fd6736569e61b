//! `{name}` in a path or a sentence of the rules.
//!
//! Stored rules use single braces, and keep one that names nothing as it is. Jinja can do neither.

/// `text` with each `{name}` that `value` knows filled in. A value is never searched again.
pub fn fill<V: AsRef<str>>(text: &str, value: impl Fn(&str) -> Option<V>) -> String {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece
            .split_once('}')
            .and_then(|(name, rest)| Some((value(name)?, rest)))
        {
            Some((value, rest)) => filled.extend([value.as_ref(), rest]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

/// As [`fill`], for a few fixed names.
pub fn fill_from(text: &str, values: &[(&str, &str)]) -> String {
    fill(text, |name| {
        values
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value)
    })
}

/// The names that `text` uses.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let braced = text
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0));
    braced.filter(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// Whether a path in prose is a pattern or a template, and names no one file.
pub fn stands_for_paths(named: &str) -> bool {
    named.contains(['{', '<', '[', '$', '*', '?', '|', '…', '('])
        || named.contains("...")
        || is_numbered(named)
}

/// `phaseN.md` and `step-N.md` each stand for several files.
fn is_numbered(named: &str) -> bool {
    named
        .split_once("N.")
        .is_some_and(|(before, _)| before.ends_with(|c: char| c.is_lowercase() || c == '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text_and_an_unknown_name_stays_as_written() {
        assert_eq!(
            fill_from("{a} {b} {c", &[("a", "{b}"), ("b", "2")]),
            "{b} 2 {c"
        );
        assert_eq!(fill_from("{x}", &[]), "{x}");
    }
}
