//! Names in a team's rules that the engine takes for plain text, and that a job will look up.

use serde_json::Value;

use crate::base::findings::{Finding, Severity};
use crate::base::{lenient, tree, words};
use crate::context;
use crate::rules::{Row, Rules};

const CODE: &str = "rules-unknown";

pub fn unknown(rules: &Rules) -> Vec<Finding> {
    let mut findings =
        [in_settings(rules), default_sub_patterns(rules), placeholders(rules)].concat();
    findings.extend(context::misspelt_intents(rules));
    findings.extend(super::codes::unknown_in(rules));
    findings.extend(super::given::never_given(rules));
    findings
}

/// The keys of a table, or else the texts of a value.
fn names(value: &Value) -> Vec<&str> {
    let keys = value.as_object().map(|entries| entries.keys().map(String::as_str).collect());
    keys.unwrap_or_else(|| tree::texts(value))
}

fn in_settings(rules: &Rules) -> Vec<Finding> {
    let section = |name| rules.settings::<Value>(name).unwrap_or_default();
    let listed = |fact| rules.listed(fact).iter().map(String::as_str).collect();
    let clients = section("clients");
    let references: [(_, _, _, Vec<&str>); 5] = [
        ("classify", "precedence", "archetype", rules.rows("archetype").map(Row::label).collect()),
        ("skills", "default_client", "client", names(&clients)),
        ("new", "client", "client", names(&clients)),
        ("hook", "phase", "phase", listed("phase")),
        ("route", "phases", "task phase", listed("task_phase")),
    ];
    let finding = |(job, key, what, known): (&'static str, _, _, Vec<&str>)| {
        let settings = section(job);
        let is_known = |name: &&str| known.iter().any(|known| lenient::same_name(known, name));
        let name = names(&settings[key]).into_iter().rfind(|name| !is_known(name))?;
        let finding =
            rules.at_setting(CODE, &[job, key], format!("there is no {what} `{name}`"))?;
        Some(finding.help(words::suggest(name, known.iter().copied())))
    };
    references.into_iter().filter_map(finding).collect()
}

fn default_sub_patterns(rules: &Rules) -> Vec<Finding> {
    let known = || rules.rows("candidate_sub_patterns").map(Row::id);
    let own = rules.rows("default_sub_patterns").filter(|row| !row.is_built_in());
    let strangers = own.filter(|row| known().all(|name| name != row.label()));
    let finding = |row: &Row| {
        let message = format!("there is no sub-pattern `{}`", row.label());
        rules.unknown_in(row, message, words::suggest(row.label(), known()))
    };
    strangers.map(finding).collect()
}

fn placeholders(rules: &Rules) -> Vec<Finding> {
    let settings = rules.settings::<Value>("context").unwrap_or_default();
    let mut findings = Vec::new();
    for (table, fixed) in context::PLACEHOLDERS {
        let known = [fixed, &names(&settings["files"])].concat();
        for row in rules.rows(table).filter(|row| !row.is_built_in()) {
            let written = row.answer().to_string();
            let used = written.split('{').filter_map(|rest| Some(rest.split_once('}')?.0));
            let is_name = |name: &&str| {
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            };
            for name in used.filter(is_name).filter(|name| !known.contains(name)) {
                let help = words::suggest(name, known.iter().copied());
                let finding =
                    rules.unknown_in(row, format!("there is no placeholder `{{{name}}}`"), help);
                // In a sentence it is only printed as it is, but a path cannot be followed.
                findings.push(if table == context::READS {
                    finding.with_severity(Severity::Error)
                } else {
                    finding
                });
            }
        }
    }
    findings
}
