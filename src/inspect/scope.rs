//! Which files a run of `check` is about.

use std::collections::HashMap;
use std::iter;

use crate::files::exclusions::Exclusions;
use crate::files::paths;
use crate::files::root::Root;
use crate::parse::frontmatter;
use crate::report::findings::Finding;

/// Every list is sorted.
pub struct Inventory {
    /// What was asked for. The root is `""`.
    pub starts: Vec<String>,
    /// Every file in and around them, for a skill to find its own in.
    pub files: Vec<String>,
    pub skills: Vec<String>,
    /// Catalogs and sub-patterns.
    pub assets: Vec<String>,
    pub evals: Vec<String>,
    /// For a folder that is listed, the other links to it.
    pub links: HashMap<String, Vec<String>>,
    /// Whether the team's rules, schemas and templates are in it.
    pub policy: bool,
    pub problems: Vec<Finding>,
    /// What the search for these files left out.
    pub exclusions: Exclusions,
}

impl Inventory {
    /// A scope with nothing found in it yet. No `starts` stand for the whole root.
    pub fn new(starts: Vec<String>, exclusions: Exclusions) -> Self {
        Self {
            starts: if starts.is_empty() {
                vec![String::new()]
            } else {
                starts
            },
            files: Vec::new(),
            skills: Vec::new(),
            assets: Vec::new(),
            evals: Vec::new(),
            links: HashMap::new(),
            policy: false,
            problems: Vec::new(),
            exclusions,
        }
    }

    /// `path` itself, then each way to it through a link to a folder above it.
    pub fn paths_to(&self, path: &str) -> impl Iterator<Item = String> {
        let linked = paths::folders_above(path).flat_map(move |folder| {
            let rest = paths::below(path, folder).unwrap_or_default();
            self.links
                .get(folder)
                .into_iter()
                .flatten()
                .map(move |link| paths::join(link, rest))
        });
        iter::once(path.to_owned()).chain(linked)
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.files
            .binary_search_by(|file| file.as_str().cmp(path))
            .is_ok()
    }

    /// The files under `folder`, as paths from it.
    pub fn files_under<'s>(&'s self, folder: &'s str) -> impl Iterator<Item = &'s str> {
        paths::all_below(&self.files, folder)
            .iter()
            .filter_map(move |path| paths::below(path, folder))
    }

    /// Whether `path`, or something in it, was asked for. Asking for the team's folder asks for
    /// all that its guards cover.
    pub fn touches(&self, path: &str) -> bool {
        self.policy
            || self.starts.iter().any(|start| {
                start == path
                    || paths::below(path, start).is_some()
                    || paths::below(start, path).is_some()
            })
    }

    /// Whether the file at `path` was asked for, itself or with its folder.
    pub fn touches_file(&self, path: &str) -> bool {
        self.starts
            .iter()
            .any(|start| paths::is_within(path, start))
    }

    /// Whether `path` is reached from a start with no link that leaves both it and the root.
    pub fn may_write(&self, root: &Root, path: &str) -> bool {
        let mut ways = self.starts.iter().filter_map(|start| {
            let rest = if start == path {
                ""
            } else {
                paths::below(path, start)?
            };
            Some(root.confine(start, rest))
        });
        ways.any(|way| way.is_ok())
    }

    /// The part of `path` below the innermost start that holds it.
    pub fn below_start<'p>(&self, path: &'p str) -> &'p str {
        let rests = self.starts.iter().filter_map(|start| {
            if start == path {
                Some("")
            } else {
                paths::below(path, start)
            }
        });
        rests.min_by_key(|rest| rest.len()).unwrap_or(path)
    }

    pub fn is_whole_root(&self) -> bool {
        self.starts.iter().any(String::is_empty)
    }

    /// Notes that the file `from` is now named `to`.
    pub fn rename(&mut self, from: &str, to: &str) {
        for list in [&mut self.files, &mut self.skills, &mut self.assets] {
            for path in list.iter_mut().filter(|path| *path == from) {
                to.clone_into(path);
            }
            list.sort_unstable();
        }
    }
}

/// Whether a line of the frontmatter starts with each of `starts`, even if it does not parse.
pub fn declares(root: &Root, path: &str, starts: &[&str]) -> bool {
    let Ok(text) = frontmatter::read(root, path) else {
        return false;
    };
    let Ok(layout) = frontmatter::layout(&text.content) else {
        return false;
    };
    let header = text.content[layout.yaml]
        .to_lowercase()
        .replace(['"', '\''], "");
    starts
        .iter()
        .all(|start| header.lines().any(|line| line.starts_with(start)))
}
