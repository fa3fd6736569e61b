//! Ids as people write them: alone, in lists and in ranges.

use std::sync::LazyLock;

use regex::Regex;

/// An id such as `FR-008`, `R3` or `2.1a`.
static ID: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?:[A-Z][A-Za-z]*(?:-[A-Z]+)*-?)?[0-9]+(?:\.[0-9]+)*(?:[a-z](?-u:\b))?").ok()
});

const RANGE_MARKS: [&str; 11] = [
    "-", "–", "—", "~", "〜", "～", "..", "...", "…", "to", "through",
];

/// An id without its spelling, so that `FR-008` is `fr8`. Keys sort as their numbers do.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(Vec<KeyPart>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum KeyPart {
    Number(u64),
    Letters(String),
}

impl Key {
    pub fn of(id: &str) -> Self {
        let letters: Vec<char> = id.to_lowercase().chars().collect();
        let runs = letters.chunk_by(|a, b| {
            (a.is_ascii_digit(), a.is_alphabetic()) == (b.is_ascii_digit(), b.is_alphabetic())
        });
        let runs = runs
            .filter(|run| run[0].is_alphanumeric())
            .map(String::from_iter);
        Self(
            runs.map(|run| run.parse().map_or(KeyPart::Letters(run), KeyPart::Number))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn prefix(&self) -> &[KeyPart] {
        &self.0[..self
            .0
            .iter()
            .take_while(|part| matches!(part, KeyPart::Letters(_)))
            .count()]
    }

    pub fn without_prefix(&self) -> Self {
        Self(self.0[self.prefix().len()..].to_vec())
    }

    /// The key of what this one is part of: `2` for `2.3`.
    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    fn joined(&self, rest: &Self) -> Self {
        Self([self.0.as_slice(), &rest.0].concat())
    }
}

/// One id, or all from `first` to `last`.
#[derive(Debug, PartialEq, Eq)]
pub struct CitedRange<'t> {
    pub written: &'t str,
    pub first: Key,
    pub last: Key,
}

/// The citations in `list`. `prefixes` add nothing to a number, and `is_known` tells `FR-2-1` from a range.
pub fn scan<'t>(
    list: &'t str,
    prefixes: &[String],
    is_known: impl Fn(&Key) -> bool,
) -> Vec<CitedRange<'t>> {
    let (mut citations, mut end): (Vec<CitedRange<'t>>, usize) = (Vec::new(), 0);
    let mut scanned = 0;
    let mut in_brackets = false;
    for id in ID.iter().flat_map(|regex| regex.find_iter(list)) {
        let gap = &list[std::mem::replace(&mut scanned, id.end())..id.start()];
        in_brackets = gap
            .rfind(['(', ')'])
            .map_or(in_brackets, |at| gap[at..].starts_with('('));
        if in_brackets {
            continue;
        }
        let between = list[std::mem::replace(&mut end, id.end())..id.start()]
            .trim_matches([' ', '*', '`', '#']);
        let mut key = Key::of(id.as_str());
        if prefixes
            .iter()
            .any(|prefix| Key::of(prefix).0 == key.prefix())
        {
            key = key.without_prefix();
        }
        let bare = key.clone();
        let previous = citations.last_mut();
        // In `FR-015/016` the second id leaves out what the first has said.
        if let Some(previous) = previous.as_ref().filter(|_| key.prefix().is_empty()) {
            key = Key(previous.last.prefix().to_vec()).joined(&key);
        }
        match previous {
            Some(previous)
                if between == "-"
                    && !previous.last.prefix().is_empty()
                    && is_known(&previous.last.joined(&bare)) =>
            {
                let whole = previous.last.joined(&bare);
                if previous.first == previous.last {
                    previous.first = whole.clone();
                }
                previous.last = whole;
            }
            Some(previous) if RANGE_MARKS.contains(&between) => {
                // `7.1-5` ends at 7.5.
                let is_short = bare.0.len() == 1 && previous.first.without_prefix().0.len() > 1;
                previous.last = if is_short {
                    previous.first.parent().joined(&bare)
                } else {
                    key
                };
            }
            _ => citations.push(CitedRange {
                written: id.as_str(),
                first: key.clone(),
                last: key,
            }),
        }
    }
    citations
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(list: &str) -> Vec<(Key, Key)> {
        let known = [Key::of("FR-2-1")];
        let citations = scan(list, &["R".to_owned()], |key| known.contains(key));
        citations
            .into_iter()
            .map(|range| (range.first, range.last))
            .collect()
    }

    #[test]
    fn lists_and_ranges_are_read_in_every_spelling() {
        for (list, expected) in [
            ("FR-008–FR-012", vec![("fr8", "fr12")]),
            ("FR-008..012", vec![("fr8", "fr12")]),
            ("FR-8 through FR-12", vec![("fr8", "fr12")]),
            ("FR-015/016", vec![("fr15", "fr15"), ("fr16", "fr16")]),
            ("FR-002-001", vec![("fr2.1", "fr2.1")]),
            ("FR-006a", vec![("fr6a", "fr6a")]),
            ("7.1-7.5, R3", vec![("7.1", "7.5"), ("3", "3")]),
            ("7.1-5 (30 seconds), 4", vec![("7.1", "7.5"), ("4", "4")]),
        ] {
            let expected: Vec<_> = expected
                .iter()
                .map(|(a, b)| (Key::of(a), Key::of(b)))
                .collect();
            assert_eq!(spans(list), expected, "{list}");
        }
    }
}
