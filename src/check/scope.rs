//! Which files a run of `check` is about.

use std::collections::HashMap;
use std::iter;

use super::Settings;
use super::fix::Fix;
use crate::base::exclusions::Exclusions;
use crate::base::findings::Finding;
use crate::base::root::Root;
use crate::base::walk::Walk;
use crate::base::{frontmatter, paths, words};
use crate::error::{Error, Result};
use crate::guidance::Sources;
use crate::project::{Project, TEAM_FOLDER};
use crate::select;
use crate::select::catalog::{CATALOG_FILE, PATTERN_FILE};
use crate::skills::client::{self, Clients, Placement};
use crate::skills::{self, SKILL_FILE, evals};

/// Every list is sorted.
pub struct Scope {
    /// What was asked for. The root is `""`.
    pub starts: Vec<String>,
    /// Every file in and around them, for a skill to find its own in.
    pub files: Vec<String>,
    pub skills: Vec<String>,
    /// Catalogs and sub-patterns.
    pub assets: Vec<String>,
    pub evals: Vec<String>,
    /// For a folder that is listed, the other links to it.
    links: HashMap<String, Vec<String>>,
    /// Whether the team's rules, schemas and templates are in it.
    pub policy: bool,
    pub problems: Vec<Finding>,
    /// What the search for these files left out.
    pub exclusions: Exclusions,
    pub sources: Sources,
}

impl Scope {
    pub fn find(project: &Project, given: &[String]) -> Result<Self> {
        let root = project.root();
        let starts = given.iter().map(|path| root.argument(path)).collect::<Result<Vec<_>, _>>()?;
        let (clients, sources) = (Clients::load(project.rules())?, Sources::load(project.rules())?);
        let own_folders = [TEAM_FOLDER, &select::patterns_dir(project)?];
        let exclusions = project
            .exclusions()?
            .seeing(clients.folders().chain(sources.places()).chain(own_folders));
        let walk = Walk { leaves_root: true, ..Walk::without(root, &exclusions) };
        let mut scope = Self {
            starts: if starts.is_empty() { vec![String::new()] } else { starts },
            files: Vec::new(),
            skills: Vec::new(),
            assets: Vec::new(),
            evals: Vec::new(),
            links: HashMap::new(),
            policy: false,
            problems: Vec::new(),
            exclusions: exclusions.clone(),
            sources,
        };
        let mut wanted = Vec::new();
        for start in &scope.starts {
            if root.path(start).is_dir() {
                let listing = walk.list(start);
                for (link, target) in listing.aliases {
                    scope.links.entry(target).or_default().push(link);
                }
                scope.problems.extend(listing.problems);
                wanted.extend(listing.files.iter().filter(|path| is_candidate(path)).cloned());
                scope.files.extend(listing.files);
            } else if root.path(start).symlink_metadata().is_ok() {
                if skills::is_skill_file(paths::file_name(start)) {
                    scope.files.extend(walk.list(paths::parent(start)).files);
                }
                wanted.push(start.clone());
            } else {
                return Err(Error::request(
                    format!("there is no {start}"),
                    "paths count from the root; check the spelling",
                ));
            }
            scope.policy |= start.is_empty() || start.split('/').any(|step| step == TEAM_FOLDER);
        }
        for list in [&mut scope.files, &mut wanted] {
            list.sort_unstable();
            list.dedup();
        }
        scope.sort_out(project, wanted)?;
        Ok(scope)
    }

    /// `catalog.md` and `skill.md` are ordinary names too, so place or content must bear them out.
    fn sort_out(&mut self, project: &Project, candidates: Vec<String>) -> Result<()> {
        let (root, settings): (_, Settings) = (project.root(), project.rules().settings("check")?);
        let (patterns_dir, clients) =
            (select::patterns_dir(project)?, Clients::load(project.rules())?);
        let team_templates = format!("{TEAM_FOLDER}/templates/");
        for path in candidates {
            let (name, is_named) = (paths::file_name(&path), self.starts.contains(&path));
            let is_asset = |file: &str, artifact: &str| {
                name.eq_ignore_ascii_case(file)
                    && (paths::below(&path, &patterns_dir).is_some()
                        || declares(root, &path, &[artifact]))
            };
            let is_meant_as_skill = || {
                is_named
                    || lies_in_skills_folder(root, &path)
                    || declares(root, &path, &["name:", "description:"])
            };
            let is_sample =
                || skills::is_skill_file(name) && self.is_sample(root, &path, &settings, &clients);
            if path.contains(&team_templates) || (!is_named && is_sample()) {
                continue;
            }
            if name == SKILL_FILE || (skills::is_skill_file(name) && is_meant_as_skill()) {
                self.skills.push(path);
            } else if is_asset(CATALOG_FILE, "artifact: catalog")
                || is_asset(PATTERN_FILE, "artifact: sub-pattern")
            {
                self.assets.push(path);
            } else if evals::is_eval_file(&path) {
                self.evals.push(path);
            }
        }
        Ok(())
    }

