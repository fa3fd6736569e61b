//! `carve check`: every carved skill against its guard, and every guard against the disk.

use std::collections::{BTreeMap, BTreeSet};

use super::baseline::Baseline;
use super::carved::Carved;
use super::guard::{Behavioral, Guard};
use super::marks::Marks;
use super::registry::{self, Registry};
use super::sizes::{self, Sizes};
use super::{MANIFEST, SECTIONS, Settings, anchors, structure};
use crate::base::findings::Finding;
use crate::base::root::{Root, Source};
use crate::base::schema::Schema;
use crate::base::walk::{self, Walk};
use crate::base::{paths, words};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::skills::SKILL_FILE;

const ELSEWHERE: &str = "guards-elsewhere";

/// Findings that are not graded yet.
#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    pub files: usize,
    pub sizes: BTreeMap<String, Sizes>,
    /// The folders of the skills that have a guard.
    pub guarded: Vec<String>,
}

/// One skill with all that it is checked against.
pub struct Guarded<'a> {
    pub carved: &'a Carved,
    pub guard: &'a Guard,
    pub registry: &'a Registry,
    pub settings: &'a Settings,
}

/// Everything under the root.
pub fn run(
    project: &Project,
    guards: Option<&Source>,
    baseline: Option<&Source>,
) -> Result<Checked> {
    let skip = project.skipped_folders()?;
    let keep = |name: &str| name.ends_with(".md") || name == paths::file_name(MANIFEST);
    let listing =
        Walk { skip: &skip, leaves_root: true, keep: &keep, ..Walk::all(project.root()) }.list("");
    let registry = Registry::read(project.root(), guards);
    if let (Err(unreadable), Some(_)) = (&registry, guards)
        && unreadable.code == "unreadable"
    {
        return Err(unreadable.clone().into());
    }
    let baseline = Baseline::read(project.root(), baseline)?;
    let checked = among(project, registry, baseline.as_ref(), &listing.files, &|_| true)?;
    if let Some(elsewhere) = checked.findings.iter().find(|finding| finding.code == ELSEWHERE) {
        return Err(Error::request(&elsewhere.message, &elsewhere.help));
    }
    if checked.files == 0 && checked.findings.is_empty() {
        return Err(Error::request(
            "found no guards and no carved skill under the root",
            "`skillrules carve split SKILL_DIR` carves one; `--guards FILE` names a registry",
        ));
    }
    Ok(checked)
}

