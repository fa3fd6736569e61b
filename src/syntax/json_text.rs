//! The characters of JSON text that a parser refuses, or that a terminal would obey.

use std::borrow::Cow;
use std::fmt::Write;

use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;

use crate::text::words;

const ESCAPE_LENGTH: usize = r"\ud83d".len();

/// `json` with U+FFFD for each half of an emoji, which JavaScript writes when it cuts a text by
/// length. Every offset stays as it was.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let mut mended = Cow::from(json);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match (code_unit(json, at), code_unit(json, at + ESCAPE_LENGTH)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => next = at + 2 * ESCAPE_LENGTH,
            (Some(0xd800..=0xdfff), _) => mended
                .to_mut()
                .replace_range(at..at + ESCAPE_LENGTH, r"\ufffd"),
            _ => {}
        }
    }
    mended
}

/// `json` with spaces in place of its comments and trailing commas, which some clients allow in
/// their settings. Every offset stays as it was.
pub fn without_comments(json: &str) -> String {
    let mut scanner = Scanner::new(json, &Default::default());
    let mut blanked = json.to_owned();
    let mut comma = None;
    while let Ok(Some(token)) = scanner.scan() {
        let span = scanner.token_start()..scanner.token_end();
        let blank = match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => Some(span),
            Token::CloseBrace | Token::CloseBracket => comma.take(),
            other => {
                comma = (other == Token::Comma).then_some(span);
                None
            }
        };
        if let Some(span) = blank {
            let spaces: String = json[span.clone()]
                .bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
                .collect();
            blanked.replace_range(span, &spaces);
        }
    }
    blanked
}

fn code_unit(json: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(json.get(at..at + ESCAPE_LENGTH)?.strip_prefix(r"\u")?, 16).ok()
}

/// `json` with each invisible character escaped, so that it is safe to print and reads back the same.
pub fn printable(json: String) -> String {
    if json.bytes().all(|byte| byte < 0x7f) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        // A line break inside a text is escaped already, so any that is left is layout.
        if c != '\n' && words::is_invisible(c) {
            push_escaped(&mut escaped, c);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Adds `c` as the escape that JSON and YAML share.
pub fn push_escaped(text: &mut String, c: char) {
    for unit in c.encode_utf16(&mut [0; 2]) {
        let _ = write!(text, "\\u{unit:04x}");
    }
}

/// `value` as one printable line, with its line break.
pub fn line(value: &impl serde::Serialize) -> String {
    printable(serde_json::to_string(value).unwrap_or_default()) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unpaired_half_is_replaced() {
        assert_eq!(
            without_lone_surrogates(r"\ud83d\ude00 \ude00\ud83d\ud83d\ude00 \\ud83d \uD83D"),
            r"\ud83d\ude00 \ufffd\ufffd\ud83d\ude00 \\ud83d \ufffd"
        );
    }
}
