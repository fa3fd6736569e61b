//! `audit`: what reaches each client, where, and at what cost.

mod advice;
mod areas;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::areas::AreaKind;
use super::check;
use super::init::tables::AGENTS;
use crate::diagnostics::{Code, Report, Result, Summary};
use crate::fs::{paths, walk};
use crate::project::Project;
use crate::repo::{
    Client, Guidance, GuidanceMap, Inventory, Query, Received, Repo, SessionStart, skills,
};

/// What to audit. The fields are the options of `skillrules audit`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Empty for the clients in use.
    pub clients: Vec<String>,
}

/// What reaches each client, for a user with an empty home folder.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Audit {
    /// The name of the root's folder.
    pub project: String,
    /// The clients, in the order of the columns.
    pub clients: Vec<ClientAudit>,
    /// The start, and then the other areas, those with the largest gaps first.
    pub areas: Vec<Area>,
    /// The files that some client loads at the start, the costliest first.
    pub always_on: Vec<AlwaysOn>,
    /// How many skills some client's folder or some enabled plugin has.
    pub skills: usize,
    /// The counts of `check`.
    pub summary: Summary,
    /// At most three things to do, the most pressing first.
    pub advice: Vec<String>,
}

/// A file that every session of some clients pays for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AlwaysOn {
    /// The file, from the root.
    pub path: String,
    /// Its estimated tokens.
    pub tokens: usize,
    /// The clients that load it.
    pub clients: Vec<String>,
}

/// One client's session.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ClientAudit {
    /// Its name under `[settings.clients]`.
    pub name: String,
    /// What it loads before the first prompt.
    pub start: Start,
    /// How many skills its model is offered then.
    pub skills_offered: usize,
    /// Whether our hook gives it what it does not load, so that it misses nothing.
    pub has_hook: bool,
    #[serde(skip)]
    can_be_hooked: bool,
}

/// What a client loads before the first prompt. Tokens are estimated.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Start {
    /// The instruction files, with their imports.
    pub files: Vec<String>,
    /// Of all of them. A file that is loaded twice counts twice.
    pub instruction_tokens: usize,
    /// Of the names and descriptions of skills and commands.
    pub skill_tokens: usize,
}

/// Some files of the repository, and the guidance that each client gets for them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Area {
    /// A folder, or a rule's globs.
    pub path: String,
    /// What makes it an area.
    pub kind: AreaKind,
    /// Whether it is a package's folder.
    pub is_package: bool,
    /// By the client's name.
    pub clients: IndexMap<String, AreaReach>,
}

/// What one client gets for an area.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AreaReach {
    /// The instruction files, as `select --client` gives them, with those of the start.
    pub files: Vec<String>,
    /// Their estimated tokens.
    pub tokens: usize,
    /// The files that apply here and do not reach it, beyond those that it misses at the start.
    pub misses: Vec<String>,
    /// The estimated tokens of the missed files. With the hook, those of the files that it supplies.
    pub missed_tokens: usize,
}

/// Audits the project. A fault in a file is counted in the summary, and is no error.
pub fn run(project: &Project, request: &Request) -> Result<Audit> {
    let repo = &project.repo()?;
    let clients = repo.named_or_audience(&request.clients)?;
    let inventory = Inventory::find(repo, &[])?;
    let mut findings = check::inspect_with_policy(repo, &check::Request::default(), &inventory)?;
    findings
        .found
        .retain(|finding| !finding.is(Code::HistoryUnknown));
    repo.root().redact(&mut findings.found);
    let report = Report::new(findings.found, findings.files);

    let starts = walk::map_all(&clients, |client| repo.session_start(client))
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    let audits = clients
        .iter()
        .zip(&starts)
        .map(|(client, start)| of_client(repo, client, start))
        .collect::<Result<Vec<_>>>()?;
    let folders: Vec<String> = repo.clients()?.folders().map(str::to_owned).collect();
    let kept = inventory.skills.iter().filter(|path| {
        inventory
            .aliases_of(path)
            .any(|way| paths::is_below_any(&way, &folders))
    });
    let areas = areas(repo, &inventory, &clients, &audits)?;
    Ok(Audit {
        project: paths::file_name(&repo.root().absolute("")).to_owned(),
        advice: advice::of(&audits, &areas, &report.findings),
        clients: audits,
        areas,
        skills: distinct_skills(
            repo,
            kept.chain(starts.iter().flat_map(|start| &start.offered_skills)),
        ),
        always_on: always_on(&clients, &starts),
        summary: report.summary,
    })
}

