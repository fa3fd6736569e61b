//! Finding instruction files.

use std::collections::{BTreeSet, HashSet};

use crate::diagnostics::Finding;
use crate::fs::{Glob, Walk, glob, paths};
use crate::repo::{InstructionReader, SourceKind};

/// Where an instruction file lies, and what kind it is.
#[derive(Clone)]
pub struct Location<'s> {
    pub path: String,
    pub source: &'s SourceKind,
    /// The folder that it governs, and that its globs count from.
    pub base: String,
}

impl<'s> InstructionReader<'s> {
    /// The files that govern any of `folders`, in that order. It looks only where sources point, so
    /// its cost does not depend on the size of the repository.
    pub fn find_in(&self, folders: &[&str], notes: &mut Vec<Finding>) -> Vec<Location<'s>> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        for &folder in folders.iter().filter(|folder| self.tree.top.is_dir(folder)) {
            for source in self
                .sources
                .iter()
                .filter(|source| self.may_lie_in(source, folder))
            {
                for path in self.files_of(source, folder, notes) {
                    if !self.exclusions.excludes(&self.tree.top, &path) && seen.insert(path.clone())
                    {
                        found.push(Location {
                            path,
                            source,
                            base: folder.to_owned(),
                        });
                    }
                }
            }
        }
        found
    }

    /// Those at or above the root, and those among `files`, the outermost first.
    pub fn find_among(&self, files: &[String], notes: &mut Vec<Finding>) -> Vec<Location<'s>> {
        let globs = self.sources.iter().flat_map(|source| &source.files);
        let anywhere = Glob::in_any_folder(globs, &self.tree.top.limits);
        let bases = files
            .iter()
            .filter(|path| anywhere.is_match(path))
            .filter_map(|path| self.classify(path))
            .map(|location| location.base);
        let start = format!("{}/", self.tree.root);
        let bases: BTreeSet<(usize, String)> = bases
            .chain(paths::folders_above(&start).map(str::to_owned))
            .map(|base| (paths::depth(&base), base))
            .collect();
        self.find_in(
            &bases
                .iter()
                .map(|(_, base)| base.as_str())
                .collect::<Vec<_>>(),
            notes,
        )
    }

    /// The kind of instruction file that `path` is, if it is one. The outermost reading counts, so
    /// that `.claude/CLAUDE.md` governs the project and not the folder `.claude`.
    pub fn classify(&self, path: &str) -> Option<Location<'s>> {
        paths::steps(path).find_map(|(base, rest)| {
            let source = self
                .sources
                .iter()
                .find(|kind| kind.has_file(rest) && self.may_lie_in(kind, base))?;
            Some(Location {
                path: path.to_owned(),
                source,
                base: base.to_owned(),
            })
        })
    }

    /// A client that starts in a package takes that package for a project.
    pub(super) fn may_lie_in(&self, source: &SourceKind, folder: &str) -> bool {
        source.nested || self.tree.encloses_root(folder)
    }

    fn files_of(&self, source: &SourceKind, base: &str, notes: &mut Vec<Finding>) -> Vec<String> {
        let top = &self.tree.top;
        let mut files = Vec::new();
        for pattern in &source.files {
            let folder = glob::literal_folder(pattern);
            let path = paths::join(base, folder.unwrap_or(pattern));
            if !top.has_entry(&path) {
                continue;
            }
            let mut problems = Vec::new();
            match (top.confine("", &path), folder) {
                (Err(error), _) => problems.push(error.finding(&path)),
                (Ok(_), None) if !top.is_dir(&path) => files.push(path),
                (Ok(_), Some(folder)) if top.is_dir(&path) => {
                    let exclusions = self.exclusions.clone().seeing([folder]);
                    let is_deep = pattern.contains("**");
                    let max_depth = if is_deep {
                        usize::MAX
                    } else {
                        paths::depth(pattern) - paths::depth(folder)
                    };
                    let listing = Walk {
                        max_depth,
                        ..Walk::without(top, &exclusions)
                    }
                    .list(&path);
                    files.extend(listing.files);
                    problems = listing.problems;
                }
                (Ok(_), _) => {}
            }
            notes.extend(problems.into_iter().map(|problem| self.skipped(problem)));
        }
        files.retain(|path| paths::below(path, base).is_some_and(|rest| source.has_file(rest)));
        files
    }

    /// The note for a file that cannot be read, under the path that users see.
    pub(super) fn skipped(&self, mut problem: Finding) -> Finding {
        problem.path = self.tree.shown(&problem.path);
        problem.worked_around("skipped")
    }
}
