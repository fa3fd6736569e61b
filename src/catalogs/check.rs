//! Catalogs and sub-patterns, each by itself.

use std::collections::{BTreeSet, HashSet};

use super::catalog::{self, CATALOG_FILE, CatalogLibrary, PATTERN_FILE, is_catalog};
use super::tables::PHASE;
use super::tree::{CatalogTree, Links};
use crate::error::Result;
use crate::files::paths;
use crate::files::text::Text;
use crate::files::walk::{self, Walk};
use crate::inspect::inspection::Inspection;
use crate::inspect::scope::Inventory;
use crate::inspect::tables::FileKind;
use crate::inspect::{grading, keys};
use crate::parse::document::{DataFile, Part};
use crate::parse::schema::Schema;
use crate::policy::project::Project;
use crate::prose::words;
use crate::report::codes::Code;
use crate::report::findings::Finding;
use crate::rules::Rules;

/// The tables of `select` that are given a catalog's type.
const TYPED_TABLES: [&str; 2] = ["capability", "shared_catalogs"];

pub struct CatalogLinter<'p> {
    project: &'p Project,
    catalog: Schema,
    pattern: Schema,
}

/// Findings that are not graded yet, and how many files are in scope. A catalog may name one in the
/// `extended` folders.
pub fn run(
    project: &Project,
    scope: &Inventory,
    patterns_dir: &str,
    extended: &[String],
) -> Result<(Vec<Finding>, usize)> {
    let trees: BTreeSet<String> = scope
        .assets
        .iter()
        .map(|path| {
            paths::join(
                path,
                if is_catalog(path) {
                    "../../.."
                } else {
                    "../../../.."
                },
            )
        })
        .collect();
    let mut findings = Vec::new();
    let inherited = CatalogLibrary::read(
        project.root(),
        &project.exclusions()?.without_git(),
        extended,
        &[],
        &mut Vec::new(),
    );
    for folder in &trees {
        findings.extend(CatalogLinter::new(project)?.check_tree(folder, scope, &inherited)?);
    }
    findings.retain(|finding| scope.assets.binary_search(&finding.path).is_ok());
    let catalogs = scope.assets.iter().filter(|path| is_catalog(path));
    findings.extend(catalogs.filter_map(|path| catalog::misplaced(patterns_dir, path)));
    Ok((findings, scope.assets.len()))
}

impl<'p> CatalogLinter<'p> {
    pub fn new(project: &'p Project) -> Result<Self> {
        Ok(Self {
            project,
            catalog: project.schema("catalog")?,
            pattern: project.schema("pattern")?,
        })
    }

    /// A file in scope may name any other file of its tree, so the whole tree is read.
    fn check_tree(
        &self,
        folder: &str,
        scope: &Inventory,
        inherited: &CatalogLibrary,
    ) -> Result<Vec<Finding>> {
        let root = self.project.root();
        let (mut files, mut findings) = if paths::climbs(folder) {
            (scope.assets.clone(), Vec::new())
        } else {
            let listing = Walk {
                max_depth: 4,
                keep: &is_asset_name,
                ..Walk::all(root)
            }
            .list(folder);
            (listing.files, listing.problems)
        };
        files.retain(|path| {
            let depth = paths::between(folder, path).matches('/').count();
            paths::climbs(folder) || depth == if is_catalog(path) { 2 } else { 3 }
        });
        let inspected = walk::map_all(&files, |path| {
            self.inspect(path, root.read(path).map_err(|error| error.finding(path)))
        });
        let (inspections, links): (Vec<Inspection>, Vec<Links>) =
            inspected.into_iter().collect::<Result<_>>()?;
        findings.extend(
            inspections
                .into_iter()
                .flat_map(|inspection| inspection.findings),
        );
        // Above the root the rest of the tree is out of reach, so nothing can be called missing.
        if !paths::climbs(folder) {
            findings.extend(CatalogTree::new(root, folder, &files, &links, inherited).findings());
        }
        Ok(findings)
    }

