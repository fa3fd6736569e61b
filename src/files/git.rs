//! Asking git what has changed, and what a file was. It is the only program that skillrules starts.

use std::process::{Command, Output, Stdio};

use super::root::Root;
use super::{exclusions, paths, work_tree};
use crate::error::{Error, Result};
use crate::prose::words;

/// The revision that changes count from when none is named.
pub const HEAD: &str = "HEAD";
const SYMLINK_MODE: &str = "120000";
/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// The files under the root that differ from the merge base with `revision`, deleted and untracked
/// ones included, as paths from the root.
pub fn changed_files(root: &Root, revision: &str) -> Result<Vec<String>> {
    let inside = git(root, &["rev-parse", "--is-inside-work-tree"])?;
    if !inside.status.success() {
        return Err(refusal("`--changed` needs a git work tree", &inside));
    }
    let base = git(root, &["merge-base", "--end-of-options", revision, HEAD])?;
    let base_commit = String::from_utf8_lossy(&base.stdout);
    let tracked = match base_commit.trim() {
        // Before the first commit, every file is a change.
        "" if revision == HEAD => nul_separated_output(root, &["ls-files", "-z"])?,
        "" => {
            return Err(refusal(
                &format!("git finds no merge base with `{revision}`"),
                &base,
            ));
        }
        commit => nul_separated_output(
            root,
            &[
                "diff",
                "-z",
                "--name-only",
                "--no-renames",
                "--relative",
                commit,
                "--",
            ],
        )?,
    };
    let mut untracked =
        nul_separated_output(root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    // Git lists another checkout as a folder.
    untracked.retain(|path| !path.ends_with('/'));
    Ok([tracked, untracked].concat())
}

/// A commit of the work tree that the root lies in.
pub struct Revision {
    top: Root,
    commit: String,
}

/// What a revision has at a path.
pub enum Entry {
    File(Vec<u8>),
    Folder,
    Absent,
    /// Git ignores the path, or it lies outside the work tree or in a submodule whose commit is not here.
    Untracked,
}

impl Revision {
    pub fn named(root: &Root, name: &str) -> Result<Self> {
        let inside = git(root, &["rev-parse", "--is-inside-work-tree"])?;
        let top = work_tree::top_of(root.dir()).filter(|_| inside.status.success());
        let top =
            root.moved_to(top.ok_or_else(|| refusal("`--base` needs a git work tree", &inside))?);
        let found = git(
            &top,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ],
        )?;
        if !found.status.success() {
            let help = "name a branch, tag or commit; a shallow clone may have to fetch it first";
            return Err(Error::request(
                format!("git has no revision `{name}`"),
                help,
            ));
        }
        Ok(Self {
            top,
            commit: String::from_utf8_lossy(&found.stdout).trim().to_owned(),
        })
    }

    /// `path` counts from `root`.
    pub fn entry(&self, root: &Root, path: &str) -> Entry {
        let path = paths::join(&paths::between(self.top.dir(), root.dir()), path);
        match self.find(&path, MOST_LINKS) {
            Some(Entry::Absent) if exclusions::is_git_ignored(&self.top, &path) => Entry::Untracked,
            found => found.unwrap_or(Entry::Untracked),
        }
    }

    /// Follows symlinks and enters submodules as the revision has them. `None` if git cannot say.
    fn find(&self, path: &str, links_left: usize) -> Option<Entry> {
        if paths::climbs(path) {
            return None;
        }
        let ends = path
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([path.len()]);
        for (reached, rest) in ends
            .map(|end| path.split_at(end))
            .filter(|(reached, _)| !reached.is_empty())
        {
            let listed = nul_separated_output(
                &self.top,
                &[
                    "ls-tree",
                    "-z",
                    &self.commit,
                    "--",
                    &format!(":(literal){reached}"),
                ],
            )
            .ok()?;
            let Some(line) = listed.first() else {
                return Some(Entry::Absent);
            };
            let (rest, fields) = (
                rest.trim_start_matches('/'),
                Vec::from_iter(line.split([' ', '\t'])),
            );
            match fields[..] {
                [_, "tree", ..] => {}
                [_, "commit", commit, ..] => {
                    let dir = self.top.path(reached).canonicalize().ok()?;
                    return Self {
                        top: self.top.moved_to(&dir),
                        commit: commit.to_owned(),
                    }
                    .find(rest, links_left);
                }
                [SYMLINK_MODE, _, blob, ..] => {
                    let target = paths::join(
                        paths::parent(reached),
                        &String::from_utf8(self.blob(blob)?).ok()?,
                    );
                    return self.find(&paths::join(&target, rest), links_left.checked_sub(1)?);
                }
                [_, _, blob, ..] if rest.is_empty() => return self.blob(blob).map(Entry::File),
                _ => return Some(Entry::Absent),
            }
        }
        Some(Entry::Folder)
    }

    fn blob(&self, id: &str) -> Option<Vec<u8>> {
        git(&self.top, &["cat-file", "blob", id])
            .ok()
            .filter(|output| output.status.success())
            .map(|output| output.stdout)
    }
}

/// A path as git prints it. One with unusual characters is in quotes, with its bytes in octal.
pub fn unquoted_path(line: &str) -> String {
    let Some(mut rest) = line
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return line.to_owned();
    };
    let mut bytes = Vec::new();
    while let Some((before, escaped)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let octal = escaped
            .get(..3)
            .and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let (byte, length) = match (octal, escaped.bytes().next()) {
            (Some(byte), _) => (byte, 3),
            (None, Some(byte @ (b'"' | b'\\'))) => (byte, 1),
            _ => (b'\\', 0),
        };
        bytes.push(byte);
        rest = &escaped[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned() + rest
}

fn nul_separated_output(root: &Root, arguments: &[&str]) -> Result<Vec<String>> {
    let output = git(root, arguments)?;
    if !output.status.success() {
        return Err(refusal(&format!("`git {}` failed", arguments[0]), &output));
    }
    Ok(String::from_utf8_lossy(&output.stdout)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect())
}

fn git(root: &Root, arguments: &[&str]) -> Result<Output> {
    let mut command = Command::new("git");
    // A user's global ignore file would make the answer differ between machines, and a file
    // system monitor is a program that the repository's configuration could name.
    command.args([
        "-c",
        "core.excludesFile=",
        "-c",
        "core.fsmonitor=false",
        "--no-optional-locks",
    ]);
    // A partial clone would otherwise fetch a file that it lacks.
    command.env("GIT_NO_LAZY_FETCH", "1");
    command
        .args(arguments)
        .current_dir(root.dir())
        .stdin(Stdio::null());
    command.output().map_err(|error| {
        Error::request(
            format!("git cannot be started: {error}"),
            "install git, or leave out the option that needs it",
        )
    })
}

fn refusal(message: &str, output: &Output) -> Error {
    let help = match words::clipped(&String::from_utf8_lossy(&output.stderr), 300) {
        said if said.is_empty() => "a shallow clone lacks the history; fetch more of it".to_owned(),
        said => format!("git says: {said}"),
    };
    Error::request(message, help)
}
