//! The one file walker: parallel, in a fixed order, and safe among symlinks.
//!
//! Real folders are walked first and linked ones after, by name, so which path a file is found
//! under never depends on a race between threads. General walkers do not promise that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;

use super::exclusions::{IgnoreState, WalkedFolder};
use super::write::staging::STAGED_PREFIX;
use super::{EntryKind, Exclusions, FolderEntry, ReadError, Root, paths};
use crate::diagnostics::Finding;

pub struct Walk<'a> {
    pub root: &'a Root,
    /// `None` leaves nothing out.
    pub exclusions: Option<&'a Exclusions>,
    /// 1 lists a folder's own files, 2 its subfolders' too.
    pub max_depth: usize,
    /// Whether a symlink may lead out of the root and the walked folder, as a shared skill's does.
    pub leaves_root: bool,
    /// Whether to list a file, given its name.
    pub keep: &'a (dyn Fn(&str) -> bool + Sync),
    /// From this depth on, what lies under a folder that has a kept file is left out.
    pub stop_depth: usize,
}

#[derive(Default)]
pub struct Walked {
    /// Sorted by bytes. Anything that is not a folder is listed: the reader names a FIFO.
    pub files: Vec<String>,
    /// Symlinks that were not followed because their target is listed already, with its path there.
    pub aliases: Vec<(String, String)>,
    pub problems: Vec<Finding>,
    linked_folders: Vec<Pending>,
}

/// A folder that is yet to be read.
struct Pending {
    folder: String,
    depth: usize,
    /// The state of git's ignore rules in the folder above.
    ignore_state: IgnoreState,
}

impl Walked {
    fn absorb(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.problems.extend(other.problems);
        self.linked_folders.extend(other.linked_folders);
        self
    }
}

/// The start, or a linked folder, with the files that were found in it.
struct WalkedTree {
    folder: String,
    /// Sorted.
    files: Vec<String>,
}

/// The trees walked so far, by their real paths.
struct Forest {
    start: PathBuf,
    trees: BTreeMap<PathBuf, WalkedTree>,
}

impl Forest {
    /// The path under which a real folder is listed. A folder that was skipped, as in `node_modules`,
    /// has no file listed, and so no path.
    fn listed_as(&self, real: &Path) -> Option<String> {
        real.ancestors().find_map(|top| {
            let WalkedTree { folder, files } = self.trees.get(top)?;
            let listed = paths::join(folder, &paths::between(top, real));
            let prefix = format!("{listed}/");
            let first = files.get(files.partition_point(|file| *file < prefix));
            (top == real || first.is_some_and(|file| file.starts_with(&prefix))).then_some(listed)
        })
    }

    /// The relative paths from a real folder to the trees inside it.
    fn inside<'f>(&'f self, real: &'f Path) -> impl Iterator<Item = String> {
        let later = self.trees.range(real.to_owned()..).map(|(top, _)| top);
        later
            .take_while(move |top| top.starts_with(real))
            .map(move |top| paths::between(real, top))
    }
}

impl<'a> Walk<'a> {
    /// Every file, at any depth, inside the root.
    pub fn all(root: &'a Root) -> Self {
        Self {
            root,
            exclusions: None,
            max_depth: usize::MAX,
            leaves_root: false,
            keep: &|_| true,
            stop_depth: usize::MAX,
        }
    }

    /// Every file inside the root that `exclusions` lets through.
    pub fn without(root: &'a Root, exclusions: &'a Exclusions) -> Self {
        Self {
            exclusions: Some(exclusions),
            ..Self::all(root)
        }
    }

