//! Assets that an outside evaluator chose, merged into the pack.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Pack;
use super::catalog::{self, Catalog, PATTERN_FILE, Status};
use super::scoring::Score;
use super::selection::{Asset, Selection, Via};
use super::settings::Bucket;
use crate::base::document::Document;
use crate::base::findings::Finding;
use crate::base::root::{Root, Source};
use crate::base::schema::Schema;
use crate::base::{frontmatter, paths, tree, words};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Overlay {
    #[serde(default)]
    selected_assets: IndexMap<String, Value>,
    tech_profile: Option<Value>,
    #[serde(default)]
    gaps: Vec<Value>,
    #[serde(default)]
    rationale: Vec<Value>,
}

pub fn apply(
    root: &Root,
    source: &Source,
    include_optional: bool,
    selection: &mut Selection<'_>,
    pack: &mut Pack,
) {
    let schema = Schema::built_in("overlay");
    let read = Document::read_json(root, source)
        .and_then(|document| document.conformed(&schema)?.typed(&schema));
    let mut overlay = read.unwrap_or_else(|finding: Finding| {
        let rationale =
            format!("The overlay was not used: {}: {}", finding.place(), finding.message);
        pack.notes.push(finding.worked_around("the overlay was not used"));
        Overlay {
            selected_assets: IndexMap::new(),
            tech_profile: None,
            gaps: Vec::new(),
            rationale: vec![rationale.into()],
        }
    });
    let pattern_schema = Schema::built_in("pattern");
    for bucket in selection
        .settings
        .buckets()
        .filter(|&bucket| include_optional || bucket != Bucket::Optional)
    {
        for named in
            overlay.selected_assets.get(&bucket.to_string()).map(tree::texts).unwrap_or_default()
        {
            if let Err(problem) = add(root, named, bucket, selection, &pattern_schema) {
                overlay.gaps.push(json!({"path": named, "reason": problem.message}));
                let message = format!(
                    "the overlay's `{}` was not added: {}",
                    words::clipped(named, 200),
                    problem.message
                );
                pack.notes.push(Finding::warning("overlay-gap", "", message));
            }
        }
    }
    pack.tech_profile = match (overlay.tech_profile, pack.tech_profile.take()) {
        (Some(Value::Object(mut given)), Some(Value::Object(detected))) => {
            for (key, value) in detected {
                given.entry(key).or_insert(value);
            }
            Some(given.into())
        }
        (given, detected) => detected.or(given),
    };
    (pack.gaps, pack.rationale) = (Some(overlay.gaps), Some(overlay.rationale));
}

fn add(
    root: &Root,
    named: &str,
    bucket: Bucket,
    selection: &mut Selection<'_>,
    schema: &Schema,
) -> Result<(), Finding> {
    let path = root.confine("", named).map_err(|error| error.finding(named))?;
    let text = frontmatter::read(root, &path).map_err(|error| error.finding(named))?.content;
    // Any file may be an asset. Only one with frontmatter has a status or a score.
    let has_frontmatter = frontmatter::layout(&text) != Err(frontmatter::Absence::NoOpeningFence);
    let document = has_frontmatter
        .then(|| Document::frontmatter(&path, text, &root.limits)?.conformed(schema))
        .transpose()?;
    match document
        .as_ref()
        .and_then(|document| Status::deserialize(&document.value["status"]).ok())
        .unwrap_or_default()
    {
        Status::Removed => {}
        Status::Deprecated => drop(selection.deprecated.insert(path.into())),
        Status::Active => {
            let library = selection.library;
            let catalog = library
                .find(&catalog::key_of(&path))
                .map(|index| &library.catalogs[index])
                .filter(|catalog| catalog.path == path);
            let is_catalog =
                document.as_ref().is_some_and(|own| own.value["artifact"] == "catalog");
            if let Some(document) = document.as_ref().filter(|_| is_catalog && catalog.is_none()) {
                let schema = Schema::built_in("catalog");
                document.clone().conformed(&schema)?.typed::<Catalog>(&schema)?;
            }
            let score = document
                .filter(|_| paths::file_name(&path) == PATTERN_FILE)
                .and_then(|document| Score::of(&document, schema));
            selection.overlay(path, Asset { bucket, via: Via::Overlay, catalog, score });
        }
    }
    Ok(())
}
