//! What git's history says of a work tree. Paths count from its top.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::OnceLock;

use super::git::Blobs;
use super::{git, paths, reading};
use crate::diagnostics::Result;

/// The history that leads to the work tree, or to one commit.
pub struct History<'t> {
    top: &'t Path,
    /// `None` for the work tree.
    commit: Option<&'t str>,
    uncommitted: OnceLock<Vec<OldFile>>,
    filters: OnceLock<Vec<String>>,
}

/// A file of an earlier commit that is gone since, or has changed.
#[derive(Clone)]
pub struct OldFile {
    pub path: String,
    /// What its text at that commit is read by.
    pub object: String,
    pub is_gone: bool,
}

impl<'t> History<'t> {
    pub fn of(top: &'t Path, commit: Option<&'t str>) -> Self {
        Self {
            top,
            commit,
            uncommitted: OnceLock::new(),
            filters: OnceLock::new(),
        }
    }

    fn tip(&self) -> &str {
        self.commit.unwrap_or(git::HEAD)
    }

    /// The commit that last wrote each of `lines`, white space aside. A line that is not committed has none.
    pub fn authors(&self, path: &str, lines: &[u32]) -> Result<HashMap<u32, String>> {
        let ranges: Vec<String> = lines
            .iter()
            .map(|line| format!("-L{line},{line}"))
            .collect();
        let mut blame = git::without_filters(
            self.top,
            self.filters.get_or_init(|| git::filters(self.top)),
        );
        // The file of revisions to pass over is each user's own choice, and need not exist.
        blame
            .args([
                "blame",
                "--porcelain",
                "-w",
                "--no-textconv",
                "--ignore-revs-file=",
            ])
            .args(ranges)
            .args(self.commit)
            .args(["--", path]);
        let output = git::records_of(blame, "blame")?.concat();
        let headers = output.lines().filter_map(|header| {
            let mut fields = header.split(' ');
            let commit = fields.next().filter(|commit| {
                commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
            })?;
            commit
                .bytes()
                .any(|byte| byte != b'0')
                .then_some((fields.nth(1)?.parse().ok()?, commit.to_owned()))
        });
        Ok(headers.collect())
    }

    /// Every path that the work tree has deleted, or any commit that the first versions of `pages` did not all have.
    ///
    /// The log is read only that far, since guidance is often far younger than its repository.
    pub fn deleted_in_life_of(&self, mut pages: HashSet<String>) -> Result<Vec<String>> {
        const LOG: [&str; 4] = ["log", "-z", "--no-renames", "--no-show-signature"];
        let gone = self.uncommitted().iter().filter(|file| file.is_gone);
        let mut deleted: Vec<String> = gone.map(|file| file.path.clone()).collect();
        let mut first_of_commit = deleted.len();
        let mut adding_commits: Vec<String> = Vec::new();
        let mut commit = String::new();
        let mut status = None;
        let mut stopped_at = None;
        let options = [
            "--format=format:%H %ct%x00",
            "--name-status",
            "--diff-filter=AD",
            self.tip(),
            "--",
        ];
        git::each_record(self.top, &[&LOG[..], &options].concat(), |record| {
            match (status.take(), record.split_once(' ')) {
                (Some(b'D'), _) => deleted.push(record.to_owned()),
                (Some(_), _) => adding_commits.extend(pages.remove(record).then(|| commit.clone())),
                (None, Some((next, time))) => {
                    // A page may have been one of the documents that its first commit deletes.
                    if adding_commits.last() == Some(&commit) {
                        pages.extend(
                            deleted[first_of_commit..]
                                .iter()
                                .filter(|path| may_be_page(path))
                                .cloned(),
                        );
                    }
                    first_of_commit = deleted.len();
                    next.trim().clone_into(&mut commit);
                    stopped_at = pages.is_empty().then(|| format!("--min-age={time}"));
                }
                (None, None) => status = record.trim().bytes().next(),
            }
            stopped_at.is_none()
        })?;
        // An older commit counts too if a page was added on a branch that did not have it.
        if let Some(older) = stopped_at {
            adding_commits.dedup();
            let fork = git::common_ancestor(self.top, &adding_commits);
            let range = fork.map_or_else(
                || self.tip().to_owned(),
                |fork| format!("{fork}..{}", self.tip()),
            );
            let options = [
                "--format=",
                "--name-only",
                "--diff-filter=D",
                &older,
                &range,
                "--",
            ];
            deleted.extend(git::records(self.top, &[&LOG[..], &options].concat())?);
        }
        Ok(deleted)
    }

