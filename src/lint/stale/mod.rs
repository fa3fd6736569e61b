//! Names that have gone stale: missing now, and there in the commit that wrote their line.
//!
//! "Missing" alone proves little, since most such names are examples or files yet to be made. Only a
//! link, an entry of a tree that is mostly true and a plain call of a script need no history.

mod identifiers;
pub mod names;
mod places;
mod proof;
mod scripts;
pub mod settings;
mod trees;
mod wording;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use self::identifiers::Sought;
use self::places::{PathIndex, Places};
use self::proof::Prover;
use self::scripts::Defined;
use super::tables::STALE;
use super::{Kind, Linter, MOST_OF_A_KIND, Name, Page, StaleSettings, Written};
use crate::diagnostics::{Code, Finding, Result, findings};
use crate::fs::{History, git, paths, walk};
use crate::repo::DocumentKind;
use crate::syntax::Document;

/// A page, and what its names count from. Its paths count from the top of the work tree.
struct Source {
    /// From the root.
    shown: String,
    real: String,
    document: Arc<Document>,
    /// The folders that its paths may count from, its own first.
    folders: Vec<String>,
}

/// A name that stands for nothing now.
struct Missing<'s> {
    page: &'s Source,
    name: Name,
    line: u32,
    /// For a path.
    places: Option<Places>,
    /// Whether it is a finding whatever the history.
    is_plain: bool,
}

impl Missing<'_> {
    /// What a file had, if the name is not itself a file.
    fn text_sought(&self) -> Option<&str> {
        self.places.is_none().then_some(&self.name.text)
    }
}

/// What the work tree has now. Each part is worked out when a name first needs it.
struct Present<'a> {
    linter: &'a Linter<'a>,
    settings: &'a StaleSettings,
    paths: OnceLock<PathIndex<'a>>,
    scripts: Vec<OnceLock<Defined>>,
}

pub fn check<'d>(
    linter: &Linter<'_>,
    documents: &BTreeMap<String, DocumentKind<'d>>,
) -> Result<Vec<Finding>> {
    let (repo, settings) = (linter.repo, &STALE.read(linter.repo.rules())?);
    let reader = repo.instructions()?;
    let misplaced = linter
        .instructions
        .misplaced
        .iter()
        .map(|location| (repo.tree.shown(&location.path), DocumentKind::Instructions));
    let top = &repo.tree.top;
    let has_git = top.checkout_top().is_some();
    let has_history = linter.reads_history && has_git;
    // Nothing in a skill is called stale without history.
    let (of_skills, others): (Vec<_>, Vec<_>) = documents
        .iter()
        .map(|(path, kind)| (path.clone(), *kind))
        .chain(misplaced)
        .partition(|(_, kind)| {
            !has_history && matches!(kind, DocumentKind::Skill | DocumentKind::PageOf(_))
        });
    let open = |(shown, kind): (String, DocumentKind<'d>)| {
        let path = repo.tree.locate(&shown).filter(|path| {
            !path
                .split('/')
                .any(|step| settings.frozen_folders.iter().any(|name| name == step))
        })?;
        let real = Some(repo.tree.top.real(&path)).filter(|real| !paths::climbs(real))?;
        let skill = if let DocumentKind::PageOf(skill) = kind {
            repo.tree.locate(paths::parent(skill))
        } else {
            None
        };
        let base = reader
            .classify(&path)
            .map_or_else(|| paths::parent(&path).to_owned(), |location| location.base)
            + "/";
        let folders = [paths::parent(&real).to_owned()]
            .into_iter()
            .chain(skill)
            .chain(paths::folders_above(&base).map(str::to_owned))
            .collect();
        Some((
            Source {
                document: repo.document(&shown).ok()?,
                shown,
                real,
                folders,
            },
            kind,
        ))
    };
    let others = others
        .into_iter()
        .filter(|(path, kind)| linter.reads_history || linter.is_about_this_project(path, *kind));
    let pages: Vec<_> = others.filter_map(open).collect();
    let present = Present {
        linter,
        settings,
        paths: OnceLock::new(),
        scripts: settings.runners.iter().map(|_| OnceLock::new()).collect(),
    };
    // Pages that are read side by side would each start this walk.
    if pages.len() >= walk::WORTH_THREADS {
        linter.work_tree_files();
    }
    let mut missing: Vec<Missing<'_>> =
        walk::map_all(&pages, |(source, kind)| present.missing_in(source, *kind))
            .into_iter()
            .flatten()
            .collect();

    let (mut fates, mut is_complete) = (HashMap::new(), has_git);
    if has_history && !missing.is_empty() {
        present.drop_known_identifiers(&mut missing);
        (fates, is_complete) = Prover {
            top,
            history: History::of(top.dir(), repo.commit.as_deref()),
            settings,
        }
        .fates(&missing);
    }
    let reported = missing
        .iter()
        .enumerate()
        .filter(|(position, name)| name.is_plain || fates.contains_key(position));
    let mut found: Vec<Finding> = reported
        .map(|(position, name)| wording::finding(name, fates.get(&position), settings))
        .collect();
    let skills_lack_names = || {
        of_skills
            .into_iter()
            .filter_map(open)
            .any(|(source, kind)| !present.missing_in(&source, kind).is_empty())
    };
    if linter.reads_history && (missing.iter().any(|name| !name.is_plain) || skills_lack_names()) {
        found.extend(unknown_history(
            has_git,
            has_git && git::is_shallow(top.dir()),
            is_complete,
        ));
    }
    Ok(found)
}

