//! Files' contents gathered into one document, under a budget of tokens.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostics::findings::line_at;
use crate::diagnostics::{Code, Finding};
use crate::fs::{Access, Root, Withheld, paths};
use crate::syntax::{frontmatter, markdown};

/// How the size of a text is estimated.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct BundleSettings {
    /// The estimate is a text's UTF-8 bytes over this, which holds for any script.
    #[schemars(range(min = 1))]
    bytes_per_token: f64,
    /// A file over this size is cut down to what is relevant, by a job that can tell.
    #[schemars(range(min = 1))]
    pub large_file_bytes: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Bundle {
    files: Vec<Piece>,
    dropped: Vec<Piece>,
    estimated_tokens: usize,
    budget: Option<usize>,
    over_budget: bool,
    /// The private files whose text it does not have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<Withheld>,
    /// For one step, what the bundle does not have of the stage's files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<FileLines>,
}

/// Some lines of a file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FileLines {
    pub path: String,
    /// Empty when it is the whole file.
    pub lines: Vec<Lines>,
}

/// A run of lines, counted from 1.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Lines {
    first: u32,
    last: u32,
}

impl Lines {
    /// The lines of `span` without blank ones at its ends. `None` if all are blank.
    pub fn of(text: &str, span: Range<usize>) -> Option<Self> {
        let spanned = &text[span.clone()];
        let start = span.end - spanned.trim_start().len();
        let end = span.start + spanned.trim_end().len();
        (start < end).then(|| Self {
            first: line_at(text, start),
            last: line_at(text, end),
        })
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Piece {
    pub path: String,
    /// The bucket or list that it came from.
    pub tier: String,
    #[serde(skip)]
    pub droppable: bool,
    #[serde(skip)]
    pub access: Access,
    /// The sections or entries that were taken, when not all of the file was.
    pub parts: Vec<String>,
    /// For one step, the lines that were taken.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Lines>,
    pub estimated_tokens: usize,
    pub body: String,
}

/// A file as a model is given it: Markdown without its frontmatter, and anything else whole, in a fence.
pub fn presented(path: &str, text: &str, is_markdown: bool) -> String {
    if is_markdown {
        frontmatter::body(text).to_owned()
    } else {
        markdown::fenced(path, text)
    }
}

impl BundleSettings {
    pub fn tokens(self, text: &str) -> usize {
        let carriage_returns = memchr::memchr_iter(b'\r', text.as_bytes()).count();
        ((text.len() - carriage_returns) as f64 / self.bytes_per_token).ceil() as usize
    }
}

impl Bundle {
    /// `files` come most important first, and are dropped from the other end. Their paths count
    /// from the folder `base` of `root`.
    pub fn new(
        root: &Root,
        base: &str,
        mut files: Vec<Piece>,
        budget: Option<usize>,
        settings: BundleSettings,
    ) -> Self {
        let mut withheld = Vec::new();
        files.retain(|piece| {
            let privacy = root.privacy(&paths::join(base, &piece.path), piece.access);
            withheld.extend(
                privacy
                    .iter()
                    .map(|privacy| Withheld::new(&piece.path, privacy)),
            );
            privacy.is_none()
        });
        for piece in &mut files {
            piece.body = markdown::closed(
                piece.body.replace("\r\n", "\n").trim_matches('\n'),
                &root.limits,
            );
            piece.estimated_tokens = settings.tokens(&piece.path) + settings.tokens(&piece.body);
        }
        let mut estimated_tokens: usize = files.iter().map(|piece| piece.estimated_tokens).sum();
        let most = budget.unwrap_or(usize::MAX);
        let mut kept = Vec::new();
        let mut dropped = Vec::new();
        for piece in files.into_iter().rev() {
            if piece.droppable && estimated_tokens > most {
                estimated_tokens -= piece.estimated_tokens;
                dropped.push(Piece {
                    body: String::new(),
                    ..piece
                });
            } else {
                kept.push(piece);
            }
        }
        kept.reverse();
        Self {
            files: kept,
            dropped,
            estimated_tokens,
            budget,
            over_budget: estimated_tokens > most,
            withheld,
            left_out: Vec::new(),
        }
    }

    pub fn places(&self) -> Vec<FileLines> {
        self.files
            .iter()
            .map(|piece| FileLines {
                path: piece.path.clone(),
                lines: piece.lines.clone(),
            })
            .collect()
    }

    pub fn note(&self) -> Option<Finding> {
        let budget = self.budget.filter(|_| self.over_budget)?;
        let message = format!(
            "what must be read is an estimated {} tokens, over the budget of {budget}",
            self.estimated_tokens
        );
        Some(
            Finding::warning(Code::OverBudget, "", message)
                .help("it is never dropped; raise `--budget` or ask for less"),
        )
    }
}
