//! `check`: what is wrong with a project's instruction files, skills, catalogs and rules.

mod baseline;
pub(crate) mod codes;
mod discovery;
mod fix;

pub(crate) mod list;
pub(crate) mod policy;
mod samples;
mod tally;

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::carve::baseline::SizeBaseline;
use crate::carve::registry::Registry;
use crate::error::Result;
use crate::files::root::Source;
use crate::files::walk;
use crate::files::work_tree::WorkTree;
use crate::guidance::{self, Sources};
use crate::inspect::grading::{self, grade};
use crate::inspect::scope::Inventory;
use crate::parse::document::DataFile;
use crate::policy::project::Project;
use crate::report::findings::{Finding, Severity};
pub use crate::report::findings::{Report, Summary};
use crate::skills::check::companions::Companions;
use crate::skills::check::{Linter, folder, manifests, strays};
use crate::skills::evals;
use crate::{carve, catalogs, contracts, select};
pub use fix::{Fix, FixMode};
pub use tally::CodeCount;

/// What to check. The fields are the options of `skillrules check`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Empty for everything under the root.
    pub paths: Vec<String>,
    /// Check every skill for this client, and not for the one whose folder it is in.
    pub client: Option<String>,
    /// Mend what has only one remedy.
    pub fix: Option<FixMode>,
    /// Hide the findings that this baseline accepts.
    pub baseline: Option<Source>,
    /// Accept today's findings, in this file.
    pub write_baseline: Option<String>,
    /// Count the findings by code, however few they are.
    pub summary: bool,
}

/// The answer of `check`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome {
    /// The findings, and their counts.
    #[serde(flatten)]
    pub report: Report,
    /// How many findings a baseline hid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baselined: Option<usize>,
    /// What was mended, or would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixes: Option<Vec<fix::Fix>>,
    /// The findings counted by code, when that was asked for or the report is long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_code: Option<Vec<CodeCount>>,
}

/// Checks the files. A fault in one is a finding, and not an error.
pub fn run(project: &Project, request: &Request) -> Result<Outcome> {
    let known = request
        .baseline
        .as_ref()
        .map(|source| baseline::Baseline::read(project.root(), source))
        .transpose()?;
    let sources = Sources::load(project.rules())?;
    let mut scope = discovery::find(project, &sources, &request.paths)?;
    let (mut fixes, mut findings) = (None, Vec::new());
    if let Some(mode) = request.fix {
        let done = fix::run(project, request, &scope, mode, &mut findings)?;
        if mode == FixMode::Write {
            for fix in &done {
                if let Some(target) = &fix.renamed_to {
                    scope.rename(&fix.path, target);
                }
            }
        }
        fixes = Some(done);
    }
    let (found, files) = inspect(project, request, &scope, &sources)?;
    findings.extend(found);
    let known = match &request.write_baseline {
        Some(path) => Some(baseline::Baseline::write(project.root(), path, &findings)?),
        None => known,
    };
    let baselined = known.map(|known| known.hide(&mut findings));
    project.root().redact(&mut findings);
    let report = Report::new(grading::fold_repeats(findings), files);
    Ok(Outcome {
        by_code: (request.summary || tally::is_long(&report)).then(|| tally::by_code(&report)),
        report,
        baselined,
        fixes,
    })
}

/// Graded findings, and how many files were looked at.
fn inspect(
    project: &Project,
    request: &Request,
    scope: &Inventory,
    sources: &Sources,
) -> Result<(Vec<Finding>, usize)> {
    let carves = check_carves(project, scope)?;
    let mut skills = Linter::new(project, request.client.as_deref(), scope)?;
    skills.guarded.extend(carves.guarded);
    let (of_skills, of_others) = walk::both(
        scope.skills.len(),
        || check_skills(&skills),
        || check_others(&skills, sources),
    );
    let (mut findings, mut files) = of_skills?;
    let (mut others, count) = of_others?;
    others.extend(carves.findings);
    // Each skeleton is counted as a skill already.
    files = (files + count + carves.files).saturating_sub(skills.guarded.len());
    if scope.policy {
        let (found, count) = policy::inspect(&project.site, project.rules());
        others.extend(contracts::mistakes(&project.site, project.rules()));
        others.extend(found);
        files += count;
    }
    if files == 0 && others.is_empty() {
        return Err(discovery::nothing_found(scope));
    }
    findings.extend(grade(project.rules(), "", others)?);
    Ok((findings, files))
}

