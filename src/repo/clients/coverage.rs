//! Which of a repository's instruction files each client gets, area by area.

use indexmap::IndexMap;

use crate::diagnostics::Result;
use crate::fs::{Access, paths, walk};
use crate::repo::instructions::applying;
use crate::repo::{
    Client, InstructionFile, InstructionReader, Instructions, Inventory, Lack, Mode, Query, Repo,
    RequestedPaths,
};

/// Paths here count from the top of the work tree.
pub struct GuidanceMap<'r> {
    repo: &'r Repo<'r>,
    /// Every file under the root, sorted.
    pub files: Vec<String>,
    /// The authors' reading, and then each client's.
    readings: Vec<(InstructionReader<'r>, Vec<InstructionFile<'r>>)>,
}

/// What one client gets for some files.
pub struct Received {
    pub loaded: Instructions,
    /// The files that apply, and whose text it does not get.
    pub misses: Vec<(String, usize)>,
}

impl<'r> GuidanceMap<'r> {
    pub fn of(repo: &'r Repo<'r>, inventory: &Inventory, clients: &[&'r Client]) -> Result<Self> {
        let files: Vec<String> = inventory
            .files
            .iter()
            .filter_map(|path| repo.tree.locate(path))
            .collect();
        let readers = [repo.instructions()]
            .into_iter()
            .chain(clients.iter().map(|client| repo.instructions_for(client)));
        let readings = walk::map_all(&readers.collect::<Result<Vec<_>>>()?, |reader| {
            let found = reader.find_among(&files, &mut Vec::new()).into_iter();
            (
                *reader,
                found
                    .filter_map(|location| reader.read(location).ok())
                    .collect(),
            )
        });
        Ok(Self {
            repo,
            files,
            readings,
        })
    }

    /// The instruction files as their authors meant them.
    pub fn written(&self) -> &[InstructionFile<'r>] {
        &self.readings[0].1
    }

    /// The file at `path`, as the client at `position` reads it.
    pub fn file(&self, position: usize, path: &str) -> Option<&InstructionFile<'r>> {
        self.readings[position + 1]
            .1
            .iter()
            .find(|file| file.shown == path)
    }

    /// For each of `areas`, which are sorted lists of files, what each client gets. Areas to which the same
    /// instruction files apply are worked out once, and the second list says which answer is each area's.
    pub fn received(
        &self,
        areas: &[&[String]],
        query: Query<'_>,
    ) -> Result<(Vec<Vec<Received>>, Vec<usize>)> {
        let mut distinct: IndexMap<Vec<bool>, Vec<String>> = IndexMap::new();
        let answers = walk::map_all(areas, |area| self.triggers(area))
            .into_iter()
            .map(|triggers| {
                let entry = distinct.entry(triggers.iter().map(Option::is_some).collect());
                let position = entry.index();
                entry.or_insert_with(|| triggers.into_iter().flatten().cloned().collect());
                position
            });
        let answers = answers.collect();
        let received = walk::map_all(&distinct.values().collect::<Vec<_>>(), |files| {
            self.for_files(files, query)
        });
        Ok((received.into_iter().collect::<Result<_>>()?, answers))
    }

    /// For each instruction file of each reading, the first file of `area` that brings it in.
    fn triggers<'a>(&self, area: &'a [String]) -> Vec<Option<&'a String>> {
        let all = self.readings.iter().flat_map(|(_, files)| files);
        let triggers = all.map(|file| {
            let mut governed = paths::all_below(area, &file.location.base).iter();
            governed.find(|path| {
                file.activation.mode != Mode::Path || file.matching_glob(path).is_some()
            })
        });
        triggers.collect()
    }

    fn for_files(&self, files: &[String], query: Query<'_>) -> Result<Vec<Received>> {
        let scope = RequestedPaths::of_files(files.to_vec());
        let tree = &self.repo.tree;
        let mut inner = scope.governing_folders(tree);
        inner.retain(|folder| !tree.encloses_root(folder));
        // The root may have many rules, of which an area needs few. So those are not found and read again for each area.
        let ask = |(reader, read): &(InstructionReader<'r>, Vec<InstructionFile<'r>>)| {
            let at_root = read.iter().filter(|file| {
                let applies = file.activation.mode != Mode::Path
                    || files.iter().any(|path| file.matching_glob(path).is_some());
                applies && tree.encloses_root(&file.location.base)
            });
            let locations = at_root
                .map(|file| file.location.clone())
                .chain(reader.find_in(&inner, &mut Vec::new()));
            applying::select_among(
                self.repo,
                reader,
                locations.collect(),
                &scope,
                query,
                &mut Vec::new(),
            )
        };
        let (author, _) = &self.readings[0];
        let mut wanted = ask(&self.readings[0])?.selected;
        // One person's own file, or one that is there to override another, is nobody else's to miss.
        wanted.retain(|file| {
            let is_override = author
                .sources
                .iter()
                .any(|kind| kind.name == file.source && kind.is_override);
            !is_override
                && self
                    .repo
                    .root()
                    .privacy(&file.path, Access::Public)
                    .is_none()
        });
        let received = self.readings[1..].iter().map(|reading @ (reader, _)| {
            let loaded = ask(reading)?;
            let missed = wanted.iter().filter(|file| {
                matches!(
                    reader.lack(file, &wanted, &loaded.selected),
                    Some(Lack::Whole)
                )
            });
            Ok(Received {
                misses: missed
                    .map(|file| (file.path.clone(), file.tokens))
                    .collect(),
                loaded,
            })
        });
        received.collect()
    }
}
