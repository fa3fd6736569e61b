//! What a feature's files show, as facts for a table and as places for its rows to point at.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostics::Finding;
use crate::fs::paths;
use crate::jobs::context::pack::Gap;
use crate::jobs::context::tables::EvidenceRule;
use crate::repo::specs::tasks;
use crate::repo::{
    Completion, FeatureChoice, FeatureForm, FeatureStatus, LayoutInUse, Lookup, REQUIRED, SPEC,
    SpecPage, TASKS, Task, Work,
};
use crate::rules::Row;
use crate::text::{placeholders, words};

/// Something that a file shows.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Absent,
    Unfilled,
    Malformed,
    Marked,
    Unchecked,
    Uncited,
    Dangling,
    Repeated,
    OpenTasks,
    NoTasks,
    PassedMarks,
    PassedBoxes,
    Unwritten,
    Unfinished,
    UnreadStatus,
    StatusesDiffer,
}

#[derive(Serialize, JsonSchema)]
pub struct EvidenceFacts<'a> {
    /// The layout's name.
    pub layout: &'a str,
    /// What came of looking for the feature.
    pub feature_lookup: Lookup,
    /// The kinds of document that the feature lacks.
    pub absent: Vec<&'a str>,
    /// The kinds that are empty, or still the template.
    pub unfilled: Vec<&'a str>,
    /// The kinds that cannot be read as their author meant.
    pub malformed: Vec<&'a str>,
    /// The kinds that have an open question.
    pub marked: Vec<&'a str>,
    /// The number of open items in checklists.
    pub unchecked: usize,
    /// The number of stories or whole requirements that no task cites.
    pub uncited: usize,
    /// The number of citations of ids that nothing has.
    pub dangling: usize,
    /// The number of tasks whose id an earlier task has.
    pub repeated: usize,
    /// The number of open tasks that are not optional.
    pub open_tasks: usize,
    /// Whether there is a task list in which no task has a box.
    pub no_tasks: bool,
    /// The number of lines with the words of an open question that do not count as one.
    pub passed_marks: usize,
    /// The number of open boxes that are neither required tasks nor a checklist's items.
    pub passed_boxes: usize,
    /// Whether the feature is only a heading in a document of the whole project.
    pub unwritten: bool,
    /// The first word of the feature's status, in lower case, if it has one.
    pub feature_status: Option<&'a str>,
    /// Whether the layout has statuses, and none says that the feature is done.
    pub unfinished: bool,
    /// Whether a list of statuses cannot be read.
    pub unread_status: bool,
    /// Whether one status says that the feature is done, and another does not.
    pub statuses_differ: bool,
}

/// One kind of evidence in one file.
struct Observation<'a> {
    evidence: Evidence,
    document: &'a str,
    path: String,
    line: Option<u32>,
    items: Vec<String>,
}

pub struct Observations<'a> {
    found: &'a LayoutInUse<'a>,
    choice: &'a FeatureChoice,
    total_tasks: usize,
    status: Option<String>,
    all: Vec<Observation<'a>>,
}

impl<'a> Observations<'a> {
    pub fn of(
        found: &'a LayoutInUse<'a>,
        choice: &'a FeatureChoice,
        work: Option<&'a Work<'a>>,
    ) -> Self {
        let total_tasks = work.map_or(0, |work| {
            work.tasks.iter().filter(|task| task.done.is_some()).count()
        });
        let mut seen = Self {
            found,
            choice,
            total_tasks,
            status: None,
            all: Vec::new(),
        };
        let Some(work) = work else { return seen };
        if let FeatureForm::Planned { line } = work.feature.form {
            seen.add_place(
                Evidence::Unwritten,
                SPEC,
                &work.feature.path,
                Some(line),
                Vec::new(),
            );
            return seen;
        }
        if let Some(problem) = &work.workflow_problem {
            seen.add_problem(Evidence::Malformed, TASKS, problem);
        }
        for path in work.absent_required() {
            seen.add_place(Evidence::Absent, REQUIRED, &path, None, Vec::new());
        }
        for kind in work.kinds() {
            seen.in_documents(work, kind);
        }
        seen.in_tasks(work);
        seen.in_status(work);
        seen
    }

