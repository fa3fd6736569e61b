//! Subagents and commands, of a project or of a plugin.

use super::keys;
use crate::diagnostics::{Code, Finding, Result, Severity};
use crate::fs::paths;
use crate::lint::references::calls;
use crate::lint::{Linter, Page, loading};
use crate::repo::{DocumentKind, DocumentKinds, inventory};
use crate::syntax::{DataFile, Part, frontmatter, lenient};

pub fn check(linter: &Linter<'_>, page: &Page<'_>) -> Result<Vec<Finding>> {
    let is_command = page.kind == DocumentKind::Command;
    if frontmatter::fences(page.text).is_err() && !page.text.starts_with("---") {
        // A command needs none, and such a file among a project's subagents is often a note that they share.
        let finding = match page.kind {
            DocumentKind::Command => None,
            DocumentKind::PluginSubagent => {
                let message = "the file has no frontmatter, and the client still makes it a subagent, with every tool";
                Some(
                    Finding::warning(Code::FrontmatterMissing, page.path, message).help(
                        "give it a `name` and a `description`, or move it out of this folder",
                    ),
                )
            }
            _ => {
                let message = "the file has no frontmatter, so it describes no subagent";
                Some(
                    Finding::info(Code::FrontmatterMissing, page.path, message)
                        .help("give it a `name` and a `description`"),
                )
            }
        };
        return Ok(finding.into_iter().collect());
    }
    let ignored = &linter.settings.ignored_keys;
    super::with_values(page, |mut data, _, findings| {
        check_values(linter, is_command, &mut data, findings);
        if is_command {
            findings.extend(keys::ignored(&data, &ignored.command, "a command"));
            return Ok(());
        }
        findings.extend(keys::ignored(&data, &ignored.subagent, "a subagent"));
        if page.kind == DocumentKind::PluginSubagent {
            findings.extend(keys::ignored(
                &data,
                &ignored.plugin_subagent,
                "a plugin's subagent",
            ));
        }
        findings.extend(absent_keys(page.kind, &data));
        if data.value["name"]
            .as_str()
            .is_some_and(|name| name.contains(':'))
            && page.kind == DocumentKind::Subagent
        {
            let finding = Finding::error(
                Code::NamePortability,
                page.path,
                "the client rejects a subagent whose name has a colon",
            );
            findings.push(data.place(
                finding.help("write a hyphen in its place"),
                &["name"],
                Part::Value,
            ));
        }
        findings.extend(unreachable_skills(linter, &data)?);
        Ok(())
    })
}

/// Subagents of one project or plugin that have one name.
pub fn namesakes(linter: &Linter<'_>, documents: &DocumentKinds<'_>) -> Vec<Finding> {
    let subagents = documents
        .iter()
        .filter(|(_, kind)| matches!(kind, DocumentKind::Subagent | DocumentKind::PluginSubagent));
    let named = subagents.filter_map(|(path, _)| {
        let name = inventory::declared(linter.repo, path, "name")?;
        let holder = paths::folders_above(path)
            .find(|folder| paths::file_name(folder) == linter.inventory.layout.agents)
            .unwrap_or(paths::parent(path));
        Some((holder, name, path.as_str()))
    });
    loading::namesakes(named, "the client loads only one of them; rename the other")
}

/// The client loads the file without a value that it cannot use, so none is an error.
fn check_values(
    linter: &Linter<'_>,
    is_command: bool,
    document: &mut DataFile,
    findings: &mut Vec<Finding>,
) {
    let schema = &linter.schemas[if is_command { "skill" } else { "subagent" }];
    let known: Vec<&str> = schema.built_in_keys().chain(schema.team_keys()).collect();
    keys::misspelt(document, &known, schema, findings);
    lenient::settle_booleans(&mut document.value, schema.shape());
    for violation in schema
        .violations(&document.value)
        .into_iter()
        .take(document.most_violations())
    {
        let severity = match violation.path.first().map(String::as_str) {
            // A team's schema for skills is not meant for commands.
            _ if violation.is_teams && is_command => continue,
            _ if violation.is_teams => Severity::Error,
            Some(key)
                if key == linter.clients.loading.hint_key || document.value[key].is_null() =>
            {
                continue;
            }
            Some("name" | "description" | "color") if violation.rule != "type" => Severity::Info,
            _ => Severity::Warning,
        };
        findings.push(super::violation(document, violation).with_severity(severity));
    }
}

fn absent_keys(kind: DocumentKind<'_>, document: &DataFile) -> impl Iterator<Item = Finding> {
    let absent = ["name", "description"]
        .into_iter()
        .filter(|key| document.value[key].is_null());
    absent.map(move |key| {
        let (severity, help) = match (kind, key) {
            (DocumentKind::Subagent, _) => (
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

/// A name with a plugin's prefix may come from any plugin that the user has.
fn unreachable_skills(linter: &Linter<'_>, data: &DataFile) -> Result<Vec<Finding>> {
    let names = lenient::comma_list(&data.value["skills"]).unwrap_or_default();
    let mut findings = Vec::new();
    for name in names
        .iter()
        .filter(|name| !name.contains(':'))
        .take(data.most_violations())
    {
        let finding = calls::why_unreachable(linter, &data.path, name)?;
        findings.extend(
            finding.map(|finding| data.place(finding.about(name.as_str()), &["skills"], Part::Key)),
        );
    }
    Ok(findings)
}
