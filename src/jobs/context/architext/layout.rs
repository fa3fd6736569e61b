//! Where a project keeps its documents. Every path here counts from the doc dir, and none leaves the root.

use std::collections::HashMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostics::{Finding, Result};
use crate::fs::{Access, ReadError, Root, Walk, paths};
use crate::jobs::context::pack::Gap;
use crate::jobs::context::tables::CONTEXT;
use crate::rules::Rules;
use crate::syntax::{DataFile, Schema, lenient, tree};
use crate::text::placeholders;

/// The documents that the code itself reads, by their names in `settings.context.files`.
pub const ROADMAP: &str = "roadmap";
pub const MAP: &str = "map";
pub const LESSONS: &str = "lessons";
pub const VISION: &str = "vision";
pub const TECH_STACK: &str = "tech_stack";
pub const REFS_INDEX: &str = "refs_index";

/// The layout of Architext. A team with other documents maps its own here.
#[derive(Deserialize, JsonSchema)]
pub struct ContextSettings {
    /// A file at the root that may set `docDir`, `features` and `roadmap`.
    config_file: String,
    /// The folder of documents.
    doc_dir: String,
    /// Each name is a placeholder. Write a list; the first path that exists counts.
    #[schemars(extend("additionalProperties" = {"description": "Write a list; the first path that exists counts.", "type": "array", "items": {"type": "string"}, "minItems": 1}))]
    pub files: IndexMap<String, Vec<String>>,
    pub global_dir: String,
    pub guides_dir: String,
    pub screens_dir: String,
    /// Holds a folder named `ID_Slug` for each task.
    pub tasks_dir: String,
    pub spec_file: String,
    pub plan_file: String,
    /// Names that `*` leaves out.
    pub generated_files: Vec<String>,
    /// An entry of a read list that starts with one of these is no gap when it is absent.
    pub may_be_absent: Vec<String>,
    pub brief_extensions: Vec<String>,
    pub document_extensions: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    pub done_statuses: Vec<String>,
    /// A task with one of these holds on to its dependencies.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub live_statuses: Vec<String>,
    pub markers: Markers,
    /// Words by which a line or heading of the tech stack or vision becomes a fact.
    pub words: Words,
    /// A card with one of these commands has that intent, whatever else it says.
    pub binding_commands: Vec<String>,
    /// The most facts of each kind.
    pub most_facts: usize,
    /// The confidence of a fact that is worked out, and not stated.
    #[schemars(range(min = 0, max = 1))]
    pub inferred_confidence: f64,
    /// Gaps that are found file by file. `{path}` is the file, and `{subject}` what it names.
    file_gaps: HashMap<GapKind, FileGap>,
}

/// A gap that is found in one file, and not by a row.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    FileMissing,
    RefFileMissing,
    PathOutsideRoot,
    MapStale,
    TaskRepeated,
}

#[derive(Deserialize, JsonSchema)]
struct FileGap {
    blocking: bool,
    message: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Markers {
    pub text: Vec<String>,
    pub json: serde_json::Map<String, serde_json::Value>,
    pub stub: String,
    #[serde(deserialize_with = "lenient::lower_case")]
    pub reserved: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Words {
    #[serde(deserialize_with = "lenient::lower_case")]
    pub constraint: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    pub command: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    pub boundary: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    doc_dir: Option<String>,
    features: Vec<String>,
    roadmap: Option<String>,
}

impl Config {
    fn read(root: &Root, path: &str) -> Result<Self, Finding> {
        match root.read_confined("", path) {
            Err(ReadError::Missing) => Ok(Self::default()),
            Err(error) => Err(error.finding(path)),
            Ok(text) => {
                let schema = Schema::built_in("architext");
                DataFile::json(path, text.content, &root.limits)?
                    .conformed(&schema)?
                    .typed(&schema)
            }
        }
    }
}

pub struct DocumentLayout<'p> {
    pub root: &'p Root,
    pub settings: ContextSettings,
    /// Relative to the root.
    pub doc_dir: String,
    pub features: Vec<String>,
    /// Each named document's path, or where it would be.
    chosen: IndexMap<String, String>,
}

impl<'p> DocumentLayout<'p> {
    pub fn find(
        rules: &Rules,
        root: &'p Root,
        features: Option<&[String]>,
        gaps: &mut Vec<Gap>,
    ) -> Result<Self> {
        let settings = CONTEXT.read(rules)?;
        let config = Config::read(root, &settings.config_file).unwrap_or_else(|finding| {
            let path = paths::between(paths::join("", &settings.doc_dir), &finding.path);
            gaps.push(Gap::unreadable(&Finding { path, ..finding }, true));
            Config::default()
        });
        let named = config.doc_dir.as_ref().unwrap_or(&settings.doc_dir);
        let doc_dir = root
            .confine("", named)
            .map_err(|error| error.finding(named))?;
        let features = features
            .unwrap_or(&config.features)
            .iter()
            .flat_map(|given| lenient::list(given))
            .map(str::to_lowercase)
            .collect();
        let mut layout = Self {
            root,
            settings,
            doc_dir,
            features,
            chosen: IndexMap::new(),
        };
        let mut chosen: IndexMap<String, String> = layout
            .settings
            .files
            .iter()
            .map(|(name, paths)| (name.clone(), layout.first_existing_or_last(paths)))
            .collect();
        chosen.extend(
            config
                .roadmap
                .map(|named| (ROADMAP.to_owned(), layout.at_root_or_here(&named))),
        );
        layout.chosen = chosen;
        Ok(layout)
    }

