//! The guidance that a client does not load by itself, once in a session.

use serde::Serialize;

use super::memory::Memory;
use crate::diagnostics::{Finding, Result};
use crate::fs::{Root, Source, Withheld};
use crate::jobs::select;
use crate::jobs::select::pack::PackFile;
use crate::project::bundle;
use crate::repo::{Bucket, Repo};
use crate::syntax::markdown;

const TEMPLATE: &str = "hook-guidance.text.j2";
/// What the template adds around a body, beyond the line that would only name the file.
const HEADING_LENGTH: usize = 4;

#[derive(Serialize)]
pub struct Delivery {
    /// The files that the agent has opened. Empty at the start of a session.
    paths: Vec<String>,
    files: Vec<DeliveredFile>,
    /// The private files among those that apply, which are only named.
    withheld: Vec<Withheld>,
    #[serde(skip)]
    pub notes: Vec<Finding>,
}

#[derive(Serialize)]
struct DeliveredFile {
    path: String,
    /// `None` for a file that is only named.
    body: Option<String>,
    /// What the session remembers it by: its place, and its text.
    #[serde(skip)]
    keys: Vec<String>,
    #[serde(skip)]
    is_markdown: bool,
}

impl Delivery {
    /// What applies to `paths`, or with none what is always on.
    pub fn of(
        repo: &Repo<'_>,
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
        let mut pack = select::answer(repo, &request)?;
        let root = repo.root();
        let mut due = pack.files([Bucket::Required, Bucket::Recommended], false);
        due.retain(|file| file.guidance.is_none_or(|file| file.tokens > 0));
        let mut withheld = pack.withheld.clone();
        let mut drop_known = |memory: &Memory| {
            due.retain(|file| !memory.has_any(&keys_of(root, file)));
            withheld.retain(|file| !memory.given.contains(&root.absolute(&file.path)));
            due.len() + withheld.len()
        };
        // Most calls end here, at the cost of one `select`.
        if drop_known(memory) > 0 {
            let loaded = select::answer(
                repo,
                &select::Request {
                    client: Some(client.to_owned()),
                    no_catalogs: true,
                    ..request
                },
            )?;
            let loaded = loaded.files([Bucket::Required, Bucket::Recommended], true);
            memory
                .given
                .extend(loaded.iter().flat_map(|file| keys_of(root, file)));
            drop_known(memory);
        }
        let mut files = Vec::new();
        for file in &due {
            let path = file.shareable_path(root);
            match root.privacy(path, file.access) {
                Some(privacy) => withheld.push(Withheld::new(path, &privacy)),
                None => files.push(DeliveredFile {
                    path: path.to_owned(),
                    body: None,
                    keys: keys_of(root, file),
                    is_markdown: file.is_markdown(),
                }),
            }
        }
        pack.notes.retain(|note| !note.path.is_empty());
        Ok(Self {
            paths,
            files,
            withheld,
            notes: pack.notes,
        })
    }

    /// The text, with each body that fits in `room` UTF-16 units.
    pub fn text(&mut self, repo: &Repo<'_>, room: usize) -> Result<String> {
        let root = repo.root();
        let mut left = room.saturating_sub(length(&repo.render(TEMPLATE, self)?));
        for file in &mut self.files {
            let text = root
                .read(&file.path)
                .map(|text| text.content)
                .unwrap_or_default();
            let body = bundle::presented(&file.path, &text, file.is_markdown);
            let body = markdown::closed(body.trim(), &root.limits);
            if let Some(rest) = left
                .checked_sub(length(&body) + HEADING_LENGTH)
                .filter(|_| !body.is_empty())
            {
                left = rest;
                file.body = Some(body);
            }
        }
        // A team's template may add more than was allowed for. Halving keeps the renderings few.
        loop {
            let text = repo.render(TEMPLATE, self)?;
            let mut included: Vec<&mut DeliveredFile> = self
                .files
                .iter_mut()
                .filter(|file| file.body.is_some())
                .collect();
            if length(&text) <= room || included.is_empty() {
                return Ok(text);
            }
            for file in included.split_off(included.len() / 2) {
                file.body = None;
            }
        }
    }

    /// Notes each file that the final `text` gives or names.
    pub fn remember(self, root: &Root, text: &str, memory: &mut Memory) {
        memory
            .given
            .extend(self.withheld.iter().map(|file| root.absolute(&file.path)));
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

/// Paths are absolute, because the root follows the agent from folder to folder.
fn keys_of(root: &Root, file: &PackFile<'_>) -> Vec<String> {
    let copies = file
        .guidance
        .iter()
        .flat_map(|file| &file.copies)
        .map(String::as_str);
    let paths = copies.chain([file.path]).map(|path| root.absolute(path));
    paths
        .chain(file.guidance.map(|file| file.checksum.clone()))
        .collect()
}
