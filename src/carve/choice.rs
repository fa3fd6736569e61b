//! Which sections `split` moves, and where the index goes.

use std::ops::Range;

use super::CarveSettings;
use super::carved::Page;
use crate::error::{Error, Result};
use crate::files::text::line_count;
use crate::parse::markdown::{Heading, Outline};
use crate::prose::words;
use crate::report::findings::{self, Severity};
use crate::rules::Rules;
use crate::skills::size;

/// The lines that the index takes, and that each section leaves behind as its STOP and its row.
const INDEX_LINES: usize = 9;
const LINES_LEFT: usize = 4;

type Section<'o> = (&'o Heading, Range<usize>);

/// The sections to move, in the order of the text. Each spans whole lines, from its heading on.
pub fn sections<'o>(
    rules: &Rules,
    page: &Page,
    outline: &'o Outline,
    headings: &[String],
    settings: &CarveSettings,
) -> Result<Vec<Section<'o>>> {
    let text = page.content();
    let all: Vec<Section<'o>> = outline
        .sections()
        .into_iter()
        .map(|(heading, span)| (heading, whole_lines(text, span)))
        .collect();
    let mut chosen = if headings.is_empty() {
        largest(rules, page, &all, settings)?
    } else {
        headings
            .iter()
            .map(|wanted| named(page, &all, wanted))
            .collect::<Result<_>>()?
    };
    chosen.sort_by_key(|(_, span)| span.start);
    chosen.dedup_by_key(|(_, span)| span.start);
    match chosen
        .windows(2)
        .find(|pair| pair[1].1.start < pair[0].1.end)
    {
        Some(pair) => Err(Error::request(
            format!("\"{}\" lies inside \"{}\"", pair[1].0.text, pair[0].0.text),
            "name only one of the two",
        )),
        None => Ok(chosen),
    }
}

fn whole_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let end = if span.end == text.len() {
        span.end
    } else {
        line_start(text, span.end)
    };
    line_start(text, span.start)..end
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Finds a section by its heading, with or without the `#` marks, or by an unambiguous prefix of it.
fn named<'o>(page: &Page, all: &[Section<'o>], wanted: &str) -> Result<Section<'o>> {
    let (marked, text) = (wanted.trim(), page.content());
    let bare = marked.trim_start_matches('#');
    let (level, title) = (marked.len() - bare.len(), words::folded(bare));
    let mut found = with_title(text, all, level, |own| own == title);
    if found.is_empty() && !title.is_empty() {
        found = with_title(text, all, level, |own| {
            own.strip_prefix(&title)
                .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        });
    }
    match found[..] {
        [only] => Ok(only.clone()),
        [] => {
            let help = words::suggest(bare.trim(), all.iter().map(|(heading, _)| &*heading.text));
            Err(Error::request(
                format!("{} has no heading \"{wanted}\"", page.path),
                help,
            ))
        }
        _ => {
            let lines = found
                .iter()
                .map(|(_, span)| findings::line_at(text, span.start).to_string());
            let (path, lines) = (&page.path, words::listed(lines));
            let message = format!(
                "\"{wanted}\" is ambiguous in {path}: it matches the headings on lines {lines}"
            );
            Err(Error::request(
                message,
                "give more of it, with its `#` marks, or rename one",
            ))
        }
    }
}

/// The sections whose folded title passes `test`. A `level` of 0 allows any heading level.
fn with_title<'a, 'o>(
    text: &str,
    all: &'a [Section<'o>],
    level: usize,
    test: impl Fn(&str) -> bool,
) -> Vec<&'a Section<'o>> {
    let matching = all.iter().filter(|(heading, _)| {
        let spellings = [
            &heading.text,
            text[heading.span.clone()].trim_start_matches('#'),
        ];
        [0, heading.level].contains(&level) && spellings.iter().any(|own| test(&words::folded(own)))
    });
    matching.collect()
}

fn largest<'o>(
    rules: &Rules,
    page: &Page,
    all: &[Section<'o>],
    settings: &CarveSettings,
) -> Result<Vec<Section<'o>>> {
    let mut candidates = outermost(all);
    candidates.sort_by_key(|(_, span)| std::cmp::Reverse(lines_in(page, span)));
    let mut left = line_count(page.content());
    let help = format!(
        "name the sections to move with `--section`; the largest are {}",
        words::quoted(candidates.iter().take(3).map(|(heading, _)| &heading.text))
    );
    if !is_too_large(rules, page, left)? {
        return Err(Error::request(
            format!("{} has {left} lines, and needs no split", page.path),
            help,
        ));
    }
    // A section that only works in the skeleton is moved last.
    candidates.sort_by_cached_key(|(_, span)| {
        settings
            .expanded_in(&page.content()[span.clone()])
            .is_some()
    });
    left += INDEX_LINES;
    let mut chosen = Vec::new();
    for section in candidates
        .into_iter()
        .filter(|(_, span)| lines_in(page, span) > LINES_LEFT)
    {
        if is_too_large(rules, page, left)? {
            left -= lines_in(page, &section.1) - LINES_LEFT;
            chosen.push(section);
        }
    }
    if chosen.is_empty() {
        Err(Error::request(
            format!("{} has no section worth moving", page.path),
            "give it headings first",
        ))
    } else {
        Ok(chosen)
    }
}

fn lines_in(page: &Page, span: &Range<usize>) -> usize {
    line_count(&page.content()[span.clone()])
}

fn is_too_large(rules: &Rules, page: &Page, lines: usize) -> Result<bool> {
    Ok(size::tier(rules, lines, &page.path, "")? >= Some(Severity::Warning))
}

/// The sections that lie in no other, leaving aside the title, which holds them all.
fn outermost<'o>(all: &[Section<'o>]) -> Vec<Section<'o>> {
    let sections = match all {
        [(title, whole), rest @ ..]
            if rest
                .first()
                .is_some_and(|(second, _)| second.level > title.level)
                && (title.level == 1
                    || rest.last().is_some_and(|(_, last)| last.end == whole.end)) =>
        {
            rest
        }
        _ => all,
    };
    let mut outer: Vec<Section<'o>> = Vec::new();
    for section in sections {
        if outer
            .last()
            .is_none_or(|(_, span)| section.1.start >= span.end)
        {
            outer.push(section.clone());
        }
    }
    outer
}

/// After the introduction, and before anything that moves.
pub fn index_position(text: &str, outline: &Outline, moved: &[Section<'_>]) -> usize {
    let first_section = outermost(&outline.sections())
        .first()
        .map(|(_, span)| line_start(text, span.start));
    first_section
        .into_iter()
        .chain(moved.first().map(|(_, span)| span.start))
        .min()
        .unwrap_or(text.len())
}
