//! Catalogs and sub-patterns, each alone and then against the rest of their tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::file::Inspection;
use super::scope::Scope;
use super::{grading, keys};
use crate::base::document::{Document, MOST_VIOLATIONS, Part};
use crate::base::findings::Finding;
use crate::base::root::Root;
use crate::base::schema::Schema;
use crate::base::text::Text;
use crate::base::walk::{self, Walk};
use crate::base::{lenient, paths, tree, words};
use crate::error::Result;
use crate::project::Project;
use crate::select::catalog::{self, CATALOG_FILE, PATTERN_FILE};
use crate::select::chains;

pub struct Checker<'p> {
    project: &'p Project,
    catalog: Schema,
    pattern: Schema,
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
}

/// Findings that are not graded yet, and how many files are in scope.
pub fn check(project: &Project, scope: &Scope) -> Result<(Vec<Finding>, usize)> {
    let trees: BTreeSet<String> = scope
        .assets
        .iter()
        .map(|path| paths::join(path, if is_catalog(path) { "../../.." } else { "../../../.." }))
        .collect();
    let mut findings = Vec::new();
    for folder in &trees {
        findings.extend(Checker::new(project)?.check_tree(folder, scope)?);
    }
    findings.retain(|finding| scope.assets.binary_search(&finding.path).is_ok());
    Ok((findings, scope.assets.len()))
}

fn is_catalog(path: &str) -> bool {
    paths::file_name(path).eq_ignore_ascii_case(CATALOG_FILE)
}

impl<'p> Checker<'p> {
    pub fn new(project: &'p Project) -> Result<Self> {
        Ok(Self {
            project,
            catalog: project.schema("catalog")?,
            pattern: project.schema("pattern")?,
        })
    }

    /// A file in scope may name any other of its tree, so all of those are read too.
    fn check_tree(&self, folder: &str, scope: &Scope) -> Result<Vec<Finding>> {
        let root = self.project.root();
        let keep = |name: &str| {
            [CATALOG_FILE, PATTERN_FILE].iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        let mut files = if paths::climbs(folder) {
            scope.assets.clone()
        } else {
            Walk { max_depth: 4, keep: &keep, ..Walk::all(root) }.list(folder).files
        };
        let depth = |path: &str| paths::between(folder, path).matches('/').count();
        files.retain(|path| {
            paths::climbs(folder) || depth(path) == if is_catalog(path) { 2 } else { 3 }
        });
        let inspected = walk::map_all(&files, |path| {
            self.inspect(path, root.read(path).map_err(|error| error.finding(path)))
        });
        let (inspections, links): (Vec<Inspection>, Vec<Links>) =
            inspected.into_iter().collect::<Result<_>>()?;
        let mut findings: Vec<Finding> =
            inspections.into_iter().flat_map(|inspection| inspection.findings).collect();
        // Above the root the rest of the tree is out of reach, so nothing can be called missing.
        if !paths::climbs(folder) {
            findings.extend(Tree::new(root, folder, &files, &links).findings());
        }
        Ok(findings)
    }

    pub fn inspect(&self, path: &str, text: Result<Text, Finding>) -> Result<(Inspection, Links)> {
        let (name, kind, schema) = if is_catalog(path) {
            (CATALOG_FILE, "catalog", &self.catalog)
        } else {
            (PATTERN_FILE, "pattern", &self.pattern)
        };
        let mut inspection = Inspection::default();
        let opened =
            text.map(|text| inspection.open(path, name, text, &self.project.root().limits).ok());
        let document = match opened
            .and_then(|opened| opened.map(|(document, _)| document.conformed(schema)).transpose())
        {
            Ok(Some(document)) => document,
            unusable => {
                inspection.findings.extend(unusable.err());
                return Ok((inspection, Links::default()));
            }
        };
        keys::misspelt(
            &document,
            &schema.built_in_keys().chain(schema.team_keys()).collect::<Vec<_>>(),
            &mut inspection,
        );
        schema
            .violations(&document.value)
            .into_iter()
            .take(MOST_VIOLATIONS)
            .for_each(|violation| inspection.violation(&document, violation));
        inspection.findings.extend(
            self.unknown_phases(&document)
                .chain(repeated_questions(&document))
                .take(MOST_VIOLATIONS)
                .chain(scoring_order(&document)),
        );
        inspection.findings.extend(grading::team_findings(
            self.project.rules(),
            kind,
            "",
            &document,
        )?);

        let list =
            |key: &str| tree::texts(&document.value[key]).into_iter().map(str::to_owned).collect();
        let links = Links {
            sound: true,
            removed: document.value["status"] == "removed",
            depends_on: list("depends-on"),
            conflicts_with: list("conflicts-with"),
            sub_patterns: list("sub_patterns"),
        };
        Ok((inspection, links))
    }

    /// The phases are the rules' to list, so the schema cannot.
    fn unknown_phases(&self, document: &Document) -> impl Iterator<Item = Finding> {
        let known = self.project.rules().listed("phase");
        let phases = tree::texts(&document.value["load_phase"]).into_iter().enumerate();
        phases
            .filter(|(_, phase)| {
                is_catalog(&document.path)
                    && !known.iter().any(|known| lenient::same_name(known, phase))
            })
            .map(|(index, phase)| {
                let finding =
                    Finding::error("schema", &document.path, format!("`{phase}` is not a phase"))
                        .help(words::suggest(phase, known.iter().map(String::as_str)));
                document.place(finding, &["load_phase", &index.to_string()], Part::Value)
            })
    }
}

fn repeated_questions(document: &Document) -> impl Iterator<Item = Finding> {
    let mut seen = HashSet::new();
    let ids = document.value["arch_questions"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .filter_map(|(index, question)| Some((index, question["id"].as_str()?)));
    ids.filter(move |(_, id)| !seen.insert(*id)).map(|(index, id)| {
        let finding = Finding::warning(
            "question-duplicate",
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

fn scoring_order(document: &Document) -> Option<Finding> {
    let percent = |key: &str| document.value.get(key).and_then(Value::as_f64);
    let (go, reservations) =
        (percent("go_nogo_threshold_pct")?, percent("go_with_reservations_pct")?);
    (reservations > go).then(|| {
        let finding = Finding::warning(
            "scoring-order",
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

/// The assets under one patterns folder, by their lower-case keys.
struct Tree<'t> {
    root: &'t Root,
    files: &'t [String],
    links: &'t [Links],
    keys: Vec<&'t str>,
    by_key: HashMap<String, usize>,
}

impl<'t> Tree<'t> {
    fn new(root: &'t Root, folder: &str, files: &'t [String], links: &'t [Links]) -> Self {
        let keys: Vec<&str> = files
            .iter()
            .map(|path| paths::below(paths::parent(path), folder).unwrap_or_default())
            .collect();
        Self {
            root,
            files,
            links,
            by_key: keys.iter().map(|key| key.to_lowercase()).zip(0..).collect(),
            keys,
        }
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.by_key.get(&key.trim_end_matches('/').to_lowercase()).copied()
    }

    fn findings(&self) -> Vec<Finding> {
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
