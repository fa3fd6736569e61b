//! The guidance that a client does not load by itself, once in a session.

use indexmap::IndexSet;
use serde::Serialize;

use super::memory::Told;
use super::opened::OpenedFile;
use crate::diagnostics::{Finding, Result};
use crate::fs::{Root, Source, Withheld};
use crate::jobs::select;
use crate::jobs::select::pack::PackFile;
use crate::project::bundle;
use crate::repo::instructions::copies;
use crate::repo::{Bucket, Client, InstructionReader, Lack, Repo, catalogs};
use crate::syntax::markdown;

const BUCKETS: [Bucket; 2] = [Bucket::Required, Bucket::Recommended];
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
    /// The file that the client loads and that has nearly the same text. `body` is then only the rest.
    twin: Option<String>,
    #[serde(skip)]
    own_lines: Option<String>,
    /// What the session remembers it by.
    #[serde(skip)]
    key: String,
    #[serde(skip)]
    is_markdown: bool,
}

impl Delivery {
    /// What applies to the `opened` files, or with none what is always on.
    pub fn of(
        repo: &Repo<'_>,
        client: &Client,
        opened: &[OpenedFile],
        told: &mut Told,
    ) -> Result<Self> {
        let root = repo.root();
        let paths: Vec<String> =
            IndexSet::<String>::from_iter(opened.iter().map(|file| file.path.clone()))
                .into_iter()
                .collect();
        let request = select::Request {
            paths: paths.clone(),
            files: Some(Source::Text(String::new())),
            no_catalogs: paths.is_empty(),
            no_metadata: true,
            ..Default::default()
        };
        let mut pack = select::answer(repo, &request)?;
        let reader = repo.instructions_for(client)?;
        told.later.extend(
            opened
                .iter()
                .filter(|file| file.is_whole)
                .flat_map(|file| keys_of_read(repo, &reader, &file.path)),
        );

        let mut due = pack.files(BUCKETS, false);
        due.retain(|file| {
            file.guidance.is_none_or(|file| file.tokens > 0)
                && !paths.iter().any(|path| path == file.path)
        });
        due.retain(|file| !told.has(&key_of(root, file)));
        let mut withheld = pack.withheld.clone();
        withheld.retain(|file| !told.has(&root.absolute(&file.path)));
        // Most calls end here, at the cost of one `select`.
        let loaded = if due.is_empty() && withheld.is_empty() {
            Vec::new()
        } else {
            select::answer(
                repo,
                &select::Request {
                    client: Some(client.name.clone()),
                    no_catalogs: true,
                    ..request
                },
            )?
            .guidance
        };
        told.later
            .extend(loaded.iter().map(|file| copies::checksum(&file.comparable)));
        due.retain(|file| !told.has(&key_of(root, file)));
        withheld.retain(|file| loaded.iter().all(|other| other.path != file.path));

        let mut files = Vec::new();
        for file in &due {
            let twin = match file
                .guidance
                .map(|file| reader.lack(file, &pack.guidance, &loaded))
            {
                Some(None) => continue,
                Some(Some(Lack::Lines { twin, lines })) => Some((twin, lines)),
                Some(Some(Lack::Whole)) | None => None,
            };
            let path = file.shareable_path(root);
            match root.privacy(path, file.access) {
                Some(privacy) => withheld.push(Withheld::new(path, &privacy)),
                None => files.push(DeliveredFile {
                    path: path.to_owned(),
                    body: None,
                    own_lines: twin.as_ref().map(|(_, lines)| lines.join("\n")),
                    twin: twin.map(|(twin, _)| twin.to_owned()),
                    key: key_of(root, file),
                    is_markdown: file.is_markdown(),
                }),
            }
        }
        withheld.retain(|file| !told.has(&root.absolute(&file.path)));
        pack.notes.retain(|note| !note.path.is_empty());
        pack.notes.extend(reader.sources.faults.iter().cloned());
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
            let body = file
                .own_lines
                .clone()
                .unwrap_or_else(|| bundle::presented(&file.path, &text, file.is_markdown));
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

    /// The key of each file that the final `text` gives or names.
    pub fn keys_given_in(self, root: &Root, text: &str) -> Vec<String> {
        let given = self
            .files
            .into_iter()
            .filter(|file| file.body.is_some() || text.contains(&file.path));
        given
            .map(|file| file.key)
            .chain(self.withheld.iter().map(|file| root.absolute(&file.path)))
            .collect()
    }
}

pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn key_of(root: &Root, file: &PackFile<'_>) -> String {
    file.guidance.map_or_else(
        || key_of_file(root, file.path),
        |file| copies::checksum(&file.comparable),
    )
}

/// The key of a catalog, or of any other file that is no instruction file.
pub fn key_of_file(root: &Root, path: &str) -> String {
    copies::checksum(
        &root
            .read(path)
            .map_or_else(|_| path.to_owned(), |text| text.content),
    )
}

/// The key of a file that the agent has read for itself, if that is guidance.
fn keys_of_read(repo: &Repo<'_>, reader: &InstructionReader<'_>, path: &str) -> Option<String> {
    if catalogs::is_asset_file(path) {
        return Some(key_of_file(repo.root(), path));
    }
    let file = reader
        .read(reader.classify(&repo.tree.locate(path)?)?)
        .ok()?;
    Some(copies::checksum(&reader.comparable(&file)))
}
