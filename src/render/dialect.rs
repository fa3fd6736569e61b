//! The Jinja that templates are written in: its syntax, how it prints a value, and our filters.

use std::fmt::{self, Write};
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};

use crate::files::limits::Limits;
use crate::parse::toml;
use crate::prose::words;
use crate::report::findings::raise_limit;

static SYNTAX: LazyLock<SyntaxConfig> = LazyLock::new(|| {
    let mut syntax = SyntaxConfig::builder();
    syntax
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true);
    syntax.build().unwrap_or_default()
});

/// What an item of a list or map is taken to cost, when they are counted against a limit in bytes.
const BYTES_PER_ITEM: usize = 16;

/// A filter gets the value, and the value as text.
type Filter = fn(&Value, &str) -> String;

const FILTERS: [(&str, Filter); 6] = [
    ("line", |_, text| words::one_line(text)),
    ("cell", |_, text| cell(text)),
    ("quote", |_, text| quote(text)),
    ("identifier", |_, text| identifier(text)),
    ("json", |value, _| json(value)),
    ("toml", |value, text| {
        serde_json::to_value(value).map_or_else(|_| text.to_owned(), |json| toml::inline(&json))
    }),
];

pub fn environment(limits: &Limits) -> Environment<'static> {
    // Escaping can make a value several times longer.
    let most = limits.output_bytes / 4;
    let mut environment = Environment::new();
    environment.set_syntax(SYNTAX.clone());
    environment.set_fuel(Some(limits.fuel));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_formatter(move |output, _, value| match value.kind() {
        ValueKind::None | ValueKind::Undefined => Ok(()),
        ValueKind::Bool => Ok(write!(output, "{}", value.is_true())?),
        _ => Ok(output.write_str(&words::printable(&text(value, most)?))?),
    });
    for (name, filter) in FILTERS {
        environment.add_filter(name, move |value: &Value| {
            Ok(filter(value, &text(value, most)?))
        });
    }
    environment.add_filter("pad", move |value: &Value, width: u8| {
        Ok(format!("{:1$}", text(value, most)?, usize::from(width)))
    });
    environment.add_filter("flatten", move |lists: Value| {
        text(&lists, most)?;
        Ok(lists
            .try_iter()?
            .filter_map(|list| list.try_iter().ok())
            .flatten()
            .collect::<Value>())
    });
    environment.add_filter("thousands", |number: u64| {
        let digits = number.to_string();
        let groups = digits
            .as_bytes()
            .rchunks(3)
            .rev()
            .map(String::from_utf8_lossy);
        groups.collect::<Vec<_>>().join(",")
    });
    environment.add_filter("counted", |number: usize, noun: &str| {
        format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
    });
    environment
}

/// Fuel does not count work in our own filters, and a list that holds another list twice, sixty
/// levels deep, costs almost no fuel. So every value is written out under a size limit first.
fn text(value: &Value, most: usize) -> Result<String, Error> {
    struct Bounded(String, usize);
    impl Write for Bounded {
        fn write_str(&mut self, more: &str) -> fmt::Result {
            self.1 = self.1.checked_sub(more.len()).ok_or(fmt::Error)?;
            self.0.write_str(more)
        }
    }
    let mut written = Bounded(String::new(), most);
    // Writing a list goes on through all its items after a failure, so they are counted first.
    if has_at_most(value, &mut (most / BYTES_PER_ITEM)) && write!(written, "{value}").is_ok() {
        return Ok(written.0);
    }
    let advice = raise_limit("output_bytes");
    let detail = format!("a value is over the limit of {most} bytes; {advice}");
    Err(Error::new(ErrorKind::InvalidOperation, detail))
}

fn has_at_most(value: &Value, items: &mut usize) -> bool {
    let Some(left) = items.checked_sub(1) else {
        return false;
    };
    *items = left;
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => {
            children(value).all(|item| has_at_most(&item, items))
        }
        ValueKind::Map => {
            children(value).all(|key| has_at_most(&value.get_item(&key).unwrap_or(key), items))
        }
        _ => true,
    }
}

/// The items of a list, or the keys of a map.
fn children(value: &Value) -> impl Iterator<Item = Value> {
    value.try_iter().into_iter().flatten()
}

/// Escapes `text` for a cell of a Markdown table.
fn cell(text: &str) -> String {
    words::one_line(text)
        .replace('\\', "\\\\")
        .replace('|', "\\|")
        .replace('<', "&lt;")
}

/// Escapes `text` for the id of a Mermaid node.
fn identifier(text: &str) -> String {
    text.bytes().fold(String::new(), |mut spelt, byte| {
        if byte.is_ascii_alphanumeric() {
            spelt.push(char::from(byte));
        } else {
            let _ = write!(spelt, "_{byte:02x}");
        }
        spelt
    })
}

/// What printing would replace is escaped instead, so that the text reads back exactly.
fn json(value: &Value) -> String {
    let mut escaped = String::new();
    for c in serde_json::to_string_pretty(value)
        .unwrap_or_default()
        .chars()
    {
        push(&mut escaped, c, c != '\n' && is_invisible(c));
    }
    escaped
}

/// `text` in double quotes, escaped so that JSON and YAML both read it back exactly.
fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        let is_markup = looks_like_markup(&quoted, c, &text[at + c.len_utf8()..]);
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ => push(&mut quoted, c, is_markup || is_invisible(c)),
        }
    }
    quoted + "\""
}

fn push(text: &mut String, c: char, escaped: bool) {
    let _ = if escaped {
        write!(text, "\\u{:04x}", u32::from(c))
    } else {
        text.write_char(c)
    };
}

/// Some tools read frontmatter as Markdown, and would take these for a fence, link, import or tag.
fn looks_like_markup(before: &str, c: char, after: &str) -> bool {
    match c {
        '-' => before.ends_with("--"),
        '(' => before.ends_with(']'),
        '@' => !before.ends_with(char::is_alphanumeric),
        '<' => after.starts_with(|next: char| next.is_ascii_alphabetic() || next == '/'),
        _ => false,
    }
}

fn is_invisible(c: char) -> bool {
    let directs = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || directs || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
