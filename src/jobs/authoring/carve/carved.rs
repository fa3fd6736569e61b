//! A carved skill's files, read from disk or just made by `split`.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CarveSettings, MANIFEST, SECTIONS};
use crate::diagnostics::{Code, Finding};
use crate::fs::{Root, Text, Walk, paths};
use crate::repo::{SKILL_FILE, skills};
use crate::syntax::{DataFile, Outline, markdown};

pub struct CarvedPage {
    pub path: String,
    pub text: Text,
    outline: OnceLock<Outline>,
    /// Where each heading starts, in the order of the text from there on.
    sorted_headings: OnceLock<Vec<usize>>,
}

impl CarvedPage {
    pub fn new(path: String, text: Text) -> Self {
        Self {
            path,
            text,
            outline: OnceLock::new(),
            sorted_headings: OnceLock::new(),
        }
    }

    pub fn read(root: &Root, folder: &str, file: &str) -> Result<Self, Finding> {
        let path = paths::join(folder, file);
        let text = root
            .read_confined(folder, file)
            .map_err(|error| error.finding(&path))?;
        let fault = markdown::check_size(&text.content, &root.limits).err();
        match fault.map(|fault| fault.finding(Code::Unreadable, &path, &text.content)) {
            Some(finding) => Err(finding),
            None => Ok(Self::new(path, text)),
        }
    }

    pub fn content(&self) -> &str {
        &self.text.content
    }

    /// Most sections are only searched, so the outline is parsed on first use.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self.content()))
    }

    /// A guard pins every heading that stays, so searching the text for each would grow with the square.
    pub fn headings_starting_with(&self, start: &str) -> &[usize] {
        let text = self.content();
        let sorted = self.sorted_headings.get_or_init(|| {
            let mut starts: Vec<usize> = self
                .outline()
                .headings
                .iter()
                .map(|heading| heading.span.start)
                .collect();
            starts.sort_unstable_by_key(|&at| &text[at..]);
            starts
        });
        let rest = &sorted[sorted.partition_point(|&at| &text[at..] < start)..];
        &rest[..rest.partition_point(|&at| text[at..].starts_with(start))]
    }

    pub fn bytes(&self) -> usize {
        self.text.mark().len() + self.content().len()
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SectionManifest {
    pub skill: String,
    pub sections: Vec<ManifestSection>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ManifestSection {
    pub id: String,
    pub file: String,
    pub title: String,
    pub trigger: String,
    /// Whether `split` had to put a blank line above the STOP, which `join` then takes out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spaced: bool,
}

pub struct Carved {
    pub folder: String,
    pub folder_name: String,
    pub skeleton: CarvedPage,
    /// By path from `sections/`.
    pub sections: BTreeMap<String, CarvedPage>,
    pub manifest: Result<DataFile, Finding>,
    /// The sections of a generated skill that have a template. `None` for any other skill.
    pub templates: Option<Vec<String>>,
    pub unreadable: Vec<Finding>,
}

impl Carved {
    pub fn read(root: &Root, folder: &str, settings: &CarveSettings) -> Result<Self, Finding> {
        let skeleton = CarvedPage::read(root, folder, SKILL_FILE)?;
        let inside = root
            .confine(folder, SECTIONS)
            .map_err(|error| error.finding(&paths::join(folder, SECTIONS)))?;
        let listing = Walk::all(root).list(&inside);
        let names: Vec<&str> = listing
            .files
            .iter()
            .filter_map(|path| paths::below(path, &inside))
            .collect();
        let mut sections = BTreeMap::new();
        let mut unreadable = listing.problems.clone();
        for name in names.iter().filter(|name| name.ends_with(".md")) {
            match CarvedPage::read(root, &inside, name) {
                Ok(page) => {
                    sections.insert((*name).to_owned(), page);
                }
                Err(finding) => unreadable.push(finding),
            }
        }
        let templates = names
            .iter()
            .filter_map(|name| name.strip_suffix(&settings.template_suffix))
            .map(str::to_owned);
        Ok(Self {
            manifest: CarvedPage::read(root, folder, MANIFEST)
                .and_then(|page| DataFile::json(&page.path, page.text.content, &root.limits)),
            templates: is_generated(root, folder, settings).then(|| templates.collect()),
            folder_name: skills::folder_name(root, &skeleton.path),
            folder: folder.to_owned(),
            skeleton,
            sections,
            unreadable,
        })
    }

    pub fn pages(&self) -> impl Iterator<Item = &CarvedPage> {
        [&self.skeleton].into_iter().chain(self.sections.values())
    }

    pub fn union_bytes(&self) -> usize {
        self.pages().map(CarvedPage::bytes).sum()
    }
}

pub fn is_generated(root: &Root, folder: &str, settings: &CarveSettings) -> bool {
    root.exists(&paths::join(
        folder,
        &format!("{SKILL_FILE}{}", settings.template_suffix),
    ))
}
