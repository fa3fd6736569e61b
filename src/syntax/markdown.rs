//! The one Markdown outline: where a file's headings, links, quotes and code are.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::frontmatter;
use crate::diagnostics::Fault;
use crate::fs::{Limits, paths};

/// Every span counts from the top of the file, frontmatter included.
#[derive(Debug, Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    /// Links, images and link definitions, each with its destination.
    pub links: Vec<Marked>,
    pub code_spans: Vec<Marked>,
    pub code_blocks: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    /// Link definitions, each with its label.
    pub definitions: Vec<Marked>,
    /// Footnote definitions, each with its label.
    pub footnotes: Vec<Marked>,
    pub quotes: Vec<Range<usize>>,
    pub tables: Vec<Range<usize>>,
    html: Vec<Range<usize>>,
    end: usize,
}

#[derive(Debug)]
pub struct Heading {
    pub level: usize,
    /// Without its marks.
    pub text: String,
    pub span: Range<usize>,
    /// Inside a quote or list, where it opens no section of the file.
    pub nested: bool,
}

#[derive(Debug)]
pub struct Marked {
    pub text: String,
    pub span: Range<usize>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let offset = frontmatter::body_start(text);
        let shifted = |span: Range<usize>| span.start + offset..span.end + offset;
        let mut outline = Self {
            end: text.len(),
            ..Self::default()
        };
        let parser = Parser::new_ext(
            &text[offset..],
            Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES,
        );
        for (label, link) in parser.reference_definitions().iter() {
            outline.links.push(Marked {
                text: link.dest.to_string(),
                span: shifted(link.span.clone()),
            });
            outline.definitions.push(Marked {
                text: label.to_owned(),
                span: shifted(link.span.clone()),
            });
        }
        outline
            .definitions
            .sort_by_key(|definition| definition.span.start);