    fn in_status(&mut self, work: &Work<'_>) {
        let Some(settings) = &self.found.layout.status else {
            return;
        };
        let Completion {
            status,
            dissent,
            problems,
        } = settings.of(work);
        for problem in &problems {
            self.add_problem(Evidence::UnreadStatus, &settings.stated_in, problem);
        }
        self.status = status.word();
        for (evidence, status) in [
            (
                Evidence::Unfinished,
                Some(status).filter(|status| !status.is_done),
            ),
            (Evidence::StatusesDiffer, dissent),
        ] {
            if let Some(FeatureStatus {
                written,
                path,
                line,
                ..
            }) = status
            {
                let said = written.map_or("not stated".to_owned(), |written| {
                    format!("`{}`", words::clipped(&written, 80))
                });
                self.add_place(evidence, &settings.stated_in, &path, line, vec![said]);
            }
        }
    }

    fn in_documents(&mut self, work: &Work<'_>, document: &'a str) {
        if let Some(path) = work.absent(document) {
            self.add_place(Evidence::Absent, document, &path, None, Vec::new());
        }
        for problem in work.problems(document) {
            self.add_problem(Evidence::Malformed, document, &problem);
        }
        for page in work.pages(document) {
            let title = page.title().map_or(0, |title| title.span.start);
            let marks = work.marks(document, page);
            for (evidence, offsets) in [
                (
                    Evidence::Unfilled,
                    work.is_unfilled(page)
                        .then_some(title)
                        .into_iter()
                        .collect::<Vec<_>>(),
                ),
                (Evidence::Marked, marks.open),
                (Evidence::PassedMarks, marks.passed_over),
                (Evidence::PassedBoxes, work.uncounted_boxes(document, page)),
                (Evidence::Unchecked, work.open_items(document, page)),
            ] {
                self.add(
                    evidence,
                    document,
                    page,
                    offsets.into_iter().map(|at| (at, excerpt(page, at))),
                );
            }
        }
    }

    fn in_tasks(&mut self, work: &Work<'_>) {
        let Some(first) = work.pages(TASKS).find(|list| !work.is_unfilled(list)) else {
            return;
        };
        if self.total_tasks == 0 {
            self.add_place(
                Evidence::NoTasks,
                TASKS,
                &first.path,
                Some(1),
                vec![String::new()],
            );
        }
        let requirements = work.requirements();
        let repeated = tasks::repeated(&work.tasks);
        let named = |task: &Task| (task.span.start, task.id.clone());
        for of_list in work.tasks.chunk_by(|a, b| a.list == b.list) {
            let list = work.list_of(&of_list[0]);
            let open = of_list
                .iter()
                .filter(|task| task.is_open() && !task.is_optional);
            self.add(Evidence::OpenTasks, TASKS, list, open.map(named));
            let repeated = repeated
                .iter()
                .map(|&position| &work.tasks[position])
                .filter(|task| task.list == of_list[0].list);
            self.add(Evidence::Repeated, TASKS, list, repeated.map(named));
            let dangling = of_list.iter().flat_map(|task| {
                let ids = requirements
                    .cited_in(&list.text[task.span.clone()])
                    .dangling;
                ids.into_iter()
                    .map(|id| (task.span.start, format!("{id} in {}", task.id)))
            });
            self.add(Evidence::Dangling, TASKS, list, dangling);
        }
        for of_page in work
            .uncited(&requirements)
            .chunk_by(|a, b| a.page.path == b.page.path)
        {
            self.add(
                Evidence::Uncited,
                SPEC,
                of_page[0].page,
                of_page.iter().map(|one| (one.span.start, one.name.clone())),
            );
        }
    }

    /// `items` are each an offset with its wording. With none, there is no evidence.
    fn add(
        &mut self,
        evidence: Evidence,
        document: &'a str,
        page: &SpecPage,
        items: impl Iterator<Item = (usize, String)>,
    ) {
        let (offsets, items): (Vec<usize>, Vec<String>) = items.unzip();
        if let Some(&first) = offsets.first() {
            self.add_place(
                evidence,
                document,
                &page.path,
                Some(page.line_number(first)),
                items,
            );
        }
    }

    fn add_problem(&mut self, evidence: Evidence, document: &'a str, problem: &Finding) {
        let items = vec![format!("{}; {}", problem.message, problem.help)];
        self.add_place(evidence, document, &problem.path, Some(problem.line), items);
    }

