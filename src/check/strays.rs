//! What was meant as a skill, lies in a client's skills folder, and has no file that a client looks for.

use super::scope;
use super::skill::Checker;
use crate::base::findings::Finding;
use crate::base::paths;
use crate::skills::client::Client;
use crate::skills::{self, SKILL_FILE};

pub struct Stray<'c> {
    pub name: &'c str,
    pub client: &'c Client,
    pub finding: Finding,
}

pub fn find<'c>(checker: &'c Checker<'_>) -> Vec<Stray<'c>> {
    let (root, scope) = (checker.project.root(), checker.scope);
    let reader_of = |folder: &str| {
        let is_it = |own: &String| {
            folder.strip_suffix(own).is_some_and(|above| above.is_empty() || above.ends_with('/'))
        };
        checker.clients.iter().find(|client| client.folders.iter().any(is_it))
    };
    let stray = |path: &'c String| {
        let (folder, file) = (paths::parent(path), paths::file_name(path));
        let (name, client, why, help) = if let Some(client) = reader_of(folder) {
            let name = file.trim_end_matches(".md");
            if !root.path(path).exists() {
                (
                    name,
                    client,
                    "the link leads nowhere",
                    "point it at the skill's folder".to_owned(),
                )
            } else if !skills::is_skill_file(file) && scope::declares(root, path, &["description:"])
            {
                (
                    name,
                    client,
                    "a skill needs a folder of its own",
                    format!("move it to {folder}/{name}/{SKILL_FILE}"),
                )
            } else {
                return None;
            }
        } else {
            let client =
                looks_like_skill_file(file).then(|| reader_of(paths::parent(folder)))??;
            if scope.files_under(folder).any(|file| skills::is_skill_file(paths::file_name(file))) {
                return None;
            }
            (
                paths::file_name(folder),
                client,
                "its file has another name",
                format!("rename it to {SKILL_FILE}"),
            )
        };
        let finding = Finding::warning(
            "skill-not-loaded",
            path,
            format!("no client will load this skill: {why}"),
        );
        Some(Stray { name, client, finding: finding.help(help) })
    };
    scope.files.iter().filter_map(stray).collect()
}

/// `SKILLS.md`, or the `SKILL.md.txt` that Notepad saves. A `SKILL.md.tmpl` is only not built yet.
fn looks_like_skill_file(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    ["skill", "skills"].iter().any(|own| own.eq_ignore_ascii_case(stem))
        && matches!(name.rsplit('.').next(), Some("md" | "markdown" | "mdx" | "txt"))
}
