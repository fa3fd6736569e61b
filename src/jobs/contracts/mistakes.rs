//! Rules that load, and yet cannot do what they say. `rules check` refuses them; other commands warn.

use super::Inputs;
use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::{embedded, paths};
use crate::jobs::context::staged::settings::StepSettings;
use crate::jobs::context::tables::STEP;
use crate::lint::{CHECK, grading};
use crate::project::Site;
use crate::repo::{CLIENTS, DECISIONS, DecisionSettings, LAYOUTS, Layout};
use crate::rules::{Row, Rules, Shape};
use crate::syntax::SUFFIX;
use crate::text::words;

/// It costs next to nothing where a team has changed none of the parts that it looks at.
pub fn mistakes(site: &Site, rules: &Rules) -> Vec<Finding> {
    let mut findings = Vec::new();
    if rules.layers().len() > 1 {
        findings.extend(facts_never_given(rules));
        findings.extend(in_clients(site, rules));
        let refusals = [
            LAYOUTS.is_changed(rules).then(|| Layout::all(rules).err()),
            DECISIONS
                .is_changed(rules)
                .then(|| DecisionSettings::load(rules).err()),
            STEP.is_changed(rules)
                .then(|| StepSettings::load(rules).err()),
        ];
        findings.extend(
            refusals
                .iter()
                .flatten()
                .flatten()
                .flat_map(|error| error.findings().to_vec()),
        );
        let check = CHECK
            .is_changed(rules)
            .then(|| CHECK.read(rules).ok())
            .flatten();
        let codes = check
            .map(|check| check.loading.stops_loading)
            .unwrap_or_default();
        findings.extend(unknown_code(rules, &[CHECK.name, "stops_loading"], &codes));
    }
    findings
}

fn facts_never_given(rules: &Rules) -> Vec<Finding> {
    let mut findings = Vec::new();
    for contract in super::all() {
        let table = contract.name();
        let mut rows = rules.team_rows(table).peekable();
        if rows.peek().is_some()
            && let Shape::Table { input, .. } = contract.shape()
        {
            let inputs = Inputs::from_type(input);
            findings.extend(rows.filter_map(|row| fact_never_given(rules, table, &inputs, row)));
        }
    }
    findings
}

fn fact_never_given(rules: &Rules, table: &str, inputs: &Inputs, row: &Row) -> Option<Finding> {
    // A team's own fact is given with `--fact`.
    let (name, fact) = rules
        .facts_behind(row)
        .find(|(name, fact)| fact.is_built_in && !inputs.facts.contains_key(*name))?;
    let outcome = if fact.is_needed() {
        "so this row never matches"
    } else {
        "so it is always empty or its default"
    };
    let message = format!("`{table}` is not given `{name}`, {outcome}");
    let help = format!("its inputs are {}", words::quoted(inputs.facts.keys()));
    Some(
        rules
            .unknown_in(row, message, help)
            .with_severity(Severity::Error),
    )
}

fn in_clients(site: &Site, rules: &Rules) -> Vec<Finding> {
    let clients = CLIENTS
        .is_changed(rules)
        .then(|| CLIENTS.read(rules).ok())
        .flatten();
    let mut findings = Vec::new();
    for (name, client) in clients.unwrap_or_default() {
        findings.extend(unknown_code(
            rules,
            &[CLIENTS.name, &name, "drops"],
            &client.drops,
        ));
        let path = [CLIENTS.name, &name, "schema"];
        findings.extend(
            client
                .schema
                .and_then(|schema| unknown_schema(site, rules, &path, &schema)),
        );
    }
    findings
}

fn unknown_schema(site: &Site, rules: &Rules, setting: &[&str], name: &str) -> Option<Finding> {
    let built_in = embedded::files(&embedded::SCHEMAS)
        .into_iter()
        .map(|(file, _)| file.to_owned());
    let of_team = site
        .policy_paths()
        .flat_map(|folder| site.root.names(&paths::join(folder, "schemas")));
    let files: Vec<String> = built_in.chain(of_team).collect();
    let known: Vec<&str> = files
        .iter()
        .filter_map(|file| file.strip_suffix(SUFFIX))
        .collect();
    if known.contains(&name) {
        return None;
    }
    let message = format!("there is no schema `{name}`, so nothing is validated against it");
    let finding = rules.at_setting(Code::RulesUnknown, setting, message)?;
    Some(
        finding
            .with_severity(Severity::Error)
            .help(words::suggest(name, known)),
    )
}

fn unknown_code(rules: &Rules, setting: &[&str], codes: &[String]) -> Option<Finding> {
    let unknown = codes
        .iter()
        .find(|code| grading::known_codes(rules).all(|known| known != *code))?;
    let message = format!("there is no finding code `{unknown}`");
    let finding = rules.at_setting(Code::RulesUnknown, setting, message)?;
    Some(
        finding
            .with_severity(Severity::Error)
            .help(words::suggest(unknown, grading::known_codes(rules))),
    )
}
