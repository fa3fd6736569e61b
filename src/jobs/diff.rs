//! `diff`: what a change does to agents.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::check;
use super::check::base::Base;
use crate::diagnostics::{Finding, Result, Severity, findings};
use crate::fs::{paths, walk};
use crate::lint::Baseline;
use crate::project::{Comparison, Project};
use crate::repo::instructions::copies;
use crate::repo::{Client, GuidanceMap, Inventory, Mode, Query, Repo, catalogs};
use crate::rules;
use crate::syntax::markdown;

/// What to compare. The fields are the options of `skillrules diff`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// A git revision. The work tree is compared with its merge base.
    pub base: String,
    /// Empty for the clients in use on either side.
    pub clients: Vec<String>,
}

impl Request {
    /// A request for the clients in use.
    pub fn new(base: &str) -> Self {
        Self {
            base: base.to_owned(),
            ..Self::default()
        }
    }
}

/// What a change does to agents.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Changes {
    /// Whether any of the rest has something to say.
    pub changed: bool,
    /// The instruction files of each client.
    pub clients: Vec<ClientChange>,
    /// The skills, by the paths of their `SKILL.md`.
    pub skills: PathChanges,
    /// Those of the edited skills whose name or description differs, so that a model may choose them otherwise.
    pub described_otherwise: Vec<String>,
    /// The hooks and MCP servers that are new, that run something else, or that are removed.
    pub connections: Vec<ConnectionChange>,
    /// The errors and warnings of `check`.
    pub findings: FindingChanges,
    /// What `rules diff` has to say, one line for each table, setting or file.
    pub rules: Vec<String>,
}

/// What changes for one client. Tokens are estimated.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ClientChange {
    /// Its name under `[settings.clients]`.
    pub name: String,
    /// The files that it loads now, and did not.
    pub gains: Vec<String>,
    /// The files that it no longer loads.
    pub loses: Vec<String>,
    /// The files whose text or scope differs.
    pub edited: Vec<String>,
    /// When each of those applies, or did.
    pub scopes: BTreeMap<String, String>,
    /// The tokens that it loaded before the first prompt.
    pub start_before: usize,
    /// The same now.
    pub start_after: usize,
}

/// Some files on the two sides.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PathChanges {
    /// Only in the work tree.
    pub added: Vec<String>,
    /// Only in the base.
    pub removed: Vec<String>,
    /// In both, and not the same.
    pub edited: Vec<String>,
}

/// A hook or an MCP server. What it runs is not given, since that may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ConnectionChange {
    /// `hook` or `MCP server`.
    pub kind: &'static str,
    /// The hook's event, or the server's key.
    pub name: String,
    /// The file that declares it.
    pub path: String,
    /// Whether only the base has it.
    pub is_removed: bool,
}

/// The findings that only one side has.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FindingChanges {
    /// Those of the work tree.
    pub new: Vec<Finding>,
    /// Those of the base.
    pub fixed: Vec<Finding>,
}

/// All that is compared, on one side.
#[derive(Default)]
struct Side {
    /// For each client, each file's scope and comparable text.
    loaded: Vec<BTreeMap<String, (String, String)>>,
    starts: Vec<usize>,
    /// Each skill's name and description, and a checksum of its files.
    skills: BTreeMap<String, (String, String)>,
    connections: Vec<(ConnectionChange, serde_json::Value)>,
}

