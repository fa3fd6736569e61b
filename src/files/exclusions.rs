//! What a walk leaves out: skipped folders, what git ignores, other checkouts, and `--exclude`.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::root::Root;
use super::work_tree::{self, GIT_ENTRY};
use super::{paths, text};
use crate::error::{Error, Result};

const IGNORE_FILE: &str = ".gitignore";
const LOCAL_IGNORE_FILE: &str = ".git/info/exclude";
/// Build tools mark their output folders with this file.
const CACHE_MARKER: &str = "CACHEDIR.TAG";

/// What the caller asks of every walk.
#[derive(Clone, Debug, Default)]
pub struct WalkOptions {
    /// Whether to enter what git ignores, and other checkouts.
    pub no_ignore: bool,
    /// Further lines of a `.gitignore` at the root.
    pub exclude: Vec<String>,
}

#[derive(Clone)]
pub struct Exclusions {
    /// Names of folders that are never entered.
    skipped_folders: Vec<String>,
    excluded: Option<Arc<IgnoreFile>>,
    follows_git: bool,
    /// Paths that are seen in any folder even when git ignores them, because a client loads them.
    loaded: Vec<String>,
}

/// The patterns of one ignore file, and those of the files above it.
struct IgnoreFile {
    /// The absolute path of the folder that the patterns count from.
    folder: String,
    patterns: Gitignore,
    outer: Option<Arc<IgnoreFile>>,
}

/// The state of git's ignore rules in one folder of a walk.
#[derive(Clone, Default)]
pub struct IgnoreState(State);

#[derive(Clone, Default)]
enum State {
    Tracked(Option<Arc<IgnoreFile>>),
    /// Git ignores the folder, which was entered only on the way to something that is loaded.
    Ignored,
    /// Git's rules do not apply.
    #[default]
    Open,
}

impl Exclusions {
    pub fn new(root: &Root, skipped_folders: Vec<String>, options: &WalkOptions) -> Result<Self> {
        let mut builder = GitignoreBuilder::new("");
        for glob in &options.exclude {
            builder.add_line(None, glob).map_err(|error| {
                Error::request(
                    format!("`--exclude`: {error}"),
                    "write it as a line of .gitignore",
                )
            })?;
        }
        let excluded = IgnoreFile::new(root.absolute(""), &builder, None);
        Ok(Self {
            skipped_folders,
            excluded,
            follows_git: !options.no_ignore,
            loaded: Vec::new(),
        })
    }

    /// Also lets through these paths, in whatever folder they lie, and all that is under them.
    pub fn seeing<'p>(mut self, loaded: impl IntoIterator<Item = &'p str>) -> Self {
        self.loaded.extend(
            loaded
                .into_iter()
                .filter(|path| !path.is_empty())
                .map(str::to_owned),
        );
        self
    }

    /// For a walk of a folder whose files count whatever git makes of them.
    pub fn without_git(self) -> Self {
        Self {
            follows_git: false,
            ..self
        }
    }

    /// Whether `--exclude` names the file at `path`, or a folder above it.
    pub fn excludes(&self, root: &Root, path: &str) -> bool {
        self.excluded.as_ref().is_some_and(|file| {
            let absolute = root.absolute(path);
            let rest = paths::below(&absolute, &file.folder);
            rest.is_some_and(|rest| {
                file.patterns
                    .matched_path_or_any_parents(rest, false)
                    .is_ignore()
            })
        })
    }

    /// The ignore state of the folder above `start`, where a walk begins. A folder that was named is
    /// read even if git ignores it, so the rules that would hide it are dropped.
    pub(super) fn above(&self, root: &Root, start: &str) -> IgnoreState {
        let absolute = root.absolute(start);
        if !self.follows_git
            || paths::folders_above(&format!("{start}/")).any(|own| self.is_loaded(own))
        {
            return IgnoreState(State::Open);
        }
        let files = ignore_files_down_to(root, &absolute);
        // `dist/*` hides all that is in a folder without naming the folder.
        let any_file = format!("{absolute}/\u{1}");
        let is_hidden = files
            .as_ref()
            .is_some_and(|files| files.hides_with_parents(&any_file));
        IgnoreState(State::Tracked(files.filter(|_| !is_hidden)))
    }

    /// The ignore state inside `folder`, which holds `names`. `None` leaves the folder out.
    pub(super) fn enter<'n>(
        &self,
        folder: &Folder<'_>,
        outer: &IgnoreState,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Option<IgnoreState> {
        let is_tracked = matches!(outer.0, State::Tracked(_));
        if !folder.is_start
            && (holds(names.clone(), CACHE_MARKER)
                || (is_tracked && holds(names.clone(), GIT_ENTRY)))
        {
            return None;
        }
        let State::Tracked(mut files) = outer.0.clone() else {
            return Some(outer.clone());
        };
        for (file, sign) in [(LOCAL_IGNORE_FILE, GIT_ENTRY), (IGNORE_FILE, IGNORE_FILE)] {
            if holds(names.clone(), sign) {
                files =
                    IgnoreFile::read(folder.root, folder.absolute, &folder.dir.join(file), files);
            }
        }
        Some(IgnoreState(State::Tracked(files)))
    }

    /// The ignore state that an entry of `folder` passes on, or `None` if the entry is left out.
    pub(super) fn admit(
        &self,
        folder: &Folder<'_>,
        ignore_state: &IgnoreState,
        name: &str,
        is_folder: bool,
    ) -> Option<IgnoreState> {
        if is_folder && self.skipped_folders.iter().any(|skipped| skipped == name) {
            return None;
        }
        let path = [folder.absolute, "/", name].concat();
        if self
            .excluded
            .as_ref()
            .is_some_and(|file| file.hides(&path, is_folder))
        {
            return None;
        }
        let is_ignored = match &ignore_state.0 {
            State::Open => return Some(ignore_state.clone()),
            _ if self.is_loaded(&path) => return Some(IgnoreState(State::Open)),
            State::Ignored => true,
            State::Tracked(files) => files
                .as_ref()
                .is_some_and(|files| files.hides(&path, is_folder)),
        };
        if is_ignored {
            return (is_folder && self.leads_to_loaded(&path))
                .then_some(IgnoreState(State::Ignored));
        }
        Some(ignore_state.clone())
    }

    fn is_loaded(&self, path: &str) -> bool {
        self.loaded
            .iter()
            .any(|loaded| paths::before(path, loaded).is_some())
    }

    fn leads_to_loaded(&self, folder: &str) -> bool {
        let mut parents = self
            .loaded
            .iter()
            .flat_map(|loaded| paths::folders_above(loaded));
        parents.any(|parent| !parent.is_empty() && paths::before(folder, parent).is_some())
    }
}

