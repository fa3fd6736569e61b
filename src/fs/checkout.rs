//! What git knows of a checkout: what it ignores, what it tracks, and what is not laid out.
//!
//! Git is started only for what the repository's ignore files cannot answer alone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread;

use ignore::gitignore::Gitignore;

use super::git::{GitIndex, UserIgnores};
use super::gitignore::{IGNORE_FILE, IgnoreChain};
use super::{Memo, Root, git, gitignore, glob, paths};

/// The entry that marks the top of a checkout: a folder in a clone, a file in a worktree or submodule.
pub const GIT_ENTRY: &str = ".git";

/// A path in a file may have any number of steps. No ignore file is looked for below this many.
const MOST_DEPTH: usize = 256;

type LazyPatterns = Arc<OnceLock<Option<Arc<Gitignore>>>>;

/// What a run has learnt of checkouts.
#[derive(Default)]
pub struct Checkouts {
    by_top: Memo<OsString, Arc<GitAnswers>>,
    /// For each root, how many folders up the top of its checkout is.
    heights: Memo<OsString, Option<usize>>,
    /// Each ignore file, compiled to heed letter case and to ignore it.
    patterns: [Memo<OsString, LazyPatterns>; 2],
}

#[derive(Default)]
struct GitAnswers {
    index: OnceLock<GitIndex>,
    user_ignores: OnceLock<UserIgnores>,
    is_partial: OnceLock<bool>,
    /// The ignore files that bear on each folder's entries, without the user's own and with them.
    chains: [Memo<String, IgnoreChain>; 2],
}

/// A work tree, or a folder with no git, in which ignore files still count.
struct Checkout {
    top: Root,
    answers: Arc<GitAnswers>,
}

impl Root {
    /// The nearest folder at or above the root that is the top of a checkout.
    pub fn checkout_top(&self) -> Option<&Path> {
        let height =
            self.cache
                .checkouts
                .heights
                .get_or_insert_with(self.dir().as_os_str(), || {
                    self.dir()
                        .ancestors()
                        .position(|folder| self.cache.kind(&folder.join(GIT_ENTRY)).is_ok())
                });
        self.dir().ancestors().nth(height?)
    }

    /// The top of the checkout, or the root itself when it is in none.
    pub fn work_tree_top(&self) -> Self {
        self.moved_to(self.checkout_top().unwrap_or(self.dir()))
    }

    /// The branch that is checked out, read without starting git.
    pub fn branch(&self) -> Option<String> {
        let checkout = Checkout::at(self.moved_to(self.checkout_top()?));
        let head = checkout
            .top
            .read(&format!("{}/HEAD", checkout.git_dir()))
            .ok()?;
        Some(
            head.content
                .trim()
                .strip_prefix("ref: refs/heads/")?
                .to_owned(),
        )
    }

    /// The checkouts that hold `path`, outermost first, each with the path from its top.
    fn checkouts_of(&self, path: &str) -> Vec<(Checkout, String)> {
        let (Checkout { top: outer, .. }, from_top) = self.in_work_tree(path);
        if paths::climbs(&from_top) {
            return Vec::new();
        }
        let inner = paths::steps(&from_top).filter(|(folder, _)| {
            folder.is_empty() || outer.has_entry(&paths::join(folder, GIT_ENTRY))
        });
        inner
            .map(|(folder, rest)| {
                let top = outer
                    .canonical(folder)
                    .unwrap_or_else(|| outer.path(folder));
                (Checkout::at(outer.moved_to(&top)), rest.to_owned())
            })
            .collect()
    }

    /// The repository's own ignore files that bear on `path`, from the top of the work tree down.
    pub(super) fn ignore_chain_above(&self, path: &str) -> IgnoreChain {
        let (checkout, from_top) = self.in_work_tree(path);
        if paths::climbs(&from_top) {
            IgnoreChain::default()
        } else {
            checkout.chain_above(&from_top, None)
        }
    }

    /// The patterns of the ignore file at `path`. A file that cannot be read has none.
    pub(super) fn ignore_patterns(&self, path: &str, ignores_case: bool) -> Option<Arc<Gitignore>> {
        let file = self.canonical(path)?;
        let compiled = &self.cache.checkouts.patterns[usize::from(ignores_case)];
        let patterns = compiled.get_or_insert_with(file.as_os_str(), Arc::default);
        patterns
            .get_or_init(|| gitignore::compile(&self.read(path).ok()?.content, ignores_case))
            .clone()
    }