    pub fn inspect(&self, path: &str, text: Result<Text, Finding>) -> Result<(Inspection, Links)> {
        let (name, kind, schema) = if is_catalog(path) {
            (CATALOG_FILE, FileKind::Catalog, &self.catalog)
        } else {
            (PATTERN_FILE, FileKind::Pattern, &self.pattern)
        };
        let mut inspection = Inspection::default();
        let limits = &self.project.root().limits;
        let opened = text.and_then(
            |text| match inspection.open(path, Some(name), text, limits) {
                Ok((document, _)) => document.conformed(schema).map(Some),
                Err(_) => Ok(None),
            },
        );
        let Ok(Some(document)) = opened else {
            inspection.findings.extend(opened.err());
            return Ok((inspection, Links::default()));
        };
        let known = Vec::from_iter(schema.built_in_keys().chain(schema.team_keys()));
        keys::misspelt(&document, &known, schema, &mut inspection);
        let violations = schema.violations(&document.value).into_iter();
        for violation in violations.take(document.most_violations()) {
            inspection.violation(&document, violation);
        }
        let phases = PHASE.values(self.project.rules());
        let unknown_phases =
            catalog::unknown_phases(&document, phases).filter(|_| is_catalog(path));
        let faults = unknown_phases.chain(repeated_questions(&document));
        inspection
            .findings
            .extend(faults.take(document.most_violations()));
        inspection
            .findings
            .extend(catalog::broken_globs(&document, limits));
        inspection.findings.extend(scoring_order(&document));
        inspection
            .findings
            .extend(catalog::fractional_thresholds(&document));
        inspection
            .findings
            .extend(misspelt_type(self.project.rules(), &document));
        inspection.findings.extend(grading::team_findings(
            self.project.rules(),
            kind,
            "",
            &document,
        )?);
        Ok((inspection, Links::of(&document.value)))
    }
}

fn is_asset_name(name: &str) -> bool {
    [CATALOG_FILE, PATTERN_FILE]
        .iter()
        .any(|own| own.eq_ignore_ascii_case(name))
}

fn repeated_questions(document: &DataFile) -> impl Iterator<Item = Finding> {
    let mut seen = HashSet::new();
    let ids = document.value["arch_questions"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .filter_map(|(index, question)| Some((index, question["id"].as_str()?)));
    ids.filter(move |(_, id)| !seen.insert(*id))
        .map(|(index, id)| {
            let finding = Finding::warning(
                Code::QuestionDuplicate,
                &document.path,
                format!("the question id `{id}` is used twice, and only the first is asked"),
            );
            document.place(
                finding.help("give it an id of its own"),
                &["arch_questions", &index.to_string(), "id"],
                Part::Value,
            )
        })
}

/// A type is free text, so only one that is a slip from a type that the rules test is reported.
fn misspelt_type(rules: &Rules, document: &DataFile) -> Option<Finding> {
    let written = document.value["type"]
        .as_str()
        .filter(|_| is_catalog(&document.path))?;
    let rows = Vec::from_iter(TYPED_TABLES.iter().flat_map(|table| rules.rows(table)));
    let known = Vec::from_iter(rows.iter().flat_map(|row| row.named_values("type")));
    let is_known = known
        .iter()
        .any(|known| known.eq_ignore_ascii_case(written))
        || rows.iter().any(|row| row.evidence(written).is_some());
    let near = words::within(written.len() / 4, written, known).filter(|_| !is_known)?;
    let finding = Finding::warning(
        Code::TypeUnknown,
        &document.path,
        format!("no rule knows the type `{written}`"),
    );
    Some(document.place(
        finding.help(words::did_you_mean(near)),
        &["type"],
        Part::Value,
    ))
}

fn scoring_order(document: &DataFile) -> Option<Finding> {
    let go = document.value["go_nogo_threshold_pct"].as_f64()?;
    let reservations = document.value["go_with_reservations_pct"].as_f64()?;
    (reservations > go).then(|| {
        let finding = Finding::warning(
            Code::ScoringOrder,
            &document.path,
            format!(
                "passing with reservations takes {reservations}%, more than the {go}% of a plain go"
            ),
        );
        document.place(
            finding.help("swap the two thresholds"),
            &["go_with_reservations_pct"],
            Part::Value,
        )
    })
}