/// Compares the work tree with the merge base.
pub fn run(project: &Project, request: &Request) -> Result<Changes> {
    let repo = &project.repo()?;
    let base = Base::of(repo, &request.base, &[])?;
    let inventory = Inventory::find(repo, &[])?;
    let clients = [
        repo.named_or_audience(&request.clients)?,
        base.repo.named_or_audience(&request.clients)?,
    ]
    .concat();
    let names: Vec<String> = clients
        .iter()
        .map(|client| &client.name)
        .collect::<IndexSet<_>>()
        .into_iter()
        .cloned()
        .collect();
    let now = Side::of(repo, &inventory, &names)?;
    let then = base
        .inventory
        .as_ref()
        .map(|inventory| Side::of(&base.repo, inventory, &names))
        .transpose()?
        .unwrap_or_default();

    let clients: Vec<ClientChange> = names
        .into_iter()
        .enumerate()
        .map(|(position, name)| ClientChange::between(name, position, &then, &now))
        .collect();
    let skills = PathChanges::between(&then.skills, &now.skills);
    let described_otherwise = skills
        .edited
        .iter()
        .filter(|path| then.skills[*path].0 != now.skills[*path].0)
        .cloned()
        .collect();
    let connections = ConnectionChange::between(&then, &now);
    let findings = FindingChanges::between(&base, repo, &inventory)?;
    let rules = rule_changes(&base)?;
    let is_moved = |client: &ClientChange| {
        !client.scopes.is_empty() || client.start_before != client.start_after
    };
    let has_more = !(connections.is_empty()
        && findings.new.is_empty()
        && findings.fixed.is_empty()
        && rules.is_empty());
    Ok(Changes {
        changed: clients.iter().any(is_moved) || skills != PathChanges::default() || has_more,
        clients,
        skills,
        described_otherwise,
        connections,
        findings,
        rules,
    })
}

fn rule_changes(base: &Base<'_>) -> Result<Vec<String>> {
    let Ok(comparison @ Comparison { old, new, .. }) = &base.policies else {
        return Ok(vec![
            "the rules of the base cannot be loaded, so they were not compared".to_owned(),
        ]);
    };
    let files =
        comparison.changed_files(|policy| catalogs::folders(&policy.site, &policy.rules, true))?;
    Ok(rules::diff::diff(&old.rules, &new.rules)
        .with_files(files, comparison.uncompared())
        .summary())
}

impl Side {
    fn of(repo: &Repo<'_>, inventory: &Inventory, names: &[String]) -> Result<Self> {
        let clients: Vec<&Client> = repo.named_or_audience(names)?;
        let map = GuidanceMap::of(repo, inventory, &clients)?;
        let (received, _) = map.received(
            &[&map.files],
            Query {
                include_optional: true,
                ..Query::default()
            },
        )?;
        let loaded = received[0].iter().enumerate().map(|(position, received)| {
            let files = received.loaded.selected.iter().flat_map(|file| {
                file.copies
                    .iter()
                    .chain([&file.path])
                    .map(move |path| (path, file))
            });
            let files = files.map(|(path, file)| {
                let globs = map
                    .file(position, path)
                    .map(|file| file.activation.globs.listed());
                let scope = match (file.mode, &file.folder) {
                    (Mode::Always, None) => "always".to_owned(),
                    (Mode::Always, Some(folder)) => format!("in {folder}"),
                    (Mode::Path, _) => {
                        format!("for {}", globs.or(file.glob.clone()).unwrap_or_default())
                    }
                    (Mode::Description, _) => "when its description fits".to_owned(),
                    (Mode::Manual, _) => "on request".to_owned(),
                };
                (path.clone(), (scope, file.comparable.clone()))
            });
            files.collect()
        });
        let loaded = loaded.collect();
        let starts = clients
            .iter()
            .map(|client| Ok(repo.session_start(client)?.tokens()))
            .collect::<Result<_>>()?;

        let pages = inventory.files_by_skill(repo.clients()?);
        let skills = inventory.skills.iter().map(|path| {
            let described = ["name", "description"]
                .map(|key| crate::repo::inventory::declared(repo, path, key).unwrap_or_default());
            let files = pages
                .get(path.as_str())
                .into_iter()
                .flatten()
                .copied()
                .chain([path.as_str()]);
            let sums = files.map(|file| checksum_of(repo, paths::parent(path), file));
            (path.clone(), (described.join("\n"), sums.collect()))
        });

        let mut connections = Vec::new();
        for file in inventory.configs(repo)?.read {
            let entries = file
                .servers()
                .map(|entry| ("MCP server", entry))
                .chain(file.hooks().into_iter().map(|entry| ("hook", entry)));
            connections.extend(entries.map(|(kind, entry)| {
                (
                    ConnectionChange {
                        kind,
                        name: entry.name,
                        path: file.data.path.clone(),
                        is_removed: false,
                    },
                    entry.fields,
                )
            }));
        }
        Ok(Self {
            loaded,
            starts,
            skills: skills.collect(),
            connections,
        })
    }
}

