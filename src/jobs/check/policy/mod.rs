//! `rules check`: everything that can be wrong with a team's rules, schemas and templates.

mod findings;
mod names;
mod scaffolds;

use crate::diagnostics::{Code, Error, Finding, Report, Result};
use crate::fs::{Source, Walk, embedded, paths};
use crate::jobs::authoring::scaffold;
use crate::jobs::contracts;
use crate::lint::grading;
use crate::project::{Site, extends};
use crate::repo::{Clients, Manifests, Sources};
use crate::rules::{Layer, Rules, analysis, testing};
use crate::syntax::{SUFFIX, schema};
use crate::text::words;

pub fn run(site: &Site, extra: &[Source]) -> Result<Report> {
    let mut site = site.clone();
    let layers = site.layers(extra);
    let site = &site;
    let layer_count = layers.as_ref().map_or(2, Vec::len);
    let layers = match layers {
        Err(error)
            if error
                .findings()
                .iter()
                .any(|finding| finding.is(Code::Unreadable)) =>
        {
            return Err(error);
        }
        layers => layers,
    };
    let (mut findings, files) = match layers.and_then(|layers| site.load(layers)) {
        Ok(rules) => {
            let (findings, files) = inspect(site, &rules);
            (grading::grade(&rules, findings)?, files)
        }
        Err(Error::Rules { findings }) => {
            let (more, files) = inspect_files(site, None);
            ([findings, more].concat(), layer_count - 1 + files)
        }
        Err(other) => return Err(other),
    };
    site.root.redact(&mut findings);
    Ok(Report::new(findings, files))
}

/// The findings in rules that loaded, and how many of the team's files were looked at.
pub fn inspect(site: &Site, rules: &Rules) -> (Vec<Finding>, usize) {
    let (mut findings, files) = inspect_files(site, Some(rules));
    findings.extend(extends::misnamed_rules(&site.root));
    findings.extend(contracts::mistakes(site, rules));
    for Layer { path, .. } in rules.layers()[1..].iter().map(AsRef::as_ref) {
        findings.extend(
            site.root
                .read(path)
                .ok()
                .and_then(|text| text.invalid_bytes(path)),
        );
    }
    if rules.layers().len() > 1 {
        findings.extend(analysis::analyse(rules));
        findings.extend(names::unknown(rules));
        findings.extend(findings::idle_rows(rules));
        findings.extend(scaffolds::missing_templates(site, rules));
        let manifests = Manifests::load(rules).and_then(|manifests| manifests.validate(rules));
        let refusals = [Sources::load(rules).err(), manifests.err()];
        findings.extend(refusals.iter().flatten().flat_map(Error::findings).cloned());
        findings.extend(testing::mistakes(rules, &|name| site.schema(name)));
    }
    (findings, rules.layers().len() - 1 + files)
}

fn inspect_files(site: &Site, rules: Option<&Rules>) -> (Vec<Finding>, usize) {
    if site.policies.is_empty() {
        return (Vec::new(), 0);
    }
    let mut site = site.clone();
    site.root.limits = rules.map_or(site.root.limits, |rules| *rules.limits());
    let schemas = files_of(&site, "schemas");
    let templates = files_of(&site, "templates");
    let clients = rules.and_then(|rules| Clients::load(rules).ok());
    let of_a_client = |name: &str| {
        clients.iter().flat_map(Clients::iter).any(|client| {
            client.schema.as_deref() == name.strip_suffix(SUFFIX) && client.schema.is_some()
        })
    };
    let mut findings = Vec::new();
    for (name, path) in &schemas {
        findings.extend(
            replaces_nothing(Code::SchemaUnused, "schema", name, path, &embedded::SCHEMAS)
                .filter(|_| !of_a_client(name)),
        );
        findings.extend(inspect_schema(&site, name));
    }

    let renderer = site.renderer();
    let template_texts = templates
        .iter()
        .filter_map(|(_, path)| site.root.read(path).ok())
        .map(|text| text.content);
    let rule_texts = rules
        .iter()
        .flat_map(|rules| rules.layers())
        .map(|layer| layer.text.to_string());
    let mentions: Vec<String> = template_texts.chain(rule_texts).collect();
    for (name, path) in &templates {
        findings.extend(renderer.mistake(name));
        if rules.is_some() && !mentions.iter().any(|text| text.contains(named_as(name))) {
            findings.extend(replaces_nothing(
                Code::TemplateUnused,
                "template",
                name,
                path,
                &embedded::TEMPLATES,
            ));
        }
    }
    (findings, schemas.len() + templates.len())
}

/// The name and path of each file under the folder `kind` of any policy.
fn files_of(site: &Site, kind: &str) -> Vec<(String, String)> {
    let walk = Walk {
        keep: &|name| !name.starts_with('.'),
        ..Walk::all(&site.root)
    };
    let mut files = Vec::new();
    for folder in site.policy_paths().map(|policy| paths::join(policy, kind)) {
        let listed = walk.list(&folder).files.into_iter();
        files.extend(
            listed.filter_map(|path| Some((paths::below(&path, &folder)?.to_owned(), path))),
        );
    }
    files
}

fn inspect_schema(site: &Site, name: &str) -> Vec<Finding> {
    match name.strip_suffix(SUFFIX).map(|name| site.schema(name)) {
        Some(Ok(loaded)) => loaded
            .team_documents()
            .flat_map(schema::idle_keywords)
            .collect(),
        Some(Err(finding)) => vec![finding],
        None => Vec::new(),
    }
}

fn replaces_nothing(
    code: Code,
    kind: &str,
    name: &str,
    path: &str,
    built_in: &'static include_dir::Dir<'static>,
) -> Option<Finding> {
    embedded::text(built_in, name).is_none().then(|| {
        let known = embedded::files(built_in).into_iter().map(|(name, _)| name);
        let help = words::nearest(name, known).map_or_else(
            || format!("`skillrules rules {kind}` lists the built-in names"),
            words::did_you_mean,
        );
        Finding::warning(
            code,
            path,
            format!("no built-in {kind} is named `{name}`, so nothing uses this one"),
        )
        .help(help)
    })
}

/// What rules say to use a template. Those of `new` are named for an archetype, sub-pattern or file.
fn named_as(template: &str) -> &str {
    let stem = paths::file_name(template)
        .split('.')
        .next()
        .unwrap_or_default();
    if paths::below(template, scaffold::TEMPLATES).is_some() {
        stem.trim_start_matches("template-")
    } else {
        template
    }
}
