//! One tool's way of keeping its documents, as `[settings.layouts]` describes it.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::completion::CompletionSettings;
use super::workflow::WorkflowFiles;
use crate::diagnostics::Result;
use crate::repo::{Key, LAYOUTS, SettingRegex};
use crate::rules::Rules;

/// The documents that the reader itself knows, by their names in a layout's `documents`.
pub const SPEC: &str = "spec";
pub const PLAN: &str = "plan";
pub const TASKS: &str = "tasks";
pub const CHECKLISTS: &str = "checklists";

/// How one tool keeps its documents.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    #[serde(skip)]
    pub name: String,
    /// Which reader understands it.
    pub reader: LayoutReader,
    /// Paths by any of which a project's top is recognised.
    pub markers: Vec<String>,
    /// The tool's word for a feature.
    pub noun: Option<String>,
    /// The folder that has a folder for each feature, perhaps in groups.
    pub features_dir: String,
    /// Folders in there that are no features.
    pub not_features: Vec<String>,
    /// Globs of the files that are each a feature. In `documents`, `.` is then that file.
    pub feature_files: Vec<String>,
    /// The headings that name features for which nothing is written yet.
    pub planned: Option<PlannedFeatures>,
    /// Where a feature has a status.
    pub status: Option<CompletionSettings>,
    /// Finds a feature's `number` in its name.
    pub feature_number: Option<SettingRegex>,
    /// An environment variable that names the project's folder, in a repository that has several.
    pub project_variable: Option<String>,
    /// Environment variables that name the current feature.
    pub variables: Vec<String>,
    /// A JSON file that names the current feature.
    pub pointer: Option<FileKey>,
    /// Each kind of document of a feature, as globs from its folder. The reader knows `spec`, `plan`, `tasks` and
    /// `checklists`.
    pub documents: IndexMap<String, Vec<String>>,
    /// Each kind of document of the whole project, as globs from its top.
    pub project_documents: IndexMap<String, Vec<String>>,
    /// Where a project defines other documents for its features.
    pub workflows: Option<WorkflowFiles>,
    /// For a kind of document, the key in a YAML file of the feature that, when true, says that none is needed.
    pub waivers: IndexMap<String, FileKey>,
    /// For a kind of document, the folder that has the current state of what each file changes, under the same path.
    pub changes: IndexMap<String, String>,
    /// The kinds of document that state requirements.
    pub requirements_in: Vec<String>,
    /// The kinds of document from which a step takes sections, beside the spec and those that state requirements.
    pub design_in: Vec<String>,
    /// The kinds of document that can hold an open question.
    pub marks_in: Vec<String>,
    /// Files of rules for the whole project.
    pub standing: Vec<String>,
    /// Keys in YAML files that hold such rules.
    pub standing_keys: Vec<FileKey>,
    /// Further keys of those files, each with the stages at which it counts.
    pub stage_keys: IndexMap<String, Vec<String>>,
    /// A kind of instruction file, by its name under `[settings.sources]`, whose always-on files are such rules.
    pub standing_source: Option<String>,
    /// Matches the title of a document that is still the tool's template.
    pub unfilled: Option<SettingRegex>,
    /// Match a task's first line, with the groups `id`, `box` and `optional`. A task with no `box` is not counted.
    pub task: Vec<SettingRegex>,
    /// Matches the headings under which tasks count. Without it, they count anywhere in a task list.
    pub tasks_under: Option<SettingRegex>,
    /// For a layout in which each file of the kind `tasks` is one task.
    pub task_files: Option<TaskFiles>,
    /// Whether a task counts inside a code fence or a comment.
    pub tasks_in_code: bool,
    /// Matches a checklist's open item.
    pub open_item: Option<SettingRegex>,
    /// Match a line with an open question.
    pub mark: Vec<SettingRegex>,
    /// Match a mark that asks nothing. Each is tried on the text from the mark's start to the end of its line.
    pub not_mark: Vec<SettingRegex>,
    /// Matches the words of a mark wherever they stand. A gate lists those that it does not count.
    pub mark_words: Option<SettingRegex>,
    /// Each kind of story or requirement.
    pub requirements: IndexMap<String, RequirementKind>,
}

/// A reader of documents.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LayoutReader {
    /// A folder of Markdown for each feature.
    #[default]
    Features,
    /// A roadmap and other JSON files, as `[settings.context]` describes them.
    Roadmap,
    /// Decision records alone, as `[settings.decisions]` describes them.
    Decisions,
}

/// A top-level key in a file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileKey {
    pub file: String,
    pub key: String,
}

