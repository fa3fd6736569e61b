//! The capabilities that a project's own files and direct dependencies show.

pub mod manifests;
mod packages;
pub mod tables;
mod version_catalog;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::packages::{Packages, SearchedFolder};
use self::tables::{DETECT, Detected, EXTENSIONS, IMPLIED, SIGNALS, SignalFacts};
use super::Repo;
use crate::diagnostics::{Finding, Result};
use crate::fs::{Glob, WorkTree, paths, walk};
use crate::rules::{Citation, Row, Rules};
use crate::syntax::lenient;
use crate::text::words;
pub use manifests::Manifests;

/// Files are tried a batch at a time, so that a capability once found needs no more reads.
const BATCH: usize = 256;

/// What the built-in signals pass over.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DetectSettings {
    /// Globs for files that are not the project's own code.
    foreign_files: Vec<String>,
    /// Globs for dependencies that mention a technology and are no use of it.
    passive_dependencies: Vec<String>,
    /// For a dependency, globs for what it generates beside the manifest that declares it.
    generated_by: IndexMap<String, Vec<String>>,
    /// Heuristic. Other names that people write for a capability that is detected.
    aliases: IndexMap<String, String>,
}

/// A capability, with the file and the rule that show it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Signal {
    pub capability: String,
    file: String,
    rule: Citation,
}

/// Where to look. Paths count from the top of the work tree.
pub enum Extent<'a> {
    Root,
    /// The packages of these files, and these folders.
    Around {
        files: &'a [String],
        folders: &'a [String],
    },
}

struct Detector<'a> {
    rules: &'a Rules,
    tree: &'a WorkTree,
    /// By the manifest's path.
    dependencies: HashMap<&'a str, Vec<String>>,
    /// Those of the files' extensions that some row asks about.
    extensions: Vec<&'a str>,
}

/// Every capability that the rules can detect.
pub fn detectable(rules: &Rules) -> impl Iterator<Item = &str> {
    SIGNALS
        .rows(rules)
        .chain(IMPLIED.rows(rules))
        .map(Row::label)
}

/// The detected capability that `name` is, or was meant as: `postgresql` for `postgres`.
pub fn detected_as<'r>(rules: &'r Rules, name: &str) -> Result<Option<&'r str>> {
    let name = name.to_lowercase();
    let find = |test: &dyn Fn(&str) -> bool| detectable(rules).find(|known| test(known));
    if let Some(exact) = find(&|known| known.eq_ignore_ascii_case(&name)) {
        return Ok(Some(exact));
    }
    let aliases = DETECT.read(rules)?.aliases;
    let alias = aliases.get(&name).unwrap_or(&name);
    // Short names lie one letter from each other, as `rest` does from `rust`.
    let slip = || words::within(1, &name, detectable(rules)).filter(|_| name.len() > 5);
    Ok(find(&|known| lenient::same_name(known, alias)).or_else(slip))
}

/// For each capability, by name, the shallowest file that shows it. Files under `patterns_dir`
/// are guidance about a technology, and no use of it.
pub fn signals(
    repo: &Repo<'_>,
    extent: &Extent<'_>,
    patterns_dir: Option<&str>,
    notes: &mut Vec<Finding>,
) -> Result<Vec<Signal>> {
    let rules = repo.rules();
    let settings = DETECT.read(rules)?;
    let manifests = Manifests::load(rules)?;
    let tree = &repo.tree;
    let mut packages = Packages::new(&tree.top, &manifests, &repo.exclusions);
    let areas = match extent {
        Extent::Root => vec![packages.whole(&tree.root)],
        Extent::Around { files, folders } => packages.around(files, folders),
    };
    let mut files = candidates(
        &areas,
        &Glob::any_of(&settings.foreign_files, rules.limits()),
    );
    files.retain(|path, _| patterns_dir.is_none_or(|folder| paths::below(path, folder).is_none()));

    let mut detector = Detector {
        rules,
        tree,
        dependencies: HashMap::new(),
        extensions: Vec::new(),
    };
    detector.read_manifests(&manifests, &files, &settings, notes)?;
    detector.disown_generated(&mut files, &settings);
    let asked: BTreeSet<&str> = SIGNALS
        .rows(rules)
        .flat_map(|row| row.named_values(EXTENSIONS.name))
        .collect();
    let of_project = files
        .iter()
        .filter(|(_, is_own)| **is_own)
        .filter_map(|(path, _)| paths::extension(path));
    detector.extensions = of_project
        .filter(|extension| asked.contains(extension))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();

    let mut found = detector.in_files(&files)?;
    add_implied(rules, &mut found)?;
    Ok(found.into_values().collect())
}

/// Each file, and whether it is the project's own. A team's own signals see the others too.
fn candidates<'a>(areas: &'a [SearchedFolder], foreign: &Glob) -> BTreeMap<&'a str, bool> {
    let mut files = BTreeMap::new();
    for SearchedFolder {
        folder,
        files: paths,
    } in areas
    {
        for path in paths {
            let is_own = !foreign.is_match(paths::below(path, folder).unwrap_or(path));
            *files.entry(path.as_str()).or_default() |= is_own;
        }
    }
    files
}

