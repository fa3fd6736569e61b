//! `new`: a skill or a catalog to start from, written whole or not at all.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::findings::Finding;
use crate::base::schema::Schema;
use crate::base::write::{self, Change};
use crate::base::{paths, words};
use crate::classify::{Blueprint, Classification};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::select;
use crate::select::catalog::{CATALOG_FILE, PATTERN_FILE};
use crate::skills::SKILL_FILE;
use crate::skills::client::Clients;

/// Where the templates of scaffolds are.
pub const TEMPLATES: &str = "new";

/// `[settings.new]`.
#[derive(Deserialize)]
struct Settings {
    client: String,
    stages: Vec<String>,
    marker: String,
}

/// How to write, for skills and catalogs alike.
pub struct Destination {
    pub into: Option<String>,
    pub dry_run: bool,
    pub force: bool,
}

pub struct Skill {
    pub name: String,
    pub description: String,
    pub client: Option<String>,
    pub eval_shape: Option<String>,
    pub stages: Vec<String>,
}

#[derive(Serialize)]
pub struct Outcome {
    path: String,
    files: Vec<String>,
    written: bool,
    marker: String,
    /// How many places the author has to fill in.
    markers: usize,
    classification: Option<Classification>,
}

impl Skill {
    /// Asked before the interview, so that nobody answers it for a skill that cannot be written.
    pub fn folder(&self, project: &Project, destination: &Destination) -> Result<String> {
        let settings: Settings = project.rules().settings("new")?;
        valid("the name", "name", &self.name)?;
        valid("the description", "description", &self.description)?;
        self.stages.iter().try_for_each(|stage| valid("the stage", "name", stage))?;
        let clients = Clients::load(project.rules())?;
        let usual = &clients.named(&settings.client)?.folders;
        let own = self
            .client
            .as_deref()
            .map(|name| clients.named(name))
            .transpose()?
            .map_or(usual, |client| &client.folders);
        vacant(
            project,
            destination,
            own.iter().chain(usual).next().map_or("", String::as_str),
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
        let (settings, folder): (Settings, _) =
            (rules.settings("new")?, self.folder(project, destination)?);
        let clients = Clients::load(rules)?;
        let client = clients.named(self.client.as_ref().unwrap_or(&settings.client))?;
        let stages: indexmap::IndexSet<&String> =
            if self.stages.is_empty() { &settings.stages } else { &self.stages }.iter().collect();

        let mut files: Vec<(Blueprint, String, Option<&String>)> = Vec::new();
        for blueprint in classification.blueprints(rules, self.eval_shape.as_deref())? {
            let template = template_for(&blueprint, &classification);
            let each: Vec<Option<&String>> = if blueprint.path.contains("{stage}") {
                stages.iter().copied().map(Some).collect()
            } else {
                vec![None]
            };
            for stage in each {
                let filled = |text: &str| {
                    text.replace("{name}", &self.name)
                        .replace("{stage}", stage.map_or("", String::as_str))
                };
                files.push((
                    Blueprint {
                        path: filled(&blueprint.path),
                        load: filled(&blueprint.load),
                        row: String::new(),
                    },
                    template.clone(),
                    stage,
                ));
            }
        }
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
            "facts": classification.facts().to_json(rules),
            "files": files.iter().map(|(file, ..)| file).collect::<Vec<_>>(),
        });
        let mut changes = Vec::new();
        for (file, template, stage) in &files {
            let placed = file.path.strip_prefix('/').map_or_else(
                || root.confine(&folder, &file.path),
                |from_root| root.confine("", from_root),
            );
            let path = placed.map_err(|error| Error::rules(error.finding(&file.path)))?;
            context["stage"] = json!(stage);
            changes.push(Change::write(path, project.renderer().render(template, &context)?));
        }
        finish(project, folder, changes, destination, Some(classification))
    }
}

/// `new/ROW/FILE.j2`, or for the skill's own file its archetype's template.
fn template_for(blueprint: &Blueprint, classification: &Classification) -> String {
    if blueprint.path == SKILL_FILE {
        return format!("{TEMPLATES}/{}.j2", classification.template);
    }
    format!(
        "{TEMPLATES}/{}/{}.j2",
        blueprint.row,
        paths::file_name(&blueprint.path).trim_start_matches('.').replace(['{', '}'], "")
    )
}

