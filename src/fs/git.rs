//! Asking git. It is the only program that skillrules starts, and only to read.

use std::env;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use super::{ReadError, Root, paths};
use crate::diagnostics::{Error, Result};
use crate::text::words;

/// The revision that changes count from when none is named.
pub const HEAD: &str = "HEAD";
pub const FETCH_HISTORY: &str =
    "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0` in CI";
pub(super) const FOLDER_MODE: &str = "040000";
pub(super) const SYMLINK_MODE: &str = "120000";
pub(super) const SUBMODULE_MODE: &str = "160000";

/// A git hook sets these, and they would point git away from the folder that it is started in.
const REPOSITORY_VARIABLES: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
];

/// The files under the root that differ from the merge base with `revision`, deleted and untracked
/// ones included, as paths from the root.
pub fn changed_files(root: &Root, revision: &str) -> Result<Vec<String>> {
    let dir = root.dir();
    require_work_tree(dir, "--changed")?;
    let tracked = match merge_base(dir, revision) {
        // Before the first commit, every file is a change.
        Err(_) if revision == HEAD => records(dir, &["ls-files", "-z"])?,
        base => compare_work_tree(dir, &["--name-only", "--no-renames", &base?])?,
    };
    // A user's global ignore file would make the answer differ between machines.
    let mut untracked = records(
        dir,
        &[
            "-c",
            "core.excludesFile=",
            "ls-files",
            "-z",
            "--others",
            "--exclude-standard",
        ],
    )?;
    // Git lists another checkout as a folder.
    untracked.retain(|path| !path.ends_with('/'));
    Ok([tracked, untracked].concat())
}

/// The commit that the work tree is compared with under `--base REVISION`.
pub fn base_commit(root: &Root, revision: &str) -> Result<String> {
    require_work_tree(root.dir(), "--base")?;
    let commit = format!("{revision}^{{commit}}");
    if !run(
        root.dir(),
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &commit,
        ],
    )?
    .status
    .success()
    {
        let help = if is_shallow(root.dir()) {
            FETCH_HISTORY
        } else {
            "name a branch, tag or commit, such as `origin/main`"
        };
        return Err(Error::request(
            format!("git has no revision `{revision}`"),
            help,
        ));
    }
    merge_base(root.dir(), revision)
}

/// The old and the new path of each file under `dir` that has moved since `commit`.
pub fn moved_files(dir: &Path, commit: &str) -> Vec<(String, String)> {
    // A clone that lacks the old texts cannot tell.
    renames(
        &compare_work_tree(
            dir,
            &["--name-status", "--find-renames", "--diff-filter=R", commit],
        )
        .unwrap_or_default(),
    )
}

pub(super) fn renames(records: &[String]) -> Vec<(String, String)> {
    records
        .chunks_exact(3)
        .map(|record| (record[1].clone(), record[2].clone()))
        .collect()
}

pub(super) fn compare_work_tree(dir: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let mut diff = without_filters(dir, &filters(dir));
    // A submodule has a configuration of its own, so git is kept from looking inside.
    diff.args([
        "diff",
        "-z",
        "--relative",
        "--no-ext-diff",
        "--no-textconv",
        "--ignore-submodules=dirty",
    ]);
    diff.args(arguments).arg("--");
    records_of(diff, "diff")
}

pub fn is_shallow(dir: &Path) -> bool {
    run(dir, &["rev-parse", "--is-shallow-repository"])
        .is_ok_and(|answer| answer.stdout.starts_with(b"true"))
}

fn require_work_tree(dir: &Path, option: &str) -> Result<()> {
    let inside = run(dir, &["rev-parse", "--is-inside-work-tree"])?;
    if !inside.status.success() {
        return Err(refusal(
            &format!("`{option}` needs a git work tree"),
            &inside,
        ));
    }
    Ok(())
}

fn merge_base(dir: &Path, revision: &str) -> Result<String> {
    let base = run(dir, &["merge-base", "--end-of-options", revision, HEAD])?;
    match String::from_utf8_lossy(&base.stdout).trim() {
        "" if is_shallow(dir) => Err(Error::request(
            format!("git finds no merge base with `{revision}`"),
            FETCH_HISTORY,
        )),
        "" => Err(refusal(
            &format!("git finds no merge base with `{revision}`"),
            &base,
        )),
        commit => Ok(commit.to_owned()),
    }
}

