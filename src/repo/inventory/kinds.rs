//! What each Markdown file of an inventory is.

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};

use crate::diagnostics::{Finding, Result};
use crate::fs::{Glob, paths, walk};
use crate::repo::{
    Client, Clients, CopyState, InstructionFile, InstructionReader, Inventory, Location, Repo,
    skills,
};
use crate::syntax::markdown;

/// What a Markdown file is to a client.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DocumentKind<'i> {
    Skill,
    /// A file that is read on demand, of the skill whose `SKILL.md` this is.
    PageOf(&'i str),
    Command,
    /// The client skips a project's subagent unless it has a name and a description.
    Subagent,
    /// The client loads a plugin's subagent whatever it lacks.
    PluginSubagent,
    /// A catalog or a sub-pattern.
    Asset,
    /// An instruction file, or a file that one imports.
    Instructions,
}

impl DocumentKind<'_> {
    /// True for a `SKILL.md` and for its pages.
    pub fn is_of_skill(self) -> bool {
        matches!(self, Self::Skill | Self::PageOf(_))
    }
}

/// By path.
pub type DocumentKinds<'i> = BTreeMap<String, DocumentKind<'i>>;

/// Under the path of each `SKILL.md`, the other files of its skill.
pub type FilesBySkill<'i> = BTreeMap<&'i str, Vec<&'i str>>;

/// The instruction files of an inventory. Their paths count from the top of the work tree.
#[derive(Default)]
pub struct InstructionFiles<'r> {
    /// Without the copies that are as `export` wrote them, whose origins speak for them.
    pub read: Vec<InstructionFile<'r>>,
    /// How many lie where a client loads them.
    pub count: usize,
    /// Files that were meant as instructions, and that no client loads.
    pub misplaced: Vec<Location<'r>>,
    pub unreadable: Vec<Finding>,
}

