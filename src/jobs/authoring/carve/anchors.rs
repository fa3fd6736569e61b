//! The phrases that a guard pins to the skeleton, to the sections, or to one side of the STOPs.

use std::cell::LazyCell;

use super::carved::{Carved, CarvedPage};
use super::check::Guarded;
use super::marks::SkeletonMarks;
use crate::diagnostics::{Code, Finding};
use crate::text;

pub fn check(skill: &Guarded<'_>, marks: &SkeletonMarks<'_>) -> Vec<Finding> {
    let Guarded { carved, guard, .. } = skill;
    let pins = Pins { carved, marks };
    let rules = &guard.static_invariants;
    let mut findings = Vec::new();
    let lists = [
        &guard.must_contain,
        &rules.must_stay_in_skeleton,
        &rules.must_precede_stop,
    ];
    if lists
        .into_iter()
        .flatten()
        .any(|phrase| phrase.trim().is_empty())
    {
        let message = format!(
            "the guard of `{}` has an empty phrase, which checks nothing",
            guard.name
        );
        findings.push(
            skill
                .breach(Code::Schema, &[], message)
                .help("fill it in, or remove it"),
        );
    }
    findings.extend(
        rules
            .must_stay_in_skeleton
            .iter()
            .filter_map(|anchor| pins.stays(anchor)),
    );
    findings.extend(
        rules
            .must_precede_stop
            .iter()
            .filter_map(|anchor| pins.precedes_stops(anchor)),
    );
    findings.extend(
        rules
            .must_move_to_section
            .iter()
            .filter_map(|anchor| pins.has_moved(anchor)),
    );
    let gate = rules
        .gate_after_stop
        .as_deref()
        .filter(|gate| !gate.is_empty());
    findings.extend(gate.and_then(|gate| pins.follows_stops(gate)));
    findings.extend(pins.contained(&guard.must_contain));
    findings
}

/// Each test gives the finding for an anchor that fails it.
struct Pins<'a> {
    carved: &'a Carved,
    marks: &'a SkeletonMarks<'a>,
}

impl Pins<'_> {
    fn stays(&self, anchor: &str) -> Option<Finding> {
        found(&self.carved.skeleton, anchor)
            .is_empty()
            .then(|| self.lost("mustStayInSkeleton", anchor, "the skeleton"))
    }

    fn precedes_stops(&self, anchor: &str) -> Option<Finding> {
        const KEY: &str = "mustPrecedeStop";
        let Some(&at) = found(&self.carved.skeleton, anchor).first() else {
            return Some(self.lost(KEY, anchor, "the skeleton"));
        };
        (at > self.marks.stops.first()?.span.start)
            .then(|| self.misplaced(KEY, anchor, at, "comes after the first STOP"))
    }

    fn has_moved(&self, anchor: &str) -> Option<Finding> {
        const KEY: &str = "mustMoveToSection";
        if let Some(&at) = occurrences(&self.carved.skeleton, anchor).first() {
            return Some(self.misplaced(KEY, anchor, at, "is in the skeleton"));
        }
        let is_nowhere = self
            .carved
            .sections
            .values()
            .all(|page| found(page, anchor).is_empty());
        is_nowhere.then(|| self.lost(KEY, anchor, "any section"))
    }

    fn follows_stops(&self, gate: &str) -> Option<Finding> {
        const KEY: &str = "gateAfterStop";
        let outline = self.carved.skeleton.outline();
        let Some(at) = found(&self.carved.skeleton, gate)
            .into_iter()
            .rfind(|&at| !outline.is_inert(at))
        else {
            return Some(self.lost(KEY, gate, "the skeleton, outside code fences and comments"));
        };
        (at < self.marks.stops.last()?.span.start)
            .then(|| self.misplaced(KEY, gate, at, "comes before the last STOP"))
    }

    fn contained(&self, phrases: &[String]) -> Vec<Finding> {
        let texts: Vec<&str> = self.carved.pages().map(CarvedPage::content).collect();
        // Nearly every phrase is there as written, which spares lower-casing the whole text.
        let lowered = LazyCell::new(|| {
            texts
                .iter()
                .map(|text| text.replace("\r\n", "\n").to_lowercase())
                .collect::<Vec<_>>()
        });
        let mut findings = Vec::new();
        for phrase in phrases {
            let is_present = texts.iter().any(|text| text.contains(phrase))
                || lowered
                    .iter()
                    .any(|text| text.contains(&phrase.to_lowercase()));
            if !is_present {
                findings.push(self.lost("mustContain", phrase, "the skeleton or any section"));
            }
        }
        findings
    }

    fn lost(&self, key: &str, anchor: &str, place: &str) -> Finding {
        let how = if is_heading(anchor) {
            "is not a heading"
        } else {
            "is not"
        };
        let message = format!("`{anchor}` {how} in {place}");
        Finding::error(Code::AnchorMissing, &self.carved.skeleton.path, message).help(format!(
            "the guard's `{key}` asks for it; restore it, or change the guard"
        ))
    }

    fn misplaced(&self, key: &str, anchor: &str, at: usize, problem: &str) -> Finding {
        let skeleton = &self.carved.skeleton;
        Finding::error(
            Code::AnchorMisplaced,
            &skeleton.path,
            format!("`{anchor}` {problem}"),
        )
        .help(format!("the guard's `{key}` forbids that"))
        .at(skeleton.content(), at..at + anchor.len())
    }
}

fn is_heading(anchor: &str) -> bool {
    anchor.starts_with('#') && anchor.trim_start_matches('#').starts_with(' ')
}

/// Where `anchor` is written, in code or not. `### Phase 1` is not written in `### Phase 12`.
pub fn occurrences(page: &CarvedPage, anchor: &str) -> Vec<usize> {
    let content = page.content();
    let anchor = anchor.replace('\n', text::line_ending(content));
    let places = memchr::memmem::find_iter(content.as_bytes(), &anchor);
    places
        .filter(|&at| !is_heading(&anchor) || ends_at_word(content, at, &anchor))
        .collect()
}

/// The occurrences of `anchor` that count. An anchor written as a heading must be a real heading.
fn found(page: &CarvedPage, anchor: &str) -> Vec<usize> {
    if !is_heading(anchor) {
        return occurrences(page, anchor);
    }
    let anchor = anchor.replace('\n', text::line_ending(page.content()));
    let mut places = page.headings_starting_with(&anchor).to_vec();
    places.retain(|&at| ends_at_word(page.content(), at, &anchor));
    places.sort_unstable();
    places
}

fn ends_at_word(content: &str, at: usize, heading: &str) -> bool {
    !heading.ends_with(char::is_alphanumeric)
        || !content[at + heading.len()..].starts_with(char::is_alphanumeric)
}
