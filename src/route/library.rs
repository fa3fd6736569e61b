//! Finding the skills to route among, and reading what routing needs of each.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use super::{Request, RouteSettings};
use crate::error::{Error, Result};
use crate::files::root::Root;
use crate::files::text;
use crate::inspect::inspection::Inspection;
use crate::parse::{frontmatter, lenient, tree};
use crate::policy::project::Project;
use crate::prose::{terms, words};
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};
use crate::skills::SKILL_FILE;
use crate::skills::client::{Client, Clients};
use crate::skills::discovery::{ClientView, SkillEntry, SkillOrigin, UserScope};
use crate::skills::header::Header;

/// Room for the frontmatter, so that one read usually gives it and the part of the body that counts.
const FRONTMATTER_ROOM: usize = 2048;

#[derive(Default)]
pub struct RoutedSkill {
    /// What its client calls it.
    pub name: String,
    /// That name without a plugin's prefix, which says nothing of the skill itself.
    pub own_name: String,
    pub path: String,
    /// Lower case.
    pub description: String,
    /// From its `metadata`.
    pub phases: Vec<String>,
    pub needs: Vec<String>,
    /// Globs for the files that it is about.
    pub paths: Vec<String>,
}

pub struct SkillLibrary<'a> {
    pub discovery: ClientView<'a>,
    /// Not read yet.
    pub entries: Vec<SkillEntry>,
    pub root: &'a Root,
}

/// The client that the request names, or else one that looks wherever any client does.
pub fn client(clients: &Clients, request: &Request) -> Result<Client> {
    match &request.client {
        Some(name) if request.skills.is_empty() => {
            let client = clients.named(name)?;
            if client.folders.is_empty() {
                clients.union()
            } else {
                Ok(client.clone())
            }
        }
        _ => clients.union(),
    }
}

impl<'a> SkillLibrary<'a> {
    pub fn find(
        project: &'a Project,
        clients: &'a Clients,
        client: &'a Client,
        request: &Request,
        notes: &mut Vec<Finding>,
    ) -> Result<Self> {
        let root = project.root();
        let home = request.home.clone().filter(|_| request.client.is_some());
        let discovery = ClientView::new(
            project,
            clients,
            client,
            &UserScope {
                home,
                plugin_dirs: request.plugin_dirs.clone(),
            },
        )?;
        let mut entries = Vec::new();
        for given in &request.skills {
            let folder = root.argument(given)?;
            if !root.is_dir(&folder) {
                return Err(Error::request(
                    format!("there is no folder {folder}"),
                    "give `--skills` a folder, from the root",
                ));
            }
            entries.extend(discovery.skills_in(&folder, &SkillOrigin::Project, notes));
        }
        if request.skills.is_empty() {
            entries = discovery.locate(notes);
        }
        // A library that is no plugin keeps its skills wherever it likes, and its author is asking.
        if entries.is_empty() && request.skills.is_empty() && request.client.is_none() {
            entries = discovery.skills_anywhere(project)?;
        }
        if entries.is_empty() {
            let folders = if request.skills.is_empty() {
                &client.folders
            } else {
                &request.skills
            };
            let message = format!(
                "found no {SKILL_FILE} in {}",
                words::listed(folders.iter().cloned())
            );
            notes.push(
                Finding::warning(Code::NoSkills, "", message)
                    .help("`--skills DIR` names another folder"),
            );
        }
        // A skill that two plugins ship is still one skill.
        let mut seen = HashSet::new();
        entries.retain(|entry| entry.is_callable() && seen.insert(entry.path.clone()));
        Ok(Self {
            discovery,
            entries,
            root,
        })
    }

    /// Reads `entry`, and gives the skill with what `with_body` makes of the start of its body.
    pub fn read<T>(
        &self,
        entry: &mut SkillEntry,
        settings: &RouteSettings,
        with_body: impl FnOnce(&RoutedSkill, &str) -> T,
    ) -> Result<(RoutedSkill, T), Finding> {
        let body_bytes = settings.body_bytes;
        let text = self
            .root
            .read_start(&entry.path, body_bytes + FRONTMATTER_ROOM, |start| {
                frontmatter::layout(start)
                    .is_ok_and(|layout| start.len() - layout.body >= body_bytes)
            });
        let text = text.map_err(|error| error.finding(&entry.path))?;
        let Header { fields, body, .. } = self.discovery.read(entry, &text);
        if let Some(refusal) = entry.refusals.first() {
            // `check` finds the line that is really at fault, which a parser may have passed.
            let mut inspection = Inspection::for_a_client();
            drop(inspection.open(&entry.path, None, text, &self.root.limits));
            let located = inspection
                .findings
                .into_iter()
                .find(|finding| finding.severity == Severity::Error);
            return Err(located
                .unwrap_or_else(|| Finding::error(Code::SkillNotLoaded, &entry.path, refusal)));
        }
        let skill = RoutedSkill {
            name: String::new(),
            own_name: terms::composed(&entry.name).into_owned(),
            path: self.discovery.shown(&entry.path),
            description: terms::composed(&entry.description).to_lowercase(),
            phases: stated(&fields, &settings.cues.phase_keys),
            needs: stated(&fields, &settings.cues.needs_keys),
            paths: entry.waits_for.clone(),
        };
        // Line endings must not move the point at which the body is cut.
        let mut body = Cow::from(&text.content[body..]);
        if text::line_ending(&text.content) != "\n" {
            body = body.replace("\r\n", "\n").into();
        }
        let counted = with_body(&skill, &body[..body.floor_char_boundary(body_bytes)]);
        Ok((skill, counted))
    }
}

/// The words under any of `keys` in a skill's `metadata`.
fn stated(fields: &Value, keys: &[String]) -> Vec<String> {
    let texts = keys
        .iter()
        .filter_map(|key| lenient::field(&fields["metadata"], key))
        .flat_map(tree::texts);
    texts
        .flat_map(|text| text.split([',', ' ']))
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}
