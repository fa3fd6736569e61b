//! The things in a repository that a team's rows are asked about.

use std::collections::HashSet;

use super::Subject;
use crate::diagnostics::{Finding, Result};
use crate::lint::{CheckedSkill, FileKind, Findings, Linter, Page};
use crate::repo::catalogs::catalog;
use crate::repo::{ConfigEntry, DocumentKind, plugins};
use crate::syntax::{DataFile, frontmatter};

pub fn check_page(linter: &Linter<'_>, page: &Page<'_>) -> Result<Vec<Finding>> {
    let kind = match page.kind {
        DocumentKind::Skill => FileKind::Skill,
        DocumentKind::PageOf(_) => FileKind::SkillPage,
        DocumentKind::Command => FileKind::Command,
        DocumentKind::Subagent | DocumentKind::PluginSubagent => FileKind::Subagent,
        DocumentKind::Asset if catalog::is_catalog(page.path) => FileKind::Catalog,
        DocumentKind::Asset => FileKind::Pattern,
        DocumentKind::Instructions => FileKind::Instructions,
    };
    if !linter.team.sees(kind) {
        return Ok(Vec::new());
    }
    let text = page.document.content();
    let yaml = frontmatter::fences(text).map_or(0..0, |fences| fences.yaml);
    let mut file = DataFile::from_yaml(
        page.path,
        text[..yaml.end].to_owned(),
        page.document.frontmatter().values.clone(),
        yaml,
    );
    if page.kind == DocumentKind::Asset {
        file = file
            .clone()
            .conformed(crate::lint::catalogs::schema_for(linter, page.path))
            .unwrap_or(file);
    }
    let is_of_skill = matches!(kind, FileKind::Skill | FileKind::SkillPage);
    let instructions = linter
        .instructions
        .read
        .iter()
        .find(|read| kind == FileKind::Instructions && read.shown == page.path);
    let subject = Subject {
        client: if is_of_skill {
            &linter.client_for(page.skill())?.name
        } else {
            ""
        },
        page: Some(page),
        folder: page.is_skill_file().then(|| page.skill_folder()),
        load_mode: instructions.map(|file| file.activation.mode),
        ..Subject::in_file(kind, &file)
    };
    subject.findings(linter)
}

pub fn check_beyond_pages(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    if linter.team.rows.is_empty() {
        return Ok(Findings::default());
    }
    let found = [
        linked_instructions(linter)?,
        manifests(linter)?,
        configs(linter)?,
        whole_repository(linter)?,
    ];
    Ok(found.concat().into())
}

/// A symlink's text is checked under its target's path. Rows that only the link's path meets are asked here.
fn linked_instructions(linter: &Linter<'_>) -> Result<Vec<Finding>> {
    let root = linter.repo.root();
    let mut findings = Vec::new();
    for link in linter
        .instructions
        .read
        .iter()
        .filter(|file| root.is_link(&file.shown))
    {
        let target = root.real(&link.shown);
        let mut found = check_page(
            linter,
            &Page::new(&link.shown, DocumentKind::Instructions, &link.document),
        )?;
        found.retain(|finding| {
            linter
                .team
                .rows
                .iter()
                .any(|row| row.id() == finding.code && !row.admits("path", &target))
        });
        findings.extend(found);
    }
    Ok(findings)
}

fn manifests(linter: &Linter<'_>) -> Result<Vec<Finding>> {
    let manifests = linter.inventory.manifests(linter.clients);
    let with_manifest: HashSet<&str> = manifests
        .iter()
        .filter(|manifest| !manifest.is_marketplace)
        .map(|manifest| manifest.folder)
        .collect();
    let mut findings = Vec::new();
    for manifest in &manifests {
        let Ok(Some(file)) = plugins::read_json(linter.repo.root(), manifest.path) else {
            continue;
        };
        if !manifest.is_marketplace {
            findings.extend(
                Subject {
                    folder: Some(manifest.folder),
                    ..Subject::in_file(FileKind::Plugin, &file)
                }
                .findings(linter)?,
            );
            continue;
        }
        findings.extend(Subject::in_file(FileKind::Marketplace, &file).findings(linter)?);
        // A plugin needs no manifest, and its entry then stands for one.
        let layout = &linter.inventory.layout;
        let entries = file.value[&layout.keys.entries]
            .as_array()
            .into_iter()
            .flatten()
            .enumerate();
        for (index, fields) in
            entries.filter(|_| !manifest.is_foreign && linter.inventory.is_whole_root())
        {
            let folder = layout
                .source_folder(&file.value, fields)
                .and_then(|source| linter.repo.root().confine(manifest.folder, &source).ok());
            if let Some(folder) = folder.filter(|folder| {
                !with_manifest.contains(folder.as_str()) && linter.repo.root().is_dir(folder)
            }) {
                let at = &[layout.keys.entries.clone(), index.to_string()];
                findings.extend(
                    Subject {
                        fields,
                        at,
                        folder: Some(&folder),
                        ..Subject::in_file(FileKind::Plugin, &file)
                    }
                    .findings(linter)?,
                );
            }
        }
    }
    Ok(findings)
}

fn configs(linter: &Linter<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for config in &linter.configs.read {
        let whole = |kind| Subject {
            client: &config.client.name,
            ..Subject::in_file(kind, &config.data)
        };
        if !config.is_manifest {
            findings.extend(whole(FileKind::ClientSettings).findings(linter)?);
        }
        let servers = config.servers().map(|entry| (FileKind::McpServer, entry));
        for (kind, ConfigEntry { name, at, fields }) in servers.chain(
            config
                .hooks()
                .into_iter()
                .map(|entry| (FileKind::Hook, entry)),
        ) {
            findings.extend(
                Subject {
                    name: Some(&name),
                    at: &at,
                    fields: &fields,
                    ..whole(kind)
                }
                .findings(linter)?,
            );
        }
    }
    Ok(findings)
}

fn whole_repository(linter: &Linter<'_>) -> Result<Vec<Finding>> {
    if !linter.inventory.is_whole_root() {
        return Ok(Vec::new());
    }
    let mut findings = Subject {
        folder: Some(""),
        ..Subject::new(FileKind::Repository, "")
    }
    .findings(linter)?;
    if linter.team.sees(FileKind::ClientStart) {
        for client in linter.repo.clients_in_use()? {
            let start = linter.repo.session_start(client)?;
            let path = start.costliest_file().map_or("", |file| &file.path);
            let subject = Subject {
                client: &client.name,
                name: Some(&client.name),
                tokens: Some(start.tokens()),
                ..Subject::new(FileKind::ClientStart, path)
            };
            findings.extend(subject.findings(linter)?);
        }
    }
    Ok(findings)
}
