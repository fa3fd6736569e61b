//! Finding the files that a run of `check` is about, and telling their kinds apart.

use super::samples;
use crate::catalogs::catalog::{CATALOG_FILE, PATTERN_FILE};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::root::Root;
use crate::files::walk::Walk;
use crate::guidance::Sources;
use crate::inspect::scope::{Inventory, declares};
use crate::policy::project::{Project, TEAM_FOLDER};
use crate::prose::words;
use crate::select;
use crate::skills::client::{self, Clients};
use crate::skills::{self, SKILL_FILE, evals};

/// `given` are the paths that were named. With none, it is the whole root.
pub fn find(project: &Project, sources: &Sources, given: &[String]) -> Result<Inventory> {
    let root = project.root();
    let starts = given
        .iter()
        .map(|path| root.argument(path))
        .collect::<Result<Vec<_>, _>>()?;
    let clients = Clients::load(project.rules())?;
    let own_folders = [TEAM_FOLDER, &select::patterns_dir(project)?];
    let exclusions = project
        .exclusions()?
        .seeing(clients.folders().chain(sources.places()).chain(own_folders));
    let walk = Walk {
        leaves_root: true,
        ..Walk::without(root, &exclusions)
    };
    let mut scope = Inventory::new(starts, exclusions.clone());
    let mut wanted = Vec::new();
    for start in &scope.starts {
        if root.is_dir(start) {
            let listing = walk.list(start);
            for (link, target) in listing.aliases {
                scope.links.entry(target).or_default().push(link);
            }
            scope.problems.extend(listing.problems);
            wanted.extend(
                listing
                    .files
                    .iter()
                    .filter(|path| is_candidate(path))
                    .cloned(),
            );
            scope.files.extend(listing.files);
        } else if root.has_entry(start) {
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
    classify_candidates(&mut scope, project, wanted)?;
    samples::leave_out(project, &clients, &mut scope)?;
    // A subagent or a manifest that is named by itself is found among the files, as any other is.
    scope.files.extend(
        scope
            .starts
            .iter()
            .filter(|start| root.is_file(start))
            .cloned(),
    );
    scope.files.sort();
    scope.files.dedup();
    Ok(scope)
}

/// `catalog.md` and `skill.md` are ordinary names too, so place or content must bear them out.
fn classify_candidates(
    scope: &mut Inventory,
    project: &Project,
    candidates: Vec<String>,
) -> Result<()> {
    let (root, patterns_dir) = (project.root(), select::patterns_dir(project)?);
    let team_templates = format!("{TEAM_FOLDER}/templates/");
    for path in candidates {
        let (name, is_named) = (paths::file_name(&path), scope.starts.contains(&path));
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
        if path.contains(&team_templates) {
            continue;
        }
        if name == SKILL_FILE || (skills::is_skill_file(name) && is_meant_as_skill()) {
            scope.skills.push(path);
        } else if is_asset(CATALOG_FILE, "artifact: catalog")
            || is_asset(PATTERN_FILE, "artifact: sub-pattern")
        {
            scope.assets.push(path);
        } else if evals::is_eval_file(&path) {
            scope.evals.push(path);
        }
    }
    Ok(())
}

pub fn nothing_found(scope: &Inventory) -> Error {
    let places = words::listed(scope.starts.iter().map(|start| {
        if start.is_empty() {
            "the root".to_owned()
        } else {
            start.clone()
        }
    }));
    let help = format!(
        "looked for instruction files, {SKILL_FILE}, {CATALOG_FILE}, {PATTERN_FILE}, eval files and {TEAM_FOLDER}; `-C DIR` sets the root"
    );
    Error::request(format!("found nothing to check in {places}"), help)
}

fn is_candidate(path: &str) -> bool {
    [SKILL_FILE, CATALOG_FILE, PATTERN_FILE]
        .iter()
        .any(|name| paths::file_name(path).eq_ignore_ascii_case(name))
        || evals::is_eval_file(path)
}

pub fn lies_in_skills_folder(root: &Root, path: &str) -> bool {
    let absolute = root.absolute(path);
    let folder = client::skills_folder(&absolute);
    folder.ends_with("/skills") && folder == paths::parent(paths::parent(&absolute))
}
