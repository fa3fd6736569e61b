//! The guidance that a client does not load by itself, once in a session.

use std::collections::HashMap;

use serde::Serialize;

use super::memory::Memory;
use crate::error::Result;
use crate::files::root::Source;
use crate::guidance::Sources;
use crate::parse::frontmatter;
use crate::policy::project::Project;
use crate::report::findings::Finding;
use crate::select::{self, Guidance, Pack};

const TEMPLATE: &str = "hook-guidance.text.j2";

#[derive(Serialize)]
pub struct Delivery {
    /// The files that the agent has opened. Empty at the start of a session.
    paths: Vec<String>,
    files: Vec<File>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

#[derive(Serialize)]
struct File {
    path: String,
    /// `None` for a file that is only named.
    body: Option<String>,
    /// What the session remembers it by: its place, and its text.
    #[serde(skip)]
    keys: Vec<String>,
}

impl Delivery {
    /// What applies to `paths`, or with none what is always on.
    pub fn of(
        project: &Project,
        client: &str,
        paths: Vec<String>,
        memory: &mut Memory,
    ) -> Result<Self> {
        let request = select::Request {
            paths: paths.clone(),
            files: Some(Source::Text(String::new())),
            no_catalogs: paths.is_empty(),
            no_metadata: true,
            ..Default::default()
        };
        let mut pack = select::run(project, &request)?;
        let mut files = files_of(project, &pack);
        files.retain(|file| !memory.has_any(&file.keys));
        // Most calls end here, at the cost of one `select`.
        if !files.is_empty() && Sources::load(project.rules())?.client(client).is_ok() {
            let own = select::run(
                project,
                &select::Request {
                    client: Some(client.to_owned()),
                    no_catalogs: true,
                    ..request
                },
            )?;
            memory.given.extend(
                own.guidance
                    .iter()
                    .flat_map(|loaded| keys_of(project, loaded)),
            );
            files.retain(|file| !memory.has_any(&file.keys));
        }
        pack.notes.retain(|note| !note.path.is_empty());
        Ok(Self {
            paths,
            files,
            notes: pack.notes,
        })
    }

    /// The text, with each body that fits in `room` UTF-16 units.
    pub fn text(&mut self, project: &Project, room: usize) -> Result<String> {
        let mut text = project.render(TEMPLATE, self)?;
        for index in 0..self.files.len() {
            let read = project.root().read(&self.files[index].path).ok();
            let body = read.map(|text| frontmatter::body(&text.content).trim().to_owned());
            let Some(body) = body.filter(|body| {
                length(body) <= room.saturating_sub(length(&text)) + self.files[index].path.len()
            }) else {
                continue;
            };
            self.files[index].body = Some(body);
            match project.render(TEMPLATE, self)? {
                longer if length(&longer) <= room => text = longer,
                _ => self.files[index].body = None,
            }
        }
        Ok(text)
    }

    /// Notes each file that the final `text` gives or names.
    pub fn remember(self, text: &str, memory: &mut Memory) {
        let told = self
            .files
            .into_iter()
            .filter(|file| file.body.is_some() || text.contains(&file.path));
        memory.given.extend(told.flat_map(|file| file.keys));
    }
}

pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn files_of(project: &Project, pack: &Pack) -> Vec<File> {
    let guidance: HashMap<&String, &Guidance> =
        pack.guidance.iter().map(|own| (&own.path, own)).collect();
    let listed = pack
        .required
        .iter()
        .chain(&pack.recommended)
        .filter_map(|path| {
            let keys = match guidance.get(path) {
                Some(own) if own.tokens == 0 => return None,
                Some(own) => keys_of(project, own),
                None => vec![project.root().absolute(path)],
            };
            Some(File {
                path: path.clone(),
                body: None,
                keys,
            })
        });
    listed.collect()
}

/// Paths are absolute, because the root follows the agent from folder to folder.
fn keys_of(project: &Project, guidance: &Guidance) -> Vec<String> {
    let paths = guidance
        .copies
        .iter()
        .chain([&guidance.path])
        .map(|path| project.root().absolute(path));
    paths.chain([guidance.checksum.clone()]).collect()
}
