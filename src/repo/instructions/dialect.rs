//! Lists of globs as a client reads them. The same glob means different things to different clients.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::fs::{Glob, GlobError, Limits, glob, paths};

/// How a client reads globs.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Dialect {
    pub(super) anchor: Anchor,
    /// Whether letter case makes no difference.
    ignore_case: bool,
    negation: Negation,
    /// Whether a leading `/` anchors a glob. Otherwise such a glob matches nothing.
    leading_slash: bool,
    /// The same for a leading `./`.
    leading_dot: bool,
}

/// Where in a path a glob starts to match.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Anchor {
    /// At the folder that the file governs.
    Root,
    /// As `root`, but a glob with no `/` matches a file name at any depth.
    #[default]
    Names,
    /// At any folder.
    Anywhere,
    /// As a line of .gitignore, once a final `/**` is taken off.
    Gitignore,
}

/// What a leading `!` does.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Negation {
    /// It takes back what earlier globs matched.
    #[default]
    Excludes,
    /// Nothing: it is a plain character.
    Literal,
    /// The glob matches every other file.
    Inverts,
}

/// Whose understanding of a file counts, where the two differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Author,
    Client,
}

#[derive(Clone, Default)]
pub struct PathGlobs {
    items: Vec<WrittenGlob>,
    pub(super) dialect: Dialect,
    /// As in git, nothing can be taken back from inside a folder that matched.
    folders_are_final: bool,
}

#[derive(Clone)]
struct WrittenGlob {
    written: String,
    /// False for one that the client cannot read.
    is_read: bool,
    glob: Glob,
    effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Include,
    Exclude,
    IncludeOthers,
}

impl Dialect {
    /// Why the client does not understand `written` as its author plainly meant it.
    pub fn misreading(self, written: &str) -> Option<&'static str> {
        if written.starts_with("./") && !self.leading_dot {
            Some("a leading `./` matches nothing")
        } else if written.starts_with('/') && !self.leading_slash {
            Some("a leading `/` matches nothing")
        } else if written.ends_with('/') && self.anchor != Anchor::Gitignore {
            Some("a folder needs `**` after its `/`")
        } else if written.starts_with('!') && self.negation != Negation::Excludes {
            Some("a leading `!` excludes nothing")
        } else {
            None
        }
    }

    /// The plain patterns that one pattern of this dialect, with no braces, stands for.
    pub(super) fn plain_patterns(self, pattern: &str) -> Vec<String> {
        let unanchored = pattern.strip_prefix("./").or(pattern.strip_prefix('/'));
        let is_anchored = unanchored.is_some();
        let pattern = unanchored.unwrap_or(pattern);
        let name = match self.anchor {
            Anchor::Gitignore => pattern.strip_suffix("/**").unwrap_or(pattern),
            _ => pattern,
        };
        let is_folder = name.ends_with('/');
        let name = name.trim_end_matches('/');
        let floats = match self.anchor {
            _ if is_anchored => false,
            Anchor::Root => false,
            Anchor::Names | Anchor::Gitignore => !name.contains('/'),
            Anchor::Anywhere => true,
        };
        let floating = if floats && !name.starts_with("**/") {
            format!("**/{name}")
        } else {
            name.to_owned()
        };
        let inside =
            (is_folder || self.anchor == Anchor::Gitignore).then(|| format!("{floating}/**"));
        inside
            .into_iter()
            .chain((!is_folder).then_some(floating))
            .collect()
    }
}

impl PathGlobs {
    /// The globs as they are written, with commas between them.
    pub fn listed(&self) -> String {
        self.written().collect::<Vec<_>>().join(", ")
    }

    pub fn new(dialect: Dialect, reading: Reading) -> Self {
        let folders_are_final = reading == Reading::Client && dialect.anchor == Anchor::Gitignore;
        Self {
            items: Vec::new(),
            dialect,
            folders_are_final,
        }
    }

    /// The globs as their author means them. A glob that cannot be parsed matches nothing.
    pub fn of(written: &[String], dialect: Dialect, limits: &Limits) -> Self {
        let mut globs = Self::new(dialect, Reading::Author);
        for glob in written.iter().take(limits.glob_patterns) {
            let _ = globs.push(glob, dialect, Reading::Author, limits);
        }
        globs
    }

