//! Finding the skills to route among, and reading what routing needs of each.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use super::{Occasion, Request};
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::{Root, walk};
use crate::ranking::{Counted, Counter, Passage, RankingSettings, TermIndex, Vocabulary};
use crate::repo::{ClientView, Repo, SKILL_FILE, SkillEntry, SkillOrigin, UserScope};
use crate::syntax::{Document, frontmatter, lenient, tree};
use crate::text::{self, terms, words};

/// Room for the frontmatter, so that one read usually gives it and the part of the body that counts.
const FRONTMATTER_ROOM: usize = 2048;

/// A counter learns the words as it goes, so each should get a long run of skills.
const SKILLS_PER_COUNTER: usize = 128;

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
    pub view: ClientView<'a>,
    /// Not read yet.
    pub entries: Vec<SkillEntry>,
    pub root: &'a Root,
}

impl<'a> SkillLibrary<'a> {
    /// With no client in the request, it looks wherever any client does.
    pub fn find(repo: &'a Repo<'a>, request: &Request, notes: &mut Vec<Finding>) -> Result<Self> {
        let root = repo.root();
        let clients = repo.clients()?;
        let name = request
            .client
            .as_ref()
            .filter(|_| request.skills.is_empty());
        let client = match name.map(|name| clients.named(name)).transpose()? {
            Some(client) if !client.is_validator() => client.clone(),
            _ => clients.union()?,
        };
        let user = UserScope {
            home: request.home.clone().filter(|_| request.client.is_some()),
            plugin_dirs: request.plugin_dirs.clone(),
        };
        let view = ClientView::new(repo, client, &user)?;
        notes.extend(view.settings.faults.iter().cloned());
        let mut entries = Vec::new();
        for given in &request.skills {
            let folder = root.argument(given)?;
            if !root.is_dir(&folder) {
                return Err(Error::request(
                    format!("there is no folder {folder}"),
                    "give `--skills` a folder, from the root",
                ));
            }
            entries.extend(view.skills_in(&folder, &SkillOrigin::Project, notes));
        }
        if request.skills.is_empty() {
            entries = view.locate(notes);
        }
        // A library that is no plugin keeps its skills wherever it likes, and its author is asking.
        if entries.is_empty() && request.skills.is_empty() && request.client.is_none() {
            entries = view.skills_anywhere()?;
        }
        if entries.is_empty()
            && (request.occasion != Occasion::Overheard || !request.skills.is_empty())
        {
            let folders = if request.skills.is_empty() {
                &view.client.folders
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
            view,
            entries,
            root,
        })
    }

    /// The skills that the client can call, and their index for the terms of `vocabulary`.
    pub fn index(
        &self,
        settings: &RankingSettings,
        vocabulary: &Vocabulary,
        notes: &mut Vec<Finding>,
    ) -> (Vec<RoutedSkill>, TermIndex) {
        let runs: Vec<&[SkillEntry]> = self.entries.chunks(SKILLS_PER_COUNTER).collect();
        let scanned = walk::map_tasks(
            self.entries.len().saturating_sub(SKILLS_PER_COUNTER),
            &runs,
            |run| {
                let mut counter = Counter::new(vocabulary);
                let read = run
                    .iter()
                    .map(|entry| self.read(entry.clone(), settings, &mut counter));
                read.collect::<Vec<_>>()
            },
        );
        let outcomes = scanned.into_iter().flatten();
        let read = outcomes.filter_map(|read| {
            read.map_err(|finding| notes.push(finding.worked_around("skipped")))
                .ok()
        });
        let mut read: Vec<_> = read.collect();
        self.view
            .settle(&mut read.iter_mut().map(|(entry, ..)| entry).collect::<Vec<_>>());
        read.retain(|(entry, ..)| entry.is_callable());
        let named = read
            .into_iter()
            .map(|(SkillEntry { name, .. }, skill, counted)| {
                (RoutedSkill { name, ..skill }, counted)
            });
        let (skills, counted): (Vec<_>, Vec<_>) = named.unzip();
        (skills, TermIndex::new(counted, vocabulary))
    }

    /// Reads only as much of the file as counts, since the hook does this for every skill on every prompt.
    fn read(
        &self,
        mut entry: SkillEntry,
        settings: &RankingSettings,
        counter: &mut Counter<'_>,
    ) -> Result<(SkillEntry, RoutedSkill, Counted), Finding> {
        let body_bytes = settings.body_bytes;
        let text = self
            .root
            .read_start(&entry.path, body_bytes + FRONTMATTER_ROOM, |start| {
                frontmatter::fences(start)
                    .is_ok_and(|layout| start.len() - layout.body >= body_bytes)
            });
        let text = text.map_err(|error| error.finding(&entry.path))?;
        let document = Document::new(text, &self.root.limits);
        let fields = self.view.read(&mut entry, document.frontmatter());
        if let Some(refusal) = entry.refusals.first() {
            let located = crate::lint::frontmatter::first_error(&entry.path, &document);
            return Err(located
                .unwrap_or_else(|| Finding::error(Code::SkillNotLoaded, &entry.path, refusal)));
        }
        let skill = RoutedSkill {
            name: String::new(),
            own_name: terms::composed(&entry.name).into_owned(),
            path: self.view.shown(&entry.path),
            description: terms::composed(&entry.description).to_lowercase(),
            phases: stated(fields, &settings.cues.phase_keys),
            needs: stated(fields, &settings.cues.needs_keys),
            paths: entry.waits_for.clone(),
        };
        // Line endings must not move the point at which the body is cut.
        let mut body = Cow::from(&document.content()[document.frontmatter().body..]);
        if text::line_ending(document.content()) != "\n" {
            body = body.replace("\r\n", "\n").into();
        }
        let passage = Passage {
            name: &skill.own_name,
            description: &skill.description,
            body: &body,
        };
        let counted = passage.count(counter, settings);
        Ok((entry, skill, counted))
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