    fn add_place(
        &mut self,
        evidence: Evidence,
        document: &'a str,
        path: &str,
        line: Option<u32>,
        items: Vec<String>,
    ) {
        self.all.push(Observation {
            evidence,
            document,
            path: path.to_owned(),
            line,
            items,
        });
    }

    fn showing(&self, evidence: Evidence) -> impl Iterator<Item = &Observation<'a>> {
        self.all
            .iter()
            .filter(move |seen| seen.evidence == evidence)
    }

    fn documents(&self, evidence: Evidence) -> Vec<&'a str> {
        self.showing(evidence).map(|seen| seen.document).collect()
    }

    fn count(&self, evidence: Evidence) -> usize {
        self.showing(evidence).map(|seen| seen.items.len()).sum()
    }

    fn shows(&self, evidence: Evidence) -> bool {
        self.showing(evidence).next().is_some()
    }

    pub fn facts(&self) -> EvidenceFacts<'_> {
        EvidenceFacts {
            layout: &self.found.layout.name,
            feature_lookup: self.choice.lookup,
            absent: self.documents(Evidence::Absent),
            unfilled: self.documents(Evidence::Unfilled),
            malformed: self.documents(Evidence::Malformed),
            marked: self.documents(Evidence::Marked),
            unchecked: self.count(Evidence::Unchecked),
            uncited: self.count(Evidence::Uncited),
            dangling: self.count(Evidence::Dangling),
            repeated: self.count(Evidence::Repeated),
            open_tasks: self.count(Evidence::OpenTasks),
            no_tasks: self.shows(Evidence::NoTasks),
            passed_marks: self.count(Evidence::PassedMarks),
            passed_boxes: self.count(Evidence::PassedBoxes),
            unwritten: self.shows(Evidence::Unwritten),
            feature_status: self.status.as_deref(),
            unfinished: self.shows(Evidence::Unfinished),
            unread_status: self.shows(Evidence::UnreadStatus),
            statuses_differ: self.shows(Evidence::StatusesDiffer),
        }
    }

    /// A gap for each file that shows what a winning `row` is about. `more` are further placeholders.
    pub fn gaps(&self, row: &Row, rule: &EvidenceRule, more: &[(&str, &str)]) -> Vec<Gap> {
        let layout = self.found.layout;
        let FeatureChoice {
            feature,
            named,
            source,
            advice,
            ..
        } = self.choice;
        let folder = feature
            .as_ref()
            .map_or(&layout.features_dir, |feature| &feature.path);
        let counted = self.all.iter().filter(|seen| {
            Some(seen.evidence) == rule.at
                && rule
                    .documents
                    .as_ref()
                    .is_none_or(|kinds| kinds.iter().any(|kind| kind == seen.document))
        });
        // One file may be of two kinds, as a story is its own task list.
        let mut places: IndexSet<_> = counted
            .map(|seen| (seen.path.as_str(), seen.line, seen.items.as_slice()))
            .collect();
        if rule.at.is_none() {
            places.insert((paths::shown(folder), None, &[]));
        }
        let gaps = places.into_iter().map(|(path, line, items)| {
            let count = items.len().to_string();
            let total = self.total_tasks.to_string();
            let items = words::listed(items.iter().cloned());
            let values = [
                ("path", path),
                ("count", &count),
                ("total", &total),
                ("items", &items),
                ("layout", &layout.name),
                ("noun", layout.noun()),
                ("named", named),
                ("source", source),
                ("advice", advice),
            ];
            Gap {
                code: rule.code.as_deref().unwrap_or(row.id()).to_owned(),
                path: path.to_owned(),
                line,
                message: placeholders::fill_from(
                    rule.message.as_deref().unwrap_or(row.id()),
                    &[&values, more].concat(),
                ),
                blocking: rule.blocking.unwrap_or(true),
            }
        });
        gaps.collect()
    }
}

fn excerpt(page: &SpecPage, offset: usize) -> String {
    if page.is_private {
        return "(private)".to_owned();
    }
    let line = page.text[page.line_span(offset)].trim_start_matches(['-', '*', '#', ' ']);
    format!("\"{}\"", words::clipped(line.trim_start_matches("[ ]"), 80))
}
