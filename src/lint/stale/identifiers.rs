//! Which identifiers the code has, and which a text declares.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;

use super::names::is_word_char;
use crate::fs::{Root, paths, walk};
use crate::lint::StaleSettings;

/// A larger file is generated, or is data.
pub const LARGEST_SOURCE: usize = 1 << 20;

pub struct Sought<'n> {
    names: Vec<&'n str>,
    searcher: AhoCorasick,
}

impl<'n> Sought<'n> {
    /// `None` when there is nothing to look for.
    pub fn new(names: impl Iterator<Item = &'n str>) -> Option<Self> {
        let names: Vec<&str> = names.collect::<HashSet<_>>().into_iter().collect();
        let searcher = AhoCorasick::builder()
            .match_kind(aho_corasick::MatchKind::LeftmostLongest)
            .build(&names)
            .ok()?;
        (!names.is_empty()).then_some(Self { names, searcher })
    }

    /// Each whole word of `text` that is sought, with its offset.
    fn within<'s>(&'s self, text: &'s [u8]) -> impl Iterator<Item = (usize, &'n str)> + 's {
        let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !is_word_char(byte.into()));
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
        let found = walk::map_all(&code, |path| {
            let bytes = (!top.is_link(path))
                .then(|| {
                    source
                        .read(&top.path(path), LARGEST_SOURCE, LARGEST_SOURCE)
                        .ok()
                })
                .flatten();
            self.within(&bytes.unwrap_or_default())
                .map(|(_, name)| name)
                .collect::<HashSet<_>>()
        });
        found.into_iter().flatten().collect()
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
