//! Asking git what has changed. It is the only program that skillrules starts.

use std::process::{Command, Output, Stdio};

use super::root::Root;
use crate::error::{Error, Result};
use crate::prose::words;

/// The revision that changes count from when none is named.
pub const HEAD: &str = "HEAD";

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
        "" if revision == HEAD => names(root, &["ls-files", "-z"])?,
        "" => {
            return Err(refusal(
                &format!("git finds no merge base with `{revision}`"),
                &base,
            ));
        }
        commit => names(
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
    let mut untracked = names(root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    // Git lists another checkout as a folder.
    untracked.retain(|path| !path.ends_with('/'));
    Ok([tracked, untracked].concat())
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
        bytes.push(octal.unwrap_or(b'\\'));
        rest = if octal.is_some() {
            &escaped[3..]
        } else {
            escaped
        };
    }
    String::from_utf8_lossy(&bytes).into_owned() + rest
}

fn names(root: &Root, arguments: &[&str]) -> Result<Vec<String>> {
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
    command
        .args(arguments)
        .current_dir(root.dir())
        .stdin(Stdio::null());
    command.output().map_err(|error| {
        Error::request(
            format!("git cannot be started: {error}"),
            "install git, or name the paths",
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
