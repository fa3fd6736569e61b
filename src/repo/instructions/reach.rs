//! The paths that a rule applies to, in no client's dialect, and how each dialect writes them.

use indexmap::IndexSet;

use super::dialect::{Anchor, Dialect};
use crate::fs::{Glob, Limits, glob, paths};
use crate::repo::PathGlobs;

const EVERYTHING: &str = "**";

/// Plain globs from the project's top. Of those that match a path, the last decides.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Reach(Vec<ReachGlob>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct ReachGlob {
    glob: String,
    excludes: bool,
}

/// A reach as one client is to read it.
#[derive(Default)]
pub struct Spelling {
    pub globs: Vec<String>,
    /// Each way in which the client will apply it to other paths than were meant.
    pub losses: IndexSet<&'static str>,
}

impl Reach {
    /// Every path in `folder`.
    pub fn of_folder(folder: &str) -> Self {
        Self(vec![ReachGlob {
            glob: inside(folder, EVERYTHING),
            excludes: false,
        }])
    }

    /// What `globs` match when they count from `folder`. `files` are those of the project.
    pub fn of_globs(globs: &PathGlobs, folder: &str, files: &[String], limits: &Limits) -> Self {
        let mut parts = Vec::new();
        for (written, excludes) in globs.effective() {
            for pattern in glob::expand_braces(written, limits).unwrap_or_default() {
                let mut plain: Vec<_> = globs
                    .dialect
                    .plain_patterns(&pattern)
                    .iter()
                    .map(|glob| inside(folder, glob))
                    .collect();
                drop_unused_variant(&mut plain, &pattern, files);
                parts.extend(plain.into_iter().map(|glob| ReachGlob { glob, excludes }));
            }
        }
        if parts.iter().all(|part| !part.excludes) {
            parts = IndexSet::<ReachGlob>::from_iter(parts)
                .into_iter()
                .collect();
        }
        Self(parts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|part| part.excludes)
    }

    pub fn is_everything(&self) -> bool {
        !self.has_exclusions() && self.0.iter().any(|part| part.glob == EVERYTHING)
    }

    fn has_exclusions(&self) -> bool {
        self.0.iter().any(|part| part.excludes)
    }

    /// Takes out what `other` plainly has too. An overlap that the globs' text does not show stays.
    pub fn subtract(&mut self, other: &Self) {
        if self == other {
            self.0.clear();
        } else if !other.has_exclusions() {
            self.0.retain(|part| {
                part.excludes
                    || !other
                        .0
                        .iter()
                        .any(|wider| includes(&wider.glob, &part.glob))
            });
        }
    }

    pub fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let parts: Vec<_> = self
            .0
            .iter()
            .map(|part| (Glob::from_iter([part.glob.clone()]), part.excludes))
            .collect();
        move |path| {
            parts
                .iter()
                .rfind(|(glob, _)| glob.is_match(path))
                .is_some_and(|(_, excludes)| !excludes)
        }
    }

    pub fn spelt(&self, dialect: Dialect, takes_negation: bool) -> Spelling {
        let mut spelling = Spelling::default();
        for ReachGlob { glob, excludes } in &self.0 {
            if *excludes && !takes_negation {
                spelling.losses.insert(
                    "has no safe way to leave paths out, so it also applies to those after a `!`",
                );
                continue;
            }
            let with_contents = format!("{glob}/{EVERYTHING}");
            let is_folder_too = self.0.contains(&ReachGlob {
                glob: with_contents,
                excludes: *excludes,
            });
            spelling.losses.extend(match dialect.anchor {
                Anchor::Anywhere if !glob.starts_with("**/") => Some("matches a glob from any folder, so it also applies to the same path further down"),
                Anchor::Gitignore if *excludes && self.0.iter().any(|part| !part.excludes && !names_files(&part.glob)) => {
                    Some("cannot leave a path out of a folder that matches, so it may also apply to those after a `!`")
                }
                Anchor::Gitignore if !is_folder_too && !names_files(glob) && !takes_all_below(glob) => {
                    Some("takes a glob that matches a folder for all that is in it, so it may apply further down")
                }
                _ => None,
            });
            spelling.globs.push(format!(
                "{}{}",
                if *excludes { "!" } else { "" },
                spell(glob, dialect.anchor)
            ));
        }
        spelling
    }
}

/// A line of `.gitignore` stands for a file and for a folder of that name, and its author meant one.
/// The other reading is kept only if some file needs it.
fn drop_unused_variant(plain: &mut Vec<String>, pattern: &str, files: &[String]) {
    let [contents, itself] = plain.as_slice() else {
        return;
    };
    let idle = match pattern.ends_with("/**") {
        true => 1,
        false if names_files(itself) || takes_all_below(itself) => 0,
        false => return,
    };
    let readings = [contents, itself].map(|glob| Glob::from_iter([glob.clone()]));
    if !files
        .iter()
        .any(|file| readings[idle].is_match(file) && !readings[1 - idle].is_match(file))
    {
        plain.remove(idle);
    }
}

/// Whether the glob's last step has an extension, as folders seldom do.
fn names_files(glob: &str) -> bool {
    paths::file_name(glob).rfind('.').is_some_and(|dot| dot > 0)
}

fn takes_all_below(glob: &str) -> bool {
    paths::file_name(glob.strip_suffix("/*").unwrap_or(glob)) == EVERYTHING
}

/// Whether `wider` is `glob` itself, or all of a folder that `glob` lies in.
fn includes(wider: &str, glob: &str) -> bool {
    let folder = wider
        .strip_suffix("/*")
        .unwrap_or(wider)
        .strip_suffix(EVERYTHING)
        .filter(|_| takes_all_below(wider));
    wider == glob || folder.is_some_and(|folder| glob.starts_with(folder))
}

/// `glob` as it reads from the top. A class is the escape that every client has, as for `app/[id]`.
fn inside(folder: &str, glob: &str) -> String {
    let steps = folder
        .split('/')
        .filter(|step| !step.is_empty())
        .map(|step| {
            step.chars()
                .map(|c| match c {
                    '[' | '*' | '?' | '{' | '}' => format!("[{c}]"),
                    _ => c.to_string(),
                })
                .collect::<String>()
        });
    steps.chain([glob.to_owned()]).collect::<Vec<_>>().join("/")
}

fn spell(glob: &str, anchor: Anchor) -> String {
    // Once its `/**` is taken off, `docs/**` would be any `docs`, and `src/*/**` the files of `src` too.
    let loses_meaning = glob
        .strip_suffix("/**")
        .is_some_and(|folder| !folder.contains('/') || folder.ends_with(['*', '?', ']']));
    match anchor {
        Anchor::Gitignore if loses_meaning => format!("{glob}/*"),
        Anchor::Gitignore | Anchor::Names if !glob.contains('/') && glob != EVERYTHING => {
            format!("/{glob}")
        }
        _ => glob.to_owned(),
    }
}
