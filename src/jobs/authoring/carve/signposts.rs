//! The text that `split` leaves in a skeleton: a STOP for each section, and the index.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::CarveSettings;
use super::carved::ManifestSection;
use crate::diagnostics::Result;
use crate::repo::Repo;

pub struct Signposts<'a> {
    pub repo: &'a Repo<'a>,
    pub settings: &'a CarveSettings,
}

impl Signposts<'_> {
    pub fn trigger(&self, title: &str) -> Result<String> {
        self.render("trigger.txt", &json!({"title": title}))
    }

    pub fn stop(&self, section: &ManifestSection) -> Result<String> {
        self.render(
            "stop.md",
            &json!({"marker": self.settings.stop_marker, "section": section}),
        )
    }

    /// `definitions` are the link definitions that the skeleton uses and a section now holds.
    pub fn index(&self, sections: &[ManifestSection], definitions: &[&str]) -> Result<String> {
        let heading = &self.settings.index_heading;
        let context = json!({"heading": heading, "sections": sections, "definitions": definitions});
        self.render("index.md", &context)
    }

    /// The text that `split` writes for `sections`, so that `join` can tell what someone has added since.
    pub fn generated(&self, sections: &[ManifestSection]) -> Result<Generated> {
        let mut generated = Generated::default();
        generated
            .lines
            .extend(self.index(sections, &[])?.lines().map(unwrapped));
        for section in sections {
            let stop = self.stop(section)?;
            generated.lines.extend(stop.lines().map(unwrapped));
            generated
                .stops
                .insert(section.file.clone(), unwrapped(&stop));
        }
        Ok(generated)
    }

    fn render(&self, name: &str, context: &Value) -> Result<String> {
        Ok(self
            .repo
            .render(&format!("carve/{name}.j2"), context)?
            .trim()
            .to_owned())
    }
}

/// All that `split` writes for some sections, [`unwrapped`].
#[derive(Default)]
pub struct Generated {
    lines: HashSet<String>,
    /// By the section's file.
    stops: HashMap<String, String>,
}

impl Generated {
    /// The lines that someone added to `block`, which is the index or the STOP of `file`. A STOP may
    /// have been rewrapped.
    pub fn added_to<'b>(&self, block: &'b str, file: Option<&str>) -> Vec<&'b str> {
        let mut unread = file
            .and_then(|file| self.stops.get(file))
            .map_or("", String::as_str);
        let mut added = Vec::new();
        for line in block.lines() {
            let words = unwrapped(line);
            if let Some(rest) = unread.strip_prefix(&words) {
                unread = rest;
            } else if !self.lines.contains(&words) {
                added.push(line);
            }
        }
        added
    }
}

/// The words of `text`, each followed by a space, whichever way its lines are broken and quoted.
fn unwrapped(text: &str) -> String {
    text.split_whitespace()
        .filter(|word| *word != ">")
        .flat_map(|word| [word, " "])
        .collect()
}