    /// A `SKILL.md` that another skill keeps among its templates or examples, and no client loads.
    fn is_sample(&self, root: &Root, path: &str, settings: &Settings, clients: &Clients) -> bool {
        let is_kept_by_a_skill = |folder: &str| {
            let owner = paths::parent(folder);
            settings.sample_folders.iter().any(|name| name == paths::file_name(folder))
                // A repository that is one skill may hold others, in folders of any name.
                && !owner.is_empty()
                && self.files.binary_search(&paths::join(owner, SKILL_FILE)).is_ok()
        };
        let is_loaded = || {
            let absolute = root.absolute(path);
            let owner = clients.owner(&absolute, path);
            owner.is_some_and(|client| {
                matches!(client.placement(&absolute), Placement::Found { .. })
            })
        };
        paths::folders_above(path).any(is_kept_by_a_skill) && !is_loaded()
    }

    /// `path` itself, then each way to it through a link to a folder above it.
    pub fn ways_to(&self, path: &str) -> impl Iterator<Item = String> {
        let linked = paths::folders_above(path).flat_map(move |folder| {
            let rest = paths::below(path, folder).unwrap_or_default();
            self.links.get(folder).into_iter().flatten().map(move |link| paths::join(link, rest))
        });
        iter::once(path.to_owned()).chain(linked)
    }

    /// The files under `folder`, as paths from it.
    pub fn files_under<'s>(&'s self, folder: &'s str) -> impl Iterator<Item = &'s str> {
        paths::all_below(&self.files, folder)
            .iter()
            .filter_map(move |path| paths::below(path, folder))
    }

    /// Whether `path`, or something in it, was asked for. Asking for the team's folder asks for
    /// all that its guards cover.
    pub fn touches(&self, path: &str) -> bool {
        self.policy
            || self.starts.iter().any(|start| {
                start == path
                    || paths::below(path, start).is_some()
                    || paths::below(start, path).is_some()
            })
    }

    /// Whether the file at `path` was asked for, itself or with its folder.
    pub fn touches_file(&self, path: &str) -> bool {
        self.starts.iter().any(|start| paths::is_within(path, start))
    }

    /// Whether `path` is reached from a start with no link that leaves both it and the root.
    pub fn owns(&self, root: &Root, path: &str) -> bool {
        let mut ways = self.starts.iter().filter_map(|start| {
            let rest = if start == path { "" } else { paths::below(path, start)? };
            Some(root.confine(start, rest))
        });
        ways.any(|way| way.is_ok())
    }

    pub fn is_whole_root(&self) -> bool {
        self.starts.iter().any(String::is_empty)
    }

    pub fn follow_renames(&mut self, fixes: &[Fix]) {
        for (from, to) in fixes.iter().filter_map(|fix| Some((&fix.path, fix.renamed_to.as_ref()?)))
        {
            for list in [&mut self.files, &mut self.skills, &mut self.assets] {
                list.iter_mut().filter(|path| *path == from).for_each(|path| path.clone_from(to));
                list.sort_unstable();
            }
        }
    }

    pub fn nothing_found(&self) -> Error {
        let places = words::listed(
            self.starts
                .iter()
                .map(|start| if start.is_empty() { "the root".to_owned() } else { start.clone() }),
        );
        let help = format!(
            "looked for instruction files, {SKILL_FILE}, {CATALOG_FILE}, {PATTERN_FILE}, eval files and {TEAM_FOLDER}; `-C DIR` sets the root"
        );
        Error::request(format!("found nothing to check in {places}"), help)
    }
}

fn is_candidate(path: &str) -> bool {
    [SKILL_FILE, CATALOG_FILE, PATTERN_FILE]
        .iter()
        .any(|name| paths::file_name(path).eq_ignore_ascii_case(name))
        || evals::is_eval_file(path)
}

fn lies_in_skills_folder(root: &Root, path: &str) -> bool {
    let absolute = root.absolute(path);
    let folder = client::skills_folder(&absolute);
    folder.ends_with("/skills") && folder == paths::parent(paths::parent(&absolute))
}

/// Whether a line of the frontmatter starts with each of `starts`, even if it does not parse.
pub fn declares(root: &Root, path: &str, starts: &[&str]) -> bool {
    let Ok(text) = frontmatter::read(root, path) else { return false };
    let Ok(layout) = frontmatter::layout(&text.content) else { return false };
    let header = text.content[layout.yaml].to_lowercase().replace(['"', '\''], "");
    starts.iter().all(|start| header.lines().any(|line| line.starts_with(start)))
}
