//! The parts of a skill's text, which count differently for it or against it.

use serde::Deserialize;

use crate::base::{lenient, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Name,
    Description,
    /// What the description says that the skill is not for.
    Disclaimer,
    Body,
    /// A section of the body on when to use it.
    WhenToUse,
}

pub const FIELDS: usize = 5;

/// `[settings.route.cues]`.
#[derive(Deserialize)]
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
    pub fn description<'d>(&self, description: &'d str) -> impl Iterator<Item = (Field, &'d str)> {
        clauses(description).flat_map(|clause| {
            let disclaimer = self
                .disclaimers
                .iter()
                .filter_map(|cue| {
                    Some((
                        clause.find(cue.as_str()).filter(|_| words::has_phrase(clause, cue))?,
                        cue.len(),
                    ))
                })
                .min();
            let (own, disclaimed) = match disclaimer {
                Some((at, length)) => (&clause[..at], &clause[at + length..]),
                None if self.refers_elsewhere(clause) => ("", clause),
                None => (clause, ""),
            };
            [(Field::Description, own), (Field::Disclaimer, disclaimed)]
        })
    }

    /// "For pricing, see other-skill", or "use other-skill instead".
    fn refers_elsewhere(&self, clause: &str) -> bool {
        let opens = clause
            .split_whitespace()
            .next()
            .is_some_and(|first| self.referral_openers.iter().any(|opener| opener == first));
        let instead = clause.split_once(" instead").is_some_and(|(before, after)| {
            before.rsplit(' ').nth(1) == Some("use") && !after.starts_with(" of")
        });
        instead || (opens && self.referrals.iter().any(|cue| clause.contains(cue.as_str())))
    }

    /// Each section of the body that is not about what the skill leaves to others. This goes by
    /// lines and not by the outline, because it runs over every skill on every prompt.
    pub fn body<'b>(&self, body: &'b str) -> Vec<(Field, &'b str)> {
        let (mut pieces, mut start, mut field, mut fenced) =
            (Vec::new(), 0, Some(Field::Body), false);
        let line_starts = [0]
            .into_iter()
            .chain(memchr::memchr_iter(b'\n', body.as_bytes()).map(|newline| newline + 1));
        for at in
            line_starts.filter(|&at| matches!(body.as_bytes().get(at), Some(b'#' | b'`' | b' ')))
        {
            fenced ^= body[at..].trim_start_matches(' ').starts_with("```");
            if fenced || !body[at..].starts_with('#') {
                continue;
            }
            let line = body[at..].split_inclusive('\n').next().unwrap_or_default();
            let heading = line.to_ascii_lowercase();
            let says = |cues: &[String]| cues.iter().any(|cue| heading.contains(cue.as_str()));
            let next = if says(&self.skipped_headings) {
                None
            } else {
                Some(if says(&self.usage_headings) { Field::WhenToUse } else { Field::Body })
            };
            if next != field || next == Some(Field::WhenToUse) {
                pieces.extend(field.map(|field| (field, &body[start..at])));
                (start, field) =
                    (if next == Some(Field::WhenToUse) { at + line.len() } else { at }, next);
            }
        }
        pieces.extend(field.map(|field| (field, &body[start..])));
        pieces
    }
}

fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let ends = text
        .match_indices(char::is_whitespace)
        .map(|(at, _)| at)
        .filter(|&at| text[..at].trim_end_matches(['"', '\'']).ends_with(['.', '!', '?', ';']));
    ends.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}
