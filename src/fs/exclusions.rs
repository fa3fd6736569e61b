//! What a walk leaves out: skipped folders, what git ignores, other checkouts, and `--exclude`.

use std::sync::Arc;

use foldhash::HashSet;
use ignore::gitignore::GitignoreBuilder;

use super::gitignore::{IGNORE_FILE, IgnoreChain};
use super::{FolderEntry, GIT_ENTRY, Root, paths};
use crate::diagnostics::{Error, Result};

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
    excluded: IgnoreChain,
    follows_git: bool,
    /// Paths that are seen in any folder even when git ignores them, because a client loads them.
    loaded: Vec<String>,
    /// The last step of each, by which most entries are ruled out at once.
    loaded_names: HashSet<String>,
}

/// The state of git's ignore rules in one folder of a walk.
#[derive(Clone, Default)]
pub(super) enum IgnoreState {
    Matching(IgnoreChain),
    /// Git ignores the folder, which was entered only on the way to something loaded or tracked.
    Ignored,
    /// Git's rules do not apply.
    #[default]
    Open,
}

/// A folder that a walk has come to.
pub(super) struct WalkedFolder<'a> {
    pub root: &'a Root,
    pub path: &'a str,
    pub absolute: &'a str,
    pub is_start: bool,
}

impl Exclusions {
    pub fn new(root: &Root, options: &WalkOptions) -> Result<Self> {
        let mut builder = GitignoreBuilder::new("");
        for glob in &options.exclude {
            builder.add_line(None, glob).map_err(|error| {
                Error::request(
                    format!("`--exclude`: {error}"),
                    "write it as a line of .gitignore",
                )
            })?;
        }
        let patterns = builder.build().ok().filter(|patterns| !patterns.is_empty());
        Ok(Self {
            excluded: IgnoreChain::default().with(&root.absolute(""), patterns.map(Arc::new)),
            follows_git: !options.no_ignore,
            ..Self::of_skipped_folders(root)
        })
    }

    /// Leaves out the folders that are never searched, and nothing else.
    pub fn of_skipped_folders(root: &Root) -> Self {
        Self {
            skipped_folders: root.private_names.folders.clone(),
            excluded: IgnoreChain::default(),
            follows_git: false,
            loaded: Vec::new(),
            loaded_names: HashSet::default(),
        }
    }

    /// Also lets through these paths, in whatever folder they lie, and all that is under them.
    pub fn seeing<'p>(mut self, loaded: impl IntoIterator<Item = &'p str>) -> Self {
        for path in loaded.into_iter().filter(|path| !path.is_empty()) {
            self.loaded.push(path.to_owned());
            self.loaded_names.insert(paths::file_name(path).to_owned());
        }
        self
    }

    /// For a walk of a folder whose files count whatever git makes of them.
    pub fn without_git(self) -> Self {
        Self {
            follows_git: false,
            ..self
        }
    }

    /// Whether `--exclude` was given.
    pub fn has_patterns(&self) -> bool {
        !self.excluded.is_empty()
    }

    /// Whether `--exclude` names the file at `path`, or a folder above it.
    pub fn excludes(&self, root: &Root, path: &str) -> bool {
        self.excluded.hides_file(&root.absolute(path))
    }

    /// The ignore state of the folder above `start`, where a walk begins. A folder that was named is
    /// read even if git ignores it, so the rules that would hide it are dropped.
    pub(super) fn above(&self, root: &Root, start: &str) -> IgnoreState {
        if !self.follows_git
            || paths::folders_above(&format!("{start}/")).any(|folder| self.is_loaded(folder))
        {
            return IgnoreState::Open;
        }
        let chain = root.ignore_chain_above(start);
        let is_hidden = chain.hides_contents(&root.absolute(start));
        IgnoreState::Matching(if is_hidden {
            IgnoreChain::default()
        } else {
            chain
        })
    }

    /// The ignore state inside `folder`, which holds `entries`. `None` leaves the folder out.
    pub(super) fn enter(
        &self,
        folder: &WalkedFolder<'_>,
        outer: &IgnoreState,
        entries: &[FolderEntry],
    ) -> Option<IgnoreState> {
        let holds = |name: &str| {
            entries
                .binary_search_by(|entry| entry.name.as_str().cmp(name))
                .is_ok()
        };
        let follows_git = !matches!(outer, IgnoreState::Open);
        if !folder.is_start && (holds(CACHE_MARKER) || (follows_git && holds(GIT_ENTRY))) {
            return None;
        }
        let IgnoreState::Matching(chain) = outer else {
            return Some(outer.clone());
        };
        let files = [
            holds(GIT_ENTRY).then(|| folder.root.exclude_file(folder.path)),
            holds(IGNORE_FILE).then(|| paths::join(folder.path, IGNORE_FILE)),
        ];
        let chain = files.iter().flatten().fold(chain.clone(), |chain, file| {
            chain.with(folder.absolute, folder.root.ignore_patterns(file, false))
        });
        Some(IgnoreState::Matching(chain))
    }

    /// The ignore state that an entry of `folder` passes on, or `None` if the entry is left out.
    pub(super) fn admit(
        &self,
        folder: &WalkedFolder<'_>,
        state: &IgnoreState,
        name: &str,
        is_folder: bool,
    ) -> Option<IgnoreState> {
        let absolute = [folder.absolute, "/", name].concat();
        if (is_folder && self.skipped_folders.iter().any(|skipped| skipped == name))
            || self.excluded.hides(&absolute, is_folder)
        {
            return None;
        }
        match state {
            IgnoreState::Open => Some(IgnoreState::Open),
            _ if self.is_loaded(&absolute) => Some(IgnoreState::Open),
            IgnoreState::Matching(chain) if !chain.hides(&absolute, is_folder) => {
                Some(state.clone())
            }
            _ => {
                let is_wanted = (is_folder && self.leads_to_loaded(&absolute))
                    || folder.root.is_tracked(&paths::join(folder.path, name));
                is_wanted.then_some(IgnoreState::Ignored)
            }
        }
    }

    fn is_loaded(&self, path: &str) -> bool {
        self.loaded_names.contains(paths::file_name(path))
            && self
                .loaded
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
