//! Links, backticked paths and imports of an instruction file that lead nowhere.

use std::collections::HashSet;
use std::ops::Range;

use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::repo::{GuidanceSettings, Import, InstructionFile, InstructionReader};
use crate::syntax::{Outline, markdown};
use crate::text::{self, Sentence, placeholders, words};

/// Placing a finding scans the file, so one file gets only this many.
const MOST_REPORTED: usize = 100;

pub struct References<'a> {
    pub reader: &'a InstructionReader<'a>,
    /// Every file of the work tree that git does not ignore, sorted.
    pub files: &'a [String],
}

struct NamedPath {
    path: String,
    span: Range<usize>,
    is_link: bool,
}

impl References<'_> {
    pub fn missing_imports(&self, file: &InstructionFile<'_>) -> Vec<Finding> {
        let imports = self.reader.imports(file).found.into_iter();
        let missing =
            imports.filter(|import| !import.exists && self.is_meant_as_import(file, import));
        missing
            .take(MOST_REPORTED)
            .map(|import| self.missing_import(file, import))
            .collect()
    }

    /// `@alice` and `@types/node` are not imports, and each user creates a git-ignored file for themselves.
    fn is_meant_as_import(&self, file: &InstructionFile<'_>, import: &Import<'_>) -> bool {
        let extensions = &self.reader.sources.settings.import_extensions;
        let extension = paths::extension(import.written).unwrap_or_default();
        (import.written.starts_with(['.']) || extensions.iter().any(|known| known == extension))
            && !self.is_placeholder(import.written)
            && !self
                .reader
                .tree
                .top
                .may_exist_elsewhere(&import.path, &file.location.path)
    }

    fn missing_import(&self, file: &InstructionFile<'_>, import: Import<'_>) -> Finding {
        let tree = self.reader.tree;
        let folder = self.reader.real_folder(file);
        let mut elsewhere =
            paths::folders_above(&folder).map(|above| paths::join(above, import.written));
        let help = match elsewhere.find(|path| tree.top.holds("", path).unwrap_or(false)) {
            Some(meant) => format!(
                "an import counts from its own file; write `{}`",
                paths::between(&folder, meant)
            ),
            None => "correct the path, or remove the import".to_owned(),
        };
        let message = format!(
            "the import `{}` loads nothing: there is no {}",
            import.written,
            tree.shown(&import.path)
        );
        Finding::warning(Code::ImportMissing, &file.shown, message)
            .help(help)
            .at(file.text(), import.span)
    }

    pub fn missing_files(&self, file: &InstructionFile<'_>) -> Vec<Finding> {
        let text = file.document.outlined();
        let own_folder = self.reader.real_folder(file);
        let base = format!("{}/", file.location.base);
        let folders: Vec<&str> = [own_folder.as_str()]
            .into_iter()
            .chain(paths::folders_above(&base))
            .collect();
        let mut seen = HashSet::new();
        let missing = mentions(file.document.outline(), &self.reader.sources.settings)
            .into_iter()
            .filter(|mention| {
                seen.insert(mention.path.clone())
                    && !self.is_placeholder(&mention.path)
                    && self.is_gone(file, mention, &folders)
                    && (mention.is_link || !self.is_said_to_be_absent(text, &mention.span))
            });
        let findings = missing
            .take(MOST_REPORTED)
            .map(|NamedPath { path, span, .. }| {
                let help = self.moved_to(&path, &folders).map_or_else(
                    || "correct the path, or remove the mention".to_owned(),
                    |moved| format!("did you mean `{moved}`?"),
                );
                let finding = Finding::warning(
                    Code::ReferenceMissing,
                    &file.shown,
                    format!("there is no `{path}`"),
                );
                finding
                    .help(help)
                    .at(file.text(), text::place_of(text, &path, &span))
            });
        findings.collect()
    }

    /// `folders` are those that the path may count from.
    fn is_gone(&self, file: &InstructionFile<'_>, mention: &NamedPath, folders: &[&str]) -> bool {
        let top = &self.reader.tree.top;
        let tried: Vec<String> = folders
            .iter()
            .map(|folder| paths::join(folder, &mention.path))
            .collect();
        // What lies outside the work tree is never looked at, and so is never called missing.
        if paths::climbs(&tried[0])
            || tried
                .iter()
                .any(|path| !paths::climbs(path) && top.holds("", path).unwrap_or(true))
        {
            return false;
        }
        let has_its_folder = tried
            .iter()
            .any(|path| !paths::climbs(path) && top.is_dir(paths::parent(path)));
        (mention.is_link || (has_its_folder && !self.is_shorthand(&mention.path)))
            && !tried
                .iter()
                .any(|path| top.may_exist_elsewhere(path, &file.location.path))
    }

    /// A path in prose is often short for a deeper path, such as a package's `src/index.ts`.
    fn is_shorthand(&self, mentioned: &str) -> bool {
        let tail = paths::join("", mentioned);
        self.files
            .iter()
            .any(|path| paths::before(path, &tail).is_some())
    }

    fn is_placeholder(&self, path: &str) -> bool {
        let parts = path.to_lowercase().replace('_', "-");
        placeholders::stands_for_paths(path)
            || path.contains(['%', '='])
            || self
                .reader
                .sources
                .settings
                .placeholder_words
                .iter()
                .any(|word| words::has_phrase(&parts, word))
    }

    fn is_said_to_be_absent(&self, text: &str, span: &Range<usize>) -> bool {
        Sentence::around(text, span).has_any(&self.reader.sources.settings.absence_words)
    }

    /// The one file of the same name elsewhere, as a path from the first of `folders` that holds it.
    fn moved_to(&self, path: &str, folders: &[&str]) -> Option<String> {
        let mut namesakes = self
            .files
            .iter()
            .filter(|other| paths::file_name(other) == paths::file_name(path));
        let only = namesakes.next().filter(|_| namesakes.next().is_none())?;
        folders
            .iter()
            .find_map(|folder| paths::below(only, folder))
            .map(str::to_owned)
    }
}

fn mentions(outline: &Outline, settings: &GuidanceSettings) -> Vec<NamedPath> {
    let links = outline.links.iter().filter_map(|link| {
        let target = settings.strip_link_prefix(&link.text).unwrap_or(&link.text);
        let path = markdown::file_target(target)?;
        Some(NamedPath {
            path,
            span: link.span.clone(),
            is_link: true,
        })
    });
    let backticked = outline.code_spans.iter().filter_map(|code| {
        let path = code
            .text
            .split([':', '#'])
            .next()
            .filter(|path| is_file_path(path))?;
        // The text of a link only labels it.
        let is_label = outline.in_link(code.span.start);
        (!is_label).then(|| NamedPath {
            path: path.to_owned(),
            span: code.span.clone(),
            is_link: false,
        })
    });
    links.chain(backticked).collect()
}

/// A relative path with a folder, to a file with an extension.
fn is_file_path(text: &str) -> bool {
    text.trim_start_matches(['.', '/']).contains('/')
        && !text.starts_with(['/', '~', '@', '-'])
        && !text.contains(char::is_whitespace)
        && paths::extension(text).is_some_and(is_extension)
}

fn is_extension(text: &str) -> bool {
    (1..=6).contains(&text.len())
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && text
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
}
