//! What a user has said in a prompt, apart from what the client added and what they pasted.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::fs::paths;
use crate::ranking::LONGEST_TASK;
use crate::syntax::lenient;
use crate::text::{self, terms, words};

/// How a prompt is taken apart. Every cue is general English, and in lower case.
#[derive(Deserialize, JsonSchema)]
pub struct PromptCues {
    /// The names of tags around text that a client adds.
    client_blocks: Vec<String>,
    /// A prompt with fewer characters of the user's own was typed in passing. A longer one is a brief.
    pub short_prompt: usize,
    /// Heuristic. From a line that starts with one of these, the rest of its paragraph is pasted.
    paste_openers: Vec<String>,
    /// Heuristic. A paste with one of these reports a fault, and so says what the user is dealing with.
    #[serde(deserialize_with = "lenient::lower_case")]
    error_words: Vec<String>,
    /// Heuristic. Words that may stand before a request's verb, or before a refusal.
    #[serde(deserialize_with = "lenient::lower_case")]
    pub lead_ins: Vec<String>,
    /// Heuristic. A request that opens with one of these is a chore.
    #[serde(deserialize_with = "lenient::lower_case")]
    chore_verbs: Vec<String>,
    /// Heuristic. Phrases that point at one place in the code.
    #[serde(deserialize_with = "lenient::lower_case")]
    code_pointers: Vec<String>,
    /// The extensions of source files.
    source_extensions: Vec<String>,
}

pub struct Prompt {
    /// All but the client's own blocks.
    pub typed: String,
    /// The words that may choose a skill.
    pub words: String,
    pub is_command: bool,
    /// How many signs there are that it asks for a small, mechanical thing.
    pub chore_cues: usize,
    /// Words that look like paths.
    pub files: Vec<String>,
}

impl Prompt {
    pub fn read(text: &str, cues: &PromptCues) -> Self {
        let typed = without_client_blocks(text, &cues.client_blocks);
        let typed = terms::composed(&typed[..typed.floor_char_boundary(LONGEST_TASK)])
            .trim()
            .to_owned();
        let parts = parts(&typed, cues);
        let said: String = parts
            .iter()
            .filter(|(kind, _)| *kind == PromptPart::Own)
            .map(|(_, text)| *text)
            .collect();
        let is_short = said.chars().count() < cues.short_prompt;
        let counted = parts.iter().filter(|(kind, text)| match kind {
            PromptPart::Own => true,
            PromptPart::Diff => false,
            // What a brief quotes is part of the brief.
            PromptPart::Paste => !is_short || cues.reports_error(text),
        });
        let signs = [
            cues.opens_with_chore(&said),
            cues.points_at_code(&said),
            parts.iter().any(|(kind, _)| *kind == PromptPart::Diff),
        ];
        Self {
            words: counted.map(|(_, text)| *text).collect(),
            is_command: is_slash_command(&typed),
            chore_cues: signs.into_iter().filter(|sign| *sign && is_short).count(),
            files: paths_in(&said).map(str::to_owned).collect(),
            typed,
        }
    }
}

/// A block that is never closed runs to the end.
fn without_client_blocks(text: &str, tags: &[String]) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('<') {
        kept.push_str(before);
        let name = after
            .split(['>', ' ', '\n', '<'])
            .next()
            .unwrap_or_default();
        rest = if tags.iter().any(|tag| tag == name) {
            after
                .split_once(&format!("</{name}>"))
                .map_or("", |(_, later)| later)
        } else {
            kept.push('<');
            after
        };
    }
    kept + rest
}

