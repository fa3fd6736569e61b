//! Text as the terms that matching compares: lower-case stems without stop words.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use rust_stemmers::{Algorithm, Stemmer};
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::words::is_unspaced;

/// Longer than any word; what is left is a hash or encoded data.
const LONGEST_WORD: usize = 40;

/// How text becomes terms.
#[derive(Deserialize, JsonSchema)]
pub struct TextSettings {
    /// Words that say nothing of a topic, separated by white space.
    stop_words: String,
}

pub struct Analyser {
    stop_words: HashSet<String>,
    stemmer: Stemmer,
}

impl Analyser {
    pub fn new(settings: TextSettings) -> Self {
        Self {
            stop_words: settings
                .stop_words
                .split_whitespace()
                .map(str::to_lowercase)
                .collect(),
            stemmer: Stemmer::create(Algorithm::English),
        }
    }

    pub fn is_stop_word(&self, word: &str) -> bool {
        self.stop_words.contains(word)
    }

    /// How the [term](Self::term) for `word` opens, found without stemming nearly any word.
    pub fn opening_of_term(&self, word: &str) -> Option<usize> {
        // Only "dying", "lying" and "tying" have stems that open otherwise than they do.
        if word.ends_with("ying") {
            return self.term(word).map(|term| opening(term.as_bytes()));
        }
        (!self.is_stop_word(word)).then(|| opening(word.as_bytes()))
    }

    /// The term for a lower-case word, unless it is a stop word.
    pub fn term<'w>(&self, word: &'w str) -> Option<Cow<'w, str>> {
        // The stemmer leaves a word with no vowel alone, and so keeps "PDFs" apart from "PDF".
        let is_acronym = |stem: &&str| {
            stem.len() > 1 && !stem.ends_with('s') && !stem.contains(['a', 'e', 'i', 'o', 'u'])
        };
        (!self.is_stop_word(word)).then(|| match word.strip_suffix('s').filter(is_acronym) {
            _ if !word.is_ascii() => word.into(),
            Some(singular) => singular.into(),
            None => self.stemmer.stem(word),
        })
    }
}

/// Numbers the terms of text after text, stemming each word only the first time that it is met.
pub struct Numbering<'a> {
    analyser: &'a Analyser,
    words: HashMap<String, Option<usize>>,
    pub terms: IndexSet<String>,
}

impl<'a> Numbering<'a> {
    pub fn new(analyser: &'a Analyser) -> Self {
        Self {
            analyser,
            words: HashMap::default(),
            terms: IndexSet::new(),
        }
    }

    /// The terms of `text`, each once, in ascending order.
    pub fn of(&mut self, text: &str) -> Vec<usize> {
        let mut numbers = Vec::new();
        each_word(text, |word| {
            numbers.extend(self.words.get(word).copied().unwrap_or_else(|| {
                let term = self.analyser.term(word);
                let number = term.map(|term| self.terms.insert_full(term.into_owned()).0);
                self.words.insert(word.to_owned(), number);
                number
            }));
        });
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

/// `text` with each accented letter and Hangul syllable as one character. macOS gives them in pieces.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// Calls `visit` with each word in lower case. Unspaced scripts give each pair of neighbours.
pub fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    let mut lower = String::new();
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        let mut classes = 0;
        while let Some(class @ 1..) = bytes.get(at).map(|&byte| CLASSES[usize::from(byte)]) {
            classes |= class;
            at += 1;
        }
        let suffix = if at - start == 1 {
            language_suffix(&bytes[at..])
        } else {
            0
        };
        let run = &text[start..at + suffix];
        match classes {
            0 => {}
            _ if classes & WIDE != 0 => each_wide_word(run, &mut visit),
            _ if run.len() > LONGEST_WORD => {}
            PLAIN => visit(run),
            _ => {
                run.clone_into(&mut lower);
                lower.make_ascii_lowercase();
                visit(&lower);
            }
        }
        at += 1;
    }
}

/// Calls `visit` with the offset of each run of ASCII letters and digits that opens as `wanted` has it.
///
/// The hook searches every skill's body on every prompt, and a branch at each word's edge would take most of that
/// time. So 64 bytes at a time become a mask of bits, and only the hits are branched on.
pub fn each_start(text: &str, wanted: &Openings, mut visit: impl FnMut(usize)) {
    let bytes = text.as_bytes();
    let mut carry = 0;
    for (base, block) in (0..).step_by(64).zip(bytes.chunks(64)) {
        let inside = alphanumeric_bits(block);
        let mut starts = inside & !(inside << 1 | carry);
        carry = inside >> 63;
        let mut hits = 0_u64;
        while starts != 0 {
            let bit = starts.trailing_zeros();
            hits |= u64::from(wanted.has(&bytes[base + bit as usize..])) << bit;
            starts &= starts - 1;
        }
        while hits != 0 {
            visit(base + hits.trailing_zeros() as usize);
            hits &= hits - 1;
        }
    }
}

