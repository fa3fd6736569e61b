//! Tables and settings by name, of which the built-in ones are parsed on first use.
//!
//! A run uses few of the built-in sections, and parsing them all takes longer than most jobs do.

use std::ops::Range;
use std::sync::OnceLock;

use indexmap::IndexMap;

use crate::fs::embedded;

/// What a section of the built-in rules becomes.
pub trait FromSection {
    /// `span` is its place in the built-in rules, which the tests have shown to be sound.
    fn from_section(name: &str, span: Range<usize>) -> Self;
}

#[derive(Debug)]
pub struct LazyMap<T>(IndexMap<String, Slot<T>>);

#[derive(Debug)]
struct Slot<T> {
    /// Empty for an entry that a team added.
    section: Range<usize>,
    value: OnceLock<T>,
    is_changed: bool,
}

impl<T> Default for LazyMap<T> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

impl<T: FromSection> LazyMap<T> {
    pub fn defer(&mut self, name: &str, section: Range<usize>) {
        self.0.insert(
            name.to_owned(),
            Slot {
                section,
                value: OnceLock::new(),
                is_changed: false,
            },
        );
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        let slot = self.0.get(name)?;
        Some(
            slot.value
                .get_or_init(|| T::from_section(name, slot.section.clone())),
        )
    }

    /// Takes a value out to be changed. Its name keeps its place until it is [put](Self::put) back.
    pub fn take(&mut self, name: &str) -> Option<T> {
        self.get(name)?;
        self.0.get_mut(name)?.value.take()
    }

    pub fn put(&mut self, name: &str, value: T) {
        let section = self.0.get(name).map_or(0..0, |slot| slot.section.clone());
        self.0.insert(
            name.to_owned(),
            Slot {
                section,
                value: value.into(),
                is_changed: true,
            },
        );
    }

    /// Whether a layer has put a value in the place of the built-in section `name`.
    pub fn is_changed(&self, name: &str) -> bool {
        self.is_built_in(name) && self.0[name].is_changed
    }

    /// Whether the built-in rules have a section of this name.
    pub fn is_built_in(&self, name: &str) -> bool {
        self.0
            .get(name)
            .is_some_and(|slot| !slot.section.is_empty())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.names().filter_map(|name| self.get(name))
    }

    /// `None` also for a built-in section that nothing has used or changed yet.
    pub fn parsed_one(&self, name: &str) -> Option<&T> {
        self.0.get(name)?.value.get()
    }

    /// The values parsed so far, which include every value that a team has touched.
    pub fn parsed(&self) -> impl Iterator<Item = &T> {
        self.0.values().filter_map(|slot| slot.value.get())
    }

    /// Parses each built-in section whose text has any of `words`.
    pub fn parse_mentioning(&self, words: &[&str]) {
        for (name, slot) in &self.0 {
            if words
                .iter()
                .any(|word| embedded::RULES[slot.section.clone()].contains(word))
            {
                self.get(name);
            }
        }
    }
}
