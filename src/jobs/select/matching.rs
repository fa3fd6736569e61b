//! Which catalogs a request matches directly, and which filter stopped each of the others.

use std::collections::BTreeSet;

use super::Request;
use super::pack::Pack;
use crate::diagnostics::{Code, Error, Finding, Result};
use crate::fs::walk;
use crate::repo::{
    AssetStatus, Bucket, Bucketing, CAPABILITY, Catalog, CatalogLibrary, Filter, PathGlobs, SHARED,
    stack,
};
use crate::rules::{Row, Rules};
use crate::text::words;

#[derive(Clone, Copy)]
pub enum MatchVerdict<'r> {
    /// With its bucket, and the team's row that gave it.
    Direct(Cause<'r>, Bucket, Option<&'r Row>),
    /// This row of `catalog_bucket` turns it off.
    Off(Option<&'r Row>),
    /// It passed every filter, but is deprecated.
    Deprecated,
    Excluded(Filter),
}

#[derive(Clone, Copy)]
pub enum Cause<'r> {
    Rule {
        table: &'static str,
        row: &'r Row,
    },
    /// The index of the capability that its `stack` names.
    Stack(usize),
    /// It has no `type` or `stack`, and meets its own `paths` or `requires`.
    Conditions,
}

/// What a catalog is matched against, beside the request.
pub struct MatchContext<'a> {
    /// The request's paths, counted from the catalogs' project. `None` if it has no scope.
    pub paths: Option<Vec<&'a str>>,
    /// What detection could have found. Empty if it did not run.
    pub detectable: Vec<&'a str>,
}

/// A verdict for each catalog of the library.
pub fn verdicts<'r>(
    rules: &'r Rules,
    library: &CatalogLibrary,
    request: &Request,
    situation: &MatchContext<'_>,
    pack: &mut Pack,
) -> Result<Vec<MatchVerdict<'r>>> {
    let verdicts = walk::map_all(&library.catalogs, |catalog| {
        verdict(rules, catalog, request, situation, pack)
    });
    let settled =
        verdicts
            .into_iter()
            .zip(&library.catalogs)
            .map(|(verdict, catalog)| match verdict {
                // A team may restrict `type` or `stack` to listed values, and a catalog may use an unlisted value.
                Err(Error::Request { message, help }) => {
                    let note = Finding::error(Code::Schema, &catalog.path, message).help(help);
                    pack.notes.push(note.worked_around("not matched"));
                    Ok(MatchVerdict::Excluded(Filter::Capability))
                }
                verdict => verdict,
            });
    settled.collect()
}

fn verdict<'r>(
    rules: &'r Rules,
    catalog: &Catalog,
    request: &Request,
    situation: &MatchContext<'_>,
    pack: &Pack,
) -> Result<MatchVerdict<'r>> {
    if catalog.status == AssetStatus::Removed
        || (catalog.status == AssetStatus::Deprecated && !request.include_optional)
    {
        return Ok(MatchVerdict::Excluded(Filter::Status));
    }
    let phases: Vec<&String> = catalog
        .phases(rules)
        .filter(|phase| pack.phase.is_empty() || **phase == pack.phase)
        .collect();
    if phases.is_empty() {
        return Ok(MatchVerdict::Excluded(Filter::Phase));
    }
    let mut causes = phases
        .iter()
        .filter_map(|phase| cause(rules, catalog, phase, pack).transpose());
    let Some(cause) = causes.next().transpose()? else {
        return Ok(MatchVerdict::Excluded(Filter::Capability));
    };
    if let Some(filter) = unmet_condition(rules, catalog, situation, pack) {
        return Ok(MatchVerdict::Excluded(filter));
    }
    if request
        .grouper
        .as_ref()
        .is_some_and(|wanted| !wanted.eq_ignore_ascii_case(catalog.grouper()))
    {
        return Ok(MatchVerdict::Excluded(Filter::Grouper));
    }
    let Bucketing { bucket, row } = catalog.bucket(rules, &phases, &pack.capabilities)?;
    let Some(bucket) = bucket else {
        return Ok(MatchVerdict::Off(row));
    };
    if bucket == Bucket::Optional && !request.include_optional {
        return Ok(MatchVerdict::Excluded(Filter::Optional));
    }
    Ok(if catalog.status == AssetStatus::Deprecated {
        MatchVerdict::Deprecated
    } else {
        MatchVerdict::Direct(cause, bucket, row)
    })
}

