//! Which sections `split` moves, and where the index goes.

use std::cmp::Reverse;
use std::ops::Range;

use super::CarveSettings;
use super::budget::Size;
use super::carved::CarvedPage;
use super::tables::{SECTION_ROLE, SectionFacts};
use crate::diagnostics::{Error, Result, findings};
use crate::rules::Rules;
use crate::syntax::{Heading, Outline};
use crate::text::{self, words};

/// About what the index takes, and what each section leaves behind as its STOP and its row.
const INDEX: Size = Size {
    lines: 9,
    tokens: 80,
};
const SIGNPOST: Size = Size {
    lines: 4,
    tokens: 80,
};

type HeadedSpan<'o> = (&'o Heading, Range<usize>);

/// The sections to move, in the order of the text. Each spans whole lines, from its heading on.
pub fn sections<'o>(
    rules: &Rules,
    page: &CarvedPage,
    outline: &'o Outline,
    headings: &[String],
    settings: &CarveSettings,
) -> Result<Vec<HeadedSpan<'o>>> {
    let text = page.content();
    let all: Vec<HeadedSpan<'o>> = outline
        .sections()
        .into_iter()
        .map(|(heading, span)| (heading, whole_lines(text, span)))
        .collect();
    let mut chosen = if headings.is_empty() {
        least_needed(rules, page, &all, settings)?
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
fn named<'o>(page: &CarvedPage, all: &[HeadedSpan<'o>], wanted: &str) -> Result<HeadedSpan<'o>> {
    let marked = wanted.trim();
    let text = page.content();
    let bare = marked.trim_start_matches('#');
    let level = marked.len() - bare.len();
    let title = words::folded(bare);
    let mut found = with_title(text, all, level, |written| written == title);
    if found.is_empty() && !title.is_empty() {
        found = with_title(text, all, level, |written| {
            written
                .strip_prefix(&title)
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
            let path = &page.path;
            let lines = words::listed(lines);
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
    all: &'a [HeadedSpan<'o>],
    level: usize,
    test: impl Fn(&str) -> bool,
) -> Vec<&'a HeadedSpan<'o>> {
    let matching = all.iter().filter(|(heading, _)| {
        let spellings = [
            &heading.text,
            text[heading.span.clone()].trim_start_matches('#'),
        ];
        [0, heading.level].contains(&level)
            && spellings
                .iter()
                .any(|spelling| test(&words::folded(spelling)))
    });
    matching.collect()
}

/// The sections that most runs do not need, in the order of `section_role`, until the budget is met.
fn least_needed<'o>(
    rules: &Rules,
    page: &CarvedPage,
    all: &[HeadedSpan<'o>],
    settings: &CarveSettings,
) -> Result<Vec<HeadedSpan<'o>>> {
    let whole = Size::of_skill(rules, page.content())?;
    if !whole.is_over_budget(rules, &page.path)? {
        return Err(Error::request(
            format!("{} has {whole}, and needs no split", page.path),
            naming_help(all),
        ));
    }
    let mut candidates = movable(rules, page, all, outermost(all), false)?;
    // A section that only works in the skeleton is moved last.
    candidates.sort_by_cached_key(|(order, (_, span))| {
        let is_expanded = settings
            .expanded_in(&page.content()[span.clone()])
            .is_some();
        (is_expanded, *order, Reverse(span.len()))
    });
    let mut left = whole;
    left.lines += INDEX.lines;
    left.tokens += INDEX.tokens;
    let mut chosen = Vec::new();
    for (_, section) in candidates {
        if !chosen.is_empty() && !left.is_over_budget(rules, &page.path)? {
            break;
        }
        let size = Size::of(rules, &page.content()[section.1.clone()])?;
        left.lines = (left.lines + SIGNPOST.lines).saturating_sub(size.lines);
        left.tokens = (left.tokens + SIGNPOST.tokens).saturating_sub(size.tokens);
        chosen.push(section);
    }
    if chosen.is_empty() {
        return Err(Error::request(
            format!(
                "{} has {whole}, but no section worth moving: each is small, or holds steps that every run reads",
                page.path
            ),
            naming_help(all),
        ));
    }
    Ok(chosen)
}

