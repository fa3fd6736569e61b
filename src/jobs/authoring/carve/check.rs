//! `carve check`: every carved skill against its guard, and every guard against the disk.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::baseline::SizeBaseline;
use super::carved::Carved;
use super::guard::{Behavioral, Guard};
use super::marks::SkeletonMarks;
use super::registry::Registry;
use super::sizes::Sizes;
use super::tables::CARVE;
use super::{CarveSettings, MANIFEST, SECTIONS, anchors, registry, sizes, structure};
use crate::diagnostics::{Code, Error, Finding, Report, Result};
use crate::fs::{Root, Source, Walk, paths, walk};
use crate::lint::grading;
use crate::repo::{Repo, SKILL_FILE};
use crate::syntax::Schema;
use crate::text::words;

/// Findings that are not graded yet.
#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    pub files: usize,
    pub sizes: BTreeMap<String, Sizes>,
    /// The folders of the skills that have a guard.
    pub guarded: Vec<String>,
}

/// The answer of `carve check`.
#[derive(Serialize, JsonSchema)]
pub struct CarveReport {
    #[serde(flatten)]
    pub report: Report,
    /// The sizes of each guarded skill, by its guard's name.
    sizes: BTreeMap<String, Sizes>,
}

/// One skill with all that it is checked against.
pub struct Guarded<'a> {
    pub carved: &'a Carved,
    pub guard: &'a Guard,
    pub registry: &'a Registry,
    pub settings: &'a CarveSettings,
}

/// Checks every carved skill under the root.
pub fn run(
    repo: &Repo<'_>,
    guards: Option<&Source>,
    baseline: Option<&Source>,
) -> Result<CarveReport> {
    let clients = repo.clients()?;
    let exclusions = repo.exclusions.clone().seeing(clients.folders());
    let listing = Walk {
        leaves_root: true,
        keep: &|name| name.ends_with(".md") || name == paths::file_name(MANIFEST),
        ..Walk::without(repo.root(), &exclusions)
    }
    .list("");
    let registry = Registry::read(repo.root(), guards);
    if let (Err(unreadable), Some(_)) = (&registry, guards)
        && unreadable.is(Code::Unreadable)
    {
        return Err(unreadable.clone().into());
    }
    let baseline = SizeBaseline::read(repo.root(), baseline)?;
    let checked = among(repo, registry, baseline.as_ref(), &listing.files, &|_| true)?;
    if let Some(elsewhere) = checked
        .findings
        .iter()
        .find(|finding| finding.is(Code::GuardsElsewhere))
    {
        return Err(Error::request(&elsewhere.message, &elsewhere.help));
    }
    if checked.files == 0 && checked.findings.is_empty() {
        return Err(Error::request(
            "found no guards and no carved skill under the root",
            "`skillrules carve split SKILL_DIR` carves one; `--guards FILE` names a registry",
        ));
    }
    let findings = grading::grade(repo.rules(), checked.findings)?;
    Ok(CarveReport {
        report: Report::new(findings, checked.files),
        sizes: checked.sizes,
    })
}

/// The skills among the sorted `files`, and the guards whose folders are `wanted`.
pub fn among(
    repo: &Repo<'_>,
    registry: Result<Registry, Finding>,
    baseline: Option<&SizeBaseline>,
    files: &[String],
    wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Checked> {
    let mut registry = match registry {
        Ok(registry) => registry,
        Err(finding) => {
            return Ok(Checked {
                findings: vec![finding],
                files: 1,
                ..Checked::default()
            });
        }
    };
    let guards: Vec<Guard> = registry
        .guards
        .iter()
        .filter(|guard| wanted(&guard.skill))
        .cloned()
        .collect();
    let mut checked = Checked {
        files: usize::from(registry.exists() && wanted(&registry.path())),
        ..Checked::default()
    };
    checked.findings.extend(registry.problems.iter().cloned());
    match kept_elsewhere(repo.root(), &registry, files) {
        Some(finding) => checked.findings.push(finding),
        None => checked
            .findings
            .extend(unguarded(repo.root(), &registry, files)),
    }
    if guards.is_empty() {
        return Ok(checked);
    }
    let checker = GuardChecker {
        root: repo.root(),
        settings: CARVE.read(repo.rules())?,
        schema: repo.schema("manifest")?,
        baseline,
    };
    // Each line in the registry costs a parse of it, so only the first guards that fail get lines.
    registry.skips_lines = true;
    let mut results = walk::map_all(&guards, |guard| checker.check(&registry, guard));
    registry.skips_lines = false;
    let failed = guards.iter().zip(&mut results).filter(|(_, result)| {
        result
            .findings
            .iter()
            .any(|finding| finding.path == registry.path())
    });
    for (guard, result) in failed.take(registry.most_placed()) {
        *result = checker.check(&registry, guard);
    }
    for result in results {
        checked.findings.extend(result.findings);
        checked.sizes.extend(result.sizes);
        checked.guarded.extend(result.guarded);
        checked.files += result.files;
    }
    Ok(checked)
}

struct GuardChecker<'a> {
    root: &'a Root,
    settings: CarveSettings,
    schema: Schema,
    baseline: Option<&'a SizeBaseline>,
}

