//! The names in a page that may stand for something in the repository.

use std::ops::Range;

use super::{scripts, trees};
use crate::fs::paths;
use crate::lint::{Linter, Page, StaleSettings};
use crate::syntax::markdown;
use crate::text::{self, words};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum NameKind {
    Path(PathForm),
    /// `is_sure` when the command can mean nothing but a script of this runner's.
    Script {
        runner: usize,
        is_sure: bool,
    },
    Identifier,
}

/// How a path is written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum PathForm {
    Link,
    Plain,
    /// An entry of the diagram that starts at this offset.
    InTree(usize),
}

pub struct Name {
    pub kind: NameKind,
    /// For an entry of a tree, with the folders above it.
    pub text: String,
    pub span: Range<usize>,
}

pub fn in_page(linter: &Linter<'_>, page: &Page<'_>, settings: &StaleSettings) -> Vec<Name> {
    let outline = page.outline();
    let mut names = Vec::new();
    let prefixes = linter.repo.sources().ok().map(|sources| &sources.settings);
    for link in &outline.links {
        let written = prefixes
            .and_then(|settings| settings.strip_link_prefix(&link.text))
            .unwrap_or(&link.text);
        let target = markdown::relative_target(written)
            .zip(markdown::file_target(written))
            .filter(|(_, path)| !is_pattern(path));
        names.extend(target.map(|(written, text)| Name {
            kind: NameKind::Path(PathForm::Link),
            text,
            span: text::place_of(page.text, written, &link.span),
        }));
    }
    // The text of a link only labels it.
    for code in outline
        .code_spans
        .iter()
        .filter(|code| !outline.in_link(code.span.start))
    {
        let span = text::place_of(page.text, code.text.trim(), &code.span);
        if page.text[span.clone()].contains(char::is_whitespace) {
            names.extend(in_command(page, span, settings));
        } else {
            names.extend(path_at(page, span.clone(), true));
            names.extend(identifier_at(page, span));
        }
    }
    for block in &outline.code_blocks {
        let language = page.language_of(block);
        let entries = trees::entries(
            page.text,
            block,
            matches!(language, "" | "text" | "txt" | "plaintext" | "tree"),
        );
        if entries.is_empty() && linter.settings.is_shell(language) {
            let lines = text::lines(&page.text[block.clone()])
                .map(|(at, line)| block.start + at..block.start + at + line.len());
            names.extend(lines.flat_map(|line| in_command(page, line, settings)));
        }
        names.extend(entries);
    }
    for prose in outline.prose(page.start) {
        let plain = slashed_words(page, prose)
            .filter(|word| !outline.in_link(word.start) && !outline.in_comment(word.start));
        names.extend(plain.filter_map(|word| path_at(page, word, false)));
    }
    names.sort_by_key(|name| name.span.start);
    names
}

/// Whether the words of the line at `offset`, outside code and links, say that its names may be made up.
pub fn is_example(page: &Page<'_>, offset: usize, settings: &StaleSettings) -> bool {
    let (before, after) = page.around(offset);
    let line = [before, after].concat();
    let prose = line
        .split('`')
        .step_by(2)
        .flat_map(str::split_whitespace)
        .filter(|word| {
            !word.contains(['/', '['])
                && word.trim_matches(['.', ',', '(', ')']).matches('.').count() < 2
        });
    words::has_any(
        &prose.collect::<Vec<_>>().join(" ").to_lowercase(),
        &settings.example_words,
    )
}

fn in_command(page: &Page<'_>, span: Range<usize>, settings: &StaleSettings) -> Vec<Name> {
    let mut names = scripts::called(page.text, &span, settings);
    names.extend(slashed_words(page, span).filter_map(|word| path_at(page, word, false)));
    names
}

/// The words within `span` that have a slash.
fn slashed_words<'t>(
    page: &Page<'t>,
    span: Range<usize>,
) -> impl Iterator<Item = Range<usize>> + use<'t> {
    let text = &page.text[span.clone()];
    let is_edge = |c: char| c.is_whitespace() || "\"'`=,;|、。「」（）：".contains(c);
    let mut end = 0;
    memchr::memchr_iter(b'/', text.as_bytes()).filter_map(move |slash| {
        let start = end
            + text
                .get(end..slash)?
                .trim_end_matches(|c| !is_edge(c))
                .len();
        end = text.len() - text[slash..].trim_start_matches(|c| !is_edge(c)).len();
        let word = &text[start..end];
        let bare = word.trim_start_matches(['(', '*']);
        let start = span.start + start + word.len() - bare.len();
        Some(
            start
                ..start
                    + bare
                        .trim_end_matches(['.', ')', ':', '!', '?'])
                        .trim_end_matches("**")
                        .len(),
        )
    })
}

/// A word needs an extension or a final slash, unless it `stands_alone` in a code span and has a folder.
fn path_at(page: &Page<'_>, span: Range<usize>, stands_alone: bool) -> Option<Name> {
    let word = &page.text[span.clone()];
    let start = word.len() - word.strip_prefix('/').unwrap_or(word).len();
    let path = word[start..]
        .split([':', '#'])
        .next()
        .filter(|_| !word.contains("://"))?;
    let has_extension = paths::extension(path).is_some_and(|extension| {
        extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric)
    });
    let is_named = has_extension
        || path.ends_with('/')
        || path.starts_with("./")
        || (stands_alone && start == 0 && path.contains('/'));
    let is_path = is_named
        && !is_pattern(path)
        && !path.starts_with(['~', '@', '-', '/'])
        && path.contains(char::is_alphanumeric);
    is_path.then(|| Name {
        kind: NameKind::Path(PathForm::Plain),
        text: path.to_owned(),
        span: span.start + start..span.start + start + path.len(),
    })
}

pub fn is_pattern(path: &str) -> bool {
    path.contains(['{', '<', '>', '$', '*', '?', '|', '…', '%', '='])
        || path.split('/').any(|step| step == "...")
}

/// `camelCase`, `PascalCase` with two humps or `snake_case`. A plain word is too often only a word.
fn identifier_at(page: &Page<'_>, span: Range<usize>) -> Option<Name> {
    let name = page.text[span.clone()].trim_end_matches("()");
    let has_hump = name
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let is_word = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(words::is_identifier_char);
    let is_identifier = is_word && (has_hump || name.trim_matches('_').contains('_'));
    is_identifier.then(|| Name {
        kind: NameKind::Identifier,
        text: name.to_owned(),
        span: span.start..span.start + name.len(),
    })
}