/// The latest commit that all of `commits` have.
pub(super) fn common_ancestor(dir: &Path, commits: &[String]) -> Option<String> {
    let mut query = vec!["merge-base", "--octopus"];
    query.extend(commits.iter().map(String::as_str));
    Some(records(dir, &query).ok()?.pop()?.trim().to_owned())
}

/// The filters that the repository's own settings name.
///
/// Comparing the work tree runs each file's `clean` filter, which is a program that a stranger's
/// repository could name. The user's own filters, such as Git LFS, stay on.
pub(super) fn filters(dir: &Path) -> Vec<String> {
    let listed = records(
        dir,
        &[
            "config",
            "-z",
            "--show-scope",
            "--name-only",
            "--get-regexp",
            r"^filter\.",
        ],
    );
    let listed = listed.unwrap_or_default();
    let of_repository = listed
        .chunks_exact(2)
        .filter(|pair| !["global", "system"].contains(&pair[0].as_str()));
    of_repository
        .filter_map(|pair| Some(pair[1].rsplit_once('.')?.0.to_owned()))
        .collect()
}

/// A git command that runs none of these [`filters`].
pub(super) fn without_filters(dir: &Path, filters: &[String]) -> Command {
    let mut command = command(dir);
    // A filter's name may hold a `=`, which `-c` could not take.
    let mut count: usize = env::var("GIT_CONFIG_COUNT")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(0);
    for filter in filters {
        for (key, value) in [("clean", ""), ("process", ""), ("required", "false")] {
            command.env(format!("GIT_CONFIG_KEY_{count}"), format!("{filter}.{key}"));
            command.env(format!("GIT_CONFIG_VALUE_{count}"), value);
            count += 1;
        }
    }
    command.env("GIT_CONFIG_COUNT", count.to_string());
    command
}

/// What git tracks in a work tree. Each list is sorted, and counts from its top.
#[derive(Default)]
pub(super) struct GitIndex {
    paths: Vec<String>,
    pub submodules: Vec<String>,
    /// Tracked files that a sparse checkout leaves out.
    pub sparse_files: Vec<String>,
}

impl GitIndex {
    /// Whether `path` is tracked, holds a tracked file, or lies in a submodule.
    pub fn has(&self, path: &str) -> bool {
        has_at_or_below(&self.paths, path) || self.is_in_submodule(path)
    }

    pub fn is_in_submodule(&self, path: &str) -> bool {
        self.submodules
            .iter()
            .any(|folder| paths::is_within(path, folder))
    }

    pub fn has_sparse_files(&self, path: &str) -> bool {
        has_at_or_below(&self.sparse_files, path)
    }
}

fn has_at_or_below(sorted: &[String], path: &str) -> bool {
    paths::is_among(sorted, path) || !paths::all_below(sorted, path).is_empty()
}

pub(super) fn index(top: &Path) -> Option<GitIndex> {
    let mut index = GitIndex::default();
    for line in records(top, &["ls-files", "-z", "-t", "--stage"]).ok()? {
        let (fields, path) = line.split_once('\t')?;
        let (status, mode) = fields.split_once(' ')?;
        if mode.starts_with(SUBMODULE_MODE) {
            index.submodules.push(path.to_owned());
        } else if status == "S" {
            index.sparse_files.push(path.to_owned());
        }
        index.paths.push(path.to_owned());
    }
    Some(index)
}

/// What git's configuration adds to a repository's own ignore files.
#[derive(Default)]
pub(super) struct UserIgnores {
    pub file: Option<PathBuf>,
    pub ignores_case: bool,
}

pub(super) fn user_ignores(top: &Path) -> Option<UserIgnores> {
    let configured = env::var_os("XDG_CONFIG_HOME")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    let folder = configured.or_else(|| Some(env::home_dir()?.join(".config")));
    let mut ignores = UserIgnores {
        file: folder.map(|folder| folder.join("git/ignore")),
        ignores_case: false,
    };
    let query = [
        "config",
        "-z",
        "--type=path",
        "--get-regexp",
        r"^core\.(excludesfile|ignorecase)$",
    ];
    // Git exits 1 when neither is set.
    for setting in records(top, &query).unwrap_or_default() {
        match setting.split_once('\n')? {
            ("core.excludesfile", file) => ignores.file = Some(file.into()),
            (_, value) => ignores.ignores_case = value == "true",
        }
    }
    Some(ignores)
}

