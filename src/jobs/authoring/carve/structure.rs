//! Whether the disk, the manifest and the guard agree on the sections.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;

use super::carved::{Carved, CarvedPage, SectionManifest};
use super::check::Guarded;
use super::marks::SkeletonMarks;
use super::{CarveSettings, SECTIONS, routes};
use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::syntax::{DataFile, Part, Schema};

pub fn check(
    skill: &Guarded<'_>,
    marks: &SkeletonMarks<'_>,
    manifest_schema: &Schema,
) -> Vec<Finding> {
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
                .breach(
                    Code::SectionMissing,
                    &["expectedSections", &position.to_string()],
                    message,
                )
                .help("restore the file, or take it out of the guard"),
        );
    }
    for (file, page) in &carved.sections {
        let lacking = [
            ("guard", expected.contains(file.as_str())),
            (
                "manifest",
                listed.as_ref().is_none_or(|listed| listed.contains(file)),
            ),
        ];
        let lacking: Vec<&str> = lacking
            .into_iter()
            .filter(|(_, has)| !has)
            .map(|(list, _)| list)
            .collect();
        if !lacking.is_empty() {
            findings.push(
                Finding::error(
                    Code::SectionUnlisted,
                    &page.path,
                    format!("`{file}` is not in the {}", lacking.join(" or the ")),
                )
                .help("list it, or delete it"),
            );
        }
        findings.extend(content(carved, file, page, skill.settings));
    }
    findings.extend(routes::check(skill, marks, &expected));
    findings
}

/// Checks the manifest, and returns the files that it lists unless it is too broken to read.
fn manifest(
    carved: &Carved,
    schema: &Schema,
    findings: &mut Vec<Finding>,
) -> Option<HashSet<String>> {
    let document = carved
        .manifest
        .as_ref()
        .map_err(|finding| findings.push(finding.clone()))
        .ok()?;
    findings.extend(
        document
            .violations(schema)
            .into_iter()
            .map(|finding| Finding {
                code: Code::ManifestInvalid.name().to_owned(),
                ..finding
            }),
    );
    let manifest = SectionManifest::deserialize(&document.value).ok()?;
    if manifest.skill != carved.folder_name {
        findings.push(manifest_error(
            document,
            Code::ManifestInvalid,
            &["skill"],
            format!(
                "`skill` is `{}`, but the folder is `{}`",
                manifest.skill, carved.folder_name
            ),
            "make the two the same",
        ));
    }
    let mut ids = HashSet::new();
    let mut files = HashSet::new();
    for (position, section) in manifest.sections.into_iter().enumerate() {
        let position = position.to_string();
        if !carved.sections.contains_key(&section.file) {
            findings.push(manifest_error(
                document,
                Code::SectionMissing,
                &[SECTIONS, &position, "file"],
                format!(
                    "the manifest lists `{}`, which is not a section on disk",
                    section.file
                ),
                "restore the file, or take it off the list",
            ));
        }
        for (key, value, seen) in [
            ("id", section.id, &mut ids),
            ("file", section.file, &mut files),
        ] {
            if let Some(value) = seen.replace(value) {
                findings.push(manifest_error(
                    document,
                    Code::ManifestInvalid,
                    &[SECTIONS, &position, key],
                    format!("the {key} `{value}` is listed twice"),
                    "list each section once, with an id of its own",
                ));
            }
        }
    }
    Some(files)
}

fn manifest_error(
    manifest: &DataFile,
    code: Code,
    keys: &[&str],
    message: String,
    help: &str,
) -> Finding {
    let finding = Finding::error(code, &manifest.path, message).help(help);
    manifest.place(finding, keys, Part::Value)
}

fn content(
    carved: &Carved,
    file: &str,
    page: &CarvedPage,
    settings: &CarveSettings,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut rest = page.content().trim_start();
    while let Some((_, after)) = rest
        .strip_prefix("<!--")
        .and_then(|comment| comment.split_once("-->"))
    {
        rest = after.trim_start();
    }
    if rest.is_empty() {
        findings.push(
            Finding::error(Code::SectionEmpty, &page.path, "the section is empty")
                .help("restore its content, or remove the section"),
        );
    }
    if let Some(templates) = &carved.templates {
        let head: String = page
            .content()
            .chars()
            .take(settings.generated_marker_within)
            .collect();
        findings.extend((!templates.iter().any(|name| name == file)).then(|| {
            not_generated(
                page,
                &format!("has no `{file}{}`", settings.template_suffix),
            )
        }));
        findings.extend((!head.contains(&settings.generated_marker)).then(|| {
            not_generated(
                page,
                &format!("does not say `{}` at its top", settings.generated_marker),
            )
        }));
    }
    findings
}

fn not_generated(page: &CarvedPage, problem: &str) -> Finding {
    let message = format!("the skill is generated, but this section {problem}");
    Finding::error(Code::SectionNotGenerated, &page.path, message)
        .help("an edit made here would be lost; generate it from its template")
}