    /// A `start` that does not exist is empty.
    pub fn list(&self, start: &str) -> Walked {
        let Some(real_start) = self.root.canonical(start) else {
            return Walked::default();
        };
        let mut listing = Walked::default();
        let ignore_state = self
            .exclusions
            .map(|exclusions| exclusions.above(self.root, start))
            .unwrap_or_default();
        let first = Pending {
            folder: start.to_owned(),
            depth: 1,
            ignore_state,
        };
        let trees = BTreeMap::from([(real_start.clone(), self.walk(&first, &[], &mut listing))]);
        let mut forest = Forest {
            start: real_start,
            trees,
        };
        while !listing.linked_folders.is_empty() {
            let mut links = std::mem::take(&mut listing.linked_folders);
            links.sort_by(|a, b| a.folder.cmp(&b.folder));
            for link in &links {
                self.follow(link, &mut forest, &mut listing);
            }
        }
        listing.files = forest
            .trees
            .into_values()
            .flat_map(|tree| tree.files)
            .collect();
        listing.files.sort();
        listing
    }

    fn follow(&self, pending: &Pending, forest: &mut Forest, found: &mut Walked) {
        let link = pending.folder.clone();
        let Some(target) = self.root.canonical(&link) else {
            return;
        };
        let is_inside = target.starts_with(self.root.dir()) || target.starts_with(&forest.start);
        if let Some(listed) = forest.listed_as(&target) {
            found.aliases.push((link, listed));
        } else if forest.start.starts_with(&target) {
            // A symlink to a folder above the start is also a loop, only a longer one.
        } else if is_inside || self.may_leave() {
            let done: Vec<_> = forest
                .inside(&target)
                .map(|way| paths::join(&link, &way))
                .collect();
            forest
                .trees
                .insert(target, self.walk(pending, &done, found));
        } else {
            found.problems.push(ReadError::Outside.finding(&link));
        }
    }

    /// Lists the real folders under `pending`, and adds their links and problems to `found`.
    fn walk(&self, pending: &Pending, done: &[String], found: &mut Walked) -> WalkedTree {
        let Walked {
            mut files,
            problems,
            linked_folders,
            ..
        } = self.descend(pending, done);
        found.problems.extend(problems);
        found.linked_folders.extend(linked_folders);
        files.sort_unstable();
        WalkedTree {
            folder: pending.folder.clone(),
            files,
        }
    }

    fn may_leave(&self) -> bool {
        self.leaves_root && !self.root.sealed
    }

    fn descend(&self, pending: &Pending, done: &[String]) -> Walked {
        let (listing, mut subfolders) = self.read_folder(pending).unwrap_or_else(|error| {
            let problems = vec![error.finding(paths::shown(&pending.folder))];
            (
                Walked {
                    problems,
                    ..Walked::default()
                },
                Vec::new(),
            )
        });
        subfolders.retain(|sub| !done.contains(&sub.folder));
        // Threads cost more than a few folders do.
        if subfolders.len() < 8 {
            subfolders
                .iter()
                .map(|sub| self.descend(sub, done))
                .fold(listing, Walked::absorb)
        } else {
            map_in_parallel(&subfolders, |sub| self.descend(sub, done))
                .into_iter()
                .fold(listing, Walked::absorb)
        }
    }

    fn read_folder(&self, pending: &Pending) -> Result<(Walked, Vec<Pending>), ReadError> {
        let here = WalkedFolder {
            root: self.root,
            path: &pending.folder,
            absolute: &self.root.absolute(&pending.folder),
            is_start: pending.depth == 1,
        };
        let entries = self.root.entries(&pending.folder)?;
        let entered = self
            .exclusions
            .map(|exclusions| exclusions.enter(&here, &pending.ignore_state, &entries));
        let Some(ignore_state) = entered.unwrap_or_else(|| Some(IgnoreState::default())) else {
            return Ok(Default::default());
        };
        let mut listing = Walked::default();
        let mut subfolders = Vec::new();
        for FolderEntry { name, kind } in entries.iter() {
            let is_link = *kind == EntryKind::Link;
            let is_folder = *kind == EntryKind::Folder
                || (is_link && self.root.is_dir(&paths::join(here.path, name)));
            let is_wanted = if name.starts_with(STAGED_PREFIX) {
                false
            } else if is_folder {
                pending.depth < self.max_depth
            } else {
                (self.keep)(name)
            };
            let ignore_state = match self.exclusions {
                _ if !is_wanted => None,
                Some(exclusions) => exclusions.admit(&here, &ignore_state, name, is_folder),
                None => Some(IgnoreState::default()),
            };
            let Some(ignore_state) = ignore_state else {
                continue;
            };
            let path = if pending.folder.is_empty() {
                name.clone()
            } else {
                format!("{}/{name}", pending.folder)
            };
            if is_folder {
                let list = if is_link {
                    &mut listing.linked_folders
                } else {
                    &mut subfolders
                };
                list.push(Pending {
                    folder: path,
                    depth: pending.depth + 1,
                    ignore_state,
                });
            } else if is_link
                && !self.may_leave()
                && let Err(error) = self.root.confine(&pending.folder, name)
            {
                listing.problems.push(error.finding(&path));
            } else {
                listing.files.push(path);
            }
        }
        if pending.depth >= self.stop_depth && !listing.files.is_empty() {
            subfolders.clear();
            listing.linked_folders.clear();
        }
        Ok((listing, subfolders))
    }
}

