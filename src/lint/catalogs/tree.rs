//! What shows only across the catalogs of one tree: names that lead nowhere, and cycles.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Root, Walk, paths, walk};
use crate::lint::{CheckedSkill, Findings, Linter};
use crate::repo::catalogs::catalog::is_catalog;
use crate::repo::catalogs::{catalog, graph};
use crate::repo::{
    AssetStatus, CATALOG_FILE, Catalog, CatalogLibrary, Cycle, PATTERN_FILE, catalogs,
};
use crate::syntax::{MOST_VIOLATIONS, lenient, tree};
use crate::text::words;

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let Linter {
        repo, inventory, ..
    } = *linter;
    let root = repo.root();
    let exclusions = repo.exclusions.clone().without_git();
    let inherited = CatalogLibrary::read(
        root,
        &exclusions,
        &repo.extended_catalogs()?,
        &[],
        &mut Vec::new(),
    );
    let depth_of = |path: &str| if is_catalog(path) { 3 } else { 4 };
    let trees: BTreeSet<String> = inventory
        .assets
        .iter()
        .map(|path| paths::join(path, &"../".repeat(depth_of(path))))
        .collect();
    let mut findings = Vec::new();
    // A file that was asked for may name any other file of its tree, so the whole tree is read.
    // Above the root the rest of a tree is out of reach, so nothing can be called missing.
    for folder in trees.iter().filter(|folder| !paths::climbs(folder)) {
        let keep = &|name: &str| catalogs::is_asset_file(&name.to_lowercase());
        let mut files = Walk {
            max_depth: 4,
            keep,
            ..Walk::all(root)
        }
        .list(folder)
        .files;
        files.retain(|path| paths::depth(path) == paths::depth(folder) + depth_of(path));
        let links = walk::map_all(&files, |path| Links::read(linter, path).unwrap_or_default());
        findings.extend(CatalogTree::new(root, folder, &files, &links, &inherited).findings());
    }
    findings.retain(|finding| paths::is_among(&inventory.assets, &finding.path));
    let patterns_dir = repo.patterns_dir()?;
    let catalogs = inventory.assets.iter().filter(|path| is_catalog(path));
    findings.extend(catalogs.filter_map(|path| catalog::misplaced(&patterns_dir, path)));
    Ok(findings.into())
}

/// What an asset says of others.
#[derive(Default)]
pub struct Links {
    /// Whether its frontmatter could be read at all.
    sound: bool,
    removed: bool,
    depends_on: Vec<String>,
    conflicts_with: Vec<String>,
    sub_patterns: Vec<String>,
    /// The finding to report if nothing depends on it.
    unmatched: Option<Finding>,
}

impl Links {
    fn read(linter: &Linter<'_>, path: &str) -> Option<Self> {
        let mut fields = linter.repo.frontmatter(path).ok()?.values.clone();
        lenient::conform(
            &mut fields,
            &Value::Null,
            super::schema_for(linter, path).shape(),
        )
        .ok()?;
        let rules = linter.repo.rules();
        let catalog = Catalog::deserialize(&fields)
            .ok()
            .filter(|_| is_catalog(path))
            .map(|catalog| catalog.at(path));
        // An unknown phase has a finding of its own.
        let is_judged = |catalog: &Catalog| {
            catalog.status == AssetStatus::Active
                && catalog.phases(rules).count() == catalog.load_phase.len()
        };
        fields.is_object().then(|| Self {
            sound: true,
            unmatched: catalog
                .filter(|catalog| is_judged(catalog) && !catalog.can_be_matched(rules))
                .map(|catalog| super::usable::unreachable(&catalog)),
            removed: fields["status"] == "removed",
            depends_on: owned_texts(&fields["depends-on"]),
            conflicts_with: owned_texts(&fields["conflicts-with"]),
            sub_patterns: owned_texts(&fields["sub_patterns"]),
        })
    }

    /// True also for a catalog that could not be read, whose list is unknown.
    fn may_list(&self, sub_pattern: &str) -> bool {
        !self.sound
            || self
                .sub_patterns
                .iter()
                .any(|listed| catalog::comparable(listed) == catalog::comparable(sub_pattern))
    }
}

fn owned_texts(value: &Value) -> Vec<String> {
    tree::texts(value).into_iter().map(str::to_owned).collect()
}

/// The assets under one patterns folder, by their lower-case keys.
pub struct CatalogTree<'t> {
    root: &'t Root,
    files: &'t [String],
    links: &'t [Links],
    /// The catalogs of the policies that the project extends.
    inherited: &'t CatalogLibrary,
    keys: Vec<&'t str>,
    by_key: HashMap<String, usize>,
}

