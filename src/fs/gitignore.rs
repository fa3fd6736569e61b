//! The patterns of git's ignore files, as a chain from the innermost file outwards.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Memo, paths};

pub const IGNORE_FILE: &str = ".gitignore";

/// Empty where no file has a pattern.
#[derive(Clone, Default)]
pub struct IgnoreChain(Option<Arc<IgnoreFile>>);

struct IgnoreFile {
    /// The absolute path of the folder that the patterns count from.
    folder: String,
    patterns: Arc<Gitignore>,
    outer: IgnoreChain,
    /// Whether the chain from this file outwards matches each folder that has been asked about.
    hidden_folders: Memo<String, bool>,
}

/// Like git, this passes over a line that it cannot parse.
pub fn compile(text: &str, ignores_case: bool) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new("");
    builder.case_insensitive(ignores_case).ok()?;
    for line in text.lines() {
        let _ = builder.add_line(None, line);
    }
    let patterns = builder.build().ok()?;
    (!patterns.is_empty()).then(|| Arc::new(patterns))
}

impl IgnoreChain {
    /// This chain with `patterns`, which count from the absolute `folder`, as its innermost file.
    pub fn with(self, folder: &str, patterns: Option<Arc<Gitignore>>) -> Self {
        let Some(patterns) = patterns else {
            return self;
        };
        Self(Some(Arc::new(IgnoreFile {
            folder: folder.to_owned(),
            patterns,
            outer: self,
            hidden_folders: Memo::default(),
        })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The innermost file that has a pattern for `absolute` decides.
    pub fn hides(&self, absolute: &str, is_folder: bool) -> bool {
        let mut files = std::iter::successors(self.0.as_deref(), |file| file.outer.0.as_deref());
        let verdict = files.find_map(|file| {
            let found = file
                .patterns
                .matched(paths::below(absolute, &file.folder)?, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        });
        verdict.unwrap_or(false)
    }

    /// Whether it hides the file at `absolute`, or a folder above it.
    pub fn hides_file(&self, absolute: &str) -> bool {
        self.hides(absolute, false)
            || paths::folders_above(absolute).any(|folder| self.hides_folder(folder))
    }

    /// Many files ask this of the same few folders, so the answer is remembered.
    fn hides_folder(&self, absolute: &str) -> bool {
        self.0.as_ref().is_some_and(|innermost| {
            innermost
                .hidden_folders
                .get_or_insert_with(absolute, || self.hides(absolute, true))
        })
    }

    /// Whether it hides all that is in a folder, as `dist/` and `dist/*` both do.
    pub fn hides_contents(&self, folder: &str) -> bool {
        self.hides_file(&format!("{folder}/\u{1}"))
    }
}