impl Inventory {
    /// Each Markdown file that a client may give to a model.
    pub fn documents<'i>(
        &'i self,
        repo: &Repo<'_>,
        instructions: &InstructionFiles<'_>,
        files_by_skill: &FilesBySkill<'i>,
    ) -> Result<DocumentKinds<'i>> {
        let mut kinds = BTreeMap::new();
        // Of two kinds for one file, the later counts.
        let texts = self
            .instruction_texts(repo, instructions)?
            .into_iter()
            .filter(|path| self.touches_file(path));
        kinds.extend(texts.map(|path| (path, DocumentKind::Instructions)));
        for (skill, files) in files_by_skill {
            let pages = files
                .iter()
                .copied()
                .filter(|path| markdown::has_extension(path) && self.touches_file(path));
            kinds.extend(pages.map(|path| (path.to_owned(), DocumentKind::PageOf(skill))));
        }
        let clients = repo.clients()?;
        // Few paths have the name of such a folder in them at all.
        let folders: HashSet<&str> = clients.command_and_agent_folders().collect();
        let is_near = |path: &str| {
            self.aliases_of(path)
                .any(|alias| folders.iter().any(|folder| alias.contains(folder)))
        };
        for path in self
            .files
            .iter()
            .filter(|path| self.is_component(path) && is_near(path))
        {
            kinds.extend(
                self.kind_in_client_folder(path, clients)
                    .map(|kind| (path.clone(), kind)),
            );
        }
        for (place, kind) in self.plugin_places(repo) {
            let itself = self.has_file(&place).then_some(&place);
            let files = paths::all_below(&self.files, &place).iter().chain(itself);
            kinds.extend(
                files
                    .filter(|path| self.is_component(path))
                    .map(|path| (path.clone(), kind)),
            );
        }
        kinds.extend(
            self.assets
                .iter()
                .map(|path| (path.clone(), DocumentKind::Asset)),
        );
        kinds.extend(
            self.skills
                .iter()
                .map(|path| (path.clone(), DocumentKind::Skill)),
        );
        Ok(kinds)
    }

    /// A file belongs to the nearest skill above it.
    /// A repository that is one skill has other files too, so there only its reference folders count.
    pub fn files_by_skill(&self, clients: &Clients) -> FilesBySkill<'_> {
        let skills: HashMap<&str, &String> = self
            .skills
            .iter()
            .chain(&self.enclosing_skills)
            .map(|path| (paths::parent(path), path))
            .collect();
        let mut owned = FilesBySkill::new();
        for path in self
            .files
            .iter()
            .filter(|path| !self.has_skill(path) && !self.enclosing_skills.contains(path))
        {
            let owner = paths::folders_above(path).find_map(|folder| skills.get_key_value(folder));
            if let Some((folder, skill)) = owner
                && (!folder.is_empty()
                    || paths::is_below_any(path, &clients.loading.reference_folders))
            {
                owned.entry(skill).or_default().push(path);
            }
        }
        owned
    }

    /// Whether a client takes the file for a command or a subagent, at the root, in a package or through a link.
    fn kind_in_client_folder(
        &self,
        path: &str,
        clients: &Clients,
    ) -> Option<DocumentKind<'static>> {
        let lies_in = |client: &Client, folders: &[String]| {
            self.aliases_of(path).any(|alias| {
                paths::steps(&alias).any(|(project, rest)| {
                    paths::is_below_any(rest, folders)
                        && (project.is_empty()
                            || !(client.is_validator()
                                || clients.settings.is_sample_folder(self.below_start(project))))
                })
            })
        };
        clients.iter().find_map(|client| {
            if lies_in(client, &client.command_folders) {
                Some(DocumentKind::Command)
            } else {
                lies_in(client, &client.agent_folders).then_some(DocumentKind::Subagent)
            }
        })
    }

    /// The files and folders that hold the commands and subagents of plugins.
    fn plugin_places(&self, repo: &Repo<'_>) -> BTreeMap<String, DocumentKind<'static>> {
        let mut places = BTreeMap::new();
        let mut add =
            |found: Vec<String>, kind| places.extend(found.into_iter().map(|place| (place, kind)));
        for plugin in &self.shipped.plugins {
            add(
                self.layout.command_places(repo.root(), plugin),
                DocumentKind::Command,
            );
            add(
                self.layout.subagent_places(repo.root(), plugin),
                DocumentKind::PluginSubagent,
            );
        }
        places
    }

    fn is_component(&self, path: &str) -> bool {
        let name = paths::file_name(path);
        name.ends_with(".md")
            && !is_readme(path)
            && !skills::is_skill_file(name)
            && self.touches_file(path)
    }

    pub fn instruction_files<'r>(&self, reader: &InstructionReader<'r>) -> InstructionFiles<'r> {
        let InstructionReader { tree, sources, .. } = *reader;
        let limits = &tree.top.limits;
        let near_misses: Vec<_> = sources
            .iter()
            .map(|source| (source, Glob::any_of(&source.misplaced, limits)))
            .collect();
        // One glob for every place at once, so that most files cost a single test.
        let globs = sources
            .iter()
            .flat_map(|source| source.files.iter().chain(&source.misplaced));
        let anywhere = Glob::in_any_folder(globs, limits);
        let mut found = InstructionFiles::default();
        let mut loaded = Vec::new();
        let paths = walk::map_all(&self.files, |file| {
            tree.locate(file)
                .filter(|path| anywhere.is_match(path) && self.touches_file(file))
        });
        for (file, path) in self.files.iter().zip(paths) {
            let Some(path) = path else { continue };
            let is_wanted = |location: &Location<'_>| {
                let folder = paths::below(&location.base, &tree.root).unwrap_or_default();
                self.starts.contains(file) || !self.holds_samples(folder, &sources.settings)
            };
            if let Some(location) = reader.classify(&path) {
                loaded.extend(Some(location).filter(is_wanted));
            } else if !is_readme(&path) {
                let mut bases = paths::steps(&path).filter(|(base, _)| tree.encloses_root(base));
                let meant = bases.find_map(|(base, rest)| {
                    let (source, _) = near_misses.iter().find(|(_, glob)| glob.is_match(rest))?;
                    Some(Location {
                        path: path.clone(),
                        source,
                        base: base.to_owned(),
                    })
                });
                found.misplaced.extend(meant.filter(is_wanted));
            }
        }
        found.count = loaded.len();
        for read in walk::map_all(&loaded, |location| reader.read(location.clone())) {
            match read {
                Ok(file) if reader.copy_state(&file) == Some(CopyState::Faithful) => {}
                Ok(file) => found.read.push(file),
                Err(problem) => found.unreadable.push(problem),
            }
        }
        found
    }

    /// The instruction files and the Markdown that they import, from the root. Each text is named once,
    /// and by a symlink only if nothing else leads to it.
    fn instruction_texts(
        &self,
        repo: &Repo<'_>,
        instructions: &InstructionFiles<'_>,
    ) -> Result<Vec<String>> {
        let reader = repo.instructions()?;
        let top = &repo.tree.top;
        let mut pending: Vec<Location<'_>> = instructions
            .read
            .iter()
            .map(|file| file.location.clone())
            .collect();
        // A file that was named by itself may be an import of the instruction files above it.
        for named in self.named_pages().filter_map(|path| repo.tree.locate(path)) {
            let folders: Vec<&str> = paths::folders_above(&named).collect();
            pending.extend(reader.find_in(&folders, &mut Vec::new()));
        }
        pending.sort_by_cached_key(|location| top.is_link(&location.path));
        let most = pending.len() + top.limits.imports;
        let mut pending = VecDeque::from(pending);
        let mut seen = HashSet::default();
        let mut texts = Vec::new();
        while let Some(location) = pending.pop_front().filter(|_| seen.len() < most) {
            let file = seen
                .insert(top.real(&location.path))
                .then(|| reader.read(location).ok());
            if let Some(file) = file.flatten().filter(|file| file.is_markdown) {
                pending.extend(reader.imported_by(&file, &mut Vec::new()));
                texts.push(file.shown);
            }
        }
        Ok(texts)
    }
}

fn is_readme(path: &str) -> bool {
    paths::file_name(path).eq_ignore_ascii_case("README.md")
}