/// Copies of one skill for several clients are one skill.
fn distinct_skills<'p>(repo: &Repo<'_>, skill_files: impl Iterator<Item = &'p String>) -> usize {
    skill_files
        .map(|path| skills::folder_name(repo.root(), path))
        .collect::<BTreeSet<_>>()
        .len()
}

fn always_on(clients: &[&Client], starts: &[Arc<SessionStart>]) -> Vec<AlwaysOn> {
    let mut files: IndexMap<&str, AlwaysOn> = IndexMap::new();
    for (client, start) in clients.iter().zip(starts) {
        for Guidance { path, tokens, .. } in &start.files {
            let file = files.entry(path).or_insert_with(|| AlwaysOn {
                path: path.clone(),
                tokens: *tokens,
                clients: Vec::new(),
            });
            file.clients.push(client.name.clone());
        }
    }
    files
        .sorted_by(|_, a, _, b| b.tokens.cmp(&a.tokens))
        .map(|(_, file)| file)
        .collect()
}

fn of_client(repo: &Repo<'_>, client: &Client, start: &SessionStart) -> Result<ClientAudit> {
    Ok(ClientAudit {
        name: client.name.clone(),
        start: Start {
            files: paths_of(&start.files),
            instruction_tokens: start.instruction_tokens,
            skill_tokens: start.skill_tokens,
        },
        skills_offered: distinct_skills(repo, start.offered_skills.iter()),
        has_hook: repo.is_hooked(client),
        can_be_hooked: AGENTS.read(repo.rules())?.contains_key(&client.name),
    })
}

fn areas(
    repo: &Repo<'_>,
    inventory: &Inventory,
    clients: &[&Client],
    audits: &[ClientAudit],
) -> Result<Vec<Area>> {
    let map = GuidanceMap::of(repo, inventory, clients)?;
    let found = areas::find(repo, inventory, &map)?;
    let (received, answers) = map.received(
        &found.iter().map(|area| &*area.files).collect::<Vec<_>>(),
        Query::default(),
    )?;
    let areas = found.into_iter().zip(answers).map(|(area, answer)| {
        let reaches = audits.iter().zip(&received[answer]).zip(&received[0]).map(
            |((client, Received { loaded, misses }), start)| {
                let beyond_start = misses
                    .iter()
                    .filter(|miss| area.kind == AreaKind::Start || !start.misses.contains(miss));
                let reach = AreaReach {
                    files: paths_of(&loaded.selected),
                    tokens: loaded.tokens.selected,
                    missed_tokens: beyond_start.clone().map(|(_, tokens)| tokens).sum(),
                    misses: beyond_start
                        .filter(|_| !client.has_hook)
                        .map(|(path, _)| path.clone())
                        .collect(),
                };
                (client.name.clone(), reach)
            },
        );
        Area {
            clients: reaches.collect(),
            path: area.path,
            kind: area.kind,
            is_package: area.is_package,
        }
    });
    let mut areas: Vec<Area> = areas.collect();
    areas[1..].sort_by_cached_key(|area| {
        let reaches = area.clients.values();
        let gap: usize = reaches
            .clone()
            .filter(|reach| !reach.misses.is_empty())
            .map(|reach| reach.missed_tokens)
            .sum();
        (
            area.kind == AreaKind::Package,
            Reverse(gap),
            Reverse(reaches.map(|reach| reach.tokens).max()),
        )
    });
    Ok(areas)
}

fn paths_of(files: &[Guidance]) -> Vec<String> {
    files.iter().map(|file| file.path.clone()).collect()
}
