//! What was meant as a skill, lies in a client's skills folder, and has no file that a client looks for.

use crate::diagnostics::{Code, Finding, Result};
use crate::fs::paths;
use crate::lint::{CheckedSkill, Findings, Linter};
use crate::repo::{Client, SKILL_FILE, inventory, skills};

pub struct Stray<'c> {
    pub name: &'c str,
    pub client: &'c Client,
    pub finding: Finding,
}

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let findings: Vec<Finding> = find(linter)
        .into_iter()
        .map(|stray| stray.finding)
        .collect();
    Ok(findings.into())
}

pub fn find<'c>(linter: &'c Linter<'_>) -> Vec<Stray<'c>> {
    let stray =
        |path: &'c String| loose_entry(linter, path).or_else(|| misnamed_file(linter, path));
    linter.inventory.files.iter().filter_map(stray).collect()
}

/// A file or a broken link in the skills folder itself.
fn loose_entry<'c>(linter: &'c Linter<'_>, path: &'c str) -> Option<Stray<'c>> {
    let root = linter.repo.root();
    let folder = paths::parent(path);
    let file = paths::file_name(path);
    let client = reader_of(linter, folder)?;
    let name = file.trim_end_matches(".md");
    let finding = if !root.exists(path) {
        not_loaded(path, "the link leads nowhere").help("point it at the skill's folder")
    } else if root.link_checked_out_as_text(path).is_some() {
        not_loaded(path, "it is a symlink that git checked out as a text file")
            .help("set `git config core.symlinks true` and check it out again, or copy the folder")
    } else if !is_about_the_folder(name)
        && inventory::declared(linter.repo, path, "description").is_some()
    {
        not_loaded(path, "a skill needs a folder of its own")
            .help(format!("move it to {folder}/{name}/{SKILL_FILE}"))
    } else {
        return None;
    };
    Some(Stray {
        name,
        client,
        finding,
    })
}

fn misnamed_file<'c>(linter: &'c Linter<'_>, path: &'c str) -> Option<Stray<'c>> {
    let folder =
        Some(paths::parent(path)).filter(|_| looks_like_skill_file(paths::file_name(path)))?;
    let client = reader_of(linter, paths::parent(folder))?;
    if linter
        .inventory
        .files_under(folder)
        .any(|file| skills::is_skill_file(paths::file_name(file)))
    {
        return None;
    }
    let finding =
        not_loaded(path, "its file has another name").help(format!("rename it to {SKILL_FILE}"));
    Some(Stray {
        name: paths::file_name(folder),
        client,
        finding,
    })
}

/// The first client that looks for skills in `folder`.
fn reader_of<'c>(linter: &'c Linter<'_>, folder: &str) -> Option<&'c Client> {
    let is_it = |skills_folder: &String| {
        folder
            .strip_suffix(skills_folder)
            .is_some_and(|above| above.is_empty() || above.ends_with('/'))
    };
    linter
        .clients
        .iter()
        .find(|client| client.folders.iter().any(is_it))
}

fn not_loaded(path: &str, why: &str) -> Finding {
    Finding::warning(
        Code::SkillNotLoaded,
        path,
        format!("no client will load this skill: {why}"),
    )
}

/// `SKILLS.md`, or the `SKILL.md.txt` that Notepad saves. A `SKILL.md.tmpl` is only not built yet.
fn looks_like_skill_file(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    ["skill", "skills"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(stem))
        && matches!(
            name.rsplit('.').next(),
            Some("md" | "markdown" | "mdx" | "txt")
        )
}

fn is_about_the_folder(stem: &str) -> bool {
    ["skill", "readme", "index"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(stem))
}