pub fn catalog(
    project: &Project,
    key: &str,
    patterns: &[String],
    description: Option<&str>,
    destination: &Destination,
) -> Result<Outcome> {
    let (grouper, name) = key.split_once('/').ok_or_else(|| {
        Error::request(format!("`{key}` is not a catalog's key"), "write it as GROUPER/NAME")
    })?;
    [grouper, name]
        .into_iter()
        .chain(patterns.iter().map(String::as_str))
        .try_for_each(|part| valid("the name", "name", part))?;
    let rules = project.rules();
    let folder = vacant(project, destination, &select::patterns_dir(project)?, key)?;
    let patterns: indexmap::IndexSet<&String> = patterns.iter().collect();
    let mut context = json!({
        "grouper": grouper, "name": name, "description": description, "patterns": patterns,
        "phases": rules.listed("phase"), "todo": rules.settings::<Settings>("new")?.marker,
        "go_pct": rules.fact("go_pct").and_then(|fact| fact.default_value()),
        "reservations_pct": rules.fact("reservations_pct").and_then(|fact| fact.default_value()),
    });
    let render = |file: &str, context: &serde_json::Value| {
        project.renderer().render(&format!("{TEMPLATES}/{file}.j2"), context)
    };
    let mut changes =
        vec![Change::write(paths::join(&folder, CATALOG_FILE), render(CATALOG_FILE, &context)?)];
    for pattern in patterns {
        context["pattern"] = json!(pattern);
        changes.push(Change::write(
            paths::join(&folder, &format!("{pattern}/{PATTERN_FILE}")),
            render(PATTERN_FILE, &context)?,
        ));
    }
    finish(project, folder, changes, destination, None)
}

/// Holds `value` to the skill schema's rule for `key`. A name must be ASCII too, to load everywhere.
fn valid(what: &str, key: &str, value: &str) -> Result<()> {
    let breach = Schema::built_in("skill")
        .keeping(|kept| kept == key)
        .violations(&json!({key: value}))
        .into_iter()
        .next();
    let rule = breach.map(|violation| violation.message.replacen(&format!("`{key}` "), "", 1));
    match rule.or_else(|| {
        (key == "name" && !value.is_ascii())
            .then(|| "must be a to z, digits and single inner hyphens".to_owned())
    }) {
        Some(rule) if key == "name" => Err(Error::request(
            format!("{what} `{}` {rule}", words::clipped(value, 80)),
            "write it like `sort-plants`; `--into DIR` says where it goes",
        )),
        Some(rule) => Err(Error::request(
            format!("{what} {rule}"),
            "say what the skill does and when to use it",
        )),
        None => Ok(()),
    }
}

/// The folder `name` under `--into`, or else under the folder that the rules give.
fn vacant(project: &Project, destination: &Destination, usual: &str, name: &str) -> Result<String> {
    let root = project.root();
    let parent: Result<String, Finding> = match &destination.into {
        Some(given) => root.argument(given),
        None => root.confine("", usual).map_err(|error| error.finding(usual)),
    };
    let folder = paths::join(&parent?, name);
    if !destination.force {
        write::refuse_existing(root, [folder.as_str()])?;
    }
    Ok(folder)
}

fn finish(
    project: &Project,
    path: String,
    changes: Vec<Change>,
    destination: &Destination,
    classification: Option<Classification>,
) -> Result<Outcome> {
    let Settings { marker, .. } = project.rules().settings("new")?;
    if !destination.force {
        write::refuse_existing(project.root(), changes.iter().map(|change| change.path.as_str()))?;
    }
    if !destination.dry_run {
        write::apply(project.root(), &changes)?;
    }
    let markers = changes
        .iter()
        .filter_map(|change| change.content.as_ref())
        .map(|content| content.matches(&marker).count())
        .sum();
    Ok(Outcome {
        path,
        files: changes.into_iter().map(|change| change.path).collect(),
        written: !destination.dry_run,
        marker,
        markers,
        classification,
    })
}