impl GuardChecker<'_> {
    fn check(&self, registry: &Registry, guard: &Guard) -> Checked {
        let carved = match self.read(registry, guard) {
            Ok(carved) => carved,
            Err(finding) => {
                return Checked {
                    findings: vec![finding],
                    ..Checked::default()
                };
            }
        };
        let skill = Guarded {
            carved: &carved,
            guard,
            registry,
            settings: &self.settings,
        };
        let (sizes, mut findings) = sizes::check(&skill, self.baseline);
        findings.extend(skill.check(self.root, &self.schema));
        Checked {
            findings,
            files: carved.sections.len() + 2,
            sizes: [(guard.name.clone(), sizes)].into(),
            guarded: vec![guard.skill.clone()],
        }
    }

    fn read(&self, registry: &Registry, guard: &Guard) -> Result<Carved, Finding> {
        let manifest = paths::join(&guard.skill, MANIFEST);
        if !self.root.has_entry(&manifest) {
            let message = format!("`{}` has a guard, but there is no {manifest}", guard.name);
            return Err(registry
                .breach(Code::NotCarved, guard, &["skill"], message)
                .help("correct `skill`, or remove the guard"));
        }
        Carved::read(self.root, &guard.skill, &self.settings)
    }
}

/// A note for a root that lies inside a project, where every carved skill would seem to lack a guard.
fn kept_elsewhere(root: &Root, registry: &Registry, files: &[String]) -> Option<Finding> {
    if registry.exists() {
        return None;
    }
    let manifest = files.iter().find(|path| path.ends_with(MANIFEST))?;
    let top = registry::project_above(root)?;
    let message = format!("carved skills were not checked, since guards are kept at {top}");
    Some(
        Finding::info(Code::GuardsElsewhere, manifest, message)
            .help(format!("run this with `-C {top}`")),
    )
}

/// Carved skills that no guard covers, and sections that no manifest does.
fn unguarded(root: &Root, registry: &Registry, files: &[String]) -> Vec<Finding> {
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
    // A guard may name a skill's folder by another path than the walk did.
    let real = LazyCell::new(|| {
        registered
            .iter()
            .map(|folder| root.real(folder))
            .collect::<BTreeSet<_>>()
    });
    holders
        .difference(&registered)
        .filter(|folder| !real.contains(&root.real(folder)))
        .filter_map(|folder| unguarded_folder(registry, files, folder))
        .collect()
}

fn unguarded_folder(registry: &Registry, files: &[String], folder: &str) -> Option<Finding> {
    if files.binary_search(&paths::join(folder, MANIFEST)).is_ok() {
        let message = format!(
            "{} is carved, but {} has no guard for it",
            paths::shown(folder),
            registry.path()
        );
        return Some(
            Finding::error(
                Code::CarveUnregistered,
                &paths::join(folder, MANIFEST),
                message,
            )
            .help("add one, so that a loss would be noticed"),
        );
    }
    let message =
        format!("the skill has a `{SECTIONS}` folder with no manifest, so nothing guards it");
    let is_skill = files
        .binary_search(&paths::join(folder, SKILL_FILE))
        .is_ok();
    is_skill.then(|| {
        Finding::warning(
            Code::ManifestMissing,
            &paths::join(folder, SKILL_FILE),
            message,
        )
        .help(format!("add {MANIFEST} and a guard, or rename the folder"))
    })
}

impl Guarded<'_> {
    /// Runs every check except the size budgets.
    pub fn check(&self, root: &Root, manifest_schema: &Schema) -> Vec<Finding> {
        let marks = SkeletonMarks::of(&self.carved.skeleton, self.settings);
        let mut findings = structure::check(self, &marks, manifest_schema);
        findings.extend(anchors::check(self, &marks));
        findings.extend(self.required_reads());
        findings.extend(match self.guard.behavioral {
            Behavioral::External => self.external_test(root),
            Behavioral::Plan | Behavioral::Prompt => self.scenario(),
        });
        findings
    }

    pub fn breach(&self, code: Code, keys: &[&str], message: String) -> Finding {
        self.registry.breach(code, self.guard, keys, message)
    }

    fn required_reads(&self) -> Option<Finding> {
        let Guard {
            name,
            required_reads,
            expected_sections,
            ..
        } = self.guard;
        let (message, help) = if required_reads.is_empty() && !self.guard.all_on_demand {
            (
                format!("the guard of `{name}` requires no section to be read"),
                "list those that its scenario must lead to, or set `allOnDemand = true`".to_owned(),
            )
        } else {
            let unknown: Vec<_> = required_reads
                .iter()
                .filter(|file| !expected_sections.contains(file))
                .collect();
            let help = words::suggest(
                unknown.first()?,
                expected_sections.iter().map(String::as_str),
            );
            let unknown = words::quoted(unknown);
            (
                format!("`requiredReads` has {unknown}, which `expectedSections` does not"),
                help,
            )
        };
        Some(
            self.breach(Code::RequiredReads, &["requiredReads"], message)
                .help(help),
        )
    }

    fn external_test(&self, root: &Root) -> Option<Finding> {
        let problem = match self
            .guard
            .external_test
            .as_ref()
            .map(|path| (path, root.read_confined("", path)))
        {
            None => "there is no `externalTest`".to_owned(),
            Some((path, Err(error))) => format!("{path}: {error}"),
            Some((path, Ok(text))) if text.content.trim().is_empty() => format!("{path} is empty"),
            Some(_) => return None,
        };
        let message = format!(
            "`{}` is covered by an external test, but {problem}",
            self.guard.name
        );
        Some(
            self.breach(Code::ExternalTest, &["externalTest"], message)
                .help("name the test's file, from the root"),
        )
    }

    fn scenario(&self) -> Option<Finding> {
        self.guard.scenario.trim().is_empty().then(|| {
            let message = format!("the guard of `{}` has no scenario to run", self.guard.name);
            self.breach(Code::ScenarioMissing, &["scenario"], message)
                .help("write a prompt that leads to its `requiredReads`")
        })
    }
}
