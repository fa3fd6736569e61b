//! The phrases that a guard pins to the skeleton, to the sections, or to one side of the STOPs.

use std::cell::LazyCell;

use super::carved::Page;
use super::check::Guarded;
use super::marks::Marks;
use crate::base::findings::Finding;
use crate::base::text;

pub fn check(skill: &Guarded<'_>, marks: &Marks<'_>) -> Vec<Finding> {
    let Guarded { carved, guard, .. } = skill;
    let (skeleton, rules) = (&carved.skeleton, &guard.static_invariants);
    let mut findings = Vec::new();
    let lists = [&guard.must_contain, &rules.must_stay_in_skeleton, &rules.must_precede_stop];
    if lists.into_iter().flatten().any(|phrase| phrase.trim().is_empty()) {
        let message =
            format!("the guard of `{}` has an empty phrase, which checks nothing", guard.name);
        findings.push(skill.breach("schema", &[], message).help("fill it in, or remove it"));
    }
    let lost = |key: &str, anchor: &str, place: &str| {
        let how = if is_heading(anchor) { "is not a heading" } else { "is not" };
        Finding::error("anchor-missing", &skeleton.path, format!("`{anchor}` {how} in {place}"))
            .help(format!("the guard's `{key}` asks for it; restore it, or change the guard"))
    };
    let misplaced = |key: &str, anchor: &str, at: usize, problem: &str| {
        let finding =
            Finding::error("anchor-misplaced", &skeleton.path, format!("`{anchor}` {problem}"));
        finding
            .help(format!("the guard's `{key}` forbids that"))
            .at(skeleton.content(), at..at + anchor.len())
    };

    findings.extend(
        rules
            .must_stay_in_skeleton
            .iter()
            .filter(|anchor| found(skeleton, anchor).is_empty())
            .map(|anchor| lost("mustStayInSkeleton", anchor, "the skeleton")),
    );
    for anchor in &rules.must_precede_stop {
        match (found(skeleton, anchor).first(), marks.stops.first()) {
            (None, _) => findings.push(lost("mustPrecedeStop", anchor, "the skeleton")),
            (Some(&at), Some(stop)) if at > stop.span.start => findings.push(misplaced(
                "mustPrecedeStop",
                anchor,
                at,
                "comes after the first STOP",
            )),
            _ => {}
        }
    }
    for anchor in &rules.must_move_to_section {
        if let Some(&at) = occurrences(skeleton, anchor).first() {
            findings.push(misplaced("mustMoveToSection", anchor, at, "is in the skeleton"));
        } else if carved.sections.values().all(|section| found(section, anchor).is_empty()) {
            findings.push(lost("mustMoveToSection", anchor, "any section"));
        }
    }
    if let Some(gate) = rules.gate_after_stop.as_ref().filter(|gate| !gate.is_empty()) {
        let is_live = |at: &usize| {
            !skeleton.outline().in_code_block(*at) && !skeleton.outline().in_comment(*at)
        };
        match (found(skeleton, gate).into_iter().rfind(is_live), marks.stops.last()) {
            (None, _) => findings.push(lost(
                "gateAfterStop",
                gate,
                "the skeleton, outside code fences and comments",
            )),
            (Some(at), Some(stop)) if at < stop.span.start => {
                findings.push(misplaced("gateAfterStop", gate, at, "comes before the last STOP"))
            }
            _ => {}
        }
    }
    // Nearly every phrase is there as written, which spares lowering the whole text.
    let lower = LazyCell::new(|| {
        carved
            .pages()
            .map(|page| page.content().replace("\r\n", "\n").to_lowercase())
            .collect::<Vec<_>>()
    });
    let present = |phrase: &String| {
        carved.pages().any(|page| page.content().contains(phrase.as_str()))
            || lower.iter().any(|text| text.contains(&phrase.to_lowercase()))
    };
    findings.extend(
        guard
            .must_contain
            .iter()
            .filter(|phrase| !present(phrase))
            .map(|phrase| lost("mustContain", phrase, "the skeleton or any section")),
    );
    findings
}

fn is_heading(anchor: &str) -> bool {
    anchor.starts_with('#') && anchor.trim_start_matches('#').starts_with(' ')
}

/// Where `anchor` is written, in code or not. `### Phase 1` is not written in `### Phase 12`.
pub fn occurrences(page: &Page, anchor: &str) -> Vec<usize> {
    let content = page.content();
    let anchor = anchor.replace('\n', text::line_ending(content));
    let runs_on = |at: usize| {
        anchor.ends_with(char::is_alphanumeric)
            && content[at + anchor.len()..].starts_with(char::is_alphanumeric)
    };
    memchr::memmem::find_iter(content.as_bytes(), &anchor)
        .filter(|&at| !is_heading(&anchor) || !runs_on(at))
        .collect()
}

/// Where `anchor` counts. One that looks like a heading counts only as a real one.
fn found(page: &Page, anchor: &str) -> Vec<usize> {
    let mut places = occurrences(page, anchor);
    places.retain(|at| {
        !is_heading(anchor)
            || page
                .outline()
                .headings
                .binary_search_by_key(at, |heading| heading.span.start)
                .is_ok()
    });
    places
}
