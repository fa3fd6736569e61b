//! Small pieces of wording: near names, lists and safe text.

use std::borrow::Cow;
use std::ops::Range;

/// Longer names are not checked for typos, since comparing them takes quadratic time.
const LONGEST_NAME: usize = 200;
const MOST_LISTED: usize = 20;

fn distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase())
}

/// The nearest candidate within `edits` edits of `name`. Ties go to the one with more of its letters.
pub fn within<'a>(
    edits: usize,
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    candidates
        .into_iter()
        .filter(|known| name.len() <= LONGEST_NAME && known.len().abs_diff(name.len()) <= edits * 3)
        .map(|known| (distance(name, known), known))
        .filter(|&(apart, _)| apart <= edits)
        .min_by_key(|&(apart, known)| (apart, name.chars().filter(|&c| !known.contains(c)).count()))
        .map(|(_, known)| known)
}

/// The candidate that `name` was most likely meant to be.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    within((name.chars().count() * 2 / 5).max(1), name, candidates)
}

pub fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

/// A regex library's error, which draws the pattern over several lines, as one line and its help.
pub fn regex_mistake(error: &str) -> (&str, &'static str) {
    let reason = error
        .lines()
        .last()
        .unwrap_or_default()
        .trim_start_matches("error: ");
    (reason, "single quotes keep a backslash as it is")
}

/// Advice for an unknown name: the nearest valid name, or else the list of valid names.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(name, candidates.iter().copied()) {
        Some(near) => did_you_mean(near),
        None if candidates.is_empty() => "there is none to choose from".to_owned(),
        None => format!("use one of {}", quoted(candidates)),
    }
}

/// `` `a`, `b`, `c` ``, cut short when the list is too long to read.
pub fn quoted<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    listed(names.into_iter().map(|name| format!("`{}`", name.as_ref())))
}

/// `a, b, c`, cut short when the list is too long to read.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items
        .by_ref()
        .take(MOST_LISTED)
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// At most `most` characters of `text`, on one line.
pub fn clipped(text: &str, most: usize) -> String {
    let is_plain = text
        .bytes()
        .all(|byte| byte == b' ' || byte.is_ascii_graphic())
        && !text.contains("  ");
    if is_plain && text.len() <= most {
        return text.trim().to_owned();
    }
    let mut line = text
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut kept: String = line.by_ref().take(most).collect();
    if line.next().is_some() {
        kept.push('…');
    }
    kept
}

pub fn one_line(text: &str) -> String {
    clipped(text, usize::MAX)
}

/// As many whole lines of `text` as fit in `most` UTF-16 units, which is how a client counts.
pub fn whole_lines(text: &str, most: usize) -> Cow<'_, str> {
    if text.encode_utf16().count() <= most {
        return text.into();
    }
    let mut used = 0;
    let end = text.find(|c: char| {
        used += c.len_utf16();
        used >= most
    });
    let fitting = &text[..end.unwrap_or(0)];
    format!(
        "{}…",
        fitting
            .rfind('\n')
            .map_or(fitting, |newline| &fitting[..=newline])
    )
    .into()
}

/// `text` without the characters that would command a terminal. Line breaks and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_terminal_control) {
        text.replace("\r\n", "\n")
            .replace(is_terminal_control, "\u{fffd}")
            .into()
    } else {
        text.into()
    }
}

fn is_terminal_control(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a reader cannot see the character, or a tool may drop it or break a line at it.
pub fn is_invisible(c: char) -> bool {
    let directs = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || directs || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Chinese, Japanese and Korean, where no space marks the edge of a word.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}')
}

/// Lower case, with each run of white space as one space: the form that [`has_phrase`] takes.
pub fn folded(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

/// Whether `text` opens with `phrase` as whole words.
pub fn starts_with_phrase(text: &str, phrase: &str) -> bool {
    let rest = text.strip_prefix(phrase).filter(|_| !phrase.is_empty());
    rest.is_some_and(|rest| {
        !rest.starts_with(|c: char| c.is_alphanumeric() || c == '\'' || c == '-')
    })
}

/// Whether `phrase` occurs in `text` as whole words. Both must be [`folded`].
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    // `contains` rejects a non-match much faster than `match_indices` does.
    !phrase.is_empty()
        && text.contains(phrase)
        && text
            .match_indices(phrase)
            .any(|(at, _)| is_whole_words(text, &(at..at + phrase.len())))
}

/// Whether neither end of `span` cuts a word of `text`.
pub fn is_whole_words(text: &str, span: &Range<usize>) -> bool {
    let cuts_word =
        |at: usize| in_word(text[..at].chars().next_back()) && in_word(text[at..].chars().next());
    !cuts_word(span.start) && !cuts_word(span.end)
}

/// As [`has_phrase`], for any one of `phrases`.
pub fn has_any(text: &str, phrases: &[String]) -> bool {
    let pairs = LetterPairs::of(text);
    phrases
        .iter()
        .any(|phrase| pairs.allow(phrase) && has_phrase(text, phrase))
}

/// The pairs of neighbouring bytes in a text, by a hash of each. They rule most phrases out faster than a search does.
pub struct LetterPairs([bool; 256]);

impl LetterPairs {
    pub fn of(text: &str) -> Self {
        let mut pairs = [false; 256];
        for hash in Self::hashes(text) {
            pairs[hash] = true;
        }
        Self(pairs)
    }

    /// False only if the text does not have `phrase`.
    pub fn allow(&self, phrase: &str) -> bool {
        Self::hashes(phrase).all(|hash| self.0[hash])
    }

    fn hashes(text: &str) -> impl Iterator<Item = usize> {
        text.as_bytes()
            .windows(2)
            .map(|pair| usize::from(pair[0].wrapping_mul(27).wrapping_add(pair[1])))
    }
}

pub fn is_identifier_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn in_word(c: Option<char>) -> bool {
    c.is_some_and(|c| c.is_alphanumeric() && !is_unspaced(c))
}

/// `1 file`, `2 files`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_gets_its_nearest_name_and_a_stranger_gets_the_choice() {
        assert_eq!(suggest("tpye", ["stack", "type"]), "did you mean `type`?");
        assert_eq!(
            suggest("colour", ["stack", "type"]),
            "use one of `stack`, `type`"
        );
    }

    #[test]
    fn phrases_match_whole_words_except_in_unspaced_scripts() {
        assert!(has_phrase(&folded("It Runs  a\ncheck."), "runs a check"));
        assert!(!has_phrase("non-binaryish", "binary"));
        assert!(has_phrase("请安装依赖", "安装"));
        assert!(has_phrase("uses c++17", "c++"));
    }

    #[test]
    fn terminal_commands_are_replaced() {
        assert_eq!(printable("a\u{1b}[2Jb\r\n\tc"), "a\u{fffd}[2Jb\n\tc");
    }
}