fn unknown_history(has_git: bool, is_shallow: bool, is_complete: bool) -> Option<Finding> {
    let help = match (has_git, is_shallow, is_complete) {
        (false, ..) => "this is no git work tree",
        (_, true, _) => git::FETCH_HISTORY,
        (.., false) => "git is not installed, or this clone lacks the old versions of files",
        _ => return None,
    };
    Some(
        Finding::info(
            Code::HistoryUnknown,
            "",
            "without the whole history, some names that have gone stale cannot be found",
        )
        .help(help),
    )
}

impl<'a> Present<'a> {
    fn missing_in<'s>(&self, source: &'s Source, kind: DocumentKind<'_>) -> Vec<Missing<'s>> {
        let page = Page::new(&source.shown, kind, &source.document);
        // A library's skills and a plugin's parts speak of their users' projects.
        let is_own = self.linter.is_about_this_project(page.path, kind);
        let mut names = names::in_page(self.linter, &page, self.settings);
        names.retain(|name| is_own || matches!(name.kind, Kind::Path(_)));
        let mut trees: HashMap<usize, [usize; 2]> = HashMap::new();
        let mut missing = Vec::new();
        for name in names {
            let places =
                matches!(name.kind, Kind::Path(_)).then(|| Places::of(&name, &source.folders));
            let exists = match (&name.kind, &places) {
                (_, Some(places)) => self.has_path(places),
                (Kind::Script { runner, .. }, _) => {
                    self.defined(*runner).names.contains(&name.text)
                }
                _ => false,
            };
            if let Kind::Path(Written::InTree(tree)) = name.kind {
                trees.entry(tree).or_default()[usize::from(exists)] += 1;
            }
            if !exists && missing.len() < MOST_OF_A_KIND * 10 {
                missing.push(Missing {
                    page: source,
                    line: findings::line_at(page.text, name.span.start),
                    name,
                    places,
                    is_plain: false,
                });
            }
        }
        missing.retain_mut(
            |Missing {
                 name,
                 places,
                 is_plain,
                 ..
             }| {
                let is_example = || names::is_example(&page, name.span.start, self.settings);
                let is_instructions = kind == DocumentKind::Instructions;
                let is_certain = match (&name.kind, &*places) {
                    (Kind::Path(Written::Link), _) => {
                        is_own && !matches!(kind, DocumentKind::Skill | DocumentKind::PageOf(_))
                    }
                    (Kind::Path(Written::InTree(tree)), Some(places)) => {
                        let [absent, present] = trees[tree];
                        is_instructions
                            && present as f64 >= self.settings.true_tree * (absent + present) as f64
                            && self.has_parent(&name.text, places)
                    }
                    (&Kind::Script { runner, is_sure }, _) => {
                        is_instructions
                            && is_sure
                            && self.defined(runner).has_manifest
                            && !self.defined(runner).is_open
                    }
                    _ => false,
                };
                let is_elsewhere = || {
                    places.iter().flat_map(|places| &places.exact).any(|path| {
                        self.linter
                            .repo
                            .tree
                            .top
                            .may_exist_elsewhere(path, &source.real)
                    })
                };
                *is_plain = is_certain
                    && !name.text.contains(['[', '('])
                    && !is_example()
                    && !is_elsewhere();
                let is_bare = name.kind == Kind::Path(Written::Plain) && !name.text.contains('/');
                !(is_bare && is_example())
            },
        );
        missing
    }

    /// What lies outside the work tree is never looked at, and so is never called missing.
    fn has_path(&self, places: &Places) -> bool {
        let top = &self.linter.repo.tree.top;
        paths::climbs(&places.exact[0])
            || places
                .exact
                .iter()
                .any(|path| !paths::climbs(path) && top.holds("", path).unwrap_or(true))
            || self.index().find(places).is_some()
    }

    fn has_parent(&self, entry: &str, places: &Places) -> bool {
        let parents = |paths: &[String]| {
            paths
                .iter()
                .map(|path| paths::parent(path).to_owned())
                .filter(|parent| !parent.is_empty())
                .collect::<Vec<_>>()
        };
        let is_near_top = paths::depth(entry) == 1
            || (paths::depth(entry) == 2
                && self
                    .index()
                    .find(&Places {
                        exact: Vec::new(),
                        tails: parents(&places.tails),
                    })
                    .is_none());
        is_near_top
            || self
                .index()
                .find(&Places {
                    exact: parents(&places.exact),
                    tails: parents(&places.tails),
                })
                .is_some()
    }

    fn index(&self) -> &PathIndex<'a> {
        let files = self.linter.work_tree_files();
        self.paths
            .get_or_init(|| PathIndex::of(files.iter().map(String::as_str)))
    }

    fn defined(&self, runner: usize) -> &Defined {
        let files = self.linter.work_tree_files();
        self.scripts[runner].get_or_init(|| {
            self.settings.runners[runner].defined_among(&self.linter.repo.tree.top, files)
        })
    }

    /// One pass over the code serves every page.
    fn drop_known_identifiers(&self, missing: &mut Vec<Missing<'_>>) {
        let named = missing
            .iter()
            .filter(|name| name.name.kind == Kind::Identifier)
            .map(|name| name.name.text.as_str());
        let known = Sought::new(named).map(|sought| {
            sought.present_in(
                &self.linter.repo.tree.top,
                self.linter.work_tree_files(),
                self.settings,
            )
        });
        let known: HashSet<String> = known.into_iter().flatten().map(str::to_owned).collect();
        missing
            .retain(|name| name.name.kind != Kind::Identifier || !known.contains(&name.name.text));
    }
}
