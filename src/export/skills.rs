//! Giving a target the project's skills that it does not see.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use super::originals::Inventory;
use super::plan::Target;
use super::{Difference, State};
use crate::error::{Error, Result};
use crate::files::exclusions::is_git_ignored;
use crate::files::paths;
use crate::files::root::Root;
use crate::files::text::ReadError;
use crate::files::walk::Walk;
use crate::files::write::{Change, Content};
use crate::guidance::copies::{self, Marker};
use crate::skills::SKILL_FILE;
use crate::skills::client::Clients;

/// Holds the marker of a copied skill.
const MARKER_FILE: &str = ".exported";

pub struct Sharer<'a> {
    root: &'a Root,
    clients: &'a Clients,
    /// Every folder in which some client looks for skills.
    folders: Vec<&'a str>,
    /// The folder of each skill that a person wrote, by the folder's name.
    originals: BTreeMap<String, String>,
    as_copies: bool,
}

impl<'a> Sharer<'a> {
    pub fn new(
        inventory: &Inventory<'a>,
        clients: &'a Clients,
        targets: &[Target<'a>],
        as_copies: bool,
    ) -> Self {
        let root = &inventory.reader.tree.top;
        let folders = Vec::from_iter(
            clients.folders().chain(
                targets
                    .iter()
                    .filter_map(|target| target.settings.skills_dir.as_deref()),
            ),
        );
        let mut sharer = Self {
            root,
            clients,
            folders,
            originals: BTreeMap::new(),
            as_copies,
        };
        let mut written = Vec::from_iter(
            sharer
                .folders
                .iter()
                .flat_map(|folder| sharer.skills_in(folder)),
        );
        written.retain(|skill| {
            // Copying would bring a linked folder's files into the repository.
            let may_share = !as_copies || root.confine("", skill).is_ok();
            may_share
                && !sharer.is_shared(skill)
                && !inventory.is_private(&paths::join(skill, SKILL_FILE))
        });
        sharer.originals = written
            .into_iter()
            .rev()
            .map(|skill| (paths::file_name(&skill).to_owned(), skill))
            .collect();
        sharer
    }

    fn skills_in(&self, folder: &str) -> Vec<String> {
        let walk = Walk {
            keep: &|name| name == SKILL_FILE,
            stop_depth: 2,
            leaves_root: true,
            ..Walk::all(self.root)
        };
        let files = self
            .root
            .confine("", folder)
            .map(|folder| walk.list(&folder).files)
            .unwrap_or_default();
        files
            .iter()
            .map(|file| paths::parent(file).to_owned())
            .filter(|skill| skill != folder)
            .collect()
    }

    /// Whether it is a link or a copy such as `export` makes.
    fn is_shared(&self, skill: &str) -> bool {
        self.linked_origin(skill).is_some() || self.root.path(skill).join(MARKER_FILE).is_file()
    }

    /// A link has no marker, so ours are known by their form: to a skill of the same name in a client's folder.
    fn linked_origin(&self, skill: &str) -> Option<String> {
        let target = fs::read_link(self.root.path(skill))
            .ok()
            .filter(|target| target.is_relative())?;
        let origin = paths::join(paths::parent(skill), &target.to_string_lossy());
        let is_ours = paths::file_name(&origin) == paths::file_name(skill)
            && self
                .folders
                .iter()
                .any(|folder| paths::below(&origin, folder).is_some());
        is_ours.then_some(origin)
    }

    /// `already_shared` are the skills that earlier targets get, and gains this target's.
    pub fn differences(
        &self,
        target: &Target<'_>,
        already_shared: &mut HashSet<String>,
    ) -> Result<Vec<Difference>> {
        let Some(folder) = target.settings.skills_dir.as_deref() else {
            return Ok(Vec::new());
        };
        let folder = self
            .root
            .confine("", folder)
            .map_err(|error| error.finding(folder))?;
        let mut differences = Vec::new();
        for (name, origin) in &self.originals {
            let path = paths::join(&folder, name);
            let found = if self.root.path(&path).join(MARKER_FILE).is_file()
                && !self.root.path(&path).is_symlink()
            {
                Some(self.compare_copy(&path, Some(origin))?)
            } else if self.linked_origin(&path).is_some() && self.root.path(&path).exists() {
                Some((State::Current, Vec::new()))
            } else if self.sees(target, &folder, name, origin, already_shared) {
                None
            } else {
                Some((State::Missing, self.changes_to_share(origin, &path)?))
            };
            if let Some((state, changes)) = found {
                already_shared.insert(path.clone());
                differences.push(Difference {
                    target: target.name.to_owned(),
                    path,
                    origin: origin.clone(),
                    state,
                    is_partial: false,
                    changes,
                });
            }
        }
        for name in self
            .root
            .names(&folder)
            .into_iter()
            .filter(|name| !self.originals.contains_key(name))
        {
            differences.extend(self.left_over(target, paths::join(&folder, &name))?);
        }
        Ok(differences)
    }

    /// Whether the target has a skill called `name` already, or something else is in its place.
    fn sees(
        &self,
        target: &Target<'_>,
        own_folder: &str,
        name: &str,
        origin: &str,
        already_shared: &HashSet<String>,
    ) -> bool {
        let client = self.clients.named(target.name).ok();
        let mut folders = client
            .iter()
            .flat_map(|client| &client.folders)
            .map(String::as_str)
            .chain([own_folder]);
        folders.any(|folder| {
            let path = paths::join(folder, name);
            let reaches = paths::below(origin, folder)
                .zip(client)
                .is_some_and(|(rest, client)| {
                    client
                        .out_of_reach(folder, &paths::join(rest, SKILL_FILE))
                        .is_none()
                });
            // A broken symlink is in the way too, unless `export` made it.
            let is_blocked = folder == own_folder
                && self.root.path(&path).is_symlink()
                && self.linked_origin(&path).is_none();
            reaches
                || is_blocked
                || already_shared.contains(&path)
                || self.root.path(&path).exists()
        })
    }

    fn left_over(&self, target: &Target<'_>, path: String) -> Result<Option<Difference>> {
        let (origin, (state, changes)) = match (
            self.linked_origin(&path),
            self.marker_text(&path).as_deref().and_then(Marker::of),
        ) {
            (Some(origin), _) if !self.root.path(&path).exists() => {
                (origin, (State::LeftOver, vec![Change::remove(&path)]))
            }
            (None, Some(marker)) if !self.root.path(&path).is_symlink() => {
                (marker.origin.to_owned(), self.compare_copy(&path, None)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(Difference {
            target: target.name.to_owned(),
            path,
            origin,
            state,
            is_partial: false,
            changes,
        }))
    }

    fn marker_text(&self, copy: &str) -> Option<String> {
        Some(self.root.read_confined(copy, MARKER_FILE).ok()?.content)
    }

    /// The state of a copied skill, and the changes that make it its `origin`'s, or that remove it.
    fn compare_copy(&self, path: &str, origin: Option<&String>) -> Result<(State, Vec<Change>)> {
        let (held, text) = (
            self.checksum(path)?,
            self.marker_text(path).unwrap_or_default(),
        );
        let state = match origin {
            Some(origin) if self.checksum(origin)? == held => {
                return Ok((State::Current, Vec::new()));
            }
            _ if Marker::of(&text).is_none_or(|marker| marker.checksum != held) => State::Edited,
            Some(_) => State::Stale,
            None => State::LeftOver,
        };
        let mut changes = origin
            .map(|origin| self.changes_to_copy(origin, path))
            .transpose()?
            .unwrap_or_default();
        let kept: HashSet<String> = changes.iter().map(|change| change.path.clone()).collect();
        let old = self
            .files_of(path)
            .into_iter()
            .chain([MARKER_FILE.to_owned()])
            .map(|file| paths::join(path, &file));
        changes.extend(old.filter(|file| !kept.contains(file)).map(Change::remove));
        Ok((state, changes))
    }

    fn changes_to_share(&self, origin: &str, path: &str) -> Result<Vec<Change>> {
        if self.as_copies {
            return self.changes_to_copy(origin, path);
        }
        let folder = self.root.path(paths::parent(path));
        let link = paths::between(
            folder.canonicalize().unwrap_or(folder),
            self.root.path(origin),
        );
        Ok(vec![Change {
            path: path.to_owned(),
            content: Content::Link(link),
        }])
    }

    fn changes_to_copy(&self, origin: &str, path: &str) -> Result<Vec<Change>> {
        let files = self.files_of(origin).into_iter();
        let copies = files.map(|file| Change {
            path: paths::join(path, &file),
            content: Content::CopyOf(self.root.path(origin).join(file)),
        });
        let marker = copies::seal(&copies::marker(origin), &self.checksum(origin)?);
        Ok(copies
            .chain([Change::write(paths::join(path, MARKER_FILE), marker + "\n")])
            .collect())
    }

    /// From the skill's folder. What git ignores there, such as a cache or a secret, is no part of the skill.
    fn files_of(&self, skill: &str) -> Vec<String> {
        let is_all_ignored = is_git_ignored(self.root, skill);
        let mut files = Walk {
            keep: &|name| name != MARKER_FILE,
            ..Walk::all(self.root)
        }
        .list(skill)
        .files;
        files.retain(|file| {
            self.root.path(file).is_file() && (is_all_ignored || !is_git_ignored(self.root, file))
        });
        files
            .iter()
            .filter_map(|file| Some(paths::below(file, skill)?.to_owned()))
            .collect()
    }

    fn checksum(&self, skill: &str) -> Result<String> {
        let mut sums = String::new();
        for file in self.files_of(skill) {
            let path = paths::join(skill, &file);
            let bytes = fs::read(self.root.path(&path))
                .map_err(|error| Error::from(ReadError::from(error).finding(&path)))?;
            let sum = str::from_utf8(&bytes).map_or_else(
                |_| copies::checksum_of([bytes.as_slice()]),
                copies::checksum,
            );
            sums.extend([&file, " ", &sum, "\n"]);
        }
        Ok(copies::checksum(&sums))
    }
}
