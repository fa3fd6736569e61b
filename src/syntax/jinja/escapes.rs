//! Users' text, kept as text in Markdown, Mermaid, YAML and a shell.

use std::fmt::Write;

use pulldown_cmark::{Event, Parser};

use crate::syntax::json_text;
use crate::text::words;

/// Escapes `text` for a line of Markdown. What it has in code marks stays code.
pub fn inline(text: &str) -> String {
    let line = words::one_line(text);
    // With all else blanked out, nothing but a pair of code marks can make a span.
    let marks: String = line
        .bytes()
        .map(|byte| if byte == b'`' { '`' } else { 'x' })
        .collect();
    let mut escaped = String::new();
    let mut done = 0;
    let events = Parser::new(&marks).into_offset_iter();
    for (_, span) in events.filter(|(event, _)| matches!(event, Event::Code(_))) {
        escaped.extend([&prose(&line[done..span.start]), &line[span.clone()]]);
        done = span.end;
    }
    escaped + &prose(&line[done..])
}

fn prose(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let before = &text[..at];
        let after = &text[at + c.len_utf8()..];
        let is_markup = match c {
            '\\' | '*' | '`' | '~' | '$' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '(' => before.ends_with(']'),
            '&' => after
                .trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '#')
                .starts_with(';'),
            _ => false,
        };
        match c {
            '<' => escaped.push_str("&lt;"),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Escapes `text` for a cell of a Markdown table.
pub fn cell(text: &str) -> String {
    inline(text).replace('|', "\\|")
}

/// `text` as a Markdown code span, whatever backticks it has.
pub fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let marks = "`".repeat(longest_run + 1);
    let gap = if longest_run > 0 { " " } else { "" };
    format!("{marks}{gap}{}{gap}{marks}", words::one_line(text))
}

/// `text` as one word of a POSIX shell.
pub fn shell(text: &str) -> String {
    shlex::try_quote(&text.replace('\0', ""))
        .unwrap_or_default()
        .into_owned()
}

/// Escapes `text` for the id of a Mermaid node.
pub fn identifier(text: &str) -> String {
    text.bytes().fold(String::new(), |mut spelt, byte| {
        if byte.is_ascii_alphanumeric() {
            spelt.push(char::from(byte));
        } else {
            let _ = write!(spelt, "_{byte:02x}");
        }
        spelt
    })
}

/// `text` in double quotes, escaped so that JSON and YAML both read it back exactly.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        let is_markup = looks_like_markup(&quoted, c, &text[at + c.len_utf8()..]);
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if is_markup || words::is_invisible(c) => json_text::push_escaped(&mut quoted, c),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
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