/// The skills among the sorted `files`, and the guards whose folders are `wanted`.
pub fn among(
    project: &Project,
    registry: Result<Registry, Finding>,
    baseline: Option<&Baseline>,
    files: &[String],
    wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Checked> {
    let registry = match registry {
        Ok(registry) => registry,
        Err(finding) => {
            return Ok(Checked { findings: vec![finding], files: 1, ..Checked::default() });
        }
    };
    let guards: Vec<&Guard> = registry.guards.iter().filter(|guard| wanted(&guard.skill)).collect();
    let mut checked = Checked {
        files: usize::from(registry.exists() && wanted(&registry.path())),
        ..Checked::default()
    };
    checked.findings.extend(registry.problems.iter().cloned());
    let manifest =
        files.iter().find(|path| path.ends_with(MANIFEST)).filter(|_| !registry.exists());
    match manifest.and_then(|manifest| Some((manifest, registry::project_above(project.root())?))) {
        Some((manifest, top)) => {
            let message = format!("carved skills were not checked, since guards are kept at {top}");
            let finding = Finding::info(ELSEWHERE, manifest, message);
            checked.findings.push(finding.help(format!("run this with `-C {top}`")));
        }
        None => checked.findings.extend(unguarded(&registry, files)),
    }
    if guards.is_empty() {
        return Ok(checked);
    }
    let (root, settings, schema) =
        (project.root(), project.rules().settings("carve")?, project.schema("manifest")?);
    let results = walk::map_all(&guards, |guard| {
        if root.path(&paths::join(&guard.skill, MANIFEST)).symlink_metadata().is_err() {
            let message = format!(
                "`{}` has a guard, but there is no {}",
                guard.name,
                paths::join(&guard.skill, MANIFEST)
            );
            return Err(registry
                .breach("not-carved", guard, &["skill"], message)
                .help("correct `skill`, or remove the guard"));
        }
        let carved = Carved::read(root, &guard.skill, &settings)?;
        let skill = Guarded { carved: &carved, guard, registry: &registry, settings: &settings };
        let (sizes, mut findings) = sizes::check(&skill, baseline);
        findings.extend(skill.check(root, &schema));
        Ok((findings, sizes, carved.sections.len() + 2))
    });
    for (guard, result) in guards.into_iter().zip(results) {
        match result {
            Err(finding) => checked.findings.push(finding),
            Ok((findings, sizes, files)) => {
                checked.findings.extend(findings);
                checked.sizes.insert(guard.name.clone(), sizes);
                checked.guarded.push(guard.skill.clone());
                checked.files += files;
            }
        }
    }
    Ok(checked)
}

/// Carved skills that no guard covers, and sections that no manifest does.
fn unguarded(registry: &Registry, files: &[String]) -> Vec<Finding> {
    let has = |folder: &str, file: &str| files.binary_search(&paths::join(folder, file)).is_ok();
    let holders: BTreeSet<&str> = files
        .iter()
        .map(|path| paths::parent(path))
        .filter(|folder| paths::file_name(folder) == SECTIONS)
        .map(paths::parent)
        .collect();
    let registered: BTreeSet<&str> = registry
        .guards
        .iter()
        .map(|guard| &guard.skill)
        .chain(&registry.unusable)
        .map(String::as_str)
        .collect();
    let finding = |folder: &str| {
        if has(folder, MANIFEST) {
            let message = format!(
                "{} is carved, but {} has no guard for it",
                paths::shown(folder),
                registry.path()
            );
            return Some(
                Finding::error("carve-unregistered", &paths::join(folder, MANIFEST), message)
                    .help("add one, so that a loss would be noticed"),
            );
        }
        let message =
            format!("the skill has a `{SECTIONS}` folder with no manifest, so nothing guards it");
        has(folder, SKILL_FILE).then(|| {
            Finding::warning("manifest-missing", &paths::join(folder, SKILL_FILE), message)
                .help(format!("add {MANIFEST} and a guard, or rename the folder"))
        })
    };
    holders.difference(&registered).filter_map(|folder| finding(folder)).collect()
}

impl Guarded<'_> {
    /// All but the sizes.
    pub fn check(&self, root: &Root, manifest_schema: &Schema) -> Vec<Finding> {
        let marks = Marks::of(&self.carved.skeleton, self.settings);
        [
            structure::check(self, &marks, manifest_schema),
            anchors::check(self, &marks),
            self.behaviour(root),
        ]
        .concat()
    }

    pub fn breach(&self, code: &str, keys: &[&str], message: String) -> Finding {
        self.registry.breach(code, self.guard, keys, message)
    }

    /// Whether a run could show that the sections are read.
    fn behaviour(&self, root: &Root) -> Vec<Finding> {
        let Guard { name, required_reads, expected_sections, .. } = self.guard;
        let strangers: Vec<&String> =
            required_reads.iter().filter(|file| !expected_sections.contains(file)).collect();
        let reads = match strangers.first() {
            _ if required_reads.is_empty() => Some((
                format!("the guard of `{name}` requires no section to be read"),
                "list those that its scenario must lead to".to_owned(),
            )),
            Some(first) => Some((
                format!(
                    "`requiredReads` has {}, which `expectedSections` does not",
                    words::quoted(&strangers)
                ),
                words::suggest(first, expected_sections.iter().map(String::as_str)),
            )),
            None => None,
        };
        let test = match &self.guard.external_test {
            _ if self.guard.behavioral != Behavioral::External => None,
            None => Some("there is no `externalTest`".to_owned()),
            Some(path) => root.read_confined("", path).map_or_else(
                |error| Some(format!("{path}: {error}")),
                |text| text.content.trim().is_empty().then(|| format!("{path} is empty")),
            ),
        };
        let no_scenario =
            self.guard.behavioral != Behavioral::External && self.guard.scenario.trim().is_empty();
        let findings = [
            reads.map(|(message, help)| {
                self.breach("required-reads", &["requiredReads"], message).help(help)
            }),
            test.map(|problem| {
                self.breach(
                    "external-test",
                    &["externalTest"],
                    format!("`{name}` is covered by an external test, but {problem}"),
                )
                .help("name the test's file, from the root")
            }),
            no_scenario.then(|| {
                self.breach(
                    "scenario-missing",
                    &["scenario"],
                    format!("the guard of `{name}` has no scenario to run"),
                )
                .help("write a prompt that leads to its `requiredReads`")
            }),
        ];
        findings.into_iter().flatten().collect()
    }
}
