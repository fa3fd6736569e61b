//! The Markdown files that come with skills: a skill's own pages, subagents and commands.

use std::collections::{BTreeMap, HashMap};

use super::components::{self, Component};
use super::page::Page;
use super::{Linter, body, unused};
use crate::error::Result;
use crate::files::text::Text;
use crate::files::{paths, walk};
use crate::inspect::grading;
use crate::inspect::inspection::Inspection;
use crate::parse::schema::Schema;
use crate::report::findings::Finding;

pub struct Companions<'c> {
    checker: &'c Linter<'c>,
    subagent_schema: Schema,
    /// The files of each skill, without its `SKILL.md`.
    owned: BTreeMap<&'c str, Vec<&'c str>>,
    pub files: Vec<Companion<'c>>,
}

pub struct Companion<'c> {
    pub path: &'c str,
    role: CompanionRole<'c>,
}

enum CompanionRole<'c> {
    PageOf(&'c str),
    Component(Component),
}

impl<'c> Companions<'c> {
    pub fn find(checker: &'c Linter<'c>) -> Result<Self> {
        let owned = files_by_skill(checker);
        let mut files = Vec::new();
        for (skill, own) in &owned {
            let pages = own
                .iter()
                .filter(|path| path.ends_with(".md") && checker.scope.touches_file(path));
            files.extend(pages.map(|path| Companion {
                path,
                role: CompanionRole::PageOf(skill),
            }));
        }
        files.extend(
            components::find(checker)
                .into_iter()
                .map(|(path, kind)| Companion {
                    path,
                    role: CompanionRole::Component(kind),
                }),
        );
        Ok(Self {
            checker,
            subagent_schema: checker.project.schema("subagent")?,
            owned,
            files,
        })
    }

    /// Graded findings, and how many files count apart from their skills.
    pub fn check_all(&self) -> Result<(Vec<Finding>, usize)> {
        let (root, rules) = (self.checker.project.root(), self.checker.project.rules());
        let of_files = walk::map_all(&self.files, |file| {
            match (root.read(file.path), &file.role) {
                (Ok(text), _) => {
                    let (inspection, client) = self.inspect(file, text)?;
                    grading::grade(rules, &client, inspection.findings)
                }
                // A page is read only on demand, and may be far larger than anything that is loaded.
                (Err(_), CompanionRole::PageOf(_)) => Ok(Vec::new()),
                (Err(error), CompanionRole::Component(_)) => {
                    grading::grade(rules, "", vec![error.finding(file.path)])
                }
            }
        });
        let unused = walk::map_all(&Vec::from_iter(&self.owned), |(skill, files)| {
            grading::grade(
                rules,
                &self.checker.client_for(skill)?.name,
                unused::find(self.checker, skill, files),
            )
        });
        let findings = of_files
            .into_iter()
            .chain(unused)
            .collect::<Result<Vec<_>>>()?
            .concat();
        Ok((
            findings,
            self.files
                .iter()
                .filter(|file| matches!(file.role, CompanionRole::Component(_)))
                .count(),
        ))
    }

    /// The file's inspection, and the client that it is graded for.
    pub fn inspect(&self, file: &Companion<'_>, text: Text) -> Result<(Inspection, String)> {
        let (checker, mut inspection) = (self.checker, Inspection::for_a_client());
        match file.role {
            CompanionRole::PageOf(skill) => {
                // A page that is too long to outline is checked as far as it can be, and is no fault.
                let page = Page::new(
                    checker,
                    skill,
                    file.path,
                    &text.content,
                    &mut Inspection::default(),
                );
                body::check_page(checker, &page, &mut inspection);
                Ok((inspection, checker.client_for(skill)?.name.clone()))
            }
            CompanionRole::Component(kind) => {
                kind.inspect(
                    checker,
                    &self.subagent_schema,
                    file.path,
                    text,
                    &mut inspection,
                );
                Ok((inspection, String::new()))
            }
        }
    }
}

/// A file belongs to the nearest skill above it. A repository that is one skill has other files
/// too, so there only the usual folders count.
fn files_by_skill<'c>(checker: &'c Linter<'_>) -> BTreeMap<&'c str, Vec<&'c str>> {
    let scope = checker.scope;
    let skills: HashMap<&str, &str> = scope
        .skills
        .iter()
        .map(|path| (paths::parent(path), path.as_str()))
        .collect();
    let mut owned: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in scope
        .files
        .iter()
        .filter(|path| scope.skills.binary_search(path).is_err())
    {
        let owner = paths::folders_above(path).find_map(|folder| skills.get_key_value(folder));
        if let Some((folder, skill)) = owner
            && (!folder.is_empty()
                || checker
                    .settings
                    .reference_folders
                    .iter()
                    .any(|usual| paths::below(path, usual).is_some()))
        {
            owned.entry(skill).or_default().push(path);
        }
    }
    owned
}
