//! A root folder with the rules, schemas and templates that are in force there.

use std::path::Path;
use std::sync::Arc;
use std::sync::OnceLock;

use super::extends::PolicyFolder;
use super::tables::{PRIVATE_FILES, WALK};
use super::{Renderer, extends};
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{INPUT, Limits, PrivateNames, Root, Source, WalkOptions};
use crate::rules::{LayerRole, Rules};
use crate::syntax::Schema;

/// Where a team keeps its changes and its stored data.
pub(crate) const TEAM_FOLDER: &str = ".skillrules";
pub(crate) const RULES_FILE: &str = "rules.toml";

/// What every job works on. Files are read when a job runs; the rules are read once, here.
pub struct Project {
    pub(crate) site: Site,
    rules: Rules,
    renderer: OnceLock<Renderer>,
}

impl Project {
    /// Opens `root` with the built-in rules, and those of the nearest `.skillrules` folder at or
    /// above it.
    pub fn open(root: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(root, &[])
    }

    /// As [`open`](Self::open), with further layers of rules on top.
    pub fn open_with(root: impl AsRef<Path>, rules: &[Source]) -> Result<Self> {
        Site::find(root.as_ref())?.open(rules)
    }

    /// The merged rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Renders an answer through a built-in template such as `select.text.j2`, or through the
    /// project's own template of that name.
    pub fn render(&self, template: &str, answer: &impl serde::Serialize) -> Result<String> {
        self.renderer().render(template, answer)
    }

    /// Renders an answer through a template that is given as text.
    pub fn render_text(&self, template: &str, answer: &impl serde::Serialize) -> Result<String> {
        self.renderer().render_text(INPUT, template, answer)
    }

    /// Gives every table these values of the team's own facts, each a name and a value as a person types it.
    pub fn give_facts(&mut self, typed: &[(&str, &str)]) -> Result<()> {
        self.rules.give(typed)
    }

    pub(crate) fn root(&self) -> &Root {
        &self.site.root
    }

    pub(crate) fn renderer(&self) -> &Renderer {
        self.renderer.get_or_init(|| self.site.renderer())
    }

    /// Makes every job read what git ignores, and other checkouts inside the root.
    #[must_use]
    pub fn including_ignored(mut self) -> Self {
        self.site.walk.no_ignore = true;
        self
    }

    /// Makes every job leave out what `glob` matches, read as a line of a `.gitignore` at the root.
    #[must_use]
    pub fn excluding(mut self, glob: impl Into<String>) -> Self {
        self.site.walk.exclude.push(glob.into());
        self
    }
}

impl std::fmt::Debug for Project {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Project")
            .field("root", &self.root().dir())
            .finish_non_exhaustive()
    }
}

/// A project before its rules are loaded, which is all that there is while they are broken.
#[derive(Clone)]
pub(crate) struct Site {
    pub root: Root,
    /// Relative to the root.
    pub team_folder: Option<String>,
    /// The folders of policy in the order of their layers: those that are extended, and the team's.
    pub policies: Vec<PolicyFolder>,
    pub walk: WalkOptions,
    /// Whether answers are read at a terminal.
    pub is_at_terminal: bool,
}

impl Site {
    pub fn find(dir: &Path) -> Result<Self> {
        let root = Root::open(dir, Limits::built_in())?;
        let team_folder = extends::nearest_team_folder(&root);
        let of_team = team_folder.clone().map(|path| PolicyFolder {
            path,
            patterns_dir: None,
            role: LayerRole::Project,
        });
        Ok(Self {
            policies: of_team.into_iter().collect(),
            team_folder,
            root,
            walk: WalkOptions::default(),
            is_at_terminal: false,
        })
    }

    /// The same root, with the built-in policy alone.
    pub fn without_team(self) -> Self {
        Self {
            team_folder: None,
            policies: Vec::new(),
            ..self
        }
    }

    pub fn open(mut self, extra: &[Source]) -> Result<Project> {
        let rules = self
            .layers(extra)
            .and_then(|layers| self.load(layers))
            .map_err(|mut error| {
                if let Error::Rules { findings } = &mut error {
                    self.root.redact(findings);
                }
                error
            })?;
        self.root.limits = *rules.limits();
        self.root.private_names = Arc::new(PrivateNames {
            folders: WALK.read(&rules)?.skip,
            files: PRIVATE_FILES.read(&rules)?.private,
        });
        Ok(Project {
            site: self,
            rules,
            renderer: OnceLock::new(),
        })
    }

    pub fn schema(&self, name: &str) -> Result<Schema, Finding> {
        Schema::load(&self.root, self.policy_paths(), name)
    }

    pub fn renderer(&self) -> Renderer {
        Renderer::new(&self.root, self.policy_paths(), self.is_at_terminal)
    }

    pub fn policy_paths(&self) -> impl Iterator<Item = &str> {
        self.policies.iter().map(|folder| folder.path.as_str())
    }

    /// The folders of catalogs that come with extended policies. Each is where the policy's own rules
    /// say, or else at one of the `usual` places.
    pub fn extended_catalogs(&self, usual: &[&str]) -> Vec<String> {
        let extended = self
            .policies
            .iter()
            .filter(|folder| folder.role != LayerRole::Project);
        let folders = extended.filter_map(|folder| {
            let home = extends::home_of(&folder.path);
            let named = folder
                .patterns_dir
                .as_deref()
                .into_iter()
                .chain(usual.iter().copied());
            named
                .filter_map(|named| self.root.confine(home, named).ok())
                .find(|path| self.root.is_dir(path))
        });
        folders.collect()
    }
}
