//! The queries in a skill's eval files, in any of the shapes that `[settings.evals]` describes.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::diagnostics::{Code, Finding};
use crate::fs::{Glob, Root, Source, paths};
use crate::repo::SkillEntry;
use crate::repo::skills::evals;
use crate::syntax::{DataFile, lenient, tree};
use crate::text::placeholders;

/// Where eval files lie, and how they hold their queries.
#[derive(Deserialize, JsonSchema)]
pub struct EvalShapes {
    /// Globs from the skill's folder.
    files: Vec<String>,
    /// Paths from the root, in which `{plugin}` and `{skill}` stand for those folders' names.
    outside_files: Vec<String>,
    /// Keys that hold a list of cases.
    lists: Vec<String>,
    /// Keys under which every query should trigger the skill.
    positive_lists: Vec<String>,
    /// Keys under which none should.
    negative_lists: Vec<String>,
    /// Keys that hold a case's query.
    query_keys: Vec<String>,
    /// Keys that say whether it should trigger. A case with none tests the skill's output.
    flag_keys: Vec<String>,
    /// The values of such a key that mean that it should.
    yes: Vec<String>,
    /// The values that mean that it should not.
    no: Vec<String>,
}

pub struct TriggerCase {
    pub query: String,
    /// `None` for the prompt of an output eval.
    pub should_trigger: Option<bool>,
}

impl EvalShapes {
    pub fn cases(
        &self,
        root: &Root,
        skill: &SkillEntry,
        notes: &mut Vec<Finding>,
    ) -> Vec<TriggerCase> {
        let mut cases = Vec::new();
        for path in self.files_of(root, skill) {
            let before = cases.len();
            let problem = match DataFile::read(root, &Source::File(path.clone())) {
                Ok(document) => {
                    self.gather(&document.value, None, &mut cases);
                    let is_trigger_file = evals::TRIGGER_FILES.contains(&paths::file_name(&path));
                    let is_readable = cases[before..]
                        .iter()
                        .any(|case| case.should_trigger.is_some());
                    (is_trigger_file && !is_readable).then(|| no_queries(&path))
                }
                Err(finding) => Some(finding),
            };
            notes.extend(problem.map(|finding| finding.worked_around("skipped")));
        }
        cases
    }

    fn files_of(&self, root: &Root, skill: &SkillEntry) -> Vec<String> {
        let folder = paths::parent(&skill.path);
        let mut files = Vec::new();
        for written in &self.files {
            let glob = Glob::any_of(std::slice::from_ref(written), &root.limits);
            let names = root
                .names(&paths::join(folder, paths::parent(written)))
                .into_iter();
            let matching = names
                .map(|name| paths::join(paths::parent(written), &name))
                .filter(|file| glob.is_match(file));
            files.extend(matching.filter_map(|file| root.confine(folder, &file).ok()));
        }
        let names = [
            ("plugin", skill.plugin().unwrap_or_default()),
            ("skill", paths::file_name(folder)),
        ];
        let outside = self.outside_files.iter().filter_map(|path| {
            root.confine("", &placeholders::fill_from(path, &names))
                .ok()
        });
        for path in outside.filter(|path| root.is_file(path)) {
            if !files.contains(&path) {
                files.push(path);
            }
        }
        files
    }

    /// `label` is what a key above `value` has said of all the queries in it.
    fn gather(&self, value: &Value, label: Option<bool>, cases: &mut Vec<TriggerCase>) {
        if let Some(query) = self
            .query_keys
            .iter()
            .find_map(|key| value[key].as_str())
            .or(label.and(value.as_str()))
        {
            return cases.push(TriggerCase {
                query: query.to_owned(),
                should_trigger: self.flag(value).or(label),
            });
        }
        for item in value.as_array().into_iter().flatten() {
            self.gather(item, label, cases);
        }
        for (key, inner) in value
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, inner)| !inner.is_string())
        {
            if self.positive_lists.contains(key) || self.negative_lists.contains(key) {
                self.gather(inner, Some(self.positive_lists.contains(key)), cases);
            } else if label.is_some() || self.lists.contains(key) {
                self.gather(inner, label, cases);
            }
        }
    }

    fn flag(&self, case: &Value) -> Option<bool> {
        self.flag_keys
            .iter()
            .filter_map(|key| case.get(key))
            .map(tree::plain)
            .find_map(|written| {
                let [yes, no] = [&self.yes, &self.no].map(|values| {
                    values
                        .iter()
                        .any(|value| lenient::same_name(value, &written))
                });
                (yes || no).then_some(yes)
            })
    }
}

fn no_queries(path: &str) -> Finding {
    Finding::error(
        Code::Schema,
        path,
        "no query in it says whether it should trigger",
    )
    .help("write each as {\"query\": \"…\", \"should_trigger\": true}")
}