/// One bit for each of at most 64 bytes, set for an ASCII letter or digit.
fn alphanumeric_bits(block: &[u8]) -> u64 {
    /// Moves the lowest bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0_u8; 64];
    for (flag, byte) in flags.iter_mut().zip(block) {
        *flag = u8::from((byte | 0x20).wrapping_sub(b'a') < 26)
            | u8::from(byte.wrapping_sub(b'0') < 10);
    }
    let eights = flags
        .as_chunks()
        .0
        .iter()
        .map(|eight| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56);
    eights.rev().fold(0, |bits, eight| bits << 8 | eight)
}

/// The run of letters and digits that `offset` is in, or else the next, with the marks of `C++` or `C#`.
pub fn run_at(text: &str, offset: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let is_inside = |byte: &&u8| CLASSES[usize::from(**byte)] != 0;
    let first = offset
        + bytes[offset..]
            .iter()
            .take_while(|byte| !is_inside(byte))
            .count();
    let start = first - bytes[..first].iter().rev().take_while(is_inside).count();
    let end = first + bytes[first..].iter().take_while(is_inside).count();
    start..end + language_suffix(&bytes[end..])
}

/// A set of the ways in which words open. Stemming changes only the end of a word, so its first two letters are
/// nearly always its stem's.
pub struct Openings(Box<[bool; 1 << 12]>);

impl Default for Openings {
    fn default() -> Self {
        Self(Box::new([false; 1 << 12]))
    }
}

impl Openings {
    pub fn insert(&mut self, word: &str) {
        self.0[opening(word.as_bytes())] = true;
    }

    /// True for every word that was inserted, in any letter case, and for few others.
    pub fn has(&self, word: &[u8]) -> bool {
        self.0[opening(word)]
    }
}

/// Six bits for each of the first two bytes. All but ASCII letters and digits count as the end of the word.
fn opening(word: &[u8]) -> usize {
    const CODES: [u8; 256] = {
        let mut codes = [0; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            if let Some(digit) = (byte as char).to_digit(36) {
                codes[byte as usize] = digit as u8 + 1;
            }
            byte += 1;
        }
        codes
    };
    let code = |index| usize::from(CODES[usize::from(word.get(index).copied().unwrap_or(0))] & 63);
    code(0) << 6 | code(1)
}

/// The length of the marks that make one letter `C++`, `C#` or `F#`.
fn language_suffix(rest: &[u8]) -> usize {
    match rest {
        [b'+', b'+', ..] => 2,
        [b'#', ..] => 1,
        _ => 0,
    }
}

const PLAIN: u8 = 1;
const UPPER: u8 = 2;
const WIDE: u8 = 4;

/// Nearly all text is ASCII, so bytes are classed by a table and characters decoded only at need.
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'0'..=b'9' => PLAIN,
            b'A'..=b'Z' => UPPER,
            0x80.. => WIDE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

fn each_wide_word(run: &str, visit: &mut impl FnMut(&str)) {
    for piece in run
        .split(|c: char| !c.is_alphanumeric())
        .filter(|piece| !piece.is_empty())
    {
        let letters: Vec<char> = piece.chars().flat_map(char::to_lowercase).collect();
        for word in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            let width = if is_unspaced(word[0]) {
                word.len().min(2)
            } else {
                word.len()
            };
            word.windows(width)
                .filter(|_| width <= LONGEST_WORD)
                .for_each(|window| visit(&window.iter().collect::<String>()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_become_stems_and_unspaced_text_becomes_pairs() {
        let analyser = Analyser::new(TextSettings {
            stop_words: "the".to_owned(),
        });
        let mut numbering = Numbering::new(&analyser);
        assert_eq!(numbering.of("Sorting THE plants—Café"), [0, 1, 2]);
        assert_eq!(
            numbering.of("合并PDF文件夹。plant, sorted"),
            [0, 1, 3, 4, 5, 6]
        );
        let terms: Vec<_> = numbering.terms.into_iter().collect();
        assert_eq!(
            terms,
            ["sort", "plant", "café", "合并", "pdf", "文件", "件夹"]
        );
    }
}
