//! Which files of rules are in force in a project, and in what order.

use std::sync::Arc;

use super::project::{RULES_FILE, Site};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::root::Source;
use crate::files::text::ReadError;
use crate::rules::{Layer, Role, Rules};

impl Site {
    pub fn layers(&self, extra: &[Source]) -> Result<Vec<Arc<Layer>>> {
        let mut layers = vec![Layer::built_in()];
        if let Some(folder) = &self.team_folder {
            let path = paths::join(folder, RULES_FILE);
            match self.root.read_confined(folder, RULES_FILE) {
                Ok(text) => layers.push(Layer::new(Role::Project, &path, text.content)),
                Err(ReadError::Missing) => {}
                Err(error) => return Err(Error::rules(error.finding(&path))),
            }
        }
        for source in extra {
            layers.push(self.extra_layer(source)?);
        }
        Ok(layers)
    }

    pub fn extra_layer(&self, source: &Source) -> Result<Arc<Layer>> {
        // Whoever starts a server names its rules, and is not kept inside the root as its clients are.
        let mut root = self.root.clone();
        root.sealed = false;
        let (path, text) = root.read_source(source).map_err(Error::rules)?;
        Ok(Layer::new(Role::Extra, &path, text))
    }

    pub fn load(&self, layers: Vec<Arc<Layer>>) -> Result<Rules> {
        Rules::load(layers, &|name| self.schema(name))
    }

    /// The old and the new rules of `rules diff`, which was `given` none, one or two files.
    pub fn compared(&self, extra: &[Source], given: &[Arc<Layer>]) -> Result<(Rules, Rules)> {
        let (built_in, in_force) = (Layer::built_in(), self.layers(extra)?);
        let (old, new) = match given {
            [] => (vec![built_in], in_force),
            // The project's own file laid over itself would always say that nothing changes.
            [new] if in_force.iter().any(|layer| layer.path == new.path) => {
                (vec![built_in.clone()], vec![built_in, new.clone()])
            }
            [_] => (in_force.clone(), [&in_force, given].concat()),
            [old, new, ..] => (
                vec![built_in.clone(), old.clone()],
                vec![built_in, new.clone()],
            ),
        };
        Ok((self.load(old)?, self.load(new)?))
    }
}
