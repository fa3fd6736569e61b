//! Content under a temporary name, the rename that puts it in place, and the way back.

use std::fs::{self, File};
use std::io::{self, Write};

#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use indexmap::map::Entry;
use tempfile::{NamedTempFile, TempDir, TempPath};

use super::has_hard_links;
use crate::fs::{Change, Content, Root};

/// Starts the name of whatever is staged. No client loads such a file, and no walk lists it.
pub const STAGED_PREFIX: &str = ".skillrules-staged-";
/// Ends the name of each file in a staged folder, where a `SKILL.md` would be loaded.
const UNFINISHED_SUFFIX: &str = ".part";

pub struct StagedStep<'a> {
    pub path: &'a str,
    target: PathBuf,
    staged: Staged,
}

enum Staged {
    File(TempPath),
    /// With the names that its files are to have.
    Folder(TempDir, Vec<PathBuf>),
    Removal,
    FolderRemoval,
}

pub struct Undo {
    target: PathBuf,
    previous: Option<TempPath>,
    /// Holds the folder that was replaced, one level down, where no client takes it for a skill.
    previous_folder: Option<TempDir>,
}

const PREVIOUS_FOLDER: &str = "previous";

/// Deletes what a killed run left staged in `folder`.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(STAGED_PREFIX)
        {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// The path whose content `change` replaces. Writing through a symlink keeps it a symlink.
pub fn target_of(root: &Root, change: &Change) -> PathBuf {
    let target = root.path(&change.path);
    match change.content {
        Content::Text(_) | Content::MadeFrom(..) | Content::CopyOf(_) => {
            target.canonicalize().unwrap_or(target)
        }
        Content::Link(_) | Content::Kept(_) | Content::Folder(_) | Content::Removed => target,
    }
}

/// `steps` are by what they replace, so that the files of one new folder share a step.
pub fn stage<'a>(
    change: &'a Change,
    target: PathBuf,
    steps: &mut IndexMap<PathBuf, StagedStep<'a>>,
) -> io::Result<()> {
    let path = change.path.as_str();
    let content = &change.content;
    let new_folder = target
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .last();
    let Some(new_folder) = new_folder.filter(|_| !change.is_removal()) else {
        steps.insert(
            target.clone(),
            StagedStep {
                path,
                staged: stage_file(&target, content)?,
                target,
            },
        );
        return Ok(());
    };
    let step = match steps.entry(new_folder.to_owned()) {
        Entry::Occupied(step) => step.into_mut(),
        Entry::Vacant(place) => {
            let staged = Staged::Folder(
                temporary(0o777).tempdir_in(folder_of(new_folder))?,
                Vec::new(),
            );
            place.insert(StagedStep {
                path,
                target: new_folder.to_owned(),
                staged,
            })
        }
    };
    if let (Staged::Folder(staging, files), Ok(rest)) =
        (&mut step.staged, target.strip_prefix(new_folder))
    {
        stage_inside(&staging.path().join(rest), content, files)?;
    }
    Ok(())
}

/// Makes `path` in a staged folder, and adds the names that its files are to have to `files`.
fn stage_inside(path: &Path, content: &Content, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if let Content::Folder(inner) = content {
        return inner
            .iter()
            .try_for_each(|file| stage_inside(&path.join(&file.path), &file.content, files));
    }
    fs::create_dir_all(folder_of(path))?;
    create(&unfinished(path), content)?;
    files.push(path.to_owned());
    Ok(())
}

fn unfinished(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(UNFINISHED_SUFFIX);
    name.into()
}

/// Makes a file that does not exist, and flushes it.
fn create(path: &Path, content: &Content) -> io::Result<()> {
    match content {
        Content::Link(target) => symlink(Path::new(target), path),
        Content::Kept(original) => back_up(original, path),
        _ => fill(&mut File::create_new(path)?, content),
    }
}

fn fill(file: &mut File, content: &Content) -> io::Result<()> {
    match content {
        Content::Text(text) => file.write_all(text.as_bytes())?,
        Content::MadeFrom(text, original) => {
            file.write_all(text.as_bytes())?;
            file.set_permissions(fs::metadata(original)?.permissions())?;
        }
        Content::CopyOf(original) => {
            let mut original = File::open(original)?;
            io::copy(&mut original, file)?;
            file.set_permissions(original.metadata()?.permissions())?;
        }
        Content::Link(_) | Content::Kept(_) | Content::Folder(_) | Content::Removed => {}
    }
    file.sync_all()
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Windows follows only its own separator, and lets few users make a symlink.
#[cfg(windows)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(PathBuf::from_iter(target), link).map_err(|error| {
        io::Error::other(format!("{error}; turn on Developer Mode, or pass `--copy`"))
    })
}