    /// The files of `commit` that are not the same now.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<OldFile>> {
        let records = git::records(
            self.top,
            &["diff-tree", "-r", "-z", "--no-renames", commit, self.tip()],
        )?;
        let (mut old, mut later) = (Vec::new(), HashSet::new());
        for (status, file) in records.chunks_exact(2).filter_map(old_file) {
            later.insert(file.path.clone());
            let is_gone = file.is_gone
                || self
                    .uncommitted()
                    .iter()
                    .any(|now| now.is_gone && now.path == file.path);
            old.extend((status != "A").then_some(OldFile { is_gone, ..file }));
        }
        old.extend(
            self.uncommitted()
                .iter()
                .filter(|file| !later.contains(&file.path))
                .cloned(),
        );
        Ok(old)
    }

    /// The files of the last commit that the work tree has deleted or changed.
    fn uncommitted(&self) -> &[OldFile] {
        self.uncommitted.get_or_init(|| {
            let arguments = [
                "--raw",
                "--no-abbrev",
                "--no-renames",
                "--diff-filter=DM",
                git::HEAD,
            ];
            let records = self
                .commit
                .is_none()
                .then(|| git::compare_work_tree(self.top, &arguments).ok())
                .flatten();
            records
                .unwrap_or_default()
                .chunks_exact(2)
                .filter_map(|record| Some(old_file(record)?.1))
                .collect()
        })
    }

    /// The last commit after `since` that deleted `path`, or that took `text` out of it.
    pub fn removal(&self, since: &str, path: &str, text: Option<&str>) -> Option<String> {
        let filter = text.map_or_else(|| "--diff-filter=D".to_owned(), |text| format!("-S{text}"));
        let (range, path) = (
            format!("{since}..{}", self.tip()),
            format!(":(literal){path}"),
        );
        let log = [
            "log",
            "-z",
            "-1",
            "--format=%H",
            "--no-renames",
            "--no-textconv",
            "--no-show-signature",
            &filter,
            &range,
            "--",
            &path,
        ];
        git::records(self.top, &log).ok()?.pop()
    }

    /// The old and the new path of each file that `commit` moved, or that the work tree has.
    pub fn moves(&self, commit: Option<&str>) -> Vec<(String, String)> {
        let Some(commit) = commit else {
            return git::moved_files(self.top, git::HEAD);
        };
        let moved = [
            "diff-tree",
            "-r",
            "-z",
            "--no-commit-id",
            "--name-status",
            "--find-renames",
            "--diff-filter=R",
            commit,
        ];
        git::renames(&git::records(self.top, &moved).unwrap_or_default())
    }

    /// Calls `visit` with the text of each of `objects` that has at most `most` bytes. Says whether git had them all.
    pub fn read<'o>(
        &self,
        objects: impl IntoIterator<Item = &'o str>,
        most: usize,
        mut visit: impl FnMut(&'o str, &str),
    ) -> bool {
        let Ok(mut blobs) = Blobs::open(self.top) else {
            return false;
        };
        objects
            .into_iter()
            .all(|object| match blobs.read(object, most, most) {
                Ok(bytes) => {
                    visit(object, &reading::decode(&bytes).content);
                    true
                }
                Err(error) => matches!(error, super::ReadError::TooLarge(_)),
            })
    }
}

/// Markdown, or a file such as `.cursorrules`.
fn may_be_page(path: &str) -> bool {
    paths::extension(path).is_some_and(|extension| extension.starts_with("md"))
        || paths::file_name(path).starts_with('.')
}

/// A record of git's raw format, with its status. A submodule is no file.
fn old_file(record: &[String]) -> Option<(&str, OldFile)> {
    let fields: Vec<&str> = record[0].trim_start_matches(':').split(' ').collect();
    let [mode, _, object, _, status] = fields[..] else {
        return None;
    };
    (mode != git::SUBMODULE_MODE).then(|| {
        (
            status,
            OldFile {
                path: record[1].clone(),
                object: object.to_owned(),
                is_gone: status == "D",
            },
        )
    })
}
