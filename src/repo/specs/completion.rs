//! Whether a feature's own status says that it is done.

use schemars::JsonSchema;
use serde::Deserialize;

use super::status::{self, StatusLines};
use crate::diagnostics::Finding;
use crate::diagnostics::findings::line_at;
use crate::repo::{FileKey, SettingRegex, Work};
use crate::syntax::{DataFile, Part, indented, tree};

/// Where a feature has its status, and which statuses mean that it is done.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CompletionSettings {
    /// The kind of document that states it.
    pub stated_in: String,
    /// Matches the key, the start of the line, or the heading that announces it.
    pub label: SettingRegex,
    /// Keys in YAML files under which each feature's name has a status too. Either saying done is enough.
    #[serde(default)]
    listed_in: Vec<FileKey>,
    /// The statuses that mean done, in lower case.
    done: Vec<String>,
}

/// What one file says of a feature's status.
pub struct FeatureStatus {
    /// As it is written. `None` where none is stated, or the file is private.
    pub written: Option<String>,
    pub is_done: bool,
    /// Where it is stated, or should be.
    pub path: String,
    pub line: Option<u32>,
}

/// A feature's statuses.
pub struct Completion {
    /// The one that says done, or else the feature's own.
    pub status: FeatureStatus,
    /// Another that does not agree that it is done.
    pub dissent: Option<FeatureStatus>,
    /// Why a list of statuses cannot be read.
    pub problems: Vec<Finding>,
}

impl FeatureStatus {
    /// Its first word, in lower case.
    pub fn word(&self) -> Option<String> {
        self.written
            .as_deref()
            .map(|written| first_word(written).1.to_lowercase())
    }
}

impl CompletionSettings {
    pub fn of(&self, work: &Work<'_>) -> Completion {
        let stated = work.pages(&self.stated_in).map(|page| {
            let first = StatusLines::of(page, &self.label)
                .of_status
                .into_iter()
                .next();
            FeatureStatus {
                is_done: first
                    .as_ref()
                    .is_some_and(|line| self.says_done(&line.text)),
                path: page.path.clone(),
                line: first.as_ref().map(|line| page.line_number(line.at)),
                written: first.filter(|_| !page.is_private).map(|line| line.text),
            }
        });
        // Where there are several such documents, each must say so.
        let stated = stated
            .min_by_key(|status| status.is_done)
            .unwrap_or_else(|| FeatureStatus {
                written: None,
                is_done: false,
                path: work
                    .absent(&self.stated_in)
                    .unwrap_or_else(|| work.feature.path.clone()),
                line: None,
            });
        let mut problems = Vec::new();
        let listed = self.listed_in.iter().find_map(|list| {
            self.listed(work, list)
                .map_err(|problem| problems.push(problem))
                .ok()?
        });
        let (status, other) = match listed {
            Some(listed) if !stated.is_done && (listed.is_done || stated.written.is_none()) => {
                (listed, Some(stated))
            }
            listed => (stated, listed),
        };
        let dissent =
            other.filter(|other| status.is_done && !other.is_done && other.written.is_some());
        Completion {
            status,
            dissent,
            problems,
        }
    }

    fn listed(
        &self,
        work: &Work<'_>,
        FileKey { file, key }: &FileKey,
    ) -> Result<Option<FeatureStatus>, Finding> {
        let Some(text) = work.found.optional_text(file)? else {
            return Ok(None);
        };
        // A model writes the file, and leaves keys such as `location: {root}/a` in it that are no YAML.
        let block = indented::blocks(&text, 0..text.len())
            .into_iter()
            .find(|block| block.key == key);
        let span = block.map_or(0..text.len(), |block| block.span);
        let in_place = "\n".repeat(text[..span.start].lines().count()) + &text[span];
        let list = DataFile::yaml(file, in_place, &work.found.top.limits)?;

        let entries = || list.value[key].as_object().into_iter().flatten();
        let name = work.feature.name.as_str();
        let number = work.layout.number_key(name);
        // One of the two names is often the other, cut short.
        let is_same = |listed: &str| {
            number.is_some()
                && work.layout.number_key(listed) == number
                && (listed.starts_with(name) || name.starts_with(listed))
        };
        let entry = entries()
            .find(|(listed, _)| *listed == name)
            .or_else(|| entries().find(|(listed, _)| is_same(listed)));
        Ok(entry.map(|(name, value)| {
            let span = list.span(&[key.clone(), name.clone()], Part::Value);
            let written = tree::plain(value);
            FeatureStatus {
                is_done: self.says_done(&written),
                written: Some(written),
                path: file.clone(),
                line: span.map(|span| line_at(&list.text, span.start)),
            }
        }))
    }

    /// A date or a note may follow the word. `3/7 passed`, `Complete rewrite needed` and `done | review` are not done.
    fn says_done(&self, written: &str) -> bool {
        let (before, word, after) = first_word(written);
        self.done.contains(&word.to_lowercase())
            && !before.contains(|c: char| c.is_ascii_digit() || "❌✗✘".contains(c))
            && !after
                .trim_start()
                .starts_with(|c: char| c.is_alphabetic() || "|/?".contains(c))
    }
}

/// The first word of `text`, with what stands before and after it.
fn first_word(text: &str) -> (&str, &str, &str) {
    let rest = status::from_first_word(text);
    let end = rest
        .find(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
        .unwrap_or(rest.len());
    (&text[..text.len() - rest.len()], &rest[..end], &rest[end..])
}
