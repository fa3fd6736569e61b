//! Whether an agent that reads the skeleton is led to every section, and to nothing that is absent.

use std::collections::BTreeSet;

use super::carved::CarvedPage;
use super::check::Guarded;
use super::marks::{Mark, SkeletonMarks};
use super::{CarveSettings, SECTIONS, marks};
use crate::diagnostics::{Code, Finding};

pub fn check(
    skill: &Guarded<'_>,
    marks: &SkeletonMarks<'_>,
    expected: &BTreeSet<&str>,
) -> Vec<Finding> {
    let Guarded {
        carved, settings, ..
    } = skill;
    let skeleton = &carved.skeleton;
    let mut findings = Vec::new();
    if marks.stops.is_empty() {
        findings.push(no_stop(skeleton, settings));
    }
    if marks.index.is_none() {
        findings.push(no_index(skeleton, settings));
    }
    let stops = marks.stops.iter().map(|stop| ("STOP", stop));
    for (what, mark) in stops.chain(marks.index.iter().map(|index| ("index", index))) {
        let absent = mark
            .files
            .iter()
            .filter(|file| !carved.sections.contains_key(**file));
        findings.extend(absent.map(|file| leads_nowhere(skeleton, what, mark, file)));
    }
    let named = marks::named_sections(skeleton, 0..skeleton.content().len());
    for file in expected
        .iter()
        .filter(|file| carved.sections.contains_key(**file))
    {
        if named.contains(file) {
            findings.extend(weak_routes(skeleton, marks, file));
        } else {
            let message =
                format!("the skeleton never names `{SECTIONS}/{file}`, so it is never read");
            let finding = Finding::error(Code::SectionUnnamed, &skeleton.path, message);
            findings.push(finding.help("add a STOP and an index row for it"));
        }
    }
    findings
}

/// The finding for a skeleton with no STOP, placed at any text that was meant as a STOP.
fn no_stop(skeleton: &CarvedPage, CarveSettings { stop_marker, .. }: &CarveSettings) -> Finding {
    let text = skeleton.content();
    let outline = skeleton.outline();
    let word = stop_marker.trim_matches(|c: char| !c.is_alphanumeric());
    let (message, span) =
        if let Some(at) = text.find(stop_marker).filter(|at| outline.is_inert(*at)) {
            (
                "the only STOP is in a code fence or a comment",
                Some(at..at + stop_marker.len()),
            )
        } else if let Some(quote) = outline
            .quotes
            .iter()
            .find(|quote| text[(*quote).clone()].contains(word))
        {
            (
                "the skeleton has no STOP; this one is not quite in its form",
                Some(quote.clone()),
            )
        } else {
            ("the skeleton has no STOP", None)
        };
    let help = format!("add a quote that starts `{stop_marker}` and names `{SECTIONS}/FILE`");
    let finding = Finding::error(Code::StopMissing, &skeleton.path, message).help(help);
    match span {
        Some(span) => finding.at(text, span),
        None => finding,
    }
}

fn no_index(skeleton: &CarvedPage, CarveSettings { index_heading, .. }: &CarveSettings) -> Finding {
    let message = "the skeleton has no index of its sections";
    let finding = Finding::error(Code::IndexMissing, &skeleton.path, message).help(format!(
        "write exactly `{index_heading}`, and under it a table with a row for each"
    ));
    let title = index_heading.trim_start_matches(['#', ' ']).to_lowercase();
    let mut headings = skeleton.outline().headings.iter();
    match headings.find(|heading| heading.text.to_lowercase().starts_with(&title)) {
        Some(meant) => finding.at(skeleton.content(), meant.span.clone()),
        None => finding,
    }
}

fn leads_nowhere(skeleton: &CarvedPage, what: &str, mark: &Mark<'_>, file: &str) -> Finding {
    let text = skeleton.content();
    let at = mark.span.start + text[mark.span.clone()].find(file).unwrap_or(0);
    let message = format!("the {what} names `{SECTIONS}/{file}`, which this skill does not have");
    Finding::error(Code::SectionMissing, &skeleton.path, message)
        .help("correct the name, or restore the file")
        .at(text, at..at + file.len())
}

/// Warnings for a section that the skeleton names somewhere, but not in a STOP or the index.
fn weak_routes(skeleton: &CarvedPage, marks: &SkeletonMarks<'_>, file: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    if !marks.stops.is_empty() && !marks.stops.iter().any(|stop| stop.files.contains(&file)) {
        let message = format!("no STOP names `{SECTIONS}/{file}`");
        let finding = Finding::warning(Code::SectionNoStop, &skeleton.path, message);
        findings.push(
            finding.help("add one where the section is needed; prose is easier to pass over"),
        );
    }
    if let Some(index) = marks
        .index
        .as_ref()
        .filter(|index| !index.files.contains(&file))
    {
        let message = format!("the index has no row for `{SECTIONS}/{file}`");
        let finding = Finding::warning(Code::SectionNoIndexRow, &skeleton.path, message)
            .help("add one that says when to read it");
        findings.push(finding.at(skeleton.content(), index.span.clone()));
    }
    findings
}
