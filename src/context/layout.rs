//! Where a project keeps its documents. Every path here counts from the doc dir, and none leaves the root.

use std::cell::RefCell;
use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::pack::Gap;
use crate::base::document::Document;
use crate::base::findings::Finding;
use crate::base::root::Root;
use crate::base::schema::Schema;
use crate::base::text::ReadError;
use crate::base::walk::Walk;
use crate::base::{lenient, paths};
use crate::error::Result;
use crate::project::Project;

/// The documents that the code itself reads, by their names in `settings.context.files`.
pub const ROADMAP: &str = "roadmap";
pub const MAP: &str = "map";
pub const LESSONS: &str = "lessons";
pub const VISION: &str = "vision";
pub const TECH_STACK: &str = "tech_stack";
pub const REFS_INDEX: &str = "refs_index";

/// `[settings.context]`.
#[derive(Deserialize)]
pub struct Settings {
    config_file: String,
    doc_dir: String,
    /// Of several paths, the first that exists.
    files: IndexMap<String, Vec<String>>,
    pub global_dir: String,
    pub guides_dir: String,
    pub screens_dir: String,
    pub tasks_dir: String,
    pub spec_file: String,
    pub plan_file: String,
    pub generated_files: Vec<String>,
    pub may_be_absent: Vec<String>,
    pub brief_extensions: Vec<String>,
    pub document_extensions: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    pub done_statuses: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    pub live_statuses: Vec<String>,
    pub markers: Markers,
    pub words: Words,
    pub binding_commands: Vec<String>,
    pub most_facts: usize,
    pub inferred_confidence: f64,
    file_gaps: HashMap<String, FileGap>,
}

#[derive(Deserialize)]
struct FileGap {
    blocking: bool,
    message: String,
}

#[derive(Deserialize)]
pub struct Markers {
    pub text: Vec<String>,
    pub json: serde_json::Map<String, serde_json::Value>,
    pub stub: String,
    #[serde(deserialize_with = "lenient::lower_case")]
    pub reserved: Vec<String>,
}

#[derive(Deserialize)]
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
            Ok(text) => typed(
                Document::json(path, text.content, &root.limits)?,
                &Schema::built_in("architext"),
            ),
        }
    }
}

pub struct Layout<'p> {
    pub root: &'p Root,
    pub settings: Settings,
    /// From the root.
    pub doc_dir: String,
    pub features: Vec<String>,
    /// Each named document's path, or where it would be.
    chosen: IndexMap<String, String>,
    /// Several rules list the same file, and each look is a system call for each step of its path.
    looked_for: RefCell<HashMap<String, bool>>,
}

impl<'p> Layout<'p> {
    pub fn find(
        project: &'p Project,
        features: Option<&[String]>,
        gaps: &mut Vec<Gap>,
    ) -> Result<Self> {
        let (root, settings): (_, Settings) =
            (project.root(), project.rules().settings("context")?);
        let config = Config::read(root, &settings.config_file).unwrap_or_else(|finding| {
            let path = paths::between(paths::join("", &settings.doc_dir), &finding.path);
            gaps.push(Gap::unreadable(&Finding { path, ..finding }, true));
            Config::default()
        });
        let named = config.doc_dir.as_ref().unwrap_or(&settings.doc_dir);
        let doc_dir = root.confine("", named).map_err(|error| error.finding(named))?;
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
            looked_for: RefCell::default(),
        };
        let choose = |paths: &[String]| {
            paths
                .iter()
                .find(|path| layout.is_file(path))
                .or(paths.last())
                .cloned()
                .unwrap_or_default()
        };
        let mut chosen: IndexMap<String, String> = layout
            .settings
            .files
            .iter()
            .map(|(name, paths)| (name.clone(), choose(paths)))
            .collect();
        chosen.extend(
            config.roadmap.map(|named| (ROADMAP.to_owned(), layout.at_root_or_here(&named))),
        );
        layout.chosen = chosen;
        Ok(layout)
    }

    /// `None` if the rules have removed this kind of gap.
    pub fn gap(&self, code: &str, path: &str, subject: &str) -> Option<Gap> {
        let FileGap { blocking, message } = self.settings.file_gaps.get(code)?;
        let message = message.replace("{path}", path).replace("{subject}", subject);
        Some(Gap { code: code.to_owned(), path: path.to_owned(), message, blocking: *blocking })
    }

    pub fn file(&self, name: &str) -> &str {
        self.chosen.get(name).map_or("", String::as_str)
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.chosen.keys().map(String::as_str)
    }

    /// `text` with each `{name}` of a document filled in.
    pub fn fill(&self, text: &str) -> String {
        self.chosen.iter().fold(text.to_owned(), |text, (name, path)| {
            if text.contains('{') { text.replace(&format!("{{{name}}}"), path) } else { text }
        })
    }

    /// Every path that the document at `path` may have, the one in use first.
    pub fn aliases<'l>(&'l self, path: &'l str) -> Vec<&'l str> {
        let named = self.settings.files.iter().find(|(name, paths)| {
            self.file(name) == path || paths.iter().any(|known| known == path)
        });
        named.map_or_else(
            || vec![path],
            |(name, paths)| {
                [self.file(name)].into_iter().chain(paths.iter().map(String::as_str)).collect()
            },
        )
    }

    /// Whether the document is one of the global folder's, under any of its paths.
    pub fn is_global(&self, path: &str) -> bool {
        self.aliases(path).iter().any(|path| paths::parent(path) == self.settings.global_dir)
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

    /// As [`at_root_or_here`](Self::at_root_or_here), for one that more likely counts from the doc dir.
    pub fn here_or_at_root(&self, named: &str) -> String {
        if self.is_file(named) { paths::join("", named) } else { self.rebase(named) }
    }

    /// From the root, if it stays inside.
    pub fn locate(&self, path: &str) -> Result<String, ReadError> {
        self.root.confine(&self.doc_dir, path)
    }

    pub fn is_file(&self, path: &str) -> bool {
        let look = || self.locate(path).is_ok_and(|path| self.root.path(&path).is_file());
        *self.looked_for.borrow_mut().entry(path.to_owned()).or_insert_with(look)
    }

    pub fn read(&self, path: &str) -> Result<String, ReadError> {
        Ok(self.root.read(&self.locate(path)?)?.content)
    }

    /// `None` for a file that is absent.
    pub fn json(&self, path: &str) -> Result<Option<Document>, Finding> {
        match self.read(path) {
            Err(ReadError::Missing) => Ok(None),
            read => {
                Document::json(path, read.map_err(|error| error.finding(path))?, &self.root.limits)
                    .map(Some)
            }
        }
    }

    /// The files under `folder`, to this depth, without hidden ones.
    pub fn files(&self, folder: &str, max_depth: usize) -> Vec<String> {
        let walk = Walk { max_depth, keep: &|name| !name.starts_with('.'), ..Walk::all(self.root) };
        let files = self.locate(folder).map(|folder| walk.list(&folder).files).unwrap_or_default();
        files.iter().map(|path| self.rebase(path)).collect()
    }

    /// The names in `folder`, sorted.
    pub fn names(&self, folder: &str) -> Vec<String> {
        self.locate(folder).map(|folder| self.root.names(&folder)).unwrap_or_default()
    }
}

pub fn typed<T: DeserializeOwned>(document: Document, schema: &Schema) -> Result<T, Finding> {
    document.conformed(schema)?.typed(schema)
}

pub fn has_extension(path: &str, extensions: &[String]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}
