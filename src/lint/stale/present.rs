//! Which of a page's names the work tree lacks.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::identifiers::Sought;
use super::places::{PathIndex, Places};
use super::scripts::Defined;
use super::{Missing, StalePage, names};
use crate::diagnostics::Code;
use crate::fs::paths;
use crate::lint::{Linter, MOST_OF_A_KIND, NameKind, Page, PathForm, StaleSettings};
use crate::repo::DocumentKind;

/// What the work tree has now. Each part is worked out when a name first needs it.
pub struct Present<'a> {
    linter: &'a Linter<'a>,
    pub settings: StaleSettings,
    paths: OnceLock<PathIndex<'a>>,
    scripts: Vec<OnceLock<Defined>>,
}

impl<'a> Present<'a> {
    pub fn new(linter: &'a Linter<'a>, settings: StaleSettings) -> Self {
        Self {
            linter,
            paths: OnceLock::new(),
            scripts: settings.runners.iter().map(|_| OnceLock::new()).collect(),
            settings,
        }
    }

    pub(super) fn missing_in(&self, page: &Page<'_>, source: &Arc<StalePage>) -> Vec<Missing> {
        let kind = page.kind;
        // A library's skills and a plugin's parts speak of their users' projects.
        let is_own = self.linter.is_about_this_project(page.path, kind);
        let mut names = names::in_page(self.linter, page, &self.settings);
        names.retain(|name| is_own || matches!(name.kind, NameKind::Path(_)));
        let mut trees: HashMap<usize, [usize; 2]> = HashMap::new();
        let mut missing = Vec::new();
        for name in names {
            let places =
                matches!(name.kind, NameKind::Path(_)).then(|| Places::of(&name, &source.folders));
            let exists = match (&name.kind, &places) {
                (_, Some(places)) => self.has_path(places),
                (NameKind::Script { runner, .. }, _) => {
                    self.defined(*runner).names.contains(&name.text)
                }
                _ => false,
            };
            if let NameKind::Path(PathForm::InTree(tree)) = name.kind {
                trees.entry(tree).or_default()[usize::from(exists)] += 1;
            }
            if !exists && missing.len() < MOST_OF_A_KIND * 10 {
                missing.push(Missing {
                    page: source.clone(),
                    place: page.warning(Code::ReferenceMissing, name.span.clone(), "", ""),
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
                let is_example = || names::is_example(page, name.span.start, &self.settings);
                let is_instructions = kind == DocumentKind::Instructions;
                let is_certain = match (&name.kind, &*places) {
                    (NameKind::Path(PathForm::Link), _) => is_own && !kind.is_of_skill(),
                    (NameKind::Path(PathForm::InTree(tree)), Some(places)) => {
                        let [absent, present] = trees[tree];
                        is_instructions
                            && present as f64 >= self.settings.true_tree * (absent + present) as f64
                            && self.has_parent(&name.text, places)
                    }
                    (&NameKind::Script { runner, is_sure }, _) => {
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
                let is_bare =
                    name.kind == NameKind::Path(PathForm::Plain) && !name.text.contains('/');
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
    pub(super) fn drop_known_identifiers(&self, missing: &mut Vec<Missing>) {
        let named = missing
            .iter()
            .filter(|name| name.name.kind == NameKind::Identifier)
            .map(|name| name.name.text.as_str());
        let known = Sought::new(named).map(|sought| {
            sought.present_in(
                &self.linter.repo.tree.top,
                self.linter.work_tree_files(),
                &self.settings,
            )
        });
        let known: HashSet<String> = known.into_iter().flatten().map(str::to_owned).collect();
        missing.retain(|name| {
            name.name.kind != NameKind::Identifier || !known.contains(&name.name.text)
        });
    }
}
