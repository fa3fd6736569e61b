//! One feature, read: its documents, and what they show of the work.

use std::cell::OnceCell;
use std::collections::HashSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::layout::{CHECKLISTS, FileKey};
use super::marks::Marks;
use super::requirements::Requirement;
use super::{marks, tasks};
use crate::diagnostics::Finding;
use crate::fs::{Access, Glob, Root, Walk, glob, paths};
use crate::repo::{Feature, Layout, LayoutInUse, PLAN, Requirements, SPEC, SpecPage, TASKS, Task};
use crate::syntax::{DataFile, frontmatter, lenient, tree};

pub struct Work<'l> {
    pub layout: &'l Layout,
    pub top: &'l Root,
    pub feature: Feature,
    /// The files of each kind of document.
    documents: IndexMap<&'l str, Vec<FeatureFile>>,
    pub tasks: Vec<Task>,
}

struct FeatureFile {
    path: String,
    /// Read on first use.
    page: OnceCell<Result<SpecPage, Finding>>,
}

/// How far a feature is. A tick is a claim, not a proof.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Progress {
    /// The tasks that are ticked.
    pub done: usize,
    /// The tasks that have a box.
    pub total: usize,
    /// The id of the first open task.
    pub next: Option<String>,
    /// The questions that are still marked as open.
    pub open_marks: usize,
}

impl<'l> Work<'l> {
    pub fn read(LayoutInUse { layout, top }: &'l LayoutInUse<'l>, feature: Feature) -> Self {
        let walk = Walk {
            keep: &|name| !name.starts_with('.') && !name.ends_with('~'),
            ..Walk::all(top)
        };
        let listing = top
            .confine("", &feature.dir)
            .map(|dir| walk.list(&dir))
            .unwrap_or_default();
        let documents = layout.documents.iter().map(|(kind, globs)| {
            let glob = Glob::any_of(globs, &top.limits);
            let of_kind = listing.files.iter().filter(|path| {
                paths::below(path, &feature.dir).is_some_and(|rest| glob.is_match(rest))
            });
            (
                kind.as_str(),
                of_kind
                    .map(|path| FeatureFile {
                        path: path.clone(),
                        page: OnceCell::new(),
                    })
                    .collect(),
            )
        });
        let mut work = Self {
            layout,
            top,
            documents: documents.collect(),
            feature,
            tasks: Vec::new(),
        };
        work.tasks = work
            .task_list()
            .map(|page| tasks::read(page, layout))
            .unwrap_or_default();
        work
    }

    fn files(&self, kind: &str) -> &[FeatureFile] {
        self.documents.get(kind).map_or(&[], Vec::as_slice)
    }

    pub fn paths(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.files(kind).iter().map(|file| file.path.as_str())
    }

    /// The Markdown files of this kind, each read or refused.
    fn readings(
        &self,
        kind: &str,
    ) -> impl Iterator<Item = &Result<SpecPage, Finding>> + use<'_, 'l> {
        let markdown = self
            .files(kind)
            .iter()
            .filter(|file| paths::extension(&file.path) == Some("md"));
        let access = access_to(kind);
        markdown.map(move |file| {
            file.page.get_or_init(|| {
                // Tasks' ids are quoted everywhere, so a link to a private file is not read at all.
                if access == Access::ByName {
                    self.top
                        .require(&file.path, access)
                        .map_err(|error| error.finding(&file.path))?;
                }
                SpecPage::read(self.top, &file.path, access)
            })
        })
    }

    /// On what grounds the text of the feature's file at `path` is wanted.
    pub fn access(&self, path: &str) -> Access {
        let mut kinds = self
            .documents
            .keys()
            .filter(|kind| self.paths(kind).any(|known| known == path));
        kinds.next().map_or(Access::Public, |kind| access_to(kind))
    }

    /// The pages of this kind whose text may be handed on.
    pub fn quotable_pages(&self, kind: &str) -> impl Iterator<Item = &SpecPage> + use<'_, 'l> {
        self.pages(kind).filter(|page| !page.is_private)
    }

    pub fn pages(&self, kind: &str) -> impl Iterator<Item = &SpecPage> + use<'_, 'l> {
        self.readings(kind).flatten()
    }

    pub fn task_list(&self) -> Option<&SpecPage> {
        self.pages(TASKS).next()
    }

    /// Why files of this kind cannot be read, or not as their author meant.
    pub fn problems(&self, kind: &str) -> impl Iterator<Item = Finding> {
        self.readings(kind).filter_map(|read| {
            read.as_ref()
                .map_or_else(|refusal| Some(refusal.clone()), SpecPage::damage)
        })
    }

    /// Where a document of this kind should be, if there is none and none is waived.
    pub fn absent(&self, kind: &str) -> Option<String> {
        let is_absent = self.files(kind).is_empty()
            && !self
                .layout
                .waivers
                .get(kind)
                .is_some_and(|key| self.is_set(key));
        let first = self
            .layout
            .documents
            .get(kind)?
            .first()
            .filter(|_| is_absent)?;
        Some(paths::join(
            &self.feature.dir,
            glob::literal_folder(first).unwrap_or(first),
        ))
    }

