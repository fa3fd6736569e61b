//! Which files of rules are in force in a project, and in what order.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::extends::Stack;
use super::{Site, extends};
use crate::diagnostics::{Code, Error, Result};
use crate::fs::{GitTree, Source, Walk, git, paths};
use crate::rules::{Layer, LayerRole, Rules};
use crate::syntax::Schema;

/// One side of `rules diff`: its rules, and the place of its other files.
pub struct Policy {
    pub site: Site,
    pub rules: Rules,
}

/// The two sides of `rules diff`.
pub struct Comparison {
    pub old: Policy,
    pub new: Policy,
    /// The commit that the old side is read from.
    revision: Option<Arc<GitTree>>,
}

/// What one `--rules` names.
enum ExtraRules {
    File(Arc<Layer>),
    Folder(String),
}

impl Site {
    /// The layers in force. From here on, schemas and templates come from all their folders.
    pub fn layers(&mut self, extra: &[Source]) -> Result<Vec<Arc<Layer>>> {
        self.stack(self.read_extra(extra)?)
    }

    fn stack(&mut self, extra: Vec<ExtraRules>) -> Result<Vec<Arc<Layer>>> {
        let mut stack = Stack::new(&self.root, self.team_folder.as_deref());
        if let Some(folder) = &self.team_folder {
            stack.add_folder(folder, LayerRole::Project)?;
        }
        for rules in extra {
            match rules {
                ExtraRules::File(layer) => drop(stack.add_layer(layer)?),
                ExtraRules::Folder(folder) => stack.add_given_folder(&folder)?,
            }
        }
        self.policies = stack.folders;
        Ok(stack.layers)
    }

    fn read_extra(&self, extra: &[Source]) -> Result<Vec<ExtraRules>> {
        // Whoever starts a server names its rules, and is not kept inside the root as its clients are.
        let mut root = self.root.clone();
        root.sealed = false;
        let read = extra.iter().map(|source| {
            if let Source::File(given) = source
                && let Some(folder) = root.argument(given).ok().filter(|path| root.is_dir(path))
            {
                return Ok(ExtraRules::Folder(folder));
            }
            let (path, text) = root.read_source(source).map_err(Error::rules)?;
            Ok(ExtraRules::File(Layer::new(LayerRole::Extra, &path, text)))
        });
        read.collect()
    }

    pub fn load(&self, layers: Vec<Arc<Layer>>) -> Result<Rules> {
        self.check_imposed_locks(&layers)?;
        Rules::load(layers, &|name| self.schema(name))
    }

    /// A policy that `--rules` names is laid last, so that it wins. Its locks still bind the project, as if that extended it.
    fn check_imposed_locks(&self, layers: &[Arc<Layer>]) -> Result<()> {
        let is_imposed = self
            .policies
            .iter()
            .any(|folder| folder.role == LayerRole::Extra);
        let Some(project) = layers
            .iter()
            .position(|layer| is_imposed && layer.role == LayerRole::Project)
        else {
            return Ok(());
        };
        let reordered = [&layers[..1], &layers[project + 1..], &layers[1..=project]].concat();
        let imposed: Vec<&str> = layers[project + 1..]
            .iter()
            .map(|layer| layer.path.as_str())
            .collect();
        let mut findings = Rules::load(reordered, &|name| self.schema(name))
            .err()
            .map(|error| error.findings().to_vec())
            .unwrap_or_default();
        findings.retain(|finding| {
            finding.is(Code::RulesLocked) && !imposed.contains(&finding.path.as_str())
        });
        if findings.is_empty() {
            Ok(())
        } else {
            Err(Error::Rules { findings })
        }
    }

    fn policy(mut self, extra: &[Source]) -> Result<Policy> {
        let layers = self.layers(extra)?;
        Ok(Policy {
            rules: self.load(layers)?,
            site: self,
        })
    }

