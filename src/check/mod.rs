//! `check`: what is wrong with a project's instruction files, skills, catalogs and rules.

mod baseline;
mod body;
mod catalog_tree;
mod catalogs;
pub mod codes;
mod fields;
mod file;
mod fix;
mod folder;
mod given;
mod grading;
mod keys;
pub mod list;
mod loading;
mod misread;
mod names;
mod neighbours;
mod overlap;
mod placeholders;
pub mod policy;
mod references;
mod scope;
mod skill;
mod strays;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::base::document::Document;
use crate::base::findings::{Finding, Report};
use crate::base::root::Source;
use crate::base::work_tree::WorkTree;
use crate::base::{lenient, walk};
use crate::carve::baseline::Baseline;
use crate::carve::registry::Registry;
use crate::error::Result;
use crate::project::Project;
use crate::skills::evals;
use crate::{carve, guidance};
pub use fix::Mode as FixMode;
pub use grading::grade;
use scope::Scope;

#[derive(Default)]
pub struct Request {
    /// Empty for everything under the root.
    pub paths: Vec<String>,
    pub client: Option<String>,
    pub fix: Option<FixMode>,
    pub baseline: Option<Source>,
    pub write_baseline: Option<String>,
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    baselined: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixes: Option<Vec<fix::Fix>>,
}

/// `[settings.check]`.
#[derive(Deserialize)]
struct Settings {
    reference_folders: Vec<String>,
    sample_folders: Vec<String>,
    skill_dir_variables: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    placeholder_words: Vec<String>,
    known_skills: Vec<String>,
    command_folders: Vec<String>,
    hint_key: String,
    argument_keys: Vec<String>,
    price_words: Vec<String>,
    overlap: f64,
    stops_loading: Vec<String>,
}

pub fn run(project: &Project, request: &Request) -> Result<Outcome> {
    let known = request
        .baseline
        .as_ref()
        .map(|source| baseline::Baseline::read(project.root(), source))
        .transpose()?;
    let mut scope = Scope::find(project, &request.paths)?;
    let (mut fixes, mut findings) = (None, Vec::new());
    if let Some(mode) = request.fix {
        let done = fix::run(project, request, &scope, mode, &mut findings)?;
        if mode == FixMode::Write {
            scope.follow_renames(&done);
        }
        fixes = Some(done);
    }
    let (found, files) = inspect(project, request, &scope)?;
    findings.extend(found);

    let known = match &request.write_baseline {
        Some(path) => Some(baseline::Baseline::write(project.root(), path, &findings)?),
        None => known,
    };
    let baselined = known.map(|known| known.hide(&mut findings));
    Ok(Outcome { report: Report::new(grading::fold_repeats(findings), files), baselined, fixes })
}

/// Graded findings, and how many files were looked at.
fn inspect(project: &Project, request: &Request, scope: &Scope) -> Result<(Vec<Finding>, usize)> {
    let carves = check_carves(project, scope)?;
    let mut skills = skill::Checker::new(project, request.client.as_deref(), scope)?;
    skills.guarded.extend(carves.guarded);
    let (mut findings, summaries) = skills.check_all()?;
    findings.extend(folder::check(&skills, &summaries)?);

    let (mut others, mut files) = catalogs::check(project, scope)?;
    others.extend(scope.problems.iter().cloned());
    others.extend(strays::find(&skills).into_iter().map(|stray| stray.finding));
    others.extend(check_evals(project, &scope.evals)?);
    others.extend(carves.findings);
    let (found, count) = check_instructions(project, scope);
    others.extend(found);
    files += count;
    // Each skeleton is counted as a skill already.
    files +=
        (summaries.len() + scope.evals.len() + carves.files).saturating_sub(skills.guarded.len());
    if scope.policy {
        let (found, count) = policy::inspect(&project.site, project.rules());
        others.extend(found);
        files += count;
    }
    if files == 0 && others.is_empty() {
        return Err(scope.nothing_found());
    }
    findings.extend(grade(project.rules(), "", others)?);
    Ok((findings, files))
}

fn check_carves(project: &Project, scope: &Scope) -> Result<carve::check::Checked> {
    let root = project.root();
    let (baseline, unusable) = Baseline::read(root, None)
        .map_or_else(|finding| (None, Some(finding)), |baseline| (baseline, None));
    let mut checked = carve::check::among(
        project,
        Registry::read(root, None),
        baseline.as_ref(),
        &scope.files,
        &|folder| scope.touches(folder),
    )?;
    checked.findings.extend(unusable);
    Ok(checked)
}

fn check_instructions(project: &Project, scope: &Scope) -> (Vec<Finding>, usize) {
    let tree = WorkTree::around(project.root());
    let reader = guidance::Reader {
        tree: &tree,
        sources: &scope.sources,
        exclusions: &scope.exclusions,
        client: None,
    };
    let named = scope.starts.iter().filter(|start| project.root().path(start).is_file());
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
        &guidance::check::Subject { files: &files, named: &named, is_everything },
    )
}

fn check_evals(project: &Project, paths: &[String]) -> Result<Vec<Finding>> {
    let read = walk::map_all(paths, |path| {
        Document::read_json(project.root(), &Source::File(path.clone()))
    });
    let (mut findings, mut schemas) = (Vec::new(), HashMap::new());
    findings.extend(read.iter().filter_map(|document| document.as_ref().err()).cloned());
    for document in read.iter().flatten() {
        let Some(name) = evals::schema_for(&document.path, &document.value) else { continue };
        if !schemas.contains_key(name) {
            schemas.insert(name, project.schema(name)?);
        }
        findings.extend(document.violations(&schemas[name]));
    }
    Ok(findings)
}