    /// Globs that no client reads, in the default dialect.
    pub fn plain(written: &[String], limits: &Limits) -> Self {
        Self::of(written, Dialect::default(), limits)
    }

    /// Adds a glob. A glob that cannot be parsed is kept, and matches nothing.
    pub fn push(
        &mut self,
        written: &str,
        dialect: Dialect,
        reading: Reading,
        limits: &Limits,
    ) -> Result<(), GlobError> {
        let is_misread = reading == Reading::Client && dialect.misreading(written).is_some();
        let (effect, pattern) = match written.strip_prefix('!') {
            Some(rest) if !is_misread => (Effect::Exclude, Some(rest)),
            Some(rest) if dialect.negation == Negation::Inverts => {
                (Effect::IncludeOthers, Some(rest))
            }
            _ => (Effect::Include, (!is_misread).then_some(written)),
        };
        let expanded = pattern
            .map(|read| glob::expand_braces(&self.folded(read), limits))
            .transpose();
        let patterns = expanded.iter().flatten().flatten();
        let glob = patterns
            .flat_map(|pattern| dialect.plain_patterns(pattern))
            .collect();
        self.items.push(WrittenGlob {
            written: written.to_owned(),
            is_read: pattern.is_some(),
            glob,
            effect,
        });
        expanded.map(drop)
    }

    /// The globs as their author wrote them.
    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.written.as_str())
    }

    /// Each glob that is read, without its `!`, and whether it excludes.
    pub(super) fn effective(&self) -> impl Iterator<Item = (&str, bool)> {
        let read = self
            .items
            .iter()
            .filter(|item| item.is_read && item.effect != Effect::IncludeOthers);
        read.map(|item| match item.effect {
            Effect::Exclude => (&item.written[1..], true),
            _ => (item.written.as_str(), false),
        })
    }

    /// The glob by which `path` is matched.
    pub fn matching(&self, path: &str) -> Option<&str> {
        let path = self.folded(path);
        if self.items.iter().all(|item| item.effect != Effect::Exclude) {
            return self
                .items
                .iter()
                .find(|item| item.is_match(&path))
                .map(|item| item.written.as_str());
        }
        let folders = paths::folders_above(&path)
            .filter(|folder| self.folders_are_final && !folder.is_empty());
        folders.chain([&*path]).find_map(|path| {
            let last = self.items.iter().rfind(|item| item.is_match(path))?;
            (last.effect != Effect::Exclude).then_some(last.written.as_str())
        })
    }

    /// The first of the `sorted` paths that is matched, counted from the folder `base`.
    pub fn first_match<'p>(&self, sorted: &'p [String], base: &str) -> Option<&'p String> {
        // Paths that differ in letter case do not sort together.
        let folder = if self.dialect.ignore_case {
            ""
        } else {
            self.common_folder()
        };
        let mut candidates = paths::all_below(sorted, &paths::join(base, folder)).iter();
        candidates
            .find(|path| paths::below(path, base).is_some_and(|rest| self.matching(rest).is_some()))
    }

    /// A folder that holds every path that is matched, letter case aside.
    pub fn common_folder(&self) -> &str {
        let folders = self.items.iter().filter_map(|item| match item.effect {
            Effect::Include => item.glob.common_folder(),
            Effect::IncludeOthers => Some(""),
            Effect::Exclude => None,
        });
        folders.reduce(paths::common_folder).unwrap_or_default()
    }

    fn folded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.dialect.ignore_case && text.contains(char::is_uppercase) {
            text.to_lowercase().into()
        } else {
            text.into()
        }
    }
}

impl WrittenGlob {
    fn is_match(&self, path: &str) -> bool {
        self.glob.is_match(path) != (self.effect == Effect::IncludeOthers)
    }
}

/// Whether `glob` leaves any file out, which `**/*` does not.
pub fn narrows(glob: &str) -> bool {
    !glob.chars().all(|c| "*/".contains(c))
}
