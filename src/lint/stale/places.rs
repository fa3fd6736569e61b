//! Where a written path may lead.

use foldhash::{HashMap, HashSet};

use crate::fs::paths;
use crate::lint::{Name, NameKind, PathForm};

/// Files and the folders above them, by their last steps.
pub struct PathIndex<'p>(HashMap<&'p str, Vec<&'p str>>);

impl<'p> PathIndex<'p> {
    pub fn of(files: impl IntoIterator<Item = &'p str>) -> Self {
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::default();
        let mut folders = HashSet::from_iter([""]);
        for file in files {
            for path in [file]
                .into_iter()
                .chain(paths::folders_above(file).take_while(|folder| folders.insert(folder)))
            {
                by_name
                    .entry(paths::file_name(path))
                    .or_default()
                    .push(path);
            }
        }
        Self(by_name)
    }

    /// The path that `places` means, the nearest first.
    pub fn find(&self, places: &Places) -> Option<&'p str> {
        let named = |path: &str| {
            self.0
                .get(paths::file_name(path))
                .into_iter()
                .flatten()
                .copied()
        };
        let exact = places
            .exact
            .iter()
            .find_map(|path| named(path).find(|known| known == path));
        exact.or_else(|| {
            places.tails.iter().find_map(|tail| {
                named(tail)
                    .filter(|known| paths::before(known, tail).is_some())
                    .min_by_key(|known| known.len())
            })
        })
    }
}

/// The readings of one written path, from the top of the work tree.
pub struct Places {
    pub exact: Vec<String>,
    /// A path in prose is often short for a deeper one, such as a package's `src/index.ts`.
    pub tails: Vec<String>,
}

impl Places {
    /// `folders` are those that the page's paths may count from, its own first.
    pub fn of(name: &Name, folders: &[String]) -> Self {
        let written = paths::join("", &name.text);
        let from = if paths::climbs(&written) && name.kind == NameKind::Path(PathForm::Link) {
            &folders[..1]
        } else {
            folders
        };
        let mut exact: Vec<String> = from
            .iter()
            .map(|folder| paths::join(folder, &written))
            .collect();
        let mut tails = Vec::from_iter(
            (!paths::climbs(&written) && name.kind != NameKind::Path(PathForm::Link))
                .then(|| written.clone()),
        );
        // The first line of a diagram may be the repository's own name.
        if let (NameKind::Path(PathForm::InTree(_)), Some((_, rest))) =
            (&name.kind, written.split_once('/'))
        {
            exact.extend(from.iter().map(|folder| paths::join(folder, rest)));
        }
        tails.retain(|tail| !tail.is_empty());
        Self { exact, tails }
    }
}
