//! The one writer: a set of changes lands whole, or not at all.

pub mod staging;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use similar::TextDiff;

use super::{Access, OpenMode, Root, locked, paths};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::text::{secrets, words};

/// What is to be at a path, which is relative to the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// This text, with the permissions of the file that it was made from.
    MadeFrom(String, PathBuf),
    /// A whole folder with these files, which takes the place of what is there in one step. With no
    /// files, the folder is removed.
    Folder(Vec<Change>),
    /// This very file or symlink, for a new folder that is to keep it.
    Kept(PathBuf),
    /// The bytes and permissions of this file.
    CopyOf(PathBuf),
    /// A symlink to the folder at this relative path.
    Link(String),
    Removed,
}

impl Change {
    pub fn write(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            content: Content::Text(content.into()),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content {
            Some(text)
        } else {
            None
        }
    }

    /// Maps with text keys, which is all that is ever written, always serialise.
    pub fn json(path: impl Into<String>, value: &impl serde::Serialize) -> Self {
        Self::write(
            path,
            serde_json::to_string_pretty(value).unwrap_or_default() + "\n",
        )
    }

    /// What writing or removing this text file would change.
    pub fn diff(&self, root: &Root) -> String {
        let old = root
            .read(&self.path)
            .map(|text| text.saved_with(&text.content))
            .unwrap_or_default();
        unified_diff(
            root,
            [&self.path, &self.path],
            [&old, self.text().unwrap_or_default()],
        )
    }

    pub fn is_removal(&self) -> bool {
        matches!(&self.content, Content::Removed)
            || matches!(&self.content, Content::Folder(files) if files.is_empty())
    }

    pub fn remove(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            content: Content::Removed,
        }
    }
}

/// Whether the file has other names, which would keep its old content if it were replaced.
#[cfg(unix)]
pub fn has_hard_links(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) > 1)
}

/// Stable Rust cannot count a file's names on Windows.
#[cfg(not(unix))]
pub fn has_hard_links(_: &Path) -> bool {
    false
}

/// The change of a file from one path and text to another. A private file's lines are not shown.
pub fn unified_diff(root: &Root, [from, to]: [&str; 2], [old, new]: [&str; 2]) -> String {
    if root.privacy(from, Access::Public).is_some() {
        return format!("({from} is private, so its changes are not shown)\n");
    }
    let diff = TextDiff::from_lines(old, new);
    format!(
        "--- a/{from}\n+++ b/{to}\n{}",
        secrets::masked(&diff.unified_diff().context_radius(1).to_string())
    )
}

/// Refuses to go on when any of `paths` exists.
pub fn refuse_existing<'a>(root: &Root, paths: impl IntoIterator<Item = &'a str>) -> Result<()> {
    match paths
        .into_iter()
        .find(|path| fs::symlink_metadata(root.path(path)).is_ok())
    {
        Some(path) => Err(Error::request(
            format!("{path} already exists"),
            "pass `--force` to replace it",
        )),
        None => Ok(()),
    }
}

/// The right to change a work tree. A job takes it before it reads what it will replace, so that
/// parallel runs take turns.
pub struct Writer<'r> {
    root: &'r Root,
    _lock: File,
}

impl<'r> Writer<'r> {
    /// Waits for any other writer in the same work tree.
    pub fn lock(root: &'r Root) -> Result<Self> {
        let top = root.checkout_top().unwrap_or(root.dir());
        // Windows and some network file systems cannot lock a folder.
        let of_folder = File::open(top).and_then(|folder| folder.lock().map(|()| folder));
        let lock = of_folder.or_else(|_| {
            let name = format!("{}-{}.lock", crate::NAME, locked::name_for(top));
            locked::open(&env::temp_dir().join(name), OpenMode::Create)
        });
        // The writer that this one waited for may have changed what was read before.
        root.cache.clear();
        Ok(Self {
            root,
            _lock: lock.map_err(Error::writing("a lock file in the temporary folder"))?,
        })
    }

