//! Standing rules: what a tool gives an agent at every stage, such as a constitution.

use std::ops::Range;

use crate::diagnostics::{Finding, Result};
use crate::fs::WorkTree;
use crate::repo::{FileKey, InstructionReader, LayoutInUse, Mode, Repo};
use crate::syntax::indented;

pub struct Standing {
    pub path: String,
    /// The keys that hold the rules. With none, the whole file does.
    keys: Vec<String>,
}

impl Standing {
    /// Where the rules are in the file's `text`.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let blocks = indented::blocks(text, 0..text.len()).into_iter();
        let keyed: Vec<_> = blocks
            .filter(|block| self.keys.iter().any(|key| key == block.key))
            .map(|block| block.span)
            .collect();
        if keyed.is_empty() {
            std::iter::once(0..text.len()).collect()
        } else {
            keyed
        }
    }
}

impl LayoutInUse<'_> {
    /// A file that cannot be read adds to `problems`.
    pub fn standing(
        &self,
        repo: &Repo<'_>,
        stage: &str,
        problems: &mut Vec<Finding>,
    ) -> Result<Vec<Standing>> {
        let mut paths = self.layout.standing.clone();
        paths.retain(|path| self.top.holds("", path).unwrap_or(false));
        if let Some(source) = &self.layout.standing_source {
            paths.extend(self.always_on(repo, source, problems)?);
        }
        let mut all: Vec<_> = paths
            .into_iter()
            .map(|path| Standing {
                path,
                keys: Vec::new(),
            })
            .collect();
        let of_stage = self
            .layout
            .stage_keys
            .iter()
            .filter(|(_, stages)| stages.iter().any(|known| known == stage));
        for FileKey { file, key } in &self.layout.standing_keys {
            let Ok(Some(document)) = self.yaml(file).map_err(|problem| problems.push(problem))
            else {
                continue;
            };
            let wanted = [key]
                .into_iter()
                .chain(of_stage.clone().map(|(key, _)| key));
            let keys: Vec<_> = wanted
                .filter(|key| !document.value[*key].is_null())
                .cloned()
                .collect();
            if !keys.is_empty() {
                all.push(Standing {
                    path: file.clone(),
                    keys,
                });
            }
        }
        Ok(all)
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
