//! A catalog or pattern that is valid, and still does not do what its author meant.

use crate::diagnostics::{Code, Finding, Result};
use crate::lint::Linter;
use crate::lint::frontmatter::keys;
use crate::repo::catalogs::catalog;
use crate::repo::{Catalog, PHASE, stack};
use crate::rules::Rules;
use crate::syntax::{DataFile, Part, Schema, lenient, tree};
use crate::text::words;

/// Keys that do nothing where they stand, and points that count for nothing.
pub fn unread_keys(linter: &Linter<'_>, data: &DataFile, schema: &Schema) -> Vec<Finding> {
    let ignored = &linter.settings.ignored_keys;
    let (keys, place) = if catalog::is_catalog(&data.path) {
        (&ignored.catalog, "a catalog")
    } else {
        (&ignored.pattern, "a sub-pattern")
    };
    let mut keys = keys.clone();
    keys.retain(|key, _| schema.team_keys().all(|declared| declared != key));
    let fields = &data.value;
    let has_points = |key: &str| fields[key].as_f64().is_some_and(|points| points != 0.0);
    if fields["scoring_enabled"].is_null() && has_points("max_positive_score") {
        keys.entry("max_positive_score".to_owned())
            .or_insert("add `scoring_enabled: true`, without which it is not scored".to_owned());
    }
    let mut findings = keys::ignored(data, &keys, place);
    let is_penalty = fields["max_positive_score"] == 0 && has_points("max_negative_score");
    if !catalog::is_catalog(&data.path)
        && fields["scoring_enabled"] == true
        && !has_points("max_positive_score")
        && !is_penalty
    {
        findings.push(data.place(
            catalog::no_maximum(&data.path),
            &["scoring_enabled"],
            Part::Key,
        ));
    }
    findings
}

/// A capability is free text, so only a name that stands for a detected one is reported.
pub fn near_capabilities(rules: &Rules, data: &DataFile) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for key in ["stack", "requires"] {
        let names = lenient::comma_list(&data.value[key]).unwrap_or_default();
        for (index, name) in names.iter().enumerate().take(data.most_violations()) {
            let is_listed =
                |near: &&str| names.iter().any(|listed| listed.eq_ignore_ascii_case(near));
            if let Some(near) = stack::detected_as(rules, name)?.filter(|near| !is_listed(near)) {
                let message = format!("`{name}` is never detected; detection calls it `{near}`");
                let finding = Finding::warning(Code::StackUnknown, &data.path, message)
                    .help(format!("write `{near}`"));
                findings.push(data.place(finding, &[key, &index.to_string()], Part::Value));
            }
        }
    }
    Ok(findings)
}

/// A question with a phase that the rules lack is never asked.
pub fn question_phases(rules: &Rules, data: &DataFile) -> Vec<Finding> {
    let known = PHASE.values(rules);
    let questions = data.value["arch_questions"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate();
    let findings = questions.filter_map(|(index, question)| {
        let mut phases = tree::texts(&question["phase"])
            .into_iter()
            .flat_map(lenient::list);
        let unknown =
            phases.find(|phase| !known.iter().any(|known| lenient::same_name(known, phase)))?;
        let finding = Finding::warning(
            Code::Schema,
            &data.path,
            format!("`{unknown}` is not a phase, so no interview asks this question in it"),
        );
        let help = words::suggest(unknown, known.iter().map(String::as_str));
        Some(data.place(
            finding.help(help),
            &["arch_questions", &index.to_string(), "phase"],
            Part::Value,
        ))
    });
    findings.take(data.most_violations()).collect()
}

/// For a catalog that no request matches, and that no other depends on.
pub fn unreachable(catalog: &Catalog) -> Finding {
    let (why, help) = match catalog.r#type.as_str() {
        _ if catalog.load_phase.is_empty() => {
            ("it lists no phase".to_owned(), "fill in `load_phase`")
        }
        "" => (
            "it has no `stack`, `type`, `paths` or `requires`".to_owned(),
            "add one of them, or `scope: [shared]` for every request",
        ),
        stated => (
            format!("no capability maps to its type `{stated}`"),
            "add a `stack`, map the type under [collect.capability], or remove it to go by `paths` alone",
        ),
    };
    Finding::warning(
        Code::CatalogUnreachable,
        &catalog.path,
        format!("nothing can select this catalog: {why}"),
    )
    .help(help)
}