/// Windows takes a symlink to a folder for a folder.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| {
        if path.is_symlink() {
            fs::remove_dir(path)
        } else {
            Err(error)
        }
    })
}

fn stage_file(target: &Path, content: &Content) -> io::Result<Staged> {
    let staged = match content {
        Content::Removed => return Ok(Staged::Removal),
        Content::Folder(files) if files.is_empty() => return Ok(Staged::FolderRemoval),
        Content::Folder(_) => {
            let folder = temporary(0o777).tempdir_in(folder_of(target))?;
            let mut files = Vec::new();
            stage_inside(folder.path(), content, &mut files)?;
            return Ok(Staged::Folder(folder, files));
        }
        Content::Link(_) | Content::Kept(_) => temporary(0o777)
            .make_in(folder_of(target), |link| create(link, content))?
            .into_temp_path(),
        Content::Text(_) | Content::MadeFrom(..) | Content::CopyOf(_) => {
            let mut file = temporary(0o666).tempfile_in(folder_of(target))?;
            copy_metadata(&file, target)?;
            fill(file.as_file_mut(), content)?;
            file.into_temp_path()
        }
    };
    Ok(Staged::File(staged))
}

/// Gives `file` the owner, permissions and extended attributes of the one that it replaces.
fn copy_metadata(file: &NamedTempFile, replaced: &Path) -> io::Result<()> {
    let Ok(existing) = fs::metadata(replaced) else {
        return Ok(());
    };
    if !existing.is_file() {
        return Err(io::Error::other("it exists and is not a regular file"));
    }
    if has_hard_links(replaced) {
        return Err(io::Error::other(
            "replacing it would part it from its hard links; put a copy in its place",
        ));
    }
    // Only root may give a file away or set some attributes, and others' writes must go on without.
    #[cfg(unix)]
    {
        let _ =
            std::os::unix::fs::fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()));
        for name in xattr::list(replaced).into_iter().flatten() {
            if let Ok(Some(value)) = xattr::get(replaced, &name) {
                let _ = xattr::set(file.path(), &name, &value);
            }
        }
    }
    file.as_file().set_permissions(existing.permissions())
}

/// Makes a rename last through a power cut, on the systems that can flush a folder.
fn flush_folder_of(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}

/// Temporary files are private by default; these become the user's own, so the umask decides.
fn temporary(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(STAGED_PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    let _ = mode;
    builder
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn back_up(file: &Path, backup: &Path) -> io::Result<()> {
    match fs::read_link(file) {
        Ok(target) => symlink(&target, backup),
        Err(_) => fs::hard_link(file, backup).or_else(|_| fs::copy(file, backup).map(drop)),
    }
}

/// Moves the folder at `target` out of the way, if there is one. A symlink is moved, and not followed.
fn set_aside(target: &Path) -> io::Result<Option<TempDir>> {
    if target.symlink_metadata().is_err() {
        return Ok(None);
    }
    let aside = temporary(0o777).tempdir_in(folder_of(target))?;
    fs::rename(target, aside.path().join(PREVIOUS_FOLDER))?;
    Ok(Some(aside))
}

impl StagedStep<'_> {
    pub fn commit(self) -> io::Result<Undo> {
        let Self { target, staged, .. } = self;
        let is_there = target.symlink_metadata().is_ok_and(|entry| !entry.is_dir());
        let previous = is_there
            .then(|| {
                temporary(0o600).make_in(folder_of(&target), |backup| back_up(&target, backup))
            })
            .transpose()?;
        let mut previous_folder = None;
        match staged {
            Staged::File(file) => file.persist(&target)?,
            Staged::Folder(mut folder, files) => {
                for file in &files {
                    fs::rename(unfinished(file), file)?;
                }
                for file in &files {
                    flush_folder_of(file);
                }
                previous_folder = set_aside(&target)?;
                if let Err(error) = fs::rename(folder.path(), &target) {
                    let _ = previous_folder
                        .map(|aside| fs::rename(aside.path().join(PREVIOUS_FOLDER), &target));
                    return Err(error);
                }
                folder.disable_cleanup(true);
            }
            Staged::FolderRemoval => previous_folder = set_aside(&target)?,
            Staged::Removal => remove(&target)?,
        }
        flush_folder_of(&target);
        Ok(Undo {
            previous: previous.map(NamedTempFile::into_temp_path),
            previous_folder,
            target,
        })
    }
}

impl Undo {
    /// The first failure is the one reported, so another one here has nowhere to go.
    pub fn run(self) {
        let _ = match self.previous {
            Some(previous) => previous.persist(&self.target).map_err(io::Error::from),
            None if self.target.is_dir() => fs::remove_dir_all(&self.target),
            None => fs::remove_file(&self.target),
        };
        if let Some(aside) = self.previous_folder {
            let _ = fs::rename(aside.path().join(PREVIOUS_FOLDER), &self.target);
        }
    }
}