/// Where features are named before anything is written for them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlannedFeatures {
    /// A kind of `project_documents`.
    pub named_in: String,
    /// Matches the text of a heading, with the group `number`. What follows that is the feature's title.
    pub heading: SettingRegex,
}

/// Tasks that are files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskFiles {
    /// Finds the `id` in a file's name.
    pub id: SettingRegex,
    /// A task is done when a document of this kind has its id.
    pub done_by: String,
}

/// How one kind of requirement is written, and how tasks cite it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RequirementKind {
    /// Match its heading or first line, with the group `id`. The first that matches anything in a file is used there.
    pub defined: Vec<SettingRegex>,
    /// Matches the headings under which it is defined. Without it, that may be anywhere.
    pub under: Option<SettingRegex>,
    /// Matches a numbered criterion inside it, with the group `id`.
    pub criterion: Option<SettingRegex>,
    /// Match where a task cites it. The group `ids` holds one id, a list or a range.
    pub cited: Vec<SettingRegex>,
    /// What is written before its id when it is named.
    pub label: String,
    /// Letters before a cited number that add nothing to it.
    pub prefixes: Vec<String>,
    /// Whether one that has a heading, and that no task cites, is evidence of missing work.
    pub must_be_cited: bool,
}

impl Layout {
    /// Every layout, in the order of preference.
    pub fn all(rules: &Rules) -> Result<Vec<Self>> {
        let named = LAYOUTS
            .read(rules)?
            .into_iter()
            .map(|(name, layout)| Self { name, ..layout });
        let layouts: Vec<Self> = named.collect();
        // The tests vet the built-in patterns.
        if LAYOUTS.is_changed(rules) {
            layouts.iter().try_for_each(|layout| layout.vet(rules))?;
        }
        Ok(layouts)
    }

    pub fn noun(&self) -> &str {
        self.noun.as_deref().unwrap_or("feature")
    }

    pub fn number_of<'n>(&self, name: &'n str) -> Option<&'n str> {
        self.feature_number.as_ref()?.each(name, "number").next()
    }

    /// The number in a feature's name, however it is spelt: `2.4` is `02-4`.
    pub(super) fn number_key(&self, name: &str) -> Option<Key> {
        Some(Key::of(self.number_of(name)?).without_prefix())
    }

    fn vet(&self, rules: &Rules) -> Result<()> {
        let mut patterns: Vec<(Vec<&str>, &[SettingRegex], Option<&str>)> = vec![
            (
                vec!["feature_number"],
                self.feature_number.as_slice(),
                Some("number"),
            ),
            (vec!["unfilled"], self.unfilled.as_slice(), None),
            (vec!["task"], &self.task, None),
            (vec!["open_item"], self.open_item.as_slice(), None),
            (vec!["mark"], &self.mark, None),
            (vec!["mark_words"], self.mark_words.as_slice(), None),
            (vec!["not_mark"], &self.not_mark, None),
            (vec!["tasks_under"], self.tasks_under.as_slice(), None),
        ];
        let one = std::slice::from_ref;
        patterns.extend(self.planned.iter().map(|planned| {
            (
                vec!["planned", "heading"],
                one(&planned.heading),
                Some("number"),
            )
        }));
        patterns.extend(
            self.task_files
                .iter()
                .map(|files| (vec!["task_files", "id"], one(&files.id), Some("id"))),
        );
        patterns.extend(
            self.status
                .iter()
                .map(|status| (vec!["status", "label"], one(&status.label), None)),
        );
        for (name, kind) in &self.requirements {
            patterns.extend([
                (
                    vec!["requirements", name, "under"],
                    kind.under.as_slice(),
                    None,
                ),
                (
                    vec!["requirements", name, "defined"],
                    kind.defined.as_slice(),
                    Some("id"),
                ),
                (
                    vec!["requirements", name, "criterion"],
                    kind.criterion.as_slice(),
                    Some("id"),
                ),
                (
                    vec!["requirements", name, "cited"],
                    kind.cited.as_slice(),
                    Some("ids"),
                ),
            ]);
        }
        for (keys, patterns, group) in patterns {
            let setting = [vec![LAYOUTS.name, &self.name], keys].concat();
            patterns
                .iter()
                .try_for_each(|pattern| pattern.vet(rules, &setting, group))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_patterns_compile_and_have_their_groups() {
        let rules = Rules::built_in();
        for layout in Layout::all(&rules).unwrap() {
            layout.vet(&rules).unwrap();
        }
        super::super::tables::DECISIONS
            .read(&rules)
            .unwrap()
            .vet(&rules)
            .unwrap();
    }
}