/// Of a file's place in the skill's `folder`, and of what it holds. Line endings make no difference to a text.
fn checksum_of(repo: &Repo<'_>, folder: &str, path: &str) -> String {
    // A Markdown file is read as a document, since the checks want it too.
    let document = markdown::has_extension(path)
        .then(|| repo.document(path).ok())
        .flatten();
    let content = document
        .map(|document| copies::checksum(document.content()))
        .unwrap_or_else(|| copies::file_checksum(&repo.root().bytes(path).unwrap_or_default()));
    copies::checksum_of([
        paths::below(path, folder).unwrap_or(path).as_bytes(),
        content.as_bytes(),
    ])
}

impl ConnectionChange {
    fn between(then: &Side, now: &Side) -> Vec<Self> {
        let only = |side: &Side, other: &Side| -> Vec<Self> {
            let entries = side
                .connections
                .iter()
                .filter(|entry| !other.connections.contains(entry));
            entries.map(|(connection, _)| connection.clone()).collect()
        };
        let mut changes = only(now, then);
        // An entry that has changed is among the new ones already.
        let mut removed = only(then, now);
        removed.retain(|connection| !changes.contains(connection));
        changes.extend(removed.into_iter().map(|connection| Self {
            is_removed: true,
            ..connection
        }));
        changes
    }
}

impl PathChanges {
    fn between<T: PartialEq>(then: &BTreeMap<String, T>, now: &BTreeMap<String, T>) -> Self {
        let only = |side: &BTreeMap<String, T>, other: &BTreeMap<String, T>| {
            side.keys()
                .filter(|path| !other.contains_key(*path))
                .cloned()
                .collect()
        };
        let edited = now
            .iter()
            .filter(|(path, value)| then.get(*path).is_some_and(|old| old != *value));
        Self {
            added: only(now, then),
            removed: only(then, now),
            edited: edited.map(|(path, _)| path.clone()).collect(),
        }
    }
}

impl ClientChange {
    fn between(name: String, position: usize, then: &Side, now: &Side) -> Self {
        let none = BTreeMap::new();
        let (old, new) = (
            then.loaded.get(position).unwrap_or(&none),
            &now.loaded[position],
        );
        let PathChanges {
            added,
            removed,
            edited,
        } = PathChanges::between(old, new);
        let scopes = added
            .iter()
            .chain(&removed)
            .chain(&edited)
            .filter_map(|path| {
                let scope = match (old.get(path), new.get(path)) {
                    (Some((old, _)), Some((new, _))) if old != new => {
                        format!("{new}, and was {old}")
                    }
                    (old, new) => new.or(old)?.0.clone(),
                };
                Some((path.clone(), scope))
            });
        Self {
            name,
            scopes: scopes.collect(),
            gains: added,
            loses: removed,
            edited,
            start_before: then.starts.get(position).copied().unwrap_or(0),
            start_after: now.starts[position],
        }
    }
}

impl FindingChanges {
    fn between(base: &Base<'_>, repo: &Repo<'_>, inventory: &Inventory) -> Result<Self> {
        let request = check::Request::default();
        // The base is read through one pipe from git, which leaves a core free.
        let (now, then) = walk::both(
            inventory.files.len(),
            || check::inspect_with_policy(repo, &request, inventory),
            || base.findings(&request),
        );
        let mut sides = [now?.found, then?];
        for side in &mut sides {
            side.retain(|finding| finding.severity > Severity::Info);
        }
        let [of_now, of_then] = sides
            .each_ref()
            .map(|side| Baseline::of(repo.root(), side.iter()));
        let [mut new, mut fixed] = sides;
        of_then.hide(&mut new);
        of_now.hide(&mut fixed);
        new.extend(base.unchanged_versions(repo, inventory)?);
        for side in [&mut new, &mut fixed] {
            findings::sort(side);
            repo.root().redact(side);
        }
        Ok(Self { new, fixed })
    }
}
