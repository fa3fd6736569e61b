//! Changing where the links of a Markdown text lead, and finding those that lead nowhere.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{BrokenLink, Event, Options, Parser, Tag};

use super::{Marked, Outline};
use crate::text::{Edit, edit};

const HTML_LINKS: [&str; 3] = ["href", "src", "poster"];

/// `text` with each link's destination as `change` gives it.
pub fn rewrite(text: &str, change: impl Fn(&str) -> Option<String>) -> String {
    let outline = Outline::of(text);
    let in_sets = outline
        .html_values(text, &["srcset"])
        .flat_map(|set| urls_of_set(text, set));
    let in_html = outline
        .html_values(text, &HTML_LINKS)
        .chain(in_sets)
        .filter_map(|span| {
            Some(Edit {
                text: change(&text[span.clone()])?,
                span,
            })
        });
    let in_markdown = outline.links.iter().filter_map(|link| {
        let changed = change(&link.text)?;
        let span = written_destination(text, link)?;
        Some(Edit {
            text: respelt(&text[span.clone()], &link.text, &changed),
            span,
        })
    });
    edit::apply(text, &in_markdown.chain(in_html).collect::<Vec<_>>())
}

/// The URLs of a `srcset`: the first word of each part between commas.
fn urls_of_set(text: &str, set: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    // The data of an inline image follows a comma too.
    let parts = Some(&text[set.clone()])
        .filter(|set| !set.contains("data:"))
        .into_iter()
        .flat_map(|set| set.split(','));
    parts.scan(set.start, |next, part| {
        let start = *next + part.len() - part.trim_start().len();
        *next += part.len() + 1;
        Some(start..start + part.split_whitespace().next().map_or(0, str::len))
    })
}

/// The bytes of a link's destination, which may have escapes and entities. The parser gives no span for it.
fn written_destination(text: &str, link: &Marked) -> Option<Range<usize>> {
    /// The label or title may have an opener too, but only a contrived one has many.
    const MOST_TRIED: usize = 8;
    let source = &text[link.span.clone()];
    let openers = source
        .rmatch_indices("](")
        .take(MOST_TRIED)
        .chain(source.match_indices("]:").take(MOST_TRIED));
    let mut candidates = openers.map(|(at, opener)| {
        destination_after(&text[..link.span.end], link.span.start + at + opener.len())
    });
    candidates.find(|span| {
        !span.is_empty()
            && (text[span.clone()] == link.text
                || decoded(&text[span.clone()]).as_ref() == Some(&link.text))
    })
}

fn destination_after(text: &str, opener_end: usize) -> Range<usize> {
    // On a line of its own, it may stand behind the marks of a quote.
    let rest = text[opener_end..].trim_start_matches([' ', '\t', '\r']);
    let rest = rest
        .strip_prefix('\n')
        .map_or(rest, |next| next.trim_start_matches([' ', '\t', '>']));
    let (rest, is_bracketed) = rest
        .strip_prefix('<')
        .map_or((rest, false), |inside| (inside, true));
    let mut depth = 0;
    let mut is_escaped = false;
    let length = rest.find(|c: char| {
        match c {
            _ if std::mem::take(&mut is_escaped) && c.is_ascii_punctuation() => {}
            '\\' => is_escaped = true,
            _ if is_bracketed => return c == '>',
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => return c.is_ascii_whitespace(),
        }
        depth < 0
    });
    let start = text.len() - rest.len();
    start..start + length.unwrap_or(rest.len())
}

fn decoded(written: &str) -> Option<String> {
    Parser::new(&format!("[](<{written}>)")).find_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    })
}

/// How to write the destination `new` in place of `old`, keeping what can be kept of how that was `written`.
fn respelt(written: &str, old: &str, new: &str) -> String {
    let shared_end = old
        .chars()
        .rev()
        .zip(new.chars().rev())
        .take_while(|(a, b)| a == b);
    let shared: usize = shared_end.map(|(c, _)| c.len_utf8()).sum();
    match written.strip_prefix(&old[..old.len() - shared]) {
        Some(end) => escaped(&new[..new.len() - shared]) + end,
        None => escaped(new),
    }
}

fn escaped(destination: &str) -> String {
    destination
        .replace('\\', r"\\")
        .replace('(', r"\(")
        .replace(')', r"\)")
        .replace(' ', "%20")
}

/// The form in which the labels of links and footnotes are compared.
pub fn comparable_label(label: &str) -> String {
    crate::text::words::folded(label).to_uppercase()
}

/// The [comparable](comparable_label) labels that `text` uses and has no link definition for. A footnote's starts with `^`.
pub fn undefined_labels(text: &str) -> HashSet<String> {
    let mut labels = HashSet::new();
    Parser::new_with_broken_link_callback(
        text,
        Options::ENABLE_TABLES,
        Some(|link: BrokenLink<'_>| {
            labels.insert(comparable_label(&link.reference));
            None
        }),
    )
    .for_each(drop);
    labels
}