/// Graded findings in the skills and the files that come with them, and the number of files.
fn check_skills(checker: &Linter<'_>) -> Result<(Vec<Finding>, usize)> {
    let (mut findings, summaries) = checker.check_all()?;
    let (across_skills, of_companions) = walk::both(
        summaries.len(),
        || folder::check(checker, &summaries),
        || Companions::find(checker)?.check_all(),
    );
    findings.extend(across_skills?);
    let (found, companions) = of_companions?;
    findings.extend(found);
    Ok((findings, summaries.len() + companions))
}

/// Ungraded findings in catalogs, manifests, instruction files and evals, and the number of files.
fn check_others(checker: &Linter<'_>, sources: &Sources) -> Result<(Vec<Finding>, usize)> {
    let (project, scope) = (checker.project, checker.scope);
    let (patterns, extended) = (
        select::patterns_dir(project)?,
        select::extended_catalogs(project)?,
    );
    let mut findings = scope.problems.clone();
    findings.extend(strays::find(checker).into_iter().map(|stray| stray.finding));
    let mut files = 0;
    for (found, count) in [
        catalogs::check::run(project, scope, &patterns, &extended)?,
        (check_evals(project, &scope.evals)?, scope.evals.len()),
        manifests::check(checker)?,
        check_instructions(project, scope, sources),
    ] {
        findings.extend(found);
        files += count;
    }
    Ok((findings, files))
}

fn check_carves(project: &Project, scope: &Inventory) -> Result<carve::check::Checked> {
    let root = project.root();
    let (baseline, unusable) = SizeBaseline::read(root, None)
        .map_or_else(|finding| (None, Some(finding)), |baseline| (baseline, None));
    let registry = Registry::read(root, None);
    let has_guards = registry.as_ref().map_or(true, Registry::exists);
    let mut checked = carve::check::among(
        project,
        registry,
        baseline.as_ref(),
        &scope.files,
        &|folder| scope.touches(folder),
    )?;
    // A project with no guards has not asked for these checks.
    checked
        .findings
        .retain(|finding| has_guards || finding.severity == Severity::Info);
    checked.findings.extend(unusable);
    Ok(checked)
}

fn check_instructions(
    project: &Project,
    scope: &Inventory,
    sources: &Sources,
) -> (Vec<Finding>, usize) {
    let tree = WorkTree::around(project.root());
    let reader = guidance::InstructionReader {
        tree: &tree,
        sources,
        exclusions: &scope.exclusions,
        client: None,
    };
    let named = scope
        .starts
        .iter()
        .filter(|start| project.root().is_file(start));
    let named: Vec<String> = named.filter_map(|start| tree.locate(start)).collect();
    let found = scope
        .files
        .iter()
        .filter(|path| scope.touches_file(path))
        .filter_map(|path| tree.locate(path));
    let mut files: Vec<String> = found.chain(named.iter().cloned()).collect();
    files.sort_unstable();
    files.dedup();
    let is_everything = scope.is_whole_root() && tree.root.is_empty();
    guidance::check::run(
        &reader,
        &guidance::check::CheckedFiles {
            files: &files,
            named: &named,
            is_everything,
        },
    )
}

fn check_evals(project: &Project, paths: &[String]) -> Result<Vec<Finding>> {
    let read = walk::map_all(paths, |path| {
        DataFile::read_json(project.root(), &Source::File(path.clone()))
    });
    let (mut findings, mut schemas) = (Vec::new(), HashMap::new());
    findings.extend(
        read.iter()
            .filter_map(|document| document.as_ref().err())
            .cloned(),
    );
    for document in read.iter().flatten() {
        let Some(name) = evals::schema_for(&document.path, &document.value) else {
            continue;
        };
        if !schemas.contains_key(name) {
            schemas.insert(name, project.schema(name)?);
        }
        findings.extend(document.violations(&schemas[name]));
    }
    Ok(findings)
}
