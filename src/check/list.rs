//! `list`: which skills a client would load, which it would not, and why.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::loading;
use super::scope::Scope;
use super::skill::{Checker, Summary};
use crate::base::{lenient, paths};
use crate::error::Result;
use crate::project::Project;
use crate::skills::SKILL_FILE;
use crate::skills::client::skills_folder;

#[derive(Serialize)]
pub struct Listing {
    skills: Vec<Listed>,
    /// Where the client, or any client, looks.
    folders: Vec<String>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    path: String,
    client: String,
    loaded: bool,
    reasons: Vec<String>,
}

/// `home` is the user's own folder, whose skills may shadow the project's.
pub fn run(project: &Project, client: Option<&str>, home: Option<&Path>) -> Result<Listing> {
    let scope = Scope::find(project, &[])?;
    let mut checker = Checker::new(project, client, &scope)?;
    checker.by_reader = true;
    let (_, skills) = checker.check_all()?;
    let mut taken = HashSet::new();
    let listed =
        skills.iter().zip(loading::obstacles(&checker, &skills)).map(|(skill, obstacle)| {
            let mut reasons: Vec<String> = obstacle
                .map(|finding| format!("{} ({})", finding.message, finding.help))
                .into_iter()
                .collect();
            reasons.extend(skill.refusals.iter().cloned());
            reasons.extend(home.and_then(|home| personal_twin(project, skill, home)));
            if client.is_none() && skill.client.folders.is_empty() {
                reasons.insert(0, "it is in no client's skills folder".to_owned());
            }
            if reasons.is_empty() && !taken.insert((skills_folder(&skill.absolute), &skill.name)) {
                reasons.push("another skill in this folder has the same name".to_owned());
            }
            Listed {
                name: skill.name.clone(),
                path: skill.path.to_owned(),
                client: skill.client.name.clone(),
                loaded: reasons.is_empty(),
                reasons,
            }
        });
    let readers = checker
        .clients
        .iter()
        .filter(|reader| client.is_none_or(|name| lenient::same_name(name, &reader.name)));
    let folders: indexmap::IndexSet<String> =
        readers.flat_map(|reader| reader.folders.clone()).collect();
    Ok(Listing { skills: listed.collect(), folders: folders.into_iter().collect() })
}

fn personal_twin(project: &Project, skill: &Summary<'_>, home: &Path) -> Option<String> {
    let twin = paths::join(
        skill.client.personal_folder.as_ref()?,
        &format!("{}/{SKILL_FILE}", paths::file_name(&skill.name)),
    );
    let real = home.join(&twin).canonicalize().ok()?;
    (project.root().path(skill.path).canonicalize().ok()? != real)
        .then(|| format!("your personal skill ~/{twin} shadows it"))
}
