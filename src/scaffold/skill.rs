//! The scaffold of a skill, from its classification.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::json;

use super::{Destination, Outcome, TEMPLATES, breach, check_name};
use crate::classify::{Blueprint, Classification};
use crate::error::{Error, Result};
use crate::files::paths;
use crate::files::write::Change;
use crate::policy::project::Project;
use crate::prose::placeholders;
use crate::skills::SKILL_FILE;
use crate::skills::client::Clients;
use crate::skills::tables::NEW;

pub struct Skill {
    pub name: String,
    pub description: String,
    pub client: Option<String>,
    pub eval_shape: Option<String>,
    pub stages: Vec<String>,
}

/// One file to write. Templates get its path, and when the skill should load it.
#[derive(Serialize)]
struct File<'s> {
    path: String,
    load: String,
    #[serde(skip)]
    template: String,
    #[serde(skip)]
    stage: Option<&'s str>,
}

impl Skill {
    /// Asked before the interview, so that nobody answers it for a skill that cannot be written.
    pub fn folder(&self, project: &Project, destination: &Destination) -> Result<String> {
        let settings = NEW.read(project.rules())?;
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
        let clients = Clients::load(project.rules())?;
        let usual = clients.named(&settings.client)?;
        let own = clients.named(self.client.as_ref().unwrap_or(&settings.client))?;
        let skills_folder = own.folders.first().or(usual.folders.first());
        destination.folder(
            project,
            skills_folder.map_or("", String::as_str),
            &self.name,
        )
    }

    pub fn write(
        &self,
        project: &Project,
        classification: Classification,
        examples: &[String],
        destination: &Destination,
    ) -> Result<Outcome> {
        let (rules, root) = (project.rules(), project.root());
        let settings = NEW.read(rules)?;
        let folder = self.folder(project, destination)?;
        let clients = Clients::load(rules)?;
        let client = clients.named(self.client.as_ref().unwrap_or(&settings.client))?;
        let stages = if self.stages.is_empty() {
            &settings.stages
        } else {
            &self.stages
        };
        let stages: IndexSet<&str> = stages.iter().map(String::as_str).collect();
        let blueprints = classification.blueprints(rules, self.eval_shape.as_deref())?;
        let files: Vec<File<'_>> = blueprints
            .iter()
            .flat_map(|blueprint| self.files(blueprint, &classification, &stages))
            .collect();

        let mut context = json!({
            "name": self.name,
            "description": self.description,
            "examples": examples,
            "path": folder,
            "stages": stages,
            "client": client.name,
            "accepts": clients.keys(client).collect::<Vec<_>>(),
            "todo": settings.marker,
            "skill": classification,
            "facts": classification.facts(rules),
            "files": files,
        });
        let mut changes = Vec::new();
        for file in &files {
            let placed = match file.path.strip_prefix('/') {
                Some(from_root) => root.confine("", from_root),
                None => root.confine(&folder, &file.path),
            };
            let path = placed.map_err(|error| Error::rules(error.finding(&file.path)))?;
            context["stage"] = file.stage.into();
            changes.push(Change::write(
                path,
                project.renderer().render(&file.template, &context)?,
            ));
        }
        let outcome = destination.write(project, folder, changes)?;
        Ok(Outcome {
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
    ) -> Vec<File<'s>> {
        let file = |stage: Option<&'s str>| {
            let filled = |text: &str| {
                placeholders::fill_from(
                    text,
                    &[("name", &self.name), ("stage", stage.unwrap_or_default())],
                )
            };
            let template = template_for(blueprint, classification);
            File {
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

/// `new/ROW/FILE.j2`, or for the skill's own file its archetype's template.
fn template_for(blueprint: &Blueprint, classification: &Classification) -> String {
    if blueprint.path == SKILL_FILE {
        return format!("{TEMPLATES}/{}.j2", classification.template);
    }
    let file = paths::file_name(&blueprint.path)
        .trim_start_matches('.')
        .replace(['{', '}'], "");
    format!("{TEMPLATES}/{}/{file}.j2", blueprint.row)
}
