//! Subagents and commands, of a project or of a plugin.

use std::collections::BTreeMap;

use super::{Linter, calls};
use crate::files::paths;
use crate::files::text::Text;
use crate::inspect::inspection::Inspection;
use crate::inspect::keys;
use crate::parse::document::{DataFile, Part};
use crate::parse::schema::Schema;
use crate::parse::{frontmatter, lenient};
use crate::report::codes::Code;
use crate::report::findings::{Finding, Severity};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Component {
    Command,
    /// The client skips it unless it has a name and a description.
    ProjectSubagent,
    /// The client loads it whatever it lacks.
    PluginSubagent,
}

pub fn find<'c>(checker: &'c Linter<'_>) -> BTreeMap<&'c str, Component> {
    let (root, scope, layout) = (checker.project.root(), checker.scope, &checker.layout);
    let mut places = Vec::new();
    for plugin in &checker.shipping.plugins {
        places.extend(
            plugin
                .places(root, "commands", &layout.commands)
                .into_iter()
                .map(|place| (place, Component::Command)),
        );
        places.extend(
            plugin
                .places(root, "agents", &layout.agents)
                .into_iter()
                .map(|place| (place, Component::PluginSubagent)),
        );
    }
    for client in checker.clients.iter() {
        places.extend(
            client
                .command_folders
                .iter()
                .map(|place| (place.clone(), Component::Command)),
        );
        places.extend(
            client
                .agent_folders
                .iter()
                .map(|place| (place.clone(), Component::ProjectSubagent)),
        );
    }
    let mut found = BTreeMap::new();
    for (place, kind) in &places {
        let itself = scope
            .files
            .binary_search(place)
            .ok()
            .map(|at| &scope.files[at]);
        let files = paths::all_below(&scope.files, place).iter().chain(itself);
        found.extend(
            files
                .filter(|path| is_component(checker, path))
                .map(|path| (path.as_str(), *kind)),
        );
    }
    found
}

fn is_component(checker: &Linter<'_>, path: &str) -> bool {
    let name = paths::file_name(path);
    name.ends_with(".md")
        && !name.eq_ignore_ascii_case("README.md")
        && !crate::skills::is_skill_file(name)
        && checker.scope.touches_file(path)
}

impl Component {
    pub fn inspect(
        self,
        checker: &Linter<'_>,
        subagent_schema: &Schema,
        path: &str,
        text: Text,
        inspection: &mut Inspection,
    ) {
        if frontmatter::layout(&text.content).is_err() && !text.content.starts_with("---") {
            // A command needs none, and such a file among subagents is often a note that they share.
            let finding = Finding::info(
                Code::FrontmatterMissing,
                path,
                "the file has no frontmatter, so it describes no subagent",
            );
            inspection.findings.extend(
                (self != Self::Command)
                    .then(|| finding.help("give it a `name` and a `description`")),
            );
            return;
        }
        let Ok((mut document, _)) =
            inspection.open(path, None, text, &checker.project.root().limits)
        else {
            return;
        };
        let ignored = &checker.settings.ignored_keys;
        if self == Self::Command {
            self.check_values(checker, &mut document, &checker.schema, inspection);
            inspection
                .findings
                .extend(keys::ignored(&document, &ignored.command, "a command"));
            return;
        }
        self.check_values(checker, &mut document, subagent_schema, inspection);
        inspection
            .findings
            .extend(keys::ignored(&document, &ignored.subagent, "a subagent"));
        if self == Self::PluginSubagent {
            inspection.findings.extend(keys::ignored(
                &document,
                &ignored.plugin_subagent,
                "a plugin's subagent",
            ));
        }
        inspection.findings.extend(self.absent_keys(&document));
        inspection
            .findings
            .extend(unreachable_skills(checker, &document));
    }

    /// The client loads the file without a value that it cannot use, so none is an error.
    fn check_values(
        self,
        checker: &Linter<'_>,
        document: &mut DataFile,
        schema: &Schema,
        inspection: &mut Inspection,
    ) {
        let known: Vec<&str> = schema.built_in_keys().chain(schema.team_keys()).collect();
        keys::misspelt(document, &known, schema, inspection);
        lenient::settle_booleans(&mut document.value, schema.shape());
        for violation in schema
            .violations(&document.value)
            .into_iter()
            .take(document.most_violations())
        {
            let severity = match violation.path.first().map(String::as_str) {
                // A team's schema for skills is not meant for commands.
                _ if violation.is_teams && self == Self::Command => continue,
                _ if violation.is_teams => Severity::Error,
                Some(key) if key == checker.settings.hint_key || document.value[key].is_null() => {
                    continue;
                }
                Some("name" | "description" | "color") if violation.rule != "type" => {
                    Severity::Info
                }
                _ => Severity::Warning,
            };
            inspection.violation_as(severity, document, violation);
        }
    }

    fn absent_keys(self, document: &DataFile) -> impl Iterator<Item = Finding> {
        let absent = ["name", "description"]
            .into_iter()
            .filter(|key| document.value[key].is_null());
        absent.map(move |key| {
            let (severity, help) = match (self, key) {
                (Self::ProjectSubagent, _) => (
                    Severity::Error,
                    "add it; the client skips a subagent without one",
                ),
                (_, "name") => (Severity::Info, "add it, or the file's name is used"),
                _ => (Severity::Warning, "say when to hand work to this subagent"),
            };
            Finding::error(
                Code::Schema,
                &document.path,
                format!("the frontmatter has no `{key}`"),
            )
            .help(help)
            .with_severity(severity)
        })
    }
}

/// A name with a plugin's prefix may come from any plugin that the user has.
fn unreachable_skills(checker: &Linter<'_>, document: &DataFile) -> Vec<Finding> {
    let names = lenient::comma_list(&document.value["skills"]).unwrap_or_default();
    let own = names
        .iter()
        .filter(|name| !name.contains(':'))
        .take(document.most_violations());
    let findings = own.filter_map(|name| {
        Some(calls::why_unreachable(checker, &document.path, name)?.about(name.as_str()))
    });
    findings
        .map(|finding| document.place(finding, &["skills"], Part::Key))
        .collect()
}
