//! Keys of well-known services, which no output may show.
//!
//! The list is not in the rules, because it has to hold while they are broken, and whatever a layer says.

use std::borrow::Cow;
use std::ops::Range;

const PREFIXES: [&str; 24] = [
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "rk_live_",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "AKIA",
    "AIza",
    "hf_",
    "npm_",
    "pypi-",
    "lin_api_",
    "ntn_",
    "figd_",
    "sbp_",
    "tvly-",
    "ctx7sk-",
];
const SHORTEST: usize = 16;

/// The part of each key in `text` that follows its prefix. A stand-in has no digit, or few different characters.
pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_key_char = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    // Most texts have no word that is long enough.
    let has_long_word = text
        .as_bytes()
        .split(|&byte| !is_key_char(byte.into()))
        .any(|word| word.len() > SHORTEST);
    let searched = if has_long_word { text } else { "" };
    let words = searched
        .split_inclusive(move |c| !is_key_char(c))
        .scan(0, move |next, piece| {
            let start = std::mem::replace(next, *next + piece.len());
            Some((start, piece.trim_end_matches(|c| !is_key_char(c))))
        });
    words
        .filter(|(_, word)| word.len() > SHORTEST)
        .filter_map(|(start, word)| {
            let rest = PREFIXES
                .iter()
                .find_map(|prefix| word.strip_prefix(prefix))?;
            let variety = rest
                .bytes()
                .fold(0_u128, |seen, byte| seen | 1 << byte)
                .count_ones();
            let is_random = rest.split(['-', '_']).any(|part| part.len() >= 12)
                && rest.contains(|c: char| c.is_ascii_digit())
                && variety >= 8;
            (rest.len() >= SHORTEST && is_random && !rest.contains("EXAMPLE"))
                .then(|| start + word.len() - rest.len()..start + word.len())
        })
}

/// `text` with stars in place of each key. Every offset stays as it is.
pub fn masked(text: &str) -> Cow<'_, str> {
    find(text).fold(text.into(), |mut masked, key| {
        masked
            .to_mut()
            .replace_range(key.clone(), &"*".repeat(key.len()));
        masked
    })
}
