//! The few things that an audit says to do first.

use std::collections::HashSet;

use super::{Area, ClientAudit};
use crate::diagnostics::{Code, Finding, Severity};
use crate::text::words::counted;

const MOST_ADVICE: usize = 3;

/// The worst comes first: what is broken, then what is hidden by accident, then what is dear or not shared.
pub fn of(clients: &[ClientAudit], areas: &[Area], findings: &[Finding]) -> Vec<String> {
    let loud = || {
        findings
            .iter()
            .filter(|finding| finding.severity > Severity::Info)
    };
    let mut advice = Vec::new();
    let errors = loud()
        .filter(|finding| finding.severity == Severity::Error)
        .count();
    advice.extend((errors > 0).then(|| {
        format!(
            "Mend {} that `skillrules check` lists.",
            counted(errors, "error")
        )
    }));

    let (hidden, other): (Vec<&Finding>, Vec<&Finding>) = loud()
        .filter(|finding| finding.is(Code::NotReached))
        .partition(|finding| finding.remedy.is_some());
    advice.extend(hidden.first().map(|first| {
        format!(
            "{} never loads {}, such as {}. `skillrules check --fix` adds an import for each.",
            first.subject(),
            counted(hidden.len(), "file"),
            first.path
        )
    }));
    let costly = loud().filter(|finding| finding.is(Code::StartCost));
    advice.extend(
        other
            .into_iter()
            .take(1)
            .chain(costly.take(1))
            .map(|finding| format!("{}: {}; {}.", finding.path, finding.message, finding.help)),
    );

    let mendable: HashSet<(&str, &str)> = hidden
        .iter()
        .map(|finding| (finding.subject(), finding.path.as_str()))
        .collect();
    let missed = clients.iter().map(|client| {
        let misses = areas
            .iter()
            .flat_map(|area| &area.clients[&client.name].misses);
        (
            misses
                .filter(|path| !mendable.contains(&(&client.name, path)))
                .collect::<HashSet<_>>()
                .len(),
            client,
        )
    });
    let worst = missed
        .filter(|(count, client)| *count > 0 && client.can_be_hooked)
        .rev()
        .max_by_key(|(count, _)| *count);
    advice.extend(worst.map(|(count, ClientAudit { name, .. })| {
        format!("{name} misses {}. `skillrules init --agent {name} --only guidance` adds a hook that gives each one where it applies.", counted(count, "file"))
    }));

    let warnings = loud()
        .filter(|finding| {
            finding.severity == Severity::Warning
                && !finding.is(Code::NotReached)
                && !finding.is(Code::StartCost)
        })
        .count();
    advice.extend((warnings > 0).then(|| {
        format!(
            "Run `skillrules check` to see {}.",
            counted(warnings, "warning")
        )
    }));
    advice.truncate(MOST_ADVICE);
    advice
}
