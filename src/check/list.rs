//! `list`: which skills a client would load, which it would not, and why.

use std::collections::HashSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::discovery;
use crate::error::Result;
use crate::files::paths;
use crate::guidance::Sources;
use crate::parse::lenient;
use crate::policy::project::Project;
use crate::report::findings::Finding;
use crate::skills::SKILL_FILE;
use crate::skills::check::strays::{self, Stray};
use crate::skills::check::{Checker, Summary, loading};
use crate::skills::client::{Client, skills_folder};

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    skills: Vec<Listed>,
    /// Where the client, or any client, looks.
    folders: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    name: String,
    path: String,
    client: String,
    loaded: bool,
    reasons: Vec<String>,
}

impl Listed {
    fn new(name: &str, path: &str, client: &Client, reasons: Vec<String>) -> Self {
        let (name, path, client) = (name.to_owned(), path.to_owned(), client.name.clone());
        Self {
            name,
            path,
            client,
            loaded: reasons.is_empty(),
            reasons,
        }
    }
}

/// `home` is the user's own folder, whose skills may shadow the project's.
pub fn run(project: &Project, client: Option<&str>, home: Option<&Path>) -> Result<Listing> {
    let scope = discovery::find(project, &Sources::load(project.rules())?, &[])?;
    let mut checker = Checker::new(project, client, &scope)?;
    checker.by_reader = true;
    let (_, skills) = checker.check_all()?;
    let mut taken = HashSet::new();
    let mut listed = Vec::new();
    for (skill, failure) in skills.iter().zip(loading::load_failures(&checker, &skills)) {
        let mut reasons = Vec::new();
        if client.is_none() && skill.client.folders.is_empty() {
            reasons.push("it is in no client's skills folder".to_owned());
        }
        reasons.extend(failure.as_ref().map(reason));
        reasons.extend(skill.refusals.iter().cloned());
        reasons.extend(home.and_then(|home| personal_twin(project, skill, home)));
        if reasons.is_empty() && !taken.insert((skills_folder(&skill.absolute), &skill.name)) {
            reasons.push("another skill in this folder has the same name".to_owned());
        }
        listed.push(Listed::new(&skill.name, skill.path, skill.client, reasons));
    }
    for Stray {
        name,
        client,
        finding,
    } in strays::find(&checker)
    {
        listed.push(Listed::new(
            name,
            &finding.path,
            client,
            vec![reason(&finding)],
        ));
    }
    let readers = checker
        .clients
        .iter()
        .filter(|reader| client.is_none_or(|name| lenient::same_name(name, &reader.name)));
    let folders: indexmap::IndexSet<String> =
        readers.flat_map(|reader| reader.folders.clone()).collect();
    Ok(Listing {
        skills: listed,
        folders: folders.into_iter().collect(),
    })
}

fn reason(finding: &Finding) -> String {
    format!("{} ({})", finding.message, finding.help)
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
