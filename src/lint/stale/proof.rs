//! Proving from history that a missing name was there when its line was written.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Missing;
use super::identifiers::{LARGEST_SOURCE, Sought};
use super::places::PathIndex;
use super::scripts::Defined;
use crate::fs::{History, Memo, Root, paths, walk};
use crate::lint::{Name, NameKind, StaleSettings};

/// With more pages than this, one pass over all deletions costs less than blaming each.
const FEW_PAGES: usize = 12;
/// How many renames in a row are followed.
const MOST_MOVES: usize = 6;

/// What became of a name.
#[derive(Clone)]
pub struct Fate {
    /// The file or folder that it was, or that had it.
    pub old_path: String,
    /// `None` for a change that is not committed, or that git cannot name.
    pub removed_in: Option<String>,
    pub moved_to: Option<String>,
}

pub struct Prover<'a> {
    pub top: &'a Root,
    pub history: History<'a>,
    pub settings: &'a StaleSettings,
}

/// Which of the missing identifiers each old version of a file declares. Most versions belong to many commits.
struct Declarations<'n> {
    sought: Sought<'n>,
    by_object: Memo<String, HashSet<&'n str>>,
}

impl Prover<'_> {
    /// The fate of each of `missing` that is stale, by its position, and whether git could answer every question.
    pub fn fates(&self, missing: &[Missing]) -> (HashMap<usize, Fate>, bool) {
        let mut is_complete = true;
        let mut by_commit: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let pages: Vec<(&str, Vec<usize>)> = self.worth_blaming(missing).into_iter().collect();
        let blamed = walk::map_in_parallel(&pages, |(page, names)| {
            let lines: Vec<u32> = names.iter().map(|&name| missing[name].place.line).collect();
            self.history.authors(page, &lines)
        });
        for ((page, names), authors) in pages.iter().zip(blamed) {
            // A page that git does not have was written now.
            is_complete &= authors.is_ok() || !self.top.is_tracked(page);
            let authors = authors.unwrap_or_default();
            for (name, commit) in names
                .iter()
                .filter_map(|&name| Some((name, authors.get(&missing[name].place.line)?)))
            {
                by_commit.entry(commit.clone()).or_default().push(name);
            }
        }
        let commits: Vec<_> = by_commit.iter().collect();
        let identifiers = missing
            .iter()
            .filter(|name| name.name.kind == NameKind::Identifier);
        let declarations =
            Sought::new(identifiers.map(|name| name.name.text.as_str())).map(|sought| {
                Declarations {
                    sought,
                    by_object: Memo::default(),
                }
            });
        let mut proved = Vec::new();
        for (found, had_all) in walk::map_in_parallel(&commits, |(commit, names)| {
            self.present_at(commit, names, missing, declarations.as_ref())
        }) {
            proved.extend(found);
            is_complete &= had_all;
        }
        let key =
            |(name, _, path): &(usize, &str, String)| (path.clone(), missing[*name].text_sought());
        let distinct: Vec<_> = proved
            .iter()
            .map(|proof| (key(proof), proof.1))
            .collect::<HashMap<_, _>>()
            .into_iter()
            .collect();
        let fates = walk::map_in_parallel(&distinct, |((path, text), since)| {
            self.fate(since, path, *text)
        });
        let fates: HashMap<_, _> = distinct
            .into_iter()
            .map(|(key, _)| key)
            .zip(fates)
            .collect();
        (
            proved
                .iter()
                .map(|proof| (proof.0, fates[&key(proof)].clone()))
                .collect(),
            is_complete,
        )
    }

    /// The positions of the names, by the real paths of their pages.
    fn worth_blaming<'m>(&self, missing: &'m [Missing]) -> BTreeMap<&'m str, Vec<usize>> {
        let pages: HashSet<&str> = missing.iter().map(|name| name.page.real.as_str()).collect();
        let tracked = || {
            pages
                .iter()
                .filter(|page| self.top.is_tracked(page))
                .map(|page| (*page).to_owned())
                .collect()
        };
        let deleted = (pages.len() > FEW_PAGES)
            .then(|| self.history.deleted_in_life_of(tracked()).ok())
            .flatten();
        let deleted = deleted
            .as_ref()
            .map(|paths| PathIndex::of(paths.iter().map(String::as_str)));
        let mut by_page: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (position, name) in missing.iter().enumerate() {
            if name
                .places
                .as_ref()
                .zip(deleted.as_ref())
                .is_none_or(|(places, deleted)| deleted.find(places).is_some())
            {
                by_page.entry(&name.page.real).or_default().push(position);
            }
        }
        by_page
    }

    /// Those of `names` that `commit` had, each with the path that had it, and whether git had every file.
    fn present_at<'c>(
        &self,
        commit: &'c str,
        names: &[usize],
        missing: &[Missing],
        declarations: Option<&Declarations<'_>>,
    ) -> (Vec<(usize, &'c str, String)>, bool) {
        let Ok(changed) = self.history.changed_since(commit) else {
            return (Vec::new(), false);
        };
        let gone = PathIndex::of(
            changed
                .iter()
                .filter(|file| file.is_gone)
                .map(|file| file.path.as_str()),
        );
        let names = || names.iter().map(|&position| (position, &missing[position]));
        let paths = names().filter_map(|(position, name)| {
            Some((position, gone.find(name.places.as_ref()?)?.to_owned()))
        });
        let mut found: HashMap<usize, String> = paths
            .filter(|(_, path)| {
                !self.top.has_entry(path) && !self.top.may_exist_elsewhere(path, "")
            })
            .collect();

        let mut had_all = true;
        let files_where = |is_wanted: &dyn Fn(&str) -> bool| -> BTreeMap<&str, &str> {
            changed
                .iter()
                .filter(|file| is_wanted(&file.path))
                .map(|file| (file.object.as_str(), file.path.as_str()))
                .collect()
        };
        for (index, runner) in self.settings.runners.values().enumerate() {
            let is_called = |name: &Name| matches!(name.kind, NameKind::Script { runner, .. } if runner == index);
            let called: Vec<_> = names()
                .filter(|(_, missing)| is_called(&missing.name))
                .collect();
            if called.is_empty() {
                continue;
            }
            let manifests = files_where(&runner.is_manifest(&self.top.limits));
            had_all &=
                self.history
                    .read(manifests.keys().copied(), LARGEST_SOURCE, |object, text| {
                        let mut defined = Defined::default();
                        runner.add_from(manifests[object], text, &self.top.limits, &mut defined);
                        let known = called
                            .iter()
                            .filter(|(_, name)| defined.names.contains(&name.name.text));
                        found.extend(
                            known.map(|(position, _)| (*position, manifests[object].to_owned())),
                        );
                    });
        }

        let identifiers: Vec<_> = names()
            .filter(|(_, name)| name.name.kind == NameKind::Identifier)
            .collect();
        if let Some(Declarations { sought, by_object }) =
            declarations.filter(|_| !identifiers.is_empty())
        {
            let sources = files_where(&|path| {
                self.settings
                    .source_extensions
                    .iter()
                    .any(|known| Some(known.as_str()) == paths::extension(path))
            });
            let unread = sources
                .keys()
                .copied()
                .filter(|object| by_object.get(*object).is_none());
            had_all &= self.history.read(unread, LARGEST_SOURCE, |object, text| {
                by_object.insert(object.to_owned(), sought.declared_in(text, self.settings));
            });
            for (object, path) in sources {
                let declared = by_object.get(object).unwrap_or_default();
                let known = identifiers
                    .iter()
                    .filter(|(_, name)| declared.contains(name.name.text.as_str()));
                found.extend(known.map(|(position, _)| (*position, path.to_owned())));
            }
        }
        (
            found
                .into_iter()
                .map(|(position, path)| (position, commit, path))
                .collect(),
            had_all,
        )
    }

    fn fate(&self, since: &str, path: &str, text: Option<&str>) -> Fate {
        let removed_in = self.history.removal(since, path, text);
        let mut steps = std::iter::successors(
            Some((path.to_owned(), removed_in.clone())),
            |(path, commit)| {
                let next = new_place(&self.history.moves(commit.as_deref()), path)?;
                let removal = commit
                    .as_ref()
                    .filter(|_| !self.top.exists(&next))
                    .and_then(|commit| self.history.removal(commit, &next, None));
                Some((next, removal))
            },
        );
        let moved_to = text.is_none().then(|| {
            steps
                .by_ref()
                .take(MOST_MOVES)
                .map(|(path, _)| path)
                .find(|path| self.top.exists(path))
        });
        Fate {
            old_path: path.to_owned(),
            removed_in,
            moved_to: moved_to.flatten(),
        }
    }
}

/// Where `moves` took a file, or a folder whose files all went to one place.
fn new_place(moves: &[(String, String)], path: &str) -> Option<String> {
    let places = moves
        .iter()
        .filter(|(old, _)| paths::is_within(old, path))
        .map(|(old, new)| match paths::below(old, path) {
            Some(rest) => paths::before(new, rest).filter(|folder| !folder.is_empty()),
            None => Some(new.as_str()),
        });
    let places: HashSet<Option<&str>> = places.collect();
    places
        .iter()
        .next()
        .filter(|_| places.len() == 1)?
        .map(str::to_owned)
}
