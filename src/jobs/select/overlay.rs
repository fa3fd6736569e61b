//! Assets that an outside evaluator chose, merged into the pack.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::pack::Pack;
use super::scoring::Score;
use super::selection::{Asset, Selection, Via};
use crate::diagnostics::{Code, Finding};
use crate::fs::{Access, Root, Source, paths};
use crate::repo::catalogs::catalog;
use crate::repo::{AssetStatus, Bucket, Catalog, CatalogLibrary, PATTERN_FILE, catalogs};
use crate::syntax::{DataFile, Schema, frontmatter, tree};
use crate::text::words;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Overlay {
    selected_assets: IndexMap<String, Value>,
    tech_profile: Option<Value>,
    gaps: Vec<Value>,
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
    let read = DataFile::read_json(root, source)
        .and_then(|document| document.conformed(&schema)?.typed(&schema));
    let mut overlay = read.unwrap_or_else(|finding: Finding| {
        let rationale = format!(
            "The overlay was not used: {}: {}",
            finding.place(),
            finding.message
        );
        pack.notes
            .push(finding.worked_around("the overlay was not used"));
        Overlay {
            rationale: vec![rationale.into()],
            ..Overlay::default()
        }
    });
    let pattern_schema = Schema::built_in("pattern");
    let buckets = selection.settings.buckets();
    for bucket in buckets.filter(|&bucket| include_optional || bucket != Bucket::Optional) {
        let listed = overlay.selected_assets.get(&bucket.to_string());
        for named in listed.into_iter().flat_map(tree::texts) {
            let Err(problem) = add(root, named, bucket, selection, &pattern_schema) else {
                continue;
            };
            overlay
                .gaps
                .push(json!({"path": named, "reason": problem.message}));
            let named = words::clipped(named, 200);
            let message = format!("the overlay's `{named}` was not added: {}", problem.message);
            pack.notes
                .push(Finding::warning(Code::OverlayGap, "", message));
        }
    }
    pack.tech_profile = merged(overlay.tech_profile, pack.tech_profile.take());
    (pack.gaps, pack.rationale) = (Some(overlay.gaps), Some(overlay.rationale));
}

/// What was detected fills in what the overlay's profile lacks.
fn merged(given: Option<Value>, detected: Option<Value>) -> Option<Value> {
    match (given, detected) {
        (Some(Value::Object(mut given)), Some(Value::Object(detected))) => {
            for (key, value) in detected {
                given.entry(key).or_insert(value);
            }
            Some(given.into())
        }
        (given, detected) => detected.or(given),
    }
}

fn add(
    root: &Root,
    named: &str,
    bucket: Bucket,
    selection: &mut Selection<'_>,
    schema: &Schema,
) -> Result<(), Finding> {
    let path = root
        .confine("", named)
        .map_err(|error| error.finding(named))?;
    let access = if catalogs::is_asset_file(&path) {
        Access::ByName
    } else {
        Access::Public
    };
    root.require(&path, access)
        .map_err(|error| error.finding(named))?;
    let text = frontmatter::read(root, &path)
        .map_err(|error| error.finding(named))?
        .content;
    let mut asset = Asset {
        bucket,
        via: Via::Overlay,
        catalog: None,
        score: None,
    };
    // Any file may be an asset. Only a file with frontmatter has a status or a score.
    if frontmatter::fences(&text) == Err(frontmatter::Absence::NoOpeningFence) {
        selection.overlay(path, asset);
        return Ok(());
    }
    let document = DataFile::frontmatter(&path, text, &root.limits)?.conformed(schema)?;
    match AssetStatus::deserialize(&document.value["status"]).unwrap_or_default() {
        AssetStatus::Removed => {}
        AssetStatus::Deprecated => {
            selection.deprecated.insert(path.into());
        }
        AssetStatus::Active => {
            if paths::file_name(&path) == PATTERN_FILE {
                asset.score = Score::of(&document, schema);
            }
            asset.catalog = catalog_of(selection.library, document)?;
            selection.overlay(path, asset);
        }
    }
    Ok(())
}

/// The library's entry for `document`. A catalog that the library lacks must still be valid.
fn catalog_of(library: &CatalogLibrary, document: DataFile) -> Result<Option<&Catalog>, Finding> {
    let known = library
        .find(&catalog::key_of(&document.path))
        .map(|index| &library.catalogs[index]);
    let known = known.filter(|catalog| catalog.path == document.path);
    if known.is_none() && document.value["artifact"] == "catalog" {
        let schema = Schema::built_in("catalog");
        document.conformed(&schema)?.typed::<Catalog>(&schema)?;
    }
    Ok(known)
}
