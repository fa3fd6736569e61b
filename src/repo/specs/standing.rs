//! Standing rules: what a tool gives an agent at every stage, such as a constitution.

use std::ops::Range;

use super::layout::FileKey;
use crate::diagnostics::{Finding, Result};
use crate::fs::{ReadError, WorkTree};
use crate::repo::{InstructionReader, LayoutInUse, Mode, Repo};
use crate::syntax::DataFile;
use crate::text;

pub struct Standing {
    pub path: String,
    /// The key that holds the rules, when the rest of the file does not.
    key: Option<String>,
}

impl Standing {
    /// Where the rules are in the file's `text`.
    pub fn span(&self, text: &str) -> Range<usize> {
        let mut lines = text::lines(text).filter(|(_, line)| {
            line.starts_with(|c: char| !c.is_whitespace() && !"#-".contains(c))
        });
        let keyed = self.key.as_deref().and_then(|key| {
            lines.find(|(_, line)| {
                line.split(':')
                    .next()
                    .map(|written| written.trim_matches([' ', '"', '\'']))
                    == Some(key)
            })
        });
        keyed.map_or(0..text.len(), |(start, _)| {
            start..lines.next().map_or(text.len(), |(end, _)| end)
        })
    }
}

impl LayoutInUse<'_> {
    /// A file that cannot be read adds to `problems`.
    pub fn standing(&self, repo: &Repo<'_>, problems: &mut Vec<Finding>) -> Result<Vec<Standing>> {
        let mut paths = self.layout.standing.clone();
        paths.retain(|path| self.top.holds("", path).unwrap_or(false));
        if let Some(source) = &self.layout.standing_source {
            paths.extend(self.always_on(repo, source, problems)?);
        }
        let mut all: Vec<_> = paths
            .into_iter()
            .map(|path| Standing { path, key: None })
            .collect();
        for keyed in &self.layout.standing_keys {
            match self.has_key(keyed) {
                Ok(true) => all.push(Standing {
                    path: keyed.file.clone(),
                    key: Some(keyed.key.clone()),
                }),
                Ok(false) => {}
                Err(problem) => problems.push(problem),
            }
        }
        Ok(all)
    }

    fn has_key(&self, FileKey { file, key }: &FileKey) -> Result<bool, Finding> {
        let text = match self.top.read_confined("", file) {
            Err(ReadError::Missing) => return Ok(false),
            read => read.map_err(|error| error.finding(file))?,
        };
        Ok(!DataFile::yaml(file, text.content, &self.top.limits)?.value[key].is_null())
    }

    fn always_on(
        &self,
        repo: &Repo<'_>,
        source: &str,
        problems: &mut Vec<Finding>,
    ) -> Result<Vec<String>> {
        let reader = InstructionReader {
            tree: &WorkTree::at(&self.top),
            exclusions: &repo.exclusions.clone().seeing(repo.sources()?.places()),
            ..repo.instructions()?
        };
        let mut paths = Vec::new();
        for location in reader
            .find_in(&[""], &mut Vec::new())
            .into_iter()
            .filter(|found| found.source.name == source)
        {
            match reader.read(location) {
                Ok(file) => {
                    paths.extend((file.activation.mode == Mode::Always).then_some(file.shown));
                }
                Err(problem) => problems.push(problem),
            }
        }
        Ok(paths)
    }
}
