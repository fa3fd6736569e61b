//! The exact names in a task, and the sections that define or mention each.

use indexmap::IndexSet;

use super::sections::PageSection;
use super::settings::StepSettings;
use crate::fs::paths;
use crate::text::words;

/// Nobody writes more names into one task, and each costs a search of every document.
const MOST_NAMES: usize = 200;

/// What the documents say of one name.
pub struct Sightings {
    /// The sections that define it, the surest first. Positions count among the sections that were searched.
    pub defining: Vec<usize>,
    pub mentioning: Vec<usize>,
}

/// How a section has a name. The least is the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sighting {
    Title,
    Definition,
    Mention,
}

/// The names in `text`, in their order. One that is only part of an earlier pattern's name is passed over.
pub fn in_text<'t>(text: &'t str, settings: &StepSettings) -> IndexSet<&'t str> {
    let mut spans: Vec<std::ops::Range<usize>> = Vec::new();
    for pattern in &settings.names {
        for span in pattern.group_spans(text, "name").take(MOST_NAMES) {
            if spans
                .iter()
                .all(|known| span.end <= known.start || known.end <= span.start)
            {
                spans.push(span);
            }
        }
    }
    spans.sort_by_key(|span| span.start);
    spans.into_iter().map(|span| &text[span]).collect()
}

/// `text` with the words that its names are made of. A path's folders are left out, since they match only listings.
pub fn as_words(text: &str) -> String {
    let mut words = String::new();
    for token in text.split_whitespace() {
        let name = paths::file_name(token);
        let token = if name.contains('.') { name } else { token };
        words.extend([token, " "]);
        let letters: Vec<char> = token.chars().collect();
        let humps: Vec<_> = letters
            .chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase()))
            .collect();
        for hump in humps.iter().filter(|_| humps.len() > 1) {
            words.extend(hump.iter().chain([&' ']));
        }
    }
    words
}

/// Looks for `name`, and then for shorter spellings: an endpoint's path alone, or a file's name without its folder.
pub fn find(name: &str, sections: &[PageSection<'_>], settings: &StepSettings) -> Sightings {
    let path = name
        .split_once(" /")
        .map(|(method, _)| &name[method.len() + 1..]);
    let file = paths::file_name(name);
    let spellings: IndexSet<&str> = [Some(name), path, file.contains('.').then_some(file)]
        .into_iter()
        .flatten()
        .collect();

    let mut seen: Vec<(Sighting, usize, usize)> = Vec::new();
    for (position, section) in sections.iter().enumerate() {
        let sightings = spellings.iter().enumerate().filter_map(|(rank, spelling)| {
            Some((sighting(spelling, section, settings)?, rank, position))
        });
        seen.extend(sightings.min());
    }
    // A section about `GET /a` is no contract of `PUT /a`, so the whole name beats a surer sighting of its part.
    seen.sort_by_key(|&(sighting, rank, position)| {
        (sighting == Sighting::Mention, rank, sighting, position)
    });
    let (mentioning, defining): (Vec<_>, Vec<_>) = seen
        .into_iter()
        .partition(|seen| seen.0 == Sighting::Mention);
    let positions = |seen: Vec<(Sighting, usize, usize)>| {
        seen.into_iter().map(|(.., position)| position).collect()
    };
    Sightings {
        defining: positions(defining),
        mentioning: positions(mentioning),
    }
}

fn sighting(name: &str, section: &PageSection<'_>, settings: &StepSettings) -> Option<Sighting> {
    let text = section.text();
    if occurrences(name, section.title).next().is_some() && text.contains(name) {
        return Some(Sighting::Title);
    }
    let sightings = occurrences(name, text).map(|at| {
        let before = text[..at].rsplit('\n').next().unwrap_or_default();
        if settings.defining.is_match(before) {
            Sighting::Definition
        } else {
            Sighting::Mention
        }
    });
    sightings.min()
}

/// Where `name` stands whole: `/shelves` is not in `/shelves/{id}`, nor `Loan` in `LoanRecord`.
fn occurrences(name: &str, text: &str) -> impl Iterator<Item = usize> {
    let is_inner = words::is_identifier_char;
    text.match_indices(name)
        .map(|(at, _)| at)
        .filter(move |&at| {
            let after = &text[at + name.len()..];
            let goes_on = after.starts_with(is_inner)
                || after
                    .strip_prefix(['/', '-'])
                    .is_some_and(|rest| rest.starts_with(|c| is_inner(c) || "{:<".contains(c)));
            let began_earlier = name.starts_with(is_inner) && text[..at].ends_with(is_inner);
            !began_earlier && (!goes_on || name.ends_with('/'))
        })
}
