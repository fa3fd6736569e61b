//! A plugin's `hooks.json`.

use std::collections::BTreeSet;

use crate::diagnostics::{Code, Finding, Result, Severity};
use crate::fs::paths;
use crate::lint::{CheckedSkill, Findings, Linter};
use crate::repo::plugins;
use crate::syntax::{DataFile, Part};
use crate::text::words;

pub fn check(linter: &Linter<'_>, _: &[CheckedSkill<'_>]) -> Result<Findings> {
    let folders: BTreeSet<&str> = linter
        .inventory
        .shipped
        .plugins
        .iter()
        .map(|plugin| plugin.folder.as_str())
        .collect();
    let schema = linter.repo.schema("plugin-hooks")?;
    let mut findings = Vec::new();
    let mut count = 0;
    for folder in folders {
        let path = paths::join(folder, &linter.inventory.layout.hooks);
        match plugins::read_json(linter.repo.root(), &path)
            .transpose()
            .filter(|_| linter.inventory.touches_file(&path))
        {
            None => continue,
            Some(Err(finding)) => findings.push(finding),
            Some(Ok(document)) => {
                // The plugin loads without the hooks that it cannot use.
                findings.extend(
                    document
                        .violations(&schema)
                        .into_iter()
                        .map(|finding| finding.with_severity(Severity::Warning)),
                );
                findings.extend(unknown_events(
                    &document,
                    &linter.inventory.layout.hook_events,
                ));
                findings.extend(commands(linter, folder, &document));
            }
        }
        count += 1;
    }
    Ok(Findings {
        found: findings,
        files: count,
    })
}

pub fn misspelt(path: &str, event: &str, meant: &str) -> Finding {
    Finding::warning(
        Code::KeyMisspelt,
        path,
        format!("`{event}` is not read; the event is `{meant}`"),
    )
    .help("rename it")
}

/// Clients keep adding events, so only a near miss is a warning.
fn unknown_events(document: &DataFile, known: &[String]) -> Vec<Finding> {
    let events = document.value["hooks"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(event, _)| event);
    let unknown = events
        .filter(|event| !known.contains(event))
        .take(document.most_violations());
    let findings = unknown.map(|event| {
        let finding = match words::within(2, event, known.iter().map(String::as_str)) {
            Some(meant) => misspelt(&document.path, event, meant),
            None => Finding::info(
                Code::KeyUnknown,
                &document.path,
                format!("`{event}` is no known event"),
            )
            .help("its hooks may never run"),
        };
        document.place(finding, &["hooks", event], Part::Key)
    });
    findings.collect()
}

fn commands(linter: &Linter<'_>, folder: &str, document: &DataFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (event, groups) in document.value["hooks"].as_object().into_iter().flatten() {
        for (group, matched) in groups.as_array().into_iter().flatten().enumerate() {
            for (index, handler) in matched["hooks"]
                .as_array()
                .into_iter()
                .flatten()
                .enumerate()
            {
                let command = handler["command"].as_str().unwrap_or_default();
                let fault = fault_in(
                    linter,
                    folder,
                    &document.path,
                    command,
                    handler["args"].is_null(),
                );
                if let Some(finding) = fault.filter(|_| findings.len() < document.most_violations())
                {
                    let at = [
                        "hooks",
                        event,
                        &group.to_string(),
                        "hooks",
                        &index.to_string(),
                        "command",
                    ];
                    findings.push(document.place(finding, &at, Part::Value));
                }
            }
        }
    }
    findings
}

fn fault_in(
    linter: &Linter<'_>,
    folder: &str,
    file: &str,
    command: &str,
    runs_in_shell: bool,
) -> Option<Finding> {
    let variable = &linter.inventory.layout.root_variable;
    let (before, after) = command.split_once(variable)?;
    let readings: Vec<_> = after
        .trim_start_matches('"')
        .strip_prefix('/')
        .into_iter()
        .flat_map(path_readings)
        .collect();
    let is_gone = readings
        .iter()
        .all(|path| !linter.repo.root().holds(folder, path).unwrap_or(true));
    if let Some(script) = readings
        .first()
        .filter(|script| is_gone && !script.contains(['$', '*', '\\']))
    {
        let finding = Finding::warning(
            Code::PluginPath,
            file,
            format!("`{script}` does not exist, so this hook fails"),
        );
        return Some(finding.help("add the script, or correct the path"));
    }
    (runs_in_shell && before.matches('"').count() % 2 == 0 && !before.contains('\'')).then(|| {
        Finding::info(
            Code::HookUnquoted,
            file,
            format!("a shell splits `{variable}` at any space in it"),
        )
        .help("put the path in double quotes")
    })
}

/// Each way in which a shell may end the path that `rest` starts with, the shortest first.
fn path_readings(rest: &str) -> impl Iterator<Item = &str> {
    const MOST_WORDS: usize = 4;
    let ends = rest.match_indices(|c: char| c.is_whitespace() || "\"';|&<>)`".contains(c));
    ends.map(|(at, _)| at)
        .chain([rest.len()])
        .take(MOST_WORDS)
        .map(|end| &rest[..end])
}