impl<'t> CatalogTree<'t> {
    pub fn new(
        root: &'t Root,
        folder: &str,
        files: &'t [String],
        links: &'t [Links],
        inherited: &'t CatalogLibrary,
    ) -> Self {
        let keys: Vec<&str> = files
            .iter()
            .map(|path| paths::below(paths::parent(path), folder).unwrap_or_default())
            .collect();
        Self {
            root,
            files,
            links,
            inherited,
            by_key: keys
                .iter()
                .map(|key| catalog::comparable(key))
                .zip(0..)
                .collect(),
            keys,
        }
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.by_key.get(&catalog::comparable(key)).copied()
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut edges = vec![Vec::new(); self.files.len()];
        for (index, links) in self
            .links
            .iter()
            .enumerate()
            .filter(|(_, links)| !links.removed)
        {
            for (list, named) in [
                ("depends-on", &links.depends_on),
                ("conflicts-with", &links.conflicts_with),
            ] {
                findings.extend(self.dangling(index, list, named, findings.len()));
            }
            findings.extend(self.missing_patterns(index));
            findings.extend(self.unlisted(index));
            edges[index].extend(links.depends_on.iter().filter_map(|key| self.find(key)));
        }
        let of_catalogs = edges
            .iter()
            .zip(self.files)
            .filter(|(_, path)| is_catalog(path));
        let depended_on: HashSet<usize> = of_catalogs
            .flat_map(|(targets, _)| targets.iter().copied())
            .collect();
        let alone = self
            .links
            .iter()
            .enumerate()
            .filter(|(index, _)| !depended_on.contains(index));
        findings.extend(alone.filter_map(|(_, links)| links.unmatched.clone()));
        let cycles = graph::cycles(edges.len(), |index| &edges[index]);
        findings.extend(cycles.iter().map(|cycle| self.circular(cycle)));
        findings
    }

    fn circular(&self, cycle: &Cycle) -> Finding {
        let route = cycle.route(|index| self.keys[index]);
        let message = format!("`depends-on` goes round in a cycle: {route}");
        let finding = Finding::error(Code::DependencyCycle, &self.files[cycle.closed_by], message)
            .help("remove one of these dependencies");
        let mut named = self.links[cycle.closed_by].depends_on.iter();
        let position = named.position(|key| self.find(key) == Some(cycle.start[0]));
        catalog::at_item(self.root, finding, "depends-on", position.unwrap_or(0))
    }

    fn dangling(&self, index: usize, list: &str, named: &[String], so_far: usize) -> Vec<Finding> {
        let path = &self.files[index];
        let mut findings = Vec::new();
        for (position, key) in named.iter().enumerate() {
            let problem = match self.find(key) {
                None if self.inherited.find(key).is_some() => continue,
                None => "does not exist",
                Some(other) if is_catalog(path) && !is_catalog(&self.files[other]) => {
                    "is a sub-pattern, not a catalog"
                }
                Some(other) if self.links[other].removed && list == "depends-on" => "was removed",
                Some(_) => continue,
            };
            // Each suggestion reads every key, which is too slow in a tree with many broken names.
            let others = self.keys.iter().copied().filter(|near| near != key);
            let near = (so_far + position < MOST_VIOLATIONS).then(|| words::within(3, key, others));
            let help = match near.flatten() {
                Some(near) => words::did_you_mean(near),
                None => "write GROUPER/NAME of a catalog that exists".to_owned(),
            };
            let message = format!(
                "`{list}` names `{}`, which {problem}",
                words::clipped(key, 200)
            );
            let finding = Finding::error(Code::DependencyMissing, path, message).help(help);
            findings.push(catalog::at_item(self.root, finding, list, position));
        }
        findings
    }

    fn missing_patterns(&self, index: usize) -> Vec<Finding> {
        let path = &self.files[index];
        let key = self.keys[index];
        let listed = self.links[index]
            .sub_patterns
            .iter()
            .enumerate()
            .filter(|_| is_catalog(path));
        let mut findings = Vec::new();
        for (position, name) in listed {
            let full_key = format!("{key}/{}", name.trim_end_matches('/'));
            if self
                .find(&full_key)
                .is_some_and(|found| self.keys[found] == full_key)
            {
                continue;
            }
            let name = words::clipped(name, 200);
            let message = format!(
                "`sub_patterns` lists `{name}`, but there is no {name}/{PATTERN_FILE} beside it"
            );
            let finding = Finding::error(Code::SubPatternMissing, path, message)
                .help("add the file, or take the name off the list");
            findings.push(catalog::at_item(
                self.root,
                finding,
                "sub_patterns",
                position,
            ));
        }
        findings
    }

    fn unlisted(&self, index: usize) -> Option<Finding> {
        let path = &self.files[index];
        let key = self.keys[index];
        let name = paths::file_name(key);
        let owner = self
            .find(paths::parent(key))
            .map(|owner| &self.links[owner]);
        if is_catalog(path) || owner.is_some_and(|owner| owner.may_list(name)) {
            return None;
        }
        let message = format!("no catalog lists the sub-pattern `{name}`, so it is never selected");
        let folder = paths::parent(paths::parent(path));
        let help = format!("add it to `sub_patterns` in {folder}/{CATALOG_FILE}");
        Some(Finding::warning(Code::SubPatternUnlisted, path, message).help(help))
    }
}
