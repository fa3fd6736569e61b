//! The tasks of a task list.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::layout::TaskFiles;
use super::pattern;
use crate::fs::paths;
use crate::repo::{Key, Layout, SpecPage};
use crate::text::{self, words};

/// What people type for the first open task.
const NEXT: &str = "next";

pub struct Task {
    /// As written, or `#7` for the seventh task when it has none.
    pub id: String,
    /// `None` for a task with no box, which says nothing of progress.
    pub done: Option<bool>,
    /// Also true below an optional task.
    pub is_optional: bool,
    /// The position of its file among the feature's task lists.
    pub list: usize,
    /// Its line and its details, without its subtasks.
    pub span: Range<usize>,
    /// The position of the task that it is part of.
    pub parent: Option<usize>,
    indent: usize,
}

impl Task {
    pub fn is_open(&self) -> bool {
        self.done == Some(false)
    }

    /// Subtasks are often not indented, so the number gives the nesting too.
    fn contains(&self, other: &Self) -> bool {
        let is_numbered_below = other
            .id
            .strip_prefix(&self.id)
            .is_some_and(|rest| rest.starts_with(['.', '-']));
        other.list == self.list && (other.indent > self.indent || is_numbered_below)
    }
}

/// The tasks of all `lists`, in their order.
pub fn read<'p>(lists: impl Iterator<Item = &'p SpecPage>, layout: &Layout) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (list, page) in lists.enumerate() {
        add_list(&mut tasks, list, page, layout);
    }
    tasks
}

/// One task for each of `pages`. It is done if a file among `proofs` has its id.
pub fn of_files<'p>(
    pages: impl Iterator<Item = &'p SpecPage>,
    proofs: &[&'p str],
    files: &TaskFiles,
) -> Vec<Task> {
    let id_of = |path: &'p str| files.id.each(paths::file_name(path), "id").next();
    let key_of = |path: &'p str| id_of(path).map(Key::of);
    let stem = |path: &'p str| path.rsplit_once('-').map(|(stem, _)| stem);
    let pages: Vec<_> = pages.collect();
    let mut sharers = BTreeMap::new();
    for page in &pages {
        *sharers.entry(key_of(&page.path)).or_insert(0) += 1;
    }
    let mut proved = BTreeMap::<_, Vec<_>>::new();
    for (key, proof) in proofs
        .iter()
        .filter_map(|proof| Some((key_of(proof)?, proof)))
    {
        proved.entry(key).or_default().push(stem(proof));
    }
    let tasks = pages.iter().enumerate().map(|(list, page)| {
        let key = key_of(&page.path);
        // Where files share an id, only a proof with the same words in its name tells which is done.
        let is_done = key
            .as_ref()
            .and_then(|key| proved.get(key))
            .is_some_and(|stems| sharers[&key] == 1 || stems.contains(&stem(&page.path)));
        Task {
            id: id_of(&page.path)
                .filter(|id| !id.is_empty())
                .map_or_else(|| format!("#{}", list + 1), str::to_owned),
            done: Some(is_done),
            is_optional: false,
            list,
            span: 0..page.text.len(),
            parent: None,
            indent: 0,
        }
    });
    tasks.collect()
}

fn add_list(tasks: &mut Vec<Task>, list: usize, page: &SpecPage, layout: &Layout) {
    let first = tasks.len();
    for (at, line) in page.lines() {
        let indent = text::indent(line);
        let found = pattern::first_match(&layout.task, line);
        let found = found.filter(|_| page.is_under(at, layout.tasks_under.as_ref()));
        let Some(found) = found.filter(|_| layout.tasks_in_code || !page.is_inert(at + indent))
        else {
            continue;
        };
        let mut task = Task {
            id: found.name("id").map_or_else(
                || format!("#{}", tasks.len() + 1),
                |id| id.as_str().to_owned(),
            ),
            done: found
                .name("box")
                .map(|mark| mark.as_str().eq_ignore_ascii_case("x")),
            is_optional: found.name("optional").is_some(),
            list,
            span: at..page.text.len(),
            parent: None,
            indent,
        };
        let mut earlier =
            std::iter::successors(tasks.len().checked_sub(1), |&index| tasks[index].parent);
        task.parent = earlier.find(|&index| tasks[index].contains(&task));
        task.is_optional |= task.parent.is_some_and(|parent| tasks[parent].is_optional);
        if let Some(last) = tasks[first..].last_mut() {
            last.span.end = at;
        }
        tasks.push(task);
    }
    for task in &mut tasks[first..] {
        task.span = page.block(task.span.start, task.span.end);
    }
}

/// The position of the task that a person means by `typed`. Of several with one id, an open one comes first.
pub fn find(tasks: &[Task], typed: &str) -> Option<usize> {
    let typed = typed.trim();
    if typed.eq_ignore_ascii_case(NEXT) {
        return tasks.iter().position(Task::is_open);
    }
    let key = Key::of(typed);
    // As in `task 3`.
    let is_noun_first = typed.contains(' ');
    let ranked = tasks.iter().enumerate().filter_map(|(index, task)| {
        let task_key = Key::of(&task.id);
        let fits = [
            task.id.eq_ignore_ascii_case(typed),
            task_key == key,
            task_key.without_prefix() == key,
            task_key == key.without_prefix() && is_noun_first,
        ];
        let rank = fits
            .iter()
            .position(|fits| *fits)
            .filter(|&rank| rank == 0 || !task.id.starts_with('#'))?;
        Some((rank, task.done.is_none(), !task.is_open(), index))
    });
    ranked.min().map(|(.., index)| index)
}

/// Advice for an id that no task has: its neighbours in the order of ids.
pub fn nearest(tasks: &[Task], typed: &str) -> String {
    if typed.trim().eq_ignore_ascii_case(NEXT) {
        return "no task is open, and `skillrules gate work --before merge` says whether the work can be merged".to_owned();
    }
    let key = Key::of(typed).without_prefix();
    let keyed = tasks
        .iter()
        .map(|task| (Key::of(&task.id).without_prefix(), &task.id));
    let (before, after): (Vec<_>, Vec<_>) = keyed.partition(|(task_key, _)| *task_key < key);
    let neighbours: Vec<_> = before
        .iter()
        .max()
        .into_iter()
        .chain(after.iter().min())
        .map(|(_, id)| id)
        .collect();
    if key.is_empty() || neighbours.is_empty() {
        return words::suggest(
            typed,
            tasks.iter().map(|task| task.id.as_str()).chain([NEXT]),
        );
    }
    format!("the nearest: {}", words::quoted(neighbours))
}

/// The position of each task whose id an earlier task has.
pub fn repeated(tasks: &[Task]) -> Vec<usize> {
    let mut seen = HashSet::new();
    let boxed = tasks
        .iter()
        .enumerate()
        .filter(|(_, task)| task.done.is_some());
    boxed
        .filter(|(_, task)| !seen.insert((task.list, &task.id)))
        .map(|(index, _)| index)
        .collect()
}
