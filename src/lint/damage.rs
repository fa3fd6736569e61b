//! Damaged text, in a file of any kind: its encoding, an open fence, a merge conflict, hidden characters.

use std::ops::Range;

use super::{Linter, Page};
use crate::diagnostics::{Code, Finding, Remedy, Severity};
use crate::fs::Encoding;
use crate::repo::DocumentKind;
use crate::syntax::frontmatter;

const BLACK_FLAG: char = '\u{1f3f4}';
/// A region's flag is the black flag and at most this many tag characters.
const MOST_FLAG_TAGS: usize = 7;

pub fn check(page: &Page<'_>) -> impl Iterator<Item = Finding> {
    let checks = [encoding, broken_fence, conflict, hidden_character];
    checks.into_iter().filter_map(|check| check(page))
}

pub fn encoding(page: &Page<'_>) -> Option<Finding> {
    let text = &page.document.text;
    // A client drops such a skill. It loads other files, with the damaged characters replaced.
    let is_prose = matches!(
        page.kind,
        DocumentKind::PageOf(_) | DocumentKind::Instructions
    );
    let (severity, message) = match text.encoding {
        Encoding::Invalid if is_prose => {
            return Some(
                text.invalid_bytes(page.path)?
                    .with_severity(Severity::Warning),
            );
        }
        Encoding::Invalid => return text.invalid_bytes(page.path),
        Encoding::Utf16 => (
            Severity::Error,
            "the file is UTF-16 or UTF-32, and clients read only UTF-8",
        ),
        Encoding::Utf8WithMark if !is_prose && page.start > 0 => (
            Severity::Warning,
            "the file starts with a UTF-8 byte-order mark, which hides its frontmatter from some clients",
        ),
        Encoding::Utf8 | Encoding::Utf8WithMark => return mixed_encodings(page),
    };
    let finding = Finding::error(Code::Encoding, page.path, message).with_severity(severity);
    if text.encoding == Encoding::Utf16 && text.content.contains(['\u{fffd}', '\0']) {
        return Some(finding.help("convert it to UTF-8 with your editor"));
    }
    let help = "save it as UTF-8 without a mark; `check --fix` does that";
    Some(finding.help(help).fixed_by(Some(Remedy::Reencode)))
}

