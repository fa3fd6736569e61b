//! What keeps a file of version 1 meaning what it meant when the built-in rules grow.
//!
//! Newer built-in facts are inputs of one table, which a version 1 file cannot see. A newer table or
//! settings section is set aside under another key when such a file takes its name.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Rules, names};
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};

/// The newest version of the rules language that this build reads.
pub const VERSION: u64 = 2;

/// The advice for a version 1 file that uses something newer.
pub const RAISE_VERSION: &str =
    "only version 2 of the rules has it; write `version = 2` at the top of this file";

/// The names that the built-in rules had at version 1.
#[derive(Default, Deserialize)]
pub struct VersionOne {
    settings: Vec<String>,
    /// Each table's rows.
    tables: HashMap<String, Vec<String>>,
}

pub static VERSION_ONE: LazyLock<VersionOne> =
    LazyLock::new(|| toml::from_str(include_str!("version_one.toml")).unwrap_or_default());

impl VersionOne {
    pub fn has_table(&self, table: &str) -> bool {
        self.tables.contains_key(table)
    }

    pub fn has_row(&self, table: &str, row: &str) -> bool {
        self.tables
            .get(table)
            .is_some_and(|rows| rows.iter().any(|own| own == row))
    }

    pub fn has_settings(&self, section: &str) -> bool {
        self.settings.iter().any(|own| own == section)
    }
}

/// The key of a built-in table or settings section whose name a version 1 file has taken.
pub fn set_aside(name: &str) -> String {
    names::scoped("built-in", name)
}

impl Rules {
    /// The key under which a job finds its built-in table `name`.
    pub(crate) fn built_in_table<'r>(&'r self, name: &'r str) -> &'r str {
        self.tables.key_of_built_in(name)
    }

    /// Whether the team's files are new enough to mean the built-in settings `section`.
    pub(super) fn sees_settings(&self, section: &str) -> bool {
        self.team_version() > 1 || VERSION_ONE.has_settings(section)
    }

    /// Whether the team's files are new enough to mean the built-in `table`.
    pub(super) fn sees_table(&self, table: &str) -> bool {
        self.team_version() > 1 || VERSION_ONE.has_table(table)
    }

    /// A version 1 file may keep a section of its own under a newer built-in name. That is legal, but
    /// its author may have meant the built-in section.
    pub(super) fn newer_sections(&self) -> impl Iterator<Item = Finding> {
        let taken = self
            .settings
            .names()
            .filter(|key| names::owner(key).is_some());
        taken.map(names::bare).filter_map(|section| {
            let message = format!("no command reads `settings.{section}` from a file of version 1");
            let finding = self.at_setting(Code::RulesVersion, &[section], message)?;
            Some(finding.with_severity(Severity::Info).help(RAISE_VERSION))
        })
    }

    /// The highest version that a team's layer states, or the newest if there is no such layer.
    pub(crate) fn team_version(&self) -> u64 {
        self.versions
            .iter()
            .skip(1)
            .max()
            .copied()
            .unwrap_or(VERSION)
    }
}
