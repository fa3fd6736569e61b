//! `check`: what is wrong with a project's instruction files, skills, catalogs and rules.

pub(crate) mod base;
pub(crate) mod policy;
mod tally;

pub use fix::{Fix, FixMode};
use schemars::JsonSchema;
use serde::Serialize;

use self::base::Base;
use super::authoring::carve;
use super::authoring::carve::baseline::SizeBaseline;
use super::authoring::carve::registry::Registry;
pub use crate::diagnostics::findings::{Report, Summary};
use crate::diagnostics::{Code, Error, Finding, Result, Severity};
use crate::fs::{Source, Writer};
use crate::lint::{Baseline, Findings, Linter, fix, grading};
use crate::project::{Project, TEAM_FOLDER};
use crate::repo::{CATALOG_FILE, Inventory, PATTERN_FILE, Repo, SKILL_FILE};
use crate::text::words;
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
    /// A git revision. Hide the findings that the merge base with it has too.
    pub base: Option<String>,
    /// Accept today's findings, in this file.
    pub write_baseline: Option<String>,
    /// Do not ask git what became of the names that are missing.
    pub no_history: bool,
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
    /// How many findings a baseline, or the base, hid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baselined: Option<usize>,
    /// What was mended, or would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixes: Option<Vec<fix::Fix>>,
    /// The findings counted by code, when that was asked for or the report is long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_code: Option<Vec<CodeCount>>,
    /// What could not be known. The command prints these on standard error.
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

/// Checks the files. A fault in one is a finding, and not an error.
pub fn run(project: &Project, request: &Request) -> Result<Outcome> {
    let repo = project.repo()?;
    let outcome = answer(&repo, request)?;
    repo.close(outcome.report.summary.files);
    Ok(outcome)
}

pub(crate) fn answer(repo: &Repo<'_>, request: &Request) -> Result<Outcome> {
    // `redact` needs the user's own ignore files at the end, and would otherwise wait for git then.
    repo.root().asking_git_meanwhile(|| outcome(repo, request))
}

fn outcome(repo: &Repo<'_>, request: &Request) -> Result<Outcome> {
    let root = repo.root();
    let known = request
        .baseline
        .as_ref()
        .map(|source| Baseline::read(root, source))
        .transpose()?;
    let base = request
        .base
        .as_ref()
        .map(|revision| Base::of(repo, revision, &request.paths))
        .transpose()?;
    // The lock comes before the reading of what will be replaced.
    let writer = (request.fix == Some(FixMode::Write))
        .then(|| Writer::lock(root))
        .transpose()?;
    let inventory = Inventory::find(repo, &request.paths)?;
    let (Findings { mut found, files }, fixes) = match request.fix {
        Some(_) => inspect_and_fix(repo, request, &inventory, writer)?,
        None => (inspect_with_policy(repo, request, &inventory)?, None),
    };
    let notes = found
        .extract_if(.., |finding| finding.is(Code::HistoryUnknown))
        .collect();
    if files == 0 && found.is_empty() && base.is_none() {
        return Err(nothing_found(&inventory));
    }
    let known = match &request.write_baseline {
        Some(path) => Some(Baseline::write(root, path, &found)?),
        None => known,
    };
    let mut baselined = known.map(|known| known.hide(&mut found));
    if let Some(base) = base {
        *baselined.get_or_insert(0) +=
            Baseline::of(root, base.findings(request)?.iter()).hide(&mut found);
        found.extend(base.unchanged_versions(repo, &inventory)?);
    }
    root.redact(&mut found);
    let report = Report::new(found, files);
    Ok(Outcome {
        by_code: (request.summary || tally::is_long(&report)).then(|| tally::by_code(&report)),
        report,
        baselined,
        fixes,
        notes,
    })
}

/// What is still wrong once the fixes are made, and those fixes. With no `writer`, none is made.
fn inspect_and_fix(
    repo: &Repo<'_>,
    request: &Request,
    inventory: &Inventory,
    writer: Option<Writer<'_>>,
) -> Result<(Findings, Option<Vec<Fix>>)> {
    let mut findings = inspect_with_policy(repo, request, inventory)?;
    let mut fixes = fix::plan(repo, &findings.found, |mended| {
        Ok(Linter::new(mended, request.client.as_deref(), inventory)?
            .run()?
            .found)
    })?;
    let failures = fix::apply(repo.root(), inventory, writer.as_ref(), &mut fixes);
    if fixes.iter().any(|fix| fix.applied) {
        let mut starts = inventory.starts.clone();
        for (fix, target) in fixes
            .iter()
            .filter_map(|fix| Some((fix, fix.renamed_to.as_ref()?)))
        {
            starts
                .iter_mut()
                .filter(|start| **start == fix.path)
                .for_each(|start| start.clone_from(target));
        }
        let fixed = repo.project.repo()?;
        findings = inspect_with_policy(&fixed, request, &Inventory::find(&fixed, &starts)?)?;
    }
    findings.found.extend(failures);
    Ok((findings, Some(fixes)))
}

/// Those of the files, and those in the team's own rules.
pub(crate) fn inspect_with_policy(
    repo: &Repo<'_>,
    request: &Request,
    inventory: &Inventory,
) -> Result<Findings> {
    let mut findings = inspect(repo, request, inventory)?;
    if inventory.has_policy() {
        let (found, files) = policy::inspect(&repo.project.site, repo.rules());
        findings.found.extend(grading::grade(repo.rules(), found)?);
        findings.files += files;
    }
    Ok(findings)
}

/// The linter's findings, with those in carve guards.
fn inspect(repo: &Repo<'_>, request: &Request, inventory: &Inventory) -> Result<Findings> {
    let carves = check_carves(repo, inventory)?;
    let mut linter = Linter::new(repo, request.client.as_deref(), inventory)?;
    linter.guarded.extend(carves.guarded);
    linter.reads_history = !request.no_history;
    let mut findings = linter.run()?;
    // Each skeleton is counted as a skill already.
    findings.files = (findings.files + carves.files).saturating_sub(linter.guarded.len());
    findings
        .found
        .extend(grading::grade(repo.rules(), carves.findings)?);
    Ok(findings)
}

fn nothing_found(inventory: &Inventory) -> Error {
    let named = |start: &String| {
        if start.is_empty() {
            "the root".to_owned()
        } else {
            start.clone()
        }
    };
    let places = words::listed(inventory.starts.iter().map(named));
    let help = format!(
        "looked for instruction files, {SKILL_FILE}, {CATALOG_FILE}, {PATTERN_FILE}, eval files and {TEAM_FOLDER}; `-C DIR` sets the root"
    );
    Error::request(format!("found nothing to check in {places}"), help)
}

fn check_carves(repo: &Repo<'_>, inventory: &Inventory) -> Result<carve::check::Checked> {
    let root = repo.root();
    let (baseline, unusable) = SizeBaseline::read(root, None)
        .map_or_else(|finding| (None, Some(finding)), |baseline| (baseline, None));
    let registry = Registry::read(root, None);
    let has_guards = registry.as_ref().map_or(true, Registry::exists);
    let mut checked = carve::check::among(
        repo,
        registry,
        baseline.as_ref(),
        &inventory.files,
        &|folder| inventory.touches(folder),
    )?;
    // A project with no guards has not asked for these checks.
    checked
        .findings
        .retain(|finding| has_guards || finding.severity == Severity::Info);
    checked.findings.extend(unusable);
    Ok(checked)
}
