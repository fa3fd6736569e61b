//! `init`: a team's first rules file, the example project, or an agent's hook and server.

mod agent;
mod entries;
pub mod tables;

use schemars::JsonSchema;
use serde::Serialize;

use self::agent::Connection;
use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{Change, Writer, embedded, paths, write};
use crate::project::{RULES_FILE, Site, TEAM_FOLDER};

/// The folder of the example that holds Rust programs, which are no part of the project.
const LIBRARY_EXAMPLES: &str = "library";

pub struct Request {
    pub example: bool,
    pub agent: Option<String>,
    /// The parts of an agent's connection. Empty for all.
    pub only: Vec<String>,
    pub remove: bool,
    pub dry_run: bool,
    pub force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Outcome {
    example: bool,
    agent: Option<String>,
    written: Vec<String>,
    removed: Vec<String>,
    unchanged: Vec<String>,
    /// Whether the connection was taken out, and not put in.
    is_undone: bool,
    /// With `--dry-run`, the changes that were not made, as a unified diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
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
    // Connecting an agent is no reason to start rules, or to touch those that a project has.
    if request.agent.is_some() && !request.example {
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
    let mut notes = Vec::new();
    if let Some(name) = &request.agent {
        let project = site.clone().open(&[])?;
        let repo = project.repo()?;
        let mut connection = Connection::new(&repo, name, &request.only)?;
        connection.force = request.force;
        files.extend(if request.remove {
            connection.undone()?
        } else {
            connection.made()?
        });
        notes = connection.notes;
    }
    let (unchanged, changes): (Vec<Change>, Vec<Change>) = files.into_iter().partition(is_current);
    let diff = request
        .dry_run
        .then(|| changes.iter().map(|change| change.diff(root)).collect());
    if !request.dry_run {
        writer.apply(&changes)?;
        writer.remove_emptied_folders(&changes);
    }
    let (removed, changes): (Vec<Change>, Vec<Change>) =
        changes.into_iter().partition(Change::is_removal);
    let is_hidden = |above: &&str| {
        paths::climbs(above)
            && changes
                .iter()
                .any(|file| paths::below(&file.path, TEAM_FOLDER).is_some())
    };
    let ignored = writer.ignored_among(changes.iter().map(|file| file.path.as_str()));
    notes.extend(site.team_folder.as_deref().filter(is_hidden).map(hides));
    notes.extend(ignored.filter(|_| !request.remove));
    let paths = |files: Vec<Change>| files.into_iter().map(|file| file.path).collect();
    Ok(Outcome {
        example: request.example,
        agent: request.agent.clone(),
        written: paths(changes),
        removed: paths(removed),
        unchanged: paths(unchanged),
        is_undone: request.remove,
        diff,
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
