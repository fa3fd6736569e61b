//! The anchors that GitHub makes of headings.

use std::collections::HashMap;

/// Gives the anchors of one file's headings, in their order. A repeated heading gets a number.
#[derive(Default)]
pub struct Slugger(HashMap<String, usize>);

impl Slugger {
    pub fn next(&mut self, heading: &str) -> String {
        let slug = slug(heading);
        match *self
            .0
            .entry(slug.clone())
            .and_modify(|count| *count += 1)
            .or_default()
        {
            0 => slug,
            repeats => format!("{slug}-{repeats}"),
        }
    }
}

pub fn slug(heading: &str) -> String {
    let hyphenated = heading.trim().to_lowercase().replace(' ', "-");
    hyphenated.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}
