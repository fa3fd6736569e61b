//! Gathering the paths of a request, from its arguments, its list and git.

use super::Request;
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Error, Result};
use crate::fs::{Root, Walk, git};
use crate::repo::{Repo, RequestedPaths};

/// The paths that `request` names, or the whole root if it names none.
pub fn of(repo: &Repo<'_>, request: &Request) -> Result<RequestedPaths> {
    let Repo {
        tree, exclusions, ..
    } = repo;
    let mut scope = RequestedPaths {
        typed: typed_paths(repo.root(), request)?,
        ..RequestedPaths::default()
    };
    let changed = request
        .changed
        .as_ref()
        .map(|revision| git::changed_files(repo.root(), revision));
    let changed = changed.transpose()?.unwrap_or_default();
    let most = repo.root().limits.request_paths;
    if scope.typed.len() + changed.len() > most {
        let message = format!("the request has more than the limit of {most} paths");
        return Err(Error::request(message, raise_limit("request_paths")));
    }
    if !request.has_scope() {
        scope.folders.push(tree.root.clone());
    }
    for given in scope.typed.iter().chain(&changed) {
        let path = repo.root().argument(given)?;
        let path = tree.locate(&path).ok_or_else(|| {
            let message = format!("{given} is outside the repository");
            Error::request(message, "paths count from the root, which `-C DIR` sets")
        })?;
        if given.ends_with(['/', '\\']) || tree.top.is_dir(&path) {
            scope.folders.push(path);
        } else if !exclusions.excludes(&tree.top, &path) {
            scope.named_files.push(path);
        }
    }
    scope.folders.sort_unstable();
    scope.folders.dedup();
    scope.files.clone_from(&scope.named_files);
    for folder in &scope.folders {
        scope
            .files
            .extend(Walk::without(&tree.top, exclusions).list(folder).files);
    }
    scope.files.sort_unstable();
    scope.files.dedup();
    Ok(scope)
}

fn typed_paths(root: &Root, request: &Request) -> Result<Vec<String>> {
    let mut given = request.paths.clone();
    if let Some(list) = &request.files {
        let (_, text) = root.read_source(list)?;
        let lines = text
            .split(['\n', '\r', '\0'])
            .map(str::trim)
            .filter(|line| !line.is_empty());
        given.extend(
            lines
                .take(root.limits.request_paths + 1)
                .map(git::unquoted_path),
        );
    }
    Ok(given)
}