    /// The path of `info/exclude` for the checkout whose top is `folder`.
    pub(super) fn exclude_file(&self, folder: &str) -> String {
        let top = self.canonical(folder).unwrap_or_else(|| self.path(folder));
        let checkout = Checkout::at(self.moved_to(&top));
        self.relative(checkout.top.path(&checkout.common_file("info/exclude")))
    }

    /// Whether git tracks the file at `path`, or any file under that folder.
    pub fn is_tracked(&self, path: &str) -> bool {
        self.checkouts_of(path)
            .last()
            .is_some_and(|(checkout, path)| checkout.tracks(path))
    }

    /// Git's whole answer for a file, which need not exist: it is untracked, and the repository's
    /// or the user's own ignore files match it.
    pub fn is_git_ignored(&self, path: &str) -> bool {
        self.checkouts_of(path).iter().any(|(checkout, path)| {
            let chain = checkout.chain_above(path, Some(checkout.user_ignores()));
            chain.hides_file(&checkout.top.absolute(path)) && !checkout.tracks(path)
        })
    }

    /// Does `work` while git is asked for the user's own ignore files, for a caller that is likely to need them next.
    pub fn asking_git_meanwhile<T>(&self, work: impl FnOnce() -> T) -> T {
        let (checkout, _) = self.in_work_tree("");
        thread::scope(|scope| {
            // Without a thread, git is asked when the answer is needed.
            let _ = thread::Builder::new().spawn_scoped(scope, || checkout.user_ignores());
            work()
        })
    }

    /// Whether `path` is in a submodule, or is tracked and outside a sparse checkout.
    pub fn may_be_unlisted(&self, path: &str) -> bool {
        let (checkout, path) = self.in_work_tree(path);
        checkout
            .partial_index()
            .is_some_and(|index| index.is_in_submodule(&path) || index.has_sparse_files(&path))
    }

    /// Whether a sparse checkout leaves out some files under `folder`.
    pub fn is_partly_checked_out(&self, folder: &str) -> bool {
        let (checkout, folder) = self.in_work_tree(folder);
        checkout
            .partial_index()
            .is_some_and(|index| index.has_sparse_files(&folder))
    }

    /// Whether the repository's own ignore files match `path`, as a file or as a folder.
    pub fn is_ignored_by_repository(&self, path: &str) -> bool {
        let chain = self.ignore_chain_above(path);
        if chain.is_empty() {
            return false;
        }
        let absolute = self.absolute(path);
        chain.hides_file(&absolute) || chain.hides_contents(&absolute)
    }

    /// Whether a `path` that is absent here, and that the file `named_in` names, may be there for
    /// someone else. A build or a user makes what git ignores, and what is not checked out is unknown.
    pub fn may_exist_elsewhere(&self, path: &str, named_in: &str) -> bool {
        // A file that is there although its folder is ignored says nothing for its absent neighbours.
        let folder = paths::parent(named_in);
        let is_neighbour = || {
            paths::below(path, folder).is_some()
                && self
                    .ignore_chain_above(named_in)
                    .hides_contents(&self.absolute(folder))
        };
        (self.is_ignored_by_repository(path) && !is_neighbour()) || self.may_be_unlisted(path)
    }