    fn first_existing_or_last(&self, paths: &[String]) -> String {
        let existing = paths.iter().find(|path| self.is_file(path));
        existing.or(paths.last()).cloned().unwrap_or_default()
    }

    /// `None` if the rules have removed this kind of gap.
    pub fn gap(&self, kind: GapKind, path: &str, subject: &str) -> Option<Gap> {
        let FileGap { blocking, message } = self.settings.file_gaps.get(&kind)?;
        let message = placeholders::fill_from(message, &[("path", path), ("subject", subject)]);
        Some(Gap {
            code: tree::plain(&serde_json::json!(kind)),
            path: path.to_owned(),
            message,
            blocking: *blocking,
            line: None,
        })
    }

    pub fn file(&self, name: &str) -> &str {
        self.path_of(name).unwrap_or_default()
    }

    pub fn path_of(&self, name: &str) -> Option<&str> {
        self.chosen.get(name).map(String::as_str)
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.chosen.keys().map(String::as_str)
    }

    /// `text` with each `{name}` of a document filled in.
    pub fn fill(&self, text: &str) -> String {
        placeholders::fill(text, |name| self.path_of(name))
    }

    /// Every path that the document at `path` may have, the one in use first.
    pub fn aliases<'l>(&'l self, path: &'l str) -> Vec<&'l str> {
        let named = self.settings.files.iter().find(|(name, paths)| {
            self.file(name) == path || paths.iter().any(|known| known == path)
        });
        named.map_or_else(
            || vec![path],
            |(name, paths)| {
                [self.file(name)]
                    .into_iter()
                    .chain(paths.iter().map(String::as_str))
                    .collect()
            },
        )
    }

    /// Whether the document is one of the global folder's, under any of its paths.
    pub fn is_global(&self, path: &str) -> bool {
        self.aliases(path)
            .iter()
            .any(|path| paths::parent(path) == self.settings.global_dir)
    }

    /// A path that counts from the root, made to count from the doc dir.
    pub fn rebase(&self, path: &str) -> String {
        if paths::is_absolute(path) {
            path.to_owned()
        } else {
            paths::between(&self.doc_dir, paths::join("", path))
        }
    }

    /// A path that may count from the root or from the doc dir.
    pub fn at_root_or_here(&self, named: &str) -> String {
        let at_root = self.rebase(named);
        if !self.is_file(&at_root) && self.is_file(named) {
            paths::join("", named)
        } else {
            at_root
        }
    }

    /// Like [`at_root_or_here`](Self::at_root_or_here), but tries the doc dir first.
    pub fn here_or_at_root(&self, named: &str) -> String {
        if self.is_file(named) {
            paths::join("", named)
        } else {
            self.rebase(named)
        }
    }

    /// Makes `path` relative to the root. Fails if it leads outside the root.
    pub fn locate(&self, path: &str) -> Result<String, ReadError> {
        self.root.confine(&self.doc_dir, path)
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|path| self.root.is_file(&path))
    }

    pub fn read(&self, path: &str) -> Result<String, ReadError> {
        let file = self.locate(path)?;
        self.root.require(&file, self.access(path))?;
        Ok(self.root.read(&file)?.content)
    }

    /// The settings name the global documents, and a task's spec and plan. Other files are found in folders.
    pub fn access(&self, path: &str) -> Access {
        let is_of_task = [&self.settings.spec_file, &self.settings.plan_file]
            .iter()
            .any(|name| *name == paths::file_name(path));
        let is_named = self.chosen.values().any(|named| named == path) || self.is_global(path);
        if is_of_task || is_named {
            Access::ByName
        } else {
            Access::Public
        }
    }

    /// `None` for a file that is absent.
    pub fn json(&self, path: &str) -> Result<Option<DataFile>, Finding> {
        match self.read(path) {
            Err(ReadError::Missing) => Ok(None),
            read => DataFile::json(
                path,
                read.map_err(|error| error.finding(path))?,
                &self.root.limits,
            )
            .map(Some),
        }
    }

    /// The files under `folder`, to this depth, without hidden ones.
    pub fn files(&self, folder: &str, max_depth: usize) -> Vec<String> {
        let walk = Walk {
            max_depth,
            keep: &|name| !name.starts_with('.'),
            ..Walk::all(self.root)
        };
        let files = self
            .locate(folder)
            .map(|folder| walk.list(&folder).files)
            .unwrap_or_default();
        files.iter().map(|path| self.rebase(path)).collect()
    }

    /// The names in `folder`, sorted.
    pub fn names(&self, folder: &str) -> Vec<String> {
        self.locate(folder)
            .map(|folder| self.root.names(&folder))
            .unwrap_or_default()
    }
}

pub fn has_extension(path: &str, extensions: &[String]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        extensions
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
    })
}
