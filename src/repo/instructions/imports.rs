//! The files that an instruction file brings in, as with `@docs/style.md`.

use std::ops::Range;

use super::sources::ImportSyntax;
use crate::diagnostics::findings::raise_limit;
use crate::diagnostics::{Code, Finding};
use crate::fs::paths;
use crate::repo::{InstructionFile, InstructionReader, Location};

/// What may follow a path in a sentence.
const PUNCTUATION: [char; 8] = ['.', ',', ';', ':', '!', '?', ')', '*'];

pub struct Import<'t> {
    pub written: &'t str,
    /// Where the path is written.
    pub span: Range<usize>,
    /// The same, with the signs that make it an import.
    pub whole: Range<usize>,
    /// The path that the import resolves to, or the first path tried if it resolves to nothing.
    pub path: String,
    pub exists: bool,
}

#[derive(Default)]
pub struct Imports<'t> {
    pub found: Vec<Import<'t>>,
    /// Whether the file has more than the limit allows.
    is_cut: bool,
}

impl<'s> InstructionReader<'s> {
    /// The imports of `file` that stay inside the work tree, whether or not they lead to a file.
    pub fn imports<'t>(&self, file: &'t InstructionFile<'_>) -> Imports<'t> {
        let syntax = file.location.source.imports.as_ref();
        syntax
            .map(|syntax| self.imports_in(file, syntax))
            .unwrap_or_default()
    }

    pub(super) fn imports_in<'t>(
        &self,
        file: &'t InstructionFile<'_>,
        syntax: &ImportSyntax,
    ) -> Imports<'t> {
        let top = &self.tree.top;
        let text = file.document.outlined();
        let mut spans = written_paths(text, file.body_start(), syntax);
        // Few files have a candidate, and parsing the Markdown costs more than all else here.
        if spans.is_empty() {
            return Imports::default();
        }
        let outline = file.document.outline();
        spans.retain(|span| !outline.in_code(span.start) && !outline.in_comment(span.start));
        let is_cut = spans.len() > top.limits.imports;
        let own_folder = self.real_folder(file);
        let folders = [
            Some(&own_folder),
            syntax.from_project.then_some(&file.location.base),
        ];
        let imports = spans
            .into_iter()
            .take(top.limits.imports)
            .filter_map(|span| {
                let written = &text[span.clone()];
                let named = written.replace("\\ ", " ");
                let tried = folders
                    .iter()
                    .flatten()
                    .map(|folder| paths::join(folder, &named));
                let inside: Vec<String> =
                    tried.filter(|path| top.confine("", path).is_ok()).collect();
                let found = inside.iter().find(|path| top.exists(path));
                let path = found.or(inside.first())?.clone();
                let closing = syntax
                    .closes
                    .as_ref()
                    .and_then(|closes| Some(text[span.end..].find(closes)? + closes.len()));
                let whole = span.start - syntax.opens.len()..span.end + closing.unwrap_or(0);
                Some(Import {
                    written,
                    span,
                    whole,
                    path,
                    exists: found.is_some(),
                })
            });
        Imports {
            found: imports.collect(),
            is_cut,
        }
    }

    /// The note for a file whose imports were not all followed.
    pub fn too_many_imports(&self, file: &InstructionFile<'_>) -> Finding {
        let message = format!(
            "its imports pass the limit of {}, and were not all followed",
            self.tree.top.limits.imports
        );
        Finding::warning(Code::Unreadable, &file.shown, message).help(raise_limit("imports"))
    }

    /// The files that `file` imports. They count as its kind, so that their own imports are read alike.
    pub fn imported_by(
        &self,
        file: &InstructionFile<'s>,
        notes: &mut Vec<Finding>,
    ) -> Vec<Location<'s>> {
        let Imports { found, is_cut } = self.imports(file);
        notes.extend(is_cut.then(|| self.too_many_imports(file)));
        let imports = found.into_iter();
        let files =
            imports.filter(|import| self.tree.top.is_file(&import.path) && self.follows(import));
        files
            .map(|Import { path, .. }| Location {
                path,
                ..file.location.clone()
            })
            .collect()
    }

    /// The longest chain of imports that starts at `file` and is followed.
    pub fn import_hops(&self, file: &InstructionFile<'_>) -> usize {
        let loading = self.loading(file.location.source);
        loading
            .and_then(|loading| loading.import_hops)
            .unwrap_or(usize::MAX)
    }
}

/// Where a path follows the opening of an import, from `body_start` on.
fn written_paths(text: &str, body_start: usize, syntax: &ImportSyntax) -> Vec<Range<usize>> {
    let openings = text
        .match_indices(&syntax.opens)
        .map(|(at, _)| at)
        .filter(|&at| at >= body_start);
    let spans = openings.filter_map(|at| {
        let start = at + syntax.opens.len();
        let rest = &text[start..text.floor_char_boundary(start + 1024)];
        let path = match &syntax.closes {
            Some(closes) => rest.lines().next()?.split_once(closes)?.0,
            // In an address such as `a@b.org` the `@` does not start a word.
            None if text[..at].ends_with(|c: char| !c.is_whitespace() && c != '*') => return None,
            None => first_word(rest).trim_end_matches(PUNCTUATION),
        };
        let path = path.split('#').next()?;
        let is_relative = !path.is_empty() && !path.starts_with('~') && !paths::is_absolute(path);
        is_relative.then(|| start..start + path.len())
    });
    spans.collect()
}

/// As far as the first white space that no backslash escapes.
fn first_word(text: &str) -> &str {
    let mut spaces = text.match_indices(char::is_whitespace).map(|(at, _)| at);
    &text[..spaces
        .find(|&at| !text[..at].ends_with('\\'))
        .unwrap_or(text.len())]
}
