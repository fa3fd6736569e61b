//! Which files of rules are in force in a project, and in what order.

use std::sync::Arc;

use super::extends::{self, Stack};
use super::project::{Site, TEAM_FOLDER};
use super::store::Store;
use crate::error::{Error, Result};
use crate::files::git::Revision;
use crate::files::paths;
use crate::files::root::Source;
use crate::parse::schema::Schema;
use crate::rules::{Layer, Role, Rules};

/// The two sides of `rules diff`.
pub struct Comparison {
    pub old: Rules,
    pub new: Rules,
    /// Folders of which the old side has only the new side's copy.
    pub uncompared: Vec<String>,
}

impl Site {
    /// The layers in force. From here on, schemas and templates come from all their folders.
    pub fn layers(&mut self, extra: &[Source]) -> Result<Vec<Arc<Layer>>> {
        let store = self.store();
        let Stack {
            layers, folders, ..
        } = self.stack(&store, self.team_folder.as_deref(), extra)?;
        self.policies = folders;
        Ok(layers)
    }

    fn store(&self) -> Store<'_> {
        Store::on_disk(
            &self.root,
            self.team_folder.as_deref().map_or("", extends::home_of),
        )
    }

    fn stack<'s>(
        &self,
        store: &'s Store<'s>,
        team_folder: Option<&str>,
        extra: &[Source],
    ) -> Result<Stack<'s>> {
        let mut stack = Stack::new(store);
        if let Some(folder) = team_folder {
            stack.add_folder(folder, Role::Project)?;
        }
        for source in extra {
            stack.add_layer(self.extra_layer(source)?)?;
        }
        Ok(stack)
    }

    fn extra_layer(&self, source: &Source) -> Result<Arc<Layer>> {
        // Whoever starts a server names its rules, and is not kept inside the root as its clients are.
        let mut root = self.root.clone();
        root.sealed = false;
        let (path, text) = root.read_source(source).map_err(Error::rules)?;
        Ok(Layer::new(Role::Extra, &path, text))
    }

    pub fn load(&self, layers: Vec<Arc<Layer>>) -> Result<Rules> {
        Rules::load(layers, &|name| self.schema(name))
    }

    /// The two sides for none, one or two `given` files.
    pub fn compared(&mut self, extra: &[Source], given: &[Source]) -> Result<Comparison> {
        let in_force = self.layers(extra)?;
        let (store, team_folder) = (self.store(), self.team_folder.as_deref());
        let (old, new) = match given {
            [] => (vec![Layer::built_in()], in_force),
            // The project's own file laid over itself would always say that nothing changes.
            [new] if self.is_among(new, &in_force)? => (
                vec![Layer::built_in()],
                self.stack(&store, None, given)?.layers,
            ),
            [_] => (
                in_force,
                self.stack(&store, team_folder, &[extra, given].concat())?
                    .layers,
            ),
            [_, _, ..] => (
                self.stack(&store, None, &given[..1])?.layers,
                self.stack(&store, None, &given[1..2])?.layers,
            ),
        };
        Ok(Comparison {
            old: self.load(old)?,
            new: self.load(new)?,
            uncompared: Vec::new(),
        })
    }

    fn is_among(&self, source: &Source, layers: &[Arc<Layer>]) -> Result<bool> {
        let given = self.extra_layer(source)?;
        Ok(layers.iter().any(|layer| layer.path == given.path))
    }

    /// The rules at a git revision, and those of the work tree. `extra` is laid over both.
    pub fn compared_with(&mut self, name: &str, extra: &[Source]) -> Result<Comparison> {
        let in_force = self.layers(extra)?;
        let revision = Revision::named(&self.root, name)?;
        let store = self.store().at(&revision);
        let homes = self
            .root
            .dir()
            .ancestors()
            .map(|folder| paths::between(self.root.dir(), folder));
        let team_folder = homes
            .map(|home| paths::join(&home, TEAM_FOLDER))
            .find(|folder| store.holds_policy(folder));
        let old = self.stack(&store, team_folder.as_deref(), extra);
        // Today's schemas are no measure of the rules as they were.
        let old =
            old.and_then(|stack| Rules::load(stack.layers, &|name| Ok(Schema::built_in(name))));
        Ok(Comparison {
            old: old.map_err(|error| at_revision(error, name))?,
            new: self.load(in_force)?,
            uncompared: store.read_from_disk.take().into_iter().collect(),
        })
    }
}

/// Names each file as git does, so that a mistake is not looked for in the work tree.
fn at_revision(mut error: Error, revision: &str) -> Error {
    if let Error::Rules { findings } = &mut error {
        for finding in findings {
            finding.path = format!("{revision}:{}", finding.path);
        }
    }
    error
}
