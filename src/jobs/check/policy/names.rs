//! Names in a team's rules that the engine takes for plain text, and that a job will look up.

use crate::diagnostics::{Code, Finding, Result, Severity};
use crate::jobs::authoring::classify::tables::{ARCHETYPE, CANDIDATES, CLASSIFY, DEFAULTS};
use crate::jobs::context::tables::{CONTEXT, READS};
use crate::jobs::hook::tables::HOOK;
use crate::jobs::route::tables::ROUTE;
use crate::jobs::{context, route};
use crate::lint::{CODE, SEVERITY, grading};
use crate::repo::{CLIENTS, NEW, SKILLS, catalogs};
use crate::rules::{Row, Rules};
use crate::syntax::lenient;
use crate::text::{placeholders, words};

pub fn unknown(rules: &Rules) -> Vec<Finding> {
    // Settings that cannot be read have been reported already.
    let mut findings = in_settings(rules).unwrap_or_default();
    findings.extend(in_placeholders(rules).unwrap_or_default());
    findings.extend(default_sub_patterns(rules));
    findings.extend(graded_codes(rules));
    findings.extend(context::misspelt_intents(rules));
    findings
}

fn in_settings(rules: &Rules) -> Result<Vec<Finding>> {
    let clients: Vec<String> = CLIENTS.read(rules)?.into_keys().collect();
    let archetypes: Vec<String> = ARCHETYPE
        .rows(rules)
        .map(|row| row.label().to_owned())
        .collect();
    let phases = catalogs::tables::PHASE.values(rules);
    let task_phases = route::tables::TASK_PHASE.values(rules);
    let references = [
        (
            [CLASSIFY.name, "precedence"],
            CLASSIFY.read(rules)?.precedence,
            "archetype",
            &archetypes[..],
        ),
        (
            [SKILLS.name, "default_client"],
            vec![SKILLS.read(rules)?.default_client],
            "client",
            &clients,
        ),
        (
            [NEW.name, "client"],
            vec![NEW.read(rules)?.client],
            "client",
            &clients,
        ),
        (
            [HOOK.name, "phase"],
            vec![HOOK.read(rules)?.phase],
            "phase",
            phases,
        ),
        (
            [ROUTE.name, "phases"],
            ROUTE.read(rules)?.phases.into_keys().collect(),
            "task phase",
            task_phases,
        ),
    ];
    let findings = references
        .into_iter()
        .filter_map(|(setting, named, what, known)| {
            let name = named
                .iter()
                .rfind(|name| !known.iter().any(|known| lenient::same_name(known, name)))?;
            let finding = rules.at_setting(
                Code::RulesUnknown,
                &setting,
                format!("there is no {what} `{name}`"),
            )?;
            Some(finding.help(words::suggest(name, known.iter().map(String::as_str))))
        });
    Ok(findings.collect())
}

fn default_sub_patterns(rules: &Rules) -> impl Iterator<Item = Finding> {
    let known: Vec<&str> = CANDIDATES.rows(rules).map(Row::id).collect();
    rules
        .team_rows(DEFAULTS.name)
        .filter_map(move |row| unknown_name(rules, row, "sub-pattern", row.label(), &known))
}

/// The fact `code` is free text, since teams add their own.
fn graded_codes(rules: &Rules) -> Vec<Finding> {
    let known: Vec<&str> = grading::known_codes(rules).collect();
    let mut findings = Vec::new();
    for row in rules.team_rows(SEVERITY.name) {
        let codes = row.named_values(CODE.name).into_iter();
        findings.extend(
            codes.filter_map(|code| unknown_name(rules, row, "finding code", code, &known)),
        );
    }
    findings
}

fn unknown_name(
    rules: &Rules,
    row: &Row,
    what: &str,
    name: &str,
    known: &[&str],
) -> Option<Finding> {
    known
        .iter()
        .all(|known| !known.eq_ignore_ascii_case(name))
        .then(|| {
            rules.unknown_in(
                row,
                format!("there is no {what} `{name}`"),
                words::suggest(name, known.iter().copied()),
            )
        })
}

fn in_placeholders(rules: &Rules) -> Result<Vec<Finding>> {
    let documents = CONTEXT.read(rules)?.files;
    let mut findings = Vec::new();
    for (table, fixed) in context::PLACEHOLDERS {
        let known: Vec<&str> = fixed
            .iter()
            .copied()
            .chain(documents.keys().map(String::as_str))
            .collect();
        // In a sentence an unknown name is only printed as it is, but a path cannot be followed.
        let severity = if table == READS.name {
            Severity::Error
        } else {
            Severity::Warning
        };
        for row in rules.team_rows(table) {
            for name in
                placeholders::names(&row.answer().to_string()).filter(|name| !known.contains(name))
            {
                let message = format!("there is no placeholder `{{{name}}}`");
                let help = words::suggest(name, known.iter().copied());
                findings.push(rules.unknown_in(row, message, help).with_severity(severity));
            }
        }
    }
    Ok(findings)
}