        let mut quoted = 0_usize;
        let mut listed = 0_usize;
        let mut in_heading = false;
        for (event, span) in parser.into_offset_iter() {
            let span = shifted(span);
            if let (true, Event::Text(part) | Event::Code(part), Some(heading)) =
                (in_heading, &event, outline.headings.last_mut())
            {
                heading.text.push_str(part);
            }
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    outline.headings.push(Heading {
                        level: level as usize,
                        text: String::new(),
                        span,
                        nested: quoted + listed > 0,
                    });
                    in_heading = true;
                }
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Start(Tag::BlockQuote(_)) => {
                    outline.quotes.push(span);
                    quoted += 1;
                }
                Event::End(TagEnd::BlockQuote(_)) => quoted -= 1,
                Event::Start(Tag::Item) => listed += 1,
                Event::End(TagEnd::Item) => listed -= 1,
                Event::Start(Tag::FootnoteDefinition(label)) => outline.footnotes.push(Marked {
                    text: format!("^{label}"),
                    span,
                }),
                Event::Start(Tag::Table(_)) => outline.tables.push(span),
                Event::Start(Tag::CodeBlock(_)) => outline.code_blocks.push(span),
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    outline.comments.extend(comments(text, span.clone()));
                    outline.html.push(span);
                }
                Event::Code(code) => {
                    outline.code_spans.push(Marked {
                        text: code.into_string(),
                        span,
                    });
                }
                Event::Start(
                    Tag::Link {
                        link_type: LinkType::Inline,
                        dest_url,
                        ..
                    }
                    | Tag::Image {
                        link_type: LinkType::Inline,
                        dest_url,
                        ..
                    },
                ) => {
                    outline.links.push(Marked {
                        text: dest_url.into_string(),
                        span,
                    });
                }
                _ => {}
            }
        }
        outline.links.sort_by_key(|link| link.span.start);
        outline
    }

    /// The code spans and code blocks in order, with their marks.
    fn marked_code(&self) -> Vec<Range<usize>> {
        let spans = self.code_spans.iter().map(|code| &code.span);
        let mut all: Vec<Range<usize>> = spans.chain(&self.code_blocks).cloned().collect();
        all.sort_by_key(|span| span.start);
        all
    }

    /// The inside of each code span and code block of the outlined `text`.
    pub fn code(&self, text: &str) -> Vec<Range<usize>> {
        let insides = self.marked_code().into_iter().map(|span| {
            let written = &text[span.clone()];
            let rest = match written.split_once('\n') {
                _ if !self.in_code_block(span.start) => written.trim_start_matches('`'),
                Some((first, rest)) if first.starts_with("```") || first.starts_with("~~~") => rest,
                _ => written,
            };
            let start = span.end - rest.len();
            let is_closed = rest.len() < written.len()
                && (!self.in_code_block(span.start)
                    || rest
                        .lines()
                        .last()
                        .is_some_and(|last| last.trim_matches(['`', '~', ' ', '>']).is_empty()));
            start
                ..start
                    + if is_closed {
                        rest.trim_end_matches(['`', '~']).trim_end().len()
                    } else {
                        rest.len()
                    }
        });
        insides.collect()
    }

    /// What lies between the code spans and code blocks, from the offset `start` on.
    pub fn prose(&self, start: usize) -> Vec<Range<usize>> {
        let code = self.marked_code();
        let starts = [start].into_iter().chain(code.iter().map(|span| span.end));
        let ends = code.iter().map(|span| span.start).chain([self.end]);
        starts
            .zip(ends)
            .map(|(start, end)| start..end)
            .filter(|span| !span.is_empty())
            .collect()
    }

    /// Each heading of the file itself, with all that lies under it.
    pub fn sections(&self) -> Vec<(&Heading, Range<usize>)> {
        let mut sections: Vec<(&Heading, Range<usize>)> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for heading in self.headings.iter().filter(|heading| !heading.nested) {
            while let Some(index) = open.pop_if(|index| sections[*index].0.level >= heading.level) {
                sections[index].1.end = heading.span.start;
            }
            open.push(sections.len());
            sections.push((heading, heading.span.start..self.end));
        }
        sections
    }

    /// The sections at the highest level that has several, which is below a lone title.
    pub fn main_sections(&self) -> Vec<(&Heading, Range<usize>)> {
        let mut sections = self.sections();
        let count = |level: usize| {
            sections
                .iter()
                .filter(|(heading, _)| heading.level == level)
                .count()
        };
        let level = (1..=6)
            .find(|&level| count(level) > 1)
            .or_else(|| (1..=6).rfind(|&level| count(level) > 0));
        sections.retain(|(heading, _)| Some(heading.level) == level);
        sections
    }

    /// The value of each attribute with one of `names` in the HTML of the outlined `text`, placeholders aside.
    pub fn html_values(&self, text: &str, names: &[&str]) -> impl Iterator<Item = Range<usize>> {
        let signs = self.html.iter().flat_map(|html| {
            text[html.clone()]
                .match_indices('=')
                .map(move |(at, _)| (html, html.start + at))
        });
        signs.filter_map(|(html, sign)| {
            let before = text[html.start..sign].trim_end();
            let rest = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
            let is_named = rest.ends_with(char::is_whitespace)
                && names
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(&before[rest.len()..]));
            let value = attribute_value(&text[..html.end], is_named.then_some(sign + 1)?)?;
            (!text[value.clone()].contains(['{', '$']) && !self.in_comment(sign)).then_some(value)
        })
    }

    pub fn in_code_block(&self, offset: usize) -> bool {
        self.code_block_at(offset).is_some()
    }

    pub fn code_block_at(&self, offset: usize) -> Option<&Range<usize>> {
        let nearest = self.code_blocks.get(
            self.code_blocks
                .partition_point(|block| block.end <= offset),
        );
        nearest.filter(|block| block.contains(&offset))
    }

    pub fn in_code(&self, offset: usize) -> bool {
        self.in_code_block(offset) || covers(&self.code_spans, offset, |code| &code.span)
    }

    pub fn in_link(&self, offset: usize) -> bool {
        // An image may stand in a link, and then starts later than that does.
        let earlier = &self.links[..self.links.partition_point(|link| link.span.start <= offset)];
        earlier
            .iter()
            .rev()
            .take(2)
            .any(|link| link.span.contains(&offset))
    }

    pub fn in_comment(&self, offset: usize) -> bool {
        covers(&self.comments, offset, |span| span)
    }

    /// In a code block or a comment, where words are shown or noted and instruct nobody.
    pub fn is_inert(&self, offset: usize) -> bool {
        self.in_code_block(offset) || self.in_comment(offset)
    }
}

/// Every block of `text` but those of HTML, in the order of their starts and the outermost first.
/// The text of a tight list's item, which is no paragraph, counts line by line.
pub fn blocks(text: &str) -> Vec<Range<usize>> {
    let offset = frontmatter::body_start(text);
    let events = Parser::new_ext(&text[offset..], Options::ENABLE_TABLES).into_offset_iter();
    let blocks = events.filter(|(event, _)| match event {
        Event::Start(tag) => !matches!(tag, Tag::HtmlBlock),
        other => matches!(other, Event::Text(_) | Event::Code(_)),
    });
    blocks
        .map(|(_, span)| offset + span.start..offset + span.end)
        .collect()
}

