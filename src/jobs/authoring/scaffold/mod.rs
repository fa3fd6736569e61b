//! `new`: a skill or a catalog to start from, written whole or not at all.

pub mod catalog;
pub mod fields;
mod plugin;
pub mod skill;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::classify::Classification;
use crate::diagnostics::{Error, Finding, Result};
use crate::fs::{Change, Walk, Writer, paths, write};
use crate::repo::{NEW, NewSettings, Repo};
use crate::syntax::Schema;
use crate::text::words;

/// Where the templates of scaffolds are.
pub const TEMPLATES: &str = "new";

/// How to write, for skills and catalogs alike.
pub struct Destination {
    pub into: Option<String>,
    pub dry_run: bool,
    pub force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Outcome {
    path: String,
    files: Vec<String>,
    /// What was in the folder before, and is no part of the scaffold.
    kept: Vec<String>,
    written: bool,
    marker: String,
    /// How many places the author has to fill in.
    markers: usize,
    /// The keys of its frontmatter that are not in the Agent Skills specification.
    client_keys: Vec<String>,
    classification: Option<Classification>,
    /// For a catalog, the capability that selects it. `null` when every request does.
    selected_by: Option<String>,
    /// The marketplace whose entry has gained the skill, or the catalog that has gained the patterns.
    listed_in: Option<String>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

impl Destination {
    /// The folder `name` under `--into`, or else under the `usual` one that the rules give.
    fn place(&self, repo: &Repo<'_>, usual: &str, name: &str) -> Result<String> {
        let root = repo.root();
        let parent = match &self.into {
            Some(given) => root.argument(given)?,
            None => root
                .confine("", usual)
                .map_err(|error| error.finding(usual))?,
        };
        Ok(paths::join(&parent, name))
    }

    /// That place, which must be free.
    fn folder(&self, repo: &Repo<'_>, usual: &str, name: &str) -> Result<String> {
        let folder = self.place(repo, usual, name)?;
        if !self.force {
            write::refuse_existing(repo.root(), [folder.as_str()])?;
        }
        Ok(folder)
    }

    /// Writes the new files, and with them the `listing` of the scaffold in a file that exists.
    fn write(
        &self,
        repo: &Repo<'_>,
        folder: String,
        mut changes: Vec<Change>,
        listing: impl FnOnce(&str) -> Result<Option<Change>>,
    ) -> Result<Outcome> {
        let root = repo.root();
        let NewSettings { marker, .. } = NEW.read(repo.rules())?;
        let writer = Writer::lock(root)?;
        let files: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
        let mut kept = Walk::all(root).list(&folder).files;
        kept.retain(|path| !files.contains(path));
        if !self.force {
            write::refuse_existing(root, files.iter().map(String::as_str))?;
        }
        let contents = changes.iter().filter_map(Change::text);
        let markers = contents
            .map(|content| content.matches(&marker).count())
            .sum();
        let listing = listing(&folder)?;
        let listed_in = listing.as_ref().map(|change| change.path.clone());
        kept.retain(|path| Some(path) != listed_in.as_ref());
        changes.extend(listing);
        if !self.dry_run {
            writer.apply(&changes)?;
        }
        Ok(Outcome {
            path: folder,
            files,
            kept,
            written: !self.dry_run,
            marker,
            markers,
            client_keys: Vec::new(),
            classification: None,
            selected_by: None,
            listed_in,
            notes: Vec::new(),
        })
    }
}

/// How `value` breaks the skill schema's rule for `key`, if it does.
fn breach(key: &str, value: &str) -> Option<String> {
    let schema = Schema::built_in("skill").keeping(|kept| kept == key);
    Some(
        schema
            .violations(&json!({key: value}))
            .into_iter()
            .next()?
            .message,
    )
}

/// For a skill, a stage or a catalog. It must be ASCII too, to load everywhere.
fn check_name(name: &str) -> Result<()> {
    let not_ascii = || {
        (!name.is_ascii())
            .then(|| "`name` must be a to z, digits and single inner hyphens".to_owned())
    };
    let Some(rule) = breach("name", name).or_else(not_ascii) else {
        return Ok(());
    };
    let message = format!("`{}` cannot be used: {rule}", words::clipped(name, 80));
    Err(Error::request(
        message,
        "write it like `sort-plants`; `--into DIR` says where it goes",
    ))
}
