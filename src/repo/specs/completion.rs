//! Whether a feature's own status says that it is done.

use schemars::JsonSchema;
use serde::Deserialize;

use super::status::{self, Statements};
use crate::diagnostics::Finding;
use crate::diagnostics::findings::line_at;
use crate::fs::ReadError;
use crate::repo::{FileKey, SettingRegex, Work};
use crate::syntax::{DataFile, Part, indented, tree};

/// Where a feature has its status, and which statuses mean that it is done.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatusSettings {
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

/// A feature's status, by the source that is furthest on.
pub struct FeatureStatus {
    /// Its first word, in lower case. `None` where none is stated.
    pub word: Option<String>,
    pub is_done: bool,
    /// Where it is stated, or should be.
    pub path: String,
    pub line: Option<u32>,
}

impl StatusSettings {
    /// A list that cannot be read adds to `problems`.
    pub fn of(&self, work: &Work<'_>, problems: &mut Vec<Finding>) -> FeatureStatus {
        let stated = work.pages(&self.stated_in).map(|page| {
            let first = Statements::of(page, &self.label)
                .of_status
                .into_iter()
                .next();
            let mut status = self.status(
                first.as_ref().map(|statement| statement.text.as_str()),
                &page.path,
                first
                    .as_ref()
                    .map(|statement| page.line_number(statement.at)),
            );
            status.word = status.word.filter(|_| !page.is_private);
            status
        });
        // Where there are several such documents, each must say so.
        let stated = stated
            .min_by_key(|status| status.is_done)
            .unwrap_or_else(|| {
                self.status(
                    None,
                    &work
                        .absent(&self.stated_in)
                        .unwrap_or_else(|| work.feature.path.clone()),
                    None,
                )
            });
        let listed = self.listed_in.iter().find_map(|list| {
            self.listed(work, list)
                .map_err(|problem| problems.push(problem))
                .ok()?
        });
        listed
            .filter(|listed| !stated.is_done && (listed.is_done || stated.word.is_none()))
            .unwrap_or(stated)
    }

    fn listed(
        &self,
        work: &Work<'_>,
        FileKey { file, key }: &FileKey,
    ) -> Result<Option<FeatureStatus>, Finding> {
        let top = &work.found.top;
        let text = match top.read_confined("", file) {
            Err(ReadError::Missing) => return Ok(None),
            read => read.map_err(|error| error.finding(file))?.content,
        };
        // A model writes the file, and leaves keys such as `location: {root}/a` in it that are no YAML.
        let block = indented::blocks(&text, 0..text.len())
            .into_iter()
            .find(|block| block.key == key);
        let span = block.map_or(0..text.len(), |block| block.span);
        let in_place = "\n".repeat(text[..span.start].lines().count()) + &text[span];
        let list = DataFile::yaml(file, in_place, &top.limits)?;
        let entries = || list.value[key].as_object().into_iter().flatten();
        let number = |name| work.layout.number_key(name);
        let name = work.feature.name.as_str();
        let entry = entries().find(|(listed, _)| *listed == name).or_else(|| {
            entries().find(|(listed, _)| number(name).is_some() && number(listed) == number(name))
        });
        Ok(entry.map(|(name, value)| {
            let span = list.span(&[key.clone(), name.clone()], Part::Value);
            self.status(
                Some(&tree::plain(value)),
                file,
                span.map(|span| line_at(&list.text, span.start)),
            )
        }))
    }

    fn status(&self, written: Option<&str>, path: &str, line: Option<u32>) -> FeatureStatus {
        let word = written.and_then(|written| {
            let mut words = status::from_first_word(written)
                .split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
            words
                .next()
                .filter(|word| !word.is_empty())
                .map(str::to_lowercase)
        });
        FeatureStatus {
            is_done: word.as_ref().is_some_and(|word| self.done.contains(word)),
            word,
            path: path.to_owned(),
            line,
        }
    }
}
