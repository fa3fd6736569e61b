//! Whether the disk, the manifest, the guard and the skeleton agree on the sections.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;

use super::carved::{Carved, Manifest, Page};
use super::check::Guarded;
use super::marks::{self, Marks};
use super::{SECTIONS, Settings};
use crate::base::document::Part;
use crate::base::findings::Finding;
use crate::base::paths;
use crate::base::schema::Schema;

pub fn check(skill: &Guarded<'_>, marks: &Marks<'_>, manifest_schema: &Schema) -> Vec<Finding> {
    let Guarded { carved, guard, .. } = skill;
    let mut findings = carved.unreadable.clone();
    let listed = manifest(carved, manifest_schema, &mut findings);
    let expected: BTreeSet<&str> = guard.expected_sections.iter().map(String::as_str).collect();
    for (position, file) in guard
        .expected_sections
        .iter()
        .enumerate()
        .filter(|(_, file)| !carved.sections.contains_key(*file))
    {
        let message = format!(
            "the guard expects `{file}`, which is not in {}",
            paths::join(&carved.folder, SECTIONS)
        );
        findings.push(
            skill
                .breach("section-missing", &["expectedSections", &position.to_string()], message)
                .help("restore the file, or take it out of the guard"),
        );
    }
    for (file, page) in &carved.sections {
        let lacking = [
            ("guard", expected.contains(file.as_str())),
            ("manifest", listed.as_ref().is_none_or(|listed| listed.contains(file))),
        ];
        let lacking: Vec<&str> =
            lacking.into_iter().filter(|(_, has)| !has).map(|(list, _)| list).collect();
        if !lacking.is_empty() {
            findings.push(
                Finding::error(
                    "section-unlisted",
                    &page.path,
                    format!("`{file}` is not in the {}", lacking.join(" or the ")),
                )
                .help("list it, or delete it"),
            );
        }
        findings.extend(content(carved, file, page, skill.settings));
    }
    findings.extend(routes(skill, marks, &expected));
    findings
}

/// The files that it lists, unless it is too broken to say.
fn manifest(
    carved: &Carved,
    schema: &Schema,
    findings: &mut Vec<Finding>,
) -> Option<HashSet<String>> {
    let document =
        carved.manifest.as_ref().map_err(|finding| findings.push(finding.clone())).ok()?;
    findings.extend(
        document
            .violations(schema)
            .into_iter()
            .map(|finding| Finding { code: "manifest-invalid".to_owned(), ..finding }),
    );
    let manifest = Manifest::deserialize(&document.value).ok()?;
    let mut report = |code: &str, keys: &[&str], message: String, help: &str| {
        findings.push(document.place(
            Finding::error(code, &document.path, message).help(help),
            keys,
            Part::Value,
        ))
    };
    if manifest.skill != carved.folder_name {
        report(
            "manifest-invalid",
            &["skill"],
            format!("`skill` is `{}`, but the folder is `{}`", manifest.skill, carved.folder_name),
            "make the two the same",
        );
    }
    let (mut ids, mut files) = (HashSet::new(), HashSet::new());
    for (position, section) in manifest.sections.into_iter().enumerate() {
        let position = position.to_string();
        if !carved.sections.contains_key(&section.file) {
            report(
                "section-missing",
                &[SECTIONS, &position, "file"],
                format!("the manifest lists `{}`, which is not a section on disk", section.file),
                "restore the file, or take it off the list",
            );
        }
        for (key, value, seen) in [("id", section.id, &mut ids), ("file", section.file, &mut files)]
        {
            if let Some(value) = seen.replace(value) {
                report(
                    "manifest-invalid",
                    &[SECTIONS, &position, key],
                    format!("the {key} `{value}` is listed twice"),
                    "list each section once, with an id of its own",
                );
            }
        }
    }
    Some(files)
}

