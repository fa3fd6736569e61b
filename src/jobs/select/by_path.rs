//! The catalogs that have `paths`, each with all that it brings into a pack.

use super::matching::{Cause, MatchVerdict};
use super::tables::SELECT;
use super::{chains, patterns};
use crate::diagnostics::{Finding, Result};
use crate::repo::{AssetStatus, Bucket, CatalogLibrary, Filter, PHASE, Repo};

pub struct PathCatalog {
    pub globs: Vec<String>,
    /// Whether `select` also asks for a capability, which a glob cannot.
    pub has_other_conditions: bool,
    /// The catalog, those that it depends on, and their sub-patterns.
    pub files: Vec<String>,
}

/// Optional and deprecated catalogs are left out, as they are of a pack.
pub fn catalogs(repo: &Repo<'_>, notes: &mut Vec<Finding>) -> Result<Vec<PathCatalog>> {
    let root = repo.root();
    let rules = repo.rules();
    let settings = SELECT.read(rules)?;
    let exclusions = repo.exclusions.clone().without_git();
    let of_project = root
        .confine("", &settings.patterns_dir)
        .map_err(|error| error.finding(&settings.patterns_dir))?;
    let folders = [repo.extended_catalogs()?, vec![of_project]].concat();
    let library = CatalogLibrary::read(root, &exclusions, &folders, PHASE.values(rules), notes);
    let mut found = Vec::new();
    for (index, catalog) in library.catalogs.iter().enumerate() {
        if catalog.paths.is_empty() || catalog.status != AssetStatus::Active {
            continue;
        }
        let phases: Vec<&String> = catalog.phases(rules).collect();
        let Some(bucket) = catalog
            .bucket(rules, &phases, &catalog.requires)?
            .bucket
            .filter(|bucket| *bucket != Bucket::Optional)
        else {
            continue;
        };
        let mut verdicts = vec![MatchVerdict::Excluded(Filter::Paths); library.catalogs.len()];
        verdicts[index] = MatchVerdict::Direct(Cause::Conditions, bucket, None);
        let active = chains::resolve(root, &library, &verdicts, &settings, notes);
        let members = active
            .members
            .keys()
            .map(|&member| library.catalogs[member].path.clone());
        let included = patterns::resolve(root, &library, &active, notes)
            .into_iter()
            .filter(patterns::Pattern::is_included);
        found.push(PathCatalog {
            globs: catalog.paths.clone(),
            has_other_conditions: !(catalog.r#type.is_empty()
                && catalog.stack.is_empty()
                && catalog.requires.is_empty()),
            files: members
                .chain(included.map(|pattern| pattern.path))
                .collect(),
        });
    }
    // Catalogs that share a dependency each repeat its notes.
    crate::diagnostics::findings::sort(notes);
    Ok(found)
}
