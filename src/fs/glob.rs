//! The one glob matcher. `*`, `?` and `[a-z]` stay within a path segment, and `**` spans segments.
//!
//! Nothing is compiled to a regex, because a run may meet hundreds of globs and try each only once.

use std::ops::Range;

use super::{Limits, paths};

const SPECIAL: [char; 5] = ['*', '?', '[', ']', '\\'];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GlobError {
    #[error("a `{0}` is never closed")]
    Unclosed(char),
    #[error("it ends in a backslash")]
    DanglingEscape,
    #[error("its braces expand past the limit of {0} patterns (`settings.limits.glob_patterns`)")]
    TooManyPatterns(usize),
}

/// Any number of globs, of which one must match.
#[derive(Clone, Debug, Default)]
pub struct Glob(Vec<PlainGlob>);

/// A glob with no braces.
#[derive(Clone, Debug)]
struct PlainGlob {
    text: String,
    /// The lengths of the plain text at each end, which rules out most paths at once.
    head: usize,
    tail: usize,
    /// The longest plain text before the first class or escape, which every path that matches holds.
    longest: Range<usize>,
}

impl Glob {
    pub fn new(written: &str, limits: &Limits) -> Result<Self, GlobError> {
        Ok(expand_braces(written, limits)?.into_iter().collect())
    }

    /// One glob for a list of globs. A glob that cannot be parsed matches nothing.
    pub fn any_of(written: &[String], limits: &Limits) -> Self {
        written
            .iter()
            .filter_map(|glob| expand_braces(glob, limits).ok())
            .flatten()
            .collect()
    }

    /// As [`any_of`](Self::any_of), with each glob counted from any folder.
    pub fn in_any_folder<'g>(written: impl Iterator<Item = &'g String>, limits: &Limits) -> Self {
        let floating: Vec<String> = written.map(|glob| format!("**/{glob}")).collect();
        Self::any_of(&floating, limits)
    }

    /// The innermost folder that holds every path that is matched. `None` if it has no pattern.
    pub fn common_folder(&self) -> Option<&str> {
        let folders = self
            .0
            .iter()
            .map(|pattern| paths::parent(&pattern.text[..pattern.head]));
        folders.reduce(paths::common_folder)
    }

    pub fn is_match(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.is_match(path))
    }
}

/// From patterns whose braces are expanded already.
impl FromIterator<String> for Glob {
    fn from_iter<I: IntoIterator<Item = String>>(patterns: I) -> Self {
        Self(patterns.into_iter().map(PlainGlob::new).collect())
    }
}

impl PlainGlob {
    fn new(mut text: String) -> Self {
        // The matcher would take a leading `!` for a negation, which is for each dialect to decide.
        if text.starts_with('!') {
            text.insert(0, '\\');
        }
        let head = text.find(SPECIAL).unwrap_or(text.len());
        let last_part = text.rsplit(SPECIAL).next().unwrap_or_default();
        // In `**/a` the slash may match nothing.
        let tail = last_part.trim_start_matches('/').len();
        let simple = text.split(['[', '\\']).next().unwrap_or_default();
        let longest = simple
            .split(['*', '?'])
            .map(|run| run.trim_matches('/'))
            .max_by_key(|run| run.len())
            .unwrap_or_default();
        let start = text.find(longest).unwrap_or_default();
        Self {
            longest: start..start + longest.len(),
            text,
            head,
            tail,
        }
    }

    fn is_match(&self, path: &str) -> bool {
        // Comparing one byte takes no call, and most paths fail there.
        (self.tail == 0 || path.as_bytes().last() == self.text.as_bytes().last())
            && path.ends_with(&self.text[self.text.len() - self.tail..])
            && path.starts_with(&self.text[..self.head])
            && path.contains(&self.text[self.longest.clone()])
            && fast_glob::glob_match(&self.text, path)
    }
}

/// The folders at the start of `glob` that hold no wildcard, or `None` if it is a plain path.
pub fn literal_folder(glob: &str) -> Option<&str> {
    let wildcard = glob.find(['*', '?', '[', '{'])?;
    Some(
        glob[..wildcard]
            .rsplit_once('/')
            .map_or("", |(folder, _)| folder),
    )
}