impl<'a> Detector<'a> {
    fn read_manifests(
        &mut self,
        manifests: &Manifests,
        files: &BTreeMap<&'a str, bool>,
        settings: &DetectSettings,
        notes: &mut Vec<Finding>,
    ) -> Result<()> {
        let of_project = files.iter().filter(|(_, is_own)| **is_own);
        let found: Vec<_> = of_project
            .filter_map(|(path, _)| Some((*path, manifests.kind_of(path)?)))
            .collect();
        let read = walk::map_all(&found, |(path, kind)| {
            kind.dependencies(self.rules, &self.tree.top, path)
        });
        let passive = Glob::any_of(&settings.passive_dependencies, self.rules.limits());
        for ((path, _), outcome) in found.iter().zip(read) {
            match outcome? {
                Ok(mut names) => {
                    names.retain(|name| !passive.is_match(name));
                    self.dependencies.insert(path, names);
                }
                Err(mut problem) => {
                    problem.path = self.tree.shown(&problem.path);
                    let note = problem.worked_around("its dependencies were not read");
                    // A broken version catalog is met once for each build file that uses it.
                    if !notes.contains(&note) {
                        notes.push(note);
                    }
                }
            }
        }
        Ok(())
    }

    /// The `android` folder of a Flutter app does not make it a Java project.
    fn disown_generated(&self, files: &mut BTreeMap<&str, bool>, settings: &DetectSettings) {
        for (dependency, globs) in &settings.generated_by {
            let generated = Glob::any_of(globs, self.rules.limits());
            for (manifest, _) in self
                .dependencies
                .iter()
                .filter(|(_, names)| names.contains(dependency))
            {
                let folder = paths::parent(manifest);
                let later = files
                    .range_mut::<str, _>((Bound::Included(folder), Bound::Unbounded))
                    .take_while(|(path, _)| path.starts_with(folder));
                for (path, is_own) in later {
                    *is_own &=
                        !paths::below(path, folder).is_some_and(|rest| generated.is_match(rest));
                }
            }
        }
    }

    fn in_files(&self, files: &BTreeMap<&str, bool>) -> Result<BTreeMap<String, Signal>> {
        let has_team_rows = SIGNALS.rows(self.rules).any(|row| !row.is_built_in());
        let mut files: Vec<(&str, bool)> = files
            .iter()
            .map(|(path, is_own)| (*path, *is_own))
            .filter(|(_, is_own)| *is_own || has_team_rows)
            .collect();
        files.sort_by_cached_key(|(path, _)| paths::depth(path));

        let mut found = BTreeMap::new();
        for batch in files.chunks(BATCH) {
            let matched = walk::map_all(batch, |&(path, is_own)| {
                self.matching_rows(path, |row| {
                    (is_own || !row.is_built_in()) && !found.contains_key(row.label())
                })
            });
            for ((path, _), rows) in batch.iter().zip(matched) {
                for row in rows? {
                    found
                        .entry(row.label().to_owned())
                        .or_insert_with(|| Signal {
                            capability: row.label().to_owned(),
                            file: self.tree.shown(path),
                            rule: SIGNALS.cite(self.rules, row),
                        });
                }
            }
        }
        Ok(found)
    }

    /// The `wanted` rows that match. The file is read only if one of them cannot tell without it.
    fn matching_rows(&self, path: &str, wanted: impl Fn(&Row) -> bool) -> Result<Vec<&'a Row>> {
        let facts = SignalFacts {
            path: &self.tree.shown(path),
            content: None,
            dependencies: self.dependencies.get(path).map_or(&[], Vec::as_slice),
            extensions: &self.extensions,
        };
        let by_path = SIGNALS.ask(self.rules, &facts)?.partial()?;
        let mut rows = match by_path
            .waiting()
            .any(&wanted)
            .then(|| self.tree.top.read(path))
        {
            Some(Ok(text)) => SIGNALS
                .ask(
                    self.rules,
                    &SignalFacts {
                        content: Some(&text.content),
                        ..facts
                    },
                )?
                .rows()?,
            _ => by_path.winners.clone(),
        };
        rows.retain(|row| wanted(row));
        Ok(rows)
    }
}

/// Adds what follows from each detected capability, as `database` does from `postgresql`.
fn add_implied(rules: &Rules, found: &mut BTreeMap<String, Signal>) -> Result<()> {
    for signal in found.values().cloned().collect::<Vec<_>>() {
        for row in IMPLIED
            .ask(
                rules,
                &Detected {
                    detected: &signal.capability,
                },
            )?
            .rows()?
        {
            let capability = row.label().to_owned();
            let file = signal.file.clone();
            found.entry(capability.clone()).or_insert(Signal {
                capability,
                file,
                rule: IMPLIED.cite(rules, row),
            });
        }
    }
    Ok(())
}
