//! Keeping links working when text moves into `sections/`, in a way that can be undone exactly.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::SECTIONS;
use super::carved::Carved;
use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::repo::SKILL_FILE;
pub use crate::syntax::links::rewrite;
use crate::syntax::links::{comparable_label, undefined_labels};
use crate::syntax::{Outline, Slugger, markdown};
use crate::text::words;

/// Stands above the link definitions that a section borrows from the rest of the skill.
pub const BORROWED: &str = "<!-- Link definitions copied here by `skillrules carve split`. -->";

/// Where a heading is once the skill is carved.
#[derive(Clone, PartialEq, Eq, Hash)]
struct HeadingPlace {
    /// `None` for the skeleton.
    section: Option<String>,
    /// A repeated heading's number changes with the file that it is in.
    anchor: String,
}

/// Each heading's anchor in the whole skill and its place in the carved one, both ways.
#[derive(Default)]
pub struct Anchors {
    places: HashMap<String, HeadingPlace>,
    originals: HashMap<HeadingPlace, String>,
}

impl Anchors {
    /// `moved` are the spans of the whole text that go to each section, in order.
    pub fn new(whole: &str, outline: &Outline, moved: &[(Range<usize>, &str)]) -> Self {
        let mut anchors = Self::default();
        let mut in_whole = Slugger::default();
        let mut in_file: HashMap<Option<&str>, Slugger> = HashMap::new();
        for heading in &outline.headings {
            let section = section_at(moved, heading.span.start);
            anchors.add(
                in_whole.next(&heading.text),
                section,
                in_file.entry(section).or_default().next(&heading.text),
            );
        }
        for id in outline.html_values(whole, &["id", "name"]) {
            let anchor = comparable(&whole[id.clone()]);
            anchors.add(anchor.clone(), section_at(moved, id.start), anchor);
        }
        anchors
    }

    fn add(&mut self, original: String, section: Option<&str>, anchor: String) {
        let place = HeadingPlace {
            section: section.map(str::to_owned),
            anchor,
        };
        self.originals
            .entry(place.clone())
            .or_insert_with(|| original.clone());
        self.places.entry(original).or_insert(place);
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
        let HeadingPlace {
            section,
            anchor: moved,
        } = self.places.get(&comparable(anchor))?;
        let anchor = as_written_if_same(anchor, moved);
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
        let place = HeadingPlace {
            section: section.map(str::to_owned),
            anchor: comparable(anchor),
        };
        let original = format!(
            "#{}",
            as_written_if_same(anchor, self.originals.get(&place)?)
        );
        (self.outward(&original, from)? == destination).then_some(original)
    }
}

fn names_skeleton(destination: &str) -> bool {
    destination.trim_start_matches("./").starts_with(SKILL_FILE)
}

fn section_at<'f>(moved: &[(Range<usize>, &'f str)], at: usize) -> Option<&'f str> {
    let (span, file) = moved.get(moved.partition_point(|(span, _)| span.end <= at))?;
    span.contains(&at).then_some(file)
}

/// A browser decodes an anchor, and GitHub finds it in any letter case and under a prefix of its own.
fn comparable(anchor: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(anchor)
        .decode_utf8_lossy()
        .to_lowercase();
    decoded.trim_start_matches("user-content-").to_owned()
}

fn as_written_if_same<'a>(written: &'a str, anchor: &'a str) -> &'a str {
    if comparable(written) == anchor {
        written
    } else {
        anchor
    }
}

/// The link definitions of a whole skill, by their labels.
pub struct Definitions<'t>(HashMap<String, (usize, &'t str)>);

impl<'t> Definitions<'t> {
    pub fn of(whole: &'t str, outline: &Outline) -> Self {
        let definitions = outline.definitions.iter().map(|definition| {
            (
                comparable_label(&definition.text),
                (
                    definition.span.start,
                    whole[definition.span.clone()].trim_end(),
                ),
            )
        });
        Self(definitions.collect())
    }

    /// The lines of those that `part` uses and does not have, in their order.
    pub fn needed_by(&self, part: &str) -> Vec<&'t str> {
        let mut needed: Vec<_> = undefined_labels(part)
            .iter()
            .filter_map(|label| self.0.get(label))
            .collect();
        needed.sort_unstable();
        needed.into_iter().map(|(_, line)| *line).collect()
    }
}

/// A warning for each page that uses footnotes whose text is now on another page.
pub fn parted_footnotes(whole: &Outline, carved: &Carved) -> Vec<Finding> {
    let labels: HashMap<String, &str> = whole
        .footnotes
        .iter()
        .map(|note| (comparable_label(&note.text), note.text.as_str()))
        .collect();
    let pages = carved.pages().filter(|_| !labels.is_empty());
    let warnings = pages.filter_map(|page| {
        let mut undefined = undefined_labels(page.content());
        for footnote in &page.outline().footnotes {
            undefined.remove(&comparable_label(&footnote.text));
        }
        let parted: BTreeSet<_> = undefined
            .iter()
            .filter_map(|label| Some(format!("[{}]", labels.get(label)?)))
            .collect();
        let message = format!(
            "this file uses a footnote whose text is now in another file: {}",
            words::quoted(&parted)
        );
        (!parted.is_empty()).then(|| {
            Finding::warning(Code::FootnoteParted, &page.path, message)
                .help("move the footnote's text into this file")
        })
    });
    warnings.collect()
}
