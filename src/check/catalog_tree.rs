//! What shows only across the catalogs of one tree: names that lead nowhere, and cycles.

use std::collections::{BTreeMap, HashMap};

use super::catalogs::is_catalog;
use crate::base::document::MOST_VIOLATIONS;
use crate::base::findings::Finding;
use crate::base::root::Root;
use crate::base::{paths, words};
use crate::select::catalog::{self, CATALOG_FILE, PATTERN_FILE};
use crate::select::chains;

/// What an asset says of others.
#[derive(Default)]
pub struct Links {
    /// Whether its frontmatter could be read at all.
    pub sound: bool,
    pub removed: bool,
    pub depends_on: Vec<String>,
    pub conflicts_with: Vec<String>,
    pub sub_patterns: Vec<String>,
}

/// The assets under one patterns folder, by their lower-case keys.
pub struct Tree<'t> {
    root: &'t Root,
    files: &'t [String],
    links: &'t [Links],
    keys: Vec<&'t str>,
    by_key: HashMap<String, usize>,
}

impl<'t> Tree<'t> {
    pub fn new(root: &'t Root, folder: &str, files: &'t [String], links: &'t [Links]) -> Self {
        let keys: Vec<&str> = files
            .iter()
            .map(|path| paths::below(paths::parent(path), folder).unwrap_or_default())
            .collect();
        Self {
            root,
            files,
            links,
            by_key: keys.iter().map(|key| catalog::comparable(key)).zip(0..).collect(),
            keys,
        }
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.by_key.get(&catalog::comparable(key)).copied()
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        let live = || (0..self.files.len()).filter(|&index| !self.links[index].removed);
        for index in live() {
            findings.extend(self.dangling(
                index,
                "depends-on",
                &self.links[index].depends_on,
                findings.len(),
            ));
            findings.extend(self.dangling(
                index,
                "conflicts-with",
                &self.links[index].conflicts_with,
                findings.len(),
            ));
            findings.extend(self.missing_patterns(index));
            findings.extend(self.unlisted(index));
        }
        let edges: BTreeMap<usize, Vec<usize>> = live()
            .map(|index| {
                (
                    index,
                    self.links[index].depends_on.iter().filter_map(|key| self.find(key)).collect(),
                )
            })
            .collect();
        for cycle in
            chains::cycles(self.files.len(), |index| edges.get(&index).map_or(&[], Vec::as_slice))
        {
            let message = format!(
                "`depends-on` goes round in a cycle: {}",
                cycle.route(|index| self.keys[index])
            );
            let position = self.links[cycle.closed_by]
                .depends_on
                .iter()
                .position(|key| self.find(key) == Some(cycle.start[0]));
            let finding = Finding::error("dependency-cycle", &self.files[cycle.closed_by], message)
                .help("remove one of these dependencies");
            findings.push(catalog::at_item(
                self.root,
                finding,
                "depends-on",
                position.unwrap_or(0),
            ));
        }
        findings
    }

    fn dangling(&self, index: usize, list: &str, named: &[String], so_far: usize) -> Vec<Finding> {
        let path = &self.files[index];
        let finding = |(position, key): (usize, &String)| {
            let problem = match self.find(key) {
                None => "does not exist",
                Some(other) if is_catalog(path) && !is_catalog(&self.files[other]) => {
                    "is a sub-pattern, not a catalog"
                }
                Some(other) if self.links[other].removed && list == "depends-on" => "was removed",
                Some(_) => return None,
            };
            // Each suggestion reads every key, which a tree that is broken all over cannot afford.
            let near = (so_far + position < MOST_VIOLATIONS)
                .then(|| {
                    words::within(3, key, self.keys.iter().copied().filter(|near| near != key))
                })
                .flatten();
            let help = near.map_or_else(
                || "write GROUPER/NAME of a catalog that exists".to_owned(),
                |near| format!("did you mean `{near}`?"),
            );
            let finding = Finding::error(
                "dependency-missing",
                path,
                format!("`{list}` names `{}`, which {problem}", words::clipped(key, 200)),
            )
            .help(help);
            Some(catalog::at_item(self.root, finding, list, position))
        };
        named.iter().enumerate().filter_map(finding).collect()
    }

    fn missing_patterns(&self, index: usize) -> Vec<Finding> {
        let (path, key) = (&self.files[index], self.keys[index]);
        let listed = self.links[index].sub_patterns.iter().enumerate().filter(|_| is_catalog(path));
        let exists = |name: &str| {
            let own = format!("{key}/{}", name.trim_end_matches('/'));
            self.find(&own).is_some_and(|found| self.keys[found] == own)
        };
        let finding = |(position, name): (usize, &String)| {
            let finding = Finding::error(
                "sub-pattern-missing",
                path,
                format!(
                    "`sub_patterns` lists `{0}`, but there is no {0}/{PATTERN_FILE} beside it",
                    words::clipped(name, 200)
                ),
            );
            catalog::at_item(
                self.root,
                finding.help("add the file, or take the name off the list"),
                "sub_patterns",
                position,
            )
        };
        listed.filter(|(_, name)| !exists(name)).map(finding).collect()
    }

    fn unlisted(&self, index: usize) -> Option<Finding> {
        let (path, key) = (&self.files[index], self.keys[index]);
        let name = paths::file_name(key);
        let listed = self.find(paths::parent(key)).is_some_and(|owner| {
            !self.links[owner].sound
                || self.links[owner]
                    .sub_patterns
                    .iter()
                    .any(|listed| listed.trim_end_matches('/').eq_ignore_ascii_case(name))
        });
        (!is_catalog(path) && !listed).then(|| {
            let finding = Finding::warning(
                "sub-pattern-unlisted",
                path,
                format!("no catalog lists the sub-pattern `{name}`, so it is never selected"),
            );
            finding.help(format!(
                "add it to `sub_patterns` in {}/{CATALOG_FILE}",
                paths::parent(paths::parent(path))
            ))
        })
    }
}
