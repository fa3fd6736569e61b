//! The prose around a place in a Markdown text.

use std::ops::Range;

use super::words;

/// The farthest that context is looked for, in bytes, so that one huge paragraph stays cheap.
const REACH: usize = 600;

/// The two sides of a sentence, in lower case. Code spans are left out: `create.ts` is no verb.
pub struct Sentence {
    pub before: String,
    pub after: String,
}

impl Sentence {
    /// `span` must not lie inside a code span. It may be one.
    pub fn around(text: &str, span: &Range<usize>) -> Self {
        let (before, after) = near(text, span);
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.lines().next().unwrap_or_default();
        let mut stops = before.rmatch_indices(". ").map(|(stop, _)| stop);
        let start = stops.find(|&stop| !before[..stop].ends_with(".g"));
        let mut earlier: Vec<&str> = before[start.unwrap_or(0)..]
            .rsplit('`')
            .step_by(2)
            .collect();
        earlier.reverse();
        let later: Vec<&str> = after
            .split(". ")
            .next()
            .unwrap_or_default()
            .split('`')
            .step_by(2)
            .collect();
        Self {
            before: words::folded(&earlier.join(" ")),
            after: words::folded(&later.join(" ")),
        }
    }

    pub fn has_any(&self, phrases: &[String]) -> bool {
        words::has_any(&self.before, phrases) || words::has_any(&self.after, phrases)
    }
}

/// The paragraph that holds `span`.
pub fn paragraph<'t>(text: &'t str, span: &Range<usize>) -> &'t str {
    let (before, after) = near(text, span);
    let own_start = before
        .split_inclusive('\n')
        .rev()
        .take_while(is_in_paragraph)
        .map(str::len)
        .sum::<usize>();
    let mut later = after.split_inclusive('\n');
    let rest_of_line = later.next().map_or(0, str::len);
    let own_end = rest_of_line
        + later
            .take_while(is_in_paragraph)
            .map(str::len)
            .sum::<usize>();
    &text[span.start - own_start..span.end + own_end]
}

/// The last line of text above `offset`, in lower case: what introduces a code block there.
pub fn lead_in(text: &str, offset: usize) -> String {
    let (before, _) = near(text, &(offset..offset));
    words::folded(before.trim_end().rsplit('\n').next().unwrap_or_default())
}

fn is_in_paragraph(line: &&str) -> bool {
    !(line.ends_with('\n') && line.trim().is_empty())
}

fn near<'t>(text: &'t str, span: &Range<usize>) -> (&'t str, &'t str) {
    (
        &text[text.floor_char_boundary(span.start.saturating_sub(REACH))..span.start],
        &text[span.end..text.floor_char_boundary(span.end + REACH)],
    )
}
