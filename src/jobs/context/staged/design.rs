//! The sections of a feature's documents that one task needs.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::excerpts::Excerpts;
use super::names::Sightings;
use super::sections::PageSection;
use super::settings::StepSettings;
use super::{names, sections};
use crate::diagnostics::Result;
use crate::ranking::{Passage, RankedPassages};
use crate::repo::{PLAN, Requirements, SPEC, SpecPage, Work};
use crate::rules::Rules;

/// Every section of the feature's documents, but for those that list its tasks.
pub fn sections_of<'w>(
    work: &'w Work<'w>,
    requirements: &Requirements<'_>,
    settings: &StepSettings,
) -> Vec<PageSection<'w>> {
    let layout = work.layout;
    let kinds = layout
        .design_in
        .iter()
        .chain(&layout.requirements_in)
        .map(String::as_str)
        .chain([SPEC]);
    let pages: IndexMap<&str, &SpecPage> = kinds
        .flat_map(|kind| work.quotable_files(kind))
        .map(|page| (page.path.as_str(), page))
        .collect();
    let mut all = Vec::new();
    for page in pages.into_values() {
        let of_page = requirements
            .all
            .iter()
            .filter(|requirement| requirement.page.path == page.path);
        let wholes: Vec<_> = of_page
            .map(|requirement| requirement.span.clone())
            .collect();
        let tasks = work
            .tasks
            .iter()
            .filter(|task| work.list_of(task).path == page.path);
        let tasks: BTreeSet<usize> = tasks.map(|task| task.span.start).collect();
        let sections = sections::of(page, &wholes, settings).into_iter();
        all.extend(sections.filter(|section| tasks.range(section.span.clone()).next().is_none()));
    }
    all
}

/// Gathers the sections for one task.
pub struct Design<'s, 'w> {
    pub sections: Vec<PageSection<'w>>,
    pub settings: &'s StepSettings,
    /// The bytes that the excerpts should stay within.
    pub room: usize,
    pub excerpts: Excerpts<'w>,
}

impl<'w> Design<'_, 'w> {
    /// Adds the surest section for each name in the task, and further ones while there is room. Gives the names that
    /// no section has.
    pub fn add_named(&mut self, task: &str) -> Vec<String> {
        let mut not_found = Vec::new();
        let mut further = Vec::new();
        for name in names::in_text(task, self.settings) {
            let Sightings {
                defining,
                mentioning,
            } = names::find(name, &self.sections, self.settings);
            match defining.split_first() {
                Some((&surest, others)) => {
                    self.add_definition(surest);
                    further.extend(
                        others
                            .iter()
                            .take(self.settings.definitions.saturating_sub(1)),
                    );
                }
                None if mentioning.is_empty() => not_found.push(name.to_owned()),
                None if mentioning.len() <= self.settings.mentions => further.extend(mentioning),
                None => {}
            }
        }
        for position in further {
            if self.has_room_for(position) {
                self.excerpts.add_section(&self.sections[position]);
            }
        }
        not_found
    }

    /// Adds a section with as many of its subsections as one section may hold, and with those that it refers to.
    fn add_definition(&mut self, position: usize) {
        let first = &self.sections[position];
        let end = first
            .family_end
            .min(first.span.start + self.settings.section_bytes)
            .max(first.span.end);
        let family = self.sections[position..]
            .iter()
            .take_while(|next| next.page.path == first.page.path && next.span.end <= end);
        let mut wanted: IndexSet<usize> = (position..position + family.count()).collect();
        let mut next = 0;
        while let Some(section) = wanted
            .get_index(next)
            .map(|&position| &self.sections[position])
        {
            self.excerpts.add_section(section);
            for name in self.settings.reference.each(section.text(), "name") {
                let is_meant = |other: &PageSection<'_>| {
                    other.title == name && other.page.path == section.page.path
                };
                wanted.extend(
                    (0..self.sections.len()).filter(|&other| is_meant(&self.sections[other])),
                );
            }
            next += 1;
        }
    }

    /// Adds what the plan, or else the spec, says first. What stands under its title is mostly dates and links.
    pub fn add_opening(&mut self, work: &Work<'_>) {
        let Some(plan) = work.pages(PLAN).chain(work.pages(SPEC)).next() else {
            return;
        };
        let title = plan
            .title()
            .filter(|title| title.level == 1)
            .map(|title| title.span.start);
        let mut filled = self
            .sections
            .iter()
            .filter(|section| section.page.path == plan.path && section.has_text());
        if let Some(opening) = filled
            .clone()
            .find(|section| Some(section.span.start) > title)
            .or(filled.next())
        {
            self.excerpts.add_section(opening);
        }
    }

    pub fn add_nearest(&mut self, rules: &Rules, topic: &str) -> Result<()> {
        let passages: Vec<_> = self
            .sections
            .iter()
            .map(|section| Passage {
                name: section.title,
                description: section.parent,
                body: section.text(),
            })
            .collect();
        let ranked = RankedPassages::of(rules, topic, &passages)?;
        let mut added = 0;
        for position in ranked.within(self.settings.section_share) {
            let section = &self.sections[position];
            let is_new = section.has_text() && self.excerpts.lacks(section) > 0;
            if is_new
                && added < self.settings.sections
                && (added == 0 || self.has_room_for(position))
            {
                self.excerpts.add_section(section);
                added += 1;
            }
        }
        Ok(())
    }

    fn has_room_for(&self, position: usize) -> bool {
        self.excerpts.bytes() + self.excerpts.lacks(&self.sections[position]) <= self.room
    }
}
