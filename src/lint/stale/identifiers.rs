//! Which identifiers the code has, and which a text declares.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;
use aho_corasick::AhoCorasickKind;

use crate::fs::{Root, paths, walk};
use crate::lint::StaleSettings;
use crate::text::words;

/// A larger file is generated, or is data.
pub const LARGEST_SOURCE: usize = 1 << 20;

/// The fastest searcher takes too much memory for more names than this.
const MOST_FOR_DFA: usize = 2000;
/// How many files are searched before the names that they had are given up.
const FILES_IN_ROUND: usize = 256;

pub struct Sought<'n> {
    names: Vec<&'n str>,
    searcher: AhoCorasick,
}

impl<'n> Sought<'n> {
    /// `None` when there is nothing to look for.
    pub fn new(names: impl Iterator<Item = &'n str>) -> Option<Self> {
        let names: Vec<&str> = names.collect::<HashSet<_>>().into_iter().collect();
        let searcher = AhoCorasick::builder()
            .kind((names.len() <= MOST_FOR_DFA).then_some(AhoCorasickKind::DFA))
            .match_kind(aho_corasick::MatchKind::LeftmostLongest)
            .build(&names)
            .ok()?;
        (!names.is_empty()).then_some(Self { names, searcher })
    }

    /// Each whole word of `text` that is sought, with its offset.
    fn within<'s>(&'s self, text: &'s [u8]) -> impl Iterator<Item = (usize, &'n str)> + 's {
        let is_edge =
            |byte: Option<&u8>| byte.is_none_or(|&byte| !words::is_identifier_char(byte.into()));
        let words = self.searcher.find_iter(text).filter(move |found| {
            is_edge(text[..found.start()].last()) && is_edge(text.get(found.end()))
        });
        words.map(|found| (found.start(), self.names[found.pattern()]))
    }

    /// Those that any of `files` has, documents aside. The files are not kept, since they are all of the code.
    pub fn present_in(
        &self,
        top: &Root,
        files: &[String],
        settings: &StaleSettings,
    ) -> HashSet<&'n str> {
        let source = top.files();
        let is_code = |path: &&String| {
            paths::extension(path).is_none_or(|extension| {
                !settings
                    .document_extensions
                    .iter()
                    .any(|known| known == extension)
            })
        };
        let code: Vec<&String> = files.iter().filter(is_code).collect();
        // Most names are soon found, and a search for the few that are left is several times as fast.
        let mut present = HashSet::new();
        for round in code.chunks(FILES_IN_ROUND) {
            let Some(rest) = Self::new(
                self.names
                    .iter()
                    .copied()
                    .filter(|name| !present.contains(name)),
            ) else {
                break;
            };
            let found = walk::map_all(round, |path| {
                let bytes = (!top.is_link(path))
                    .then(|| {
                        source
                            .read(&top.path(path), LARGEST_SOURCE, LARGEST_SOURCE)
                            .ok()
                    })
                    .flatten();
                rest.within(&bytes.unwrap_or_default())
                    .map(|(_, name)| name)
                    .collect::<HashSet<_>>()
            });
            present.extend(found.into_iter().flatten());
        }
        present
    }

    pub fn declared_in(&self, text: &str, settings: &StaleSettings) -> HashSet<&'n str> {
        const REACH: usize = 200;
        let declares = |word: Option<&str>| {
            settings
                .declaring_words
                .iter()
                .any(|known| Some(known.as_str()) == word)
        };
        let declared = self.within(text.as_bytes()).filter(|&(at, name)| {
            let before = text[text.floor_char_boundary(at.saturating_sub(REACH))..at]
                .rsplit('\n')
                .next()
                .unwrap_or_default();
            // A method's type or receiver may stand between the word and the name.
            let is_method = text[at + name.len()..].starts_with('(')
                && !before.contains(['=', '{', '.'])
                && declares(before.split_whitespace().next());
            before.ends_with(' ') && (declares(before.split_whitespace().next_back()) || is_method)
        });
        declared.map(|(_, name)| name).collect()
    }
}
