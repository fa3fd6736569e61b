//! Catalogs and sub-patterns, each by itself.

pub mod tree;
mod usable;

use std::collections::HashSet;

use super::frontmatter::keys;
use super::{Linter, Page, frontmatter};
use crate::diagnostics::{Code, Finding, Result};
use crate::repo::catalogs::catalog::{self, is_catalog};
use crate::repo::{CAPABILITY, CATALOG_FILE, PATTERN_FILE, PHASE, SHARED};
use crate::rules::Rules;
use crate::syntax::{DataFile, Part, Schema};
use crate::text::words;

pub fn check(linter: &Linter<'_>, page: &Page<'_>) -> Result<Vec<Finding>> {
    let rules = linter.repo.rules();
    let is_catalog = is_catalog(page.path);
    let schema = schema_for(linter, page.path);
    let mut findings = frontmatter::with_values(page, |data, _, findings| {
        let Ok(data) = data
            .conformed(schema)
            .map_err(|finding| findings.push(finding))
        else {
            return Ok(());
        };
        let known: Vec<&str> = schema.built_in_keys().chain(schema.team_keys()).collect();
        keys::misspelt(&data, &known, schema, findings);
        let violations = schema
            .violations(&data.value)
            .into_iter()
            .take(data.most_violations());
        findings.extend(violations.map(|violation| frontmatter::violation(&data, violation)));
        let unknown_phases =
            catalog::unknown_phases(&data, PHASE.values(rules)).filter(|_| is_catalog);
        findings.extend(
            unknown_phases
                .chain(repeated_questions(&data))
                .take(data.most_violations()),
        );
        findings.extend(catalog::broken_globs(&data, &page.document.limits));
        findings.extend(scoring_order(&data));
        findings.extend(catalog::fractional_thresholds(&data));
        findings.extend(misspelt_type(rules, &data));
        findings.extend(usable::unread_keys(linter, &data, schema));
        if is_catalog {
            findings.extend(usable::near_capabilities(rules, &data)?);
            findings.extend(usable::question_phases(rules, &data));
        }

        Ok(())
    })?;
    findings.extend(super::leftovers::mark_left(linter, page));
    findings.extend(frontmatter::misnamed(
        page.path,
        if is_catalog {
            CATALOG_FILE
        } else {
            PATTERN_FILE
        },
    ));
    Ok(findings)
}

pub fn schema_for<'l>(linter: &'l Linter<'_>, path: &str) -> &'l Schema {
    &linter.schemas[if is_catalog(path) {
        "catalog"
    } else {
        "pattern"
    }]
}

fn repeated_questions(document: &DataFile) -> impl Iterator<Item = Finding> {
    let mut seen = HashSet::new();
    let ids = document.value["arch_questions"]
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .filter_map(|(index, question)| Some((index, question["id"].as_str()?)));
    ids.filter(move |(_, id)| !seen.insert(*id))
        .map(|(index, id)| {
            let finding = Finding::warning(
                Code::QuestionDuplicate,
                &document.path,
                format!("the question id `{id}` is used twice, and only the first is asked"),
            );
            document.place(
                finding.help("give it an id of its own"),
                &["arch_questions", &index.to_string(), "id"],
                Part::Value,
            )
        })
}

/// A type is free text, so only one that is a slip from a type that the rules test is reported.
fn misspelt_type(rules: &Rules, document: &DataFile) -> Option<Finding> {
    let written = document.value["type"]
        .as_str()
        .filter(|_| is_catalog(&document.path))?;
    let rows: Vec<_> = CAPABILITY.rows(rules).chain(SHARED.rows(rules)).collect();
    let known: Vec<_> = rows
        .iter()
        .flat_map(|row| row.named_values("type"))
        .collect();
    let is_known = known
        .iter()
        .any(|known| known.eq_ignore_ascii_case(written))
        || rows.iter().any(|row| row.evidence(written).is_some());
    let near = words::within(written.len() / 4, written, known).filter(|_| !is_known)?;
    let finding = Finding::warning(
        Code::TypeUnknown,
        &document.path,
        format!("no rule knows the type `{written}`"),
    );
    Some(document.place(
        finding.help(words::did_you_mean(near)),
        &["type"],
        Part::Value,
    ))
}

fn scoring_order(document: &DataFile) -> Option<Finding> {
    let go = document.value["go_nogo_threshold_pct"].as_f64()?;
    let reservations = document.value["go_with_reservations_pct"].as_f64()?;
    (reservations > go).then(|| {
        let finding = Finding::warning(
            Code::ScoringOrder,
            &document.path,
            format!(
                "passing with reservations takes {reservations}%, more than the {go}% of a plain go"
            ),
        );
        document.place(
            finding.help("lower this one, or raise `go_nogo_threshold_pct`"),
            &["go_with_reservations_pct"],
            Part::Value,
        )
    })
}
