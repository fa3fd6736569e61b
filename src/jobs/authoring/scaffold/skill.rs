//! The scaffold of a skill, from its classification.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::json;

use super::fields::{GivenFields, Takes};
use super::plugin::{Host, SKILL_DIR};
use super::{Destination, Outcome, TEMPLATES, breach, check_name};
use crate::diagnostics::{Error, Result};
use crate::fs::{Change, paths};
use crate::jobs::authoring::classify::{Blueprint, Classification};
use crate::repo::{NEW, Repo, SKILL_FILE};
use crate::syntax::frontmatter;
use crate::text::placeholders;

pub struct SkillScaffold {
    pub name: String,
    pub description: String,
    pub client: Option<String>,
    pub eval_shape: Option<String>,
    pub language: Option<String>,
    pub stages: Vec<String>,
    /// The marketplace entry to list it in, where there are several.
    pub plugin: Option<String>,
}

/// One file to write. Templates get its path, and when the skill should load it.
#[derive(Serialize)]
struct ScaffoldFile<'s> {
    path: String,
    load: String,
    #[serde(skip)]
    template: String,
    #[serde(skip)]
    stage: Option<&'s str>,
}

impl SkillScaffold {
    /// Asked before the interview, so that nobody answers it for a skill that cannot be written.
    pub fn folder(&self, repo: &Repo<'_>, destination: &Destination) -> Result<String> {
        let settings = NEW.read(repo.rules())?;
        [&self.name]
            .into_iter()
            .chain(&self.stages)
            .try_for_each(|name| check_name(name))?;
        if let Some(rule) = breach("description", &self.description) {
            return Err(Error::request(
                rule,
                "say what the skill does and when to use it",
            ));
        }
        let clients = repo.clients()?;
        let usual = clients.named(&settings.client)?;
        let chosen = clients.named(self.client.as_ref().unwrap_or(&settings.client))?;
        let host = Host::find(repo, destination, self.client.as_deref())?;
        let skills_folder = host
            .as_ref()
            .map(|host| &host.skills)
            .or(chosen.folders.first())
            .or(usual.folders.first());
        destination.folder(repo, skills_folder.map_or("", String::as_str), &self.name)
    }

    pub fn write(
        &self,
        repo: &Repo<'_>,
        classification: Classification,
        examples: &[String],
        destination: &Destination,
        fields: &mut GivenFields<'_>,
    ) -> Result<Outcome> {
        let rules = repo.rules();
        let root = repo.root();
        let settings = NEW.read(rules)?;
        let folder = self.folder(repo, destination)?;
        let clients = repo.clients()?;
        let client = clients.named(self.client.as_ref().unwrap_or(&settings.client))?;
        let stages = if self.stages.is_empty() {
            &settings.stages
        } else {
            &self.stages
        };
        let stages: IndexSet<&str> = stages.iter().map(String::as_str).collect();
        let host = Host::find(repo, destination, self.client.as_deref())?;
        let script = classification.script(rules, self.language.as_deref())?;
        let blueprints = classification.blueprints(rules, self.eval_shape.as_deref(), &script)?;
        let files: Vec<ScaffoldFile<'_>> = blueprints
            .iter()
            .flat_map(|blueprint| self.files(blueprint, &classification, &stages))
            .collect();

        let is_for_host = self.client.is_some()
            && clients
                .plugin_host()
                .is_some_and(|host| host.name == client.name);
        let skill_dir = match host {
            Some(_) if is_for_host => SKILL_DIR,
            Some(_) => ".",
            None => &folder,
        };
        let mut context = json!({
            "name": self.name,
            "description": self.description,
            "examples": examples,
            "path": folder,
            "plugin": host.as_ref().map(|host| &host.name),
            "skill_dir": skill_dir,
            "hook_dir": host.as_ref().map_or(folder.clone(), |host| host.in_hook(&folder)),
            "script": script,
            "portable": self.client.is_none(),
            "stages": stages,
            "client": client.name,
            "accepts": clients.keys(client).collect::<Vec<_>>(),
            "todo": settings.marker,
            "skill": classification,
            "facts": classification.facts(rules),
            "files": files,
        });
        let mut changes = Vec::new();
        let mut client_keys = Vec::new();
        for file in &files {
            let placed = match (file.path.strip_prefix('/'), &host) {
                (Some(from_root), Some(host)) => root.confine("", &host.relocate(from_root)),
                (Some(from_root), None) => root.confine("", from_root),
                (None, _) => root.confine(&folder, &file.path),
            };
            let path = placed.map_err(|error| Error::rules(error.finding(&file.path)))?;
            context["stage"] = file.stage.into();
            let mut content = repo.render(&file.template, &context)?;
            let is_subagent = clients.iter().any(|client| {
                paths::is_below_any(file.path.trim_start_matches('/'), &client.agent_folders)
            });
            if file.path == SKILL_FILE {
                client_keys = keys_of(repo, &content);
                client_keys.retain(|key| !clients.settings.keys.contains(key));
                content = fields.complete(repo, "skill", Takes::All, &path, content)?;
            } else if is_subagent {
                content = fields.complete(repo, "subagent", Takes::Declared, &path, content)?;
            }
            changes.push(Change::write(path, content));
        }
        let mut notes = Vec::new();
        let outcome = destination.write(repo, folder, changes, |folder| {
            super::plugin::listing(repo, folder, self.plugin.as_deref(), &mut notes)
        })?;
        Ok(Outcome {
            client_keys,
            notes,
            classification: Some(classification),
            ..outcome
        })
    }

    /// One for each stage if its path has `{stage}`, and else just one.
    fn files<'s>(
        &self,
        blueprint: &Blueprint,
        classification: &Classification,
        stages: &IndexSet<&'s str>,
    ) -> Vec<ScaffoldFile<'s>> {
        let file = |stage: Option<&'s str>| {
            let filled = |text: &str| {
                placeholders::fill_from(
                    text,
                    &[("name", &self.name), ("stage", stage.unwrap_or_default())],
                )
            };
            let template = template_for(&blueprint.row, &blueprint.path, &classification.archetype);
            ScaffoldFile {
                path: filled(&blueprint.path),
                load: filled(&blueprint.load),
                template,
                stage,
            }
        };
        if blueprint.path.contains("{stage}") {
            stages.iter().map(|stage| file(Some(stage))).collect()
        } else {
            vec![file(None)]
        }
    }
}

/// The frontmatter's keys. A team's template may write none, and `check` reports that.
fn keys_of(repo: &Repo<'_>, skill: &str) -> Vec<String> {
    let parsed = frontmatter::parse(SKILL_FILE, skill, &repo.root().limits).ok();
    let fields = parsed.as_ref().and_then(|(fields, _)| fields.as_object());
    fields.map_or_else(Vec::new, |fields| fields.keys().cloned().collect())
}

/// `new/ROW/FILE.j2`, or for the skill's own file its archetype's template.
pub fn template_for(row: &str, path: &str, archetype: &str) -> String {
    if path == SKILL_FILE {
        return format!("{TEMPLATES}/template-{archetype}.md.j2");
    }
    let file = paths::file_name(path)
        .trim_start_matches('.')
        .replace(['{', '}'], "");
    format!("{TEMPLATES}/{row}/{file}.j2")
}
