//! Accidents in a page's text: an open fence, a merge conflict, hidden characters, an author's own path.

use std::ops::Range;

use super::Linter;
use super::page::Page;
use crate::files::{paths, text};
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};

const HOME_FOLDERS: [&str; 3] = ["/Users/", "/home/", ":\\Users\\"];
const BLACK_FLAG: char = '\u{1f3f4}';
/// A region's flag is the black flag and at most this many tag characters.
const MOST_FLAG_TAGS: usize = 7;

pub fn check(checker: &Linter<'_>, page: &Page<'_>) -> impl Iterator<Item = Finding> {
    [
        unclosed_fence(page),
        conflict(page),
        text::mixed_encodings(page.path, page.text).filter(|_| !page.is_skill_file()),
        hidden_character(page),
        home_path(checker, page),
        mark_left(checker, page),
    ]
    .into_iter()
    .flatten()
}

struct Fence<'t> {
    span: Range<usize>,
    indent: usize,
    marks: &'t str,
    info: &'t str,
}

impl<'t> Fence<'t> {
    fn on(start: usize, line: &'t str) -> Option<Self> {
        let line = line.trim_end();
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*.".contains(c));
        let mark = rest.chars().next().filter(|mark| "`~".contains(*mark))?;
        let info = rest.trim_start_matches(mark);
        let (indent, marks) = (line.len() - rest.len(), &rest[..rest.len() - info.len()]);
        (marks.len() >= 3 && !info.contains('`')).then_some(Self {
            span: start + indent..start + line.len(),
            indent,
            marks,
            info,
        })
    }

    fn closes(&self, opening: &Self) -> bool {
        self.info.is_empty()
            && self.marks.starts_with(opening.marks)
            && self.indent < opening.indent + 4
    }
}

/// CommonMark takes a fence right under an HTML tag for HTML, and a model does not. So the parser
/// and a plain count of the fences must agree.
fn unclosed_fence(page: &Page<'_>) -> Option<Finding> {
    let mut open: Option<Fence<'_>> = None;
    for fence in fences(page) {
        open = match open {
            Some(opening) if fence.closes(&opening) => None,
            Some(opening) => Some(opening),
            None => Some(fence),
        };
    }
    let open = open?;
    page.outline
        .code_blocks
        .last()
        .filter(|block| page.text[block.end..].trim().is_empty())?;
    let message = "this code fence is never closed, so the rest of the file is read as code";
    let help = "close it; a fence that holds other fences needs more backticks than they have";
    Some(page.warning(Code::FenceUnclosed, open.span, message, help))
}

fn fences<'t>(page: &Page<'t>) -> impl Iterator<Item = Fence<'t>> {
    let mut marks = Vec::from_iter(page.find("```").chain(page.find("~~~")));
    marks.sort_unstable();
    let (text, mut end) = (page.text, page.start);
    marks.into_iter().filter_map(move |at| {
        let start = text
            .get(end..at)?
            .rfind('\n')
            .map_or(end, |newline| end + newline + 1);
        end = text[at..]
            .find('\n')
            .map_or(text.len(), |newline| at + newline + 1);
        Fence::on(start, &text[start..end])
    })
}

/// A page that teaches merging shows the markers in a code block, so those do not count.
fn conflict(page: &Page<'_>) -> Option<Finding> {
    const OURS: &str = "<<<<<<< ";
    let mut starts = memchr::memmem::find_iter(page.text.as_bytes(), OURS)
        .filter(|&at| at == 0 || page.text[..at].ends_with('\n'));
    let start = starts.find(|&at| !page.outline.in_code_block(at))?;
    let (_, theirs) = page.text[start..].split_once("\n=======")?;
    theirs.contains("\n>>>>>>> ").then(|| {
        let help = "keep one side, and remove the three markers";
        page.warning(
            Code::ConflictMarkers,
            start..start + OURS.len(),
            "a merge conflict was left here",
            help,
        )
    })
}

/// The first of the most serious kind.
fn hidden_character(page: &Page<'_>) -> Option<Finding> {
    let hidden = suspects(page.text).filter_map(|at| {
        let c = page.text[at..].chars().next()?;
        Some((hidden_kind(page, at, c)?, at, c))
    });
    let ((severity, kind), at, c) =
        hidden.min_by_key(|((severity, _), ..)| std::cmp::Reverse(*severity))?;
    let message = format!(
        "the file holds {kind} (U+{:04X}), which a model reads and a reviewer cannot see",
        u32::from(c)
    );
    let finding = page.warning(
        Code::HiddenCharacter,
        at..at,
        message,
        "remove it, and find out how it got there",
    );
    Some(finding.with_severity(severity))
}

