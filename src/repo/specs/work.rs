//! One feature, read: its documents, and what they show of the work.

use std::cell::OnceCell;
use std::collections::HashSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::layout::CHECKLISTS;
use super::marks::Marks;
use super::requirements::Requirement;
use super::workflow::DocumentGlobs;
use super::{marks, tasks};
use crate::diagnostics::Finding;
use crate::fs::{Access, glob, paths};
use crate::repo::{
    Feature, FileKey, Layout, LayoutInUse, PLAN, Requirements, SPEC, SpecPage, TASKS, Task,
};
use crate::syntax::{frontmatter, lenient, markdown, tree};

pub struct Work<'l> {
    pub found: &'l LayoutInUse<'l>,
    pub layout: &'l Layout,
    pub feature: Feature,
    globs: DocumentGlobs,
    /// The files of each kind of document, the project's too.
    documents: IndexMap<String, Vec<FeatureFile>>,
    /// Why the feature's own workflow is not known, and the tool's stands in for it.
    pub workflow_problem: Option<Finding>,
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
    pub fn read(found: &'l LayoutInUse<'l>, feature: Feature) -> Self {
        let layout = found.layout;
        let workflow = found.workflow_of(&feature);
        let workflow_problem = workflow.as_ref().err().cloned();
        let globs = match workflow {
            _ if feature.folder().is_none() => DocumentGlobs::default(),
            Ok(Some(globs)) => globs,
            _ => DocumentGlobs {
                by_kind: layout.documents.clone(),
                required: Vec::new(),
            },
        };
        let of_feature = globs
            .by_kind
            .iter()
            .map(|(kind, globs)| (kind, found.files_matching(&feature.path, globs)));
        let of_project = layout
            .project_documents
            .keys()
            .map(|kind| (kind, found.project_files(kind)));
        let documents = of_feature.chain(of_project).map(|(kind, paths)| {
            (
                kind.clone(),
                paths
                    .into_iter()
                    .map(|path| FeatureFile {
                        path,
                        page: OnceCell::new(),
                    })
                    .collect(),
            )
        });
        let mut work = Self {
            found,
            layout,
            documents: documents.collect(),
            globs,
            workflow_problem,
            feature,
            tasks: Vec::new(),
        };
        work.tasks = match &layout.task_files {
            Some(files) => tasks::of_files(
                work.pages(TASKS),
                &work.paths(&files.done_by).collect::<Vec<_>>(),
                files,
            ),
            None => tasks::read(work.pages(TASKS), layout),
        };
        work
    }

    /// The kinds of the feature's own documents.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.globs.by_kind.keys().map(String::as_str)
    }

    fn files(&self, kind: &str) -> &[FeatureFile] {
        self.documents.get(kind).map_or(&[], Vec::as_slice)
    }

    pub fn paths(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.files(kind).iter().map(|file| file.path.as_str())
    }

    /// The Markdown files of this kind, each read or refused. A task list is read whatever its name.
    fn readings(
        &self,
        kind: &str,
    ) -> impl Iterator<Item = &Result<SpecPage, Finding>> + use<'_, 'l> {
        let is_list = kind == TASKS;
        let markdown = self
            .files(kind)
            .iter()
            .filter(move |file| is_list || markdown::has_extension(&file.path));
        let access = access_to(kind);
        markdown.map(move |file| self.reading(file, access))
    }

    fn reading<'f>(&self, file: &'f FeatureFile, access: Access) -> &'f Result<SpecPage, Finding> {
        let top = &self.found.top;
        file.page.get_or_init(|| {
            // Tasks' ids are quoted everywhere, so a link to a private file is not read at all.
            if access == Access::ByName {
                top.require(&file.path, access)
                    .map_err(|error| error.finding(&file.path))?;
            }
            SpecPage::read(top, &file.path, access)
        })
    }

    /// The files of this kind whose text may be handed on, those that are not Markdown too.
    pub fn quotable_files(&self, kind: &str) -> impl Iterator<Item = &SpecPage> + use<'_, 'l> {
        let access = access_to(kind);
        let pages = self
            .files(kind)
            .iter()
            .flat_map(move |file| self.reading(file, access));
        pages.filter(|page| !page.is_private && !page.text.contains('\0'))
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

    /// The page that a task is written in.
    pub fn list_of(&self, task: &Task) -> &SpecPage {
        let lists: Vec<_> = self.pages(TASKS).take(task.list + 1).collect();
        lists[task.list]
    }

    pub fn text_of(&self, task: &Task) -> &str {
        &self.list_of(task).text[task.span.clone()]
    }

    /// The position of the task that a person means. The feature's number may be left out of an id that starts with it.
    pub fn find_task(&self, typed: &str) -> Option<usize> {
        let number = self
            .layout
            .number_of(&self.feature.name)
            .filter(|_| self.layout.task_files.is_some());
        tasks::find(&self.tasks, typed)
            .or_else(|| tasks::find(&self.tasks, &format!("{}-{typed}", number?)))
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
            .globs
            .by_kind
            .get(kind)?
            .first()
            .filter(|_| is_absent)?;
        Some(self.place_for(first))
    }

    /// Where each document should be that the feature's workflow requires, and that is not there.
    pub fn absent_required(&self) -> impl Iterator<Item = String> {
        let is_absent = |glob: &&String| {
            self.found
                .files_matching(&self.feature.path, std::slice::from_ref(glob))
                .is_empty()
        };
        self.globs
            .required
            .iter()
            .filter(is_absent)
            .map(|glob| self.place_for(glob))
    }

    fn place_for(&self, glob: &str) -> String {
        paths::join(
            &self.feature.path,
            glob::literal_folder(glob)
                .filter(|folder| !folder.is_empty())
                .unwrap_or(glob),
        )
    }

    fn is_set(&self, FileKey { file, key }: &FileKey) -> bool {
        let document = self
            .found
            .yaml(&paths::join(&self.feature.path, file))
            .ok()
            .flatten();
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
        // The boxes in a task that is a file are notes of that task.
        if kind == TASKS && self.layout.task_files.is_some() {
            return Vec::new();
        }
        let required = self.tasks.iter().filter(|task| {
            task.is_open() && !task.is_optional && self.list_of(task).path == page.path
        });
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
        if self.tasks.is_empty() {
            return Vec::new();
        }
        let by_tasks = uncited_by(
            requirements,
            self.tasks.iter().map(|task| self.text_of(task)),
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
            .flat_map(|task| self.list_of(task).headings_above(task.span.start));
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