    fn is_set(&self, FileKey { file, key }: &FileKey) -> bool {
        let text = self.top.read_confined(&self.feature.dir, file).ok();
        let document =
            text.and_then(|text| DataFile::yaml(file, text.content, &self.top.limits).ok());
        document.is_some_and(|document| {
            lenient::boolean(&tree::plain(&document.value[key])) == Some(true)
        })
    }

    /// Whether the page is empty, or still has the title of the tool's template.
    pub fn is_unfilled(&self, page: &SpecPage) -> bool {
        let title = page
            .title()
            .map_or("", |title| &page.text[title.span.clone()]);
        frontmatter::body(&page.text).trim().is_empty()
            || self
                .layout
                .unfilled
                .as_ref()
                .is_some_and(|unfilled| unfilled.is_match(title))
    }

    pub fn marks(&self, kind: &str, page: &SpecPage) -> Marks {
        marks::find(
            page,
            self.layout,
            self.layout.marks_in.iter().any(|known| known == kind),
        )
    }

    /// The offsets of the open boxes in a page of this `kind` that are neither required tasks nor a checklist's items.
    pub fn uncounted_boxes(&self, kind: &str, page: &SpecPage) -> Vec<usize> {
        let required = self
            .tasks
            .iter()
            .filter(|task| kind == TASKS && task.is_open() && !task.is_optional);
        let counted: HashSet<usize> = required
            .map(|task| task.span.start)
            .chain(self.open_items(kind, page))
            .collect();
        let boxes = page
            .lines()
            .filter(|(at, line)| marks::has_open_box(line) && !counted.contains(at));
        boxes.map(|(at, _)| at).collect()
    }

    /// The offsets of the open items in a page of this `kind`, if that is a checklist.
    pub fn open_items(&self, kind: &str, page: &SpecPage) -> Vec<usize> {
        let pattern = self
            .layout
            .open_item
            .as_ref()
            .filter(|_| kind == CHECKLISTS);
        let open = page
            .prose_lines()
            .filter(|(_, line)| pattern.is_some_and(|pattern| pattern.is_match(line)));
        open.map(|(at, _)| at).collect()
    }

    pub fn progress(&self) -> Progress {
        let marks = self.layout.marks_in.iter().flat_map(|kind| {
            self.pages(kind)
                .map(|page| self.marks(kind, page).open.len())
        });
        Progress {
            done: self
                .tasks
                .iter()
                .filter(|task| task.done == Some(true))
                .count(),
            total: self.tasks.iter().filter(|task| task.done.is_some()).count(),
            next: self
                .tasks
                .iter()
                .find(|task| task.is_open())
                .map(|task| task.id.clone()),
            open_marks: marks.sum(),
        }
    }

    pub fn requirements(&self) -> Requirements<'_> {
        let pages: Vec<_> = self
            .layout
            .requirements_in
            .iter()
            .flat_map(|kind| self.quotable_pages(kind))
            .collect();
        Requirements::read(&pages, self.layout)
    }

    /// The requirements that must be cited, and of which no task cites any part. A group's heading
    /// speaks for its tasks only in a list where no task cites one itself.
    pub fn uncited<'r>(&self, requirements: &'r Requirements<'r>) -> Vec<&'r Requirement<'r>> {
        let Some(list) = self.task_list().filter(|_| !self.tasks.is_empty()) else {
            return Vec::new();
        };
        let by_tasks = uncited_by(
            requirements,
            self.tasks.iter().map(|task| &list.text[task.span.clone()]),
        );
        if by_tasks.len()
            < requirements
                .all
                .iter()
                .filter(|requirement| requirement.must_be_cited)
                .count()
        {
            return by_tasks;
        }
        let headings = self
            .tasks
            .iter()
            .flat_map(|task| list.headings_above(task.span.start));
        uncited_by(requirements, headings.map(|heading| heading.text.as_str()))
    }
}

/// The rules ask for a feature's spec, plan and tasks by name. Its other documents are found by globs.
fn access_to(kind: &str) -> Access {
    if [SPEC, PLAN, TASKS].contains(&kind) {
        Access::ByName
    } else {
        Access::Public
    }
}

fn uncited_by<'r, 't>(
    requirements: &'r Requirements<'r>,
    texts: impl Iterator<Item = &'t str>,
) -> Vec<&'r Requirement<'r>> {
    let cited = texts.flat_map(|text| requirements.cited_in(text).found);
    let cited: HashSet<usize> = cited
        .map(|position| requirements.all[position].parent.unwrap_or(position))
        .collect();
    let all = requirements.all.iter().enumerate();
    all.filter(|(position, requirement)| requirement.must_be_cited && !cited.contains(position))
        .map(|(_, requirement)| requirement)
        .collect()
}
