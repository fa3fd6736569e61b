//! `init`: a team's first rules file, the example project, or an agent's hook and server.

mod agent;
pub mod tables;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Change, Writer, embedded, paths, write};
use crate::project::{RULES_FILE, Site, TEAM_FOLDER};

/// The folder of the example that holds Rust programs, which are no part of the project.
const LIBRARY_EXAMPLES: &str = "library";

pub struct Request {
    pub example: bool,
    pub agent: Option<String>,
    pub force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Outcome {
    example: bool,
    agent: Option<String>,
    written: Vec<String>,
    unchanged: Vec<String>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

pub fn run(site: &Site, request: &Request) -> Result<Outcome> {
    let root = &site.root;
    let writer = Writer::lock(root)?;
    let mut files = if request.example {
        example()
    } else {
        vec![starter(site)?]
    };
    let editor_schema = embedded::text(&embedded::SCHEMAS, "rules.schema.json").unwrap_or_default();
    files.push(Change::write(
        paths::join(TEAM_FOLDER, "rules.schema.json"),
        editor_schema,
    ));
    // Connecting an agent is no reason to touch the rules that a project has, or to hide them.
    if request.agent.is_some() && !request.example && site.team_folder.is_some() {
        files.clear();
    }
    let is_current = |file: &Change| {
        let on_disk = root.read(&file.path).ok();
        on_disk
            .map(|text| text.saved_with(&text.content))
            .as_deref()
            == file.text()
    };
    if !request.force {
        let replaced = files.iter().filter(|file| !is_current(file));
        write::refuse_existing(root, replaced.map(|file| file.path.as_str()))?;
    }
    if let Some(name) = &request.agent {
        files.extend(agent::files(
            &site.clone().open(&[])?.repo()?,
            name,
            request.force,
        )?);
    }
    let (unchanged, changes): (Vec<Change>, Vec<Change>) = files.into_iter().partition(is_current);
    writer.apply(&changes)?;
    let is_hidden = |above: &&str| {
        paths::climbs(above)
            && changes
                .iter()
                .any(|file| paths::below(&file.path, TEAM_FOLDER).is_some())
    };
    let ignored = writer.ignored_among(changes.iter().map(|file| file.path.as_str()));
    let notes = site
        .team_folder
        .as_deref()
        .filter(is_hidden)
        .map(hides)
        .into_iter()
        .chain(ignored)
        .collect();
    let paths = |files: Vec<Change>| files.into_iter().map(|file| file.path).collect();
    Ok(Outcome {
        example: request.example,
        agent: request.agent.clone(),
        written: paths(changes),
        unchanged: paths(unchanged),
        notes,
    })
}

fn hides(above: &str) -> Finding {
    let message = format!("in this folder, the new rules take the place of those in {above}");
    let note = Finding::warning(Code::RulesHidden, TEAM_FOLDER, message);
    note.help("delete this folder if those were meant to apply")
}

fn starter(site: &Site) -> Result<Change> {
    let text = site.renderer().render(
        "init/rules.toml.j2",
        &serde_json::json!({"version": crate::rules::migration::VERSION}),
    )?;
    Ok(Change::write(paths::join(TEAM_FOLDER, RULES_FILE), text))
}

fn example() -> Vec<Change> {
    let files = embedded::files(&embedded::EXAMPLE).into_iter();
    files
        .filter(|(path, _)| paths::below(path, LIBRARY_EXAMPLES).is_none())
        .map(|(path, text)| Change::write(path, text))
        .collect()
}