/// A NUL is no part of any text that people write.
fn mixed_encodings(page: &Page<'_>) -> Option<Finding> {
    let at = memchr::memchr(0, page.text.as_bytes())?;
    let message = "the file has NUL bytes from here on, as when UTF-16 is added to UTF-8";
    let help = "write that part again as UTF-8; in Windows PowerShell, `>>` writes UTF-16";
    Some(page.warning(Code::Encoding, at..at, message, help))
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
        let rest = line
            .trim_start_matches(|c| matches!(c, '0'..='9' | ' ' | '\t' | '>' | '-' | '*' | '.'));
        let mark = rest
            .chars()
            .next()
            .filter(|mark| matches!(mark, '`' | '~'))?;
        let info = rest.trim_start_matches(mark);
        let indent = line.len() - rest.len();
        let marks = &rest[..rest.len() - info.len()];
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

/// A sample whose fence is closed by one that was meant for a block inside it.
pub struct NestedFence {
    opening: Range<usize>,
    /// As far as its author meant it to reach.
    pub outer: Range<usize>,
}

/// A fence with a language cannot close a block, so inside one it shows that its author is nesting them.
pub fn nested_fences(page: &Page<'_>) -> Vec<NestedFence> {
    let mut open: Vec<Fence<'_>> = Vec::new();
    let mut is_nested = false;
    let mut found = Vec::new();
    for fence in fences(page) {
        match open.last() {
            Some(last) if fence.closes(last) => {
                let opening = open
                    .pop()
                    .filter(|_| open.is_empty() && std::mem::take(&mut is_nested));
                found.extend(opening.map(|opening| NestedFence {
                    outer: opening.span.start..fence.span.end,
                    opening: opening.span,
                }));
            }
            Some(last)
                if fence.info.is_empty()
                    || fence.marks != last.marks
                    || fence.indent >= last.indent + 4 => {}
            last => {
                is_nested = last.is_some();
                open.push(fence);
            }
        }
    }
    found
}

/// It matters when a heading is read as code, since a model then takes what follows for a sample.
fn broken_fence(page: &Page<'_>) -> Option<Finding> {
    let (finding, swallowed) = unclosed_fence(page)?;
    let finding = match nested_fences(page).into_iter().next() {
        Some(NestedFence { opening, .. }) => {
            let message = "this code fence holds another of the same length, which closes it, so text and code change places below";
            page.warning(
                Code::FenceUnclosed,
                opening,
                message,
                "give this fence, and the one that ends it, more backticks",
            )
        }
        None => finding,
    };
    let has_heading = page.text[swallowed..]
        .lines()
        .any(|line| line.starts_with("## ") || line.starts_with("### "));
    Some(if has_heading {
        finding
    } else {
        finding.with_severity(Severity::Info)
    })
}

/// Tools that add frontmatter to a file sometimes put it above the one that is there.
pub fn second_frontmatter(linter: &Linter<'_>, page: &Page<'_>) -> Option<Finding> {
    let rest = Some(page.text[page.start..].trim_start())
        .filter(|rest| page.start > 0 && rest.starts_with("---"))?;
    let fields = frontmatter::fields::of(rest, &frontmatter::fences(rest).ok()?);
    let sources = linter.repo.sources().ok()?;
    let is_known = |key: &str| {
        linter
            .clients
            .settings
            .keys
            .iter()
            .chain(sources.iter().flat_map(|kind| {
                kind.globs_key
                    .iter()
                    .chain(&kind.always_key)
                    .chain(&kind.mode_key)
            }))
            .any(|known| known == key)
    };
    let start = page.text.len() - rest.len();
    let message = "this is a second block of frontmatter, and its keys are not read";
    fields.first().filter(|field| is_known(field.key)).map(|_| {
        page.warning(
            Code::KeyIgnored,
            start..start + 3,
            message,
            "merge it into the first",
        )
    })
}

/// Also gives the offset from which the file is read as code.
///
/// CommonMark takes a fence right under an HTML tag for HTML, and a model does not. So the parser
/// and a plain count of the fences must agree.
fn unclosed_fence(page: &Page<'_>) -> Option<(Finding, usize)> {
    let mut open: Option<Fence<'_>> = None;
    for fence in fences(page) {
        open = match open {
            Some(opening) if fence.closes(&opening) => None,
            Some(opening) => Some(opening),
            None => Some(fence),
        };
    }
    let open = open?;
    page.outline()
        .code_blocks
        .last()
        .filter(|block| page.text[block.end..].trim().is_empty())?;
    let message = "this code fence is never closed, so the rest of the file is read as code";
    let help = "close it; a fence that holds other fences needs more backticks than they have";
    Some((
        page.warning(Code::FenceUnclosed, open.span.clone(), message, help),
        open.span.end,
    ))
}

fn fences<'t>(page: &Page<'t>) -> impl Iterator<Item = Fence<'t>> {
    let mut marks: Vec<_> = page.find("```").chain(page.find("~~~")).collect();
    marks.sort_unstable();
    let text = page.text;
    let mut end = page.start;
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
    let start = starts.find(|&at| !page.outline().in_code_block(at))?;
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
    let (blocks, rest) = text.as_bytes().as_chunks::<BLOCK>();
    let has_suspect = |block: &[u8; BLOCK]| {
        block
            .iter()
            .fold(false, |any, &byte| any | is_suspect(byte))
    };
    let starts = (0..blocks.len())
        .filter(move |&index| has_suspect(&blocks[index]))
        .map(|index| index * BLOCK);
    starts
        .flat_map(|start| start..start + BLOCK)
        .chain(text.len() - rest.len()..text.len())
        .filter(|&at| is_suspect(text.as_bytes()[at]))
}

#[inline]
fn is_suspect(byte: u8) -> bool {
    let is_space = (byte == b'\t') | (byte == b'\n') | (byte == 0x0c) | (byte == b'\r');
    let is_control = ((byte.wrapping_sub(1) < 0x1f) & !is_space) | (byte == 0x7f);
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
