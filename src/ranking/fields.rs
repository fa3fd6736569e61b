//! The parts of a skill's text, which count differently for it or against it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::syntax::lenient;
use crate::text::{LetterPairs, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageField {
    Name,
    Description,
    /// What the description says that the skill is not for.
    Disclaimer,
    Body,
    /// A section of the body on when to use it.
    WhenToUse,
}

pub const FIELDS: usize = 5;

/// How the parts of a skill are told apart.
#[derive(Deserialize, JsonSchema)]
pub struct Cues {
    pub phase_keys: Vec<String>,
    pub needs_keys: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    disclaimers: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    referral_openers: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    referrals: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    skipped_headings: Vec<String>,
    #[serde(deserialize_with = "lenient::lower_case")]
    usage_headings: Vec<String>,
}

impl Cues {
    /// The pieces of a lower-case description, each with its field.
    pub fn description<'d>(
        &self,
        description: &'d str,
    ) -> impl Iterator<Item = (PageField, &'d str)> {
        clauses(description).flat_map(|clause| {
            let (described, disclaimed) = match self.disclaimer(clause) {
                Some(cue) => (&clause[..cue.start], &clause[cue.end..]),
                None if self.refers_elsewhere(clause) => ("", clause),
                None => (clause, ""),
            };
            [
                (PageField::Description, described),
                (PageField::Disclaimer, disclaimed),
            ]
        })
    }

    /// Where the first phrase such as "do not use" stands.
    fn disclaimer(&self, clause: &str) -> Option<Range<usize>> {
        let pairs = LetterPairs::of(clause);
        let present = self
            .disclaimers
            .iter()
            .filter(|cue| pairs.allow(cue) && words::has_phrase(clause, cue));
        let spans = present.filter_map(|cue| clause.find(cue).map(|at| at..at + cue.len()));
        spans.min_by_key(|span| (span.start, span.end))
    }

    /// "For pricing, see other-skill", or "use other-skill instead".
    fn refers_elsewhere(&self, clause: &str) -> bool {
        let opens = clause
            .split_whitespace()
            .next()
            .is_some_and(|first| self.referral_openers.iter().any(|opener| opener == first));
        let instead = clause
            .split_once(" instead")
            .is_some_and(|(before, after)| {
                before.rsplit(' ').nth(1) == Some("use") && !after.starts_with(" of")
            });
        instead
            || (opens
                && self
                    .referrals
                    .iter()
                    .any(|cue| clause.contains(cue.as_str())))
    }

    /// Each section of the body that is not about what the skill leaves to others.
    pub fn body<'b>(&self, body: &'b str) -> Vec<(PageField, &'b str)> {
        let mut pieces = Vec::new();
        let mut start = 0;
        let mut field = Some(PageField::Body);
        for (at, heading) in headings(body) {
            let next = self.field_under(heading);
            let is_usage = next == Some(PageField::WhenToUse);
            if next != field || is_usage {
                pieces.extend(field.map(|field| (field, &body[start..at])));
                // "When to use" itself says nothing of the skill.
                start = if is_usage { at + heading.len() } else { at };
                field = next;
            }
        }
        pieces.extend(field.map(|field| (field, &body[start..])));
        pieces
    }

    /// `None` for a section that is left out.
    fn field_under(&self, heading: &str) -> Option<PageField> {
        let heading = heading.to_ascii_lowercase();
        let pairs = LetterPairs::of(&heading);
        let says = |cues: &[String]| {
            cues.iter()
                .any(|cue| pairs.allow(cue) && heading.contains(cue))
        };
        let field = if says(&self.usage_headings) {
            PageField::WhenToUse
        } else {
            PageField::Body
        };
        (!says(&self.skipped_headings)).then_some(field)
    }
}

/// Each heading's line outside code fences, with its offset. This goes by the marks and not by the
/// outline, because it runs over every skill on every prompt.
fn headings(body: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut fenced = false;
    memchr::memchr2_iter(b'#', b'`', body.as_bytes()).filter_map(move |at| {
        let (before, rest) = body.split_at(at);
        let opens_line = |before: &str| before.is_empty() || before.ends_with('\n');
        fenced ^= rest.starts_with("```") && opens_line(before.trim_end_matches(' '));
        let is_heading = !fenced && rest.starts_with('#') && opens_line(before);
        is_heading.then(|| (at, rest.split_inclusive('\n').next().unwrap_or(rest)))
    })
}

fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let ends = text
        .match_indices(char::is_whitespace)
        .map(|(at, _)| at)
        .filter(|&at| {
            text[..at]
                .trim_end_matches(['"', '\''])
                .ends_with(['.', '!', '?', ';'])
        });
    ends.chain([text.len()]).scan(0, |start, end| {
        Some(&text[std::mem::replace(start, end)..end])
    })
}
