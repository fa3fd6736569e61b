//! The text that `split` leaves in a skeleton: a STOP for each section, and the index.

use serde_json::{Value, json};

use super::Settings;
use super::carved::Listed;
use crate::error::Result;
use crate::project::Project;

pub struct Signposts<'a> {
    pub project: &'a Project,
    pub settings: &'a Settings,
}

impl Signposts<'_> {
    pub fn trigger(&self, title: &str) -> Result<String> {
        self.render("trigger.txt", &json!({"title": title}))
    }

    pub fn stop(&self, section: &Listed) -> Result<String> {
        self.render("stop.md", &json!({"marker": self.settings.stop_marker, "section": section}))
    }

    /// `definitions` are those of links that the skeleton uses and a section now holds.
    pub fn index(&self, sections: &[Listed], definitions: &[&str]) -> Result<String> {
        let heading = &self.settings.index_heading;
        let context = json!({"heading": heading, "sections": sections, "definitions": definitions});
        self.render("index.md", &context)
    }

    /// All of them, [`unwrapped`], by which `join` tells what someone has written among them since.
    pub fn prose(&self, sections: &[Listed]) -> Result<String> {
        let stops = sections.iter().map(|section| self.stop(section));
        let texts = stops.chain([self.index(sections, &[])]).collect::<Result<Vec<_>>>()?;
        Ok(unwrapped(&texts.join("\n")))
    }

    fn render(&self, name: &str, context: &Value) -> Result<String> {
        Ok(self.project.renderer().render(&format!("carve/{name}.j2"), context)?.trim().to_owned())
    }
}

/// The words of `text`, each between spaces, whichever way its lines are broken and quoted.
pub fn unwrapped(text: &str) -> String {
    let words = text.split_whitespace().filter(|word| *word != ">");
    words.fold(" ".to_owned(), |joined, word| joined + word + " ")
}
