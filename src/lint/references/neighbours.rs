//! The other skills that a skill may name. Few do, so these are looked for only when one does.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use crate::diagnostics::Result;
use crate::fs::{Memo, paths};
use crate::lint::Linter;
use crate::repo::{Client, ClientView, Inventory, SKILL_FILE, SkillOrigin, UserScope};
use crate::syntax::tree;

/// The name of each skill and command, and whether the model may call it.
type Names = Arc<HashMap<String, bool>>;

#[derive(Default)]
pub struct Neighbours {
    /// By the client that loads them. Under `""` are those of the whole repository.
    names: Memo<String, Names>,
    /// The files of all skills, each from its skill's folder.
    files: OnceLock<HashSet<String>>,
    /// The names of all files.
    file_names: OnceLock<HashSet<String>>,
}

pub enum Callability<'a> {
    Callable,
    Hidden,
    /// The repository has it, but the caller's client does not load it.
    NotLoadedBy(&'a str),
    Missing,
}

impl<'a> Linter<'a> {
    /// Whether the folder `name`, beside that of the skill at `caller`, holds `file`.
    pub(super) fn sibling_has(&self, caller: &str, name: &str, file: &str) -> bool {
        let root = self.repo.root();
        let holder = paths::join(paths::parent(caller), "..");
        let is_fenced_off = root.sealed && paths::climbs(&holder);
        !is_fenced_off
            && root
                .holds(&holder, &format!("{name}/{file}"))
                .unwrap_or(false)
    }

    /// False if all the root was searched, and no file has this name.
    pub(super) fn may_have_file_named(&self, name: &str) -> bool {
        let names = || {
            self.inventory
                .files
                .iter()
                .map(|path| paths::file_name(path).to_owned())
                .collect()
        };
        let has_siblings_outside = self.inventory.has_skill(SKILL_FILE);
        !self.inventory.is_whole_root()
            || has_siblings_outside
            || self.neighbours.file_names.get_or_init(names).contains(name)
    }

    /// Whether any skill has a file at this path from its own folder.
    pub(super) fn any_skill_has(&self, file: &str) -> bool {
        let files = self.neighbours.files.get_or_init(|| {
            let folders = self
                .inventory
                .skills
                .iter()
                .map(|skill| paths::parent(skill));
            folders
                .flat_map(|folder| self.inventory.files_under(folder))
                .map(str::to_owned)
                .collect()
        });
        files.contains(file)
    }

    /// Whether the model that reads the file `caller` can call the skill or command `name`.
    pub(super) fn callability(&self, name: &str, caller: &str) -> Result<Callability<'a>> {
        // A skill in no client's folder will be installed somewhere, perhaps with any of the others.
        let client = Some(self.client_for(caller)?).filter(|client| {
            client
                .project_of(&self.repo.root().absolute(caller))
                .is_some()
                || paths::is_below_any(caller, &client.agent_folders)
        });
        Ok(match (self.names_for(client)?.get(name), client) {
            (Some(true), _) => Callability::Callable,
            (Some(false), _) => Callability::Hidden,
            (None, Some(client)) if self.names_for(None)?.contains_key(name) => {
                Callability::NotLoadedBy(&client.name)
            }
            _ if self.sibling_has(caller, name, SKILL_FILE) => Callability::Callable,
            (None, _) => Callability::Missing,
        })
    }

    fn names_for(&self, client: Option<&Client>) -> Result<Names> {
        let key = client.map_or("", |client| &client.name);
        self.neighbours
            .names
            .try_get_or_insert_with(key, || self.find_names(client))
    }

    fn find_names(&self, client: Option<&Client>) -> Result<Names> {
        let mut viewer = client.cloned().map_or_else(|| self.clients.union(), Ok)?;
        let with_commands = self
            .clients
            .iter()
            .filter(|other| client.is_none() || other.is_validator());
        viewer
            .command_folders
            .extend(with_commands.flat_map(|other| other.command_folders.clone()));
        viewer.nested_commands |= client.is_none();
        let whole = (!self.inventory.is_whole_root())
            .then(|| Inventory::find(self.repo, &[]))
            .transpose()?;
        let view = ClientView::new(self.repo, viewer, &UserScope::default())?
            .with_whole_tree(&whole.as_ref().unwrap_or(self.inventory).files);
        let mut located = view.locate(&mut Vec::new());
        if client.is_none() {
            located.extend(view.skills_anywhere()?);
            located.extend(
                self.inventory
                    .skills
                    .iter()
                    .map(|path| view.skill_at(path.clone(), &SkillOrigin::Project)),
            );
        }
        let mut names = HashMap::new();
        for (unread, entry) in located.iter().zip(view.read_all(&located)) {
            // A client that lists a skill by its folder also answers to its `name`.
            let stated = self
                .repo
                .frontmatter(&entry.path)
                .ok()
                .map(|frontmatter| tree::plain(&frontmatter.values["name"]));
            let spellings = stated
                .iter()
                .chain([&unread.name, &entry.name])
                .filter(|_| client.is_none() || entry.refusals.is_empty());
            for name in spellings.filter_map(|name| name.rsplit(':').next()) {
                *names.entry(name.to_owned()).or_default() |= !entry.is_manual;
            }
        }
        Ok(Arc::new(names))
    }
}