fn unmet_condition(
    rules: &Rules,
    catalog: &Catalog,
    situation: &MatchContext<'_>,
    pack: &Pack,
) -> Option<Filter> {
    if !catalog
        .requires
        .iter()
        .all(|name| pack.has_capability(name))
    {
        return Some(Filter::Requires);
    }
    if !catalog.stack.is_empty()
        && catalog
            .stack
            .iter()
            .all(|name| is_known_absent(name, situation, pack))
    {
        return Some(Filter::Stack);
    }
    let paths = situation
        .paths
        .as_ref()
        .filter(|_| !catalog.paths.is_empty())?;
    let globs = PathGlobs::plain(&catalog.paths, rules.limits());
    (!paths.iter().any(|path| globs.matching(path).is_some())).then_some(Filter::Paths)
}

/// Whether detection could have found the capability `name`, and the pack still lacks it.
fn is_known_absent(name: &str, situation: &MatchContext<'_>, pack: &Pack) -> bool {
    situation
        .detectable
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
        && !pack.has_capability(name)
}

fn cause<'r>(
    rules: &'r Rules,
    catalog: &Catalog,
    phase: &str,
    pack: &Pack,
) -> Result<Option<Cause<'r>>> {
    let facts = catalog.facts(phase);
    let mapped = CAPABILITY
        .ask(rules, &facts)?
        .rows()?
        .into_iter()
        .find(|row| capability_index(pack, row.label()).is_some());
    let shared = SHARED
        .ask(rules, &facts)?
        .rows()?
        .first()
        .map(|&row| Cause::Rule {
            table: SHARED.name,
            row,
        });
    let in_stack = catalog
        .stack
        .iter()
        .find_map(|name| capability_index(pack, name))
        .map(Cause::Stack);
    let by_conditions = catalog.goes_by_conditions().then_some(Cause::Conditions);
    Ok(mapped
        .map(|row| Cause::Rule {
            table: CAPABILITY.name,
            row,
        })
        .or(in_stack)
        .or(shared)
        .or(by_conditions))
}

fn capability_index(pack: &Pack, name: &str) -> Option<usize> {
    pack.capabilities
        .iter()
        .position(|capability| capability.eq_ignore_ascii_case(name))
}

/// A capability that nothing knows selects nothing, and is most likely misspelt.
pub fn unknown_capabilities(
    rules: &Rules,
    library: &CatalogLibrary,
    capabilities: &[String],
) -> Result<Vec<Finding>> {
    if capabilities.is_empty() {
        return Ok(Vec::new());
    }
    let in_rules = CAPABILITY
        .rows(rules)
        .map(Row::label)
        .chain(stack::detectable(rules));
    let in_stacks = library
        .catalogs
        .iter()
        .flat_map(|catalog| catalog.stack.iter().chain(&catalog.requires))
        .map(String::as_str);
    let known: BTreeSet<&str> = in_rules.chain(in_stacks).collect();
    let unknown = capabilities
        .iter()
        .filter(|name| !known.iter().any(|known| known.eq_ignore_ascii_case(name)));
    Ok(unknown
        .map(|name| unknown_capability(library, name, &known))
        .collect())
}

fn unknown_capability(library: &CatalogLibrary, name: &str, known: &BTreeSet<&str>) -> Finding {
    let help = if library
        .catalogs
        .iter()
        .any(|catalog| catalog.r#type.eq_ignore_ascii_case(name))
    {
        format!(
            "catalogs have that `type`; map it with `{name}.when = {{ type = \"{name}\" }}` under [collect.capability]"
        )
    } else {
        words::suggest(name, known.iter().copied())
    };
    Finding::warning(
        Code::CapabilityUnknown,
        "",
        format!("no rule and no catalog's `stack` knows the capability `{name}`"),
    )
    .help(help)
}

pub fn unknown_grouper(library: &CatalogLibrary, wanted: &str) -> Option<Finding> {
    let known: BTreeSet<&str> = library.catalogs.iter().map(Catalog::grouper).collect();
    let finding = Finding::warning(
        Code::GrouperUnknown,
        "",
        format!("no catalog has the grouper `{wanted}`"),
    );
    let is_known = known.iter().any(|known| known.eq_ignore_ascii_case(wanted));
    (!is_known).then(|| finding.help(words::suggest(wanted, known)))
}