/// `/review 12`, and not `/etc/hosts is wrong`.
fn is_slash_command(text: &str) -> bool {
    let name = text
        .strip_prefix('/')
        .and_then(|rest| rest.split(char::is_whitespace).next());
    name.is_some_and(|name| !name.is_empty() && !name.contains('/'))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PromptPart {
    Own,
    Diff,
    Paste,
}

/// The whole of `text`, in runs of one kind.
fn parts<'t>(text: &'t str, cues: &PromptCues) -> Vec<(PromptPart, &'t str)> {
    let mut runs: Vec<(PromptPart, Range<usize>)> = Vec::new();
    let mut state = PromptPart::Own;
    let mut is_fenced = false;
    for (start, line) in text::lines(text) {
        let is_fence = line.trim_start().starts_with("```");
        state = match state {
            _ if ["diff --git ", "--- a/", "@@ -"]
                .iter()
                .any(|opener| line.starts_with(opener)) =>
            {
                PromptPart::Diff
            }
            PromptPart::Diff if is_fenced || continues_diff(line) => PromptPart::Diff,
            _ if is_fenced || is_fence => PromptPart::Paste,
            PromptPart::Paste
                if !line.trim().is_empty() && !text[..start].trim_end().ends_with("```") =>
            {
                PromptPart::Paste
            }
            _ if is_changed_line(line, &text[start + line.len()..]) => PromptPart::Diff,
            _ if cues.opens_paste(line) => PromptPart::Paste,
            _ => PromptPart::Own,
        };
        is_fenced ^= is_fence;
        match runs.last_mut() {
            Some((kind, span)) if *kind == state => span.end += line.len(),
            _ => runs.push((state, start..start + line.len())),
        }
    }
    runs.into_iter()
        .map(|(kind, span)| (kind, &text[span]))
        .collect()
}

fn continues_diff(line: &str) -> bool {
    line.trim().is_empty()
        || line.starts_with([' ', '+', '-', '\\'])
        || line.starts_with("index ")
        || line.contains(" file mode ")
}

/// A removed line with an added one under it, from a diff that has lost its header.
fn is_changed_line(line: &str, rest: &str) -> bool {
    line.starts_with('-') && rest.starts_with('+')
}

impl PromptCues {
    fn opens_paste(&self, line: &str) -> bool {
        let first = line
            .strip_prefix("commit ")
            .unwrap_or(line)
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .trim_start_matches('[');
        let is_commit = first.len() >= 7
            && first.bytes().all(|byte| byte.is_ascii_hexdigit())
            && first.contains(char::is_numeric);
        let is_time = first.starts_with(char::is_numeric) && first.matches([':', '-']).count() >= 2;
        is_commit
            || is_time
            || self
                .paste_openers
                .iter()
                .any(|opener| line.starts_with(opener.as_str()))
    }

    fn reports_error(&self, paste: &str) -> bool {
        let paste = paste.to_lowercase();
        self.error_words
            .iter()
            .any(|word| paste.contains(word.as_str()))
    }

    /// The request is the first line, or the last one when something stands above it.
    fn opens_with_chore(&self, said: &str) -> bool {
        let said = said.trim().to_lowercase();
        [said.lines().next(), said.lines().last()]
            .into_iter()
            .flatten()
            .any(|request| {
                let request = self.without_lead_ins(request);
                self.chore_verbs
                    .iter()
                    .any(|verb| words::starts_with_phrase(request, verb))
            })
    }

    /// `clause`, which is in lower case, from its first word that matters.
    pub fn without_lead_ins<'c>(&self, clause: &'c str) -> &'c str {
        let mut rest = clause.trim_start();
        while let Some(word) = self
            .lead_ins
            .iter()
            .find(|word| words::starts_with_phrase(rest, word))
        {
            rest = rest[word.len()..].trim_start_matches([' ', ',']);
        }
        rest
    }

    /// The text of an error names files too, so only the last paragraph counts.
    fn points_at_code(&self, said: &str) -> bool {
        let request = said.trim().rsplit("\n\n").next().unwrap_or_default();
        let folded = words::folded(request);
        let mut extensions = paths_in(request).filter_map(paths::extension);
        request.contains('`')
            || request.split_whitespace().any(is_identifier)
            || extensions.any(|extension| {
                self.source_extensions
                    .iter()
                    .any(|known| known == extension)
            })
            || self
                .code_pointers
                .iter()
                .any(|phrase| words::has_phrase(&folded, phrase))
            || folded
                .split("line ")
                .skip(1)
                .any(|rest| rest.starts_with(char::is_numeric))
    }
}

/// `totalPrice` or `render()`. A brand such as `iOS` has only one letter before its capital.
fn is_identifier(word: &str) -> bool {
    let lower_start = word.bytes().take_while(u8::is_ascii_lowercase).count();
    let rest = &word.as_bytes()[lower_start..];
    word.contains("()") || (lower_start > 1 && matches!(rest, [b'A'..=b'Z', b'a'..=b'z', ..]))
}

fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "`\"'()[],;:".contains(c));
    let words = words.map(|word| {
        word.trim_start_matches('@')
            .trim_start_matches("./")
            .trim_end_matches(['.', '?', '!'])
    });
    words.filter(|word| word.contains(['.', '/']) && !word.starts_with("//"))
}
