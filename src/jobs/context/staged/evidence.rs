//! What a feature's files show, as facts for a table and as places for its rows to point at.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostics::Finding;
use crate::fs::paths;
use crate::jobs::context::pack::Gap;
use crate::jobs::context::tables::EvidenceRule;
use crate::repo::specs::tasks;
use crate::repo::{FeatureChoice, LayoutInUse, Lookup, SPEC, SpecPage, TASKS, Work};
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
            all: Vec::new(),
        };
        if let Some(work) = work {
            for kind in found.layout.documents.keys() {
                seen.in_documents(work, kind);
            }
            if let Some(list) = work.task_list().filter(|list| !work.is_unfilled(list)) {
                seen.in_tasks(work, list);
            }
        }
        seen
    }

    fn in_documents(&mut self, work: &Work<'_>, document: &'a str) {
        if let Some(path) = work.absent(document) {
            self.all.push(Observation {
                evidence: Evidence::Absent,
                document,
                path,
                line: None,
                items: Vec::new(),
            });
        }
        for Finding {
            path,
            line,
            message,
            help,
            ..
        } in work.problems(document)
        {
            let items = vec![format!("{message}; {help}")];
            self.all.push(Observation {
                evidence: Evidence::Malformed,
                document,
                path,
                line: Some(line),
                items,
            });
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

    fn in_tasks(&mut self, work: &Work<'_>, list: &SpecPage) {
        let open = work
            .tasks
            .iter()
            .filter(|task| task.is_open() && !task.is_optional);
        self.add(
            Evidence::OpenTasks,
            TASKS,
            list,
            open.map(|task| (task.span.start, task.id.clone())),
        );
        let repeated = tasks::repeated(&work.tasks)
            .into_iter()
            .map(|position| &work.tasks[position]);
        self.add(
            Evidence::Repeated,
            TASKS,
            list,
            repeated.map(|task| (task.span.start, task.id.clone())),
        );
        self.add(
            Evidence::NoTasks,
            TASKS,
            list,
            (self.total_tasks == 0)
                .then(|| (0, String::new()))
                .into_iter(),
        );
        let requirements = work.requirements();
        let dangling = work.tasks.iter().flat_map(|task| {
            let ids = requirements
                .cited_in(&list.text[task.span.clone()])
                .dangling;
            ids.into_iter()
                .map(|id| (task.span.start, format!("{id} in {}", task.id)))
        });
        self.add(Evidence::Dangling, TASKS, list, dangling);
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
            let path = page.path.clone();
            let line = Some(page.line_number(first));
            self.all.push(Observation {
                evidence,
                document,
                path,
                line,
                items,
            });
        }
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

    pub fn facts(&self) -> EvidenceFacts<'a> {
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
            no_tasks: self.count(Evidence::NoTasks) > 0,
            passed_marks: self.count(Evidence::PassedMarks),
            passed_boxes: self.count(Evidence::PassedBoxes),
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
            .map_or(&layout.features_dir, |feature| &feature.dir);
        let counted = self.all.iter().filter(|seen| {
            Some(seen.evidence) == rule.at
                && rule
                    .documents
                    .as_ref()
                    .is_none_or(|kinds| kinds.iter().any(|kind| kind == seen.document))
        });
        let mut places: Vec<_> = counted
            .map(|seen| (seen.path.as_str(), seen.line, seen.items.as_slice()))
            .collect();
        if rule.at.is_none() {
            places.push((paths::shown(folder), None, &[]));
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