/// The offsets of the bytes with which a hidden character can start.
fn suspects(text: &str) -> impl Iterator<Item = usize> {
    const BLOCK: usize = 32;
    // With no early exit, the compiler tests a whole block at once.
    let blocks = (0..).step_by(BLOCK).zip(text.as_bytes().chunks(BLOCK));
    blocks
        .filter(|(_, block)| {
            block
                .iter()
                .fold(false, |any, &byte| any | is_suspect(byte))
        })
        .flat_map(|(start, block)| (start..).zip(block))
        .filter(|&(_, &byte)| is_suspect(byte))
        .map(|(at, _)| at)
}

#[inline]
fn is_suspect(byte: u8) -> bool {
    let is_control = ((1..0x20).contains(&byte) & !byte.is_ascii_whitespace()) | (byte == 0x7f);
    is_control | (byte == 0xc2) | (byte == 0xe2) | (byte == 0xf3)
}

fn hidden_kind(page: &Page<'_>, at: usize, c: char) -> Option<(Severity, &'static str)> {
    match c {
        _ if is_tag(c) && !is_in_flag(page.text, at) => {
            Some((Severity::Warning, "Unicode tag characters"))
        }
        '\u{202d}' | '\u{202e}' => Some((Severity::Warning, "a direction override")),
        '\u{202a}' | '\u{202b}' | '\u{2066}'..='\u{2068}' if !is_right_to_left(page.around(at)) => {
            Some((Severity::Warning, "a change of direction"))
        }
        _ => c
            .is_control()
            .then_some((Severity::Info, "a control character")),
    }
}

fn is_tag(c: char) -> bool {
    ('\u{e0000}'..='\u{e007f}').contains(&c)
}

fn is_in_flag(text: &str, at: usize) -> bool {
    text[..at]
        .chars()
        .rev()
        .take(MOST_FLAG_TAGS)
        .find(|&c| !is_tag(c))
        == Some(BLACK_FLAG)
}

/// Hebrew, Arabic and Persian need marks of direction.
fn is_right_to_left((before, after): (&str, &str)) -> bool {
    before
        .chars()
        .chain(after.chars())
        .any(|c| ('\u{590}'..='\u{8ff}').contains(&c))
}

fn home_path(checker: &Linter<'_>, page: &Page<'_>) -> Option<Finding> {
    let own_folder = format!("skills/{}/", paths::file_name(page.skill_folder()));
    let found = HOME_FOLDERS.iter().flat_map(|home| {
        page.find(home)
            .filter_map(|at| personal_path(checker, page, at, home))
    });
    let weighed = found.map(|span| {
        (
            page.text[span.clone()]
                .replace('\\', "/")
                .contains(&own_folder),
            span,
        )
    });
    let (is_own_file, span) = weighed.min_by_key(|(is_own_file, _)| !is_own_file)?;
    let message = format!(
        "`{}` is in one person's home folder",
        &page.text[span.clone()]
    );
    let finding = page.warning(
        Code::HomePath,
        span,
        message,
        "write a path from the skill's folder, or from `~`",
    );
    Some(finding.with_severity(if is_own_file {
        Severity::Warning
    } else {
        Severity::Info
    }))
}

/// The path that starts with `home` at the offset `at`, unless its user's name is a stand-in.
fn personal_path(
    checker: &Linter<'_>,
    page: &Page<'_>,
    at: usize,
    home: &str,
) -> Option<Range<usize>> {
    let (before, rest) = page.around(at);
    let path = rest
        .split(|c: char| c.is_whitespace() || "`\"')".contains(c))
        .next()?;
    let (user, _) = path.strip_prefix(home)?.split_once(['/', '\\'])?;
    let is_in_url = home.starts_with('/') && before.ends_with(char::is_alphanumeric);
    let is_real = user.starts_with(char::is_alphabetic)
        && !checker
            .settings
            .stand_in_users
            .iter()
            .any(|name| user.to_lowercase().starts_with(name));
    (is_real && !is_in_url).then_some(at..at + path.len())
}

fn mark_left(checker: &Linter<'_>, page: &Page<'_>) -> Option<Finding> {
    let mut marks = memchr::memmem::find_iter(page.text.as_bytes(), &checker.marker);
    let first = marks.next()?;
    let message = format!(
        "the scaffold is not filled in: `{}` marks {} of its places",
        checker.marker,
        marks.count() + 1
    );
    let finding = Finding::info(Code::MarkLeft, page.path, message)
        .help("fill in what it asks for, and remove it");
    Some(finding.at(page.text, first..first + checker.marker.len()))
}