    /// As [`may_exist_elsewhere`](Self::may_exist_elsewhere), for any file that `globs` match from `base`.
    /// `is_match` tests a path from `base`.
    pub fn may_match_elsewhere<'g>(
        &self,
        base: &str,
        mut globs: impl Iterator<Item = &'g str>,
        is_match: impl Fn(&str) -> bool,
    ) -> bool {
        let (checkout, base_from_top) = self.in_work_tree(base);
        let empty = GitIndex::default();
        let GitIndex {
            submodules,
            sparse_files,
            ..
        } = checkout.partial_index().unwrap_or(&empty);
        let mut governed = paths::all_below(sparse_files, &base_from_top).iter();
        governed.any(|file| paths::below(file, &base_from_top).is_some_and(&is_match))
            || globs.any(|glob| {
                let sample = paths::join(base, &glob.replace("**/", "").replace('*', "x"));
                let start = paths::join(&base_from_top, glob::literal_folder(glob).unwrap_or(glob));
                let is_reached = |folder: &String| {
                    paths::is_within(&start, folder) || paths::is_within(folder, &start)
                };
                self.is_ignored_by_repository(&sample) || submodules.iter().any(is_reached)
            })
    }

    /// The root's checkout, and `path` from its top.
    fn in_work_tree(&self, path: &str) -> (Checkout, String) {
        let top = self.work_tree_top();
        let way = if top.dir() == self.dir() {
            String::new()
        } else {
            top.relative(self.dir())
        };
        let from_top = paths::join(&way, path);
        (Checkout::at(top), from_top)
    }
}

impl Checkout {
    fn at(top: Root) -> Self {
        let known = &top.cache.checkouts.by_top;
        Self {
            answers: known.get_or_insert_with(top.dir().as_os_str(), Arc::default),
            top,
        }
    }

    /// In a worktree or submodule, `.git` is a file that names the real folder.
    fn git_dir(&self) -> String {
        let pointer = self
            .top
            .read(GIT_ENTRY)
            .map(|text| text.content)
            .unwrap_or_default();
        pointer
            .trim()
            .strip_prefix("gitdir: ")
            .unwrap_or(GIT_ENTRY)
            .to_owned()
    }

    /// A file that all the worktrees of a repository share.
    fn common_file(&self, name: &str) -> String {
        let git_dir = self.git_dir();
        let common = self
            .top
            .read(&format!("{git_dir}/commondir"))
            .map(|text| text.content)
            .unwrap_or_default();
        self.top
            .real(PathBuf::from(git_dir).join(common.trim()).join(name))
    }

    /// Where git cannot say, nothing counts as tracked.
    fn index(&self) -> &GitIndex {
        self.answers.index.get_or_init(|| self.ask_git(git::index))
    }

    /// The index, if the checkout has submodules or is sparse. Few are, so this seldom starts git.
    fn partial_index(&self) -> Option<&GitIndex> {
        let is_partial = self.answers.is_partial.get_or_init(|| {
            self.top
                .exists(&format!("{}/info/sparse-checkout", self.git_dir()))
                || self.top.exists(".gitmodules")
        });
        is_partial.then(|| self.index())
    }

    fn user_ignores(&self) -> &UserIgnores {
        self.answers
            .user_ignores
            .get_or_init(|| self.ask_git(git::user_ignores))
    }

    fn ask_git<T: Default>(&self, question: fn(&Path) -> Option<T>) -> T {
        let has_git = self.top.has_entry(GIT_ENTRY);
        has_git
            .then(|| question(self.top.dir()))
            .flatten()
            .unwrap_or_default()
    }

    fn tracks(&self, path: &str) -> bool {
        self.top.cache.files.is_committed(&self.top.path(path)) || self.index().has(path)
    }

    /// Without `user`, the answer is the same on every machine.
    fn chain_above(&self, path: &str, user: Option<&UserIgnores>) -> IgnoreChain {
        let folder = paths::parent(path);
        self.answers.chains[usize::from(user.is_some())].get_or_insert_with(folder, || {
            let ignores_case = user.is_some_and(|user| user.ignores_case);
            let with = |chain: IgnoreChain, file: String| {
                chain.with(
                    &self.top.absolute(folder),
                    self.top.ignore_patterns(&file, ignores_case),
                )
            };
            let outer = if folder.is_empty() {
                let personal = user
                    .and_then(|user| user.file.as_ref())
                    .map(|file| self.top.real(file));
                personal
                    .into_iter()
                    .chain([self.common_file("info/exclude")])
                    .fold(IgnoreChain::default(), with)
            } else if paths::depth(folder) > MOST_DEPTH {
                self.chain_above(
                    paths::steps(path)
                        .nth(MOST_DEPTH + 1)
                        .map_or("", |(above, _)| above),
                    user,
                )
            } else {
                self.chain_above(folder, user)
            };
            with(outer, paths::join(folder, IGNORE_FILE))
        })
    }
}