/// A running `git cat-file --batch`.
pub(super) struct Blobs {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn open(top: &Path) -> Result<Self> {
        let mut batch = command(top);
        batch
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = batch.spawn().map_err(cannot_start)?;
        let output = process
            .stdout
            .take()
            .ok_or_else(|| cannot_start(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self {
            process,
            output: BufReader::new(output),
        })
    }

    pub fn read(&mut self, id: &str, most: usize, limit: usize) -> Result<Vec<u8>, ReadError> {
        writeln!(
            self.process
                .stdin
                .as_ref()
                .ok_or(io::ErrorKind::BrokenPipe)?,
            "{id}"
        )?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        // The header ends in the size, or in `missing` for a blob that a partial clone lacks.
        let size = header
            .trim_end()
            .rsplit(' ')
            .next()
            .and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or(ReadError::NotFetched)?;
        let wanted = if size > limit { 0 } else { size.min(most) };
        let mut bytes = vec![0; wanted];
        self.output.read_exact(&mut bytes)?;
        let rest_and_newline = (size - wanted + 1) as u64;
        io::copy(
            &mut self.output.by_ref().take(rest_and_newline),
            &mut io::sink(),
        )?;
        if size > limit {
            return Err(ReadError::TooLarge(limit));
        }
        Ok(bytes)
    }
}

impl Drop for Blobs {
    /// Waiting closes its input first, which ends it.
    fn drop(&mut self) {
        let _ = self.process.wait();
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

/// The NUL-separated records that git prints.
pub(super) fn records(dir: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let mut git = command(dir);
    git.args(arguments);
    records_of(git, &arguments.join(" "))
}

/// Hands `visit` each record as git prints it, and stops git when `visit` gives false.
pub(super) fn each_record(
    dir: &Path,
    arguments: &[&str],
    mut visit: impl FnMut(&str) -> bool,
) -> Result<()> {
    let mut git = command(dir);
    let mut process = git
        .args(arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(cannot_start)?;
    let mut records = process
        .stdout
        .take()
        .into_iter()
        .flat_map(|output| BufReader::new(output).split(0))
        .map_while(Result::ok);
    let is_read_out = records.all(|record| visit(&String::from_utf8_lossy(&record)));
    if !is_read_out {
        let _ = process.kill();
    }
    let output = process.wait_with_output().map_err(cannot_start)?;
    if is_read_out && !output.status.success() {
        return Err(refusal(
            &format!("`git {}` failed", arguments.join(" ")),
            &output,
        ));
    }
    Ok(())
}

pub(super) fn records_of(mut git: Command, name: &str) -> Result<Vec<String>> {
    let output = git.output().map_err(cannot_start)?;
    if !output.status.success() {
        return Err(refusal(&format!("`git {name}` failed"), &output));
    }
    Ok(String::from_utf8_lossy(&output.stdout)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect())
}

fn run(dir: &Path, arguments: &[&str]) -> Result<Output> {
    command(dir).args(arguments).output().map_err(cannot_start)
}

/// Git, set up so that it runs no program that the repository names, and fetches nothing.
fn command(dir: &Path) -> Command {
    let mut command = Command::new("git");
    command.args([
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.hooksPath=/dev/null",
        "--no-optional-locks",
    ]);
    // A partial clone would fetch what it lacks. Older versions of git know only the second variable.
    command
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "");
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command.current_dir(dir).stdin(Stdio::null());
    command
}

fn cannot_start(error: io::Error) -> Error {
    Error::request(
        format!("git cannot be started: {error}"),
        "install git, or leave out the option that needs it",
    )
}

fn refusal(message: &str, output: &Output) -> Error {
    let help = match words::clipped(&String::from_utf8_lossy(&output.stderr), 300) {
        said if said.is_empty() => "a shallow clone lacks the history; fetch more of it".to_owned(),
        said => format!("git says: {said}"),
    };
    Error::request(message, help)
}