fn naming_help(all: &[HeadedSpan<'_>]) -> String {
    let mut sections = outermost(all);
    if sections.is_empty() {
        return "give it headings first".to_owned();
    }
    sections.sort_by_key(|(_, span)| Reverse(span.len()));
    let largest = words::quoted(sections.iter().take(3).map(|(heading, _)| &heading.text));
    format!("name the sections to move with `--section`; the largest are {largest}")
}

/// Each of `sections` that may move, with its order. One that stays is searched for subsections that may.
fn movable<'o>(
    rules: &Rules,
    page: &CarvedPage,
    all: &[HeadedSpan<'o>],
    sections: Vec<HeadedSpan<'o>>,
    in_kept_section: bool,
) -> Result<Vec<(u32, HeadedSpan<'o>)>> {
    let mut found = Vec::new();
    for section in sections {
        let facts = SectionFacts {
            in_kept_section,
            ..facts(rules, page, &section)?
        };
        if let Some(order) = SECTION_ROLE.ask(rules, &facts)?.choice()?.order {
            found.push((order, section));
            continue;
        }
        let first = all.partition_point(|(_, span)| span.start <= section.1.start);
        let end = all
            .partition_point(|(_, span)| span.start < section.1.end)
            .max(first);
        found.extend(movable(
            rules,
            page,
            all,
            without_nested(&all[first..end]),
            true,
        )?);
    }
    Ok(found)
}

/// Whether only some runs will read this section once it has moved.
pub fn is_on_demand(
    rules: &Rules,
    page: &CarvedPage,
    section: &HeadedSpan<'_>,
    is_named: bool,
) -> Result<bool> {
    let facts = SectionFacts {
        is_named,
        ..facts(rules, page, section)?
    };
    Ok(SECTION_ROLE.ask(rules, &facts)?.choice()?.on_demand)
}

fn facts<'o>(
    rules: &Rules,
    page: &CarvedPage,
    (heading, span): &HeadedSpan<'o>,
) -> Result<SectionFacts<'o>> {
    let content = &page.content()[span.clone()];
    let outline = page.outline();
    let Size { lines, tokens } = Size::of(rules, content)?;
    let listings = outline.code_blocks.iter().chain(&outline.tables);
    let listed: usize = listings
        .filter(|block| span.contains(&block.start))
        .map(Range::len)
        .sum();
    let numbered = text::lines(content)
        .filter(|(start, line)| is_numbered(line) && !outline.is_inert(span.start + start));
    Ok(SectionFacts {
        heading: &heading.text,
        tokens,
        lines,
        listing_pct: listed * 100 / content.len().max(1),
        numbered_items: numbered.count(),
        in_kept_section: false,
        is_named: false,
        step_headings: outline
            .headings
            .iter()
            .filter(|inner| {
                inner.span.start > heading.span.start
                    && inner.span.start < span.end
                    && is_step(&inner.text)
            })
            .count(),
    })
}

/// A number, which may follow one word, and then a mark or nothing: `1. Fetch`, `Step 2: Build`, `Phase 3`.
fn is_step(heading: &str) -> bool {
    let mut words = heading
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphanumeric))
        .take(2)
        .enumerate();
    words.any(|(position, word)| {
        let number = word.trim_end_matches(['.', ':', ')']);
        number.len() <= 2
            && number.starts_with(|c: char| c.is_ascii_digit())
            && (position == 1 || number != word)
    })
}

fn is_numbered(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && (rest.starts_with(". ") || rest.starts_with(") "))
}

/// The sections that lie in no other, leaving aside the title, which holds them all.
fn outermost<'o>(all: &[HeadedSpan<'o>]) -> Vec<HeadedSpan<'o>> {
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
    without_nested(sections)
}

fn without_nested<'o>(sections: &[HeadedSpan<'o>]) -> Vec<HeadedSpan<'o>> {
    let mut outer: Vec<HeadedSpan<'o>> = Vec::new();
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
pub fn index_position(text: &str, outline: &Outline, moved: &[HeadedSpan<'_>]) -> usize {
    let first_section = outermost(&outline.sections())
        .first()
        .map(|(_, span)| line_start(text, span.start));
    first_section
        .into_iter()
        .chain(moved.first().map(|(_, span)| span.start))
        .min()
        .unwrap_or(text.len())
}