/// Each brace and comma that is neither escaped nor in a character class, with its offset.
fn punctuation(glob: &str) -> Result<Vec<(usize, u8)>, GlobError> {
    let bytes = glob.as_bytes();
    let mut marks = Vec::new();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if at + 1 == bytes.len() => return Err(GlobError::DanglingEscape),
            b'\\' => at += 1,
            b'[' => {
                // The first member of a class may be `]` itself.
                let first = at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'!' | b'^')));
                let members = bytes.get(first + 1..).unwrap_or_default();
                at = first + 1 + memchr::memchr(b']', members).ok_or(GlobError::Unclosed('['))?;
            }
            b'{' | b'}' | b',' => marks.push((at, byte)),
            _ => {}
        }
        at += 1;
    }
    Ok(marks)
}

/// `*.{ts,tsx}` as `*.ts` and `*.tsx`.
pub fn expand_braces(glob: &str, limits: &Limits) -> Result<Vec<String>, GlobError> {
    let too_many = GlobError::TooManyPatterns(limits.glob_patterns);
    // Groups of one choice multiply nothing, but each still costs a pass over the glob.
    if glob.matches('{').count() > limits.depth {
        return Err(too_many);
    }
    let mut expanded = Vec::new();
    let mut pending = vec![glob.to_owned()];
    while let Some(glob) = pending.pop() {
        let edges = first_group(&glob)?;
        let (Some(&open), Some(&close)) = (edges.first(), edges.last()) else {
            expanded.push(glob);
            continue;
        };
        if expanded.len() + pending.len() + edges.len() - 1 > limits.glob_patterns {
            return Err(too_many);
        }
        for choice in edges.windows(2).rev() {
            let choice = &glob[choice[0] + 1..choice[1]];
            pending.push([&glob[..open], choice, &glob[close + 1..]].concat());
        }
    }
    Ok(expanded)
}

/// The offsets of the first group's `{`, its own commas and its `}`. Empty if there is no group.
fn first_group(glob: &str) -> Result<Vec<usize>, GlobError> {
    let mut edges = Vec::new();
    let mut depth = 0_usize;
    for (at, mark) in punctuation(glob)? {
        depth += usize::from(mark == b'{');
        if depth == 1 {
            edges.push(at);
        }
        match (mark, depth) {
            (b'}', 1) => return Ok(edges),
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    if depth == 0 {
        Ok(edges)
    } else {
        Err(GlobError::Unclosed('{'))
    }
}

/// The globs in a comma-separated list. A comma inside braces separates nothing.
pub fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let globs = list.split(move |c| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    });
    globs.map(str::trim).filter(|glob| !glob.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn expanded(glob: &str) -> Result<Vec<String>, GlobError> {
        expand_braces(glob, &Limits::built_in())
    }

    #[test]
    fn braces_nest_and_spare_classes_and_escapes() {
        assert_eq!(
            expanded("{a,b/{c,d}}.x").unwrap(),
            ["a.x", "b/c.x", "b/d.x"]
        );
        assert_eq!(expanded(r"[{]\{{a,}").unwrap(), [r"[{]\{a", r"[{]\{"]);
    }

    #[test]
    fn a_broken_or_explosive_glob_is_refused() {
        assert_eq!(expanded("a/{b,c"), Err(GlobError::Unclosed('{')));
        assert_eq!(expanded("a/[b"), Err(GlobError::Unclosed('[')));
        assert_eq!(
            expanded(&"{a,b}".repeat(40)),
            Err(GlobError::TooManyPatterns(1000))
        );
    }

    #[test]
    fn a_list_is_not_split_inside_braces() {
        assert_eq!(
            split_list("*.{a,b}, c,").collect::<Vec<_>>(),
            ["*.{a,b}", "c"]
        );
    }

    proptest! {
        #![proptest_config(Config { cases: 1024, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_agrees_with_an_outside_matcher(
            glob in r"((\*\*|\*|a|b|a\*|\*b|\?|[ab]\.x|\*\.x|\{a,b/a\}|\[ab\])/){0,3}(\*\*|\*|a|\*\.x|a\*b|\{a,b\}\.x)",
            paths in prop::collection::vec(r"((a|b|ab|\.a)/){0,3}(a|b|ab|aab|a\.x|\.x)", 20),
        ) {
            let judge = globset::GlobBuilder::new(&glob).literal_separator(true).build().unwrap();
            let judge = judge.compile_matcher();
            let ours = Glob::new(&glob, &Limits::built_in()).unwrap();
            for path in paths {
                prop_assert_eq!(ours.is_match(&path), judge.is_match(&path), "{} on {}", glob, path);
                let is_inside = paths::below(&path, ours.common_folder().unwrap()).is_some();
                prop_assert!(is_inside || !judge.is_match(&path), "{} on {}", glob, path);
            }
        }
    }
}
