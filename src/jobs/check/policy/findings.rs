//! Rows of `[collect.findings]` that can never fire or never fix, for reasons that only `check` knows.

use crate::diagnostics::{Code, Finding, Result};
use crate::fs::paths;
use crate::lint::{BODY_FACTS, FILE_KIND, FileKind, TEAM_FINDINGS};
use crate::repo::{
    CATALOG_FILE, Client, Clients, PATTERN_FILE, PLUGINS, PluginLayout, SKILL_FILE, Sources,
};
use crate::rules::{Row, Rules, VERSION};
use crate::text::words;

pub fn idle_rows(rules: &Rules) -> Vec<Finding> {
    let rows: Vec<&Row> = rules.team_rows(TEAM_FINDINGS.name).collect();
    let Some(names) = rows.first().and_then(|_| FileNames::load(rules).ok()) else {
        return Vec::new();
    };
    let faults = rows.into_iter().flat_map(|row| {
        let faults = [
            lacking_fact(row),
            names.other_kind(row),
            idle_replacement(row),
        ]
        .into_iter()
        .flatten();
        faults.map(move |(fault, help)| {
            let finding = Finding::warning(
                Code::RulesUnreachable,
                "",
                format!("`{}.{}` {fault}", TEAM_FINDINGS.name, row.id()),
            );
            rules.at_row(row, finding.help(help))
        })
    });
    faults.collect()
}

/// What is wrong, read on from the row's name, and what to do.
type RowFault = Option<(String, String)>;

fn kinds_of(row: &Row) -> impl Iterator<Item = FileKind> + Clone {
    FileKind::ALL
        .into_iter()
        .filter(|kind| row.admits(FILE_KIND.name, &kind.to_string()))
}

fn lacking_fact(row: &Row) -> RowFault {
    kinds_of(row).next()?;
    let has_all = |kind: FileKind| row.tested_names().all(|fact| kind.has(fact));
    if kinds_of(row).any(has_all) {
        return None;
    }
    let fact = row
        .tested_names()
        .find(|fact| !kinds_of(row).any(|kind| kind.has(fact)))
        .or(row.tested_names().last())?;
    let holders = FileKind::ALL
        .into_iter()
        .filter(|kind| kind.has(fact))
        .map(|kind| kind.to_string());
    Some((
        format!("can never fire: nothing that it sees has `{fact}` and its other facts"),
        format!("`{fact}` is a fact of {}", words::quoted(holders)),
    ))
}

fn idle_replacement(row: &Row) -> RowFault {
    let answer = row.answer();
    let replacement = answer["replace"].as_str()?;
    let Some(fact) = row.tested_names().find(|fact| BODY_FACTS.contains(fact)) else {
        return Some((
            "has a `replace`, and matches no text to put it in".to_owned(),
            format!("test one of {}", words::quoted(BODY_FACTS)),
        ));
    };
    let help = "narrow the pattern, as with `\\b`, so that a fixed file passes";
    (!row.locate(fact, replacement).is_empty()).then(|| {
        (
            "matches its own `replace`, so it fixes nothing".to_owned(),
            help.to_owned(),
        )
    })
}

/// What tells a file's kind from its path alone.
struct FileNames {
    clients: Clients,
    sources: Sources,
    plugins: PluginLayout,
}

impl FileNames {
    fn load(rules: &Rules) -> Result<Self> {
        Ok(Self {
            clients: Clients::load(rules)?,
            sources: Sources::load(rules)?,
            plugins: PLUGINS.read(rules)?,
        })
    }

    fn other_kind(&self, row: &Row) -> RowFault {
        let (path, kinds) = row.wanted_texts("path").into_iter().find_map(|path| {
            let kinds = self.kinds_at(path);
            (!kinds.is_empty() && !kinds_of(row).any(|kind| kinds.contains(&kind)))
                .then_some((path, kinds))
        })?;
        let help = format!(
            "let `file_kind` be `{}`; in a file of an older version, a row keeps to skills, catalogs and patterns until you write `version = {VERSION}`",
            kinds[0]
        );
        Some((
            format!("never sees {path}, whose kind is `{}`", kinds[0]),
            help,
        ))
    }

    /// What the files that `glob` matches can be. Empty if the glob does not say.
    fn kinds_at(&self, glob: &str) -> Vec<FileKind> {
        let ends_in =
            |names: &[String]| names.iter().any(|name| paths::before(glob, name).is_some());
        let mut rests = paths::steps(glob).map(|(_, rest)| rest);
        let by_client = |rest: &str, client: &Client| {
            let mut configs = client
                .settings_files
                .iter()
                .chain(client.mcp_files.keys())
                .chain(client.hook_files.keys());
            if paths::is_below_any(rest, &client.command_folders) {
                Some(vec![FileKind::Command])
            } else if paths::is_below_any(rest, &client.agent_folders) {
                Some(vec![FileKind::Subagent])
            } else {
                configs.any(|name| name == rest).then(|| {
                    vec![
                        FileKind::ClientSettings,
                        FileKind::McpServer,
                        FileKind::Hook,
                    ]
                })
            }
        };
        match paths::file_name(glob) {
            SKILL_FILE => vec![FileKind::Skill],
            CATALOG_FILE => vec![FileKind::Catalog],
            PATTERN_FILE => vec![FileKind::Pattern],
            _ if ends_in(&self.plugins.marketplaces) => {
                vec![FileKind::Marketplace, FileKind::Plugin]
            }
            _ if ends_in(&self.plugins.manifests) => {
                vec![FileKind::Plugin, FileKind::McpServer, FileKind::Hook]
            }
            _ => rests
                .find_map(|rest| {
                    let is_instructions = self.sources.iter().any(|source| {
                        source.has_file(rest)
                            || source
                                .places()
                                .any(|place| paths::below(rest, place).is_some())
                    });
                    is_instructions
                        .then(|| vec![FileKind::Instructions, FileKind::ClientStart])
                        .or_else(|| {
                            self.clients
                                .iter()
                                .find_map(|client| by_client(rest, client))
                        })
                })
                .unwrap_or_default(),
        }
    }
}