fn content(carved: &Carved, file: &str, page: &Page, settings: &Settings) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut rest = page.content().trim_start();
    while let Some((_, after)) =
        rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->"))
    {
        rest = after.trim_start();
    }
    if rest.is_empty() {
        findings.push(
            Finding::error("section-empty", &page.path, "the section is empty")
                .help("restore its content, or remove the section"),
        );
    }
    let generated = |problem: String| {
        Finding::error(
            "section-not-generated",
            &page.path,
            format!("the skill is generated, but this section {problem}"),
        )
        .help("an edit made here would be lost; generate it from its template")
    };
    if let Some(templates) = &carved.templates {
        let head: String = page.content().chars().take(settings.generated_marker_within).collect();
        findings.extend(
            (!templates.iter().any(|name| name == file))
                .then(|| generated(format!("has no `{file}{}`", settings.template_suffix))),
        );
        findings.extend((!head.contains(&settings.generated_marker)).then(|| {
            generated(format!("does not say `{}` at its top", settings.generated_marker))
        }));
    }
    findings
}

/// Whether an agent that reads the skeleton is led to every section, and to nothing that is absent.
fn routes(skill: &Guarded<'_>, marks: &Marks<'_>, expected: &BTreeSet<&str>) -> Vec<Finding> {
    let Guarded { carved, settings, .. } = skill;
    let Page { path, .. } = &carved.skeleton;
    let text = carved.skeleton.content();
    let mut findings = Vec::new();
    if marks.stops.is_empty() {
        let hidden = text.find(&settings.stop_marker).filter(|&at| {
            carved.skeleton.outline().in_code_block(at) || carved.skeleton.outline().in_comment(at)
        });
        let finding = |message: &str| {
            Finding::error("stop-missing", path, message).help(format!(
                "add a quote that starts `{}` and names `{SECTIONS}/FILE`",
                settings.stop_marker
            ))
        };
        findings.push(hidden.map_or_else(
            || finding("the skeleton has no STOP"),
            |at| {
                finding("the only STOP is in a code fence or a comment")
                    .at(text, at..at + settings.stop_marker.len())
            },
        ));
    }
    if marks.index.is_none() {
        findings.push(
            Finding::error("index-missing", path, "the skeleton has no index of its sections")
                .help(format!(
                    "add `{}`, and under it a table with a row for each",
                    settings.index_heading
                )),
        );
    }
    for (what, mark) in marks
        .stops
        .iter()
        .map(|stop| ("STOP", stop))
        .chain(marks.index.iter().map(|index| ("index", index)))
    {
        for file in mark.files.iter().filter(|file| !carved.sections.contains_key(**file)) {
            let at = mark.span.start + text[mark.span.clone()].find(file).unwrap_or(0);
            findings.push(
                Finding::error(
                    "section-missing",
                    path,
                    format!("the {what} names `{SECTIONS}/{file}`, which does not exist"),
                )
                .help("correct the name, or restore the file")
                .at(text, at..at + file.len()),
            );
        }
    }
    let named = marks::named_sections(&carved.skeleton, 0..text.len());
    for file in expected.iter().filter(|file| carved.sections.contains_key(**file)) {
        if !named.contains(file) {
            findings.push(
                Finding::error(
                    "section-unnamed",
                    path,
                    format!("the skeleton never names `{SECTIONS}/{file}`, so it is never read"),
                )
                .help("add a STOP and an index row for it"),
            );
            continue;
        }
        if !marks.stops.is_empty() && !marks.stops.iter().any(|stop| stop.files.contains(file)) {
            findings.push(
                Finding::warning(
                    "section-no-stop",
                    path,
                    format!("no STOP names `{SECTIONS}/{file}`"),
                )
                .help("add one where the section is needed; prose is easier to pass over"),
            );
        }
        if let Some(index) = marks.index.as_ref().filter(|index| !index.files.contains(file)) {
            let finding = Finding::warning(
                "section-no-index-row",
                path,
                format!("the index has no row for `{SECTIONS}/{file}`"),
            )
            .help("add one that says when to read it");
            findings.push(finding.at(text, index.span.clone()));
        }
    }
    findings
}
