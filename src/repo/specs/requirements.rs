//! A feature's stories, requirements and criteria, and which of them a task cites.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::citations;
use super::layout::RequirementKind;
use crate::repo::{Key, Layout, SettingRegex, SpecPage};

pub struct Requirement<'w> {
    /// Its id with its kind's label, such as `US2`.
    pub name: String,
    pub page: &'w SpecPage,
    pub span: Range<usize>,
    /// For a criterion, the position of its requirement.
    pub parent: Option<usize>,
    /// Where its first criterion starts.
    pub opening_end: usize,
    pub must_be_cited: bool,
    /// The position of its kind in the layout.
    pub kind: usize,
}

#[derive(Default)]
pub struct Requirements<'w> {
    pub all: Vec<Requirement<'w>>,
    /// Each kind, with the positions in `all` by key.
    kinds: Vec<(&'w RequirementKind, BTreeMap<Key, usize>)>,
}

/// What some text cites.
#[derive(Default)]
pub struct Cited {
    /// Positions among the requirements.
    pub found: BTreeSet<usize>,
    /// Ids that nothing has.
    pub dangling: Vec<String>,
}

impl<'w> Requirements<'w> {
    pub fn read(pages: &[&'w SpecPage], layout: &'w Layout) -> Self {
        let mut read = Self::default();
        for kind in layout.requirements.values() {
            read.kinds.push((kind, BTreeMap::new()));
            for page in pages {
                read.read_page(page, kind);
            }
        }
        read
    }

    fn read_page(&mut self, page: &'w SpecPage, kind: &RequirementKind) {
        let mut spellings = kind.defined.iter().map(|pattern| {
            let mut found = starts(page, 0..page.text.len(), pattern);
            found.retain(|(_, at)| page.is_under(*at, kind.under.as_ref()));
            found
        });
        let defined = spellings
            .find(|found| !found.is_empty())
            .unwrap_or_default();
        for (id, span) in blocks(page, &defined, page.text.len()) {
            let has_heading = page.heading_at(span.start).is_some();
            let inside = page.line_span(span.start).end..span.end;
            let criteria = kind
                .criterion
                .as_ref()
                .map(|pattern| starts(page, inside, pattern))
                .unwrap_or_default();
            let position = self.all.len();
            self.add(
                id,
                Requirement {
                    name: format!("{}{id}", kind.label),
                    page,
                    span: span.clone(),
                    parent: None,
                    opening_end: criteria.first().map_or(span.end, |(_, start)| *start),
                    must_be_cited: kind.must_be_cited && has_heading,
                    kind: self.kinds.len() - 1,
                },
            );
            for (number, block) in blocks(page, &criteria, span.end) {
                let name = if number.contains('.') {
                    number.to_owned()
                } else {
                    format!("{id}.{number}")
                };
                let criterion = Requirement {
                    name: name.clone(),
                    opening_end: block.end,
                    span: block,
                    parent: Some(position),
                    must_be_cited: false,
                    ..self.all[position]
                };
                self.add(&name, criterion);
            }
        }
    }

    /// Of two with one id, citations lead to the first.
    fn add(&mut self, id: &str, mut requirement: Requirement<'w>) {
        let position = self.all.len();
        let first = *self.kinds[requirement.kind]
            .1
            .entry(Key::of(id))
            .or_insert(position);
        requirement.must_be_cited &= first == position;
        self.all.push(requirement);
    }

    pub fn cited_in(&self, text: &str) -> Cited {
        let mut cited = Cited::default();
        for (kind, known) in self.kinds.iter().filter(|(_, known)| !known.is_empty()) {
            for list in kind
                .cited
                .iter()
                .flat_map(|pattern| pattern.each(text, "ids"))
            {
                for citation in citations::scan(list, &kind.prefixes, |key| known.contains_key(key))
                {
                    let last = citation.last.max(citation.first.clone());
                    let mut found: Vec<_> = known
                        .range(&citation.first..=&last)
                        .map(|(_, position)| *position)
                        .collect();
                    // Criteria that are not numbered are cited through their requirement.
                    let whole = known
                        .get(&citation.first.parent())
                        .filter(|&&index| !self.has_criteria(index));
                    found.extend(whole.filter(|_| found.is_empty()));
                    if found.is_empty() {
                        cited.dangling.push(citation.written.to_owned());
                    }
                    cited.found.extend(found);
                }
            }
        }
        cited
    }

    fn has_criteria(&self, position: usize) -> bool {
        self.all[position].opening_end < self.all[position].span.end
    }
}

/// The id and offset of each line within `span` that `pattern` matches.
fn starts<'p>(
    page: &'p SpecPage,
    span: Range<usize>,
    pattern: &SettingRegex,
) -> Vec<(&'p str, usize)> {
    let matched = page
        .lines_in(span)
        .filter_map(|(at, line)| Some((pattern.each(line, "id").next()?, at)));
    matched.filter(|(_, at)| !page.is_inert(*at)).collect()
}

/// Each of `starts` with its block, which ends where the next starts at the latest.
fn blocks<'p>(
    page: &SpecPage,
    starts: &[(&'p str, usize)],
    end: usize,
) -> Vec<(&'p str, Range<usize>)> {
    let limits = starts.iter().skip(1).map(|(_, start)| *start).chain([end]);
    starts
        .iter()
        .zip(limits)
        .map(|(&(id, start), limit)| (id, page.block(start, limit)))
        .collect()
}
