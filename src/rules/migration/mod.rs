//! Bringing a layer of an older version up to the newest, before it is merged. Nothing else in the
//! engine knows a version.
//!
//! Where the layer uses a name that the built-in rules have taken since, the team's name is moved
//! aside: in a file of version 1, `[choose.stage]` becomes `[choose.stage_v1]`.

mod history;
mod names;
mod nodes;
mod rows;
mod settings;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use self::history::Version;
use super::Layer;
use crate::diagnostics::{Code, Finding, Severity};
use crate::syntax::toml::{self, Table};

/// The newest version of the rules language that this build reads.
pub const VERSION: u64 = 3;

const TABLE_KINDS: [&str; 2] = ["choose", "collect"];

/// What the migration of a project's layers has done.
#[derive(Clone, Debug, Default)]
pub struct Migration {
    /// For each fact or table that was moved aside, the name that the team wrote and the name it has now.
    pub aliases: HashMap<String, String>,
    /// The same for rows, by table and id.
    rows: HashMap<(String, String), String>,
    /// The same for sections of `[settings]`.
    sections: HashMap<String, String>,
    /// The rows of widened tables that have been kept to the earlier values, by table and id.
    narrowed: HashSet<(String, String)>,
    /// The replaced tables whose earlier rows a layer has been given.
    restored: Vec<String>,
    /// Errors stop the rules from loading. The rest are for `rules check`.
    pub findings: Vec<Finding>,
}

/// One older layer on its way.
struct OlderLayer<'a, 't> {
    migration: &'a mut Migration,
    layer: &'a Layer,
    document: &'a mut Table<'t>,
    version: u64,
    known: &'static [Version],
    later: &'static [Version],
}

impl Migration {
    /// Layers come in order, since a later one may use a name that an earlier one has defined.
    pub fn migrate(&mut self, layer: &Layer, document: &mut Table<'_>) {
        let stated = document
            .get("version")
            .map(|node| (toml::to_json(node.get_ref()).as_u64(), node.span()));
        let code = Code::RulesVersion;
        let path = &layer.path;
        let version = match stated {
            None => 1,
            Some((Some(VERSION), _)) => return,
            Some((Some(older @ 1..VERSION), _)) => older,
            Some((Some(newer @ 1..), span)) => {
                let finding = Finding::too_new(code, path, "these rules are", newer, VERSION);
                return self.findings.push(finding.at(&layer.text, span));
            }
            Some((_, span)) => {
                let finding = Finding::error(code, path, "`version` is not a version of the rules");
                return self.findings.push(
                    finding
                        .help(format!("write `version = {VERSION}`"))
                        .at(&layer.text, span),
                );
            }
        };
        let (known, later) = history::split_at(version);
        let mut older = OlderLayer {
            migration: self,
            layer,
            document,
            version,
            known,
            later,
        };
        older.refuse_later_sections();
        older.move_names_aside();
        older.migrate_rows();
        older.migrate_settings();
    }
}

/// Whether `name` has the form that moving a name aside gives it.
pub fn is_moved_aside(name: &str) -> bool {
    name.rsplit_once("_v")
        .is_some_and(|(_, version)| version.parse::<u64>().is_ok())
}

impl OlderLayer<'_, '_> {
    fn aside(&self, name: &str) -> String {
        format!("{name}_v{}", self.version)
    }

    /// Where the key at `path` is written.
    fn span_of(&self, path: &[&str]) -> Range<usize> {
        let path: Vec<String> = path.iter().map(|step| (*step).to_owned()).collect();
        toml::locate(self.document, &path, crate::syntax::data_file::Part::Key)
            .map_or(0..0, |(_, span)| span)
    }

    /// Reports that the key at `path` means something only in a later version.
    fn report(&mut self, severity: Severity, path: &[&str], message: String) {
        let help = format!(
            "a later version of the rules has it; write `version = {VERSION}` at the top of this file"
        );
        let finding = Finding::error(Code::RulesVersion, &self.layer.path, message)
            .with_severity(severity)
            .help(help);
        self.migration
            .findings
            .push(finding.at(&self.layer.text, self.span_of(path)));
    }

    fn refuse_later_sections(&mut self) {
        for section in self.later.iter().flat_map(|version| &version.sections) {
            if self.document.contains_key(section.as_str()) {
                self.report(
                    Severity::Error,
                    &[section],
                    format!("unknown section `{section}`"),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::{Rules, names};

    #[test]
    fn the_history_says_which_version_brought_each_built_in_name() {
        let rules = Rules::built_in();
        let (versions, _) = history::split_at(VERSION);
        let lists = |of: fn(&Version) -> &HashMap<String, Vec<String>>, table: &str, name: &str| {
            versions
                .iter()
                .filter_map(|version| of(version).get(table))
                .flatten()
                .any(|known| known == name)
        };
        for table in rules.tables.values() {
            assert!(
                versions
                    .iter()
                    .any(|version| version.rows.contains_key(&table.name)),
                "{}",
                table.name
            );
            for row in table.rows() {
                assert!(
                    lists(|version| &version.rows, &table.name, row.id()),
                    "{}.{}",
                    table.name,
                    row.id()
                );
            }
        }
        let first: ::toml::Table = ::toml::from_str(history::TEXT).unwrap();
        for key in rules.facts.keys() {
            // Shared facts are never added, since a team's stored rules may have any name under [facts].
            let is_shared = || {
                first["versions"][0]["facts"]
                    .as_array()
                    .unwrap()
                    .contains(&key.as_str().into())
            };
            let is_listed = names::owner(key).map_or_else(is_shared, |table| {
                lists(|version| &version.inputs, table, names::bare(key))
            });
            assert!(is_listed, "{key}");
        }
        for section in rules.settings.names() {
            assert!(
                versions
                    .iter()
                    .flat_map(|version| &version.settings)
                    .any(|known| known == section),
                "{section}"
            );
        }
    }
}
