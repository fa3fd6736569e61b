//! Regular expressions from the settings.

use std::ops::Range;
use std::sync::OnceLock;

use regex::{Captures, Regex};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostics::Result;
use crate::rules::Rules;
use crate::text::words;

/// A regular expression.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SettingRegex {
    written: String,
    /// Compiled on first use, since a run needs few of the patterns of one layout.
    #[serde(skip)]
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl SettingRegex {
    fn compiled(&self) -> &Result<Regex, regex::Error> {
        self.compiled.get_or_init(|| Regex::new(&self.written))
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.compiled().as_ref().ok()?.captures(text)
    }

    /// What the named `group` holds in each match.
    pub fn each<'t>(&self, text: &'t str, group: &str) -> impl Iterator<Item = &'t str> {
        self.group_spans(text, group).map(move |span| &text[span])
    }

    /// Where the named `group` lies in each match.
    pub fn group_spans(&self, text: &str, group: &str) -> impl Iterator<Item = Range<usize>> {
        let matches = self
            .compiled()
            .iter()
            .flat_map(move |regex| regex.captures_iter(text));
        matches.filter_map(move |found| Some(found.name(group)?.range()))
    }

    pub fn spans(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.compiled()
            .iter()
            .flat_map(move |regex| regex.find_iter(text))
            .map(|found| found.range())
    }

    /// Where the first match ends.
    pub fn end_in(&self, text: &str) -> Option<usize> {
        Some(self.compiled().as_ref().ok()?.find(text)?.end())
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.end_in(text).is_some()
    }

    /// Refuses a pattern that does not compile or lacks `group`, at the `setting` that holds it.
    pub fn vet(&self, rules: &Rules, setting: &[&str], group: Option<&str>) -> Result<()> {
        let (message, help) = match (self.compiled(), group) {
            (Err(error), _) => {
                let error = error.to_string();
                let (reason, help) = words::regex_mistake(&error);
                (
                    format!("this regex is not valid: {reason}"),
                    help.to_owned(),
                )
            }
            (Ok(regex), Some(group)) if regex.capture_names().all(|name| name != Some(group)) => (
                format!("this regex has no group named `{group}`"),
                format!("put `(?<{group}>…)` around that part of it"),
            ),
            _ => return Ok(()),
        };
        Err(rules.refuse_setting(setting, message, help))
    }
}

pub fn any_match(patterns: &[SettingRegex], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(text))
}

/// The captures of the first of `patterns` that matches.
pub fn first_match<'t>(patterns: &[SettingRegex], text: &'t str) -> Option<Captures<'t>> {
    patterns.iter().find_map(|pattern| pattern.captures(text))
}
