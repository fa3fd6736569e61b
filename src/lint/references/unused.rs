//! Files of a skill that nothing in it names.

use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{paths, walk};
use crate::lint::{CheckedSkill, Findings, Linter};
use crate::text::words;

/// Each file is looked for in every other, so a skill that ships a whole project is left alone.
const MOST_FILES: usize = 200;

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let owned: Vec<_> = linter
        .inventory
        .files_by_skill(linter.clients)
        .into_iter()
        .collect();
    Ok(
        walk::map_all(&owned, |(skill, files)| find(linter, skill, files))
            .concat()
            .into(),
    )
}

/// `files` are those of the skill at `skill`, without its `SKILL.md`.
fn find(linter: &Linter<'_>, skill: &str, files: &[&str]) -> Vec<Finding> {
    let mut unnamed: Vec<(&str, &str)> = files
        .iter()
        .filter_map(|path| Some((*path, paths::below(path, paths::parent(skill))?)))
        .collect();
    unnamed.retain(|(_, inside)| {
        files.len() <= MOST_FILES
            && !inside.split('/').any(|step| step.starts_with(['.', '_']))
            && !words::has_any(&inside.to_lowercase(), &linter.settings.housekeeping_words)
    });
    for reader in [skill].iter().chain(files) {
        if unnamed.is_empty() {
            break;
        }
        if let Ok(text) = linter.repo.root().read_confined(
            paths::parent(skill),
            paths::below(reader, paths::parent(skill)).unwrap_or_default(),
        ) {
            // A text that names some of a folder's pages does not mean the rest by the folder's name.
            let lists_pages = |folder: &str| {
                files.iter().any(|file| {
                    file.ends_with(".md")
                        && paths::parent(file) == folder
                        && text.content.contains(paths::file_name(file))
                })
            };
            unnamed.retain(|(path, inside)| {
                path == reader
                    || !names(&text.content, inside, &|| lists_pages(paths::parent(path)))
            });
        }
    }
    let findings = unnamed.into_iter().map(|(path, _)| {
        Finding::info(
            Code::FileUnused,
            path,
            "nothing in the skill names this file or its folder",
        )
        .help("say in SKILL.md when to read it, or remove it")
    });
    findings.collect()
}

/// A script is imported by its stem. A page's stem is also its topic, so it counts only as a path or as code.
fn names(text: &str, file: &str, lists_pages: &dyn Fn() -> bool) -> bool {
    let name = paths::file_name(file);
    let stem = name.split('.').next().unwrap_or(name);
    let is_page = name.ends_with(".md");
    let by_stem = || {
        if is_page {
            [format!("/{stem}"), format!("`{stem}`")]
                .iter()
                .any(|form| text.contains(form))
        } else {
            text.contains(stem)
        }
    };
    let by_folder = |folder: &str| {
        !folder.is_empty()
            && names_folder(text, paths::file_name(folder), &|| {
                !is_page || !lists_pages()
            })
    };
    text.contains(name) || by_stem() || paths::folders_above(file).any(by_folder)
}

/// `references/` on its own, if that `means_all`, or with a pattern such as `references/crop-<name>.md`.
fn names_folder(text: &str, folder: &str, means_all: &dyn Fn() -> bool) -> bool {
    text.match_indices(&format!("{folder}/"))
        .any(|(at, found)| {
            let rest = &text[at + found.len()..];
            (!rest.starts_with(char::is_alphanumeric) && means_all())
                || rest
                    .trim_start_matches(|c: char| c.is_alphanumeric() || "-_.".contains(c))
                    .starts_with(['<', '{', '*', '[', '$'])
        })
}
