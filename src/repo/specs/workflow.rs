//! A project's own workflow, such as an OpenSpec schema, which gives a feature other documents than the tool's.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::repo::{Feature, FileKey, LayoutInUse, PLAN, SPEC, TASKS};
use crate::syntax::{DataFile, Part, tree};
use crate::text::placeholders;

/// The kind of the documents, other than the spec and the tasks, that a workflow requires before work starts.
pub const REQUIRED: &str = "required";

/// Where a project defines its own workflows, and what the keys of such a YAML file are.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowFiles {
    /// Keys that name a feature's workflow. The first that is set counts, and `{task}` is the feature's folder.
    named_by: Vec<FileKey>,
    /// The file that defines the workflow `{name}`.
    file: String,
    /// The workflows that need no file, since the layout's own `documents` describe them.
    built_in: Vec<String>,
    /// A JSON pointer to the list of documents.
    documents: String,
    /// The keys of a document's name and of its glob.
    name_key: String,
    glob_key: String,
    /// A JSON pointer to the glob of the task lists.
    tasks: String,
    /// A JSON pointer to the names of the documents that work cannot start without.
    required: String,
}

/// The globs of each kind of document of a feature.
#[derive(Default)]
pub struct DocumentGlobs {
    pub by_kind: IndexMap<String, Vec<String>>,
    /// Each of these must match a file.
    pub required: Vec<String>,
}

impl LayoutInUse<'_> {
    /// The documents by the feature's own workflow. `None` if it has the tool's.
    pub fn workflow_of(&self, feature: &Feature) -> Result<Option<DocumentGlobs>, Finding> {
        let Some(files) = &self.layout.workflows else {
            return Ok(None);
        };
        for FileKey { file, key } in &files.named_by {
            let Some(naming) =
                self.yaml(&placeholders::fill_from(file, &[("task", &feature.path)]))?
            else {
                continue;
            };
            let Some(name) = naming.value[key].as_str() else {
                continue;
            };
            let path = placeholders::fill_from(&files.file, &[("name", name)]);
            return match self.yaml(&path)? {
                Some(workflow) => files.globs(&workflow, &self.layout.documents).map(Some),
                None if files.built_in.iter().any(|known| known == name) => Ok(None),
                None => {
                    let message = format!(
                        "the project does not define `{name}`, so its tasks could be anywhere"
                    );
                    let finding = Finding::error(Code::Unreadable, &naming.path, message);
                    Err(naming.place(
                        finding.help(format!("correct the name, or add {path}")),
                        &[key],
                        Part::Value,
                    ))
                }
            };
        }
        Ok(None)
    }
}

impl WorkflowFiles {
    /// A document that the tool has too keeps its kind. Of the rest, the first is the spec and the others are the plan.
    fn globs(
        &self,
        workflow: &DataFile,
        usual: &IndexMap<String, Vec<String>>,
    ) -> Result<DocumentGlobs, Finding> {
        let at = |pointer: &str| workflow.value.pointer(pointer).unwrap_or_default();
        let documents: Vec<(&str, String)> = tree::items(at(&self.documents))
            .iter()
            .filter_map(|document| {
                Some((
                    document[&self.name_key].as_str()?,
                    paths::join("", document[&self.glob_key].as_str()?),
                ))
            })
            .collect();
        if documents.is_empty() {
            let help = format!("give each a `{}` and a `{}`", self.name_key, self.glob_key);
            return Err(
                Finding::error(Code::Unreadable, &workflow.path, "it lists no documents")
                    .help(help),
            );
        }
        let tasks = match at(&self.tasks).as_str() {
            Some(glob) => vec![paths::join("", glob)],
            None => usual.get(TASKS).cloned().unwrap_or_default(),
        };
        let usual_kind = |glob: &String| {
            usual
                .iter()
                .find(|(kind, globs)| *kind != TASKS && globs.contains(glob))
                .map(|(kind, _)| kind.as_str())
        };
        let mut has_spec = documents
            .iter()
            .any(|(_, glob)| usual_kind(glob) == Some(SPEC));
        let required = tree::texts(at(&self.required));

        let mut globs = DocumentGlobs::default();
        for (name, glob) in documents
            .into_iter()
            .filter(|(_, glob)| !tasks.contains(glob))
        {
            let kind = usual_kind(&glob).unwrap_or_else(|| {
                if std::mem::replace(&mut has_spec, true) {
                    PLAN
                } else {
                    SPEC
                }
            });
            if kind != SPEC && required.contains(&name) {
                globs.required.push(glob.clone());
            }
            globs.by_kind.entry(kind.to_owned()).or_default().push(glob);
        }
        globs.by_kind.insert(TASKS.to_owned(), tasks);
        Ok(globs)
    }
}
