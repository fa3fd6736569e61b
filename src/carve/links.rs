//! Keeping links working when text moves into `sections/`, in a way that can be undone exactly.

use std::collections::HashMap;
use std::ops::Range;

use super::SECTIONS;
use crate::files::paths;
pub use crate::parse::links::rewrite;
use crate::parse::markdown::{self, Outline};
use crate::parse::slugs::Slugger;
use crate::skills::SKILL_FILE;

/// Stands above the link definitions that a section borrows from the rest of the skill.
pub const BORROWED: &str = "<!-- Link definitions copied here by `skillrules carve split`. -->";

/// Where a heading is once the skill is carved.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    /// `None` for the skeleton.
    section: Option<String>,
    /// A repeated heading's number changes with the file that it is in.
    anchor: String,
}

/// Each heading's anchor in the whole skill and its place in the carved one, both ways.
#[derive(Default)]
pub struct Anchors {
    places: HashMap<String, Place>,
    originals: HashMap<Place, String>,
}

impl Anchors {
    /// `moved` are the spans of the whole text that go to each section, in order.
    pub fn new(outline: &Outline, moved: &[(Range<usize>, &str)]) -> Self {
        let (mut anchors, mut in_whole) = (Self::default(), Slugger::default());
        let mut in_file: HashMap<Option<&str>, Slugger> = HashMap::new();
        for heading in &outline.headings {
            let at = heading.span.start;
            let nearest = moved.get(moved.partition_point(|(span, _)| span.end <= at));
            let section = nearest
                .filter(|(span, _)| span.contains(&at))
                .map(|(_, file)| *file);
            let anchor = in_file.entry(section).or_default().next(&heading.text);
            let place = Place {
                section: section.map(str::to_owned),
                anchor,
            };
            let original = in_whole.next(&heading.text);
            anchors
                .originals
                .entry(place.clone())
                .or_insert_with(|| original.clone());
            anchors.places.entry(original).or_insert(place);
        }
        anchors
    }

    /// A destination in the whole skill, as it must read in the section `from`, or in the skeleton.
    pub fn outward(&self, destination: &str, from: Option<&str>) -> Option<String> {
        let Some(anchor) = destination.strip_prefix('#') else {
            // The extra `./` tells a link to SKILL.md apart from a link that was a bare `#anchor`.
            let apart = if names_skeleton(destination) {
                "./"
            } else {
                ""
            };
            return from
                .and(markdown::relative_target(destination))
                .map(|_| format!("../{apart}{destination}"));
        };
        let Place { section, anchor } = self.places.get(anchor)?;
        Some(match (from, section.as_deref()) {
            (from, section) if from == section => format!("#{anchor}"),
            (_, None) => format!("../{SKILL_FILE}#{anchor}"),
            (None, Some(section)) => format!("{SECTIONS}/{section}#{anchor}"),
            (Some(_), Some(section)) => format!("{section}#{anchor}"),
        })
    }

    /// The reverse of [`outward`](Self::outward).
    pub fn inward(&self, destination: &str, from: Option<&str>) -> Option<String> {
        if let Some(anchor) = self.original(destination, from) {
            return Some(anchor);
        }
        from.and(markdown::relative_target(destination))?;
        Some(match destination.strip_prefix("../") {
            Some(rest) => rest
                .strip_prefix("./")
                .filter(|rest| names_skeleton(rest))
                .unwrap_or(rest)
                .to_owned(),
            None => format!("{SECTIONS}/{destination}"),
        })
    }

    /// The `#anchor` that [`outward`](Self::outward) would have made `destination` of.
    fn original(&self, destination: &str, from: Option<&str>) -> Option<String> {
        let (file, anchor) = destination.split_once('#')?;
        let section = match paths::file_name(file) {
            "" => from,
            SKILL_FILE => None,
            _ => Some(paths::below(file, SECTIONS).unwrap_or(file)),
        };
        let place = Place {
            section: section.map(str::to_owned),
            anchor: anchor.to_owned(),
        };
        let original = format!("#{}", self.originals.get(&place)?);
        (self.outward(&original, from)? == destination).then_some(original)
    }
}

fn names_skeleton(destination: &str) -> bool {
    destination.trim_start_matches("./").starts_with(SKILL_FILE)
}

/// The lines of the link definitions that `part` uses and that lie where it cannot see them.
pub fn borrowed_definitions<'t>(
    whole: &'t str,
    outline: &Outline,
    part: &str,
    is_elsewhere: impl Fn(usize) -> bool,
) -> Vec<&'t str> {
    let lower = if outline.definitions.is_empty() {
        String::new()
    } else {
        part.to_lowercase()
    };
    let needed = outline.definitions.iter().filter(|definition| {
        is_elsewhere(definition.span.start)
            && lower.contains(&format!("[{}]", definition.text.to_lowercase()))
    });
    needed
        .map(|definition| whole[definition.span.clone()].trim_end())
        .collect()
}
