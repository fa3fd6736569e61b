//! Files of a skill that nothing in it names.

use std::collections::HashMap;

use memchr::memmem;

use crate::diagnostics::{Code, Finding, Result};
use crate::fs::{paths, walk};
use crate::lint::{CheckedSkill, Findings, Linter, Page};
use crate::text::words;

/// Each file is looked for in every other, so a skill that ships a whole project is left alone.
const MOST_FILES: usize = 200;

/// The files of a skill that no text read so far has named.
#[derive(Clone)]
pub struct UnnamedFiles<'a> {
    /// All of them, without its `SKILL.md`.
    files: &'a [&'a str],
    /// Each from the root, and from the skill's folder.
    unnamed: Vec<(&'a str, &'a str)>,
}

impl<'a> UnnamedFiles<'a> {
    /// `page` is the `SKILL.md`. In most skills it names every file, and then no other text is searched.
    pub fn not_named_by(linter: &'a Linter<'_>, page: &Page<'_>) -> Self {
        let mut files = Self::of(linter, page.path);
        files.strike_out(page.path, page.document.content());
        files
    }

    fn of(linter: &'a Linter<'_>, skill: &str) -> Self {
        let files = linter
            .files_by_skill
            .get(skill)
            .map_or(&[][..], Vec::as_slice);
        let inside = files
            .iter()
            .filter_map(|path| Some((*path, paths::below(path, paths::parent(skill))?)));
        let unnamed = inside.filter(|(_, inside)| {
            files.len() <= MOST_FILES
                && !inside.split('/').any(|step| step.starts_with(['.', '_']))
                && !words::has_any(&inside.to_lowercase(), &linter.settings.housekeeping_words)
        });
        Self {
            files,
            unnamed: unnamed.collect(),
        }
    }

    /// Takes out the files that `text`, which is that of the file `searched`, names.
    fn strike_out(&mut self, searched: &str, text: &str) {
        // A text that names some of a folder's pages does not mean the rest by the folder's name.
        let lists_pages = |folder: &str| {
            self.files.iter().any(|file| {
                file.ends_with(".md")
                    && paths::parent(file) == folder
                    && text.contains(paths::file_name(file))
            })
        };
        self.unnamed.retain(|(path, inside)| {
            *path == searched || !names(text, inside, &|| lists_pages(paths::parent(path)))
        });
    }
}

pub fn check(linter: &Linter<'_>, skills: &[CheckedSkill<'_>]) -> Result<Findings> {
    let read: HashMap<&str, &UnnamedFiles<'_>> = skills
        .iter()
        .filter_map(|skill| Some((skill.path.as_str(), skill.unnamed_files.as_ref()?)))
        .collect();
    let owners: Vec<&str> = linter.files_by_skill.keys().copied().collect();
    let found = walk::map_all(&owners, |skill| {
        find(linter, skill, read.get(skill).copied())
    });
    Ok(found.concat().into())
}

/// `after_skill` is what the `SKILL.md` left unnamed, if that was among the files checked.
fn find(linter: &Linter<'_>, skill: &str, after_skill: Option<&UnnamedFiles<'_>>) -> Vec<Finding> {
    let mut left = after_skill
        .cloned()
        .unwrap_or_else(|| UnnamedFiles::of(linter, skill));
    let folder = paths::parent(skill);
    for searched in after_skill
        .is_none()
        .then_some(&skill)
        .into_iter()
        .chain(left.files)
    {
        if left.unnamed.is_empty() {
            break;
        }
        let inside = paths::below(searched, folder).unwrap_or_default();
        if linter.repo.root().confine(folder, inside).is_ok() {
            // A file that cannot be read names nothing.
            let _ = linter
                .repo
                .visit(searched, |file| left.strike_out(searched, file.content()));
        }
    }
    let findings = left.unnamed.into_iter().map(|(path, _)| {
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
    let has = |part: &str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let by_stem = || {
        if is_page {
            [format!("/{stem}"), format!("`{stem}`")]
                .iter()
                .any(|form| has(form))
        } else {
            has(stem)
        }
    };
    let by_folder = |folder: &str| {
        !folder.is_empty()
            && names_folder(text, paths::file_name(folder), &|| {
                !is_page || !lists_pages()
            })
    };
    has(name) || by_stem() || paths::folders_above(file).any(by_folder)
}

/// `references/` on its own, if that `means_all`, or with a pattern such as `references/crop-<name>.md`.
fn names_folder(text: &str, folder: &str, means_all: &dyn Fn() -> bool) -> bool {
    let written = format!("{folder}/");
    memmem::find_iter(text.as_bytes(), &written).any(|at| {
        let rest = &text[at + written.len()..];
        (!rest.starts_with(char::is_alphanumeric) && means_all())
            || rest
                .trim_start_matches(|c: char| c.is_alphanumeric() || "-_.".contains(c))
                .starts_with(['<', '{', '*', '[', '$'])
    })
}
