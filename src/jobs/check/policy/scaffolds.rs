//! Archetypes and scaffold files of a team's own that `new` could not write.

use indexmap::IndexSet;

use crate::diagnostics::{Code, Finding};
use crate::fs::{embedded, paths};
use crate::jobs::authoring::classify::tables::{ARCHETYPE, COMBINED, FILES, SCRIPT_LANGUAGE};
use crate::jobs::authoring::scaffold::skill::template_for;
use crate::project::{Site, TEAM_FOLDER};
use crate::repo::SKILL_FILE;
use crate::rules::{Row, Rules};
use crate::syntax::tree;

pub fn missing_templates(site: &Site, rules: &Rules) -> Vec<Finding> {
    let mut needed: Vec<(&Row, String)> = Vec::new();
    for row in rules.team_rows(ARCHETYPE.name) {
        needed.push((row, template_for("", SKILL_FILE, row.label())));
    }
    for row in rules.team_rows(COMBINED.name) {
        needed.extend(
            row.answer()["archetype"]
                .as_str()
                .map(|archetype| (row, template_for("", SKILL_FILE, archetype))),
        );
    }
    for row in rules.team_rows(FILES.name) {
        let extensions: IndexSet<String> = SCRIPT_LANGUAGE
            .rows(rules)
            .map(|script| tree::plain(&script.answer()["extension"]))
            .collect();
        for path in row
            .answer()
            .as_object()
            .into_iter()
            .flat_map(|files| files.keys())
            .filter(|path| *path != SKILL_FILE)
        {
            let paths: IndexSet<String> = extensions
                .iter()
                .map(|extension| path.replace("{extension}", extension))
                .collect();
            needed.extend(
                paths
                    .iter()
                    .map(|path| (row, template_for(row.id(), path, ""))),
            );
        }
    }
    let exists = |name: &str| {
        embedded::text(&embedded::TEMPLATES, name).is_some()
            || site.policy_paths().any(|folder| {
                site.root
                    .is_file(&paths::join(folder, &format!("templates/{name}")))
            })
    };
    let findings = needed
        .into_iter()
        .filter(|(_, name)| !exists(name))
        .map(|(row, name)| {
            let finding = Finding::error(
                Code::TemplateMissing,
                "",
                format!("`{}` has no template, so `new` would fail on it", row.id()),
            );
            rules.at_row(
                row,
                finding
                    .help(format!("write {TEAM_FOLDER}/templates/{name}"))
                    .about(name),
            )
        });
    findings.collect()
}