/// The value that follows an `=` which ends at `from`, without its quotes.
fn attribute_value(html: &str, from: usize) -> Option<Range<usize>> {
    let start = html.len() - html[from..].trim_start().len();
    match html[start..].chars().next()? {
        quote @ ('"' | '\'') => Some(start + 1..start + 1 + html[start + 1..].find(quote)?),
        _ => Some(start..start + html[start..].find(|c: char| c.is_whitespace() || c == '>')?),
    }
}

/// For a text from outside, before it is outlined.
pub fn check_size(text: &str, limits: &Limits) -> Result<(), Fault> {
    limits.count_marks(text, |_| false)
}

/// As much of the start of `text` as may be outlined.
pub fn start_within_limits<'t>(text: &'t str, limits: &Limits) -> &'t str {
    check_size(text, limits).map_or_else(|fault| &text[..fault.span.start], |()| text)
}

/// `items` are in order and do not overlap.
fn covers<T>(items: &[T], offset: usize, span: impl Fn(&T) -> &Range<usize>) -> bool {
    items
        .get(items.partition_point(|item| span(item).end <= offset))
        .is_some_and(|item| span(item).contains(&offset))
}

fn comments(text: &str, html: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = html.start;
    std::iter::from_fn(move || {
        let start = next + text[next..html.end].find("<!--")?;
        next = text[start..html.end]
            .find("-->")
            .map_or(html.end, |end| start + end + 3);
        Some(start..next)
    })
}

/// Whether the file's extension says that it is Markdown.
pub fn has_extension(path: &str) -> bool {
    let extension = paths::extension(path).unwrap_or_default();
    ["md", "mdc", "mdx", "markdown"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}

/// The `text` of the file at `path` as a code block, which nothing inside it can close.
pub fn fenced(path: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(3) + 1);
    let language =
        paths::extension(path).filter(|extension| extension.chars().all(char::is_alphanumeric));
    format!(
        "{fence}{}\n{}\n{fence}",
        language.unwrap_or_default(),
        text.trim_end()
    )
}

/// `text` with a fence or comment that it leaves open closed, so that it cannot swallow what follows.
pub fn closed(text: &str, limits: &Limits) -> String {
    let may_be_open = ["```", "~~~", "<!--"]
        .iter()
        .any(|opener| text.contains(opener));
    if !may_be_open || check_size(text, limits).is_err() {
        return text.to_owned();
    }
    // The leading rule keeps the text's own start from being taken for frontmatter.
    let followed = format!("***\n{text}\n\n# next\n");
    let outline = Outline::of(&followed);
    let next = followed.len() - "next\n".len();
    match outline
        .code_block_at(next)
        .map(|block| &followed[block.clone()])
    {
        Some(block) => format!(
            "{text}\n{}",
            &block[..block.len() - block.trim_start_matches(['`', '~']).len()]
        ),
        None if outline.in_comment(next) => format!("{text}\n-->"),
        None => text.to_owned(),
    }
}

/// The file that a link's destination names, if it is a relative path.
pub fn relative_target(destination: &str) -> Option<&str> {
    let path = destination.split(['#', '?']).next()?;
    let has_scheme = path.split('/').next()?.contains(':');
    (!path.is_empty() && !has_scheme && !path.starts_with(['/', '~'])).then_some(path)
}

/// The relative path that a link leads to, decoded. `[text](url)` in a template is no such link.
pub fn file_target(destination: &str) -> Option<String> {
    let path = relative_target(destination)
        .filter(|path| path.contains(['.', '/']) && !path.starts_with("www."))?;
    Some(
        percent_encoding::percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned(),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn headings_in_code_comments_and_quotes_open_no_section() {
        let text = "---\na: 1\n---\n# T\n## A `x`\n```\n## no\n```\n<!--\n## no\n-->\n> ## quoted\n\n### A1\n## B\nend";
        let outline = Outline::of(text);
        let main: Vec<(&str, usize)> = outline
            .main_sections()
            .into_iter()
            .map(|(heading, span)| (heading.text.as_str(), text[span].lines().count()))
            .collect();
        assert_eq!(main, [("A x", 10), ("B", 2)]);
        assert!(
            outline.in_code_block(text.find("## no").unwrap())
                && outline.in_comment(text.rfind("## no").unwrap())
        );
    }

    proptest! {
        #![proptest_config(Config { cases: 512, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_section_is_a_valid_slice(text in "(#|## |é|```|~~~|<!--|-->|> |- |\\[a\\]\\(b\\)|\\[a\\]: b|\\||---|`|\r|\n|\n\n|\t| ){0,40}") {
            let outline = Outline::of(&text);
            let spans = outline.sections().into_iter().map(|(_, span)| span).chain(outline.comments.clone()).chain(outline.quotes.clone());
            for span in spans {
                prop_assert!(text.get(span).is_some());
            }
        }
    }
}
