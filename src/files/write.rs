//! The one writer: a set of changes lands whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::paths;
use super::root::Root;
use crate::error::{Error, Result};

/// What is to be at a path, which is relative to the root.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// The bytes and permissions of this file.
    CopyOf(PathBuf),
    /// A symlink to the folder at this relative path.
    Link(String),
    Nothing,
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

    pub fn remove(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            content: Content::Nothing,
        }
    }
}

/// Whether the file has other names, which would keep its old content if it were replaced.
pub fn has_hard_links(file: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(file).is_ok_and(|file| file.nlink() > 1);
    #[cfg(not(unix))]
    return false;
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

/// Writes every file under a temporary name first, so that a full disk or a missing permission
/// shows before anything is replaced. A new folder is filled under a temporary name too, and so
/// appears complete. If a rename then fails, those before it are undone.
pub fn apply(root: &Root, changes: &[Change]) -> Result<()> {
    let mut steps: Vec<Step<'_>> = Vec::new();
    for change in changes {
        stage(root, change, &mut steps)
            .map_err(without_temporary_name)
            .map_err(Error::writing(&change.path))?;
    }
    let mut done = Vec::new();
    for step in steps {
        let path = step.path;
        match step.commit() {
            Ok(undo) => done.push(undo),
            Err(error) => {
                done.into_iter().rev().for_each(Undo::run);
                return Err(Error::writing(path)(error));
            }
        }
    }
    Ok(())
}

/// Removes the folders that hold nothing once `changes` have removed their files.
pub fn remove_emptied_folders(root: &Root, changes: &[Change]) {
    for change in changes
        .iter()
        .filter(|change| change.content == Content::Nothing)
    {
        let mut folders = paths::folders_above(&change.path).filter(|folder| !folder.is_empty());
        // The first that is not empty ends it.
        let _ = folders.try_for_each(|folder| fs::remove_dir(root.path(folder)));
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

struct Step<'a> {
    path: &'a str,
    target: PathBuf,
    staged: Staged,
}

enum Staged {
    File(TempPath),
    Folder(tempfile::TempDir),
    Removal,
}

struct Undo {
    target: PathBuf,
    previous: Option<TempPath>,
}

fn stage<'a>(root: &Root, change: &'a Change, steps: &mut Vec<Step<'a>>) -> io::Result<()> {
    let (path, target) = (change.path.as_str(), root.path(&change.path));
    let content = &change.content;
    if *content == Content::Nothing {
        steps.push(Step {
            path,
            target,
            staged: Staged::Removal,
        });
        return Ok(());
    }
    let new_folder = target
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .last();
    let Some(new_folder) = new_folder else {
        // Writing through a link keeps it a link.
        let real = target
            .canonicalize()
            .ok()
            .filter(|_| !matches!(content, Content::Link(_)));
        let target = real.unwrap_or(target);
        steps.push(Step {
            path,
            staged: Staged::File(stage_file(&target, content)?),
            target,
        });
        return Ok(());
    };
    if !steps.iter().any(|step| step.target == new_folder) {
        let staged = Staged::Folder(temporary(0o777).tempdir_in(folder_of(new_folder))?);
        steps.push(Step {
            path,
            target: new_folder.to_owned(),
            staged,
        });
    }
    for step in steps {
        if let (Staged::Folder(staging), Ok(rest)) =
            (&step.staged, target.strip_prefix(&step.target))
        {
            let file = staging.path().join(rest);
            fs::create_dir_all(folder_of(&file))?;
            create(&file, content)?;
        }
    }
    Ok(())
}

/// Makes a file that does not exist, and flushes it.
fn create(path: &Path, content: &Content) -> io::Result<()> {
    match content {
        Content::Link(target) => symlink(Path::new(target), path),
        _ => fill(&mut File::create_new(path)?, content),
    }
}

fn fill(file: &mut File, content: &Content) -> io::Result<()> {
    match content {
        Content::Text(text) => file.write_all(text.as_bytes())?,
        Content::CopyOf(original) => {
            let mut original = File::open(original)?;
            io::copy(&mut original, file)?;
            file.set_permissions(original.metadata()?.permissions())?;
        }
        Content::Link(_) | Content::Nothing => {}
    }
    file.sync_all()
}

fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    // Windows follows only its own separator.
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(PathBuf::from_iter(target), link);
}

fn stage_file(target: &Path, content: &Content) -> io::Result<TempPath> {
    if let Content::Link(_) = content {
        return Ok(temporary(0o777)
            .make_in(folder_of(target), |link| create(link, content))?
            .into_temp_path());
    }
    let mut file: NamedTempFile = temporary(0o666).tempfile_in(folder_of(target))?;
    if let Ok(existing) = fs::metadata(target) {
        if !existing.is_file() {
            return Err(io::Error::other("it exists and is not a regular file"));
        }
        // Only root may give a file away, and for anyone else it is theirs already or cannot be kept.
        #[cfg(unix)]
        let _ =
            std::os::unix::fs::fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()));
        file.as_file().set_permissions(existing.permissions())?;
    }
    fill(file.as_file_mut(), content)?;
    Ok(file.into_temp_path())
}

/// Temporary files are private by default; these become the user's own, so the umask decides.
fn temporary(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".skillrules-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    let _ = mode;
    builder
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn keep(file: &Path, backup: &Path) -> io::Result<()> {
    match fs::read_link(file) {
        Ok(target) => symlink(&target, backup),
        Err(_) => fs::hard_link(file, backup).or_else(|_| fs::copy(file, backup).map(drop)),
    }
}

impl Step<'_> {
    fn commit(self) -> io::Result<Undo> {
        let Self { target, staged, .. } = self;
        let is_there = target.symlink_metadata().is_ok_and(|entry| !entry.is_dir());
        let previous = is_there
            .then(|| temporary(0o600).make_in(folder_of(&target), |backup| keep(&target, backup)))
            .transpose()?;
        match staged {
            Staged::File(file) => file.persist(&target)?,
            Staged::Folder(mut folder) => {
                fs::rename(folder.path(), &target)?;
                folder.disable_cleanup(true);
            }
            Staged::Removal => fs::remove_file(&target)?,
        }
        Ok(Undo {
            previous: previous.map(NamedTempFile::into_temp_path),
            target,
        })
    }
}

impl Undo {
    /// The first failure is the one reported, so another one here has nowhere to go.
    fn run(self) {
        let _ = match self.previous {
            Some(previous) => previous.persist(&self.target).map_err(io::Error::from),
            None if self.target.is_dir() => fs::remove_dir_all(&self.target),
            None => fs::remove_file(&self.target),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::limits::Limits;
    use crate::files::walk::Walk;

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

        assert!(apply(&root, &changes).is_err());
        assert_eq!(Walk::all(&root).list("").files, ["kept"]);
        assert_eq!(root.read("kept").unwrap().content, "old");

        apply(&root, &changes[..2]).unwrap();
        assert_eq!(Walk::all(&root).list("").files, ["a/b/c", "kept"]);
    }
}