fn holds<'n>(mut names: impl Iterator<Item = &'n str>, wanted: &str) -> bool {
    names.any(|name| name == wanted)
}

/// A folder that a walk has come to.
pub(super) struct Folder<'a> {
    pub root: &'a Root,
    pub dir: &'a Path,
    pub absolute: &'a str,
    pub is_start: bool,
}

/// Whether git ignores `path`, which need not exist.
pub fn is_git_ignored(root: &Root, path: &str) -> bool {
    let absolute = root.absolute(path);
    let as_folder = format!("{absolute}/\u{1}");
    ignore_files_down_to(root, &absolute).is_some_and(|files| {
        files.hides_with_parents(&absolute) || files.hides_with_parents(&as_folder)
    })
}

/// Whether a path that `glob` matches, counted from `base`, is one that git ignores.
pub fn is_for_ignored_files(root: &Root, base: &str, glob: &str) -> bool {
    is_git_ignored(
        root,
        &paths::join(base, &glob.replace("**/", "").replace('*', "x")),
    )
}

/// The ignore files of the folders above `absolute`, from the top of the root's work tree down.
fn ignore_files_down_to(root: &Root, absolute: &str) -> Option<Arc<IgnoreFile>> {
    let top = root.moved_to(work_tree::top_of(root.dir()).unwrap_or(root.dir()));
    let top_folder = top.absolute("");
    let path = paths::below(absolute, &top_folder)?;
    let mut files = IgnoreFile::read(root, &top_folder, &top.path(LOCAL_IGNORE_FILE), None);
    for folder in Vec::from_iter(paths::folders_above(path)).into_iter().rev() {
        let file = top.path(folder).join(IGNORE_FILE);
        files = IgnoreFile::read(root, &top.absolute(folder), &file, files);
    }
    files
}

impl IgnoreFile {
    /// `outer`, with the patterns of `builder` on top if it has any.
    fn new(
        folder: String,
        builder: &GitignoreBuilder,
        outer: Option<Arc<Self>>,
    ) -> Option<Arc<Self>> {
        match builder.build() {
            Ok(patterns) if !patterns.is_empty() => Some(Arc::new(Self {
                folder,
                patterns,
                outer,
            })),
            _ => outer,
        }
    }

    /// Like git, this passes over a file that it cannot read and a line that it cannot parse.
    fn read(root: &Root, folder: &str, file: &Path, outer: Option<Arc<Self>>) -> Option<Arc<Self>> {
        let Ok(text) = text::read(file, &root.limits) else {
            return outer;
        };
        let mut builder = GitignoreBuilder::new("");
        for line in text.content.lines() {
            let _ = builder.add_line(None, line);
        }
        Self::new(folder.to_owned(), &builder, outer)
    }

    /// The innermost file that has a pattern for `absolute` decides.
    fn hides(&self, absolute: &str, is_folder: bool) -> bool {
        let mut files = std::iter::successors(Some(self), |file| file.outer.as_deref());
        let verdict = files.find_map(|file| {
            let found = file
                .patterns
                .matched(paths::below(absolute, &file.folder)?, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        });
        verdict.unwrap_or(false)
    }

    fn hides_with_parents(&self, absolute: &str) -> bool {
        self.hides(absolute, false)
            || paths::folders_above(absolute).any(|folder| self.hides(folder, true))
    }
}
