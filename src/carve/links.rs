//! Keeping links working when text moves into `sections/`, in a way that can be undone exactly.

use std::collections::HashMap;
use std::ops::Range;

use super::SECTIONS;
use crate::base::edit::{self, Edit};
use crate::base::markdown::{self, Outline};
use crate::skills::SKILL_FILE;

/// Stands above the link definitions that a section borrows from the rest of the skill.
pub const BORROWED: &str = "<!-- Link definitions copied here by `skillrules carve split`. -->";

/// For each heading's anchor, the section that now holds it, and its anchor there.
pub struct Anchors(HashMap<String, (Option<String>, String)>);

/// The anchors of `outline`'s headings as GitHub makes them, each with where the heading starts.
fn slugs<'o>(headings: impl Iterator<Item = &'o markdown::Heading>) -> Vec<(usize, String)> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let numbered = headings.map(|heading| {
        let kept = heading
            .text
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "");
        let repeats = seen.entry(kept.clone()).and_modify(|count| *count += 1).or_default();
        (heading.span.start, if *repeats == 0 { kept } else { format!("{kept}-{repeats}") })
    });
    numbered.collect()
}

impl Anchors {
    /// `moved` are the spans of the whole text that go to each file. A repeated heading's number
    /// changes with the file that it is in.
    pub fn new(outline: &Outline, moved: &[(Range<usize>, &str)]) -> Self {
        let home =
            |at: usize| moved.iter().find(|(span, _)| span.contains(&at)).map(|(_, file)| *file);
        let homes = moved.iter().map(|(_, file)| Some(*file)).chain([None]);
        let local: HashMap<usize, String> = homes
            .flat_map(|file| {
                slugs(outline.headings.iter().filter(|heading| home(heading.span.start) == file))
            })
            .collect();
        Self(
            slugs(outline.headings.iter())
                .into_iter()
                .map(|(at, slug)| (slug, (home(at).map(str::to_owned), local[&at].clone())))
                .collect(),
        )
    }

    /// A destination in the whole skill, as it must read in the section `from`, or in the skeleton.
    pub fn outward(&self, destination: &str, from: Option<&str>) -> Option<String> {
        let Some(anchor) = destination.strip_prefix('#') else {
            // The extra step keeps a link to the skill's own file apart from one that was an anchor.
            let apart = if names_skeleton(destination) { "./" } else { "" };
            return from
                .and(markdown::relative_target(destination))
                .map(|_| format!("../{apart}{destination}"));
        };
        let (home, local) = self.0.get(anchor)?;
        Some(match (from, home.as_deref()) {
            (from, home) if from == home => format!("#{local}"),
            (None, home) => format!("{SECTIONS}/{}#{local}", home?),
            (_, None) => format!("../{SKILL_FILE}#{local}"),
            (_, Some(home)) => format!("{home}#{local}"),
        })
    }

    /// The reverse of [`outward`](Self::outward).
    pub fn inward(&self, destination: &str, from: Option<&str>) -> Option<String> {
        if let Some(anchor) = destination
            .contains('#')
            .then(|| {
                self.0
                    .keys()
                    .filter(|anchor| {
                        self.outward(&format!("#{anchor}"), from).as_deref() == Some(destination)
                    })
                    .min()
            })
            .flatten()
        {
            return Some(format!("#{anchor}"));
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
}

fn names_skeleton(destination: &str) -> bool {
    destination.trim_start_matches("./").starts_with(SKILL_FILE)
}

/// `text` with each link's destination as `change` gives it.
pub fn rewrite(text: &str, change: impl Fn(&str) -> Option<String>) -> String {
    let edit = |link: &markdown::Marked| {
        let source = &text[link.span.clone()];
        let opener = source.rfind("](").or_else(|| source.find("]:"))?;
        let start = link.span.start
            + opener
            + source[opener..].find(&link.text).filter(|_| !link.text.is_empty())?;
        Some(Edit { span: start..start + link.text.len(), text: change(&link.text)? })
    };
    edit::apply(text, &Outline::of(text).links.iter().filter_map(edit).collect::<Vec<_>>())
}

/// The lines of the link definitions that `part` uses and that lie where it cannot see them.
pub fn borrowed_definitions<'t>(
    whole: &'t str,
    outline: &Outline,
    part: &str,
    is_elsewhere: impl Fn(usize) -> bool,
) -> Vec<&'t str> {
    let lower = if outline.definitions.is_empty() { String::new() } else { part.to_lowercase() };
    let needed = outline.definitions.iter().filter(|definition| {
        is_elsewhere(definition.span.start)
            && lower.contains(&format!("[{}]", definition.text.to_lowercase()))
    });
    needed.map(|definition| whole[definition.span.clone()].trim_end()).collect()
}
