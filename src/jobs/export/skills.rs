//! Giving a target the project's skills that it does not see.

use std::collections::{BTreeMap, HashSet};

use super::originals::Originals;
use super::{Difference, State, proof};
use crate::diagnostics::{Finding, Result};
use crate::fs::{Access, Change, Content, EntryKind, Exclusions, Root, Walk, disk, paths};
use crate::repo::instructions::copies;
use crate::repo::{Clients, Marker, SKILL_FILE, SKILL_MARKER_FILE};

/// A link can hold no marker, so ours start in a way that no person or other tool writes.
const LINK_MARK: &str = "./../";

pub struct Sharer<'a> {
    root: &'a Root,
    inventory: &'a Originals<'a>,
    clients: &'a Clients,
    /// Every folder in which some client looks for skills.
    folders: Vec<&'a str>,
    /// The folder of each skill that a person wrote, by the folder's name.
    originals: BTreeMap<String, String>,
    as_copies: bool,
}

impl<'a> Sharer<'a> {
    pub fn new(
        inventory: &'a Originals<'a>,
        clients: &'a Clients,
        target_folders: impl Iterator<Item = &'a str>,
        as_copies: bool,
        notes: &mut Vec<Finding>,
    ) -> Self {
        let root = &inventory.reader.tree.top;
        let folders: Vec<_> = clients.folders().chain(target_folders).collect();
        let mut sharer = Self {
            root,
            inventory,
            clients,
            folders,
            originals: BTreeMap::new(),
            as_copies,
        };
        let mut written: Vec<_> = sharer
            .folders
            .iter()
            .flat_map(|folder| sharer.skills_in(folder))
            .collect();
        written.retain(|skill| {
            // Copying would bring a linked folder's files into the repository.
            let may_share = !as_copies || root.confine("", skill).is_ok();
            may_share
                && !sharer.is_shared(skill)
                && !inventory.is_withheld(&paths::join(skill, SKILL_FILE), Access::Public, notes)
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
        self.linked_origin(skill).is_some() || self.has_marker(skill)
    }

    fn has_marker(&self, skill: &str) -> bool {
        self.root.is_file(&paths::join(skill, SKILL_MARKER_FILE))
    }

    /// Where a link leads, if that is to a skill of the same name in a client's folder.
    fn linked_origin(&self, skill: &str) -> Option<String> {
        let target = self
            .root
            .link_target(skill)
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
        target: &str,
        folder: &str,
        already_shared: &mut HashSet<String>,
        notes: &mut Vec<Finding>,
    ) -> Result<Vec<Difference>> {
        let mut differences = Vec::new();
        for (name, origin) in &self.originals {
            let path = paths::join(folder, name);
            let is_copy = self.has_marker(&path) && !self.root.is_link(&path);
            let found = if is_copy && self.root.is_partly_checked_out(origin) {
                notes.push(proof::kept(&path, origin, "is only partly checked out"));
                None
            } else if is_copy {
                Some(self.compare_copy(&path, Some(origin), notes)?)
            } else if self.linked_origin(&path).is_some() && self.root.exists(&path) {
                Some((State::Current, Vec::new()))
            } else if self.sees(target, folder, name, origin, already_shared) {
                None
            } else {
                Some((State::Missing, self.changes_to_share(origin, &path, notes)?))
            };
            if let Some((state, changes)) = found {
                already_shared.insert(path.clone());
                differences.push(Difference {
                    target: target.to_owned(),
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
            .names(folder)
            .into_iter()
            .filter(|name| !self.originals.contains_key(name))
        {
            differences.extend(self.left_over(target, paths::join(folder, &name), notes)?);
        }
        Ok(differences)
    }

    /// Takes out each link and copy in `folder` that was made here, and none that a person made.
    pub fn removals(
        &self,
        target: &str,
        folder: &str,
        notes: &mut Vec<Finding>,
    ) -> Result<Vec<Difference>> {
        let mut differences = Vec::new();
        for path in self
            .root
            .names(folder)
            .iter()
            .map(|name| paths::join(folder, name))
        {
            let is_our_link = self
                .root
                .link_target(&path)
                .is_some_and(|link| link.to_string_lossy().starts_with(LINK_MARK));
            let marker = self
                .marker_text(&path)
                .filter(|_| !self.root.is_link(&path))
                .unwrap_or_default();
            let copied = Marker::of(&marker)
                .filter(|marker| paths::file_name(marker.origin) == paths::file_name(&path));
            let (origin, (state, changes)) = match (self.linked_origin(&path), copied) {
                (Some(origin), _) if is_our_link => {
                    (origin, (State::LeftOver, vec![Change::remove(&path)]))
                }
                (_, Some(marker)) => (
                    marker.origin.to_owned(),
                    self.compare_copy(&path, None, notes)?,
                ),
                _ => continue,
            };
            differences.push(Difference {
                target: target.to_owned(),
                path,
                origin,
                state,
                is_partial: false,
                changes,
            });
        }
        Ok(differences)
    }

    /// Whether the target has a skill called `name` already, or something else is in its place.
    fn sees(
        &self,
        target: &str,
        own_folder: &str,
        name: &str,
        origin: &str,
        already_shared: &HashSet<String>,
    ) -> bool {
        let client = self.clients.named(target).ok();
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
                && self.root.is_link(&path)
                && self.linked_origin(&path).is_none();
            reaches || is_blocked || already_shared.contains(&path) || self.root.exists(&path)
        })
    }

    fn left_over(
        &self,
        target: &str,
        path: String,
        notes: &mut Vec<Finding>,
    ) -> Result<Option<Difference>> {
        let (origin, (state, changes)) = match (
            self.linked_origin(&path),
            self.marker_text(&path).as_deref().and_then(Marker::of),
        ) {
            (Some(origin), _) if !self.root.exists(&path) => {
                (origin, (State::LeftOver, vec![Change::remove(&path)]))
            }
            // A copy under another name is a person's own skill.
            (None, Some(marker))
                if !self.root.is_link(&path)
                    && paths::file_name(marker.origin) == paths::file_name(&path) =>
            {
                (
                    marker.origin.to_owned(),
                    self.compare_copy(&path, None, notes)?,
                )
            }
            _ => return Ok(None),
        };
        let doubt = match self.root.has_entry(&origin) {
            true => Some("is private, or has no readable SKILL.md"),
            false => proof::doubt_of_absence(self.root, &origin),
        };
        if let Some(doubt) = doubt {
            notes.push(proof::kept(&path, &origin, doubt));
            return Ok(None);
        }
        Ok(Some(Difference {
            target: target.to_owned(),
            path,
            origin,
            state,
            is_partial: false,
            changes,
        }))
    }

    fn marker_text(&self, copy: &str) -> Option<String> {
        Some(
            self.root
                .read_confined(copy, SKILL_MARKER_FILE)
                .ok()?
                .content,
        )
    }

    /// The state of a copied skill, and the changes that make it its `origin`'s, or that remove it.
    fn compare_copy(
        &self,
        path: &str,
        origin: Option<&String>,
        notes: &mut Vec<Finding>,
    ) -> Result<(State, Vec<Change>)> {
        let wanted = origin
            .map(|origin| self.files_to_share(origin, notes))
            .unwrap_or_default();
        // What git ignores in a copy, such as a cache or a secret, is its user's, and is kept.
        let is_all_ignored = self.root.is_git_ignored(&paths::join(path, SKILL_FILE));
        let held: Vec<String> = self
            .files_of(path)
            .into_iter()
            .filter(|file| {
                is_all_ignored
                    || wanted.binary_search(file).is_ok()
                    || !self.root.is_git_ignored(&paths::join(path, file))
            })
            .collect();
        let checksum = self.checksum(path, &held)?;
        let is_edited = Marker::of(&self.marker_text(path).unwrap_or_default())
            .is_none_or(|marker| marker.checksum != checksum);
        let is_executable =
            |skill: &str, file: &str| disk::is_executable(&self.root.path(skill).join(file));
        let state = match origin {
            Some(origin) if self.checksum(origin, &wanted)? == checksum => {
                if wanted
                    .iter()
                    .all(|file| is_executable(origin, file) == is_executable(path, file))
                {
                    return Ok((State::Current, Vec::new()));
                }
                State::Stale
            }
            _ if is_edited => State::Edited,
            Some(_) => State::Stale,
            None => State::LeftOver,
        };
        let mut files = origin
            .map(|origin| self.copied_files(origin, &wanted))
            .transpose()?
            .unwrap_or_default();
        let is_users = |file: &String| {
            file != SKILL_MARKER_FILE
                && held.binary_search(file).is_err()
                && wanted.binary_search(file).is_err()
        };
        files.extend(
            self.entries_under(path)
                .into_iter()
                .filter(is_users)
                .map(|file| Change {
                    content: Content::Kept(self.root.path(path).join(&file)),
                    path: file,
                }),
        );
        Ok((
            state,
            vec![Change {
                path: path.to_owned(),
                content: Content::Folder(files),
            }],
        ))
    }

    fn changes_to_share(
        &self,
        origin: &str,
        path: &str,
        notes: &mut Vec<Finding>,
    ) -> Result<Vec<Change>> {
        let content = if self.as_copies {
            Content::Folder(self.copied_files(origin, &self.files_to_share(origin, notes))?)
        } else {
            Content::Link(format!(
                "./{}",
                paths::between(self.root.real(paths::parent(path)), origin)
            ))
        };
        Ok(vec![Change {
            path: path.to_owned(),
            content,
        }])
    }

    /// What a copy of `origin` holds: its `files`, and the marker.
    fn copied_files(&self, origin: &str, files: &[String]) -> Result<Vec<Change>> {
        let copies = files.iter().map(|file| Change {
            path: file.clone(),
            content: Content::CopyOf(self.root.path(origin).join(file)),
        });
        let marker = copies::seal(&copies::marker(origin), &self.checksum(origin, files)?);
        Ok(copies
            .chain([Change::write(SKILL_MARKER_FILE, marker + "\n")])
            .collect())
    }

    fn files_to_share(&self, skill: &str, notes: &mut Vec<Finding>) -> Vec<String> {
        let mut files = self.files_of(skill);
        files.retain(|file| {
            !self
                .inventory
                .is_withheld(&paths::join(skill, file), Access::Public, notes)
        });
        files
    }

    /// Sorted, and from the skill's folder. Skipped folders, such as `.git`, are no part of a skill.
    fn files_of(&self, skill: &str) -> Vec<String> {
        let exclusions = Exclusions::of_skipped_folders(self.root);
        let walk = Walk {
            keep: &|name| name != SKILL_MARKER_FILE,
            ..Walk::without(self.root, &exclusions)
        };
        let files = walk
            .list(skill)
            .files
            .into_iter()
            .filter(|file| self.root.is_file(file));
        files
            .filter_map(|file| Some(paths::below(&file, skill)?.to_owned()))
            .collect()
    }

    /// Every file and symlink under `folder`, as a path from it. No symlink is followed.
    fn entries_under(&self, folder: &str) -> Vec<String> {
        let mut found = Vec::new();
        let mut pending = vec![String::new()];
        while let Some(inner) = pending.pop() {
            for entry in self
                .root
                .entries(&paths::join(folder, &inner))
                .unwrap_or_default()
                .iter()
            {
                let list = if entry.kind == EntryKind::Folder {
                    &mut pending
                } else {
                    &mut found
                };
                list.push(paths::join(&inner, &entry.name));
            }
        }
        found
    }

    fn checksum(&self, skill: &str, files: &[String]) -> Result<String> {
        let mut sums = String::new();
        for file in files {
            let path = paths::join(skill, file);
            let bytes = self
                .root
                .bytes(&path)
                .map_err(|error| error.finding(&path))?;
            sums.extend([file, " ", &copies::file_checksum(&bytes), "\n"]);
        }
        Ok(copies::checksum(&sums))
    }
}