    /// Writes every file under a temporary name first, so that a full disk or a missing permission
    /// shows before anything is replaced. A new folder is filled under a temporary name too, and so
    /// appears complete. The changes then land in their order, and a failure undoes those before it.
    pub fn apply(&self, changes: &[Change]) -> Result<()> {
        let targets: Vec<_> = changes
            .iter()
            .map(|change| staging::target_of(self.root, change))
            .collect();
        self.sweep_upwards(targets.iter().filter_map(|target| target.parent()));
        let mut steps = indexmap::IndexMap::new();
        for (change, target) in changes.iter().zip(targets) {
            staging::stage(change, target, &mut steps)
                .map_err(without_temporary_name)
                .map_err(Error::writing(&change.path))?;
        }
        self.root.cache.clear();
        let mut done = Vec::new();
        for step in steps.into_values() {
            let path = step.path;
            match step.commit() {
                Ok(undo) => done.push(undo),
                Err(error) => {
                    done.into_iter().rev().for_each(staging::Undo::run);
                    return Err(Error::writing(path)(error));
                }
            }
        }
        Ok(())
    }

    /// Gives a file another name in its folder.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.root.cache.clear();
        fs::rename(self.root.path(from), self.root.path(to)).map_err(Error::writing(to))
    }

    /// Deletes what a killed run left staged in `folder` and those above it.
    pub fn sweep(&self, folder: &str) {
        self.sweep_upwards([self.root.path(folder).as_path()]);
    }

    /// A killed run may have staged a whole new folder, at any level between the root and a file.
    fn sweep_upwards<'p>(&self, starts: impl IntoIterator<Item = &'p Path>) {
        let mut folders = BTreeSet::new();
        for start in starts {
            folders.insert(start);
            folders.extend(
                start
                    .ancestors()
                    .take_while(|folder| folder.starts_with(self.root.dir())),
            );
        }
        folders.into_iter().for_each(staging::sweep);
    }

    /// A warning for the `written` files that git ignores, which nobody else will get.
    pub fn ignored_among<'p>(&self, written: impl IntoIterator<Item = &'p str>) -> Option<Finding> {
        let ignored: Vec<String> = written
            .into_iter()
            .filter(|path| self.root.is_git_ignored(path))
            .map(str::to_owned)
            .collect();
        let message = format!(
            "git ignores what was written to {}, so nobody else will get it",
            words::listed(ignored.iter().cloned())
        );
        let finding = Finding::warning(Code::WrittenIgnored, "", message);
        (!ignored.is_empty())
            .then(|| finding.help("`git check-ignore -v PATH` shows the line to change"))
    }

    /// Removes `folder` if it holds nothing, and says whether it did.
    pub fn remove_if_empty(&self, folder: &str) -> bool {
        self.root.cache.clear();
        staging::sweep(&self.root.path(folder));
        !folder.is_empty() && fs::remove_dir(self.root.path(folder)).is_ok()
    }

    /// Removes the folders that hold nothing once `changes` have removed their files.
    pub fn remove_emptied_folders(&self, changes: &[Change]) {
        for change in changes.iter().filter(|change| change.is_removal()) {
            for folder in paths::folders_above(&change.path) {
                if !self.remove_if_empty(folder) {
                    break;
                }
            }
        }
    }
}

/// `tempfile` adds the random name that it tried, which says nothing and differs on every run.
fn without_temporary_name(error: io::Error) -> io::Error {
    let is_wrapped = error.get_ref().is_some() && error.kind() != io::ErrorKind::Other;
    if is_wrapped {
        error.kind().into()
    } else {
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fs::limits::Limits;
    use crate::fs::walk::Walk;

    #[test]
    fn a_late_failure_undoes_the_earlier_changes() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("kept"), "old").unwrap();
        let root = Root::open(dir.path(), Limits::built_in()).unwrap();
        let changes = [
            Change::write("kept", "new"),
            Change::write("a/b/c", ""),
            Change::remove("absent"),
        ];

        let writer = Writer::lock(&root).unwrap();
        assert!(writer.apply(&changes).is_err());
        assert_eq!(Walk::all(&root).list("").files, ["kept"]);
        assert_eq!(root.read("kept").unwrap().content, "old");

        writer.apply(&changes[..2]).unwrap();
        assert_eq!(Walk::all(&root).list("").files, ["a/b/c", "kept"]);
    }
}
