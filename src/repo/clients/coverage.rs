//! Which of a repository's instruction files each client gets, area by area.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;

use crate::diagnostics::Result;
use crate::fs::{Access, paths, walk};
use crate::repo::instructions::applying;
use crate::repo::{
    Client, InstructionFile, InstructionReader, Instructions, Inventory, Mode, Query, Repo,
    RequestedPaths,
};

/// Paths here count from the top of the work tree.
pub struct GuidanceMap<'r> {
    repo: &'r Repo<'r>,
    /// Every file under the root, sorted.
    pub files: Vec<String>,
    /// The authors' reading, and then each client's.
    readings: Vec<FilesOfReader<'r>>,
}

/// The instruction files, as one reader has them.
struct FilesOfReader<'r> {
    reader: InstructionReader<'r>,
    files: Vec<InstructionFile<'r>>,
    /// Their positions, under the folder that holds all that each applies to, in lower case.
    by_folder: HashMap<String, Vec<usize>>,
}

impl<'r> FilesOfReader<'r> {
    fn among(reader: InstructionReader<'r>, paths: &[String]) -> Self {
        let found = reader.find_among(paths, &mut Vec::new()).into_iter();
        let files: Vec<_> = found
            .filter_map(|location| reader.read(location).ok())
            .collect();
        let mut by_folder: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, file) in files.iter().enumerate() {
            let inside = match file.activation.mode {
                Mode::Path => file.activation.globs.common_folder(),
                _ => "",
            };
            let folder = paths::join(&file.location.base, inside);
            by_folder
                .entry(folder.to_lowercase())
                .or_default()
                .push(position);
        }
        Self {
            reader,
            files,
            by_folder,
        }
    }

    /// The files that may apply to any of `area` or to the root, in order, each with its position.
    /// A repository may have many rules, of which an area needs few.
    fn near(
        &self,
        area: &[String],
    ) -> impl Iterator<Item = (usize, &InstructionFile<'r>)> + use<'_, 'r> {
        let in_root = format!("{}/", self.reader.tree.root);
        let mut seen = HashSet::new();
        let mut positions = BTreeSet::new();
        for path in area.iter().chain([&in_root]) {
            for folder in paths::folders_above(path).take_while(|folder| seen.insert(*folder)) {
                positions.extend(
                    self.by_folder
                        .get(&folder.to_lowercase())
                        .into_iter()
                        .flatten(),
                );
            }
        }
        positions
            .into_iter()
            .map(|position| (position, &self.files[position]))
    }
}

/// One instruction file of one reading.
#[derive(PartialEq, Eq, Hash)]
struct FileIndex {
    reading: usize,
    position: usize,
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
            FilesOfReader::among(*reader, &files)
        });
        Ok(Self {
            repo,
            files,
            readings,
        })
    }

    /// The instruction files as their authors meant them.
    pub fn written(&self) -> &[InstructionFile<'r>] {
        &self.readings[0].files
    }

    /// The file at `path`, as the client at `position` reads it.
    pub fn file(&self, position: usize, path: &str) -> Option<&InstructionFile<'r>> {
        self.readings[position + 1]
            .files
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
        let mut distinct: IndexMap<Vec<FileIndex>, Vec<String>> = IndexMap::new();
        let answers = walk::map_all(areas, |area| self.triggers(area))
            .into_iter()
            .map(|triggers| {
                let (brought_in, triggers): (Vec<_>, Vec<_>) = triggers.into_iter().unzip();
                let entry = distinct.entry(brought_in);
                let position = entry.index();
                entry.or_insert_with(|| triggers.into_iter().cloned().collect());
                position
            });
        let answers = answers.collect();
        let received = walk::map_all(&distinct.values().collect::<Vec<_>>(), |files| {
            self.for_files(files, query)
        });
        Ok((received.into_iter().collect::<Result<_>>()?, answers))
    }

    /// Each instruction file that `area` brings in, with the first file that does so.
    fn triggers<'a>(&self, area: &'a [String]) -> Vec<(FileIndex, &'a String)> {
        let mut triggers = Vec::new();
        for (reading, read) in self.readings.iter().enumerate() {
            triggers.extend(read.near(area).filter_map(|(position, file)| {
                Some((FileIndex { reading, position }, file.first_governed(area)?))
            }));
        }
        triggers
    }

    fn for_files(&self, files: &[String], query: Query<'_>) -> Result<Vec<Received>> {
        let scope = RequestedPaths::of_files(files.to_vec());
        let tree = &self.repo.tree;
        let mut inner = scope.governing_folders(tree);
        inner.retain(|folder| !tree.encloses_root(folder));
        // The root's own files are not found and read again for each area.
        let ask = |read: &FilesOfReader<'r>| {
            let reader = &read.reader;
            let at_root = read.near(files).map(|(_, file)| file).filter(|file| {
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
        let author = &self.readings[0].reader;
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
        let received = self.readings[1..].iter().map(|read| {
            let loaded = ask(read)?;
            let missed = read.reader.lacked(&wanted, &loaded.selected);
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
