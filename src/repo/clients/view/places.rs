//! Where a client looks, and the files that it finds there.

use std::collections::HashSet;

use crate::diagnostics::{Finding, Result};
use crate::fs::{Walk, paths};
use crate::repo::clients::profile::Parents;
use crate::repo::{ClientView, Inventory, Plugin, SKILL_FILE, SkillEntry, SkillOrigin, skills};

impl ClientView<'_> {
    /// The files that the client comes across, those that win a clash of names first. None is read yet.
    pub fn locate(&self, notes: &mut Vec<Finding>) -> Vec<SkillEntry> {
        let client = &self.client;
        let mut bases: Vec<(String, SkillOrigin)> = self
            .project_folders()
            .map(|base| (base, SkillOrigin::Project))
            .collect();
        if let Some(home) = &self.home {
            bases.insert(
                if client.project_first { bases.len() } else { 0 },
                (home.folder.clone(), SkillOrigin::Personal),
            );
        }
        bases.extend(
            self.packages
                .iter()
                .map(|folder| (folder.clone(), SkillOrigin::Package(folder.clone()))),
        );

        let place = |base: &str, origin: &SkillOrigin, folder: &str| match &self.home {
            Some(home) if *origin == SkillOrigin::Personal => home.place(folder),
            _ => paths::join(base, folder),
        };
        let mut entries = Vec::new();
        for (base, origin) in &bases {
            let folders = if *origin == SkillOrigin::Personal {
                &client.personal_folders
            } else {
                &client.folders
            };
            for folder in folders {
                entries.extend(self.skills_in(&place(base, origin, folder), origin, notes));
            }
        }
        for (base, origin) in &bases {
            for folder in &client.command_folders {
                entries.extend(self.commands_in(&place(base, origin, folder), origin));
            }
        }
        for entry in &mut entries {
            if let SkillOrigin::Package(folder) = &entry.origin {
                let until = if client.enters_packages {
                    "the agent reads a file in"
                } else {
                    "a session starts in"
                };
                entry
                    .hidden_by
                    .push(format!("it waits until {until} {folder}"));
            }
        }
        entries.extend(
            self.plugins
                .iter()
                .flat_map(|plugin| self.of_plugin(plugin, notes)),
        );
        entries
    }

    /// The root, then each folder above it that the client looks in.
    fn project_folders(&self) -> impl Iterator<Item = String> {
        let start = self.root.dir();
        let top = match (self.client.parents, self.root.checkout_top()) {
            _ if self.root.sealed => Some(start),
            (Parents::None, _) | (Parents::InRepository, None) => Some(start),
            (_, top) => top,
        };
        let folders = start
            .ancestors()
            .take_while(move |folder| top.is_none_or(|top| folder.starts_with(top)));
        folders
            .map(move |folder| paths::between(start, folder))
            .take_while(|folder| self.home.as_ref().is_none_or(|home| home.folder != *folder))
    }

    /// The skills that the client finds if `folder` is one of its skills folders.
    pub fn skills_in(
        &self,
        folder: &str,
        origin: &SkillOrigin,
        notes: &mut Vec<Finding>,
    ) -> Vec<SkillEntry> {
        if self.root.is_fenced_off(folder) {
            return Vec::new();
        }
        let walk = Walk {
            leaves_root: true,
            keep: &|name| name == SKILL_FILE,
            max_depth: self.client.depth().saturating_add(1),
            stop_depth: if self.client.takes_nested_skills {
                usize::MAX
            } else {
                2
            },
            ..Walk::without(self.root, &self.exclusions)
        };
        let listing = walk.list(folder);
        notes.extend(
            listing
                .problems
                .into_iter()
                .map(|problem| problem.worked_around("skipped")),
        );
        let reached = listing.files.into_iter().filter(|path| {
            paths::below(path, folder)
                .is_some_and(|below| self.client.out_of_reach(folder, below).is_none())
        });
        reached.map(|path| self.skill_at(path, origin)).collect()
    }

    /// Every skill under the root, wherever it lies, other than samples.
    pub fn skills_anywhere(&self) -> Result<Vec<SkillEntry>> {
        let skills = Inventory::find(self.repo, &[])?.skills.into_iter();
        let well_named = skills.filter(|path| paths::file_name(path) == SKILL_FILE);
        Ok(well_named
            .map(|path| self.skill_at(path, &SkillOrigin::Project))
            .collect())
    }

    pub fn skill_at(&self, path: String, origin: &SkillOrigin) -> SkillEntry {
        let name = skills::folder_name(self.root, &path);
        let mut entry = SkillEntry::new(path, name, origin.clone());
        if self.client.skips_linked_file && self.root.is_link(&entry.path) {
            entry
                .refusals
                .push("it skips a SKILL.md that is itself a link".to_owned());
        }
        entry
    }

    /// `place` is a folder of commands, or one command's file.
    fn commands_in(&self, place: &str, origin: &SkillOrigin) -> Vec<SkillEntry> {
        let walk = Walk {
            leaves_root: true,
            keep: &|name| name.ends_with(".md"),
            max_depth: if self.client.nested_commands {
                usize::MAX
            } else {
                1
            },
            ..Walk::without(self.root, &self.exclusions)
        };
        let files = if self.root.is_fenced_off(place) {
            Vec::new()
        } else if self.root.is_file(place) {
            vec![place.to_owned()]
        } else {
            walk.list(place).files
        };
        let entries = files.into_iter().map(|path| {
            let name = paths::below(&path, place)
                .unwrap_or(paths::file_name(&path))
                .trim_end_matches(".md")
                .replace('/', ":");
            SkillEntry {
                is_command: true,
                ..SkillEntry::new(path, name, origin.clone())
            }
        });
        entries.collect()
    }

    fn of_plugin(&self, plugin: &Plugin, notes: &mut Vec<Finding>) -> Vec<SkillEntry> {
        let Some(rules) = &self.client.plugins else {
            return Vec::new();
        };
        // A client with no switch for plugins stands for their author, to whom all of them count.
        let is_on = plugin.is_given
            || (rules.enabled_key.as_ref()).is_none_or(|key| {
                plugin
                    .id
                    .as_ref()
                    .is_some_and(|id| self.settings.is_true(key, id))
            });
        let origin = SkillOrigin::Plugin {
            name: plugin.name.clone(),
            is_on,
        };
        let mut entries = Vec::new();
        for place in plugin.skill_places(self.root, &self.layout, rules) {
            let skill_file = paths::join(&place, SKILL_FILE);
            if self.root.is_file(&skill_file) {
                entries.push(self.skill_at(skill_file, &origin));
            } else {
                entries.extend(self.skills_in(&place, &origin, notes));
            }
        }
        if !self.client.command_folders.is_empty() {
            for place in self.layout.command_places(self.root, plugin) {
                entries.extend(self.commands_in(&place, &origin));
            }
        }
        let mut seen = HashSet::new();
        entries.retain(|entry| seen.insert(entry.path.clone()));
        for entry in &mut entries {
            entry.refusals.extend(
                plugin
                    .fault
                    .iter()
                    .map(|fault| format!("its plugin does not load: {fault}")),
            );
            if !is_on {
                entry
                    .hidden_by
                    .push(format!("its plugin `{}` is not enabled", plugin.name));
            }
        }
        entries
    }
}