    /// The two sides for none, one or two `given` files.
    pub fn compared(&self, extra: &[Source], given: &[Source]) -> Result<Comparison> {
        let in_force = |extra: &[Source]| self.clone().policy(extra);
        let alone = |files: &[Source]| self.clone().without_team().policy(files);
        let (old, new) = match given {
            [] => (alone(&[])?, in_force(extra)?),
            // The project's own file laid over itself would always say that nothing changes.
            [new] if self.is_in_force(new, extra)? => (alone(&[])?, alone(given)?),
            [_] => (in_force(extra)?, in_force(&[extra, given].concat())?),
            [_, _, ..] => (alone(&given[..1])?, alone(&given[1..2])?),
        };
        Ok(Comparison {
            old,
            new,
            revision: None,
        })
    }

    fn is_in_force(&self, source: &Source, extra: &[Source]) -> Result<bool> {
        let given = self
            .clone()
            .without_team()
            .layers(std::slice::from_ref(source))?;
        let in_force = self.clone().layers(extra)?;
        Ok(given[1..]
            .last()
            .is_some_and(|given| in_force.iter().any(|layer| layer.path == given.path)))
    }

    /// The rules at the merge base with a git revision, and those of the work tree. `extra` is laid over both.
    pub fn compared_with(&self, revision: &str, extra: &[Source]) -> Result<Comparison> {
        let commit = git::base_commit(&self.root, revision)?;
        let tree = Arc::new(GitTree::open(self.root.work_tree_top(), &commit)?);
        self.compared_with_tree(tree, revision, extra)
    }

    /// As [`compared_with`](Self::compared_with), for a `revision` whose files are open already.
    pub(crate) fn compared_with_tree(
        &self,
        tree: Arc<GitTree>,
        revision: &str,
        extra: &[Source],
    ) -> Result<Comparison> {
        let new = self.clone().policy(extra)?;
        let root = self.root.over(tree.clone());
        let mut site = Self {
            team_folder: extends::nearest_team_folder(&root),
            root,
            ..self.clone()
        };
        // The extra files are not the repository's, so both sides take them from the work tree.
        let extra = self.read_extra(extra)?;
        // Today's schemas are no measure of the rules as they were.
        let old = site
            .stack(extra)
            .and_then(|layers| Rules::load(layers, &|name| Ok(Schema::built_in(name))));
        let rules = old.map_err(|error| at_revision(error, revision))?;
        Ok(Comparison {
            old: Policy { site, rules },
            new,
            revision: Some(tree),
        })
    }
}

impl Comparison {
    /// The schemas, templates and catalogs that only one side has, or whose text differs.
    pub fn changed_files(
        &self,
        catalog_folders: impl Fn(&Policy) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        let old = self.old.files(catalog_folders(&self.old)?);
        let new = self.new.files(catalog_folders(&self.new)?);
        let paths: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        Ok(paths
            .into_iter()
            .filter(|path| old.get(*path) != new.get(*path))
            .cloned()
            .collect())
    }

    /// The folders of policy of which the old side has only the new side's copy.
    pub fn uncompared(&self) -> Vec<String> {
        let borrowed = self
            .revision
            .as_ref()
            .map(|tree| tree.read_from_work_tree())
            .unwrap_or_default();
        let root = &self.old.site.root;
        let folders = self.old.site.policy_paths().filter(|folder| {
            let mut parts = extends::POLICY_PARTS
                .iter()
                .filter_map(|name| root.canonical(&paths::join(folder, name)));
            parts.any(|part| borrowed.iter().any(|file| file.starts_with(&part)))
        });
        folders.map(str::to_owned).collect()
    }
}

impl Policy {
    /// The text of each file, apart from the rules, that bears on answers. `None` if it cannot be read.
    fn files(&self, catalog_folders: Vec<String>) -> BTreeMap<String, Option<String>> {
        let root = &self.site.root;
        let parts = self
            .site
            .policy_paths()
            .flat_map(|folder| ["schemas", "templates"].map(|part| paths::join(folder, part)));
        let files = parts
            .chain(catalog_folders)
            .flat_map(|folder| Walk::all(root).list(&folder).files);
        files
            .map(|path| {
                // Git may change line endings as it checks a file out.
                let text = root
                    .read(&path)
                    .ok()
                    .map(|text| text.content.replace("\r\n", "\n"));
                (path, text)
            })
            .collect()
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
