//! Finding and reading catalogs.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostics::{Code, Finding, Severity};
use crate::fs::{Exclusions, Limits, Root, Walk, glob, paths, walk};
use crate::repo::Bucket;
use crate::syntax::{DataFile, Part, Schema, frontmatter, lenient, tree};
use crate::text::words;

pub const CATALOG_FILE: &str = "catalog.md";
pub const PATTERN_FILE: &str = "pattern.md";
/// The steps from the patterns folder to a catalog: `GROUPER/NAME/catalog.md`.
const DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AssetStatus {
    Deprecated,
    Removed,
    /// Only `deprecated` and `removed` keep an asset out, so any other word means active.
    #[default]
    #[serde(other)]
    Active,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Catalog {
    #[serde(skip)]
    pub path: String,
    /// `grouper/name`, from its folders.
    #[serde(skip)]
    pub key: String,
    #[serde(default)]
    pub status: AssetStatus,
    pub mandatory: Bucket,
    pub load_phase: Vec<String>,
    grouper: Option<String>,
    #[serde(default)]
    pub r#type: String,
    #[serde(default)]
    pub scope: Vec<String>,
    #[serde(default)]
    pub stack: Vec<String>,
    #[serde(default)]
    pub sub_patterns: Vec<String>,
    #[serde(default, rename = "depends-on")]
    pub depends_on: Vec<String>,
    #[serde(default, rename = "conflicts-with")]
    pub conflicts_with: Vec<String>,
    #[serde(default, rename = "conflict-group")]
    pub conflict_group: String,
    #[serde(rename = "conflict-severity")]
    pub conflict_severity: Option<String>,
    /// Globs, of which one must match a path of a request that has paths.
    #[serde(default, deserialize_with = "lenient::comma_list")]
    pub paths: Vec<String>,
    /// Capabilities that must all be present.
    #[serde(default, deserialize_with = "lenient::comma_list")]
    pub requires: Vec<String>,
    /// Left as written, so that a malformed question does not make the whole catalog unreadable.
    #[serde(default)]
    pub arch_questions: Vec<Value>,
}

impl Catalog {
    /// The catalog whose frontmatter this is, as the file at `path`.
    pub fn at(self, path: &str) -> Self {
        Self {
            path: path.to_owned(),
            key: key_of(path),
            ..self
        }
    }
    pub fn grouper(&self) -> &str {
        self.grouper.as_deref().unwrap_or(paths::parent(&self.key))
    }
}

pub fn is_catalog(path: &str) -> bool {
    paths::file_name(path).eq_ignore_ascii_case(CATALOG_FILE)
}

/// The key of the catalog at `path`: its last two folders.
pub fn key_of(path: &str) -> String {
    let folder = paths::parent(path);
    paths::join(
        paths::file_name(paths::parent(folder)),
        paths::file_name(folder),
    )
}

/// The form in which a `depends-on` or `conflicts-with` is compared with a key.
pub fn comparable(key: &str) -> String {
    key.trim_end_matches('/').to_lowercase()
}

/// A warning for a catalog that lies under the patterns `folder` at the wrong depth.
pub fn misplaced(folder: &str, path: &str) -> Option<Finding> {
    paths::below(path, folder).filter(|rest| rest.split('/').count() != DEPTH)?;
    let proper = paths::join(folder, &format!("GROUPER/NAME/{CATALOG_FILE}"));
    let finding = Finding::warning(
        Code::CatalogMisplaced,
        path,
        "not where a catalog is looked for",
    );
    Some(finding.help(format!("move it to {proper}")))
}

/// Every sound catalog, ascending by path.
#[derive(Default)]
pub struct CatalogLibrary {
    pub catalogs: Vec<Catalog>,
    /// The number of catalog files, valid or not.
    pub files_found: usize,
    by_key: HashMap<String, usize>,
}

impl CatalogLibrary {
    /// Of two catalogs with one key, the one in the later of `folders` counts.
    pub fn read(
        root: &Root,
        exclusions: &Exclusions,
        folders: &[String],
        phases: &[String],
        notes: &mut Vec<Finding>,
    ) -> Self {
        let walk = Walk {
            stop_depth: DEPTH,
            keep: &|name| name.eq_ignore_ascii_case(CATALOG_FILE),
            ..Walk::without(root, exclusions)
        };
        let mut files: Vec<(&str, String)> = Vec::new();
        for folder in folders {
            let listing = walk.list(folder);
            notes.extend(
                listing
                    .problems
                    .into_iter()
                    .map(|problem| problem.worked_around("skipped")),
            );
            if !files.is_empty() {
                let keys: HashSet<String> = listing.files.iter().map(|path| key_of(path)).collect();
                files.retain(|(_, earlier)| !keys.contains(&key_of(earlier)));
            }
            files.extend(
                listing
                    .files
                    .into_iter()
                    .map(|path| (folder.as_str(), path)),
            );
        }
        if files.is_empty() {
            return Self::default();
        }
        files.sort_by(|a, b| a.1.cmp(&b.1));
        let schema = Schema::built_in("catalog");
        let read = walk::map_all(&files, |(folder, path)| {
            read_catalog(root, folder, path, &schema, phases)
        });
        let catalogs = keep_valid(read, notes);
        let keys = catalogs.iter().map(|catalog| &catalog.key).zip(0..);
        // Exact keys go in last, so that they override the lower-case form of another key.
        let by_key = keys
            .clone()
            .map(|(key, index)| (comparable(key), index))
            .chain(keys.map(|(key, index)| (key.clone(), index)))
            .collect();
        Self {
            catalogs,
            files_found: files.len(),
            by_key,
        }
    }

    /// A reference is only ever looked up here, never opened, so it cannot lead out of the root.
    pub fn find(&self, key: &str) -> Option<usize> {
        self.by_key
            .get(key)
            .or_else(|| self.by_key.get(&comparable(key)))
            .copied()
    }
}

fn read_catalog(
    root: &Root,
    folder: &str,
    path: &str,
    schema: &Schema,
    phases: &[String],
) -> Result<(Catalog, Vec<Finding>), Finding> {
    if let Some(misplaced) = misplaced(folder, path) {
        return Err(misplaced.worked_around("skipped"));
    }
    if paths::file_name(path) != CATALOG_FILE {
        let message = format!("skipped: only `{CATALOG_FILE}` is looked for");
        return Err(
            Finding::warning(Code::FileName, path, message).help("`check --fix` renames it")
        );
    }
    let document = read_asset(root, path, schema)?;
    if document.value["artifact"] != "catalog" {
        return Err(Finding::info(
            Code::NotACatalog,
            path,
            "ignored: it does not say `artifact: catalog`",
        ));
    }
    let catalog: Catalog = document.typed(schema).map_err(malformed)?;
    let warnings = unknown_phases(&document, phases)
        .take(1)
        .chain(unlisted_values(&document, schema))
        .chain(broken_globs(&document, &root.limits));
    let warnings = warnings
        .map(|finding| finding.with_severity(Severity::Warning))
        .collect();
    Ok((catalog.at(path), warnings))
}

/// The rules list the phases, so the schema cannot check them.
pub fn unknown_phases(document: &DataFile, known: &[String]) -> impl Iterator<Item = Finding> {
    let phases = tree::texts(&document.value["load_phase"])
        .into_iter()
        .enumerate();
    let unknown =
        phases.filter(|(_, phase)| !known.iter().any(|known| lenient::same_name(known, phase)));
    unknown.map(|(index, phase)| {
        let finding = Finding::error(
            Code::Schema,
            &document.path,
            format!("`{phase}` is not a phase"),
        )
        .help(words::suggest(phase, known.iter().map(String::as_str)));
        document.place(finding, &["load_phase", &index.to_string()], Part::Value)
    })
}

/// The globs under `paths` that cannot be parsed, and so match nothing.
pub fn broken_globs(document: &DataFile, limits: &Limits) -> impl Iterator<Item = Finding> {
    let globs = tree::texts(&document.value["paths"])
        .into_iter()
        .flat_map(glob::split_list);
    let broken =
        globs.filter_map(|written| Some((written, glob::Glob::new(written, limits).err()?)));
    broken.take(1).map(|(written, error)| {
        let message = format!(
            "the glob `{}` matches nothing: {error}",
            words::clipped(written, 80)
        );
        let finding =
            Finding::warning(Code::GlobMatchesNothing, &document.path, message).help("correct it");
        document.place(finding, &["paths"], Part::Value)
    })
}

/// A misspelt status or severity does not stop an asset, and so would otherwise pass unseen.
pub fn unlisted_values(document: &DataFile, schema: &Schema) -> impl Iterator<Item = Finding> {
    ["status", "conflict-severity"]
        .into_iter()
        .filter_map(|key| {
            let value = document.value.get(key)?.as_str()?;
            let listed = tree::texts(&schema.shape()["properties"][key]["enum"]);
            if listed.contains(&value) {
                return None;
            }
            let message = format!("`{key}` cannot be `{}`", words::clipped(value, 60));
            let finding = Finding::warning(Code::Schema, &document.path, message)
                .help(words::suggest(value, listed));
            Some(document.place(finding, &[key], Part::Value))
        })
}

/// A threshold is a percentage, and the lowest in a pack counts, so one `0.8` opens the gate for all.
pub fn fractional_thresholds(document: &DataFile) -> impl Iterator<Item = Finding> {
    ["go_nogo_threshold_pct", "go_with_reservations_pct"]
        .into_iter()
        .filter_map(|key| {
            let share = document.value[key]
                .as_f64()
                .filter(|&share| share > 0.0 && share <= 1.0)?;
            let finding = Finding::warning(
                Code::ThresholdFraction,
                &document.path,
                format!("`{key}` is a percentage, so this is {share}%"),
            );
            Some(document.place(
                finding.help(format!(
                    "for {0}%, write `{0}`",
                    tree::decimal(share * 100.0)
                )),
                &[key],
                Part::Value,
            ))
        })
}

pub fn no_maximum(path: &str) -> Finding {
    Finding::warning(
        Code::ScoreMissing,
        path,
        "the pattern is scored, and has no `max_positive_score`",
    )
    .help("add the most points that a review can give it")
}

/// The frontmatter of a catalog or pattern, in its schema's form. `Err` is a note that skips it.
pub fn read_asset(root: &Root, path: &str, schema: &Schema) -> Result<DataFile, Finding> {
    let text = frontmatter::read(root, path)
        .map_err(|error| error.finding(path).worked_around("skipped"))?;
    DataFile::frontmatter(path, text.content, &root.limits)
        .and_then(|document| document.conformed(schema))
        .map_err(malformed)
}

/// The assets that could be read. Their warnings, and the reason for each skipped asset, go to `notes`.
pub fn keep_valid<T>(
    read: Vec<Result<(T, Vec<Finding>), Finding>>,
    notes: &mut Vec<Finding>,
) -> Vec<T> {
    let mut assets = Vec::with_capacity(read.len());
    for outcome in read {
        match outcome {
            Ok((asset, warnings)) => {
                assets.push(asset);
                notes.extend(warnings);
            }
            Err(skipped) => notes.push(skipped),
        }
    }
    assets
}

pub fn malformed(finding: Finding) -> Finding {
    finding.worked_around("malformed frontmatter, skipped")
}

/// Places `note` at item `index` of the list `key` in its file. Texts are not kept, so this reads
/// the file again.
pub fn at_item(root: &Root, note: Finding, key: &str, index: usize) -> Finding {
    // Each placing parses the file, so a list of thousands gets lines for its first items only.
    let text = (index < 20)
        .then(|| frontmatter::read(root, &note.path).ok())
        .flatten();
    match text.and_then(|text| DataFile::frontmatter(&note.path, text.content, &root.limits).ok()) {
        Some(document) => document.place(note, &[key, &index.to_string()], Part::Value),
        None => note,
    }
}
