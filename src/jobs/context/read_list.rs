//! The files that an answer lists, each in the highest tier that anything gave it.

use indexmap::IndexMap;

use super::pack::{Reason, Tier};
use crate::rules::Citation;

/// In the order in which the files were first added.
#[derive(Default)]
pub struct ReadList(IndexMap<String, ListedRead>);

pub struct ListedRead {
    pub tier: Tier,
    pub rule: Option<Citation>,
    /// Whether a step takes only its own parts of the file.
    pub is_of_feature: bool,
}

impl ReadList {
    pub fn add(&mut self, path: String, read: ListedRead) {
        if self.tier(&path).is_none_or(|known| read.tier > known) {
            self.0.insert(path, read);
        }
    }

    pub fn sort_by_path(&mut self) {
        self.0.sort_unstable_keys();
    }

    pub fn get(&self, path: &str) -> Option<&ListedRead> {
        self.0.get(path)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &ListedRead)> {
        self.0.iter()
    }

    pub fn tier(&self, path: &str) -> Option<Tier> {
        self.get(path).map(|read| read.tier)
    }

    /// Whether a rule lists `path`, and the file is not a seed.
    pub fn has(&self, path: &str) -> bool {
        self.get(path)
            .is_some_and(|read| read.tier != Tier::Seed && read.rule.is_some())
    }

    pub fn paths(&self, tier: Tier) -> Vec<String> {
        let in_tier = self.iter().filter(|(_, read)| read.tier == tier);
        in_tier.map(|(path, _)| path.clone()).collect()
    }

    pub fn reasons(&self) -> Vec<Reason> {
        let reasons = self.iter().map(|(path, read)| Reason {
            path: path.clone(),
            tier: read.tier,
            rule: read.rule.clone(),
        });
        reasons.collect()
    }
}