/// Fewer items than this are done before the threads would have started.
pub const WORTH_THREADS: usize = 16;

/// Maps a few `tasks` in order, side by side when they have enough `items` between them to pay for the threads.
pub fn map_tasks<'t, T: Sync, U: Send>(
    items: usize,
    tasks: &'t [T],
    each: impl Fn(&'t T) -> U + Sync,
) -> Vec<U> {
    if items < WORTH_THREADS {
        tasks.iter().map(each).collect()
    } else {
        map_in_parallel(tasks, each)
    }
}

/// Does two things, side by side when they have enough `items` between them to pay for the threads.
pub fn both<A: Send, B: Send>(
    items: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < WORTH_THREADS {
        (first(), second())
    } else {
        rayon::join(first, second)
    }
}

/// Drops `value` on another thread, when it holds enough `items` to pay for that.
pub fn drop_aside(items: usize, value: impl Send + 'static) {
    if items >= WORTH_THREADS {
        rayon::spawn(|| drop(value));
    }
}

/// Maps `items` in order, on all cores when there are enough of them to pay for the threads.
pub fn map_all<'i, T: Sync, U: Send>(items: &'i [T], each: impl Fn(&'i T) -> U + Sync) -> Vec<U> {
    map_tasks(items.len(), items, each)
}

/// Maps `items` in order, on all cores.
pub fn map_in_parallel<'i, T: Sync, U: Send>(
    items: &'i [T],
    each: impl Fn(&'i T) -> U + Sync,
) -> Vec<U> {
    let slots: Vec<Mutex<Option<U>>> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_index(items.len(), &|index| {
        let mapped = each(&items[index]);
        if let Ok(mut slot) = slots[index].lock() {
            *slot = Some(mapped);
        }
    });
    slots
        .into_iter()
        .filter_map(|slot| slot.into_inner().ok()?)
        .collect()
}

/// It is not generic, so that rayon's machinery is compiled once and not for every caller.
fn for_each_index(count: usize, each: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(each);
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::fs::limits::Limits;

    #[test]
    fn links_are_followed_once_and_never_out_of_the_root() {
        let dir = tempfile::tempdir().unwrap();
        for file in ["root/a/real/x", "root/shared/y", "outside/z"] {
            fs::create_dir_all(dir.path().join(paths::parent(file))).unwrap();
            fs::write(dir.path().join(file), "").unwrap();
        }
        let links = [
            ("again", "real"),
            ("loop", ".."),
            ("one", "../shared"),
            ("two", "../shared"),
            ("out", "../../outside"),
        ];
        for (link, target) in links {
            symlink(target, dir.path().join("root/a").join(link)).unwrap();
        }
        let root = Root::open(&dir.path().join("root"), Limits::built_in()).unwrap();

        let fenced = Walk::all(&root).list("a");
        assert_eq!(fenced.files, ["a/one/y", "a/real/x"]);
        assert_eq!(fenced.problems[0].path, "a/out");
        let open = Walk {
            leaves_root: true,
            ..Walk::all(&root)
        }
        .list("a");
        assert_eq!(open.files, ["a/one/y", "a/out/z", "a/real/x"]);
    }
}
