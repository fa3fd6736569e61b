//! The Jinja that templates are written in: its syntax, how it prints a value, and our filters.

pub mod escapes;
pub mod sums;

use std::fmt::{self, Write};
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};

use super::{json_text, toml};
use crate::diagnostics::findings::raise_limit;
use crate::fs::Limits;
use crate::text::words;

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

const WIDEST_INDENT: usize = 16;

/// A filter gets the value, and the value as text.
type JinjaFilter = fn(&Value, &str) -> String;

const FILTERS: [(&str, JinjaFilter); 10] = [
    ("html", |_, text| minijinja::HtmlEscape(text).to_string()),
    ("line", |_, text| words::one_line(text)),
    ("inline", |_, text| escapes::inline(text)),
    ("cell", |_, text| escapes::cell(text)),
    ("code", |_, text| escapes::code(text)),
    ("shell", |_, text| escapes::shell(text)),
    ("quote", |_, text| escapes::quote(text)),
    ("identifier", |_, text| escapes::identifier(text)),
    ("json", |value, _| {
        json_text::printable(serde_json::to_string_pretty(value).unwrap_or_default())
    }),
    ("toml", |value, text| {
        serde_json::to_value(value).map_or_else(|_| text.to_owned(), |json| toml::inline(&json))
    }),
];

/// In a template that `is_by_line` accepts, a value's line breaks become spaces unless it is marked `safe`.
pub fn environment(
    limits: &Limits,
    is_by_line: impl Fn(&str) -> bool + Send + Sync + 'static,
) -> Environment<'static> {
    // Escaping can make a value several times longer.
    let most = limits.output_bytes / 4;
    let mut environment = Environment::new();
    environment.set_syntax(SYNTAX.clone());
    environment.set_fuel(Some(limits.fuel));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_formatter(move |output, state, value| match value.kind() {
        ValueKind::None | ValueKind::Undefined => Ok(()),
        ValueKind::Bool => Ok(write!(output, "{}", value.is_true())?),
        _ => {
            let mut shown = words::printable(&text(value, most)?).into_owned();
            if shown.contains('\n') && !value.is_safe() && is_by_line(state.name()) {
                shown = shown.replace('\n', " ");
            }
            Ok(output.write_str(&shown)?)
        }
    });
    for (name, filter) in FILTERS {
        environment.add_filter(name, move |value: &Value| {
            Ok(filter(value, &text(value, most)?))
        });
    }
    let fuel = limits.fuel;
    environment.add_filter(sums::FILTER, move |operand: Value| {
        sums::check_size(operand, fuel)
    });
    environment.add_filter(
        "tojson",
        move |value: &Value, indent: Option<Value>, options: Kwargs| {
            tojson(value, indent, options, most)
        },
    );
    environment.add_filter("pad", move |value: &Value, width: u8| {
        Ok(format!("{:1$}", text(value, most)?, usize::from(width)))
    });
    environment.add_filter("right", move |value: &Value, width: u8| {
        Ok(format!("{:>1$}", text(value, most)?, usize::from(width)))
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
    environment.add_filter("bar", bar);
    environment.add_filter("counted", words::counted);
    environment
}

/// A bar as long as `size` is a share of `largest`, to an eighth of a character.
fn bar(size: u64, largest: u64) -> String {
    const FULL_WIDTH: u64 = 20;
    const ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (size.min(largest) as f64 / largest.max(1) as f64 * (8 * FULL_WIDTH) as f64)
        .ceil() as usize;
    "█".repeat(eighths / 8) + ENDS[eighths % 8]
}

/// Jinja's own filter, which is charged fuel only once it has built its text.
fn tojson(
    value: &Value,
    indent: Option<Value>,
    options: Kwargs,
    most: usize,
) -> Result<Value, Error> {
    let width = indent
        .clone()
        .or(options.peek("indent")?)
        .and_then(|width| width.as_usize());
    if width > Some(WIDEST_INDENT) {
        return Err(Error::new(
            ErrorKind::InvalidOperation,
            format!("the indent is over the limit of {WIDEST_INDENT} spaces"),
        ));
    }
    text(value, most)?;
    minijinja::filters::tojson(value, indent, options)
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
    if has_at_most(value, 0, &mut (most / BYTES_PER_ITEM)) && write!(written, "{value}").is_ok() {
        return Ok(written.0);
    }
    let advice = raise_limit("output_bytes");
    let detail = format!("a value is over the limit of {most} bytes; {advice}");
    Err(Error::new(ErrorKind::InvalidOperation, detail))
}

/// A deep item counts for several, because JSON indents it.
fn has_at_most(value: &Value, depth: usize, items: &mut usize) -> bool {
    let Some(left) = items.checked_sub(1 + depth / 8) else {
        return false;
    };
    *items = left;
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => {
            children(value).all(|item| has_at_most(&item, depth + 1, items))
        }
        ValueKind::Map => children(value)
            .all(|key| has_at_most(&value.get_item(&key).unwrap_or(key), depth + 1, items)),
        _ => true,
    }
}

/// The items of a list, or the keys of a map.
fn children(value: &Value) -> impl Iterator<Item = Value> {
    value.try_iter().into_iter().flatten()
}
